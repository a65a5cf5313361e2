"""Choosing the notation that the `output` option asks for."""

from streamdown.base.meter import Meter
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Writer
from streamdown.flow.urls import Urls
from streamdown.write.citations import LinkNumbers
from streamdown.write.html import Html
from streamdown.write.markdown import Markdown
from streamdown.write.normaliser import Normaliser
from streamdown.write.output import Output
from streamdown.write.plain import PlainText


def new_writer(settings: Settings, urls: Urls, meter: Meter, is_preview: bool = False) -> Writer:
    """A preview made here belongs to no one writer, so it has no numbers to give its links."""
    output = Output(meter)
    if settings.is_markdown:
        numbers = LinkNumbers() if settings.references and not is_preview else None
        return Normaliser(Markdown(settings, output, is_preview, numbers), urls)
    if settings.plain:
        return Normaliser(PlainText(settings, output, is_preview), urls)
    return Normaliser(Html(settings, output, is_preview), urls)
