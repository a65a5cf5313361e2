"""EPUB 2 and 3: the chapters of the spine, one after another, as one page.

Each chapter is parsed by itself, so that its encoding and its unclosed tags stay its own, and is
written again with its ids and links made good for the whole book.
"""

import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from html import escape
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import attrs

from streamdown.errors import InvalidInputError
from streamdown.flow.urls import Base
from streamdown.options import Options, options_from
from streamdown.parse.copier import Copies
from streamdown.pipeline import outlets
from streamdown.pipeline.chunks import Chunk
from streamdown.pipeline.guard import Pipeline
from streamdown.sources import http
from streamdown.sources.body import PIECE_SIZE, Body, Composed, one_line

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata

# The package file is parsed as a tree. This has room for tens of thousands of chapters.
_LARGEST_PACKAGE = 2**23
# Text deflates by less than 20 times, a bomb by 1,000. A small book may do as it likes.
_MOST_INFLATION = 200
_SMALL_BOOK = 2**24
# Past this many ids, each new one gets its chapter's number, so that memory stays flat.
_MOST_IDS = 50_000
_LONGEST_ID = 200


def book_body(file: IO[bytes]) -> Body[Iterable[Chunk]]:
    """The book in a seekable file."""
    book = _Book(file)
    body = Composed(book.html)
    body.amend_metadata = partial(_with_facts, _facts(book.package))
    body.pictures = {name: partial(book.read, name) for name in book.archive.namelist()}
    return body


def _unreadable(cause: str) -> InvalidInputError:
    return InvalidInputError(f"the EPUB {cause}", "EPUB")


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise _unreadable(f"is damaged or cut short ({error}); get it again") from error


class _Book:
    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, os.SEEK_END)
        with _unzipping():
            self.archive = zipfile.ZipFile(file)
        inflated = sum(member.file_size for member in self.archive.infolist())
        if inflated > max(_SMALL_BOOK, _MOST_INFLATION * size):
            raise _unreadable(
                f"would inflate over {_MOST_INFLATION} times, as a zip bomb does; "
                "if you trust it, unpack it and convert its chapters"
            )
        rootfile = self._xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
        path = "" if rootfile is None else unquote(rootfile.attrib["full-path"])
        self.package = self._xml(path)
        self._spine = _spine(self.package, path)
        self._numbers = {name: number for number, name in enumerate(self._spine, 1)}
        # The chapter that has each id as it is: the first to use it, or to be linked to by it.
        self._owners: dict[str, str] = {}
        self._require_readable()

    def read(self, name: str) -> Iterator[bytes]:
        with _unzipping(), self.archive.open(self._member(name)) as member:
            yield from iter(partial(member.read, PIECE_SIZE), b"")

    def html(self, options: Options) -> Iterator[str]:
        size = sum(self._member(name).file_size for name in self._spine)
        http.require_within(options.limits.max_input, size)
        for name, media_type in self._spine.items():
            yield f'<div id="{escape(self._id(name, ""))}">'
            if media_type.startswith("image/") and media_type != "image/svg+xml":
                yield f'<img src="{quote(name)}">'
            else:
                yield from self._chapter(name, options)
            yield "</div>"

    def _member(self, name: str) -> zipfile.ZipInfo:
        try:
            member = self.archive.getinfo(name)
        except KeyError:
            raise _unreadable(f"lacks its file {name!r}; get it again") from None
        if member.header_offset < 0:
            raise _unreadable("has a damaged index; get it again")
        if member.flag_bits & 1:  # The zip format's mark of a password.
            raise _unreadable("is encrypted with a password; get a copy without one")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _unreadable("uses a compression that the format forbids; zip it again")
        return member

    def _xml(self, name: str) -> ElementTree.Element:
        if self._member(name).file_size > _LARGEST_PACKAGE:
            raise _unreadable(f"has over 8 MiB in {name!r}; unpack it and convert its chapters")
        try:
            return ElementTree.fromstring(b"".join(self.read(name)).lstrip())
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise _unreadable(f"has malformed XML in {name!r} ({error}); get it again") from error

    def _require_readable(self) -> None:
        if not self._spine:
            raise _unreadable("has no chapters in its spine; get it again")
        if "META-INF/encryption.xml" in self.archive.namelist():
            # Books without DRM list their obfuscated fonts here.
            listed = self._xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            if any(unquote(each.get("URI", "")).lstrip("/") in self._spine for each in listed):
                raise _unreadable("is encrypted (DRM); get a copy without it from its seller")

    def _chapter(self, name: str, options: Options) -> Iterator[str]:
        names = ("encoding", "transport_encoding", "errors", "limits")
        reading = options_from({name: getattr(options, name) for name in names})
        pipeline: Pipeline[str] = Pipeline(reading, lambda *_: Copies(partial(self._renamed, name)))
        for number, chunk in enumerate(self.read(name)):
            # A chapter is XML even if it does not say so, and there `<a id="x"/>` is empty.
            if not number and chunk.lstrip().startswith(b"<") and b"<?xml" not in chunk[:64]:
                chunk = chunk if b"\0" in chunk[:4] else b'<?xml version="1.0"?>' + chunk
            yield pipeline.feed(chunk)
        yield pipeline.close()

    def _renamed(self, chapter: str, attribute: str, value: str) -> str:
        if attribute in ("id", "name"):
            return self._id(chapter, value)
        return self._address(chapter, value, attribute == "href")

    def _address(self, chapter: str, url: str, is_link: bool) -> str:
        """A link to a chapter becomes a fragment; another file is named from the book's root."""
        if url.startswith("//") or ":" in url.partition("#")[0].partition("/")[0]:
            return url
        path, _, fragment = url.strip().partition("#")
        path = _joined(chapter, path)
        if is_link and unquote(path) in self._spine:
            return "#" + quote(self._id(unquote(path), unquote(fragment)), ":")
        return path

    def _id(self, chapter: str, identifier: str) -> str:
        """The name in the whole book of an id of a chapter or, for `""`, of the chapter."""
        identifier = identifier or PurePosixPath(chapter).name
        if len(self._owners) < _MOST_IDS and len(identifier) <= _LONGEST_ID:
            self._owners.setdefault(identifier, chapter)
        is_owner = self._owners.get(identifier) == chapter
        # A suffix, since footnotes are known by how their ids begin. No XML id has a tilde.
        return identifier if is_owner else f"{identifier}~{self._numbers[chapter]}"


# The links of a chapter lead to a few files, again and again.
@lru_cache(maxsize=64)
def _joined(name: str, url: str) -> str:
    """`url`, as it stands in the member `name`, from the root of the archive."""
    return Base(b"/" + quote(name).encode()).join(url.strip().encode()).decode().lstrip("/")


def _spine(package: ElementTree.Element, path: str) -> dict[str, str]:
    """The name and media type of each chapter, in reading order."""
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = {}
    for reference in package.iterfind("{*}spine/{*}itemref"):
        item = items.get(reference.get("idref"))
        if item is None:
            raise _unreadable(f"lacks its chapter {reference.get('idref')!r}; get it again")
        if item.get("media-type") not in http.HTML_TYPES and "fallback" in item.attrib:
            item = items.get(item.get("fallback"), item)
        spine[unquote(_joined(path, item.get("href", "")))] = item.get("media-type", "")
    return spine


def _facts(package: ElementTree.Element) -> dict[str, object]:
    """The book's Dublin Core, by the fields of `Metadata`."""

    def texts(pattern: str) -> list[str]:
        found = package.iterfind("{*}metadata//{*}" + pattern)
        return [text for each in found if (text := one_line(each.text or ""))]

    def first(*patterns: str) -> str:
        return next((text for pattern in patterns for text in texts(pattern)), "")

    # EPUB 2 may give a date for each event in the book's life.
    dated = "date[@{http://www.idpf.org/2007/opf}event='%s']"
    # Calibre writes the year 101 for an unknown date, and its descriptions in HTML.
    published, description = first(dated % "publication", "date"), first("description")
    return {
        "title": first("title"),
        "author": ", ".join(texts("creator")),
        "published": published if re.match(r"[12]\d{3}(-|$)", published) else None,
        "modified": first("meta[@property='dcterms:modified']", dated % "modification"),
        "description": _as_text(description) if description.startswith("<") else description,
        "site_name": first("publisher"),
        "language": first("language"),
        "keywords": tuple(texts("subject")),
    }


def _as_text(html: str) -> str:
    pipeline = outlets.for_markdown({"output": "text"})
    return one_line(pipeline.feed(html) + pipeline.close())


def _with_facts(facts: dict[str, object], metadata: "Metadata") -> "Metadata":
    known = {name: fact for name, fact in facts.items() if fact}
    return attrs.evolve(metadata, **known)  # type: ignore[arg-type]
