"""Converting with every cut tried, and reading the result as a renderer does."""

import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options as RenderOptions
from selectolax.lexbor import LexborHTMLParser

import streamdown
from streamdown.base.meter import Bounds, Meter
from streamdown.html.visibility import Visibility
from streamdown.options import options_from
from streamdown.parse.parser import Parser
from streamdown.pipeline.wiring import Renderer

STYLES = {"b": "strong", "i": "em", "s": "del"} | {
    tag: tag for tag in ("strong", "em", "del", "code", "sub", "sup", "mark", "kbd")
}
# All that a renderer makes of Markdown, and the few tags that we write ourselves.
ALLOWED_TAGS = set(STYLES.values()) | set(
    (
        "html head body p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre a img input section "
        "table thead tbody tr th td span"
    ).split()
)
SCRIPT_URL = re.compile(r"(?i)[\x00-\x20]*(javascript:|vbscript:|data:(?!image/(?!svg)))")


def in_pieces(pieces, **options):
    """Convert past the decoder, which would gather a short document into one piece."""
    chosen = options_from(options)
    meter = Meter(Bounds(chosen.limits))
    renderer = Renderer(chosen, meter)
    parser = Parser(renderer.sink, Visibility(chosen.keep_hidden), meter)
    output = []
    for piece in pieces:
        parser.write(piece.encode())
        output.append(renderer.take())
    parser.close()
    return "".join(output) + renderer.take()


def converted(html, step=1, **options):
    """The Markdown of `html`, which must be the same whole and cut every `step` bytes."""
    data = html.encode()
    whole = streamdown.convert(html, **options)
    starts = range(0, len(data), step)
    assert streamdown.convert((data[i : i + step] for i in starts), **options) == whole
    assert in_pieces((html[i : i + step] for i in starts), **options) == whole
    return whole


def rendered(markdown):
    return cmarkgfm.markdown_to_html_with_extensions(
        markdown,
        options=RenderOptions.CMARK_OPT_UNSAFE | RenderOptions.CMARK_OPT_FOOTNOTES,
        extensions=["table", "strikethrough", "tasklist"],
    )


def tree(markdown):
    return LexborHTMLParser("<body>" + rendered(markdown))


def styled_characters(node, styles=frozenset()):
    """Each character that is not a space, with the styles and the link that it has."""
    for child in node.iter(include_text=True):
        if child.tag == "-text":
            yield from ((each, styles) for each in child.text() if not each.isspace())
        elif child.tag == "a":
            yield from styled_characters(child, styles | {"link"})
        elif child.tag == "pre":
            yield from ((each, "pre") for each in child.text() if not each.isspace())
        else:
            own = {STYLES[child.tag]} if child.tag in STYLES else set()
            yield from styled_characters(child, styles | own)


def assert_inert(markdown):
    for node in tree(markdown).root.traverse():
        assert node.tag in ALLOWED_TAGS, markdown
        for name, value in node.attributes.items():
            assert not name.startswith("on"), markdown
            if name in ("href", "src"):
                assert not SCRIPT_URL.match(re.sub("[\t\n\r]", "", value or "")), markdown


def examples(*pairs):
    """Run a test with each `html` and the `markdown` that it should give, less the last newline."""
    cases = [pytest.param(html, markdown + "\n", id=html[:60]) for html, markdown in pairs]
    return pytest.mark.parametrize(("html", "markdown"), cases)
