"""What a table is for and which rows head it, judged from as much of it as has been held."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand
from streamdown.html import quirks
from streamdown.tables.table import AMOUNT, DATE, Cell, Table

DATA: Final = 0
LAYOUT: Final = 1  # Each cell is a block, or several.
LINES: Final = 2  # Each row is one line.
BULLETS: Final = 3  # Each row is a list item.

_BULLETS: Final = frozenset([sign.encode() for sign in quirks.BULLETS + quirks.SYMBOL_BULLETS])
# The mark of a note, the number of a clause, or the name of a part.
_LABEL: Final = (
    r"(?i)\(\w{1,4}\)|\*+|†|‡|(?:\d{1,3}(?:\.\d{1,2}){0,3}|[a-z]|[ivx]{2,5})[.)]"
    r"|(?:item|note|part|section) [\dIVX][\w.()]{0,6}:?"
).encode()
# By itself this could be an amount or a version, so it counts only beside a true label.
_SUBCLAUSE: Final = rb"\d{1,2}(?:\.\d{1,2}){1,3}"
# The most ink, in bytes, that a cell of each kind usually has.
_VALUE: Final = 24
_SENTENCE: Final = 200
_PARAGRAPH: Final = 400
_ESSAY: Final = 1000
# Filings stack up to five rows. More than this are a table that is all `th`, or all in `thead`.
_TALLEST_HEADER: Final = 6
# A short title over so few columns reads well as part of each one's header.
_NARROW: Final = 3


@final
class _Shape(Flow):
    """How much is in a cell."""

    def __init__(self, cell: Cell) -> None:
        self.size: i64 = 0
        self.blocks: i64 = 0
        self.has_code = False
        self.has_heading = False
        self._in_block = False
        cell.play(self)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        size = self.size
        for i in range(start, end):
            self.size += 1 if data[i] > 32 else 0
        if self.size > size:
            self._fill()

    def mark(self, operation: i64, number: i64) -> None:
        self._in_block &= not ops.ends_block(operation)
        self.has_heading |= operation == ops.HEADING
        self.has_code |= operation == ops.CODE_BLOCK

    def put(self, operation: i64, operand: Operand) -> None:
        if ops.is_object(operation):
            self._fill()

    def is_heavy(self) -> bool:
        return self.has_code or self.size > (_PARAGRAPH if self.blocks > 2 else _ESSAY)

    def _fill(self) -> None:
        self.blocks += 0 if self._in_block else 1
        self._in_block = True


def judge(table: Table, rows: list[list[Cell]], in_layout: bool) -> i64:
    """The verdict on a table with no other table in it. `rows` are its filled cells."""
    if _has_header(table):
        return DATA
    if not rows:
        return LAYOUT
    if all(len(row) == 2 and row[0].sign() in _BULLETS for row in rows):
        return BULLETS
    wide_rows = len([row for row in rows if len(row) > 1])
    if wide_rows == 0:
        return _judge_column(table, rows, in_layout)
    if _are_clauses(rows):
        return LAYOUT if _has_blocks(rows) else LINES
    if len(rows) == 1:
        if _has_blocks(rows) or any(_is_longer(cell, _PARAGRAPH) for cell in rows[0]):
            return LAYOUT
        return LINES if in_layout and not table.flags & ops.BORDERED else DATA
    # A banner, a menu beside an article, and a footer.
    is_page = wide_rows == 1 and any(_is_article(cell) for row in rows for cell in row)
    return LAYOUT if is_page or _is_mostly_heavy(rows) else DATA


def _judge_column(table: Table, rows: list[list[Cell]], in_layout: bool) -> i64:
    is_padded = sum([not table.cells[i].is_stray for i in range(table.count)]) > len(rows)
    if is_padded or in_layout or _has_blocks(rows):
        return LAYOUT
    longest = max([_Shape(row[0]).size for row in rows])
    is_box = len(rows) == 1 and not rows[0][0].is_header and longest > _VALUE
    return DATA if 0 < longest <= _SENTENCE and not is_box else LAYOUT


def judge_outer(table: Table, rows: list[list[Cell]]) -> i64:
    """The verdict on a table in which another has just begun."""
    if table.cells[table.count - 1].is_stray:
        return LAYOUT
    if _is_mostly_heavy(rows):
        return LAYOUT
    current = table.cells[table.count - 1].row
    full_rows = sum([len(row) > 1 and row[0].row != current for row in rows])
    is_grid = full_rows >= (1 if table.flags & ops.BORDERED else 2)
    return DATA if is_grid or _has_header(table) else LAYOUT


def has_title(rows: list[list[Cell]]) -> bool:
    """Whether the first row is one cell that names the table, above the header of its columns."""
    if len(rows) < 3 or len(rows[0]) > 1 or len(rows[1]) < 2:
        return False
    title = rows[0][0]
    if title.place > 0 or title.spans_into(rows[1][0].row):
        return False
    if title.width <= rows[1][-1].place or (
        title.width <= _NARROW and not _is_longer(title, _VALUE)
    ):
        return False
    if _is_marked(rows[1]):
        return True
    heads_amounts = len(rows[1]) > 2 and _has_amounts(rows[2])
    return (_is_bold(rows[1]) or heads_amounts) and not _has_amounts(rows[1])


def header_rows(rows: list[list[Cell]]) -> i64:
    """How many rows head the columns: none if the headers are down the side."""
    if not rows or _is_headed_sideways(rows):
        return 0
    count: i64 = 1
    is_numeric = any(_has_amounts(row) for row in rows)
    while count < len(rows) and _stacks(rows, count, is_numeric):
        count += 1
        if count > _TALLEST_HEADER:
            return 1
    return count if count < len(rows) else 1


def is_data(row: list[Cell]) -> bool:
    """Whether nothing sets a row apart as a header, and it holds amounts or prose."""
    if row[-1].is_header or _is_bold(row) or row[0].place > 0:
        return False
    return _has_amounts(row) or any(_is_longer(cell, _SENTENCE) for cell in row)


def is_own_group(rows: list[list[Cell]], headers: i64) -> bool:
    """Whether the page shows these rows to be a header, and no span leads out of them."""
    if headers == 0 or not (headers > 1 or _is_marked(rows[0])):
        return False
    if headers == len(rows):
        return True
    body = rows[headers][0].row
    return not any(cell.spans_into(body) for row in rows[:headers] for cell in row)


def needs_html(rows: list[list[Cell]]) -> bool:
    """Whether a cell spans others, or holds more than lines of text."""
    for i in range(len(rows)):
        below = rows[min(i + 1, len(rows) - 1)][0].row
        for cell in rows[i]:
            if cell.width > 1 or cell.spans_into(below) or cell.has_structure:
                return True
    return False


def _is_headed_sideways(rows: list[list[Cell]]) -> bool:
    top = rows[0]
    if len(top) < 2 or top[0].place > 0 or top[1].is_header or top[1].styles & ops.STRONG:
        return False
    if top[0].is_header:
        return len(rows) == 1 or any(row[0].is_header for row in rows[1:])
    if len(rows) == 1:
        return False
    if all(row[0].styles & ops.STRONG != 0 for row in rows):
        return True
    return len(top) == 2 and _ends_in_colon(top[0]) and _ends_in_colon(rows[1][0])


def _ends_in_colon(cell: Cell) -> bool:
    return cell.sign().decode().endswith((":", "："))


def _stacks(rows: list[list[Cell]], index: i64, is_numeric: bool) -> bool:
    """Whether a row goes on with the header above it. Without `th`, its looks must say so."""
    above, row = rows[index - 1], rows[index]
    if any(cell.width > 1 and _is_longer(cell, _SENTENCE) for cell in above):
        return False
    # A lone cell at the left names the rows that follow.
    if len(row) == 1 and row[0].place == 0:
        return False
    if above[0].group == ops.HEAD:
        return row[0].group == ops.HEAD
    if _is_marked(above) and _is_marked(row):
        return True
    has_label = row[0].place == 0
    if _has_amounts(above):
        return False
    if _has_amounts(row):
        # Numbers head columns only between an empty corner and the first label.
        is_in_corner = above[0].place > 0 and not has_label
        precedes_label = index + 1 < len(rows) and rows[index + 1][0].place == 0
        return is_in_corner and precedes_label and _subdivides(above, row)
    is_bold = _is_bold(above) and _is_bold(row)
    under_corner = is_numeric and above[0].place > 0
    if _subdivides(above, row):
        are_dates = is_numeric and all(cell.kind == DATE for cell in row[1:])
        return not has_label or is_bold or under_corner or are_dates
    if _is_marked(above) or not is_numeric:
        return False
    return is_bold or (not has_label and (under_corner or row[0].kind == DATE))


def _subdivides(above: list[Cell], row: list[Cell]) -> bool:
    """Whether two cells of `row` lie under one of `above`."""
    i: i64 = 0
    for cell in above:
        while i < len(row) and row[i].place < cell.place:
            i += 1
        if i + 1 < len(row) and row[i + 1].place < cell.place + cell.width:
            return True
    return False


def _is_marked(row: list[Cell]) -> bool:
    return all(cell.is_header for cell in row)


def _is_bold(row: list[Cell]) -> bool:
    """But for its label, which in a header is often a note on the units."""
    return row[-1].styles & ops.STRONG != 0 and all(
        cell.place == 0 or cell.styles & ops.STRONG != 0 for cell in row
    )


def _has_amounts(row: list[Cell]) -> bool:
    return any(cell.kind == AMOUNT for cell in row)


def _are_clauses(rows: list[list[Cell]]) -> bool:
    """Whether the table only hangs the numbers of clauses or the marks of notes beside them."""
    has_label = False
    for row in rows:
        if len(row) > 2:
            return False
        if len(row) == 2:
            sign = row[0].sign()
            if regex(_LABEL).fullmatch(sign):
                has_label = True
            elif not regex(_SUBCLAUSE).fullmatch(sign):
                return False
    return has_label


def _has_header(table: Table) -> bool:
    """E-mail frameworks lay pages out in `th` alone, so a header needs something to head."""
    headers = False
    others = False
    for i in range(table.count):
        cell = table.cells[i]
        headers |= cell.is_header and cell.is_filled
        others |= not cell.is_header and not cell.is_stray
    return headers and others


def _is_longer(cell: Cell, ink: i64) -> bool:
    return cell.text_end - cell.text_start > ink and _Shape(cell).size > ink


def _has_blocks(rows: list[list[Cell]]) -> bool:
    return any(cell.has_structure or _Shape(cell).blocks > 1 for row in rows for cell in row)


def _is_article(cell: Cell) -> bool:
    shape = _Shape(cell)
    return shape.has_heading and shape.blocks > 2


def _is_mostly_heavy(rows: list[list[Cell]]) -> bool:
    heavy: i64 = 0
    for row in rows:
        for cell in row:
            if cell.has_structure or _is_longer(cell, _PARAGRAPH):
                shape = _Shape(cell)
                heavy += shape.size if shape.is_heavy() else 0
    return heavy > 0 and 2 * heavy > sum([_Shape(cell).size for row in rows for cell in row])
