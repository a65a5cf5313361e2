"""Tells the kinds of source apart, and opens one. Nothing is read until its chunks are."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import PIECE_SIZE, Body, is_a, is_in_memory


def is_tree(source: object) -> bool:
    return is_a(source, "lxml.etree", "_Element") or is_a(source, "lxml.etree", "_ElementTree")


def open_source(source: Any) -> Body[Iterable[Chunk]]:
    """The body of any sync source but a tree."""
    if is_in_memory(source):
        return Body([source])
    if isinstance(source, os.PathLike):
        return _open_path(source)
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


def _open_path(path: "os.PathLike[Any]") -> Body[Iterable[Chunk]]:
    file = open(path, "rb")  # noqa: SIM115
    is_gzip = os.fsdecode(path).lower().endswith(".gz")
    return Body(_gzip_chunks(file) if is_gzip else _file_chunks(file), close=file.close)


def _gzip_chunks(file: io.BufferedReader) -> Iterator[Chunk]:
    import gzip
    import zlib

    from streamdown.sources.codings import damaged

    try:
        yield from _file_chunks(gzip.GzipFile(fileobj=file))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged("gzip", error) from error


def _file_chunks(file: Any) -> Iterator[Chunk]:
    """Read what has arrived: on a pipe or a socket, `read` would wait for a full piece."""
    # Asked of the class, as a wrapper that decodes may pass unknown names to the file below it.
    if getattr(type(file), "read1", io.BufferedIOBase.read1) is not io.BufferedIOBase.read1:
        read = file.read1
    elif isinstance(file, io.TextIOWrapper) and not file.seekable():
        read = file.readline
    else:
        read = file.read
    while chunk := read(PIECE_SIZE):
        yield chunk
    if chunk is None:
        raise BlockingIOError("this file is non-blocking; feed a Converter with what arrives")
