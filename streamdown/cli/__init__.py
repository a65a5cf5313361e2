"""The `streamdown` command: picks a subcommand, and turns every ending into an exit status."""

import errno
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from streamdown.cli.ends import printable, say
from streamdown.errors import StreamdownError

_SUBCOMMANDS = ("batch", "explain")
_MODULES = {"convert": "convert", "explain": "convert", "batch": "batch"}
# What a shell reports for a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.ENOTDIR: "check the path",
    errno.EISDIR: "name a file, or use 'streamdown batch' for a folder",
    errno.EACCES: "check the permissions of the file and its folder",
    errno.ENOSPC: "free some space, or write elsewhere",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        _run(list(sys.argv[1:] if arguments is None else arguments))
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.UsageError as error:
        click.UsageError(printable(error.format_message()), error.ctx).show()
        return error.exit_code
    except (KeyboardInterrupt, click.Abort):
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except (StreamdownError, click.ClickException, OSError, MemoryError) as error:
        say(f"streamdown: {_describe(error)}")
        return 1
    return 0


def _run(arguments: list[str]) -> None:
    name, program = "convert", "streamdown"
    if arguments and arguments[0] in _SUBCOMMANDS:
        name = arguments.pop(0)
        program += f" {name}"
    command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    with command.make_context(program, arguments, help_option_names=["-h", "--help"]) as context:
        command.invoke(context)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; lower --max-memory to find the cause, or free some"
    if isinstance(error, OSError) and error.strerror:
        subject = f"{error.filename}: " if isinstance(error.filename, str) else ""
        remedy = _REMEDIES.get(error.errno or 0)
        return subject + error.strerror + (f"; {remedy}" if remedy else "")
    return str(error)
