"""The sink that reads elements as a browser would show them, and says what it sees to a flow."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.markdown import flow
from streamdown.markdown.characters import skip_blank
from streamdown.markdown.flow import Flow, Piece, Writer
from streamdown.markdown.read import css, quirks, roles
from streamdown.markdown.read.anchors import open_anchor
from streamdown.markdown.read.blocks import open_block
from streamdown.markdown.read.code import open_code, open_in_code
from streamdown.markdown.read.cursor import (
    BETWEEN_LINES,
    IN_CODE_BLOCK,
    IN_FORMULA,
    IN_HEADING,
    IN_NOSCRIPT,
    IN_NOTE,
    IN_NOTE_REFERENCE,
    IN_NOTE_TABLE,
    IN_QUOTATION,
    KEEPS_LINES,
    UNDER_RULES,
    WRAPPER_REACH,
    Cursor,
)
from streamdown.markdown.read.definitions import doubt_mark, follow_label, is_backlink, open_note
from streamdown.markdown.read.formulas import DelimitedTex, Formula, is_tex_script, lay_out
from streamdown.markdown.read.furniture import CopyButton, Gutter, may_be_gutter
from streamdown.markdown.read.hints import hints_of
from streamdown.markdown.read.images import player_of, source_of
from streamdown.markdown.read.language import language_of
from streamdown.markdown.read.lists import WordMarker, close_word_item
from streamdown.markdown.read.notes import Notes
from streamdown.markdown.read.pictures import Pictures
from streamdown.markdown.read.provisional import Provisional, provisional, withdraw
from streamdown.markdown.read.rules import Rules
from streamdown.markdown.settings import Settings
from streamdown.markdown.urls import LONGEST_BASE, Urls, cleaned
from streamdown.markdown.visibility import hides
from streamdown.parse import attributes, tags
from streamdown.parse.element import Element
from streamdown.parse.meter import Meter
from streamdown.parse.sink import Sink
from streamdown.parse.spans import find_before, skip_spaces

_HINTED: Final = 1 << attributes.CLASS | 1 << attributes.ROLE
_UNUSUAL: Final = 1 << attributes.STYLE | 1 << attributes.HIDDEN
_WATCHFUL: Final = IN_CODE_BLOCK | IN_NOTE | IN_FORMULA | UNDER_RULES
_USUAL_ROLES: Final = ~(
    1 << roles.IMAGE
    | 1 << roles.FORMULA
    | 1 << roles.MEDIA
    | 1 << roles.UNSEEN
    | 1 << roles.DIALOG
    | 1 << roles.CODE_BLOCK
)
_ANY_FORMULA: Final = quirks.FORMULA | quirks.RENDERED_FORMULA
_SHIFTED: Final = flow.SUBSCRIPT | flow.SUPERSCRIPT
_PREFORMATTED: Final = css.BLOCK | css.KEEPS_LINES


@final
class Reader(Sink):
    """Skips what is not shown, and gives every other element its meaning."""

    def __init__(
        self, onward: Flow, writer: Writer, settings: Settings, urls: Urls, meter: Meter
    ) -> None:
        self._cursor: Final = Cursor(onward, meter)
        self._writer: Final = writer
        self._wants_anchors: Final = writer.wants_anchors()
        self._settings: Final = settings
        self._urls: Final = urls
        self._meter: Final = meter
        self._rules: Final = Rules(settings, urls, meter) if settings.has_rules else None
        self._pictures: Final = Pictures(self._cursor)
        self._notes = Notes()
        # No role is usual once a footnote has been referred to: any element may be its note.
        self._usual_roles: i64 = _USUAL_ROLES
        self._formula: Formula | None = None
        # A player that is waiting for a `<source>` among its skipped children.
        self._player: Piece | None = None
        # How many of the open elements are being skipped.
        self._skipped: i64 = 0
        if settings.has_rules:
            self._cursor.top.context = UNDER_RULES

    def reads_text(self) -> bool:
        return self._skipped == 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._skipped:
            return
        if self._cursor.top.context & (KEEPS_LINES | IN_NOTE | BETWEEN_LINES):
            self._unusual_text(data, start, end)
        else:
            self._cursor.flow.text(data, start, end)

    def start(self, element: Element) -> None:
        role = roles.ROLES[element.tag]
        hints = hints_of(element) if element.present & _HINTED and not self._skipped else i64(0)
        is_usual = (
            self._usual_roles >> role & 1 != 0 and not hints and not element.present & _UNUSUAL
        )
        if is_usual and not self._skipped and not self._cursor.top.context & _WATCHFUL:
            self._cursor.push(element.tag)
            self._open(element, role, 0, 0)
        else:
            self._start_unusual(element, role, hints)

    def _start_unusual(self, element: Element, role: i64, hints: i64) -> None:
        rules = self._rules
        rule = i64(-1) if rules is None else rules.enter(element)
        if self._skipped:
            self._skipped += 1
            if element.tag == tags.SOURCE:
                self._play(source_of(element))
            return
        style = css.read_style(element) if element.has(attributes.STYLE) else i64(0)
        may_hide = style & css.HIDDEN != 0 or element.has(attributes.HIDDEN)
        if (may_hide or role == roles.DIALOG) and self._is_hidden(element, style):
            self._skipped = 1
            return
        if self._notes.awaited and follow_label(self._cursor, element, role, self._notes):
            hints |= quirks.NOTE_LABEL
        if self._cursor.top.context & IN_NOTE and is_backlink(element, hints):
            self._skipped = 1
            return
        if rules is not None and rule >= 0:
            rules.hold(self._cursor, rule, element)
        if not self._enter(element, role, style, hints):
            self._skipped = 1

    def end(self, tag: i64) -> None:
        if self._skipped or self._cursor.top.context & _WATCHFUL or self._cursor.top.word_level < 0:
            self._end_unusual()
        else:
            self._cursor.pop()

    def _end_unusual(self) -> None:
        if self._rules is not None:
            self._rules.leave()
        if self._skipped:
            self._skipped -= 1
            if self._skipped == 0:
                self._player = None
                self._cursor.finish_holds()
            return
        formula = self._formula
        if formula is not None:
            formula.leave(self._cursor.depth)
            if self._cursor.depth == formula.depth:
                self._formula = None
        if self._cursor.top.word_level < 0:
            close_word_item(self._cursor)
        self._cursor.pop()

    def retire(self, depth: i64) -> None:
        if depth < self._cursor.depth:
            self._cursor.retire(depth + 1)

    def checkpoint(self) -> None:
        self._writer.checkpoint()

    def close(self) -> None:
        self._cursor.flow.mark(flow.BLOCK, 0)
        self._writer.finish()

    def restart(self) -> None:
        if self._usual_roles != _USUAL_ROLES:
            self._usual_roles = _USUAL_ROLES
            self._notes = Notes()
        self._urls.restart()
        self._pictures.restart()
        self._cursor.restart()

    def _is_hidden(self, element: Element, style: i64) -> bool:
        # A formula hides its MathML, which is the part that we want.
        if self._settings.keep_hidden or self._formula is not None or not hides(element, style):
            return False
        return self._cursor.top.disclosure <= 0 or roles.ROLES[element.tag] != roles.BLOCK

    def _enter(self, element: Element, role: i64, style: i64, hints: i64) -> bool:
        """Open an element; return False if it is done with, and its content is to be skipped."""
        cursor = self._cursor
        in_code = cursor.top.context & IN_CODE_BLOCK != 0
        is_formula = role == roles.FORMULA or (hints & _ANY_FORMULA != 0 and role < roles.RULE)
        if is_formula or self._formula is not None:
            return self._enter_formula(element, hints)
        if role == roles.UNSEEN:
            return self._enter_unseen(element)
        if role == roles.IMAGE:
            self._pictures.show(element, self._meter.nodes)
            return False
        if role == roles.MEDIA:
            self._player = player_of(element)
            self._play(b"" if self._player is None else self._player.url)
            return False
        if in_code and role == roles.CONTROL:
            return False
        cursor.push(element.tag)
        if style & css.UNSELECTABLE and in_code:
            hints |= quirks.GUTTER
        if hints:
            role = self._follow_hints(element, role, hints)
        if in_code:
            open_in_code(cursor, element, role, hints)
        elif role == roles.CODE_BLOCK or (
            element.tag == tags.CODE and style & _PREFORMATTED == _PREFORMATTED
        ):
            open_code(cursor, element)
        else:
            self._open_shown(element, role, style, hints)
        return True

    def _open_shown(self, element: Element, role: i64, style: i64, hints: i64) -> None:
        """Open an element as what its place and its style make it, which its tag may not say."""
        cursor = self._cursor
        if cursor.top.context & IN_NOTE:
            if role >= roles.CELL and cursor.top.context & IN_NOTE_TABLE:
                role = roles.BLOCK
            if role <= roles.BLOCK:
                doubt_mark(cursor, element, hints, self._notes)
        is_note = self._notes.awaited > 0 and open_note(cursor, element, role, self._notes)
        if is_note or (style & css.INLINE and element.tag == tags.DIV):
            role = roles.INLINE
        if role <= roles.LINK and (hints & quirks.BOX or style & css.BOX):
            cursor.enclose(b" ", b" ")
        elif role <= roles.LINK and style & css.INDENTED:
            cursor.flow.say(b" ")
        self._open(element, role, style, hints)

    def _open(self, element: Element, role: i64, style: i64, hints: i64) -> None:
        if role >= roles.BLOCK:
            open_block(self._cursor, element, role, style, hints)
        elif role != roles.INLINE:
            self._open_inline(element, role, hints)
        elif element.tag == tags.NOSCRIPT:
            self._cursor.top.context |= IN_NOSCRIPT
        if self._wants_anchors:
            self._anchor(element)
        on = roles.STYLES[element.tag]
        if style:
            self._follow_style(role, style, on)
        elif on or (role == roles.CELL and self._cursor.top.styles != self._cursor.top.shown):
            self._cursor.restyle(on, 0, True)

    def _enter_unseen(self, element: Element) -> bool:
        if is_tex_script(element):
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
        cursor = self._cursor
        formula = self._formula
        if formula is not None:
            if not formula.enter(cursor, element, hints):
                return False
            cursor.push(element.tag)
            lay_out(cursor, element)
            return True
        stand_in: Provisional | None = None
        if hints & quirks.RENDERED_FORMULA and cursor.can_hold():
            withdraw(cursor, quirks.PREVIEW)
            stand_in = provisional(cursor)
        kind = quirks.PREVIEW if hints & quirks.PREVIEW else quirks.RENDERED_FORMULA
        self._formula = formula = Formula(cursor.flow, stand_in, kind)
        formula.enter(cursor, element, hints)
        cursor.push(element.tag).context |= IN_FORMULA
        cursor.hold(formula)
        return True

    def _follow_hints(self, element: Element, role: i64, hints: i64) -> i64:
        cursor = self._cursor
        frame = cursor.top
        if hints & quirks.DISCLOSURE:
            frame.disclosure = WRAPPER_REACH
        if hints & quirks.LANGUAGE and element.tag != tags.BODY and role >= roles.BLOCK:
            frame.language = language_of(element)
            if frame.language:
                frame.language_frame = cursor.depth
        if hints & quirks.NOTE_REFERENCE and role == roles.INLINE:
            frame.context |= IN_NOTE_REFERENCE
        if hints & (quirks.CHECKED | quirks.UNCHECKED):
            cursor.flow.mark(flow.CHECKBOX, 1 if hints & quirks.CHECKED else 0)
        is_plain = role == roles.INLINE or role == roles.BLOCK
        if hints & quirks.CODE_BLOCK and (is_plain or role == roles.TABLE):
            return roles.CODE_BLOCK
        if cursor.can_hold():
            if hints & quirks.GUTTER and may_be_gutter(element, role, cursor):
                begins_row = role == roles.CELL and cursor.parent().children == 1
                cursor.hold(Gutter(cursor.flow, begins_row or frame.context & IN_CODE_BLOCK != 0))
            elif hints & quirks.TEX and is_plain:
                cursor.hold(DelimitedTex(cursor.flow))
            elif hints & quirks.COPY_BUTTON and (is_plain or role == roles.LINK):
                cursor.hold(CopyButton(cursor.flow))
        return role

    def _follow_style(self, role: i64, style: i64, on: i64) -> None:
        cursor = self._cursor
        frame = cursor.top
        if style & css.WORD_MARKER and cursor.can_hold():
            paragraph = cursor.word_paragraph()
            if paragraph is not None:
                cursor.hold(WordMarker(cursor.flow, paragraph))
        if style & css.KEEPS_LINES:
            frame.context |= KEEPS_LINES
        if style & css.BLOCK and role == roles.INLINE and not frame.closing:
            cursor.open(flow.BLOCK, 0)
        declared = style & css.STYLE_BITS
        if role >= roles.BLOCK:
            declared &= ~_SHIFTED
        if frame.context & IN_HEADING or frame.styles & flow.CODE:
            declared &= ~flow.STRONG
        cursor.restyle(on | declared, style >> css.OFF & css.STYLE_BITS, role < roles.TABLE)

    def _open_inline(self, element: Element, role: i64, hints: i64) -> None:
        cursor = self._cursor
        if role == roles.LINK:
            if open_anchor(cursor, element, hints, self._notes):
                self._usual_roles = 0
        elif role == roles.BREAK:
            cursor.flow.mark(flow.BREAK, 0)
        elif role == roles.CONTROL:
            cursor.flow.say(b" ")
            if cursor.can_hold():
                cursor.hold(CopyButton(cursor.flow))
            cursor.top.closing_text = b" "
        elif role == roles.INPUT:
            if element.is_set_to(attributes.TYPE, b"checkbox"):
                cursor.flow.mark(flow.CHECKBOX, 1 if element.has(attributes.CHECKED) else 0)
            if not element.is_set_to(attributes.TYPE, b"hidden"):
                cursor.flow.say(b" ")
        elif role == roles.RUBY_TEXT:
            cursor.enclose(b"(", b")")
        elif role == roles.QUOTATION:
            opening, closing = "‘’" if cursor.top.context & IN_QUOTATION else "“”"
            cursor.top.context ^= IN_QUOTATION
            cursor.enclose(opening.encode(), closing.encode())

    def _anchor(self, element: Element) -> None:
        name = element.get(attributes.ID) or (
            element.find(b"name") if element.tag == tags.A else b""
        )
        if name:
            self._cursor.flow.put(flow.ANCHOR, Piece(name))

    def _play(self, url: bytes) -> None:
        player = self._player
        if player is not None and url:
            self._player = None
            player.url = url
            self._cursor.flow.put(flow.MEDIA, player)

    def _unusual_text(self, data: bytes, start: i64, end: i64) -> None:
        onward = self._cursor.flow
        if self._cursor.top.context & BETWEEN_LINES:
            start = skip_spaces(data, start, end)
            if start == end:
                return
            self._cursor.top.context &= ~BETWEEN_LINES
        if self._notes.current_mark and skip_blank(data, start, end) < end:
            self._notes.current_mark = b""
        if self._cursor.top.context & (KEEPS_LINES | IN_CODE_BLOCK) != KEEPS_LINES:
            onward.text(data, start, end)
            return
        while start < end:
            stop = find_before(data, ord("\n"), start, end)
            onward.text(data, start, stop)
            if stop < end:
                onward.mark(flow.BREAK, 0)
            start = stop + 1
