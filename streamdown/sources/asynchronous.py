"""The functions that read an async source, on asyncio.

A source is a response from httpx or aiohttp, anything with `async read(size)`, an async iterable
of chunks, or HTML in memory. The event loop gets a turn after every piece.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self

from streamdown.options import MAX_CHARS
from streamdown.pipeline import outlets
from streamdown.pipeline.chunks import Chunk
from streamdown.pipeline.findings import Findings
from streamdown.pipeline.guard import Pipeline
from streamdown.sources.body import PIECE_SIZE, Body, Unpacker, in_memory
from streamdown.sources.responses import async_response_body
from streamdown.sources.streams import Item, Product, is_async_reader, prepare

if TYPE_CHECKING:
    from streamdown.pipeline.article import Article
    from streamdown.sectioning.section import Section


class AsyncStream(Findings, Generic[Item]):
    """An async iterator over the output of a conversion, which reads as it is advanced.

    Closing, cancelling or dropping it releases the side buffer.
    """

    def __init__(self, pipeline: Pipeline[Any], items: AsyncGenerator[Item, None]) -> None:
        self._pipeline = pipeline
        self._items = items

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Item:
        return await anext(self._items)

    async def aclose(self) -> None:
        """Stop reading. The source stays open."""
        await self._items.aclose()
        self._pipeline.abandon()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def astream(source: Any, **options: Any) -> AsyncStream[str]:
    """Return an async iterator over the Markdown, in non-empty chunks, as the source is read.

    Args:
        source: An httpx or aiohttp response, an `asyncio.StreamReader` or an async iterable.
        **options: See docs/options.md.
    """
    return _open_stream(source, options, outlets.for_markdown, outlets.unless_empty)


async def aextract(source: Any, **options: Any) -> "Article":
    """Return the main content of a page, and its metadata.

    Args:
        source: As for `astream`.
        **options: See docs/options.md.
    """
    nothing: AsyncStream[None] = _open_stream(source, options, outlets.for_article, iter)
    await anext(nothing, None)
    return nothing.article


def asections(
    source: Any,
    max_chars: int = MAX_CHARS,
    length: Callable[[str], float] | None = None,
    *,
    min_chars: int = 0,
    overlap: int = 0,
    **options: Any,
) -> "AsyncStream[Section]":
    """Return an async iterator over pieces of the document for search, as `sections` does.

    Args:
        source: As for `astream`.
        max_chars: The greatest length of a piece.
        length: Measures a piece in place of `len`.
        min_chars: As for `sections`.
        overlap: As for `sections`.
        **options: See docs/options.md.
    """
    new_pipeline = partial(outlets.for_sections, max_chars, length, min_chars, overlap)
    return _open_stream(source, options, new_pipeline, iter)


def _open_stream(
    source: Any,
    options: dict[str, Any],
    new_pipeline: Callable[[dict[str, Any]], Pipeline[Product]],
    items_of: Callable[[Product], Iterable[Item]],
) -> AsyncStream[Item]:
    body = _open_source(source)
    pipeline, unpacker = prepare(body, options, new_pipeline)
    return AsyncStream(pipeline, _items(body.chunks, unpacker, pipeline, items_of))


def _open_source(source: Any) -> Body[AsyncIterable[Chunk]]:
    if (chunks := in_memory(source)) is not None:
        return Body(_each(chunks))
    if body := async_response_body(source):
        return body
    # A reader is iterable too, but by lines, and HTML may have none.
    if is_async_reader(source):
        return Body(_reader_chunks(source))
    if isinstance(source, AsyncIterable):
        return Body(source)
    raise TypeError(
        "expected an httpx or aiohttp response, an async reader, an async iterable of chunks, or "
        f"HTML as str or bytes, not {type(source).__name__}; stream() takes sources that block"
    )


async def _each(chunks: list[Chunk]) -> AsyncIterator[Chunk]:
    for chunk in chunks:
        yield chunk


async def _reader_chunks(reader: Any) -> AsyncIterator[Chunk]:
    while chunk := await reader.read(PIECE_SIZE):
        yield chunk


async def _items(
    chunks: AsyncIterable[Chunk],
    unpacker: Unpacker,
    pipeline: Pipeline[Product],
    items_of: Callable[[Product], Iterable[Item]],
) -> AsyncGenerator[Item, None]:
    try:
        async for chunk in chunks:
            for piece in unpacker.pieces(chunk):
                for item in items_of(pipeline.feed(piece)):
                    yield item
                # A source that always has data ready never suspends.
                await asyncio.sleep(0)
        unpacker.close()
        for item in items_of(pipeline.close()):
            yield item
    finally:
        pipeline.abandon()
