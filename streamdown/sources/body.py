"""A source, reduced to what a conversion needs of it: chunks, and what came with them."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from streamdown.options import Options, options_from
from streamdown.parse.parser import CHECKPOINT
from streamdown.pipeline.chunks import Chunk, as_bytes, pieces

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata

# The most that is read, decompressed or converted in one step.
PIECE_SIZE = CHECKPOINT
# Files that hold a page among other things, and are known by their names.
SAVED_SUFFIXES = (".mhtml", ".mht", ".eml", ".epub")

Chunks = TypeVar("Chunks", covariant=True)


class Unpacker:
    """Turns chunks of any size into pieces of the document, of at most `PIECE_SIZE`."""

    def pieces(self, chunk: Chunk) -> Iterable[str | bytes]:
        if not isinstance(chunk, (str, bytes)):
            return _pieces_of_buffer(chunk)
        return (chunk,) if len(chunk) <= PIECE_SIZE else pieces(chunk)

    def close(self) -> None:
        """The chunks have ended; raise if that is too soon."""


def _pieces_of_buffer(buffer: Chunk) -> Iterator[str | bytes]:
    # A view that lived on in a traceback would keep an mmap from closing.
    with as_bytes(buffer) as view:
        yield from pieces(view)


class Body(Generic[Chunks]):
    """A page: its content, and what its response or its file says about it.

    Args:
        chunks: An iterable of chunks, sync or async.
        url: The address that its links are relative to.
        charset: The encoding that its header states.
        new_unpacker: Given `max_input`, makes what undoes the compression of `chunks`.
        close: Releases what streamdown opened. What the caller opened stays open.

    Attributes:
        amend_metadata: Adds what the file says to the metadata of its HTML.
        pictures: For each file that came with the page, by its unquoted URL, what reads it.
    """

    def __init__(
        self,
        chunks: Chunks,
        url: str | None = None,
        charset: str | None = None,
        new_unpacker: Callable[[int | None], Unpacker] = lambda _: Unpacker(),
        close: Callable[[], None] = lambda: None,
    ) -> None:
        self.chunks = chunks
        self.url = url
        self.charset = charset
        self.new_unpacker = new_unpacker
        self.close = close
        self.amend_metadata: Callable[[Metadata], Metadata] | None = None
        self.pictures: dict[str, Callable[[], Iterable[bytes]]] = {}

    def complete(self, options: dict[str, Any]) -> dict[str, Any]:
        """Add what the source says of itself to the options that the caller left open."""
        hints = (("base_url", self.url), ("transport_encoding", self.charset))
        return options | {name: hint for name, hint in hints if hint and options.get(name) is None}


class Composed(Body[Iterable[Chunk]]):
    """A page that `compose` writes from several documents, which it decodes as the options say."""

    def __init__(self, compose: Callable[[Options], Iterable[str]]) -> None:
        super().__init__(self._composed(compose))
        self._options: dict[str, Any] = {}

    def complete(self, options: dict[str, Any]) -> dict[str, Any]:
        self._options = options
        return super().complete(options)

    def _composed(self, compose: Callable[[Options], Iterable[str]]) -> Iterator[str]:
        yield from compose(options_from(self._options))


def one_line(text: str) -> str:
    """Text from outside the HTML, as metadata has it: with single spaces and no controls."""
    return re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", text).strip()


def is_a(source: object, module: str, name: str) -> bool:
    """`isinstance` without the import: a class that nobody has loaded has no instances."""
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def in_memory(source: Any) -> list[Chunk] | None:
    """The chunks of `source`, if it is text, a bytes-like object or a part of a soup."""
    if is_a(source, "bs4", "ResultSet"):
        return [chunk for found in source for chunk in in_memory(found) or ()]
    if is_a(source, "bs4", "Tag"):
        return [source.decode()]
    if is_a(source, "bs4", "NavigableString"):
        return [source.output_ready()]
    try:
        return [source] if isinstance(source, str) or memoryview(source) is not None else None
    except TypeError:
        return None
