"""Searching long text for any of a few words, which `re` is many times slower at."""

from typing import Final, final

from mypy_extensions import i64, u64

from streamdown.base.spans import starts_with
from streamdown.base.swar import word_at

_SLOTS: Final = 4096  # So that chance takes under one probe in fifty for a word's.
_LOWER_CASE: Final = 0x20202020  # The bit that makes a letter small, in each of four bytes.
_FNV_PRIME: Final = 0x01000193
NOT_FOUND: Final = -1


@final
class Finder:
    """Finds words of four bytes or more, in any case of their ASCII letters.

    It hashes only one probe of a few bytes in each stride. The stride is so short that every word
    holds a whole probe, wherever it begins.
    """

    def __init__(self, words: list[bytes]) -> None:
        shortest = min([len(word) for word in words])
        probe = min(shortest - 1, 4)
        self._words: Final = [word.lower() for word in words]
        self._stride: Final[i64] = shortest - probe + 1
        self._probe_mask: Final[u64] = (1 << 8 * probe) - 1
        # For each slot: how far into which word a probe may be, with the earliest start first.
        self._candidates: Final[dict[int, list[tuple[int, int]]]] = {}
        for offset in range(int(self._stride) - 1, -1, -1):
            for index, word in enumerate(self._words):
                slot = _slot(word, offset, self._probe_mask)
                self._candidates.setdefault(slot, []).append((offset, index))
        self._is_taken: Final = bytes([slot in self._candidates for slot in range(_SLOTS)])

    def find(self, data: bytes, start: i64, end: i64) -> tuple[i64, i64]:
        """Where the first word in a span begins, and which it is; or `end` and `NOT_FOUND`."""
        is_taken, mask, stride = self._is_taken, self._probe_mask, self._stride
        i = start
        while i < end:
            slot = _slot(data, i, mask)
            if is_taken[slot]:
                for offset, index in self._candidates[slot]:
                    at = i - offset
                    if at >= start and starts_with(data, at, end, self._words[index]):
                        return at, index
            i += stride
        return end, NOT_FOUND


def _slot(data: bytes, i: i64, mask: u64) -> i64:
    return i64((word_at(data, i) | _LOWER_CASE) & mask) * _FNV_PRIME >> 20 & _SLOTS - 1
