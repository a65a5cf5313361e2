"""Matches selectors against a stream of elements, at a fixed cost per element and step.

A selector is a flat list of steps, each a conjunction of tests, and never changes once it is built.
Every open element has a row of marks, one per step. A mark says whether the element, its parent, an
ancestor or an earlier sibling matched that step. Steps refer only to earlier steps, so one pass
fills a row and nothing is ever matched twice.
"""

from typing import Final, final

from librt.strings import read_u64_le
from librt.vecs import append, vec
from mypy_extensions import i64, u64

from streamdown.base.meter import Meter
from streamdown.base.swar import lanes_equal
from streamdown.html import attributes, tags, traits
from streamdown.html.element import Element
from streamdown.html.names import names_in
from streamdown.html.references import plain_end

SELF: Final = 1
PARENT: Final = 2
ANCESTOR: Final = 4
PREVIOUS_SIBLING: Final = 8
EARLIER_SIBLING: Final = 16
# Above those bits a mark counts the siblings that matched, this element included.
COUNT_SHIFT: Final = 5

_NOTED: Final = {name: number for number, name in enumerate(names_in(attributes))}


class Test:
    """One condition on an element, whose marks for this selector begin at `marks[row]`."""

    def holds(self, element: Element, marks: vec[i64], row: i64) -> bool:
        raise NotImplementedError


@final
class Name(Test):
    """A type selector."""

    def __init__(self, name: bytes) -> None:
        self.name: Final = name
        self._tag: Final[i64] = traits.NUMBERS.get(name, tags.OTHER)

    def holds(self, element: Element, marks: vec[i64], row: i64) -> bool:
        return element.tag == self._tag and (self._tag != tags.OTHER or element.name == self.name)


@final
class Attribute(Test):
    """`[name]` if there is no `operator`, else `[name=value]` and its kin, classes and ids too."""

    def __init__(self, name: bytes, operator: str, value: bytes, any_case: bool) -> None:
        self._name = name
        self._number: i64 = _NOTED.get(name, attributes.OTHER)
        self._operator = operator
        self._value = value.lower() if any_case else value
        self._any_case = any_case

    def holds(self, element: Element, marks: vec[i64], row: i64) -> bool:
        if self._number != attributes.OTHER:
            is_possible = element.has(self._number) and self._may_accept(element)
            return is_possible and self._accepts(element.get(self._number))
        found = element.find(self._name)
        return found is not None and self._accepts(found)

    def _may_accept(self, element: Element) -> bool:
        """Rule out, without copying it, a value that lacks the first bytes of the one sought."""
        value = self._value
        start, end = element.span(self._number)
        data = element.data
        if self._any_case or len(value) < 2 or end + 8 >= len(data):
            return True
        first, second = u64(value[0]), u64(value[1])
        for i in range(start, end, 8):
            here = lanes_equal(read_u64_le(data, i), first)
            if here & lanes_equal(read_u64_le(data, i + 1), second):
                return True
        return plain_end(data, start, end, 0) < end

    def _accepts(self, found: bytes) -> bool:
        operator, value = self._operator, self._value
        if not operator:
            return True
        if self._any_case:
            found = found.lower()
        if operator == "=":
            return found == value
        if operator == "|=":
            return found == value or found.startswith(value + b"-")
        if not value or value not in found:
            return False
        if operator == "~=":
            return value in found.split()
        if operator == "^=":
            return found.startswith(value)
        return operator == "*=" or found.endswith(value)


@final
class Relative(Test):
    """A combinator, `:is` or `:not`: whether a relative of the element matched any of `steps`."""

    def __init__(self, relation: i64, steps: list[int], negated: bool = False) -> None:
        self._relation = relation
        self._steps = vec[i64](steps)
        self._negated = negated

    def holds(self, element: Element, marks: vec[i64], row: i64) -> bool:
        for step in self._steps:
            if marks[row + step] & self._relation:
                return not self._negated
        return self._negated


@final
class Position(Test):
    """Whether the element is number `period` * n + `first` among its siblings that match `step`."""

    def __init__(self, step: i64, period: i64, first: i64) -> None:
        self._step = step
        self._period = period
        self._first = first

    def holds(self, element: Element, marks: vec[i64], row: i64) -> bool:
        distance = (marks[row + self._step] >> COUNT_SHIFT) - self._first
        if self._period == 0:
            return distance == 0
        return distance % self._period == 0 and distance // self._period >= 0


@final
class Selector:
    """A parsed selector list. An element matches it if it matches the last step."""

    def __init__(self, steps: list[list[Test]]) -> None:
        self.steps: Final = steps
        # Most selectors look at the element alone. Their steps, but for the first and the last, are
        # then the choices of the list, and need no marks.
        self.is_local: Final = all(
            isinstance(test, (Name, Attribute)) for tests in steps[:-1] for test in tests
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
