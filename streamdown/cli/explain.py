"""`streamdown explain PAGE`: writes a page that shows how the main content was chosen."""

import re
from typing import Any

import click

from streamdown import extract
from streamdown.article.explain import explain as explanation
from streamdown.cli import ends
from streamdown.cli.flags import conversion_flags, options_of

# What a terminal would obey. HTML gives none of them a meaning.
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


@click.command()
@click.argument("source", metavar="PAGE")
@ends.out_flag
@conversion_flags
@ends.fetch_flags
def explain(source: str, out: str, **params: Any) -> None:
    """Write an HTML report of each block of PAGE: its score, and whether it is main content.

    PAGE is a file, - for standard input, or a URL.
    """
    options = options_of(params)
    ends.require_distinct(source, out)
    with ends.output_to(out) as file, ends.reading(source, params) as page:
        report = explanation(extract(page, **options))
        ends.write_all((_CONTROL.sub("\ufffd", text) for text in report), file)
