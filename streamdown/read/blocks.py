"""Block elements, as the operations that open them: terms, captions and tables among them."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.spans import integer
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand
from streamdown.html import attributes, css, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.html.hints import class_names, has_class
from streamdown.html.traits import by_tag
from streamdown.read.cursor import (
    AWAITS_ROW,
    EMPTY_CELL,
    HAS_CAPTION,
    HAS_CELLS,
    HAS_SIGNATURES,
    HAS_TABS,
    IN_ARIA_ROW,
    IN_ARIA_TABLE,
    IN_CELL,
    IN_CONTENTS,
    IN_HEADING,
    IN_LAYOUT_TABLE,
    IN_LEADING_CELL,
    IN_TAB_LIST,
    IN_TERM,
    KEEPS_LINES,
    Cursor,
)
from streamdown.read.lists import open_item, open_list

# The standard's own limits.
_WIDEST_SPAN: Final = 1000
_TALLEST_SPAN: Final = 65534
# A row's label, whose indent matters, may follow a few spacers.
_LEADING_CELLS: Final = 4
_SHAPES_CELL: Final[i64] = (
    1 << attributes.ALIGN
    | 1 << attributes.COLSPAN
    | 1 << attributes.ROLE
    | 1 << attributes.ROWSPAN
    | 1 << attributes.STYLE
)
_KINDS: Final = by_tag({ops.TERM: "summary", ops.CAPTION: "caption figcaption", ops.ASIDE: "aside"})


def open_block(cursor: Cursor, element: Element, role: i64, hints: i64) -> None:
    if role == roles.BLOCK or role == roles.DIALOG:
        kind: i64 = _KINDS[element.tag]
        is_box = hints & (quirks.MAYBE_CALLOUT | quirks.ASIDE) != 0 and kind == 0
        cursor.open(ops.BLOCK, i64(ops.ASIDE) if is_box else kind)
        if element.style:
            _follow_style(cursor, element)
        if element.tag == tags.TEXTAREA:
            cursor.top.context |= KEEPS_LINES
    elif role == roles.ITEM:
        open_item(cursor, element, hints)
    elif role == roles.CELL:
        _open_cell(cursor, element, hints)
    elif role == roles.ROW:
        cursor.open(ops.ROW, 0)
    elif role == roles.LIST:
        open_list(cursor, element, hints)
    elif role == roles.HEADING:
        cursor.top.context |= IN_HEADING
        cursor.open(ops.HEADING, roles.HEADING_LEVELS[element.tag])
        if cursor.top.context & IN_TERM:
            cursor.restyle(0, ops.STRONG, True)
    elif role == roles.QUOTE:
        cursor.open(ops.QUOTE, 0)
    elif role == roles.RULE:
        cursor.flow.mark(ops.RULE, 0)
    elif role == roles.TABLE:
        cursor.under_header = False
        is_bordered = element.has(attributes.BORDER) and element.number(attributes.BORDER, 1) > 0
        flags: i64 = ops.BORDERED if is_bordered else 0
        cursor.top.context &= ~(IN_LAYOUT_TABLE | IN_LEADING_CELL)
        if hints & quirks.PRESENTATION:
            cursor.top.context |= IN_LAYOUT_TABLE
            flags |= ops.PRESENTATION
        cursor.open(ops.TABLE, flags)
    elif element.tag == tags.THEAD:
        cursor.flow.mark(ops.ROW_GROUP, ops.HEAD)
    else:
        cursor.flow.mark(ops.ROW_GROUP, ops.FOOT if element.tag == tags.TFOOT else ops.BODY)


def _follow_style(cursor: Cursor, element: Element) -> None:
    if element.tag == tags.P:
        cursor.top.item_level = css.item_level(element.style)
    if cursor.top.context & IN_LEADING_CELL and css.indent(element.style):
        cursor.flow.mark(ops.INDENT, css.indent(element.style))


def mark_edges(cursor: Cursor, role: i64, style: i64) -> None:
    """Mark the rule or the page breaks that the current element's style gives it."""
    if style & css.RULE_ABOVE and role == roles.BLOCK:
        cursor.flow.mark(ops.RULE, 0)
    if role != roles.BLOCK and role != roles.RULE and role != roles.BREAK and role != roles.HEADING:
        return
    if style & css.PAGE_BEFORE:
        cursor.flow.mark(ops.BLOCK, ops.NEW_PAGE)
    if style & css.PAGE_AFTER and cursor.can_hold():
        flow = cursor.flow
        cursor.at_end(lambda: flow.mark(ops.BLOCK, ops.NEW_PAGE))


# Terms, signatures and captions


def open_term_or_caption(
    cursor: Cursor, element: Element, role: i64, hints: i64, links_signatures: bool
) -> bool:
    """Open the current element if it names what is beside it, and return whether it does."""
    frame = cursor.top
    around = cursor.parent().for_children
    is_term = element.tag == tags.DT and not frame.context & IN_CONTENTS
    is_tab = element.tag == tags.LABEL and (hints & quirks.TAB != 0 or around & HAS_TABS != 0)
    is_signature = hints & quirks.SIGNATURE != 0 or (is_term and around & HAS_SIGNATURES != 0)
    if is_signature and role == roles.BLOCK and cursor.can_hold():
        cursor.open(ops.BLOCK, ops.TERM)
        cursor.hold(Signature(cursor.flow, cursor.styles, links_signatures))
        return True
    if is_term or (is_tab and not frame.context & IN_TAB_LIST):
        cursor.open(ops.BLOCK, ops.TERM)
        frame.context |= IN_TERM
        cursor.restyle(0 if frame.context & IN_HEADING else ops.STRONG, 0, True)
        return True
    is_title = around & HAS_CAPTION != 0 and element.get(attributes.CLASS) == quirks.CAPTION_CLASS
    if (is_title or hints & quirks.CAPTION) and role == roles.BLOCK:
        cursor.open(ops.BLOCK, ops.CAPTION)
        return True
    return False


def lists_signatures(element: Element) -> bool:
    """Whether the terms of a `dl` are signatures."""
    names = class_names(element)
    return 0 < len(names) <= 2 and names[-1] in quirks.SIGNATURE_LISTS


def end_signature(cursor: Cursor) -> None:
    """What follows in the open signature's element, if there is one, is not code."""
    signature = cursor.innermost_hold()
    if isinstance(signature, Signature):
        signature.finish()
        signature.onward.restore(cursor.styles, cursor.current_link())
        signature.say(b" ")


@final
class Signature(Hold):
    """Makes one span of code of its element, whose own emphasis and links would break that up."""

    def __init__(self, onward: Flow, styles: i64, keeps_links: bool) -> None:
        super().__init__(onward)
        self.holding = False
        self._in_code = True
        self._keeps_links: Final = keeps_links
        onward.mark(ops.STYLE, styles | ops.CODE)

    def mark(self, operation: i64, number: i64) -> None:
        if self._passes(operation):
            self.onward.mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self._passes(operation):
            self.onward.put(operation, operand)

    def finish(self) -> None:
        if self._in_code:
            self._in_code = False
            self.onward.mark(ops.STYLE, self.styles)

    def _passes(self, operation: i64) -> bool:
        breaks_up = operation == ops.STYLE if self._keeps_links else ops.is_state(operation)
        return not self._in_code or not breaks_up


# Tables


def role_in_aria_table(cursor: Cursor, element: Element, role: i64, hints: i64) -> i64:
    """The role of the current element, which may say that it is a table, or a part of one."""
    frame = cursor.top
    within = frame.context & (IN_ARIA_TABLE | IN_ARIA_ROW)
    is_listing = role == roles.LIST or role == roles.ITEM
    if roles.is_phrase(role) or role == roles.BLOCK or is_listing:
        if hints & quirks.TABLE and role != roles.LINK and not is_listing:
            frame.context = frame.context & ~within | IN_ARIA_TABLE
            if hints & quirks.GRID:
                frame.for_children |= HAS_CELLS | AWAITS_ROW
            return roles.TABLE
        if cursor.parent().for_children & HAS_CELLS:
            frame.context &= ~within
            _follow_grid(cursor, element)
            return roles.CELL
        if hints & quirks.ROW and within == IN_ARIA_TABLE:
            frame.context = frame.context & ~within | IN_ARIA_ROW
            return roles.ROW
        if hints & quirks.CELL and within == IN_ARIA_ROW:
            frame.context &= ~within
            return roles.CELL
        if is_listing and within and hints & quirks.PRESENTATION:
            return roles.BLOCK
    if roles.is_structure(role):
        frame.context &= ~within  # A row that began in it would end outside its table's reach.
    return role


def _follow_grid(cursor: Cursor, cell: Element) -> None:
    """Begin a row before the current element, if the cell before it ended one."""
    grid = cursor.parent()
    if grid.for_children & AWAITS_ROW:
        grid.for_children &= ~AWAITS_ROW
        cursor.flow_around().mark(ops.ROW_END, 0)
        cursor.flow_around().mark(ops.ROW, 0)
    if has_class(cell, quirks.GRID_LAST_CLASS):
        grid.for_children |= AWAITS_ROW


def _open_cell(cursor: Cursor, element: Element, hints: i64) -> None:
    frame = cursor.top
    is_header = element.tag == tags.TH or hints & quirks.HEADER_CELL != 0
    scope = element.find(b"scope")
    if scope is not None:
        is_header |= scope == b"row" or scope == b"col"
    if cursor.parent().for_children & HAS_CELLS:
        is_header |= has_class(element, quirks.GRID_HEADER_CLASS)
    if is_header and not frame.context & IN_LAYOUT_TABLE:
        cursor.under_header = True
    cursor.open(
        ops.CELL,
        _cell(element, is_header)
        if element.present & _SHAPES_CELL
        else ops.cell(1, 1, is_header, 0),
    )
    cursor.empty |= EMPTY_CELL
    frame.context = frame.context & ~IN_LEADING_CELL | IN_CELL
    if cursor.parent().children <= _LEADING_CELLS:
        frame.context |= IN_LEADING_CELL
        if element.style:
            _follow_style(cursor, element)


def _cell(element: Element, is_header: bool) -> i64:
    colspan = element.number(attributes.COLSPAN, 1)
    rowspan = element.number(attributes.ROWSPAN, 1)
    if element.hints & quirks.CELL:
        colspan = _aria_span(element, b"aria-colspan", colspan)
        rowspan = _aria_span(element, b"aria-rowspan", rowspan)
    # 0 means "to the end of the group".
    rowspan = i64(_TALLEST_SPAN) if rowspan == 0 else min(max(rowspan, 1), _TALLEST_SPAN)
    alignment = css.alignment(element.style)
    if not alignment and element.has(attributes.ALIGN):
        start, end = element.span(attributes.ALIGN)
        alignment = css.alignment_named(element.data, start, end)
    return ops.cell(min(max(colspan, 1), _WIDEST_SPAN), rowspan, is_header, alignment)


def _aria_span(element: Element, name: bytes, default: i64) -> i64:
    span = element.find(name) or b""
    return integer(span, 0, len(span), default)
