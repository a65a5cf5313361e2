"""Lists that need look-ahead: those that count down, and those that Word fakes with paragraphs."""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.markdown import flow
from streamdown.markdown.flow import Flow
from streamdown.markdown.hold import Hold
from streamdown.markdown.read import quirks
from streamdown.markdown.read.cursor import IN_IMPLIED_LIST, Cursor, Frame
from streamdown.parse import attributes, tags
from streamdown.parse.element import Element

_WORD_NUMBER: Final = re.compile(rb"\(?(?:\d+\.)*(?:(\d{1,9})[.)]?|([ivxlIVXL]+|[a-zA-Z])[.)])")
_ROMAN: Final = b"i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
# How many inline elements may lie between a marker and its paragraph.
_MARKER_DEPTH: Final = 8


def open_list(cursor: Cursor, element: Element, hints: i64) -> None:
    flags: i64 = flow.CONTINUES if hints & quirks.ONE_ITEM_LIST else 0
    start: i64 = 0
    if element.tag == tags.OL:
        flags |= flow.ORDERED
        start = element.number(attributes.START, flow.NO_NUMBER)
        if element.find(b"reversed") is not None:
            if start != flow.NO_NUMBER:
                flags |= flow.REVERSED
            elif cursor.can_hold():
                cursor.hold(Countdown(cursor.flow))
    cursor.open(flow.LIST, flags + flow.LIST_START * (i64(1) if start == flow.NO_NUMBER else start))


@final
class Countdown(Hold):
    """A reversed list starts at the number of its items. One too long to hold counts up."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, 2**20)
        self._items: i64 = 0
        self._nesting: i64 = 0

    def mark(self, operation: i64, number: i64) -> None:
        if operation == flow.LIST or operation == flow.LIST_END:
            self._nesting += 1 if operation == flow.LIST else -1
        elif operation == flow.ITEM and self._nesting == 1:
            self._items += 1
        super().mark(operation, number)

    def settle(self) -> bool:
        self.onward.mark(flow.LIST, flow.ORDERED + flow.REVERSED + flow.LIST_START * self._items)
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
        for _ in range(level - 1):
            self.onward.mark(flow.LIST, flow.CONTINUES)
        flags = flow.CONTINUES if number < 0 else flow.CONTINUES | flow.ORDERED
        self.onward.mark(flow.LIST, flags + flow.LIST_START * number)
        self.onward.mark(flow.ITEM, flow.NO_NUMBER)
        _imply(self._paragraph, level)
        return True


def hold_word_marker(cursor: Cursor) -> None:
    """Hold the current element, if a paragraph from Word around it is waiting for its marker."""
    for index in range(cursor.depth, max(cursor.depth - _MARKER_DEPTH, 0), -1):
        frame = cursor.frames[index]
        if frame.word_level and not frame.implied_lists and cursor.can_hold():
            cursor.hold(WordMarker(cursor.flow, frame))
            return


def close_implied_lists(cursor: Cursor) -> None:
    """The current element is about to end."""
    frame = cursor.top
    if frame.word_level:
        cursor.flow.mark(flow.ITEM_END, 0)
    for _ in range(frame.implied_lists):
        cursor.flow.mark(flow.LIST_END, 0)
    frame.implied_lists = 0


def _imply(frame: Frame, lists: i64) -> None:
    frame.implied_lists = lists
    frame.context |= IN_IMPLIED_LIST


def _word_number(marker: bytes) -> int:
    """The number that `3.`, `c)` or `iii.` stands for, or -1 for a bullet."""
    match = _WORD_NUMBER.fullmatch(marker)
    if match is None:
        return -1
    if match.group(1):
        return int(match.group(1))
    letters: bytes = match.group(2).lower()
    return _ROMAN.index(letters) + 1 if letters in _ROMAN else letters[0] - ord("a") + 1
