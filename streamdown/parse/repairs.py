"""The standard's rules for the body: which open elements a tag closes, implies or cannot reach."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.html import tags, traits
from streamdown.html.element import Element
from streamdown.html.traits import TRAITS
from streamdown.parse.formatting import ActiveFormatting
from streamdown.parse.sink import Sink
from streamdown.parse.stack import Stack

_BOUNDARY: Final[i64] = traits.SPECIAL | traits.SCOPE | traits.ITEM_SCOPE | traits.HOSTS_HTML
_HEADINGS: Final = vec[i64]([tags.H1, tags.H2, tags.H3, tags.H4, tags.H5, tags.H6])
_HTML_TYPES: Final = (b"text/html", b"application/xhtml+xml")


@final
class Repairs:
    """Changes the stack on behalf of the machine, and records what was wrong."""

    def __init__(
        self, stack: Stack, formatting: ActiveFormatting, sink: Sink, meter: Meter
    ) -> None:
        self._stack: Final = stack
        self._formatting: Final = formatting
        self._sink: Final = sink
        self._meter: Final = meter
        self._implied: Final = Element()
        self._in_form = False
        self.has_doctype = False

    def restart(self) -> None:
        self._implied.restart()
        self._in_form = self.has_doctype = False

    def close(self, index: i64) -> None:
        """Close the element at `index`, and all that is still open inside it."""
        while self._stack.size >= index:
            if self._stack.size > index and not self._stack.top.traits & traits.OPTIONAL_END:
                self._meter.problem("unclosed-element", self._stack.top_name())
            if self._stack.top.traits & traits.MARKER:
                self._formatting.forget_since(self._stack.top.serial)
            self._stack.pop()

    def leaf_implied(self, tag: i64) -> None:
        self._implied.imply(tag)
        self._stack.leaf(self._implied)

    def open_implied(self, tag: i64) -> None:
        self._implied.imply(tag)
        self._stack.push(self._implied, TRAITS[tag])

    def prepare(self, element: Element, bits: i64) -> bool:
        """Close what this start tag closes; return False if it is to be ignored."""
        stack = self._stack
        tag = element.tag
        wanted = True
        if tag == tags.A or tag == tags.NOBR:
            if self._formatting.find(tag) >= 0:
                self._meter.problem("unclosed-element", element.name)
                self.end_formatting(tag)
        elif bits & traits.TABLE_PART:
            wanted = self._prepare_table_part(tag)
        elif bits & traits.HEADING:
            if stack.top.traits & traits.HEADING:
                stack.pop()
        elif tag == tags.TABLE:
            if stack.frames[stack.find(tags.TABLE)].serial > stack.top.marker_serial:
                self.close(stack.find(tags.TABLE))
            if self.has_doctype:
                self.close_paragraph()
        elif tag == tags.FORM:
            wanted = self._prepare_form(element)
        elif tag == tags.BUTTON:
            self._close_in_scope(tags.BUTTON)
        elif tag == tags.SELECT or tag == tags.INPUT or tag == tags.TEXTAREA:
            wanted = not self._close_in_scope(tags.SELECT) or tag != tags.SELECT
        elif tag == tags.OPTION or tag == tags.OPTGROUP:
            self.close_top(tags.OPTION)
            self.close_top(tag)
        elif tag == tags.IMAGE:
            element.tag = tags.IMG
        elif tag == tags.HTML or tag == tags.HEAD or tag == tags.BODY:
            wanted = False
            self._meter.problem("misplaced-tag", element.name)
        else:
            self.close_top(tags.RB)
            self.close_top(tags.RP)
            self.close_top(tags.RT)
            if tag == tags.RB or tag == tags.RTC:
                self.close_top(tags.RTC)
        return wanted

    def close_top(self, tag: i64) -> None:
        if self._stack.top.tag == tag:
            self._stack.pop()

    def _close_in_scope(self, tag: i64) -> bool:
        index = self._stack.find(tag)
        if index == 0 or index < self._stack.top.scope:
            return False
        self.close(index)
        return True

    def close_paragraph(self) -> None:
        if self._stack.find(tags.P) > self._stack.find(tags.BUTTON):
            self._close_in_scope(tags.P)

    def close_item(self, tag: i64) -> None:
        index = self._stack.top.item_scope
        found = self._stack.frames[index].tag
        if found == tag or (tag != tags.LI and (found == tags.DD or found == tags.DT)):
            self.close(index)

    def close_by_name(self, element: Element, bits: i64) -> bool:
        """Close the element that an end tag names; return False if it is out of reach."""
        index = self._heading() if bits & traits.HEADING else self._stack.find_like(element, False)
        if index == 0 or index < self._end_boundary(element.tag, bits):
            return False
        self.close(index)
        return True

    def _heading(self) -> i64:
        index: i64 = 0
        for tag in _HEADINGS:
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
        # To a browser that runs scripts it is raw text, so nothing in it outlasts it.
        return stack.find(tags.TEMPLATE) if tag == tags.NOSCRIPT else stack.top.scope

    def end_formatting(self, tag: i64) -> bool:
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
            self.close(stack.top.special + 1)
        elif index:
            self.close(index)
        return True

    def _prepare_form(self, element: Element) -> bool:
        if self._in_form:
            self._meter.problem("misplaced-tag", element.name)
            return False
        self._in_form = True
        if self._stack.top.traits & traits.HOLDS_ROWS:
            self._stack.leaf(element)
            return False
        self.close_paragraph()
        return True

    def end_form(self) -> None:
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

    def leave_columns(self, tag: i64) -> None:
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
            self.close(stack.find(tags.TR) + 1)
        elif is_cell or tag == tags.TR:
            section = max(stack.find(tags.TBODY), stack.find(tags.THEAD))
            section = max(section, stack.find(tags.TFOOT))
            self.close(max(section, parent) + 1)
            if section < parent:
                self.open_implied(tags.TBODY)
            if is_cell:
                self.open_implied(tags.TR)
        elif tag != tags.COL or stack.top.tag != tags.COLGROUP:
            self.close(parent + 1)
        return True

    # In SVG and MathML

    def in_foreign(self) -> bool:
        top = self._stack.top
        return top.foreign and not top.traits & traits.HOSTS_HTML

    def start_foreign(self, element: Element) -> None:
        in_mathml = self._stack.find_foreign(tags.MATH) > self._stack.find_foreign(tags.SVG)
        is_mathml = TRAITS[element.tag] & traits.MATHML != 0
        hosts_html = TRAITS[element.tag] & traits.HOSTS_HTML != 0 and is_mathml == in_mathml
        if element.tag == tags.ANNOTATION_XML:
            hosts_html = (element.find(b"encoding") or b"").lower() in _HTML_TYPES
        if element.self_closing:
            self._stack.leaf(element)
        else:
            self._stack.push(element, _BOUNDARY if hosts_html else 0, True)

    def end_foreign(self, element: Element) -> bool:
        stack = self._stack
        index = stack.find_like(element, True)
        if index > stack.top.html:
            self.close(index)
            return True
        if element.tag == tags.P or element.tag == tags.BR:
            while self.in_foreign():
                self.close(stack.size)
        return False
