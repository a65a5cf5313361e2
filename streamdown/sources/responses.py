"""Reads the responses of HTTP clients as they arrive, without importing any client.

A body is taken raw whenever `codings` can undo its compression. A connection that is cut short
raises the client's own error, and a body that has been read and not kept is a `ValueError`.
"""

import sys
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import PIECE_SIZE, Body, is_a
from streamdown.sources.codings import can_undo, codings_in, unpacker_for
from streamdown.sources.headers import base_url, charset

Chunks = TypeVar("Chunks")


def response_body(source: Any) -> Body[Iterable[Chunk]] | None:
    """The body of a response from urllib, urllib3, requests or httpx, if `source` is one."""
    if is_a(source, "http.client", "HTTPResponse") or is_a(source, "urllib.response", "addinfourl"):
        return _urllib(source)
    if is_a(source, "urllib3", "BaseHTTPResponse"):
        return urllib3_body(source, _urllib3_url(source))
    if is_a(source, "requests", "Response"):
        return _requests(source)
    if is_a(source, "httpx", "Response"):
        return _httpx(source, "SyncByteStream", source.iter_raw, source.iter_bytes)
    return None


def async_response_body(source: Any) -> Body[AsyncIterable[Chunk]] | None:
    """The body of a response from httpx or aiohttp, if `source` is one."""
    if is_a(source, "httpx", "Response"):
        return _httpx(source, "AsyncByteStream", source.aiter_raw, source.aiter_bytes)
    if is_a(source, "aiohttp", "ClientResponse"):
        return _aiohttp(source)
    return None


def _body(chunks: Chunks, response: Any, url: object, is_raw: bool) -> Body[Chunks]:
    return Body(
        chunks,
        base_url(str(url or "")),
        charset(response.headers),
        unpacker_for(_codings(response)) if is_raw else None,
    )


def _codings(response: Any) -> tuple[str, ...]:
    return codings_in(response.headers.get("Content-Encoding", ""))


def _is_best_read_raw(response: Any) -> bool:
    return all(map(can_undo, _codings(response)))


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
    return _body(_urllib_chunks(response), response, url, is_raw=True)


def _urllib_chunks(response: Any) -> Iterator[bytes]:
    yield from _arrivals(response, partial(response.read1, PIECE_SIZE))
    # Unlike `read`, `read1` takes a body that is shorter than its Content-Length in silence.
    if missing := getattr(response, "length", None):
        raise sys.modules["http.client"].IncompleteRead(b"", missing)
    # Nor does it always mark the end, without which the connection cannot be used again.
    response.read()


def urllib3_body(response: Any, url: str | None) -> Body[Iterable[Chunk]]:
    # `data` would read the rest; only this attribute tells whether it has been loaded.
    if response._body is not None:
        return _body([response._body], response, url, is_raw=not response.decode_content)
    if response.closed:
        raise _already_read()
    is_raw = bool(_codings(response)) and _is_best_read_raw(response)
    read = partial(response.read1, PIECE_SIZE, decode_content=not is_raw)
    return _body(_arrivals(response, read), response, url, is_raw)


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
    if response._content is not False or not is_a(response.raw, "urllib3", "BaseHTTPResponse"):
        return _body([response.content or b""], response, response.url, is_raw=False)
    body = urllib3_body(response.raw, response.url)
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


def _httpx(response: Any, kind: str, raw: Any, decoded: Any) -> Body[Any]:
    try:
        url = response.url
    except RuntimeError:  # A response that was made by hand has no request.
        url = None
    if hasattr(response, "_content"):
        return _body(decoded(), response, url, is_raw=False)
    if response.is_stream_consumed or response.is_closed:
        raise _already_read()
    if not is_a(response.stream, "httpx", kind):
        raise TypeError("use stream() with httpx.Client, and astream() with httpx.AsyncClient")
    is_raw = _is_best_read_raw(response)
    return _body(raw() if is_raw else decoded(), response, url, is_raw)


def _aiohttp(response: Any) -> Body[AsyncIterable[Chunk]]:
    if response.content.at_eof() and response.content.total_bytes and response._body is None:
        raise _already_read()
    # This counter runs only if aiohttp decompresses, as it does unless `auto_decompress=False`.
    is_raw = getattr(response.content, "total_compressed_bytes", 0) is None
    return _body(_aiohttp_chunks(response), response, response.url, is_raw)


async def _aiohttp_chunks(response: Any) -> AsyncIterator[bytes]:
    if response._body is not None:
        yield response._body
    else:
        while chunk := await response.content.read(PIECE_SIZE):
            yield chunk
