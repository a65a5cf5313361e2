"""Text that cannot go straight to the flow, because of what it is inside of."""

from typing import Final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.spans import find_before, skip_spaces
from streamdown.flow import ops
from streamdown.html import tags
from streamdown.read.cursor import (
    BEGINS_NOSCRIPT,
    BETWEEN_LINES,
    IN_CODE_BLOCK,
    IN_HIDDEN,
    IN_NOTE,
    KEEPS_LINES,
    Cursor,
)
from streamdown.read.furniture import EscapedTags
from streamdown.read.notes import Notes

UNUSUAL_TEXT: Final = BEGINS_NOSCRIPT | BETWEEN_LINES | IN_HIDDEN | IN_NOTE | KEEPS_LINES


def say_unusual(cursor: Cursor, notes: Notes, data: bytes, start: i64, end: i64) -> None:
    frame = cursor.top
    if frame.context & IN_HIDDEN:
        return
    first = skip_spaces(data, start, end)
    if frame.context & BETWEEN_LINES:
        if first == end:
            return
        start = first
    if first < end:
        is_tag = frame.context & BEGINS_NOSCRIPT != 0 and data[first] == ord("<")
        if is_tag and frame.tag == tags.NOSCRIPT and cursor.can_hold():
            _say(cursor, data, start, first)
            start = first
            cursor.hold(EscapedTags(cursor.flow))
        frame.context &= ~(BEGINS_NOSCRIPT | BETWEEN_LINES)
    if notes.current_mark and skip_blank(data, start, end) < end:
        notes.current_mark = b""
    _say(cursor, data, start, end)


def _say(cursor: Cursor, data: bytes, start: i64, end: i64) -> None:
    has_breaks = cursor.top.context & (KEEPS_LINES | IN_CODE_BLOCK) == KEEPS_LINES
    while start < end:
        stop = find_before(data, ord("\n"), start, end) if has_breaks else end
        cursor.flow.text(data, start, stop)
        if stop < end:
            cursor.flow.mark(ops.BREAK, 0)
        start = stop + 1
