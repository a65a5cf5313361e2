"""Converting with every cut tried, and reading the result as a renderer does."""

import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options as RenderOptions
from markdown import Markdown
from markdown_it import MarkdownIt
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
# All that renderers make of Markdown, and that we write ourselves.
ALLOWED_TAGS = set(STYLES.values()) | set(
    "html head body p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre a img input section s div "
    "table thead tbody tfoot tr th td span".split()
)
ALLOWED_ATTRIBUTES = set(
    "href src alt title id class role start value type checked disabled align colspan rowspan "
    "aria-label data-footnotes data-footnote-ref data-footnote-backref "
    "data-footnote-backref-idx".split()
)
SCRIPT_URL = re.compile(r"(?i)[\x00-\x20]*(javascript:|vbscript:|data:(?!image/(?!svg)))")
BLANK = re.compile(r"[\s\u200b]")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# What text is made of, to see whether it stays text.
ATOMS = [
    *"\\`*_~[](){}<>&$!#|-+=:.;^\"'/@ \n\xa0aB7é「€",
    *["word", "1.", "2)", "```", "~~~", "---", "&amp;", "&#35;", "[x]", "[^1]", "](", "]:", "<b>"],
    *["<img src=x onerror=y>", "[a](javascript:b)", "<a@b.c>", "    ", "**", "__", " ", " ", ": "],
    *["https://a.test/", "www.a.test", "a@b.test", "javascript:b", "{: onclick=y}", "*[a]: b"],
    *["&#", "[a] : b"],
]
# For the options that are neither a switch nor a choice. A new one must be given values here.
VALUES = {
    "encoding": ["utf-8", "detect"],
    "transport_encoding": ["latin1"],
    "limits": [streamdown.Limits.untrusted()],
    "parser": ["stream"],
    "include": ["p, li"],
    "exclude": ["b"],
    "base_url": ["http://b.org/"],
    "rules": [{"b": lambda _, markdown: markdown}],
    "rewrite_url": [str.lower],
    "wrap": [20],
    "label_prefix": ["p2-"],
}


def values_of(field):
    """What to try for a field of `Options`."""
    if field.name in VALUES or "choices" in field.metadata:
        return VALUES.get(field.name) or field.metadata["choices"]
    assert isinstance(field.default, bool), f"add {field.name} to VALUES"
    return [False, True]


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


def rendered(markdown, extensions=("table", "strikethrough", "tasklist")):
    options = RenderOptions.CMARK_OPT_UNSAFE | RenderOptions.CMARK_OPT_FOOTNOTES
    return cmarkgfm.markdown_to_html_with_extensions(markdown, options, extensions)


PYTHON_MARKDOWN = Markdown(extensions=["extra"])
# Each lets raw HTML through. GitHub's filter of tags is off, since it could only hide a fault.
RENDERERS = {
    "github": lambda text: rendered(text, ("table", "strikethrough", "tasklist", "autolink")),
    "commonmark": lambda text: cmarkgfm.markdown_to_html(text, RenderOptions.CMARK_OPT_UNSAFE),
    # By default it drops what lies in ten lists.
    "markdown-it": MarkdownIt("gfm-like", {"html": True, "maxNesting": 100}).render,
    "python-markdown": lambda text: PYTHON_MARKDOWN.reset().convert(text),
}


def tree(markdown):
    return LexborHTMLParser("<body>" + rendered(markdown))


def styled_characters(node, styles=frozenset()):
    """Each character that is not a space, with the styles and the link that it has."""
    for child in node.iter(include_text=True):
        if child.tag == "-text":
            yield from ((each, styles) for each in BLANK.sub("", child.text()))
        elif child.tag == "a":
            yield from styled_characters(child, styles | {"link"})
        elif child.tag == "pre":
            yield from ((each, "pre") for each in BLANK.sub("", child.text()))
        else:
            own = {STYLES[child.tag]} if child.tag in STYLES else set()
            yield from styled_characters(child, styles | own)


def said(html):
    return list(styled_characters(LexborHTMLParser("<body>" + html).body))


def characters(html):
    return "".join(character for character, _ in said(html))


def meaning(html):
    """Rendered HTML, with each run of whitespace outside code blocks as one space."""
    # Whether cmark-gfm checks a task's box depends on what else is on its line.
    html = html.replace(' checked=""', "")
    # A code span that is longer than the writer's budget is cut wherever the budget ends.
    html = re.sub(r"</code>(?:(\s)|<em></em>)<code>", r"\1", html)
    parts = re.split(r"(?s)(<pre>.*?</pre>)", html)
    parts[::2] = [re.sub(r"[ \t\n]+", " ", part) for part in parts[::2]]
    return "".join(parts)


def assert_clean(html, source=None):
    """It has no tag or attribute but ours, and no script for an address."""
    for node in LexborHTMLParser("<body>" + html).root.traverse():
        assert node.tag in ALLOWED_TAGS, (node.tag, source or html)
        for name, value in node.attributes.items():
            is_alignment = name == "style" and re.fullmatch(r"text-align: ?\w+;?", value or "")
            assert name in ALLOWED_ATTRIBUTES or is_alignment, (name, source or html)
            if name in ("href", "src"):
                url = re.sub("[\t\n\r]", "", value or "")
                assert not SCRIPT_URL.match(url), (url, source or html)


def assert_inert(markdown, renderers=RENDERERS):
    for name in renderers:
        html = RENDERERS[name](markdown)
        if name == "python-markdown":
            html = without_harmless_misreadings(html, markdown)
        assert_clean(html, (name, markdown))


def without_harmless_misreadings(html, markdown):
    """Python-Markdown may find definitions in code that it misses, and emphasis in TeX."""
    if re.search(r" (```|~~~|<pre>)|(```|~~~).*[^\w\n`~]", markdown):
        html = re.sub("</?(dl|dt|dd|abbr)[^>]*>", "", html)
    if re.search(r"\$|\\[(\[]", markdown):
        html = re.sub(r"<(em|strong) (?![^>]*\b(on\w+|style)=)[^>]*>", r"<\1>", html)
    return html


def examples(*pairs):
    """Run a test with each `html` and the `markdown` that it should give, less the last newline."""
    cases = [pytest.param(html, markdown + "\n", id=html[:60]) for html, markdown in pairs]
    return pytest.mark.parametrize(("html", "markdown"), cases)
