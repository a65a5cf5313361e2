"""The stack machine: tree construction without a tree.

It follows the standard wherever that only opens and closes elements. Where a browser would move a
node that has already been passed on, the node stays where it is and a problem is recorded. The
insertion mode is not stored: the stack can tell it at any time.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.parse import tags, traits
from streamdown.parse.element import Element
from streamdown.parse.formatting import ActiveFormatting
from streamdown.parse.meter import Meter
from streamdown.parse.sink import Sink, TokenSink
from streamdown.parse.spans import skip_spaces
from streamdown.parse.stack import FOLD_RANK, Stack
from streamdown.parse.traits import TRAITS

_BEFORE_HTML: Final = 0
_BEFORE_HEAD: Final = 1
_IN_HEAD: Final = 2
_AFTER_HEAD: Final = 3
_IN_BODY: Final = 4

_BOUNDARY: Final = traits.SPECIAL | traits.SCOPE | traits.ITEM_SCOPE | traits.HOSTS_HTML
_LEAVES_FORMATTING: Final = traits.CLOSES_P | traits.TABLE_PART | traits.IN_HEAD
_XHTML: Final = b"http://www.w3.org/1999/xhtml"
_HTML_TYPES: Final = (b"text/html", b"application/xhtml+xml")


@final
class Machine(TokenSink):
    """Turns tokens into balanced events, counting depth, nodes and errors.

    A `literal` one opens all that the standard does: no folding, no budgets, no mercy on XHTML.
    """

    def __init__(self, sink: Sink, meter: Meter, literal: bool = False) -> None:
        self._sink: Final = sink
        self._meter: Final = meter
        self._literal = literal
        self._stack: Final = Stack(sink, meter, literal)
        self._formatting: Final = ActiveFormatting(self._stack, meter, literal)
        self._implied: Final = Element()
        self._phase: i64 = _BEFORE_HTML
        self._in_text = False
        self._skips_newline = False
        self._in_form = False
        self._has_doctype = False
        self._is_xml = False
        self._is_xhtml = False

    def declaration(self, xml: bool) -> None:
        if self._phase == _BEFORE_HTML:
            self._is_xml |= xml and not self._literal
            self._has_doctype |= not xml

    def allows_cdata(self) -> bool:
        return self._stack.top.foreign or self._is_xml

    def reads_text(self) -> bool:
        return self._sink.reads_text()

    def close(self) -> None:
        self._close(1)
        self._sink.close()

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if not self._in_text:
            is_usual = not self._stack.top.traits & traits.HOLDS_ROWS and self._phase == _IN_BODY
            if is_usual and not self._skips_newline and not self._formatting.size:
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
                    self._close_top(tags.COLGROUP)
                self._enter_body()
                start = visible
            if not self._in_foreign():
                self._formatting.reconstruct()
        self._meter.count_node()
        self._in_text = True
        return start

    def start_tag(self, element: Element) -> i64:
        self._in_text = self._skips_newline = False
        tag = element.tag
        bits = TRAITS[tag]
        if self._in_foreign():
            if not bits & traits.LEAVES_FOREIGN:
                self._start_foreign(element)
                return 0
            while self._in_foreign():
                self._close(self._stack.size)
        if self._phase != _IN_BODY and not self._start_before_body(element, bits):
            return 0
        if self._stack.top.tag == tags.COLGROUP:
            self._leave_columns(tag)
        if bits & traits.CLOSES_P and tag != tags.FORM:
            if tag == tags.LI or tag == tags.DD or tag == tags.DT:
                self._close_item(tag)
            if self._stack.find(tags.P):
                self._close_paragraph()
        is_next_cell = (tag == tags.TD or tag == tags.TH) and self._stack.top.tag == tags.TR
        if bits & traits.OWN_RULE and not is_next_cell and not self._prepare(element, bits):
            return 0
        if self._formatting.size and not bits & _LEAVES_FORMATTING and tag != tags.TABLE:
            self._formatting.reconstruct()
        if tag == tags.SVG or tag == tags.MATH:
            self._start_foreign(element)
        elif bits & traits.VOID or (element.self_closing and self._honours_slash(bits)):
            self._stack.leaf(element)
        else:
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
        if stack.top.foreign and self._end_foreign(element):
            return
        if bits & traits.FOLDS and stack.absorbs_end(tag):
            return
        if bits & traits.FORMATTING and self._end_formatting(tag):
            return
        if tag == tags.BODY or tag == tags.HTML:
            self._enter_body()  # They stay open, since browsers show what follows them.
            return
        if tag == tags.FORM:
            self._end_form()
            return
        index = self._heading() if bits & traits.HEADING else stack.find_like(element, False)
        if index and index >= self._end_boundary(tag, bits):
            self._close(index)
            if tag == tags.HEAD:
                self._phase = _AFTER_HEAD
            return
        self._meter.problem("stray-end-tag", element.name)
        if tag == tags.BR or (tag == tags.P and self._phase == _IN_BODY):
            self._enter_body()
            self._implied.imply(tag)
            stack.leaf(self._implied)

    def _close(self, index: i64) -> None:
        """Close the element at `index`, and all that is still open inside it."""
        while self._stack.size >= index:
            if self._stack.size > index and not self._stack.top.traits & traits.OPTIONAL_END:
                self._meter.problem("unclosed-element", self._stack.top_name())
            if self._stack.top.traits & traits.MARKER:
                self._formatting.forget_since(self._stack.top.serial)
            self._stack.pop()

    def _open_implied(self, tag: i64) -> None:
        self._implied.imply(tag)
        self._stack.push(self._implied, TRAITS[tag])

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
        while bits & traits.LEAVES_FOREIGN and self._in_foreign():
            stack.pop()
        if not self._in_foreign():
            if self._phase != _IN_BODY and not self._start_before_body(element, bits):
                return stack.top.serial
            self._leave_columns(tag)
            if bits & traits.TABLE_PART and not stack.find(tags.TABLE):
                self._open_implied(tags.TABLE)
            is_placed = bits & traits.TABLE_PART or tags.HTML <= tag <= tags.BODY
            if is_placed and not self._prepare(element, bits):
                return self._meter.nodes + 1
        if self._in_foreign() or tag == tags.SVG or tag == tags.MATH:
            self._start_foreign(element)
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
            self._open_implied(tags.HTML)
        if self._phase == _BEFORE_HEAD and (tag == tags.HEAD or bits & traits.IN_HEAD):
            self._phase = _IN_HEAD
            if tag == tags.HEAD:
                stack.push(element, bits)
                return False
            self._open_implied(tags.HEAD)
        if tag == tags.BODY:
            self._close(2)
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
                self._open_implied(tags.HTML)
            self._close(2)
            self._phase = _IN_BODY
            self._open_implied(tags.BODY)

    # In the body

    def _prepare(self, element: Element, bits: i64) -> bool:
        """Close what this start tag closes; return False if it is to be ignored."""
        stack = self._stack
        tag = element.tag
        wanted = True
        if tag == tags.A or tag == tags.NOBR:
            if self._formatting.find(tag) >= 0:
                self._meter.problem("unclosed-element", element.name)
                self._end_formatting(tag)
        elif bits & traits.TABLE_PART:
            wanted = self._prepare_table_part(tag)
        elif bits & traits.HEADING:
            if stack.top.traits & traits.HEADING:
                stack.pop()
        elif tag == tags.TABLE:
            if stack.frames[stack.find(tags.TABLE)].serial > stack.top.marker_serial:
                self._close(stack.find(tags.TABLE))
            if self._has_doctype:
                self._close_paragraph()
        elif tag == tags.FORM:
            wanted = self._prepare_form(element)
        elif tag == tags.BUTTON:
            self._close_in_scope(tags.BUTTON)
        elif tag == tags.SELECT or tag == tags.INPUT or tag == tags.TEXTAREA:
            wanted = not self._close_in_scope(tags.SELECT) or tag != tags.SELECT
        elif tag == tags.OPTION or tag == tags.OPTGROUP:
            self._close_top(tags.OPTION)
            self._close_top(tag)
        elif tag == tags.IMAGE:
            element.tag = tags.IMG
        elif tag == tags.HTML or tag == tags.HEAD or tag == tags.BODY:
            wanted = False
            self._meter.problem("misplaced-tag", element.name)
        else:
            self._close_top(tags.RB)
            self._close_top(tags.RP)
            self._close_top(tags.RT)
            if tag == tags.RB or tag == tags.RTC:
                self._close_top(tags.RTC)
        return wanted

    def _close_top(self, tag: i64) -> None:
        if self._stack.top.tag == tag:
            self._stack.pop()

    def _close_in_scope(self, tag: i64) -> bool:
        index = self._stack.find(tag)
        if index == 0 or index < self._stack.top.scope:
            return False
        self._close(index)
        return True

    def _close_paragraph(self) -> None:
        if self._stack.find(tags.P) > self._stack.find(tags.BUTTON):
            self._close_in_scope(tags.P)

    def _close_item(self, tag: i64) -> None:
        index = self._stack.top.item_scope
        found = self._stack.frames[index].tag
        if found == tag or (tag != tags.LI and (found == tags.DD or found == tags.DT)):
            self._close(index)

    def _heading(self) -> i64:
        index: i64 = 0
        for tag in range(i64(tags.H1), tags.H6 + 1):
            index = max(index, self._stack.find(tag))
        return index

    def _end_boundary(self, tag: i64, bits: i64) -> i64:
        """The lowest index that this end tag can close."""
        stack = self._stack
        if not bits & (traits.SPECIAL | traits.CLOSES_P):
            return stack.top.special
        if bits & traits.TABLE_PART or tag == tags.TABLE or tag == tags.TEMPLATE:
            table = i64(0) if tag == tags.TEMPLATE else stack.find(tags.TABLE)
            return max(table, stack.find(tags.TEMPLATE))
        if tag == tags.P:
            return max(stack.top.scope, stack.find(tags.BUTTON))
        if tag == tags.LI:
            return max(stack.top.scope, max(stack.find(tags.UL), stack.find(tags.OL)))
        return stack.top.special if tag == tags.NOSCRIPT else stack.top.scope

    def _end_formatting(self, tag: i64) -> bool:
        """The adoption agency algorithm, as far as it goes without moving nodes."""
        stack = self._stack
        position = self._formatting.find(tag)
        if position < 0:
            return False
        index = self._formatting.index_of(position)
        if index and index < stack.top.scope:
            return False
        self._formatting.remove(position)
        if index and index < stack.top.special:
            self._meter.problem("misnested-formatting", traits.NAMES[tag])
            self._sink.retire(index - 1)
            stack.retire(index)
            self._close(stack.top.special + 1)
        elif index:
            self._close(index)
        return True

    def _prepare_form(self, element: Element) -> bool:
        if self._in_form:
            self._meter.problem("misplaced-tag", element.name)
            return False
        self._in_form = True
        if self._stack.top.traits & traits.HOLDS_ROWS:
            self._stack.leaf(element)
            return False
        self._close_paragraph()
        return True

    def _end_form(self) -> None:
        stack = self._stack
        index = stack.find(tags.FORM)
        if self._in_form and index > stack.top.scope:
            while stack.top.traits & traits.OPTIONAL_END and stack.size > index:
                stack.pop()
            stack.retire(index)
        elif not self._in_form:
            self._meter.problem("stray-end-tag", b"form")
        self._in_form = False

    # In tables

    def _leave_columns(self, tag: i64) -> None:
        if self._stack.top.tag == tags.COLGROUP and tag != tags.COL and tag != tags.TEMPLATE:
            self._stack.pop()

    def _prepare_table_part(self, tag: i64) -> bool:
        """Close back to the part's parent, implying a tbody or tr that was left out."""
        stack = self._stack
        parent = stack.find(tags.TABLE)
        if parent <= stack.find(tags.TEMPLATE):
            if not stack.find(tags.TEMPLATE):
                self._meter.problem("misplaced-tag", traits.NAMES[tag])
            return False
        is_cell = tag == tags.TD or tag == tags.TH
        if is_cell and stack.find(tags.TR) > parent:
            self._close(stack.find(tags.TR) + 1)
        elif is_cell or tag == tags.TR:
            section = max(stack.find(tags.TBODY), stack.find(tags.THEAD))
            section = max(section, stack.find(tags.TFOOT))
            self._close(max(section, parent) + 1)
            if section < parent:
                self._open_implied(tags.TBODY)
            if is_cell:
                self._open_implied(tags.TR)
        elif tag != tags.COL or stack.top.tag != tags.COLGROUP:
            self._close(parent + 1)
        return True

    # In SVG and MathML

    def _in_foreign(self) -> bool:
        top = self._stack.top
        return top.foreign and not top.traits & traits.HOSTS_HTML

    def _start_foreign(self, element: Element) -> None:
        in_mathml = self._stack.find_foreign(tags.MATH) > self._stack.find_foreign(tags.SVG)
        is_mathml = element.tag > tags.MATH
        hosts_html = TRAITS[element.tag] & traits.HOSTS_HTML != 0 and is_mathml == in_mathml
        if element.tag == tags.ANNOTATION_XML:
            hosts_html = (element.find(b"encoding") or b"").lower() in _HTML_TYPES
        if element.self_closing:
            self._stack.leaf(element)
        else:
            self._stack.push(element, _BOUNDARY if hosts_html else 0, True)

    def _end_foreign(self, element: Element) -> bool:
        stack = self._stack
        index = stack.find_like(element, True)
        if index > stack.top.html:
            self._close(index)
            return True
        if element.tag == tags.P or element.tag == tags.BR:
            while self._in_foreign():
                self._close(stack.size)
        return False
