"""From a record to a page: the HTTP response inside it, with its encodings undone.

Some crawlers store a decoded body under the original headers, so an encoding is undone only if the
body looks the part. A body that stops early gives what it has, and marks its page as truncated.
"""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, cast

from fastwarc.stream_io import BrotliReader, ZstdReader
from fastwarc.warc import HeaderMap, WarcRecord, WarcRecordType

from streamdown.batch.warc.feed import GZIP_MARK, Feed
from streamdown.batch.warc.records import LONGEST_HEADERS, Block
from streamdown.batch.work import Page
from streamdown.errors import InvalidInputError
from streamdown.sources.body import PIECE_SIZE, Body
from streamdown.sources.http import (
    HTML_TYPES,
    base_url,
    charset,
    codings_in,
    damaged,
    media_type,
    unpacker_for,
)

_CHUNK_SIZE = re.compile(rb"\s*([0-9A-Fa-f]{1,15})[ \t]*(;.*)?\r?\n")
_LONGEST_SIZE_LINE = 1024
# FastWARC drops what a read has decoded if the data stops during that read.
_SHORT_READ = 4096
_MARKS = {"gzip": GZIP_MARK, "zstd": b"\x28\xb5\x2f\xfd"}
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<[!?A-Za-z]")


def is_response(record: WarcRecord) -> bool:
    return record.record_type == WarcRecordType.response and record.is_http


def page_of(record: WarcRecord, block: Block) -> Page | None:
    """The page in a record, if it holds a response of HTML."""
    if not is_response(record):
        return None
    headers = _http_headers(block)
    # Some crawlers record what came before the answer: 100 Continue, 103 Early Hints.
    while 100 <= (headers.status_code or 0) < 200:
        headers = _http_headers(block)
    identified = record.headers.get("WARC-Identified-Payload-Type")
    if (media_type(headers) or identified) not in HTML_TYPES:
        return None
    # WARC 1.0 put angle brackets around the address, by a slip that wget follows.
    url = (record.headers.get("WARC-Target-URI") or "").strip("<>") or None
    body: Body[Iterable[bytes]] = Body((), base_url(url), charset(headers))
    page = Page(
        id=record.record_id or url or "",
        content=body,
        url=url,
        status=headers.status_code,
        truncated="WARC-Truncated" in record.headers,
    )
    body.chunks = _content(page, headers, block)
    return page


def _http_headers(block: Block) -> HeaderMap:
    head = bytearray()
    while line := block.readline(PIECE_SIZE):
        if len(head) < LONGEST_HEADERS:
            head += line
        if line in (b"\r\n", b"\n"):
            break
    headers = HeaderMap()
    with suppress(OSError):
        headers.parse(io.BytesIO(head))
    return headers


def _content(page: Page, headers: HeaderMap, block: Block) -> Iterator[bytes]:
    transfer = (headers.get("Transfer-Encoding") or "").lower()
    chunks: Iterator[bytes] = iter(block.read, b"")
    if "chunked" in transfer:
        chunks = _unchunked(page, block)
    elif length := re.fullmatch("[0-9]{1,18}", headers.get("Content-Length") or ""):
        page.truncated |= int(length[0]) > block.missing
    for coding in reversed(codings_in(f"{headers.get('Content-Encoding')},{transfer}")):
        chunks = _decoded(page, coding, chunks)
    yield from chunks
    while block.read():
        pass
    page.truncated |= block.missing > 0


def _unchunked(page: Page, block: Block) -> Iterator[bytes]:
    line = block.readline(_LONGEST_SIZE_LINE)
    if not _CHUNK_SIZE.fullmatch(line):
        yield line + block.read()
        yield from iter(block.read, b"")
        return
    while match := _CHUNK_SIZE.fullmatch(line):
        if not (left := int(match[1], 16)):
            return
        while left and (data := block.read(min(left, PIECE_SIZE))):
            left -= len(data)
            yield data
        block.readline(2)
        line = block.readline(_LONGEST_SIZE_LINE)
    page.truncated = True


def _decoded(page: Page, coding: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    head = b""
    while len(head) < 16 and (more := next(chunks, b"")):
        head += more
    chunks = chain([head], chunks)
    if not head or not head.startswith(_MARKS.get(coding, b"")) or _MARKUP.match(head):
        yield from chunks
        return
    has_output = False
    try:
        for piece in filter(None, _inflated(coding, chunks)):
            has_output = True
            yield piece
    except InvalidInputError:
        if not has_output:
            raise
        page.truncated = True


def _inflated(coding: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    if coding in ("gzip", "deflate"):
        unpacker = unpacker_for((coding,))
        for chunk in chunks:
            yield from cast(Iterable[bytes], unpacker.pieces(chunk))
        unpacker.close()
        return
    feed = Feed(chunks)
    try:
        reader = (BrotliReader if coding == "br" else ZstdReader)(cast(BinaryIO, feed))
        while piece := reader.read(_SHORT_READ):
            yield piece
    except OSError as error:
        raise damaged(coding, error) from error
    if feed.error is not None:
        raise feed.error
