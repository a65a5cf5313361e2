import random

import lxml.html
import pytest

from streamdown import LimitError, Limits, SelectorError, convert
from streamdown.base.meter import Bounds, Meter
from streamdown.html.visibility import Visibility
from streamdown.parse.parser import Parser
from streamdown.parse.selectors.matcher import Matcher
from streamdown.parse.selectors.syntax import parse_selector
from streamdown.parse.sink import Sink


class Finder(Sink):
    def __init__(self, matcher):
        self.matcher = matcher
        self.found = []

    def start(self, element):
        index = self.matcher.enter(element)
        if index >= 0:
            self.found.append((element.all_attributes().get("id"), index))

    def end(self, tag):
        self.matcher.leave()


def matches(html, *selectors):
    meter = Meter(Bounds(Limits()))
    finder = Finder(Matcher([parse_selector(each, None) for each in selectors], meter))
    parser = Parser(finder, Visibility(False), meter)
    parser.write(html.encode())
    parser.close()
    return finder.found


PAGE = """<html id=r><body id=y><div id=a class="x  long-name" lang=EN-gb>
<h2 id=b data-k="One two"></h2><p id=c class=x><x-y id=d data-k=3></x-y></p><p id=e title="a&amp;b">
</div><p id=f class="é 1:2">"""


@pytest.mark.parametrize(
    ("selector", "ids"),
    [
        ("P", "cef"),
        ("x-y", "d"),
        (".x", "ac"),
        (".X, .long", ""),
        ("p.x, #f", "cf"),
        (r".é.\31 \:2", "f"),
        ("[DATA-K]", "bd"),
        ("[data-k=3]", "d"),
        ("[title='a&b']", "e"),
        ("[data-k~=two]", "b"),
        ("[data-k^=one]", ""),
        ("[ data-k ^= 'one' i ]", "b"),
        ("[data-k$=wo][data-k*='e t']", "b"),
        ("[data-k*=''], [data-k^=''], [data-k~='One two']", ""),
        ("[lang|=en]", "a"),
        ("[lang|=en s]", ""),
        ("div *", "bcde"),
        ("body>p", "f"),
        ("h2 + p", "c"),
        ("h2 ~ p", "ce"),
        ("p:not(div p, .x)", "f"),
        (":is(h2, .x > .x) /* next */ + :where(p)", "ce"),
        ("div :first-child", "bd"),
        ("div > :nth-child(odd)", "be"),
        ("div > :nth-child( -N + 2 )", "bc"),
        ("div > :nth-child(3n-1)", "c"),
        ("p:first-of-type", "cf"),
        ("p:nth-of-type(2)", "e"),
        (":root", "r"),
    ],
)
def test_what_a_selector_matches(selector, ids):
    assert "".join(found for found, _ in matches(PAGE, selector)) == ids


def test_the_first_selector_that_matches_is_named():
    assert matches(PAGE, "p.x", "div > p") == [("c", 0), ("e", 1)]


def test_matching_agrees_with_xpath_on_random_trees():
    rng = random.Random(1)
    names = ["div", "section", "aside"]
    tests = ["", "", ".a", ":not(.b)", ":first-child", ":nth-child(2n)", ":nth-of-type(n+2)"]

    def tree(path):
        name = rng.choice(names)
        children = [tree(f"{path}{i}") for i in range(rng.randrange(4) * (len(path) < 6))]
        return f"<{name} id={path} class={rng.choice('ab')}>{''.join(children)}</{name}>"

    for _ in range(200):
        html = f"<html><body>{tree('a')}{tree('b')}"
        parts = [rng.choice(" >+~") + rng.choice(names) + rng.choice(tests) for _ in range(3)]
        selector = "".join(parts[: rng.randint(1, 3)])[1:]
        expected = [node.get("id") for node in lxml.html.fromstring(html).cssselect(selector)]
        assert [found for found, _ in matches(html, selector)] == expected


def test_descendants_are_matched_without_backtracking():
    html = "<div>" * 400 + "<p id=p>"
    assert matches(html, "main " + "div " * 40 + "p", "div " * 400 + "p") == [("p", 1)]


@pytest.mark.parametrize(
    ("selector", "position", "reason"),
    [
        ("", 0, "expected a selector"),
        ("p,", 2, "expected a selector"),
        ("> p", 0, "expected a selector"),
        ("p > > a", 4, "expected a selector"),
        ("p.", 2, "class name"),
        ("p)", 1, "comma"),
        ("svg|a", 3, "comma"),
        ("[a", 2, "'='"),
        ("[a=]", 3, "value"),
        ("[a=b c]", 5, "']'"),
        ("p[a='b]", 4, "not closed"),
        (":not(p", 6, "')'"),
        ("p:hover", 1, "not supported"),
        ("p::before", 1, "pseudo-elements"),
        ("li:last-child", 2, "comes later"),
        ("div:has(p)", 3, "comes later"),
        (".a:first-of-type", 2, "element name"),
        ("p:nth-child(2 n)", 12, "series"),
        (f"p:nth-child({'9' * 30})", 12, "series"),
        (":not(" * 3000, 160, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_selector_is_refused_with_its_position(selector, position, reason):
    with pytest.raises(SelectorError) as caught:
        parse_selector(selector, None)
    assert (caught.value.selector, caught.value.position) == (selector, position)
    assert reason in str(caught.value)


def test_a_long_selector_passes_a_limit():
    parse_selector("article", 7)
    with pytest.raises(LimitError) as caught:
        parse_selector("article", 6)
    assert (caught.value.limit, caught.value.observed) == ("max_selector_length", 7)


@pytest.mark.parametrize(
    ("html", "include", "markdown"),
    [
        ("a<p>b</p>c<img src=i><hr>", "p", "b"),
        ("<i>a</i><i>b</i>", "i", "*a*\n\n*b*"),
        ("<div>a<div>b</div></div>", "div", "a\n\nb"),
        ("<blockquote><ul><li><b><span>a", "span", "a"),
        ("<ol><li class=x>a<li>b<li class=x>c</ol>", ".x", "1. a\n2. c"),
        ("<pre><code>a\n b</code></pre>", "code", "```\na\n b\n```"),
        ("<base href=http://a.test/><p><a href=b>c</a>", "a", "[c](http://a.test/b)"),
        ("<div hidden><p>a</div><template><p>b</template><p>c", "p", "c"),
        ("<main hidden><p>a", "p", "a"),
        ("<b class=x><p>a</b>b</p>", ".x", "**a**"),
        ("<p>a", "html", "a"),
        ("<p>a", "main", ""),
    ],
)
def test_include(html, include, markdown):
    assert convert(html, include=include) == markdown + "\n"
    assert convert(list(html), include=include) == markdown + "\n"


def test_included_rows_and_cells_make_a_table():
    html = "<table><tr><th>a<th>b<th>c<tr class=no><td>1<td>2<td>3<tr><td>4<td>5<td>6</table>"
    expected = convert("<table><tr><th>a<th>b<th>c<tr><td>4<td>5<td>6</table>")
    assert convert(html, include="tr:not(.no)") == expected
    expected = convert("<table><tr><th>a<th>c<tr><td>1<td>3<tr><td>4<td>6</table>")
    assert convert(html, include="tr > :nth-child(odd)") == expected


def test_keep_hidden_shows_what_is_included():
    assert convert("<div hidden>a<p>b</div>", include="p", keep_hidden=True) == "b\n"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("a<div class=x>b<p>c</div>d", "a\n\nd"),
        ("a<sup class=x>1</sup>, b", "a, b"),
        ("<ul><li>a<li class=x>b<li>c</ul>", "- a\n- c"),
        ("<a class=x><div>a</a>b</div>", "b"),
        ("<head class=x><base href=http://a.test/></head><a href=b>c</a>", "[c](http://a.test/b)"),
        ("<i class=x></i><div><b><p>a</b>b", "**a**b"),
        ("<html class=x>a", ""),
    ],
)
def test_exclude(html, markdown):
    assert convert(html, exclude=".x") == markdown + "\n"


def test_exclude_wins_over_include():
    html = "<nav><p>a</nav><p class=x>b<p>c<i class=x>d"
    assert convert(html, include="p", exclude="nav, .x") == "c\n"


@pytest.mark.parametrize("options", [{"include": "main"}, {"exclude": "script"}])
def test_a_typesetter_that_is_left_out_still_makes_formulas(options):
    assert convert("<script src=mathjax.js></script><main>$x$</main>", **options) == "$x$\n"
