"""The commands `streamdown` and `streamdown explain`, and the flags that `batch` shares.

Flags for options and limits are derived from their fields. A flag that is not given is `None`, so
the library's own default applies.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs
import click

import streamdown
from streamdown.cli import ends, pages
from streamdown.errors import ConfigError
from streamdown.limits import Limits
from streamdown.options import MAX_CHARS, Options, options_from
from streamdown.parse import tokenizer

Function = TypeVar("Function", bound=Callable[..., Any])

# The option `article` follows from what is asked for: `--main` or `--article-to`.
_OPTIONS = [
    field for field in attrs.fields(Options) if "help" in field.metadata and field.name != "article"
]
_LIMITS = ["untrusted", *attrs.fields_dict(Limits)]
CONVERSION_FLAGS = {*(field.name for field in _OPTIONS), *_LIMITS}
_SELECTORS = ("include", "exclude")
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_OFF = "none"
_DAY = 86_400
# The headings of --help. An option that is not named here is about how the output is written.
_WRITING = "How it is written"
_TOPICS = {
    "Reading the input": "encoding transport_encoding errors parser base_url",
    "What is kept": "include exclude keep_hidden infer_headings comments favor metadata "
    "front_matter",
    _WRITING: "",
    "Escaping": " ".join(field.name for field in _OPTIONS if field.name.startswith("escape")),
    "Fetching a URL": "header timeout max_time max_redirects",
    "Limits": " ".join(_LIMITS),
}

save_images_flag = click.option(
    "--save-images",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save embedded images in this folder, and link to them.",
)
_BUILD = "interpreted" if tokenizer.__file__.endswith(".py") else "compiled"
_OTHER_COMMANDS = """\b
Other commands, each with its own --help:
  streamdown batch INPUT... -o OUT      Convert folders, archives and data sets.
  streamdown explain PAGE -o OUT.html   Show why each block is main content or not."""


class GroupedCommand(click.Command):
    """A command whose --help has its own flags first, and then the shared ones by topic."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topic_of = dict.fromkeys((field.name for field in _OPTIONS), _WRITING)
        topic_of |= {name: topic for topic, names in _TOPICS.items() for name in names.split()}
        groups: dict[str, list[tuple[str, str]]] = {topic: [] for topic in ("Options", *_TOPICS)}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                groups[topic_of.get(param.name or "", "Options")].append(record)
        for topic, records in groups.items():
            if records:
                with formatter.section(topic):
                    formatter.write_dl(records)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.BadParameter as error:
            if error.param is None or error.param.name != "output":
                raise
            advice = "--output picks the format; to name where it goes, use -o"
            raise click.UsageError(f"{error.message} {advice}", ctx) from error


def _count(_: object, __: object, value: str | None) -> int | str | None:
    if value is None or value.lower() == _OFF:
        return value and _OFF
    match = re.fullmatch(r"([0-9]{1,30}) ?(?:([kmgt])(?:ib)?)?", value.lower())
    if match is None:
        raise click.BadParameter(f"{value!r} is not a count such as 5000 or 64M, or 'none'.")
    return int(match[1]) * _UNITS[match[2] or ""]


def conversion_flags(command: Function) -> Function:
    """Give a click command a flag for every option and limit; `options_of` reads them."""
    for flag in reversed(list(_flags())):
        command = flag(command)
    return command


def options_of(params: Mapping[str, Any]) -> dict[str, Any]:
    """The library's keyword arguments for the flags that were given. Other names are ignored.

    Raises:
        click.UsageError: If the library would refuse them.
    """
    options = _given(params, _OPTIONS)
    limits = _given(params, attrs.fields(Limits))
    if limits or params.get("untrusted"):
        options["limits"] = attrs.evolve(
            Limits.untrusted() if params.get("untrusted") else Limits(),
            **{name: None if value == _OFF else value for name, value in limits.items()},
        )
    try:
        options_from(options)
    except ConfigError as error:
        raise click.UsageError(str(error)) from error
    return options


def _given(params: Mapping[str, Any], fields: Any) -> dict[str, Any]:
    return {f.name: params[f.name] for f in fields if params.get(f.name) is not None}


def _flags() -> Iterator[Callable[[Function], Function]]:
    for field in _OPTIONS:
        yield _option_flag(field)
    yield click.option(
        "--untrusted", is_flag=True, help="Start from limits that suit pages from strangers."
    )
    for field in attrs.fields(Limits):
        text = f"{field.metadata['help']}  [default: {_short(field.default)}]"
        yield click.option(_flag(field.name), metavar="N", callback=_count, help=text)


def _option_flag(field: "attrs.Attribute[Any]") -> Callable[[Function], Function]:
    flag, text = _flag(field.name), field.metadata["help"]
    if field.default is True:
        both = f"{flag}/--no-{flag[2:]}"
        return click.option(both, default=None, help=f"{text}  [default: on]")
    if field.default is False:
        return click.option(flag, is_flag=True, default=None, help=text)
    if choices := field.metadata.get("choices"):
        text += f"  [default: {field.default}]"
        return click.option(flag, type=click.Choice(choices), help=text)
    if field.name in _SELECTORS:
        text += " May be repeated."
        return click.option(flag, metavar="SELECTOR", multiple=True, callback=_union, help=text)
    if field.type in (int, int | None):
        return click.option(flag, metavar="N", type=int, help=text)
    return click.option(flag, metavar="URL" if field.name == "base_url" else "TEXT", help=text)


def _union(_: object, __: object, selectors: tuple[str, ...]) -> str | None:
    return ", ".join(selectors) if selectors else None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _short(count: Any) -> str:
    unit = next(unit for unit in ("g", "m", "") if count % _UNITS[unit] == 0)
    return f"{count // _UNITS[unit]}{unit.upper()}"


def file_name(_: object, __: object, name: str | None) -> str | None:
    if name is not None and not os.path.basename(name):
        raise click.BadParameter(f"the output must be a file, and {name!r} does not name one")
    return name


out_flag = click.option(
    "-o",
    "--out",
    metavar="FILE",
    default=ends.STANDARD,
    callback=file_name,
    help="Write to this file, which is replaced only on success.",
)


def section_flags(command: Function) -> Function:
    """Give a click command the sizes that `--sections` cuts by."""
    for flag, least, text in (
        ("--overlap", 0, "Repeat up to this much of a section that was cut, in whole sentences."),
        ("--min-chars", 0, "Join neighbouring sections that are shorter than this."),
        ("--max-chars", 1, f"The greatest length of a section.  [default: {MAX_CHARS}]"),
    ):
        command = click.option(flag, metavar="N", type=click.IntRange(least), help=text)(command)
    return command


def _headers(_: object, __: object, lines: Iterable[str]) -> list[tuple[str, str]]:
    headers = []
    for line in lines:
        match = re.fullmatch(r"([\w!#$%&'*+.^`|~-]+):([^\0\r\n]*)", line, re.ASCII)
        if match is None:
            raise click.BadParameter("write it as 'Name: value', on one line")
        # http.client writes Latin-1, so this sends the bytes that were typed.
        headers.append((match[1], os.fsencode(match[2].strip()).decode("latin-1")))
    return headers


def _seconds(_: object, __: object, seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= _DAY:
        raise click.BadParameter(f"it must be above 0 and at most {_DAY}")
    return seconds


def fetch_flags(command: Function) -> Function:
    """Give a click command the flags that `ends.reading` needs for a URL."""
    header = click.option(
        "-H",
        "--header",
        multiple=True,
        metavar="'NAME: VALUE'",
        callback=_headers,
        help="Send this header; may be repeated. It does not follow a redirect to another host.",
    )
    timeout = click.option(
        "--timeout",
        default=30.0,
        show_default=True,
        metavar="SECONDS",
        callback=_seconds,
        help="The longest wait for a connection, or for more data.",
    )
    max_time = click.option(
        "--max-time",
        type=float,
        metavar="SECONDS",
        callback=_seconds,
        help="The longest time for the whole fetch.  "
        f"[default with --untrusted: {ends.UNTRUSTED_TIME}]",
    )
    redirects = click.option(
        "--max-redirects",
        default=10,
        show_default=True,
        metavar="N",
        type=click.IntRange(min=0),
        help="The most redirects to follow.",
    )
    return header(timeout(max_time(redirects(command))))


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
@section_flags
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
            raise click.UsageError(f"{_flag(name)} needs --sections")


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
        click.UsageError(ends.for_terminal(error.format_message()), error.ctx).show()
        return error.exit_code
    except click.ClickException as error:
        raise ends.CommandError(error.message) from error
    return 0
