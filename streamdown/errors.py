"""The classes of failure. Each message names the cause and what to do about it."""

from typing import Any


class StreamdownError(Exception):
    """The base of every error that streamdown raises."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take fields that `args` lacks, so unpickling must not call `__init__`.
        return Exception.__new__, (type(self), *self.args), self.__dict__


class InvalidInputError(StreamdownError):
    """The input is not HTML; `kind` says what it seems to be."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


class EncodingError(StreamdownError):
    """The byte at `offset` is not valid in `encoding`."""

    def __init__(self, message: str, encoding: str, offset: int) -> None:
        super().__init__(message)
        self.encoding = encoding
        self.offset = offset


class LimitError(StreamdownError):
    """The document passed the limit named `limit`: `observed` is over `maximum`."""

    def __init__(self, limit: str, maximum: int, observed: int) -> None:
        flag = "--" + limit.replace("_", "-")
        super().__init__(
            f"{limit} is {maximum:,} and this input reached {observed:,}; "
            f"if you trust it, raise the limit with Limits({limit}=...) or {flag}"
        )
        self.limit = limit
        self.maximum = maximum
        self.observed = observed


class ConfigError(StreamdownError):
    """An option is unknown or has a bad value, or an extra is not installed."""


class SelectorError(ConfigError):
    """A CSS selector is malformed or unsupported at `position`, counted from 0."""

    def __init__(self, reason: str, selector: str, position: int) -> None:
        shown = selector if len(selector) <= 200 else selector[:200] + "..."
        super().__init__(f"{reason}, at position {position} of the selector {shown!r}")
        self.selector = selector
        self.position = position


class SpoolError(StreamdownError):
    """The temporary file that holds a long document for ranking cannot be written or read."""


class InternalError(StreamdownError):
    """A bug in streamdown. The exception behind it is its `__cause__`."""
