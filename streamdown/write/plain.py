"""The writer of `output="text"`: the words and their lines, with no markup and no escapes."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank, wide_space
from streamdown.base.meter import Meter
from streamdown.base.spans import character_end, copy, find_before
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Operand, Writer
from streamdown.write.containers import CALLOUT_NAMES
from streamdown.write.grid import MOST_COLUMNS
from streamdown.write.output import Output

# What separates the next visible character from the last; the greatest one asked for wins.
_NOTHING: Final = 0
_SPACE: Final = 1
_LINE: Final = 2
_PARAGRAPH: Final = 3


@final
class PlainWriter(Writer):
    """Blocks are set apart by a blank line, items and rows by a newline, cells by a tab."""

    def __init__(self, settings: Settings, meter: Meter) -> None:
        self._settings: Final = settings
        self._meter: Final = meter
        self._output: Final = Output(meter)
        self._gap: i64 = _NOTHING
        self._lists: i64 = 0
        self._in_code = False
        self._code_newlines: i64 = 0
        self._in_cell = False
        self._column: i64 = 0
        self._tabs: i64 = 0

    def text(self, data: bytes, i: i64, end: i64) -> None:
        if self._in_code:
            self._code(data, i, end)
            return
        while i < end:
            start = i
            if self._gap >= _LINE or not self._output.size():
                start = i = skip_blank(data, i, end)
            i = _words_end(data, i, end)
            if i > start:
                self._write(data, start, i)
            elif i < end:
                self._whitespace(data, i)
                i = character_end(data, i + 1, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.BREAK:
            self._separate(_SPACE if self._in_cell else _LINE if self._gap < _LINE else _PARAGRAPH)
        elif operation == ops.CELL:
            self._in_cell = True
            self._tabs = min(self._tabs + ops.placed_column(number) - self._column, MOST_COLUMNS)
            self._column = ops.placed_column(number)
        elif operation == ops.CELL_END:
            self._in_cell = False
        elif operation == ops.ROW or operation == ops.ROW_END:
            self._column = self._tabs = 0
            self._separate(_LINE)
        elif self._in_code and operation == ops.BLOCK:
            self._code_newlines = max(self._code_newlines, 1)
        elif ops.ends_block(operation):
            self._in_code = operation == ops.CODE_BLOCK
            self._code_newlines = 0
            if operation == ops.LIST_END and self._lists:
                self._lists -= 1
            self._separate(_LINE if self._lists else _PARAGRAPH)
            if operation == ops.LIST:
                self._lists += 1
            elif operation == ops.QUOTE and number:
                self.say(CALLOUT_NAMES[number] + b":")
                self._separate(_LINE)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.NOTE:
            self._separate(_PARAGRAPH)
            self.say(b"[" + operand.text + b"] ")
        elif operation == ops.NOTE_REFERENCE:
            self.say(b"[" + operand.text + b"]")
        elif operation == ops.IMAGE and self._settings.images == "alt":
            self.say(b" " + operand.text + b" ")
        elif operation == ops.IMAGE or operation == ops.MEDIA:
            self._separate(_SPACE)
        elif operation == ops.DISPLAY_MATH:
            self.say(b" " + operand.text + b" ")
        elif operation == ops.MATH:
            self.say(operand.text)
        elif operation == ops.RAW:
            self._write(operand.text, 0, len(operand.text))

    def checkpoint(self) -> None:
        self._output.check_size()

    def close(self) -> None:
        self._output.buffer.append(ord("\n"))
        self._output.check_size()

    def take(self) -> str:
        return self._output.take()

    def preview(self) -> Writer:
        return PlainWriter(self._settings, self._meter)

    def restart(self) -> None:
        self._output.restart()
        self._gap = _NOTHING

    def _separate(self, gap: i64) -> None:
        self._gap = max(self._gap, gap)

    def _whitespace(self, data: bytes, i: i64) -> None:
        if self._settings.strict and data[i] == ord("\n") and not self._in_cell:
            self._separate(_LINE)
        elif self._settings.strict and self._gap == _SPACE:
            self._write(b"", 0, 0)
        self._separate(_SPACE)

    def _code(self, data: bytes, i: i64, end: i64) -> None:
        while i < end:
            stop = find_before(data, ord("\n"), i, end)
            if stop > i:
                if self._gap < _LINE:
                    self._output.repeat(ord("\n"), self._code_newlines)
                self._code_newlines = 0
                self._write(data, i, stop)
            if stop < end:
                self._code_newlines += 1
            i = stop + 1

    def _write(self, data: bytes, start: i64, end: i64) -> None:
        output = self._output
        if self._gap >= _LINE and output.size():
            output.repeat(ord("\n"), self._gap - _SPACE)
        elif self._gap == _SPACE and output.size() and not self._tabs:
            output.buffer.append(ord(" "))
        if self._tabs:
            output.repeat(ord("\t"), self._tabs)
            output.check_size()
        self._gap = self._tabs = 0
        copy(output.buffer, data, start, end)


def _words_end(data: bytes, i: i64, end: i64) -> i64:
    """Where the words from `i` on stop being separated by single plain spaces."""
    start = i
    while i < end:
        byte: i64 = data[i]
        if byte <= 32 or byte >= 0xC2:
            is_inner = byte == 32 and start < i < end - 1 and 32 < data[i + 1] < 0xC2
            if not is_inner and (byte <= 32 or wide_space(data, i)):
                break
        i += 1
    return i
