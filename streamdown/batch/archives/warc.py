"""The pages of a WARC archive (ISO 28500), sound or not.

A record says how long it is. If it was cut short, as when a crawler is killed and started again,
that length runs on into the next record, which may be a request with a cookie. WARC libraries trust
the length. Here a record ends where another begins, unless it proves to hold that one; and so does
a gzip member.

Some crawlers store a decoded body under the original headers, so an encoding is undone only if the
body looks the part. A body that stops early gives what it has, and marks its page as truncated.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, cast

from streamdown.batch.archives.reading import (
    GZIP_MARK,
    LONGEST_READ,
    Damage,
    Fields,
    Item,
    PassedOver,
    Reader,
    Slice,
    compression_of,
    decompressed,
    decompressing,
    peek_head,
    timestamp,
    without_bomb,
    without_password,
)
from streamdown.batch.work import Page
from streamdown.errors import InvalidInputError
from streamdown.sources.body import PIECE_SIZE, Body
from streamdown.sources.http import (
    HTML_TYPES,
    PARTIAL_CONTENT,
    base_url,
    charset,
    codings_in,
    damaged,
    media_type,
    unpacker_for,
    zlib,
)

TRAILER = b"\r\n\r\n"
_VERSION = rb"WARC/[01]\.\d\d?\r?\n"
_START = re.compile(_VERSION)
# Stricter, since it is searched for in content.
_MARK = re.compile(_VERSION + rb"(?i:WARC-|Content-)")
_LONGEST_MARK = len(b"WARC/0.18\r\nContent-")
_BETWEEN_RECORDS = re.compile(rb"[\r\n]*(?:\Z|" + _VERSION + rb")")
_NOT_LINE_END = re.compile(rb"[^\r\n]")
_MEMBER = re.compile(re.escape(GZIP_MARK))
_GZIP = zlib.MAX_WBITS | 16
# Enough for a gzip member's header, its code tables and its first line.
_MEMBER_OPENING = 2048
# What a crash leaves of unwritten blocks. It may join one record's head to the rest of another.
_HOLE = bytes(16)
_CUT = "a record stops before its end"
_HTTP = "application/http"
_STATUS = re.compile(r"\s*HTTP/\S+ +([0-9]{3})", re.IGNORECASE)
_CHUNK_SIZE = re.compile(rb"\s*([0-9A-Fa-f]{1,15})[ \t]*(;.*)?\r?\n")
_LONGEST_SIZE_LINE = 1024
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<[!?A-Za-z]")
# How a browser tells HTML that has no type: the patterns of the MIME Sniffing Standard, 7.1.
_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*<(!--|(!doctype html|html|head|script|iframe|h1|div|font|table|a|style"
    rb"|title|b|body|br|p)[\s>])",
    re.IGNORECASE,
)
# Room for a status line, or for the blanks before a page's first tag.
_GLIMPSE = 512
_LONGEST_REASON = 60


class Record:
    """A record whose head has been read. Once `block` is exhausted, `is_cut` is known."""

    def __init__(self, head: bytes, fields: Fields, length: int, reader: Reader) -> None:
        self.head = head
        self.fields = fields
        self.is_cut = False
        self._reader = reader
        self._end = reader.tell() + length
        self.block = self._chunks()

    def _chunks(self) -> Iterator[bytes]:
        reader = self._reader
        holds_records = False
        while size := min(self._end - reader.tell(), PIECE_SIZE):
            mark = None if holds_records else _search_mark(reader, size + _LONGEST_MARK)
            if mark and mark.start() < size and not (holds_records := self._holds(mark.start())):
                self.is_cut = True
                yield reader.read(mark.start())
                return
            if not (chunk := reader.read(size)):
                self.is_cut = True
                return
            yield chunk

    def _holds(self, distance: int) -> bool:
        """Whether what looks like a record at `distance` is part of this one's content."""
        reader = self._reader
        end = self._end - reader.tell()
        after = reader.peek(2 * _LONGEST_MARK, end)
        if not after.startswith((TRAILER, b"\n\n")) or not _BETWEEN_RECORDS.match(after):
            return False
        # By chance, the end that was found may be that of a later record.
        while distance < end:
            if not _START.match(reader.peek(_LONGEST_MARK, distance)):
                return True
            head = peek_head(reader, distance)
            if (length := Fields(head).length) is None:
                return True
            distance += len(head) + length
            if distance == end:
                return False
            gap = reader.peek(len(TRAILER), distance)
            distance += len(gap) - len(gap.lstrip(b"\r\n"))
        return True


def _search_mark(reader: Reader, size: int) -> re.Match[bytes] | None:
    return _MARK.search(reader.peek(size)) if reader.sees(b"WARC/", size) else None


def skip_to_record(raw: Reader, is_gzip: bool, end: float = math.inf) -> None:
    """Go to where a record seems to begin."""
    if not is_gzip:
        raw.skip_to_match(_MARK, _LONGEST_MARK, end)
        return
    while raw.tell() < end and not _begins_record(raw, 0) and raw.read(1):
        raw.skip_to_match(_MEMBER, len(GZIP_MARK), end)


def records(raw: Reader, is_gzip: bool, end: float) -> Iterator[Record | Damage]:
    """Those that begin before `end`. In gzip, a record begins where its member does."""
    if not is_gzip:
        yield from _plain_records(decompressing(raw), end)
        return
    while (offset := raw.tell()) < end and raw.peek(1):
        for item in _plain_records(Reader(_inflated(raw)), math.inf):
            yield item._replace(offset=offset) if isinstance(item, Damage) else item


def _plain_records(reader: Reader, end: float) -> Iterator[Record | Damage]:
    while True:
        reader.skip_to_match(_NOT_LINE_END, 1, math.inf)
        offset = reader.tell()
        if offset >= end or not reader.peek(1):
            break
        if record := _read_head(reader):
            yield record
            for _ in record.block:
                pass
            if record.is_cut:
                yield Damage(offset, reader.end_error() or _CUT)
        else:
            skip_to_record(reader, False)
            yield Damage(offset, reader.end_error() or "no record begins there")
    if cause := reader.end_error():
        yield Damage(reader.tell(), cause)


def _read_head(reader: Reader) -> Record | None:
    """Read at least a byte, whether a record begins here or not."""
    if not _START.match(reader.peek(_LONGEST_MARK)):
        reader.read(1)
        return None
    head = peek_head(reader)
    # A head that is cut short runs on into the next. An address, too, may end like a version.
    last = max((mark.start() for mark in _MARK.finditer(head)), default=0)
    if last and Fields(head[last:]).get("WARC-Type"):
        reader.read(last)
        return None
    fields = Fields(head)
    reader.read(len(head) or LONGEST_READ)
    length = fields.length
    return None if length is None or _HOLE in head else Record(head, fields, length, reader)


def _inflated(raw: Reader) -> Iterator[bytes]:
    """The content of gzip members, up to the next that begins a record."""
    try:
        yield from _member(raw)
        while raw.peek(1) and not _begins_record(raw, 0):
            yield from _member(raw)
    except zlib.error as error:
        skip_to_record(raw, True)
        raise InvalidInputError(str(error), "gzip") from error


def _member(raw: Reader) -> Iterator[bytes]:
    inflater = zlib.decompressobj(_GZIP)
    start, holds_members = raw.tell(), False
    while not inflater.eof:
        size = PIECE_SIZE if holds_members else _to_next_member(raw, int(raw.tell() == start))
        if not size and (holds_members := _ends_well(inflater.copy(), raw)):
            continue
        if not (data := raw.peek(size)):
            raise zlib.error(_CUT)
        try:
            yield from _pieces(inflater, data)
        finally:
            raw.read(len(data) - len(inflater.unused_data))


def _pieces(inflater: Any, data: bytes) -> Iterator[bytes]:
    while not inflater.eof and (piece := inflater.decompress(data, PIECE_SIZE)):
        yield piece
        data = inflater.unconsumed_tail


def _to_next_member(raw: Reader, least: int) -> int:
    """The distance to a member that begins a record, or a whole piece if there is none so near."""
    marks = _MEMBER.finditer(raw.peek(PIECE_SIZE + len(GZIP_MARK) - 1), least)
    return next((m.start() for m in marks if _begins_record(raw, m.start())), PIECE_SIZE)


def _ends_well(inflater: Any, raw: Reader) -> bool:
    """Whether the rest of the member passes its checksum. Nothing is consumed."""
    distance = 0
    try:
        while not inflater.eof and (data := raw.peek(PIECE_SIZE, distance)):
            distance += len(data)
            for _ in _pieces(inflater, data):
                pass
    except zlib.error:
        return False
    return bool(inflater.eof)


def _begins_record(raw: Reader, distance: int) -> bool:
    return _inflates_to_record(raw.peek(_MEMBER_OPENING, distance))


# Each member is asked about twice: from inside the one before it, and at that one's end.
@lru_cache(maxsize=1)
def _inflates_to_record(opening: bytes) -> bool:
    try:
        first = zlib.decompressobj(_GZIP).decompress(opening, _LONGEST_MARK)
    except zlib.error:
        return False
    return _START.match(first) is not None


def read(part: Slice) -> Iterator[Item]:
    is_gzip = part.file.read(len(GZIP_MARK)) == GZIP_MARK

    def skip(raw: Reader) -> None:
        raw.read(1)
        skip_to_record(raw, is_gzip, part.end)

    return part.read(skip, partial(_items, is_gzip))


def passed_over(record: Record) -> PassedOver | None:
    """Why `record` is no page, if its own head tells."""
    kind, media = _type_of(record), media_type(record.fields)
    if kind not in ("response", "resource"):
        return PassedOver(f"{kind or 'untyped'} record"[-_LONGEST_REASON:])
    if media not in (None, _HTTP, *HTML_TYPES):
        return _other_type(record, media)
    return None


def _items(is_gzip: bool, part: Slice, raw: Reader) -> Iterator[Item]:
    for item in records(raw, is_gzip, part.end):
        yield item if isinstance(item, Damage) else passed_over(item) or _page(item)


def _type_of(record: Record) -> str:
    return (record.fields.get("WARC-Type") or "").lower()


def _other_type(record: Record, media: str | None) -> PassedOver:
    return PassedOver(f"{media or 'untyped'} {_type_of(record)}"[-_LONGEST_REASON:])


def _page(record: Record) -> Page | PassedOver:
    fields, block = record.fields, Reader(record.block)
    headers, status = _http_head(block) or (fields, None)
    # WARC 1.0 put angle brackets around the address, by a slip that wget follows.
    url = without_password((fields.get("WARC-Target-URI") or "").strip("<>"))
    page = Page(
        id=fields.get("WARC-Record-ID") or url or "",
        open=lambda: Body(without_bomb(content(), block.tell), base_url(url), charset(headers)),
        url=url,
        status=status,
        date=timestamp(fields.get("WARC-Date")),
        is_crawled=True,
        truncated=status == PARTIAL_CONTENT
        or any(fields.get(name) is not None for name in ("WARC-Truncated", "WARC-Segment-Number")),
    )
    content: Callable[[], Iterator[bytes]] = partial(_content, page, record, headers, block)
    media = media_type(headers)
    if media in (None, _HTTP):
        media = (fields.get("WARC-Identified-Payload-Type") or "").partition(";")[0].lower()
    if not media:
        sniffed = Reader(content())
        content = sniffed.chunks
        media = HTML_TYPES[0] if _HTML.match(sniffed.peek(_GLIMPSE)) else None
    return page if media in HTML_TYPES else _other_type(record, media)


def _http_head(block: Reader) -> tuple[Fields, int] | None:
    """Read it, and what some crawlers record before it: 100 Continue, 103 Early Hints."""
    found = None
    while status := _STATUS.match(block.peek(_GLIMPSE).decode("latin-1")):
        head = peek_head(block)
        found = Fields(block.read(len(head)) if head else block.read()), int(status[1])
        if not head or found[1] >= 200:
            break
    return found


def _content(page: Page, record: Record, headers: Fields, block: Reader) -> Iterator[bytes]:
    transfer = (headers.get("Transfer-Encoding") or "").lower()
    is_chunked = "chunked" in transfer
    end = block.tell() + (0 if is_chunked else headers.length or 0)
    chunks = _unchunked(page, block) if is_chunked else block.chunks()
    for coding in reversed(codings_in(f"{headers.get('Content-Encoding')},{transfer}")):
        chunks = _decoded(page, coding, Reader(chunks))
    yield from chunks
    block.skip_to(end)
    page.truncated |= block.tell() < end
    for _ in record.block:
        pass
    page.truncated |= record.is_cut


def _unchunked(page: Page, block: Reader) -> Iterator[bytes]:
    if not _CHUNK_SIZE.match(block.peek(_LONGEST_SIZE_LINE)):
        yield from block.chunks()
        return
    while match := _CHUNK_SIZE.fullmatch(block.readline(_LONGEST_SIZE_LINE)):
        if not (size := int(match[1], 16)):
            return
        yield from block.chunks(block.tell() + size)
        block.readline(2)
    page.truncated = True


def _decoded(page: Page, coding: str, body: Reader) -> Iterator[bytes]:
    head = body.peek(16)
    if cause := body.end_error():
        raise damaged(coding, cause)
    has_mark = coding in ("deflate", "br") or compression_of(head) == coding
    if not head or not has_mark or _MARKUP.match(head):
        yield from body.chunks()
        return
    has_output = False
    try:
        for piece in filter(None, _expanded(coding, body)):
            has_output = True
            yield piece
    except InvalidInputError:
        if not has_output:
            raise
        page.truncated = True


def _expanded(coding: str, body: Reader) -> Iterator[bytes]:
    if coding == "br":  # The library undoes Brotli only for a client that has loaded it.
        yield from decompressed(coding, body)
        return
    unpacker = unpacker_for((coding,))
    for chunk in body.chunks():
        yield from cast(Iterable[bytes], unpacker.pieces(chunk))
    unpacker.close()
