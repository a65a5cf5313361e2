"""Code blocks, inside which only lines and the name of the language count."""

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.html import quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import BETWEEN_LINES, IN_CODE_BLOCK, WRAPPER_REACH, Cursor
from streamdown.read.furniture import CodeButton
from streamdown.read.labels import doubt_label
from streamdown.read.language import language_of


def open_code(cursor: Cursor, element: Element) -> None:
    cursor.top.context |= IN_CODE_BLOCK
    if roles.ROLES[element.tag] != roles.CODE_BLOCK and element.tag != tags.CODE:
        cursor.top.context |= BETWEEN_LINES
    cursor.open(ops.CODE_BLOCK, 0)
    wrapper = cursor.top.language_frame
    is_near = cursor.depth - wrapper <= 2 * WRAPPER_REACH
    _name(cursor, language_of(element) or (cursor.frames[wrapper].language if is_near else b""))


def open_in_code(cursor: Cursor, element: Element, role: i64, hints: i64) -> None:
    if (
        not roles.is_block(role)
        or role == roles.CODE_BLOCK
        or role == roles.CELL
        or hints & quirks.CODE_LINE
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
            doubt_label(cursor, -1)
    elif hints & quirks.CODE_LINE:
        cursor.flow.mark(ops.BLOCK, 0)
    elif element.tag == tags.CODE:
        _name(cursor, language_of(element))


def _name(cursor: Cursor, language: bytes) -> None:
    if language:
        cursor.flow.put(ops.LANGUAGE, Operand(language))
