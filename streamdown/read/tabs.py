"""Tabs. A page lists their labels and then their panels; we write each label before its own."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank, trimmed
from streamdown.flow import ops
from streamdown.flow.hold import Hold
from streamdown.flow.stage import Flow, Operand
from streamdown.html import attributes, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.html.traits import by_tag
from streamdown.read.cursor import HAS_PANELS, IN_TAB, IN_TAB_LIST, Cursor

# How many wrappers a list of labels may have that its panels do not share.
_WRAPPERS: Final = 3
# In bytes. A longer one is a card with a description, which stays where it is.
_LONGEST_LABEL: Final = 120
_MOST_TABS: Final = 100
_LONGEST_ID: Final = 200
_CONTROLS: Final = by_tag({1: "a button label"})

# Where the flow is.
_ELSEWHERE: Final = 0
_IN_LIST: Final = 1
_IN_PANEL: Final = 2


def follow_tabs(cursor: Cursor, element: Element, role: i64, hints: i64) -> None:
    """Take the current element as a list of tabs, a tab in one or a panel, if it is any of them."""
    if roles.is_tabular(role) and role != roles.TABLE:
        return
    frame = cursor.top
    tabs = _tabs_around(cursor)
    if hints & quirks.TAB_PANEL:
        frame.context &= ~(IN_TAB_LIST | IN_TAB)
        if tabs is not None and tabs.place != _IN_PANEL and cursor.can_hold():
            tabs.begin_panel(element)
            cursor.at_end(tabs.end_panel)
    elif frame.context & IN_TAB_LIST:
        if tabs is not None and (hints & quirks.TAB or _CONTROLS[element.tag]):
            tabs.add_tab(element, frame.context & IN_TAB != 0)
            frame.context |= IN_TAB
    elif hints & quirks.TAB_LIST and cursor.can_hold():
        if tabs is None or tabs is not cursor.innermost_hold():
            tabs = Tabs(cursor.flow, cursor)
            cursor.hold(tabs, _common_ancestor(cursor) - cursor.depth)
        tabs.begin_list()
        cursor.at_end(tabs.end_list)
        frame.context |= IN_TAB_LIST


def place_in_tab_set(cursor: Cursor, element: Element) -> i64:
    """The hints of a block whose class is too common to give any outside a set of tabs."""
    if cursor.parent().for_children & HAS_PANELS:
        return quirks.TAB_PANEL
    name = element.get(attributes.CLASS)
    if name == quirks.TAB_PANELS_CLASS:
        cursor.top.for_children |= HAS_PANELS
    return quirks.TAB_LIST if name == quirks.TAB_LIST_CLASS else 0


def _tabs_around(cursor: Cursor) -> "Tabs | None":
    for hold in reversed(cursor.holds):
        if isinstance(hold, Tabs):
            return hold
    return None


def _common_ancestor(cursor: Cursor) -> i64:
    """The index of the furthest element that may hold the current list and its panels."""
    index = cursor.depth - 1
    while index > max(cursor.depth - 1 - _WRAPPERS, 1):
        if ops.closes(cursor.frames[index].closing):
            break
        index -= 1
    return index


@final
class Tabs(Hold):
    """Holds a list of labels until a panel begins. If anything else does, the list stays.

    Labels that no panel has claimed are written after the panels, so that none is lost.
    """

    def __init__(self, onward: Flow, cursor: Cursor) -> None:
        super().__init__(onward)
        self.holding = False
        self.place: i64 = _ELSEWHERE
        self._cursor: Final = cursor
        # Where on the tape the text of each tab begins, and where the list ends.
        self._starts: list[int] = []
        self._list_end: i64 = 0
        self._leads_away = False
        # The labels that are still to be written, and their places by the ids that lead to them.
        self._labels: list[bytes] = []
        self._places: dict[bytes, int] = {}
        self._panels: i64 = 0
        self._owes_labels = False

    def begin_list(self) -> None:
        self._give_up()
        self.holding = True
        self.place = _IN_LIST
        self.has_object = self._leads_away = False
        self._starts = []
        self._labels = []
        self._places = {}
        self._panels = 0

    def add_tab(self, element: Element, in_tab: bool) -> None:
        if self.place != _IN_LIST or not self.holding:
            return
        if not in_tab:
            self._starts.append(self.tape.text_size() if self._starts else 0)
        if len(self._starts) > _MOST_TABS or len(self._places) > 4 * _MOST_TABS:
            self.release()
        url = element.get(attributes.HREF) if element.tag == tags.A else b""
        self._leads_away |= len(url) > 0 and b"#" not in url and not url.startswith(b"javascript:")
        panel = element.find(b"aria-controls") or url.partition(b"#")[2]
        for identifier in (element.get(attributes.ID), panel):
            if 0 < len(identifier) <= _LONGEST_ID:
                self._places[identifier] = len(self._starts) - 1

    def end_list(self) -> None:
        if self.place != _IN_LIST:
            return
        self.place = _ELSEWHERE
        self._list_end = self.tape.position()
        if self.holding and not self._leads_away:
            text = self.tape.all_text()
            ends = [*self._starts[1:], len(text)]
            labels = [trimmed(text[start : ends[i]]) for i, start in enumerate(self._starts)]
            if all(len(label) <= _LONGEST_LABEL for label in labels):
                self._labels = labels
        if self.has_object or not self._labels:
            self.release()

    def begin_panel(self, element: Element) -> None:
        if self.place == _IN_LIST:
            self.release()  # An accordion, in which each label is already before its panel.
        elif self.holding:
            self.tape.play(self.onward, self._list_end, self.tape.position())
            self.tape.clear()
            self.holding = False
            self._owes_labels = True
        self.place = _IN_PANEL
        place: i64 = self._places.get(element.get(attributes.ID), self._panels)
        place = self._places.get(element.find(b"aria-labelledby") or b"", place)
        self._panels += 1
        if 0 <= place < len(self._labels) and self._labels[place]:
            flow = self._cursor.flow_around()
            flow.mark(ops.BLOCK, ops.TERM)
            flow.mark(ops.STYLE, self._cursor.styles | ops.STRONG)
            flow.say(self._labels[place])
            flow.mark(ops.STYLE, self._cursor.styles)
            flow.mark(ops.BLOCK, 0)
            self._labels[place] = b""

    def end_panel(self) -> None:
        self.place = _ELSEWHERE

    def text(self, data: bytes, start: i64, end: i64) -> None:
        ink = skip_blank(data, start, end) if self._waits() else end
        if ink < end:
            if start < ink:
                super().text(data, start, ink)
            self._give_up()
            start = ink
        super().text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if self._waits() and ops.is_structure(operation):
            self._give_up()
        super().mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if self._waits() and (ops.is_object(operation) or operation == ops.NOTE):
            self._give_up()
        super().put(operation, operand)

    def finish(self) -> None:
        self._give_up()

    def _waits(self) -> bool:
        return self.place == _ELSEWHERE and (self.holding or self._owes_labels)

    def _give_up(self) -> None:
        """Stop waiting for panels, and write what they have not."""
        if self.holding:
            self.release()
        elif self._owes_labels:
            self._owes_labels = False
            for label in self._labels:
                if label:
                    self.onward.mark(ops.BLOCK, 0)
                    self.onward.say(label)
                    self.onward.mark(ops.BLOCK, 0)
