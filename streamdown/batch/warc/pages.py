"""The pages of a slice of an archive. After damage, reading goes on at the next record."""

import math
import os
from collections.abc import Iterator
from typing import BinaryIO

from streamdown.batch.inputs import is_sliceable
from streamdown.batch.warc.feed import GZIP_MARK, find_record
from streamdown.batch.warc.records import Run
from streamdown.batch.warc.responses import page_of
from streamdown.batch.work import Outcome, Page
from streamdown.errors import InvalidInputError


def pages_of(outcome: Outcome) -> Iterator[Page]:
    """Yield the pages of the outcome's unit, and note in it the damage and the offsets."""
    unit = outcome.unit
    outcome.began = unit.began
    with open(unit.spool or unit.path, "rb") as file:
        if unit.spool is None:
            yield from _sliced(file, outcome)
        else:
            yield from _pages(Run(file, 0, math.inf))
    if unit.damage is not None:
        outcome.fail(InvalidInputError.__name__, unit.damage)


def damage_of(run: Run) -> str | None:
    return run.damage and (
        f"the archive is damaged or truncated at byte {run.offset:,} ({run.damage}); "
        "get it again, or do without the records there"
    )


def _sliced(file: BinaryIO, outcome: Outcome) -> Iterator[Page]:
    unit = outcome.unit
    is_gzip = file.read(len(GZIP_MARK)) == GZIP_MARK
    start = unit.began if unit.start else 0
    if start is None:
        start = find_record(file, unit.start, unit.end, is_gzip)
    outcome.began = start
    # In other compressions than gzip, the offsets that FastWARC gives may pass the file's end.
    end = unit.end if unit.end < os.fstat(file.fileno()).st_size else math.inf
    while start is not None and start < unit.end:
        file.seek(start)
        run = Run(file, start, end)
        yield from _pages(run)
        if message := damage_of(run):
            outcome.fail(InvalidInputError.__name__, message)
            can_go_on = is_sliceable(unit.path)
            start = find_record(file, run.offset + 1, unit.end, is_gzip) if can_go_on else None
        else:
            start = run.offset
            break
    outcome.ended = start


def _pages(run: Run) -> Iterator[Page]:
    for record, block in run:
        if page := page_of(record, block):
            yield page
