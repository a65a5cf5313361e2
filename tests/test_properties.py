"""What holds for every document, tried on generated ones."""

import re
from html import escape

import fuzz
import pytest
from conversion import (
    ATOMS,
    RENDERERS,
    assert_inert,
    characters,
    converted,
    meaning,
    rendered,
    said,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from streamdown import convert, sections

words = st.lists(st.sampled_from(ATOMS), min_size=1, max_size=5).map("".join).map(escape)


def wrapped(tags, content):
    return st.builds(lambda tag, inner: f"<{tag}>{inner}</{tag}>", st.sampled_from(tags), content)


def several(strategy, most=3):
    return st.lists(strategy, min_size=1, max_size=most).map("".join)


@st.composite
def page_of(draw, content):
    """A new string, or a failure would take minutes to print as all the calls that made it."""
    return f"<body>{draw(content)}"


def styled(leaves):
    tags = ["b", "i", "b", "i", "s", "code", "sup", "mark", "span"]
    return several(
        st.recursive(leaves, lambda inner: wrapped(tags, several(inner, 2)), max_leaves=3)
    )


# Between TeX's delimiters, it would be a picture of a formula.
alt = words.filter(lambda text: not re.match(r"(?s)\$.+\$|\\[(\[]", text))
image = st.builds('<img src="/i{}" alt="{}" title="{}">'.format, words, alt, words)
leaf = st.one_of(words, words, words, st.just("<br>"), image)
unlinked = styled(leaf)
link = st.builds('<a href="/{}" title="{}">{}</a>'.format, words, words, unlinked)
inline = styled(st.one_of(leaf, link))
table = st.builds(
    "<table><tr><th>h<th>i{}<tr><td>j{}<td>k{}</table>".format, unlinked, inline, unlinked
)
leaf_block = st.one_of(wrapped(["p", "p", "h2", "div"], inline), wrapped(["pre"], words), table)
blocks = several(
    st.recursive(
        leaf_block,
        lambda inner: st.one_of(
            wrapped(["blockquote"], several(inner)),
            wrapped(["ul", "ol"], several(wrapped(["li"], st.one_of(inline, several(inner))))),
        ),
        max_leaves=4,
    )
)
documents = page_of(blocks)
dialects = st.fixed_dictionaries(
    {},
    optional={
        "emphasis": st.just("_"),
        "bullet": st.just("*"),
        "fence": st.just("~~~"),
        "heading_style": st.just("setext"),
        "link_style": st.just("reference"),
        "whitespace_mode": st.just("strict"),
        "escape_misc": st.just(True),
    },
)

TAGS = (
    "a b i s p div span h1 pre code ul ol li table tr td th caption blockquote br hr img sup q rt "
    "button select svg math mi annotation noscript script textarea form video source input font"
).split()
ATTRIBUTES = [
    *["", "", "", " hidden", " colspan=2", " rowspan=2", " reversed", " value=3", " id=fn1"],
    *[" href=/x", " href=#fn1", " href='java\tscript:x'", " src=data:text/html,x", " src=/y alt=]"],
    *[" type=math/tex", " type=checkbox", " encoding=application/x-tex", " role=presentation"],
    *[f" class={name}" for name in ("katex", "MathJax", "math", "gutter", "lang-`x", "copy")],
    *[f" style='{rule}'" for rule in ("font-weight:400", "mso-list:l0 level2", "mso-list:Ignore")],
]
scraps = several(
    st.one_of(
        st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES)),
        st.builds("</{}>".format, st.sampled_from(TAGS)),
        st.sampled_from([*ATOMS, "<!--", "-->", "&not", "\r\n", "\\(", "\\)", "•"]),
        words,
    ),
    most=40,
)
soup = page_of(scraps)


@given(documents, dialects)
def test_text_and_formatting_survive_rendering(html, options):
    markdown = converted(html, **options)
    assert said(rendered(markdown)) == said(html), markdown
    # These two link bare addresses. The other renderers lack some of the syntax.
    for name in ("github", "markdown-it"):
        assert characters(RENDERERS[name](markdown)) == characters(html), (name, markdown)
    assert_inert(markdown)


@given(documents, st.integers(1, 40))
def test_wrapping_and_clean_html_say_the_same(html, width):
    assert meaning(rendered(convert(html, wrap=width))) == meaning(rendered(convert(html)))
    assert said(convert(html, output="html", wrap=width)) == said(html)


@settings(max_examples=settings().max_examples // 3)
@given(documents | soup, dialects, st.sampled_from(["span, b", "p, li, td", "a, code, pre", "*"]))
def test_text_stays_text_under_rules_and_in_sections(html, options, selector):
    assert_inert(convert(html, rules={selector: lambda _, markdown: markdown}, **options))
    for piece in sections(html, max_chars=60, **options):
        assert_inert(piece.markdown)


@given(soup, dialects)
def test_tag_soup_stays_text_wherever_it_is_cut(html, options):
    markdown = converted(html, **options)
    assert markdown.endswith("\n")
    assert not markdown.endswith("\n\n")
    assert_inert(markdown)


@pytest.mark.parametrize("first", [0, 40])
def test_some_of_the_fuzzers_inputs(first):
    for number in range(first, first + 40):
        fuzz.run(number)
