"""A sink that keeps the raw material of metadata, in bounded memory, and judges none of it.

That is what the page declares for machines, a transcript of the start of its text, and clues: the
elements that may show its title, author or date.
"""

import re
from collections.abc import Callable
from typing import Any, Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u8

from streamdown.base.meter import Meter
from streamdown.base.search import Finder
from streamdown.base.spans import copy, skip_controls, starts_with
from streamdown.html import attributes, quirks, roles, tags, traits, visibility
from streamdown.html.element import Element
from streamdown.metadata.jsonld import JsonLdReader
from streamdown.parse.sink import Sink

# Kinds of clue
NO_CLUE: Final = 0
HEADING: Final = 1
SUBHEADING: Final = 2
AUTHOR: Final = 3
DATE: Final = 4
WRAPPER: Final = 5  # It sets the direction of its text.
_KINDS: Final = 6

# What the transcript has in place of a run of tags. Joined by `|`, a block's edge wins.
INLINE_EDGE: Final = 0
BLOCK_EDGE: Final = 1

# What text is being read for.
_TRANSCRIPT: Final = 0
_NOTHING: Final = 1
_TITLE: Final = 2
_JSON_LD: Final = 3

LONGEST_VALUE: Final = 2**14  # Room for a paper's abstract.
_DECLARED_SIZE: Final = 2**19  # Room for its thousands of authors, each in a `meta`.
_ENTRY_SIZE: Final = 128  # What Python spends on an entry besides its text.
_TRANSCRIPT_SIZE: Final = 2**17  # The longest menus end well before this.
_CLUES_OF_A_KIND: Final = 48  # Teasers above the article may use up a few dozen.
_LONGEST_LABEL: Final = 256  # Longer class lists are utility classes, which name nothing.
_LONGEST_HEAD_TEXT: Final = 512  # A sentence or two.
# Reading where links lead is dear, so it is done only for this many elements after an `h1`.
_NEAR_HEADING: Final = 40

_DECLARES: Final = traits.by_tag({1: "base body html link meta script title"})
_WRAPS: Final = traits.by_tag({1: "article div main section table td"})
_NAME_PROPERTIES: Final = (b"name", b"givenName", b"familyName")
_PROFILE: Final = re.compile(rb"/(?:authors?|autor|contributors?|members?|profile|u|users?)/[^?]")

_WORDS: Final = Finder(f"{quirks.AUTHOR_WORDS} {quirks.DATE_WORDS}".encode().split())
_WORD_KINDS: Final = bytes(
    [AUTHOR] * len(quirks.AUTHOR_WORDS.split()) + [DATE] * len(quirks.DATE_WORDS.split())
)


def _named_kind(element: Element, attribute: i64) -> i64:
    start, end = element.span(attribute)
    end = min(end, start + _LONGEST_LABEL)
    at = _WORDS.find(element.data, start, end)
    return i64(NO_CLUE) if at == end else i64(_WORD_KINDS[_WORDS.which(element.data, at, end)])


def _links_to_person(element: Element) -> bool:
    if element.tag != tags.A:
        return False
    return element.find(b"rel") == b"author" or bool(_PROFILE.search(element.get(attributes.HREF)))


def _kind_of(element: Element, near_heading: bool) -> i64:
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
        kind = _named_kind(element, attributes.ITEMPROP)
    if kind == NO_CLUE and element.has(attributes.CLASS):
        kind = _named_kind(element, attributes.CLASS)
    if kind != NO_CLUE:
        return kind
    if element.has(attributes.DIR) and _WRAPS[tag]:
        return NO_CLUE if element.is_set_to(attributes.DIR, b"auto") else WRAPPER
    return i64(AUTHOR) if near_heading and _links_to_person(element) else NO_CLUE


def _edge(tag: i64) -> i64:
    role = roles.ROLES[tag]
    if roles.is_block(role) or role == roles.BREAK:
        return BLOCK_EDGE
    return INLINE_EDGE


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
        self.value = element.get(attributes.DIR)[:_LONGEST_LABEL] if kind == WRAPPER else b""
        if kind == DATE or element.tag == tags.META:
            value = element.find(b"datetime") or element.find(b"content")
            self.value = (value or element.get(attributes.TITLE))[:_LONGEST_LABEL]
        self._takes_hidden_text = element.has(attributes.ITEMPROP) and not self.value

    def add_property(self, element: Element) -> None:
        """Take a part of an author's microdata."""
        is_name = self.kind == AUTHOR and element.get(attributes.ITEMPROP) in _NAME_PROPERTIES
        name = element.find(b"content") if is_name else None
        if name and name not in self.value:
            self.value = (self.value + b" " + name)[:_LONGEST_LABEL]
            self._takes_hidden_text = False

    def add_hidden_text(self, data: bytes, start: i64, end: i64) -> None:
        """Microdata is meant for machines, so it counts whether or not it is shown."""
        if self._takes_hidden_text:
            self.value += data[start : min(end, start + _LONGEST_LABEL - len(self.value))]


@final
class Transcript:
    """The start of the body's text, with a byte for each run of tags."""

    def __init__(self) -> None:
        self.content: Final = BytesWriter()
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
            visible = skip_controls(data, start, end)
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


@final
class Declarations:
    """What the head, or the body, states for machines."""

    def __init__(self) -> None:
        # A meta element by its name or property; the rest as "<title>", "<canonical>" and so on.
        self.entries: list[tuple[bytes, bytes]] = []
        self.json_ld: list[object] = []


@final
class MetadataCollector(Sink):
    """Takes every event of a document. `resolve` makes `Metadata` of what it kept."""

    def __init__(self, meter: Meter, head_only: bool = False) -> None:
        self._head_only: Final = head_only
        self.head = Declarations()
        self.body = Declarations()
        self.head_done = False
        # Adds what is known from outside the HTML, such as the subject of a mail.
        self.amend: Callable[[Any], Any] | None = None
        self.clues: list[Clue] = []
        self.transcript: Final = Transcript()
        self._meter = meter
        self._json_ld = JsonLdReader(meter)
        self._title = BytesWriter()
        self._room: i64 = _DECLARED_SIZE
        self._clue_counts: Final = vec[i64]([0] * _KINDS)
        self._open_clues: list[Clue] = []
        self._near_heading: i64 = 0
        self._depth: i64 = 0
        self._reading: i64 = _TRANSCRIPT
        # The depths of the innermost open clue, and of the outermost hidden and unseen elements.
        self._clue_depth: i64 = 0
        self._hidden_depth: i64 = 0
        self._unseen_depth: i64 = 0

    def start(self, element: Element) -> None:
        self._depth += 1
        if self._unseen_depth:
            return
        if element.sight & visibility.UNSEEN or (self._clue_depth and self._is_aside(element.tag)):
            self._unseen_depth = self._depth
            self._reading = _NOTHING
        elif element.sight & visibility.HIDDEN and not self._hidden_depth:
            self._hidden_depth = self._depth
        if _DECLARES[element.tag]:
            self._read_declaration(element)
        may_be_clue = not self._unseen_depth or element.tag == tags.META
        if may_be_clue and not self.transcript.is_full and self._depth > 2:
            self.transcript.edge(_edge(element.tag))
            self._look_for_clue(element)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._reading == _TRANSCRIPT:
            if self._hidden_depth:
                if self._clue_depth >= self._hidden_depth:
                    self._open_clues[-1].add_hidden_text(data, start, end)
            elif not self.transcript.is_full:
                self.transcript.write(data, start, end)
        elif self._reading == _JSON_LD:
            self._json_ld.write(data, start, end)
        elif self._reading == _TITLE:
            copy(self._title, data, start, min(end, start + LONGEST_VALUE - len(self._title)))

    def reads_text(self) -> bool:
        return self._reading != _NOTHING

    def end(self, tag: i64) -> None:
        if self._unseen_depth and self._depth > self._unseen_depth:
            self._depth -= 1
            return
        if self._depth == self._unseen_depth:
            self._end_unseen()
        elif self._depth == self._hidden_depth:
            self._hidden_depth = 0
        if self._depth == self._clue_depth:
            self._open_clues.pop().end = len(self.transcript.content)
            self._clue_depth = self._open_clues[-1].depth if self._open_clues else 0
        self.transcript.edge(_edge(tag))
        self._depth -= 1

    def checkpoint(self) -> None:
        self._meter.check_memory(self._json_ld.held())

    def head_texts(self) -> tuple[bytes, bytes, bytes]:
        """The start of the title, of the description and of the JSON-LD, as the page has them."""
        title = description = b""
        for name, value in self.head.entries + self.body.entries:
            if name == b"<title>":
                title = title or value
            elif not description and name.lower().endswith(b"description"):
                description = value
        data = self._json_ld.opening.getvalue()
        return title[:_LONGEST_HEAD_TEXT], description[:_LONGEST_HEAD_TEXT], data

    def _is_aside(self, tag: i64) -> bool:
        """Whether it is ruby's reading aid, or a button that follows the words of a headline."""
        if tag != tags.BUTTON:
            return tag == tags.RT
        clue = self._open_clues[-1]
        return clue.kind == HEADING and clue.start < len(self.transcript.content)

    def _look_for_clue(self, element: Element) -> None:
        is_microdata = element.has(attributes.ITEMPROP)
        if is_microdata and self._clue_depth:
            self._open_clues[-1].add_property(element)
        kind = _kind_of(element, self._near_heading > 0)
        if self._hidden_depth and kind != DATE and not (kind == AUTHOR and is_microdata):
            return  # It has no text to show, and no value for machines either.
        self._near_heading = i64(_NEAR_HEADING) if kind == HEADING else self._near_heading - 1
        if kind != NO_CLUE and self._clue_counts[kind] < _CLUES_OF_A_KIND:
            self._open_clue(element, kind)

    def _open_clue(self, element: Element, kind: i64) -> None:
        clue = Clue(element, kind, self._depth, len(self.transcript.content))
        self._clue_counts[kind] += 1
        self.clues.append(clue)
        self._open_clues.append(clue)
        self._clue_depth = self._depth

    def _read_declaration(self, element: Element) -> None:
        tag = element.tag
        if tag == tags.META:
            self._read_meta(element)
        elif tag == tags.SCRIPT:
            start, end = element.span(attributes.TYPE)
            if starts_with(element.data, start, end, b"application/ld"):
                self._reading = _JSON_LD
        elif tag == tags.TITLE:
            self._reading = _TITLE
        elif tag == tags.LINK:
            relation = (element.find(b"rel") or b"").lower()
            if relation == b"canonical" or relation == b"image_src":
                self._declare(b"<" + relation + b">", element.get(attributes.HREF))
        elif tag == tags.BASE:
            self._declare(b"<base>", element.get(attributes.HREF))
        else:
            self.head_done |= tag == tags.BODY
            if self.head_done and self._head_only:
                self._unseen_depth = self._depth
                self._reading = _NOTHING
            self._declare(b"<lang>", element.find(b"lang") or element.find(b"xml:lang"))
            self._declare(b"<dir>", element.get(attributes.DIR))

    def _read_meta(self, element: Element) -> None:
        name = element.find(b"property") or element.find(b"name")
        if not name and not self.head_done:
            name = element.get(attributes.ITEMPROP) or element.find(b"http-equiv")
        if name:
            self._declare(name, element.find(b"content"))

    def _declare(self, name: bytes, value: bytes | None) -> None:
        if value:
            value = value[:LONGEST_VALUE]
            size: i64 = len(name) + len(value) + _ENTRY_SIZE
            if size <= self._room:
                self._room -= size
                self._meter.charge(size)
                self._part().entries.append((name, value))

    def _end_unseen(self) -> None:
        if self._reading == _TITLE:
            self._declare(b"<title>", self._title.getvalue())
            self._title.truncate(0)
        elif self._reading == _JSON_LD:
            content = self._json_ld.finish()
            if content is not None:
                self._part().json_ld.append(content)
        self._reading = _TRANSCRIPT
        self._unseen_depth = 0

    def _part(self) -> Declarations:
        return self.body if self.head_done else self.head
