"""Opens a source, and drives a pipeline from it at the pace of whoever takes the output."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from types import GeneratorType
from typing import IO, TYPE_CHECKING, Any, Generic, Self, TypeVar

from streamdown.errors import InvalidInputError
from streamdown.options import options_from
from streamdown.pipeline.chunks import Chunk
from streamdown.pipeline.findings import Findings
from streamdown.pipeline.guard import Pipeline, drive
from streamdown.sources.body import PIECE_SIZE, SAVED_SUFFIXES, Body, Unpacker, in_memory, is_a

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
        items: Iterator[Item],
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
        self._items = iter(())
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
    if is_a(source, "lxml.etree", "_Element") or is_a(source, "lxml.etree", "_ElementTree"):
        pipeline = new_pipeline(options)
        items = (item for product in pipeline.walk(source) for item in items_of(product))
        return Stream(pipeline, items, lambda: None)
    body = _open_source(source, options)
    try:
        pipeline, unpacker = prepare(body, options, new_pipeline)
    except BaseException:
        body.close()
        raise
    is_plain = type(unpacker) is Unpacker
    driven = drive(pipeline, body.chunks, unpacker.pieces, unpacker.close, is_plain, items_of)
    return Stream(pipeline, driven, body.close)


def prepare(
    body: Body[Any],
    options: dict[str, Any],
    new_pipeline: Callable[[dict[str, Any]], Pipeline[Product]],
) -> tuple[Pipeline[Product], Unpacker]:
    options = body.complete(options)
    pipeline = new_pipeline(options)
    if body.amend_metadata is not None:
        pipeline.amend_metadata(body.amend_metadata)
    return pipeline, body.new_unpacker(options_from(options).limits.max_input)


def _open_source(source: Any, options: dict[str, Any]) -> Body[Iterable[Chunk]]:
    """The body of any sync source but a tree. A `Body` is taken as it is."""
    if isinstance(source, Body):
        return source
    if type(source) in (list, GeneratorType):  # Only saves time: it is none of what follows.
        return Body(source)
    if (chunks := in_memory(source)) is not None:
        return Body(chunks)
    if isinstance(source, os.PathLike):
        return _open_path(source, options_from(options).limits.max_input)
    # Some responses are also files, and some are iterable.
    if hasattr(source, "headers"):
        from streamdown.sources.responses import response_body

        if body := response_body(source):
            return body
    if is_async_reader(source) or (
        hasattr(type(source), "__aiter__") and not isinstance(source, Iterable)
    ):
        raise TypeError(
            f"a source of type {type(source).__name__} is async; "
            "use astream(), aextract() or asections()"
        )
    if callable(getattr(source, "read", None)):
        return Body(_file_chunks(source))
    if isinstance(source, Iterable) and not isinstance(source, Mapping | Set):
        return Body(source)
    raise TypeError(
        "expected HTML as str or bytes, a path, a file, an iterable of chunks, an HTTP response "
        f"or an lxml element, not {type(source).__name__}"
    )


def is_async_reader(source: object) -> bool:
    from inspect import iscoroutinefunction

    return iscoroutinefunction(getattr(source, "read", None))


def _open_path(path: "os.PathLike[Any]", max_input: int | None) -> Body[Iterable[Chunk]]:
    file = open(path, "rb")  # noqa: SIM115
    try:
        body = file_body(file, os.fsdecode(path), max_input)
    except BaseException:
        file.close()
        raise
    body.close = file.close
    return body


def file_body(file: IO[bytes], name: str, max_input: int | None = None) -> Body[Iterable[Chunk]]:
    """The page in a file, which stays open. The name tells the format."""
    body: Body[Iterable[Chunk]] = Body(_file_chunks(file))
    stem = name.lower().removesuffix(".gz")
    is_gzip = stem != name.lower()
    if stem.endswith((".jsonl", ".ndjson")):  # It has no signature for the decoder to know it by.
        message = "the input is JSON Lines, not HTML; convert it with streamdown batch"
        raise InvalidInputError(message, "JSON Lines")
    if not is_gzip and not stem.endswith(SAVED_SUFFIXES):
        return body
    from streamdown.sources import http

    if is_gzip:
        body.new_unpacker = http.gzip_file_unpacker
    if not stem.endswith(SAVED_SUFFIXES):
        return body
    from streamdown.sources import mail

    # A member of an archive may claim that it can seek, and then inflate it all again each time.
    if is_gzip or type(file) not in (io.BufferedReader, io.BytesIO) or not file.seekable():
        file, unpacker = mail.Spool(), body.new_unpacker(max_input)
        for piece in (piece for chunk in body.chunks for piece in unpacker.pieces(chunk)):
            assert isinstance(piece, bytes)
            file.write(piece)
            http.require_within(max_input, file.tell())
        unpacker.close()
    http.require_within(max_input, file.seek(0, os.SEEK_END))
    if stem.endswith(".epub"):
        from streamdown.sources.epub import book_body

        return book_body(file)
    return mail.message_body(file)


def _file_chunks(file: Any) -> Iterator[Chunk]:
    """Read what has arrived: on a pipe or a socket, `read` would wait for a full piece."""
    # Asked of the class, as a wrapper that decodes may pass unknown names to the file below it.
    has_read1 = getattr(type(file), "read1", io.BufferedIOBase.read1) is not io.BufferedIOBase.read1
    # A spooled file has the method in text mode too, where it fails.
    if has_read1 and not hasattr(file, "encoding"):
        read = file.read1
    elif isinstance(file, io.TextIOWrapper) and not file.seekable():
        read = file.readline
    else:
        read = file.read
    while chunk := read(PIECE_SIZE):
        yield chunk
    if chunk is None:
        raise BlockingIOError("this file is non-blocking; feed a Converter with what arrives")
