"""Brings a ledger of format 1 up to date, in one transaction.

That format kept no digests, so an output is taken to be unchanged if it is no newer than the
ledger, which was written after it.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from streamdown.batch.ledger import DONE, FAILURES, SCHEMA, WAITING, WORTH_RETRYING
from streamdown.batch.links import alias
from streamdown.batch.staging import digest_of
from streamdown.batch.work import FOLDER, JSON_LINES, STATE_FOLDER, Kind
from streamdown.saving.json_lines import json_bytes

_STATES = {0: WAITING, 1: DONE, 2: WORTH_RETRYING}
# A job that was stopped may have written files that it had not yet recorded. Its workers ended
# with it, and a task seldom took this long.
_LONGEST_TASK_NS = 120 * 10**9
_LEFTOVERS = ".streamdown-*.tmp"


def migrate_from_1(connection: sqlite3.Connection, out: Path, changed: int) -> None:
    """`changed` is when the ledger last was, in nanoseconds."""
    run = connection.execute
    connection.executescript(f"BEGIN; DROP TABLE found; ALTER TABLE units RENAME TO old; {SCHEMA}")
    for row in run("SELECT * FROM old"):
        _add_unit(connection, row)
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
                _add_file(connection, out, output, file, range(earliest, latest + 1))
    if run("SELECT 1 FROM failures").fetchone() or len(unfinished) > 1:
        _add_file(connection, out, FAILURES.encode(), out / FAILURES, range(changed + 1))
    run("DROP TABLE old")
    connection.commit()
    for folder in unfinished:
        for leftover in folder.glob(_LEFTOVERS):
            leftover.unlink(missing_ok=True)


def _add_unit(connection: sqlite3.Connection, row: sqlite3.Row) -> None:
    is_file = not row["is_archive"] and row["suffix"] != JSON_LINES[None]
    unit = dict(row) | {
        "kind": Kind.WARC if row["is_archive"] else Kind.PAGE,
        "alias": alias(os.fsdecode(row["path"])) if is_file else None,
        "state": _STATES[row["state"]],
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


def _add_file(
    connection: sqlite3.Connection, out: Path, output: bytes, path: Path, times: range
) -> None:
    digest = None
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_mtime_ns in times:
            with path.open("rb") as file:
                digest = digest_of(file)
    name = os.fsencode(path.relative_to(out).as_posix())
    connection.execute("INSERT INTO files VALUES (?, ?, ?, NULL, '1')", [name, output, digest])
