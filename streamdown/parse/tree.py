"""The tree road: walks an lxml tree into the stack machine, without recursion.

A tree has no offsets, so the meter is told those of its shortest serialisation.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import character_end
from streamdown.html.element import Element
from streamdown.html.names import ends_name
from streamdown.html.traits import SKIPS_NEWLINE, TRAITS
from streamdown.html.visibility import Visibility
from streamdown.parse.machine import Machine
from streamdown.parse.parser import CHECKPOINT
from streamdown.parse.sink import Sink

# The elements of these namespaces have no prefix in HTML.
_HTML_NAMESPACES: Final = {
    "http://www.w3.org/1999/xhtml",
    "http://www.w3.org/2000/svg",
    "http://www.w3.org/1998/Math/MathML",
}
_FIXED_PREFIXES: Final = {
    "http://www.w3.org/XML/1998/namespace": "xml",
    "http://www.w3.org/1999/xlink": "xlink",
}
# A tree can hold names that no tag could spell.
_ENDS_NAME: Final = re.compile(r"[ \t\n\f\r/>=]")
_NO_CHILDREN: Final[Iterator[Any]] = iter(())


def walk(
    root: Any,
    sink: Sink,
    visibility: Visibility,
    meter: Meter,
    restored: dict[int, int] | None = None,
) -> Iterator[None]:
    """Send an element, without its tail, or a tree to `sink`, pausing at every checkpoint.

    `restored` maps characters that stand in for others in this tree to those others.
    """
    element = root.getroot() if hasattr(root, "getroot") else root
    walker = _Walker(element, sink, visibility, meter, restored)
    while walker.advance():
        sink.checkpoint()
        yield None


@final
class _Level:
    """An open node: its mark in the stack machine, and its children still to come."""

    def __init__(self, node: Any, mark: i64) -> None:
        self.node: Final = node
        self.mark = mark
        # Most nodes have none, and lxml is slow to make an iterator.
        self.children: Iterator[Any] = iter(node) if len(node) else _NO_CHILDREN


@final
class _Walker:
    def __init__(
        self,
        root: Any,
        sink: Sink,
        visibility: Visibility,
        meter: Meter,
        restored: dict[int, int] | None,
    ) -> None:
        self._restored: Final = restored
        self._machine: Final = Machine(sink, visibility, meter)
        self._meter: Final = meter
        self._element: Final = Element()
        self._levels: list[_Level] = []
        self._text = b""
        self._text_sent: i64 = 0
        self._has_first_newlines = False
        if root is not None and isinstance(root.tag, str):
            # libxml2's HTML parser, whose documents have no XML version, keeps the one in `<pre>`.
            self._has_first_newlines = root.getroottree().docinfo.xml_version is None
            self._enter(root)

    def advance(self) -> bool:
        """Walk on to the next checkpoint; return False if the document has ended instead."""
        stop = self._meter.offset + CHECKPOINT
        while self._meter.offset < stop:
            if self._text_sent < len(self._text):
                self._send_text()
            elif not self._levels:
                self._machine.close()
                return False
            else:
                child = next(self._levels[-1].children, None)
                if child is None:
                    self._leave()
                else:
                    self._enter(child)
        return True

    def _enter(self, node: Any) -> None:
        tag = node.tag
        if isinstance(tag, str):
            source = self._encoded(_source(node, tag))
            self._pass(len(source) + 1)
            self._meter.check_tag(len(source))
            self._element.read(source, 0)
            self._levels.append(_Level(node, self._machine.start_node(self._element)))
            text: str = node.text or ""
            if self._has_first_newlines and TRAITS[self._element.tag] & SKIPS_NEWLINE:
                text = text.removeprefix("\r").removeprefix("\n")
            self._queue(text)
        else:
            # A comment, a processing instruction, or an entity that the parser left unresolved.
            is_entity = tag.__name__ == "Entity"
            self._queue((unescape(node.text) if is_entity else "") + (node.tail or ""))

    def _leave(self) -> None:
        level = self._levels.pop()
        self._machine.end_node(level.mark)
        if self._levels:
            self._queue(level.node.tail)

    def _queue(self, text: str | None) -> None:
        if text:
            self._text = self._encoded(text.replace("\r\n", "\n"))
            self._text_sent = 0

    def _encoded(self, text: str) -> bytes:
        if self._restored is not None and not text.isascii():
            text = text.translate(self._restored)
        return text.encode()

    def _send_text(self) -> None:
        start = self._text_sent
        size: i64 = len(self._text)
        self._text_sent = character_end(self._text, min(start + CHECKPOINT, size), size)
        self._pass(self._text_sent - start)
        self._machine.text(self._text, start, self._text_sent)

    def _pass(self, size: i64) -> None:
        self._meter.token_offset = self._meter.offset
        self._meter.offset += size


def _source(node: Any, tag: str) -> str:
    """The node's start tag from its name on, which is the form that an `Element` reads."""
    if tag.startswith("{"):
        namespace, _, tag = tag[1:].partition("}")
        if node.prefix and namespace not in _HTML_NAMESPACES:
            tag = f"{node.prefix}:{tag}"
    parts = [_spellable(tag)]
    for name, value in node.items():
        parts.append(f'{_spellable(_prefixed(node, name))}="{_escaped(value)}"')
    return " ".join(parts) + ">"


def _spellable(name: str) -> str:
    for i in range(len(name)):
        code: i64 = ord(name[i])
        if code == ord("=") or ends_name(code):
            return _ENDS_NAME.sub("_", name)
    return name


def _escaped(value: str) -> str:
    return value.replace("&", "&amp;").replace('"', "&#34;")


def _prefixed(node: Any, name: str) -> str:
    if not name.startswith("{"):
        return name
    namespace, _, local = name[1:].partition("}")
    prefix = _FIXED_PREFIXES.get(namespace)
    if prefix is None:
        prefix = {uri: each for each, uri in node.nsmap.items() if each}.get(namespace)
    return f"{prefix}:{local}" if prefix else name
