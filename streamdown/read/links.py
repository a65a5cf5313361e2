"""The `a` element: a link, a footnote's mark, or a heading's permalink."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.flow.hold import ShortHold
from streamdown.flow.stage import Flow, Operand
from streamdown.flow.urls import cleaned
from streamdown.html import attributes, quirks
from streamdown.html.element import Element
from streamdown.read.cursor import IN_HEADING, Cursor
from streamdown.read.footnotes import Notes, hold_reference

_SIGNS: Final = frozenset([sign.encode() for sign in quirks.PERMALINK_SIGNS])
_WORD: Final = rb"[a-z]+"


def open_link(cursor: Cursor, element: Element, hints: i64, notes: Notes) -> bool:
    """Return whether it may be a reference to a footnote."""
    may_be_note = False
    url = cleaned(element.get(attributes.HREF))
    if ord("#") in url and cursor.can_hold():
        may_be_note = hold_reference(cursor, element, url, hints, notes)
        if not may_be_note and url[0] == ord("#") and cursor.top.context & IN_HEADING:
            cursor.hold(Permalink(cursor.flow, url))
            return False
        if hints & quirks.PERMALINK:
            cursor.hold(Permalink(cursor.flow, b""))
    if len(url) > 1 or (len(url) and url[0] != ord("#")):
        cursor.link(Operand(b"", url, element.get(attributes.TITLE)))
    return may_be_note


@final
class Permalink(ShortHold):
    """A link to the place where it stands. Its text stays if it is more than a sign."""

    def __init__(self, onward: Flow, heading: bytes) -> None:
        """`heading` is where it leads, if it is in one."""
        super().__init__(onward)
        self._heading: Final = heading

    def settle(self) -> bool:
        if self.has_object:
            return False
        if self.tape.all_text() in _SIGNS:
            return True
        label = self.words().decode().strip(quirks.PERMALINK_SIGNS).lower().encode()
        if not label or _is_icon(label):
            return True
        if not len(self._heading) or not regex(quirks.PERMALINK_LABEL).fullmatch(label):
            return False
        # A heading that is called "Link" has an id that says so.
        return regex(_WORD).findall(label) != regex(_WORD).findall(self._heading.lower())


def _is_icon(label: bytes) -> bool:
    """Whether it is one character of the Private Use Area, where icon fonts have theirs."""
    return len(label) == 3 and "\ue000" <= label.decode() <= "\uf8ff"
