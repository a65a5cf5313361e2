"""`rules=`: the caller's functions, given an element and its converted content."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.failure import call_hook
from streamdown.base.meter import UNLIMITED, Meter
from streamdown.base.spans import is_space
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.urls import Urls
from streamdown.html import roles
from streamdown.html.element import Element
from streamdown.options import Rule
from streamdown.parse.recorder import start_event
from streamdown.parse.selectors.matcher import Matcher
from streamdown.read.cursor import Cursor
from streamdown.tables.stage import Tables
from streamdown.write.choice import new_writer

# A tape takes about this many bytes for each that it counts, with its copy for playing.
_OVERHEAD: Final = 2


@final
class Rules:
    """Matches the selectors of the rules against the open elements."""

    def __init__(self, settings: Settings, urls: Urls, meter: Meter) -> None:
        self.settings: Final = settings
        self.urls: Final = urls
        self.meter: Final = meter
        rules = settings.options.rules or {}
        self._functions: Final = list(rules.values())
        self._matcher: Final = Matcher([settings.options.selector(text) for text in rules], meter)

    def enter(self, element: Element) -> i64:
        """The index of the first rule that matches, or -1."""
        return self._matcher.enter(element)

    def leave(self) -> None:
        self._matcher.leave()

    def hold(self, cursor: Cursor, index: i64, element: Element) -> None:
        """Hold the element that is about to be opened."""
        cursor.hold(Ruled(cursor.flow, self._functions[index], element, self), 1)


@final
class Ruled(Hold):
    """An element that a rule matches. It has no budget; what it holds counts as memory."""

    def __init__(self, onward: Flow, rule: Rule, element: Element, rules: Rules) -> None:
        super().__init__(onward, UNLIMITED)
        self._rule: Final = rule
        self._element: Final = start_event(element)
        self._role: Final = roles.ROLES[element.tag]
        self._own_styles: Final = roles.STYLES[element.tag]
        self._rules: Final = rules
        self._meter: Final = rules.meter
        self._charged: i64 = 0

    def check_size(self) -> None:
        size = _OVERHEAD * self.tape.size
        self._meter.charge(size - self._charged)
        self._charged = size

    def finish(self) -> None:
        super().finish()
        self._meter.refund(self._charged)

    def settle(self) -> bool:
        writer = new_writer(self._rules.settings, self._rules.urls, self._meter)
        content = Content(Tables(writer, self._meter), self._role, self.styles | self._own_styles)
        self.tape.play_all(content)
        writer.finish()
        replacement = call_hook(self._rule, self._element, writer.take()[:-1])
        if replacement is not None:
            self._replace(replacement, content)
        return replacement is not None

    def _replace(self, markdown: bytes, content: "Content") -> None:
        onward = self.onward
        is_block = self._role >= roles.BLOCK
        # An item or a cell keeps its place in the list or the row, and gets new content.
        keeps_place = content.opener == ops.CELL or (
            content.opener == ops.ITEM and len(markdown) > 0
        )
        text = self.tape.all_text()
        if is_block:
            onward.mark(content.opener if keeps_place else ops.BLOCK, content.number)
            markdown = markdown.strip(b"\n")
        elif text and is_space(text[0]):
            onward.say(b" ")
        if markdown:
            onward.put(ops.RAW, Operand(markdown))
        if is_block:
            onward.mark(content.opener + 1 if keeps_place else ops.BLOCK, 0)
        elif text and is_space(text[-1]):
            onward.say(b" ")


@final
class Content(Flow):
    """Takes away an element's own markup. Lists, tables and code blocks keep theirs."""

    def __init__(self, onward: Flow, role: i64, outer_styles: i64) -> None:
        self._onward: Final = onward
        self._outer_styles = outer_styles
        self._strips_link = role == roles.LINK
        self._strips_block = (
            role == roles.HEADING or role == roles.QUOTE or role == roles.ITEM or role == roles.CELL
        )
        self.opener: i64 = 0
        self.number: i64 = 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if self._strips_block and operation >= ops.BLOCK:
            self._strips_block = False
            self.opener = operation
            self.number = number
        else:
            is_style = operation == ops.STYLE
            self._onward.mark(operation, number & ~self._outer_styles if is_style else number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation != ops.LINK or not self._strips_link:
            self._onward.put(operation, operand)
