"""Finding the end and the number of a tag or attribute name, without slicing or lower-casing it.

A name of up to eight bytes is its own key: one word, in lower case, filled up with 0xFF.
"""

from types import ModuleType
from typing import Final, final

from librt.strings import read_u64_le
from librt.vecs import vec
from mypy_extensions import i64, u64

from streamdown.base.spans import is_space
from streamdown.base.swar import (
    ALL_BITS,
    ONES,
    SCATTER,
    first_lane,
    lanes_below,
    lanes_equal,
    word_at,
)

KEY_LENGTH: Final = 8
# Gives 2,048 slots, in which few of the 400 or so phrases of tags collide in either case.
_PHRASE_SHIFT: Final = 53
_LENGTH_BITS: Final = 4


def ends_name(byte: i64) -> bool:
    return byte == ord(">") or byte == ord("/") or is_space(byte)


def name_end(data: bytes, i: i64, also: i64) -> i64:
    """Where the name that goes on at `i` ends. `also` is one more byte that ends it."""
    size: i64 = len(data)
    while i + 8 <= size:
        word = read_u64_le(data, i)
        flags = lanes_below(word, 33) | lanes_equal(word, ord("/")) | _angles_and_equals(word)
        if not flags:
            i += 8
            continue
        i += first_lane(flags)
        if data[i] == also or ends_name(data[i]):
            return i
        i += 1
    while i < size and data[i] != also and not ends_name(data[i]):
        i += 1
    return i


def names_in(module: ModuleType) -> list[bytes]:
    """The names that a module of numbered constants stands for, in the order of their numbers."""
    numbered = sorted([(n, name) for name, n in vars(module).items() if type(n) is int])
    return [name.lower().replace("_", "-").encode() for _, name in numbered if name != "COUNT"]


def _scatter(key: u64, shift: u64) -> i64:
    """An even position in a table of `2 ** (64 - shift)` pairs."""
    return 2 * i64((key * SCATTER & ALL_BITS) >> shift)


def _angles_and_equals(word: u64) -> u64:
    """Flag `<`, `=` and `>`, which are the three bytes from 0x3C."""
    return lanes_below(word ^ ONES * 0x3C, 3)


def _key(word: u64, length: i64) -> u64:
    # Letters have the bit 0x40, and 0x20 makes them lower case.
    # Two shifts, because one of 64 bits is undefined.
    half = u64(4 * length)
    return (word | (word & ONES * 0x40) >> 1 | u64(ALL_BITS) << half << half) & ALL_BITS


@final
class NameTable:
    """An open-addressed map from short names to numbers. 0 means that a name is not in it."""

    def __init__(self, names: list[bytes]) -> None:
        # Each key is followed by its number. The table is small so that it stays in the cache.
        self._shift: Final = u64(62 - len(names).bit_length())
        self._slots: Final = vec[u64]([0] * (2 * len(names) + (8 << len(names).bit_length())))
        for number, name in enumerate(names):
            if number and len(name) <= KEY_LENGTH:
                key = _key(word_at(name, 0), len(name))
                slot = _scatter(key, self._shift)
                while self._slots[slot]:
                    slot += 2
                self._slots[slot] = key
                self._slots[slot + 1] = number

    def read(self, data: bytes, start: i64, also: i64) -> tuple[i64, i64]:
        """The number of the name at `start`, and its `name_end`."""
        word = word_at(data, start)
        # Most names are a few letters, so that one word shows their end too.
        length = first_lane(lanes_below(word, ord("0")) | _angles_and_equals(word))
        after = i64(word >> u64(8 * length) & 0xFF)
        if length == 0 or not (after == also or after == ord(" ")):
            length = name_end(data, start + 1, also) - start
            if length > KEY_LENGTH:
                return 0, start + length
        key = _key(word, length)
        slot = _scatter(key, self._shift)
        while self._slots[slot] != key and self._slots[slot] != 0:
            slot += 2
        return i64(self._slots[slot + 1]), start + length


@final
class Phrases:
    """Numbers for bits of markup that fit one word, such as `</td>`, `<div ` or `href="`.

    This only saves time: a phrase that is too long, or whose slot is taken, is read the long way.
    """

    def __init__(self, numbers: dict[bytes, int], in_capitals_too: bool = False) -> None:
        # Each key is followed by its entry.
        self._slots: Final = vec[u64]([0] * (2 << 64 - _PHRASE_SHIFT))
        entries = list(numbers.items())
        if in_capitals_too:
            entries += [(phrase.upper(), number) for phrase, number in entries]
        for phrase, number in reversed(entries):
            if len(phrase) <= KEY_LENGTH:
                key = word_at(phrase, 0)
                self._slots[_scatter(key, _PHRASE_SHIFT)] = key
                self._slots[_scatter(key, _PHRASE_SHIFT) + 1] = number << _LENGTH_BITS | len(phrase)

    def at(self, data: bytes, i: i64, last: u64, other_last: u64) -> i64:
        """The entry of the phrase from `i` up to either last byte, or 0 if there is none."""
        if i + KEY_LENGTH > len(data):
            return 0
        word = read_u64_le(data, i)
        flags = lanes_equal(word, last) | lanes_equal(word, other_last)
        # Subtracting 1 flips the bits up to the lowest flag, so this keeps the bytes up to it.
        key = word & (flags ^ (flags - 1))
        slot = _scatter(key, _PHRASE_SHIFT)
        return i64(self._slots[slot + 1]) if self._slots[slot] == key else i64(0)


def phrase_number(entry: i64) -> i64:
    return entry >> _LENGTH_BITS


def phrase_length(entry: i64) -> i64:
    return entry & (1 << _LENGTH_BITS) - 1
