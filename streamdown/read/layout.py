"""Where a browser puts things, if that is not where the HTML has them.

A flex box sets its children apart, a screen's width picks one of two twins, and a shadow root
shows its host's children in its slots.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import copy
from streamdown.flow import ops
from streamdown.flow.hold import OPERATION_COST, Hold, Tape
from streamdown.flow.stage import Filter, Flow, Operand
from streamdown.html import css, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import (
    HOSTS,
    IN_SHADOW_ROOT,
    SPREADS,
    STACKS,
    Cursor,
    Provisional,
    provisional,
)

TWINS: Final[i64] = quirks.NARROW_TWIN | quirks.SHOWN_IF_WIDE
_WIDE_TWIN: Final[i64] = quirks.UNSHOWN | quirks.SHOWN_IF_WIDE
# As much as a table has, since a component may well hold one.
_SHADOW_BUDGET: Final = 2**18


def lay_out(cursor: Cursor, element: Element, role: i64, style: i64, hints: i64) -> None:
    """Set the current element apart from its neighbours, and have it do so to its children."""
    if hints & quirks.FLEX or style & css.FLEX:
        is_column = hints & quirks.COLUMN or style & css.COLUMN
        cursor.top.for_children |= STACKS if is_column else SPREADS
    if not roles.is_phrase(role) or element.tag == tags.SUP or element.tag == tags.SUB:
        return
    around = cursor.parent().for_children
    # In a row even a block stays on the line.
    if around & SPREADS or hints & quirks.BOX or style & css.BOX:
        cursor.enclose(b" ", b" ")
    elif around & STACKS or style & css.BLOCK or hints & quirks.BLOCK:
        if not cursor.top.closing:
            cursor.open(ops.BLOCK, 0)
    elif style & css.PADDED:
        cursor.flow.say(b" ")


def hold_twin(cursor: Cursor, role: i64, hints: i64) -> None:
    """Hold the element that is about to open, if only narrow screens or only wide ones show it."""
    is_wide = hints & _WIDE_TWIN == _WIDE_TWIN
    is_placed = role == roles.CELL or role == roles.ROW or role == roles.ROW_GROUP
    if (is_wide or hints & quirks.NARROW_TWIN) and not is_placed and cursor.can_hold():
        cursor.hold(Twin(provisional(cursor), is_wide), 1)


@final
class Twin(Hold):
    """Of two neighbours for different screens, one is dropped if the other has all its words."""

    def __init__(self, stage: Provisional, is_wide: bool) -> None:
        super().__init__(stage)
        self._stage: Final = stage
        self._kind: Final[i64] = _WIDE_TWIN if is_wide else quirks.NARROW_TWIN
        self._other_kind: Final[i64] = quirks.NARROW_TWIN if is_wide else _WIDE_TWIN

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.NOTE and self.holding:
            self.release()  # A footnote is defined only once.
        super().put(operation, operand)

    def settle(self) -> bool:
        stage = self._stage
        if not stage.holds(self._other_kind):
            stage.begin(self._kind)
            self.release()
            stage.end()
            return True
        own, other = (
            _words_on(self.tape, [(0, self.tape.position())]),
            _words_on(stage.tape, [(0, stage.tape.position())]),
        )
        if own.issubset(other):
            stage.release()
            return True
        if other.issubset(own):
            stage.withdraw(self._other_kind)
        else:
            stage.say(b" ")
        return False


def _play(tape: Tape, stretches: list[tuple[int, int]], flow: Flow) -> None:
    for start, end in stretches:
        tape.play(flow, start, end)


def _words_on(tape: Tape, stretches: list[tuple[int, int]]) -> set[bytes]:
    words = Words()
    _play(tape, stretches, words)
    return set(words.all.getvalue().split())


@final
class Words(Flow):
    """The words of a flow, with those that stand for its objects."""

    def __init__(self) -> None:
        self.all: Final = BytesWriter()

    def text(self, data: bytes, start: i64, end: i64) -> None:
        copy(self.all, data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if not ops.is_state(operation):
            self.say(b" ")

    def put(self, operation: i64, operand: Operand) -> None:
        if ops.is_object(operation):
            self.say(b" " + (operand.text or operand.url) + b" ")


def open_shadow_root(cursor: Cursor) -> None:
    """The current element is one, so hold the rest of its parent."""
    host = cursor.parent()
    if cursor.can_hold() and not host.for_children & HOSTS:
        host.for_children |= HOSTS
        cursor.top.context |= IN_SHADOW_ROOT
        shadow = Shadow(cursor.flow)
        cursor.hold(shadow, -1)
        cursor.at_end(shadow.end_root)


def open_slot(cursor: Cursor, element: Element) -> None:
    """If something inside the shadow root is holding this `slot` back, it shows its fallback."""
    for hold in reversed(cursor.holds):
        if hold.holding:
            if isinstance(hold, Shadow) and hold.in_root and cursor.can_hold():
                hold.begin_slot(element.find(b"name") or b"", cursor)
                cursor.at_end(hold.end_slot)
            return


def assign_to_slot(cursor: Cursor, element: Element) -> None:
    """The element that is about to open is a child of a shadow root's host."""
    name = element.find(b"slot")
    shadow = cursor.innermost_hold()
    if name and isinstance(shadow, Shadow) and shadow.holding and cursor.can_hold():
        shadow.begin_child(name)
        cursor.at_end(shadow.end_child, 1)


@final
class Slot(Filter):
    """A place on a tape. What is played through it gets the styles and the link of that place."""

    def __init__(self, onward: Flow, name: bytes, start: i64, cursor: Cursor) -> None:
        super().__init__(onward)
        self.name: Final = name
        self.start: Final = start
        self.end = start
        self._styles: Final = cursor.styles
        self._link: Final = cursor.current_link()

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.UNLINK:
            self.onward.set_link(self._link)
        else:
            self.onward.mark(operation, number | self._styles if operation == ops.STYLE else number)


@final
class Shadow(Hold):
    """A shadow root, and after it its host's children. Past the budget they stay in that order.

    So do children that no slot takes, as far as they say more than the root does: a script may
    add their slot.
    """

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, _SHADOW_BUDGET)
        self.in_root = True
        self._root_end: i64 = 0
        self._slots: list[Slot] = []
        self._open_slots: i64 = 0
        # The stretches of the tape that are meant for each slot, and the one that is growing.
        self._assigned: dict[bytes, list[tuple[int, int]]] = {}
        self._name = b""
        self._start: i64 = 0

    def begin_slot(self, name: bytes, cursor: Cursor) -> None:
        self._open_slots += 1
        if self._open_slots == 1:
            self._slots.append(Slot(self.onward, name, self.tape.position(), cursor))
            self._count(name)

    def end_slot(self) -> None:
        self._open_slots -= 1
        if self._open_slots == 0:
            self._slots[-1].end = self.tape.position()

    def end_root(self) -> None:
        self.in_root = False
        self._start = self._root_end = self.tape.position()

    def begin_child(self, name: bytes) -> None:
        end = self.tape.position()
        if end > self._start:
            self._assigned.setdefault(self._name, []).append((self._start, end))
        self._name = name
        self._start = end
        self._count(name)

    def end_child(self) -> None:
        if self.holding:
            self.begin_child(b"")

    def settle(self) -> bool:
        self.end_child()
        if not self.holding:
            return True
        tape = self.tape
        at: i64 = 0
        for slot in self._slots:
            assigned = self._assigned.pop(slot.name, [])
            if _words_on(tape, assigned):
                tape.play(self.onward, at, slot.start)
                _play(tape, assigned, slot)
                at = slot.end
        tape.play(self.onward, at, self._root_end)
        rest = sorted([each for stretches in self._assigned.values() for each in stretches])
        if rest and not _words_on(tape, rest).issubset(_words_on(tape, [(0, self._root_end)])):
            self.onward.say(b" ")
            _play(tape, rest, self.onward)
        return True

    def _count(self, name: bytes) -> None:
        self.tape.size += OPERATION_COST + len(name)
        self.check_size()
