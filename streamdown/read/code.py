"""Code blocks: their lines and language, and the numbers, buttons and labels around them.

A class name only says where to look. What is dropped is judged by its text.
"""

from functools import lru_cache
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.patterns import regex
from streamdown.base.spans import starts_with
from streamdown.flow import ops
from streamdown.flow.hold import Hold, ShortHold
from streamdown.flow.stage import Flow, Operand
from streamdown.html import attributes, css, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.html.hints import LONGEST_CLASS, class_of
from streamdown.read.cursor import (
    BETWEEN_LINES,
    HAS_LINES,
    IN_CODE_BLOCK,
    IN_DRAWN_CODE,
    WRAPPER_REACH,
    Cursor,
)
from streamdown.read.furniture import WithoutText

# It goes after a fence, where a backtick or a space would change what follows.
_NAME: Final = rb"[^\x00-\x20\x7f`~\\&<>\"'{}]{1,40}"
_WIDEST_LINE_NUMBER: Final = 6  # In digits.
_BUTTON_LABEL: Final = r"(?:{0})(?:[ !]*(?:{0}|{1}))*+!?"
_COPY_LABEL: Final = _BUTTON_LABEL.format(quirks.COPY_VERBS, quirks.COPY_WORDS)
_TOOLBAR_LABEL: Final = _BUTTON_LABEL.format(quirks.TOOLBAR_VERBS, quirks.TOOLBAR_WORDS)
# Spaces, and signs that code is not written in.
_ICONS: Final = r"[^\w!-~]+"


def open_code(cursor: Cursor, element: Element) -> None:
    cursor.top.context |= IN_CODE_BLOCK
    if roles.ROLES[element.tag] != roles.CODE_BLOCK and element.tag != tags.CODE:
        cursor.top.context |= BETWEEN_LINES | IN_DRAWN_CODE
        if element.style & css.CODE_BLOCK:
            cursor.top.for_children |= HAS_LINES
    cursor.open(ops.CODE_BLOCK, 0)
    wrapper = cursor.top.language_frame
    is_near = cursor.depth - wrapper <= 2 * WRAPPER_REACH
    _set_language(
        cursor, language_of(element) or (cursor.frames[wrapper].language if is_near else b"")
    )


def open_in_code(cursor: Cursor, element: Element, role: i64, hints: i64) -> None:
    if (
        not roles.is_block(role)
        or role == roles.CODE_BLOCK
        or role == roles.CELL
        or hints & quirks.CODE_LINE
        or cursor.parent().for_children & HAS_LINES
    ):
        cursor.top.context &= ~BETWEEN_LINES
    is_button = role == roles.CONTROL or (
        hints & quirks.COPY_BUTTON != 0 and not roles.is_structure(role)
    )
    if is_button and element.tag != tags.CODE and cursor.can_hold():
        cursor.hold(CodeButton(cursor.flow))
    if role == roles.BREAK:
        cursor.flow.say(b"\n")
    elif roles.is_block(role):
        cursor.open(ops.BLOCK, 0)
        if cursor.parent().closing == ops.CODE_BLOCK_END and cursor.parent().children == 1:
            expect_language_name(cursor, -1)
    elif hints & quirks.CODE_LINE:
        cursor.flow.mark(ops.BLOCK, 0)
    elif element.tag == tags.CODE:
        _set_language(cursor, language_of(element))
    elif _is_paragraph(cursor, element):
        cursor.flow.mark(ops.BLOCK, 0)
        cursor.flow.say(b"\n")


def _is_paragraph(cursor: Cursor, span: Element) -> bool:
    """Whether a style sheet makes a further paragraph of it."""
    block = cursor.parent()
    if block.tag != tags.PRE or block.children == 1 or span.tag != tags.SPAN:
        return False
    if span.find(quirks.CODE_PARAGRAPH_ATTRIBUTE) is not None:
        return True
    return (
        span.has(attributes.ID)
        and regex(quirks.CODE_PARAGRAPH_ID).fullmatch(span.get(attributes.ID)) is not None
    )


def _set_language(cursor: Cursor, language: bytes) -> None:
    if language:
        cursor.flow.put(ops.LANGUAGE, Operand(language))


def language_of(element: Element) -> bytes:
    """The language that a `pre`, its `code` or a wrapper around them names, or nothing."""
    if element.start == element.end:
        return b""
    is_code = element.tag == tags.PRE or element.tag == tags.CODE
    named, implied = _languages_in(class_of(element), is_code)
    if len(named) or not element.has(attributes.OTHER):
        return named or implied
    parameters = element.find(quirks.LANGUAGE_PARAMETERS)
    candidates = (
        regex(quirks.LANGUAGE_IN_CLASS).findall(parameters[:LONGEST_CLASS]) if parameters else []
    )
    candidates += [element.find(name) for name in quirks.LANGUAGE_ATTRIBUTES]
    if element.tag == tags.PRE:
        candidates.append(_unless_human(element.find(b"lang")))
    return _first_language(candidates) or implied


@lru_cache(maxsize=32)  # A manual has a few classes for its code, and thousands of blocks.
def _languages_in(classes: bytes, is_code: bool) -> tuple[bytes, bytes]:
    """The language that a class names outright, and the one that it only implies."""
    names = classes.split()
    candidates: list[bytes | None] = [name for name in names if name in quirks.LANGUAGES]
    if (
        (is_code or quirks.AMBIGUOUS_WRAPPER not in names)
        and len(names) == 2
        and (names[0] in quirks.LANGUAGE_BESIDE or names[1] == quirks.LANGUAGE_BESIDE[0])
    ):
        candidates += [
            name for name in names if name.isalnum() and name not in quirks.LANGUAGE_BESIDE
        ]
    return _first_language(regex(quirks.LANGUAGE_IN_CLASS).findall(classes)), _first_language(
        candidates
    )


def _first_language(candidates: list[bytes | None]) -> bytes:
    for candidate in candidates:
        # As in `rust,ignore` and `js:title=a.js`, where settings follow the name.
        name = candidate and regex(rb"(?<=\w)[,:/(\[=]").split(candidate, maxsplit=1)[0]
        if name and regex(_NAME).fullmatch(name) and name.lower() not in quirks.NO_LANGUAGE:
            return quirks.LEXERS.get(name, name)
    return b""


def _unless_human(language: bytes | None) -> bytes | None:
    """Some sites name the programming language in `lang`, which everyone else uses for prose."""
    is_human = language is not None and language[2:3] == b"-"
    return None if is_human else language


def expect_language_name(cursor: Cursor, ahead: i64) -> None:
    """What comes next may be a label, for code in the current element or the one `ahead` of it."""
    hold = cursor.innermost_hold()
    if isinstance(hold, LanguageName):
        hold.holding = True
    elif cursor.can_hold():
        cursor.hold(LanguageName(cursor.flow), ahead)


@final
class LanguageName(ShortHold):
    """Holds what comes before a code block, and drops it if it only names the block's language."""

    def __init__(self, onward: Flow) -> None:
        super().__init__(onward)
        self._code_has_begun = False
        self._language = b""

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._code_has_begun and start < end:
            self._judge()
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.CODE_BLOCK:
            self._code_has_begun = self.holding
        elif self.holding and (ops.is_structure(operation) or _begins_term(operation, number)):
            self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LANGUAGE and self.holding:
            self._code_has_begun = True
            self._language = operand.text
        super().put(operation, operand)

    def release(self) -> None:
        super().release()
        self._code_has_begun = self.has_object = False
        self._language = b""

    def _judge(self) -> None:
        label = self.words().lower()
        if self._language:
            is_name = _usual_name(label) == _usual_name(self._language.lower())
        else:
            is_name = _usual_name(label) in quirks.LANGUAGES
        if is_name and not self.has_object:
            self.tape.play_all(WithoutText(self.onward))
            self.tape.clear()
            self.onward.put(ops.LANGUAGE, Operand(self._language or label))
        self.release()


def _begins_term(operation: i64, number: i64) -> bool:
    """A tab's label stays, though it may well name a language."""
    return operation == ops.BLOCK and number == ops.TERM


def _usual_name(language: bytes) -> bytes:
    return quirks.LANGUAGE_ALIASES.get(language, language)


def may_be_gutter(element: Element, role: i64, cursor: Cursor) -> bool:
    """A number in running text or under a header is never one, whatever its class."""
    if cursor.top.context & IN_CODE_BLOCK:
        return element.tag != tags.CODE  # There the class only asks a script for numbers.
    return not cursor.under_header if role == roles.CELL else element.tag == tags.DIV


@final
class Gutter(Hold):
    """The line numbers beside code. Away from their usual place, they must count lines."""

    def __init__(self, onward: Flow, is_in_place: bool) -> None:
        super().__init__(onward)
        self._is_in_place = is_in_place
        self._has_lines = False
        self._cell: i64 = 0

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.CELL and not self.tape.size:
            self._cell = number
        self._has_lines |= not ops.is_state(operation) and not ops.is_tabular(operation)
        super().mark(operation, number)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        # "gutter" also names whole columns of a page, which should not have to wait.
        if self.holding and any(ord("@") < data[i] < 0x7C for i in range(start, end)):
            self.release()
        super().text(data, start, end)

    def settle(self) -> bool:
        if not self.holds_only("0123456789 .:|"):
            return False
        if not (self._is_in_place or (self._has_lines and _counts_lines(self.words()))):
            return False
        if self._cell:
            # An empty cell keeps the columns beside it in line.
            self.onward.mark(ops.CELL, self._cell)
            self.onward.mark(ops.CELL_END, 0)
        return True


def _counts_lines(words: bytes) -> bool:
    """Whether the digits, which may have run together, count up: from 1, or for several lines."""
    digits = words.translate(None, b" .:|")
    for width in range(1, min(len(digits), _WIDEST_LINE_NUMBER) + 1):
        number = int(digits[:width])
        at = 0
        while digits.startswith(b"%d" % number, at):
            at += len(str(number))
            number += 1
        if at == len(digits) and (at > width or digits == b"1"):
            return True
    return False


@final
class CopyButton(ShortHold):
    def settle(self) -> bool:
        text = self.tape.all_text()
        # The first letters spare most buttons the work of normalising their words.
        may_be = starts_with(text, skip_blank(text, 0, len(text)), len(text), b"cop")
        return may_be and regex(_COPY_LABEL).fullmatch(self.words().decode().lower()) is not None


@final
class CodeButton(ShortHold):
    """A button inside a code block. One with more than an icon or a toolbar's words is code."""

    def settle(self) -> bool:
        label = regex(_ICONS).sub(" ", self.words().decode()).strip().lower()
        return not label or regex(_TOOLBAR_LABEL).fullmatch(label) is not None
