"""`streamdown batch INPUT... -o OUT`: converts many documents, and says how that went."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from streamdown.batch.job import Progress, convert_all
from streamdown.batch.work import FAILURES
from streamdown.cli import ends
from streamdown.cli.flags import conversion_flags, options_of

_FINISHED_WITH_FAILURES = 3
_STDERR = 2


@click.command()
@click.argument(
    "inputs",
    metavar="INPUT...",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, readable=False),
)
@click.option(
    "-o",
    "--out",
    metavar="OUT",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option(
    "--format",
    type=click.Choice(["md", "jsonl"]),
    help="A tree of files, or shards of JSON Lines.  [default: md; for archives, jsonl]",
)
@click.option("--main", is_flag=True, help="Write only the main content.")
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many documents to convert at once.  [default: one for each core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@conversion_flags
def batch(inputs: tuple[str, ...], out: Path, **params: Any) -> None:
    """Convert files, folders and WARC archives; - reads an archive from standard input.

    Run the same command again to finish a job that was stopped, or to catch up with changes. The
    exit status is 3 if the job finished with failures, which are listed in OUT/failures.jsonl.
    """
    options = options_of(params) | {
        name: params[name] for name in ("format", "main", "jobs", "scheduler")
    }
    sources = [
        ends.standard_input() if name == ends.STANDARD else name for name in dict.fromkeys(inputs)
    ]
    with _progress_bar() as progress:
        summary = convert_all(sources, out, progress=progress, **options)
    counts = f"{summary.converted:,} converted, {summary.skipped:,} up to date"
    advice = f"; see {click.format_filename(out / FAILURES)}" if summary.failed else ""
    click.echo(f"{counts}, {summary.failed:,} failed{advice}", err=True)
    if summary.failed:
        raise click.exceptions.Exit(_FINISHED_WITH_FAILURES)


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    if not os.isatty(_STDERR):
        yield None
        return
    from rich import console, progress

    columns = progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn()
    terminal = console.Console(stderr=True)
    with progress.Progress("Converting", *columns, console=terminal, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
