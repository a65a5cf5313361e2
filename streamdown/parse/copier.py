"""Writes a document's body again as HTML, so that it can be a part of another, such as a book."""

from collections.abc import Callable
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import copy, equals, find_either
from streamdown.html import attributes, tags, traits
from streamdown.html.element import Element
from streamdown.html.references import attribute_value, write_quoted
from streamdown.parse.sink import Outlet, Sink

# Given the name and the value of an attribute, its value in the whole.
Rename = Callable[[str, str], str]

# These name a place or a file, as `name` does on an `a`.
_REFERRING: Final = [b"id", b"href", b"src", b"poster", b"data", b"xlink:href"]
_MAY_REFER: Final = (
    1 << attributes.ID | 1 << attributes.HREF | 1 << attributes.SRC | 1 << attributes.OTHER
)
# The words of `epub:type` that have a twin among the roles of DPUB-ARIA.
_ROLES: Final = {b"noteref", b"backlink", b"footnote", b"endnote", b"endnotes", b"pagebreak"}


@final
class Copies(Outlet[str]):
    """Give `sink` the events of a document, and `take` its body as a balanced `div`."""

    def __init__(self, rename: Rename) -> None:
        out = BytesWriter()
        super().__init__(_Copier(out, rename))
        self._out: Final = out

    def take(self) -> str:
        html = self._out.getvalue().decode()
        self._out.truncate(0)
        return html


@final
class _Copier(Sink):
    def __init__(self, out: BytesWriter, rename: Rename) -> None:
        self._out: Final = out
        self._rename = rename
        # The names of the open elements, from the body on.
        self._open: Final[list[bytes]] = []
        self._is_verbatim = False
        # A cover or a plate is as a rule a picture in an SVG, which scales it to the screen.
        self._framed: bytes | None = None

    def start(self, element: Element) -> None:
        tag, out = element.tag, self._out
        if not self._open and tag != tags.BODY:
            return
        name = b"div" if tag == tags.BODY else element.name
        bits = traits.TRAITS[tag]
        out.append(ord("<"))
        out.write(name)
        if element.present & _MAY_REFER:
            self._write_renamed(element)
            self._write_role(element)
            if self._framed is None and name == b"image":
                self._note_framed(element)
        else:
            copy(out, element.data, element.start, element.end)
        out.write(b" />" if bits & traits.VOID else b">\n" if bits & traits.SKIPS_NEWLINE else b">")
        self._open.append(name)
        # Of the elements whose content is text, these two decode references in it.
        is_escaped = tag == tags.TEXTAREA or tag == tags.TITLE
        self._is_verbatim = bits & traits.RAW_TEXT != 0 and not is_escaped

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._is_verbatim:
            copy(self._out, data, start, end)
            return
        while start < end and self._open:
            i = find_either(data, ord("&"), ord("<"), start, end)
            copy(self._out, data, start, i)
            if i < end:
                self._out.write(b"&amp;" if data[i] == ord("&") else b"&lt;")
            start = i + 1

    def end(self, tag: i64) -> None:
        out = self._out
        self._is_verbatim = False
        if not self._open:
            return
        name = self._open.pop()
        if not traits.TRAITS[tag] & traits.VOID:
            out.write(b"</")
            out.write(name)
            out.append(ord(">"))
        if tag == tags.SVG and self._framed is not None:
            out.write(b"<img src=")
            write_quoted(out, self._framed)
            out.append(ord(">"))
            self._framed = None

    def _write_renamed(self, element: Element) -> None:
        data, out = element.data, self._out
        i = element.start
        while i < element.end:
            name_start, name_end, start, end, i = element.attribute_at(i)
            name = _referring_name(element, name_start, name_end)
            out.append(ord(" "))
            if name is None:
                # A bare `alt=` would take what is written next for its value.
                copy(out, data, name_start, name_end if start == end else i)
            else:
                out.write(name)
                out.append(ord("="))
                write_quoted(out, self._renamed(name, attribute_value(data, start, end)))

    def _write_role(self, element: Element) -> None:
        types = None if element.has(attributes.ROLE) else element.find(b"epub:type")
        if types is not None and (roles := [word for word in types.split() if word in _ROLES]):
            self._out.write(b' role="doc-%b"' % roles[0])

    def _note_framed(self, element: Element) -> None:
        name = b"xlink:href" if element.find(b"xlink:href") is not None else b"href"
        url = element.find(name)
        self._framed = b"" if url is None else self._renamed(name, url)

    def _renamed(self, name: bytes, value: bytes) -> bytes:
        return self._rename(name.decode(), value.decode()).encode()


def _referring_name(element: Element, start: i64, end: i64) -> bytes | None:
    for name in _REFERRING:
        if equals(element.data, start, end, name):
            return name
    return b"name" if element.tag == tags.A and equals(element.data, start, end, b"name") else None
