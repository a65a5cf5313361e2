"""The operations of a flow, and how each packs what it has to say into one number.

A flow is text, interrupted by operations. Structures open and close in pairs. Styles and links are
states, so they need not nest. The order of the numbers means nothing: ask the tests below, each of
which looks for an operation's bit in a set. So an operation's number is below 63.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

NONE: Final = 0

# Operations for `Flow.mark`, with the meaning of their number.
STYLE: Final = 1  # The styles from here on.
UNLINK: Final = 2
BREAK: Final = 3
CHECKBOX: Final = 4  # 1 if it is checked.
BLOCK: Final = 5  # The edge of a block. The kind of the one that begins, if it has a kind.
RULE: Final = 6
HEADING: Final = 7  # The level.
HEADING_END: Final = 8
QUOTE: Final = 9  # The kind of callout, if it is one.
QUOTE_END: Final = 10
LIST: Final = 11  # See `list_of`.
LIST_END: Final = 12
ITEM: Final = 13  # Its own number, or `NO_NUMBER`.
ITEM_END: Final = 14
CODE_BLOCK: Final = 15
CODE_BLOCK_END: Final = 16
NOTE_END: Final = 17
TABLE: Final = 18  # Table flags.
TABLE_END: Final = 19
ROW_GROUP: Final = 20  # Which group.
ROW: Final = 21  # For a writer, the number of columns, or in a table `AS_HTML` its group.
ROW_END: Final = 22
CELL: Final = 23  # See `cell`; for a writer, `placed_cell` unless the table is `AS_HTML`.
CELL_END: Final = 24
INDENT: Final = 35  # How many points a cell, or a block in one, is set in by. No writer gets it.

# Operations for `Flow.put`, with the meaning of their operand's text.
LINK: Final = 25
LANGUAGE: Final = 26  # Its name, for the open code block.
ANCHOR: Final = 27  # An element's id.
NOTE: Final = 28  # The footnote's label. `NOTE_END` closes it.
IMAGE: Final = 29  # The alt text.
MEDIA: Final = 30  # What to call the player.
MATH: Final = 31  # TeX.
DISPLAY_MATH: Final = 32
NOTE_REFERENCE: Final = 33  # The label. `url` is where the page had it lead, `title` what it read.
RAW: Final = 34  # What a rule gave, to be written as it is.

_ENDS: Final = {
    BLOCK: BLOCK,
    HEADING: HEADING_END,
    QUOTE: QUOTE_END,
    LIST: LIST_END,
    ITEM: ITEM_END,
    CODE_BLOCK: CODE_BLOCK_END,
    NOTE: NOTE_END,
    TABLE: TABLE_END,
    ROW: ROW_END,
    CELL: CELL_END,
}
_END_OF: Final = vec[i64]([_ENDS.get(operation, NONE) for operation in range(63)])

_STATES: Final = 1 << STYLE | 1 << UNLINK | 1 << LINK
_CONTAINERS: Final = (
    1 << QUOTE | 1 << QUOTE_END | 1 << LIST | 1 << LIST_END | 1 << ITEM | 1 << ITEM_END
)
_CELLS: Final = 1 << CELL | 1 << CELL_END
_TABULAR: Final = 1 << TABLE | 1 << TABLE_END | 1 << ROW_GROUP | 1 << ROW | 1 << ROW_END | _CELLS
_HEADINGS: Final = 1 << HEADING | 1 << HEADING_END
_CODE_BLOCKS: Final = 1 << CODE_BLOCK | 1 << CODE_BLOCK_END
_STRUCTURES: Final = _HEADINGS | _CONTAINERS | _CODE_BLOCKS | 1 << NOTE | 1 << NOTE_END | _TABULAR
_CLOSERS: Final = (
    1 << HEADING_END
    | 1 << QUOTE_END
    | 1 << LIST_END
    | 1 << ITEM_END
    | 1 << CODE_BLOCK_END
    | 1 << NOTE_END
    | 1 << TABLE_END
    | 1 << ROW_END
    | 1 << CELL_END
)
_BLOCK_EDGES: Final = 1 << BLOCK | 1 << RULE | _STRUCTURES
_WORDS: Final = 1 << MATH | 1 << DISPLAY_MATH | 1 << NOTE_REFERENCE | 1 << RAW
_OBJECTS: Final = 1 << IMAGE | 1 << MEDIA | _WORDS


def is_state(operation: i64) -> bool:
    """Whether it sets the styles or the link, and shows nothing itself."""
    return _STATES >> operation & 1 != 0


def ends_block(operation: i64) -> bool:
    """Whether what comes before and after it are different blocks."""
    return _BLOCK_EDGES >> operation & 1 != 0


def is_structure(operation: i64) -> bool:
    """Whether it opens or closes a heading, a container, code, a footnote or a part of a table."""
    return _STRUCTURES >> operation & 1 != 0


def is_heading(operation: i64) -> bool:
    return _HEADINGS >> operation & 1 != 0


def is_container(operation: i64) -> bool:
    """Whether it opens or closes a quote, a list or an item."""
    return _CONTAINERS >> operation & 1 != 0


def is_tabular(operation: i64) -> bool:
    """Whether it opens or closes a table, or a part of one."""
    return _TABULAR >> operation & 1 != 0


def is_cell(operation: i64) -> bool:
    return _CELLS >> operation & 1 != 0


def closes(operation: i64) -> bool:
    """Whether it ends a structure."""
    return _CLOSERS >> operation & 1 != 0


def end_of(operation: i64) -> i64:
    """The operation that closes what this one opens, or `NONE`."""
    return _END_OF[operation]


def is_object(operation: i64) -> bool:
    """Whether it is visible in itself, as an image or a formula is."""
    return _OBJECTS >> operation & 1 != 0


def has_words(operation: i64) -> bool:
    """Whether it is an object whose text can stand for it, as it must in code."""
    return _WORDS >> operation & 1 != 0


# Styles
STRONG: Final = 1 << 1
EMPHASIS: Final = 1 << 2
DELETED: Final = 1 << 3
SUBSCRIPT: Final = 1 << 4
SUPERSCRIPT: Final = 1 << 5
MARKED: Final = 1 << 6
KEYBOARD: Final = 1 << 7
CODE: Final = 1 << 9  # The bit below it is the Markdown writer's, for a link.

# Kinds of block. A kind lasts until the first edge after something visible.
TERM: Final = 1  # What the next block describes, or a tab's label.
CAPTION: Final = 2  # Of the table or picture beside it.
NEW_PAGE: Final = 3  # A printed page ends at this edge. It says nothing of the next block.
# Nor do these, the two edges of a box beside the text. A heading in one ends with it.
ASIDE: Final = 4
ASIDE_END: Final = 5

# Kinds of callout, which are GitHub's.
CALLOUT_NOTE: Final = 1
CALLOUT_TIP: Final = 2
CALLOUT_IMPORTANT: Final = 3
CALLOUT_WARNING: Final = 4
CALLOUT_CAUTION: Final = 5
CALLOUT_NAMES: Final = {
    CALLOUT_NOTE: b"Note",
    CALLOUT_TIP: b"Tip",
    CALLOUT_IMPORTANT: b"Important",
    CALLOUT_WARNING: b"Warning",
    CALLOUT_CAUTION: b"Caution",
}

# List flags
ORDERED: Final = 1
REVERSED: Final = 2
CONTINUES: Final = 4  # It carries on a list that ended just before it.
_LIST_FLAGS: Final = 8  # How many values the flags can take together.

# Far below any number that a page can give, and small enough for a tape to pack.
NO_NUMBER: Final = -(2**50)


def list_of(flags: i64, start: i64) -> i64:
    """The number of a `LIST`: its flags, and above them the number that its next item gets."""
    return start * _LIST_FLAGS + flags


def list_flags(number: i64) -> i64:
    return number & (_LIST_FLAGS - 1)


def list_start(number: i64) -> i64:
    return number // _LIST_FLAGS


def list_at_item(number: i64, own_number: i64) -> i64:
    """The list as it stands at an item, which may have a number of its own."""
    return number if own_number == NO_NUMBER else list_of(list_flags(number), own_number)


def list_after_item(number: i64) -> i64:
    """The list as it stands once the item that it starts with is over."""
    return number - _LIST_FLAGS if number & REVERSED else number + _LIST_FLAGS


# Table flags
PRESENTATION: Final = 1
BORDERED: Final = 2
HEADLESS: Final = 4  # For a writer: its first row is not its header.
# For a writer: its cells are a page's, with spans, none left out, and any blocks or tables in them.
AS_HTML: Final = 8
BEGINS_WITH_DATA: Final = 16  # For sections: its first row heads it only because one must.

# Row groups
HEAD: Final = 0
BODY: Final = 1
FOOT: Final = 2

# Alignments
LEFT: Final = 1
CENTER: Final = 2
RIGHT: Final = 3

# The fields of a cell's number, from its lowest bits up.
_ALIGNMENT: Final = 3
_IS_HEADER: Final = 4
REPEATED: Final = 8  # For sections: a copy of a cell above that spans into this row.
_INDENT_SHIFT: Final = 4
DEEPEST_INDENT: Final = 7
_ROWSPAN_SHIFT: Final = 7
_COLSPAN_SHIFT: Final = 23
_SPAN: Final = 0xFFFF  # The standard's greatest span is 65,534.
_COLUMN_SHIFT: Final = 7  # A placed cell has this in place of its spans.


def cell(colspan: i64, rowspan: i64, is_header: bool, alignment: i64) -> i64:
    """The number of a `CELL`, as the page gives it."""
    header: i64 = _IS_HEADER if is_header else 0
    return colspan << _COLSPAN_SHIFT | rowspan << _ROWSPAN_SHIFT | header | alignment


def cell_colspan(number: i64) -> i64:
    return number >> _COLSPAN_SHIFT & _SPAN


def cell_rowspan(number: i64) -> i64:
    return number >> _ROWSPAN_SHIFT & _SPAN


def cell_is_header(number: i64) -> bool:
    return number & _IS_HEADER != 0


def cell_alignment(number: i64) -> i64:
    """Of either kind of cell."""
    return number & _ALIGNMENT


def indented(number: i64, levels: i64) -> i64:
    """Either kind of cell, with its text set in by up to `DEEPEST_INDENT` levels."""
    return number | levels << _INDENT_SHIFT


def cell_indent(number: i64) -> i64:
    return number >> _INDENT_SHIFT & DEEPEST_INDENT


def placed_cell(column: i64, alignment: i64) -> i64:
    """The number of a `CELL` whose place in the grid is known."""
    return column << _COLUMN_SHIFT | alignment


def placed_column(number: i64) -> i64:
    return number >> _COLUMN_SHIFT
