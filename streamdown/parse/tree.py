"""The tree road: walks an lxml tree into the stack machine, without recursion.

A tree has no offsets, so the meter is told those of its shortest serialisation.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import character_end, find
from streamdown.html.element import Element
from streamdown.html.names import name_end
from streamdown.html.references import write_quoted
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
_ENDS_NAME: Final = re.compile(rb"[ \t\n\f\r/>=]")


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
        self._source: Final = BytesWriter()
        # The open nodes, and their marks in the stack machine.
        self._open: Final[list[Any]] = []
        self._marks: Final[list[int]] = []
        # One iterator serves for the whole tree, since lxml is slow to make one.
        self._nodes: Iterator[Any] = iter(())
        self._next: Any = None
        self._parent_of_next: Any = None
        self._text = b""
        self._text_sent: i64 = 0
        self._has_first_newlines = False
        if root is not None and isinstance(root.tag, str):
            # libxml2's HTML parser, whose documents have no XML version, keeps the one in `<pre>`.
            self._has_first_newlines = root.getroottree().docinfo.xml_version is None
            self._nodes = root.iter()
            self._enter(next(self._nodes))

    def advance(self) -> bool:
        """Walk on to the next checkpoint; return False if the document has ended instead."""
        stop = self._meter.offset + CHECKPOINT
        while self._meter.offset < stop:
            if self._text_sent < len(self._text):
                self._send_text()
            elif not self._open:
                self._machine.close()
                return False
            elif self._parent_of_next is self._open[-1]:
                self._enter(self._next)
            else:
                self._leave()
        return True

    def _enter(self, node: Any) -> None:
        self._next = next(self._nodes, None)
        self._parent_of_next = None if self._next is None else self._next.getparent()
        tag = node.tag
        if not isinstance(tag, str):
            # A comment, a processing instruction, or an entity that the parser left unresolved.
            is_entity = tag.__name__ == "Entity"
            self._queue((unescape(node.text) if is_entity else "") + (node.tail or ""))
            return
        source = self._start_tag(node, tag)
        self._pass(len(source) + 1)
        self._meter.check_tag(len(source))
        self._element.read(source, 0)
        self._marks.append(self._machine.start_node(self._element))
        self._open.append(node)
        text: str | None = node.text
        if self._has_first_newlines and TRAITS[self._element.tag] & SKIPS_NEWLINE and text:
            text = text.removeprefix("\r").removeprefix("\n")
        self._queue(text)

    def _leave(self) -> None:
        node = self._open.pop()
        self._machine.end_node(self._marks.pop())
        if self._open:
            self._queue(node.tail)

    def _start_tag(self, node: Any, tag: str) -> bytes:
        """The node's start tag from its name on, which is the form that an `Element` reads."""
        out = self._source
        out.truncate(0)
        out.write(self._name(_tag_name(node, tag) if _has_namespace(tag) else tag))
        attributes: list[tuple[str, str]] = node.items()
        for name, value in attributes:
            out.append(ord(" "))
            out.write(self._name(_attribute_name(node, name) if _has_namespace(name) else name))
            out.append(ord("="))
            write_quoted(out, self._encoded(value))
        out.append(ord(">"))
        return out.getvalue()

    def _name(self, name: str) -> bytes:
        data = self._encoded(name)
        return data if name_end(data, 0, ord("=")) == len(data) else _ENDS_NAME.sub(b"_", data)

    def _queue(self, text: str | None) -> None:
        if text is not None:
            data = self._encoded(text)
            has_return = find(data, ord("\r"), 0) < len(data)
            self._text = data.replace(b"\r\n", b"\n") if has_return else data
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


def _has_namespace(name: str) -> bool:
    """lxml spells such a name as `{namespace}local`."""
    return len(name) > 0 and ord(name[0]) == ord("{")


def _tag_name(node: Any, tag: str) -> str:
    namespace, _, local = tag[1:].partition("}")
    return f"{node.prefix}:{local}" if node.prefix and namespace not in _HTML_NAMESPACES else local


def _attribute_name(node: Any, name: str) -> str:
    namespace, _, local = name[1:].partition("}")
    prefix = _FIXED_PREFIXES.get(namespace)
    if prefix is None:
        prefix = {uri: each for each, uri in node.nsmap.items() if each}.get(namespace)
    return f"{prefix}:{local}" if prefix else name
