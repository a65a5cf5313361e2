"""A decision on each block of a page: first by its score, and then as rules overrule that."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.page import Node, zeros
from streamdown.article.rank.features import expected_f1
from streamdown.article.rank.lexicon import UNIT
from streamdown.article.rank.model import OVERLAID
from streamdown.article.rank.network import belief
from streamdown.article.rank.survey import Layout

# The threshold, as a percentage of the F1 that the page is expected to reach. Half maximises it in
# theory; a little less does as well, and loses less.
STRICTNESS: Final = {"balanced": 46, "precision": 80, "recall": 20}
# Below this, out of `TOP`, the threshold would let whole menus through. A listing is like one.
_LEAST_EXPECTED: Final = 85
# A rule that only has a block's place to go by asks for this score too: about one chance in five.
PLAUSIBLE: Final = -3 * UNIT // 2
# What is set apart from the text around it.
APART: Final = page.NAV | page.FOOTER | page.CONTROL | page.COMMENTS


@final
class Choice:
    """`kept` has 1 or 0 for each block, and `rules` the name of any rule that last changed it."""

    def __init__(self, layout: Layout, scores: vec[i64], page_type: str) -> None:
        self.layout: Final = layout
        self.page: Final = layout.page
        self.scores: Final = scores
        self.page_type: Final = page_type
        self.kept = zeros(len(scores))
        self.rules: dict[int, str] = {}
        # The element that is kept entire as a document, or -1.
        self.document: i64 = -1
        # The start and end in the log of each footnote that the page hides until it is clicked.
        self.hidden_notes: list[tuple[int, int]] = []
        self._sums: Final = zeros(len(scores) + 1)

    def copy(self) -> "Choice":
        other = Choice(self.layout, self.scores, self.page_type)
        other.kept = self.kept[:]
        other.rules = self.rules.copy()
        other.document = self.document
        other.hidden_notes = self.hidden_notes.copy()
        return other

    def keep_likely(self, strictness: i64) -> None:
        """A page whose content is in doubt gets a lower threshold than one where it stands out."""
        least = _LEAST_EXPECTED // 2 if self.page_type == "listing" else _LEAST_EXPECTED
        expected = max(expected_f1(self.page.blocks, self.scores), least)
        threshold = expected * strictness // 100
        for i in range(len(self.scores)):
            self.kept[i] = 1 if belief(self.scores[i]) > threshold else 0
            if self.scores[i] == OVERLAID:
                self.rules[i] = "dialog or consent notice"
        self.keep_something()

    def keep_something(self) -> None:
        """A page with text never gives an empty article."""
        best: i64 = 0
        for i in range(len(self.scores)):
            if self.kept[i]:
                return
            best = i if self.scores[i] > self.scores[best] else best
        self.keep(best, min(best + 1, len(self.scores)), "best of the page")

    def keep(self, first: i64, last: i64, rule: str) -> None:
        for i in range(first, last):
            if not self.kept[i] and self.scores[i] != OVERLAID:
                self.kept[i] = 1
                self.rules[i] = rule

    def keep_node(self, node: Node, rule: str) -> None:
        """Keep all of an element but for its buttons and menus."""
        self.keep_within(node, node.first, node.last, rule)

    def keep_within(self, node: Node, first: i64, last: i64, rule: str) -> None:
        """The same for some of its blocks."""
        for i in range(first, last):
            if not self.page.blocks[i].context & ~node.context & (page.CONTROL | page.NAV):
                self.keep(i, i + 1, rule)

    def drop(self, first: i64, last: i64, rule: str) -> None:
        for i in range(first, last):
            if self.kept[i]:
                self.kept[i] = 0
                self.rules[i] = rule

    def undo(self, rule: str) -> None:
        """Keep again what a rule dropped."""
        for i in [i for i, name in self.rules.items() if name == rule]:
            self.kept[i] = 1
            del self.rules[i]

    def is_kept(self, i: i64) -> bool:
        """False beyond the ends of the page."""
        return 0 <= i < len(self.kept) and self.kept[i] != 0

    def span(self) -> tuple[i64, i64]:
        """The range from the first kept block to the last."""
        first: i64 = 0
        last = len(self.kept)
        while first < last and not self.kept[first]:
            first += 1
        while first < last and not self.kept[last - 1]:
            last -= 1
        return first, last

    def count(self) -> None:
        """Bring `kept_size` up to date."""
        blocks, kept, sums = self.page.blocks, self.kept, self._sums
        for i in range(len(blocks)):
            sums[i + 1] = sums[i] + kept[i] * blocks[i].size

    def kept_size(self, first: i64, last: i64) -> i64:
        """How much of a range was kept at the last `count`."""
        return self._sums[last] - self._sums[first]

    def size(self, first: i64, last: i64) -> i64:
        return self.layout.size[last] - self.layout.size[first]

    def is_link(self, i: i64) -> bool:
        return page.is_link(self.page.blocks[i])
