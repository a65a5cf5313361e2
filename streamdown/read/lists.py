"""Lists, among them those that count down and those that editors fake or leave flat."""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.spans import integer
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow
from streamdown.html import attributes, quirks, tags
from streamdown.html.element import Element
from streamdown.read.cursor import IN_IMPLIED_LIST, Cursor, Frame

_WORD_NUMBER: Final = re.compile(rb"\(?(?:\d+\.)*(?:(\d{1,9})[.)]?|([ivxlIVXL]+|[a-zA-Z])[.)])")
_ROMAN: Final = b"i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
# How many inline elements may lie between a marker and its paragraph.
_MARKER_DEPTH: Final = 8
_DEEPEST: Final = 10
_LEVEL_IN_CLASS: Final = re.compile(quirks.LEVEL_IN_CLASS)


def open_list(cursor: Cursor, element: Element, hints: i64) -> None:
    flags: i64 = ops.CONTINUES if hints & quirks.ONE_ITEM_LIST else 0
    start: i64 = 0
    if element.tag == tags.OL:
        flags |= ops.ORDERED
        start = element.number(attributes.START, ops.NO_NUMBER)
        if element.find(b"reversed") is not None:
            if start != ops.NO_NUMBER:
                flags |= ops.REVERSED
            elif cursor.can_hold():
                cursor.hold(Countdown(cursor.flow))
    if hints & quirks.LIST_LEVEL:
        # Google Docs gives each run of items a list of its own, and marks where one really starts.
        level = _level_in_class(element)
        if level > 1 or b"start" not in element.get(attributes.CLASS).split():
            flags |= ops.CONTINUES
        _nest(cursor.flow, cursor.top, level - _lists_around(cursor) - 1, ops.CONTINUES)
    opening = ops.list_of(flags, i64(1) if start == ops.NO_NUMBER else start)
    cursor.open(ops.LIST, opening)
    cursor.top.opening = opening
    cursor.top.least_indent = cursor.top.bulleted_levels = 0
    cursor.top.has_own_level = hints & quirks.LIST_LEVEL != 0


def open_item(cursor: Cursor, element: Element, hints: i64) -> None:
    kind = b""
    if element.has(attributes.OTHER) or hints or cursor.top.context & IN_IMPLIED_LIST:
        _follow_level(cursor, element, hints)
        kind = element.find(quirks.ITEM_KIND) or b""
        if kind and cursor.parent().tag == tags.OL:
            _follow_kind(cursor, kind != b"ordered")
    cursor.open(ops.ITEM, element.number(attributes.VALUE, ops.NO_NUMBER))
    if kind == b"checked" or kind == b"unchecked":
        cursor.flow.mark(ops.CHECKBOX, 1 if kind == b"checked" else 0)


def _follow_level(cursor: Cursor, item: Element, hints: i64) -> None:
    """Open or close lists around an item, until it is as deep as it says."""
    parent = cursor.parent()
    if parent.closing != ops.LIST_END or parent.has_own_level:
        return
    level = _level_in_class(item) if hints & quirks.LIST_LEVEL else _level_in_attribute(item)
    lists = max(level - _lists_around(cursor) + parent.implied_lists, 0) if level > 1 else i64(0)
    opening = parent.opening
    if parent.children > 1:
        opening = ops.list_of(opening & ops.ORDERED, 1)
        parent.least_indent = min(parent.least_indent, lists)
    elif not opening & ops.CONTINUES:
        # There is no item before it to nest under.
        parent.least_indent = lists
    _nest(cursor.flow_around(), parent, lists - parent.least_indent, opening | ops.CONTINUES)


def _follow_kind(cursor: Cursor, is_bulleted: bool) -> None:
    """Go on in another list, if an item is not of the kind of the one before it at its level."""
    parent = cursor.parent()
    level: i64 = 1 << parent.implied_lists
    if parent.closing == ops.LIST_END and is_bulleted != (parent.bulleted_levels & level != 0):
        parent.bulleted_levels ^= level
        cursor.flow_around().mark(ops.LIST_END, 0)
        cursor.flow_around().mark(ops.LIST, 0 if is_bulleted else ops.list_of(ops.ORDERED, 1))


def _level_in_class(element: Element) -> i64:
    match = _LEVEL_IN_CLASS.search(element.get(attributes.CLASS))
    return 1 if match is None else int(match.group(1)) + 1


def _level_in_attribute(item: Element) -> i64:
    level = item.find(b"aria-level") or item.find(b"data-aria-level") or b""
    return min(integer(level, 0, len(level), 1), _DEEPEST)


def _lists_around(cursor: Cursor) -> i64:
    """How many lists the current element is in, of those that are near."""
    lists: i64 = 0
    for index in range(max(cursor.depth - 4 * _DEEPEST, 0), cursor.depth):
        frame = cursor.frames[index]
        lists += frame.implied_lists + (1 if frame.closing == ops.LIST_END else 0)
    return lists


def _nest(onward: Flow, frame: Frame, lists: i64, opening: i64) -> None:
    """Open or close lists until `frame` has this many implied ones."""
    while frame.implied_lists < lists:
        onward.mark(ops.LIST, opening)
        frame.implied_lists += 1
        frame.context |= IN_IMPLIED_LIST
    while frame.implied_lists > max(lists, 0):
        onward.mark(ops.LIST_END, 0)
        frame.bulleted_levels &= ~(1 << frame.implied_lists)
        frame.implied_lists -= 1


@final
class Countdown(Hold):
    """A reversed list starts at the number of its items. One too long to hold counts up."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, 2**20)
        self._items: i64 = 0
        self._nesting: i64 = 0

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.LIST or operation == ops.LIST_END:
            self._nesting += 1 if operation == ops.LIST else -1
        elif operation == ops.ITEM and self._nesting == 1:
            self._items += 1
        super().mark(operation, number)

    def settle(self) -> bool:
        self.onward.mark(ops.LIST, ops.list_of(ops.ORDERED | ops.REVERSED, self._items))
        self.tape.play(self.onward, self.tape.after_first(), self.tape.position())
        return True


@final
class WordMarker(Hold):
    """The bullet or number that begins a paragraph; it becomes an item, inside `level` lists."""

    def __init__(self, onward: Flow, paragraph: Frame) -> None:
        super().__init__(onward)
        self._paragraph: Final = paragraph

    def settle(self) -> bool:
        level = self._paragraph.word_level
        number = _word_number(self.words())
        if number < 0 and len(self.words().decode()) > 1:
            # No list can count "Article IV." or "Step 2:", so these stay words.
            return False
        _nest(self.onward, self._paragraph, level - 1, ops.CONTINUES)
        flags = ops.CONTINUES if number < 0 else ops.CONTINUES | ops.ORDERED
        _nest(self.onward, self._paragraph, level, ops.list_of(flags, number))
        self.onward.mark(ops.ITEM, ops.NO_NUMBER)
        return True


def hold_word_marker(cursor: Cursor) -> None:
    """Hold the current element, if a paragraph from Word around it is waiting for its marker."""
    for index in range(cursor.depth, max(cursor.depth - _MARKER_DEPTH, 0), -1):
        frame = cursor.frames[index]
        if frame.word_level and not frame.implied_lists and cursor.can_hold():
            cursor.hold(WordMarker(cursor.flow, frame))
            return
        if ops.closes(frame.closing):
            # A list that began in a cell or a quote would end outside it.
            return


def close_implied_lists(cursor: Cursor) -> None:
    """The current element is about to end."""
    frame = cursor.top
    if frame.word_level:
        cursor.flow.mark(ops.ITEM_END, 0)
    _nest(cursor.flow, frame, 0, 0)


def _word_number(marker: bytes) -> int:
    """The number that `3.`, `c)` or `iii.` stands for, or -1 for a bullet."""
    match = _WORD_NUMBER.fullmatch(marker)
    if match is None:
        return -1
    if match.group(1):
        return int(match.group(1))
    letters: bytes = match.group(2).lower()
    return _ROMAN.index(letters) + 1 if letters in _ROMAN else letters[0] - ord("a") + 1
