"""Playing the winners back as a well-formed document, so that any sink can write them.

A start waits until something inside it wins. So a kept item brings its list, a kept cell its table,
and nothing else of either.
"""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from streamdown.article import log
from streamdown.article.winners import Winners
from streamdown.base.spans import character_end
from streamdown.html import visibility
from streamdown.html.element import Element
from streamdown.parse.sink import Sink

# How much of the log is played before the sink's output is taken.
_STEP: Final = 2**16


@final
class Replay:
    """Takes the windows of one document in order."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._element = Element()
        # The starts of the open elements that the sink has not been told of.
        self._waiting = vec[i64]()
        self._at: i64 = 0
        self._range: i64 = 0
        self._single: i64 = 0

    def step(self, winners: Winners) -> bool:
        """Play some more of a window; return False once all of it has been played."""
        window = winners.log
        at = self._at
        stop = character_end(window, min(at + _STEP, len(window)), len(window))
        while at < stop:
            end = log.after(window, at)
            if window[at] != log.MARK:
                end = min(end, stop)
                if self._in_block(winners.ranges, at):
                    self._open_waiting(window)
                    self._sink.text(window, at, end)
            elif log.kind_at(window, at) == log.END:
                if len(self._waiting):
                    self._waiting, _ = pop(self._waiting)
                else:
                    self._sink.end(log.tag_at(window, at))
            elif log.kind_at(window, at) == log.RETIRE:
                self._open_waiting(window)
                self._sink.retire(log.number_at(window, at))
            else:
                self._start(winners, at)
            at = end
        self._sink.checkpoint()
        self._at = at
        if at < len(window):
            return True
        self._open_waiting(window)
        self._at = self._range = self._single = 0
        return False

    def _in_block(self, ranges: vec[i64], at: i64) -> bool:
        while self._range < len(ranges) and ranges[self._range + 1] <= at:
            self._range += 2
        return self._range < len(ranges) and ranges[self._range] <= at

    def _start(self, winners: Winners, at: i64) -> None:
        self._waiting = append(self._waiting, at)
        if self._single < len(winners.elements) and winners.elements[self._single] == at:
            self._single += 1
            self._open_waiting(winners.log)
        elif self._in_block(winners.ranges, at):
            self._open_waiting(winners.log)

    def _open_waiting(self, window: bytes) -> None:
        for at in self._waiting:
            log.read_start(window, at, self._element)
            visibility.recall(self._element, log.kind_at(window, at) == log.HIDDEN)
            self._sink.start(self._element)
        while len(self._waiting):
            self._waiting, _ = pop(self._waiting)
