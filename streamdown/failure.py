"""What the caller gets for an exception inside a stage."""

from typing import NoReturn

from streamdown.errors import InternalError, StreamdownError


class HookError(Exception):
    """Carries the error of a hook past the converter's guard against its own bugs."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        self.error = error


def raise_classed(error: BaseException) -> NoReturn:
    if isinstance(error, HookError):
        raise error.error from error.error.__cause__
    is_classed = isinstance(error, StreamdownError | MemoryError | OSError)
    if is_classed or not isinstance(error, Exception):
        raise error
    raise InternalError(
        f"a bug in streamdown ({error!r}); please report it, with the input if you can"
    ) from error
