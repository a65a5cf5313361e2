"""Calling the caller's functions, whose errors must come out as they went in."""

# Not compiled: it only calls ordinary Python.

from collections.abc import Callable

from streamdown.failure import HookError


def call_hook(hook: Callable[..., object], *arguments: object) -> bytes | None:
    """Return the string that `hook` answers, as UTF-8, or `None`."""
    try:
        answer = hook(*arguments)
        if answer is not None and not isinstance(answer, str):
            raise TypeError(f"a hook must return str or None, not {type(answer).__name__}")
        return None if answer is None else answer.encode()
    except Exception as error:
        raise HookError(error) from None
