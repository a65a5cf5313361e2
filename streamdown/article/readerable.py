"""Whether a page has enough prose to be worth a reader view, by the rule that Firefox uses.

Paragraphs outside lists, articles, preformatted blocks and `div`s with line breaks of their own
earn the square root of their length beyond 140 characters, unless they are hidden or named like
page furniture. A page is readerable once they have earned more than 20. Unlike in Firefox, scripts
do not count, and an ideograph counts as three characters.
"""

import re
from math import sqrt
from typing import Final, final

from mypy_extensions import i64

from streamdown.article.words import begins_ideograph
from streamdown.base.spans import is_continuation, is_space
from streamdown.html import attributes, quirks, tags
from streamdown.html.element import Element
from streamdown.html.visibility import shows_text
from streamdown.parse.sink import Sink

_SHORTEST: Final = 140
_ENOUGH: Final = 20.0
_FURNITURE: Final = re.compile(
    rb"(?i)-ad-|ad-break|agegate|banner|breadcrumbs|comment|community|extra|footer|gdpr"
    rb"|header|menu|pager|pagination|popup|related|remark|replies|rss|shoutbox|sidebar|skyscraper"
    rb"|social|sponsor|supplemental|" + quirks.COMMENT_SERVICES.replace(" ", "|").encode()
)
_CONTENT: Final = re.compile(rb"(?i)and|article|body|column|content|main|shadow")


@final
class _Candidate:
    def __init__(self, depth: i64, counts: bool) -> None:
        self.depth = depth
        # A `div` only counts once it has a `br`.
        self.counts = counts
        # The number of characters before its first one that is not a space, or -1.
        self.start: i64 = -1


@final
class Readerable(Sink):
    """`verdict` turns True as soon as that is certain, and the rest need not be read."""

    def __init__(self) -> None:
        self.verdict = False
        self._earned = 0.0
        self._candidates: list[_Candidate] = []
        self._depth: i64 = 0
        self._items: i64 = 0
        # Characters so far, and up to the last one that is not a space.
        self._length: i64 = 0
        self._trimmed: i64 = 0

    def start(self, element: Element) -> None:
        tag = element.tag
        if tag == tags.BR and self._is_in_candidate():
            self._candidates[-1].counts = True
        self._depth += 1
        if tag == tags.LI:
            self._items += 1
        is_prose = tag == tags.PRE or tag == tags.ARTICLE or (tag == tags.P and self._items == 0)
        if (is_prose or tag == tags.DIV) and _may_be_content(element):
            self._candidates.append(_Candidate(self._depth, tag != tags.DIV))

    def reads_text(self) -> bool:
        return False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        for i in range(start, end):
            if not is_continuation(data[i]):
                self._length += 1
                if not is_space(data[i]):
                    self._begin_candidates()
                    self._length += 2 if begins_ideograph(data[i]) else 0
                    self._trimmed = self._length
        self.verdict = self.verdict or self._earned + self._earning() > _ENOUGH

    def end(self, tag: i64) -> None:
        if self._is_in_candidate():
            self._earned += self._earning()
            self.verdict = self.verdict or self._earned > _ENOUGH
            self._candidates.pop()
        if tag == tags.LI:
            self._items -= 1
        self._depth -= 1

    def _is_in_candidate(self) -> bool:
        return len(self._candidates) > 0 and self._candidates[-1].depth == self._depth

    def _begin_candidates(self) -> None:
        i: i64 = len(self._candidates) - 1
        while i >= 0 and self._candidates[i].start < 0:
            self._candidates[i].start = self._length - 1
            i -= 1

    def _earning(self) -> float:
        """What the innermost candidate has earned so far."""
        if not self._candidates:
            return 0.0
        candidate = self._candidates[-1]
        if not candidate.counts or candidate.start < 0:
            return 0.0
        return sqrt(float(max(self._trimmed - candidate.start - _SHORTEST, 0)))


def _may_be_content(element: Element) -> bool:
    if not shows_text(element) or element.find(b"aria-hidden") == b"true":
        return False
    names = element.get(attributes.CLASS) + b" " + element.get(attributes.ID)
    return _FURNITURE.search(names) is None or _CONTENT.search(names) is not None
