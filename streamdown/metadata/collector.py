"""A sink that keeps the raw material of metadata, in bounded memory, and judges none of it."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import copy, starts_with
from streamdown.html import attributes, roles, tags, traits, visibility
from streamdown.html.element import Element
from streamdown.metadata import clues
from streamdown.metadata.clues import Clue, Transcript
from streamdown.metadata.jsonld import JsonLdReader
from streamdown.parse.sink import Sink

_LONGEST_VALUE: Final = 2**14
_DECLARED_SIZE: Final = 2**19
_ENTRY_SIZE: Final = 128
_CLUES_OF_A_KIND: Final = 48
_LONGEST_HINT: Final = 512
# Reading where links lead is dear, so it is done only for this many elements after an `h1`.
_NEAR_HEADING: Final = 40

_DECLARES: Final = traits.by_tag({1: "base body html link meta script title"})

# What text is being read for.
_TRANSCRIPT: Final = 0
_NOTHING: Final = 1
_TITLE: Final = 2
_JSON_LD: Final = 3


def _edge(tag: i64) -> i64:
    role = roles.ROLES[tag]
    return clues.BLOCK_EDGE if roles.is_block(role) or role == roles.BREAK else clues.INLINE_EDGE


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

    def __init__(self, meter: Meter) -> None:
        self.head = Declarations()
        self.body = Declarations()
        self.head_done = False
        # Adds what is known from outside the HTML, such as the subject of a mail.
        self.amend: Callable[[Any], Any] | None = None
        self.clues: list[Clue] = []
        self.transcript = Transcript()
        self._meter = meter
        self._json_ld = JsonLdReader(meter)
        self._title = BytesWriter()
        self._room: i64 = _DECLARED_SIZE
        self._clue_counts = [0] * clues.KINDS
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
        if element.sight & visibility.UNSEEN:
            self._unseen_depth = self._depth
            self._reading = _NOTHING
        elif element.sight & visibility.HIDDEN and not self._hidden_depth:
            self._hidden_depth = self._depth
        if _DECLARES[element.tag]:
            self._read_declaration(element)
        may_be_clue = not self._unseen_depth or element.tag == tags.META
        if may_be_clue and not self.transcript.is_full and self._depth > 2:
            self.transcript.edge(_edge(element.tag))
            kind = clues.kind_of(element, self._near_heading > 0)
            if self._hidden_depth and kind != clues.DATE and element.tag != tags.META:
                return  # It has no text to show, and no value for machines either.
            self._near_heading = _NEAR_HEADING if kind == clues.HEADING else self._near_heading - 1
            if kind != clues.NO_CLUE and self._clue_counts[kind] < _CLUES_OF_A_KIND:
                self._open_clue(element, kind)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._reading == _TRANSCRIPT:
            if not self.transcript.is_full and not self._hidden_depth:
                self.transcript.write(data, start, end)
        elif self._reading == _JSON_LD:
            self._json_ld.write(data, start, end)
        elif self._reading == _TITLE:
            copy(self._title, data, start, min(end, start + _LONGEST_VALUE - len(self._title)))

    def reads_text(self) -> bool:
        return self._reading != _NOTHING

    def end(self, tag: i64) -> None:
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

    def hints(self) -> tuple[bytes, bytes, bytes]:
        """The start of the title, of the description and of the JSON-LD, as the page has them."""
        title = description = b""
        for name, value in self.head.entries + self.body.entries:
            if name == b"<title>":
                title = title or value
            elif not description and name.lower().endswith(b"description"):
                description = value
        return title[:_LONGEST_HINT], description[:_LONGEST_HINT], self._json_ld.opening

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
            self._declare(b"<lang>", element.find(b"lang") or element.find(b"xml:lang"))
            self._declare(b"<dir>", element.find(b"dir"))

    def _read_meta(self, element: Element) -> None:
        name = element.find(b"property") or element.find(b"name")
        if not name and not self.head_done:
            name = element.get(attributes.ITEMPROP) or element.find(b"http-equiv")
        if name:
            self._declare(name, element.find(b"content"))

    def _declare(self, name: bytes, value: bytes | None) -> None:
        if value:
            value = value[:_LONGEST_VALUE]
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
