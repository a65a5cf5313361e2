"""The columns that a reader sees: no spacers, signs beside their numbers, and labels indented."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.characters import skip_blank, wide_space
from streamdown.base.spans import integer, is_digit, is_letter
from streamdown.flow import ops
from streamdown.tables.table import AMOUNT, DATE, PREFIX, SUFFIX, UNIT, WORDS, Cell, Table

_SIGNS: Final = {
    sign.encode(): kind
    for kind, signs in [
        (PREFIX, "$ € £ ¥ ₹ ₩ US$ C$ A$ R$ HK$ NT$ ( $( €( £("),
        (SUFFIX, "% %) ‰ ¢ x ×"),
        (UNIT, "pt pts pts. points pp ppt ppts bp bps times thousand million billion mn bn"),
        (UNIT, "hours days weeks months years yrs g kg t mm cm m km ml kW MW"),
        (AMOUNT, "- -- – — $— $- —% nil Nil N/A n/a NM N/M nm"),
    ]
    for sign in signs.split()
}
# For each first byte, a bit for each length that a sign has. It spares most words the lookup.
_SIGN_LENGTHS: Final = vec[i64](
    [sum({1 << len(sign) for sign in _SIGNS if sign[0] == byte}) for byte in range(256)]
)
_LONGEST_SIGN: Final = 4
_LONGEST_UNIT: Final = 8
# Bytes that leave ink. A cell with more is neither a sign nor an amount.
_LONGEST_AMOUNT: Final = 24
# In points: about a no-break space, and about a spacer cell. Only their order of size matters.
_SPACE_WIDTH: Final = 3
_SPACER_WIDTH: Final = 12
_NONE: Final = -1


@final
class Columns:
    """What is known of a table's columns. A long table adds to it with each batch of rows."""

    def __init__(self) -> None:
        # By the page's column: how far the cells that begin there reach, or 0 if none does; the
        # nearest column with a cell before one of them in its row; and its place in the output.
        self._reach = vec[i64]()
        self._neighbour = vec[i64]()
        self._places = vec[i64]()
        # How many columns the page has. The vectors are kept from table to table.
        self._count: i64 = 0
        self.width: i64 = 0
        self._has_spacers = False
        # Pairs of columns that both hold data in some row, as under "Unit" and "2031".
        self._apart: Final[set[int]] = set()
        # The insets, in points, at which each level of indent begins.
        self._steps: list[int] = []

    def restart(self) -> None:
        if len(self._places):
            self._reach = vec[i64]()
            self._neighbour = vec[i64]()
            self._places = vec[i64]()

    def end_table(self) -> None:
        if self._count:
            self._count = self.width = 0
            self._has_spacers = False
            self._apart.clear()
            self._steps = []

    def arrange(self, rows: list[list[Cell]]) -> bool:
        """Join signs to their numbers, and place what is left. Return whether any column moved."""
        is_first = self.width == 0
        has_signs = False
        for row in rows:
            for cell in row:
                cell.tail = None
                cell.kind = _kind(cell)
                has_signs |= _is_sign(cell)
        has_joined = has_signs and self._join_signs(rows)
        for row in rows:
            self._note(row, is_first)
        if is_first:
            self._has_spacers = has_joined or self._has_empty_column()
        has_moved = self._number()
        for row in rows:
            self.place(row)
        return has_moved

    def place(self, row: list[Cell]) -> None:
        places = self._places
        end = self.width
        i: i64 = len(row)
        while i:
            i -= 1
            cell = row[i]
            cell.place = places[cell.column]
            last = places[min(cell.column + cell.colspan, self._count) - 1]
            cell.width = min(last + 1, end) - cell.place if cell.tail is None else i64(1)
            cell.indent = 0
            end = cell.place

    def place_after(self, cell: Cell, free: i64) -> None:
        """Place a cell that cannot wait for the rest of its row, at `free` or later."""
        beyond = cell.column - self._count
        cell.place = max(self.width + beyond if beyond >= 0 else self._places[cell.column], free)
        cell.width = 1
        cell.indent = 0

    def indent(self, rows: list[list[Cell]], headers: i64) -> None:
        """Give the labels of the body's rows a level for each smaller inset that there is."""
        labels = [rows[i][0] for i in range(headers, len(rows)) if _is_label(rows[i][0])]
        least: i64 = _NONE
        is_even = True
        for label in labels:
            label.inset = max(label.inset + _padding(label), 0)
            least = label.inset if least == _NONE else min(least, label.inset)
            is_even &= label.inset == labels[0].inset
        if self.width < 2 or least == _NONE:
            return
        if not self._steps:
            self._steps = [least] if is_even else _steps(labels)
        for label in labels:
            for i in range(1, len(self._steps)):
                label.indent += 1 if label.inset >= self._steps[i] else 0

    def _join_signs(self, rows: list[list[Cell]]) -> bool:
        for row in rows:
            for i in range(1, len(row)):
                left, right = row[i - 1], row[i]
                if left.kind != PREFIX and right.kind != SUFFIX and not _belong(left, right):
                    self._apart.add(_pair(left, right))
        has_joined = False
        for row in rows:
            left = owner = row[0]
            kept: i64 = 1
            for i in range(1, len(row)):
                right = row[i]
                if _belong(left, right) and (
                    _pair(left, right) not in self._apart or _are_bracketed(left, right)
                ):
                    left.tail = right
                    owner.colspan = right.column + right.colspan - owner.column
                    owner.kind = AMOUNT
                    has_joined = True
                else:
                    row[kept] = owner = right
                    kept += 1
                left = right
            while len(row) > kept:
                row.pop()
        return has_joined

    def _note(self, row: list[Cell], is_first: bool) -> None:
        while self._count <= row[-1].column:
            if self._count == len(self._places):
                self._reach = append(self._reach, 0)
                self._neighbour = append(self._neighbour, 0)
                self._places = append(self._places, 0)
            self._reach[self._count] = 0
            self._neighbour[self._count] = self._places[self._count] = _NONE
            self._count += 1
        before: i64 = _NONE
        for cell in row:
            column = cell.column
            if not self._reach[column]:
                self._places[column] = _NONE
            # A later span must not merge columns that have been written apart.
            if is_first or not self._reach[column]:
                self._reach[column] = max(self._reach[column], column + cell.colspan)
            self._neighbour[column] = max(self._neighbour[column], before)
            before = column

    def _has_empty_column(self) -> bool:
        return any(self._reach[column] == 0 for column in range(self._count))

    def _number(self) -> bool:
        """Columns become one where a cell spans both and no row has one in each.

        That is so among spacers, and at the left, where an empty cell indents a label.
        """
        has_moved = False
        place: i64 = _NONE
        first: i64 = 0
        reach: i64 = 0
        for column in range(self._count):
            if self._reach[column]:
                may_merge = self._has_spacers or first == 0
                if column >= reach or self._neighbour[column] >= first or not may_merge:
                    place += 1
                    first = reach = column
                reach = max(reach, self._reach[column])
                has_moved |= self._places[column] != _NONE and self._places[column] != place
            self._places[column] = place
        self.width = place + 1
        return has_moved


def _kind(cell: Cell) -> i64:
    text = cell.tape.all_text()
    end = cell.text_end
    start = stop = i = skip_blank(text, cell.text_start, end)
    if start == end:
        return WORDS
    first: i64 = text[start]
    if is_letter(first) and _SIGN_LENGTHS[first] == 0:
        return WORDS
    ink: i64 = 0
    letters: i64 = 0
    digit: i64 = _NONE
    has_slash = False
    while i < end:
        byte: i64 = text[i]
        if digit == _NONE and is_digit(byte):
            digit = i
        letters += 1 if is_letter(byte) else 0
        has_slash |= byte == ord("/")
        ink += 1
        if ink > _LONGEST_AMOUNT or (digit == _NONE and letters > _LONGEST_UNIT):
            return WORDS
        stop = i = i + 1
        if i < end and not ord(" ") < text[i] < 0xC2:
            i = skip_blank(text, i, end)
    if first == ord(")") or (first == ord("%") and letters == 0):
        return SUFFIX
    if cell.styles & ops.SUPERSCRIPT and first == ord("(") and ink <= _LONGEST_SIGN:
        return UNIT
    if digit == _NONE:
        if not _SIGN_LENGTHS[first] >> ink & 1:
            return WORDS
        sign = text[start:stop]
        return _SIGNS.get(sign if stop - start == ink else sign.replace(b" ", b""), WORDS)
    if is_letter(first) or digit - start > _LONGEST_SIGN:
        return WORDS
    is_year = ink >= 4 and 1900 <= integer(text, start, stop, 0) < 2100
    # One or two letters are a unit, as in "3.5x" and "12 kg".
    return DATE if is_year or has_slash or letters > 2 else AMOUNT


def plain_width(table: Table) -> i64:
    """The width of a table that is a row of `th` over rows of `td`, with nothing to tidy; or 0.

    Most tables on the web are. They come out as they would the long way, at half the cost.
    """
    cells = table.cells
    if table.count == 0 or not table.is_regular:
        return 0
    width: i64 = 0
    while width < table.count and cells[width].row == cells[0].row:
        if not cells[width].is_header or not cells[width].is_filled:
            return 0
        width += 1
    if width == table.count:
        return 0
    for i in range(table.count):
        cell = cells[i]
        if i >= width and (cell.is_header or cell.column >= width or cell.group != ops.BODY):
            return 0
        if cell.is_filled:
            cell.kind = _kind(cell)
            if _is_sign(cell) or (cell.column == 0 and cell.inset + _padding(cell) > 0):
                return 0
    return width if cells[0].group != ops.FOOT else i64(0)


def _is_sign(cell: Cell) -> bool:
    return cell.kind == PREFIX or cell.kind == SUFFIX or cell.kind == UNIT


def _belong(left: Cell, right: Cell) -> bool:
    """Whether two neighbours could be the parts of one amount."""
    if left.kind == PREFIX:
        return right.kind == AMOUNT or right.kind == DATE
    return (left.kind == AMOUNT or left.kind == SUFFIX) and (
        right.kind == SUFFIX or right.kind == UNIT
    )


def _are_bracketed(left: Cell, right: Cell) -> bool:
    return right.kind == SUFFIX and right.sign().startswith(b")") and b"(" in left.sign()


def _pair(left: Cell, right: Cell) -> int:
    """Both columns in one number."""
    return left.column << 30 | right.column


def _is_label(cell: Cell) -> bool:
    is_flush = cell.alignment == 0 or cell.alignment == ops.LEFT
    return cell.place == 0 and is_flush and cell.kind != AMOUNT


def _padding(cell: Cell) -> i64:
    """The width of the spacer cells and no-break spaces before a cell's text."""
    text = cell.tape.all_text()
    points = _SPACER_WIDTH * cell.column
    for i in range(cell.text_start, skip_blank(text, cell.text_start, cell.text_end)):
        points += _SPACE_WIDTH if wide_space(text, i) else 0
    return points


def _steps(labels: list[Cell]) -> list[int]:
    """Insets that differ by no more than a space are one level."""
    steps: list[int] = []
    for inset in sorted({int(label.inset) for label in labels}):
        if len(steps) <= ops.DEEPEST_INDENT and (not steps or inset > steps[-1] + _SPACE_WIDTH):
            steps.append(inset)
    return steps
