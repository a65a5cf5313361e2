"""Look-ahead: recording part of a flow, and holding it back until it is clear what it is."""

from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.characters import trimmed
from streamdown.base.spans import copy
from streamdown.flow import ops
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


BUDGET: Final = 2**16
_SHORT_BUDGET: Final = 2048


class Hold(Flow):
    """Records a flow for `settle` to judge. Past its budget it lets everything through as it is."""

    def __init__(self, onward: Flow, budget: i64 = BUDGET) -> None:
        self.onward: Final = onward
        self.tape: Final = Tape()
        self.budget = budget
        self.holding = True
        # Whether it holds an image, a formula or the like.
        self.has_object = False
        # Where it began: how many elements were open, and the styles and link in force.
        self.depth: i64 = 0
        self.styles: i64 = 0
        self.link: Operand | None = None

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self.holding:
            self.tape.text(data, start, end)
            self.check_size()
        else:
            self.onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding:
            self.tape.mark(operation, number)
            self.check_size()
        else:
            self.onward.mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self.holding:
            self.has_object |= ops.is_object(operation)
            self.tape.put(operation, operand)
            self.check_size()
        else:
            self.onward.put(operation, operand)

    def checkpoint(self) -> None:
        self.onward.checkpoint()

    def close(self) -> None:
        self.finish()
        self.onward.close()

    def check_size(self) -> None:
        if self.tape.size > self.budget:
            self.release()

    def words(self) -> bytes:
        """The text that is held, with its whitespace normalised."""
        return trimmed(self.tape.all_text())

    def holds_only(self, characters: str) -> bool:
        return not self.has_object and not self.words().decode().strip(characters)

    def release(self) -> None:
        """Stop holding, and pass on what was held."""
        self.holding = False
        self.tape.play_all(self.onward)
        self.tape.clear()

    def finish(self) -> None:
        if self.holding and not self.settle():
            self.release()

    def settle(self) -> bool:
        """Write something else, or nothing, in place of what is held, and return whether it did."""
        return False


class ShortHold(Hold):
    """For a mark, a label or a button's words, which would be something else if they were long."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, _SHORT_BUDGET)
