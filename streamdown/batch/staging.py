"""A task's own folder: the files that it has made, and a journal of them for the parent.

Workers write nowhere else, so one that dies, or outlives its job, can spoil nothing. The journal
is a file because an archive may have any number of pages, failures and links.
"""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from streamdown.batch import names


class StagedFile(NamedTuple):
    """A file that is to be put at `name` in OUT, as all or part of `output`."""

    output: str
    name: str
    digest: str


class Failure(NamedTuple):
    unit: int
    line: str


class Link(NamedTuple):
    """A page's link to the file at `path`. A picture has its `place` in the tree."""

    unit: int
    path: str
    place: str | None


Entry = StagedFile | Failure | Link
_ENTRIES: dict[str, Any] = {kind.__name__: kind for kind in (StagedFile, Failure, Link)}
_JOURNAL = "journal"


class Staging:
    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / secrets.token_hex(8)
        # Without its parents: a worker that lacks shared storage must not make an OUT of its own.
        self.folder.mkdir()
        self._journal = (self.folder / _JOURNAL).open("x", encoding="ascii")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()

    def note(self, entry: Entry) -> None:
        self._journal.write(json.dumps([type(entry).__name__, *entry]) + "\n")

    def has(self, output: str, name: str) -> bool:
        return staged_path(self.folder, output, name).exists()

    @contextmanager
    def file(self, output: str, name: str) -> Iterator[IO[bytes]]:
        """A new file, which counts only if the block succeeds."""
        path = staged_path(self.folder, output, name)
        try:
            with path.open("w+b") as file:
                yield file
                file.seek(0)
                digest = digest_of(file)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self.note(StagedFile(output, name, digest))


def journal(folder: Path) -> Iterator[Entry]:
    with (folder / _JOURNAL).open(encoding="ascii") as file:
        for kind, *fields in map(json.loads, file):
            yield _ENTRIES[kind](*fields)


def staged_path(folder: Path, output: str, name: str) -> Path:
    """Within an output, names that some file system takes to be the same give the same path."""
    return folder / sha256(os.fsencode(f"{output}/{names.folded(name)}")).hexdigest()[:32]


def digest_of(file: Any) -> str:
    return file_digest(file, "sha256").hexdigest()
