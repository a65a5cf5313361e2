"""Reading the waiting units out of the ledger, a few at a time, as tasks."""

from collections.abc import Iterator
from itertools import groupby

from streamdown.batch.ledger import WAITING, Ledger, unit_of
from streamdown.batch.work import Task, Unit
from streamdown.limits import MIB

_WAITING = f"FROM units WHERE named_in = :run AND state = {WAITING}"
# Enough that handing a task over costs little beside doing it.
_MOST_UNITS = 64
_MOST_BYTES = 16 * MIB
# Enough that the workers end at about the same time.
_FEWEST_TASKS_FOR_A_WORKER = 8
_ROWS_AT_ONCE = 256


def waiting_bytes(ledger: Ledger) -> int:
    return ledger.count(f"SELECT sum(stop - start) {_WAITING}")


def waiting_tasks(ledger: Ledger, jobs: int) -> Iterator[Task]:
    shares = jobs * _FEWEST_TASKS_FOR_A_WORKER
    most_units = min(ledger.count(f"SELECT count(*) {_WAITING}") // shares, _MOST_UNITS)
    most_bytes = min(waiting_bytes(ledger) // shares, _MOST_BYTES)
    units: list[Unit] = []
    size = 0
    for _, sharing in groupby(_waiting_units(ledger), lambda unit: unit.output):
        for unit in sharing:
            units.append(unit)
            size += unit.end - unit.start
        if len(units) >= most_units or size >= most_bytes or units[-1].is_archive:
            yield Task(tuple(units))
            units, size = [], 0
    if units:
        yield Task(tuple(units))


def _waiting_units(ledger: Ledger) -> Iterator[Unit]:
    """In the order of their outputs. A query left open would make the ledger's log grow."""
    select = f"""SELECT * {_WAITING} AND (claim, key) > (:claim, :key)
        ORDER BY claim, key LIMIT {_ROWS_AT_ONCE}"""
    claim, key = "", 0
    while rows := ledger.query(select, claim=claim, key=key).fetchall():
        yield from map(unit_of, rows)
        claim, key = rows[-1]["claim"], rows[-1]["key"]


def reopen_misplaced_slices(ledger: Ledger) -> bool:
    """Make each slice that did not begin where the one before it ended wait again, from there.

    A worker finds the first record of a slice by its looks, and so can be misled by a record that
    holds another archive. Returns whether any was.
    """
    rows = ledger.query(
        """SELECT path, key, stop, began, ended FROM units
        WHERE named_in = :run AND is_archive ORDER BY path, suffix, part"""
    )
    misplaced = []
    for _, slices in groupby(rows, lambda row: row["path"]):
        expected = None
        for _, key, stop, began, ended in slices:
            is_passed = expected is not None and expected >= stop
            if expected is not None and began != expected and not (is_passed and began is None):
                misplaced.append((key, expected))
                ended = None
            if not is_passed:
                expected = ended
    for key, began in misplaced:
        update = f"UPDATE units SET state = {WAITING}, began = :began WHERE key = :key"
        ledger.query(update, began=began, key=key)
    ledger.commit()
    return bool(misplaced)
