"""What the normaliser asks of Markdown, HTML and plain text, and the containers that it shows them.

A notation is told only of what is visible. Its blocks are never empty, its styles nest and hold no
space at their ends, and its text has no controls. It writes the containers of a block when that
block begins, so empty ones leave no trace.
"""

from typing import Final, final

from librt.strings import write_u64_le
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr, u64

from streamdown.base.meter import UNLIMITED
from streamdown.base.spans import character_end, write_byte
from streamdown.base.swar import ONES, first_lane, lanes_set, lanes_through, word_at
from streamdown.flow import ops
from streamdown.flow.settings import SPACE, STOP, Settings
from streamdown.flow.stage import Operand
from streamdown.write.output import GAP, NOTHING_HELD, Output, Wrapper

# A link, as one more style.
LINKED: Final = 1 << 8
# How much of a block may be held while its escapes, emphasis and line ends are undecided. Few
# paragraphs are longer, and one that is gets a few more escapes than it needs.
BUDGET: Final = 2**15
NO_TASK: Final = -1
# CommonMark allows an item's number nine digits.
_LARGEST_NUMBER: Final = 999_999_999


@final
@mypyc_attr(acyclic=True)
class Level:
    """One container. The object stays at its depth and is reused."""

    def __init__(self) -> None:
        # The operation that opened it, and its number. A list's is as it stands for its next item.
        self.kind: i64 = ops.QUOTE
        self.value: i64 = 0
        self.note: Operand | None = None
        self.flags: i64 = 0
        # Whether it is a list that stands around an item which has none.
        self.is_implied = False
        # Whether it is a list or lies in one, with no footnote between.
        self.is_listed = False
        self.in_item = False
        # An item has begun and its marker is still to be written.
        self.item_waits = False
        self.has_items = False
        self.task: i64 = NO_TASK
        self.number: i64 = 0
        self.jumps = False
        # The item that the last block written at this depth was in; these outlive the container.
        self.last_delimiter: i64 = 0
        self.last_number: i64 = 0
        self.prefix_end: i64 = 0

    def is_numbered(self) -> bool:
        return self.flags & ops.ORDERED != 0 and 0 <= self.number <= _LARGEST_NUMBER

    def carries_on(self, neighbour: i64) -> bool:
        """Whether the waiting item is simply the next after one with that delimiter."""
        is_numbered = self.is_numbered()
        if is_numbered != (neighbour == ord(".") or neighbour == ord(")")):
            return False
        if self.has_items:
            return not (is_numbered and self.jumps)
        follows = not is_numbered or self.number == self.last_number + 1
        return follows and self.flags & ops.CONTINUES != 0

    def set_written(self, delimiter: i64 = 0) -> None:
        """Record that its start is written, and with it any item that was waiting."""
        if self.item_waits:
            self.last_delimiter = delimiter or (ord(".") if self.is_numbered() else ord("-"))
            self.last_number = self.number
            self.item_waits = self.jumps = False
            self.has_items = True
        else:
            self.last_delimiter = 0


@final
class Nesting:
    """The open quotes, lists and footnotes, outermost first."""

    def __init__(self) -> None:
        self.levels = vec[Level]()
        self.depth: i64 = 0
        # How many levels the last block was in, and how many of those the next one shares.
        self.last_depth: i64 = 0
        self._shared: i64 = 0

    def restart(self) -> None:
        self.depth = self.last_depth = self._shared = 0
        self.levels = vec[Level]()

    def open(self, kind: i64, number: i64, note: Operand | None = None) -> None:
        if kind == ops.NOTE and self._awaits_item():
            # The footnote stands in for an item, so it belongs outside the one before.
            parent = self.innermost()
            parent.item_waits = parent.has_items = False
            parent.flags &= ~ops.CONTINUES
            self._shared = min(self._shared, self.depth - 1)
        is_listed = self.depth > 0 and kind != ops.NOTE and self.innermost().is_listed
        if self.depth == len(self.levels):
            self.levels = append(self.levels, Level())
        level = self.levels[self.depth]
        self.depth += 1
        level.kind = kind
        level.value = number
        level.note = note
        level.flags = ops.list_flags(number) if kind == ops.LIST else i64(0)
        level.is_listed = is_listed or kind == ops.LIST
        level.is_implied = level.in_item = level.item_waits = level.has_items = level.jumps = False

    def innermost(self) -> Level:
        return self.levels[self.depth - 1]

    def is_in(self, kind: i64) -> bool:
        return self.depth > 0 and self.innermost().kind == kind

    def close(self, closer: i64) -> None:
        if self.depth and ops.end_of(self.innermost().kind) == closer:
            self.leave()

    def leave(self) -> None:
        self.depth -= 1
        self._shared = min(self._shared, self.depth)

    def open_item(self, number: i64) -> None:
        if not self._awaits_item():
            self.open(ops.LIST, ops.CONTINUES)
            self.innermost().is_implied = True
        level = self.innermost()
        level.in_item = level.item_waits = True
        level.task = NO_TASK
        current = ops.list_at_item(level.value, number)
        level.number = ops.list_start(current)
        level.jumps |= level.flags & ops.REVERSED != 0 or current != level.value
        level.value = ops.list_after_item(current)
        self._shared = min(self._shared, self.depth - 1)

    def close_item(self) -> None:
        """The item stays shared, since what lies between items belongs to the one before."""
        if self.depth:
            self.innermost().in_item = False
            if self.innermost().is_implied:
                self.leave()

    def set_task(self, checked: i64) -> None:
        if self.depth:
            self.innermost().task = checked

    def first_unwritten(self) -> i64:
        """The index of the outermost level whose start the next block must write."""
        # A continuing list with no item of its own stands for the item that was last written there.
        while self.neighbour(self._shared):
            level = self.levels[self._shared]
            if level.item_waits or not level.flags & ops.CONTINUES:
                break
            self._shared += 1
        return self._shared

    def set_written(self) -> None:
        self._shared = self.last_depth = self.depth

    def neighbour(self, index: i64) -> i64:
        """The delimiter of the item that comes just before a list at this depth, or 0."""
        if index < self.depth and index < self.last_depth:
            level = self.levels[index]
            return level.last_delimiter if level.kind == ops.LIST else i64(0)
        return 0

    def is_next_item(self, index: i64) -> bool:
        """Whether an item waits at this depth, in the same list as the one before it."""
        neighbour = self.neighbour(index)
        if not neighbour or not self.levels[index].item_waits:
            return False
        return self.levels[index].has_items or self.levels[index].carries_on(neighbour)

    def _awaits_item(self) -> bool:
        return self.is_in(ops.LIST) and not self.innermost().in_item


class Notation:
    """One way of writing a normalised flow. A preview writes what a rule is given."""

    def __init__(self, settings: Settings, output: Output, is_preview: bool) -> None:
        self.settings: Final = settings
        self.output: Final = output
        self.buffer: Final = output.buffer
        self.is_preview: Final = is_preview
        # Whether it is the preview of only a part of a block, and where its output will stand.
        self.has_neighbours = False
        self.goes_to_heading_or_cell = False
        self.goes_to_link = False
        self.nesting: Final = Nesting()
        # Whether this is in a placed cell, which is a single line.
        self.in_cell = False
        self.wrapper: Final = Wrapper(output, settings.wrap, settings.is_markdown)
        # Whether the current block is wrapped.
        self.wraps = False

    def begin_block(self, heading: i64) -> bool:
        """Begin a paragraph, a heading of this level or a cell's text. May it keep an indent?"""
        raise NotImplementedError

    def end_block(self) -> None:
        raise NotImplementedError

    def run(self, data: bytes, i: i64, end: i64) -> i64:
        """Write the visible character at `i` and as many more as is simple; return their end."""
        raise NotImplementedError

    def space(self) -> None:
        write_byte(self.buffer, GAP if self.wraps else ord(" "))

    def blanks(self, blanks: bytes) -> None:
        """Write whitespace that is more than one plain space."""
        self.buffer.write(blanks)

    def spells_controls(self) -> bool:
        """Whether it has a `control`: a way to write DEL or a C1 control that no terminal obeys."""
        return False

    def control(self, code: i64) -> None:
        raise NotImplementedError

    def line_break(self, is_hard: bool) -> None:
        raise NotImplementedError

    def open_style(self, style: i64) -> None:
        raise NotImplementedError

    def close_style(self, style: i64) -> None:
        raise NotImplementedError

    def open_link(self, link: Operand) -> None:
        raise NotImplementedError

    def close_link(self, link: Operand) -> None:
        raise NotImplementedError

    def image(self, image: Operand) -> None:
        raise NotImplementedError

    def math(self, tex: bytes, is_display: bool) -> None:
        raise NotImplementedError

    def note_reference(self, note: Operand) -> None:
        raise NotImplementedError

    def anchors(self, tags: bytes) -> None:
        self.buffer.write(tags)

    def raw(self, raw: Operand) -> None:
        """Write a rule's answer inside a block."""
        self.buffer.write(raw.text)

    def is_block(self, raw: Operand) -> bool:
        """Whether a rule's answer can stand only by itself."""
        return False

    def raw_block(self, raw: Operand) -> None:
        raise NotImplementedError

    def rule(self) -> None:
        pass

    def code(self, code: bytes, language: bytes) -> None:
        """Write a code block, or the next part of a long one: whole lines, if it has any."""
        raise NotImplementedError

    def end_code(self) -> None:
        raise NotImplementedError

    def table(self, operation: i64, number: i64) -> None:
        raise NotImplementedError

    def for_html_table(self) -> "Notation | None":
        """Another notation, if it takes one to write a table that is `AS_HTML`."""
        return None

    def after_html_table(self, guest: "Notation") -> None:
        pass

    def undefined_notes(self) -> list[Operand]:
        """The footnotes that were cited, and must be defined for their references to render."""
        return []

    def close(self) -> None:
        self.buffer.append(ord("\n"))

    def restart(self) -> None:
        self.output.restart()
        self.nesting.restart()

    def preview(self) -> "Notation":
        raise NotImplementedError

    def as_raw(self, text: bytes) -> Operand:
        return Operand(text)

    def settle(self, is_complete: bool) -> None:
        """Decide all that is held of a block. If it is not complete, it goes on afterwards."""
        self.release(is_complete)

    def release(self, is_complete: bool) -> None:
        if self.wraps:
            self.wrapper.fold(is_complete)
            self.wraps = not is_complete
        else:
            self.output.held = NOTHING_HELD

    def begin_wrapping(self) -> None:
        """Wrap the paragraph whose first line is about to begin, if the options ask for that."""
        if self.settings.wrap and not self.is_preview:
            self.wraps = True
            self.output.hold()

    def room(self) -> i64:
        """How much more may be written before what is held has reached its budget."""
        held = self.output.held
        return UNLIMITED if held == NOTHING_HELD else held + BUDGET - len(self.buffer)

    def make_room(self) -> None:
        if self.room() <= 0:
            self.settle(False)

    def within_room(self, data: bytes, i: i64, end: i64) -> i64:
        """Where text from `i` on must stop. One character always fits."""
        if self.output.held == NOTHING_HELD:
            return end
        return character_end(data, min(i + max(self.room(), 1), end), end)

    def copy_run(self, data: bytes, start: i64, end: i64, kinds: vec[i64]) -> i64:
        """Copy up to the next byte that `kinds` stops at, less a last space; return the end."""
        buffer = self.buffer
        offset = len(buffer) - start
        # For each byte of a word, the bits that would stop it, besides those of its neighbour.
        stopping: u64 = ONES * STOP - STOP
        i = start
        while True:
            word = word_at(data, i)
            write_u64_le(buffer, word)
            lanes = lanes_through(word, kinds)
            stops = lanes & (lanes << 8 | stopping)
            if stops or i + 8 >= end:
                break
            stopping = lanes >> 56 | ONES * STOP
            i += 8
        i = min(i + first_lane(lanes_set(stops)), end) if stops else end
        if kinds[data[i - 1]] & SPACE:
            i -= 1
        buffer.truncate(offset + i)
        if self.wraps:
            self.wrapper.mark_gaps(i - start)
        return i
