"""Wiring the stages that the options ask for. Each is imported only when one does."""

from typing import TYPE_CHECKING, Any, Final, final

from streamdown.base.meter import Meter
from streamdown.decode.decoder import Decoder
from streamdown.decode.target import Target
from streamdown.options import Options
from streamdown.parse.parser import Parser
from streamdown.parse.sink import Outlet, Sink
from streamdown.parse.tee import Tee
from streamdown.pipeline.renderer import Renderer

if TYPE_CHECKING:
    from streamdown.article.buffer import SideBuffer
    from streamdown.metadata.collector import MetadataCollector


@final
class Stages:
    """Input goes to `decoder`, or as events to `sink`. Output comes from `outlet`."""

    def __init__(self, options: Options, meter: Meter, outlet: Outlet[Any]) -> None:
        sink = outlet.sink
        self.buffer: SideBuffer | None = None
        self.collector: MetadataCollector | None = None
        if options.article:
            self.buffer = _side_buffer(meter)
            sink = Tee(sink, self.buffer)
        if options.include is not None or options.exclude is not None:
            sink = _selection(options, sink, meter)
        if options.article or options.metadata or options.front_matter:
            self.collector = _collector(meter)
            sink = Tee(sink, self.collector)
            if options.front_matter and isinstance(outlet, Renderer):
                outlet = WithFrontMatter(outlet, self.collector, options.base_url)
        self.outlet: Final = outlet
        self.sink: Final = sink
        self.decoder: Final = Decoder(
            _parser(options, sink, meter),
            options.encoding,
            options.transport_encoding,
            options.errors == "replace",
            options.limits.max_input,
        )


@final
class WithFrontMatter(Outlet[str]):
    """Puts what the head declares before the first output, which comes after the head."""

    def __init__(
        self, page: Renderer, collector: "MetadataCollector", base_url: str | None
    ) -> None:
        super().__init__(page.sink)
        self._page: Final = page
        self._collector: Final = collector
        self._base_url: Final = base_url
        self._has_begun = False

    def take(self) -> str:
        output = self._page.take()
        if self._has_begun or not output:
            return output
        from streamdown.metadata.frontmatter import with_front_matter
        from streamdown.metadata.resolve import resolve

        self._has_begun = True
        return with_front_matter(resolve(self._collector, self._base_url, head_only=True), output)


def _side_buffer(meter: Meter) -> "SideBuffer":
    from streamdown.article.buffer import SideBuffer

    return SideBuffer(meter)


def _collector(meter: Meter) -> "MetadataCollector":
    from streamdown.metadata.collector import MetadataCollector

    return MetadataCollector(meter)


def _selection(options: Options, sink: Sink, meter: Meter) -> Sink:
    from streamdown.parse.selectors.selection import Selection

    include = None if options.include is None else options.selector(options.include)
    exclude = None if options.exclude is None else options.selector(options.exclude)
    return Selection(include, exclude, sink, meter)


def _parser(options: Options, sink: Sink, meter: Meter) -> Target:
    if options.parser == "html5":
        from streamdown.parse.html5 import Html5Parser

        return Html5Parser(sink, meter)
    return Parser(sink, meter)
