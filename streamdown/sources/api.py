"""The functions that take a whole source."""

from typing import TYPE_CHECKING, Any

from streamdown.converter import Converter
from streamdown.options import Options, options_from
from streamdown.parse.meter import Meter
from streamdown.parse.sink import NullSink
from streamdown.pipeline import Pipeline

if TYPE_CHECKING:
    from streamdown.article.result import Article


def convert(source: Any, **options: Any) -> str:
    """Return the Markdown of a whole document."""
    converter = Converter(**options)
    converter.count_output_as_memory()
    return converter.feed(source) + converter.close()


class _NoOutput:
    def __init__(self, options: Options, meter: Meter) -> None:
        self.sink = NullSink()

    def take(self) -> None:
        return None


def extract(source: Any, **options: Any) -> "Article":
    """Return the main content of a page."""
    pipeline = Pipeline(options_from(options | {"article": True}), _NoOutput)
    pipeline.feed(source)
    pipeline.close()
    return pipeline.article
