"""MIME messages: MHTML and mail (RFC 2045, 2046, 2387 and 2557).

The `email` package would hold a whole message, attachments and all. Here one pass notes where each
part lies in the file, and a part is read only when it is wanted.
"""

import binascii
import email.policy
import email.utils
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from html import escape
from itertools import chain
from typing import IO, TYPE_CHECKING
from urllib.parse import unquote

import attrs

from streamdown.decode.decoder import Decoder
from streamdown.decode.reader import Target
from streamdown.errors import InvalidInputError
from streamdown.flow.urls import Base
from streamdown.options import Options
from streamdown.pipeline.chunks import Chunk
from streamdown.sources import http
from streamdown.sources.body import PIECE_SIZE, Body, Composed, one_line

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata

_FIELD = re.compile(rb"(\w[!-9;-~]*)[ \t]*:")
_KEPT_FIELDS = frozenset(
    "Content-Base Content-Disposition Content-Id Content-Location Content-Transfer-Encoding "
    "Content-Type Date From Snapshot-Content-Location Subject".split()
)
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))
_DASHED_LINE = re.compile(rb"\n(--.*)")
# What follows a delimiter is read again, so this is small beside a picture and a part's overhead.
_SEARCHED = 2**13
_LONGEST_ENCODED_LINE = 76  # By RFC 2045.
# These bound what the list of parts holds. Real messages stay far below them.
_LONGEST_FIELD = 4096
_MOST_PARTS = 10_000
_DEEPEST = 32
# `parseaddr` recurses into nested comments.
_LONGEST_SENDER = 256


class Spool(tempfile.SpooledTemporaryFile[bytes]):
    """A file to seek in. It closes when it is dropped, since pictures may outlast the stream."""

    def __init__(self) -> None:
        super().__init__(max_size=2**20)  # Most mail is smaller, and so never touches the disk.

    def __del__(self) -> None:
        self.close()


def _unreadable(cause: str) -> InvalidInputError:
    return InvalidInputError(f"the message {cause}", "MHTML")


@attrs.define
class _Part:
    """A message or a part of one. Its content is in `file`, from `start` to `end`."""

    file: IO[bytes]
    fields: dict[str, str]
    start: int
    end: int = 0
    is_cut: bool = False
    children: "list[_Part]" = attrs.Factory(list)

    @property
    def media_type(self) -> str:
        return http.media_type(self.fields) or "text/plain"

    @property
    def transfer_encoding(self) -> str:
        return self.fields.get("Content-Transfer-Encoding", "").lower()

    def parameter(self, name: str) -> str:
        pattern = rf'(?i)[;\s]{name}\s*=\s*(?:"([^"]*)"|([^\s;]*))'
        match = re.search(pattern, self.fields.get("Content-Type", ""))
        return match[1] or match[2] or "" if match else ""

    def address(self, base: str) -> str:
        """Its Content-Location, if it has one, resolved."""
        for name in ("Snapshot-Content-Location", "Content-Base", "Content-Location"):
            if location := self.fields.get(name):
                base = Base(base.encode()).join(location.encode()).decode()
        return base

    def descendants(self) -> "Iterator[_Part]":
        for child in self.children:
            yield child
            yield from child.descendants()

    def content(self) -> Iterator[bytes]:
        decode = {"base64": _from_base64, "quoted-printable": _from_quoted_printable}
        yield from decode.get(self.transfer_encoding, iter)(self._stored())
        if self.is_cut:
            raise _unreadable("is cut short; get it again")

    def _stored(self) -> Iterator[bytes]:
        for position in range(self.start, self.end, PIECE_SIZE):
            # A picture may have been read in the meantime.
            self.file.seek(position)
            yield self.file.read(min(PIECE_SIZE, self.end - position))


class _Scanner:
    """Reads a message once, for its tree of parts."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._parts = 0
        # The delimiters of the open multiparts, and the one that ended the last content.
        self._open: list[bytes] = []
        self._delimiter = b""

    def message(self) -> _Part:
        self._file.seek(0)
        # Editors add a byte-order mark, and a message that was cut from an mbox keeps its envelope.
        opening = re.match(rb"(?:\xef\xbb\xbf)?\s*(?:From .*\n)?", self._file.read(PIECE_SIZE))
        self._file.seek(opening.end() if opening else 0)
        return self._part(0)

    def _part(self, depth: int) -> _Part:
        self._parts += 1
        if self._parts > _MOST_PARTS or depth > _DEEPEST:
            raise _unreadable(
                f"has over {_MOST_PARTS:,} parts, or over {_DEEPEST} inside one another; "
                "save its page as HTML"
            )
        part = _Part(self._file, self._fields(), self._file.tell())
        is_plainly_stored = part.transfer_encoding in ("", "7bit", "8bit", "binary")
        if part.media_type == "message/rfc822" and is_plainly_stored:
            part.children.append(self._part(depth + 1))
        elif part.media_type.startswith("multipart/") and part.parameter("boundary"):
            delimiter = b"--" + part.parameter("boundary").rstrip().encode()
            self._open.append(delimiter)
            self._skip_content()
            while self._delimiter == delimiter:
                part.children.append(self._part(depth + 1))
            self._open.pop()
            if self._delimiter == delimiter + b"--":
                self._skip_content()
        else:
            part.end = self._skip_content()
            part.is_cut = bool(self._open) and not self._delimiter
        return part

    def _fields(self) -> dict[str, str]:
        fields: dict[str, bytes] = {}
        name, begins_line = "", True
        while (line := self._file.readline(PIECE_SIZE)).strip(b"\r\n") or (
            line and not begins_line
        ):
            value = line.rstrip(b"\r\n")
            if begins_line and line[0] not in b" \t":
                field = _FIELD.match(line)
                if field is None or self._is_delimiter(line):
                    self._file.seek(self._file.tell() - len(line))
                    break
                name, value = field[1].decode().title(), value[field.end() :]
                name = name if name in _KEPT_FIELDS and name not in fields else ""
            elif name.endswith("Location"):
                value = value.strip()  # A long address may be folded anywhere.
            if name:
                fields[name] = (fields.get(name, b"") + value)[:_LONGEST_FIELD]
            begins_line = line.endswith(b"\n")
        if not line and fields and not self._open:
            raise _unreadable("is cut short in its header, or its lines end in CR; get it again")
        return {name: value.decode(errors="replace").strip() for name, value in fields.items()}

    def _skip_content(self) -> int:
        """Read through the next delimiter, and return where the content before it ends."""
        file = self._file
        self._delimiter = b""
        if not self._open:
            return file.seek(0, os.SEEK_END)
        # Each piece is searched together with the two bytes before it, which may end a line.
        data = b" \n"
        while piece := file.read(_SEARCHED):
            data = data[-2:] + piece + file.readline(PIECE_SIZE)
            for found in _DASHED_LINE.finditer(data, 1):
                if self._is_delimiter(line := found[1]):
                    self._delimiter = line.rstrip()
                    start = file.tell() - len(data)
                    file.seek(start + min(found.end() + 1, len(data)))
                    # The line break before a delimiter belongs to it.
                    return start + found.start() - data.endswith(b"\r", 0, found.start())
        return file.tell()

    def _is_delimiter(self, line: bytes) -> bool:
        return line.rstrip() in self._open or line.rstrip().removesuffix(b"--") in self._open


def _from_base64(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chain(chunks, [b"="]):
        *padded, rest = (rest + chunk.translate(None, _NOT_BASE64)).split(b"=")
        whole = len(rest) - len(rest) % 4
        try:
            yield b"".join([binascii.a2b_base64(run + b"==") for run in (*padded, rest[:whole])])
        except binascii.Error as error:
            raise _unreadable("has Base64 that is damaged or cut short; get it again") from error
        rest = rest[whole:]


def _from_quoted_printable(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chain(chunks, [b""]):
        # A relay may pad a line with spaces, even after the `=` that joins it to the next.
        data = re.sub(rb"=[ \t]++(?=\r?\n)", b"=", rest + chunk)
        cut = data.rfind(b"=", -_LONGEST_ENCODED_LINE) if chunk else -1
        data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
        yield binascii.a2b_qp(data)


def message_body(file: IO[bytes]) -> Body[Iterable[Chunk]]:
    """What a reader is shown of the message in a seekable file."""
    message = _Scanner(file).message()
    body: Body[Iterable[Chunk]]
    if not message.fields:  # Plain HTML, under a name that says otherwise.
        return Body(attrs.evolve(message, start=0).content())
    shown = _shown(message)
    if not shown:
        raise _unreadable("has no HTML or plain text; decrypt it, or take out its attachments")
    base = message.address("")
    address = shown[0].address(base)
    if len(shown) == 1 and shown[0].media_type in http.HTML_TYPES:
        chunks = _with_own_links(shown[0].content(), address) if address else shown[0].content()
        body = Body(chunks, charset=http.charset(shown[0].fields))
    else:
        body = Composed(partial(_joined, shown))
    body.url = http.base_url(address) if "://" in address else None
    body.amend_metadata = partial(_with_fields, message.fields)
    for part in message.descendants():
        if not part.children and not part.is_cut and not part.media_type.startswith("text/"):
            if identifier := part.fields.get("Content-Id"):
                body.pictures[f"cid:{unquote(identifier.strip('<>'))}"] = part.content
            if "Content-Location" in part.fields:
                body.pictures[unquote(part.address(base or address))] = part.content
    return body


def _shown(part: _Part) -> list[_Part]:
    """The parts with the text that a mail reader shows."""
    media_type, children = part.media_type, part.children
    if not children:
        return [part] if media_type == "text/plain" or media_type in http.HTML_TYPES else []
    if media_type == "multipart/related":
        root = part.parameter("start").strip("<>")
        named = [each for each in children if each.fields.get("Content-Id") == f"<{root}>"]
        return next(filter(None, map(_shown, named + children)), [])
    if media_type == "multipart/alternative":
        # The last is the sender's best.
        versions = [shown for shown in map(_shown, reversed(children)) if shown]
        return max(versions, key=_has_html, default=[])
    inline = [each for each in children if not _is_attachment(each)]
    return [shown for each in inline for shown in _shown(each)]


def _has_html(parts: list[_Part]) -> bool:
    return any(part.media_type in http.HTML_TYPES and part.end > part.start for part in parts)


def _is_attachment(part: _Part) -> bool:
    return part.fields.get("Content-Disposition", "").lower().startswith("attachment")


def _with_own_links(chunks: Iterable[bytes], address: str) -> Iterator[bytes]:
    """Chrome saves `href="#note"` with the page's address before it, which would undo footnotes."""
    saved = b'href="%b#' % address.partition("#")[0].replace("&", "&amp;").encode()
    rest = b""
    for chunk in chunks:
        data = (rest + chunk).replace(saved, b'href="#')
        rest = data[-len(saved) :]
        yield data[: -len(saved)]
    yield rest


def _with_fields(fields: dict[str, str], metadata: "Metadata") -> "Metadata":
    subject = _words(fields.get("Subject", "")) or None
    name, mailbox = email.utils.parseaddr(fields.get("From", "")[:_LONGEST_SENDER])
    # A browser gives its own name and the time of saving, and the page knows its title better.
    if "From" not in fields or "saved by" in fields["From"].lower() or not (name or "@" in mailbox):
        return attrs.evolve(metadata, title=metadata.title or subject)
    date = None
    with suppress(ValueError, OverflowError):
        date = email.utils.parsedate_to_datetime(fields.get("Date", "")).isoformat()
    title = subject or metadata.title
    return attrs.evolve(metadata, title=title, author=_words(name) or mailbox, published=date)


def _words(value: str) -> str:
    """A field's value on one line, with its encoded words (RFC 2047) decoded."""
    with suppress(UnicodeError):  # A word that decodes to half a surrogate pair.
        value = email.policy.default.header_factory("Subject", value)
    return one_line(value)


def _joined(parts: list[_Part], options: Options) -> Iterator[str]:
    """One page of several parts, which may each have another charset, or be plain text."""
    for part in parts:
        text = _text(part, options)
        yield "<div>"
        if part.media_type == "text/plain":
            is_flowed = part.parameter("format").lower() == "flowed"
            text = _as_html(text, is_flowed, part.parameter("delsp").lower() == "yes")
        yield from text
        yield "</div>"


class _Gathered(Target):
    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> None:
        self.pieces.append(data)

    def take(self) -> str:
        pieces, self.pieces = self.pieces, []
        return b"".join(pieces).decode()


def _text(part: _Part, options: Options) -> Iterator[str]:
    label = options.transport_encoding or http.charset(part.fields)
    target = _Gathered()
    decoder = Decoder(target, options.encoding, label, options.errors == "replace", None)
    if label is None or not label.startswith(("utf-16", "utf-32")):
        # Or a text that begins by quoting another message's header would be refused as one.
        decoder.feed(b"\n")
    for chunk in part.content():
        decoder.feed(chunk)
        yield target.take()
    decoder.close()
    yield target.take()


def _as_html(text: Iterable[str], is_flowed: bool, drops_spaces: bool) -> Iterator[str]:
    """Plain text with its paragraphs, lines and quotations. Flowed lines (RFC 3676) are joined."""
    depth, rest, is_mid_line = 0, "", False
    for piece in chain(text, ["\n"]):
        *lines, rest = (rest + piece).split("\n")
        html = []
        for line in lines:
            line = line.rstrip("\r")
            marks = "" if is_mid_line else line[: len(line) - len(line.lstrip("> "))]
            before, depth = depth, depth if is_mid_line else min(marks.count(">"), _DEEPEST)
            html += ["<blockquote>" * (depth - before), "</blockquote>" * (before - depth)]
            words = escape(line[len(marks) :], quote=False)
            if not words.strip() and not is_mid_line:
                html.append("<p>")
            elif is_flowed and line.endswith(" ") and line != "-- ":
                html.append(words[:-1] if drops_spaces else words)
            else:
                html.append(f"{words}<br>")
            is_mid_line = False
        if len(rest) > PIECE_SIZE:
            html.append(escape(rest, quote=False))
            rest, is_mid_line = "", True
        yield "".join(html)
    yield "</blockquote>" * depth
