"""The language between reading and writing: what a reader sees, with the HTML gone.

A flow is text, interrupted by operations. Structure opens and closes in pairs, and the operation
that closes is always the next number. Styles and links are states, so they need not nest.
"""

from typing import Final

from mypy_extensions import i64

# Operations for `Flow.mark`, with the meaning of their number.
STYLE: Final = 1  # The styles from here on.
UNLINK: Final = 2
BREAK: Final = 3
CHECKBOX: Final = 4  # 1 if it is checked.
BLOCK: Final = 5  # What comes before and after are different blocks. So too for all that follow.
RULE: Final = 6
HEADING: Final = 8  # The level.
HEADING_END: Final = 9
QUOTE: Final = 10
QUOTE_END: Final = 11
LIST: Final = 12  # List flags, and the first number times `LIST_START`.
LIST_END: Final = 13
ITEM: Final = 14  # Its own number, or `NO_NUMBER`.
ITEM_END: Final = 15
CODE_BLOCK: Final = 16
CODE_BLOCK_END: Final = 17
NOTE: Final = 18  # Comes through `put`, with the label as its text.
NOTE_END: Final = 19
TABLE: Final = 20  # Table flags.
TABLE_END: Final = 21
ROW_GROUP: Final = 22  # Which group.
ROW: Final = 24  # For a writer, the number of columns.
ROW_END: Final = 25
CELL: Final = 26  # See `cell`; for a writer, see `placed_cell`.
CELL_END: Final = 27

# Operations for `Flow.put`.
LINK: Final = 30
LANGUAGE: Final = 31
ANCHOR: Final = 32
IMAGE: Final = 33  # This and those that follow are visible in themselves.
MEDIA: Final = 34
MATH: Final = 35
DISPLAY_MATH: Final = 36
NOTE_REFERENCE: Final = 37
RAW: Final = 38

# Styles
STRONG: Final = 1 << 1
EMPHASIS: Final = 1 << 2
DELETED: Final = 1 << 3
SUBSCRIPT: Final = 1 << 4
SUPERSCRIPT: Final = 1 << 5
MARKED: Final = 1 << 6
KEYBOARD: Final = 1 << 7
CODE: Final = 1 << 9

# List flags
ORDERED: Final = 1
REVERSED: Final = 2
CONTINUES: Final = 4  # It carries on a list that ended just before it.
LIST_START: Final = 8
NO_NUMBER: Final = -(2**50)

# Table flags
PRESENTATION: Final = 1
BORDERED: Final = 2
HEADLESS: Final = 4  # For a writer: its first row is not its header.

# Row groups
HEAD: Final = 0
BODY: Final = 1
FOOT: Final = 2

# Alignments
LEFT: Final = 1
CENTER: Final = 2
RIGHT: Final = 3


def cell(colspan: i64, rowspan: i64, is_header: bool, alignment: i64) -> i64:
    return colspan << 20 | rowspan << 3 | (4 if is_header else 0) | alignment


def placed_cell(column: i64, alignment: i64) -> i64:
    return column << 2 | alignment
