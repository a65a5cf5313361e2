"""The structures that are open at some point of a flow, and how to open or close them again.

A frame is never changed once it is made, so each word can keep the one that it was written in.
"""

from typing import final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.tape import Tape


@final
class Frame:
    """An open quote, list, item, code block, table, row or cell."""

    def __init__(self, parent: "Frame | None", operation: i64, number: i64) -> None:
        self.parent = parent
        self.operation = operation
        # A list's number starts it at the item that is open, or else at the next.
        self.number = number
        self.task: i64 = -1
        self.language: Operand | None = None
        # The cells of a table's header, once that has ended.
        self.header: Tape | None = None


def after(top: Frame | None, operation: i64, number: i64) -> Frame | None:
    """The innermost frame once a structure has opened or closed inside `top`."""
    if ops.closes(operation):
        if top is None or ops.end_of(top.operation) != operation:
            return top
        outer = top.parent
        if operation == ops.ITEM_END and outer is not None and outer.operation == ops.LIST:
            return Frame(outer.parent, ops.LIST, ops.list_after_item(outer.number))
        return outer
    has_own_number = operation == ops.ITEM and number != ops.NO_NUMBER
    if has_own_number and top is not None and top.operation == ops.LIST:
        top = Frame(top.parent, ops.LIST, ops.list_at_item(top.number, number))
    return Frame(top, operation, number)


def columns(top: Frame | None) -> i64:
    """How many columns the row that is open has, at the least."""
    if top is None or top.operation != ops.CELL or top.parent is None:
        return 0
    return max(ops.placed_column(top.number), top.parent.number)


def reopen(top: Frame | None, onward: Flow, with_header: bool) -> None:
    frames: list[Frame] = []
    while top is not None:
        frames.append(top)
        top = top.parent
    while frames:
        frame = frames.pop()
        header = frame.header
        if header is not None and with_header and frames:
            onward.mark(ops.TABLE, 0)
            onward.mark(ops.ROW, frames[-1].number)
            header.play_all(onward)
            onward.mark(ops.ROW_END, 0)
        else:
            onward.mark(frame.operation, frame.number)
        if frame.task >= 0:
            onward.mark(ops.CHECKBOX, frame.task)
        if frame.language is not None:
            onward.put(ops.LANGUAGE, frame.language)


def close(top: Frame | None, onward: Flow) -> None:
    while top is not None:
        onward.mark(ops.end_of(top.operation), 0)
        top = top.parent
