"""The standard's list of active formatting elements: `<b>` that outlives the `<p>` it began in."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.meter import Meter
from streamdown.html import traits
from streamdown.html.element import Element
from streamdown.parse.stack import Stack

# The standard keeps three elements with equal attributes. Counting by name alone bounds the list.
_MOST_ALIKE: Final = 3
# Reopening reads a tag again, so it gets a budget, in bytes, that grows with the input.
_FREE_REOPENING: Final = 2**20
_REOPENING_PER_BYTE: Final = 8


@final
@mypyc_attr(acyclic=True)
class Entry:
    """A formatting element, the source of its attributes, and the frame that it last had."""

    def __init__(self) -> None:
        self.tag: i64 = 0
        self.data = b""
        self.start: i64 = 0
        self.end: i64 = 0
        self.index: i64 = 0
        self.serial: i64 = 0


@final
class ActiveFormatting:
    """The entries, oldest first. Those made outside the innermost table cell are out of reach."""

    def __init__(self, stack: Stack, meter: Meter, literal: bool) -> None:
        self._stack: Final = stack
        self._literal = literal
        self._meter: Final = meter
        self._entries = vec[Entry]()
        self._reread: Final = Element()
        self.size: i64 = 0
        self._reopened: i64 = 0

    def restart(self) -> None:
        self._entries = vec[Entry]()
        self._reread.restart()
        self.size = self._reopened = 0

    def add(self, element: Element) -> None:
        """Remember the element that has just been opened."""
        alike: i64 = 0
        position = self.size - 1
        while self._in_reach(position):
            other = self._entries[position]
            if other.tag == element.tag and (not self._literal or _same_source(other, element)):
                alike += 1
                if alike == _MOST_ALIKE:
                    self.remove(position)
            position -= 1
        if self.size == len(self._entries):
            self._entries = append(self._entries, Entry())
        entry = self._entries[self.size]
        self.size += 1
        entry.tag = element.tag
        entry.data = element.data
        entry.start = element.start
        entry.end = element.end
        entry.index = self._stack.size
        entry.serial = self._stack.top.serial
        self._meter.charge(element.end - element.start)

    def find(self, tag: i64) -> i64:
        """The position of the latest entry for `tag`, or -1."""
        position = self.size - 1
        while self._in_reach(position):
            if self._entries[position].tag == tag:
                return position
            position -= 1
        return -1

    def close_top(self) -> bool:
        """Close the top element if it is the latest entry, as it is in well-formed markup."""
        if self.size == 0 or self._entries[self.size - 1].serial != self._stack.top.serial:
            return False
        self.remove(self.size - 1)
        self._stack.pop()
        return True

    def index_of(self, position: i64) -> i64:
        """Where an entry's element is on the stack, or 0 if it is not open."""
        entry = self._entries[position]
        stack = self._stack
        if entry.index <= stack.size and stack.frames[entry.index].serial == entry.serial:
            return entry.index
        return 0

    def remove(self, position: i64) -> None:
        entry = self._entries[position]
        self._meter.refund(entry.end - entry.start)
        entry.data = b""
        self.size -= 1
        for i in range(position, self.size):
            self._entries[i] = self._entries[i + 1]
            self._entries[i + 1] = entry

    def forget_since(self, serial: i64) -> None:
        """Drop what was opened inside an element that formatting does not carry out of."""
        while self.size and self._entries[self.size - 1].serial > serial:
            self.remove(self.size - 1)

    def are_open(self) -> bool:
        """Whether there is plainly nothing to `reconstruct`."""
        return self.size == 0 or self.index_of(self.size - 1) != 0

    def reconstruct(self) -> None:
        """Reopen the elements that were closed only because a block around them was."""
        first = self.size
        while first and not self.index_of(first - 1) and self._in_reach(first - 1):
            first -= 1
        while first < self.size:
            entry = self._entries[first]
            self._reopened += entry.end - entry.start + 4
            budget = _FREE_REOPENING + _REOPENING_PER_BYTE * self._meter.offset
            if self._reopened > budget and not self._literal:
                self._meter.problem("formatting-dropped", traits.NAMES[entry.tag])
                self.remove(first)
                continue
            self._reread.imply(entry.tag)
            if entry.end > entry.start:
                self._reread.read_attributes(entry.data, entry.start)
            self._stack.push(self._reread, traits.TRAITS[entry.tag])
            entry.index = self._stack.size
            entry.serial = self._stack.top.serial
            first += 1

    def _in_reach(self, position: i64) -> bool:
        return position >= 0 and self._entries[position].serial > self._stack.top.marker_serial


def _same_source(one: Entry, other: Element) -> bool:
    return one.data[one.start : one.end] == other.data[other.start : other.end]
