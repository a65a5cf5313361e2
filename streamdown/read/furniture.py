"""Parts of a page that are there to be clicked or counted, not read. Each is judged by its text."""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.spans import starts_with
from streamdown.flow import ops
from streamdown.flow.hold import Hold, ShortHold
from streamdown.flow.stage import Flow
from streamdown.html import quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import IN_CODE_BLOCK, Cursor

_WIDEST_LINE_NUMBER: Final = 6
_PERMALINK_LABEL: Final = re.compile(quirks.PERMALINK_LABEL)
_BUTTON_LABEL: Final = r"(?:{0})(?:[ !]*(?:{0}|{1}))*+!?"
_COPY_LABEL: Final = re.compile(_BUTTON_LABEL.format(quirks.COPY_VERBS, quirks.COPY_WORDS))
_TOOLBAR_LABEL: Final = _BUTTON_LABEL.format(quirks.TOOLBAR_VERBS, quirks.TOOLBAR_WORDS)
# Spaces, and signs that code is not written in.
_ICONS: Final = r"[^\w!-~]+"
_TAGS: Final = rb"(?:<[a-zA-Z/!][^<>]*> ?)+"


def may_be_gutter(element: Element, role: i64, cursor: Cursor) -> bool:
    """A number in running text or under a header is never one, whatever its class."""
    if cursor.top.context & IN_CODE_BLOCK:
        return True
    return not cursor.under_header if role == roles.CELL else element.tag == tags.DIV


@final
class Gutter(Hold):
    """The line numbers beside code. Away from their usual place, they must count lines."""

    def __init__(self, onward: Flow, is_in_place: bool) -> None:
        super().__init__(onward)
        self._is_in_place = is_in_place
        self._has_lines = False
        self._cell: i64 = 0

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.CELL and not self.tape.size:
            self._cell = number
        self._has_lines |= not ops.is_state(operation) and not ops.is_tabular(operation)
        super().mark(operation, number)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        # "gutter" also names whole columns of a page, which should not have to wait.
        if self.holding and any(ord("@") < data[i] < 0x7C for i in range(start, end)):
            self.release()
        super().text(data, start, end)

    def settle(self) -> bool:
        if not self.holds_only("0123456789 .:|"):
            return False
        if not (self._is_in_place or (self._has_lines and _counts_lines(self.words()))):
            return False
        if self._cell:
            # An empty cell keeps the columns beside it in line.
            self.onward.mark(ops.CELL, self._cell)
            self.onward.mark(ops.CELL_END, 0)
        return True


def _counts_lines(words: bytes) -> bool:
    """Whether the digits, which may have run together, count up: from 1, or for several lines."""
    digits = words.translate(None, b" .:|")
    for width in range(1, min(len(digits), _WIDEST_LINE_NUMBER) + 1):
        number = int(digits[:width])
        at = 0
        while digits.startswith(b"%d" % number, at):
            at += len(str(number))
            number += 1
        if at == len(digits) and (at > width or digits == b"1"):
            return True
    return False


@final
class CopyButton(ShortHold):
    def settle(self) -> bool:
        text = self.tape.all_text()
        # The first letters spare most buttons the work of normalising their words.
        may_be = starts_with(text, skip_blank(text, 0, len(text)), len(text), b"cop")
        return may_be and _COPY_LABEL.fullmatch(self.words().decode().lower()) is not None


@final
class CodeButton(ShortHold):
    """A button inside a code block. One with more than an icon or a toolbar's words is code."""

    def settle(self) -> bool:
        label = re.sub(_ICONS, " ", self.words().decode()).strip().lower()
        return not label or re.fullmatch(_TOOLBAR_LABEL, label) is not None


@final
class EscapedTags(ShortHold):
    """Browsers that save a page have escaped what is in `noscript`: mostly a tracker's tags."""

    def settle(self) -> bool:
        return not self.has_object and re.fullmatch(_TAGS, self.words()) is not None


@final
class Permalink(ShortHold):
    """A link to the place where it stands. Its text stays if it is more than a sign."""

    def __init__(self, onward: Flow, in_heading: bool) -> None:
        super().__init__(onward)
        self._in_heading = in_heading

    def settle(self) -> bool:
        label = self.words().decode().strip(quirks.PERMALINK_SIGNS).lower().encode()
        if self.has_object:
            return False
        return not label or (self._in_heading and _PERMALINK_LABEL.fullmatch(label) is not None)
