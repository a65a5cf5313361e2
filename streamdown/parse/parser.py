"""The parse stage as one piece: UTF-8 in, events out."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import character_end
from streamdown.decode.reader import Target
from streamdown.html.visibility import Visibility
from streamdown.parse.machine import Machine
from streamdown.parse.sink import Sink
from streamdown.parse.tokenizer import Tokenizer

# What grows between tags is judged at every multiple of this offset, wherever the input was cut.
CHECKPOINT: Final = 2**16


@final
class Parser(Target):
    """Takes what the decoder yields and drives a sink with it."""

    def __init__(self, sink: Sink, visibility: Visibility, meter: Meter) -> None:
        self._sink: Final = sink
        self._meter: Final = meter
        self._tokenizer: Final = Tokenizer(Machine(sink, visibility, meter), meter)
        self._offset: i64 = 0

    def write(self, data: bytes) -> None:
        size: i64 = len(data)
        start: i64 = 0
        while start < size:
            room = CHECKPOINT - self._offset % CHECKPOINT
            end = character_end(data, min(start + room, size), size)
            self._tokenizer.feed(data if end - start == size else data[start:end])
            self._offset += end - start
            if end - start >= room:
                self._meter.offset = self._offset
                self._meter.check_tag(self._tokenizer.unfinished())
                self._sink.checkpoint()
            start = end

    def replaced(self) -> None:
        self._meter.problem_at(self._offset, "invalid-bytes")

    def close(self) -> None:
        self._tokenizer.close()

    def restart(self) -> None:
        self._offset = 0
        self._tokenizer.restart()
