"""SWAR (SIMD within a register): testing the eight bytes, or lanes, of a word at once.

A lane that passes is flagged by its high bit. Subtracting from every byte borrows into the high bit
of those that are too small, and XOR turns the byte sought into zero. A borrow can spill into the
next byte, so some tests are exact only up to their first flag.
"""

from typing import Final

from librt.strings import read_u64_le
from librt.vecs import vec
from mypy_extensions import i64, u64

ONES: Final = 0x0101010101010101
HIGH_BITS: Final = 0x8080808080808080
ALL_BITS: Final = 2**64 - 1
# 2 ** 64 over the golden ratio, which spreads like words evenly: Fibonacci hashing.
SCATTER: Final = 0x9E3779B97F4A7C15
_LANE_NUMBERS: Final = 0x0001020304050607


def lanes_equal(word: u64, byte: u64) -> u64:
    """Flag the bytes of `word` that equal `byte`. Only the lowest flag is reliable."""
    # XOR with ASCII leaves the high bits alone, so tests for several such bytes share one mask.
    may_match = (~word ^ (byte & 0x80) * ONES) & HIGH_BITS
    return ((word ^ byte * ONES) - ONES) & may_match


def lanes_below(word: u64, byte: u64) -> u64:
    """Flag the bytes of `word` that are less than `byte`. Only the lowest flag is reliable."""
    return (word - byte * ONES) & (~word & HIGH_BITS)


def lanes_between(word: u64, low: u64, high: u64) -> u64:
    """Flag exactly the bytes from `low` to `high`, which are ASCII."""
    ascii_part = word & ONES * 0x7F
    above_low = ascii_part + ONES * (0x80 - low)
    return above_low & ~(ascii_part + ONES * (0x7F - high)) & ~word & HIGH_BITS


def lanes_through(word: u64, table: vec[i64]) -> u64:
    """Replace each byte of `word` by its entry in `table`, which is below 128."""
    assert len(table) == 256  # This spares the C compiler eight checks of an index.
    w = i64(word)
    low = table[w & 255] | table[w >> 8 & 255] << 8
    low |= table[w >> 16 & 255] << 16 | table[w >> 24 & 255] << 24
    high = table[w >> 32 & 255] << 32 | table[w >> 40 & 255] << 40
    return u64(low | high | table[w >> 48 & 255] << 48 | table[w >> 56 & 255] << 56)


def lanes_set(word: u64) -> u64:
    """Flag the bytes that are not zero, in a word of ASCII."""
    return (word + ONES * 0x7F) & HIGH_BITS


def first_lane(flags: u64) -> i64:
    """The position of the lowest flag, or 0 if there is none."""
    # Multiplying by that flag alone shifts its lane's number into the top byte.
    return i64((((flags & -flags) >> 7) * _LANE_NUMBERS >> 56) & 7)


def word_at(data: bytes, i: i64) -> u64:
    """The eight bytes from `i` on, with zeros for those past the end."""
    return read_u64_le(data, i) if i + 8 <= len(data) else _last_word(data, i)


def _last_word(data: bytes, i: i64) -> u64:
    size: i64 = len(data)
    if i < size and size >= 8:
        return read_u64_le(data, size - 8) >> u64(8 * (i + 8 - size))
    word: u64 = 0
    for position in range(size - 1, i - 1, -1):
        word = word << 8 | u64(data[position])
    return word


def first_bytes(word: u64, count: i64) -> u64:
    """`word` with zeros after its first `count` bytes, from one to eight."""
    return word & u64(ALL_BITS) >> u64(64 - 8 * count)


def count_lanes(flags: u64) -> i64:
    # Multiplying by `ONES` adds up all lanes in the top byte.
    return i64((flags >> 7) * ONES >> 56 & 0xFF)
