"""Maths: finding the one TeX source among the forms in which a page gives a formula.

`mathml` makes TeX where there is none, and `tex` finds it in running text.
"""

from typing import TYPE_CHECKING, Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import trimmed
from streamdown.base.patterns import regex
from streamdown.base.spans import character_end, copy
from streamdown.flow import ops
from streamdown.flow.hold import BUDGET, Hold, Tape
from streamdown.flow.stage import Flow, Operand
from streamdown.html import attributes, quirks, roles, tags, traits, visibility
from streamdown.html.element import Element
from streamdown.html.hints import tex_attribute
from streamdown.read.cursor import (
    IN_CODE_BLOCK,
    IN_FORMULA,
    Cursor,
    Provisional,
    provisional,
    withdraw,
)
from streamdown.read.tex import has_markup, is_plainly_tex, may_be_tex, unwrapped

if TYPE_CHECKING:
    from streamdown.read.mathml import MathML

# A formula's picture in HTML takes many times the room of its TeX.
_PICTURE_BUDGET: Final = 4 * BUDGET
_TEX_ENCODINGS: Final = (b"application/x-tex", b"application/x-latex", b"tex", b"latex")
# An equation's number: "(1)", "(A.2b)", "(*)", "[3]".
_NUMBER: Final = rb"\([^()\\$]{1,20}\)|\[[0-9][\w.]{0,19}\]"
# In text without commands, these are signs of AsciiMath or of what a screen reader is to say.
_NOT_TEX: Final = rb"[a-zA-Z]{3}|[_^]\(|\w \w|[\x80-\xff]"
_RELATIONS: Final = rb"[-+=<>:]|\\(?:[lgn]eq?|approx|equiv|sim|in|to|times|cdot|pm|\w+arrow)"
_TYPESET_STYLES: Final = ops.EMPHASIS | ops.STRONG | ops.SUBSCRIPT | ops.SUPERSCRIPT


def _tag_of(element: Element) -> i64:
    """Its number, whether or not it has a prefix such as `mml:`, which exports from XML keep."""
    if element.tag != tags.OTHER or ord(":") not in element.name:
        return element.tag
    tag: i64 = traits.NUMBERS.get(element.name.rpartition(b":")[2], tags.OTHER)
    return tag if traits.TRAITS[tag] & traits.MATHML else element.tag


def _bounded(value: bytes | None) -> bytes:
    """An attribute that may be TeX, unless it is too long to be a formula."""
    return b"" if value is None or len(value) > BUDGET else value


def _is_tex_description(text: bytes) -> bool:
    """For alternative text, which may as well be words or a placeholder."""
    is_simple = regex(rb"[-+=<>^_(]").search(text) is not None and not regex(_NOT_TEX).search(text)
    return is_simple or has_markup(text)


def _put(flow: Flow, source: bytes, is_display: bool, number: bytes = b"") -> None:
    tex, operation = unwrapped(source)
    if is_display or operation == ops.DISPLAY_MATH or len(number):
        flow.put(
            ops.DISPLAY_MATH, Operand(tex.removeprefix(b"\\displaystyle").strip(), b"", number)
        )
    else:
        flow.put(ops.MATH, Operand(tex))


@final
class Formula(Hold):
    """Reads all the forms of a formula. It holds the picture in HTML, which is the last resort."""

    def __init__(self, onward: Flow, stand_in: Provisional | None, kind: i64) -> None:
        super().__init__(onward, _PICTURE_BUDGET)
        self._stand_in: Final = stand_in
        self._kind = kind
        self._tex: Final = BytesWriter()
        # TeX from an attribute, and what one says that is not TeX.
        self._alternative = b""
        self._description = b""
        self._mathml: MathML | None = None
        self._is_display = False
        self._elements: i64 = 0
        # The depth of the element whose text is TeX, and of the first `math`; 0 before them.
        self._tex_depth: i64 = 0
        self._math_depth: i64 = 0
        self._math_ended = False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        mathml = self._mathml
        if self._tex_depth:
            self._read_tex(data, start, end)
        elif mathml is None:
            super().text(data, start, end)
        elif not self._math_ended:
            while start < end:
                stop = character_end(data, min(end, start + BUDGET - mathml.size), end)
                mathml.text(data, start, stop)
                self._check_mathml(mathml)
                start = stop

    def enter(self, cursor: Cursor, element: Element, hints: i64) -> bool:
        """Read an element of the formula, or the one that is it; return False to skip it."""
        tag = _tag_of(element)
        self._elements += 1
        self._is_display |= hints & quirks.DISPLAY != 0
        if tag == tags.MATH or tag == tags.MJX_CONTAINER:
            self._is_display |= element.find(b"display") in (b"block", b"true")
            self._is_display |= element.find(b"mode") == b"display"
        is_annotation = tag == tags.ANNOTATION
        if roles.is_tex_script(element) or (is_annotation and _is_tex_annotation(element)):
            self._is_display |= b"mode=display" in element.get(attributes.TYPE)
            if len(self._tex) or self._tex_depth or not self.holding:
                return False
            self._tex_depth = cursor.depth + 1
            return True
        if is_annotation or tag == tags.ANNOTATION_XML:
            return False
        if element.sight & (visibility.UNSEEN | visibility.IN_UNSEEN):
            return self._enter_drawing(element)
        mathml = self._mathml
        if self._tex_depth:
            return True
        if mathml is not None and not self._math_ended:
            if len(self._alternative) and not element.name.endswith(b"semantics"):
                return False  # Only an annotation could better the TeX that is known.
            is_shown = mathml.start(element)
            self._check_mathml(mathml)
            return is_shown
        self._read_attributes(element, tag)
        if tag == tags.MATH and mathml is None:
            self._mathml = _new_mathml()
            self._math_depth = cursor.depth + 1
            self._math_ended = not self.holding  # Its picture has been written.
        return True

    def leave(self, depth: i64) -> None:
        if self._tex_depth:
            self._tex_depth = 0 if depth == self._tex_depth else self._tex_depth
        elif depth == self._math_depth:
            self._math_ended = True
        elif self._mathml is not None and not self._math_ended:
            self._mathml.end()

    def finish(self) -> None:
        if self._stand_in is not None:
            self._stand_in.begin(self._kind)
        if not self.holding:
            self._write_mathml()
        super().finish()
        if self._stand_in is not None:
            self._stand_in.end()

    def settle(self) -> bool:
        tex = self._tex.getvalue().strip() or self._alternative.strip()
        if not tex and self._elements == 1 and is_plainly_tex(self.words()):
            tex = self.words()  # It has yet to be typeset.
        if tex:
            _put(self.onward, tex, self._is_display)
        elif not self._write_mathml():
            if not self.words():
                self.tape.say(self._description)
            if not self._is_display:
                return False
            self.onward.mark(ops.BLOCK, 0)
            self.release()
            self.onward.mark(ops.BLOCK, 0)
        return True

    def _enter_drawing(self, element: Element) -> bool:
        """Search the groups of a formula's picture in SVG, the outermost of which names its TeX."""
        if not visibility.is_drawn_group(element) or self._mathml is not None or self._tex_depth:
            return False
        self._read_attributes(element, element.tag)
        return not len(self._alternative)

    def _read_attributes(self, element: Element, tag: i64) -> None:
        source = _bounded(
            element.get(attributes.ALT) if tag == tags.IMG else tex_attribute(element)
        )
        if not self._alternative and may_be_tex(source):
            self._alternative = source
        elif tag == tags.IMG:
            self._description = self._description or source
        if tag == tags.MATH:
            text = _bounded(element.find(b"alttext"))
            if _is_tex_description(text):
                self._alternative = text
            else:
                self._description = text

    def _read_tex(self, data: bytes, start: i64, end: i64) -> None:
        if not self.holding:
            self.onward.text(data, start, end)
            return
        copy(self._tex, data, start, end)
        if len(self._tex) > BUDGET:
            self._mathml = None if self._mathml is None else _new_mathml()
            self._math_ended = self._mathml is not None
            self._stop_holding()
            self.onward.say(self._tex.getvalue())

    def _check_mathml(self, mathml: "MathML") -> None:
        """Past the budget, MathML is written as a series of formulas."""
        if mathml.size >= BUDGET:
            self._stop_holding()
            self._write_mathml()

    def _stop_holding(self) -> None:
        self.tape.clear()
        self.release()

    def _write_mathml(self) -> bool:
        tex = b"" if self._mathml is None else self._mathml.take()
        if tex:
            self.onward.put(ops.DISPLAY_MATH if self._is_display else ops.MATH, Operand(tex))
        return len(tex) > 0


def _new_mathml() -> "MathML":
    """Its tables are only made for a page that has some."""
    from streamdown.read.mathml import MathML

    return MathML()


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
    return True


def show_formula_image(flow: Flow, element: Element, image: Operand) -> bool:
    """Write the TeX of an image that is a picture of a formula; return whether it is one."""
    alt = image.text
    is_named = element.hints & (quirks.TEX | quirks.FORMULA_IMAGE | quirks.EQUATION) != 0
    is_delimited = len(alt) > 2 and (alt[0] == ord("$") or alt[0] == ord("\\"))
    if not is_named and not is_delimited and ord("?") not in image.url:
        return False
    source = _bounded(tex_attribute(element)) or _requested_tex(image.url)
    if not source:
        source = _bounded(alt)
        tex, operation = unwrapped(source)
        is_bare = is_delimited and source.endswith(b"}") and is_plainly_tex(source)
        if not (is_named or is_bare or operation != ops.NONE) or not may_be_tex(tex):
            return False
    _put(flow, source, element.hints & quirks.DISPLAY != 0)
    return True


def _requested_tex(url: bytes) -> bytes:
    """The formula that an address asks a typesetting service for."""
    if not any(word in url for word in quirks.TEX_SERVICE_WORDS) or len(url) > BUDGET:
        return b""
    found = regex(quirks.TEX_SERVICE).search(url)
    if found is None:
        return b""
    from urllib.parse import unquote_to_bytes

    query = url[found.end() :]
    if found[0].endswith(b"="):  # One field of a form, as opposed to the whole query.
        query = query.partition(b"&")[0].replace(b"+", b" ")
    source = unquote_to_bytes(query).decode("utf-8", "replace").encode()
    return regex(quirks.TEX_SERVICE_OPTIONS).sub(b" ", source).replace(b"&plus;", b"+").strip()


def hold_equation(cursor: Cursor, element: Element, role: i64, hints: i64, expects: bool) -> None:
    """Watch an element that may be one equation. `expects` is whether the page is set in TeX."""
    frame = cursor.top
    if frame.context & IN_CODE_BLOCK or frame.styles & ops.CODE:
        return
    if role == roles.TABLE and hints & quirks.EQUATION:
        cursor.hold(EquationTable(cursor.flow))
    elif role == roles.INLINE or role == roles.BLOCK:
        names = element.get(attributes.CLASS).split()
        is_display = role == roles.BLOCK or hints & quirks.DISPLAY != 0 or b"display" in names
        is_tex = expects and hints & quirks.TEX != 0
        cursor.hold(Equation(cursor.flow, _stated_tex(element), is_display, is_tex))


def _stated_tex(element: Element) -> bytes:
    source = _bounded(tex_attribute(element))
    for name in quirks.TEX_ATTRIBUTES_WITH_CLASS:
        source = source or _bounded(element.find(name))
    return source


@final
class _Parts(Flow):
    """Sorts a stretch of flow into its formulas and its words."""

    def __init__(self) -> None:
        self.formulas: Final[list[bytes]] = []
        self.image_text = b""
        self.images: i64 = 0
        # Whether it has anything else that would be lost, and whether it is typeset in HTML.
        self.has_more = False
        self.is_typeset = False
        self.source: Final = BytesWriter()

    def text(self, data: bytes, start: i64, end: i64) -> None:
        copy(self.source, data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self.is_typeset |= number & _TYPESET_STYLES != 0
        elif not ops.is_state(operation):
            self.source.write(b"\n")
            self.has_more |= ops.is_structure(operation) and not ops.is_tabular(operation)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.MATH or operation == ops.DISPLAY_MATH:
            self.formulas.append(operand.text)
            self.source.write(operand.title)
        elif operation == ops.IMAGE:
            self.images += 1
            self.image_text = operand.text
        else:
            self.has_more |= ops.is_object(operation) or operation == ops.NOTE

    def only_number(self) -> bytes | None:
        """If there are formulas and at most a number besides, that number or `b""`."""
        words = trimmed(self.source.getvalue())
        if self.has_more or self.images or not self.formulas:
            return None
        return words if not words or regex(_NUMBER).fullmatch(words) else None

    def joined(self) -> bytes:
        """The formulas, which were the columns of one line."""
        line = BytesWriter()
        joins_next = True
        for formula in self.formulas:
            tex = formula.removeprefix(b"\\displaystyle").strip()
            if not joins_next and not regex(_RELATIONS).match(tex):
                line.write(b"\\quad ")
            elif len(line) and tex[:1].isalpha():
                line.write(b" ")
            line.write(tex)
            joins_next = regex(b"(?:%s)$" % _RELATIONS).search(tex[-20:]) is not None
        return line.getvalue()


def _keep_anchors(tape: Tape, onward: Flow) -> None:
    tape.play_all(_Anchors(onward))


@final
class _Anchors(Flow):
    """Passes on only the ids in an equation, which references to it lead to."""

    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.ANCHOR:
            self._onward.put(operation, operand)


@final
class Equation(Hold):
    """An element that may hold one formula and its number, or name its TeX in an attribute."""

    def __init__(self, onward: Flow, stated: bytes, is_display: bool, expects_tex: bool) -> None:
        super().__init__(onward)
        self._stated: Final = stated
        self._is_display: Final = is_display
        self._expects_tex: Final = expects_tex

    def settle(self) -> bool:
        parts = _Parts()
        self.tape.play_all(parts)
        if parts.has_more:
            return False
        if parts.formulas:
            number = parts.only_number()
            if number is None or len(parts.formulas) > 1 or not (number or self._is_display):
                return False
            return self._write(parts.formulas[0], number)
        text = parts.source.getvalue().strip()
        if parts.images <= 1 and self._stands_for(text):
            return self._write(self._stated, b"")
        before, source, after = _split_numbers(text)
        if parts.images == 1 and not source and _is_tex_description(parts.image_text):
            return self._write(parts.image_text, before or after)
        if parts.images:
            return False
        if unwrapped(source)[1] != ops.NONE and not (before and after):
            return self._write(source, before or after)
        is_bare = is_plainly_tex(text) or (self._expects_tex and may_be_tex(text))
        return is_bare and not parts.is_typeset and b"$" not in text and self._write(text, b"")

    def _stands_for(self, text: bytes) -> bool:
        """Whether the attribute is TeX, and the text no more than a rendering or a copy of it."""
        stated = self._stated.strip()
        if not may_be_tex(stated):
            return False
        if not text or unwrapped(text)[0] == unwrapped(stated)[0]:
            return True
        return is_plainly_tex(stated) and len(text) <= 2 * len(stated) and may_be_tex(text)

    def _write(self, source: bytes, number: bytes) -> bool:
        _keep_anchors(self.tape, self.onward)
        _put(self.onward, source, self._is_display, number)
        return True


def _split_numbers(text: bytes) -> tuple[bytes, bytes, bytes]:
    """The number that `text` begins with, what follows, and the number that it ends with."""
    first = regex(_NUMBER).match(text)
    rest = text[first.end() :] if first else text
    last = regex(b"(?:%s)$" % _NUMBER).search(rest[-24:])
    after = last[0] if last else b""
    return first[0] if first else b"", rest.removesuffix(after).strip(), after


@final
class EquationTable(Hold):
    """A table that only aligns equations and their numbers, a row for each."""

    def settle(self) -> bool:
        rows = _Rows()
        self.tape.play_all(rows)
        sorted_rows = [_Parts() for _ in rows.tapes]
        for tape, parts in zip(rows.tapes, sorted_rows, strict=True):
            tape.play_all(parts)
        if all(parts.only_number() is None for parts in sorted_rows):
            return False
        for tape, parts in zip(rows.tapes, sorted_rows, strict=True):
            number = parts.only_number()
            self.onward.mark(ops.BLOCK, 0)
            if number is None:
                tape.play_all(self.onward)
            else:
                _keep_anchors(tape, self.onward)
                _put(self.onward, parts.joined(), True, number)
        self.onward.restore(self.styles, self.link)
        return True


@final
class _Rows(Flow):
    """Records each row of a table by itself, with spaces in place of its cells' edges."""

    def __init__(self) -> None:
        self.tapes: Final = [Tape()]

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self.tapes[-1].text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if not ops.is_tabular(operation):
            self.tapes[-1].mark(operation, number)
        elif operation == ops.ROW_END:
            self.tapes.append(Tape())
        else:
            self.say(b" ")

    def put(self, operation: i64, operand: Operand) -> None:
        self.tapes[-1].put(operation, operand)
