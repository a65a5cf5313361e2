"""Wires the stages for one document, and guards them. Does no I/O.

Whatever goes wrong inside leaves the pipeline released and closed to further input.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Protocol, TypeVar

from streamdown.decode.decoder import Decoder
from streamdown.decode.target import Target
from streamdown.errors import ConfigError, InternalError, StreamdownError
from streamdown.markdown.hooks import HookError
from streamdown.options import Options
from streamdown.parse.meter import Bounds, Meter
from streamdown.parse.parser import CHECKPOINT, Parser
from streamdown.parse.sink import Sink
from streamdown.parse.tee import Tee
from streamdown.report import Problem, Report

if TYPE_CHECKING:
    from streamdown.article.buffer import SideBuffer
    from streamdown.article.metadata.collector import MetadataCollector
    from streamdown.article.metadata.record import Metadata
    from streamdown.article.result import Article

Chunk = str | bytes | bytearray | memoryview
Product = TypeVar("Product", covariant=True)


class Outlet(Protocol[Product]):
    """The end of a pipeline: a sink, and a way to take what it has made so far."""

    @property
    def sink(self) -> Sink: ...

    def take(self) -> Product: ...


class Pipeline(Generic[Product]):
    """Takes a document in chunks, and hands back what its outlet makes of each."""

    _buffer: "SideBuffer | None" = None
    _collector: "MetadataCollector | None" = None
    _article: "Article | None" = None
    _metadata: "Metadata | None" = None
    _takes_text: bool | None = None
    # What the decoder knew when it was released, which is when the document ended or failed.
    _decoded: tuple[str | None, str | None, int] | None = None

    def __init__(
        self, options: Options, outlet: Callable[[Options, Meter], Outlet[Product]]
    ) -> None:
        self._options = options
        self._meter = meter = Meter(_bounds(options))
        self._outlet = outlet(options, meter)
        self._sink = self._wire(self._outlet.sink)
        self._decoder = Decoder(
            self._parser(),
            options.encoding,
            options.transport_encoding,
            options.errors == "replace",
            options.limits.max_input,
        )

    def feed(self, chunk: Chunk) -> Product:
        """Take the next piece of the document.

        Args:
            chunk: Text or bytes, cut anywhere. One document is all text or all bytes.

        Returns:
            The output that is now settled, which may be none.
        """
        if type(chunk) is not bytes or self._takes_text is not False:
            chunk = self._admit(chunk)
        try:
            if type(chunk) is bytes and len(chunk) <= CHECKPOINT:
                self._decoder.feed(chunk)
            else:
                self._feed_in_pieces(chunk)
            return self._outlet.take()
        except BaseException as error:
            self._fail(error)

    def close(self) -> Product:
        """End the document, and return the rest of the output."""
        self._require_open()
        try:
            self._decoder.close()
            return self._finish()
        except BaseException as error:
            self._fail(error)

    def walk(self, tree: Any) -> Iterator[Product]:
        """Take an lxml element or tree in place of `feed` and `close`."""
        from streamdown.parse.tree import walk

        self._require_open()
        try:
            for _ in walk(tree, self._sink, self._meter):
                yield self._outlet.take()
            rest = self._finish()
        except BaseException as error:
            self._fail(error)
        yield rest

    def abandon(self) -> None:
        """Give up a document that has not ended, and release what was held for it."""
        if self._decoded is None:
            if self._buffer is not None:
                self._buffer.discard()
            self._collector = None
            self._release()

    def count_output_as_memory(self) -> None:
        """Hold the output to `max_memory` too, for a caller that gathers all of it."""
        self._meter.keeps_output = True

    @property
    def report(self) -> Report:
        """The encoding, the counts and the problems, so far."""
        meter = self._meter
        encoding, encoding_source, bytes_read = self._decoded or self._decoding()
        return Report(
            encoding=encoding,
            encoding_source=encoding_source,
            bytes_read=bytes_read,
            nodes=meter.nodes,
            depth=meter.depth,
            error_count=meter.error_count,
            problems=tuple(Problem(*problem) for problem in meter.problems),
            metadata=self._metadata,
        )

    @property
    def article(self) -> "Article":
        """The main content, once the document has ended. Needs `article=True`."""
        if not self._options.article:
            raise ConfigError("there is no article without the option article=True")
        if self._article is None:
            raise ConfigError("the article is only known once the whole document has been read")
        return self._article

    def _wire(self, sink: Sink) -> Sink:
        options, meter = self._options, self._meter
        if options.article:
            from streamdown.article.buffer import SideBuffer

            self._buffer = SideBuffer(meter)
            sink = Tee(sink, self._buffer)
        if options.include is not None or options.exclude is not None:
            from streamdown.parse.selectors.selection import Selection

            include, exclude = (
                None if text is None else options.selector(text)
                for text in (options.include, options.exclude)
            )
            sink = Selection(include, exclude, sink, meter)
        if options.article or options.metadata or options.front_matter:
            from streamdown.article.metadata.collector import MetadataCollector

            self._collector = MetadataCollector(meter)
            sink = Tee(sink, self._collector)
        return sink

    def _parser(self) -> Target:
        if self._options.parser == "html5":
            from streamdown.parse.html5 import Html5Parser

            return Html5Parser(self._sink, self._meter)
        return Parser(self._sink, self._meter)

    def _admit(self, chunk: Chunk) -> str | bytes | memoryview:
        self._require_open()
        is_text = isinstance(chunk, str)
        if not isinstance(chunk, (str, bytes)):
            chunk = as_bytes(chunk)
        if len(chunk):
            if self._takes_text not in (None, is_text):
                raise TypeError("the chunks of one document must be all str or all bytes")
            self._takes_text = is_text
        return chunk

    def _feed_in_pieces(self, chunk: Chunk) -> None:
        for start in range(0, len(chunk), CHECKPOINT):
            piece = chunk[start : start + CHECKPOINT]
            if isinstance(piece, str):
                self._decoder.feed_text(piece)
            else:
                self._decoder.feed(bytes(piece))

    def _finish(self) -> Product:
        rest = self._outlet.take()
        options, collector, buffer = self._options, self._collector, self._buffer
        self._release()
        if collector is not None:
            metadata = partial(_resolve, collector, options.base_url)
            if options.metadata:
                self._metadata = metadata()
            if buffer is not None:
                from streamdown.article.result import Article

                self._article = Article(buffer, options, self.report, metadata)
        return rest

    def _decoding(self) -> tuple[str | None, str | None, int]:
        return self._decoder.encoding, self._decoder.encoding_source, self._decoder.bytes_read

    def _release(self) -> None:
        self._decoded = self._decoding()
        self._takes_text = self._buffer = None
        del self._decoder, self._sink, self._outlet

    def _require_open(self) -> None:
        if self._decoded is not None:
            raise ConfigError("this converter has ended or failed; use a new one for each document")

    def _fail(self, error: BaseException) -> NoReturn:
        self.abandon()
        if isinstance(error, HookError):
            raise error.error from error.error.__cause__
        if isinstance(error, StreamdownError | MemoryError | OSError) or not isinstance(
            error, Exception
        ):
            raise error
        raise InternalError(
            f"a bug in streamdown ({error!r}); please report it, with the input if you can"
        ) from error


@lru_cache(maxsize=64)
def _bounds(options: Options) -> Bounds:
    return Bounds(options.limits)


def as_bytes(source: Any) -> memoryview:
    """A flat view of any bytes-like object."""
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"expected HTML as str or bytes, not {type(source).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def _resolve(collector: "MetadataCollector", base_url: str | None) -> "Metadata":
    from streamdown.article.metadata.resolve import resolve

    return resolve(collector, base_url)
