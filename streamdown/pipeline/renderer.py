"""The Markdown stage as one piece: events in, text out."""

from typing import Final, final

from streamdown.base.meter import Meter
from streamdown.flow.settings import Settings, settings_for
from streamdown.flow.stage import Flow, Writer
from streamdown.flow.urls import Urls
from streamdown.options import Options
from streamdown.parse.sink import Outlet, Sink
from streamdown.read.headings import HeadingFinder
from streamdown.read.reader import Reader
from streamdown.tables.stage import Tables
from streamdown.write.choice import new_writer


def sink_for(writer: Writer, settings: Settings, urls: Urls, meter: Meter) -> Sink:
    """Put the stages that read a document in front of `writer`."""
    blocks: Flow = HeadingFinder(writer) if settings.infer_headings else writer
    return Reader(Tables(blocks, meter), writer, settings, urls, meter)


@final
class Renderer(Outlet[str]):
    """Give `sink` the events of a document, and `take` the output as it settles."""

    def __init__(self, options: Options, meter: Meter) -> None:
        settings = settings_for(options)
        urls = Urls(settings.base_url, settings.rewrite_url)
        writer = new_writer(settings, urls, meter)
        super().__init__(sink_for(writer, settings, urls, meter))
        self._writer: Final = writer

    def take(self) -> str:
        return self._writer.take()
