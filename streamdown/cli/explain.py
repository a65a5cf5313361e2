"""`streamdown explain PAGE`: writes a page that shows how the main content was chosen."""

from typing import Any

import click

from streamdown import extract
from streamdown.article.explain import explain as explanation
from streamdown.cli import ends
from streamdown.cli.flags import conversion_flags, options_of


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
        ends.write_all(explanation(extract(page, **options)), file)
