"""Looking up an element's class names and role in the tables of `quirks`."""

from typing import Final

from mypy_extensions import i64

from streamdown.decode.lanes import first_lane, lanes_below, word_at
from streamdown.markdown.read import quirks
from streamdown.parse import attributes
from streamdown.parse.element import Element
from streamdown.parse.spans import word_end

_FILTER_MASK: Final = 2**12 - 1


def _by_name(table: dict[int, str]) -> dict[bytes, int]:
    hints: dict[bytes, int] = {}
    for hint, names in table.items():
        for name in names.encode().split():
            hints[name] = hints.get(name, 0) | hint
    return hints


def _slot(first_bytes: i64) -> i64:
    """A hash of a name's first three bytes, which is all that most names are read for."""
    return (first_bytes & 0xFFFFFF) * 0x9E3779B1 >> 19 & _FILTER_MASK


_CLASSES: Final = _by_name(quirks.CLASSES)
_PREFIXES: Final = _by_name(quirks.CLASS_PREFIXES)
_ROLES: Final = _by_name(quirks.ROLES)
_EXACT: Final = 1
_PREFIX: Final = 2


def _filter() -> bytes:
    table = bytearray(_FILTER_MASK + 1)
    for kind, names in [(_EXACT, _CLASSES), (_PREFIX, _PREFIXES)]:
        for name in names:
            table[_slot(int.from_bytes(name[:3], "little"))] |= kind
    return bytes(table)


_FILTER: Final = _filter()


def hints_of(element: Element) -> i64:
    hints: i64 = 0
    if element.has(attributes.ROLE):
        hints = _ROLES.get(element.get(attributes.ROLE), 0)
    i, end = element.span(attributes.CLASS)
    data = element.data
    while i < end:
        start = i
        word = word_at(data, i)
        spaces = lanes_below(word, 33)
        i = min(i + first_lane(spaces), end) if spaces else word_end(data, i + 8, end)
        kinds: i64 = _FILTER[_slot(i64(word & (0xFFFFFF if i - start > 2 else 0xFFFF)))]
        if kinds and i > start:
            hints |= _look_up(data[start:i], kinds)
        i += 1
    return hints


def _look_up(name: bytes, kinds: i64) -> i64:
    hints: i64 = _CLASSES.get(name, 0)
    if kinds & _PREFIX:
        for prefix, hint in _PREFIXES.items():
            if name.startswith(prefix):
                hints |= hint
    return hints
