"""Playing the held cells of a table onward, in the form that its verdict calls for."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.hold import Tape
from streamdown.flow.stage import Flow
from streamdown.tables import verdict
from streamdown.tables.columns import Columns, plain_width
from streamdown.tables.flatten import Flattener, OneLine
from streamdown.tables.table import UNIT, Cell, Table

# What becomes of a table with spans, or with blocks in its cells.
FLATTENED: Final = 0
FILLED: Final = 1  # A span's text is written in every cell that it covers.
HTML_IF_NEEDED: Final = 2
HTML: Final = 3

# For sections, a row repeats this much of the cells that span into it: twice a usual piece.
_REPEATS_IN_ROW: Final = 4096
_CELL_COST: Final = 64
# The cells that span from one batch of rows into the next may take this much memory.
_CARRIED_BUDGET: Final = 2**18
# Indented HTML is this many times the size of its output, so repeats are counted at that rate.
_SIZE_PER_OUTPUT: Final = 8


@final
class Playback:
    """Knows which of the table, a row and a cell it has open."""

    def __init__(
        self, table: Table, onward: Flow, meter: Meter, form: i64, is_cut: bool, inner: Flow | None
    ) -> None:
        """`inner` takes the content of a cell that is written as HTML, to find the tables in it."""
        self._table: Final = table
        self._onward: Final = onward
        self._meter: Final = meter
        self._form: Final = form
        self._is_cut: Final = is_cut
        self._flattener: Final = Flattener(onward)
        self._line: Final = OneLine(onward)
        self._inner: Final = self._flattener if inner is None else inner
        self._columns: Final = Columns()
        self._has_begun = False
        self._is_html = False
        # The flag that says how the table begins, if that is not with a header.
        self._opening: i64 = 0
        self._in_table = False
        self._in_row = False
        self._in_cell = False
        self._width: i64 = 0
        # The first place in the open row that no cell has taken.
        self._free: i64 = 0
        # The cells that reach down from earlier rows, from left to right.
        self._spanning: list[Cell] = []
        # The size of the cells that have been played again.
        self._repeated: i64 = 0
        self._repeated_in_row: i64 = 0

    def restart(self) -> None:
        self.note_styles(0)
        self._columns.restart()
        self._line.begin()

    def note_styles(self, styles: i64) -> None:
        """Take the styles that are in force outside the table."""
        self._flattener.note_styles(styles)
        if self._inner is not self._flattener:
            self._inner.mark(ops.STYLE, styles)

    def as_blocks(self) -> None:
        table = self._table
        for i in range(table.count):
            self._onward.mark(ops.BLOCK, 0)
            table.cells[i].play(self._onward)

    def as_items(self, rows: list[list[Cell]]) -> None:
        onward = self._onward
        self._strays(self._table.count)
        onward.mark(ops.LIST, ops.CONTINUES)
        for row in rows:
            onward.mark(ops.ITEM, ops.NO_NUMBER)
            row[1].play(onward)
            onward.mark(ops.ITEM_END, 0)
        onward.mark(ops.LIST_END, 0)

    def as_lines(self, rows: list[list[Cell]]) -> None:
        onward = self._onward
        self._strays(self._table.count)
        for row in rows:
            onward.mark(ops.BLOCK, 0)
            for cell in row:
                cell.play(self._line.begin())
                onward.say(b" ")

    def as_data(self, rows: list[list[Cell]], is_last: bool) -> None:
        """Play a batch of whole rows."""
        self._strays(self._table.count)
        self._rows(_in_reading_order(rows), is_last)
        self.end_row()

    def as_plain(self) -> bool:
        """Play the whole table if its cells can go as they are, and return whether they could."""
        table = self._table
        table.end_cell()
        width = self._width = plain_width(table) if self._form == FLATTENED else i64(0)
        if width == 0:
            return False
        row: i64 = -1
        for i in range(table.count):
            cell = table.cells[i]
            if cell.is_filled:
                if cell.row != row:
                    row = cell.row
                    self.end_row()
                    self._begin_row(ops.BODY)
                cell.indent = 0
                self._begin_cell(cell, cell.column, 0)
                cell.play(self._flattener)
        return True

    def so_far(self, rows: list[list[Cell]], cell: Cell) -> Flow:
        """Play `rows`, and then `cell` up to where it has got; return where its rest goes."""
        self._strays(self._table.count - 1)
        if self._form == HTML_IF_NEEDED and not self._has_begun and not cell.is_stray:
            self._is_html = cell.has_structure
        goes_on = len(rows) > 0 and rows[-1][0].row == cell.row
        self._rows(rows, False, cell)
        if not goes_on:
            self.end_row()
        target = self.begin_open_cell(cell)
        cell.play(target)
        return target

    def begin_open_cell(self, cell: Cell) -> Flow:
        """Begin a cell whose content is still to come; return where that goes."""
        if cell.is_stray:
            self._leave_table()
            return self._onward
        self._columns.place_after(cell, self._free)
        self._width = max(self._width, cell.place + 1)
        self._begin_row(_group_in_body(cell))
        if self._is_html:
            self._begin_html_cell(cell, 1, cell.is_header, 0)
            return self._inner
        self._begin_cell(cell, cell.place, 0)
        return self._flattener

    def end_cell(self) -> None:
        if self._in_cell:
            self._in_cell = False
            self._onward.mark(ops.CELL_END, 0)

    def end_row(self) -> None:
        self.end_cell()
        if self._in_row:
            self._in_row = False
            self._free = self._repeated_in_row = 0
            self._onward.mark(ops.ROW_END, 0)

    def end_table(self) -> None:
        self._leave_table()
        self._has_begun = self._is_html = False
        self._columns.end_table()
        if self._spanning:
            self._spanning.clear()
        self._width = self._repeated = self._opening = 0

    def _leave_table(self) -> None:
        self.end_row()
        self._onward.mark(ops.TABLE_END if self._in_table else ops.BLOCK, 0)
        self._in_table = False

    def _strays(self, end: i64) -> None:
        """Captions and misplaced content go before the rows, where a browser puts them."""
        for i in range(end):
            cell = self._table.cells[i]
            if cell.is_stray and cell.is_filled:
                self._leave_table()
                cell.play(self._onward)

    def _rows(self, rows: list[list[Cell]], is_last: bool, open_cell: Cell | None = None) -> None:
        """Play rows as data, and leave the last one open."""
        columns = self._columns
        if columns.arrange(rows):
            self._leave_table()
        columns.place(self._spanning)
        headers: i64 = 0
        if not self._has_begun:
            while verdict.has_title(rows):
                self._onward.mark(ops.BLOCK, ops.CAPTION)
                rows.pop(0)[0].play(self._onward)
            headers = self._choose_form(rows)
        columns.indent(rows, headers)
        if open_cell is not None and not open_cell.is_stray:
            columns.place_after(open_cell, 0)
            self._width = max(self._width, open_cell.place + 1)
        follows_spans = self._is_html or self._is_cut or self._form == FILLED
        if headers > 1 and not self._is_html:
            self._merged_header(rows[:headers])
        for index in range(i64(len(rows))):
            row = self._with_spanning(rows[index]) if follows_spans else rows[index]
            if self._is_html:
                self._html_row(row, rows, index, index < headers)
                if open_cell is None or open_cell.row != rows[index][0].row:
                    self._pad(columns.width, index < headers)
            elif headers <= 1 or index >= headers:
                self._placed_row(row, rows[index][0].row)
        if not is_last:
            self._carry_spanning()

    def _choose_form(self, rows: list[list[Cell]]) -> i64:
        """Return how many of the table's first rows head it."""
        self._has_begun = True
        self._width = self._columns.width
        headers = verdict.header_rows(rows)
        self._is_html |= self._form == HTML or (
            self._form == HTML_IF_NEEDED and (headers > 1 or verdict.needs_html(rows))
        )
        if self._is_html and not verdict.is_own_group(rows, headers):
            headers = 0
        if headers == 0 and (len(rows) > 0 or self._is_html):
            self._opening = ops.HEADLESS
        elif headers == 1 and self._is_cut and verdict.is_data(rows[0]):
            self._opening = ops.BEGINS_WITH_DATA
        return headers

    def _with_spanning(self, row: list[Cell]) -> list[Cell]:
        """The row, with the cells that reach into it from above."""
        number = row[0].row
        if self._spanning:
            row = _interleaved(row, [cell for cell in self._spanning if cell.spans_into(number)])
            self._spanning.clear()
        for cell in row:
            if cell.spans_into(number + 1):
                self._spanning.append(cell)
        return row

    def _carry_spanning(self) -> None:
        """Move the cells that reach past this batch off the tape, which is about to be cleared."""
        carried: list[Cell] = []
        size: i64 = 0
        for cell in self._spanning:
            if size < _CARRIED_BUDGET:
                carried.append(_detached(cell) if cell.tape is self._table.tape else cell)
                size += carried[-1].tape.size
        self._spanning = carried

    def _merged_header(self, rows: list[list[Cell]]) -> None:
        """Each column is headed by all the cells above it, from the top down."""
        stacks: list[list[Cell]] = [[] for _ in range(self._columns.width)]
        for row in rows:
            for cell in row:
                for place in range(cell.place, cell.place + cell.width):
                    stacks[place].append(cell)
        self._begin_row(ops.HEAD)
        for place in range(i64(len(stacks))):
            stack = stacks[place]
            if stack:
                self._begin_cell(stack[-1], place, 0)
                line = Flattener(self._line.begin())
                line.note_styles(self._flattener.styles)
                for cell in stack:
                    self._count_repeat(cell)
                    _play_joined(cell, line)
                    line.say(b" ")

    def _placed_row(self, row: list[Cell], number: i64) -> None:
        self.end_row()
        self._width = max(self._width, row[-1].place + row[-1].width)
        self._begin_row(ops.BODY)
        for cell in row:
            if self._form == FILLED:
                for place in range(max(cell.place, self._free), cell.place + cell.width):
                    self._count_repeat(cell)
                    self._begin_cell(cell, place, 0)
                    _play_joined(cell, self._flattener)
            elif cell.row == number or self._may_repeat(cell):
                self._begin_cell(cell, cell.place, 0 if cell.row == number else ops.REPEATED)
                _play_joined(cell, self._flattener)

    def _html_row(self, row: list[Cell], rows: list[list[Cell]], index: i64, is_head: bool) -> None:
        own = rows[index][0]
        self.end_row()
        self._begin_row(i64(ops.HEAD) if is_head else _group_in_body(own))
        for cell in row:
            # A span ends with its batch, and its cell is written again in the next.
            is_new = cell.row == own.row or index == 0
            if is_new:
                cell.last_row = index
                while cell.last_row + 1 < len(rows) and cell.spans_into(
                    rows[cell.last_row + 1][0].row
                ):
                    cell.last_row += 1
            if is_new or (not is_head and self._may_repeat(cell)):
                flags: i64 = 0 if is_new else ops.REPEATED
                self._begin_html_cell(cell, cell.last_row - index + 1, is_head, flags)
                _play_joined(cell, self._inner)
            else:
                self._pad(cell.place, is_head)
                self._free = max(self._free, cell.place + cell.width)

    def _may_repeat(self, cell: Cell) -> bool:
        """Whether sections get a copy of a cell from above, for a piece that begins at this row."""
        self._repeated_in_row += cell.size() + _CELL_COST
        return self._is_cut and self._repeated_in_row <= _REPEATS_IN_ROW

    def _count_repeat(self, cell: Cell) -> None:
        """A cell may be much work and little output, which no writer would refuse."""
        self._repeated += cell.size()
        self._meter.check_output(self._repeated // _SIZE_PER_OUTPUT)

    def _begin_row(self, group: i64) -> None:
        if not self._in_table:
            flags: i64 = ops.AS_HTML if self._is_html else 0
            self._onward.mark(ops.TABLE, flags | self._opening)
            self._in_table = True
            # If it has to be left and begun again, that part has no header.
            self._opening = ops.HEADLESS
        if not self._in_row:
            self._onward.mark(ops.ROW, group if self._is_html else self._width)
            self._in_row = True

    def _begin_cell(self, cell: Cell, place: i64, flags: i64) -> None:
        self.end_cell()
        # The alignment of a span says nothing of its column.
        number = ops.placed_cell(place, cell.alignment if cell.colspan == 1 else i64(0))
        self._onward.mark(ops.CELL, ops.indented(number, cell.indent) | flags)
        self._in_cell = True
        self._free = place + 1

    def _begin_html_cell(self, cell: Cell, rowspan: i64, is_head: bool, flags: i64) -> None:
        self._pad(cell.place, is_head)
        number = ops.cell(cell.width, rowspan, is_head or cell.is_header, cell.alignment)
        self._onward.mark(ops.CELL, ops.indented(number, cell.indent) | flags)
        self._in_cell = True
        self._free += cell.width

    def _pad(self, place: i64, is_head: bool) -> None:
        self.end_cell()
        while self._free < place:
            self._onward.mark(ops.CELL, ops.cell(1, 1, is_head, 0))
            self._onward.mark(ops.CELL_END, 0)
            self._free += 1


def _play_joined(cell: Cell, onward: Flow) -> None:
    """Play a cell, with the signs and the number that have been joined to it."""
    if cell.tail is None:
        cell.play(onward)
        return
    line = OneLine(onward)
    part: Cell | None = cell
    while part is not None:
        if part.kind == UNIT:
            onward.say(b" ")
        part.play(line.begin())
        part = part.tail


def _interleaved(row: list[Cell], above: list[Cell]) -> list[Cell]:
    """Both in order. Where two have been given one place, the row's own cell has it."""
    cells: list[Cell] = []
    i: i64 = 0
    for cell in above:
        while i < len(row) and row[i].place < cell.place + cell.width:
            cells.append(row[i])
            i += 1
        if not cells or cells[-1].place + cells[-1].width <= cell.place:
            cells.append(cell)
    return cells + row[i:]


def _detached(cell: Cell) -> Cell:
    copy = Cell(Tape())
    _play_joined(cell, copy.tape)
    copy.end = copy.tape.position()
    copy.text_end = copy.tape.text_size()
    copy.row, copy.rowspan = cell.row, cell.rowspan
    copy.column, copy.colspan = cell.column, cell.colspan
    copy.is_header, copy.alignment = cell.is_header, cell.alignment
    return copy


def _in_reading_order(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Head, body and foot, which old pages give as head, foot and body."""
    reached = 0
    for row in rows:
        if _position_of(row) < reached:
            return sorted(rows, key=_position_of)
        reached = _position_of(row)
    return rows


def _position_of(row: list[Cell]) -> int:
    return 0 if row[0].group == ops.HEAD else 2 if row[0].group == ops.FOOT else 1


def _group_in_body(cell: Cell) -> i64:
    return ops.FOOT if cell.group == ops.FOOT else ops.BODY
