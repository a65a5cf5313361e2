"""Undoes Content-Encoding, a bounded piece at a time.

The clients can do that too, but urllib does not, httpx inflates a whole network read at once, and
none of them notices a compressed stream that stops before its end.
"""

import sys
import zlib
from collections.abc import Iterator
from typing import Any

from streamdown.errors import InvalidInputError
from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import PIECE_SIZE, Unpacker

_GZIP_MARK = b"\x1f\x8b"
# Each layer multiplies the work that a few bytes can ask for.
_MOST_CODINGS = 2


def codings_in(header: str) -> tuple[str, ...]:
    """The compressions that a Content-Encoding names. Like browsers, pass over other words."""
    names = (name.strip().removeprefix("x-") for name in header.lower().split(","))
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
    return coding != "zstd"


def unpacker_for(codings: tuple[str, ...]) -> Unpacker:
    """Undo `codings`, which are in the order that they were applied."""
    unpacker = Unpacker()
    for coding in reversed(codings):
        if not can_undo(coding):
            raise InvalidInputError(
                f"the response is compressed with {coding}, which its client has not undone; "
                "ask for it with 'Accept-Encoding: gzip'",
                coding,
            )
        unpacker = (_Brotli if coding == "br" else _Zlib)(coding, unpacker)
    return unpacker


def damaged(coding: str, cause: object) -> InvalidInputError:
    return InvalidInputError(
        f"the {coding} data is damaged or cut short ({cause}); get the document again", coding
    )


class _Decompressor(Unpacker):
    def __init__(self, coding: str, inner: Unpacker) -> None:
        self._coding = coding
        self._inner = inner
        # The library's decompressor, from the first byte on.
        self._state: Any = None

    def pieces(self, chunk: Chunk) -> Iterator[Chunk]:
        for piece in self._inner.pieces(chunk):
            assert not isinstance(piece, str)
            yield from self._expand(bytes(piece)) if piece else (piece,)

    def close(self) -> None:
        self._inner.close()
        if self._state is not None and not self._has_ended():
            raise damaged(self._coding, "it stops before its end marker")

    def _expand(self, data: bytes) -> Iterator[bytes]:
        raise NotImplementedError

    def _has_ended(self) -> bool:
        raise NotImplementedError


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

    def _has_ended(self) -> bool:
        return bool(self._state.eof)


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
