"""The linear part of the model: what the names of elements and the words of blocks suggest.

Scores are log-odds in units of 1/`UNIT`. A table has a signed byte for each slot in each of its
columns, side by side so that one read from memory fetches them all. A sum is divided by the root of
its number of terms.
"""

from math import sqrt
from typing import Final, final

from librt.strings import read_i8
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from streamdown.article import words
from streamdown.article.page import Page, is_root, zeros

UNIT: Final = 32
PAGE_TYPES: Final[tuple[str, ...]] = (
    "article",
    "documentation",
    "forum",
    "listing",
    "product",
    "service",
)
FORUM: Final[i64] = PAGE_TYPES.index("forum")
LISTING: Final[i64] = PAGE_TYPES.index("listing")
TYPE_COUNT: Final = 6
OPENING_WORDS: Final = 2
# A page has so many terms that a byte could not give any of them enough weight.
TYPE_GAIN: Final = 4
# Blocks this short are menus and buttons, which tell the type of a page better than its prose.
_LABEL_WORDS: Final = 5
_DAMPING_BITS: Final = 10
_DAMPING: Final = vec[i64](
    [
        int(2**_DAMPING_BITS / sqrt(max(terms, 1)))
        for terms in range(max(words.MOST_NAMES, words.WORDS_READ) + 1)
    ]
)


@final
class Lexicon:
    """The columns of `names` are for an element alone and as part of a path; those of `text`, for
    all of a block's words and for its opening; those of `types`, for the `PAGE_TYPES`."""

    def __init__(self, names: bytes, text: bytes, types: bytes) -> None:
        self._names: Final = names
        self._text: Final = text
        self._types: Final = types

    def score(self, page: Page) -> None:
        """Fill in the scores of every node and block."""
        nodes = page.nodes
        for index in range(i64(1), len(nodes)):
            node = nodes[index]
            parent = nodes[node.parent]
            end = node.names_start if is_root(node) else node.names_end
            own, along = _totals(self._names, page.name_slots, node.names_start, end)
            node.path_score = parent.path_score + along
            node.worst = min(parent.worst, own)
            node.worst_node = index if own < parent.worst else parent.worst_node
            node.best = max(parent.best, own)
            wraps = node.wider == parent.wider
            node.near_worst = min(parent.near_worst, own) if wraps else own
            node.near_best = max(parent.near_best, own) if wraps else own
        for block in page.blocks:
            start, end = block.words_start, block.words_end
            block.word_score, _ = _totals(self._text, page.word_slots, start, end)
            end = min(end, start + OPENING_WORDS)
            _, block.opening_score = _totals(self._text, page.word_slots, start, end)

    def type_scores(self, page: Page) -> vec[i64]:
        """The log-odds that the page is of each type."""
        terms = vocabulary(page)
        sums = zeros(TYPE_COUNT)
        for slot in terms:
            for column in range(i64(TYPE_COUNT)):
                sums[column] += i64(read_i8(self._types, TYPE_COUNT * i64(slot) + column))
        root = i64(int(sqrt(float(len(terms) + 1))))
        return vec[i64]([TYPE_GAIN * total // root for total in sums])


def vocabulary(page: Page) -> vec[i32]:
    """The slots of a page's names, of its labels' words and of its declared types, once each."""
    seen = zeros(words.SLOTS >> 5)
    terms = vec[i32]()
    for slot in page.name_slots:
        if _is_new(seen, i64(slot)):
            terms = append(terms, slot)
    for slot in page.type_slots:
        if _is_new(seen, i64(slot)):
            terms = append(terms, slot)
    for block in page.blocks:
        if block.words_end - block.words_start <= _LABEL_WORDS:
            for i in range(block.words_start, block.words_end):
                slot = page.word_slots[i] ^ words.IN_LABEL
                if _is_new(seen, i64(slot)):
                    terms = append(terms, slot)
    return terms


def _is_new(seen: vec[i64], slot: i64) -> bool:
    """Add a slot to a bit set, which has 32 of them in each entry."""
    before = seen[slot >> 5]
    seen[slot >> 5] = before | 1 << (slot & 31)
    return not before >> (slot & 31) & 1


def _totals(table: bytes, slots: vec[i32], start: i64, end: i64) -> tuple[i64, i64]:
    """The damped sums of both columns."""
    first = second = i64(0)
    for i in range(start, end):
        at = 2 * i64(slots[i])
        first += i64(read_i8(table, at))
        second += i64(read_i8(table, at + 1))
    damping = _DAMPING[end - start]
    return first * damping >> _DAMPING_BITS, second * damping >> _DAMPING_BITS
