"""Turning counts, shares and scores into the bytes that trees compare, in integers throughout."""

from math import exp, log2
from typing import Final

from mypy_extensions import i64

from streamdown.article.lexicon import UNIT
from streamdown.article.page import FULL

_LOGARITHMS: Final = bytes([round(12 * log2(count + 1)) for count in range(1024)])
_REACH: Final = 8 * UNIT
_BELIEFS: Final = bytes([round(FULL / (1 + exp(-x / UNIT))) for x in range(-_REACH, _REACH + 1)])


def amount(count: i64) -> i64:
    """A count on a logarithmic scale, twelve steps to a doubling."""
    steps: i64 = 0
    while count >= 1024:
        count >>= 4
        steps += 48
    return min(steps + _LOGARITHMS[count], 255)


def offset(distance: i64) -> i64:
    """A signed count on a logarithmic scale around 128."""
    return 128 + (amount(distance) >> 1) if distance >= 0 else 127 - (amount(-distance) >> 1)


def share(part: i64, whole: i64) -> i64:
    return min(part * FULL // whole, FULL) if whole > 0 else i64(0)


def signed(score: i64) -> i64:
    """A score around 128."""
    return max(0, min(128 + (score >> 1), 255))


def belief(score: i64) -> i64:
    """The probability, out of `FULL`, for log-odds in units of 1/`UNIT`."""
    return _BELIEFS[max(-_REACH, min(score, _REACH)) + _REACH]
