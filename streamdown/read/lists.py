"""Lists, among them those that count down and those that editors fake or leave flat.

Markdown only counts in digits. A label such as `(a)` or `IV.` is what a contract refers to, so it
becomes the first word of a bulleted item.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.patterns import regex
from streamdown.base.spans import integer
from streamdown.flow import ops
from streamdown.flow.hold import Hold, ShortHold
from streamdown.flow.stage import Filter, Flow, Operand
from streamdown.html import attributes, css, quirks, tags
from streamdown.html.element import Element
from streamdown.html.hints import class_names, has_class
from streamdown.read.cursor import HAS_TASKS, IN_HEADING, IN_IMPLIED_LIST, Cursor, Frame

_NUMBER: Final = rb"(\d{1,9})[.)]?"
_LABEL: Final = rb"[(\[]?(?:\w{1,9}\.){0,9}\w{1,9}[.)\]]|(?:\w{1,9}\.){1,9}\d{1,9}"
_BULLETS: Final = frozenset(quirks.BULLETS + "-∗*")
_NOTE_SIGN: Final = r"\*{1,3}|†|‡".encode()
_NUMBERINGS: Final = {
    b"1": css.DIGITS,
    b"a": css.LOWER_LETTERS,
    b"A": css.UPPER_LETTERS,
    b"i": css.LOWER_ROMAN,
    b"I": css.UPPER_ROMAN,
}
_ROMAN: Final = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        b"m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)
_GREATEST_ROMAN: Final = 3999  # Past it CSS, too, counts in digits.
_COUNTDOWN_BUDGET: Final = 2**20  # Room for a "top 100" with a long review of each.
# How many inline elements may lie between a marker and its paragraph.
_MARKER_DEPTH: Final = 8
_MARKER_BUDGET: Final = 2048  # A few characters, their styles, and the indentation of the HTML.
_DEEPEST: Final = 10  # Editors offer nine levels or so.


def open_list(cursor: Cursor, element: Element, hints: i64) -> None:
    flags: i64 = ops.CONTINUES if hints & quirks.ONE_ITEM_LIST else 0
    start: i64 = 0
    numbering: i64 = 0
    if element.tag == tags.OL:
        flags |= ops.ORDERED
        start = element.number(attributes.START, ops.NO_NUMBER)
        numbering = _numbering(element)
        if element.find(b"reversed") is not None:
            if start != ops.NO_NUMBER:
                flags |= ops.REVERSED
            elif cursor.can_hold():
                numbering = css.DIGITS
                cursor.hold(Countdown(cursor.flow))
    if hints & quirks.LIST_LEVEL:
        level = _level_in_class(element)
        if level > 1 or not has_class(element, quirks.LIST_START_CLASS):
            flags |= ops.CONTINUES
        _nest(cursor.flow, cursor.top, level - _lists_around(cursor) - 1, ops.CONTINUES)
    opening = ops.list_of(flags, i64(1) if start == ops.NO_NUMBER else start)
    is_lettered = _is_lettered(numbering)
    cursor.open(ops.LIST, flags & ops.CONTINUES if is_lettered else opening)
    cursor.top.opening = cursor.top.counter = opening
    cursor.top.numbering = numbering
    cursor.top.least_indent = 0
    cursor.top.bulleted_levels = 1 if is_lettered else 0
    if hints & quirks.TASK_LIST:
        cursor.top.for_children |= HAS_TASKS
    cursor.top.has_own_level = hints & quirks.LIST_LEVEL != 0


def open_item(cursor: Cursor, element: Element, hints: i64) -> None:
    parent = cursor.parent()
    kind = b""
    if element.has(attributes.OTHER) or hints or cursor.top.context & IN_IMPLIED_LIST:
        _follow_level(cursor, element, hints)
        kind = element.find(quirks.ITEM_KIND) or b""
        if kind and parent.tag == tags.OL:
            _follow_kind(cursor, kind != b"ordered")
    number = element.number(attributes.VALUE, ops.NO_NUMBER)
    label = b""
    if parent.tag == tags.OL and parent.closing == ops.LIST_END and not len(kind):
        current = ops.list_at_item(parent.counter, number)
        parent.counter = ops.list_after_item(current)
        if parent.numbering or element.present or parent.bulleted_levels:
            label = _label_of(cursor, element, ops.list_start(current))
    cursor.open(ops.ITEM, number)
    if len(label):
        cursor.hold(Labelled(cursor.flow, label))
    if parent.for_children & HAS_TASKS:
        cursor.flow.mark(ops.CHECKBOX, 1 if has_class(element, quirks.DONE_TASK) else 0)
    elif kind == b"checked" or kind == b"unchecked":
        cursor.flow.mark(ops.CHECKBOX, 1 if kind == b"checked" else 0)


def open_task(cursor: Cursor) -> None:
    """Make an item of the paragraph just opened."""
    frame = cursor.top
    if frame.closing == ops.BLOCK and cursor.parent().closing != ops.ITEM_END:
        frame.item_level = 1
        _nest(cursor.flow, frame, 1, ops.CONTINUES)
        cursor.flow.mark(ops.ITEM, ops.NO_NUMBER)


def _numbering(element: Element) -> i64:
    """How an `ol` or an item says that it counts, or 0."""
    numbering = css.numbering(element.style)
    if not numbering and element.has(attributes.TYPE):
        numbering = _NUMBERINGS.get(element.get(attributes.TYPE), 0)
    if not numbering and element.tag == tags.OL and element.has(attributes.CLASS):
        for name in class_names(element):
            numbering = numbering or _NUMBERINGS.get(quirks.NUMBERING_CLASSES.get(name, b""), 0)
    return numbering


def _is_lettered(numbering: i64) -> bool:
    return numbering != 0 and numbering != css.DIGITS


def _label_of(cursor: Cursor, item: Element, number: i64) -> bytes:
    """The label of an item of an `ol`, unless its list can count it. This picks that list."""
    numbering = _numbering(item) or cursor.parent().numbering
    if not numbering or cursor.parent().implied_lists:
        return b""
    is_lettered = _is_lettered(numbering) and cursor.can_hold()
    _follow_kind(cursor, is_lettered, number)
    if not is_lettered:
        return b""
    is_roman = numbering == css.LOWER_ROMAN or numbering == css.UPPER_ROMAN
    if number < 1 or (is_roman and number > _GREATEST_ROMAN):
        return b"%d." % number
    label = _roman(number) if is_roman else _letters(number)
    is_upper = numbering == css.UPPER_LETTERS or numbering == css.UPPER_ROMAN
    return (label.upper() if is_upper else label) + b"."


def _letters(number: int) -> bytes:
    """As CSS counts: `z` is followed by `aa`."""
    rest, last = divmod(number - 1, 26)
    return (_letters(rest) if rest else b"") + bytes([ord("a") + last])


def _roman(number: int) -> bytes:
    numeral = b""
    for worth, sign in _ROMAN:
        count, number = divmod(number, worth)
        numeral += sign * count
    return numeral


def _follow_level(cursor: Cursor, item: Element, hints: i64) -> None:
    """Open or close lists around an item, until it is as deep as it says."""
    parent = cursor.parent()
    if parent.closing != ops.LIST_END or parent.has_own_level or hints & quirks.HEADING:
        return
    level = _level_in_class(item) if hints & quirks.LIST_LEVEL else _level_in_attribute(item)
    lists = max(level - _lists_around(cursor) + parent.implied_lists, 0) if level > 1 else i64(0)
    opening = parent.opening
    if parent.children > 1:
        opening = ops.list_of(opening & ops.ORDERED, 1)
        parent.least_indent = min(parent.least_indent, lists)
    elif not opening & ops.CONTINUES:
        # There is no item before it to nest under.
        parent.least_indent = lists
    _nest(cursor.flow_around(), parent, lists - parent.least_indent, opening | ops.CONTINUES)


def _follow_kind(cursor: Cursor, is_bulleted: bool, number: i64 = 1) -> None:
    """Go on in another list, if an item is not of the kind of the one before it at its level."""
    parent = cursor.parent()
    level: i64 = 1 << parent.implied_lists
    if parent.closing == ops.LIST_END and is_bulleted != (parent.bulleted_levels & level != 0):
        parent.bulleted_levels ^= level
        cursor.flow_around().mark(ops.LIST_END, 0)
        cursor.flow_around().mark(ops.LIST, 0 if is_bulleted else ops.list_of(ops.ORDERED, number))


def _level_in_class(element: Element) -> i64:
    match = regex(quirks.LEVEL_IN_CLASS).search(b" ".join(class_names(element)))
    return 1 if match is None else int(match.group(1)) + 1


def _level_in_attribute(item: Element) -> i64:
    level = item.find(b"aria-level") or item.find(quirks.ITEM_LEVEL) or b""
    return min(integer(level, 0, len(level), 1), _DEEPEST)


def _lists_around(cursor: Cursor) -> i64:
    """How many lists the current element is in, of those that are near."""
    lists: i64 = 0
    for index in range(max(cursor.depth - 4 * _DEEPEST, 0), cursor.depth):
        frame = cursor.frames[index]
        lists += frame.implied_lists + (1 if frame.closing == ops.LIST_END else 0)
    return lists


def _nest(onward: Flow, frame: Frame, lists: i64, opening: i64) -> None:
    """Open or close lists until `frame` has this many implied ones."""
    while frame.implied_lists < lists:
        onward.mark(ops.LIST, opening)
        frame.implied_lists += 1
        frame.context |= IN_IMPLIED_LIST
    while frame.implied_lists > max(lists, 0):
        onward.mark(ops.LIST_END, 0)
        frame.bulleted_levels &= ~(1 << frame.implied_lists)
        frame.implied_lists -= 1


@final
class Countdown(Hold):
    """A reversed list starts at the number of its items. One too long to hold counts up."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, _COUNTDOWN_BUDGET)
        self._items: i64 = 0
        self._nesting: i64 = 0

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.LIST or operation == ops.LIST_END:
            self._nesting += 1 if operation == ops.LIST else -1
        elif operation == ops.ITEM and self._nesting == 1:
            self._items += 1
        super().mark(operation, number)

    def settle(self) -> bool:
        self.onward.mark(ops.LIST, ops.list_of(ops.ORDERED | ops.REVERSED, self._items))
        self.tape.play(self.onward, self.tape.after_first(), self.tape.position())
        return True


@final
class ParagraphMarker(Hold):
    """The bullet or number that begins a paragraph; it becomes an item, inside `level` lists."""

    def __init__(self, onward: Flow, paragraph: Frame) -> None:
        super().__init__(onward)
        self._paragraph: Final = paragraph

    def settle(self) -> bool:
        level = self._paragraph.item_level
        marker = self.words()
        number = _number_in(marker)
        is_label = number < 0 and (regex(_LABEL).fullmatch(marker) is not None or _counts(marker))
        if number < 0 and not is_label and len(marker.decode()) > 1:
            # No list can count "Article IV." or "Step 2:", so these stay words.
            return False
        _nest(self.onward, self._paragraph, level - 1, ops.CONTINUES)
        flags = ops.CONTINUES if number < 0 else ops.CONTINUES | ops.ORDERED
        _nest(self.onward, self._paragraph, level, ops.list_of(flags, number))
        self.onward.mark(ops.ITEM, ops.NO_NUMBER)
        if is_label:
            self.onward.say(marker + b" ")
        return True


@final
class Labelled(ShortHold):
    """Puts a label before the first thing in an item, and outside that thing's styles and link."""

    def __init__(self, onward: Flow, label: bytes) -> None:
        super().__init__(onward)
        self.label = label

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self.holding:
            start = skip_blank(data, start, end)
            if start == end:
                return
            self.release()
        self.onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and (operation == ops.BLOCK or operation == ops.CHECKBOX):
            self.onward.mark(operation, number)
            return
        if self.holding and not ops.is_state(operation):
            self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.NOTE:
            self.label = b""  # The item is a footnote, which has a mark of its own.
        if self.holding and operation != ops.LINK and operation != ops.ANCHOR:
            self.release()
        super().put(operation, operand)

    def release(self) -> None:
        if self.holding and len(self.label):
            self.onward.say(self.label + b" ")
        super().release()


@final
class ItemMarker(ShortHold):
    """An item's own bullet or number, which takes the place of the one that its list would give."""

    def __init__(self, onward: Flow, the_list: Frame, item: Labelled) -> None:
        super().__init__(onward)
        self._list: Final = the_list
        self._item: Final = item

    def settle(self) -> bool:
        marker = self.words()
        if self.has_object:
            return False
        is_numbered = self._list.tag == tags.OL and not self._list.bulleted_levels
        if is_numbered and _number_in(marker) == ops.list_start(self._list.counter) - 1:
            return True
        if is_numbered:
            self._list.bulleted_levels = 1
            for operation in (ops.ITEM_END, ops.LIST_END, ops.LIST):
                self._item.onward.mark(operation, 0)
            self._item.onward.mark(ops.ITEM, ops.NO_NUMBER)
        if marker.decode() not in _BULLETS:
            self._item.label = marker
        return True


@final
class HangingMarker(Hold):
    """A bullet or a label that floats beside the next block, and so begins it.

    It lasts as long as their parent, and serves each such pair in turn.
    """

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, _MARKER_BUDGET)
        self.holding = False
        # What the floated block said, while it waits for the next one to show something.
        self._marker = b""
        self._in_item = False

    def begin(self) -> None:
        self.finish()
        self.holding = True
        self.has_object = False

    def end(self) -> None:
        marker = self.words() if self.holding and not self.has_object else b""
        if (
            marker.decode() in _BULLETS
            or regex(_LABEL).fullmatch(marker)
            or regex(_NOTE_SIGN).fullmatch(marker)
        ):
            self._marker = marker
        elif self.holding:
            self.release()

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if len(self._marker):
            start = skip_blank(data, start, end)
            if start == end:
                return
            self._begin_block()
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if ops.ends_block(operation):
            self._end_item()
            if self.holding and (operation != ops.BLOCK or number):
                self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.NOTE:
            self.finish()
        elif len(self._marker) and ops.is_object(operation):
            self._begin_block()
        super().put(operation, operand)

    def release(self) -> None:
        self._marker = b""
        super().release()

    def finish(self) -> None:
        self._end_item()
        super().finish()

    def _begin_block(self) -> None:
        # An asterisk begins a footnote.
        self._in_item = self._marker.decode() in _BULLETS and self._marker != b"*"
        self.onward.mark(ops.BLOCK, 0)
        if self._in_item:
            self.onward.mark(ops.LIST, ops.CONTINUES)
            self.onward.mark(ops.ITEM, ops.NO_NUMBER)
        self.tape.play_all(InLine(self.onward, not self._in_item))
        self.onward.say(b" ")
        self.tape.clear()
        self.release()

    def _end_item(self) -> None:
        if self._in_item:
            self._in_item = False
            self.onward.mark(ops.ITEM_END, 0)
            self.onward.mark(ops.LIST_END, 0)


@final
class InLine(Filter):
    """Passes on styles, links and anchors, and perhaps text, but nothing that would end a line."""

    def __init__(self, onward: Flow, has_text: bool) -> None:
        super().__init__(onward)
        self._has_text: Final = has_text

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._has_text:
            self.onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if ops.is_state(operation):
            self.onward.mark(operation, number)


def hold_hanging_marker(cursor: Cursor) -> None:
    """Hold the current element, which floats beside the next one."""
    if cursor.top.context & IN_HEADING or not cursor.can_hold():
        return
    marker = cursor.innermost_hold()
    if not isinstance(marker, HangingMarker) or marker.depth < cursor.depth - 1:
        marker = HangingMarker(cursor.flow)
        cursor.hold(marker, -1)
    marker.begin()
    cursor.at_end(marker.end)


def hold_item_marker(cursor: Cursor) -> None:
    """Hold the current element, if it begins an item."""
    item = cursor.parent()
    if item.closing != ops.ITEM_END or item.children > 1 or not cursor.can_hold():
        return
    the_list = cursor.frames[cursor.depth - 2]
    if the_list.closing == ops.LIST_END and not the_list.implied_lists:
        labelled = cursor.innermost_hold()
        if not isinstance(labelled, Labelled) or labelled.depth != cursor.depth - 1:
            labelled = Labelled(cursor.flow, b"")
            cursor.hold(labelled, -1)
        cursor.hold(ItemMarker(cursor.flow, the_list, labelled))


def hold_paragraph_marker(cursor: Cursor) -> None:
    """Hold the current element, if a paragraph around it is waiting for its marker."""
    for index in range(cursor.depth, max(cursor.depth - _MARKER_DEPTH, 0), -1):
        frame = cursor.frames[index]
        if frame.item_level and not frame.implied_lists and cursor.can_hold():
            cursor.hold(ParagraphMarker(cursor.flow, frame))
            return
        if ops.closes(frame.closing):
            # A list that began in a cell or a quote would end outside it.
            return


def close_implied_lists(cursor: Cursor) -> None:
    """The current element is about to end."""
    frame = cursor.top
    if frame.item_level:
        cursor.flow.mark(ops.ITEM_END, 0)
    _nest(cursor.flow, frame, 0, 0)


def _counts(marker: bytes) -> bool:
    """Whether it is one character that counts, such as `A` or `①`. Small letters draw bullets."""
    sign = marker.decode()
    return len(sign) == 1 and sign.isalnum() and ("A" <= sign <= "Z" or sign > "\xff")


def _number_in(marker: bytes) -> i64:
    """The number of a marker that Markdown can write, such as `3.`, or -1."""
    match = regex(_NUMBER).fullmatch(marker)
    return -1 if match is None else int(match.group(1))
