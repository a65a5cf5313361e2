"""The sink that reads elements as a browser would show them, and says what it sees to a flow.

Most elements need only their tag. The rest go the long way, in `start_held`, which hands each to
the features that its hints, its style and its place call for.
"""

from collections.abc import Callable
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import NO_BREAK_SPACE, skip_blank, trimmed
from streamdown.base.meter import Meter
from streamdown.base.spans import copy, find_before, skip_spaces
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.urls import LONGEST_BASE, Urls, cleaned
from streamdown.html import attributes, css, quirks, roles, tags, visibility
from streamdown.html.element import Element
from streamdown.html.traits import by_tag
from streamdown.parse.sink import Sink
from streamdown.read import blocks, callouts, code, footnotes, furniture, inlines, layout, lists
from streamdown.read.cursor import (
    BEGINS_NOSCRIPT,
    BETWEEN_LINES,
    EMPTY_CELL,
    HAS_CAPTION,
    HAS_PANELS,
    HAS_SECTIONS,
    HAS_SIGNATURES,
    HAS_TABS,
    HOLDS_TEX,
    HOSTS,
    IN_ARIA_ROW,
    IN_ARIA_TABLE,
    IN_CALLOUT,
    IN_CODE_BLOCK,
    IN_CONTENTS,
    IN_DRAWN_CODE,
    IN_FORMULA,
    IN_HEADING,
    IN_HIDDEN,
    IN_IMPLIED_LIST,
    IN_NOSCRIPT,
    IN_NOTE,
    IN_NOTE_REFERENCE,
    IN_NOTE_TABLE,
    IN_SHADOW_ROOT,
    IN_TAB_LIST,
    KEEPS_LINES,
    Cursor,
    withdraw,
)
from streamdown.read.headings import ClaimedHeading
from streamdown.read.images import Pictures
from streamdown.read.links import open_link
from streamdown.read.maths import Formula, hold_equation, open_formula, open_in_formula
from streamdown.read.tabs import follow_tabs, place_in_tab_set
from streamdown.read.tex import TexFinder

# The contexts in which an element's end, its start, or text needs a closer look.
_UNUSUAL_END: Final[i64] = HOLDS_TEX | IN_FORMULA | IN_IMPLIED_LIST
_IN_ARIA: Final[i64] = IN_ARIA_TABLE | IN_ARIA_ROW
_UNUSUAL_START: Final[i64] = (
    _UNUSUAL_END | _IN_ARIA | IN_CALLOUT | IN_HIDDEN | IN_NOTE | IN_SHADOW_ROOT | IN_TAB_LIST
)
_UNUSUAL_TEXT: Final[i64] = (
    BEGINS_NOSCRIPT | BETWEEN_LINES | IN_DRAWN_CODE | IN_HIDDEN | IN_NOTE | KEEPS_LINES
)
# And the tags, sights and styles that do.
_UNUSUAL_TAGS: Final = by_tag(
    {1: "details dl dt img kbd listing noscript plaintext pre template xmp"}
)
_UNUSUAL_SIGHT: Final[i64] = (
    visibility.HIDDEN | visibility.UNSEEN | visibility.IN_UNSEEN | visibility.IN_FORMULA
)
_PLAIN_STYLES: Final[i64] = css.QUIET | css.TEXT_LOOK | css.DISPLAYED | css.KEEPS_LINES
_PLAIN_ON_BLOCKS: Final[i64] = _PLAIN_STYLES | css.BLOCK | css.BOX | css.PADDED

_PREFORMATTED: Final[i64] = css.BLOCK | css.KEEPS_LINES
_EDGES: Final[i64] = css.RULE_ABOVE | css.PAGE_BEFORE | css.PAGE_AFTER
_NAMES_LANGUAGE: Final[i64] = quirks.LANGUAGE | quirks.CODE_WRAPPER | quirks.CODE_TOOLBAR
_CALLOUTS: Final[i64] = quirks.CALLOUT | quirks.MAYBE_CALLOUT
_LAYOUT: Final[i64] = quirks.BLOCK | quirks.BOX | quirks.FLEX | quirks.COLUMN
# The hints that `_follow_hints` has no use for, which are the commonest.
_PLAIN_HINTS: Final[i64] = _LAYOUT | layout.TWINS | quirks.UNSHOWN | quirks.PRESENTATION
_MAY_BE_TARGET: Final[i64] = 1 << attributes.ID | 1 << attributes.OTHER
_MAY_NAME_ICON: Final[i64] = 1 << attributes.TITLE | 1 << attributes.OTHER
_LONGEST_ICON_NAME: Final = 200


@final
class Reader(Sink):
    """Skips what is not shown, and gives every other element its meaning."""

    def __init__(
        self,
        onward: Flow,
        urls: Urls,
        meter: Meter,
        wants_anchors: bool,
        links_signatures: bool = False,
    ) -> None:
        self._onward: Final = onward
        self._cursor: Final = Cursor(onward, meter)
        self._wants_anchors: Final = wants_anchors
        self._links_signatures: Final = links_signatures
        self._urls: Final = urls
        self._meter: Final = meter
        self._pictures: Final = Pictures(self._cursor)
        self._class_rules: Final = inlines.ClassRules()
        self._notes = footnotes.Notes(urls)
        # Once a document has shown that it has footnotes, any element may be one.
        self._has_notes = False
        # The attributes that need a closer look in this document, for its notes or class rules.
        self._unusual_attributes: i64 = 0
        self._tex: Final = TexFinder(self._cursor)
        self._formula: Formula | None = None
        # How many of the open elements are being skipped, and whether the first is an icon.
        self._skipped: i64 = 0
        self._skips_icon = False
        # The text of a skipped style sheet or icon's title, and how much more of it is wanted.
        self._unseen_text: Final = BytesWriter()
        self._unseen_room: i64 = 0

    def reads_text(self) -> bool:
        return self._skipped == 0 or self._unseen_room > 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        cursor = self._cursor
        if self._skipped:
            if self._unseen_room:
                size = min(end - start, self._unseen_room)
                copy(self._unseen_text, data, start, start + size)
                self._unseen_room -= size
        elif cursor.top.context & _UNUSUAL_TEXT:
            self._unusual_text(data, start, end)
        else:
            if cursor.empty and skip_blank(data, start, end) < end:
                cursor.fill()
            self._tex.text(data, start, end)

    def start(self, element: Element) -> None:
        cursor = self._cursor
        tag = element.tag
        role: i64 = roles.ROLES[tag]
        context = cursor.top.context
        marks = element.hints | element.sight & _UNUSUAL_SIGHT | _UNUSUAL_TAGS[tag]
        marks |= context & _UNUSUAL_START | cursor.top.for_children | self._skipped
        marks |= element.present & self._unusual_attributes
        style = element.style
        if style:
            marks |= style & ~(_PLAIN_ON_BLOCKS if roles.is_block(role) else _PLAIN_STYLES)
        if marks:
            self.start_held(element, None)
            return
        cursor.push(tag)
        if context & IN_CODE_BLOCK:
            self._anchor(element)
            code.open_in_code(cursor, element, role, 0)
        else:
            self._open(element, i64(roles.INLINE) if role == roles.UNKNOWN else role, style, 0)

    def start_held(self, element: Element, new_hold: Callable[[Flow], Hold] | None) -> None:
        """Start an element. If it is shown, all of its flow goes through a hold of the caller's."""
        cursor = self._cursor
        if self._skipped:
            self._skipped += 1
            if element.tag == tags.SOURCE:
                self._pictures.offer_to_player(element)
            elif element.tag == tags.TITLE and self._skips_icon:
                self._unseen_room = _LONGEST_ICON_NAME
            return
        if cursor.top.context & HOLDS_TEX:
            is_break = element.tag == tags.BR and new_hold is None and not element.sight
            if is_break and self._tex.takes_break():
                self._skipped = 1
                return
            self._tex.flush()
        if visibility.is_style_sheet(element):
            self._skipped = 1
            self._unseen_room = self._class_rules.room
            return
        role = roles.role_of(element)
        hints = element.hints
        is_hidden = element.sight & visibility.HIDDEN or cursor.top.context & IN_HIDDEN
        if is_hidden and self._pass_over(element, role):
            return
        if hints & quirks.NOTES:
            self._expect_notes()
        if self._notes.awaited and footnotes.begin_at_anchor(cursor, element, role, self._notes):
            hints |= quirks.NOTE_MARK
        if cursor.top.for_children & HOSTS:
            layout.assign_to_slot(cursor, element)
        if hints & layout.TWINS and not cursor.top.context & (
            IN_CODE_BLOCK | IN_FORMULA | _IN_ARIA
        ):
            layout.hold_twin(cursor, role, hints)
        if new_hold is not None:
            cursor.hold(new_hold(cursor.flow), 1)
        if not self._enter(element, role, hints):
            self._skipped = 1

    def cursor(self) -> Cursor:
        return self._cursor

    def end(self, tag: i64) -> None:
        if self._skipped:
            self._end_skipped()
        elif self._cursor.top.context & _UNUSUAL_END:
            self._end_unusual()
        else:
            self._cursor.pop()

    def retire(self, depth: i64) -> None:
        if depth < self._cursor.depth:
            self._tex.flush()
            self._cursor.retire(depth + 1)

    def checkpoint(self) -> None:
        self._onward.checkpoint()

    def close(self) -> None:
        self._onward.mark(ops.BLOCK, 0)
        self._onward.close()

    def restart(self) -> None:
        if self._has_notes:
            self._has_notes = False
            self._notes = footnotes.Notes(self._urls)
        self._unusual_attributes = 0
        self._class_rules.restart()
        self._urls.restart()
        self._pictures.restart()
        self._tex.restart()
        self._cursor.restart()

    def _expect_notes(self) -> None:
        self._has_notes = True
        self._unusual_attributes |= _MAY_BE_TARGET

    def _end_skipped(self) -> None:
        self._skipped -= 1
        self._unseen_room = 0
        if len(self._unseen_text):
            text = self._unseen_text.getvalue()
            self._unseen_text.truncate(0)
            if self._skips_icon:
                self._skips_icon = False
                self._cursor.offer(trimmed(text) if len(text) < _LONGEST_ICON_NAME else b"")
            else:
                self._class_rules.read(text)
                if self._class_rules.has_any():
                    self._unusual_attributes |= 1 << attributes.CLASS
        if self._skipped == 0:
            self._skips_icon = False
            self._pictures.player = None
            self._cursor.finish_holds()

    def _end_unusual(self) -> None:
        self._tex.flush()
        formula = self._formula
        if formula is not None:
            formula.leave(self._cursor.depth)
            if self._cursor.depth == formula.depth:
                self._formula = None
        if self._cursor.top.implied_lists:
            lists.close_implied_lists(self._cursor)
        self._cursor.pop()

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

    def _enter(self, element: Element, role: i64, hints: i64) -> bool:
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
        style = element.style
        if style & css.UNSELECTABLE and in_code:
            hints |= quirks.GUTTER
        elif style & css.CODE_BLOCK and element.tag == tags.DIV:
            hints |= quirks.CODE_BLOCK
        if hints & ~_PLAIN_HINTS:
            role = self._follow_hints(element, role, hints)
        if in_code:
            self._anchor(element)
            code.open_in_code(cursor, element, role, hints)
        elif role == roles.CODE_BLOCK or (
            element.tag == tags.CODE and style & _PREFORMATTED == _PREFORMATTED
        ):
            cursor.top.context &= ~_IN_ARIA
            self._anchor(element)
            code.open_code(cursor, element)
        else:
            if element.has(attributes.CLASS) and self._class_rules.has_any():
                style = self._class_rules.style_of(element)
            self._open_shown(element, role, style, hints)
        return True

    def _follow_hints(self, element: Element, role: i64, hints: i64) -> i64:
        """Act on the hints of the element just pushed; return the role that they leave it."""
        cursor = self._cursor
        frame = cursor.top
        is_wrapper = element.tag != tags.BODY and roles.is_block(role)
        if hints & quirks.LANGUAGE and is_wrapper:
            frame.language = code.language_of(element)
            if frame.language:
                frame.language_frame = cursor.depth
        if hints & quirks.NOTE_REFERENCE and role == roles.INLINE:
            frame.context |= IN_NOTE_REFERENCE
        if hints & quirks.CONTENTS:
            frame.context |= IN_CONTENTS
        if hints & quirks.CAPTIONED and role == roles.BLOCK:
            frame.for_children |= HAS_CAPTION
        if hints & quirks.LAYOUT_LIST and element.tag == tags.UL:
            frame.for_children |= HAS_SECTIONS
            return roles.BLOCK
        if hints & quirks.TAB_SET:
            frame.for_children |= HAS_TABS
        is_plain = role == roles.INLINE or role == roles.BLOCK
        if hints & quirks.CODE_BLOCK and (is_plain or role == roles.TABLE):
            return roles.CODE_BLOCK
        in_code = frame.context & IN_CODE_BLOCK != 0
        if hints & _NAMES_LANGUAGE and role == roles.BLOCK and is_wrapper and not in_code:
            code.expect_language_name(cursor, -1 if hints & quirks.CODE_TOOLBAR else 0)
        if not cursor.can_hold():
            return role
        if hints & quirks.GUTTER and code.may_be_gutter(element, role, cursor):
            begins_row = role == roles.CELL and cursor.parent().children == 1
            cursor.hold(code.Gutter(cursor.flow, begins_row or in_code))
        elif hints & quirks.HEADING and (is_plain or role == roles.LINK):
            if not in_code and not frame.context & IN_HEADING:
                cursor.hold(ClaimedHeading(cursor.flow, element.find(b"aria-level") or b""))
        elif hints & (quirks.TEX | quirks.EQUATION):
            hold_equation(cursor, element, role, hints, self._tex.expects_tex)
        elif in_code:
            return role
        elif hints & quirks.COPY_BUTTON and (is_plain or role == roles.LINK):
            cursor.hold(code.CopyButton(cursor.flow))
        elif hints & quirks.NOTE_MARK:
            footnotes.hold_sidenote_mark(cursor)
        elif hints & quirks.ITEM_MARKER:
            lists.hold_item_marker(cursor)
        elif hints & quirks.SOURCE_LINK:
            blocks.end_signature(cursor)
        return role

    def _open_shown(self, element: Element, role: i64, style: i64, hints: i64) -> None:
        """Open an element as what its place and its style make it, which its tag may not say."""
        cursor = self._cursor
        frame = cursor.top
        if frame.context & IN_NOTE:
            if roles.is_tabular(role) and frame.context & IN_NOTE_TABLE:
                role = roles.BLOCK
            if not roles.is_structure(role):
                footnotes.hold_own_mark(cursor, element, hints, self._notes)
        if self._has_notes and footnotes.open_note(cursor, element, role, self._notes):
            frame.context &= ~_IN_ARIA
            self._open(element, roles.INLINE, style, hints)
            return
        if style & css.INLINE and element.tag == tags.DIV:
            role = roles.INLINE
        elif role == roles.ITEM and cursor.parent().for_children & HAS_SECTIONS:
            role = roles.BLOCK
        if hints & quirks.TABLE or frame.context & _IN_ARIA:
            role = blocks.role_in_aria_table(cursor, element, role, hints)
        if (
            hints & quirks.SIDENOTE
            and role == roles.INLINE
            and footnotes.hold_sidenote(cursor, element, self._notes)
        ):
            self._expect_notes()
        else:
            if style & _EDGES:
                blocks.mark_edges(cursor, role, style)
            layout.lay_out(cursor, element, role, style, hints)
        role = self._open_component(element, role, style, hints)
        self._open(element, role, style, hints)
        if role == roles.CELL and element.tag == tags.A:
            self._open_link(element, hints)
        if hints & (quirks.CHECKED | quirks.UNCHECKED):
            if hints & quirks.TASK:
                lists.open_task(cursor)
            cursor.flow.mark(ops.CHECKBOX, 1 if hints & quirks.CHECKED else 0)

    def _open_component(self, element: Element, role: i64, style: i64, hints: i64) -> i64:
        """Begin the parts of manuals and apps; return the role that is still to be opened."""
        cursor = self._cursor
        frame = cursor.top
        tag = element.tag
        if frame.context & IN_CALLOUT:
            callouts.look_for_title(cursor, element, role)
        if cursor.parent().for_children & (HAS_TABS | HAS_PANELS) and role == roles.BLOCK:
            hints |= place_in_tab_set(cursor, element)
        if hints & (quirks.TAB_LIST | quirks.TAB_PANEL) or frame.context & IN_TAB_LIST:
            follow_tabs(cursor, element, role, hints)
        may_be_callout = hints & _CALLOUTS != 0 or tag == tags.DETAILS
        if may_be_callout and (role == roles.BLOCK or role == roles.QUOTE):
            role = i64(roles.BLOCK) if callouts.hold_callout(cursor, element, hints) else role
        if style & css.HANGS and role == roles.BLOCK:
            lists.hold_hanging_marker(cursor)
        is_plain = role == roles.INLINE or role == roles.BLOCK
        is_bare = is_plain or (role == roles.LINK and not element.has(attributes.HREF))
        if is_bare and (hints & furniture.HINTS or style & furniture.STYLES) and cursor.can_hold():
            furniture.hold_furniture(cursor, style, hints)
        if tag == tags.NOSCRIPT:
            frame.context |= IN_NOSCRIPT | BEGINS_NOSCRIPT
        elif tag == tags.DL and blocks.lists_signatures(element):
            frame.for_children |= HAS_SIGNATURES
        elif tag == tags.TEMPLATE:
            layout.open_shadow_root(cursor)
        elif tag == tags.OTHER and element.name == b"slot":
            layout.open_slot(cursor, element)
        if is_plain and blocks.open_term_or_caption(
            cursor, element, role, hints, self._links_signatures
        ):
            return roles.INLINE
        return role

    def _open(self, element: Element, role: i64, style: i64, hints: i64) -> None:
        cursor = self._cursor
        if role == roles.TABLE:
            self._anchor(element)  # Between a table and its cells there is no place for one.
        if roles.is_block(role):
            blocks.open_block(cursor, element, role, hints)
        elif role == roles.LINK:
            self._open_link(element, hints)
        elif role != roles.INLINE:
            inlines.open_inline(cursor, element, role)
        if cursor.empty & EMPTY_CELL and element.present & _MAY_NAME_ICON:
            furniture.offer_icon_name(cursor, element, role)
        if role != roles.TABLE:
            self._anchor(element)
        on: i64 = roles.STYLES[element.tag]
        if style & ~css.QUIET or element.tag == tags.KBD:
            inlines.follow_style(cursor, element, role, style, on)
        elif on or (role == roles.CELL and cursor.top.styles != cursor.top.shown):
            cursor.restyle(on, 0, True)

    def _open_link(self, element: Element, hints: i64) -> None:
        if open_link(self._cursor, element, hints, self._notes):
            self._expect_notes()

    def _enter_unseen(self, element: Element) -> bool:
        if roles.is_tex_script(element):
            withdraw(self._cursor, quirks.RENDERED_FORMULA)
            withdraw(self._cursor, quirks.PREVIEW)
            return self._enter_formula(element, 0)
        if roles.loads_typesetter(element):
            self._tex.expects_tex = True
        elif element.tag == tags.SOURCE:
            self._pictures.offer(element)
        elif element.tag == tags.SELECT:
            self._cursor.flow.say(b" ")
        elif element.tag == tags.SVG and self._cursor.empty & EMPTY_CELL:
            self._skips_icon = not furniture.offer_icon_name(self._cursor, element, roles.INLINE)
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
        self._cursor.fill()
        self._formula = open_formula(self._cursor, element, hints)
        return True

    def _anchor(self, element: Element) -> None:
        if self._wants_anchors and element.present & _MAY_BE_TARGET:
            name = element.get(attributes.ID)
            if not len(name) and element.tag == tags.A:
                name = element.find(b"name") or b""
            if len(name):
                self._cursor.flow.put(ops.ANCHOR, Operand(name))

    def _unusual_text(self, data: bytes, start: i64, end: i64) -> None:
        """Text that cannot go straight to the flow, because of what it is inside of."""
        cursor = self._cursor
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
                self._say_lines(data, start, first)
                start = first
                cursor.hold(furniture.Furniture(cursor.flow, furniture.ESCAPED_TAGS))
            frame.context &= ~(BEGINS_NOSCRIPT | BETWEEN_LINES)
        if skip_blank(data, start, end) < end:
            self._notes.current_mark = b""
            cursor.fill()
        if frame.context & IN_DRAWN_CODE:
            cursor.flow.say(data[start:end].replace(NO_BREAK_SPACE, b" "))
        else:
            self._say_lines(data, start, end)

    def _say_lines(self, data: bytes, start: i64, end: i64) -> None:
        has_breaks = self._cursor.top.context & (KEEPS_LINES | IN_CODE_BLOCK) == KEEPS_LINES
        while start < end:
            stop = find_before(data, ord("\n"), start, end) if has_breaks else end
            self._tex.text(data, start, stop)
            if stop < end and not self._tex.takes_break():
                self._cursor.flow.mark(ops.BREAK, 0)
            start = stop + 1
