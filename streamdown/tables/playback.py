"""Playing the held cells of a table onward, in the form that its verdict calls for."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Flow
from streamdown.tables import verdict
from streamdown.tables.columns import tidy
from streamdown.tables.flatten import Flattener, Squeezer
from streamdown.tables.table import Cell, Table


@final
class Playback:
    """Knows which of the table, a row and a cell it has open."""

    def __init__(self, table: Table, onward: Flow) -> None:
        self._table: Final = table
        self._onward: Final = onward
        self.flattener: Final = Flattener(onward)
        self._has_header = False
        self._in_table = False
        self._in_row = False
        self._in_cell = False
        self._width: i64 = 0

    def whole(self, rows: list[list[Cell]], kind: i64) -> None:
        """Play a table that has ended. `rows` are its filled cells."""
        if kind == verdict.LAYOUT:
            self.as_blocks()
            self._onward.mark(ops.BLOCK, 0)
            return
        self._strays(self._table.count)
        if kind == verdict.DATA:
            tidy(self._table, rows)
            self._widen(rows)
            for row in _in_reading_order(rows):
                self._row(row)
                self.end_row()
            self.end_table()
        elif kind == verdict.BULLETS:
            self._as_items(rows)
        else:
            self._as_lines(rows)

    def as_blocks(self) -> None:
        table = self._table
        for i in range(table.count):
            self._onward.mark(ops.BLOCK, 0)
            self._play(table.cells[i], self._onward)

    def rows(self, end: i64) -> None:
        """Play the first `end` cells as data, and leave the last row open."""
        table = self._table
        self._strays(end)
        first: i64 = 0
        while first < end:
            stop = min(table.row_end(first), end)
            row = table.filled(first, stop)
            if first:
                self.end_row()
            if row:
                self._widen([row])
                self._row(row)
            first = stop

    def so_far(self, cell: Cell) -> Flow:
        """Play everything up to the middle of `cell`, the last; return where its rest goes."""
        table = self._table
        self._widen(table.filled_rows())
        if not cell.is_stray:
            self._width = max(self._width, cell.column + 1)
        self.rows(table.count - 1)
        if table.count > 1 and table.cells[table.count - 2].row != cell.row:
            self.end_row()
        target = self.begin_open_cell(cell)
        self._play(cell, target)
        return target

    def begin_open_cell(self, cell: Cell) -> Flow:
        """Begin a cell whose content is still to come; return where that goes."""
        if cell.is_stray:
            self._leave_table()
            return self._onward
        self._begin_cell(cell)
        return self.flattener

    def end_cell(self) -> None:
        if self._in_cell:
            self._in_cell = False
            self._onward.mark(ops.CELL_END, 0)

    def end_row(self) -> None:
        self.end_cell()
        if self._in_row:
            self._in_row = False
            self._onward.mark(ops.ROW_END, 0)

    def end_table(self) -> None:
        self._leave_table()
        self._has_header = False
        self._width = 0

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
                self._play(cell, self._onward)

    def _widen(self, rows: list[list[Cell]]) -> None:
        for row in rows:
            for cell in row:
                if not cell.is_joined:
                    self._width = max(self._width, cell.column + 1)

    def _row(self, row: list[Cell]) -> None:
        size: i64 = len(row)
        for i in range(size):
            cell = row[i]
            if not cell.is_joined:
                self._begin_cell(cell)
            if cell.is_joined or (i + 1 < size and row[i + 1].is_joined):
                self._play(cell, Squeezer(self._onward))
            else:
                self._play(cell, self.flattener)

    def _begin_cell(self, cell: Cell) -> None:
        onward = self._onward
        self.end_cell()
        if not self._in_table:
            onward.mark(ops.TABLE, ops.HEADLESS if self._has_header else 0)
            self._in_table = self._has_header = True
        if not self._in_row:
            onward.mark(ops.ROW, max(self._width, cell.column + 1))
            self._in_row = True
        onward.mark(ops.CELL, ops.placed_cell(cell.column, cell.alignment))
        self._in_cell = True

    def _as_items(self, rows: list[list[Cell]]) -> None:
        onward = self._onward
        onward.mark(ops.LIST, ops.CONTINUES)
        for row in rows:
            onward.mark(ops.ITEM, ops.NO_NUMBER)
            self._play(row[1], onward)
            onward.mark(ops.ITEM_END, 0)
        onward.mark(ops.LIST_END, 0)

    def _as_lines(self, rows: list[list[Cell]]) -> None:
        onward = self._onward
        for row in rows:
            onward.mark(ops.BLOCK, 0)
            for cell in row:
                self._play(cell, Squeezer(onward))
                onward.say(b" ")
        onward.mark(ops.BLOCK, 0)

    def _play(self, cell: Cell, target: Flow) -> None:
        self._table.tape.play(target, cell.start, cell.end)


def _in_reading_order(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Head, body and foot, which old pages give as head, foot and body."""
    group: i64 = ops.HEAD
    for row in rows:
        if row[0].group < group:
            return sorted(rows, key=_group_of)
        group = row[0].group
    return rows


def _group_of(row: list[Cell]) -> int:
    return row[0].group
