"""Choosing the writer that the `output` option asks for."""

from streamdown.base.meter import Meter
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Writer
from streamdown.flow.urls import Urls
from streamdown.write.plain import PlainWriter
from streamdown.write.writer import MarkdownWriter


def new_writer(settings: Settings, urls: Urls, meter: Meter) -> Writer:
    return PlainWriter(settings, meter) if settings.plain else MarkdownWriter(settings, urls, meter)
