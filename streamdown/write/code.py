"""Fenced code blocks, whose text is kept exactly.

The text is held so that the fence can be longer than any run in it. Past the budget it is written
in batches, and a line that would close the fence gets a new block under another one.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.spans import character_end, copy, find, skip_spaces
from streamdown.write.containers import Containers
from streamdown.write.output import Output

_BUDGET: Final = 2**16
# cmark takes any run of 255 as long enough to close a fence.
_LONGEST_FENCE: Final = 254


@final
class CodeBlock:
    """The code block that is being written, if any."""

    def __init__(self, output: Output, containers: Containers, fence: i64) -> None:
        self._output: Final = output
        self._containers: Final = containers
        self._preferred = fence
        self._held: Final = BytesWriter()
        self.language = b""
        self._fence: i64 = fence
        # 0 until the opening fence has been written.
        self._fence_length: i64 = 0
        self._in_line = False
        self._text_read: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        while start < end:
            stop = character_end(data, min(start + _BUDGET - len(self._held), end), end)
            copy(self._held, data, start, stop)
            self._text_read += stop - start
            start = stop
            if len(self._held) >= _BUDGET:
                self._write_batch(False)

    def end_line(self) -> None:
        """A block boundary: end the line, unless it is empty."""
        held = self._held
        if (held[len(held) - 1] != ord("\n")) if len(held) else self._in_line:
            self.text(b"\n", 0, 1)

    def finish(self) -> None:
        self._write_batch(True)
        if self._fence_length:
            self._close()
        self.language = b""
        self._text_read = 0

    def _write_batch(self, is_last: bool) -> None:
        code = self._held.getvalue()
        self._held.truncate(0)
        if 13 in code:
            code = code.replace(b"\r", b"\n")
        size: i64 = len(code)
        if not self._fence_length:
            if is_last and skip_blank(code, 0, size) == size:
                return
            self._open(code, 0, size)
        start: i64 = 0
        while start < size:
            end = find(code, ord("\n"), start)
            if end == size and start and not is_last:
                copy(self._held, code, start, size)
                return
            self._write_line(code, start, end)
            self._in_line = end == size
            start = end + 1

    def _write_line(self, code: bytes, start: i64, end: i64) -> None:
        if not self._in_line:
            if _leading_run(code, start, end, self._fence) >= self._fence_length:
                self._close()
                self._open(code, start, end)
            self._containers.new_line(start == end)
            self._output.check_size(self._text_read)
        copy(self._output.buffer, code, start, end)

    def _open(self, code: bytes, start: i64, end: i64) -> None:
        self._fence = self._preferred
        longest = _longest_run(code, start, end, self._fence)
        if longest >= _LONGEST_FENCE:
            self._fence = ord("~") if self._preferred == ord("`") else ord("`")
            longest = _longest_run(code, start, end, self._fence)
        self._fence_length = min(max(longest + 1, 3), _LONGEST_FENCE)
        self._containers.begin_block(False)
        self._output.repeat(self._fence, self._fence_length)
        self._output.buffer.write(self.language)

    def _close(self) -> None:
        self._containers.new_line()
        self._output.repeat(self._fence, self._fence_length)
        self._fence_length = 0
        self._in_line = False


def _leading_run(code: bytes, start: i64, end: i64, fence: i64) -> i64:
    start = skip_spaces(code, start, end)
    i = start
    while i < end and code[i] == fence:
        i += 1
    return i - start


def _longest_run(code: bytes, start: i64, end: i64, fence: i64) -> i64:
    """The longest run of `fence` that begins a line."""
    longest: i64 = 0
    while start < end:
        stop = find(code, ord("\n"), start)
        longest = max(longest, _leading_run(code, start, stop, fence))
        start = stop + 1
    return longest
