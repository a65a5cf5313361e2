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
# Trees are walked this many at a time, so that their loads overlap.
ABREAST: Final = 4


def score(trees: bytes, rows: bytes, row: i64) -> i64:
    """The log-odds, in units of 1/`UNIT`, for the row that starts at `row`."""
    total: i64 = 0
    tree: i64 = 0
    size: i64 = len(trees)
    while tree < size:
        a: i64 = 2
        b: i64 = 2
        c: i64 = 2
        d: i64 = 2
        for _ in range(i64(DEPTH)):
            a = _step(trees, tree, a, rows, row)
            b = _step(trees, tree + TREE_SIZE, b, rows, row)
            c = _step(trees, tree + 2 * TREE_SIZE, c, rows, row)
            d = _step(trees, tree + 3 * TREE_SIZE, d, rows, row)
        total += i64(read_i16_le(trees, tree + a))
        total += i64(read_i16_le(trees, tree + TREE_SIZE + b))
        total += i64(read_i16_le(trees, tree + 2 * TREE_SIZE + c))
        total += i64(read_i16_le(trees, tree + 3 * TREE_SIZE + d))
        tree += ABREAST * TREE_SIZE
    return total >> 6


def _step(trees: bytes, tree: i64, at: i64, rows: bytes, row: i64) -> i64:
    split = i64(read_u16_le(trees, tree + at))
    return 2 * at + (((split >> 8) - rows[row + (split & 255)]) >> 8 & 2)
