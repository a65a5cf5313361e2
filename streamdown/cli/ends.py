"""The two ends of a command: where the page comes from, and where the result goes."""

import errno
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

from streamdown.errors import StreamdownError
from streamdown.limits import Limits
from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import SAVED_SUFFIXES, Body
from streamdown.sources.streams import file_body

STANDARD = "-"
_STDIN, _STDOUT, _STDERR = 0, 1, 2
# Enough for the 16 MiB that --untrusted admits, at one megabit a second.
UNTRUSTED_TIME = 150
# A smaller file is done before a progress bar would appear, and is spared its import.
_LONG_FILE = 2**23
# A host, then a port, a path or one of the commonest endings of a site's name.
_BARE_ADDRESS = (
    r"(?i)www\.|(?:localhost|[\w-]+(?:\.[\w-]+)+)[:/?]|[\w.-]+\.(?:com|org|net|edu|gov|io|dev)$"
)


class CommandError(StreamdownError):
    """The command cannot use what it was given."""


def standard_input() -> BinaryIO:
    try:
        return open(_STDIN, "rb", closefd=False)
    except OSError as error:
        message = f"cannot read standard input ({error.strerror}); pipe it in, or name a file"
        raise CommandError(message) from error


@contextmanager
def reading(
    source: str, params: Mapping[str, Any], options: Mapping[str, Any]
) -> Iterator[Body[Iterable[Chunk]]]:
    """Open a file name, `-` or a URL as a source for the library."""
    with ExitStack() as stack:
        size = None
        if is_address(source):
            from streamdown.cli.fetch import Clock, fetching

            max_time = params["max_time"] or (UNTRUSTED_TIME if params["untrusted"] else None)
            clock = Clock(params["timeout"], max_time)
            page = fetching(source, params["header"], clock, params["max_redirects"])
            body = stack.enter_context(page)
        else:
            file = stack.enter_context(_open(source))
            body = file_body(file, source, options.get("limits", Limits()).max_input)
            size = os.fstat(file.fileno()).st_size or None
        # On a terminal that shows the output, a bar would be in the way.
        goes_to_file = params["out"] != STANDARD or stat.S_ISREG(os.fstat(_STDOUT).st_mode)
        is_long = size is None or size >= _LONG_FILE
        if goes_to_file and is_long and (show := stack.enter_context(progress_bar(delay=1))):
            # What a message or a book comes to is not known beforehand.
            is_saved = source.lower().removesuffix(".gz").endswith(SAVED_SUFFIXES)
            body.chunks = _counted(body.chunks, show, None if is_saved else size)
        yield body


def _open(source: str) -> BinaryIO:
    return standard_input() if source == STANDARD else open(source, "rb")


def _counted(
    chunks: Iterable[Chunk], show: Callable[[int, int | None], None], total: int | None
) -> Iterator[Chunk]:
    done = 0
    for chunk in chunks:
        yield chunk
        done += len(chunk)
        show(done, total)


@contextmanager
def naming(source: str | None) -> Iterator[None]:
    """Among several sources, a failure says which it was."""
    try:
        yield
    except StreamdownError as error:
        if source is None or (is_address(source) and public_name(source) in str(error)):
            raise
        raise CommandError(f"{public_name(source)}: {error}") from error


def public_name(source: str) -> str:
    """A path as it was given, or an address without its password and query."""
    if not is_address(source):
        return source
    from streamdown.sources.http import base_url

    return base_url(source) or "the address"


def is_address(name: str) -> bool:
    return re.match(r"(?i)[a-z][a-z0-9+.-]+://", name) is not None


def lacks_scheme(name: str) -> bool:
    """Whether this is no path, and looks like an address without its `https://`."""
    return bool(re.match(_BARE_ADDRESS, name)) and not os.path.exists(name.partition("/")[0])


def for_terminal(text: str) -> str:
    """A file's name or a server's words must not break the line, or drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(line: str) -> None:
    if sys.stderr is not None:  # Or `print` would fall back on the output.
        print(for_terminal(line), file=sys.stderr)


@contextmanager
def output_to(target: str) -> Iterator[BinaryIO]:
    """Open `-` or a file, which is replaced only if the block succeeds."""
    # Replacing the file behind /dev/stdout would undo the shell's `>>`.
    if target == STANDARD or _is_same_file(target, _STDOUT):
        with open(_STDOUT, "wb", closefd=False) as file:
            yield file
        return
    import signal

    from streamdown.saving import writing

    # By default SIGTERM would leave the temporary file behind.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with writing(target) as file:
            yield file
    finally:
        signal.signal(signal.SIGTERM, before)


def write_all(texts: Iterable[str], file: BinaryIO) -> None:
    """Write each text as soon as it comes, in UTF-8 whatever the locale."""
    for text in texts:
        file.write(text.encode())
        file.flush()


def require_usable(sources: Sequence[str], targets: Sequence[str]) -> None:
    """Refuse a missing input, and writing over an input."""
    files = [name for name in sources if name != STANDARD and not is_address(name)]
    for name in files:
        _require_file(name, is_last_of_several=name != sources[0] and name == sources[-1])
    inputs: list[str | int] = [*files, _STDIN] if STANDARD in sources else [*files]
    for target in targets:
        if any(_is_same_file(_output(target), each) for each in inputs):
            name = "standard output" if target == STANDARD else target
            raise CommandError(f"{name} is also the input; write to another file")


def is_same_output(first: str, second: str) -> bool:
    if STANDARD not in (first, second) and os.path.realpath(first) == os.path.realpath(second):
        return True
    return first == second or _is_same_file(_output(first), _output(second))


def _require_file(name: str, is_last_of_several: bool) -> None:
    if os.path.isdir(name):
        raise CommandError(
            f"{name} is a folder; convert its pages with 'streamdown batch {name} -o OUT'"
        )
    if os.path.exists(name):
        return
    missing = os.strerror(errno.ENOENT)
    if lacks_scheme(name):
        address = public_name(f"https://{name}")
        raise CommandError(f"{missing}; for a web page, give the scheme: {address}")
    if is_last_of_several and name.endswith((".md", ".txt")):
        raise CommandError(f"{name}: {missing}; to write to it, use -o {name}")
    os.stat(name)


def _output(target: str) -> str | int:
    return _STDOUT if target == STANDARD else target


def _is_same_file(first: str | int, second: str | int) -> bool:
    """Whether two names or descriptors are one regular file. A terminal may well be both ends."""
    try:
        status = os.stat(first)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(second))
    except OSError:
        return False


@contextmanager
def progress_bar(delay: float = 0) -> Iterator[Callable[[int, int | None], None] | None]:
    """Yield a function that shows the bytes done and their total, or `None` off a terminal.

    The bar appears after `delay` seconds, and is wiped at the end.
    """
    if not os.isatty(_STDERR):
        yield None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would keep a batch from forking.
    with tqdm(
        desc="Converting", unit="B", unit_scale=True, leave=False, delay=delay, miniters=1
    ) as bar:

        def show(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
