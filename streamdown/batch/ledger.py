"""The record of all that OUT has been asked for and holds, in SQLite so that memory stays flat.

A unit's output is named, and the unit marked as waiting, before any worker hears of it; it is
marked done only after its output is in place. So whenever a job stops, doing the waiting units
again replaces what they had written, and nothing comes out twice.
"""

import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from streamdown.batch.links import alias
from streamdown.batch.names import FOLDER, JSON_LINES, LEDGER, STATE_FOLDER, Kind
from streamdown.batch.work import Step, Unit, digest_of
from streamdown.errors import ConfigError
from streamdown.saving import json_bytes

# The `user_version` of the database. Every release opens the ledgers of all earlier ones.
FORMAT = 2
# The states of a unit. One that is gone has lost its input, and its rows are still in a shard.
WAITING, DONE, WORTH_RETRYING, GONE = "waiting", "done", "worth retrying", "gone"
# The output that `failures.jsonl` is, whatever name it has had to take.
FAILURES = "failures.jsonl"

# Names of files are blobs, as they need not be Unicode.
SCHEMA = f"""
CREATE TABLE units (        -- A file, a slice of an archive, or a part of a pipe
    key INTEGER PRIMARY KEY,
    path BLOB, kind TEXT,
    name BLOB,              -- Its place in the tree
    alias BLOB,             -- What links to it have in common, if it is a page that becomes a file
    suffix TEXT,            -- The ending of its output, so that each format has units of its own
    part INTEGER,
    stamp TEXT,             -- The input's size and times, or the digest of a pipe's part
    recipe TEXT,            -- A digest of the options and the version
    output BLOB,
    claim TEXT,             -- That name with its case folded
    start INTEGER, stop INTEGER,
    began INTEGER, ended INTEGER,   -- Where its first item, and the one after its last, were found
    state TEXT DEFAULT '{WAITING}',
    converted INTEGER DEFAULT 0,
    passed_over TEXT DEFAULT '{{}}',
    named_in INTEGER, done_in INTEGER DEFAULT 0,    -- The latest runs that named it and that did it
    UNIQUE (path, suffix, kind, part)
);
CREATE INDEX units_by_claim ON units (claim, output);
CREATE INDEX units_by_name ON units (name, stamp);
CREATE TABLE failures (unit INTEGER REFERENCES units ON DELETE CASCADE, line TEXT);
CREATE INDEX failures_by_unit ON failures (unit);
CREATE TABLE links (        -- What a page's output depends on, found or not
    unit INTEGER REFERENCES units ON DELETE CASCADE,
    target BLOB,            -- A page's alias, or a picture's path
    place BLOB,             -- A picture's place in the tree
    PRIMARY KEY (unit, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE TABLE files (        -- Those in OUT. One without a digest is not streamdown's to touch
    name BLOB PRIMARY KEY, output BLOB, digest TEXT,
    incoming TEXT,          -- The digest of the file that is about to take its place, or just has
    delivery TEXT           -- The staging folder that it came from
) WITHOUT ROWID;
CREATE INDEX files_by_output ON files (output);
CREATE TABLE folders (name BLOB PRIMARY KEY) WITHOUT ROWID;     -- Those that streamdown made
CREATE TABLE fields (name TEXT PRIMARY KEY) WITHOUT ROWID;      -- Those that some row has filled
CREATE TABLE found (        -- Scratch space for sorting the inputs
    path BLOB, name BLOB, kind TEXT, size INTEGER, stamp TEXT, PRIMARY KEY (name, path)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""
_STATES_OF_FORMAT_1 = {0: WAITING, 1: DONE, 2: WORTH_RETRYING}
# A job that was stopped may have written files that it had not yet recorded. Its workers ended
# with it, and a task seldom took this long.
_LONGEST_TASK_NS = 120 * 10**9
_LEFTOVERS = ".streamdown-*.tmp"


class Ledger:
    """The ledger, during one run. Queries may use `:run`, the number of that run."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.commit = connection.commit
        self.run = connection.execute("SELECT max(named_in) FROM units").fetchone()[0] or 0
        self.run += 1

    def query(self, statement: str, **values: Any) -> sqlite3.Cursor:
        return self._connection.execute(statement, values | {"run": self.run})

    def count(self, statement: str, **values: Any) -> int:
        return int(self.query(statement, **values).fetchone()[0] or 0)

    def sync(self) -> None:
        """Commit, so that not even a power cut undoes it."""
        self.commit()
        self.query("PRAGMA wal_checkpoint")


def unit_of(row: sqlite3.Row, step: Step = Step.CONVERT) -> Unit:
    return Unit(
        key=row["key"],
        path=os.fsdecode(row["path"]),
        name=os.fsdecode(row["name"]),
        kind=Kind(row["kind"]),
        output=os.fsdecode(row["output"]),
        start=row["start"],
        end=row["stop"],
        step=step,
        began=row["began"],
    )


@contextmanager
def open_ledger(out: Path) -> Iterator[Ledger]:
    """Open the ledger of `out`, and keep other jobs out of that folder meanwhile."""
    path = out / STATE_FOLDER / LEDGER
    for link in (path.parent, path):
        if link.is_symlink():
            raise ConfigError(f"{link} is a symbolic link; remove it")
    path.parent.mkdir(parents=True, exist_ok=True)
    changed = _last_change(path)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as connection:
            _prepare(connection, out, changed)
            yield Ledger(connection)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            message = "another job is writing to this folder; wait for it to end"
            raise OSError(errno.EBUSY, message, str(out)) from error
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            message = f"the ledger is damaged ({error}); run the job again into an empty folder"
            raise OSError(errno.EIO, message, str(path)) from error
        number = errno.ENOSPC if error.sqlite_errorname == "SQLITE_FULL" else errno.EIO
        raise OSError(number, str(error), str(path)) from error


def _last_change(path: Path) -> int:
    times = [0]
    for file in (path, path.with_name(path.name + "-wal")):
        with suppress(FileNotFoundError):
            times.append(file.stat().st_mtime_ns)
    return max(times)


def _prepare(connection: sqlite3.Connection, out: Path, changed: int) -> None:
    connection.row_factory = sqlite3.Row
    # With this lock the log needs no shared memory, so it works on a network file system too.
    connection.executescript(
        """PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        PRAGMA foreign_keys = ON"""
    )
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version == 0:
        connection.executescript(f"BEGIN; {SCHEMA} COMMIT;")
    elif version == 1:
        _migrate_from_1(connection, out, changed)
    elif version > FORMAT:
        raise ConfigError(
            f"{out} was written by a later streamdown (format {version}); "
            "upgrade, or write to another folder"
        )


def _migrate_from_1(connection: sqlite3.Connection, out: Path, changed: int) -> None:
    """In one transaction. `changed` is when the ledger last was, in nanoseconds.

    Format 1 kept no digests, so an output is taken to be unchanged if it is no newer than the
    ledger, which was written after it.
    """
    run = connection.execute
    connection.executescript(f"BEGIN; DROP TABLE found; ALTER TABLE units RENAME TO old; {SCHEMA}")
    for row in run("SELECT * FROM old"):
        _migrate_unit(connection, row)
    unfinished = {out / STATE_FOLDER}
    outputs = "SELECT output, suffix, min(state) = 0, max(converted) FROM old GROUP BY output"
    for output, suffix, is_waiting, converted in run(outputs):
        path = out / os.fsdecode(output)
        if is_waiting:
            unfinished |= {path.parent, path} if suffix == FOLDER else {path.parent}
        if suffix == FOLDER:
            run("INSERT INTO folders VALUES (?)", [output])
        # Only a page could be given a name that a stranger's file had.
        is_recorded = converted or suffix in (FOLDER, JSON_LINES[None])
        earliest = 0 if is_recorded else changed - _LONGEST_TASK_NS
        latest = changed + _LONGEST_TASK_NS * is_waiting
        if converted or is_waiting:
            for file in _files_of(path, suffix, converted):
                _migrate_file(connection, out, output, file, range(earliest, latest + 1))
    if run("SELECT 1 FROM failures").fetchone() or len(unfinished) > 1:
        _migrate_file(connection, out, FAILURES.encode(), out / FAILURES, range(changed + 1))
    run("DROP TABLE old")
    connection.commit()
    for folder in unfinished:
        for leftover in folder.glob(_LEFTOVERS):
            leftover.unlink(missing_ok=True)


def _migrate_unit(connection: sqlite3.Connection, row: sqlite3.Row) -> None:
    is_file = not row["is_archive"] and row["suffix"] != JSON_LINES[None]
    unit = dict(row) | {
        "kind": Kind.WARC if row["is_archive"] else Kind.PAGE,
        "alias": alias(os.fsdecode(row["path"])) if is_file else None,
        "state": _STATES_OF_FORMAT_1[row["state"]],
    }
    del unit["is_archive"], unit["failures"]
    values = ", ".join(f":{column}" for column in unit)
    connection.execute(f"INSERT INTO units ({', '.join(unit)}) VALUES ({values})", unit)
    lines = [(row["key"], json_bytes(line).decode()) for line in json.loads(row["failures"])]
    connection.executemany("INSERT INTO failures VALUES (?, ?)", lines)


def _files_of(output: Path, suffix: str, converted: int) -> Iterator[Path]:
    if suffix != FOLDER:
        yield output
    elif output.is_dir():
        for ending in ("md", "txt"):
            yield from output.glob(f"{'[0-9]' * 5}*-*.{ending}")
    elif converted:
        yield output / "lost"


def _migrate_file(
    connection: sqlite3.Connection, out: Path, output: bytes, path: Path, times: range
) -> None:
    digest = None
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_mtime_ns in times:
            with path.open("rb") as file:
                digest = digest_of(file)
    name = os.fsencode(path.relative_to(out).as_posix())
    connection.execute("INSERT INTO files VALUES (?, ?, ?, NULL, '1')", [name, output, digest])
