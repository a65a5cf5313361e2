"""The rows of a data set in JSON Lines or Parquet that has a column of HTML."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import count, islice
from typing import IO, Any, NoReturn

from streamdown.batch.archives.reading import (
    Damage,
    Item,
    Reader,
    Slice,
    decompressing,
    file_chunks,
    without_bomb,
    without_password,
)
from streamdown.batch.names import Kind
from streamdown.batch.work import Page, Recipe, require
from streamdown.errors import InvalidInputError, LimitError, StreamdownError
from streamdown.limits import MIB
from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import Body
from streamdown.sources.http import base_url

_LINE_END = re.compile(b"\n")
# The columns of JSON Lines are judged by this many rows, which is what Polars takes.
_SAMPLED_ROWS = 100
_MOST_COLUMNS_SHOWN = 20


def columns_of(path: str, kind: Kind, recipe: Recipe, wanted: Collection[str]) -> list[str]:
    """The names of a table's columns, or enough of them to show that it has those `wanted`.

    There are none if it is damaged, which is left for its reader to tell.
    """
    with suppress(OSError, ValueError), open(path, "rb") as file:
        if kind == Kind.PARQUET:
            return list(_open_parquet(file).schema_arrow.names)
        return _keys(file, recipe, wanted)
    return []


def _has_columns(part: Slice, kind: Kind) -> bool:
    """A table without a column that was asked for is one failure, which its first slice tells."""
    recipe = part.recipe
    wanted = list(filter(None, [recipe.html_column, recipe.url_column, recipe.id_column]))
    found = columns_of(part.file.name, kind, recipe, wanted)
    missing = [name for name in wanted if found and name not in found]
    if missing and not part.start:
        shown = ", ".join(map(repr, found[:_MOST_COLUMNS_SHOWN]))
        raise InvalidInputError(
            f"the table has no column {missing[0]!r}, only {shown}; "
            "name the right one with --html-column, --url-column or --id-column",
            "table",
        )
    return not missing


def read_json_lines(part: Slice) -> Iterator[Item]:
    def skip(reader: Reader) -> None:
        reader.skip_to_match(_LINE_END, 1, part.end)
        reader.read(1)

    if _has_columns(part, Kind.JSON_LINES):
        yield from part.read(skip, json_lines_items)


def json_lines_items(part: Slice, raw: Reader) -> Iterator[Item]:
    for offset, row in _json_rows(raw, part.recipe, part.end):
        if isinstance(row, Damage):
            yield row
        elif isinstance(row, Exception):
            yield Page(id=f"{part.name}#{offset}", open=partial(_raise, row))
        else:
            yield _page(part, row, offset)


def _json_rows(
    raw: Reader, recipe: Recipe, end: float
) -> Iterator[tuple[int, Mapping[str, Any] | StreamdownError | Damage]]:
    reader = decompressing(raw)
    most = recipe.limits.max_memory
    while (offset := reader.tell()) < end and reader.peek(1):
        pieces = _line(reader)
        try:
            line = _joined(without_bomb(pieces, raw.counter()), most)
            if not line.isspace():
                yield offset, _parsed(line)
        except StreamdownError as error:
            for _ in pieces:
                pass
            cause = reader.end_error()
            yield offset, Damage(offset, cause) if cause else error
    if cause := reader.end_error():
        yield reader.tell(), Damage(reader.tell(), cause)


def _line(reader: Reader) -> Iterator[bytes]:
    while piece := reader.readline():
        yield piece
        if piece.endswith(b"\n"):
            return


def _joined(pieces: Iterable[bytes], most: int | None) -> bytearray:
    line = bytearray()
    for piece in pieces:
        line += piece
        if most is not None and len(line) > most:
            raise LimitError("max_memory", most, len(line))
    return line


def _parsed(line: bytearray) -> Mapping[str, Any]:
    try:
        row = json.loads(line, strict=False)
        if not isinstance(row, dict):
            raise ValueError("it is another kind of value")
    except (ValueError, RecursionError) as error:
        message = f"the line is not a JSON object ({error}); write one object on each line"
        raise InvalidInputError(message, "JSON") from error
    return row


def _keys(file: IO[bytes], recipe: Recipe, wanted: Collection[str]) -> list[str]:
    keys: dict[str, None] = {}
    rows = _json_rows(Reader(file_chunks(file)), recipe, math.inf)
    for _, row in islice(rows, _SAMPLED_ROWS):
        keys |= dict.fromkeys(row if isinstance(row, Mapping) else ())
        if all(name in keys for name in wanted):
            break
    return list(keys)


def read_parquet(part: Slice) -> Iterator[Item]:
    """A slice has the row groups whose data begins in it."""
    arrow_error = require("pyarrow", "parquet").ArrowException
    try:
        table = _open_parquet(part.file)
    except (OSError, arrow_error) as error:
        if not part.start:
            yield Damage(0, str(error))
        return
    if not _has_columns(part, Kind.PARQUET):
        return
    columns = [name for name in set(_columns(part.recipe)) if name in table.schema_arrow.names]
    first_row = 0
    for index in range(table.num_row_groups):
        group = table.metadata.row_group(index)
        offset = max(group.column(0).data_page_offset, 0)
        numbers = count(first_row)
        first_row += group.num_rows
        if not part.start <= offset < part.end:
            continue
        try:
            # One at a time: a row may be megabytes, and converting it takes far longer anyway.
            for row in table.iter_batches(1, [index], columns, use_threads=False):
                yield _parquet_page(part, row, next(numbers))
        except (OSError, arrow_error) as error:
            yield Damage(offset, str(error))


def _parquet_page(part: Slice, row: Any, number: int) -> Page:
    try:
        return _page(part, row.to_pylist()[0], number)
    except (ValueError, OverflowError) as error:
        bad = InvalidInputError(f"the row cannot be read ({error}); write it again", "Parquet")
        return Page(id=f"{part.name}#{number}", open=partial(_raise, bad))


def _open_parquet(file: IO[bytes]) -> Any:
    # Without a buffer size, a whole column of a row group would be read at once.
    parquet = require("pyarrow.parquet", "parquet")
    return parquet.ParquetFile(file, buffer_size=MIB, pre_buffer=False)


def _columns(recipe: Recipe) -> tuple[str, str, str]:
    return recipe.html_column, recipe.url_column or "url", recipe.id_column or "id"


def _page(part: Slice, row: Mapping[str, Any], number: int) -> Page:
    html, url, id = map(row.get, _columns(part.recipe))
    url = without_password(url) if isinstance(url, str) else None

    def open_row() -> Body[Iterable[Chunk]]:
        if not isinstance(html, str | bytes):
            raise InvalidInputError(
                f"the row has no text in its column {part.recipe.html_column!r}; "
                "fill it in, or leave the row out",
                "row",
            )
        return Body([html], base_url(url))

    id = f"{part.name}#{number}" if id is None else str(id)
    return Page(id=id, open=open_row, url=url, is_crawled=True)


def _raise(error: Exception) -> NoReturn:
    raise error
