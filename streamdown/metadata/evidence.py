"""What the collector kept, as clean text that can be looked up."""

# Not compiled: it runs only when metadata is read.

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any, NamedTuple

from streamdown.metadata.collector import BLOCK_EDGE, INLINE_EDGE, LONGEST_VALUE, MetadataCollector

BLOCK = chr(BLOCK_EDGE)
INLINE = chr(INLINE_EDGE)
_LONGEST_SHOWN = 1000  # A title, a name or a date is at the start of its element.
_MOST_NODES = 200  # Those that describe the page come before any long listing.
MOST_VALUES = 50  # Of one property, such as the authors.
_MOST_NAMES = 4  # One `property` attribute may list several.
# How many bytes of text around the headline can be its byline.
_BEFORE, _AFTER = 150, 700
_INVISIBLE = re.compile(r"[\x00\x02-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff]")
_REFERENCE = re.compile(r"&#?\w{1,32};")
_ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Recipe|Review$|Question|HowTo$|Episode")
_PAGE_TYPE = re.compile(r"Page$")

Node = dict[str, Any]


def clean(text: str) -> str:
    """One line, without marks of tags or invisible characters."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text).replace(BLOCK, " ")
    return " ".join(text.split())


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _listed(value: object) -> list[Any]:
    return value[:MOST_VALUES] if isinstance(value, list) else [value]


def _decoded(data: bytes) -> str:
    return data.decode(errors="ignore")  # A cap may have cut the last character.


class Shown(NamedTuple):
    """An element of the body. Its `text` keeps the marks of tags; offsets are the transcript's."""

    label: str
    value: str
    text: str
    start: int
    end: int


class Evidence:
    """The declarations of a page, and unless `head_only`, what its body shows."""

    def __init__(self, collector: MetadataCollector, head_only: bool) -> None:
        parts = [collector.head] if head_only else [collector.head, collector.body]
        self.entries: dict[str, list[str]] = {}
        for part in parts:
            for name, value in part.entries:
                if text := clean(_decoded(value)):
                    for key in clean(_decoded(name)).lower().split()[:_MOST_NAMES]:
                        self.entries.setdefault(key, []).append(text)
        self.json_ld = [content for part in parts for content in part.json_ld]
        self._nodes = list(islice(_nodes(self.json_ld), _MOST_NODES))
        self._named_nodes = {
            node["@id"]: node
            for node in self._nodes[::-1]
            if isinstance(node.get("@id"), str) and len(node) > 2
        }
        # Any number of nodes may refer to one long text, so each is cleaned only once.
        self._texts: dict[str, str] = {}
        self.articles = self.nodes(_ARTICLE_TYPE)
        self.pages = self.nodes(_PAGE_TYPE)
        self._clues = [] if head_only else collector.clues
        self._transcript = b"" if head_only else collector.transcript.content.getvalue()

    def declared(self, names: str) -> list[str]:
        """The values of the entries with these space-separated names, in that order."""
        return [value for name in names.split() for value in self.entries.get(name, ())]

    def nodes(self, kind: re.Pattern[str]) -> list[Node]:
        """The JSON-LD nodes whose type has this pattern in it."""
        return [
            node
            for node in self._nodes
            if any(
                isinstance(each, str) and kind.search(each) for each in _listed(node.get("@type"))
            )
        ]

    def stated(self, nodes: list[Node], key: str, inner: str = "name") -> list[str]:
        """The texts under `key` in the first node with any; of a node in turn, its `inner`."""
        for node in nodes:
            texts = [text for value in _listed(node.get(key)) if (text := self._text(value, inner))]
            if texts:
                return texts
        return []

    def _text(self, value: object, inner: str) -> str:
        if isinstance(value, dict):
            if inner not in value and isinstance(value.get("@id"), str):
                value = self._named_nodes.get(value["@id"], value)
            value = next(iter(_listed(value.get(inner, value.get("@value")))), None)
        if not isinstance(value, str):
            return ""
        if value not in self._texts:
            # Templates escape it as if it were HTML. In an address `&copy=1` is no reference.
            text = _REFERENCE.sub(lambda found: unescape(found[0]), value[:LONGEST_VALUE])
            self._texts[value] = clean(text)
        return self._texts[value]

    def shown(self, kind: int) -> list[Shown]:
        """The body's elements of one kind of clue."""
        return [
            Shown(
                _decoded(clue.label),
                clean(_decoded(clue.value)),
                self.text(clue.start, min(clue.end, clue.start + _LONGEST_SHOWN)),
                clue.start,
                clue.end,
            )
            for clue in self._clues
            if clue.kind == kind
        ]

    def text(self, start: int, end: int | None) -> str:
        return _decoded(self._transcript[max(start, 0) : end])

    def find(self, text: str) -> Shown | None:
        """The first block of the body that is just this text."""
        wanted = (BLOCK + text + BLOCK).encode(errors="replace")
        start = self._transcript.find(wanted)
        return None if start < 0 else Shown("", "", text, start, start + len(wanted) - 1)


class Surroundings:
    """The body around the headline, where a byline is. Without a headline, its start."""

    def __init__(self, evidence: Evidence, headline: Shown | None) -> None:
        self._evidence = evidence
        self._start, self._end = (headline.start, headline.end) if headline else (0, 0)
        self.texts = [evidence.text(self._end, self._end + _AFTER)]
        if headline:
            self.texts.append(evidence.text(self._start - _BEFORE, self._start))

    def shown(self, kind: int) -> tuple[list[Shown], list[Shown]]:
        """The elements of a kind that are near, and the rest; each list with the nearest first."""
        ranked = sorted(self._evidence.shown(kind), key=self._distance)
        near = sum(self._distance(each) <= _AFTER for each in ranked)
        return ranked[:near], ranked[near:]

    def _distance(self, element: Shown) -> int:
        if element.start >= self._start:
            return element.start - self._end
        return (self._start - element.start) * _AFTER // _BEFORE


def _nodes(value: object) -> Iterator[Node]:
    """The nodes that describe the page itself, rather than something that it lists."""
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item)
    elif isinstance(value, dict):
        yield value
        yield from _nodes(value.get("@graph"))
        if isinstance(value.get("mainEntity"), dict):
            yield from _nodes(value["mainEntity"])
