"""Headings that have no heading tag: by `role`, or with `infer_headings` by being wholly bold."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.spans import integer
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand

_LEVEL: Final = 2
_LONGEST: Final = 150


@final
class ClaimedHeading(Hold):
    """An element with `role=heading`. Some sites give that to whole posts, which stay prose."""

    def __init__(self, onward: Flow, aria_level: bytes) -> None:
        super().__init__(onward)
        self._level: Final = min(max(integer(aria_level, 0, len(aria_level), _LEVEL), 1), 6)

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and ops.ends_block(operation) and operation != ops.BLOCK:
            self.release()
        super().mark(operation, number)

    def settle(self) -> bool:
        if not 0 < len(self.words().decode()) <= _LONGEST:
            return False
        self.onward.mark(ops.HEADING, self._level)
        self.release()
        self.onward.mark(ops.HEADING_END, 0)
        return True


@final
class WithoutBold(Flow):
    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        self._onward.mark(operation, number & ~ops.STRONG if operation == ops.STYLE else number)

    def put(self, operation: i64, operand: Operand) -> None:
        self._onward.put(operation, operand)


@final
class HeadingFinder(Hold):
    """Holds each paragraph outside lists, quotes and tables for as long as it might be one."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward)
        self._style: i64 = 0
        self._first_style: i64 = 0
        self._nesting: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self.holding and not self._style & ops.STRONG and skip_blank(data, start, end) < end:
            self.release()
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self._style = number
        if not ops.ends_block(operation):
            super().mark(operation, number)
            return
        self.finish()
        self.onward.mark(operation, number)
        if ops.is_structure(operation):
            self._nesting = max(self._nesting + (-1 if ops.closes(operation) else 1), 0)
        self.holding = self._nesting == 0
        self.has_object = False
        self._first_style = self._style

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.NOTE:
            self.mark(ops.BLOCK, 0)
            self._nesting += 1
            self.holding = False
        super().put(operation, operand)

    def settle(self) -> bool:
        words = self.words().decode()
        if self.has_object or not 0 < len(words) <= _LONGEST:
            return False
        title = WithoutBold(self.onward)
        title.mark(ops.HEADING, _LEVEL)
        title.mark(ops.STYLE, self._first_style)
        self.tape.play_all(title)
        self.tape.clear()
        title.mark(ops.HEADING_END, 0)
        self.onward.mark(ops.STYLE, self._style)
        return True
