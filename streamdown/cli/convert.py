"""`streamdown [FILE|-|URL]`: converts one page, and writes the result as it comes."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO

import attrs
import click

import streamdown
from streamdown.cli import ends
from streamdown.cli.flags import conversion_flags, options_of
from streamdown.options import MAX_CHARS
from streamdown.parse import tokenizer
from streamdown.saving.json_lines import json_bytes

_BUILD = "interpreted" if tokenizer.__file__.endswith(".py") else "compiled"
_C1_CONTROL = re.compile(r"[\x7f-\x9f]")
_OTHER_COMMANDS = """\b
Other commands, each with its own --help:
  streamdown batch INPUT... -o OUT      Convert files, folders and WARC archives.
  streamdown explain PAGE -o OUT.html   Show why each block is main content or not."""


@click.command(epilog=_OTHER_COMMANDS)
@click.argument("source", metavar="[FILE|-|URL]", required=False)
@ends.out_flag
@click.option("--main", is_flag=True, help="Write only the main content.")
@click.option("--article-to", metavar="FILE", help="Also write the main content to this file.")
@click.option("--json", is_flag=True, help="Write one JSON object: markdown and metadata.")
@click.option("--sections", is_flag=True, help="Write pieces for search, as JSON Lines.")
@click.option(
    "--max-chars",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"The greatest length of a section.  [default: {MAX_CHARS}]",
)
@click.option("--report", is_flag=True, help="Write the report to standard error, as JSON.")
@conversion_flags
@ends.fetch_flags
@click.version_option(streamdown.__version__, message=f"streamdown %(version)s ({_BUILD})")
def convert(source: str | None, out: str, article_to: str | None, **params: Any) -> None:
    """Convert HTML to Markdown as it arrives.

    Reads a file, which may be gzipped (.gz), an http or https URL, or standard input.
    """
    if source is None and os.isatty(0):
        raise click.UsageError("name a file or a URL, or pipe HTML in")
    source = ends.STANDARD if source is None else source
    _require_compatible(params, article_to)
    options = options_of(params)
    if params["json"]:
        options["metadata"] = True
    targets = [out]
    if article_to is not None:
        options["article"] = True
        targets.append(article_to)
    ends.require_distinct(source, *targets)

    with ExitStack() as stack:
        # A target that cannot be written is found out before any input is used up.
        file, *article_files = (stack.enter_context(ends.output_to(name)) for name in targets)
        page = stack.enter_context(ends.reading(source, params))
        result = _write_result(page, options, params, file)
        for article_file in article_files:
            assert isinstance(result, streamdown.Stream)
            ends.write_all(result.article.chunks(), article_file)
    if params["report"]:
        click.echo(json.dumps(attrs.asdict(result.report)), err=True)


def _require_compatible(params: dict[str, Any], article_to: str | None) -> None:
    if params["main"] and article_to is not None:
        raise click.UsageError("--article-to goes beside the whole page; with --main, use -o")
    if params["sections"] and params["json"]:
        raise click.UsageError("--sections already writes JSON Lines; leave out --json")
    if params["max_chars"] is not None and not params["sections"]:
        raise click.UsageError("--max-chars needs --sections")


def _write_result(
    page: object, options: dict[str, Any], params: dict[str, Any], file: BinaryIO
) -> "streamdown.Article | streamdown.Stream[Any]":
    article = streamdown.extract(page, **options) if params["main"] else None
    if params["sections"]:
        max_chars = params["max_chars"] or MAX_CHARS
        if article is not None:
            ends.write_all(map(_json_line, article.sections(max_chars)), file)
            return article
        sections = streamdown.sections(page, max_chars, **options)
        ends.write_all(map(_json_line, sections), file)
        return sections
    result = streamdown.stream(page, **options) if article is None else article
    chunks = result if isinstance(result, streamdown.Stream) else result.chunks()
    ends.write_all(_json_object(chunks, result) if params["json"] else chunks, file)
    return result


def _json_object(
    chunks: Iterable[str], result: "streamdown.Article | streamdown.Stream[Any]"
) -> Iterator[str]:
    """The Markdown comes first and in pieces, so that it is never all in memory."""
    opening = '{"markdown": "'
    for chunk in chunks:
        yield opening + _json(chunk)[1:-1]
        opening = ""
    assert result.report.metadata is not None
    yield f'{opening}", "metadata": {_json(attrs.asdict(result.report.metadata))}}}\n'


def _json_line(section: "streamdown.Section") -> str:
    return _json(attrs.asdict(section)) + "\n"


def _json(value: object) -> str:
    """JSON escapes ESC by itself, but not the C1 controls, which terminals obey too."""
    return _C1_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json_bytes(value).decode())
