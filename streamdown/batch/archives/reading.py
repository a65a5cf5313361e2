"""What the readers of all archives share: the bytes that they are given, and what they yield."""

import bz2
import gzip
import io
import lzma
import math
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import tee
from typing import IO, Any, NamedTuple, TypeVar

import attrs

from streamdown.base.spans import has_word
from streamdown.batch.work import Page, Recipe, require
from streamdown.errors import InvalidInputError
from streamdown.limits import MIB
from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import PIECE_SIZE, Body
from streamdown.sources.http import damaged
from streamdown.sources.streams import file_body

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Piece = TypeVar("Piece", bound=Chunk)

GZIP_MARK = b"\x1f\x8b\x08"
# The frame in which a `.warc.zst` keeps the dictionary of its records.
_ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"
_COMPRESSIONS: dict[str, bytes | tuple[bytes, ...]] = {
    "gzip": GZIP_MARK,
    "zstd": (b"\x28\xb5\x2f\xfd", _ZSTD_DICTIONARY),
    "bzip2": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "xz": b"\xfd7zXZ\0",
    "lz4": b"\x04\x22\x4d\x18",
}
LONGEST_MARK = 10
# With the sender and a time, since not every program quotes a "From " in a message; or with
# nothing at all, as Thunderbird writes it.
MBOX_SEPARATOR = rb"From (?:[^\n]{1,400} [0-9]{1,2}:[0-9]{2}|\r?\n)"
# Enough for any header, and for a dictionary of Zstandard, which its makers keep near 100 KiB.
LONGEST_READ = 2 * MIB
# Generated tables shrink some 50 times; deflate stops at 1,032, and that is what bombs reach.
_MOST_EXPANSION = 256
# Up to this size even a bomb is converted in about a second.
_HARMLESS_SIZE = 64 * MIB
_HEAD_END = re.compile(rb"\n\r?\n")
_USUAL_HEAD = 2048
_LENGTH = re.compile(r"[0-9]{1,18}(?![0-9])")
_USER = re.compile(r"\A([^/]*//)[^/?#]*@")


class PassedOver(NamedTuple):
    """Something that is not a page."""

    reason: str


class Damage(NamedTuple):
    """A stretch of an archive that cannot be read."""

    offset: int
    cause: str

    @property
    def message(self) -> str:
        return (
            f"the archive is damaged or truncated at byte {self.offset:,} ({self.cause}); "
            "get it again, or do without the records there"
        )


Item = Page | PassedOver | Damage


class Reader:
    """Reads a stream once, and can look any distance ahead in flat memory.

    Data that cannot be decompressed ends the stream; `end_error` then tells of it.
    """

    def __init__(self, chunks: Iterable[bytes], position: int = 0) -> None:
        self._chunks = iter(chunks)
        self._position = position
        self._buffer = b""
        self._at = 0
        # What follows the buffer, after a far look ahead.
        self._spill: IO[bytes] | None = None
        self._spill_at = 0
        self._error: InvalidInputError | None = None
        # Gets all that is read or skipped.
        self.copy: IO[bytes] | None = None

    def __del__(self) -> None:
        if self._spill is not None:
            self._spill.close()

    def tell(self) -> int:
        return self._position

    def counter(self) -> Callable[[], int]:
        """A function that tells how much has been read from now on."""
        start = self._position
        return lambda: self._position - start

    def peek(self, size: int, distance: int = 0) -> bytes:
        """The `size` bytes that lie `distance` ahead; fewer only at the end."""
        if distance > LONGEST_READ:
            return self._peek_far(size, distance)
        self._fill(distance + size)
        return self._buffer[self._at + distance : self._at + distance + size]

    def sees(self, word: bytes, size: int) -> bool:
        """Whether `word` is in the next `size` bytes."""
        self._fill(size)
        return has_word(self._buffer, word, self._at, self._at + size)

    def read(self, size: int = PIECE_SIZE) -> bytes:
        data = self.peek(min(size, LONGEST_READ))
        self._at += len(data)
        self._position += len(data)
        if self.copy is not None:
            self.copy.write(data)
        return data

    def readline(self, size: int = PIECE_SIZE) -> bytes:
        end = self._buffer.find(b"\n", self._at, self._at + size)
        if end < 0:
            self._fill(size)
            end = self._buffer.find(b"\n", self._at, self._at + size)
        return self.read(size if end < 0 else end + 1 - self._at)

    def chunks(self, end: float = math.inf) -> Iterator[bytes]:
        """Read up to the position `end`."""
        while chunk := self.read(int(max(min(end - self._position, PIECE_SIZE), 0))):
            yield chunk

    def skip_to(self, end: float) -> None:
        for _ in self.chunks(end):
            pass

    def seek(self, position: int) -> None:
        """Forwards only, for tarfile."""
        self.skip_to(position)

    def skip_to_match(self, pattern: re.Pattern[bytes], longest: int, end: float) -> None:
        """Stop where `pattern`, which is no longer than `longest`, next matches; or at `end`."""
        while self._position < end:
            self._fill(2 * longest)
            if match := pattern.search(self._buffer, self._at):
                self.skip_to(min(self._position + match.start() - self._at, end))
                return
            if not self.read(max(len(self._buffer) - self._at - longest, longest)):
                return

    def end_error(self) -> str | None:
        """What has cut the stream short, once all of it is read. It is told only once."""
        if self.peek(1) or self._error is None:
            return None
        error, self._error = self._error, None
        return str(error.__cause__ or error)

    def _fill(self, size: int) -> None:
        missing = size - (len(self._buffer) - self._at)
        if missing <= 0:
            return
        rest = memoryview(self._buffer)[self._at :]
        parts = []
        while missing > 0 and (chunk := self._unspill() or self._next_chunk()):
            parts.append(chunk)
            missing -= len(chunk)
        if parts:
            self._buffer, self._at = b"".join([rest, *parts] if rest else parts), 0

    def _next_chunk(self) -> bytes:
        try:
            return next(filter(None, self._chunks), b"")
        except InvalidInputError as error:
            self._error = error
            return b""

    def _unspill(self) -> bytes:
        if self._spill is None:
            return b""
        self._spill.seek(self._spill_at)
        chunk = self._spill.read(PIECE_SIZE)
        self._spill_at += len(chunk)
        if not chunk:
            self._spill.close()
            self._spill, self._spill_at = None, 0
        return chunk

    def _peek_far(self, size: int, distance: int) -> bytes:
        near = self._buffer[self._at + distance : self._at + distance + size]
        start = self._spill_at + max(self._at + distance - len(self._buffer), 0)
        spill = self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115
        while spill.seek(0, io.SEEK_END) < start + size and (chunk := self._next_chunk()):
            spill.write(chunk)
        spill.seek(min(start, spill.tell()))
        return near + spill.read(size - len(near))


class Fields:
    """The named fields of a WARC, HTTP or mail head, in any letter case and with any line ends."""

    def __init__(self, head: bytes) -> None:
        _, *lines = head.decode("utf-8", "replace").split("\n")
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
        digits = _LENGTH.match(self.get("Content-Length") or "")
        return int(digits[0]) if digits else None


def peek_head(reader: Reader, distance: int = 0) -> bytes:
    """The lines up to a blank one, with it; nothing if there is none."""
    size = _USUAL_HEAD
    while not (end := _HEAD_END.search(data := reader.peek(size, distance))):
        if len(data) < size or size >= LONGEST_READ:
            return b""
        size *= 4
    return data[: end.end()]


@attrs.define
class Slice:
    """The part of an archive to read: the items that begin from `start` up to `end`.

    `began` is where the first one begins, if that is known beforehand. Reading sets it, and sets
    `ended` to where the item after the last begins.
    """

    recipe: Recipe
    name: str
    file: IO[bytes]
    start: int
    end: float
    began: int | None = None
    ended: int | None = None
    # How much of a pipe came before `file`.
    offset: int = 0

    def read(
        self,
        skip_to_item: Callable[[Reader], None],
        items: Callable[["Slice", Reader], Iterator[Item]],
    ) -> Iterator[Item]:
        """Yield the `items` from the first on, which `skip_to_item` finds by its looks."""
        is_known = self.began is not None or not self.start
        # A byte early, to see whether a line begins at `start`.
        position = (self.began or 0) if is_known else self.start - 1
        self.file.seek(position)
        reader = Reader(file_chunks(self.file), self.offset + position)
        if not is_known:
            skip_to_item(reader)
            if reader.tell() >= self.end or not reader.peek(1):
                return
        self.began = reader.tell()
        yield from items(self, reader)
        self.ended = reader.tell()


class ChunkFile(io.RawIOBase):
    """Chunks as a file, for a library that wants one."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self._position += size
        return size


def file_chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, PIECE_SIZE), b"")


def compression_of(head: bytes) -> str | None:
    return next((name for name, mark in _COMPRESSIONS.items() if head.startswith(mark)), None)


def decompressing(raw: Reader) -> Reader:
    """A reader of what `raw` holds, which is itself unless that is compressed."""
    compression = compression_of(raw.peek(LONGEST_MARK))
    return raw if compression is None else Reader(decompressed(compression, raw))


def decompressed(compression: str, raw: Reader) -> Iterator[bytes]:
    file: Any = ChunkFile(raw.chunks())
    try:
        if compression in ("br", "lz4"):
            yield from _through_fastwarc(compression, raw.chunks())
            return
        if compression == "zstd":
            file = zstd.ZstdFile(file, zstd_dict=_zstd_dictionary(raw))
        else:
            file = {"gzip": gzip, "bzip2": bz2, "xz": lzma}[compression].open(file)
        yield from iter(partial(file.read1, PIECE_SIZE), b"")
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        # Only the system's errors have a number, and they are no fault of the data.
        if getattr(error, "errno", None):
            raise
        raise damaged(compression, raw.end_error() or error) from error
    if cause := raw.end_error():
        raise damaged(compression, cause)


def _zstd_dictionary(raw: Reader) -> zstd.ZstdDict | None:
    if raw.peek(len(_ZSTD_DICTIONARY)) != _ZSTD_DICTIONARY:
        return None
    content = raw.read(int.from_bytes(raw.read(8)[4:], "little"))
    if compression_of(content):
        content = zstd.ZstdDecompressor().decompress(content, LONGEST_READ)
    try:
        return zstd.ZstdDict(content)
    except ValueError as error:
        raise zstd.ZstdError(str(error)) from error


def _through_fastwarc(compression: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    errors: list[BaseException] = []

    def until_error() -> Iterator[bytes]:
        """FastWARC would panic if its file raised."""
        try:
            yield from chunks
        except GeneratorExit:
            raise
        except BaseException as error:
            errors.append(error)

    streams = require("fastwarc.stream_io", "warc")
    opener = streams.BrotliReader if compression == "br" else streams.Lz4Reader
    # A read that meets damage drops what it has decoded, so a scout finds out how much that is.
    scout, follower = (opener(ChunkFile(copy)) for copy in tee(until_error()))
    try:
        while size := len(scout.read(PIECE_SIZE)):
            yield follower.read(size)
    except OSError:
        yield follower.read(scout.tell() - follower.tell())
        raise
    finally:
        if errors:
            raise errors[0]


def refuse_bomb(size: int, packed: int) -> None:
    if size > _HARMLESS_SIZE + packed * _MOST_EXPANSION:
        raise InvalidInputError(
            f"it grows over {_MOST_EXPANSION} times when decompressed, as a zip bomb does; "
            "if you trust it, unpack it and convert the file",
            "zip bomb",
        )


def without_bomb(chunks: Iterable[Piece], packed: Callable[[], int]) -> Iterator[Piece]:
    """`chunks`, while they are in proportion to the `packed` bytes that they come from."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        refuse_bomb(size, packed())
        yield chunk


def open_chunks(
    chunks: Iterable[bytes], name: str, recipe: Recipe, packed: Callable[[], int]
) -> Body[Iterable[Chunk]]:
    """What a file of this name and content gives, which may be compressed once more."""
    if name.lower().endswith(".gz"):
        chunks, name = decompressed("gzip", Reader(chunks)), name[: -len(".gz")]
    file = io.BufferedReader(ChunkFile(without_bomb(chunks, packed)), PIECE_SIZE)
    body = file_body(file, name, recipe.limits.max_input)
    body.chunks = without_bomb(body.chunks, packed)
    return body


def without_password(url: str | None) -> str | None:
    return _USER.sub(r"\1", url or "", count=1) or None


def timestamp(date: str | datetime | None) -> str | None:
    """In UTC and whole seconds, so that every reader of JSON gives all rows the same type."""
    try:
        moment = date if isinstance(date, datetime) else datetime.fromisoformat(date or "")
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
