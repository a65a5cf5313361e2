"""The life of one conversion: open, then ended or failed, and what is known of it meanwhile.

Whatever goes wrong inside leaves the pipeline released and closed to further input.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Final, Generic, NoReturn, final

from mypy_extensions import i64

from streamdown.base.meter import Bounds, Meter
from streamdown.errors import ConfigError, raise_classed
from streamdown.options import Options
from streamdown.parse.parser import CHECKPOINT
from streamdown.parse.sink import Outlet, Product
from streamdown.pipeline.chunks import as_bytes, pieces
from streamdown.pipeline.wiring import Stages

if TYPE_CHECKING:
    from streamdown.metadata.collector import MetadataCollector
    from streamdown.metadata.record import Metadata
    from streamdown.pipeline.article import Article
    from streamdown.report import Report

# Only interpreted code runs signal handlers, so every so many chunks take the way through some.
_CHUNKS_BETWEEN_SIGNALS: Final = 32


@final
class Pipeline(Generic[Product]):
    """Takes a document in chunks, and hands back what its outlet makes of each.

    With `keeps_output`, the caller gathers all output, so that it counts against `max_memory`.
    """

    def __init__(
        self,
        options: Options,
        new_outlet: Callable[[Options, Meter], Outlet[Product]],
        keeps_output: bool = False,
    ) -> None:
        meter = Meter(_bounds(options))
        meter.keeps_output = keeps_output
        self._options: Final = options
        self._meter: Final = meter
        self._stages: Stages | None = Stages(options, meter, new_outlet(options, meter))
        # What the decoder knew when it was released: the encoding, its source, the bytes read.
        self._decoded: tuple[str | None, str | None, int] = (None, None, 0)
        self._article: Article | None = None
        self._metadata: Metadata | None = None
        self._collector: Final = self._stages.collector

    def feed(self, chunk: object) -> Product:
        """Take text or any bytes-like object; return the output that is now settled."""
        if isinstance(chunk, (bytes, str)):
            return self._feed(chunk)
        # A view that an error's traceback kept would stop the caller from closing an mmap.
        with as_bytes(chunk) as view:
            return self._feed(view)

    def _feed(self, data: str | bytes | memoryview) -> Product:
        stages = self._open_stages()
        decoder = stages.decoder
        if isinstance(data, str) != decoder.takes_text and decoder.bytes_read and len(data):
            raise TypeError("the chunks of one document must be all str or all bytes")
        try:
            if isinstance(data, bytes) and len(data) <= CHECKPOINT:
                decoder.feed(data)
            elif isinstance(data, str) and 0 < len(data) <= CHECKPOINT:
                decoder.feed_text(data)
            else:
                _feed_in_pieces(stages, data)
            settled: Product = stages.outlet.take()
        except BaseException as error:
            self._fail(error)
        return settled

    def amend_metadata(self, amend: "Callable[[Metadata], Metadata]") -> None:
        """Have what is known from outside the HTML added to the metadata. Call before `feed`."""
        if self._collector is not None:
            self._collector.amend = amend

    def head_metadata(self) -> "Metadata":
        """What the head declares, which is known before any output is."""
        if self._collector is None:
            raise ConfigError("there is no metadata without the option metadata=True")
        return _resolve(self._collector, self._options.base_url, True)

    def close(self) -> Product:
        """End the document, and return the rest of the output."""
        stages = self._open_stages()
        try:
            stages.decoder.close()
            return self._finish(stages)
        except BaseException as error:
            self._fail(error)

    def close_and_restart(self) -> Product:
        """The same, but then be as good as new. Only for stages that can all `restart`."""
        stages = self._open_stages()
        try:
            stages.decoder.close()
            rest: Product = stages.outlet.take()
            self._meter.restart()
            stages.decoder.restart()
        except BaseException as error:
            self._fail(error)
        return rest

    def walk(self, tree: Any) -> Iterator[Product]:
        """Take an lxml element or tree in place of `feed` and `close`."""
        from streamdown.parse.tree import walk

        stages = self._open_stages()
        try:
            for _ in walk(tree, stages.sink, stages.visibility, self._meter):
                yield stages.outlet.take()
            rest = self._finish(stages)
        except BaseException as error:
            self._fail(error)
        yield rest

    def abandon(self) -> None:
        """Give up a document that has not ended, and release what was held for it."""
        stages = self._stages
        if stages is not None and stages.buffer is not None:
            stages.buffer.discard()
        self._release()

    @property
    def report(self) -> "Report":
        from streamdown.report import Problem, Report

        meter = self._meter
        encoding, encoding_source, bytes_read = self._decoding()
        return Report(
            encoding=encoding,
            encoding_source=encoding_source,
            bytes_read=bytes_read,
            nodes=meter.nodes,
            depth=meter.depth,
            error_count=meter.error_count,
            problems=tuple([Problem(*problem) for problem in meter.problems]),
            metadata=self._metadata,
        )

    @property
    def article(self) -> "Article":
        if not self._options.article:
            raise ConfigError("there is no article without the option article=True")
        if self._article is None:
            raise ConfigError("the article is only known once the whole document has been read")
        return self._article

    def _finish(self, stages: Stages) -> Product:
        rest: Product = stages.outlet.take()
        self._release()
        if stages.collector is not None:
            metadata = partial(_resolve, stages.collector, self._options.base_url)
            if self._options.metadata:
                self._metadata = metadata()
            if stages.buffer is not None:
                from streamdown.pipeline.article import Article

                head = stages.collector.head_texts()
                self._article = Article(stages.buffer, self._options, self.report, metadata, head)
        return rest

    def _decoding(self) -> tuple[str | None, str | None, int]:
        if self._stages is None:
            return self._decoded
        decoder = self._stages.decoder
        return decoder.encoding, decoder.encoding_source, decoder.bytes_read

    def _release(self) -> None:
        self._decoded = self._decoding()
        self._stages = None

    def _open_stages(self) -> Stages:
        if self._stages is None:
            raise ConfigError("this converter has ended or failed; use a new one for each document")
        return self._stages

    def _fail(self, error: BaseException) -> NoReturn:
        self.abandon()
        raise_classed(error)


def drive(
    pipeline: Pipeline[Any],
    chunks: Iterable[Any],
    unpack: Callable[[Any], Iterable[str | bytes]],
    end_unpacking: Callable[[], None],
    is_plain: bool,
    items_of: Callable[[Any], Iterable[Any]],
) -> Iterator[Any]:
    """Yield the items of the output as chunks give it. Plain ones need no unpacking, if small."""
    count: i64 = 0
    try:
        for chunk in chunks:
            count += 1
            is_small = isinstance(chunk, (bytes, str)) and len(chunk) <= CHECKPOINT
            if is_plain and is_small and count % _CHUNKS_BETWEEN_SIGNALS:
                product = pipeline.feed(chunk)
                if not isinstance(product, str):
                    yield from items_of(product)
                elif product:
                    yield product
            else:
                for piece in unpack(chunk):
                    yield from items_of(pipeline.feed(piece))
        end_unpacking()
        yield from items_of(pipeline.close())
    except StopIteration as error:
        # As an interpreted generator does. It would pass for the end of the output.
        raise RuntimeError("a hook raised StopIteration") from error


def _feed_in_pieces(stages: Stages, chunk: str | bytes | memoryview) -> None:
    for piece in pieces(chunk):
        if isinstance(piece, str):
            stages.decoder.feed_text(piece)
        else:
            stages.decoder.feed(piece)


@lru_cache(maxsize=64)
def _bounds(options: Options) -> Bounds:
    return Bounds(options.limits)


def _resolve(
    collector: "MetadataCollector", base_url: str | None, head_only: bool = False
) -> "Metadata":
    from streamdown.metadata.resolve import resolve

    return resolve(collector, base_url, head_only)
