"""Boosted oblivious trees, walked for eight rows at once, and the scales of their features.

A feature is seven bits, so a 64-bit word holds one feature of eight rows, each in a lane (SWAR).
An oblivious tree asks the same question all across a level, so one addition answers it for every
lane. A tree is `TREE_SIZE` bytes: for each level a column and `TOP` less its threshold, and then
each leaf as a signed 16-bit score in units of 1/`LEAF_UNIT`.
"""

from math import exp, log2
from typing import Final, final

from librt.strings import BytesWriter, read_i16_le, read_u16_le, write_u64_le
from librt.vecs import vec
from mypy_extensions import i64, u64

from streamdown.article.page import zeros
from streamdown.article.rank.lexicon import UNIT
from streamdown.base.swar import HIGH_BITS, ONES

LANES: Final = 8
DEPTH: Final = 6
TREE_SIZE: Final = 2 * DEPTH + (2 << DEPTH)
_LEAF_BITS: Final = 6
LEAF_UNIT: Final = UNIT << _LEAF_BITS
# The greatest value of a feature, and the scale of beliefs and of every other share.
TOP: Final = 127
_MIDDLE: Final = 64
_NO_COLUMNS: Final = vec[u64]([0] * 256)


@final
class Rows:
    """The features of the last eight rows. The newest is in the highest lane."""

    def __init__(self) -> None:
        self._columns: Final = _NO_COLUMNS[:]
        self._width: i64 = 0
        self._scores: Final = zeros(LANES)
        # The names of the features, which are collected only if this is set to a list.
        self.names: list[str] | None = None

    def begin(self) -> None:
        """Start the next row."""
        self._width = 0

    def put(self, name: str, value: i64) -> None:
        self._columns[self._width] = self._columns[self._width] >> 8 | u64(value) << 56
        self._width += 1
        if self.names is not None:
            self.names.append(name)

    def title(self, name: str) -> None:
        """Name the group of features that follows."""
        if self.names is not None:
            self.names.append(f"[{name}]")

    def write(self, out: BytesWriter) -> None:
        for column in range(self._width):
            write_u64_le(out, self._columns[column])

    def walk(self, trees: bytes) -> None:
        columns = self._columns
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = i64(0)
        for tree in range(i64(0), i64(len(trees)), TREE_SIZE):
            answers: u64 = 0
            leaves = tree + 2 * DEPTH
            for at in range(tree, leaves, 2):
                split = i64(read_u16_le(trees, at))
                # The sum carries into a lane's high bit just if the feature is over the threshold.
                sums = columns[split & 255] + u64(split >> 8) * ONES
                answers = answers >> 1 | sums & HIGH_BITS
            # Each lane now holds twice its leaf's number, which is that leaf's offset.
            offsets = i64(answers >> 7 - DEPTH)
            s0 += i64(read_i16_le(trees, leaves + (offsets & 255)))
            s1 += i64(read_i16_le(trees, leaves + (offsets >> 8 & 255)))
            s2 += i64(read_i16_le(trees, leaves + (offsets >> 16 & 255)))
            s3 += i64(read_i16_le(trees, leaves + (offsets >> 24 & 255)))
            s4 += i64(read_i16_le(trees, leaves + (offsets >> 32 & 255)))
            s5 += i64(read_i16_le(trees, leaves + (offsets >> 40 & 255)))
            s6 += i64(read_i16_le(trees, leaves + (offsets >> 48 & 255)))
            s7 += i64(read_i16_le(trees, leaves + (offsets >> 56)))
        scores = self._scores
        scores[0], scores[1], scores[2], scores[3] = s0, s1, s2, s3
        scores[4], scores[5], scores[6], scores[7] = s4, s5, s6, s7

    def score(self, age: i64) -> i64:
        """The log-odds that the last `walk` gave the row with `age` rows after it."""
        return self._scores[LANES - 1 - age] >> _LEAF_BITS


_LOGARITHMS: Final = bytes([round(6 * log2(count + 1)) for count in range(1024)])
# Beyond this a belief rounds to nothing or to certainty.
_REACH: Final = 6 * UNIT
_BELIEFS: Final = bytes([round(TOP / (1 + exp(-x / UNIT))) for x in range(-_REACH, _REACH + 1)])


def amount(count: i64) -> i64:
    """A count on a logarithmic scale, six steps to a doubling."""
    steps: i64 = 0
    while count >= 1024:
        count >>= 4
        steps += 24
    return min(steps + _LOGARITHMS[count], TOP)


def offset(distance: i64) -> i64:
    """A signed count on a logarithmic scale around the middle."""
    if distance >= 0:
        return _MIDDLE + (amount(distance) >> 1)
    return _MIDDLE - 1 - (amount(-distance) >> 1)


def share(part: i64, whole: i64) -> i64:
    # Most parts are nothing or all, and dividing is slow.
    if part <= 0 or whole <= 0:
        return 0
    return i64(TOP) if part >= whole else part * TOP // whole


def signed(score: i64) -> i64:
    """Log-odds from -8 to 8, around the middle."""
    return max(0, min(_MIDDLE + (score >> 2), TOP))


def belief(score: i64) -> i64:
    """The probability, out of `TOP`, for log-odds."""
    return _BELIEFS[max(-_REACH, min(score, _REACH)) + _REACH]
