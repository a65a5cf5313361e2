"""A tag, read in place: its number, and its attributes as spans of the input.

The parser reuses `Element` objects, so a sink copies whatever it needs beyond its `start` call.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.spans import equals, find, integer, is_space, skip_spaces
from streamdown.html import attributes, quirks, tags, traits
from streamdown.html.names import (
    NameTable,
    Phrases,
    ends_name,
    name_end,
    names_in,
    phrase_length,
    phrase_number,
)
from streamdown.html.references import REPLACEMENT, attribute_value

UNFINISHED: Final = -1
_NAMES: Final = names_in(attributes)
_ATTRIBUTES: Final = NameTable(_NAMES)
_BEFORE_VALUES: Final = Phrases(
    {b'%s="' % name: number for number, name in enumerate(_NAMES)}, in_capitals_too=True
)
_NO_SPANS: Final = vec[i64]([0] * (2 * attributes.COUNT))

# The bits of `Element.other_names`: those of a Bloom filter, and one for each group of names.
_FILTER_BITS: Final = 59  # A prime, so that all the bits of a slot count.
MAY_HINT: Final = 1 << _FILTER_BITS
MAY_BE_LAZY: Final = MAY_HINT << 1
_SLOTS: Final = 1024  # Few names share one with the two dozen in the groups.


def _slot(data: bytes, start: i64, end: i64) -> i64:
    """A hash of a name's length and its middle and last bytes, since so many begin with `data-`."""
    middle: i64 = data[start + end >> 1]
    last: i64 = data[end - 1]
    return (middle & 31) * 33 + (last & 31) * 67 + (end - start) * 101 & _SLOTS - 1


def _bits_by_slot() -> vec[i64]:
    table = vec[i64]([1 << slot % _FILTER_BITS for slot in range(_SLOTS)])
    for name in [*quirks.ATTRIBUTES, *quirks.TEX_ATTRIBUTES]:
        table[_slot(name, 0, len(name))] |= MAY_HINT
    for name in quirks.LAZY_SOURCES + quirks.LAZY_SOURCE_SETS:
        table[_slot(name, 0, len(name))] |= MAY_BE_LAZY
    for name in _NAMES:  # These set no bits, so `find` must expect none.
        assert not table[_slot(name, 0, len(name))] & (MAY_HINT | MAY_BE_LAZY), name
        table[_slot(name, 0, len(name))] = 0
    return table


_NAME_BITS: Final = _bits_by_slot()


@final
@mypyc_attr(acyclic=True)
class Element:
    """One start or end tag. `data[start:end]` is the source of its attributes."""

    def __init__(self) -> None:
        self.tag: i64 = tags.OTHER
        # The last name that the quick table lacked, and its number, which a long one may have.
        self._other_name = b""
        self._other_tag: i64 = tags.OTHER
        self.data = b""
        self.start: i64 = 0
        self.end: i64 = 0
        self.self_closing = False
        # A bit for each of `attributes` that is present; that of `OTHER` stands for all the rest.
        self.present: i64 = 0
        # What the names of the rest may be, so that it is seldom read again in vain.
        self.other_names: i64 = 0
        self._spans: Final = _NO_SPANS[:]
        # Set by `visibility` as the element opens: bits of `quirks`, of `css`, and its own.
        self.hints: i64 = 0
        self.style: i64 = 0
        self.sight: i64 = 0

    def restart(self) -> None:
        self.imply(tags.OTHER)
        self._other_name = self.data = b""
        self._other_tag = tags.OTHER
        self.hints = self.style = self.sight = 0
        for slot in range(i64(2 * attributes.COUNT)):
            self._spans[slot] = 0

    @property
    def name(self) -> bytes:
        return self._other_name if self.tag == tags.OTHER else traits.NAMES[self.tag]

    def has(self, attribute: i64) -> bool:
        return self.present >> attribute & 1 != 0

    def span(self, attribute: i64) -> tuple[i64, i64]:
        """Where in `data` a value is, references and all. Empty if the attribute is absent."""
        if not self.has(attribute):
            return 0, 0
        return self._spans[2 * attribute], self._spans[2 * attribute + 1]

    def get(self, attribute: i64) -> bytes:
        """The value of one of `attributes`, or `b""`."""
        if not self.has(attribute):
            return b""
        start, end = self.span(attribute)
        return attribute_value(self.data, start, end)

    def is_set_to(self, attribute: i64, word: bytes) -> bool:
        """Whether the value is the lower-case `word`, in any letter case."""
        start, end = self.span(attribute)
        return equals(self.data, start, end, word)

    def number(self, attribute: i64, default: i64) -> i64:
        if not self.has(attribute):
            return default
        start, end = self.span(attribute)
        return integer(self.data, start, end, default)

    def find(self, name: bytes) -> bytes | None:
        """The value of any attribute, by its lower-case name. This may read the tag again."""
        if _NAME_BITS[_slot(name, 0, len(name))] & ~self.other_names:
            return None
        i = self.start
        while i < self.end:
            name_start, after_name, start, end, i = self.attribute_at(i)
            if equals(self.data, name_start, after_name, name):
                return attribute_value(self.data, start, end)
        return None

    def all_attributes(self) -> dict[str, str]:
        found: dict[str, str] = {}
        i = self.start
        while i < self.end:
            name_start, after_name, start, end, i = self.attribute_at(i)
            name = _lower_name(self.data, name_start, after_name).decode()
            if name and name not in found:
                found[name] = attribute_value(self.data, start, end).decode()
        return found

    def attribute_at(self, i: i64) -> tuple[i64, i64, i64, i64, i64]:
        """The spans of the next name and value from `i` on, and the position after them."""
        data = self.data
        while i < self.end and ends_name(data[i]):
            i += 1
        after_name = min(name_end(data, i + 1, ord("=")), self.end)
        start, end, after = _value_after(data, after_name)
        return i, after_name, start, end, after

    def note(self, attribute: i64, start: i64, end: i64) -> None:
        """Give it an attribute whose value is `data[start:end]`."""
        self.present |= 1 << attribute
        spans = self._spans
        spans[2 * attribute] = start
        spans[2 * attribute + 1] = end

    def imply(self, tag: i64) -> None:
        """Become a tag without attributes."""
        self.tag = tag
        self.start = self.end = self.present = self.other_names = 0
        self.self_closing = False

    def read(self, data: bytes, i: i64) -> i64:
        """Read the tag whose name is at `i`; return the position after it, or `UNFINISHED`.

        An unfinished tag keeps the attributes that were complete.
        """
        self.tag, end = traits.TABLE.read(data, i, ord(">"))
        if self.tag == tags.OTHER:
            self._read_other_name(data, i, end)
        return self.read_attributes(data, end)

    def read_attributes(self, data: bytes, i: i64) -> i64:
        """The same for the rest of a tag, whose name ends at `i`."""
        size: i64 = len(data)
        self.data = data
        self.start = self.end = i
        self.present = self.other_names = 0
        self.self_closing = False
        while i < size:
            byte: i64 = data[i]
            while byte == ord(" ") and i + 1 < size:
                i += 1
                byte = data[i]
            if byte == ord(">"):
                self.self_closing = i > self.end and data[i - 1] == ord("/")
                return i + 1
            if byte <= ord("/") and ends_name(byte):
                i += 1
                continue
            phrase = _BEFORE_VALUES.at(data, i, ord('"'), ord('"'))
            if phrase:
                attribute = phrase_number(phrase)
                start = i + phrase_length(phrase)
                end = find(data, ord('"'), start)
                i = end + 1
            else:
                attribute, after_name = _ATTRIBUTES.read(data, i, ord("="))
                if attribute == attributes.OTHER:
                    self.other_names |= _NAME_BITS[_slot(data, i, after_name)]
                start, end, i = _value_after(data, after_name)
            if end == size:
                break
            self.end = i
            if not self.has(attribute):
                self.note(attribute, start, end)
        return UNFINISHED

    def _read_other_name(self, data: bytes, start: i64, end: i64) -> None:
        # As a rule the last such name comes again, in its end tag or its sibling.
        if not equals(data, start, end, self._other_name):
            self._other_name = _lower_name(data, start, end)
            self._other_tag = traits.NUMBERS.get(self._other_name, tags.OTHER)
        self.tag = self._other_tag


def _value_after(data: bytes, after_name: i64) -> tuple[i64, i64, i64]:
    """The span of the value that follows a name, and the position after it."""
    size: i64 = len(data)
    if after_name + 1 < size and data[after_name] == ord("=") and data[after_name + 1] == ord('"'):
        end = find(data, ord('"'), after_name + 2)
        return after_name + 2, end, end + 1
    i = skip_spaces(data, after_name, size)
    if i == size or data[i] != ord("="):
        return after_name, after_name, after_name
    start = skip_spaces(data, i + 1, size)
    if start < size and (data[start] == ord('"') or data[start] == ord("'")):
        end = find(data, data[start], start + 1)
        return start + 1, end, end + 1
    end = start
    while end < size and data[end] != ord(">") and not is_space(data[end]):
        end += 1
    return start, end, end


def _lower_name(data: bytes, start: i64, end: i64) -> bytes:
    for i in range(start, end):
        byte: i64 = data[i]
        if byte == 0 or ord("A") <= byte <= ord("Z"):
            return data[start:end].lower().replace(b"\0", REPLACEMENT)
    return data[start:end]
