"""Looking up an element's class names, role and attributes in the tables of `quirks`.

Nearly every name on a page is in none of them. So a name is hashed where it lies, into a table
whose slots are nearly all empty, and is never sliced.
"""

from typing import Final, final

from librt.strings import read_u16_le
from mypy_extensions import i64, u64

from streamdown.base.spans import has_at, word_end
from streamdown.base.swar import first_bytes, first_lane, lanes_below, word_at
from streamdown.html import attributes, quirks
from streamdown.html.element import MAY_HINT, Element
from streamdown.html.traits import by_tag

# A few per cent of so many slots are taken, and they still fit the processor's cache.
_SLOT_MASK: Final = 2**13 - 1
_LONG_NAME: Final = 24  # Longer names hash as this long, since a prefix takes a slot a length.
_SCATTER: Final = 0x9E3779B1  # 2 ** 32 over the golden ratio: Fibonacci hashing.
# Splitting a class takes many times its size. With utilities, one has a few hundred bytes.
LONGEST_CLASS: Final = 1024
_ATTRIBUTES: Final = list(quirks.ATTRIBUTES.items())
_HAS_TELLING_ATTRIBUTES: Final = by_tag({1: "div p span"})
# The tables that a name may come from.
_CLASS: Final = 1
_PREFIX: Final = 2
_ROLE: Final = 4


@final
class _Name:
    """One link in the chain of a slot's names."""

    def __init__(self, text: bytes, table: i64, hint: i64, following: i64) -> None:
        self.text: Final = text
        # These two tell most other names from it, without a trip to memory for its text.
        self.size: Final[i64] = len(text)
        self.first_word: Final = word_at(text, 0)
        self.table: Final = table
        self.hint: Final = hint
        self.following: Final = following


def _slot(word: u64, length: i64) -> i64:
    """A hash of a name's first three bytes and its length, which is all that most are read for."""
    # The shortest names in the tables have two bytes.
    opening = i64(word & (0xFFFFFF if length > 2 else 0xFFFF))
    return (opening * _SCATTER >> 18) + min(length, _LONG_NAME) & _SLOT_MASK


def _hashed() -> tuple[bytes, list[_Name]]:
    """For each slot, two bytes that number its first name; and the names, of which 0 is none."""
    slots = bytearray(2 * (_SLOT_MASK + 1))
    names = [_Name(b"", 0, 0, 0)]
    tables = {_CLASS: quirks.CLASSES, _PREFIX: quirks.CLASS_PREFIXES, _ROLE: quirks.ROLES}
    for table, texts_by_hint in tables.items():
        for hint, texts in texts_by_hint.items():
            for text in texts.encode().split():
                longest = max(len(text), _LONG_NAME) if table == _PREFIX else len(text)
                for length in range(len(text), longest + 1):
                    at = 2 * _slot(word_at(text, 0), length)
                    following = slots[at] | slots[at + 1] << 8
                    slots[at + 1], slots[at] = divmod(len(names), 256)
                    names.append(_Name(text, table, hint, following))
    return bytes(slots), names


_HASHED: Final = _hashed()
_NUMBERS: Final = _HASHED[0]
_NAMES: Final = _HASHED[1]


def hints_of(element: Element) -> i64:
    """The hints of its class and its role."""
    data = element.data
    i, end = element.span(attributes.ROLE)
    hints = _look_up(data, i, end, word_at(data, i), _ROLE) if i < end else i64(0)
    i, end = element.span(attributes.CLASS)
    while i < end:
        start = i
        word = word_at(data, i)
        spaces = lanes_below(word, 33)
        i = min(i + first_lane(spaces), end) if spaces else word_end(data, i + 8, end)
        hints |= _look_up(data, start, i, word, _CLASS | _PREFIX)
        i += 1
    return hints


def _look_up(data: bytes, start: i64, end: i64, first_word: u64, tables: i64) -> i64:
    number = i64(read_u16_le(_NUMBERS, 2 * _slot(first_word, end - start)))
    hints: i64 = 0
    while number:
        name = _NAMES[number]
        fits = end - start == name.size or (end - start > name.size and name.table == _PREFIX)
        may_be = fits and first_bytes(first_word, min(name.size, 8)) == name.first_word
        if may_be and name.table & tables and (name.size <= 8 or has_at(data, start, name.text)):
            hints |= name.hint
        number = name.following
    return hints


def class_of(element: Element) -> bytes:
    """Its class, as far as that can be meant as names."""
    start, end = element.span(attributes.CLASS)
    return element.data[start : min(end, start + LONGEST_CLASS)]


def class_names(element: Element) -> list[bytes]:
    return class_of(element).split()


def has_class(element: Element, name: bytes) -> bool:
    i, end = element.span(attributes.CLASS)
    while i < end:
        stop = word_end(element.data, i, end)
        if stop - i == len(name) and has_at(element.data, i, name):
            return True
        i = stop + 1
    return False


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
