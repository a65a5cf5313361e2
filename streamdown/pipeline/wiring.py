"""All wiring: the stages that the options ask for, and the outlet behind each public function.

A stage that not every conversion has is imported only when one does.
"""

from typing import TYPE_CHECKING, Any, Final, final

from streamdown.base.meter import Meter
from streamdown.decode.decoder import Decoder
from streamdown.decode.reader import Target
from streamdown.flow.settings import Settings, settings_for
from streamdown.flow.stage import Flow, Writer
from streamdown.flow.urls import Urls
from streamdown.html.visibility import Visibility
from streamdown.options import Options
from streamdown.parse.parser import Parser
from streamdown.parse.sink import NullSink, Outlet, Sink, Tee
from streamdown.read.headings import HeadingFinder
from streamdown.read.reader import Reader
from streamdown.tables.stage import Tables
from streamdown.write.normaliser import new_writer

if TYPE_CHECKING:
    from streamdown.article.buffer import SideBuffer
    from streamdown.metadata.collector import MetadataCollector
    from streamdown.parse.events import Event
    from streamdown.sectioning.section import Section, Sizes

# The options under which every stage can `restart`. With any other set, stages are not reused.
RESTARTABLE: Final = frozenset(
    "anchors base_url bullet emphasis encoding errors escape escape_ascii escape_asterisks "
    "escape_misc escape_underscores fence heading_style images keep_hidden label_prefix limits "
    "link_style math output rewrite_url tables transport_encoding whitespace_mode wrap".split()
)


@final
class Stages:
    """Input goes to `decoder`, or as events to `sink`. Output comes from `outlet`."""

    def __init__(self, options: Options, meter: Meter, outlet: Outlet[Any]) -> None:
        sink = outlet.sink
        self.buffer: SideBuffer | None = None
        self.collector: MetadataCollector | None = None
        if options.article:
            self.buffer = _side_buffer(meter)
            sink = self.buffer if isinstance(sink, NullSink) else Tee(sink, self.buffer)
        if options.include is not None or options.exclude is not None:
            sink = _selection(options, sink, meter)
        if options.article or options.metadata or options.front_matter:
            self.collector = _collector(meter, not (options.article or options.metadata))
            sink = Tee(sink, self.collector)
            if options.front_matter and isinstance(outlet, Renderer):
                outlet = WithFrontMatter(outlet, self.collector, options.base_url)
        self.outlet: Final = outlet
        self.sink: Final = sink
        self.visibility: Final = Visibility(options.keep_hidden)
        self.decoder: Final = Decoder(
            _parser(options, sink, self.visibility, meter),
            options.encoding,
            options.transport_encoding,
            options.errors == "replace",
            options.limits.max_input,
        )


@final
class Renderer(Outlet[str]):
    """Give `sink` the events of a document, and `take` the output as it settles."""

    def __init__(self, options: Options, meter: Meter) -> None:
        settings = settings_for(options)
        urls = Urls(settings.base_url, settings.rewrite_url)
        writer = new_writer(settings, urls, meter)
        super().__init__(_reading(writer, settings, urls, meter))
        self._writer: Final = writer

    def take(self) -> str:
        return self._writer.take()


@final
class SectionRenderer(Outlet["list[Section]"]):
    """Give `sink` the events of a document, and `take` the sections as they are cut."""

    def __init__(self, sizes: "Sizes", options: Options, meter: Meter) -> None:
        from streamdown.sectioning.recorder import Recorder

        settings = settings_for(options)
        urls = Urls(settings.base_url, settings.rewrite_url)
        recorder = Recorder(settings, urls, meter, sizes)
        super().__init__(_reading(recorder, settings, urls, meter, is_cut=True))
        self._recorder: Recorder = recorder

    def take(self) -> "list[Section]":
        return self._recorder.take_sections()


@final
class NoOutput(Outlet[tuple[()]]):
    def __init__(self, options: Options, meter: Meter) -> None:
        super().__init__(NullSink())

    def take(self) -> tuple[()]:
        return ()


@final
class Events(Outlet["list[Event]"]):
    def __init__(self, options: Options, meter: Meter) -> None:
        from streamdown.parse.recorder import Recorder as EventRecorder

        self._recorder: EventRecorder = EventRecorder()
        super().__init__(self._recorder)

    def take(self) -> "list[Event]":
        return self._recorder.take()


@final
class ReaderableVerdict(Outlet[list[bool]]):
    def __init__(self, options: Options, meter: Meter) -> None:
        from streamdown.article.readerable import Readerable

        self._judge: Readerable = Readerable()
        super().__init__(self._judge)

    def take(self) -> list[bool]:
        return [self._judge.verdict]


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
        from streamdown.metadata.resolve import head_as_front_matter

        self._has_begun = True
        return head_as_front_matter(self._collector, self._base_url, output)


def _reading(
    writer: Writer, settings: Settings, urls: Urls, meter: Meter, is_cut: bool = False
) -> Sink:
    """Put the stages that read a document in front of `writer`."""
    blocks: Flow = HeadingFinder(writer) if settings.infer_headings else writer
    tables = Tables(blocks, meter, settings, is_cut)
    reader = Reader(tables, urls, meter, writer.wants_anchors(), settings.anchors)
    if settings.options.rules:
        from streamdown.rules import Rules

        return Rules(settings, reader, writer, meter)
    return reader


def _side_buffer(meter: Meter) -> "SideBuffer":
    from streamdown.article.buffer import SideBuffer

    return SideBuffer(meter)


def _collector(meter: Meter, head_only: bool) -> "MetadataCollector":
    from streamdown.metadata.collector import MetadataCollector

    return MetadataCollector(meter, head_only)


def _selection(options: Options, sink: Sink, meter: Meter) -> Sink:
    from streamdown.parse.selectors.selection import Selection

    include = None if options.include is None else options.selector(options.include)
    exclude = None if options.exclude is None else options.selector(options.exclude)
    return Selection(include, exclude, sink, meter)


def _parser(options: Options, sink: Sink, visibility: Visibility, meter: Meter) -> Target:
    if options.parser == "html5":
        from streamdown.parse.html5 import Html5Parser

        return Html5Parser(sink, visibility, meter)
    return Parser(sink, visibility, meter)
