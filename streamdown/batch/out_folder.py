"""All that a job does to the files in OUT.

It replaces or deletes only a file whose digest the ledger has, so one that streamdown wrote and
nobody has changed. The digest of a new file is committed before the file is moved in, so whenever
a job stops, the ledger knows both what may be there.
"""

import errno
import io
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from streamdown.batch.ledger import Ledger
from streamdown.batch.work import Recipe, StagedFile, digest_of, staged_path, stops_the_job
from streamdown.saving import move_over

# A commit for each file would cost more than moving it, and an archive may give millions.
_FILES_IN_A_COMMIT = 1024


class OutFolder:
    """A `name` is relative to OUT, with `/` between its parts; a `path` is absolute."""

    def __init__(self, out: Path, ledger: Ledger) -> None:
        self._out = out
        self._ledger = ledger
        self._checked_folder = out

    def is_free(self, name: str) -> bool:
        return not os.path.lexists(self._out / name)

    def knows(self, name: str) -> bool:
        """Whether the file of this name is, or once was, an output."""
        return bool(self._digests(name))

    def is_output(self, path: str) -> bool:
        name = self._name_of(path)
        return name is not None and self.knows(os.fsdecode(name))

    def give_up(self, path: str) -> None:
        """Never touch the file at `path` again."""
        update = "UPDATE files SET digest = NULL, incoming = NULL WHERE name = :name"
        self._ledger.query(update, name=self._name_of(path))

    def is_lost(self, name: str, digest: str | None) -> bool:
        path = self._out / name
        try:
            return _is_blank(path) and _digest_at(path) != digest
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False

    def is_intact(self, name: str) -> bool:
        with suppress(OSError):
            return _digest_at(self._out / name) in self._digests(name)
        return False

    def may_write(self, name: str) -> bool:
        return (
            self.is_free(name)
            or self.is_intact(name)
            or (self.knows(name) and self.is_lost(name, None))
        )

    def install(
        self, folder: Path, files: Iterable[StagedFile]
    ) -> Iterator[tuple[StagedFile, OSError]]:
        """Move staged files into place. Yields each that cannot be, with the reason."""
        waiting = iter(files)
        while some := list(islice(waiting, _FILES_IN_A_COMMIT)):
            moves = []
            for file in some:
                try:
                    if self._expect(file, folder.name):
                        moves.append(file)
                except OSError as error:
                    yield _refused(file, error)
            self._ledger.commit()
            for file in moves:
                try:
                    move_over(staged_path(folder, file.output, file.name), self._out / file.name)
                except OSError as error:
                    yield _refused(file, error)
                else:
                    update = "UPDATE files SET digest = incoming WHERE name = :name"
                    self._ledger.query(update, name=os.fsencode(file.name))

    def remove(self, output: str, but_from: Path | None = None) -> None:
        """Remove the files of `output`, but for those of one staging folder. Edited ones stay."""
        where = "FROM files WHERE output = :output AND delivery != :kept"
        values = {"output": os.fsencode(output), "kept": but_from.name if but_from else ""}
        for name, digest in self._ledger.query(f"SELECT name, digest {where}", **values):
            path = self._out / os.fsdecode(name)
            with suppress(OSError):
                self._require_inside(path.parent)
                if self.is_intact(os.fsdecode(name)) or (digest and _is_blank(path)):
                    path.unlink()
                    self._remove_empty_folders(path.parent)
        self._ledger.query(f"DELETE {where}", **values)

    def _expect(self, file: StagedFile, delivery: str) -> bool:
        """Enter `file` in the ledger if it may take its name. Return whether it need be moved."""
        path = self._out / file.name
        self._make_folder(path.parent)
        found = _digest_at(path) if os.path.lexists(path) else None
        known = self._digests(file.name)
        is_ours = found is None or found in known or _is_blank(path)
        if not is_ours and found != file.digest:
            raise FileExistsError(
                errno.EEXIST,
                "this has been changed, or is not streamdown's, so it is left as it is; "
                "move it away and run again",
                str(path),
            )
        # Someone else's file that says the same will do, and stays theirs.
        self._ledger.query(
            "INSERT OR REPLACE INTO files VALUES (:name, :output, :digest, :incoming, :delivery)",
            name=os.fsencode(file.name),
            output=os.fsencode(file.output),
            digest=found if is_ours else None,
            incoming=file.digest if is_ours else None,
            delivery=delivery,
        )
        return is_ours

    def _digests(self, name: str) -> tuple[str | None, ...]:
        select = "SELECT digest, incoming FROM files WHERE name = :name"
        return tuple(self._ledger.query(select, name=os.fsencode(name)).fetchone() or ())

    def _name_of(self, path: str) -> bytes | None:
        top = os.path.join(self._out, "")
        return os.fsencode(path[len(top) :].replace(os.sep, "/")) if path.startswith(top) else None

    def _make_folder(self, folder: Path) -> None:
        if folder == self._checked_folder:
            return
        self._require_inside(folder)
        missing = [path for path in (folder, *folder.parents) if not path.is_dir()]
        for path in reversed(missing):
            path.mkdir()
            insert = "INSERT OR IGNORE INTO folders VALUES (:name)"
            self._ledger.query(insert, name=self._name_of(str(path)))
        self._checked_folder = folder

    def _remove_empty_folders(self, folder: Path) -> None:
        """Only those that streamdown made. One that is not empty raises."""
        self._checked_folder = self._out
        for path in (folder, *folder.parents):
            name = self._name_of(str(path))
            if not self._ledger.count("SELECT count(*) FROM folders WHERE name = :name", name=name):
                return
            path.rmdir()
            self._ledger.query("DELETE FROM folders WHERE name = :name", name=name)

    def _require_inside(self, folder: Path) -> None:
        if not Path(os.path.realpath(folder)).is_relative_to(self._out):
            message = "a symbolic link leads out of the output folder; remove it"
            raise PermissionError(errno.EPERM, message, str(folder))


@contextmanager
def empty_scratch(recipe: Recipe, is_private: bool) -> Iterator[None]:
    """Clear away what earlier runs have left, and at the end what this one has."""
    shutil.rmtree(recipe.scratch, ignore_errors=True)
    if recipe.scratch.is_symlink():
        recipe.scratch.unlink()
    # An output may be less readable than OUT is. Workers elsewhere may be other users.
    recipe.scratch.mkdir(0o700 if is_private else 0o777, exist_ok=True)
    try:
        yield
    finally:
        shutil.rmtree(recipe.scratch, ignore_errors=True)


def _refused(file: StagedFile, error: OSError) -> tuple[StagedFile, OSError]:
    if stops_the_job(error):
        raise error
    return file, error


def _digest_at(path: Path) -> str:
    """Of a regular file. For a link, a folder or a device, nothing that a file could have."""
    if not stat.S_ISREG(path.lstat().st_mode):
        return ""
    with path.open("rb") as file:
        return digest_of(file)


def _is_blank(path: Path) -> bool:
    """A power cut can leave a new file empty, or full of zeros."""
    if not stat.S_ISREG(path.lstat().st_mode):
        return False
    with path.open("rb", buffering=0) as file:
        while data := file.read(io.DEFAULT_BUFFER_SIZE):
            if data.strip(b"\0"):
                return False
    return True
