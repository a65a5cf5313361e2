"""An archive that can be read only once, as from a pipe, made into tasks.

Its responses are copied to files in OUT, a part at a time and no faster than workers take them. The
same stream gives the same parts, so a job that reads one can be resumed like any other.
"""

import io
import math
from collections.abc import Iterator
from hashlib import file_digest, sha256
from pathlib import Path
from typing import BinaryIO

import attrs
from fastwarc.warc import WarcRecord

from streamdown.batch.inputs import Found
from streamdown.batch.plan import Planner
from streamdown.batch.warc.pages import damage_of
from streamdown.batch.warc.records import Run
from streamdown.batch.warc.responses import is_response
from streamdown.batch.work import STATE_FOLDER, Task
from streamdown.limits import MIB
from streamdown.saving.atomic import temporary_name

# Parts grow, so that a short stream is shared out and a long one does not make countless shards.
FIRST_PART = 2 * MIB
_LARGEST_PART = 64 * MIB


def tasks_of(stream: BinaryIO, out: Path, planner: Planner) -> Iterator[Task]:
    run = Run(stream, 0, math.inf)
    records = iter(run)
    # A stream is known by its first response.
    identity = ""
    part = 0
    is_last = False
    while not is_last:
        spool = out / STATE_FOLDER / temporary_name()
        with spool.open("x+b") as file:
            is_last = True
            for record, block in records:
                if not is_response(record):
                    continue
                head = _head(record)
                identity = identity or sha256(head).hexdigest()[:8]
                file.write(head)
                file.writelines(iter(block.read, b""))
                file.write(b"" if block.missing else b"\r\n\r\n")
                if file.tell() >= min(FIRST_PART * (1 + part), _LARGEST_PART):
                    is_last = False
                    break
            size = file.tell()
            file.seek(0)
            stamp = f"{file_digest(file, 'sha256').hexdigest()} {run.damage}"
        name = f"stream-{identity or 'empty'}"
        if unit := planner.add_stream_part(Found(name, name, True, size, stamp), part):
            yield Task((attrs.evolve(unit, spool=spool, damage=damage_of(run)),))
        else:
            spool.unlink()
        part += 1


def _head(record: WarcRecord) -> bytes:
    head = io.BytesIO()
    record.headers.write(head)
    return head.getvalue()
