"""Text that a page has and no reader reads: hints for screen readers, icons' names, page numbers.

A class name only says where to look. What is dropped is judged by its text.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Filter, Flow, Operand
from streamdown.html import attributes, css, quirks, roles
from streamdown.html.element import Element
from streamdown.read.cursor import Cursor

HINTS: Final = (
    quirks.SCREEN_READER
    | quirks.ICON_FONT
    | quirks.PAGE_NUMBER
    | quirks.PREHEADER
    | quirks.SIDENOTE_TOGGLE
)
STYLES: Final = css.CLIPPED | css.COLLAPSED

# Room for a preheader and some hundreds of repeats of its padding.
_BUDGET: Final = 2**13

_HINT: Final = r"(?i)\W*+(?:" + quirks.SCREEN_READER_HINT.replace(" ", r"\W++") + r")\W*"
_LIGATURE: Final = r"[a-z0-9_]{2,40}|[\ue000-\uf8ff]"
_PAGE_NUMBER: Final = (
    r"(?i)[\[{(]? ?(?:(?:p|pg|page|s|seite)\.? ?)?(?:\d{1,5}|[ivxlc]{1,8}) ?[\]})]?"
)
_PREHEADER: Final = rf"(?s).*?(?:{quirks.PREHEADER_PADDING}){{5}}.*"
_SIGN: Final = r"\W?"
# Browsers that save a page have escaped what is in `noscript`: mostly a tracker's tags.
ESCAPED_TAGS: Final = r"(?:<[a-zA-Z/!][^<>]*> ?)++"


def hold_furniture(cursor: Cursor, style: i64, hints: i64) -> None:
    """Hold the current element, which has some of `HINTS` or `STYLES`."""
    if hints & quirks.SCREEN_READER or style & css.CLIPPED:
        cursor.hold(Unshown(cursor, _HINT, b" "))
    elif hints & quirks.ICON_FONT:
        cursor.hold(Unshown(cursor, _LIGATURE, b""))
    elif hints & quirks.PAGE_NUMBER:
        cursor.hold(Furniture(cursor.flow, _PAGE_NUMBER))
    else:
        cursor.hold(Furniture(cursor.flow, _SIGN if hints & quirks.SIDENOTE_TOGGLE else _PREHEADER))


def offer_icon_name(cursor: Cursor, element: Element, role: i64) -> bool:
    """Have an empty cell say what an element in it is labelled, should that be all it has."""
    if role != roles.INLINE and role != roles.BLOCK:
        return False
    name = element.find(b"aria-label") or element.get(attributes.TITLE)
    cursor.offer(name)
    return len(name) > 0


class Furniture(Hold):
    """An element that is dropped if it has only words, and they match a pattern."""

    def __init__(self, onward: Flow, pattern: str) -> None:
        super().__init__(onward, _BUDGET)
        self._pattern: Final = pattern

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and ops.is_structure(operation):
            self.release()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self.holding and (operation == ops.LINK or ops.is_object(operation)):
            self.release()
        super().put(operation, operand)

    def settle(self) -> bool:
        if regex(self._pattern).fullmatch(self.words().decode()) is None:
            return False
        self.tape.play_all(WithoutText(self.onward))
        return True


@final
class Unshown(Furniture):
    """Words that are not shown as such. They stay if a link or a cell has no others."""

    def __init__(self, cursor: Cursor, pattern: str, gap: bytes) -> None:
        super().__init__(cursor.flow, pattern)
        self._cursor: Final = cursor
        self._empty: Final = cursor.empty
        # What parts it from the words beside it, if it stays.
        self._gap: Final = gap

    def settle(self) -> bool:
        if super().settle():
            self._cursor.empty = self._empty
            self._cursor.offer(self.words())
            if not len(self._gap):
                self.onward.say(b" ")
        else:
            self.onward.say(self._gap)
            self.release()
            self.onward.say(self._gap)
        return True


@final
class WithoutText(Filter):
    def text(self, data: bytes, start: i64, end: i64) -> None:
        pass
