"""The pipes and the delimiter row of a table. Cells are not padded, so rows can go out at once."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import write_byte
from streamdown.flow import ops
from streamdown.write.containers import Containers
from streamdown.write.output import Output

# A longer row goes on in the next line. The delimiter row is written at once, and cmark-gfm
# takes nothing for a table that has four times as many columns.
MOST_COLUMNS: Final = 2**14


@final
class Grid:
    """The table that is being written, if any."""

    def __init__(self, output: Output, containers: Containers) -> None:
        self._output: Final = output
        self._buffer: Final = output.buffer
        self._containers: Final = containers
        self._alignments: Final = BytesWriter()
        self._needs_header = False
        self._in_header = False
        self._headless = False
        self._width: i64 = 0
        self._column: i64 = 0

    def restart(self) -> None:
        self.begin(0)
        self._needs_header = False
        self._column = 0

    def begin(self, flags: i64) -> None:
        self._needs_header = True
        self._headless = flags & ops.HEADLESS != 0
        self._alignments.truncate(0)
        self._width = 0

    def begin_row(self, width: i64) -> None:
        width = min(width, MOST_COLUMNS)
        # A renderer drops the cells that its header has no column for.
        if width > self._width and not self._needs_header:
            self._needs_header = self._headless = True
        self._width = max(self._width, width)
        if self._needs_header:
            self._needs_header = False
            self._in_header = True
            self._containers.begin_block(False)
            if self._headless:
                self._begin_line()
                self.end_row()
        if not self._in_header:
            self._containers.new_line()
        self._begin_line()

    def begin_cell(self, column: i64, alignment: i64) -> None:
        if column >= MOST_COLUMNS:
            column %= MOST_COLUMNS
            if column < self._column:
                self.end_row()
                self.begin_row(MOST_COLUMNS)
        if column >= self._width and not self._in_header:
            self.end_row()
            self.begin_row(2 * column)
        self._pad(column)
        if self._in_header:
            while len(self._alignments) < column:
                self._alignments.append(0)
            write_byte(self._alignments, alignment)
        self._buffer.append(ord(" "))

    def end_cell(self) -> None:
        self._buffer.append(ord(" "))
        self._buffer.append(ord("|"))
        self._column += 1

    def end_row(self) -> None:
        self._width = max(self._width, self._column)
        self._pad(self._width)
        if self._in_header:
            self._in_header = False
            self._containers.new_line()
            self._begin_line()
            for column in range(self._width):
                known = column < len(self._alignments)
                self._buffer.write(_delimiter(i64(self._alignments[column]) if known else i64(0)))
        self._output.check_size()

    def _begin_line(self) -> None:
        self._buffer.append(ord("|"))
        self._column = 0

    def _pad(self, column: i64) -> None:
        while self._column < column:
            self._buffer.append(ord(" "))
            self.end_cell()


def _delimiter(alignment: i64) -> bytes:
    if alignment == 0:
        return b" --- |"
    if alignment == ops.LEFT:
        return b" :--- |"
    return b" ---: |" if alignment == ops.RIGHT else b" :---: |"
