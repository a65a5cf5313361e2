"""Block elements, as the operations that open them."""

from typing import Final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.html import attributes, css, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import IN_HEADING, KEEPS_LINES, Cursor
from streamdown.read.lists import open_item, open_list

# The standard's own limits.
_WIDEST_SPAN: Final = 1000
_TALLEST_SPAN: Final = 65534


def open_block(cursor: Cursor, element: Element, role: i64, style: i64, hints: i64) -> None:
    if role == roles.BLOCK or role == roles.DIALOG:
        cursor.open(ops.BLOCK, 0)
        if element.tag == tags.P:
            cursor.top.word_level = style >> css.WORD_LEVEL & 15
        elif element.tag == tags.TEXTAREA:
            cursor.top.context |= KEEPS_LINES
    elif role == roles.ITEM:
        open_item(cursor, element, hints)
    elif role == roles.CELL:
        cursor.under_header |= element.tag == tags.TH
        cursor.open(ops.CELL, _cell(element, style))
    elif role == roles.ROW:
        cursor.open(ops.ROW, 0)
    elif role == roles.LIST:
        open_list(cursor, element, hints)
    elif role == roles.HEADING:
        cursor.top.context |= IN_HEADING
        cursor.open(ops.HEADING, roles.HEADING_LEVELS[element.tag])
    elif role == roles.QUOTE:
        cursor.open(ops.QUOTE, 0)
    elif role == roles.RULE:
        cursor.flow.mark(ops.RULE, 0)
    elif role == roles.TABLE:
        cursor.under_header = False
        is_bordered = element.has(attributes.BORDER) and element.number(attributes.BORDER, 1) > 0
        flags: i64 = ops.BORDERED if is_bordered else 0
        cursor.open(ops.TABLE, flags | ops.PRESENTATION if hints & quirks.PRESENTATION else flags)
    elif element.tag == tags.THEAD:
        cursor.flow.mark(ops.ROW_GROUP, ops.HEAD)
    else:
        cursor.flow.mark(ops.ROW_GROUP, ops.FOOT if element.tag == tags.TFOOT else ops.BODY)


def _cell(element: Element, style: i64) -> i64:
    if not element.present:
        return ops.cell(1, 1, element.tag == tags.TH, 0)
    colspan = min(max(element.number(attributes.COLSPAN, 1), 1), _WIDEST_SPAN)
    rowspan = element.number(attributes.ROWSPAN, 1)
    # 0 means "to the end of the group".
    rowspan = i64(_TALLEST_SPAN) if rowspan == 0 else min(max(rowspan, 1), _TALLEST_SPAN)
    alignment = style >> css.ALIGNMENT & 3
    if not alignment:
        start, end = element.span(attributes.ALIGN)
        alignment = css.alignment(element.data, start, end)
    return ops.cell(colspan, rowspan, element.tag == tags.TH, alignment)
