"""The records of a WARC archive (ISO 28500), sound or not.

A record says how long it is. If it was cut short, as when a crawler is killed and started again,
that length runs on into the next record, which may be a request with a cookie. WARC libraries trust
the length. Here a record ends where another begins, unless it proves to hold that one; and so does
a gzip member.
"""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from streamdown.batch.archives.reading import (
    GZIP_MARK,
    LONGEST_READ,
    Damage,
    Reader,
    decompressing,
)
from streamdown.errors import InvalidInputError
from streamdown.sources.body import PIECE_SIZE

if TYPE_CHECKING:  # Its own stubs lack `copy`.
    import zlib
else:
    from zlib_ng import zlib_ng as zlib  # It inflates twice as fast.

TRAILER = b"\r\n\r\n"
_VERSION = rb"WARC/[01]\.\d\d?\r?\n"
_START = re.compile(_VERSION)
# Stricter, since it is searched for in content.
_MARK = re.compile(_VERSION + rb"(?i:WARC-|Content-)")
_LONGEST_MARK = len(b"WARC/0.18\r\nContent-")
_BETWEEN_RECORDS = re.compile(rb"[\r\n]*(?:\Z|" + _VERSION + rb")")
_HEAD_END = re.compile(rb"\n\r?\n")
_NOT_LINE_END = re.compile(rb"[^\r\n]")
_MEMBER = re.compile(re.escape(GZIP_MARK))
_GZIP = zlib.MAX_WBITS | 16
# Enough for a usual head, or for a gzip member's header, its code tables and its first line.
_GLIMPSE = 2048
_CUT = "a record stops before its end"


class Fields:
    """The named fields of a head of WARC or HTTP, in any letter case and with any line ends."""

    def __init__(self, head: bytes) -> None:
        self.first_line, *lines = head.decode("utf-8", "replace").split("\n")
        self._values: dict[str, list[str]] = {}
        values: list[str] = []
        for line in lines:
            if line.startswith((" ", "\t")):
                values += " ", line.strip()
            elif ":" in line:
                name, _, value = line.partition(":")
                values = self._values.setdefault(name.strip().lower(), [])
                values += ", ", value.strip()

    def get(self, name: str) -> str | None:
        """Its value, or its values joined by commas."""
        values = self._values.get(name.lower())
        return "".join(values[1:]).strip() if values else None

    @property
    def length(self) -> int | None:
        digits = re.match(r"[0-9]{1,18}(?![0-9])", self.get("Content-Length") or "")
        return int(digits[0]) if digits else None


def peek_head(reader: Reader, distance: int = 0) -> bytes:
    """The lines up to a blank one, with it; nothing if there is none."""
    size = _GLIMPSE
    while not (end := _HEAD_END.search(data := reader.peek(size, distance))):
        if len(data) < size or size >= LONGEST_READ:
            return b""
        size *= 4
    return data[: end.end()]


class Record:
    """A record whose head has been read. Once `block` is exhausted, `is_cut` is known."""

    def __init__(self, head: bytes, fields: Fields, length: int, reader: Reader) -> None:
        self.head = head
        self.fields = fields
        self.is_cut = False
        self._reader = reader
        self._end = reader.tell() + length
        self.block = self._chunks()

    def _chunks(self) -> Iterator[bytes]:
        reader = self._reader
        holds_records = False
        while size := min(self._end - reader.tell(), PIECE_SIZE):
            mark = None if holds_records else _MARK.search(reader.peek(size + _LONGEST_MARK))
            if mark and mark.start() < size and not (holds_records := self._holds(mark.start())):
                self.is_cut = True
                yield reader.read(mark.start())
                return
            if not (chunk := reader.read(size)):
                self.is_cut = True
                return
            yield chunk

    def _holds(self, distance: int) -> bool:
        """Whether what looks like a record at `distance` is part of this one's content."""
        reader = self._reader
        end = self._end - reader.tell()
        after = reader.peek(2 * _LONGEST_MARK, end)
        if not after.startswith((TRAILER, b"\n\n")) or not _BETWEEN_RECORDS.match(after):
            return False
        # By chance, the end that was found may be that of a later record.
        while distance < end:
            if not _START.match(reader.peek(_LONGEST_MARK, distance)):
                return True
            head = peek_head(reader, distance)
            if (length := Fields(head).length) is None:
                return True
            distance += len(head) + length
            if distance == end:
                return False
            gap = reader.peek(len(TRAILER), distance)
            distance += len(gap) - len(gap.lstrip(b"\r\n"))
        return True


def skip_to_record(raw: Reader, is_gzip: bool, end: float = math.inf) -> None:
    """Go to where a record seems to begin."""
    if not is_gzip:
        raw.skip_to_match(_MARK, _LONGEST_MARK, end)
        return
    while raw.tell() < end and not _begins_record(raw, 0) and raw.read(1):
        raw.skip_to_match(_MEMBER, len(GZIP_MARK), end)


def records(raw: Reader, is_gzip: bool, end: float) -> Iterator[Record | Damage]:
    """Those that begin before `end`. In gzip, a record begins where its member does."""
    if not is_gzip:
        yield from _plain_records(decompressing(raw), end)
        return
    while (offset := raw.tell()) < end and raw.peek(1):
        for item in _plain_records(Reader(_inflated(raw)), math.inf):
            yield item._replace(offset=offset) if isinstance(item, Damage) else item


def _plain_records(reader: Reader, end: float) -> Iterator[Record | Damage]:
    while True:
        reader.skip_to_match(_NOT_LINE_END, 1, math.inf)
        offset = reader.tell()
        if offset >= end or not reader.peek(1):
            break
        if record := _read_head(reader):
            yield record
            for _ in record.block:
                pass
            if record.is_cut:
                yield Damage(offset, reader.end_error() or _CUT)
        else:
            skip_to_record(reader, False)
            yield Damage(offset, reader.end_error() or "no record begins there")
    if cause := reader.end_error():
        yield Damage(reader.tell(), cause)


def _read_head(reader: Reader) -> Record | None:
    """Read at least a byte, whether a record begins here or not."""
    if not _START.match(reader.peek(_LONGEST_MARK)):
        reader.read(1)
        return None
    head = peek_head(reader)
    # A head that is cut short runs on into the next. An address, too, may end like a version.
    last = max((mark.start() for mark in _MARK.finditer(head)), default=0)
    if last and Fields(head[last:]).get("WARC-Type"):
        reader.read(last)
        return None
    fields = Fields(head)
    reader.read(len(head) or LONGEST_READ)
    length = fields.length
    return None if length is None else Record(head, fields, length, reader)


def _inflated(raw: Reader) -> Iterator[bytes]:
    """The content of gzip members, up to the next that begins a record."""
    try:
        yield from _member(raw)
        while raw.peek(1) and not _begins_record(raw, 0):
            yield from _member(raw)
    except zlib.error as error:
        skip_to_record(raw, True)
        raise InvalidInputError(str(error), "gzip") from error


def _member(raw: Reader) -> Iterator[bytes]:
    inflater = zlib.decompressobj(_GZIP)
    start, holds_members = raw.tell(), False
    while not inflater.eof:
        size = PIECE_SIZE if holds_members else _to_next_member(raw, int(raw.tell() == start))
        if not size and (holds_members := _ends_well(inflater.copy(), raw)):
            continue
        if not (data := raw.peek(size)):
            raise zlib.error(_CUT)
        try:
            yield from _pieces(inflater, data)
        finally:
            raw.read(len(data) - len(inflater.unused_data))


def _pieces(inflater: Any, data: bytes) -> Iterator[bytes]:
    while not inflater.eof and (piece := inflater.decompress(data, PIECE_SIZE)):
        yield piece
        data = inflater.unconsumed_tail


def _to_next_member(raw: Reader, least: int) -> int:
    """The distance to a member that begins a record, or a whole piece if there is none so near."""
    marks = _MEMBER.finditer(raw.peek(PIECE_SIZE + len(GZIP_MARK) - 1), least)
    return next((m.start() for m in marks if _begins_record(raw, m.start())), PIECE_SIZE)


def _ends_well(inflater: Any, raw: Reader) -> bool:
    """Whether the rest of the member passes its checksum. Nothing is consumed."""
    distance = 0
    try:
        while not inflater.eof and (data := raw.peek(PIECE_SIZE, distance)):
            distance += len(data)
            for _ in _pieces(inflater, data):
                pass
    except zlib.error:
        return False
    return bool(inflater.eof)


def _begins_record(raw: Reader, distance: int) -> bool:
    try:
        first = zlib.decompressobj(_GZIP).decompress(raw.peek(_GLIMPSE, distance), _LONGEST_MARK)
    except zlib.error:
        return False
    return _START.match(first) is not None
