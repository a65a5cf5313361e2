"""Headings that have no heading tag: by `role`, or with `infer_headings` by being wholly bold."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.markdown import flow
from streamdown.markdown.characters import skip_blank
from streamdown.markdown.flow import Flow, Piece
from streamdown.markdown.hold import Hold
from streamdown.parse.spans import integer

_LEVEL: Final = 2
_LONGEST: Final = 150


@final
class ClaimedHeading(Hold):
    """An element with `role=heading`. Some sites give that to whole posts, which stay prose."""

    def __init__(self, onward: Flow, aria_level: bytes) -> None:
        super().__init__(onward)
        self._level: Final = min(max(integer(aria_level, 0, len(aria_level), _LEVEL), 1), 6)

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and operation > flow.BLOCK:
            self.release()
        super().mark(operation, number)

    def settle(self) -> bool:
        if not 0 < len(self.words().decode()) <= _LONGEST:
            return False
        self.onward.mark(flow.HEADING, self._level)
        self.release()
        self.onward.mark(flow.HEADING_END, 0)
        return True


@final
class WithoutBold(Flow):
    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        self._onward.mark(operation, number & ~flow.STRONG if operation == flow.STYLE else number)

    def put(self, operation: i64, piece: Piece) -> None:
        self._onward.put(operation, piece)


@final
class HeadingFinder(Hold):
    """Holds each paragraph outside lists, quotes and tables for as long as it might be one."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward)
        self._style: i64 = 0
        self._first_style: i64 = 0
        self._nesting: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self.holding and not self._style & flow.STRONG and skip_blank(data, start, end) < end:
            self.release()
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == flow.STYLE:
            self._style = number
        if operation < flow.BLOCK:
            super().mark(operation, number)
            return
        self.finish()
        self.onward.mark(operation, number)
        if operation >= flow.HEADING:
            self._nesting = max(self._nesting + (-1 if operation & 1 else 1), 0)
        self.holding = self._nesting == 0
        self.has_object = False
        self._first_style = self._style

    def put(self, operation: i64, piece: Piece) -> None:
        if operation == flow.NOTE:
            self.mark(flow.BLOCK, 0)
            self._nesting += 1
            self.holding = False
        super().put(operation, piece)

    def settle(self) -> bool:
        words = self.words().decode()
        if self.has_object or not 0 < len(words) <= _LONGEST:
            return False
        title = WithoutBold(self.onward)
        title.mark(flow.HEADING, _LEVEL)
        title.mark(flow.STYLE, self._first_style)
        self.tape.play_all(title)
        self.tape.clear()
        title.mark(flow.HEADING_END, 0)
        self.onward.mark(flow.STYLE, self._style)
        return True
