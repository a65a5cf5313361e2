"""The stage that holds a table until it knows what the table is for, and then writes it.

A table that outgrows the budget is judged on what has been seen. If it is data, its rows go out one
by one from then on; a row that outgrows the budget by itself goes out cell by cell.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import character_end, skip_spaces
from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand
from streamdown.tables import verdict
from streamdown.tables.playback import Playback
from streamdown.tables.table import Cell, Table

BUDGET: Final = 2**18

_PASSING: Final = 0  # Outside any table, or in one that is layout.
_UNDECIDED: Final = 1
_HOLDING_DATA: Final = 2
_ROW_BY_ROW: Final = 3
_CELL_BY_CELL: Final = 4


@final
class Tables(Flow):
    """Passes on layout tables as blocks, and data tables as rows of placed cells."""

    def __init__(self, onward: Flow, meter: Meter) -> None:
        self._onward: Final = onward
        self._table: Final = Table(meter)
        self._playback: Final = Playback(self._table, onward)
        self._state: i64 = _PASSING
        # Where content goes: onward, onto the tape, or into the cell that is being written.
        self._target = onward
        self._cell: Cell | None = None
        self._open_layouts: i64 = 0
        self._open_inner: i64 = 0
        self._style: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._state == _PASSING:
            self._onward.text(data, start, end)
        else:
            self._text_in_table(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.INDENT:
            return
        if self._state != _PASSING:
            if ops.is_tabular(operation) and operation != ops.TABLE and self._open_inner == 0:
                self._structure(operation, number)
            else:
                self._mark_in_cell(operation, number)
        elif ops.is_tabular(operation):
            self._pass_table(operation, number)
        else:
            if operation == ops.STYLE:
                self._style = number
            self._onward.mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self._state == _PASSING:
            self._onward.put(operation, operand)
            return
        cell = self._cell or self._begin(self._table.add_stray())
        cell.is_filled |= ops.is_object(operation)
        self._target.put(operation, operand)
        self._check_size()

    def checkpoint(self) -> None:
        self._onward.checkpoint()

    def close(self) -> None:
        self._onward.close()

    def restart(self) -> None:
        self._table.restart()
        self._playback.flattener.note_style(0)
        self._cell = None
        self._open_layouts = self._open_inner = 0
        self._onward.restart()

    def _text_in_table(self, data: bytes, start: i64, end: i64) -> None:
        if self._cell is None:
            start = skip_spaces(data, start, end)
            if start == end:
                return
            self._begin(self._table.add_stray())
        room = BUDGET - self._table.size()
        if self._state == _CELL_BY_CELL:
            self._target.text(data, start, end)
        elif end - start < room:
            self._table.tape.text(data, start, end)
        else:
            self._text_past_budget(data, start, end, room)

    def _text_past_budget(self, data: bytes, start: i64, end: i64, room: i64) -> None:
        stop = character_end(data, start + max(room, 1), end)
        self._target.text(data, start, stop)
        self._overflow()
        if stop < end:
            self._target.text(data, stop, end)

    def _mark_in_cell(self, operation: i64, number: i64) -> None:
        if self._cell is None:
            self._begin(self._table.add_stray())
        if operation == ops.TABLE and self._state == _UNDECIDED:
            self._decide_outer()
            self.mark(operation, number)
            return
        if operation == ops.TABLE or operation == ops.TABLE_END:
            self._open_inner += 1 if operation == ops.TABLE else -1
        cell = self._cell
        if cell is not None and operation == ops.CHECKBOX:
            cell.is_filled |= not cell.is_stray
        is_loose = ops.is_tabular(operation) and cell is not None and cell.is_stray
        self._target.mark(i64(ops.BLOCK) if is_loose else operation, number)
        self._check_size()

    def _pass_table(self, operation: i64, number: i64) -> None:
        if operation == ops.TABLE and not number & ops.PRESENTATION:
            self._playback.flattener.note_style(self._style)
            self._table.begin(number)
            self._state = _UNDECIDED
            self._target = self._table.tape
            self._cell = None
        else:
            if operation == ops.TABLE or operation == ops.TABLE_END:
                self._open_layouts += 1 if operation == ops.TABLE else -1
            self._onward.mark(ops.BLOCK, 0)

    def _structure(self, operation: i64, number: i64) -> None:
        table = self._table
        if self._state == _CELL_BY_CELL and self._cell is not None:
            self._playback.end_cell()
        self._cell = None
        if operation == ops.CELL:
            self._begin(table.add_cell(number))
            self._check_size()
        elif operation == ops.ROW:
            table.begin_row()
        elif operation == ops.ROW_GROUP:
            table.begin_group(number)
        elif operation == ops.ROW_END and self._is_going_out():
            self._flush()
        elif operation == ops.TABLE_END:
            self._end_table()

    def _begin(self, cell: Cell) -> Cell:
        self._cell = cell
        if self._state == _CELL_BY_CELL:
            self._target = self._playback.begin_open_cell(cell)
            self._table.clear()
        return cell

    def _is_going_out(self) -> bool:
        return self._state == _ROW_BY_ROW or self._state == _CELL_BY_CELL

    def _check_size(self) -> None:
        if self._state != _CELL_BY_CELL and self._table.size() >= BUDGET:
            self._overflow()

    def _end_table(self) -> None:
        table = self._table
        if self._is_going_out():
            self._flush()
            self._playback.end_table()
        else:
            table.seal()
            rows = table.filled_rows()
            self._playback.whole(rows, self._judge(rows))
        self._state = _PASSING
        self._target = self._onward

    def _judge(self, rows: list[list[Cell]]) -> i64:
        if self._state != _UNDECIDED:
            return verdict.DATA
        return verdict.judge(self._table, rows, self._open_layouts > 0)

    def _decide_outer(self) -> None:
        self._table.seal()
        if verdict.judge_outer(self._table, self._table.filled_rows()) == verdict.DATA:
            self._state = _HOLDING_DATA
        else:
            self._dissolve()

    def _dissolve(self) -> None:
        self._playback.as_blocks()
        self._open_layouts += 1
        self._state = _PASSING
        self._target = self._onward

    def _overflow(self) -> None:
        table = self._table
        table.seal()
        cell = self._cell
        if cell is None or self._judge(table.filled_rows()) != verdict.DATA:
            self._dissolve()
            return
        self._target = self._playback.so_far(cell)
        table.clear()
        self._state = _CELL_BY_CELL

    def _flush(self) -> None:
        self._table.seal()
        self._playback.rows(self._table.count)
        self._playback.end_row()
        self._table.clear()
        self._state = _ROW_BY_ROW
        self._target = self._table.tape
