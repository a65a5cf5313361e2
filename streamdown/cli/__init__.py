"""The `streamdown` command: starts it, and turns every ending into an exit status."""

import atexit
import errno
import gc
import os
import sys
from collections import defaultdict
from collections.abc import Sequence

from streamdown.cli import ends, pages
from streamdown.errors import StreamdownError

# What a shell reports for a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.ENOTDIR: "check the path",
    errno.EISDIR: "name a file",
    errno.EACCES: "check the permissions of the file and its folder",
    errno.ENOSPC: "free some space, or write elsewhere",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
        # Modules last as long as the process, and searching them for garbage slows its exit.
        gc.freeze()
        atexit.register(gc.freeze)
    try:
        return _run(list(arguments))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except (StreamdownError, OSError, MemoryError) as error:
        ends.say(f"streamdown: {_describe(error)}")
        return 1


def _run(arguments: list[str]) -> int:
    # Importing click takes longer than converting a page, so the two commonest forms do without.
    sources, out = arguments, ends.STANDARD
    if arguments[-2:-1] == ["-o"] and os.path.basename(arguments[-1]):
        *sources, _, out = arguments
    sources = sources or [ends.STANDARD]
    if all(map(_is_plain_source, sources)):
        pages.convert(sources, {}, defaultdict[str, str | None](lambda: None, out=out))
        return 0
    from streamdown.cli.commands import run

    return run(arguments)


def _is_plain_source(word: str) -> bool:
    if word == ends.STANDARD:
        return not os.isatty(0)
    return not word.startswith("-") and word not in ("batch", "explain") and os.path.isfile(word)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; lower --max-memory to find the cause, or free some"
    if isinstance(error, OSError) and error.strerror:
        subject = f"{error.filename}: " if isinstance(error.filename, str) else ""
        remedy = _REMEDIES.get(error.errno or 0)
        return subject + error.strerror + (f"; {remedy}" if remedy else "")
    return str(error)
