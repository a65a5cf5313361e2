"""Shards: the fields of a row, and the files that hold rows. Every shard starts as JSON Lines."""

import json
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from streamdown.batch.names import JSON_LINES, PARQUET
from streamdown.batch.work import WRITE_BUFFER, require
from streamdown.limits import MIB
from streamdown.saving import json_bytes

# Their shape differs from page to page, and a columnar reader needs one type for a field.
AS_JSON_TEXT = ("open_graph", "json_ld")
_METADATA = "title author published modified description site_name language direction canonical_url"
# Each field, as the emptiest value that shows its type. docs/batch.md says what they hold.
SCHEMA: dict[str, Any] = {
    "id": "",
    "url": "",
    "markdown": "",
    "title": "",
    "headings": [""],
    "anchor": "",
    "section": 0,
    "metadata": {
        **dict.fromkeys([*_METADATA.split(), "image"], ""),
        "keywords": [""],
        **dict.fromkeys(AS_JSON_TEXT, ""),
    },
    "page_type": "",
    "confidence": 0.0,
    "source": "",
    "status": 0,
    "date": "",
    "encoding": "",
    "truncated": False,
    "replaced": False,
    "format_version": 0,
}
_SOURCE = re.compile(rb', ?"source": ?("(?:[^"\\]|\\.)*")')
# Holds the fields from `source` on, for the longest path that any system allows.
_TAIL = 2**18
# Of JSON. Small enough to hold, and large enough to compress well.
_ROW_GROUP = 8 * MIB
# Polars takes a field's type from the first rows, and pyarrow from the first bytes.
_SAMPLED_ROWS = 100
_SAMPLED_BYTES = MIB
_LONGEST_ROW_TO_TYPE = 64 * MIB
# What pyarrow takes for a time. If a field starts with only these, it later refuses other text.
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d(?::\d\d){0,2}(?:Z|[-+]\d\d(?::?\d\d)?)?)?")
_AS_TEXT = " as text"
# After a time, it makes it text. DuckDB would overlook a plain space.
_NO_TIME = "\N{NO-BREAK SPACE}"
# The default of the gzip command; 9 takes twice as long, to save a hundredth.
_GZIP_LEVEL = 6


@contextmanager
def packing(shard: IO[bytes], name: str, scratch: Path) -> Iterator[IO[bytes]]:
    """A file to write JSON Lines to and seek in. They end up in `shard`, as its `name` says."""
    if name.endswith(JSON_LINES[None]):
        yield shard
        return
    with tempfile.TemporaryFile(buffering=WRITE_BUFFER, dir=scratch) as rows:
        yield rows
        if not rows.tell():
            return
        rows.seek(0)
        if name.endswith(PARQUET):
            _write_parquet(rows, shard)
        else:
            with _compressed(shard, name, "wb") as file:
                shutil.copyfileobj(rows, file)


def unpack(shard: Path, rows: IO[bytes]) -> dict[str, range]:
    """Write a shard as JSON Lines, and return the bytes that each source's rows take."""
    with shard.open("rb") as packed:
        if shard.name.endswith(PARQUET):
            table = require("pyarrow.parquet", "parquet").ParquetFile(packed)
            for batch in table.iter_batches(_SAMPLED_ROWS):
                rows.writelines(json_bytes(row) + b"\n" for row in batch.to_pylist())
        else:
            with _compressed(packed, shard.name, "rb") as file:
                shutil.copyfileobj(file, rows)
    rows.seek(0)
    spans: dict[str, range] = {}
    start, tail = 0, b""
    while piece := rows.readline(_TAIL):
        tail = tail[-_TAIL:] + piece
        if piece.endswith(b"\n"):
            if found := _SOURCE.search(tail):
                source = json.loads(found[1])
                spans[source] = range(
                    spans[source].start if source in spans else start, rows.tell()
                )
            start, tail = rows.tell(), b""
    return spans


def note_filled(fields: set[str], row: Mapping[str, Any], prefix: str = "") -> None:
    """Add the names of the fields that show their type. One of `metadata` has a dot before it.

    One that has text which is no time is named a second time, with `_AS_TEXT` after it.
    """
    for name, value in row.items():
        if value is None or (field := prefix + name) + _AS_TEXT in fields:
            continue
        if values := value if isinstance(value, (list, tuple)) else (value,):
            fields.add(field)
            if isinstance(values[0], str) and not all(map(_is_time, values)):
                fields.add(field + _AS_TEXT)
    if metadata := row.get("metadata"):
        note_filled(fields, metadata, ".")


def _is_time(text: str) -> bool:
    try:
        return bool(_TIME.fullmatch(text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def untyped_fields(shard: Path, fields: Collection[str]) -> set[str]:
    """Those of `fields` whose type a reader cannot tell from how `shard` begins."""
    shown: set[str] = set()
    with _lines_of(shard) as file:
        for number in range(_SAMPLED_ROWS):
            line = file.readline(_LONGEST_ROW_TO_TYPE)
            if not line.endswith(b"\n") or (number and file.tell() > _SAMPLED_BYTES):
                return set(fields) - shown if number else set()
            note_filled(shown, json.loads(line))
            if shown.issuperset(fields):
                break
    return set(fields) - shown


def show_types(shard: Path, fields: Collection[str], copy: IO[bytes]) -> None:
    """Copy `shard`, with `fields` in its first row empty instead of null, or text instead of times.

    JSON Lines has no schema, so readers take one from the first shard, and fail or drop data when
    a field has another type later. Only a value can show a type, so the least telling one is used.
    """
    with _lines_of(shard) as file, _compressed(copy, shard.name, "wb") as new:
        row = json.loads(file.readline())
        for field in sorted({field.removesuffix(_AS_TEXT) for field in fields}):
            name = field.removeprefix(".")
            holder, types = (
                (row, SCHEMA) if name == field else (row["metadata"], SCHEMA["metadata"])
            )
            match holder.get(name):
                case str(time):
                    holder[name] = time + _NO_TIME
                case [time, *others]:
                    holder[name] = [time + _NO_TIME, *others]
                case _:
                    holder[name] = types[name]
        new.write(json_bytes(row) + b"\n")
        shutil.copyfileobj(file, new)


@contextmanager
def _lines_of(shard: Path) -> Iterator[IO[bytes]]:
    with shard.open("rb") as packed, _compressed(packed, shard.name, "rb") as file:
        yield file


def _compressed(file: IO[bytes], name: str, mode: Any) -> AbstractContextManager[Any]:
    if name.endswith(JSON_LINES["gzip"]):
        from zlib_ng import gzip_ng

        return gzip_ng.GzipFile("", mode, _GZIP_LEVEL, file, mtime=0)  # type: ignore[no-untyped-call]
    if name.endswith(JSON_LINES["zstd"]):
        from streamdown.batch.archives.reading import zstd

        return zstd.ZstdFile(file, mode)
    return nullcontext(file)


def _write_parquet(rows: IO[bytes], shard: IO[bytes]) -> None:
    arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
    schema = arrow.schema(arrow.infer_type([SCHEMA]))
    with parquet.ParquetWriter(shard, schema, compression="zstd") as writer:
        while lines := rows.readlines(_ROW_GROUP):
            writer.write_table(arrow.Table.from_pylist(list(map(json.loads, lines)), schema))
