"""Something that is written only if nothing better follows it at once.

A formula's picture may come before the script with its TeX, a blurred stand-in before the
`<noscript>` with the real image, and a text for narrow screens before a fuller one for wide ones.
"""

from typing import final

from mypy_extensions import i64

from streamdown.base.spans import skip_spaces
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand
from streamdown.read.cursor import Cursor


@final
class Provisional(Hold):
    """Lets the flow through, except for what comes between `begin` and `end`."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward)
        self.holding = False
        self._collecting = False
        # Who made what is held, so that only the right successor withdraws it.
        self._kind: i64 = 0

    def begin(self, kind: i64) -> None:
        self.release()
        self.holding = self._collecting = True
        self._kind = kind

    def end(self) -> None:
        self._collecting = False

    def holds(self, kind: i64) -> bool:
        return self.holding and kind == self._kind

    def withdraw(self, kind: i64) -> None:
        if self.holds(kind):
            self.tape.clear()
            self.holding = False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self.holding and not self._collecting and skip_spaces(data, start, end) < end:
            self.release()
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and not self._collecting:
            self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self.holding and not self._collecting and operation != ops.ANCHOR:
            self.release()
        super().put(operation, operand)


def provisional(cursor: Cursor) -> Provisional:
    """The stage for the children of the current element."""
    hold = cursor.innermost_hold()
    if not isinstance(hold, Provisional):
        hold = Provisional(cursor.flow)
        cursor.hold(hold)
    return hold


def withdraw(cursor: Cursor, kind: i64) -> None:
    hold = cursor.innermost_hold()
    if isinstance(hold, Provisional):
        hold.withdraw(kind)
