"""Removing the spacer grid from a whole table, so that it has the columns that a reader sees."""

from typing import Final

from mypy_extensions import i64

from streamdown.base.spans import is_digit
from streamdown.tables.table import Cell, Table

_PREFIXES: Final = frozenset([sign.encode() for sign in ["$", "€", "£", "¥", "(", "$(", "$ ("]])
_SUFFIXES: Final = frozenset([b"%", b")", b")%", b"%)"])
_DASHES: Final = frozenset([sign.encode() for sign in "-–—"])
_LEADS: Final = bytes([byte in b"$(%)\xc2\xe2" for byte in range(256)])


def tidy(table: Table, rows: list[list[Cell]]) -> None:
    """Join signs to their numbers, then renumber the columns without the empty ones."""
    width: i64 = 0
    has_signs = False
    for row in rows:
        width = max(width, row[-1].column + 1)
        for cell in row:
            has_signs |= _LEADS[cell.first_byte] != 0
    joined = has_signs and _join_signs(table, rows)
    if not joined and any(len(row) == width for row in rows):
        return
    starting: dict[int, list[Cell]] = {}
    for row in rows:
        for cell in row:
            if not cell.is_joined:
                starting.setdefault(cell.column, []).append(cell)
    if joined or len(starting) < width:
        _renumber(starting)


def _join_signs(table: Table, rows: list[list[Cell]]) -> bool:
    # Neighbours that both have something else in one row, such as "Unit" and "2031", hold data.
    apart: set[int] = set()
    for row in rows:
        for i in range(1, len(row)):
            if table.sign(row[i - 1]) not in _PREFIXES and table.sign(row[i]) not in _SUFFIXES:
                apart.add(_pair(row[i - 1], row[i]))
    joined = False
    for row in rows:
        owner = row[0]
        for i in range(1, len(row)):
            left, right = row[i - 1], row[i]
            before, after = table.sign(left), table.sign(right)
            is_sign = (before in _PREFIXES and _is_amount(after)) or (
                after in _SUFFIXES and _is_amount(before)
            )
            closes = after.startswith(b")") and before.startswith(b"(")
            right.is_joined = is_sign and (closes or _pair(left, right) not in apart)
            if right.is_joined:
                owner.colspan = right.column + right.colspan - owner.column
                joined = True
            else:
                owner = right
    return joined


def _pair(left: Cell, right: Cell) -> int:
    return left.column << 30 | right.column


def _is_amount(words: bytes) -> bool:
    return words in _DASHES or words in _SUFFIXES or any(is_digit(byte) for byte in words[:3])


def _renumber(starting: dict[int, list[Cell]]) -> None:
    """Columns become one where a cell spans both, and no row has something in each."""
    number: i64 = -1
    reach: i64 = 0
    used_rows: set[int] = set()
    for column in sorted(starting):
        cells = starting[column]
        if column >= reach or any(cell.row in used_rows for cell in cells):
            number += 1
            reach = 0
            used_rows.clear()
        for cell in cells:
            reach = max(reach, column + cell.colspan)
            used_rows.add(cell.row)
            cell.column = number
