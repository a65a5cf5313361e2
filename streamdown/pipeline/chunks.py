"""The forms in which a piece of a document may come."""

# Not compiled: only interpreted code runs signal handlers, which must not wait for a huge chunk.

from collections.abc import Iterator
from typing import Any

from streamdown.parse.parser import CHECKPOINT

Chunk = str | bytes | bytearray | memoryview

# Python stores a slice by its widest character. Short ones are more often ASCII, which is copied.
_TEXT_PIECE = 2**14


def as_bytes(source: Any) -> memoryview:
    """A flat view of any bytes-like object."""
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"expected HTML as str or bytes, not {type(source).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def pieces(chunk: str | bytes | memoryview) -> Iterator[str | bytes]:
    """A chunk in pieces that fit the cache, none of which refers to its memory."""
    size = _TEXT_PIECE if isinstance(chunk, str) else CHECKPOINT
    for start in range(0, len(chunk), size):
        yield _copied(chunk[start : start + size])


def _copied(piece: str | bytes | memoryview) -> str | bytes:
    return piece.tobytes() if isinstance(piece, memoryview) else piece
