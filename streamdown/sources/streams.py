"""Drives a pipeline from a source, at the pace of whoever takes its output."""

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from streamdown.pipeline.chunks import Chunk
from streamdown.pipeline.findings import Findings
from streamdown.pipeline.guard import Pipeline
from streamdown.sources.body import Body
from streamdown.sources.opening import is_tree, open_source

if TYPE_CHECKING:
    import typing_extensions

    Item = typing_extensions.TypeVar("Item", default=str)
else:
    Item = TypeVar("Item")
Product = TypeVar("Product")


class Stream(Findings, Generic[Item]):
    """An iterator over the output of a conversion, which reads its source as it is advanced.

    Closing or dropping it releases the side buffer and any file that streamdown opened.
    """

    def __init__(
        self,
        pipeline: Pipeline[Any],
        items: Generator[Item, None, None],
        close_source: Callable[[], None],
    ) -> None:
        self._pipeline = pipeline
        self._items = items
        self._close_source = close_source

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        try:
            return next(self._items)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Stop reading. A file or response that the caller opened stays open."""
        self._items.close()
        self._pipeline.abandon()
        self._close_source()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()


def open_stream(
    source: Any,
    options: dict[str, Any],
    new_pipeline: Callable[[dict[str, Any]], Pipeline[Product]],
    items_of: Callable[[Product], Iterable[Item]],
) -> Stream[Item]:
    """Check the source and the options now, and leave all reading to the stream."""
    if is_tree(source):
        pipeline = new_pipeline(options)
        return Stream(pipeline, _items(pipeline.walk(source), items_of), lambda: None)
    body = source if isinstance(source, Body) else open_source(source)
    try:
        pipeline = new_pipeline(body.complete(options))
    except BaseException:
        body.close()
        raise
    return Stream(pipeline, _items(_products(pipeline, body), items_of), body.close)


def _products(pipeline: Pipeline[Product], body: Body[Iterable[Chunk]]) -> Iterator[Product]:
    for chunk in body.chunks:
        for piece in body.unpacker.pieces(chunk):
            yield pipeline.feed(piece)
    body.unpacker.close()
    yield pipeline.close()


def _items(
    products: Iterator[Product], items_of: Callable[[Product], Iterable[Item]]
) -> Generator[Item, None, None]:
    for product in products:
        yield from items_of(product)
