"""The buffer that output passes through: what is settled, what is held, and where lines end."""

from typing import Final, final
from unicodedata import east_asian_width

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import (
    character_end,
    copy,
    is_continuation,
    is_digit,
    is_letter,
    write_byte,
)

NOTHING_HELD: Final = -1
# Stands, while it is held, for a space where a line may end. Text has no form feeds of its own.
GAP: Final = 0x0C
_GAP_TO_SPACE: Final = bytes.maketrans(bytes([GAP]), b" ")
# Escaping looks one character back, even when that has been handed over.
_CONTEXT: Final = 4
# How much of an unfinished line stays held for wrapping. It must be well within any budget.
_LONGEST_LINE: Final = 4096


@final
class Output:
    """Bytes before `held` are settled. Those from there on may still be edited."""

    def __init__(self, meter: Meter) -> None:
        self.buffer: Final = BytesWriter()
        self.held: i64 = NOTHING_HELD
        self.meter: Final = meter
        # The size of the open code block, which the meter has not seen a tag after.
        self.text_read: i64 = 0
        self._taken: i64 = 0
        self._dropped: i64 = 0

    def restart(self) -> None:
        self.buffer.truncate(0)
        self._taken = self._dropped = 0

    def size(self) -> i64:
        """How much has been written in all."""
        return self._dropped + len(self.buffer)

    def check_size(self) -> None:
        self.meter.check_output(self.size(), self.text_read)

    def last_byte(self, back: i64 = 1) -> i64:
        """A line end stands for what comes before the start."""
        size: i64 = len(self.buffer)
        return i64(self.buffer[size - back]) if size >= back else i64(ord("\n"))

    def hold(self, back: i64 = 0) -> i64:
        """Hold what is written from `back` bytes ago; return that position, counted from `held`."""
        if self.held == NOTHING_HELD:
            self.held = len(self.buffer) - back
        return len(self.buffer) - back - self.held

    def cut_from(self, position: i64) -> bytes:
        """Remove and return the end of the buffer, to be written again with changes."""
        buffer = self.buffer
        tail = BytesWriter()
        for i in range(position, len(buffer)):
            tail.append(buffer[i])
        buffer.truncate(position)
        return tail.getvalue()

    def repeat(self, byte: i64, count: i64) -> None:
        while count > 0:
            write_byte(self.buffer, byte)
            count -= 1

    def write_number(self, number: i64) -> None:
        if number >= 10:
            self.write_number(number // 10)
        write_byte(self.buffer, ord("0") + number % 10)

    def take(self) -> str:
        end = i64(len(self.buffer)) if self.held == NOTHING_HELD else self.held
        if end == self._taken:
            return ""
        written = self.buffer.getvalue()
        settled = written[self._taken : end]
        dropped = max(end - _CONTEXT, 0)
        self.buffer.truncate(0)
        copy(self.buffer, written, dropped, len(written))
        self._dropped += dropped
        self._taken = end - dropped
        if self.held != NOTHING_HELD:
            self.held -= dropped
        return settled.decode()


@final
class Wrapper:
    """Turns each `GAP` of a held paragraph into a space or the end of a line."""

    def __init__(self, output: Output, width: i64, is_markdown: bool) -> None:
        self._output: Final = output
        self._width: Final = width
        self._is_markdown: Final = is_markdown
        # What the paragraph's later lines begin with.
        self.prefix = b""
        # The column at which what is held begins.
        self._column: i64 = 0

    def mark_gaps(self, count: i64) -> None:
        """Let a line end at any space among the last `count` bytes."""
        buffer = self._output.buffer
        for i in range(len(buffer) - count, len(buffer)):
            if buffer[i] == ord(" "):
                buffer[i] = GAP

    def fold(self, is_complete: bool) -> None:
        """Wrap what is held. If the paragraph is not complete, its last gap stays undecided."""
        output = self._output
        held = output.cut_from(output.held)
        size: i64 = len(held)
        indent: i64 = len(self.prefix)
        column = self._column
        done: i64 = 0
        # The last gap of the current line at which it may end, or -1, and that gap's column.
        gap: i64 = -1
        gap_column: i64 = 0
        for i in range(size):
            byte: i64 = held[i]
            if byte == ord("\n"):
                column = 0
                gap = -1
                continue
            if byte == GAP and indent < self._width and self._may_end_line(held, i):
                gap = i
                gap_column = column
            column += i64(1) if byte < 0x80 else _columns(held, i)
            if column > self._width and gap >= 0 and byte != GAP:
                self._write(held, done, gap)
                output.buffer.append(ord("\n"))
                output.buffer.write(self.prefix)
                output.check_size()
                column += indent - gap_column - 1
                done = gap + 1
                gap = -1
        is_undecided = not is_complete and gap >= 0 and size - gap < _LONGEST_LINE
        end = gap if is_undecided else size
        self._write(held, done, end)
        output.held = i64(NOTHING_HELD) if is_complete else len(output.buffer)
        copy(output.buffer, held, end, size)
        self._column = 0 if is_complete else gap_column if is_undecided else column
        if is_complete:
            self.prefix = b""

    def _write(self, held: bytes, start: i64, end: i64) -> None:
        self._output.buffer.write(held[start:end].translate(_GAP_TO_SPACE))

    def _may_end_line(self, held: bytes, gap: i64) -> bool:
        if not self._is_markdown:
            return True
        before = i64(held[gap - 1]) if gap else self._output.last_byte()
        return before != ord("\\") and before > ord(" ") and not _is_marker(held, gap + 1)


def _is_marker(held: bytes, start: i64) -> bool:
    """Whether the word at `start` might be syntax at the start of a line of Markdown."""
    size: i64 = len(held)
    if start < size and (is_letter(held[start]) or held[start] >= 0x80):
        return False
    if start == size or held[start] in b"#>{ " or held.startswith(b"~~~", start):
        return True
    end = start
    while end < size and is_digit(held[end]):
        end += 1
    if end == start:
        while end < size and held[end] in b"-+*_=|:~":
            end += 1
    elif end < size and held[end] in b".)":
        end += 1
    else:
        return end == size
    return end == size or held[end] <= ord(" ")


def _columns(held: bytes, i: i64) -> i64:
    """How wide a terminal shows the character that begins at `i`; 0 if none begins there."""
    if is_continuation(held[i]):
        return 0
    # No character before U+1000 is wide, nor is general punctuation, such as quotes and dashes.
    if held[i] <= 0xE0 or (held[i] == 0xE2 and held[i + 1] <= 0x81):
        return 1
    character = held[i : character_end(held, i + 1, len(held))].decode()
    return 2 if east_asian_width(character) in "WF" else 1
