"""Where the reader is: the open elements, the styles and link in force, and what is being held."""

from collections.abc import Callable
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.meter import Meter
from streamdown.base.spans import skip_spaces
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand

# What an element is inside of.
IN_CODE_BLOCK: Final = 1 << 0
IN_HEADING: Final = 1 << 1
IN_NOTE: Final = 1 << 2
IN_NOTE_REFERENCE: Final = 1 << 3
IN_NOSCRIPT: Final = 1 << 4
IN_QUOTATION: Final = 1 << 5
IN_FORMULA: Final = 1 << 6
KEEPS_LINES: Final = 1 << 7
HOLDS_TEX: Final = 1 << 8  # `TexFinder` holds some of its text, until the next tag.
IN_NOTE_TABLE: Final = 1 << 9  # A table that only sets a note beside its mark.
BETWEEN_LINES: Final = 1 << 10  # In code that is no `pre`, where blanks only indent the HTML.
IN_IMPLIED_LIST: Final = 1 << 11  # In an element that has had `implied_lists`.
BEGINS_NOSCRIPT: Final = 1 << 12  # In a `noscript` that has had no text of its own.
IN_HIDDEN: Final = 1 << 13  # In a hidden element, which is only searched for awaited footnotes.
IN_CELL: Final = 1 << 14
IN_LEADING_CELL: Final = 1 << 15  # In one of the first few of its row.
IN_LAYOUT_TABLE: Final = 1 << 16  # The nearest table says that it is one.
IN_ARIA_TABLE: Final = 1 << 17  # But not yet in a row of it.
IN_ARIA_ROW: Final = 1 << 18  # But not yet in a cell of it.
IN_CALLOUT: Final = 1 << 19  # In one whose title may still come.
IN_TAB_LIST: Final = 1 << 20
IN_TAB: Final = 1 << 21
IN_TERM: Final = 1 << 22
IN_CONTENTS: Final = 1 << 23
IN_SIDENOTE: Final = 1 << 24
IN_DRAWN_CODE: Final = 1 << 25  # In code that is no `pre`, and indents with no-break spaces.
IN_SHADOW_ROOT: Final = 1 << 26

# What an element means for its children, though not for theirs.
SPREADS: Final = 1 << 0  # They stand side by side.
STACKS: Final = 1 << 1  # They stand one above another.
HOSTS: Final = 1 << 2  # They go to the slots of its shadow root.
HAS_TABS: Final = 1 << 3
HAS_TASKS: Final = 1 << 4
HAS_CAPTION: Final = 1 << 5
HAS_SIGNATURES: Final = 1 << 6
HAS_LINES: Final = 1 << 7  # Each block among them is a line of code.
HAS_SECTIONS: Final = 1 << 8  # They are items only by their tag.
HAS_PANELS: Final = 1 << 9
HAS_CELLS: Final = 1 << 10  # They are cells, and no element is a row.
AWAITS_ROW: Final = 1 << 11  # The next of those begins one.

# The latest of these has shown nothing so far.
EMPTY_LINK: Final = 1 << 0
EMPTY_CELL: Final = 1 << 1

# How many levels down a wrapper's language still applies.
WRAPPER_REACH: Final = 4

# Each hold is another step for all that passes through it.
_MOST_HOLDS: Final = 16
# How far inside a link or a cell an icon may lie, and how many bytes its name may have.
_ICON_DEPTH: Final = 8
_LONGEST_OFFER: Final = 200


@final
@mypyc_attr(acyclic=True)
class Frame:
    """An open element that is shown. Frames are reused."""

    def __init__(self) -> None:
        self.tag: i64 = 0
        self.context: i64 = 0
        self.for_children: i64 = 0
        # What its end writes: first this text, then this operation.
        self.closing_text = b""
        self.closing: i64 = 0
        self.closing_number: i64 = 0
        self.styles_on: i64 = 0
        self.styles_off: i64 = 0
        # The styles that it passes down, and those that are in force directly inside it. They
        # differ in a row, because cells are written apart from what lies between them.
        self.styles: i64 = 0
        self.shown: i64 = 0
        # The index of the frame whose link it is in, or 0.
        self.link_frame: i64 = 0
        self.link: Operand | None = None
        self.link_size: i64 = 0
        self.children: i64 = 0
        # For a paragraph that stands for an item, how many lists that is in.
        self.item_level: i64 = 0
        # For a list: the number of its `ops.LIST`, how many levels deeper than it all its items
        # so far claim to be, and whether it says itself how deep they are.
        self.opening: i64 = 0
        self.least_indent: i64 = 0
        self.has_own_level = False
        # For an `ol`: how it counts, as `css.numbering` has it, and how it stands at its next item.
        self.numbering: i64 = 0
        self.counter: i64 = 0
        # A bit for it and for each of its implied lists, if items have made that one bulleted.
        self.bulleted_levels: i64 = 0
        # How many lists that have no element of their own its end closes.
        self.implied_lists: i64 = 0
        # The index of the nearest frame that names a language for code, and that name.
        self.language_frame: i64 = 0
        self.language = b""


@final
class AtEnd(Hold):
    """Holds nothing, and calls a function when its element has ended."""

    def __init__(self, onward: Flow, function: Callable[[], None]) -> None:
        super().__init__(onward)
        self.holding = False
        self._function: Final = function

    def finish(self) -> None:
        self._function()


@final
class Cursor:
    """Index 0 of `frames` stands outside the document."""

    def __init__(self, onward: Flow, meter: Meter) -> None:
        self.flow = onward
        self._meter: Final = meter
        self.top = Frame()
        self.frames = vec[Frame]([self.top])
        self.depth: i64 = 0
        # Whether the latest table has had a header cell, which makes its numbers data.
        self.under_header = False
        self.holds: list[Hold] = []
        self._hold_depth: i64 = -1
        # The styles that the flow was last told of.
        self.styles: i64 = 0
        self.empty: i64 = 0
        # What a link or a cell will say at its end unless it is filled, and which one that is.
        self._offer = b""
        self._offered_to: i64 = 0
        self._before_offer = b""

    def restart(self) -> None:
        self.fill()
        self.top = Frame()
        self.frames = vec[Frame]([self.top])
        self.under_header = False
        self.flow.restart()

    def push(self, tag: i64) -> Frame:
        parent = self.top
        self.depth += 1
        if self.depth == len(self.frames):
            self._grow()
        frame = self.frames[self.depth]
        frame.tag = tag
        frame.context = parent.context
        frame.styles = parent.styles
        frame.shown = parent.shown
        frame.link_frame = parent.link_frame
        frame.language_frame = parent.language_frame
        frame.closing = frame.styles_on = frame.styles_off = frame.children = frame.item_level = 0
        frame.for_children = 0
        parent.children += 1
        self.top = frame
        return frame

    def pop(self) -> None:
        frame = self.top
        self.depth -= 1
        self.top = self.frames[self.depth]
        if len(frame.closing_text) or frame.link is not None:
            self._end_inline(frame)
        self._show(self.top.shown)
        if frame.closing:
            self.flow.mark(frame.closing, frame.closing_number)
        if self._hold_depth > self.depth:
            self.finish_holds()

    def _end_inline(self, frame: Frame) -> None:
        if len(frame.closing_text):
            self.flow.say(frame.closing_text)
            frame.closing_text = b""
        if frame.link is not None:
            self._drop_link(frame)
            self._show_link(self.top)

    def finish_holds(self) -> None:
        """Finish the holds of elements that have ended."""
        while self._hold_depth > self.depth:
            self._finish_hold()

    def parent(self) -> Frame:
        return self.frames[self.depth - 1]

    def open(self, operation: i64, number: i64) -> None:
        """Begin a structure that the current element's end closes."""
        self.flow.mark(operation, number)
        self.top.closing = ops.end_of(operation)
        is_aside = operation == ops.BLOCK and number == ops.ASIDE
        self.top.closing_number = i64(ops.ASIDE_END) if is_aside else i64(0)

    def enclose(self, opening: bytes, closing: bytes) -> None:
        self.flow.say(opening)
        self.top.closing_text = closing

    def restyle(self, on: i64, off: i64, show: bool) -> None:
        frame = self.top
        frame.styles_on |= on
        frame.styles_off |= off
        frame.styles = (frame.styles | on) & ~off
        if show:
            frame.shown = frame.styles
            self._show(frame.shown)

    def link(self, operand: Operand) -> None:
        self.top.link = operand
        self.top.link_size = len(operand.url) + len(operand.title)
        self._meter.charge(self.top.link_size)
        self.top.link_frame = self.depth
        self.empty |= EMPTY_LINK
        self.flow.put(ops.LINK, operand)

    def current_link(self) -> Operand | None:
        return self.frames[self.top.link_frame].link

    def offer(self, words: bytes) -> None:
        """Have the link or the cell around here say `words` at its end, if it has nothing else."""
        index = self.top.link_frame if self.empty & EMPTY_LINK else i64(0)
        if not index and self.empty & EMPTY_CELL:
            index = self.depth
            while index and self.frames[index].closing != ops.CELL_END:
                index = index - 1 if self.depth - index < _ICON_DEPTH else i64(0)
        frame = self.frames[index]
        if index and len(words) and len(frame.closing_text) + len(words) < _LONGEST_OFFER:
            if frame.closing_text is not self._offer or not self._offered_to:
                self._before_offer = frame.closing_text
            self._offer = frame.closing_text = frame.closing_text + b" " + words + b" "
            self._offered_to = index

    def fill(self) -> None:
        """Something visible has come."""
        self.empty = 0
        if self._offered_to:
            frame = self.frames[self._offered_to]
            if frame.closing_text is self._offer:
                frame.closing_text = self._before_offer
            self._offer = self._before_offer = b""
            self._offered_to = 0

    def retire(self, index: i64) -> None:
        """Take away the styles and the link that an open element gave its descendants."""
        retired = self.frames[index]
        had_link = retired.link is not None
        self._drop_link(retired)
        retired.styles_on = retired.styles_off = 0
        for i in range(index, self.depth + 1):
            frame = self.frames[i]
            parent = self.frames[i - 1]
            frame.shown = frame.styles = (parent.styles | frame.styles_on) & ~frame.styles_off
            if frame.link is None:
                frame.link_frame = parent.link_frame
        self._show(self.top.shown)
        if had_link:
            self._show_link(self.top)

    def can_hold(self) -> bool:
        return len(self.holds) < _MOST_HOLDS

    def hold(self, hold: Hold, ahead: i64 = 0) -> None:
        """Send the flow through `hold` until the current element ends, or the one `ahead` of it."""
        hold.depth = self._hold_depth = max(max(self.depth + ahead, 1), self._hold_depth)
        hold.link = self.current_link()
        hold.styles = self.styles
        self.holds.append(hold)
        self.flow = hold

    def at_end(self, function: Callable[[], None], ahead: i64 = 0) -> None:
        """Call `function` once the current element has ended, or the one `ahead` of it."""
        self.hold(AtEnd(self.flow, function), ahead)

    def innermost_hold(self) -> Hold | None:
        return self.holds[-1] if self.holds else None

    def flow_around(self) -> Flow:
        """The flow beyond the holds of the current element."""
        for hold in self.holds:
            if hold.depth >= self.depth:
                return hold.onward
        return self.flow

    def _grow(self) -> None:
        self.frames = append(self.frames, Frame())

    def _finish_hold(self) -> None:
        hold = self.holds.pop()
        self._hold_depth = self.holds[-1].depth if self.holds else i64(-1)
        self.flow = hold.onward
        hold.finish()
        # A hold may drop the end of formatting that began before it.
        if hold.styles != self.styles:
            self.flow.mark(ops.STYLE, self.styles)
        if hold.link is not self.current_link():
            self._show_link(self.top)

    def _show(self, styles: i64) -> None:
        if styles != self.styles:
            self.styles = styles
            self.flow.mark(ops.STYLE, styles)

    def _show_link(self, frame: Frame) -> None:
        self.flow.set_link(self.frames[frame.link_frame].link)

    def _drop_link(self, frame: Frame) -> None:
        self._meter.refund(frame.link_size)
        frame.link_size = 0
        frame.link = None


@final
class Provisional(Hold):
    """What comes between `begin` and `end` is written only if nothing better follows it at once.

    A formula's picture may come before the script with its TeX, a blurred stand-in before the
    `noscript` with the real image, and a text for narrow screens before one for wide ones.
    """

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
