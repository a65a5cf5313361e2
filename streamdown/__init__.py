"""A streaming HTML-to-Markdown converter and main-content extractor."""

from streamdown.converter import Converter
from streamdown.errors import (
    ConfigError,
    EncodingError,
    InternalError,
    InvalidInputError,
    LimitError,
    SelectorError,
    StreamdownError,
)
from streamdown.limits import Limits
from streamdown.parse.events import End, Start, Text
from streamdown.report import Problem, Report
from streamdown.sources.api import convert, extract

__all__ = [
    "ConfigError",
    "Converter",
    "EncodingError",
    "End",
    "InternalError",
    "InvalidInputError",
    "LimitError",
    "Limits",
    "Problem",
    "Report",
    "SelectorError",
    "Start",
    "StreamdownError",
    "Text",
    "convert",
    "extract",
]
