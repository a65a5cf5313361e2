"""The notation of `output="text"`: the words and their lines, with no markup and no escapes."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.spans import is_digit, is_letter
from streamdown.flow import ops
from streamdown.flow.settings import Settings, byte_kinds
from streamdown.flow.stage import Operand
from streamdown.write.blocks import MOST_COLUMNS
from streamdown.write.notation import Notation
from streamdown.write.output import NOTHING_HELD, Output

_KINDS: Final = byte_kinds()
# Raised letters that belong to the number before them, in English and the Romance languages.
_ORDINALS: Final = frozenset("st nd rd th d e er re es ers ème eme ère o a os as".encode().split())
_SIGNS: Final = (b"-", b"+", "−".encode(), "–".encode())


@final
class PlainText(Notation):
    """Blocks are set apart by a blank line, items and rows by a newline, cells by a tab."""

    def __init__(self, settings: Settings, output: Output, is_preview: bool) -> None:
        super().__init__(settings, output, is_preview)
        self._has_rows = False
        self._row_waits = False
        # The column of the current cell, and of the last that had text.
        self._column: i64 = 0
        self._written_column: i64 = 0
        self._in_code = False
        # Line ends in code wait for more of it.
        self._newlines: i64 = 0
        # The style of the raised or lowered text that is held, and where in what is held it began.
        self._script: i64 = 0
        self._script_start: i64 = 0
        self._after_script = False

    def restart(self) -> None:
        super().restart()
        self._has_rows = self._row_waits = False
        self._column = self._written_column = 0

    def preview(self) -> Notation:
        return PlainText(self.settings, Output(self.output.meter), True)

    def begin_block(self, heading: i64) -> bool:
        if self.in_cell:
            self._begin_cell()
        else:
            if not heading:
                self.begin_wrapping()
            self._separate()
        return False

    def end_block(self) -> None:
        if self.output.held != NOTHING_HELD:
            self.settle(True)
        self._after_script = False

    def settle(self, is_complete: bool) -> None:
        self._mark_script()
        self.release(is_complete)

    def run(self, data: bytes, i: i64, end: i64) -> i64:
        if self._after_script:
            self._after_script = False
            if is_digit(data[i]) and is_digit(self.output.last_byte()):
                self.space()
        return self.copy_run(data, i, self.within_room(data, i, end), _KINDS)

    def space(self) -> None:
        if self.output.last_byte() > ord(" "):
            super().space()

    def blanks(self, blanks: bytes) -> None:
        if self.settings.strict and self.output.last_byte() > ord(" "):
            self.output.repeat(ord(" "), len(blanks.decode()))
        else:
            self.space()

    def line_break(self, is_hard: bool) -> None:
        self.buffer.write(b" " if self.in_cell else b"\n")

    def open_style(self, style: i64) -> None:
        self._mark_script()
        before = self.output.last_byte()
        if before > ord(" ") and (style == ops.SUPERSCRIPT or is_digit(before)):
            self._script = style
            self._script_start = self.output.hold()

    def close_style(self, style: i64) -> None:
        self._mark_script()
        self._after_script = True

    def note_reference(self, note: Operand) -> None:
        self.buffer.write(b"[" + note.text + b"]")

    def code(self, code: bytes, language: bytes) -> None:
        if not self._in_code:
            code = code.lstrip(b"\n")
        lines = code.rstrip(b"\n")
        if lines:
            if not self._in_code:
                self._in_code = True
                self._separate()
            self.output.repeat(ord("\n"), self._newlines)
            self.buffer.write(lines)
            self._newlines = 0
        self._newlines += len(code) - len(lines)

    def end_code(self) -> None:
        self._in_code = False
        self._newlines = 0

    def table(self, operation: i64, number: i64) -> None:
        if operation == ops.CELL:
            self._column = ops.placed_column(number)
        elif operation == ops.ROW:
            self._row_waits = True
            self._written_column = 0
        elif operation == ops.TABLE or operation == ops.TABLE_END:
            self.in_cell = operation == ops.TABLE
            self._has_rows = False

    def _begin_cell(self) -> None:
        if not self._has_rows:
            self._separate()
        elif self._row_waits:
            self.buffer.append(ord("\n"))
        self._has_rows = True
        self._row_waits = False
        self.output.repeat(ord("\t"), min(self._column - self._written_column, MOST_COLUMNS))
        self._written_column = self._column
        self.output.check_size()

    def _separate(self) -> None:
        """End the last block, and name the footnotes and callouts that the next one begins."""
        nesting = self.nesting
        first = nesting.first_unwritten()
        if self.output.size():
            in_list = first > 0 and nesting.levels[first - 1].is_listed
            self.output.repeat(ord("\n"), 1 if in_list or nesting.is_next_item(first) else 2)
        for index in range(first, nesting.depth):
            level = nesting.levels[index]
            if level.note is not None:
                self.buffer.write(b"[" + level.note.text + b"] ")
            elif level.kind == ops.QUOTE and level.value:
                self.buffer.write(ops.CALLOUT_NAMES[level.value] + b":\n")
            level.set_written()
        nesting.set_written()

    def _mark_script(self) -> None:
        """Put `^` or `_` before raised or lowered text that would read as part of a number."""
        if self._script:
            script = self.output.cut_from(self.output.held + self._script_start)
            is_number = len(script) > 0 and (is_digit(script[0]) or script.startswith(_SIGNS))
            is_variable = len(script) > 0 and is_letter(script[0]) and script not in _ORDINALS
            if is_number or (is_variable and is_digit(self.output.last_byte())):
                self.buffer.write(b"^" if self._script == ops.SUPERSCRIPT else b"_")
            self.buffer.write(script)
            self._script = self._script_start = 0
