"""Giving FastWARC its bytes: a file that never raises, and gzip members with their offsets.

FastWARC can undo gzip, but does not notice a member that is cut short, and does not say where one
ends, which slicing needs.
"""

import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from streamdown.sources.body import PIECE_SIZE

GZIP_MARK = b"\x1f\x8b\x08"
_RECORD = re.compile(rb"WARC/[01]\.\d\d?\r?\n")
_MEMBER = re.compile(re.escape(GZIP_MARK))
_GZIP = zlib.MAX_WBITS | 16
# Enough of a member for its header, its code tables and its first line.
_GLIMPSE = 2048


class Feed:
    """A file made of chunks. An error ends it and is kept, since FastWARC would panic on one."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = b""
        self._position = 0
        self.error: BaseException | None = None

    def read(self, size: int = PIECE_SIZE) -> bytes:
        try:
            data = self._rest or next(filter(None, self._chunks), b"")
        except BaseException as error:
            self.error, data = error, b""
        data, self._rest = data[:size], data[size:]
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        pass


class Members:
    """Inflates a run of gzip members, up to the first from `end` on that begins a record."""

    def __init__(self, chunks: Iterator[bytes], start: int, end: float) -> None:
        self._chunks = chunks
        self._end = end
        # Where the current member begins, or the run has ended.
        self.offset = start

    def __iter__(self) -> Iterator[bytes]:
        data = b""
        while data := self._topped_up(data):
            if self.offset >= self._end and _begins_record(data):
                return
            inflater = zlib.decompressobj(_GZIP)
            size = 0
            while not inflater.eof:
                data = data or next(self._chunks, b"")
                piece = inflater.decompress(data, PIECE_SIZE)
                if not data and not piece and not inflater.eof:
                    raise EOFError("it ends in the middle of a record")
                yield piece
                rest = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                size += len(data) - len(rest)
                data = rest
            self.offset += size

    def _topped_up(self, data: bytes) -> bytes:
        while len(data) < _GLIMPSE and (more := next(self._chunks, b"")):
            data += more
        return data


def find_record(file: BinaryIO, start: int, end: int, is_gzip: bool) -> int | None:
    """The first offset from `start` up to `end` at which a record seems to begin."""
    for offset in range(start, end, PIECE_SIZE):
        file.seek(offset)
        data = file.read(PIECE_SIZE + _GLIMPSE)
        for match in (_MEMBER if is_gzip else _RECORD).finditer(data):
            found = match.start()
            if found >= min(PIECE_SIZE, end - offset):
                break
            if not is_gzip or _begins_record(data[found : found + _GLIMPSE]):
                return offset + found
    return None


def _begins_record(member: bytes) -> bool:
    try:
        return bool(_RECORD.match(zlib.decompressobj(_GZIP).decompress(member[:_GLIMPSE], 16)))
    except zlib.error:
        return False
