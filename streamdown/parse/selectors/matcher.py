"""Matches selectors against a stream of elements, at a fixed cost per element and step."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.html.element import Element
from streamdown.parse.selectors.steps import (
    ANCESTOR,
    COUNT_SHIFT,
    EARLIER_SIBLING,
    PARENT,
    PREVIOUS_SIBLING,
    SELF,
    Selector,
    Test,
)

_MARK_SIZE: Final = 16  # With the room that the vector keeps for growth.


@final
class Matcher:
    """Wants `enter` for every start event and `leave` for every end event."""

    def __init__(self, selectors: list[Selector], meter: Meter) -> None:
        self._selectors = selectors
        self._meter = meter
        self._width: i64 = sum([len(selector.steps) for selector in selectors])
        # A row for the document, then one per depth. A row outlives its element, to tell the next
        # sibling what came before.
        self._marks = vec[i64]([0] * self._width)
        self._row: i64 = 0
        self._has_sibling = False

    def enter(self, element: Element) -> i64:
        """Return the index of the first selector that the element matches, or -1."""
        self._row += self._width
        if self._row == len(self._marks):
            self._meter.charge(_MARK_SIZE * self._width)
            for _ in range(self._width):
                self._marks = append(self._marks, 0)
        first: i64 = -1
        row = self._row
        for index in range(i64(len(self._selectors))):
            selector = self._selectors[index]
            if selector.is_local:
                matches = first < 0 and self._meets_a_step(element, selector.steps)
            else:
                matches = self._mark(element, selector.steps, row)
            if matches and first < 0:
                first = index
            row += len(selector.steps)
        self._has_sibling = False
        return first

    def leave(self) -> None:
        self._row -= self._width
        self._has_sibling = True

    def _meets_a_step(self, element: Element, steps: list[list[Test]]) -> bool:
        for index in range(i64(1), len(steps) - 1):
            if self._passes(element, steps[index], 0):
                return True
        return False

    def _passes(self, element: Element, tests: list[Test], row: i64) -> bool:
        return all(test.holds(element, self._marks, row) for test in tests)

    def _mark(self, element: Element, steps: list[list[Test]], row: i64) -> bool:
        """Fill in one selector's marks; return whether its last step matched."""
        marks = self._marks
        position = row
        matched = False
        for tests in steps:
            matched = self._passes(element, tests, row)
            sibling = marks[position] if self._has_sibling else 0
            mark = _inherited(marks[position - self._width], sibling)
            marks[position] = mark + (SELF + (1 << COUNT_SHIFT) if matched else 0)
            position += 1
        return matched


def _inherited(parent: i64, sibling: i64) -> i64:
    mark = sibling >> COUNT_SHIFT << COUNT_SHIFT
    if mark:
        mark |= EARLIER_SIBLING
    if sibling & SELF:
        mark |= PREVIOUS_SIBLING
    if parent & SELF:
        mark |= PARENT | ANCESTOR
    return mark | parent & ANCESTOR
