"""Fitting any content into a table cell, which in Markdown is a single line."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import NO_BREAK_SPACE, skip_blank
from streamdown.base.spans import character_end, find_before
from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand


@final
class Flattener(Flow):
    """Turns blocks into line breaks, list markers into text, and code blocks into code spans."""

    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward
        self.styles: i64 = 0
        self._in_code = False
        self._in_indent = False
        # Each open list, as it stands for its next item.
        self._lists: list[int] = []
        # A marker waits for its first character, and styles and links wait for the marker.
        self._marker = b""
        self._link: Operand | None = None

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._in_code:
            self._code(data, start, end)
            return
        if len(self._marker):
            start = skip_blank(data, start, end)
            if start == end:
                return
            self._show()
        self._onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        onward = self._onward
        if operation == ops.STYLE:
            self.styles = number
            if not len(self._marker):
                self._restyle()
        elif operation == ops.UNLINK:
            self._link = None
            onward.mark(operation, 0)
        elif operation == ops.CHECKBOX:
            self._show()
            onward.say(b"[x] " if number else b"[ ] ")
        elif ops.is_cell(operation):
            onward.say(b" ")
        else:
            onward.mark(ops.BREAK, 0)
        if ops.is_structure(operation):
            self._structure(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.NOTE:
            self._onward.mark(ops.BREAK, 0)
            self._marker = operand.text + b". "
        elif operation == ops.LINK and len(self._marker):
            self._link = operand
        elif operation != ops.LANGUAGE:
            if ops.is_object(operation):
                self._show()
            self._onward.put(operation, operand)

    def note_styles(self, styles: i64) -> None:
        """Take the styles that are in force outside the table."""
        self.styles = styles

    def _show(self) -> None:
        if len(self._marker):
            self._onward.say(self._marker)
            self._drop_marker()

    def _drop_marker(self) -> None:
        self._marker = b""
        self._restyle()
        if self._link is not None:
            self._onward.put(ops.LINK, self._link)
            self._link = None

    def _restyle(self) -> None:
        self._onward.mark(ops.STYLE, self.styles | ops.CODE if self._in_code else self.styles)

    def _structure(self, operation: i64, number: i64) -> None:
        lists = self._lists
        if operation == ops.LIST:
            lists.append(number)
        elif operation == ops.LIST_END and lists:
            lists.pop()
        elif operation == ops.ITEM:
            self._marker = b"- "
            if lists and lists[-1] & ops.ORDERED:
                current = ops.list_at_item(lists[-1], number)
                self._marker = b"%d. " % ops.list_start(current)
                lists[-1] = ops.list_after_item(current)
        elif operation == ops.QUOTE and number:
            self._marker = ops.CALLOUT_NAMES[number] + b": "
        elif operation == ops.ITEM_END or operation == ops.NOTE_END or operation == ops.QUOTE_END:
            self._drop_marker()
        elif operation == ops.CODE_BLOCK or operation == ops.CODE_BLOCK_END:
            self._in_code = self._in_indent = operation == ops.CODE_BLOCK
            self.mark(ops.STYLE, self.styles)

    def _code(self, data: bytes, start: i64, end: i64) -> None:
        while start < end:
            if data[start] == ord("\n"):
                self._onward.mark(ops.BREAK, 0)
                self._in_indent = True
                start += 1
            elif self._in_indent and data[start] == ord(" "):
                self._onward.say(NO_BREAK_SPACE)
                start += 1
            else:
                self._in_indent = False
                stop = find_before(data, ord("\n"), start, end)
                self._onward.text(data, start, stop)
                start = stop


@final
class OneLine(Flow):
    """Drops the blanks and breaks at the ends of a short cell, and makes spaces of the others."""

    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward
        self._has_begun = False
        self._has_gap = False

    def begin(self) -> "OneLine":
        self._has_begun = self._has_gap = False
        return self

    def text(self, data: bytes, start: i64, end: i64) -> None:
        while start < end:
            visible = skip_blank(data, start, end)
            self._has_gap |= visible > start
            if visible == end:
                return
            self._show()
            start = character_end(data, visible + 1, end)
            while start < end and (
                _is_ascii_ink(data[start])
                or (data[start] == ord(" ") and start + 1 < end and _is_ascii_ink(data[start + 1]))
            ):
                start += 1
            self._onward.text(data, visible, start)

    def mark(self, operation: i64, number: i64) -> None:
        if ops.is_state(operation):
            self._onward.mark(operation, number)
        else:
            self._has_gap = True

    def put(self, operation: i64, operand: Operand) -> None:
        if ops.is_object(operation):
            self._show()
        if operation != ops.NOTE and operation != ops.LANGUAGE:
            self._onward.put(operation, operand)

    def _show(self) -> None:
        if self._has_gap and self._has_begun:
            self._onward.say(b" ")
        self._has_begun = True
        self._has_gap = False


def _is_ascii_ink(byte: i64) -> bool:
    return ord(" ") < byte < 0x80
