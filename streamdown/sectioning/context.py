"""Where in the document something is: the structures that are open, and the headings above it."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import skip_blank, trimmed
from streamdown.base.spans import copy
from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.tape import Tape
from streamdown.html import quirks

# Every section repeats these, so a page must not be able to make them long.
_LONGEST_HEADING: Final = 1024
_LONGEST_ANCHOR: Final = 1024
# A heading in a quote is below any outside it.
_LEVELS: Final = 6
NO_TASK: Final = -1


@final
class Frame:
    """An open quote, list, item, code block, table, row or cell. An atom keeps the one it is in."""

    def __init__(self, parent: "Frame | None", operation: i64, number: i64) -> None:
        self.parent: Final = parent
        self.operation: Final = operation
        # A list's number starts it at the item that is open, or else at the next.
        self.number: Final = number
        self.task: i64 = NO_TASK
        self.language: Operand | None = None
        # For a table whose header has ended: that header.
        self.header: Tape | None = None
        # For a cell, how many columns its row's own cells take before it; for a row, so far.
        self.column: i64 = 0
        # For a row: the cells that span into it, each with the `column` that it comes before.
        self.spanning: list[tuple[int, Tape]] | None = None

    def is_in_html(self) -> bool:
        """Whether this row's table is."""
        return self.parent is not None and self.parent.number & ops.AS_HTML != 0

    def open(self, onward: Flow) -> None:
        onward.mark(self.operation, self.number)
        if self.task != NO_TASK:
            onward.mark(ops.CHECKBOX, self.task)
        if self.language is not None:
            onward.put(ops.LANGUAGE, self.language)


def after(top: Frame | None, operation: i64, number: i64) -> Frame | None:
    """The innermost frame once a structure has opened or closed inside `top`."""
    if top is None:
        return None if ops.closes(operation) else Frame(None, operation, number)
    if ops.closes(operation):
        outer = top.parent
        if ops.end_of(top.operation) != operation:
            return top
        if operation == ops.ITEM_END and outer is not None and outer.operation == ops.LIST:
            return Frame(outer.parent, ops.LIST, ops.list_after_item(outer.number))
        return outer
    if operation == ops.ITEM and number != ops.NO_NUMBER and top.operation == ops.LIST:
        top = Frame(top.parent, ops.LIST, ops.list_at_item(top.number, number))
    frame = Frame(top, operation, number)
    if operation == ops.CELL:
        frame.column = top.column
        top.column += columns_of(top, number)
    return frame


def columns_of(row: Frame, cell: i64) -> i64:
    return ops.cell_colspan(cell) if row.is_in_html() else i64(1)


def outermost(top: Frame | None, operation: i64) -> Frame | None:
    found: Frame | None = None
    while top is not None:
        if top.operation == operation:
            found = top
        top = top.parent
    return found


@final
class Heading:
    """A heading with something visible in it."""

    def __init__(self, parent: "Heading | None", level: i64, anchor: bytes) -> None:
        self.parent: Final = parent
        self.level: Final = level
        self.anchor = anchor
        # Its own words, after those of the headings above it.
        self.path: tuple[str, ...] = () if parent is None else parent.path


def common_heading(one: Heading | None, other: Heading | None) -> Heading | None:
    """The lowest heading that both are, or are under."""
    while one is not other:
        if one is None or other is None:
            return None
        if one.level >= other.level:
            one = one.parent
        else:
            other = other.parent
    return one


@final
class Outline:
    """Follows the headings of a flow, and the ids of those and of terms."""

    def __init__(self) -> None:
        self.heading: Heading | None = None
        self.anchor = b""
        # The latest id, while nothing visible has followed it, and whether it is the open block's.
        self.pending = b""
        self._has_own_id = False
        self._words: Final = BytesWriter()
        # What a heading's images say, which counts only if it has no words.
        self._alternative: Final = BytesWriter()
        # The heading at the start of each open quote.
        self._outside: list[Heading | None] = []

    def begin_block(self) -> None:
        self._has_own_id = False

    def add_id(self, name: bytes, is_own: bool) -> None:
        """`is_own` says that a heading or a term is open, whose first id is the best."""
        if not self._has_own_id and len(name) <= _LONGEST_ANCHOR:
            self.pending = name
            self._has_own_id = is_own

    def begin_term(self) -> None:
        self.anchor = self._cited() or self.anchor

    def begin_heading(self, level: i64) -> None:
        level += _LEVELS if self._outside else 0
        parent = self.heading
        while parent is not None and parent.level >= level:
            parent = parent.parent
        self.anchor = self._cited() or (b"" if parent is None else parent.anchor)
        self.heading = Heading(parent, level, self.anchor)
        self._words.truncate(0)
        self._alternative.truncate(0)

    def add_words(self, data: bytes, start: i64, end: i64, is_alternative: bool) -> None:
        words = self._alternative if is_alternative else self._words
        if len(words) == 0:
            start = skip_blank(data, start, end)
        copy(words, data, start, min(end, start + _LONGEST_HEADING - len(words)))

    def update_heading(self) -> None:
        """Give the open heading its words so far, and an id that has come after them."""
        heading = self.heading
        if heading is not None:
            words = (self._words if len(self._words) else self._alternative).getvalue()
            title = trimmed(words.decode("utf-8", "ignore").encode()).decode()
            above = () if heading.parent is None else heading.parent.path
            heading.path = (*above, title) if title else above
            heading.anchor = self.anchor = self._cited() or self.anchor
            self.pending = b""

    def enter_quote(self) -> None:
        self._outside.append(self.heading)

    def leave_quote(self) -> None:
        heading = self._outside.pop() if self._outside else self.heading
        if heading is not self.heading:
            self.heading = heading
            self.anchor = b"" if heading is None else heading.anchor

    def _cited(self) -> bytes:
        return b"" if self.pending.lower() in quirks.ROOT_IDS else self.pending
