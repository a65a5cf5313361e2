"""The record of every unit that OUT has been asked for, in SQLite so that memory stays flat.

A unit's output is named, and the unit marked as waiting, before any worker hears of it; it is
marked done only after its output is in place. So whenever a job stops, doing the waiting units
again replaces what they had written, and nothing comes out twice.
"""

import errno
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from streamdown.batch.out_folder import make_folder
from streamdown.batch.work import (
    FAILURES,
    FOLDER,
    FORMAT_VERSION,
    SHARD,
    STATE_FOLDER,
    Outcome,
    Summary,
    Unit,
)
from streamdown.errors import ConfigError
from streamdown.saving.atomic import replacing
from streamdown.saving.json_lines import json_bytes

WAITING, DONE, WORTH_RETRYING = range(3)

# docs/batch.md describes the columns. Names of files are blobs, as they need not be Unicode.
_SCHEMA = f"""
BEGIN;
CREATE TABLE units (
    key INTEGER PRIMARY KEY, path BLOB, name BLOB, suffix TEXT, part INTEGER, is_archive INTEGER,
    stamp TEXT, recipe TEXT, output BLOB, claim TEXT, start INTEGER, stop INTEGER,
    began INTEGER, ended INTEGER, state INTEGER DEFAULT {WAITING}, converted INTEGER DEFAULT 0,
    failures TEXT DEFAULT '[]', named_in INTEGER, done_in INTEGER DEFAULT 0,
    UNIQUE (path, suffix, part)
);
CREATE INDEX by_claim ON units (claim);
CREATE INDEX by_name ON units (name, stamp);
CREATE TABLE found (
    path BLOB, name BLOB, is_archive INTEGER, size INTEGER, stamp TEXT, PRIMARY KEY (name, path)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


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

    def record(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            self.query(
                """UPDATE units SET state = :state, converted = :converted, failures = :failures,
                began = :began, ended = :ended, done_in = :run WHERE key = :key""",
                state=DONE if outcome.is_final else WORTH_RETRYING,
                converted=outcome.converted,
                failures=json.dumps(outcome.failures),
                began=outcome.began,
                ended=outcome.ended,
                key=outcome.unit.key,
            )
        self.commit()

    def conclude(self, out: Path) -> Summary:
        """Write the failures of this run's inputs, those of earlier runs included."""
        failed = 0
        with replacing(out / FAILURES) as file:
            select = "SELECT failures FROM units WHERE named_in = :run AND failures != '[]'"
            for (failures,) in self.query(select):
                for failure in json.loads(failures):
                    failed += 1
                    file.write(json_bytes(failure) + b"\n")
        if not failed:
            (out / FAILURES).unlink()
        total = "SELECT sum(converted) FROM units WHERE named_in = :run AND done_in "
        return Summary(
            converted=self.count(total + "= :run"),
            skipped=self.count(total + "< :run"),
            failed=failed,
        )


def unit_of(row: sqlite3.Row) -> Unit:
    return Unit(
        key=row["key"],
        path=os.fsdecode(row["path"]),
        name=os.fsdecode(row["name"]),
        output=os.fsdecode(row["output"]),
        owns_output=bool(row["converted"]) or row["suffix"] in (SHARD, FOLDER),
        is_archive=bool(row["is_archive"]),
        start=row["start"],
        end=row["stop"],
        began=row["began"],
    )


@contextmanager
def open_ledger(out: Path) -> Iterator[Ledger]:
    """Open the ledger of `out`, and keep other jobs out of that folder meanwhile."""
    make_folder(out, out / STATE_FOLDER)
    path = out / STATE_FOLDER / "ledger.sqlite"
    if path.is_symlink():
        raise ConfigError(f"{path} is a symbolic link; remove it")
    try:
        with closing(sqlite3.connect(path, timeout=0)) as connection:
            _prepare(connection, out)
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


def _prepare(connection: sqlite3.Connection, out: Path) -> None:
    connection.row_factory = sqlite3.Row
    # With this lock the log needs no shared memory, so it works on a network file system too.
    connection.executescript(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
    )
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version == 0:
        connection.executescript(_SCHEMA)
    elif version > FORMAT_VERSION:
        raise ConfigError(
            f"{out} was written by a later streamdown (format {version}); "
            "upgrade, or write to another folder"
        )
