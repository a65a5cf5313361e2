"""Writes a file so that it is either whole or untouched."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write to a temporary file beside `path`, which takes its place if the block succeeds.

    A file that is replaced keeps its permissions. A symbolic link is replaced, not followed, so
    nothing is written outside the folder of `path`; see `writing` for a path that a user names.
    """
    target = Path(path)
    temporary = target.with_name(f".streamdown-{secrets.token_hex(8)}.part")
    old = _regular_file(target)
    # Never, even for a moment, more readable than the file that it replaces.
    mode = 0o666 if old is None else old.st_mode & 0o777
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        move_over(temporary, target)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError) and error.filename == str(temporary):
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise


def move_over(source: Path, target: Path) -> None:
    """Put a finished file in the place of `target`, whose permissions it takes."""
    if (old := _regular_file(target)) is not None:
        _inherit(source, old)
    try:
        source.replace(target)
    except OSError as error:
        # Another file system may be mounted at the target's folder.
        if error.errno != errno.EXDEV:
            raise
        with source.open("rb") as finished, replacing(target) as file:
            shutil.copyfileobj(finished, file)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Like the shell's `>`, but a regular file is only replaced if the block succeeds.

    Links are followed, a read-only file is refused, and a device or pipe is written in place.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with replacing(os.path.realpath(path) if path.is_symlink() else path) as file:
        yield file


def _regular_file(path: Path) -> os.stat_result | None:
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _inherit(path: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # Only root may give a file away.
            os.chown(path, old.st_uid, old.st_gid)
    path.chmod(old.st_mode & 0o777)
