"""Finding the files of a job, without holding a list of them."""

import gzip
import os
import re
import stat
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from streamdown.errors import ConfigError

PAGE_ENDING = re.compile(r"\.(html?|xhtml)(\.gz)?\Z", re.IGNORECASE)
ARCHIVE_ENDING = re.compile(r"\.warc(\.gz|\.zst|\.lz4)?\Z", re.IGNORECASE)


class Found(NamedTuple):
    """An input file. Its `name` is its place in the mirrored tree."""

    path: str
    name: str
    is_archive: bool
    size: int
    stamp: str


def find(inputs: Sequence[Path]) -> Iterator[Found]:
    """Name each file from the deepest folder that holds all of the inputs but archives."""
    paths = [_absolute(path) for path in inputs]
    folders = {path for path in paths if _is_folder(path)}
    archives = {path for path in paths if path not in folders and _is_archive(path)}
    bases = [path if path in folders else path.parent for path in paths if path not in archives]
    root = os.path.commonpath(bases) if bases else ""
    for path in paths:
        if path in archives:
            yield describe(str(path), path.name, True)
        elif path in folders:
            yield from _in_folder(str(path), root)
        else:
            yield describe(str(path), os.path.relpath(path, root), False)


def describe(path: str, name: str, is_archive: bool) -> Found:
    try:
        status = os.stat(path)
    except OSError:  # The worker will meet the same error, and report it.
        return Found(path, name, is_archive, 0, "")
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Found(path, name, is_archive, status.st_size, stamp)


def is_sliceable(archive: str) -> bool:
    """Whether a record can be found in the middle of it."""
    return not archive.lower().endswith((".zst", ".lz4"))


def walk(folder: str, unreadable: Callable[[str], object]) -> Iterator[os.DirEntry[str]]:
    """All that is under `folder` and is not a folder. Links to folders are not followed."""
    waiting = [folder]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        yield entry
        except OSError:
            unreadable(folder)


def _in_folder(folder: str, root: str) -> Iterator[Found]:
    unreadable: list[str] = []
    start = len(os.path.join(root, ""))
    for entry in walk(folder, unreadable.append):
        is_archive = ARCHIVE_ENDING.search(entry.name) is not None
        # Opening a pipe or a device could wait for ever; a broken link is worth a failure.
        if (is_archive or PAGE_ENDING.search(entry.name)) and (
            os.path.isfile(entry) or not os.path.exists(entry)
        ):
            yield describe(entry.path, entry.path[start:], is_archive)
    for path in unreadable:
        yield Found(path, path[start:] or os.path.basename(path), False, 0, "")


def _absolute(path: Path) -> Path:
    """A link to a file keeps its own name, which says what the file is."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _is_folder(path: Path) -> bool:
    mode = path.stat().st_mode
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        raise ConfigError(f"{path} is not a file or a folder; pipe a WARC in, and name '-'")
    return stat.S_ISDIR(mode)


def _is_archive(path: Path) -> bool:
    if PAGE_ENDING.search(path.name):
        return False
    if ARCHIVE_ENDING.search(path.name):
        return True
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            return bool(file.read(5) == b"WARC/")
    except (OSError, EOFError, zlib.error):
        return False
