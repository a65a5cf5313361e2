"""The arguments of `streamdown` and `streamdown explain`, and the choice among the commands."""

import os
from typing import Any

import click

import streamdown
from streamdown.cli import ends, pages
from streamdown.cli.flags import (
    GroupedCommand,
    conversion_flags,
    fetch_flags,
    file_name,
    options_of,
    out_flag,
    save_images_flag,
)
from streamdown.options import MAX_CHARS
from streamdown.parse import tokenizer

_BUILD = "interpreted" if tokenizer.__file__.endswith(".py") else "compiled"
_OTHER_COMMANDS = """\b
Other commands, each with its own --help:
  streamdown batch INPUT... -o OUT      Convert folders, archives and data sets.
  streamdown explain PAGE -o OUT.html   Show why each block is main content or not."""


@click.command(cls=GroupedCommand, epilog=_OTHER_COMMANDS)
@click.argument("sources", metavar="[FILE|-|URL]...", nargs=-1)
@out_flag
@click.option("--main", is_flag=True, help="Write only the main content.")
@click.option(
    "--article-to",
    metavar="FILE",
    callback=file_name,
    help="Also write the main content to this file.",
)
@click.option("--json", is_flag=True, help="Write a JSON object: markdown and metadata.")
@click.option("--sections", is_flag=True, help="Write pieces for search, as JSON Lines.")
@click.option(
    "--max-chars",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"The greatest length of a section.  [default: {MAX_CHARS}]",
)
@click.option(
    "--min-chars", metavar="N", type=click.IntRange(min=0), help="Join sections shorter than this."
)
@click.option(
    "--overlap",
    metavar="N",
    type=click.IntRange(min=0),
    help="Repeat this much of a section that was cut, in whole sentences.",
)
@save_images_flag
@click.option("--report", is_flag=True, help="Write the report to standard error, as JSON.")
@conversion_flags
@fetch_flags
@click.version_option(streamdown.__version__, message=f"streamdown %(version)s ({_BUILD})")
def convert(sources: tuple[str, ...], **params: Any) -> None:
    """Convert HTML to Markdown as it arrives.

    Reads standard input, or each file and http or https URL in turn. A file may also be MHTML,
    mail (.eml) or EPUB, and may be gzipped (.gz).
    """
    if not sources and os.isatty(0):
        raise click.UsageError("name a file or a URL, or pipe HTML in")
    _require_compatible(params)
    pages.convert(sources or [ends.STANDARD], options_of(params), params)


@click.command(cls=GroupedCommand)
@click.argument("source", metavar="PAGE")
@out_flag
@conversion_flags
@fetch_flags
def explain(source: str, **params: Any) -> None:
    """Write an HTML report of each block of PAGE: its score, and whether it is main content.

    PAGE is a file, - for standard input, or a URL.
    """
    pages.explain(source, options_of(params), params)


def _require_compatible(params: dict[str, Any]) -> None:
    if params["main"] and params["article_to"] is not None:
        raise click.UsageError("--article-to goes beside the whole page; with --main, use -o")
    if params["article_to"] is not None and ends.is_same_output(
        params["out"], params["article_to"]
    ):
        raise click.UsageError("-o and --article-to would go to one place; choose another file")
    if params["sections"] and params["json"]:
        raise click.UsageError("--sections already writes JSON Lines; leave out --json")
    for name in pages.SECTION_FLAGS:
        if params[name] is not None and not params["sections"]:
            raise click.UsageError(f"--{name.replace('_', '-')} needs --sections")


def run(arguments: list[str]) -> int:
    """Run the command that the arguments name, and return its exit status."""
    command: click.Command = convert
    program = "streamdown"
    if arguments[:1] == ["explain"]:
        command, program, arguments = explain, "streamdown explain", arguments[1:]
    elif arguments[:1] == ["batch"]:
        from streamdown.cli.batch import batch

        command, program, arguments = batch, "streamdown batch", arguments[1:]
    try:
        with command.make_context(
            program, arguments, help_option_names=["-h", "--help"]
        ) as context:
            command.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.UsageError as error:
        click.UsageError(ends.printable(error.format_message()), error.ctx).show()
        return error.exit_code
    except click.ClickException as error:
        raise ends.CommandError(error.message) from error
    return 0
