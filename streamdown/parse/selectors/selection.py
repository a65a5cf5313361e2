"""`include=` and `exclude=`: a sink that passes on only the selected part of a document.

An included element becomes a block of its own. Of its ancestors, the next sink sees only those that
it needs: the list or table that it is a part of. It keeps the verdict on whether it is visible, so
selecting neither reveals nor hides anything.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.html import roles, tags, traits, visibility
from streamdown.html.element import Element
from streamdown.parse.selectors.matcher import Matcher, Selector
from streamdown.parse.sink import Sink

_NONE: Final = -1

# A child needs its parent if they share a bit.
_AS_CHILD: Final = traits.by_tag(
    {1: "li", 2: "dd dt", 4: "td th", 8: "tr", 16: "caption tbody tfoot thead", 32: "code"}
)
_AS_PARENT: Final = traits.by_tag(
    {1: "menu ol ul", 2: "dl", 4: "tr", 8: "tbody tfoot thead", 16: "table", 32: "pre"}
)


def _is_skeleton(tag: i64) -> bool:
    return traits.TRAITS[tag] & traits.SKELETON != 0


@final
class Ancestor:
    """An open element, and what the next sink was given for it. These are reused."""

    def __init__(self) -> None:
        self.tag: i64 = tags.OTHER
        self.passed_as: i64 = _NONE
        self.wrapped = False
        # How many elements the next sink has open around it.
        self.depth: i64 = 0


@final
class Selection(Sink):
    """Passes on what is inside an `include` match and not inside an `exclude` match."""

    def __init__(
        self, include: Selector | None, exclude: Selector | None, sink: Sink, meter: Meter
    ) -> None:
        self._matcher = Matcher([each for each in (exclude, include) if each is not None], meter)
        self._exclusions: i64 = 0 if exclude is None else 1
        self._includes_all = include is None
        self._sink = sink
        self._stand_in = Element()
        self._open = vec[Ancestor]()
        self._depth: i64 = 0
        self._passed_depth: i64 = 0
        # The depths of the outermost open matches.
        self._included: i64 = _NONE
        self._excluded: i64 = _NONE
        self._in_sheet = False

    def start(self, element: Element) -> None:
        depth = self._depth
        self._depth += 1
        if depth == len(self._open):
            self._open = append(self._open, Ancestor())
        entry = self._open[depth]
        entry.tag = element.tag
        entry.passed_as = _NONE
        entry.wrapped = False
        match = self._matcher.enter(element)
        if self._excluded == _NONE and 0 <= match < self._exclusions:
            self._leave_gap(element)
            self._excluded = depth
        is_open = self._excluded == _NONE and self._included == _NONE and not self._includes_all
        if is_open and match >= 0:
            visibility.detach(element)
            self._include(depth)
        self._in_sheet = visibility.is_style_sheet(element)
        if self._selects() or _is_skeleton(element.tag) or visibility.sets_up_page(element):
            self._pass(element, entry)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._selects():
            self._sink.text(data, start, end)

    def reads_text(self) -> bool:
        return self._selects() and self._sink.reads_text()

    def end(self, tag: i64) -> None:
        self._matcher.leave()
        self._in_sheet = False
        self._depth -= 1
        entry = self._open[self._depth]
        if entry.passed_as != _NONE:
            self._end(entry.passed_as)
        if entry.wrapped:
            self._end(tags.DIV)
        self._end_match(self._depth)

    def retire(self, depth: i64) -> None:
        entry = self._open[depth]
        if entry.passed_as != _NONE:
            self._sink.retire(entry.depth)
        self._end_match(depth)

    def checkpoint(self) -> None:
        self._sink.checkpoint()

    def close(self) -> None:
        self._sink.close()

    def _selects(self) -> bool:
        is_included = self._includes_all or self._included != _NONE
        return (is_included and self._excluded == _NONE) or self._in_sheet

    def _end_match(self, depth: i64) -> None:
        if depth == self._included:
            self._included = _NONE
        if depth == self._excluded:
            self._excluded = _NONE

    def _include(self, depth: i64) -> None:
        self._included = depth
        entry = self._open[depth]
        if not self._pass_parents(depth) and not _is_skeleton(entry.tag):
            entry.wrapped = True
            self._start(self._bare(tags.DIV))

    def _leave_gap(self, excluded: Element) -> None:
        """Keep the text before an excluded block apart from the text after it."""
        is_block = roles.is_block(roles.ROLES[excluded.tag]) and not _is_skeleton(excluded.tag)
        if is_block and self._selects() and not _AS_CHILD[excluded.tag]:
            self._start(self._bare(tags.DIV))
            self._end(tags.DIV)

    def _pass_parents(self, depth: i64) -> bool:
        """Open the list or table that an element is a part of; return False if there is none."""
        if depth == 0:
            return False
        parent = self._open[depth - 1]
        if not _AS_CHILD[self._open[depth].tag] & _AS_PARENT[parent.tag]:
            return False
        if parent.passed_as == _NONE:
            self._pass_parents(depth - 1)
            self._pass(self._bare(parent.tag), parent)
        return True

    def _bare(self, tag: i64) -> Element:
        self._stand_in.imply(tag)
        return self._stand_in

    def _pass(self, element: Element, entry: Ancestor) -> None:
        entry.passed_as = element.tag
        entry.depth = self._passed_depth
        self._start(element)

    def _start(self, element: Element) -> None:
        self._passed_depth += 1
        self._sink.start(element)

    def _end(self, tag: i64) -> None:
        self._passed_depth -= 1
        self._sink.end(tag)
