"""Footnotes. A note becomes a definition only if a reference to it has gone before."""

import re
from typing import Final, final
from urllib.parse import quote_from_bytes

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.hold import Hold, ShortHold
from streamdown.flow.stage import Flow, Operand
from streamdown.html import quirks

_MARK: Final = re.compile(r"[\[(]?\s*(?:(?:note|nb|n) )?(\w{1,8}|[*†‡§¶]{1,3})(?::\d+)?\s*[\]).]?")
_ARROWS_AND_BRACKETS: Final = "[]↩↵↑⤴^\ufe0e\ufe0f "
# Past this many, references stay links, so that memory stays flat.
_MOST_NOTES: Final = 20_000
_LONGEST_ID: Final = 200
_ALL_IDS: Final = 2**20


@final
class Notes:
    """The labels of the notes that have been referred to, by the id of each."""

    def __init__(self) -> None:
        self._labels: dict[bytes, Operand] = {}
        self._used: set[bytes] = set()
        self._defined: set[bytes] = set()
        # The notes that came before any reference to them, and so are ordinary text.
        self._passed: set[bytes] = set()
        self._size: i64 = 0
        self.awaited: i64 = 0
        # What the references to the open note read, until the note has shown some text.
        self.current_mark = b""

    def refer(self, identifier: bytes, mark: bytes) -> Operand | None:
        """The label for a reference that reads `mark`, if it can have one."""
        if identifier in self._labels:
            # Different marks that share a target point at a list of notes, not at one.
            return self._labels[identifier] if mark == self._labels[identifier].title else None
        has_room = len(self._labels) < _MOST_NOTES and len(identifier) <= _LONGEST_ID
        if not has_room or self._size > _ALL_IDS or identifier in self._passed:
            return None
        self._size += len(identifier)
        name = mark
        if not mark.isalnum() or mark.lower() in self._used:
            name = b"note-%d" % (len(self._labels) + 1)
        target = b"#" + quote_from_bytes(identifier, ":").encode()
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

    def __init__(self, onward: Flow, notes: Notes, identifier: bytes, is_raised: bool) -> None:
        super().__init__(onward)
        self._notes: Final = notes
        self._identifier: Final = identifier
        self._is_raised = is_raised

    def mark(self, operation: i64, number: i64) -> None:
        self._is_raised |= operation == ops.STYLE and number & ops.SUPERSCRIPT != 0
        super().mark(operation, number)

    def settle(self) -> bool:
        words = self.words().decode()
        match = _MARK.fullmatch(words)
        if match is None or not (self._is_raised or words[0] == "["):
            return False
        label = self._notes.refer(self._identifier, match.group(1).encode())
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
        match = _MARK.fullmatch(self.words().decode())
        if match is None:
            return len(self.words()) > 0 and self.holds_only(_ARROWS_AND_BRACKETS)
        return match.group(1).encode() == self._mark


@final
class TableNotes(Hold):
    """Keeps the notes in a table until its end, since a cell cannot hold a definition."""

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
