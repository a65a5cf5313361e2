"""What a table is for, judged from as much of it as has been held."""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand
from streamdown.tables.table import Cell, Table

DATA: Final = 0
LAYOUT: Final = 1  # Each cell is a block, or several.
LINES: Final = 2  # Each row is one line.
BULLETS: Final = 3  # Each row is a list item.

# The letters are bullets in Wingdings.
BULLET_SIGNS: Final = frozenset([sign.encode() for sign in "•●·▪■◦○‣⁃–—➢►▶♦◆§Øü\uf0b7\uf0a7\x95"])
_NOTE_MARK: Final = re.compile(rb"\(\w{1,4}\)|\*+")
_LABEL: Final = re.compile(rb"(?i)\w{1,3}[.)]|(?:item|note|part|section) [\dIVX][\w.]{0,5}:?")
# Sizes of a cell's text, in bytes.
_VALUE: Final = 24
_SENTENCE: Final = 200
_PARAGRAPH: Final = 400
_ESSAY: Final = 1000


@final
class Shape(Flow):
    """How much is in a cell."""

    def __init__(self, table: Table, cell: Cell) -> None:
        self.size: i64 = 0
        self.blocks: i64 = 0
        self.has_structure = False
        self.has_code = False
        self.has_heading = False
        self._in_block = False
        table.tape.play(self, cell.start, cell.end)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        size = self.size
        for i in range(start, end):
            self.size += 1 if data[i] > 32 else 0
        if self.size > size:
            self._fill()

    def mark(self, operation: i64, number: i64) -> None:
        self._in_block &= not ops.ends_block(operation)
        self.has_structure |= ops.is_structure(operation)
        self.has_heading |= operation == ops.HEADING
        self.has_code |= operation == ops.CODE_BLOCK

    def put(self, operation: i64, operand: Operand) -> None:
        self.has_structure |= operation == ops.DISPLAY_MATH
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
    if all(len(row) == 2 and table.sign(row[0]) in BULLET_SIGNS for row in rows):
        return BULLETS
    shapes = [Shape(table, cell) for row in rows for cell in row]
    longest = max([shape.size for shape in shapes])
    has_blocks = any(shape.has_structure or shape.blocks > 1 for shape in shapes)
    if len(shapes) == len(rows):
        is_padded = sum([not table.cells[i].is_stray for i in range(table.count)]) > len(rows)
        is_plain = 0 < longest <= _SENTENCE and not (has_blocks or is_padded or in_layout)
        is_box = len(rows) == 1 and not rows[0][0].is_header and longest > _VALUE
        return DATA if is_plain and not is_box else LAYOUT
    if all(_is_note(table, row) for row in rows):
        return LAYOUT if has_blocks else LINES
    if len(rows) == 1:
        if len(shapes) == 2 and _LABEL.fullmatch(table.sign(rows[0][0])):
            return LAYOUT if has_blocks else LINES
        if has_blocks or longest > _PARAGRAPH:
            return LAYOUT
        return LINES if in_layout and not table.flags & ops.BORDERED else DATA
    # A banner, a menu beside an article, and a footer.
    is_frame = sum([len(row) > 1 for row in rows]) == 1
    is_page = is_frame and any(shape.has_heading and shape.blocks > 2 for shape in shapes)
    return LAYOUT if is_page or _is_mostly_heavy(shapes) else DATA


def judge_outer(table: Table, rows: list[list[Cell]]) -> i64:
    """The verdict on a table in which another has just begun."""
    if table.cells[table.count - 1].is_stray:
        return LAYOUT
    if _is_mostly_heavy([Shape(table, cell) for row in rows for cell in row]):
        return LAYOUT
    current = table.cells[table.count - 1].row
    full_rows = sum([len(row) > 1 and row[0].row != current for row in rows])
    is_grid = full_rows >= (1 if table.flags & ops.BORDERED else 2)
    return DATA if is_grid or _has_header(table) else LAYOUT


def _is_note(table: Table, row: list[Cell]) -> bool:
    return len(row) == 2 and _NOTE_MARK.fullmatch(table.sign(row[0])) is not None


def _has_header(table: Table) -> bool:
    """E-mail frameworks lay pages out in `th` alone, so a header needs something to head."""
    headers = False
    others = False
    for i in range(table.count):
        cell = table.cells[i]
        headers |= cell.is_header and cell.is_filled
        others |= not cell.is_header and not cell.is_stray
    return headers and others


def _is_mostly_heavy(shapes: list[Shape]) -> bool:
    heavy = sum([shape.size for shape in shapes if shape.is_heavy()])
    return 2 * heavy > sum([shape.size for shape in shapes])
