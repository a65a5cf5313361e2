"""What the parent and its workers tell each other.

Tasks and receipts are small, and can be pickled. What a task makes stays in a staging folder of
its own, with a journal for the parent: an archive may have any number of pages, failures and links.
Workers write nowhere else, so one that dies, or outlives its job, can spoil nothing.
"""

import errno
import json
import os
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NamedTuple, Self

import attrs

from streamdown.batch.names import PAGE_SUFFIXES, STATE_FOLDER, Kind, folded, printable
from streamdown.errors import ConfigError
from streamdown.limits import Limits
from streamdown.options import options_from
from streamdown.pipeline.chunks import Chunk
from streamdown.saving import json_bytes
from streamdown.sources.body import PIECE_SIZE, Body

# Of rows and of lines of failures. A later format only adds fields.
ROW_FORMAT = 2
# Endings and media types come from the input, which may have any number of them.
_MOST_REASONS = 100
# A few rows. With the default, each piece of a row would be a system call.
WRITE_BUFFER = 2**17
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class Step(StrEnum):
    """What to do with a unit. A shard is written whole, so some of its units only keep or drop."""

    CONVERT = "convert"
    KEEP = "keep"
    DROP = "drop"


@attrs.frozen(kw_only=True)
class Recipe:
    """What is the same for every document of a job; `convert_all` describes each field.

    `sections` has the arguments for cutting, if rows are sections.
    """

    out: Path
    options: Mapping[str, Any]
    main: bool = False
    sections: Mapping[str, int] | None = None
    status: tuple[int, ...] = ()
    site: bool = False
    save_images: Path | None = None
    html_column: str = "html"
    url_column: str | None = None
    id_column: str | None = None

    @property
    def limits(self) -> Limits:
        return options_from(self.options).limits

    @property
    def page_suffix(self) -> str:
        return PAGE_SUFFIXES[self.options.get("output", "markdown")]

    @property
    def scratch(self) -> Path:
        """The one folder that workers write in. It is emptied before and after each run."""
        return self.out / STATE_FOLDER / "scratch"


@attrs.frozen(kw_only=True)
class Unit:
    """The least that is done or redone: a file, or a slice of an archive.

    A slice has the items that begin from `start` up to `end`. The first is at `began`, if that is
    known. For a part of a pipe, its `copy` holds them in place of `path`.
    """

    key: int
    path: str
    name: str
    kind: Kind
    output: str
    start: int
    end: int
    step: Step = Step.CONVERT
    began: int | None = None
    copy: "PipeCopy | None" = None

    @property
    def id(self) -> str:
        """Its name, as rows have it."""
        return printable(self.name.replace(os.sep, "/"))


@attrs.frozen
class PipeCopy:
    """A copy of a pipe from `offset` on, and what its reader met and did not copy."""

    path: Path
    offset: int
    damage: tuple[str, ...]
    passed_over: Mapping[str, int]


@attrs.frozen
class Task:
    """Units for one worker. Those that share an output are together, and next to each other.

    With a `trail`, the worker writes there the number of each page before it converts it, so that
    the page which kills it can be told and put in `fatal`.
    """

    units: tuple[Unit, ...]
    trail: Path | None = None
    fatal: frozenset[int] = frozenset()


@attrs.define(kw_only=True)
class Page:
    """A document, wherever it was found. It can be opened only until the next one is asked for.

    Attributes:
        open: Gives its content, with the address and charset that came with it.
        place: Its path, if it is part of a tree of files.
        is_crawled: Whether it is as some server sent it, so that bad bytes are routine.
        truncated: Known only once it has been read.
    """

    id: str
    open: Callable[[], Body[Iterable[Chunk]]]
    place: str | None = None
    url: str | None = None
    status: int | None = None
    date: str | None = None
    is_crawled: bool = False
    truncated: bool = False


class Reasons(Counter[str]):
    """How many things were passed over, by reason."""

    def add(self, reason: str, number: int = 1) -> None:
        self[reason if reason in self or len(self) < _MOST_REASONS else "other"] += number


@attrs.define
class Outcome:
    """What became of a unit.

    It is final unless another try might go better. For a slice, `began` is where its first item
    was found, and `ended` is where the one after its last begins.
    """

    unit: Unit
    converted: int = 0
    passed_over: Reasons = attrs.field(factory=Reasons)
    is_final: bool = True
    began: int | None = None
    ended: int | None = None


@attrs.define
class Receipt:
    """What a task has left in its `folder` of the scratch space.

    Attributes:
        remade: The outputs that are to become just the files in the folder, which may be none.
        fields: Those that have a value in some row.
    """

    folder: Path
    outcomes: list[Outcome]
    remade: list[str] = attrs.field(factory=list)
    fields: set[str] = attrs.field(factory=set)


def stops_the_job(error: BaseException) -> bool:
    """Whether every other document would meet this error too."""
    return isinstance(error, OSError) and error.errno in _NO_ROOM


def failure_line(unit: Unit, kind: str, message: str, page: Page | None = None) -> str:
    failure = {
        "source": printable(unit.path),
        "id": page.id if page else None if unit.kind.is_archive else unit.id,
        "url": page and page.url,
        "class": kind,
        "message": message,
        "format_version": ROW_FORMAT,
    }
    return json_bytes(failure).decode()


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise ConfigError(
            f"this needs {module.partition('.')[0]}; "
            f"install it with: pip install 'streamdown-html[{extra}]'"
        ) from error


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
    def file(self, output: str, name: str, may_be_empty: bool = True) -> Iterator[IO[bytes]]:
        """A new file, which counts only if the block succeeds."""
        path = staged_path(self.folder, output, name)
        try:
            with path.open("w+b", WRITE_BUFFER) as file:
                yield file
                if not file.tell() and not may_be_empty:
                    return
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
    return folder / sha256(os.fsencode(f"{output}/{folded(name)}")).hexdigest()[:32]


def digest_of(file: IO[bytes]) -> str:
    """`hashlib.file_digest` takes longer to clear its buffer than most outputs take to hash."""
    digest = sha256()
    while piece := file.read(PIECE_SIZE):
        digest.update(piece)
    return digest.hexdigest()
