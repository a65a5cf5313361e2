"""The stack of open elements. Every question that tree construction asks of it costs O(1).

Each frame knows the nearest boundary of each kind at or below it, and the stack knows the topmost
open element of each name. "Is a `<p>` in scope?" is then one comparison of two indexes.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.meter import UNLIMITED, Meter
from streamdown.html import tags, traits
from streamdown.html.element import Element
from streamdown.html.visibility import HIDDEN, Visibility
from streamdown.parse.sink import Sink

_NONE_OPEN: Final = vec[i64]([0] * (2 * tags.COUNT))
_FRAME_SIZE: Final = 256
# With this many of a name open, the next one takes the place of the last instead of nesting in it.
FOLD_RANK: Final = 64


@final
@mypyc_attr(acyclic=True)
class Frame:
    """An open element. Frames are reused; index 0 stands below the root and means "none"."""

    def __init__(self) -> None:
        self.tag: i64 = tags.OTHER
        self.name = b""
        # Its place in the stack's table of numbered names.
        self.slot: i64 = 0
        self.traits: i64 = 0
        self.sight: i64 = 0
        self.foreign = False
        # Its end tag has been seen, but it has to wait for its children to end.
        self.retired = False
        # Tells this element from others that have used the frame; later elements count higher.
        self.serial: i64 = 0
        self.marker_serial: i64 = 0
        self.depth: i64 = 0
        # Indexes: of the next element down with this name, and of the nearest boundaries.
        self.namesake: i64 = 0
        self.special: i64 = 0
        self.scope: i64 = 0
        self.item_scope: i64 = 0
        self.html: i64 = 0
        # If it can fold, how many elements of its name are open, up to and including it.
        self.rank: i64 = 0


@final
class Stack:
    """Opens and closes elements, and tells the sink."""

    def __init__(self, sink: Sink, visibility: Visibility, meter: Meter, literal: bool) -> None:
        self._sink: Final = sink
        self._visibility: Final = visibility
        self._fold_rank: i64 = UNLIMITED if literal else FOLD_RANK
        self._meter: Final = meter
        self.top = Frame()
        self.frames = vec[Frame]([self.top])
        self.size: i64 = 0
        # The topmost index of each numbered HTML tag, then of each as SVG or MathML.
        self._numbered: Final = _NONE_OPEN[:]
        self._named: dict[bytes, int] = {}
        # For each tag, the end tags still to come for elements that were folded away.
        self._folded: dict[int, int] = {}

    def restart(self) -> None:
        self._visibility.restart()
        self.frames = vec[Frame]([self.top])
        if self._folded:
            self._folded.clear()

    def find(self, tag: i64) -> i64:
        """The index of the topmost open HTML element with this number, or 0."""
        return self._numbered[tag]

    def find_foreign(self, tag: i64) -> i64:
        """The same, for an SVG or MathML element."""
        return self._numbered[tag + tags.COUNT]

    def find_like(self, element: Element, foreign: bool) -> i64:
        """The index of the topmost open element with this one's name, or 0."""
        if element.tag == tags.OTHER:
            return self._named.get(element.name, 0)
        return self._numbered[element.tag + (tags.COUNT if foreign else 0)]

    def push(self, element: Element, bits: i64, foreign: bool = False) -> None:
        """Open an element, whose traits are `bits`."""
        self._visibility.judge(element, self.top.sight)
        may_fold = bits & traits.FOLDS != 0
        if may_fold and self.frames[self.find(element.tag)].rank >= self._fold_rank:
            bits = self._fold(element, bits)
        parent = self.top
        index = self.size + 1
        if index == len(self.frames):
            self._grow()
        frame = self.frames[index]
        frame.tag = element.tag
        frame.traits = bits
        frame.sight = element.sight
        frame.foreign = foreign
        frame.retired = False
        frame.depth = parent.depth + (0 if bits & parent.traits & traits.FOLDS else 1)
        frame.special = index if bits & traits.SPECIAL else parent.special
        frame.scope = index if bits & traits.SCOPE else parent.scope
        frame.item_scope = index if bits & traits.ITEM_SCOPE else parent.item_scope
        frame.html = parent.html if foreign else index
        if element.tag == tags.OTHER:
            self._name(frame, element.name, index)
        else:
            frame.slot = element.tag + tags.COUNT if foreign else element.tag
            frame.namesake = self._numbered[frame.slot]
            self._numbered[frame.slot] = index
        frame.rank = self.frames[frame.namesake].rank + 1 if may_fold else i64(0)
        self._meter.reach_depth(frame.depth)
        self._meter.count_node()
        frame.serial = self._meter.nodes
        frame.marker_serial = frame.serial if bits & traits.MARKER else parent.marker_serial
        self.top = frame
        self.size = index
        self._sink.start(element)

    def leaf(self, element: Element) -> None:
        """Open and close an element that has no content."""
        self._visibility.judge(element, self.top.sight)
        self._meter.count_node()
        self._sink.start(element)
        self._sink.end(element.tag)

    def pop(self) -> None:
        """Close the top element, and any retired ones that were only waiting for it."""
        while True:
            tag = self.top.tag
            if tag == tags.OTHER:
                self._unname(self.top)
            elif not self.top.retired:
                self._numbered[self.top.slot] = self.top.namesake
            self.size -= 1
            self.top = self.frames[self.size]
            self._sink.end(tag)
            if not self.top.retired:
                return

    def retire(self, index: i64) -> None:
        """End the topmost element of a numbered name, as soon as its children have ended."""
        frame = self.frames[index]
        if index == self.size:
            self.pop()
        else:
            frame.retired = True
            self._numbered[frame.slot] = frame.namesake

    def absorbs_end(self, tag: i64) -> bool:
        """Whether an end tag belongs to an element that was folded away, and so is done with."""
        if not self._folded:
            return False
        rank = self.frames[self.find(tag)].rank
        if rank > FOLD_RANK:
            return False
        waiting = self._folded.pop(tag, 0)
        if waiting == 0 or rank < FOLD_RANK:
            return False
        self._folded[tag] = waiting - 1
        return True

    def _fold(self, element: Element, bits: i64) -> i64:
        top = self.top
        if top.traits & traits.FOLDS and top.rank > FOLD_RANK:
            self._folded[top.tag] = self._folded.get(top.tag, 0) + 1
            self.pop()
        # Closing an element early must not show what it hides.
        return bits & ~traits.FOLDS if element.sight & HIDDEN else bits

    def top_name(self) -> bytes:
        return self.top.name if self.top.tag == tags.OTHER else traits.NAMES[self.top.tag]

    def _grow(self) -> None:
        self._meter.charge(_FRAME_SIZE)
        self.frames = append(self.frames, Frame())

    def _name(self, frame: Frame, name: bytes, index: i64) -> None:
        self._meter.charge(len(name))
        frame.name = name
        frame.namesake = self._named.get(name, 0)
        self._named[name] = index

    def _unname(self, frame: Frame) -> None:
        self._meter.refund(len(frame.name))
        if frame.namesake:
            self._named[frame.name] = frame.namesake
        else:
            del self._named[frame.name]
        frame.name = b""
