"""What the caller gets for an exception inside a stage."""

# Not compiled: it chains exceptions, and runs once at most.

from typing import NoReturn

from streamdown.errors import InternalError, StreamdownError
from streamdown.markdown.hooks import HookError


def raise_classed(error: BaseException) -> NoReturn:
    if isinstance(error, HookError):
        raise error.error from error.error.__cause__
    is_classed = isinstance(error, StreamdownError | MemoryError | OSError)
    if is_classed or not isinstance(error, Exception):
        raise error
    raise InternalError(
        f"a bug in streamdown ({error!r}); please report it, with the input if you can"
    ) from error
