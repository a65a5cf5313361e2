"""The stack machine: tree construction without a tree.

It follows the standard wherever that only opens and closes elements. Where a browser would move a
node that has already been passed on, the node stays where it is and a problem is recorded. Of
the insertion mode it stores only how far it is from the body; the stack can tell the rest.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import skip_spaces
from streamdown.html import tags, traits
from streamdown.html.element import Element
from streamdown.html.traits import TRAITS
from streamdown.html.visibility import Visibility
from streamdown.parse.formatting import ActiveFormatting
from streamdown.parse.repairs import Repairs
from streamdown.parse.sink import Sink, TokenSink
from streamdown.parse.stack import FOLD_RANK, Stack

_BEFORE_HTML: Final = 0
_BEFORE_HEAD: Final = 1
_IN_HEAD: Final = 2
_AFTER_HEAD: Final = 3
_IN_BODY: Final = 4

_LEAVES_FORMATTING: Final[i64] = traits.CLOSES_P | traits.TABLE_PART | traits.IN_HEAD
_XHTML: Final = b"http://www.w3.org/1999/xhtml"


@final
class Machine(TokenSink):
    """Turns tokens into balanced events, counting depth, nodes and errors.

    A `literal` one opens all that the standard does: no folding, no budgets, no mercy on XHTML.
    """

    def __init__(
        self, sink: Sink, visibility: Visibility, meter: Meter, literal: bool = False
    ) -> None:
        self._sink: Final = sink
        self._meter: Final = meter
        self._literal = literal
        self._stack: Final = Stack(sink, visibility, meter, literal)
        self._formatting: Final = ActiveFormatting(self._stack, meter, literal)
        self._repairs: Final = Repairs(self._stack, self._formatting, sink, meter)
        self._phase: i64 = _BEFORE_HTML
        self._in_text = False
        self._skips_newline = False
        self._is_xml = False
        self._is_xhtml = False

    def declaration(self, xml: bool) -> None:
        if self._phase == _BEFORE_HTML:
            self._is_xml |= xml and not self._literal
            self._repairs.has_doctype |= not xml

    def allows_cdata(self) -> bool:
        return self._stack.top.foreign or self._is_xml

    def reads_text(self) -> bool:
        return self._sink.reads_text()

    def close(self) -> None:
        self._repairs.close(1)
        self._sink.close()

    def restart(self) -> None:
        self._phase = _BEFORE_HTML
        self._in_text = self._skips_newline = self._is_xml = self._is_xhtml = False
        self._stack.restart()
        self._formatting.restart()
        self._repairs.restart()
        self._sink.restart()

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if not self._in_text:
            is_usual = not self._stack.top.traits & traits.HOLDS_ROWS and self._phase == _IN_BODY
            if is_usual and not self._skips_newline and self._formatting.are_open():
                self._meter.count_node()
                self._in_text = True
            else:
                start = self._begin_text(data, start, end)
                if start == end:
                    return
        self._sink.text(data, start, end)

    def _begin_text(self, data: bytes, start: i64, end: i64) -> i64:
        """Make room for a text node, and return where it starts: `end` if it does not yet."""
        if self._skips_newline:
            self._skips_newline = False
            if data[start] == ord("\n"):
                start += 1
                if start == end:
                    return end
        bits = self._stack.top.traits
        if not bits & traits.RAW_TEXT:
            if bits & traits.HOLDS_ROWS or self._phase != _IN_BODY:
                visible = skip_spaces(data, start, end)
                if visible > start and self._phase == _IN_BODY:
                    self._sink.text(data, start, visible)
                if visible == end:
                    return end
                if bits & traits.HOLDS_ROWS:
                    self._meter.problem_at(self._meter.offset, "text-in-table")
                    self._repairs.close_top(tags.COLGROUP)
                self._enter_body()
                start = visible
            if not self._repairs.in_foreign():
                self._formatting.reconstruct()
        self._meter.count_node()
        self._in_text = True
        return start

    def start_tag(self, element: Element) -> i64:
        self._in_text = self._skips_newline = False
        tag = element.tag
        bits = TRAITS[tag]
        if self._repairs.in_foreign():
            if not bits & traits.LEAVES_FOREIGN:
                self._repairs.start_foreign(element)
                return 0
            while self._repairs.in_foreign():
                self._repairs.close(self._stack.size)
        if self._phase != _IN_BODY and not self._start_before_body(element, bits):
            return 0
        if self._stack.top.traits & traits.HOLDS_ROWS:
            self._repairs.leave_columns(tag)
            if not bits & (traits.TABLE_PART | traits.IN_HEAD):
                self._meter.problem("element-in-table", element.name)
        if bits & traits.CLOSES_P and tag != tags.FORM:
            if tag == tags.LI or tag == tags.DD or tag == tags.DT:
                self._repairs.close_item(tag)
            if self._stack.find(tags.P):
                self._repairs.close_paragraph()
        is_next_cell = (tag == tags.TD or tag == tags.TH) and self._stack.top.tag == tags.TR
        if bits & traits.OWN_RULE and not is_next_cell and not self._repairs.prepare(element, bits):
            return 0
        if not self._formatting.are_open() and not bits & _LEAVES_FORMATTING and tag != tags.TABLE:
            self._formatting.reconstruct()
        if tag == tags.SVG or tag == tags.MATH:
            self._repairs.start_foreign(element)
        elif bits & traits.VOID or (element.self_closing and self._honours_slash(bits)):
            self._stack.leaf(element)
        else:
            if tag == tags.IFRAME and self._stack.find(tags.NOSCRIPT) and not self._literal:
                bits &= ~traits.RAW_TEXT  # Left unclosed, it would swallow the rest of the page.
            self._stack.push(element, bits)
            if bits & traits.FORMATTING:
                self._formatting.add(element)
            self._skips_newline = bits & traits.SKIPS_NEWLINE != 0
            if bits & traits.RAW_TEXT:
                return tag
        return 0

    def end_tag(self, element: Element) -> None:
        self._in_text = self._skips_newline = False
        tag = element.tag
        bits = TRAITS[tag]
        if tag != self._stack.top.tag or tag == tags.OTHER or self._stack.top.rank >= FOLD_RANK:
            self._end_by_rule(element, bits)
        elif not bits & traits.OWN_END and not (bits & traits.MARKER and self._formatting.size):
            self._stack.pop()
        elif not (bits & traits.FORMATTING and self._formatting.close_top()):
            self._end_by_rule(element, bits)

    def _end_by_rule(self, element: Element, bits: i64) -> None:
        stack = self._stack
        tag = element.tag
        if stack.top.foreign and self._repairs.end_foreign(element):
            return
        if bits & traits.FOLDS and stack.absorbs_end(tag):
            return
        if bits & traits.FORMATTING and self._repairs.end_formatting(tag):
            return
        if tag == tags.BODY or tag == tags.HTML:
            self._enter_body()  # They stay open, since browsers show what follows them.
            return
        if tag == tags.FORM:
            self._repairs.end_form()
            return
        if self._repairs.close_by_name(element, bits):
            if tag == tags.HEAD:
                self._phase = _AFTER_HEAD
            return
        self._meter.problem("stray-end-tag", element.name)
        if tag == tags.BR or (tag == tags.P and self._phase == _IN_BODY):
            self._enter_body()
            self._repairs.leaf_implied(tag)

    def _honours_slash(self, bits: i64) -> bool:
        # Many HTML pages claim the XHTML namespace, so alone it only rescues `<script/>` and kin.
        return self._is_xml or (self._is_xhtml and bits & traits.RAW_TEXT != 0)

    # Nodes of a tree, which nest as they are given

    def start_node(self, element: Element) -> i64:
        """Open an element, repairing only what sinks rely on; return the mark for `end_node`."""
        stack = self._stack
        tag = element.tag
        bits = TRAITS[tag]
        self._in_text = False
        while bits & traits.LEAVES_FOREIGN and self._repairs.in_foreign():
            stack.pop()
        if not self._repairs.in_foreign():
            if self._phase != _IN_BODY and not self._start_before_body(element, bits):
                return stack.top.serial
            self._repairs.leave_columns(tag)
            if bits & traits.TABLE_PART and not stack.find(tags.TABLE):
                self._repairs.open_implied(tags.TABLE)
            is_placed = bits & (traits.TABLE_PART | traits.SKELETON)
            if is_placed and not self._repairs.prepare(element, bits):
                return self._meter.nodes + 1
        if self._repairs.in_foreign() or tag == tags.SVG or tag == tags.MATH:
            self._repairs.start_foreign(element)
        elif bits & traits.VOID:
            stack.leaf(element)
        else:
            stack.push(element, bits)
        return self._meter.nodes

    def end_node(self, mark: i64) -> None:
        self._in_text = False
        stack = self._stack
        while stack.top.serial >= mark and stack.size > (2 if self._phase == _IN_BODY else 1):
            stack.pop()

    # Before the body

    def _start_before_body(self, element: Element, bits: i64) -> bool:
        """Open or imply html, head and body; return whether the tag is still to be dealt with."""
        stack = self._stack
        tag = element.tag
        if stack.find(tags.TEMPLATE):
            return True
        if self._phase == _BEFORE_HTML:
            self._phase = _BEFORE_HEAD
            if tag == tags.HTML:
                self._is_xhtml = element.find(b"xmlns") == _XHTML and not self._literal
                stack.push(element, bits)
                return False
            self._repairs.open_implied(tags.HTML)
        if self._phase == _BEFORE_HEAD and (tag == tags.HEAD or bits & traits.IN_HEAD):
            self._phase = _IN_HEAD
            if tag == tags.HEAD:
                stack.push(element, bits)
                return False
            self._repairs.open_implied(tags.HEAD)
        if tag == tags.BODY:
            self._repairs.close(2)
            self._phase = _IN_BODY
            stack.push(element, bits)
            return False
        belongs_in_head = bits & traits.IN_HEAD != 0 or tag == tags.HTML or tag == tags.HEAD
        if not belongs_in_head or (tag == tags.NOSCRIPT and self._phase == _AFTER_HEAD):
            self._enter_body()
        return True

    def _enter_body(self) -> None:
        if self._phase != _IN_BODY and not self._stack.find(tags.TEMPLATE):
            if self._phase == _BEFORE_HTML:
                self._repairs.open_implied(tags.HTML)
            # What a `noscript` in the head holds for the body must still end with it.
            in_noscript = self._stack.top.tag == tags.NOSCRIPT and not self._literal
            if in_noscript:
                self._stack.pop()
            self._repairs.close(2)
            self._phase = _IN_BODY
            self._repairs.open_implied(tags.BODY)
            if in_noscript:
                self._repairs.open_implied(tags.NOSCRIPT)
