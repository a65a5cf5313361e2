"""The main content of a page, worked out when it is first read."""

# Not compiled: users hold it, and read its docstrings.

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Literal, Self, TypeVar

import attrs

from streamdown.article.buffer import SideBuffer
from streamdown.article.replay import Replay
from streamdown.article.verdict import Ranker, Verdict
from streamdown.base.meter import Meter
from streamdown.errors import ConfigError, raise_classed
from streamdown.options import MAX_CHARS, Options
from streamdown.parse.sink import Outlet
from streamdown.pipeline.wiring import Renderer, SectionRenderer
from streamdown.report import Report
from streamdown.sectioning.section import Section, Sizes

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata


Product = TypeVar("Product")


@lru_cache(maxsize=16)
def _with_output(options: Options, output: Literal["text", "html"]) -> Options:
    """Validating options takes as long as ranking a small page."""
    return attrs.evolve(options, output=output)


class Article:
    """A page's main content, and what the page says about itself.

    A long document is kept in a temporary file until the article is closed or collected.

    Attributes:
        report: What the conversion found out about its input.
    """

    def __init__(
        self,
        buffer: SideBuffer,
        options: Options,
        report: Report,
        metadata: Callable[[], "Metadata"],
        head_texts: tuple[bytes, bytes, bytes],
    ) -> None:
        self.report = report
        self._buffer = buffer
        self._options = options
        self._head_texts = head_texts
        self._resolve_metadata = metadata
        self._ranked: list[Verdict] | None = None
        self._closed = False

    @cached_property
    def metadata(self) -> "Metadata":
        """The title, the author, the dates and so on."""
        return self._resolve_metadata()

    @cached_property
    def markdown(self) -> str:
        """The body with its headline, pictures and captions, written as the options say."""
        return "".join(self._chunks(gathered=True))

    @cached_property
    def text(self) -> str:
        """The body alone, as plain text."""
        return self._written_as("text")

    @cached_property
    def html(self) -> str:
        """The body with its headline, pictures and captions, as clean HTML."""
        return self._written_as("html")

    @property
    def page_type(self) -> str:
        """`"article"`, `"documentation"`, `"forum"`, `"listing"`, `"product"` or `"service"`."""
        return self._appraisal[0]

    @property
    def confidence(self) -> float:
        """How far to trust the extraction: the F1 that its words should reach, from 0 to 1."""
        return self._appraisal[1]

    @cached_property
    def _appraisal(self) -> tuple[str, float]:
        """A long document is judged by its first window that has any text."""
        for verdict in self._verdicts():
            if verdict.confidence:
                break
        return verdict.page_type, verdict.confidence

    def chunks(self) -> Iterator[str]:
        """Yield `markdown` in pieces, in flat memory however long it is."""
        return self._chunks(gathered=False)

    def sections(
        self,
        max_chars: int = MAX_CHARS,
        length: Callable[[str], float] | None = None,
        *,
        min_chars: int = 0,
        overlap: int = 0,
    ) -> Iterator[Section]:
        """Yield the article in pieces for search, as `streamdown.sections` does a whole page."""
        cutter = partial(SectionRenderer, Sizes(max_chars, length, min_chars, overlap))
        return chain.from_iterable(self._play(self._options, cutter))

    def close(self) -> None:
        """Release the document. What has been read as an attribute stays readable."""
        self._closed = True
        self._ranked = None
        self._buffer.discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _written_as(self, output: Literal["text", "html"]) -> str:
        options = _with_output(self._options, output)
        return "".join(self._play(options, Renderer, gathered=True))

    def _chunks(self, gathered: bool) -> Iterator[str]:
        chunks = self._play(self._options, Renderer, gathered)
        if self._options.front_matter:
            from streamdown.metadata.front_matter import with_front_matter

            yield with_front_matter(self.metadata, next(chunks))
        yield from chunks

    def _verdicts(self) -> Iterable[Verdict]:
        """A document that went to disk is ranked anew each time, to keep memory flat."""
        self._require_open()
        if self._buffer.is_spooled():
            return Ranker(self._buffer, self._head_texts, self._options)
        if self._ranked is None:
            self._ranked = list(Ranker(self._buffer, self._head_texts, self._options))
        return self._ranked

    def _play(
        self,
        options: Options,
        new_outlet: Callable[[Options, Meter], Outlet[Product]],
        gathered: bool = False,
    ) -> Iterator[Product]:
        meter = Meter(self._buffer.meter.bounds)
        meter.offset = self._buffer.meter.offset
        meter.keeps_output = gathered
        return self._drive(new_outlet(options, meter), options.output != "text")

    def _drive(self, outlet: Outlet[Product], with_extras: bool) -> Iterator[Product]:
        replay = Replay(outlet.sink)
        try:
            for verdict in self._verdicts():
                winners = verdict.winners(with_extras)
                while replay.step(winners):
                    if product := outlet.take():
                        yield product
                        self._require_open()
                del verdict, winners  # Or two windows would be in memory while the next is ranked.
            outlet.sink.close()
        except Exception as error:
            raise_classed(error)
        if product := outlet.take():
            yield product

    def _require_open(self) -> None:
        if self._closed:
            raise ConfigError("this article has been closed; read it before closing it")
