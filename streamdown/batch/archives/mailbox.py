"""The messages of an mbox file (RFC 4155). The standard library's reader would index it first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial

from streamdown.batch.archives.reading import (
    Damage,
    Item,
    Reader,
    Slice,
    decompressing,
    open_chunks,
    timestamp,
)
from streamdown.batch.archives.records import Fields, peek_head
from streamdown.batch.work import Page
from streamdown.sources.body import PIECE_SIZE

# With the sender and a time, since not every program quotes a "From " in a message; or with
# nothing at all, as Thunderbird writes it.
SEPARATOR = rb"From (?:[^\n]{1,400} [0-9]{1,2}:[0-9]{2}|\r?\n)"
_LONGEST_SEPARATOR = 512
_FIRST = re.compile(SEPARATOR)
_NEXT = re.compile(rb"\n" + SEPARATOR)
_QUOTED = re.compile(rb"\n>(>*From )")


def read(part: Slice) -> Iterator[Item]:
    return part.read(partial(_skip_to_message, end=part.end), items)


def items(part: Slice, raw: Reader) -> Iterator[Item]:
    reader = decompressing(raw)
    while (offset := reader.tell()) < part.end and reader.peek(1):
        if not _FIRST.match(reader.peek(_LONGEST_SEPARATOR)):
            _skip_to_message(reader, float("inf"))
            yield Damage(offset, "no message begins there")
            continue
        fields = Fields(peek_head(reader))
        chunks = _message(reader)
        yield Page(
            id=fields.get("Message-ID") or f"{part.name}#{offset}",
            open=partial(open_chunks, chunks, "message.eml", part.recipe, raw.counter()),
            date=_date(fields.get("Date")),
        )
        for _ in chunks:
            pass
    if cause := reader.end_error():
        yield Damage(reader.tell(), cause)


def _skip_to_message(reader: Reader, end: float) -> None:
    reader.skip_to_match(_NEXT, _LONGEST_SEPARATOR, end)
    reader.read(1)


def _message(reader: Reader) -> Iterator[bytes]:
    """Each chunk but the last stops before a line end, so that no line's start is cut."""
    window = reader.peek(PIECE_SIZE)
    reader.read(window.find(b"\n") if b"\n" in window else len(window))
    skipped = 1
    while window := reader.peek(PIECE_SIZE + _LONGEST_SEPARATOR):
        following = _NEXT.search(window)
        last_line = window.rfind(b"\n", 1, PIECE_SIZE)
        size = following.start() + 1 if following else last_line if last_line > 0 else PIECE_SIZE
        yield _QUOTED.sub(rb"\n\1", reader.read(size))[skipped:]
        skipped = 0
        if following:
            return


def _date(header: str | None) -> str | None:
    with suppress(ValueError, OverflowError):
        return timestamp(parsedate_to_datetime(header or ""))
    return None
