"""Converts many documents at once, on one machine or a cluster; see docs/batch.md."""

import io
import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, BinaryIO, Literal

from streamdown.api import sections as cut_into_sections
from streamdown.batch.dispatch import Dispatcher, Pool, open_pool, waiting_bytes, waiting_tasks
from streamdown.batch.inputs import Inputs
from streamdown.batch.ledger import Ledger, open_ledger
from streamdown.batch.names import FOLDER, JSON_LINES, PARQUET
from streamdown.batch.out_folder import OutFolder, empty_scratch
from streamdown.batch.plan import Planner
from streamdown.batch.results import Results, Summary
from streamdown.batch.work import Receipt, Recipe, require
from streamdown.errors import ConfigError
from streamdown.options import options_from

__all__ = ["Summary", "convert_all"]

Input = str | os.PathLike[str] | BinaryIO
Progress = Callable[[int, int | None], object]

FORMATS = ("md", "jsonl", "parquet")
COMPRESSIONS = tuple(filter(None, JSON_LINES))
CUTTING = ("max_chars", "min_chars", "overlap")


def convert_all(
    inputs: Input | Iterable[Input],
    out: str | os.PathLike[str],
    *,
    format: Literal["md", "jsonl", "parquet"] | None = None,
    compress: Literal["gzip", "zstd"] | None = None,
    main: bool = False,
    sections: bool = False,
    status: int | Iterable[int] | None = None,
    site: bool = False,
    save_images: str | os.PathLike[str] | None = None,
    follow_links: bool = False,
    html_column: str = "html",
    url_column: str | None = None,
    id_column: str | None = None,
    jobs: int | None = None,
    fork: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Convert files, folders and archives into the folder `out`, or finish doing so.

    A document that fails is listed in `out/failures.jsonl`, and the job goes on.

    Args:
        inputs: One or more paths, or binary files that are archives.
        out: The folder to write to. What is already there and up to date is kept.
        format: A tree of files, or shards of rows; by default JSON Lines for archives only.
        compress: How to compress shards of JSON Lines.
        main: Write only the main content.
        sections: Write a row for each piece of a page, cut by `max_chars`, `min_chars`, `overlap`.
        status: Convert only the responses that have this HTTP status, or one of these.
        site: Make the tree whole: fragments work, and local pictures are copied.
        save_images: A folder in which embedded images become files.
        follow_links: Follow symbolic links that lead out of an input folder.
        html_column: The column of a table that holds the pages.
        url_column: The one with their addresses; by default `url`, if there is one.
        id_column: The one with their ids; by default `id`, if there is one.
        jobs: How many documents to convert at once; by default, one for each core.
        fork: Start workers sooner, as copies of this process, on Linux if it has no other thread.
        executor: Runs the work, in place of processes that streamdown starts.
        scheduler: The address of a Dask scheduler whose workers do the work.
        progress: Called with the bytes of input that are done, and their total if that is known.
        **options: See docs/options.md.

    Raises:
        OSError: If the job cannot finish, as on a full disk. The same call takes it up again.
    """
    cutting = _cutting(sections, options)
    if options_from(options).article:
        raise ConfigError("a batch has no place for article=True; use main=True")
    _check_workers(jobs, executor, scheduler)
    recipe = Recipe(
        out=Path(out).resolve(),
        options={"anchors": True} | options if site else options,
        main=main,
        sections=cutting,
        status=_statuses(status),
        site=site,
        save_images=None if save_images is None else Path(save_images).resolve(),
        html_column=html_column,
        url_column=url_column,
        id_column=id_column,
    )
    suffixes = _suffixes(recipe, format, compress)
    paths, pipes = _sorted_out(inputs)
    found = Inputs(paths, recipe, follow_links)
    with (
        open_pool(recipe, jobs, executor, scheduler, fork) as pool,
        open_ledger(recipe.out) as ledger,
        empty_scratch(recipe, is_private=executor is None and scheduler is None),
    ):
        return _run(recipe, suffixes, found, pipes, pool, ledger, progress or (lambda *_: None))


def _run(
    recipe: Recipe,
    suffixes: tuple[str, str],
    inputs: Inputs,
    pipes: list[BinaryIO],
    pool: Pool,
    ledger: Ledger,
    progress: Progress,
) -> Summary:
    folder = OutFolder(recipe.out, ledger)
    planner = Planner(ledger, folder, recipe, *suffixes)
    results = Results(ledger, folder, recipe)
    planner.add_files(inputs)
    done, total = 0, None if pipes else waiting_bytes(ledger)

    def record(receipt: Receipt) -> None:
        nonlocal done
        results.take(receipt)
        for outcome in receipt.outcomes:
            done += outcome.unit.end - outcome.unit.start
            if outcome.unit.copy is not None:
                outcome.unit.copy.path.unlink()
        progress(done if total is None else min(done, total), total)

    progress(done, total)
    dispatcher = Dispatcher(pool, recipe, record)
    dispatcher.run(waiting_tasks(ledger, pool.jobs))
    while planner.reopen_misplaced_slices():
        dispatcher.run(waiting_tasks(ledger, pool.jobs))
    planner.add_pictures(inputs)
    dispatcher.run(waiting_tasks(ledger, pool.jobs))
    for pipe in pipes:
        from streamdown.batch.pipes import tasks_of

        dispatcher.run(tasks_of(pipe, recipe, planner))
    planner.clear_empty_slices()
    return results.conclude(inputs.passed_over)


def _cutting(sections: bool, options: dict[str, Any]) -> dict[str, int] | None:
    """Take the arguments for cutting out of `options`."""
    cutting = {name: options.pop(name) for name in CUTTING if name in options}
    if sections:
        cut_into_sections("", **cutting, **options).close()
        return cutting
    if cutting:
        raise ConfigError(f"{min(cutting)} is for sections; add sections=True (--sections)")
    return None


def _statuses(status: int | Iterable[int] | None) -> tuple[int, ...]:
    statuses = list(status) if isinstance(status, Iterable) else [] if status is None else [status]
    if not all(isinstance(one, int) and 100 <= one <= 999 for one in statuses):
        raise ConfigError(f"status must be an HTTP status such as 200, or several, not {status!r}")
    return tuple(sorted(set(map(int, statuses))))


def _suffixes(recipe: Recipe, format: str | None, compress: str | None) -> tuple[str, str]:
    """The endings of the outputs of files, and of those of archives."""
    for name, value, choices in ("format", format, FORMATS), ("compress", compress, COMPRESSIONS):
        if value is not None and value not in choices:
            raise ConfigError(
                f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}"
            )
    if compress and format not in (None, "jsonl"):
        raise ConfigError(f"compress is for JSON Lines; leave it out for the format {format!r}")
    wants_rows = compress is not None or recipe.sections is not None
    if format == "md" and wants_rows:
        raise ConfigError("sections are rows; choose the format 'jsonl' or 'parquet'")
    if recipe.site and (wants_rows or format not in (None, "md")):
        raise ConfigError("a site is a tree of files; leave out either it or what asks for rows")
    if format == "parquet":
        require("pyarrow.parquet", "parquet")
        return PARQUET, PARQUET
    if format == "jsonl" or wants_rows:
        return JSON_LINES[compress], JSON_LINES[compress]
    return recipe.page_suffix, FOLDER if format == "md" or recipe.site else JSON_LINES[None]


def _check_workers(jobs: object, executor: object, scheduler: object) -> None:
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise ConfigError(f"jobs must be a whole number from 1 up, not {jobs!r}")
    if executor is not None and scheduler is not None:
        raise ConfigError("give an executor or a scheduler, not both")


def _sorted_out(inputs: Any) -> tuple[list[Path], list[BinaryIO]]:
    paths, pipes = [], []
    is_one = isinstance(inputs, str | bytes | os.PathLike) or hasattr(inputs, "read")
    for given in [inputs] if is_one else inputs:
        if isinstance(given, str) and re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", given):
            raise ConfigError(
                "a batch reads files, and fetches nothing; convert one page with "
                "`streamdown URL`, or pipe an archive in: `curl URL | streamdown batch - -o OUT`"
            )
        if isinstance(given, str | os.PathLike):
            os.stat(given)
            paths.append(Path(given))
        elif hasattr(given, "read") and not isinstance(given, io.TextIOBase):
            pipes.append(given)
        else:
            raise TypeError(
                "expected a path, or an archive that is open in binary mode, "
                f"not {type(given).__name__}"
            )
    return paths, pipes
