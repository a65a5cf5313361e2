"""Maths: finding the one TeX source among the forms in which a page gives a formula."""

import re
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import copy, skip_spaces
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand
from streamdown.html import attributes, quirks, roles, tags, traits
from streamdown.html.element import Element
from streamdown.read.cursor import IN_FORMULA, Cursor
from streamdown.read.provisional import Provisional, provisional, withdraw

_BUDGET: Final = 2**18
_DELIMITED: Final = re.compile(
    rb"\\\((?P<a>(?:(?!\\\)).)+)\\\)|\$(?P<b>(?:\\.|[^$\\])+)\$"
    rb"|\\\[(?P<C>(?:(?!\\\]).)+)\\\]|\$\$(?P<D>(?:\\.|[^$\\])+)\$\$|(?P<E>\\begin\{.+\\end\{\w+\*?\})",
    re.DOTALL,
)
_WIKIPEDIA_WRAPPER: Final = b"{\\displaystyle "
# Kramdown wraps a script's TeX for XHTML.
_CDATA: Final = (b"% <![CDATA[", b"%]]>")
# The style of the second child.
_SCRIPTS: Final = traits.by_tag(
    {ops.SUBSCRIPT: "msub msubsup munder munderover", ops.SUPERSCRIPT: "mover msup"}
)
_TEX_ENCODINGS: Final = (b"application/x-tex", b"application/x-latex", b"tex", b"latex")


def _tag_of(element: Element) -> i64:
    """Its number, whether or not it has a prefix such as `mml:`, which exports from XML keep."""
    if element.tag != tags.OTHER or ord(":") not in element.name:
        return element.tag
    tag: i64 = traits.NUMBERS.get(element.name.rpartition(b":")[2], tags.OTHER)
    return tag if traits.TRAITS[tag] & traits.MATHML else element.tag


@final
class Formula(Hold):
    """Holds a formula's MathML or its picture in HTML, to be written only if it has no TeX."""

    def __init__(self, onward: Flow, stand_in: Provisional | None, kind: i64) -> None:
        super().__init__(onward, _BUDGET)
        self._stand_in: Final = stand_in
        self._kind = kind
        self._tex: Final = BytesWriter()
        self._alternative = b""
        self._is_display = False
        # The depth of the element whose text is TeX, and of the first `math`; 0 before them.
        self._tex_depth: i64 = 0
        self._math_depth: i64 = 0
        self._math_ended = False
        # MathML's indentation is not space.
        self._between_tokens = False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._tex_depth and self.holding:
            copy(self._tex, data, start, end)
            if len(self._tex) > _BUDGET:
                self.tape.clear()
                self.release()
                self.onward.say(self._tex.getvalue())
        elif not self._math_ended:
            if self._between_tokens:
                start = skip_spaces(data, start, end)
                self._between_tokens = start == end
            if start < end:
                super().text(data, start, end)

    def enter(self, cursor: Cursor, element: Element, hints: i64) -> bool:
        """Read an element of the formula, or the one that is it; return False to skip it."""
        tag = _tag_of(element)
        self._is_display |= hints & quirks.DISPLAY != 0
        if tag == tags.MATH or tag == tags.MJX_CONTAINER:
            self._is_display |= element.find(b"display") in (b"block", b"true")
        if tag == tags.IMG:
            self._alternative = self._alternative or element.get(attributes.ALT)
        elif not self._alternative and element.name == b"mjx-math":
            self._alternative = element.find(b"data-latex") or b""
        is_annotation = tag == tags.ANNOTATION
        if roles.is_tex_script(element) or (is_annotation and _is_tex_annotation(element)):
            self._is_display |= b"mode=display" in element.get(attributes.TYPE)
            if len(self._tex):
                return False
            self._tex_depth = cursor.depth + 1
        elif is_annotation or tag == tags.ANNOTATION_XML or tag == tags.SCRIPT:
            return False
        elif tag == tags.MATH and not self._math_depth:
            self._alternative = element.find(b"alttext") or self._alternative
            self._math_depth = cursor.depth + 1
            self.tape.clear()
        self._between_tokens = self._math_depth > 0 and tag != tags.MTEXT and tag != tags.MTD
        return tag != tags.SVG and tag != tags.STYLE and not element.name.endswith(b"mphantom")

    def leave(self, depth: i64) -> None:
        if depth == self._tex_depth:
            self._tex_depth = 0
        self._between_tokens = self._math_depth > 0
        self._math_ended |= depth == self._math_depth

    def finish(self) -> None:
        if self._stand_in is not None:
            self._stand_in.begin(self._kind)
        super().finish()
        if self._stand_in is not None:
            self._stand_in.end()

    def settle(self) -> bool:
        tex = self._tex.getvalue().strip() or self._alternative.strip()
        tex = tex.removeprefix(_CDATA[0]).removesuffix(_CDATA[1])
        if tex.startswith(_WIKIPEDIA_WRAPPER) and tex.endswith(b"}"):
            tex = tex[len(_WIKIPEDIA_WRAPPER) : -1]
        if tex:
            self.onward.put(ops.DISPLAY_MATH if self._is_display else ops.MATH, Operand(tex))
        elif self._is_display:
            self.onward.mark(ops.BLOCK, 0)
            self.release()
            self.onward.mark(ops.BLOCK, 0)
        return len(tex) > 0


def _is_tex_annotation(element: Element) -> bool:
    return (element.find(b"encoding") or b"").lower() in _TEX_ENCODINGS


def open_formula(cursor: Cursor, element: Element, hints: i64) -> Formula:
    stand_in: Provisional | None = None
    if hints & quirks.RENDERED_FORMULA and cursor.can_hold():
        withdraw(cursor, quirks.PREVIEW)
        stand_in = provisional(cursor)
    kind = quirks.PREVIEW if hints & quirks.PREVIEW else quirks.RENDERED_FORMULA
    formula = Formula(cursor.flow, stand_in, kind)
    formula.enter(cursor, element, hints)
    cursor.push(_tag_of(element)).context |= IN_FORMULA
    cursor.hold(formula)
    return formula


def open_in_formula(cursor: Cursor, formula: Formula, element: Element, hints: i64) -> bool:
    """Return False if the element's content is to be skipped."""
    if not formula.enter(cursor, element, hints):
        return False
    cursor.push(_tag_of(element))
    _lay_out(cursor, element)
    return True


def _lay_out(cursor: Cursor, element: Element) -> None:
    """Keep what the shape of MathML says, since `x2` is not x squared and `12` is not a half."""
    parent = cursor.parent()
    if parent.tag == tags.MFRAC and parent.children == 2:
        cursor.flow.say(b"/")
    if cursor.top.tag == tags.MSQRT:
        cursor.enclose("√(".encode(), b")")
    elif element.name.endswith(b"mfenced"):
        opening, closing = element.find(b"open"), element.find(b"close")
        cursor.enclose(b"(" if opening is None else opening, b")" if closing is None else closing)
    elif parent.tag == tags.MFRAC and cursor.top.tag == tags.MROW:
        cursor.enclose(b"(", b")")
    elif parent.children > 1 and (cursor.top.tag == tags.MTD or cursor.top.tag == tags.MTR):
        cursor.flow.say(b" " if cursor.top.tag == tags.MTD else b"; ")
    if parent.children > 1 and _SCRIPTS[parent.tag]:
        cursor.restyle(_SCRIPTS[parent.tag] if parent.children == 2 else ops.SUPERSCRIPT, 0, True)
    elif parent.tag == tags.MROOT and parent.children == 2:
        cursor.restyle(ops.SUPERSCRIPT, 0, True)
        cursor.flow.say(b"1/")


@final
class DelimitedTex(Hold):
    """An element that holds nothing but TeX between its delimiters."""

    def settle(self) -> bool:
        match = None if self.has_object else _DELIMITED.fullmatch(self.tape.all_text().strip())
        if match is None or match.lastgroup is None:
            return False
        operation = ops.DISPLAY_MATH if match.lastgroup.isupper() else ops.MATH
        self.onward.put(operation, Operand(match.group(match.lastgroup)))
        return True
