"""Reads the responses of HTTP clients as they arrive, without importing any client.

A body is taken raw whenever we can undo its compression. A connection that is cut short raises the
client's own error if it has one, and a body that has been read and not kept is a `ValueError`.
"""

import re
import sys
from collections.abc import AsyncIterable, AsyncIterator, Callable, Container, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from streamdown.errors import InvalidInputError
from streamdown.pipeline.chunks import Chunk
from streamdown.sources import http
from streamdown.sources.body import PIECE_SIZE, Body, Unpacker, is_a

Chunks = TypeVar("Chunks")

_WITHOUT_CONTENT = (204, 205, 304)


def response_body(source: Any) -> Body[Iterable[Chunk]] | None:
    """The body of a response from urllib, urllib3, requests, niquests or httpx, if it is one."""
    if is_a(source, "http.client", "HTTPResponse") or is_a(source, "urllib.response", "addinfourl"):
        return _urllib(source)
    if _is_urllib3(source):
        return urllib3_body(source, _urllib3_url(source), ())
    if is_a(source, "requests", "Response"):
        return _requests(source)
    if is_a(source, "niquests", "Response") and not is_a(source, "niquests", "AsyncResponse"):
        return _niquests(source, source.iter_raw, source.iter_content)
    if is_a(source, "httpx", "Response"):
        return _httpx(source, "SyncByteStream", source.iter_raw, source.iter_bytes)
    return None


def async_response_body(source: Any) -> Body[AsyncIterable[Chunk]] | None:
    """The body of a response from httpx, aiohttp or niquests, if `source` is one."""
    if is_a(source, "httpx", "Response"):
        return _httpx(source, "AsyncByteStream", source.aiter_raw, source.aiter_bytes)
    if is_a(source, "aiohttp", "ClientResponse"):
        return _aiohttp(source)
    if is_a(source, "niquests", "Response"):
        raw, decoded = (partial(_awaited, each) for each in (source.iter_raw, source.iter_content))
        # Even an async session gives a plain response, unless it is asked to stream.
        if is_a(source, "niquests", "AsyncResponse") or source._content is not False:
            return _niquests(source, raw, decoded)
    return None


def _body(
    chunks: Chunks, response: Any, url: object, sent: Container[str], *, is_raw: bool
) -> Body[Chunks]:
    """`sent` has the names of the request's headers, if the client keeps them."""
    _require_whole_page(response, "Range" in sent)
    return Body(
        chunks,
        http.base_url(str(url or "")),
        http.charset(response.headers),
        partial(http.unpacker_for, _codings(response) if is_raw else ()),
    )


def _sent(response: Any) -> Container[str]:
    return getattr(response.request, "headers", ())


def _status(response: Any) -> int:
    return getattr(response, "status_code", None) or getattr(response, "status", None) or 200


def _require_whole_page(response: Any, has_asked_for_part: bool) -> None:
    status = _status(response)
    if status < 200:
        raise InvalidInputError(
            f"the client stopped at an interim response ({status}), before the page; "
            "fetch it with aiohttp, httpx or the streamdown command, which read on",
            "interim response",
        )
    if status == http.PARTIAL_CONTENT and not has_asked_for_part:
        extent = http.header(response.headers, "Content-Range")
        numbers = re.fullmatch(r"bytes 0-([0-9]{1,18})/([0-9]{1,18})", extent)
        if numbers is None or int(numbers[1]) + 1 != int(numbers[2]):
            raise InvalidInputError(
                "the server sent only a part of the page (206 Partial Content); "
                "fetch it again or, if you asked for a part, pass its bytes",
                "partial response",
            )


def _unless_head_is_cut(response: Any, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """http.client takes a head that is cut short for a whole one, with no length and no body."""
    is_empty = True
    for chunk in chunks:
        is_empty = is_empty and not chunk
        yield chunk
    headers = response.headers
    is_framed = headers.get("Content-Length") or headers.get("Transfer-Encoding") == "chunked"
    if is_empty and not is_framed and _status(response) not in _WITHOUT_CONTENT:
        raise InvalidInputError(
            "the response was cut short before its body; fetch it again", "partial response"
        )


def _require_ended(response: Any, reader: Any) -> None:
    """For a body that the client holds: raise if the decoder of `reader` still waits for more."""
    decoder = getattr(reader, "_decoder", None)
    state: Any = getattr(decoder, "_obj", None) or getattr(decoder, "decompressor", None)
    has_ended = state.is_finished() if hasattr(state, "is_finished") else getattr(state, "eof", 1)
    # urllib3 begins a new gzip member for any text after the first, and notes that in `_state`.
    if has_ended or getattr(decoder, "_state", 0) or response.headers.get("Content-Length") == "0":
        return
    if codings := _codings(response):
        raise http.damaged(codings[-1], "it stops before its end marker")


def _codings(response: Any) -> tuple[str, ...]:
    return http.codings_in(http.header(response.headers, "Content-Encoding"))


def _is_best_read_raw(response: Any) -> bool:
    return all(map(http.can_undo, _codings(response)))


def _already_read() -> ValueError:
    return ValueError("this response is closed or has been read; pass its content, or fetch again")


def _arrivals(response: Any, read: Callable[[], bytes]) -> Iterator[bytes]:
    """Call `read` to the end. A response that its owner has closed would only seem to end."""
    has_ended = False
    while has_ended or not response.closed:
        chunk = read()
        if not chunk:
            return
        has_ended = response.closed
        yield chunk
    raise _already_read()


def _urllib(response: Any) -> Body[Iterable[Chunk]]:
    if response.closed or response.fp is None:
        raise _already_read()
    url = getattr(response, "url", None)
    chunks = _unless_head_is_cut(response, _urllib_chunks(response))
    return _body(chunks, response, url, (), is_raw=True)


def _urllib_chunks(response: Any) -> Iterator[bytes]:
    yield from _arrivals(response, partial(response.read1, PIECE_SIZE))
    # Unlike `read`, `read1` takes a body that is shorter than its Content-Length in silence.
    if missing := getattr(response, "length", None):
        raise sys.modules["http.client"].IncompleteRead(b"", missing)
    # Nor does it always mark the end, without which the connection cannot be used again.
    response.read()


def _is_urllib3(response: object) -> bool:
    # Installing niquests puts a fork in urllib3's place, which only has the second of these.
    return any(is_a(response, "urllib3", name) for name in ("BaseHTTPResponse", "HTTPResponse"))


def urllib3_body(response: Any, url: str | None, sent: Container[str]) -> Body[Iterable[Chunk]]:
    # `data` would read the rest; only this attribute tells whether it has been loaded.
    if response._body is not None:
        _require_ended(response, response)
        is_raw = not response.decode_content
        chunks = iter([response._body])
    elif response.closed:
        raise _already_read()
    else:
        is_raw = bool(_codings(response)) and _is_best_read_raw(response)
        chunks = _arrivals(response, partial(response.read1, PIECE_SIZE, decode_content=not is_raw))
    return _body(_unless_head_is_cut(response, chunks), response, url, sent, is_raw=is_raw)


def _urllib3_url(response: Any) -> str | None:
    """`response.url` is as a rule only a path, and the rest is in the pool that it came from."""
    url: str | None = response.url
    pool = getattr(response, "_pool", None)
    if pool is None or url is None or not url.startswith("/"):
        return url
    host = f"[{pool.host}]" if ":" in pool.host else pool.host
    port = "" if pool.port in (None, pool.ConnectionCls.default_port) else f":{pool.port}"
    return f"{pool.scheme}://{host}{port}{url}"


def _requests(response: Any) -> Body[Iterable[Chunk]]:
    # `iter_content` waits until it has a full chunk, so a body that is still to come is read below.
    if response._content is not False or not _is_urllib3(response.raw):
        chunks = _unless_head_is_cut(response, [response.content or b""])
        _require_ended(response, response.raw)
        return _body(chunks, response, response.url, _sent(response), is_raw=False)
    body = urllib3_body(response.raw, response.url, _sent(response))
    body.chunks = _with_errors_of_requests(body.chunks)
    return body


def _with_errors_of_requests(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Raise what `iter_content` would, since that is what the caller catches."""
    theirs, below = sys.modules["requests.exceptions"], sys.modules["urllib3.exceptions"]
    try:
        yield from chunks
    except below.ProtocolError as error:
        raise theirs.ChunkedEncodingError(error) from error
    except below.DecodeError as error:
        raise theirs.ContentDecodingError(error) from error
    except below.ReadTimeoutError as error:
        raise theirs.ConnectionError(error) from error
    except below.SSLError as error:
        raise theirs.SSLError(error) from error


def _niquests(response: Any, raw: Any, decoded: Any) -> Body[Any]:
    is_loaded = response._content is not False
    if is_loaded:
        _require_ended(response, response.raw)
    elif response._content_consumed or response.raw.closed:
        raise _already_read()
    is_raw = not is_loaded and _is_best_read_raw(response)
    chunks = raw() if is_raw else decoded()
    return _body(chunks, response, response.url, _sent(response), is_raw=is_raw)


async def _awaited(iterate: Callable[[], Any]) -> AsyncIterator[bytes]:
    chunks = iterate()
    if isinstance(chunks, Iterable):
        for chunk in chunks:
            yield chunk
    else:
        async for chunk in await chunks:
            yield chunk


def _httpx(response: Any, kind: str, raw: Any, decoded: Any) -> Body[Any]:
    try:
        url, sent = response.url, _sent(response)
    except RuntimeError:  # A response that was made by hand has no request.
        url, sent = None, ()
    if hasattr(response, "_content"):
        _require_ended(response, response)
        return _body(decoded(), response, url, sent, is_raw=False)
    if response.is_stream_consumed or response.is_closed:
        raise _already_read()
    if not is_a(response.stream, "httpx", kind):
        raise TypeError("use stream() with httpx.Client, and astream() with httpx.AsyncClient")
    is_raw = _is_best_read_raw(response)
    return _body(raw() if is_raw else decoded(), response, url, sent, is_raw=is_raw)


def _aiohttp(response: Any) -> Body[AsyncIterable[Chunk]]:
    content = response.content
    if content.at_eof() and content.total_bytes and response._body is None:
        raise _already_read()
    # This counter runs only if aiohttp decompresses, as it does unless `auto_decompress=False`.
    is_raw = getattr(content, "total_compressed_bytes", 0) is None
    sent = response.request_info.headers
    body = _body(_aiohttp_chunks(response), response, response.url, sent, is_raw=is_raw)
    if not is_raw:
        body.new_unpacker = partial(_InflatedByAiohttp, content)
    return body


class _InflatedByAiohttp(Unpacker):
    """Counts the compressed bytes, which is all that aiohttp shows of them."""

    def __init__(self, content: Any, max_input: int | None) -> None:
        self._content = content
        self._max_input = max_input

    def pieces(self, chunk: Chunk) -> Iterable[str | bytes]:
        self.close()
        return super().pieces(chunk)

    def close(self) -> None:
        http.require_within(self._max_input, getattr(self._content, "total_compressed_bytes", 0))


async def _aiohttp_chunks(response: Any) -> AsyncIterator[bytes]:
    if response._body is not None:
        yield response._body
    else:
        while chunk := await response.content.read(PIECE_SIZE):
            yield chunk
