"""The buffer that output passes through, and the line between what is settled and what is held."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import copy, write_byte

NOTHING_HELD: Final = -1
# Escaping looks one character back, even when that has been handed over.
_CONTEXT: Final = 4


@final
class Output:
    """Bytes before `held` are settled. Those from there on may still be edited."""

    def __init__(self, meter: Meter) -> None:
        self.buffer: Final = BytesWriter()
        self.held: i64 = NOTHING_HELD
        # Whether this is inside a table, where a pipe or a newline would end the cell.
        self.in_cell = False
        self._meter: Final = meter
        self._taken: i64 = 0
        self._dropped: i64 = 0

    def restart(self) -> None:
        self.buffer.truncate(0)
        self._taken = self._dropped = 0

    def size(self) -> i64:
        """How much has been written in all."""
        return self._dropped + len(self.buffer)

    def check_size(self, text_read: i64 = 0) -> None:
        self._meter.check_output(self.size(), text_read)

    def hold(self) -> i64:
        """Hold what is written from here on; return the current position, counted from `held`."""
        if self.held == NOTHING_HELD:
            self.held = len(self.buffer)
        return len(self.buffer) - self.held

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
