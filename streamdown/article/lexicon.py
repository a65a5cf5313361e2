"""The linear part of the model: what the names of elements and the words of blocks suggest.

Each table has a signed byte for every slot, in units of 1/`UNIT` of a log-odd.
A sum is divided by the root of its number of terms.
"""

from math import sqrt
from typing import Final, final

from librt.strings import read_i8
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from streamdown.article.page import Page, is_root
from streamdown.article.words import UNMARKED

UNIT: Final = 32
TABLES: Final = 8
OPENING_WORDS: Final = 2
# The last four tables are for kinds of page: article, forum, product, and list of anything.
FORUM: Final = 1
KIND_GAIN: Final = 4
_LABEL_WORDS: Final = 5
_ONE: Final = 1024
_DAMPING: Final = vec[i64]([int(_ONE / sqrt(max(terms, 1))) for terms in range(64)])


@final
class Lexicon:
    """Weights for names, taken an element at a time or along a whole path, and for words."""

    def __init__(self, tables: list[bytes]) -> None:
        self.alone = tables[0]
        self.along = tables[1]
        self.words = tables[2]
        self.openings = tables[3]
        self.kinds = tables[4:]

    def score(self, page: Page) -> None:
        """Fill in the scores of every node and block."""
        nodes = page.nodes
        slots = page.name_slots
        for index in range(i64(1), len(nodes)):
            node = nodes[index]
            parent = nodes[node.parent]
            own = _total(self.alone, slots, node.names_start, node.names_end)
            along = _total(self.along, slots, node.names_start, node.names_end)
            if is_root(node):
                own = along = 0
            node.path_score = parent.path_score + along
            node.worst = min(parent.worst, own)
            node.worst_node = index if own < parent.worst else parent.worst_node
            node.best = max(parent.best, own)
            wraps = node.wider == parent.wider
            node.near_worst = min(parent.near_worst, own) if wraps else own
            node.near_best = max(parent.near_best, own) if wraps else own
        for block in page.blocks:
            start, end = block.words_start, block.words_end
            block.word_score = _total(self.words, page.word_slots, start, end)
            end = min(end, start + OPENING_WORDS)
            block.opening_score = _total(self.openings, page.word_slots, start, end)
        terms = vocabulary(page)
        root = i64(int(sqrt(float(len(terms) + 1))))
        page.kinds = vec[i64](
            [KIND_GAIN * _sum(kind, terms, 0, len(terms)) // root for kind in self.kinds]
        )


def vocabulary(page: Page) -> vec[i32]:
    """The slots of a page's names, and of the words of its short blocks, once each."""
    seen = UNMARKED[:]
    terms = vec[i32]()
    for slot in page.name_slots:
        if not seen[i64(slot)]:
            seen[i64(slot)] = 1
            terms = append(terms, slot)
    for block in page.blocks:
        if block.words_end - block.words_start <= _LABEL_WORDS:
            for i in range(block.words_start, block.words_end):
                slot = page.word_slots[i] ^ 1
                if not seen[i64(slot)]:
                    seen[i64(slot)] = 1
                    terms = append(terms, slot)
    return terms


def _total(weights: bytes, slots: vec[i32], start: i64, end: i64) -> i64:
    return _sum(weights, slots, start, end) * _DAMPING[end - start] >> 10


def _sum(weights: bytes, slots: vec[i32], start: i64, end: i64) -> i64:
    total: i64 = 0
    for i in range(start, end):
        total += i64(read_i8(weights, i64(slots[i])))
    return total
