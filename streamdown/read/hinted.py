"""What an element's class names and role make of it, whatever its tag."""

from typing import Final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.html import quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import (
    IN_CODE_BLOCK,
    IN_HEADING,
    IN_NOTE_REFERENCE,
    Cursor,
)
from streamdown.read.furniture import CopyButton, Gutter, may_be_gutter
from streamdown.read.headings import ClaimedHeading
from streamdown.read.labels import doubt_label
from streamdown.read.language import language_of
from streamdown.read.maths import DelimitedTex

_LABELLED: Final = quirks.LANGUAGE | quirks.CODE_WRAPPER | quirks.CODE_TOOLBAR


def follow_hints(cursor: Cursor, element: Element, role: i64, hints: i64) -> i64:
    """Act on the hints of the element just pushed; return the role that they leave it."""
    frame = cursor.top
    if hints & quirks.LANGUAGE and element.tag != tags.BODY and roles.is_block(role):
        frame.language = language_of(element)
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
    if hints & _LABELLED and role == roles.BLOCK and element.tag != tags.BODY and not in_code:
        doubt_label(cursor, -1 if hints & quirks.CODE_TOOLBAR else 0)
    if cursor.can_hold():
        if hints & quirks.GUTTER and may_be_gutter(element, role, cursor):
            begins_row = role == roles.CELL and cursor.parent().children == 1
            cursor.hold(Gutter(cursor.flow, begins_row or in_code))
        elif hints & quirks.HEADING and (is_plain or role == roles.LINK):
            if not in_code and not frame.context & IN_HEADING:
                cursor.hold(ClaimedHeading(cursor.flow, element.find(b"aria-level") or b""))
        elif hints & quirks.TEX and is_plain:
            cursor.hold(DelimitedTex(cursor.flow))
        elif hints & quirks.COPY_BUTTON and (is_plain or role == roles.LINK) and not in_code:
            cursor.hold(CopyButton(cursor.flow))
    return role
