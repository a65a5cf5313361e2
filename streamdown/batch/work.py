"""What the parent and its workers tell each other. All of it is small, and can be pickled."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import Body

# Of the rows and of the ledger. Every later release must read what an earlier one wrote.
FORMAT_VERSION = 1
STATE_FOLDER = ".streamdown"
FAILURES = "failures.jsonl"
# The ending of an output's name says what it is: a shard of rows, a folder of the pages from a
# slice of an archive, or else one page.
SHARD = ".jsonl"
FOLDER = ".pages"


@attrs.frozen(kw_only=True)
class Summary:
    """How a finished job went.

    Attributes:
        converted: Documents that this run converted.
        skipped: Documents that an earlier run had converted, and that have not changed.
        failed: Lines in `failures.jsonl`: documents, and damaged stretches of archives.
    """

    converted: int
    skipped: int
    failed: int


@attrs.frozen
class Recipe:
    """What is the same for every document of a job."""

    out: Path
    main: bool
    options: Mapping[str, Any]

    @property
    def page_suffix(self) -> str:
        return ".txt" if self.options.get("output") == "text" else ".md"


@attrs.frozen(kw_only=True)
class Unit:
    """The least that is done or redone: a file of HTML, or a slice of an archive.

    A slice has the records that begin from `start` up to `end`. The first is at `began`, if that
    is known. A `spool` holds the records in place of `path`, which was a stream that may have
    ended in `damage`. Unless it `owns_output`, a file of that name may be someone else's.
    """

    key: int
    path: str
    name: str
    output: str
    owns_output: bool
    is_archive: bool
    start: int
    end: int
    began: int | None = None
    spool: Path | None = None
    damage: str | None = None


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
    """A document that is ready to be read. `truncated` is known only once it has been."""

    id: str
    content: Path | Body[Iterable[Chunk]]
    url: str | None = None
    status: int | None = None
    truncated: bool = False


@attrs.define
class Outcome:
    """What became of a unit.

    It is final unless another try might go better. For a slice, `began` is where its first record
    was found, and `ended` is where the one after its last begins, if damage does not hide that.
    """

    unit: Unit
    converted: int = 0
    failures: list[dict[str, Any]] = attrs.field(factory=list)
    is_final: bool = True
    began: int | None = None
    ended: int | None = None

    def fail(self, kind: str, message: str, page: Page | None = None) -> None:
        self.failures.append(
            {
                "source": printable(self.unit.path),
                "id": page and page.id,
                "url": page and page.url,
                "class": kind,
                "message": message,
                "format_version": FORMAT_VERSION,
            }
        )


def printable(path: str) -> str:
    """A file's name as Unicode, which on most systems it need not be."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
