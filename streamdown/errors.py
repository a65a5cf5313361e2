"""The classes of failure, and how any other exception gets one.

Each message names the cause and what to do about it.
"""

from collections.abc import Callable
from typing import Any, NoReturn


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


class HookError(Exception):
    """Carries the error of a hook past the converter's guard against its own bugs."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        self.error = error


def call_hook(hook: Callable[..., object], *arguments: object) -> bytes | None:
    """Return the string that `hook` answers, as UTF-8, or `None`."""
    try:
        answer = hook(*arguments)
        if answer is not None and not isinstance(answer, str):
            raise TypeError(f"a hook must return str or None, not {type(answer).__name__}")
        return None if answer is None else answer.encode()
    except Exception as error:
        raise HookError(error) from None


def raise_classed(error: BaseException) -> NoReturn:
    if isinstance(error, HookError):
        raise error.error from error.error.__cause__
    is_classed = isinstance(error, StreamdownError | MemoryError | OSError)
    if is_classed or not isinstance(error, Exception) or _is_from_signal_handler(error):
        raise error
    raise InternalError(
        f"a bug in streamdown ({error!r}); please report it, with the input if you can"
    ) from error


def _is_from_signal_handler(error: Exception) -> bool:
    """A handler runs wherever we happen to be, and is known by being given the frame below it."""
    from traceback import walk_tb

    for frame, _ in walk_tb(error.__traceback__):
        for value in frame.f_locals.values():
            arguments = value if type(value) is tuple else (value,)
            if frame.f_back is not None and any(each is frame.f_back for each in arguments):
                return True
    return False
