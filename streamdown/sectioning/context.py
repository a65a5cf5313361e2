"""Where in the document something is: the structures that are open, and the headings above it."""

import re
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import skip_blank, trimmed
from streamdown.base.spans import copy
from streamdown.flow import ops
from streamdown.flow.hold import Tape
from streamdown.flow.stage import Flow, Operand
from streamdown.html import quirks
from streamdown.write.literals import printable
from streamdown.write.notation import NO_TASK

# Every section repeats these, so a page must not be able to make them long.
_LONGEST_HEADING: Final = 1024
_LONGEST_ANCHOR: Final = 1024
# A heading in a quote is below any outside it.
_LEVELS: Final = 6
# Generators put a few ids before a heading: its section's, and those of labels and index entries.
_MOST_IDS: Final = 6
# What holds a whole page, or a main part of one, is no place to cite.
_REGIONS: Final = quirks.ROOT_IDS | frozenset(
    b"top body page site wrapper container header masthead footer main content contents primary "
    b"main-content maincontent main_content page-content site-content".split()
)
_WORD: Final = re.compile(r"[^\W\d_]+")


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

    def __init__(self, parent: "Heading | None", level: i64, anchor: bytes, has_id: bool) -> None:
        self.parent: Final = parent
        self.level: Final = level
        # Its id, or without one the anchor of the heading above it.
        self.anchor = anchor
        self.has_id = has_id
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
        # The ids that nothing visible has followed, and whether the last is the open block's own.
        self._ids: list[bytes] = []
        self._has_own_id = False
        # The ids that came before the open heading, if its words have to choose among them.
        self._candidates: list[bytes] = []
        # The words of a heading that has no id, until something visible follows it.
        self._unnamed = ""
        self._term_styles: i64 = 0
        self._words: Final = BytesWriter()
        # What a heading's images say, which counts only if it has no words.
        self._alternative: Final = BytesWriter()
        # For each open quote or aside: which it is, and the heading and the anchor before it.
        self._outside: list[tuple[bool, Heading | None, bytes]] = []
        self._quotes: i64 = 0

    def begin_block(self) -> None:
        self._has_own_id = False

    def add_id(self, name: bytes, is_own: bool) -> None:
        """`is_own` says that a heading or a term is open, whose first id is the best."""
        if self._has_own_id or len(name) > _LONGEST_ANCHOR or printable(name) != name:
            return
        if len(self._ids) == _MOST_IDS:
            del self._ids[0]
        self._ids.append(name)
        self._has_own_id = is_own
        # Some renderers put a heading's permalink after it.
        if self._unnamed and not is_own and _spells(name, self._unnamed):
            self._name_heading(name)

    def note_ink(self) -> None:
        if self._ids:
            self._ids.clear()
        if self._unnamed:
            self._unnamed = ""

    def begin_term(self, styles: i64, follows_term: bool) -> None:
        """A term with no id ends the last one's entry if it looks the same, or else is in it."""
        cited = self._cited()
        if len(cited):
            self.anchor = cited
            self._term_styles = styles
        elif styles == self._term_styles and not follows_term:
            self.anchor = b"" if self.heading is None else self.heading.anchor

    def begin_heading(self, level: i64) -> None:
        level += _LEVELS if self._quotes else 0
        parent = self.heading
        while parent is not None and parent.level >= level:
            parent = parent.parent
        cited = self._cited()
        self.anchor = cited or (b"" if parent is None else parent.anchor)
        self.heading = Heading(parent, level, self.anchor, len(cited) > 0)
        is_clear = self._has_own_id or (len(cited) > 0 and len(self._ids) == 1)
        self._candidates = [] if is_clear else self._ids.copy()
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
            title = trimmed(printable(words.decode("utf-8", "ignore").encode())).decode()
            above = () if heading.parent is None else heading.parent.path
            heading.path = (*above, title) if title else above
            spelled = [name for name in self._candidates if _spells(name, title)]
            self._name_heading(spelled[0] if spelled else self._cited())
            self.note_ink()
            self._unnamed = "" if heading.has_id else title

    def enter_box(self, is_quote: bool) -> None:
        self._quotes += 1 if is_quote else 0
        self._outside.append((is_quote, self.heading, self.anchor))

    def leave_box(self, is_quote: bool) -> None:
        """A quote's edges always come in pairs. One of an aside's may have gone with a title."""
        outside = self._outside
        self._unnamed = ""
        while outside and (is_quote or not outside[-1][0]):
            was_quote, self.heading, self.anchor = outside.pop()
            if was_quote == is_quote:
                break
        self._quotes -= 1 if is_quote else 0

    def forget_aside(self) -> None:
        """It ends with a heading, which is therefore that of the text beside it."""
        if self._outside and not self._outside[-1][0]:
            self._outside.pop()

    def _name_heading(self, name: bytes) -> None:
        if self.heading is not None and len(name):
            self.heading.anchor = self.anchor = name
            self.heading.has_id = True
            self._unnamed = ""

    def _cited(self) -> bytes:
        if not self._ids:
            return b""
        name = self._ids[-1]
        return name if self._has_own_id or name.lower() not in _REGIONS else b""


def _spells(name: bytes, title: str) -> bool:
    """Whether an id was made of a heading's words, less its number or with a prefix."""
    words = _WORD.findall(title.lower())
    return len(words) > 0 and _WORD.findall(name.decode().lower())[-len(words) :] == words
