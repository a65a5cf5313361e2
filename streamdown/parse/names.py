"""Finding the end and the number of a tag or attribute name, without slicing or lower-casing it.

A name of up to eight bytes is its own key: one word, in lower case, filled up with 0xFF.
"""

from types import ModuleType
from typing import Final, final

from librt.strings import read_u64_le
from librt.vecs import vec
from mypy_extensions import i64, u64

from streamdown.parse.spans import ONES, first_lane, is_space, lanes_below, lanes_equal

KEY_LENGTH: Final = 8
_ALL: Final = 2**64 - 1
_SCATTER: Final = 0x9E3779B97F4A7C15
_SLOT_BITS: Final = 10


def ends_name(byte: i64) -> bool:
    return byte == ord(">") or byte == ord("/") or is_space(byte)


def name_end(data: bytes, i: i64, also: i64) -> i64:
    """Where the name that goes on at `i` ends. `also` is one more byte that ends it."""
    size: i64 = len(data)
    while i + 8 <= size:
        word = read_u64_le(data, i)
        # The last test is for `<`, `=` and `>`.
        flags = lanes_below(word, 33) | lanes_equal(word, ord("/"))
        flags |= lanes_below(word ^ ONES * 0x3C, 3)
        if not flags:
            i += 8
            continue
        i += first_lane(flags)
        byte: i64 = data[i]
        if byte == also or ends_name(byte):
            return i
        i += 1
    while i < size and data[i] != also and not ends_name(data[i]):
        i += 1
    return i


def names_in(module: ModuleType) -> list[bytes]:
    """The names that a module of numbered constants stands for, in the order of their numbers."""
    numbered = sorted([(n, name) for name, n in vars(module).items() if type(n) is int])
    return [name.lower().replace("_", "-").encode() for _, name in numbered if name != "COUNT"]


def _key(data: bytes, start: i64, end: i64) -> u64:
    if start + 8 <= len(data):
        word = read_u64_le(data, start)
    else:
        word = read_u64_le(data[start:] + bytes(8), 0)
    # Two shifts, because one of 64 bits is undefined.
    half = u64(4 * (end - start))
    return (word | (word & ONES * 0x40) >> 1 | u64(_ALL) << half << half) & _ALL


@final
class NameTable:
    """An open-addressed map from short names to numbers. 0 means that a name is not in it."""

    def __init__(self, names: list[bytes]) -> None:
        self._keys = vec[u64]([0] * (2**_SLOT_BITS + len(names)))
        self._numbers = vec[i64]([0] * len(self._keys))
        for number, name in enumerate(names):
            if number and len(name) <= KEY_LENGTH:
                key = _key(name, 0, len(name))
                slot = self._slot(key)
                self._keys[slot] = key
                self._numbers[slot] = number

    def get(self, data: bytes, start: i64, end: i64) -> i64:
        if end - start > KEY_LENGTH:
            return 0
        return self._numbers[self._slot(_key(data, start, end))]

    def _slot(self, key: u64) -> i64:
        slot = i64((key * _SCATTER & _ALL) >> (64 - _SLOT_BITS))
        while self._keys[slot] != key and self._keys[slot] != 0:
            slot += 1
        return slot
