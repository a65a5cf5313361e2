"""What goes on within a line: breaks, controls, quotations and inline CSS."""

from typing import Final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.html import attributes, css, roles
from streamdown.html.element import Element
from streamdown.read.code import CopyButton
from streamdown.read.cursor import IN_HEADING, IN_QUOTATION, KEEPS_LINES, Cursor
from streamdown.read.lists import hold_word_marker

_SHIFTED: Final = ops.SUBSCRIPT | ops.SUPERSCRIPT


def open_inline(cursor: Cursor, element: Element, role: i64) -> None:
    if role == roles.BREAK:
        cursor.flow.mark(ops.BREAK, 0)
    elif role == roles.CONTROL:
        cursor.flow.say(b" ")
        if cursor.can_hold():
            cursor.hold(CopyButton(cursor.flow))
        cursor.top.closing_text = b" "
    elif role == roles.INPUT:
        if element.is_set_to(attributes.TYPE, b"checkbox"):
            cursor.flow.mark(ops.CHECKBOX, 1 if element.has(attributes.CHECKED) else 0)
        if not element.is_set_to(attributes.TYPE, b"hidden"):
            cursor.flow.say(b" ")
    elif role == roles.RUBY_TEXT:
        cursor.enclose(b"(", b")")
    elif role == roles.QUOTATION:
        opening, closing = "‘’" if cursor.top.context & IN_QUOTATION else "“”"
        cursor.top.context ^= IN_QUOTATION
        cursor.enclose(opening.encode(), closing.encode())


def follow_style(cursor: Cursor, role: i64, style: i64, on: i64) -> None:
    """Apply inline CSS to the element just opened, whose tag turns `on` styles of its own."""
    frame = cursor.top
    if style & css.WORD_MARKER:
        hold_word_marker(cursor)
    if style & css.KEEPS_LINES:
        frame.context |= KEEPS_LINES
    if style & css.BLOCK and role == roles.INLINE and not frame.closing:
        cursor.open(ops.BLOCK, 0)
    declared = style & css.STYLE_BITS
    if roles.is_block(role):
        declared &= ~_SHIFTED
    if frame.context & IN_HEADING or frame.styles & ops.CODE:
        declared &= ~ops.STRONG
    cursor.restyle(on | declared, style >> css.OFF & css.STYLE_BITS, not roles.holds_cells(role))
