"""Boosted trees over rows of bytes.

Every tree is complete, `DEPTH` levels deep, and laid out as a heap, so a walk takes no branch that
a processor could mispredict. A tree is `TREE_SIZE` bytes: an unused pair, then a column and a
threshold for each inner node, then each leaf as a signed 16-bit score in units of 1/`LEAF_UNIT`.
"""

from typing import Final

from librt.strings import read_i16_le, read_u16_le
from mypy_extensions import i64

from streamdown.article.lexicon import UNIT

DEPTH: Final = 6
TREE_SIZE: Final = 4 << DEPTH
LEAF_UNIT: Final = 64 * UNIT


def score(trees: bytes, rows: bytes, row: i64) -> i64:
    """The log-odds, in units of 1/`UNIT`, for the row that starts at `row`."""
    total: i64 = 0
    for tree in range(i64(0), i64(len(trees)), TREE_SIZE):
        at: i64 = 2
        for _level in range(i64(DEPTH)):
            split = i64(read_u16_le(trees, tree + at))
            value = i64(rows[row + (split & 255)])
            at = 2 * at + (((split >> 8) - value) >> 8 & 2)
        total += i64(read_i16_le(trees, tree + at))
    return total >> 6
