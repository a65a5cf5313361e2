"""The members of a zip or tar file, and the messages of an mbox. Nothing is unpacked by name."""

import lzma
import math
import os
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import Any, cast

from streamdown.batch import names
from streamdown.batch.archives.reading import (
    MBOX_SEPARATOR,
    Damage,
    Fields,
    Item,
    PassedOver,
    Reader,
    Slice,
    decompressing,
    open_chunks,
    peek_head,
    refuse_bomb,
    timestamp,
)
from streamdown.batch.names import Kind, printable
from streamdown.batch.work import Page
from streamdown.errors import InvalidInputError
from streamdown.sources.body import PIECE_SIZE
from streamdown.sources.http import damaged

_LINK = PassedOver("link or device in an archive")
_ZIP_ERRORS = (zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError, OSError, ValueError)
_ENCRYPTED = 1  # The first of a zip member's flags.
# zipfile bounds only what deflate gives at a time. This much of bzip2 is two blocks at most.
_SAFE_READ = 64
_BLOCK = tarfile.BLOCKSIZE
# A header's is in octal. That tells most blocks from one far sooner than tarfile does.
_CHECKSUM, _CHECKSUM_OFFSET = re.compile(rb"[ 0-7]{3}"), 148
_LONGEST_SEPARATOR = 512
_FIRST_MESSAGE = re.compile(MBOX_SEPARATOR)
_NEXT_MESSAGE = re.compile(rb"\n" + MBOX_SEPARATOR)
_QUOTED = re.compile(rb"\n>(>*From )")


def read_zip(part: Slice) -> Iterator[Item]:
    try:
        archive = zipfile.ZipFile(part.file)
    except (*_ZIP_ERRORS, NotImplementedError) as error:
        if not part.start:
            yield Damage(part.file.seek(0, os.SEEK_END), str(error))
        return
    last = zipfile.ZipInfo()
    last.header_offset = part.file.seek(0, os.SEEK_END)
    in_order = sorted(archive.infolist(), key=attrgetter("header_offset"))
    for member, following in pairwise([*in_order, last]):
        if not part.start <= max(member.header_offset, 0) < part.end or member.is_dir():
            continue
        room = following.header_offset - member.header_offset
        if stat.S_ISLNK(member.external_attr >> 16):
            yield _LINK
        else:
            chunks = partial(_unzipped, archive, member, room)
            yield _member(part, member.filename, chunks, partial(int, member.compress_size))


def _unzipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo, room: int) -> Iterator[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise InvalidInputError("the member is encrypted; unpack it with its password", "zip")
    if member.compress_size > room:
        raise damaged("zip", "it overlaps the next member")
    refuse_bomb(member.file_size, member.compress_size)
    try:
        with archive.open(member) as opened:
            file: Any = opened
            size = PIECE_SIZE
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                size = file.MIN_READ_SIZE = _SAFE_READ
            yield from iter(partial(file.read1, size), b"")
    except (*_ZIP_ERRORS, NotImplementedError) as error:
        raise damaged("zip", error) from error


def read_tar(part: Slice) -> Iterator[Item]:
    def skip(reader: Reader) -> None:
        reader.skip_to(part.start + -part.start % _BLOCK)
        _skip_to_header(reader, part.end)

    return part.read(skip, tar_items)


def tar_items(part: Slice, raw: Reader) -> Iterator[Item]:
    reader = decompressing(raw)
    has_ended = True
    while (offset := reader.tell()) < part.end and (block := reader.peek(_BLOCK)):
        # Zeros end an archive, but another may follow.
        if has_ended := not block.strip(b"\0"):
            reader.read(_BLOCK)
            continue
        try:
            # One for each member: it would keep a list of them, and take damage for the end.
            archive = tarfile.TarFile(fileobj=cast(Any, reader))
            if (member := next(iter(archive), None)) is None:
                raise ValueError("a member's header is garbled")
            if member.size < 0 or archive.offset < reader.tell():
                raise ValueError("a member's size is negative")
        except (tarfile.TarError, ValueError, RecursionError) as error:
            reader.skip_to(reader.tell() + (offset - reader.tell()) % _BLOCK)
            _skip_to_header(reader, math.inf)
            yield Damage(offset, reader.end_error() or str(error))
            has_ended = True
            continue
        end = reader.tell() + member.size
        item: Item = _LINK
        if member.issparse():
            item = PassedOver("sparse file in an archive")
        elif member.isfile():
            item = _member(part, member.name, partial(_untarred, reader, end), raw.counter())
        if not member.isdir():
            yield item
        reader.skip_to(archive.offset)
        if isinstance(item, Page) and reader.tell() < end:
            return  # That page's failure has told of the cut.
    if (cause := reader.end_error()) or not (has_ended or reader.peek(1)):
        yield Damage(reader.tell(), cause or "it stops before its end")


def _skip_to_header(reader: Reader, end: float) -> None:
    while reader.tell() < end and (block := reader.peek(_BLOCK)):
        if _CHECKSUM.match(block, _CHECKSUM_OFFSET):
            with suppress(tarfile.HeaderError):
                tarfile.TarInfo.frombuf(block, "latin-1", "strict")
                return
        reader.read(_BLOCK)


def _untarred(reader: Reader, end: int) -> Iterator[bytes]:
    yield from reader.chunks(end)
    if reader.tell() < end:
        raise damaged("tar", "it stops in this member")


def _member(
    part: Slice, name: str, chunks: Callable[[], Iterable[bytes]], packed: Callable[[], int]
) -> Page | PassedOver:
    name = name.removeprefix("./")
    # macOS keeps the attributes of `a.html` in a member named `._a.html`.
    if posixpath.basename(name).startswith("._"):
        return PassedOver("file of macOS attributes")
    if names.kind_of(name) != Kind.PAGE:
        return PassedOver(names.reason_for(name))
    return Page(
        id=printable(name),
        open=lambda: open_chunks(chunks(), name, part.recipe, packed),
        place=names.confined(name),
    )


def read_mbox(part: Slice) -> Iterator[Item]:
    return part.read(partial(_skip_to_message, end=part.end), mbox_items)


def mbox_items(part: Slice, raw: Reader) -> Iterator[Item]:
    """By RFC 4155. The standard library's reader would index the whole file first."""
    reader = decompressing(raw)
    while (offset := reader.tell()) < part.end and reader.peek(1):
        if not _FIRST_MESSAGE.match(reader.peek(_LONGEST_SEPARATOR)):
            _skip_to_message(reader, math.inf)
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
    reader.skip_to_match(_NEXT_MESSAGE, _LONGEST_SEPARATOR, end)
    reader.read(1)


def _message(reader: Reader) -> Iterator[bytes]:
    """Each chunk but the last stops before a line end, so that no line's start is cut."""
    window = reader.peek(PIECE_SIZE)
    reader.read(window.find(b"\n") if b"\n" in window else len(window))
    skipped = 1
    while window := reader.peek(PIECE_SIZE + _LONGEST_SEPARATOR):
        following = _NEXT_MESSAGE.search(window)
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
