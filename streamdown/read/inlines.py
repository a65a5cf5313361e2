"""What goes on within a line: breaks, controls and quotations, and the look that CSS gives text."""

from functools import cache
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import find_before, find_either
from streamdown.flow import ops
from streamdown.flow.hold import ShortHold
from streamdown.flow.stage import Filter, Flow
from streamdown.html import attributes, css, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.html.hints import class_names
from streamdown.html.memo import MISSING, Memo
from streamdown.read.code import CopyButton
from streamdown.read.cursor import IN_HEADING, IN_QUOTATION, KEEPS_LINES, Cursor
from streamdown.read.lists import hold_paragraph_marker

_SHIFTED: Final[i64] = ops.SUBSCRIPT | ops.SUPERSCRIPT
# For all the style sheets of a document. One from an editor can have 100 KiB on lists and fonts.
_SHEETS_BUDGET: Final = 2**18
_COMMENT: Final = rb"(?s)/\*.*?(?:\*/|\Z)"
_CLASS_SELECTOR: Final = rb"(?i)[a-z0-9]*\.[\w-]+"
# No export has these, and a site's sheet has more rules that matter than those we could follow.
_SIGNS_OF_A_SITE: Final = (b":hover", b"var(", b"@keyframes")
# Where Windows puts the codes of a symbol font, in the Private Use Area.
_SYMBOL_PLANE: Final = 0xF000


def open_inline(cursor: Cursor, element: Element, role: i64) -> None:
    if role == roles.BREAK:
        cursor.flow.mark(ops.BREAK, 0)
    elif role == roles.CONTROL:
        cursor.flow.say(b" ")
        if cursor.can_hold():
            cursor.hold(CopyButton(cursor.flow))
        cursor.top.closing_text = b" "
    elif role == roles.INPUT:
        if element.hints & quirks.SIDENOTE_TOGGLE:
            return
        if element.is_set_to(attributes.TYPE, b"checkbox"):
            cursor.flow.mark(ops.CHECKBOX, 1 if element.has(attributes.CHECKED) else 0)
        if not element.is_set_to(attributes.TYPE, b"hidden"):
            cursor.flow.say(b" ")
    elif role == roles.RUBY_TEXT:
        cursor.enclose(b"(", b")")
    elif role == roles.QUOTATION:
        marks = "‘’" if cursor.top.context & IN_QUOTATION else "“”"
        cursor.top.context ^= IN_QUOTATION
        cursor.enclose(marks[0].encode(), marks[1].encode())


def follow_style(cursor: Cursor, element: Element, role: i64, style: i64, on: i64) -> None:
    """Apply CSS to the element just opened, whose tag turns `on` styles of its own."""
    frame = cursor.top
    if style & css.LIST_MARKER:
        hold_paragraph_marker(cursor)
    if style & css.KEEPS_LINES:
        frame.context |= KEEPS_LINES
    if css.symbol_font(style) and not roles.holds_cells(role) and cursor.can_hold():
        cursor.hold(Symbols(cursor.flow, css.symbol_font(style)))
    if element.tag == tags.KBD and (style & css.POSITIONED or css.indent(style)):
        on = 0  # A filing agent's software uses it for tab stops.
    declared = css.turned_on(style)
    if roles.is_block(role):
        declared &= ~_SHIFTED
    if frame.context & IN_HEADING or frame.styles & ops.CODE:
        declared &= ~ops.STRONG
    cursor.restyle(on | declared, css.turned_off(style), not roles.holds_cells(role))


@final
class ClassRules:
    """The rules of an export's style sheets whose selectors are a class, perhaps with a tag."""

    def __init__(self) -> None:
        # By selector: when it came, and its style.
        self._rules: dict[bytes, tuple[int, int]] = {}
        # By class: the style that it gave, packed with the tag that it was on.
        self._memo: Final = Memo()
        self._count: i64 = 0
        # How many more bytes of style sheets are read.
        self.room: i64 = _SHEETS_BUDGET

    def restart(self) -> None:
        self._rules.clear()
        self._memo.restart()
        self._count = 0
        self.room = _SHEETS_BUDGET

    def has_any(self) -> bool:
        return self._count > 0

    def read(self, sheet: bytes) -> None:
        self.room -= len(sheet)
        if any(sign in sheet for sign in _SIGNS_OF_A_SITE):
            self.room = 0
            return
        sheet = regex(_COMMENT).sub(b" ", sheet)
        self._memo.restart()
        size: i64 = len(sheet)
        depth: i64 = 0
        start: i64 = 0
        while (brace := find_either(sheet, ord("{"), ord("}"), start, size)) < size:
            opens = sheet[brace] == ord("{")
            if opens and depth == 0 and find_before(sheet, ord("."), start, brace) < brace:
                end = find_either(sheet, ord("{"), ord("}"), brace + 1, size)
                if end < size and sheet[end] == ord("}"):
                    self._add(sheet[start:brace], css.read_declarations(sheet[brace + 1 : end]))
            depth = depth + 1 if opens else max(depth - 1, 0)
            start = brace + 1

    def style_of(self, element: Element) -> i64:
        """The element's own style, over what the rules give it."""
        start, end = element.span(attributes.CLASS)
        known = self._memo.get(element.data, start, end)
        if known == MISSING or known % tags.COUNT != element.tag or element.tag == tags.OTHER:
            known = self._look_of(element) * tags.COUNT + element.tag
            self._memo.put(element.data, start, end, known)
        return css.cascaded(known // tags.COUNT, element.style)

    def _look_of(self, element: Element) -> i64:
        style: i64 = 0
        names = class_names(element)
        # A selector with a tag is the more specific.
        for prefix in (b".", element.name + b"."):
            found = [self._rules[prefix + name] for name in names if prefix + name in self._rules]
            for _, look in sorted(found):
                style = css.cascaded(style, look)
        return style

    def _add(self, selectors: bytes, style: i64) -> None:
        if not style & css.TEXT_LOOK:
            return
        # Before them may be an `@import`, or the mark that hid a sheet from old browsers.
        for selector in selectors.rpartition(b";")[2].replace(b"<!--", b"").split(b","):
            if regex(_CLASS_SELECTOR).fullmatch(selector.strip()):
                tag, dot, name = selector.strip().partition(b".")
                key = tag.lower() + dot + name
                self._count += 1
                earlier = self._rules.get(key, (0, 0))[1]
                self._rules[key] = self._count, css.cascaded(earlier, style & css.TEXT_LOOK)


@final
class Symbols(ShortHold):
    """Text in a font that draws other things for letters. Words in it are in some other font."""

    def __init__(self, onward: Flow, font: i64) -> None:
        super().__init__(onward)
        self._font: Final = font

    def settle(self) -> bool:
        self.tape.play_all(Redrawn(self.onward, self._font))
        return True


@final
class Redrawn(Filter):
    """Takes whole runs of text, as a tape plays them."""

    def __init__(self, onward: Flow, font: i64) -> None:
        super().__init__(onward)
        self._signs: Final = _signs_of(font)
        # A few Greek letters may stand together, but two different pictures hardly ever do.
        is_greek = self._signs.get(ord("a")) == "α"
        self._prose: Final = "(?s)^.*[A-Za-z]{4}" if is_greek else r"([A-Za-z])(?!\1)[A-Za-z]"

    def text(self, data: bytes, start: i64, end: i64) -> None:
        text = data[start:end].decode()
        prose = regex(self._prose).search(text)
        stop = len(text) if prose is None else prose.start()
        self.onward.say((text[:stop].translate(self._signs) + text[stop:]).encode())


@cache
def _signs_of(font: int) -> dict[int, str]:
    """A table for `str.translate`. A page has a code in Windows-1252, or in `_SYMBOL_PLANE`."""
    codes, signs = list(quirks.SYMBOL_FONTS.values())[font - 1]
    table: dict[int, str] = {}
    for code, sign in zip(codes, signs, strict=True):
        if sign != " ":
            table[_SYMBOL_PLANE + ord(code)] = sign
            if not code.isspace():
                table[ord(code.encode("latin-1").decode("cp1252", "ignore") or code)] = sign
    return table
