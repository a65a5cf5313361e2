"""Choosing the writer that the `output` option asks for."""

from streamdown.base.meter import Meter
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Writer
from streamdown.flow.urls import Urls
from streamdown.write.citations import LinkNumbers
from streamdown.write.plain import PlainWriter
from streamdown.write.writer import MarkdownWriter


def new_writer(settings: Settings, urls: Urls, meter: Meter, is_preview: bool = False) -> Writer:
    """A preview made here belongs to no one writer, so it has no numbers to give its links."""
    if settings.plain:
        return PlainWriter(settings, meter)
    numbers = LinkNumbers() if settings.references and not is_preview else None
    return MarkdownWriter(settings, urls, meter, numbers, is_preview)
