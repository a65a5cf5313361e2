"""The linear part of the model: what the names of elements and the words of blocks suggest.

Scores are log-odds in units of 1/`UNIT`. A table has a signed byte for each slot in each of its
columns, side by side so that one read from memory fetches them all. A sum is divided by the root of
its number of terms.

The tables are too large for the processor's cache. So all of a page's entries are fetched in one
loop without branches, in which the waits overlap.
"""

from math import sqrt
from typing import Final, final

from librt.strings import read_u16_le
from librt.vecs import vec
from mypy_extensions import i32, i64

from streamdown.article import words
from streamdown.article.page import Page, is_root, zeros
from streamdown.article.words import SlotList, SlotSet
from streamdown.base.swar import first_bytes, word_at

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
# The columns of the table of names, and those of the table of text.
_ALONE: Final = 0
_IN_PATH: Final = 1
_ANYWHERE: Final = 0
_OPENING: Final = 1
_LIFT: Final = 1 << 16  # More than any sum.
_DAMPING_BITS: Final = 10
_DAMPING: Final = vec[i64](
    [
        int(2**_DAMPING_BITS / sqrt(max(terms, 1)))
        for terms in range(max(words.MOST_NAMES, words.WORDS_READ) + 1)
    ]
)


@final
class Lexicon:
    """`names` and `text` have two columns each, and `types` one for each of the `PAGE_TYPES`."""

    def __init__(self, names: bytes, text: bytes, types: bytes) -> None:
        self._names: Final = names
        self._text: Final = text
        self._types: Final = types

    def score(self, page: Page) -> None:
        """Fill in the scores of every node and block."""
        nodes = page.nodes
        names = _Sums(self._names, page.name_slots)
        for index in range(i64(1), len(nodes)):
            node = nodes[index]
            parent = nodes[node.parent]
            end = node.names_start if is_root(node) else node.names_end
            own = names.between(node.names_start, end, _ALONE)
            node.path_score = parent.path_score + names.between(node.names_start, end, _IN_PATH)
            node.worst = min(parent.worst, own)
            node.worst_node = index if own < parent.worst else parent.worst_node
            node.best = max(parent.best, own)
            wraps = node.wider == parent.wider
            node.near_worst = min(parent.near_worst, own) if wraps else own
            node.near_best = max(parent.near_best, own) if wraps else own
        text = _Sums(self._text, page.word_slots)
        for block in page.blocks:
            start, end = block.words_start, block.words_end
            block.word_score = text.between(start, end, _ANYWHERE)
            block.opening_score = text.between(start, min(end, start + OPENING_WORDS), _OPENING)

    def type_scores(self, page: Page) -> vec[i64]:
        """The log-odds that the page is of each type."""
        terms = vocabulary(page)
        entries = zeros(len(terms))
        for i in range(len(terms)):
            entry = word_at(self._types, TYPE_COUNT * i64(terms[i]))
            entries[i] = i64(first_bytes(entry, TYPE_COUNT))
        root = i64(int(sqrt(float(len(terms) + 1))))
        scores = zeros(TYPE_COUNT)
        for column in range(i64(TYPE_COUNT)):
            total: i64 = 0
            for each in entries:
                total += _signed(each >> 8 * column)
            scores[column] = TYPE_GAIN * total // root
        return scores


def vocabulary(page: Page) -> vec[i32]:
    """The slots of a page's names, of its labels' words and of its declared types, once each."""
    seen, terms = SlotSet(), SlotList()
    seen.add_new(page.name_slots, 0, len(page.name_slots), 0, terms)
    seen.add_new(page.type_slots, 0, len(page.type_slots), 0, terms)
    for block in page.blocks:
        if block.words_end - block.words_start <= _LABEL_WORDS:
            seen.add_new(page.word_slots, block.words_start, block.words_end, words.IN_LABEL, terms)
    return terms.all()


@final
class _Sums:
    """Running sums of a table's two columns over some slots, each in one half of a word."""

    def __init__(self, table: bytes, slots: vec[i32]) -> None:
        sums = zeros(len(slots) + 1)
        total: i64 = 0
        for i in range(len(slots)):
            entry = i64(read_u16_le(table, 2 * i64(slots[i])))
            total += _signed(entry) + (_signed(entry >> 8) << 32)
            sums[i + 1] = total
        self._sums: Final = sums

    def between(self, start: i64, end: i64, column: i64) -> i64:
        """The damped sum of a column."""
        # Lifting both halves keeps a negative lower one from borrowing.
        both = self._sums[end] - self._sums[start] + (_LIFT << 32 | _LIFT)
        total = (both >> 32 * column & 0xFFFFFFFF) - _LIFT
        return total * _DAMPING[end - start] >> _DAMPING_BITS


def _signed(entry: i64) -> i64:
    """The lowest byte, as a signed one."""
    return (entry & 0xFF ^ 0x80) - 0x80
