"""`streamdown batch INPUT... -o OUT`: converts many documents, and says how that went."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from streamdown.batch import COMPRESSIONS, FORMATS, Summary, convert_all
from streamdown.cli import ends
from streamdown.cli.commands import (
    CONVERSION_FLAGS,
    GroupedCommand,
    conversion_flags,
    options_of,
    save_images_flag,
    section_flags,
)
from streamdown.errors import ConfigError

_FINISHED_WITH_FAILURES = 3
_FOUND_NOTHING = 4
_REASONS_SHOWN = 8


def _statuses(_: object, __: object, values: tuple[str, ...]) -> list[int] | None:
    try:
        return [int(status) for value in values for status in value.split(",")] or None
    except ValueError:
        raise click.BadParameter("write it as 200, or as 200,404") from None


@click.command(cls=GroupedCommand)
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
    type=click.Choice(FORMATS),
    help="A tree of files, or shards of rows.  [default: md; for archives, jsonl]",
)
@click.option("--compress", type=click.Choice(COMPRESSIONS), help="Compress JSON Lines.")
@click.option("--main", is_flag=True, help="Write only the main content.")
@click.option("--site", is_flag=True, help="Make fragments work, and copy local pictures.")
@save_images_flag
@click.option("--sections", is_flag=True, help="Write a row for each piece of a page, for search.")
@section_flags
@click.option(
    "--status",
    metavar="CODE",
    multiple=True,
    callback=_statuses,
    help="Convert only responses with this HTTP status; may be repeated.",
)
@click.option("--follow-links", is_flag=True, help="Follow symbolic links out of a folder.")
@click.option("--html-column", metavar="NAME", help="A table's column of pages.  [default: html]")
@click.option("--url-column", metavar="NAME", help="Its column of addresses.  [default: url]")
@click.option("--id-column", metavar="NAME", help="Its column of ids.  [default: id]")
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
    """Convert files, folders and archives: WARC, zip, tar, mbox, JSON Lines and Parquet.

    The INPUT - reads an archive from standard input. Run the same command again to finish a job
    that was stopped, or to catch up with changes. The exit status is 3 if the job finished with
    failures, which are listed in OUT/failures.jsonl, and 4 if it found no page.
    """
    options = options_of(params)
    arguments = params.keys() - CONVERSION_FLAGS
    options |= {name: params[name] for name in arguments if params[name] is not None}
    sources = list(map(_source, dict.fromkeys(inputs)))
    try:
        with ends.progress_bar() as progress:
            summary = convert_all(sources, out, fork=True, progress=progress, **options)
    except ConfigError as error:
        raise click.UsageError(str(error)) from error
    ends.say(_closing_line(summary, out))
    if summary.failed:
        raise click.exceptions.Exit(_FINISHED_WITH_FAILURES)
    if not summary.converted and not summary.skipped:
        raise click.exceptions.Exit(_FOUND_NOTHING)


def _source(name: str) -> str | BinaryIO:
    if name == ends.STANDARD:
        return ends.standard_input()
    return f"https://{name}" if ends.lacks_scheme(name) else name  # To be refused as an address.


def _closing_line(summary: Summary, out: Path) -> str:
    line = f"{summary.converted:,} converted, {summary.skipped:,} up to date"
    line += f", {summary.failed:,} failed"
    if summary.passed_over:
        reasons = [f"{reason}: {number:,}" for reason, number in summary.passed_over.items()]
        if others := sum(list(summary.passed_over.values())[_REASONS_SHOWN:]):
            reasons[_REASONS_SHOWN:] = [f"others: {others:,}"]
        line += f", {sum(summary.passed_over.values()):,} passed over ({', '.join(reasons)})"
    if summary.failed and summary.failure_list:
        line += f"; see {click.format_filename(out / summary.failure_list.name)}"
    elif not summary.converted and not summary.skipped:
        line += "; the inputs hold no page to convert"
    return line
