"""The caller's hooks, and the links, footnotes and tables in what a rule is given."""

import pytest
from conversion import assert_inert, converted, tree

from streamdown import LimitError, Limits, convert, sections

NOTED = "<p>Built<sup><a href=#fn1>1</a></sup></p><ol><li id=fn1>Records differ.</ol>"
LINKS = "<p><a href=/one>one</a></p><div><a href=/two>two</a><b><a href=/one>again</a></b></div>"


def bracket(element, markdown):
    return f"{element.tag}{{{markdown}}}"


@pytest.mark.parametrize(
    ("selector", "html", "markdown"),
    [
        ("b", "a<b> b <i>c</i> </b>d", "a b{b *c*} d"),
        ("a", "<a href=/x>a</a>", "a{a}"),
        ("span", "<b>a <span>b <span>c</span></span></b>", "**a span{b span{c}}**"),
        ("h2", "a<h2>b</h2>c", "a\n\nh2{b}\n\nc"),
        ("div", "<blockquote><div><p>a<p>b", "> div{a\n>\n> b}"),
        ("li", "<ol><li>a<li>b", "1. li{a}\n2. li{b}"),
        ("td", "<table><tr><th>a<tr><td>b|", "| a |\n| --- |\n| td{b\\|\\} |"),
        ("pre", "<pre>*a*</pre>", "pre{```\n*a*\n```}"),
        ("img", "a<img src=b>c", "aimg{![](b)}c"),
        ("svg", "<svg><title>a</title></svg>", "svg{}"),
        ("p", "<p hidden>a", ""),
    ],
)
def test_a_rule_replaces_its_element(selector, html, markdown):
    assert converted(html, rules={selector: bracket}) == markdown + "\n"


def test_a_rule_may_decline():
    html = "<ul><li>a <b>b</b><li><a href=/x>c</a></ul><table><tr><th>d<tr><td>e</table>"
    assert converted(html, rules={"*": lambda element, markdown: None}) == convert(html)


def test_what_a_rule_holds_counts_as_memory():
    with pytest.raises(LimitError, match="max_memory"):
        convert(
            "<div>" + "a " * 10**5, rules={"div": lambda *_: ""}, limits=Limits(max_memory=10**5)
        )


@pytest.mark.parametrize("hook", ["rules", "rewrite_url"])
def test_the_error_of_a_hook_passes_through(hook):
    def fail(*arguments):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        convert("<a href=/a>b</a>", **{hook: {"a": fail} if hook == "rules" else fail})


def same(_, markdown):
    return markdown


def drop(*_):
    return ""


@pytest.mark.parametrize("rules", [{"div": same}, {"div, b, p": same}, {"div": lambda *_: None}])
def test_rules_share_the_numbers_of_links(rules):
    markdown = convert(LINKS, link_style="reference", rules=rules)
    assert [link.attributes["href"] for link in tree(markdown).css("a")] == ["/one", "/two", "/one"]
    assert markdown.endswith("\n\n[1]: /one\n[2]: /two\n")


def test_a_link_that_a_rule_drops_is_not_defined():
    assert convert(LINKS, link_style="reference", rules={"div": drop}) == "[one][1]\n\n[1]: /one\n"


def test_links_under_a_rule_work_in_sections():
    (piece,) = sections(LINKS, link_style="reference", rules={"div": same})
    links = tree(piece.markdown).css("a")
    assert [link.attributes["href"] for link in links] == ["/one", "/two", "/one"]


@pytest.mark.parametrize(
    ("rules", "markdown"),
    [
        ({"ol": drop}, "Built[^1]\n\n[^1]: [1](#fn1) &#32;\n"),
        ({"p, ol": same}, "Built[^1]\n\n[^1]: Records differ.\n"),
        ({"body": same}, "Built[^1]\n\n[^1]: Records differ.\n"),
        ({"p": same, "ol": drop}, "Built[^1]\n\n[^1]: [1](#fn1) &#32;\n"),
        ({"p, ol": drop}, "\n"),
    ],
)
def test_a_note_is_defined_once_if_it_is_cited(rules, markdown):
    assert convert(NOTED, rules=rules) == markdown


@pytest.mark.parametrize("options", [{"tables": "filled"}, {"tables": "html"}, {"output": "html"}])
def test_a_table_under_a_rule_is_written_as_the_options_say(options):
    html = "<div><table><tr><th>a<th>b<tr><td rowspan=2>c<td>d<tr><td>e</table></div>"
    assert converted(html, rules={"div": same}, **options) == convert(html, **options)


def test_code_that_a_rule_hands_back_is_as_safe_in_a_list_as_any():
    html = "<ul><li><div><pre class=language-html>&lt;p id=a>\n</pre><pre>b</pre></div></ul>"
    assert converted(html, rules={"div": same}) == convert(html)


def test_the_text_in_two_answers_does_not_pair_up():
    html = "<p><span>*a</span> <span>b*</span></p><p>c*"
    assert converted(html, rules={"span, p": same}) == "\\*a b\\*\n\nc*\n"


CALLOUT = "<div class='admonition warning' id=it><p>a<blockquote>b</blockquote></div>"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (CALLOUT, "div{a\n\n> b}"),
        ("<div id=it class=note><div class='admonition tip'>a</div></div>", "div{> [!TIP]\n> a}"),
        ("<dl><dt id=it>a <code>b</code><dd>c</dl>", "dt{a `b`}\n\nc"),
        ("<dl><dt id=it class=sig-object>f(x)<dd>c</dl>", "dt{f(x)}\n\nc"),
        ("<style>.c1{font-weight:700}</style><span id=it class=c1>a</span>", "span{a}"),
        (
            "<div role=table><div role=row><p role=columnheader>a<p role=columnheader>b</div>"
            "<div role=row><p role=cell id=it>c<p role=cell>d</div></div>",
            "| a | b |\n| --- | --- |\n| p{c\\} | d |",
        ),
    ],
)
def test_the_content_lacks_the_markup_that_a_class_or_a_role_gives(html, markdown):
    assert converted(html, rules={"#it": bracket}) == markdown + "\n"
    assert converted(html, rules={"#it": lambda *_: None}) == convert(html)


@pytest.mark.parametrize("tag", ["td", "span"])
def test_content_that_goes_back_into_a_cell_makes_no_attributes(tag):
    html = "<table><tr><td><span>a {onclick=b}<i>c</i></span><td>d"
    assert_inert(convert(html, rules={tag: lambda _, markdown: markdown}))


@pytest.mark.parametrize("tag", ["td", "p"])
def test_paragraphs_that_go_back_into_a_cell_make_no_emphasis_together(tag):
    html = "<table><tr><th>a<th>b<tr><td><p>*c<p>d*<td>e"
    assert "| \\*c<br>" in convert(html, rules={tag: lambda _, markdown: markdown})


def test_content_that_goes_back_into_a_link_cannot_end_it():
    html = "<a href=/a><b>[b] c]</b></a>"
    assert converted(html, rules={"b": lambda _, markdown: markdown}) == "[\\[b\\] c\\]](/a)\n"
