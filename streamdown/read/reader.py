"""The sink that reads elements as a browser would show them, and says what it sees to a flow."""

import re
from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.meter import Meter
from streamdown.base.spans import find_before, skip_spaces
from streamdown.flow import ops
from streamdown.flow.hold import Hold, ShortHold
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.urls import LONGEST_BASE, Urls, cleaned
from streamdown.html import attributes, css, quirks, roles, tags, visibility
from streamdown.html.element import Element
from streamdown.parse.sink import Sink
from streamdown.read import code, footnotes
from streamdown.read.blocks import open_block
from streamdown.read.cursor import (
    BEGINS_NOSCRIPT,
    BETWEEN_LINES,
    IN_CODE_BLOCK,
    IN_FORMULA,
    IN_HEADING,
    IN_HIDDEN,
    IN_IMPLIED_LIST,
    IN_NOSCRIPT,
    IN_NOTE,
    IN_NOTE_REFERENCE,
    IN_NOTE_TABLE,
    KEEPS_LINES,
    Cursor,
)
from streamdown.read.headings import ClaimedHeading
from streamdown.read.images import Pictures
from streamdown.read.inlines import follow_style, open_inline
from streamdown.read.links import open_link
from streamdown.read.lists import close_implied_lists
from streamdown.read.maths import (
    DelimitedTex,
    Formula,
    open_formula,
    open_in_formula,
)
from streamdown.read.provisional import withdraw

_WATCHFUL: Final = IN_CODE_BLOCK | IN_NOTE | IN_FORMULA | IN_IMPLIED_LIST | IN_HIDDEN
_USUAL_ROLES: Final = ~(
    1 << roles.IMAGE
    | 1 << roles.FORMULA
    | 1 << roles.MEDIA
    | 1 << roles.UNSEEN
    | 1 << roles.UNKNOWN
    | 1 << roles.CODE_BLOCK
)
_PREFORMATTED: Final = css.BLOCK | css.KEEPS_LINES
_NAMES_LANGUAGE: Final = quirks.LANGUAGE | quirks.CODE_WRAPPER | quirks.CODE_TOOLBAR
_UNUSUAL_TEXT: Final = BEGINS_NOSCRIPT | BETWEEN_LINES | IN_HIDDEN | IN_NOTE | KEEPS_LINES
_TAGS: Final = rb"(?:<[a-zA-Z/!][^<>]*> ?)+"


@final
class Reader(Sink):
    """Skips what is not shown, and gives every other element its meaning."""

    def __init__(self, onward: Flow, urls: Urls, meter: Meter, wants_anchors: bool) -> None:
        self._onward: Final = onward
        self._cursor: Final = Cursor(onward, meter)
        self._wants_anchors: Final = wants_anchors
        self._urls: Final = urls
        self._meter: Final = meter
        self._pictures: Final = Pictures(self._cursor)
        self._notes = footnotes.Notes()
        # Once a document has shown that it has footnotes, any element may be one.
        self._has_notes = False
        self._formula: Formula | None = None
        # How many of the open elements are being skipped.
        self._skipped: i64 = 0

    def reads_text(self) -> bool:
        return self._skipped == 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._skipped:
            return
        if self._cursor.top.context & _UNUSUAL_TEXT:
            _say_unusual(self._cursor, self._notes, data, start, end)
        else:
            self._cursor.flow.text(data, start, end)

    def start(self, element: Element) -> None:
        role = roles.ROLES[element.tag]
        marks = element.hints | element.style | element.sight & visibility.HIDDEN
        is_usual = _USUAL_ROLES >> role & 1 != 0 and not marks and not self._has_notes
        if is_usual and not self._skipped and not self._cursor.top.context & _WATCHFUL:
            self._cursor.push(element.tag)
            self._open(element, role, 0, 0)
        else:
            self.start_held(element, None)

    def start_held(self, element: Element, new_hold: Callable[[Flow], Hold] | None) -> None:
        """Start an element. If it is shown, all of its flow goes through a hold of the caller's."""
        if self._skipped:
            self._skipped += 1
            if element.tag == tags.SOURCE:
                self._pictures.offer_to_player(element)
            return
        role = roles.ROLES[element.tag]
        if role == roles.UNKNOWN:
            role = roles.INLINE
        hints = element.hints
        is_hidden = element.sight & visibility.HIDDEN or self._cursor.top.context & IN_HIDDEN
        if is_hidden and self._pass_over(element, role):
            return
        self._has_notes |= hints & quirks.NOTES != 0
        if self._notes.awaited and footnotes.begin_at_anchor(
            self._cursor, element, role, self._notes
        ):
            hints |= quirks.NOTE_MARK
        if self._cursor.top.context & IN_NOTE and footnotes.is_backlink(element, hints):
            self._skipped = 1
            return
        if new_hold is not None:
            self._cursor.hold(new_hold(self._cursor.flow), 1)
        if not self._enter(element, role, element.style, hints):
            self._skipped = 1

    def end(self, tag: i64) -> None:
        if self._skipped or self._cursor.top.context & _WATCHFUL:
            self._end_unusual()
        else:
            self._cursor.pop()

    def _end_unusual(self) -> None:
        if self._skipped:
            self._skipped -= 1
            if self._skipped == 0:
                self._pictures.player = None
                self._cursor.finish_holds()
            return
        formula = self._formula
        if formula is not None:
            formula.leave(self._cursor.depth)
            if self._cursor.depth == formula.depth:
                self._formula = None
        if self._cursor.top.implied_lists:
            close_implied_lists(self._cursor)
        self._cursor.pop()

    def retire(self, depth: i64) -> None:
        if depth < self._cursor.depth:
            self._cursor.retire(depth + 1)

    def checkpoint(self) -> None:
        self._onward.checkpoint()

    def close(self) -> None:
        self._onward.mark(ops.BLOCK, 0)
        self._onward.close()

    def restart(self) -> None:
        if self._has_notes:
            self._has_notes = False
            self._notes = footnotes.Notes()
        self._urls.restart()
        self._pictures.restart()
        self._cursor.restart()

    def _pass_over(self, element: Element, role: i64) -> bool:
        """Leave a hidden element out, unless it is a footnote, which a click would show."""
        cursor = self._cursor
        is_unseen = element.sight & (visibility.UNSEEN | visibility.IN_UNSEEN) != 0
        if not self._notes.awaited or cursor.top.context & IN_CODE_BLOCK or is_unseen:
            self._skipped = 1
        elif element.tag != tags.DT and footnotes.is_note(element, role, self._notes):
            return False
        else:
            cursor.push(element.tag).context |= IN_HIDDEN
            cursor.parent().children -= 1
        return True

    def _enter(self, element: Element, role: i64, style: i64, hints: i64) -> bool:
        """Open an element; return False if it is done with, and its content is to be skipped."""
        cursor = self._cursor
        in_code = cursor.top.context & IN_CODE_BLOCK != 0
        if self._formula is not None or roles.is_formula(element):
            return self._enter_formula(element, hints)
        if role == roles.UNSEEN:
            return self._enter_unseen(element)
        if role == roles.IMAGE:
            self._pictures.show(element, self._meter.nodes)
            return False
        if role == roles.MEDIA:
            self._pictures.play(element)
            return False
        cursor.push(element.tag)
        if style & css.UNSELECTABLE and in_code:
            hints |= quirks.GUTTER
        if hints:
            role = _follow_hints(cursor, element, role, hints)
        if in_code:
            code.open_in_code(cursor, element, role, hints)
        elif role == roles.CODE_BLOCK or (
            element.tag == tags.CODE and style & _PREFORMATTED == _PREFORMATTED
        ):
            code.open_code(cursor, element)
        else:
            self._open_shown(element, role, style, hints)
        return True

    def _open_shown(self, element: Element, role: i64, style: i64, hints: i64) -> None:
        """Open an element as what its place and its style make it, which its tag may not say."""
        cursor = self._cursor
        if cursor.top.context & IN_NOTE:
            if roles.is_tabular(role) and cursor.top.context & IN_NOTE_TABLE:
                role = roles.BLOCK
            if not roles.is_structure(role):
                footnotes.hold_own_mark(cursor, element, hints, self._notes)
        opens_note = self._has_notes and footnotes.open_note(cursor, element, role, self._notes)
        if opens_note or (style & css.INLINE and element.tag == tags.DIV):
            role = roles.INLINE
        if roles.is_phrase(role) and (hints & quirks.BOX or style & css.BOX):
            cursor.enclose(b" ", b" ")
        elif roles.is_phrase(role) and style & css.INDENTED:
            cursor.flow.say(b" ")
        self._open(element, role, style, hints)

    def _open(self, element: Element, role: i64, style: i64, hints: i64) -> None:
        if roles.is_block(role):
            open_block(self._cursor, element, role, style, hints)
        elif role == roles.INLINE:
            if element.tag == tags.NOSCRIPT:
                self._cursor.top.context |= IN_NOSCRIPT | BEGINS_NOSCRIPT
        elif role != roles.LINK:
            open_inline(self._cursor, element, role)
        elif open_link(self._cursor, element, hints, self._notes):
            self._has_notes = True
        if self._wants_anchors:
            self._anchor(element)
        on = roles.STYLES[element.tag]
        if style:
            follow_style(self._cursor, role, style, on)
        elif on or (role == roles.CELL and self._cursor.top.styles != self._cursor.top.shown):
            self._cursor.restyle(on, 0, True)

    def _enter_unseen(self, element: Element) -> bool:
        if roles.is_tex_script(element):
            withdraw(self._cursor, quirks.RENDERED_FORMULA)
            withdraw(self._cursor, quirks.PREVIEW)
            return self._enter_formula(element, 0)
        if element.tag == tags.SOURCE:
            self._pictures.offer(element)
        elif element.tag == tags.SELECT:
            self._cursor.flow.say(b" ")
        elif element.tag == tags.BASE and element.has(attributes.HREF):
            base = cleaned(element.get(attributes.HREF))
            if len(base) > LONGEST_BASE:
                self._meter.problem("base-too-long")
            else:
                self._urls.set_base(base)
        return False

    def _enter_formula(self, element: Element, hints: i64) -> bool:
        if self._formula is not None:
            return open_in_formula(self._cursor, self._formula, element, hints)
        self._formula = open_formula(self._cursor, element, hints)
        return True

    def _anchor(self, element: Element) -> None:
        name = element.get(attributes.ID) or (
            element.find(b"name") if element.tag == tags.A else b""
        )
        if name:
            self._cursor.flow.put(ops.ANCHOR, Operand(name))


def _follow_hints(cursor: Cursor, element: Element, role: i64, hints: i64) -> i64:
    """Act on the hints of the element just pushed; return the role that they leave it."""
    frame = cursor.top
    if hints & quirks.LANGUAGE and element.tag != tags.BODY and roles.is_block(role):
        frame.language = code.language_of(element)
        if frame.language:
            frame.language_frame = cursor.depth
    if hints & quirks.NOTE_REFERENCE and role == roles.INLINE:
        frame.context |= IN_NOTE_REFERENCE
    if hints & (quirks.CHECKED | quirks.UNCHECKED):
        cursor.flow.mark(ops.CHECKBOX, 1 if hints & quirks.CHECKED else 0)
    is_plain = role == roles.INLINE or role == roles.BLOCK
    if hints & quirks.CODE_BLOCK and (is_plain or role == roles.TABLE):
        return roles.CODE_BLOCK
    in_code = frame.context & IN_CODE_BLOCK != 0
    if hints & _NAMES_LANGUAGE and role == roles.BLOCK and element.tag != tags.BODY and not in_code:
        code.expect_language_name(cursor, -1 if hints & quirks.CODE_TOOLBAR else 0)
    if cursor.can_hold():
        if hints & quirks.GUTTER and code.may_be_gutter(element, role, cursor):
            begins_row = role == roles.CELL and cursor.parent().children == 1
            cursor.hold(code.Gutter(cursor.flow, begins_row or in_code))
        elif hints & quirks.HEADING and (is_plain or role == roles.LINK):
            if not in_code and not frame.context & IN_HEADING:
                cursor.hold(ClaimedHeading(cursor.flow, element.find(b"aria-level") or b""))
        elif hints & quirks.TEX and is_plain:
            cursor.hold(DelimitedTex(cursor.flow))
        elif hints & quirks.COPY_BUTTON and (is_plain or role == roles.LINK) and not in_code:
            cursor.hold(code.CopyButton(cursor.flow))
    return role


def _say_unusual(cursor: Cursor, notes: footnotes.Notes, data: bytes, start: i64, end: i64) -> None:
    frame = cursor.top
    if frame.context & IN_HIDDEN:
        return
    first = skip_spaces(data, start, end)
    if frame.context & BETWEEN_LINES:
        if first == end:
            return
        start = first
    if first < end:
        is_tag = frame.context & BEGINS_NOSCRIPT != 0 and data[first] == ord("<")
        if is_tag and frame.tag == tags.NOSCRIPT and cursor.can_hold():
            _say(cursor, data, start, first)
            start = first
            cursor.hold(EscapedTags(cursor.flow))
        frame.context &= ~(BEGINS_NOSCRIPT | BETWEEN_LINES)
    if notes.current_mark and skip_blank(data, start, end) < end:
        notes.current_mark = b""
    _say(cursor, data, start, end)


def _say(cursor: Cursor, data: bytes, start: i64, end: i64) -> None:
    has_breaks = cursor.top.context & (KEEPS_LINES | IN_CODE_BLOCK) == KEEPS_LINES
    while start < end:
        stop = find_before(data, ord("\n"), start, end) if has_breaks else end
        cursor.flow.text(data, start, stop)
        if stop < end:
            cursor.flow.mark(ops.BREAK, 0)
        start = stop + 1


@final
class EscapedTags(ShortHold):
    """Browsers that save a page have escaped what is in `noscript`: mostly a tracker's tags."""

    def settle(self) -> bool:
        return not self.has_object and re.fullmatch(_TAGS, self.words()) is not None
