"""Archives: files that hold many pages. Each kind has a function from a `Slice` to its items."""

import re
from collections.abc import Callable, Iterator

from streamdown.batch.archives import datasets, members, warc
from streamdown.batch.archives.reading import (
    LONGEST_MARK,
    Item,
    Reader,
    Slice,
    compression_of,
    decompressing,
    file_chunks,
)
from streamdown.batch.names import Kind

READERS: dict[Kind, Callable[[Slice], Iterator[Item]]] = {
    Kind.WARC: warc.read,
    Kind.ZIP: members.read_zip,
    Kind.TAR: members.read_tar,
    Kind.MBOX: members.read_mbox,
    Kind.JSON_LINES: datasets.read_json_lines,
    Kind.PARQUET: datasets.read_parquet,
}
_OPENINGS = {
    Kind.WARC: rb"WARC/",
    # A book begins with a member of this name, and is one page.
    Kind.ZIP: rb"PK\x03\x04(?!.{26}mimetype)",
    Kind.TAR: rb".{257}ustar[\0 ]",
    Kind.MBOX: members.MBOX_SEPARATOR,
    Kind.JSON_LINES: rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"',
    Kind.PARQUET: rb"PAR1",
}
_OPENING_SIZE = 512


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
