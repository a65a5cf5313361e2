"""Testing the eight bytes of a word at once. A byte that passes has its high bit set."""

from typing import Final

from mypy_extensions import i64, u64

HIGH_BITS: Final = 0x8080808080808080


def repeated(byte: u64) -> u64:
    return byte * 0x0101010101010101


def lanes_below(word: u64, bound: u64) -> u64:
    """Flag the bytes that are less than `bound`, which is at most 0x80."""
    return ~((word & repeated(0x7F)) + repeated(0x80 - bound) | word) & HIGH_BITS


def lanes_of(word: u64, byte: u64) -> u64:
    """Flag the bytes that equal `byte`."""
    return lanes_below(word ^ repeated(byte), 1)


def count_lanes(flags: u64) -> i64:
    return i64(repeated(flags >> 7) >> 56 & 0xFF)
