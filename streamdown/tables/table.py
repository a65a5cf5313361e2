"""The part of a table that is being held: its cells, and where they sit in the grid."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.characters import skip_blank, trimmed
from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.tape import OPERATION_COST, Tape

# Spans are ignored from this column on, which bounds the work of placing a row.
_WIDEST_SPAN: Final = 1000
_LONGEST_SIGN: Final = 200


@final
@mypyc_attr(acyclic=True)
class Cell:
    """A cell, or a stray: a caption or other content that lies in the table outside any cell."""

    def __init__(self) -> None:
        self.is_stray = False
        self.is_header = False
        self.group: i64 = ops.BODY
        self.row: i64 = 0
        self.column: i64 = 0
        self.colspan: i64 = 1
        self.alignment: i64 = 0
        # Where its content is on the tape, and in the tape's text.
        self.start: i64 = 0
        self.end: i64 = 0
        self.text_start: i64 = 0
        self.text_end: i64 = 0
        self.is_filled = False
        # The first byte of its text that is not blank, or 0.
        self.first_byte: i64 = 0
        # It is written straight after the filled cell before it, as part of that.
        self.is_joined = False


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
        self.count = self.flags = self._row = self._column = self._area = 0

    def begin(self, flags: i64) -> None:
        self.flags = flags
        self._area = 0
        self.begin_group(ops.BODY)
        self.clear()

    def begin_group(self, group: i64) -> None:
        self.group = group
        self._row += 1 << 16  # Past the reach of any rowspan.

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
        cell.is_header = False
        return cell

    def add_cell(self, number: i64) -> Cell:
        """Place the cell that `ops.cell` describes."""
        colspan = ops.cell_colspan(number)
        rowspan = ops.cell_rowspan(number)
        self._area += colspan * rowspan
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
        cell.alignment = ops.cell_alignment(number) if colspan == 1 else i64(0)
        cell.column = column
        cell.colspan = colspan
        return cell

    def seal(self) -> None:
        """Work out where each cell ends, and whether it shows anything."""
        end = self.tape.position()
        text = self.tape.all_text()
        text_end: i64 = len(text)
        index = self.count
        while index:
            index -= 1
            cell = self.cells[index]
            cell.end = end
            cell.text_end = text_end
            visible = skip_blank(text, cell.text_start, text_end)
            cell.first_byte = text[visible] if visible < text_end else 0
            cell.is_filled |= visible < text_end
            end = cell.start
            text_end = cell.text_start

    def row_end(self, first: i64) -> i64:
        """The index after the last cell in the row of `cells[first]`."""
        end = first + 1
        while end < self.count and self.cells[end].row == self.cells[first].row:
            end += 1
        return end

    def filled(self, first: i64, end: i64) -> list[Cell]:
        cells = self.cells
        return [cells[i] for i in range(first, end) if cells[i].is_filled and not cells[i].is_stray]

    def filled_rows(self) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        first: i64 = 0
        while first < self.count:
            end = self.row_end(first)
            row = self.filled(first, end)
            if row:
                rows.append(row)
            first = end
        return rows

    def sign(self, cell: Cell) -> bytes:
        """The words of a cell that may hold only a bullet, a number or a unit; else nothing."""
        if cell.text_end - cell.text_start > _LONGEST_SIGN:
            return b""
        return trimmed(self.tape.all_text()[cell.text_start : cell.text_end])

    def _add(self) -> Cell:
        if self.count == len(self.cells):
            self.cells = append(self.cells, Cell())
        cell = self.cells[self.count]
        self.count += 1
        cell.group = self.group
        cell.row = self._row
        cell.start = self.tape.position()
        cell.text_start = self.tape.text_size()
        cell.is_filled = cell.is_joined = False
        return cell
