"""The stack of open elements. Every question that tree construction asks of it costs O(1).

Each frame knows the nearest boundary of each kind at or below it, and the stack knows the topmost
open element of each name. "Is a `<p>` in scope?" is then one comparison of two indexes.
"""

import re
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.parse import attributes, tags, traits
from streamdown.parse.element import Element
from streamdown.parse.meter import UNLIMITED, Meter
from streamdown.parse.sink import Sink

_NONE_OPEN: Final = vec[i64]([0] * (2 * tags.COUNT))
_FRAME_SIZE: Final = 256
# With this many of a name open, the next one takes the place of the last instead of nesting in it.
_FOLD_RANK: Final = 64
_DISPLAY_NONE: Final = re.compile(rb"(?i)display\s*:\s*none")


def may_be_hidden(element: Element) -> bool:
    if element.has(attributes.STYLE) and _DISPLAY_NONE.search(element.get(attributes.STYLE)):
        return True
    return element.has(attributes.HIDDEN)


@final
class Frame:
    """An open element. Frames are reused; index 0 stands below the root and means "none"."""

    def __init__(self) -> None:
        self.tag: i64 = tags.OTHER
        self.name = b""
        self.traits: i64 = 0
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
        # How many elements of this name are open, up to and including this one.
        self.rank: i64 = 0


@final
class Stack:
    """Opens and closes elements, and tells the sink."""

    def __init__(self, sink: Sink, meter: Meter, literal: bool) -> None:
        self._sink = sink
        self._fold_rank: i64 = UNLIMITED if literal else _FOLD_RANK
        self._meter = meter
        self.top = Frame()
        self.frames = vec[Frame]([self.top])
        self.size: i64 = 0
        # The topmost index of each numbered HTML tag, then of each as SVG or MathML.
        self._numbered = _NONE_OPEN[:]
        self._named: dict[bytes, int] = {}
        # For each tag, the end tags still to come for elements that were folded away.
        self._folded: dict[int, int] = {}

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
        if bits & traits.FOLDS and self.frames[self.find(element.tag)].rank >= self._fold_rank:
            bits = self._fold(element, bits)
        meter = self._meter
        parent = self.top
        index = self.size + 1
        if index == len(self.frames):
            meter.hold(_FRAME_SIZE)
            self.frames = append(self.frames, Frame())
        frame = self.frames[index]
        frame.tag = element.tag
        frame.traits = bits
        frame.foreign = foreign
        frame.retired = False
        frame.depth = parent.depth + (0 if bits & parent.traits & traits.FOLDS else 1)
        frame.special = index if bits & traits.SPECIAL else parent.special
        frame.scope = index if bits & traits.SCOPE else parent.scope
        frame.item_scope = index if bits & traits.ITEM_SCOPE else parent.item_scope
        frame.html = parent.html if foreign else index
        frame.namesake = self.find_like(element, foreign)
        frame.rank = self.frames[frame.namesake].rank + 1
        if element.tag == tags.OTHER:
            frame.name = element.name
            meter.hold(len(frame.name))
        self._register(frame, index)
        meter.reach_depth(frame.depth)
        meter.count_node()
        frame.serial = meter.nodes
        frame.marker_serial = frame.serial if bits & traits.MARKER else parent.marker_serial
        self.top = frame
        self.size = index
        self._sink.start(element)

    def leaf(self, element: Element) -> None:
        """Open and close an element that has no content."""
        self._meter.count_node()
        self._sink.start(element)
        self._sink.end(element.tag)

    def pop(self) -> None:
        """Close the top element, and any retired ones that were only waiting for it."""
        while True:
            frame = self.top
            if not frame.retired:
                self._register(frame, frame.namesake)
            if frame.tag == tags.OTHER:
                self._meter.release(len(frame.name))
                frame.name = b""
            self.size -= 1
            self.top = self.frames[self.size]
            self._sink.end(frame.tag)
            if not self.top.retired:
                return

    def retire(self, index: i64) -> None:
        """End the topmost element of its name, as soon as its children have ended."""
        frame = self.frames[index]
        if index == self.size:
            self.pop()
        else:
            frame.retired = True
            self._register(frame, frame.namesake)

    def absorbs_end(self, tag: i64) -> bool:
        """Whether an end tag belongs to an element that was folded away, and so is done with."""
        if not self._folded:
            return False
        rank = self.frames[self.find(tag)].rank
        if rank > _FOLD_RANK:
            return False
        waiting = self._folded.pop(tag, 0)
        if waiting == 0 or rank < _FOLD_RANK:
            return False
        self._folded[tag] = waiting - 1
        return True

    def _fold(self, element: Element, bits: i64) -> i64:
        top = self.top
        if top.traits & traits.FOLDS and top.rank > _FOLD_RANK:
            self._folded[top.tag] = self._folded.get(top.tag, 0) + 1
            self.pop()
        # Closing an element early must not show what it hides.
        return bits & ~traits.FOLDS if may_be_hidden(element) else bits

    def top_name(self) -> bytes:
        return self.top.name if self.top.tag == tags.OTHER else traits.NAMES[self.top.tag]

    def _register(self, frame: Frame, index: i64) -> None:
        if frame.tag != tags.OTHER:
            self._numbered[frame.tag + (tags.COUNT if frame.foreign else 0)] = index
        elif index:
            self._named[frame.name] = index
        else:
            del self._named[frame.name]
