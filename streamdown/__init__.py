"""A streaming HTML-to-Markdown converter and main-content extractor."""

from importlib import import_module
from typing import TYPE_CHECKING

from streamdown.api import convert, events, extract, is_readerable, sections, stream
from streamdown.converter import Converter
from streamdown.errors import (
    ConfigError,
    EncodingError,
    InternalError,
    InvalidInputError,
    LimitError,
    SelectorError,
    SpoolError,
    StreamdownError,
)
from streamdown.limits import Limits
from streamdown.sources.streams import Stream

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata
    from streamdown.parse.events import End, Start, Text
    from streamdown.pipeline.article import Article
    from streamdown.report import Problem, Report
    from streamdown.sectioning.section import Section
    from streamdown.sources.asynchronous import AsyncStream, aextract, asections, astream
else:
    # Loaded on first use, to keep the import quick.
    _LAZY = {
        "Article": "pipeline.article",
        "AsyncStream": "sources.asynchronous",
        "End": "parse.events",
        "Metadata": "metadata.record",
        "Problem": "report",
        "Report": "report",
        "Section": "sectioning.section",
        "Start": "parse.events",
        "Text": "parse.events",
        "aextract": "sources.asynchronous",
        "asections": "sources.asynchronous",
        "astream": "sources.asynchronous",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})


__version__ = "0.2.0"

__all__ = [
    "Article",
    "AsyncStream",
    "ConfigError",
    "Converter",
    "EncodingError",
    "End",
    "InternalError",
    "InvalidInputError",
    "LimitError",
    "Limits",
    "Metadata",
    "Problem",
    "Report",
    "Section",
    "SelectorError",
    "SpoolError",
    "Start",
    "Stream",
    "StreamdownError",
    "Text",
    "aextract",
    "asections",
    "astream",
    "convert",
    "events",
    "extract",
    "is_readerable",
    "sections",
    "stream",
]
