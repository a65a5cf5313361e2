"""Footnotes. A note becomes a definition only if a reference to it has gone before.

A reference points either at the note itself, or at an anchor that begins it: one at the start of a
paragraph, or the `dt` before its `dd`. A note that an anchor begins lasts until the next one, or to
the end of the block around them. Its *mark* is what the page shows for it, and its *label* is what
we call it in Markdown.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import find, is_alphanumeric
from streamdown.flow import ops
from streamdown.flow.hold import Hold, ShortHold
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.urls import Urls
from streamdown.html import attributes, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import (
    IN_CODE_BLOCK,
    IN_FORMULA,
    IN_HIDDEN,
    IN_NOTE,
    IN_NOTE_REFERENCE,
    IN_NOTE_TABLE,
    IN_SIDENOTE,
    Cursor,
)
from streamdown.read.furniture import Furniture

_MARK: Final = r"[\[(]?\s*(?:(?:note|nb|n) )?(\w{1,8}|[*†‡§¶]{1,3})(?::\d+)?\s*[\]).]?"
_UNRESERVED: Final = bytes([byte for byte in range(128) if is_alphanumeric(byte)]) + b"-._~:"
_ARROWS_AND_BRACKETS: Final = "[]↩↵↑⤴^\ufe0e\ufe0f "
_ARROWS: Final = frozenset("↑ ↩ ↩\ufe0e".encode().split())
# Digits count only between letters: "B2B" is a word, and "1a" and "ref2" are numbered.
_WORD: Final = r"[^\W\d_]++(?:\d++[^\W\d_]++)*+"
_BACKLINK_WORDS: Final = frozenset(quirks.BACKLINK_WORDS.split())
# Past this many, references stay links, so that memory stays flat.
_MOST_NOTES: Final = 20_000
_LONGEST_ID: Final = 200
_LONGEST_URL: Final = 2048
_ALL_IDS: Final = 2**20
# What a sidenote repeats of its mark, or the word before it, as in "footnote:".
_SIDENOTE_MARK: Final = r"\w{1,3}|\W{1,3}|\w+:"
# How many inline elements may lie between an anchor and its block.
_ANCHOR_DEPTH: Final = 4
# And how many elements between a note and its table.
_TABLE_DEPTH: Final = 12


@final
class Notes:
    """The labels of the notes that have been referred to, by the id of each."""

    def __init__(self, urls: Urls) -> None:
        self._urls: Final = urls
        self._sidenotes: i64 = 0
        self._labels: dict[bytes, Operand] = {}
        self._used: set[bytes] = set()
        self._defined: set[bytes] = set()
        # The notes that came before any reference to them, and so are ordinary text.
        self._passed: set[bytes] = set()
        self._size: i64 = 0
        self.awaited: i64 = 0
        # What the references to the open note read, until the note has shown some text.
        self.current_mark = b""

    def is_own_page(self, address: bytes) -> bool:
        """Whether the part of a link before its `#` may be the address of this document."""
        if not len(address):
            return True
        own = self._urls.absolute(b"")
        return self._urls.absolute(address) == own if len(own) else address.startswith(b"http")

    def refer_to_sidenote(self) -> tuple[bytes, Operand | None]:
        """An id for a note that has no reference of its own, and its label if it can have one."""
        self._sidenotes += 1
        identifier = b"sidenote %d" % self._sidenotes  # No element's id has a space.
        return identifier, self.refer(identifier, b"%d" % self._sidenotes, b"")

    def refer(self, identifier: bytes, mark: bytes, address: bytes) -> Operand | None:
        """The label for a reference that reads `mark`, if it can have one."""
        if identifier in self._labels:
            # Different marks that share a target point at a list of notes, not at one.
            return self._labels[identifier] if mark == self._labels[identifier].title else None
        has_room = len(self._labels) < _MOST_NOTES and len(identifier) <= _LONGEST_ID
        if not has_room or self._size > _ALL_IDS or identifier in self._passed:
            return None
        self._size += len(address) + len(identifier)
        name = mark
        if not mark.isalnum() or mark.lower() in self._used:
            name = b"note-%d" % (len(self._labels) + 1)
        target = address + b"#" + _escaped(identifier)
        self._labels[identifier] = label = Operand(name, target, mark)
        self._used.add(name.lower())
        self.awaited += 1
        return label

    def pass_by(self, identifier: bytes) -> None:
        """Take the id of a block that is not written as a note."""
        has_room = len(self._passed) < _MOST_NOTES and len(identifier) <= _LONGEST_ID
        if has_room and (b"#" + identifier).startswith(quirks.NOTE_TARGETS):
            self._passed.add(identifier)

    def awaits(self, identifier: bytes) -> bool:
        return identifier in self._labels and identifier not in self._defined

    def define(self, identifier: bytes) -> Operand:
        """The label of the awaited note with this id."""
        self.current_mark = self._labels[identifier].title
        self._defined.add(identifier)
        self.awaited -= 1
        return self._labels[identifier]


@final
class NoteReference(ShortHold):
    """A link that may be a footnote's mark. One with words of its own stays a link."""

    def __init__(self, onward: Flow, notes: Notes, url: bytes, is_raised: bool) -> None:
        super().__init__(onward)
        self._notes: Final = notes
        self._url: Final = url
        self._is_raised = is_raised

    def mark(self, operation: i64, number: i64) -> None:
        self._is_raised |= operation == ops.STYLE and number & ops.SUPERSCRIPT != 0
        super().mark(operation, number)

    def settle(self) -> bool:
        words = self.words().decode()
        match = regex(_MARK).fullmatch(words)
        if match is None or not (self._is_raised or words[0] == "["):
            return False
        address, _, fragment = self._url.partition(b"#")
        label = self._notes.refer(_unescaped(fragment), match.group(1).encode(), address)
        if label is not None:
            self.onward.put(ops.NOTE_REFERENCE, label)
        return label is not None


@final
class OwnMark(ShortHold):
    """A part of a note that is dropped if it only repeats `mark`, or is an arrow back."""

    def __init__(self, onward: Flow, mark: bytes) -> None:
        super().__init__(onward)
        self._mark: Final = mark

    def settle(self) -> bool:
        match = regex(_MARK).fullmatch(self.words().decode())
        if match is None:
            return len(self.words()) > 0 and self.holds_only(_ARROWS_AND_BRACKETS)
        return match.group(1).encode() == self._mark


@final
class Backlink(Hold):
    """The way from a note back to its references. It stays if it has words of its own."""

    def __init__(self, onward: Flow, notes: Notes) -> None:
        super().__init__(onward)
        self._notes: Final = notes
        self._mark: Final = notes.current_mark

    def put(self, operation: i64, operand: Operand) -> None:
        if self.holding and (operation == ops.NOTE or ops.has_words(operation)):
            self.release()
        super().put(operation, operand)

    def settle(self) -> bool:
        text = self.tape.all_text()
        # Most have only a caret or an arrow, which needs no pattern.
        if len(text) > 1 and text not in _ARROWS:
            for word in regex(_WORD).findall(text.decode().lower()):
                if word not in _BACKLINK_WORDS and not _is_counter(word):
                    return False
        self._notes.current_mark = self._mark
        return True


def _is_counter(word: str) -> bool:
    """Whether it may count references or notes, in letters or in Roman numerals."""
    # Two letters of Chinese or Korean, which come later in Unicode, are a word.
    return (len(word) <= 2 and word < "\u2000") or not word.strip("ivxl")


@final
class DeferredNotes(Hold):
    """Keeps notes until the end of a table or a paragraph, neither of which can hold one."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward)
        self._open_notes: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._open_notes:
            super().text(data, start, end)
        else:
            self.onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self.styles = number
        elif operation == ops.UNLINK:
            self.link = None
        if not self._open_notes:
            self.onward.mark(operation, number)
            return
        super().mark(operation, number)
        if operation == ops.NOTE_END and self.holding:
            self._open_notes -= 1
            self.onward.restore(self.styles, self.link)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LINK:
            self.link = operand
        elif operation == ops.NOTE and self.holding:
            self._open_notes += 1
            self.tape.restore(self.styles, self.link)
        if self._open_notes:
            super().put(operation, operand)
        else:
            self.onward.put(operation, operand)

    def release(self) -> None:
        super().release()
        self._open_notes = 0

    def finish(self) -> None:
        super().finish()
        self.onward.restore(self.styles, self.link)


@final
class Sidenote(Hold):
    """A note that stands where it is referred to, for a style sheet to move to the margin."""

    def __init__(self, onward: Flow, notes: Notes, identifier: bytes) -> None:
        super().__init__(onward)
        self._notes: Final = notes
        self._identifier: Final = identifier

    def settle(self) -> bool:
        notes = self._notes
        if not self.has_object and not len(self.words()):
            return False
        identifier = self._identifier
        if not notes.awaits(identifier):
            identifier, reference = notes.refer_to_sidenote()
            if reference is None or not notes.awaits(identifier):
                self.onward.say(b" ")
                self.release()
                self.onward.say(b" ")
                return True
            self.onward.put(ops.NOTE_REFERENCE, reference)
        label = notes.define(identifier)
        notes.current_mark = b""
        self.onward.put(ops.NOTE, label)
        self.release()
        self.onward.mark(ops.NOTE_END, 0)
        return True


def hold_sidenote(cursor: Cursor, element: Element, notes: Notes) -> bool:
    """Hold the current element as a note, to be defined after its block; return whether it is."""
    is_caption = cursor.parent().tag == tags.FIGURE
    if cursor.top.context & (IN_NOTE | IN_SIDENOTE) or is_caption or not cursor.can_hold():
        return False
    block = cursor.depth
    for index in range(cursor.depth - 1, max(cursor.depth - _TABLE_DEPTH, 0), -1):
        closing = cursor.frames[index].closing
        if ops.closes(closing) or (closing and block == cursor.depth):
            block = index
    if not isinstance(cursor.innermost_hold(), DeferredNotes):
        cursor.hold(DeferredNotes(cursor.flow), block - cursor.depth)
    cursor.hold(Sidenote(cursor.flow, notes, element.get(attributes.ID)))
    cursor.top.context |= IN_SIDENOTE
    return True


def hold_sidenote_mark(cursor: Cursor) -> None:
    if cursor.top.context & IN_SIDENOTE and cursor.can_hold():
        cursor.hold(Furniture(cursor.flow, _SIDENOTE_MARK))


def hold_reference(cursor: Cursor, element: Element, url: bytes, hints: i64, notes: Notes) -> bool:
    """Hold a link to `url`, which has a fragment, if it may be a footnote's mark."""
    # A mark at the very start of a note leads back from it.
    begins_note = cursor.top.context & IN_NOTE != 0 and len(notes.current_mark) > 0
    if begins_note or not _may_be_reference(cursor, element, url, hints):
        return False
    if isinstance(cursor.innermost_hold(), Backlink):
        return False
    if len(url) > _LONGEST_URL or not notes.is_own_page(url.partition(b"#")[0]):
        return False
    is_raised = hints & quirks.NOTE_REFERENCE != 0 or _is_epub_note(element)
    is_raised = is_raised or cursor.top.styles & ops.SUPERSCRIPT != 0
    cursor.hold(NoteReference(cursor.flow, notes, url, is_raised))
    return True


def _may_be_reference(cursor: Cursor, element: Element, url: bytes, hints: i64) -> bool:
    is_marked = hints & quirks.NOTE_REFERENCE != 0 or cursor.top.context & IN_NOTE_REFERENCE != 0
    if is_marked or _leads_to(url, quirks.NOTE_TARGETS) or _is_epub_note(element):
        return not _leads_to(url, quirks.BACKLINK_TARGETS)
    return False


def _leads_to(url: bytes, targets: tuple[bytes, ...]) -> bool:
    """Whether the fragment of `url` begins as one of `targets` does."""
    at = find(url, ord("#"), 0)
    return (
        at + 2 < len(url) and _TARGET_FILTER[_slot(url, at)] != 0 and url[at:].startswith(targets)
    )


def _slot(url: bytes, at: i64) -> i64:
    """The low five bits, which tell letters apart, of the two bytes after the `#` at `at`."""
    return (i64(url[at + 1]) & 31) << 5 | i64(url[at + 2]) & 31


# A Bloom filter, which spares nearly all links the comparison with each target.
_TARGET_SLOTS: Final = {_slot(each, 0) for each in quirks.NOTE_TARGETS + quirks.BACKLINK_TARGETS}
_TARGET_FILTER: Final = bytes([slot in _TARGET_SLOTS for slot in range(2**10)])


def _escaped(identifier: bytes) -> bytes:
    if not identifier.strip(_UNRESERVED):
        return identifier
    from urllib.parse import quote_from_bytes  # Few pages need it, and it is slow to import.

    return quote_from_bytes(identifier, ":").encode()


def _unescaped(fragment: bytes) -> bytes:
    if b"%" not in fragment:
        return fragment
    from urllib.parse import unquote_to_bytes

    return unquote_to_bytes(fragment)


def _is_epub_note(element: Element) -> bool:
    return element.find(b"epub:type") == b"noteref"


def is_note(element: Element, role: i64, notes: Notes) -> bool:
    is_whole = role == roles.BLOCK or role == roles.ITEM or role == roles.TABLE
    return is_whole and notes.awaits(element.get(attributes.ID))


def open_note(cursor: Cursor, element: Element, role: i64, notes: Notes) -> bool:
    """Open the current element as a note, if that is what it is."""
    if not roles.is_block(role) or not element.has(attributes.ID):
        return False
    identifier = element.get(attributes.ID)
    if not is_note(element, role, notes):
        notes.pass_by(identifier)
        return False
    cursor.top.context &= ~IN_HIDDEN
    if role == roles.ITEM:
        # The items that stay keep their numbers.
        cursor.open(ops.ITEM, ops.NO_NUMBER)
    elif role == roles.TABLE:
        cursor.top.context |= IN_NOTE_TABLE
    _begin(cursor, cursor.depth, notes.define(identifier))
    return True


def begin_at_anchor(cursor: Cursor, element: Element, role: i64, notes: Notes) -> bool:
    """Begin a note in the block around an element that is about to open, if it is an anchor."""
    is_literal = cursor.top.context & (IN_CODE_BLOCK | IN_FORMULA) != 0
    if is_literal or (not roles.is_phrase(role) and element.tag != tags.DT):
        return False
    identifier = element.get(attributes.ID)
    if element.tag == tags.A and not notes.awaits(identifier):
        identifier = element.find(b"name") or b""
    if not notes.awaits(identifier):
        return False
    block = _anchored_block(cursor)
    hold = cursor.innermost_hold()
    if not block or (hold is not None and hold.depth >= block):
        return False
    _begin(cursor, block, notes.define(identifier))
    return True


def hold_own_mark(cursor: Cursor, element: Element, hints: i64, notes: Notes) -> None:
    """Hold the current element of a note, if it may only repeat the note's mark or lead back."""
    if not cursor.can_hold() or isinstance(cursor.innermost_hold(), Backlink):
        return
    url = element.get(attributes.HREF)
    if hints & quirks.BACKLINK or _leads_to(url, quirks.BACKLINK_TARGETS):
        cursor.hold(Backlink(cursor.flow, notes))
        return
    is_mark = hints & quirks.NOTE_MARK != 0 or element.tag == tags.SUP
    address, has_fragment, _ = url.partition(b"#")
    if is_mark or (has_fragment and notes.is_own_page(address)):
        cursor.hold(OwnMark(cursor.flow, notes.current_mark))


def _anchored_block(cursor: Cursor) -> i64:
    """The index of the block that an anchor here would begin, or go on in after a note; else 0."""
    is_first = True
    for index in range(cursor.depth, max(cursor.depth - _ANCHOR_DEPTH, 0), -1):
        frame = cursor.frames[index]
        is_first &= frame.children == int(index < cursor.depth)
        if frame.closing == ops.NOTE_END:
            return index
        if frame.closing:
            is_plain = frame.closing == ops.BLOCK or frame.closing == ops.ITEM_END
            is_plain = is_plain and frame.tag != tags.BODY and not frame.item_level
            return index if is_plain and (is_first or frame.tag == tags.DL) else i64(0)
    return 0


def _begin(cursor: Cursor, block: i64, label: Operand) -> None:
    frame = cursor.frames[block]
    if frame.closing:
        cursor.flow.mark(frame.closing, frame.closing_number)
    if cursor.under_header:
        _move_out_of_table(cursor, block)
    cursor.flow.put(ops.NOTE, label)
    frame.closing = ops.NOTE_END
    frame.closing_number = 0
    for index in range(block, cursor.depth + 1):
        cursor.frames[index].context |= IN_NOTE


def _move_out_of_table(cursor: Cursor, block: i64) -> None:
    if isinstance(cursor.innermost_hold(), DeferredNotes) or not cursor.can_hold():
        return
    for index in range(block, max(block - _TABLE_DEPTH, 0), -1):
        if cursor.frames[index].closing == ops.TABLE_END:
            cursor.hold(DeferredNotes(cursor.flow), index - cursor.depth)
            return
