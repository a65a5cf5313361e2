"""The name of a language in a code block's toolbar, which belongs after the fence."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.hold import ShortHold
from streamdown.flow.stage import Flow, Operand
from streamdown.html import quirks
from streamdown.read.cursor import Cursor


def doubt_label(cursor: Cursor, ahead: i64) -> None:
    """What comes next may be a label, for code in the current element or the one `ahead` of it."""
    hold = cursor.innermost_hold()
    if isinstance(hold, Label):
        hold.holding = True
    elif cursor.can_hold():
        cursor.hold(Label(cursor.flow), ahead)


@final
class Label(ShortHold):
    """Holds what comes before a code block, and drops it if it only names the block's language."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward)
        self._code_has_begun = False
        self._language = b""

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._code_has_begun and start < end:
            self._judge()
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.CODE_BLOCK:
            self._code_has_begun = self.holding
        elif ops.is_structure(operation) and self.holding:
            self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LANGUAGE and self.holding:
            self._code_has_begun = True
            self._language = operand.text
        super().put(operation, operand)

    def release(self) -> None:
        super().release()
        self._code_has_begun = self.has_object = False
        self._language = b""

    def _judge(self) -> None:
        label = self.words().lower()
        if self._language:
            is_name = _usual_name(label) == _usual_name(self._language.lower())
        else:
            is_name = _usual_name(label) in quirks.LANGUAGES
        if is_name and not self.has_object:
            self.tape.play_all(WithoutText(self.onward))
            self.tape.clear()
            self.onward.put(ops.LANGUAGE, Operand(self._language or label))
        self.release()


def _usual_name(language: bytes) -> bytes:
    return quirks.LANGUAGE_ALIASES.get(language, language)


@final
class WithoutText(Flow):
    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward

    def mark(self, operation: i64, number: i64) -> None:
        self._onward.mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        self._onward.put(operation, operand)
