"""Archives: files that hold many pages. Each kind has a function from a `Slice` to its items."""

import re
from collections.abc import Iterator

from streamdown.batch.archives import datasets, warc
from streamdown.batch.archives.reading import (
    LONGEST_MARK,
    MBOX_SEPARATOR,
    Item,
    Reader,
    Slice,
    compression_of,
    decompressing,
    file_chunks,
)
from streamdown.batch.names import Kind

_OPENINGS = {
    Kind.WARC: rb"WARC/",
    # A book begins with a member of this name, and is one page.
    Kind.ZIP: rb"PK\x03\x04(?!.{26}mimetype)",
    Kind.TAR: rb".{257}ustar[\0 ]",
    Kind.MBOX: MBOX_SEPARATOR,
    Kind.JSON_LINES: rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"',
    Kind.PARQUET: rb"PAR1",
}
_OPENING_SIZE = 512


def read(kind: Kind, part: Slice) -> Iterator[Item]:
    if kind == Kind.WARC:
        return warc.read(part)
    if kind == Kind.JSON_LINES:
        return datasets.read_json_lines(part)
    if kind == Kind.PARQUET:
        return datasets.read_parquet(part)
    from streamdown.batch.archives import members  # Its libraries are slow to load.

    if kind == Kind.ZIP:
        return members.read_zip(part)
    return members.read_tar(part) if kind == Kind.TAR else members.read_mbox(part)


def kind_in(reader: Reader) -> Kind | None:
    """The kind of archive that begins like this."""
    head = reader.peek(_OPENING_SIZE)
    return next((kind for kind, form in _OPENINGS.items() if re.match(form, head, re.DOTALL)), None)


def kind_at(path: str) -> Kind | None:
    try:
        with open(path, "rb") as file:
            return kind_in(decompressing(Reader(file_chunks(file))))
    except OSError:  # The worker will meet the same error, and report it.
        return None


def is_sliceable(path: str, kind: Kind) -> bool:
    """Whether an item can be found in the middle of it."""
    try:
        with open(path, "rb") as file:
            compression = compression_of(file.read(LONGEST_MARK))
    except OSError:
        return False
    return compression is None or (kind, compression) == (Kind.WARC, "gzip")
