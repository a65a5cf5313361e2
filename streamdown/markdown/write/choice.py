"""Choosing the writer that the `output` option asks for."""

from streamdown.markdown.flow import Writer
from streamdown.markdown.settings import Settings
from streamdown.markdown.urls import Urls
from streamdown.markdown.write.plain import PlainWriter
from streamdown.markdown.write.writer import MarkdownWriter
from streamdown.parse.meter import Meter


def new_writer(settings: Settings, urls: Urls, meter: Meter) -> Writer:
    return PlainWriter(settings, meter) if settings.plain else MarkdownWriter(settings, urls, meter)
