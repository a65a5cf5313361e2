"""The pages of a WARC archive: its HTTP responses of HTML, with their encodings undone.

Some crawlers store a decoded body under the original headers, so an encoding is undone only if the
body looks the part. A body that stops early gives what it has, and marks its page as truncated.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from streamdown.batch.archives.reading import (
    GZIP_MARK,
    Damage,
    Item,
    PassedOver,
    Reader,
    Slice,
    compression_of,
    decompressed,
    timestamp,
    without_bomb,
    without_password,
)
from streamdown.batch.archives.records import Fields, Record, peek_head, records, skip_to_record
from streamdown.batch.work import Page
from streamdown.errors import InvalidInputError
from streamdown.sources.body import Body
from streamdown.sources.http import (
    HTML_TYPES,
    base_url,
    charset,
    codings_in,
    damaged,
    media_type,
    unpacker_for,
)

_HTTP = "application/http"
_PARTIAL_CONTENT = 206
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
_GLIMPSE = 512
_LONGEST_REASON = 60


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
        truncated=status == _PARTIAL_CONTENT
        or any(fields.get(name) is not None for name in ("WARC-Truncated", "WARC-Segment-Number")),
    )
    content = partial(_content, page, record, headers, block)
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
        for piece in filter(None, _inflated(coding, body)):
            has_output = True
            yield piece
    except InvalidInputError:
        if not has_output:
            raise
        page.truncated = True


def _inflated(coding: str, body: Reader) -> Iterator[bytes]:
    if coding == "br":  # The library undoes Brotli only for a client that has loaded it.
        yield from decompressed(coding, body)
        return
    unpacker = unpacker_for((coding,))
    for chunk in body.chunks():
        yield from cast(Iterable[bytes], unpacker.pieces(chunk))
    unpacker.close()
