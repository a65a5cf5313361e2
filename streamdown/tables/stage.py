"""The stage that holds a table until it knows what the table is for, and then writes it.

A table that outgrows the budget is judged on what has been seen. If it is data, its rows go out in
batches of that size; a row that is too long to wait for goes out cell by cell.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.meter import Meter
from streamdown.base.spans import character_end, skip_spaces
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Flow, Operand
from streamdown.tables import playback, verdict
from streamdown.tables.playback import Playback
from streamdown.tables.table import Cell, Table

# Some hundreds of a filing's rows, which is enough to tell its spacers from its columns.
_BATCH: Final = 2**18
# A batch ends with a row, and this leaves room for one.
BUDGET: Final = _BATCH + 2**16
# Tables nested deeper than this become the lines of a cell, even in HTML.
_DEEPEST: Final = 3

# A row of spacers may have an id in each. More than this go with the cell that they are in.
_MOST_ANCHORS: Final = 64

_PASSING: Final = 0  # Outside any table, or in one that is layout.
_UNDECIDED: Final = 1
_HOLDING_DATA: Final = 2
_CELL_BY_CELL: Final = 3


@final
class Tables(Flow):
    """Passes on layout tables as blocks, and data tables as rows of cells."""

    def __init__(
        self,
        onward: Flow,
        meter: Meter,
        settings: Settings | None = None,
        is_cut: bool = False,
        depth: i64 = 0,
    ) -> None:
        """`is_cut` says that the flow goes to sections; `depth`, how many tables this is in."""
        self._onward: Final = onward
        self._table: Final = Table(meter)
        form = _form(settings, depth)
        inner: Tables | None = None
        if depth < _DEEPEST and (form == playback.HTML or form == playback.HTML_IF_NEEDED):
            inner = Tables(onward, meter, settings, False, depth + 1)
        self._inner: Final = inner
        self._playback: Final = Playback(self._table, onward, meter, form, is_cut, inner)
        self._state: i64 = _PASSING
        # Where content goes: onward, onto the tape, or into the cell that is being written.
        self._target = onward
        self._cell: Cell | None = None
        self._open_layouts: i64 = 0
        self._open_inner: i64 = 0
        # Ids wait for something that will be written, since rows and empty cells are not.
        self._anchors: list[Operand] = []
        self._styles: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._state == _PASSING:
            self._onward.text(data, start, end)
        else:
            self._text_in_table(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self._styles = number
        if self._state != _PASSING:
            self._mark_in_table(operation, number)
        elif ops.is_tabular(operation):
            self._pass_table(operation, number)
        elif operation != ops.INDENT:
            self._onward.mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self._state == _PASSING:
            self._onward.put(operation, operand)
        elif operation == ops.ANCHOR and self._must_wait():
            self._anchors.append(operand)
        else:
            if self._anchors and operation != ops.LINK:
                self._pass_anchors()
            self._put_in_cell(operation, operand)

    def checkpoint(self) -> None:
        self._onward.checkpoint()

    def close(self) -> None:
        self._onward.close()

    def restart(self) -> None:
        self._table.restart()
        self._playback.restart()
        self._cell = None
        self._open_layouts = self._open_inner = self._styles = 0
        # The stages that follow are restarted once, by the innermost.
        (self._onward if self._inner is None else self._inner).restart()

    def _must_wait(self) -> bool:
        cell = self._cell
        is_empty = cell is None or not (cell.is_filled or cell.has_structure)
        return is_empty and len(self._anchors) < _MOST_ANCHORS

    def _pass_anchors(self) -> None:
        anchors = self._anchors
        self._anchors = []
        for anchor in anchors:
            self._put_in_cell(ops.ANCHOR, anchor)

    def _put_in_cell(self, operation: i64, operand: Operand) -> None:
        if self._state == _PASSING:
            self._onward.put(operation, operand)
            return
        cell = self._cell or self._begin(self._table.add_stray())
        if ops.is_object(operation):
            self._fill(cell)
            cell.has_structure |= operation == ops.DISPLAY_MATH
        self._target.put(operation, operand)
        self._check_size()

    def _text_in_table(self, data: bytes, start: i64, end: i64) -> None:
        ink = skip_blank(data, start, end) if self._anchors else end
        if ink < end:
            if start < ink:
                self._text_in_table(data, start, ink)
            self._pass_anchors()
            self.text(data, ink, end)
            return
        cell = self._cell
        if cell is None:
            start = skip_spaces(data, start, end)
            if start == end:
                return
            cell = self._begin(self._table.add_stray())
        if self._state == _CELL_BY_CELL:
            if not cell.is_filled and skip_blank(data, start, end) < end:
                self._fill(cell)
            self._target.text(data, start, end)
            return
        room = BUDGET - self._table.size()
        stop = end if end - start < room else character_end(data, start + max(room, 1), end)
        if not cell.is_filled and skip_blank(data, start, stop) < stop:
            self._fill(cell)
        self._table.tape.text(data, start, stop)
        if end - start >= room:
            self._overflow()
            if stop < end:
                self._target.text(data, stop, end)

    def _fill(self, cell: Cell) -> None:
        if not cell.is_filled:
            cell.is_filled = True
            cell.styles = self._styles

    def _mark_in_table(self, operation: i64, number: i64) -> None:
        if ops.is_tabular(operation) and operation != ops.TABLE and self._open_inner == 0:
            self._structure(operation, number)
        elif operation == ops.INDENT:
            cell = self._cell
            if cell is not None and not cell.is_filled:
                cell.inset += number
        elif self._anchors and ops.is_structure(operation):
            self._pass_anchors()
            self.mark(operation, number)
        else:
            self._mark_in_cell(operation, number)

    def _mark_in_cell(self, operation: i64, number: i64) -> None:
        cell = self._cell or self._begin(self._table.add_stray())
        if operation == ops.TABLE and self._state == _UNDECIDED:
            self._decide_outer()
            self.mark(operation, number)
            return
        if operation == ops.TABLE or operation == ops.TABLE_END:
            self._open_inner += 1 if operation == ops.TABLE else -1
        cell.has_structure |= ops.is_structure(operation)
        if operation == ops.CHECKBOX and not cell.is_stray:
            self._fill(cell)
        if ops.is_tabular(operation) and cell.is_stray:
            self._target.mark(ops.BLOCK, 0)
        else:
            self._target.mark(operation, number)
        self._check_size()

    def _pass_table(self, operation: i64, number: i64) -> None:
        if operation == ops.TABLE and not number & ops.PRESENTATION:
            self._playback.note_styles(self._styles)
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
        if self._state == _CELL_BY_CELL:
            self._playback.end_cell()
        self._cell = None
        if operation == ops.CELL:
            self._begin(table.add_cell(number))
            self._check_size()
        elif operation == ops.ROW:
            table.begin_row()
        elif operation == ops.ROW_GROUP:
            table.begin_group(number)
        elif operation == ops.ROW_END:
            if self._state == _CELL_BY_CELL or table.size() >= _BATCH:
                self._end_batch()
        elif operation == ops.TABLE_END:
            self._end_table()

    def _begin(self, cell: Cell) -> Cell:
        self._cell = cell
        if self._state == _CELL_BY_CELL:
            self._target = self._playback.begin_open_cell(cell)
            self._table.clear()
        return cell

    def _check_size(self) -> None:
        if self._state != _CELL_BY_CELL and self._table.size() >= BUDGET:
            self._overflow()

    def _end_table(self) -> None:
        if self._state != _UNDECIDED or not self._playback.as_plain():
            self._play(self._table.rows(self._table.count))
        self._playback.end_table()
        self._stop_holding()

    def _play(self, rows: list[list[Cell]]) -> None:
        kind = self._judge(rows)
        if kind == verdict.DATA:
            self._playback.as_data(rows, True)
        elif kind == verdict.BULLETS:
            self._playback.as_items(rows)
        elif kind == verdict.LINES:
            self._playback.as_lines(rows)
        else:
            self._playback.as_blocks()

    def _end_batch(self) -> None:
        rows = self._table.rows(self._table.count)
        if self._judge(rows) != verdict.DATA:
            self._dissolve()
            return
        self._playback.as_data(rows, False)
        self._table.clear()
        self._state = _HOLDING_DATA
        self._target = self._table.tape

    def _overflow(self) -> None:
        table = self._table
        cell = self._cell
        kind = self._judge(table.rows(table.count))
        if cell is None or kind != verdict.DATA:
            self._dissolve()
            return
        self._target = self._playback.so_far(table.rows(table.count - 1), cell)
        table.clear()
        self._state = _CELL_BY_CELL

    def _judge(self, rows: list[list[Cell]]) -> i64:
        if self._state != _UNDECIDED:
            return verdict.DATA
        return verdict.judge(self._table, rows, self._open_layouts > 0)

    def _decide_outer(self) -> None:
        table = self._table
        if verdict.judge_outer(table, table.rows(table.count)) == verdict.DATA:
            self._state = _HOLDING_DATA
        else:
            self._dissolve()

    def _dissolve(self) -> None:
        self._playback.as_blocks()
        self._open_layouts += 1
        self._stop_holding()

    def _stop_holding(self) -> None:
        self._state = _PASSING
        self._target = self._onward
        if self._anchors:
            self._pass_anchors()


def _form(settings: Settings | None, depth: i64) -> i64:
    if settings is None:
        return playback.FLATTENED
    if settings.html_tables:
        is_all_html = depth > 0 or str(settings.options.output) == "html"
        return playback.HTML if is_all_html else playback.HTML_IF_NEEDED
    return playback.FILLED if settings.fills_spans else playback.FLATTENED
