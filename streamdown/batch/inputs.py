"""Finding the files of a job, without holding a list of them."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from streamdown.batch import names
from streamdown.batch.names import LEDGER, STATE_FOLDER, Kind
from streamdown.batch.work import Reasons, Recipe, require
from streamdown.errors import ConfigError

LINK_OUT = "link out of the folder"


class Found(NamedTuple):
    """An input file. Its `name` is its place in the mirrored tree."""

    path: str
    name: str
    kind: Kind
    size: int
    stamp: str


class Inputs:
    """The files and folders that a command names.

    Attributes:
        folders: Those in which something was found. A drive that is not mounted looks empty.
        passed_over: What was found in them, and is no input.
    """

    def __init__(self, paths: Sequence[Path], recipe: Recipe, follows_links: bool) -> None:
        self._kinds = {path: _kind_at(path) for path in map(_absolute, paths)}
        self._recipe = recipe
        self._follows_links = follows_links
        self._tops = {
            path if kind is None else path.parent
            for path, kind in self._kinds.items()
            if kind in (None, Kind.PAGE)
        }
        self.files = [str(path) for path, kind in self._kinds.items() if kind is not None]
        self.folders: set[str] = set()
        self.passed_over = Reasons()

    def find(self, is_output: Callable[[str], bool]) -> Iterator[Found]:
        """Name each file from the deepest folder that holds all of the inputs but archives."""
        root = os.path.commonpath(list(self._tops)) if self._tops else ""
        start = len(os.path.join(root, ""))
        for path, kind in self._kinds.items():
            if kind is not None:
                yield describe(str(path), path.name if kind.is_archive else str(path)[start:], kind)
                continue
            for file, kind in self._in_folder(str(path), is_output):
                self.folders.add(str(path))
                yield describe(file, file[start:] or os.path.basename(file), kind)

    def holds(self, path: str) -> bool:
        """Whether a file that a page refers to may be read."""
        where = Path(path if self._follows_links else os.path.realpath(path))
        return not self._tops.isdisjoint(where.parents)

    def _in_folder(self, top: str, is_output: Callable[[str], bool]) -> Iterator[tuple[str, Kind]]:
        # Each folder, with where the links really are that have led to it.
        waiting: list[tuple[str, tuple[Path, ...]]] = [(top, ())]
        while waiting:
            folder, trail = waiting.pop()
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        links = (*trail, Path(folder).resolve()) if entry.is_symlink() else trail
                        if entry.is_symlink() and (
                            reason := self._why_not_follow(entry, top, links)
                        ):
                            self.passed_over.add(reason)
                        elif os.path.isdir(entry):
                            waiting += [] if _is_state_of_a_job(entry) else [(entry.path, links)]
                        elif not is_output(entry.path) and (kind := self._kind_of(entry)):
                            yield entry.path, kind
            except OSError:  # The worker will meet the same error, and report it.
                yield folder, Kind.PAGE

    def _why_not_follow(
        self, link: os.DirEntry[str], top: str, trail: tuple[Path, ...]
    ) -> str | None:
        target = Path(os.path.realpath(link))
        if self._follows_links:
            is_loop = any(folder.is_relative_to(target) for folder in trail)
            return "link that goes in a circle" if is_loop else None
        if not target.is_relative_to(top):
            return LINK_OUT
        return "link to a folder" if os.path.isdir(target) else None

    def _kind_of(self, entry: os.DirEntry[str]) -> Kind | None:
        kind = names.kind_of(entry.name)
        if kind in (None, Kind.PICTURE):
            self.passed_over.add(names.reason_for(entry.name))
        # Opening a pipe or a device could wait for ever; a broken link is worth a failure.
        elif not os.path.isfile(entry) and os.path.exists(entry):
            self.passed_over.add("pipe or device")
        elif kind in (Kind.JSON_LINES, Kind.PARQUET) and self._lacks_html(entry.path, kind):
            self.passed_over.add(f"table without a column {self._recipe.html_column}")
        else:
            return kind
        return None

    def _lacks_html(self, path: str, kind: Kind) -> bool:
        from streamdown.batch.archives.datasets import columns_of

        wanted = self._recipe.html_column
        columns = columns_of(path, kind, self._recipe, [wanted])
        return bool(columns) and wanted not in columns


def describe(path: str, name: str, kind: Kind) -> Found:
    try:
        status = os.stat(path)
    except OSError:  # The worker will meet the same error, and report it.
        return Found(path, name, kind, 0, "")
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Found(path, name, kind, status.st_size, stamp)


def is_gone(path: str) -> bool:
    """Whether it is certain that there is no such file."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_state_of_a_job(folder: os.DirEntry[str]) -> bool:
    return folder.name == STATE_FOLDER and os.path.exists(os.path.join(folder, LEDGER))


def _absolute(path: Path) -> Path:
    """A link to a file keeps its own name, which says what the file is."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _kind_at(path: Path) -> Kind | None:
    """Of a path that the user has named, which may have any ending; `None` for a folder."""
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        return None
    if not stat.S_ISREG(mode):
        raise ConfigError(f"{path} is not a file or a folder; pipe an archive in, and name '-'")
    kind = names.kind_of(path.name)
    if kind in (None, Kind.PICTURE):
        from streamdown.batch import archives

        kind = archives.kind_at(str(path))
    if kind == Kind.PARQUET:
        require("pyarrow.parquet", "parquet")
    return kind or Kind.PAGE
