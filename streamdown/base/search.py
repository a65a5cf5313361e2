"""Searching long text for any of a few words, which `re` is many times slower at."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from streamdown.base.spans import starts_with
from streamdown.base.swar import ALL_BITS, ONES, SCATTER, word_at

_SLOT_BITS: Final = 12  # So that chance alone lets fewer than one probe in a hundred through.
_SLOTS: Final = 1 << _SLOT_BITS
_THREE_BYTES: Final = 0xFFFFFF
_FOUR_BYTES: Final = 0xFFFFFFFF
# One read of eight bytes has probes for the words that begin at so many places.
_STEP: Final = 6


@final
class Finder:
    """Finds words of four bytes or more, in any case of their ASCII letters.

    It hashes three bytes at every other place: those are a word's first three or its next three.
    """

    def __init__(self, words: list[bytes]) -> None:
        self._is_probe: Final = vec[u8](bytes(_SLOTS))
        self._words: Final = [word.lower() for word in words]
        self._openings: Final = vec[u64]([_letters_at(word, 0) & _FOUR_BYTES for word in words])
        for letters in self._openings:
            self._is_probe[_slot(letters & _THREE_BYTES)] = 1
            self._is_probe[_slot(letters >> 8)] = 1

    def find(self, data: bytes, start: i64, end: i64) -> i64:
        """Where the first word in a span begins, or `end`."""
        is_probe = self._is_probe
        assert len(is_probe) == _SLOTS  # This spares the C compiler its checks of an index.
        for i in range(start, end - 3, _STEP):
            letters = _letters_at(data, i)
            hits = is_probe[_slot(letters >> 8 & _THREE_BYTES)]
            hits |= is_probe[_slot(letters >> 24 & _THREE_BYTES)] << 2
            hits |= is_probe[_slot(letters >> 40)] << 4
            at = i
            while hits:
                if hits & 1 and self.which(data, at, end) >= 0:
                    return at
                if hits & 1 and self.which(data, at + 1, end) >= 0:
                    return at + 1
                hits >>= 2
                at += 2
        return end

    def which(self, data: bytes, at: i64, end: i64) -> i64:
        """The number of the word that begins at `at`, or -1."""
        opening = _letters_at(data, at) & _FOUR_BYTES
        for index in range(len(self._openings)):
            if self._openings[index] == opening and starts_with(data, at, end, self._words[index]):
                return index
        return -1


def _letters_at(data: bytes, i: i64) -> u64:
    return word_at(data, i) | ONES * 0x20  # That bit makes a letter small.


def _slot(letters: u64) -> i64:
    return i64((letters * SCATTER & ALL_BITS) >> 64 - _SLOT_BITS)
