"""A stretch of flow, recorded so that it can be played once its meaning is known."""

from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.spans import copy
from streamdown.flow.stage import Flow, Operand

_TEXT: Final = 0
_NO_OPERAND: Final = -1
OPERATION_COST: Final = 16
# Most tapes hold a few operations, and growing costs more than recording them.
_FIRST_WORDS: Final = vec[i64]([0] * 24)


@final
class Tape(Flow):
    """Two words an operation: its code and number, then its operand or where its text ends."""

    def __init__(self) -> None:
        self._words = _FIRST_WORDS[:]
        self._length: i64 = 0
        self._operands: list[Operand] = []
        self._text: Final = BytesWriter()
        self._frozen_text = b""
        self._ends_in_text = False
        # What is held, counted so that the cuts in the text make no difference.
        self.size: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if not self._ends_in_text:
            self._add(self.text_size() << 8 | _TEXT, 0)
            self._ends_in_text = True
        copy(self._text, data, start, end)
        self._words[self._length - 1] = self.text_size()
        self.size += end - start

    def mark(self, operation: i64, number: i64) -> None:
        self._add(number << 8 | operation, _NO_OPERAND)
        self.size += OPERATION_COST

    def put(self, operation: i64, operand: Operand) -> None:
        self._add(operation, len(self._operands))
        self._operands.append(operand)
        self.size += 4 * OPERATION_COST + len(operand.text) + len(operand.url) + len(operand.title)

    def position(self) -> i64:
        """A place that `play` can start or stop at."""
        self._ends_in_text = False
        return self._length

    def after_first(self) -> i64:
        """The place after the first operation."""
        return 2

    def text_size(self) -> i64:
        return len(self._text)

    def all_text(self) -> bytes:
        if len(self._frozen_text) != len(self._text):
            self._frozen_text = self._text.getvalue()
        return self._frozen_text

    def play(self, flow: Flow, start: i64, end: i64) -> None:
        text = self.all_text()
        words = self._words
        while start < end:
            operation = words[start] & 0xFF
            extra = words[start + 1]
            if operation == _TEXT:
                flow.text(text, words[start] >> 8, extra)
            elif extra == _NO_OPERAND:
                flow.mark(operation, words[start] >> 8)
            else:
                flow.put(operation, self._operands[extra])
            start += 2

    def play_all(self, flow: Flow) -> None:
        self.play(flow, 0, self._length)

    def clear(self) -> None:
        self._length = self.size = 0
        self._ends_in_text = False
        self._operands.clear()
        self._text.truncate(0)
        self._frozen_text = b""

    def restart(self) -> None:
        self.clear()
        if self._words[0] or self._words[1]:
            self._words = _FIRST_WORDS[:]

    def _add(self, first: i64, second: i64) -> None:
        if self._length == len(self._words):
            self._words = append(append(self._words, first), second)
        else:
            self._words[self._length] = first
            self._words[self._length + 1] = second
        self._length += 2
        self._ends_in_text = False
