"""What the collector kept, as clean text that can be looked up."""

import re
from html import unescape
from typing import Any, Final, final

from librt.strings import StringWriter, isalnum, isspace
from mypy_extensions import i32, i64

from streamdown.base.search import Finder
from streamdown.base.spans import is_space, skip_spaces
from streamdown.metadata.collector import (
    BLOCK_EDGE,
    INLINE_EDGE,
    LONGEST_VALUE,
    Clue,
    MetadataCollector,
)

BLOCK: Final = chr(BLOCK_EDGE)
INLINE: Final = chr(INLINE_EDGE)
MOST_VALUES: Final = 50  # Of one property, such as the authors.
_LONGEST_SHOWN: Final = 1000  # A title, a name or a date is at the start of its element.
_MOST_NODES: Final = 200  # Those that describe the page come before any long listing.
_LONGEST_TYPE: Final = 64  # Its name, after any address of a vocabulary.
_MOST_NAMES: Final = 4  # One `property` attribute may list several.
_MOST_FOUND: Final = 8  # Of a text or a caption in the body. Later ones are about other pages.
# How many bytes of text around the headline can be its byline.
_BEFORE: Final = 150
_AFTER: Final = 700
_REFERENCE: Final = re.compile(r"&#?\w{1,32};")
_LANGUAGE: Final = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{1,8})*+(?![\w-])")
_ARTICLE_TYPE: Final = re.compile(r"Article|Posting|Report|Recipe|Review |Question|HowTo |Episode")

Node = dict[str, Any]


def clean(text: str) -> str:
    """One line, without marks of tags or invisible characters."""
    if _is_clean(text):
        return text
    line = StringWriter()
    is_spaced = False
    for i in range(i64(len(text))):
        code: i32 = ord(text[i])
        if code == BLOCK_EDGE or isspace(code):
            is_spaced = len(line) > 0
        elif not _is_invisible(code):
            if is_spaced:
                line.append(ord(" "))
            line.append(code)
            is_spaced = False
    return line.getvalue()


def _is_clean(text: str) -> bool:
    before: i32 = ord(" ")
    for i in range(i64(len(text))):
        code: i32 = ord(text[i])
        is_odd = not ord(" ") <= code < 0x7F and (isspace(code) or _is_invisible(code))
        if is_odd or before | code == ord(" "):  # Only two spaces give that.
            return False
        before = code
    return before != ord(" ")


def _is_invisible(code: i32) -> bool:
    """Whether it is a control, a soft hyphen or a space without width."""
    return code < 0x20 or 0x7F <= code <= 0x9F or code == 0xAD or code == 0x200B or code == 0xFEFF


def words(text: str) -> list[str]:
    """Its runs of letters, digits and underscores, without case."""
    text = text.casefold()
    found: list[str] = []
    size: i64 = len(text)
    start: i64 = 0
    for i in range(size + 1):
        if i == size or not (isalnum(ord(text[i])) or ord(text[i]) == ord("_")):
            if start < i:
                found.append(text[start:i])
            start = i + 1
    return found


def has_any_of(text: str, ranges: str) -> bool:
    """Whether it has a character beyond ASCII in `ranges`, which are written as in a pattern."""
    for place in range(0, 0 if text.isascii() else len(ranges), 3):
        low, high = ord(ranges[place]), ord(ranges[place + 2])
        if any(low <= ord(text[i]) <= high for i in range(len(text))):
            return True
    return False


def _listed(value: object) -> list[Any]:
    return value[:MOST_VALUES] if isinstance(value, list) else [value]


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "ignore")  # A cap may have cut the last character.


def _types(node: Node) -> str:
    """Each followed by a space."""
    types = _listed(node.get("@type"))
    return "".join([each[-_LONGEST_TYPE:] + " " for each in types if isinstance(each, str)])


@final
class Shown:
    """An element of the body. Its `text` keeps the marks of tags; offsets are the transcript's."""

    def __init__(self, label: str, value: str, text: str, start: i64, end: i64) -> None:
        self.label: Final = label
        self.value: Final = value
        self.text: Final = text
        self.start: Final = start
        self.end: Final = end


@final
class Captions:
    """Words, separated by `|`, that say what the text after them is."""

    def __init__(self, captions: str) -> None:
        self.spellings: Final = tuple(captions.encode().split(b"|"))
        self.finder: Final = Finder(list(self.spellings))


@final
class Evidence:
    """The declarations of a page, and unless `head_only`, what its body shows."""

    def __init__(self, collector: MetadataCollector, head_only: bool) -> None:
        # Few of a page's entries are ever asked for, so their values are left as they came.
        self._entries: Final[dict[str, list[bytes]]] = {}
        self.json_ld: Final[list[object]] = []
        for part in [collector.head] if head_only else [collector.head, collector.body]:
            self.json_ld.extend(part.json_ld)
            for name, value in part.entries:
                keys = clean(_decoded(name)).lower()
                for key in keys.split()[:_MOST_NAMES] if " " in keys else [keys]:
                    self._entries.setdefault(key, []).append(value)
        self.nodes: Final[list[Node]] = []
        _gather_nodes(self.json_ld, self.nodes)
        self._named_nodes: Final[dict[str, Node]] = {}
        self.articles: Final[list[Node]] = []
        self.pages: Final[list[Node]] = []
        self.sites: Final[list[Node]] = []
        for node in self.nodes:
            self._file(node)
        self.main_nodes: Final = self.articles + self.pages
        # Any number of nodes may refer to one long text, so each is cleaned only once.
        self._texts: Final[dict[str, str]] = {}
        self._clues: Final[list[Clue]] = [] if head_only else collector.clues
        self._transcript: Final = b"" if head_only else collector.transcript.content.getvalue()
        self.size: Final[i64] = len(self._transcript)
        self.language = ""
        self.language = self._language()

    def declares(self, name: str) -> bool:
        return name in self._entries

    def declared(self, name: str) -> list[str]:
        """The values of the entries with this name."""
        values = self._entries.get(name)
        if values is None:
            return []
        return [text for value in values if (text := clean(_decoded(value)))]

    def declared_as_any(self, names: list[str]) -> list[str]:
        return [text for name in names if self.declares(name) for text in self.declared(name)]

    def declared_under(self, prefixes: tuple[str, ...]) -> dict[str, str]:
        """The first value of each entry whose name has one of these prefixes."""
        found: dict[str, str] = {}
        for name in self._entries:
            if name.startswith(prefixes) and (values := self.declared(name)):
                found[name] = values[0]
        return found

    def stated(self, nodes: list[Node], key: str, inner: str = "name") -> list[str]:
        """The texts under `key` in the first node with any; of a node in turn, its `inner`."""
        texts: list[str] = []
        for node in nodes:
            if key in node and not texts:
                for value in _listed(node[key]):
                    if text := self._text(self._referent(value, inner), inner):
                        texts.append(text)
        return texts

    def organisations(self) -> list[str]:
        """The names of the publisher, and of the authors that are said not to be people."""
        names = self.stated(self.main_nodes, "publisher")
        for node in self.main_nodes[:_MOST_FOUND]:
            for value in _listed(node.get("author")):
                author = self._referent(value, "name")
                if isinstance(author, dict) and "Organization" in _types(author):
                    names.append(self._text(author, "name"))
        return names

    def shown(self, kind: i64) -> list[Shown]:
        """The body's elements of one kind of clue."""
        return [self._shown(clue) for clue in self._clues if clue.kind == kind]

    def text(self, start: i64, end: i64) -> str:
        return _decoded(self._transcript[max(start, 0) : end])

    def shows(self, text: str) -> bool:
        return text.encode("utf-8", "replace") in self._transcript

    def find(self, text: str) -> Shown | None:
        """The first element of the body that is just this text, a block if there is one."""
        data = self._transcript
        wanted = text.encode("utf-8", "replace")
        inline: Shown | None = None
        end: i64 = 0
        for _ in range(_MOST_FOUND if len(wanted) else 0):
            start: i64 = data.find(wanted, end)
            if start < 0:
                break
            end = start + len(wanted)
            start = _before_spaces(data, start)
            after = skip_spaces(data, end, self.size)
            opening: i64 = data[start - 1] if start else BLOCK_EDGE
            closing: i64 = data[after] if after < self.size else BLOCK_EDGE
            if opening == BLOCK_EDGE and closing == BLOCK_EDGE:
                return Shown("", "", text, start, after)
            if inline is None and _is_edge(opening) and _is_edge(closing):
                inline = Shown("", "", text, start, after)
        return inline

    def captioned(self, captions: Captions, size: i64) -> list[str]:
        """`size` bytes from each of the first elements or sentences that begin with a caption."""
        data = self._transcript
        texts: list[str] = []
        in_elements = in_sentences = i64(0)
        at = captions.finder.find(data, 0, self.size)
        while at < self.size and min(in_elements, in_sentences) < _MOST_FOUND:
            start = _before_spaces(data, at)
            if start and data.startswith(captions.spellings, at):
                if _is_edge(data[start - 1]) and in_elements < _MOST_FOUND:
                    in_elements += 1
                    texts.append(self.text(at, at + size))
                elif data[start - 1] == ord(".") and in_sentences < _MOST_FOUND:
                    in_sentences += 1
                    texts.append(self.text(at, at + size))
            at = captions.finder.find(data, at + 1, self.size)
        return texts

    def _file(self, node: Node) -> None:
        types = _types(node)
        identifier = node.get("@id")
        if isinstance(identifier, str) and len(node) > (2 if types else 1):
            self._named_nodes.setdefault(identifier, node)
        if _ARTICLE_TYPE.search(types):
            self.articles.append(node)
        if "Page " in types:
            self.pages.append(node)
        if "WebSite" in types:
            self.sites.append(node)

    def _language(self) -> str:
        declared = self.declared_as_any(["<lang>", "content-language", "og:locale", "dc.language"])
        for candidate in declared + self.stated(self.main_nodes, "inLanguage"):
            if tag := _LANGUAGE.match(candidate):
                return tag[0].replace("_", "-")
        return ""

    def _referent(self, value: object, inner: str) -> object:
        if isinstance(value, dict) and inner not in value and isinstance(value.get("@id"), str):
            return self._named_nodes.get(value["@id"], value)
        return value

    def _text(self, value: object, inner: str) -> str:
        if not isinstance(value, dict):
            return self._cleaned(value)
        text = self._cleaned(value.get(inner, value.get("@value")))
        if text or inner != "name":
            return text
        given, family = (
            self._cleaned(value.get("givenName")),
            self._cleaned(value.get("familyName")),
        )
        # Chinese, Japanese and Korean names have the family first, and no space.
        is_eastern = given >= "\u3040" and family >= "\u3040"
        return family + given if is_eastern else f"{given} {family}".strip()

    def _cleaned(self, value: object) -> str:
        if isinstance(value, list) and value:
            value = value[0]
        if not isinstance(value, str):
            return ""
        if value not in self._texts:
            text = value[:LONGEST_VALUE]
            if "&" in text:
                # Templates escape it as if it were HTML. In an address `&copy=1` is no reference.
                text = _REFERENCE.sub(lambda found: unescape(found[0]), text)
            self._texts[value] = clean(text)
        return self._texts[value]

    def _shown(self, clue: Clue) -> Shown:
        text = self.text(clue.start, min(clue.end, clue.start + _LONGEST_SHOWN))
        value = clean(_decoded(clue.value)) if len(clue.value) else ""
        return Shown(_decoded(clue.label), value, text, clue.start, clue.end)


@final
class Surroundings:
    """The body around the headline, where a byline is. Without a headline, its start."""

    def __init__(self, evidence: Evidence, headline: Shown | None) -> None:
        self._evidence: Final = evidence
        self._start: i64 = 0 if headline is None else headline.start
        self._end: i64 = 0 if headline is None else headline.end
        # What follows the headline, and what comes before it.
        self.texts: Final = [evidence.text(self._end, self._end + _AFTER)]
        if headline is not None:
            self.texts.append(evidence.text(self._start - _BEFORE, self._start))

    def shown(self, kind: i64) -> tuple[list[Shown], list[Shown]]:
        """The elements of a kind that are near, and the rest; each list with the nearest first."""
        ranked = sorted(self._evidence.shown(kind), key=self._distance)
        near = len([each for each in ranked if self._distance(each) <= _AFTER])
        return ranked[:near], ranked[near:]

    def _distance(self, element: Shown) -> i64:
        if element.start >= self._start:
            return element.start - self._end
        return (self._start - element.start) * _AFTER // _BEFORE


def _is_edge(byte: i64) -> bool:
    return byte == INLINE_EDGE or byte == BLOCK_EDGE


def _before_spaces(data: bytes, i: i64) -> i64:
    while i > 0 and is_space(data[i - 1]):
        i -= 1
    return i


def _gather_nodes(value: object, nodes: list[Node]) -> None:
    """Add those that describe the page itself, rather than something that it lists."""
    if isinstance(value, list):
        for item in value:
            _gather_nodes(item, nodes)
    elif isinstance(value, dict) and len(nodes) < _MOST_NODES:
        nodes.append(value)
        _gather_nodes(value.get("@graph"), nodes)
        if isinstance(value.get("mainEntity"), dict):
            _gather_nodes(value["mainEntity"], nodes)
