"""An archive that can be read only once, as from a pipe, made into tasks.

It is copied to the scratch folder a part at a time, and no faster than workers take the parts. The
same stream gives the same parts, so a job that reads one can be resumed like any other.
"""

import math
import secrets
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from typing import IO

import attrs

from streamdown.batch import archives
from streamdown.batch.archives import datasets, members, warc
from streamdown.batch.archives.reading import (
    GZIP_MARK,
    Damage,
    Reader,
    Slice,
    decompressing,
    file_chunks,
)
from streamdown.batch.names import Kind
from streamdown.batch.plan import PartOfPipe, Planner
from streamdown.batch.work import PipeCopy, Reasons, Recipe, Task
from streamdown.limits import MIB

# Parts grow, so that a short stream is shared out and a long one does not make countless shards.
FIRST_PART = 2 * MIB
_LARGEST_PART = 64 * MIB
# A part ends early rather than gather more.
_MOST_DAMAGE = 1000
# What names a stream that is not WARC.
_OPENING = 1024
_ITEMS = {
    Kind.TAR: members.tar_items,
    Kind.MBOX: members.mbox_items,
    Kind.JSON_LINES: datasets.json_lines_items,
}


def tasks_of(stream: IO[bytes], recipe: Recipe, planner: Planner) -> Iterator[Task]:
    pipe = _Pipe(stream, recipe)
    name, number = "", 0
    while not pipe.has_ended:
        path = recipe.scratch / secrets.token_hex(8)
        with path.open("x+b") as file:
            offset = pipe.copy_part(file, min(FIRST_PART * (1 + number), _LARGEST_PART))
            name = name or f"stream-{sha256(pipe.opening).hexdigest()[:8]}"
            digest = partial(_digest_of_start, file, pipe.sequel())
            is_cut = pipe.has_ended and bool(pipe.damage)
            part = PartOfPipe(name, pipe.kind, number, file.tell(), is_cut, digest)
            name, unit = planner.add_part_of_pipe(part)
            file.truncate(unit.end if unit else 0)
        if unit is None:
            path.unlink()
        else:
            copy = PipeCopy(path, offset, tuple(pipe.damage), pipe.passed_over)
            yield Task((attrs.evolve(unit, copy=copy),))
        number += 1


def _digest_of_start(file: IO[bytes], sequel: bytes, size: int) -> str:
    digest = sha256()
    file.seek(0)
    while chunk := file.read(min(MIB, size - file.tell())):
        digest.update(chunk)
    digest.update(sequel[: size - file.tell()])
    return digest.hexdigest()


class _Pipe:
    """Copies whole items. `damage` and `passed_over` are of the latest part."""

    def __init__(self, stream: IO[bytes], recipe: Recipe) -> None:
        self._recipe = recipe
        raw = Reader(file_chunks(stream))
        self.kind = archives.kind_in(decompressing(Reader([raw.peek(MIB)]))) or Kind.WARC
        self._records = warc.records(raw, raw.peek(len(GZIP_MARK)) == GZIP_MARK, math.inf)
        self._reader = raw if self.kind == Kind.WARC else decompressing(raw)
        self.opening = b"" if self.kind == Kind.WARC else self._reader.peek(_OPENING)
        self.has_ended = False
        self.damage: list[str] = []
        self.passed_over = Reasons()

    def copy_part(self, file: IO[bytes], size: int) -> int:
        """Return how far into the stream it begins."""
        self.damage, self.passed_over = [], Reasons()
        offset = self._reader.tell()
        if self.kind == Kind.WARC:
            self._copy_records(file, size)
        elif self.kind in _ITEMS:
            self._copy_items(file, size)
        else:  # Its index is at its end.
            file.writelines(self._reader.chunks())
            self.has_ended = True
        return offset

    def sequel(self) -> bytes:
        """What follows the part. If the pipe was once cut there, the last item took it in."""
        return b"" if self.kind == Kind.WARC else self._reader.peek(_OPENING)

    def _copy_records(self, file: IO[bytes], size: int) -> None:
        """Only those that may be pages, so that no request's cookie is written to disk."""
        for record in self._records:
            if isinstance(record, Damage):
                self.damage.append(record.message)
            elif other := warc.passed_over(record):
                self.passed_over.add(other.reason)
            else:
                self.opening = self.opening or record.head
                file.write(record.head)
                file.writelines(record.block)
                file.write(b"" if record.is_cut else warc.TRAILER)
            if file.tell() >= size or len(self.damage) >= _MOST_DAMAGE:
                return
        self.has_ended = True

    def _copy_items(self, file: IO[bytes], size: int) -> None:
        reader = self._reader
        reader.copy = file
        part = Slice(self._recipe, "", file, 0, reader.tell() + size)
        items = _ITEMS[self.kind](part, reader)
        self.damage = [item.message for item in items if isinstance(item, Damage)]
        self.has_ended = not reader.peek(1)
