"""What the head of an HTTP response says about its body, and undoing its Content-Encoding.

A malformed header says nothing. The clients can decompress too, but urllib does not, httpx inflates
a whole network read at once, and none of them notices a stream that stops before its end.
"""

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from streamdown.errors import InvalidInputError, LimitError
from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import PIECE_SIZE, Unpacker

if TYPE_CHECKING:  # Its own stubs lack `copy`.
    import zlib as zlib
else:
    from zlib_ng import zlib_ng as zlib  # It inflates half again as fast.

HTML_TYPES = ("text/html", "application/xhtml+xml")
PARTIAL_CONTENT = 206
# A media type, a charset, or another parameter's quoted value, which may hold what looks like them.
_CONTENT_TYPE = re.compile(
    r"""(?:^|,)[\s"']*([\w.+-]+/[\w.+-]+)|\bcharset\s*=[\s"']*([\w.:+-]+)|="[^"]*+\"""", re.ASCII
)
_GZIP_MARK = b"\x1f\x8b"
# Each layer multiplies the work that a few bytes can ask for.
_MOST_CODINGS = 2
# RFC 9659 allows Zstandard on the web a window of 8 MiB, which the reader has to hold.
_ZSTD_WINDOW_BITS = 23


def header(headers: Any, name: str) -> str:
    """Every value of a header, joined by commas, as most clients do by themselves."""
    if hasattr(headers, "get_all"):
        return ", ".join(headers.get_all(name) or ())
    if hasattr(headers, "getall"):
        return ", ".join(headers.getall(name, ()))
    return headers.get(name) or ""


def media_type(headers: Any) -> str | None:
    """The type in Content-Type, in lower case."""
    return _content_type(headers)[0]


def charset(headers: Any) -> str | None:
    """The charset that Content-Type states."""
    return _content_type(headers)[1]


def _content_type(headers: Any) -> tuple[str | None, str | None]:
    """As in the Fetch Standard, the last type wins, and keeps the charset of its like before it."""
    media = label = None
    has_own_label = False
    for new_media, new_label in _CONTENT_TYPE.findall(header(headers, "Content-Type").lower()):
        if new_media:
            media, label, has_own_label = new_media, label if new_media == media else None, False
        elif new_label and not has_own_label:
            label, has_own_label = new_label, True
    return media, label


def base_url(url: str | None) -> str | None:
    """`url` without its password and its query, which may be a signature: links would copy them."""
    try:
        parts = urlsplit(url or "")
    except ValueError:  # A malformed host.
        return None
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, query="", fragment="").geturl() or None


def codings_in(value: str) -> tuple[str, ...]:
    """The compressions that a Content-Encoding names. Like browsers, pass over other words."""
    names = (name.strip().removeprefix("x-") for name in value.lower().split(","))
    codings = tuple(name for name in names if name in ("gzip", "deflate", "br", "zstd"))
    if len(codings) > _MOST_CODINGS:
        raise InvalidInputError(
            f"the response is compressed {len(codings)} times over; "
            "ask for it with 'Accept-Encoding: identity'",
            codings[-1],
        )
    return codings


def can_undo(coding: str) -> bool:
    if coding == "br":
        # A client that asks for Brotli has loaded it. Only from 1.2 can its output be bounded.
        brotli = getattr(sys.modules.get("brotli"), "Decompressor", None)
        return hasattr(brotli, "can_accept_more_data")
    return True


def unpacker_for(codings: tuple[str, ...], max_input: int | None = None) -> Unpacker:
    """Undo `codings`, which are in the order that they were applied."""
    unpacker = Unpacker()
    for coding in reversed(codings):
        if not can_undo(coding):
            raise InvalidInputError(
                f"the response is compressed with {coding}, which its client has not undone; "
                "ask for it with 'Accept-Encoding: gzip'",
                coding,
            )
        unpacker = {"br": _Brotli, "zstd": _Zstd}.get(coding, _Zlib)(coding, unpacker, max_input)
    return unpacker


def gzip_file_unpacker(max_input: int | None) -> Unpacker:
    return _GzipFile("gzip", Unpacker(), max_input)


def require_within(max_input: int | None, size: int) -> None:
    """Every layer around the HTML counts as input, since any amount of it can come to nothing."""
    if max_input is not None and size > max_input:
        raise LimitError("max_input", max_input, max_input + 1)


def damaged(coding: str, cause: object) -> InvalidInputError:
    return InvalidInputError(
        f"the {coding} data is damaged or cut short ({cause}); get the document again", coding
    )


class _Decompressor(Unpacker):
    def __init__(self, coding: str, inner: Unpacker, max_input: int | None) -> None:
        self._coding = coding
        self._inner = inner
        self._max_input = max_input
        self._taken = 0
        # The library's decompressor, from the first byte on.
        self._state: Any = None

    def pieces(self, chunk: Chunk) -> Iterator[bytes]:
        for piece in self._inner.pieces(chunk):
            assert not isinstance(piece, str)
            self._taken += len(piece)
            require_within(self._max_input, self._taken)
            yield from self._expand(piece) if piece else (piece,)

    def close(self) -> None:
        self._inner.close()
        if self._state is not None and not self._has_ended():
            raise damaged(self._coding, "it stops before its end marker")

    def _expand(self, data: bytes) -> Iterator[bytes]:
        raise NotImplementedError

    def _has_ended(self) -> bool:
        return bool(self._state.eof)


class _Zlib(_Decompressor):
    # The first bytes after the end of a stream, which say whether another follows.
    _sequel = b""

    def _expand(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._state is None:
                self._state = zlib.decompressobj(self._window_bits(data[0]))
            elif self._state.eof:
                data = self._sequel + data
                # Some servers append text to a finished stream, and browsers ignore it.
                if self._coding != "gzip" or not data.startswith(_GZIP_MARK):
                    self._sequel = data[: len(_GZIP_MARK)]
                    yield b""
                    return
                self._sequel, self._state = b"", None
                continue
            try:
                piece = self._state.decompress(data, PIECE_SIZE)
            except zlib.error as error:
                raise damaged(self._coding, error) from error
            yield piece
            data = self._state.unused_data if self._state.eof else self._state.unconsumed_tail
            if not data and len(piece) < PIECE_SIZE:
                return

    def _window_bits(self, first_byte: int) -> int:
        if self._coding == "gzip":
            return zlib.MAX_WBITS | 16
        # "deflate" should have zlib's header (RFC 1950), but some servers send it bare.
        return zlib.MAX_WBITS if first_byte & 0x0F == zlib.DEFLATED else -zlib.MAX_WBITS


class _GzipFile(_Zlib):
    def close(self) -> None:
        super().close()
        # A file may be padded with zeros. Anything else is a member that has lost its header.
        if self._sequel.strip(b"\0"):
            raise damaged(self._coding, "other data follows its end")


class _Zstd(_Decompressor):
    def _expand(self, data: bytes) -> Iterator[bytes]:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        window: dict[int, int] = {zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS}
        while data or not (self._state.eof or self._state.needs_input):
            if self._state is None or self._state.eof:
                self._state = zstd.ZstdDecompressor(options=window)
            try:
                piece = self._state.decompress(data, PIECE_SIZE)
            except zstd.ZstdError as error:
                raise damaged(self._coding, error) from error
            yield piece
            data = self._state.unused_data


class _Brotli(_Decompressor):
    def _expand(self, data: bytes) -> Iterator[bytes]:
        brotli = sys.modules["brotli"]
        if self._state is None:
            self._state = brotli.Decompressor()
        while True:
            try:
                piece = self._state.process(data, output_buffer_limit=PIECE_SIZE)
            except brotli.error as error:
                raise damaged(self._coding, error) from error
            yield piece
            data = b""
            if self._has_ended() or (not piece and self._state.can_accept_more_data()):
                return

    def _has_ended(self) -> bool:
        return bool(self._state.is_finished())
