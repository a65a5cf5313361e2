"""`rules=`: the caller's functions, given an element and its converted content."""

from functools import partial
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import UNLIMITED, Meter
from streamdown.base.spans import is_space
from streamdown.errors import call_hook
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Filter, Flow, Operand, Writer
from streamdown.html import roles
from streamdown.html.element import Element
from streamdown.options import Rule
from streamdown.parse.recorder import start_event
from streamdown.parse.selectors.matcher import Matcher
from streamdown.parse.sink import Sink
from streamdown.read.blocks import Signature
from streamdown.read.callouts import Callout
from streamdown.read.cursor import IN_CELL, IN_HEADING, IN_TERM, Cursor
from streamdown.read.reader import Reader
from streamdown.tables.stage import Tables
from streamdown.write.literals import printable

# A tape takes about this many bytes for each that it counts, with its copy for playing.
_OVERHEAD: Final = 2


@final
class Rules(Sink):
    """Stands before the reader, and has it hold each element that a rule's selector matches."""

    def __init__(self, settings: Settings, reader: Reader, writer: Writer, meter: Meter) -> None:
        options = settings.options
        rules = options.rules or {}
        self._functions: Final = list(rules.values())
        self._matcher: Final = Matcher([options.selector(text) for text in rules], meter)
        self._reader: Final = reader
        self.settings: Final = settings
        self.writer: Final = writer
        self.meter: Final = meter

    def start(self, element: Element) -> None:
        index = self._matcher.enter(element)
        if index < 0:
            self._reader.start(element)
            return
        cursor = self._reader.cursor()
        count = len(cursor.holds)
        self._reader.start_held(element, partial(Ruled, self, self._functions[index], element))
        for hold in cursor.holds[count:]:
            if isinstance(hold, Ruled) and hold.depth == cursor.depth:
                hold.note_own_markup(cursor)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._reader.text(data, start, end)

    def reads_text(self) -> bool:
        return self._reader.reads_text()

    def end(self, tag: i64) -> None:
        self._matcher.leave()
        self._reader.end(tag)

    def retire(self, depth: i64) -> None:
        self._reader.retire(depth)

    def checkpoint(self) -> None:
        self._reader.checkpoint()

    def close(self) -> None:
        self._reader.close()


@final
class Ruled(Hold):
    """An element that a rule matches. It has no budget; what it holds counts as memory."""

    def __init__(self, rules: Rules, rule: Rule, element: Element, onward: Flow) -> None:
        super().__init__(onward, UNLIMITED)
        self._rule: Final = rule
        self._element: Final = start_event(element)
        self._role = roles.ROLES[element.tag]
        self._own_styles = roles.STYLES[element.tag]
        self._callout: Callout | None = None
        self._in_heading_or_cell = False
        self._settings: Final = rules.settings
        self._writer: Final = rules.writer
        self._meter: Final = rules.meter
        self._charged: i64 = 0

    def note_own_markup(self, cursor: Cursor) -> None:
        """See what the reader has made of the element, beyond what its tag says."""
        frame = cursor.top
        self._in_heading_or_cell = frame.context & (IN_HEADING | IN_CELL) != 0
        if frame.closing == ops.CELL_END:
            self._role = roles.CELL
        elif not roles.is_block(self._role) or frame.context & ~cursor.parent().context & IN_TERM:
            self._own_styles |= frame.styles_on
        for hold in reversed(cursor.holds):
            if hold is self:
                break
            if isinstance(hold, Callout):
                self._callout = hold
            elif isinstance(hold, Signature):
                self._own_styles |= ops.CODE

    def check_size(self) -> None:
        size = _OVERHEAD * self.tape.size
        self._meter.charge(size - self._charged)
        self._charged = size

    def finish(self) -> None:
        super().finish()
        self._meter.refund(self._charged)

    def settle(self) -> bool:
        preview = self._writer.preview()
        in_link = self.link is not None and self._settings.links
        # In a heading or a cell, even blocks come to share a line.
        has_neighbours = self._in_heading_or_cell or not roles.is_block(self._role)
        preview.expect_place(has_neighbours, self._in_heading_or_cell, in_link)
        tables = Tables(preview, self._meter, self._settings)
        is_callout = self._callout is not None and self._callout.is_open
        role = i64(roles.QUOTE) if is_callout else self._role
        content = Content(tables, role, self.styles | self._own_styles)
        self.tape.play_all(content)
        preview.close()
        replacement = call_hook(self._rule, self._element, preview.take()[:-1])
        if replacement is not None:
            self._replace(replacement, content, preview)
        return replacement is not None

    def _replace(self, markdown: bytes, content: "Content", preview: Writer) -> None:
        onward = self.onward
        is_block = roles.is_block(self._role)
        # An item or a cell keeps its place in the list or the row, and gets new content.
        keeps_place = content.opener == ops.CELL or (
            content.opener == ops.ITEM and len(markdown) > 0
        )
        text = self.tape.all_text()
        if is_block:
            opener = content.opener if keeps_place else ops.BLOCK
            onward.mark(opener, content.number if keeps_place else i64(0))
            markdown = markdown.strip(b"\n")
        elif text and is_space(text[0]):
            onward.say(b" ")
        if markdown:
            onward.put(ops.RAW, preview.as_raw(printable(markdown)))
        if is_block:
            onward.mark(ops.end_of(content.opener) if keeps_place else ops.BLOCK, 0)
        elif text and is_space(text[-1]):
            onward.say(b" ")


@final
class Content(Filter):
    """Takes away an element's own markup. Lists, tables and code blocks keep theirs."""

    def __init__(self, onward: Flow, role: i64, outer_styles: i64) -> None:
        super().__init__(onward)
        self._outer_styles = outer_styles
        self._strips_link = role == roles.LINK
        self._strips_block = (
            role == roles.HEADING or role == roles.QUOTE or role == roles.ITEM or role == roles.CELL
        )
        self.opener: i64 = 0
        self.number: i64 = 0

    def mark(self, operation: i64, number: i64) -> None:
        if self._strips_block and ops.ends_block(operation):
            self._strips_block = False
            self.opener = operation
            self.number = number
        else:
            is_style = operation == ops.STYLE
            self.onward.mark(operation, number & ~self._outer_styles if is_style else number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation != ops.LINK or not self._strips_link:
            self.onward.put(operation, operand)
