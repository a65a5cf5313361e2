"""Converting a page into a file or a row, in flat memory. A page that fails leaves nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import attrs

from streamdown.api import extract, stream
from streamdown.batch import names, out_folder
from streamdown.batch.work import FOLDER, FORMAT_VERSION, SHARD, Page, Recipe, Unit, printable
from streamdown.report import Report
from streamdown.saving.atomic import replacing
from streamdown.saving.json_lines import json_bytes

Write = Callable[[Page, Unit], None]

_REPLACEMENT = "invalid-bytes"
# Their shape differs from page to page, and a columnar reader needs one type for a field.
_AS_JSON_TEXT = ("open_graph", "json_ld")


@contextmanager
def open_output(recipe: Recipe, output: str) -> Iterator[Write]:
    path = recipe.out / output
    if output.endswith(SHARD):
        with replacing(path) as file:
            yield partial(_write_row, recipe, file)
    elif output.endswith(FOLDER):
        out_folder.remove(recipe.out, output)
        yield partial(_write_numbered, recipe, path, count())
    else:
        yield partial(_write_file, recipe, path)


def _write_numbered(
    recipe: Recipe, folder: Path, numbers: Iterator[int], page: Page, unit: Unit
) -> None:
    name = f"{next(numbers):05}-{names.slug(page.url)}{recipe.page_suffix}"
    _write_file(recipe, folder / name, page, unit)


def _write_file(recipe: Recipe, path: Path, page: Page, unit: Unit) -> None:
    # A file has no other place for its metadata.
    options = {"front_matter": True, "metadata": False} if recipe.options.get("metadata") else {}
    out_folder.make_folder(recipe.out, path.parent)
    with replacing(path) as file:
        _convert(recipe, page, unit, options, lambda markdown: file.write(markdown.encode()))


def _write_row(recipe: Recipe, file: BinaryIO, page: Page, unit: Unit) -> None:
    shows_replacement = False

    def write(markdown: str) -> None:
        nonlocal shows_replacement
        shows_replacement |= "\ufffd" in markdown
        file.write(json_bytes(markdown)[1:-1])

    start = file.tell()
    try:
        file.write(json_bytes({"id": page.id, "url": page.url})[:-1] + b', "markdown": "')
        report = _convert(recipe, page, unit, {"metadata": True}, write)
        # A report keeps only the first problems.
        is_replaced = any(problem.kind == _REPLACEMENT for problem in report.problems) or (
            shows_replacement and report.error_count > len(report.problems)
        )
        rest = {
            "metadata": _metadata(report),
            "source": printable(unit.path),
            "status": page.status,
            "truncated": page.truncated,
            "replaced": is_replaced,
            "format_version": FORMAT_VERSION,
        }
        file.write(b'", ' + json_bytes(rest)[1:] + b"\n")
    except Exception:
        file.truncate(start)
        file.seek(start)
        raise


def _convert(
    recipe: Recipe, page: Page, unit: Unit, extra: dict[str, bool], write: Callable[[str], object]
) -> Report:
    # Invalid bytes are routine in a crawl.
    options = {"errors": "replace" if unit.is_archive else "strict", **recipe.options, **extra}
    if recipe.main:
        with extract(page.content, **options) as article:
            for chunk in article.chunks():
                write(chunk)
            return article.report
    with stream(page.content, **options) as chunks:
        for chunk in chunks:
            write(chunk)
        return chunks.report


def _metadata(report: Report) -> dict[str, Any]:
    assert report.metadata is not None
    fields = attrs.asdict(report.metadata, recurse=False)
    return fields | {name: json_bytes(fields[name]).decode() for name in _AS_JSON_TEXT}
