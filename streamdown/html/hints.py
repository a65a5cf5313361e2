"""Looking up an element's class names, role and attributes in the tables of `quirks`.

Nearly every name on a page is in none of them. So a name is first hashed where it lies, into a
Bloom filter with one hash function, and only one that passes is looked up.
"""

from typing import Final

from mypy_extensions import i64, u64

from streamdown.base.spans import word_end
from streamdown.base.swar import first_lane, lanes_below, word_at
from streamdown.html import attributes, quirks
from streamdown.html.element import MAY_HINT, Element
from streamdown.html.memo import MISSING, Memo
from streamdown.html.traits import by_tag

# A few per cent of so many slots are taken, and they still fit the processor's cache.
_FILTER_MASK: Final = 2**14 - 1
_LONG_NAME: Final = 24  # Longer names hash as this long, since a prefix takes a slot a length.
_SCATTER: Final = 0x9E3779B1  # 2 ** 32 over the golden ratio: Fibonacci hashing.
# Splitting a class takes many times its size. With utilities, one has a few hundred bytes.
LONGEST_CLASS: Final = 1024
# The tables that a slot's names are in.
_CLASS: Final = 1
_PREFIX: Final = 2
_ROLE: Final = 4


def _by_name(table: dict[int, str]) -> dict[bytes, int]:
    hints: dict[bytes, int] = {}
    for hint, names in table.items():
        for name in names.encode().split():
            hints[name] = hints.get(name, 0) | hint
    return hints


_CLASSES: Final = _by_name(quirks.CLASSES)
_PREFIXES: Final = _by_name(quirks.CLASS_PREFIXES)
_ROLES: Final = _by_name(quirks.ROLES)
_ATTRIBUTES: Final = list(quirks.ATTRIBUTES.items())
_HAS_TELLING_ATTRIBUTES: Final = by_tag({1: "div p span"})
_PREFIXES_BY_START: Final = {
    first[:3]: [(prefix, hint) for prefix, hint in _PREFIXES.items() if prefix[:3] == first[:3]]
    for first in _PREFIXES
}


def _slot(word: u64, length: i64) -> i64:
    """A hash of a name's first three bytes and its length, which is all that most are read for."""
    # The shortest names in the tables have two bytes.
    first_bytes = i64(word & (0xFFFFFF if length > 2 else 0xFFFF))
    return (first_bytes * _SCATTER >> 18) + min(length, _LONG_NAME) & _FILTER_MASK


def _filter() -> bytes:
    """For each slot, the tables that a name in it may be found in."""
    table = bytearray(_FILTER_MASK + 1)
    for kind, names in [(_CLASS, _CLASSES), (_PREFIX, _PREFIXES), (_ROLE, _ROLES)]:
        for name in names:
            for length in range(len(name), _LONG_NAME + 1) if kind == _PREFIX else [len(name)]:
                table[_slot(word_at(name, 0), length)] |= kind
    return bytes(table)


_FILTER: Final = _filter()


def hints_of(element: Element, memo: Memo) -> i64:
    """The hints of its class and its role."""
    hints: i64 = 0
    data = element.data
    i, end = element.span(attributes.ROLE)
    if i < end and _FILTER[_slot(word_at(data, i), end - i)] & _ROLE:
        hints = _ROLES.get(data[i:end], 0)
    i, end = element.span(attributes.CLASS)
    while i < end:
        start = i
        word = word_at(data, i)
        spaces = lanes_below(word, 33)
        i = min(i + first_lane(spaces), end) if spaces else word_end(data, i + 8, end)
        kinds: i64 = _FILTER[_slot(word, i - start)]
        if kinds & (_CLASS | _PREFIX):
            hints |= _recalled(data, start, i, kinds, memo)
        i += 1
    return hints


def class_of(element: Element) -> bytes:
    """Its class, as far as that can be meant as names."""
    start, end = element.span(attributes.CLASS)
    return element.data[start : min(end, start + LONGEST_CLASS)]


def class_names(element: Element) -> list[bytes]:
    return class_of(element).split()


def attribute_hints(element: Element) -> i64:
    """The hints of its other attributes."""
    hints = i64(quirks.TEX) if len(tex_attribute(element)) else i64(0)
    if _HAS_TELLING_ATTRIBUTES[element.tag]:
        for name, values in _ATTRIBUTES:
            value = element.find(name)
            if value is not None:
                for part in value[:LONGEST_CLASS].split(b","):
                    hints |= values.get(part.strip(), 0)
    return hints


def tex_attribute(element: Element) -> bytes:
    """The value of the attribute that gives its TeX, or `b""`."""
    if element.other_names & MAY_HINT:
        for name in quirks.TEX_ATTRIBUTES:
            value = element.find(name)
            if value is not None:
                return value
    return b""


def _recalled(data: bytes, start: i64, end: i64, kinds: i64, memo: Memo) -> i64:
    hints = memo.get(data, start, end)
    if hints == MISSING:
        hints = _look_up(data[start:end], kinds)
        memo.put(data, start, end, hints)
    return hints


def _look_up(name: bytes, kinds: i64) -> i64:
    hints: i64 = _CLASSES.get(name, 0) if kinds & _CLASS else 0
    prefixes = _PREFIXES_BY_START.get(name[:3]) if kinds & _PREFIX else None
    if prefixes is not None:
        for prefix, hint in prefixes:
            if name.startswith(prefix):
                hints |= hint
    return hints
