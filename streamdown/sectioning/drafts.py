"""Writing a run of atoms as a document of its own, and judging its length.

Each draft goes through a writer that starts afresh, with what was open at its first atom opened
again. So a piece is valid by construction, and its length is measured, never estimated.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Filter, Flow, Operand, Writer
from streamdown.flow.urls import Urls
from streamdown.sectioning.atoms import Atom, weight_of
from streamdown.sectioning.context import Frame, columns_of, outermost
from streamdown.sectioning.section import Sizes
from streamdown.write.normaliser import new_writer

# The markup that a piece can omit, when it would leave too little room for the text.
_SPANS: Final = 1
_HEADER: Final = 2
_CONTAINERS: Final = 4
_TABLES: Final = 8
_THE_REST: Final = 16
NOTHING: Final = 0
_GRID: Final = _SPANS | _HEADER | _TABLES
EVERYTHING: Final = _GRID | _CONTAINERS | _THE_REST
# From the least loss to the greatest.
_OMISSIONS: Final = [NOTHING, _SPANS, _SPANS | _HEADER, _CONTAINERS, _GRID, _GRID | _CONTAINERS]
# Markup that every piece repeats may take this share of it. So output stays linear in the input.
_MOST_MARKUP: Final = 0.75
# No memory could hold a longer piece, and budgets derived from this still fit a native integer.
_LONGEST: Final = 2**40
# Room for a link's brackets, its first word and the base of its address.
_ROOM_FOR_LINK: Final = 200


@final
class Drafts:
    """Writes and measures the drafts of one document."""

    def __init__(self, settings: Settings, urls: Urls, meter: Meter, sizes: Sizes) -> None:
        self._settings: Final = settings
        self._urls: Final = urls
        self._meter: Final = meter
        self._writer: Final = new_writer(settings, urls, meter)
        self._sizes: Final = sizes
        self._counts_characters: Final = sizes.length is None
        self.max_length: Final[i64] = min(sizes.max_chars, _LONGEST)

    def write(self, atoms: list[Atom], start: i64, end: i64, omitted: i64) -> str:
        onward = self._open(atoms[start], omitted)
        for i in range(start, end):
            atoms[i].play(onward, i > start)
        close(atoms[end - 1], onward, None)
        return self._finish()

    def alone(self, operation: i64, operand: Operand) -> str:
        """An object by itself, or a link around one letter."""
        self._writer.put(operation, operand)
        if operation == ops.LINK:
            self._writer.say(b"x")
            self._writer.set_link(None)
        return self._finish()

    def preview(self) -> Writer:
        return new_writer(self._settings, self._urls, self._meter, is_preview=True)

    def measure(self, markdown: str) -> float:
        return float(len(markdown)) if self._counts_characters else self._sizes.measure(markdown)

    def fits(self, markdown: str) -> bool:
        return self.measure(markdown) <= float(self.max_length)

    def may_overflow(self, operand: Operand) -> bool:
        """Whether a link or an object is worth measuring by itself."""
        return weight_of(operand) + _ROOM_FOR_LINK > self.max_length

    def leaves_room(self, atom: Atom, omitted: i64, with_link: bool) -> bool:
        """Whether the markup around an atom leaves enough of a piece for text."""
        # Writing out a giant row for each of its pieces would take quadratic time.
        if not omitted & _TABLES and _columns_before(atom.top) > 4 * self.max_length:
            return False
        onward = self._open(atom, omitted)
        if not with_link:
            onward.set_link(None)
        onward.say(b"x")
        close(atom, onward, None)
        return self.measure(self._finish()) <= _MOST_MARKUP * float(self.max_length)

    def markup_to_omit(self, first: Atom) -> i64:
        """The least that a piece must go without, if it begins with this atom."""
        if first.top is None:
            return NOTHING
        for omitted in _OMISSIONS:
            if self.leaves_room(first, omitted, False):
                return omitted
        return EVERYTHING

    def _open(self, first: Atom, omitted: i64) -> Flow:
        writer = self._writer
        return reopen(first, _Plainer(writer, omitted) if omitted else writer, omitted)

    def _finish(self) -> str:
        writer = self._writer
        writer.mark(ops.BLOCK, 0)
        writer.close()
        markdown = writer.take()
        writer.restart()
        return markdown


def reopen(first: Atom, onward: Flow, omitted: i64) -> Flow:
    """Open all that an atom is in; return where it and those after it are to be played."""
    frames: list[Frame] = []
    top = first.top
    while top is not None and (top.header is None or omitted & _HEADER):
        frames.append(top)
        top = top.parent
    if top is not None and top.header is not None:
        top.header.play_all(onward)
    cell = outermost(first.top, ops.CELL)
    while frames:
        frame = frames.pop()
        row = frame.parent
        is_in_grid = frame is cell and not omitted & _TABLES
        if is_in_grid and row is not None and (row.spanning is not None or row.is_in_html()):
            onward = _FirstRow(onward, row, frame.column, not omitted & _SPANS)
        frame.open(onward)
    if first.kind:
        onward.mark(ops.BLOCK, first.kind)
    if first.level:
        onward.mark(ops.HEADING, first.level)
    onward.restore(first.styles, first.link)
    return onward


def close(last: Atom, onward: Flow, outer: Frame | None) -> None:
    """Close all that an atom is in, inside `outer`."""
    onward.restore(0, None)
    if last.level:
        onward.mark(ops.HEADING_END, 0)
    top = last.top
    while top is not None and top is not outer:
        onward.mark(ops.end_of(top.operation), 0)
        top = top.parent


def _columns_before(top: Frame | None) -> i64:
    """Or the width of the row, if it is known to be wider."""
    cell = outermost(top, ops.CELL)
    if cell is None or cell.parent is None:
        return 0
    if cell.parent.is_in_html():
        return cell.column
    return max(ops.placed_column(cell.number), cell.parent.number)


@final
class _FirstRow(Filter):
    """Gives the row that a piece begins in the cells that span into it, and keeps its columns."""

    def __init__(self, onward: Flow, row: Frame, column: i64, with_spans: bool) -> None:
        super().__init__(onward)
        self._row: Final = row
        self._spanning: Final = (row.spanning or [])[::-1] if with_spans else []
        self._column: i64 = 0 if row.is_in_html() else column
        # How many rows are open: this one, and those of tables in it. Then it is over.
        self._rows: i64 = 1
        while self._column < column:
            self.mark(ops.CELL, ops.cell(1, 1, False, 0))
            self.mark(ops.CELL_END, 0)

    def mark(self, operation: i64, number: i64) -> None:
        if self._rows == 1 and (operation == ops.CELL or operation == ops.ROW_END):
            spanning = self._spanning
            while spanning and (operation == ops.ROW_END or spanning[-1][0] <= self._column):
                spanning.pop()[1].play_all(self.onward)
            self._column += columns_of(self._row, number)
        if self._rows and (operation == ops.ROW or operation == ops.ROW_END):
            self._rows += 1 if operation == ops.ROW else -1
        self.onward.mark(operation, number)


@final
class _Plainer(Filter):
    """Turns the structures that a piece omits into paragraphs and lines."""

    def __init__(self, onward: Flow, omitted: i64) -> None:
        super().__init__(onward)
        self._omitted: Final = omitted

    def mark(self, operation: i64, number: i64) -> None:
        if not self._omitted & _markup_of(operation):
            is_plain = operation == ops.BLOCK and self._omitted & _THE_REST != 0
            self.onward.mark(operation, i64(0) if is_plain else number)
        elif operation == ops.CELL:
            self.onward.mark(ops.BREAK, 0)
        elif operation != ops.STYLE and operation != ops.CELL_END:
            self.onward.mark(ops.BLOCK, 0)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation != ops.LANGUAGE or not self._omitted & _THE_REST:
            self.onward.put(operation, operand)


def _markup_of(operation: i64) -> i64:
    if ops.is_tabular(operation):
        return _TABLES
    if ops.is_container(operation):
        return _CONTAINERS
    return _THE_REST if operation == ops.STYLE or ops.is_structure(operation) else NOTHING
