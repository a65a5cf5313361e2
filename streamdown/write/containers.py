"""Quotes, lists and footnotes: the markers and indents at the start of each line.

Nothing is written for a container until a block inside it is, so empty ones leave no trace.
"""

from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.spans import write_byte
from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.write.citations import Citations
from streamdown.write.output import Output

_LARGEST_NUMBER: Final = 999_999_999
_NOTE_INDENT: Final = 4
CALLOUT_NAMES: Final = {
    ops.CALLOUT_NOTE: b"Note",
    ops.CALLOUT_TIP: b"Tip",
    ops.CALLOUT_IMPORTANT: b"Important",
    ops.CALLOUT_WARNING: b"Warning",
    ops.CALLOUT_CAUTION: b"Caution",
}


@final
@mypyc_attr(acyclic=True)
class Container:
    """One level of nesting. The object stays at its depth and is reused."""

    def __init__(self) -> None:
        self.kind: i64 = ops.QUOTE
        self.flags: i64 = 0
        self.callout: i64 = 0
        self.note: Operand | None = None
        self.is_implied = False
        self.in_item = False
        # An item has begun and its marker is still to be written.
        self.item_waits = False
        self.has_items = False
        self.task: i64 = -1
        self.number: i64 = 0
        # The list as it stands for its next item.
        self.counter: i64 = 0
        self.jumps = False
        # What the last block written at this depth was in; these outlive the container.
        self.last_delimiter: i64 = 0
        self.last_number: i64 = 0
        self.prefix_end: i64 = 0


@final
class Containers:
    """The open containers, outermost first."""

    def __init__(self, output: Output, citations: Citations, bullet: i64) -> None:
        self._output: Final = output
        self._citations: Final = citations
        self._bullet = bullet
        self._levels = vec[Container]()
        self.depth: i64 = 0
        # How many levels the last block was in, and how many of those the next one shares.
        self._last_depth: i64 = 0
        self._shared: i64 = 0
        self._prefix: Final = BytesWriter()
        self._after_paragraph = False
        # Whether the latest block began on the line of a marker.
        self.on_marker_line = False

    def restart(self) -> None:
        self.depth = self._last_depth = self._shared = 0
        self._levels = vec[Container]()
        self._prefix.truncate(0)
        self._after_paragraph = self.on_marker_line = False

    def open(self, kind: i64, number: i64, note: Operand | None = None) -> None:
        if kind == ops.NOTE and self._awaits_item():
            # The footnote stands in for an item, so it belongs outside the one before.
            parent = self._levels[self.depth - 1]
            parent.item_waits = parent.has_items = False
            parent.flags &= ~ops.CONTINUES
            self._shared = min(self._shared, self.depth - 1)
        if self.depth == len(self._levels):
            self._levels = append(self._levels, Container())
        level = self._levels[self.depth]
        self.depth += 1
        level.kind = kind
        level.note = note
        level.flags = ops.list_flags(number) if kind == ops.LIST else i64(0)
        level.callout = number if kind == ops.QUOTE else i64(0)
        level.counter = number
        level.is_implied = level.in_item = level.item_waits = level.has_items = level.jumps = False

    def close(self, closer: i64) -> None:
        if self.depth and ops.end_of(self._levels[self.depth - 1].kind) == closer:
            self.depth -= 1
            self._shared = min(self._shared, self.depth)

    def open_item(self, number: i64) -> None:
        if not self._awaits_item():
            self.open(ops.LIST, ops.CONTINUES)
            self._levels[self.depth - 1].is_implied = True
        level = self._levels[self.depth - 1]
        level.in_item = level.item_waits = True
        level.task = -1
        current = ops.list_at_item(level.counter, number)
        level.number = ops.list_start(current)
        level.jumps |= level.flags & ops.REVERSED != 0 or current != level.counter
        level.counter = ops.list_after_item(current)
        self._shared = min(self._shared, self.depth - 1)

    def close_item(self) -> None:
        """The item's indent stays, since what lies between items belongs to the one before."""
        if self.depth:
            self._levels[self.depth - 1].in_item = False
            if self._levels[self.depth - 1].is_implied:
                self.close(ops.LIST_END)

    def set_task(self, checked: i64) -> None:
        if self.depth:
            self._levels[self.depth - 1].task = checked

    def begin_block(self, is_paragraph: bool) -> None:
        """End the previous block, and write the start of this one's first line."""
        self.on_marker_line = False
        if self.depth or self._last_depth:
            self._begin_nested(is_paragraph)
        elif self._output.size():
            self._output.repeat(ord("\n"), 2)
        self._after_paragraph = is_paragraph
        self._output.check_size()

    def new_line(self, is_blank: bool = False) -> None:
        """Begin another line of the same block."""
        buffer = self._output.buffer
        buffer.append(ord("\n"))
        prefix = self._prefix
        end: i64 = len(prefix)
        while is_blank and end and prefix[end - 1] == ord(" "):
            end -= 1
        for i in range(end):
            buffer.append(prefix[i])

    def _awaits_item(self) -> bool:
        if self.depth == 0:
            return False
        level = self._levels[self.depth - 1]
        return level.kind == ops.LIST and not level.in_item

    def _begin_nested(self, is_paragraph: bool) -> None:
        # A continuing list with no item of its own stands for the item that was last written there.
        while self._neighbour(self._shared) and not self._levels[self._shared].item_waits:
            if not self._levels[self._shared].flags & ops.CONTINUES:
                break
            self._shared += 1
        shared = self._shared
        self._prefix.truncate(self._levels[shared - 1].prefix_end if shared else i64(0))
        if self._output.size():
            if not self._is_tight(shared, self._neighbour(shared)):
                self.new_line(True)
            self.new_line()
        above, number_above = self._marker_above(shared)
        for index in range(shared, self.depth):
            level = self._levels[index]
            level.last_number = number_above
            self._write_marker(level, i64(0) if self.on_marker_line else above, is_paragraph)
            level.prefix_end = len(self._prefix)
        self._shared = self._last_depth = self.depth

    def _neighbour(self, index: i64) -> i64:
        """The delimiter of the item that comes just before a list at this depth, or 0."""
        if index < self.depth and index < self._last_depth:
            level = self._levels[index]
            return level.last_delimiter if level.kind == ops.LIST else i64(0)
        return 0

    def _marker_above(self, shared: i64) -> tuple[i64, i64]:
        """The same, with its number, for a renderer, which cannot see a list that has no item."""
        for index in range(shared, self._last_depth):
            level = self._levels[index]
            if level.prefix_end > len(self._prefix):
                return level.last_delimiter, level.last_number
        return 0, 0

    def _is_tight(self, index: i64, neighbour: i64) -> bool:
        if index == self.depth or not self._levels[index].item_waits:
            return False
        level = self._levels[index]
        if neighbour:
            return self._carries_on(level, neighbour)
        in_item = index > 0 and self._levels[index - 1].last_delimiter != 0
        may_interrupt = not level.flags & ops.ORDERED or level.number == 1
        return in_item and may_interrupt and self._after_paragraph and self._last_depth == index

    def _carries_on(self, level: Container, neighbour: i64) -> bool:
        """Whether a renderer may take the waiting item as the next of the list before it."""
        is_numbered = _is_numbered(level)
        if is_numbered != (neighbour == ord(".") or neighbour == ord(")")):
            return False
        if level.has_items:
            return not (is_numbered and level.jumps)
        follows = not is_numbered or level.number == level.last_number + 1
        return follows and level.flags & ops.CONTINUES != 0

    def _write_marker(self, level: Container, neighbour: i64, is_paragraph: bool) -> None:
        buffer = self._output.buffer
        start: i64 = len(buffer)
        if level.kind == ops.QUOTE:
            buffer.write(b"> ")
            self._prefix.write(b"> ")
            if level.callout:
                buffer.write(b"[!" + CALLOUT_NAMES[level.callout].upper() + b"]")
                # Not every block can interrupt the paragraph that the name begins.
                if not is_paragraph or level is not self._levels[self.depth - 1]:
                    self.new_line(True)
                self.new_line()
        elif level.note is not None:
            buffer.write(b"[^" + level.note.text + b"]: ")
            self._citations.record(ops.NOTE, level.note)
            self._indent(_NOTE_INDENT)
        if not level.item_waits:
            level.last_delimiter = 0
            self.on_marker_line |= len(buffer) > start
            return
        is_numbered = _is_numbered(level)
        delimiter = i64(ord(".")) if is_numbered else self._bullet
        if neighbour and self._carries_on(level, neighbour):
            delimiter = neighbour
        elif neighbour == delimiter:
            # Only another delimiter keeps two lists apart, or lets the numbers jump.
            delimiter = ord(")") if is_numbered else ord("*") if delimiter == ord("-") else ord("-")
        if is_numbered:
            self._output.write_number(level.number)
        write_byte(buffer, delimiter)
        buffer.append(ord(" "))
        self._indent(len(buffer) - start)
        if is_paragraph and level is self._levels[self.depth - 1]:
            if level.task >= 0:
                buffer.write(b"[x] " if level.task else b"[ ] ")
            if level.flags & ops.ORDERED and not is_numbered:
                buffer.write(b"%d\\. " % level.number)
        level.last_delimiter = delimiter
        level.last_number = level.number
        level.item_waits = level.jumps = False
        level.has_items = self.on_marker_line = True

    def _indent(self, width: i64) -> None:
        while width:
            self._prefix.append(ord(" "))
            width -= 1


def _is_numbered(level: Container) -> bool:
    return level.flags & ops.ORDERED != 0 and 0 <= level.number <= _LARGEST_NUMBER
