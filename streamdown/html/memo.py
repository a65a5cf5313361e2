"""Remembering what a span of bytes was found to mean, since a page says the same things often."""

from typing import Final, final

from librt.strings import read_u64_le
from librt.vecs import vec
from mypy_extensions import i64, u64

from streamdown.base.swar import ALL_BITS, SCATTER, first_bytes

MISSING: Final = -1

# A filing has some hundreds of different styles, of which few are longer than this.
_SLOT_BITS: Final = 9
_LONGEST: Final = 400
_WARM_UP: Final = 16  # A page with fewer spans than this would not repay making the table.
_ZEROS: Final = vec[i64]([0] * (1 << _SLOT_BITS))


@final
class Memo:
    """A direct-mapped cache from spans to numbers, which slices a span only to store it."""

    def __init__(self) -> None:
        # Each key has the eight bytes after its span too, so that it can be read in whole words.
        self._keys: list[bytes] = []
        self._numbers = vec[i64]()
        self._misses: i64 = 0

    def restart(self) -> None:
        if self._misses >= _WARM_UP:
            self._keys = []
            self._numbers = vec[i64]()
        self._misses = 0

    def get(self, data: bytes, start: i64, end: i64) -> i64:
        """The number that was last `put` for the same bytes, or `MISSING`."""
        if self._misses < _WARM_UP or not _fits(data, start, end):
            return MISSING
        slot = _slot(data, start, end)
        key = self._keys[slot]
        if len(key) != end + 8 - start:
            return MISSING
        i: i64 = 0
        while start + i + 8 < end:
            if read_u64_le(key, i) != read_u64_le(data, start + i):
                return MISSING
            i += 8
        if first_bytes(read_u64_le(key, i) ^ read_u64_le(data, start + i), end - start - i):
            return MISSING
        return self._numbers[slot]

    def put(self, data: bytes, start: i64, end: i64, number: i64) -> None:
        self._misses += 1
        if self._misses == _WARM_UP:
            self._keys = [b""] * (1 << _SLOT_BITS)
            self._numbers = _ZEROS[:]
        if self._misses >= _WARM_UP and _fits(data, start, end):
            slot = _slot(data, start, end)
            self._keys[slot] = data[start : end + 8]
            self._numbers[slot] = number


def _fits(data: bytes, start: i64, end: i64) -> bool:
    return 0 < end - start <= _LONGEST and end + 8 <= len(data)


def _slot(data: bytes, i: i64, end: i64) -> i64:
    mixed: u64 = 0
    while i + 8 < end:
        mixed = (mixed ^ read_u64_le(data, i)) * SCATTER & ALL_BITS
        i += 8
    mixed = (mixed ^ first_bytes(read_u64_le(data, i), end - i)) * SCATTER & ALL_BITS
    return i64(mixed >> 64 - _SLOT_BITS)
