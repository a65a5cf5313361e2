"""Whatever is held for look-ahead degrades without loss when it outgrows its budget."""

import pytest
from conversion import assert_inert, converted, styled_characters, tree
from selectolax.lexbor import LexborHTMLParser

import streamdown

WORDS = "some *words* é_ " * 5000
LONG = "x" * 300_000
ROWS = "<tr><td>a<td>b" * 2500


def convert(html, **options):
    return converted(html, step=4099, **options)


@pytest.mark.parametrize(
    "html",
    [
        f"<b>a<i>{WORDS}</i></b>c",
        f"<a href=/x>{WORDS}</a>",
        f"<code>{WORDS}`</code>",
        f"<code>{LONG}</code>",
        "<p>*" + "<br>12. a" * 6000,
        f"<h2>{WORDS} #</h2>",
        f"<pre>{LONG}\n```\n{WORDS}\n{'`' * 300}\n{'~' * 300}</pre>",
        f"<table><tr><th>a<th>b<tr><td>c<td>{LONG}<td>d<td>e<tr><td>f</table>",
        f"<table><caption>{LONG}</caption><tr><th>a<tr><td>b</table>",
        f"<table><tr><th>a<tr><td>b<table><tr><td>{LONG}<td>c</table>d<tr><td>e</table>",
        f"<table>{ROWS}</tr>stray<tr><td>c<td>d</table>",
        "<table><tr>" + "<td>a" * 5000 + "<tr><td>b",
        f"<div class=note><p>{LONG}</div><span class=sidenote>{LONG}</span>",
        f"<div role=tablist><span role=tab>{LONG}</span></div><div role=tabpanel>a</div>",
        f"<p class=hidden-xs>{LONG}<p class=visible-xs>{LONG}<p><font face=Symbol>{LONG}",
        f"<span class=math>{LONG}</span><span class=katex>{LONG}</span><button>{LONG}</button>",
    ],
    ids=lambda html: html[:30],
)
def test_nothing_is_lost(html):
    markdown = convert(html)
    said = sorted(map(repr, styled_characters(LexborHTMLParser(html).body)))
    assert sorted(map(repr, styled_characters(tree(markdown).body))) == said
    assert_inert(markdown)


def test_a_shadow_root_with_too_many_children_comes_before_them():
    html = f"<x-a><template shadowrootmode=open><slot></slot><p>a</template>{LONG}</x-a>"
    assert convert(html) == f"a\n\n{LONG}\n"


def test_a_late_wide_row_restarts_the_table_whole():
    markdown = convert(f"<table>{ROWS}<tr><td>c<td>d<td>e</table>")
    assert markdown.endswith("| a | b |\n\n|  |  |  |\n| --- | --- | --- |\n| c | d | e |\n")
    assert len(tree(markdown).css("table")) == 2


@pytest.mark.parametrize("before", ["", "<th>h<th>i<tr>"])
def test_an_endless_row_goes_on_in_the_next(before):
    markdown = convert(f"<table><tr>{before}<th>a" + "<td>b" * 40_000)
    assert max(line.count("|") for line in markdown.splitlines()) == 2**14 + 1
    assert "".join(cell.text() for cell in tree(markdown).css("th, td")).count("b") == 40_000


def test_references_stay_links_once_the_ids_of_notes_fill_their_budget():
    html = "".join(f"<sup><a href=#fn{n:0198}>1</a></sup>" for n in range(5300))
    markdown = streamdown.convert(html)
    assert markdown.count("]: ") == 2**20 // 200 + 1
    assert f"[1](#fn{5299:0198})</sup>" in markdown


def test_a_late_fence_reopens_the_block():
    markdown = convert("<pre class=lang-c>" + "line\n" * 20_000 + "```\nend")
    assert markdown.endswith("line\n```\n\n````c\n```\nend\n````\n")


def test_link_definitions_are_written_before_they_pile_up():
    html = "".join(f"<p><a href=/{'x' * 500}{number}>a</a>" for number in range(1000))
    markdown = convert(html, link_style="reference")
    assert markdown.index("[1]: ") < markdown.index("[a][1000]")
    assert len(tree(markdown).css("a")) == 1000
