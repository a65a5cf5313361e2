"""A source, reduced to what a conversion needs of it: chunks, and what came with them."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from streamdown.parse.parser import CHECKPOINT
from streamdown.pipeline.chunks import Chunk, as_bytes

# The most that is read, decompressed or converted in one step.
PIECE_SIZE = CHECKPOINT

Chunks = TypeVar("Chunks", covariant=True)


class Body(Generic[Chunks]):
    """The content of a source.

    Args:
        chunks: An iterable of chunks, sync or async.
        url: The final address of a response.
        charset: The encoding that its header states.
        unpacker: Undoes the compression that `chunks` are still in, if any.
        close: Releases what streamdown opened. What the caller opened stays open.
    """

    def __init__(
        self,
        chunks: Chunks,
        url: str | None = None,
        charset: str | None = None,
        unpacker: "Unpacker | None" = None,
        close: Callable[[], None] = lambda: None,
    ) -> None:
        self.chunks = chunks
        self.close = close
        self._hints = {"base_url": url, "transport_encoding": charset}
        self.unpacker = unpacker or Unpacker()

    def complete(self, options: dict[str, Any]) -> dict[str, Any]:
        """Add what the source says of itself to the options that the caller left open."""
        hints = self._hints.items()
        return options | {name: hint for name, hint in hints if hint and options.get(name) is None}


class Unpacker:
    """Turns chunks of any size into pieces of the document, of at most `PIECE_SIZE`."""

    def pieces(self, chunk: Chunk) -> Iterable[Chunk]:
        whole = chunk if isinstance(chunk, (str, bytes)) else as_bytes(chunk)
        if len(whole) <= PIECE_SIZE:
            return (whole,)
        return (whole[start : start + PIECE_SIZE] for start in range(0, len(whole), PIECE_SIZE))

    def close(self) -> None:
        """The chunks have ended; raise if that is too soon."""


def is_a(source: object, module: str, name: str) -> bool:
    """`isinstance` without the import: a class that nobody has loaded has no instances."""
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def is_in_memory(source: Any) -> bool:
    """Whether `source` is a whole document, as text or as any bytes-like object."""
    try:
        return isinstance(source, str) or memoryview(source) is not None
    except TypeError:
        return False
