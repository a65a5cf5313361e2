"""The elements of a body that may show its title, author or date, and the text that they are in."""

import re
from typing import Final, final

from librt.strings import BytesWriter, read_u32_le
from librt.vecs import vec
from mypy_extensions import i64, u8

from streamdown.base.spans import copy, skip_spaces
from streamdown.html import attributes, tags
from streamdown.html.element import Element

HEADING: Final = 0
SUBHEADING: Final = 1
AUTHOR: Final = 2
DATE: Final = 3
KINDS: Final = 4
NO_CLUE: Final = -1

# What the transcript has in place of tags.
INLINE_EDGE: Final = 0
BLOCK_EDGE: Final = 1
_TRANSCRIPT_SIZE: Final = 2**17
_LONGEST_LABEL: Final = 256

# Four letters of a word in a class name or `itemprop`. Resolving reads the label properly.
_STEMS: Final = {
    b"utho": AUTHOR,
    b"ylin": AUTHOR,
    b"sern": AUTHOR,
    b"reat": AUTHOR,
    b"rite": AUTHOR,
    b"utor": AUTHOR,
    b"date": DATE,
    b"blis": DATE,
}
_PROFILE: Final = re.compile(rb"/(?:authors?|autor|contributors?|members?|profile|u|users?)/[^?]")
_SLOTS: Final = 256
_LOWER_CASE: Final = 0x20202020


def _slot(stem: i64) -> i64:
    return stem * 0x01000193 >> 24 & _SLOTS - 1


def _stem_table() -> vec[i64]:
    table = vec[i64]([0] * _SLOTS)
    for letters, kind in _STEMS.items():
        stem: i64 = int.from_bytes(letters, "little")
        assert table[_slot(stem)] == 0, "two stems share a slot"
        table[_slot(stem)] = stem << 8 | kind
    return table


_STEM_TABLE: Final = _stem_table()


def _hinted(element: Element, attribute: i64) -> i64:
    start, end = element.span(attribute)
    data = element.data
    table = _STEM_TABLE
    for i in range(start, min(end, start + _LONGEST_LABEL) - 3):
        stem = i64(read_u32_le(data, i)) | _LOWER_CASE
        entry = table[_slot(stem)]
        if entry >> 8 == stem:
            return entry & 0xFF
    return NO_CLUE


def _links_to_person(element: Element) -> bool:
    if element.tag != tags.A:
        return False
    return element.find(b"rel") == b"author" or bool(_PROFILE.search(element.get(attributes.HREF)))


def kind_of(element: Element, near_heading: bool) -> i64:
    """What the element may show, or `NO_CLUE`."""
    tag = element.tag
    if tag == tags.H1:
        return HEADING
    if tag == tags.H2:
        return SUBHEADING
    if tag == tags.TIME:
        return DATE
    kind: i64 = NO_CLUE
    if element.has(attributes.ITEMPROP):
        kind = _hinted(element, attributes.ITEMPROP)
    if kind == NO_CLUE and element.has(attributes.CLASS):
        kind = _hinted(element, attributes.CLASS)
    return AUTHOR if kind == NO_CLUE and near_heading and _links_to_person(element) else kind


@final
class Clue:
    """An element, whose text is the transcript from `start` to `end`."""

    def __init__(self, element: Element, kind: i64, depth: i64, start: i64) -> None:
        self.kind = kind
        self.depth = depth
        self.start = start
        self.end = start
        # Its classes, after "@" and its microdata property if it has one.
        label = element.get(attributes.CLASS)
        if element.has(attributes.ITEMPROP):
            label = b"@" + element.get(attributes.ITEMPROP) + b" " + label
        elif kind == AUTHOR and _links_to_person(element):
            label = b"author " + label
        self.label = label[:_LONGEST_LABEL]
        # What it says to machines.
        self.value = b""
        if kind == DATE or element.tag == tags.META:
            value = element.find(b"datetime") or element.find(b"content")
            self.value = (value or element.get(attributes.TITLE))[:_LONGEST_LABEL]


@final
class Transcript:
    """The start of the body's text, with a byte for each run of tags."""

    def __init__(self) -> None:
        self.content = BytesWriter()
        self.is_full = False
        self._edge: i64 = BLOCK_EDGE
        self._at_edge = True
        self._spaced = False

    def edge(self, kind: i64) -> None:
        self._edge |= kind
        self._at_edge = True

    def write(self, data: bytes, start: i64, end: i64) -> None:
        content = self.content
        if self._at_edge:
            visible = skip_spaces(data, start, end)
            self._spaced |= visible > start
            if visible == end:
                return
            start = visible
            content.append(u8(self._edge))
            if self._spaced:
                content.append(ord(" "))
            self._edge = INLINE_EDGE
            self._at_edge = self._spaced = False
        stop = min(end, start + _TRANSCRIPT_SIZE - len(content))
        self.is_full = stop < end
        copy(content, data, start, max(start, stop))
