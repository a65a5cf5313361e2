"""An unbroken run of records, from a given offset up to the end of a slice or the first damage."""

import math
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO, cast

from fastwarc.warc import ArchiveIterator, WarcRecord

from streamdown.batch.warc.feed import GZIP_MARK, Feed, Members
from streamdown.sources.body import PIECE_SIZE

LONGEST_HEADERS = 2**20


class Block:
    """The content of a record, counted as it is read: FastWARC takes a short one in silence."""

    def __init__(self, record: WarcRecord) -> None:
        self._reader = record.reader
        self.missing = record.content_length

    def read(self, size: int = PIECE_SIZE) -> bytes:
        return self._counted(self._reader.read, size)

    def readline(self, size: int) -> bytes:
        return self._counted(self._reader.readline, size)

    def _counted(self, read: Callable[[int], bytes], size: int) -> bytes:
        data = read(size)
        self.missing -= len(data)
        return data


class Run:
    """Iterates over the records of `file`, which is at the offset `start`, that begin before `end`.

    Afterwards `offset` is where the next record begins, or else the one with the `damage`.
    """

    def __init__(self, file: BinaryIO, start: int, end: float) -> None:
        self._file = file
        self._end = end
        self.offset = start
        self.damage: str | None = None

    def __iter__(self) -> Iterator[tuple[WarcRecord, Block]]:
        head = self._file.read(PIECE_SIZE)
        chunks = chain([head], iter(partial(self._file.read, PIECE_SIZE), b""))
        members = Members(chunks, self.offset, self._end) if head.startswith(GZIP_MARK) else None
        feed = Feed(chunks if members is None else iter(members))
        latest = self.offset
        try:
            for entry in self._records(feed, self._end if members is None else math.inf):
                latest = members.offset if members else self.offset
                yield entry
        except (OSError, ValueError) as error:
            self.damage = str(error)
        if isinstance(feed.error, EOFError | zlib.error):
            self.damage = str(feed.error)
        elif feed.error is not None:
            raise feed.error
        if members is not None:
            # A record that overstates its length has run on into members that are sound.
            self.offset = latest if self.damage and feed.error is None else members.offset

    def _records(self, feed: Feed, end: float) -> Iterator[tuple[WarcRecord, Block]]:
        start = self.offset
        for record in ArchiveIterator(
            cast(BinaryIO, feed), parse_http=False, max_header_len=LONGEST_HEADERS
        ):
            self.offset = start + record.stream_pos
            if self.offset >= end:
                return
            block = Block(record)
            yield record, block
            while block.read():
                pass
            if block.missing or "Content-Length" not in record.headers:
                self.damage = "it ends in the middle of a record"
                return
        self.offset = start + feed.tell()
