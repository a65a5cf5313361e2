"""Callouts: the boxes in which manuals put notes and warnings. Each becomes a quote of a kind."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.patterns import regex
from streamdown.flow import ops
from streamdown.flow.hold import ShortHold
from streamdown.flow.stage import Filter, Flow, Operand
from streamdown.html import attributes, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.html.hints import class_names, class_of
from streamdown.html.traits import by_tag
from streamdown.read.cursor import IN_CALLOUT, IN_CELL, IN_HEADING, Cursor

_KINDS: Final = {
    word: kind for kind, words in quirks.CALLOUT_WORDS.items() for word in words.encode().split()
}
_BOXES: Final = by_tag({1: "aside blockquote details div section"})


def hold_callout(cursor: Cursor, element: Element, hints: i64) -> bool:
    """Hold the current element if it may be a callout, and return whether it surely is one."""
    if not _BOXES[element.tag] or cursor.top.context & IN_HEADING or not cursor.can_hold():
        return False
    names = class_names(element)
    is_sure = hints & quirks.CALLOUT != 0
    if hints and element.has(attributes.OTHER):
        stated = [element.find(name) or b"" for name in quirks.CALLOUT_KIND_ATTRIBUTES]
        is_sure |= any(name.lower() in _KINDS for name in stated)
        names = stated + names
    # An `aside` needs one of the usual words: that of class "quote" is a forum's, or a pull quote.
    if element.tag == tags.DETAILS or (element.tag == tags.ASIDE and hints & quirks.MAYBE_CALLOUT):
        is_sure |= any(name in _KINDS for name in names)
    if is_sure or (hints & quirks.MAYBE_CALLOUT and element.tag != tags.BLOCKQUOTE):
        kinds = [_KINDS.get(name.rpartition(b"-")[2].lower(), 0) for name in names]
        kind = next((kind for kind in kinds if kind), 0)
        # A cell cannot show the kind, so there a title that names it is no repeat.
        in_cell = cursor.top.context & IN_CELL != 0
        keeps_title = in_cell or (not is_sure and quirks.MESSAGE_CLASS in names)
        cursor.hold(Callout(cursor.flow, kind, is_sure, keeps_title))
        cursor.top.context |= IN_CALLOUT
    return is_sure


def look_for_title(cursor: Cursor, element: Element, role: i64) -> None:
    """Tell the callout around the current element if that is its title."""
    for hold in reversed(cursor.holds):
        if isinstance(hold, Callout):
            if not hold.awaits_title():
                cursor.parent().context &= ~IN_CALLOUT
                cursor.top.context &= ~IN_CALLOUT
            elif roles.is_block(role) and hold.is_title(element) and cursor.can_hold():
                hold.begin_title()
                cursor.at_end(hold.end_title)
            return


@final
class Callout(ShortHold):
    """Holds the first block, which may be a title, until something visible follows it."""

    def __init__(self, onward: Flow, kind: i64, is_sure: bool, keeps_title: bool) -> None:
        super().__init__(onward)
        self._kind = kind
        self._is_sure = is_sure
        self._keeps_title = keeps_title
        self._has_words = False
        self._is_titled = False
        self._in_heading = False
        # Old generators lay the box out as a table, with an icon in its first cell.
        self._in_table = False
        self._icon_end: i64 = 0
        self._title = b""
        self._title_end: i64 = 0
        self.is_open = False

    def awaits_title(self) -> bool:
        return self.holding and not self._has_words

    def is_title(self, element: Element) -> bool:
        if element.tag == tags.SUMMARY or element.tag == tags.TH:
            return self._icon_end > 0 if element.tag == tags.TH else self._is_sure
        if not element.has(attributes.CLASS):
            return False
        pattern = quirks.CALLOUT_TITLE if self._is_sure else quirks.SURE_CALLOUT_TITLE
        return regex(pattern).search(class_of(element)) is not None

    def begin_title(self) -> None:
        self._is_titled = True

    def end_title(self) -> None:
        self._is_titled &= self._has_words

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self.holding:
            ink = skip_blank(data, start, end)
            if self._title_end and ink < end:
                super().text(data, start, ink)
                self.release()
                start = ink
            self._has_words |= ink < end
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and not self._title_end and ops.ends_block(operation):
            if operation == ops.HEADING_END:
                super().mark(operation, number)
                self._in_heading = False
                operation = ops.BLOCK
            if self._has_words and self.holding and not self._in_heading:
                self._end_first_block()
            elif ops.is_tabular(operation):
                self._in_table = True
            elif operation == ops.HEADING:
                self._in_heading = True
            elif operation != ops.BLOCK:
                self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self.holding and (
            operation == ops.NOTE or (self._title_end and ops.is_object(operation))
        ):
            self.release()
        super().put(operation, operand)
        may_be_icon = operation == ops.IMAGE and self.awaits_title() and self._in_table
        # In other languages the icon's name is only known by its brackets.
        if may_be_icon and (operand.text.lower() in _KINDS or operand.text.startswith(b"[")):
            self._icon_end = self.tape.position()
            self._take_name(operand.text)

    def release(self) -> None:
        if self.holding and (self._is_sure or self._title_end):
            self.is_open = True
            kind = self._kind or i64(ops.CALLOUT_NOTE)
            self.onward.mark(ops.QUOTE, kind)
            end = self.tape.position()
            self._title_end = self._title_end or self._icon_end
            if self._title_end:
                is_repeat = self._title == ops.CALLOUT_NAMES[kind].lower() and not self._keeps_title
                title = Title(self.onward, self.styles, not is_repeat, not self._icon_end)
                self.tape.play(title, 0, self._title_end)
                self.onward.mark(ops.STYLE, title.styles)
            self.tape.play(self.onward, self._title_end, end)
            self.tape.clear()
        super().release()

    def settle(self) -> bool:
        """Nothing has followed the first block, so that it is all there is."""
        self._keeps_title = True
        if not self._is_sure:
            self._title_end = 0
        return False

    def finish(self) -> None:
        super().finish()
        if self.is_open:
            self.onward.mark(ops.QUOTE_END, 0)

    def _end_first_block(self) -> None:
        words = self.words().lower()
        lead, _, rest = words.partition(b":")
        if self._is_titled or (not rest and lead in _KINDS):
            self._title = words.rstrip(b":")
            self._title_end = self.tape.position()
            self._kind = self._kind or _KINDS.get(lead, 0)
        else:
            self._take_name(lead)
            self.release()

    def _take_name(self, name: bytes) -> None:
        """Take words that, if they name a kind, show that it is a callout."""
        kind: i64 = _KINDS.get(name.strip(b"[]").lower(), 0)
        self._kind = self._kind or kind
        self._is_sure |= kind != 0 and self._kind == kind


@final
class Title(Filter):
    """Makes a bold paragraph of a callout's title, whatever heading or table it was in."""

    def __init__(self, onward: Flow, styles: i64, has_text: bool, has_images: bool) -> None:
        super().__init__(onward)
        self._has_text: Final = has_text
        self._has_images: Final = has_images
        self.styles = styles
        onward.mark(ops.STYLE, styles | ops.STRONG)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._has_text:
            self.onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self.styles = number
            self.onward.mark(operation, number | ops.STRONG)
        elif ops.is_heading(operation) or operation == ops.BLOCK:
            self.onward.mark(ops.BLOCK, ops.TERM if self._has_text else 0)
        else:
            self.onward.mark(operation, ops.PRESENTATION if operation == ops.TABLE else number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self._has_images or operation != ops.IMAGE:
            self.onward.put(operation, operand)
