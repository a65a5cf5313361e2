"""Look-ahead: holding back part of a flow until it is clear what it is."""

from typing import Final

from mypy_extensions import i64

from streamdown.base.characters import trimmed
from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.tape import Tape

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
