"""The part of a table that is being held: its cells, and where the page puts them."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.characters import trimmed
from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.hold import OPERATION_COST, Tape
from streamdown.flow.stage import Flow

# Spans are ignored from this column on, which bounds the work of placing a row.
_WIDEST_SPAN: Final = 1000
# Row groups are numbered this far apart, past the reach of any rowspan.
_GROUP_DISTANCE: Final = 2**16
# A bullet or a label is short, but the HTML around it may be indented.
_LONGEST_SIGN: Final = 200

# What a filled cell holds.
WORDS: Final = 0
AMOUNT: Final = 1  # Or the dash that stands for none.
DATE: Final = 2  # Or anything else that begins with a number and can head a column: "52 weeks".
PREFIX: Final = 3  # A currency's sign, or an opening bracket.
SUFFIX: Final = 4  # A per cent sign, or a closing bracket.
UNIT: Final = 5  # Such as "bps", or a footnote's mark. A space parts it from its number.


@final
@mypyc_attr(acyclic=True)
class Cell:
    """A cell, or a stray: a caption or other content that lies in the table outside any cell."""

    def __init__(self, tape: Tape) -> None:
        self.is_stray = False
        self.is_header = False
        self.group: i64 = ops.BODY
        self.row: i64 = 0
        self.column: i64 = 0
        self.colspan: i64 = 1
        self.rowspan: i64 = 1
        self.alignment: i64 = 0
        # Where its content is on the tape, and in the tape's text.
        self.tape: Final = tape
        self.start: i64 = 0
        self.end: i64 = 0
        self.text_start: i64 = 0
        self.text_end: i64 = 0
        self.is_filled = False
        # Whether it holds more than lines of text: a list, a heading, code and so on.
        self.has_structure = False
        # The styles of the first thing that it shows, and how many points that is set in by.
        self.styles: i64 = 0
        self.inset: i64 = 0
        # The rest is worked out for the filled cells of a data table.
        self.kind: i64 = WORDS
        # The next cell, if that is written as part of this one, as a number is after its `$`.
        self.tail: Cell | None = None
        # Its first column and its span among the columns that are written, and its indent there.
        self.place: i64 = 0
        self.width: i64 = 1
        self.indent: i64 = 0
        # The index of the last row that it spans, among those that are being written.
        self.last_row: i64 = 0

    def play(self, onward: Flow) -> None:
        self.tape.play(onward, self.start, self.end)

    def size(self) -> i64:
        """About how much work it is to play."""
        return self.text_end - self.text_start + self.end - self.start

    def sign(self) -> bytes:
        """Its words, if it may hold only a bullet, a number or a label; else nothing."""
        if self.text_end - self.text_start > _LONGEST_SIGN:
            return b""
        return trimmed(self.tape.all_text()[self.text_start : self.text_end])

    def spans_into(self, row: i64) -> bool:
        return self.row < row < self.row + self.rowspan


@final
class Table:
    """Cells in document order, with their content on one tape. Reused from table to table."""

    def __init__(self, meter: Meter) -> None:
        self._meter: Final = meter
        self.tape: Final = Tape()
        self.cells = vec[Cell]()
        self.count: i64 = 0
        self.flags: i64 = 0
        self.group: i64 = ops.BODY
        # Whether it has had no span and no stray.
        self.is_regular = True
        self._row: i64 = 0
        self._column: i64 = 0
        self._area: i64 = 0
        # For each column, the first row that no cell from above reaches into.
        self._free_from = vec[i64]()

    def restart(self) -> None:
        self.tape.restart()
        self.cells = vec[Cell]()
        self._free_from = vec[i64]()
        self.group = ops.BODY
        self.is_regular = True
        self.count = self.flags = self._row = self._column = self._area = 0

    def begin(self, flags: i64) -> None:
        self.flags = flags
        self.is_regular = True
        self._area = 0
        self.begin_group(ops.BODY)
        self.clear()

    def begin_group(self, group: i64) -> None:
        self.group = group
        self._row += _GROUP_DISTANCE

    def begin_row(self) -> None:
        self._row += 1
        self._column = 0

    def clear(self) -> None:
        self.tape.clear()
        self.count = 0

    def size(self) -> i64:
        return self.tape.size + 4 * OPERATION_COST * self.count

    def add_stray(self) -> Cell:
        cell = self._add()
        cell.is_stray = True
        cell.is_header = self.is_regular = False
        return cell

    def add_cell(self, number: i64) -> Cell:
        """Add the cell that `ops.cell` describes, in the first column that is free."""
        colspan = ops.cell_colspan(number)
        rowspan = ops.cell_rowspan(number)
        self._area += colspan * rowspan
        self.is_regular &= colspan * rowspan == 1
        self._meter.check_cells(self._area)
        column = self._column
        while column < len(self._free_from) and self._free_from[column] > self._row:
            column += 1
        if column >= _WIDEST_SPAN:
            colspan = rowspan = 1
        self._column = column + colspan
        if rowspan > 1:
            while len(self._free_from) < self._column:
                self._free_from = append(self._free_from, 0)
            for i in range(column, self._column):
                self._free_from[i] = self._row + rowspan
        cell = self._add()
        cell.is_stray = False
        cell.is_header = ops.cell_is_header(number) or self.group == ops.HEAD
        cell.alignment = ops.cell_alignment(number)
        cell.column = column
        cell.colspan = colspan
        cell.rowspan = rowspan
        return cell

    def end_cell(self) -> None:
        """Note how far the last cell has got."""
        if self.count:
            cell = self.cells[self.count - 1]
            cell.end = self.tape.position()
            cell.text_end = self.tape.text_size()

    def rows(self, count: i64) -> list[list[Cell]]:
        """The filled cells among the first `count`, in rows."""
        self.end_cell()
        rows: list[list[Cell]] = []
        row: list[Cell] = []
        number: i64 = -1
        for i in range(count):
            cell = self.cells[i]
            if cell.is_filled and not cell.is_stray:
                if cell.row != number:
                    number = cell.row
                    row = []
                    rows.append(row)
                row.append(cell)
        return rows

    def _add(self) -> Cell:
        self.end_cell()
        if self.count == len(self.cells):
            self.cells = append(self.cells, Cell(self.tape))
        cell = self.cells[self.count]
        self.count += 1
        cell.group = self.group
        cell.row = self._row
        cell.start = self.tape.position()
        cell.text_start = self.tape.text_size()
        cell.is_filled = cell.has_structure = False
        cell.inset = 0
        return cell
