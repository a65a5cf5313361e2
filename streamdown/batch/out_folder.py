"""Making and removing things in OUT, never through a link that leads out of it."""

import errno
import os
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from streamdown.batch.inputs import walk
from streamdown.batch.work import FOLDER
from streamdown.saving.atomic import TEMPORARY_PATTERN


def make_folder(out: Path, folder: Path) -> None:
    _require_inside(out, folder)
    folder.mkdir(parents=True, exist_ok=True)


def remove(out: Path, output: str) -> None:
    """Remove an output, if it is there."""
    path = out / output
    with suppress(OSError):
        _require_inside(out, path.parent)
        if output.endswith(FOLDER):
            shutil.rmtree(path)
        else:
            path.unlink()


def sweep(out: Path) -> None:
    """Remove the unfinished files that killed workers have left."""
    for entry in walk(str(out), lambda unreadable: None):
        if fnmatch(entry.name, TEMPORARY_PATTERN):
            with suppress(OSError):
                os.unlink(entry)


def _require_inside(out: Path, folder: Path) -> None:
    if folder != out and not Path(os.path.realpath(folder)).is_relative_to(out):
        message = "a symbolic link leads out of the output folder; remove it"
        raise PermissionError(errno.EPERM, message, str(folder))
