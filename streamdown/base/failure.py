"""What the caller gets for an exception inside a stage, or inside a function of their own."""

# Not compiled: it only calls ordinary Python.

from collections.abc import Callable
from typing import NoReturn

from streamdown.errors import InternalError, StreamdownError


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
