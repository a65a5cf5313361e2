"""Links, images, players and footnotes."""

import pytest
from conversion import converted, examples


@examples(
    ("<a href=' /a\n b ' title='c \"d\"'>e</a>", '[e](/a%20b "c \\"d\\"")'),
    ("<a href='/a_(b)?c&amp;amp;'>d</a>", "[d](/a_(b)?c&amp;amp;)"),
    ("<a href=/a>b</a><a href=/a>c</a>", "[b](/a)[c](/a)"),
    ("<a href=/a> </a><a>b</a> <a href=#>c</a>", "b c"),
    ("<a href=/a><div>b</a>c</div>", "[b](/a)c"),
    ("<a href=/a>^b</a>", "[\\^b](/a)"),
    ("<h2>a<a href=#a>¶</a></h2><h2><a href=#b>b</a></h2>", "## a\n\n## b"),
    ("<h2>a <a href=#a><span>Permalink</span></a></h2>", "## a"),
    ("<h2><a class=header href=#link-1>Link</a></h2>", "## Link"),
    ("<base href=//x.org/a/><base href=/b><a href=../c>d</a>", "[d](//x.org/c)"),
    ("<base href=javascript:a//><a href=b>c</a>", "[c](b)"),
)
def test_links(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        "<a href=/w/Green_tea#a title='Green tea'>green <b>tea</b></a>",
        "[green **tea**](/w/Green_tea#a)",
    ),
    ("<a href=/th%C3%A9-2/ title='Thé, 2'>Thé, 2</a>", "[Thé, 2](/th%C3%A9-2/)"),
    ("<a href=v1.2.html?a/b title=v1.2>v1.2</a>", "[v1.2](v1.2.html?a/b)"),
    ("<a href=http://a.test title=http://a.test>http://a.test</a>", "<http://a.test>"),
    ("<a href=/tea title=Tea>leaves</a>", '[leaves](/tea "Tea")'),
    ("<a href=/teas title=Tea>Tea</a>", '[Tea](/teas "Tea")'),
)
def test_a_title_goes_if_the_text_and_the_address_both_say_it(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize(
    "url",
    [
        "javascript:a",
        "\x01 JaVa&#9;ScRiPt&colon;a",
        "&nbsp;javascript:a",
        "vbscript:a",
        "data:text/html,a",
        "DATA:,a",
    ],
)
def test_script_urls_are_dropped_and_their_text_kept(url):
    html = f'<a href="{url}">a</a> <img src="{url}" alt=b><iframe src="{url}"></iframe>'
    assert converted(html) == "a b\n"


PIXEL = "data:image/png;base64,iVBORw0KGgo="


@examples(
    (f"<img src='{PIXEL}' alt=a>", f"![a]({PIXEL})"),
    ("<img src='data:image/svg+xml,<svg onload=x>' alt=a>", "![a]()"),
    ("<img src=a.png alt=' b\n*c* '>", "![b \\*c\\*](a.png)"),
    ("<img src=a.png alt='[ b ]'>", "![\\[ b \\]](a.png)"),
    ("<img src='data:image/svg+xml,a' alt=b title=c>", '![b](<> "c")'),
    ("a<img src=t.gif width=1 height=1><img src=/spacer.gif>b", "a b"),
    ("<img src=low.png data-lazy-src=a.png data-lazy=true>", "![](a.png)"),
    (f"<img src='{PIXEL}' data-own-src=/a.png>", "![](/a.png)"),
    ("<img srcset='a.png, b,c.png 1.5x,d.png 1.2x'>", "![](b,c.png)"),
    ("<picture><source srcset=a.webp><img alt=b></picture>", "![b](a.webp)"),
    ("<img data-src=a.png><noscript><img src=a.png></noscript>", "![](a.png)"),
    ("<body><noscript><img src=a.png></noscript><img data-src=a.png>", "![](a.png)"),
    (f"<img src='{PIXEL}'> <noscript><img src=a.png></noscript>", "![](a.png)"),
    ("<img src=a.png><img src=a.png>", "![](a.png)![](a.png)"),
)
def test_images(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<video><source src=a.mp4><source src=a.ogv>No support</video>", "[Video](a.mp4)"),
    ("<audio src=a.mp3></audio>", "[Audio](a.mp3)"),
    ("<iframe src=/map title='A ] map'></iframe>", "[A \\] map](/map)"),
    ("<iframe src=/t width=0 height=0></iframe><iframe src=about:blank></iframe>", ""),
)
def test_players_become_links(html, markdown):
    assert converted(html) == markdown


MARK = "<sup><a href=#fn{0}>{1}</a></sup>".format


def noted(html, **options):
    """Without the guard that a note of one word has, which test_text.py is about."""
    return converted(html, **options).replace(" &#32;\n", "\n")


@examples(
    (f"a{MARK(1, 1)}{MARK(1, 1)}<p id=fn1>b <a href=#fnref1>↩</a>", "a[^1][^1]\n\n[^1]: b"),
    (
        f"a{MARK(2, 2)}<ol><li id=fn1>b<li id=fn2><p>c<p>d<li id=fn3>e</ol>",
        "a[^2]\n\n1. b\n\n[^2]: c\n\n    d\n\n3. e",
    ),
    (
        f"a{MARK('a', 1)}{MARK('b', 1)}{MARK('c', '*')}<p id=fna>b<p id=fnb>c<p id=fnc>d",
        "a[^1][^note-2][^note-3]\n\n[^1]: b\n\n[^note-2]: c\n\n[^note-3]: d",
    ),
    (f"{MARK(1, 1)}: a{MARK(1, 1)}(b)<p id=fn1>c", "[^1]&#58; a[^1]\\(b)\n\n[^1]: c"),
    (
        "a<sup class=reference><a href=#cite_note-7>[7]</a></sup><ol><li id=cite_note-7>"
        "<span class=mw-cite-backlink><a href=#cite_ref-7>^</a></span> b",
        "a[^7]\n\n[^7]: b",
    ),
    ("<a href=#fn.main>main</a>", "[main](#fn.main)"),
)
def test_footnotes(html, markdown):
    assert noted(html) == markdown


@examples(
    ("b <a href=#fnref1>Return to text</a>", "b"),
    ("b <a href=#fnref1><img src=up.png></a>", "b"),
    ("<span class=mw-cite-backlink>^ Jump up to: <a href=#r><sup>aa</sup></a></span> b", "b"),
    ("<span class=backrefs>(<a href=#r>1</a>, <a href=#s>viii</a>)</span><sup>1</sup> b", "b"),
    ("See <a href=#fnref2>the second claim</a>.", "See [the second claim](#fnref2)."),
    ("See <a href=#fnref2>B2B</a>.", "See [B2B](#fnref2)."),
    ("<span role=doc-backlink>1. Left open</span>", "1\\. Left open"),
)
def test_a_link_back_goes_unless_it_has_words_of_its_own(html, markdown):
    assert noted(f"a{MARK(1, 1)}<p id=fn1>{html}") == "a[^1]\n\n[^1]: " + markdown


@examples(
    (f"a{MARK(1, 1)}<p><a name=fn1 href=#back>[1]</a> b<p>c", "a[^1]\n\n[^1]: b\n\nc"),
    (f"a{MARK(1, 1)}<div><a id=fn1>1</a><div><p>b<p>c</div></div>", "a[^1]\n\n[^1]: b\n\n    c"),
    (f"a{MARK(1, 1)}<ol><li><a name=fn1></a>b<li>c</ol>", "a[^1]\n\n[^1]: b\n\n2. c"),
    (f"a{MARK(1, 1)}<table id=fn1><tr><td class=label>[1]<td>b</table>", "a[^1]\n\n[^1]: b"),
    (
        f"a{MARK(1, 1)}{MARK(2, 2)}<dl><dt id=fn1>1<dd>b<dt id=fn2>2<dd>c</dl>",
        "a[^1][^2]\n\n[^1]: b\n\n[^2]: c",
    ),
    (
        f"a{MARK(1, 1)}<span id=fn1 class=sidenote>b</span>c",
        "a[^1]c\n\n[^1]: b",
    ),
    (f"a{MARK(1, 1)}{MARK(1, 2)}", "a[^1]<sup>[2](#fn1)</sup>\n\n[^1]: [1](#fn1)"),
)
def test_a_reference_may_point_at_the_label_of_its_note(html, markdown):
    assert noted(html) == markdown


@examples(
    (f"a{MARK(2, 2)}<p id=fn2><sup>2</sup> 10<sup>2</sup>", "a[^2]\n\n[^2]: 10<sup>2</sup>"),
    (f"a{MARK(2, 2)}<p id=fn2>{MARK('r2', 2)} b", "a[^2]\n\n[^2]: b"),
    (f"a{MARK(2, 2)}<p id=fn2><b class=label>New</b> <a href=#r>↩</a>", "a[^2]\n\n[^2]: **New**"),
)
def test_a_note_loses_only_its_own_mark_and_its_way_back(html, markdown):
    assert noted(html) == markdown


@examples(
    (f"a{MARK(1, 1)}<p hidden id=fn1>b</p>c", "a[^1]\n\n[^1]: b\n\nc"),
    (
        f"a{MARK(2, 2)}<div hidden>x<img src=x><ol><li id=fn1>x<li id=fn2>b<i hidden>x</i></ol>x",
        "a[^2]\n\n[^2]: b",
    ),
    (f"a{MARK(1, 1)}<div hidden><p id=fn1>b</p><p>x</p>x</div>c", "a[^1]\n\n[^1]: b\n\nc"),
)
def test_a_hidden_note_is_shown_if_it_is_referred_to(html, markdown):
    assert noted(html) == markdown


@examples(
    (
        f"<table><tr><th>a<tr><td>b{MARK(1, 1)}{MARK(2, 2)}"
        "<tr><td><i><p id=fn1>c</p>d</i><tr><td><p><b><a name=fn2></a>e</b></p>f</table>g",
        "| a |\n| --- |\n| b[^1][^2] |\n| *d* |\n| f |\n\n[^1]: *c*\n\n[^2]: **e**\n\ng",
    ),
)
def test_notes_in_a_data_table_follow_it(html, markdown):
    assert noted(html) == markdown


def test_a_note_too_long_to_move_stays_in_its_cell():
    html = f"<table><tr><th>a{MARK(1, 1)}<tr><td><p id=fn1><a href=/x>{'b' * 70_000}</a></table>"
    assert f"| 1. [{'b' * 70_000}](/x) |" in noted(html, step=4099)


@examples(
    (f"<ol class=footnotes><li id=fn1>a</ol>b{MARK(1, 1)}", "1. a\n\nb<sup>[1](#fn1)</sup>"),
    (
        f"a{MARK(1, 1)}<p id=fn1>b<p id=fn2>c<p>d{MARK(2, 2)}",
        "a[^1]\n\n[^1]: b\n\nc\n\nd<sup>[2](#fn2)</sup>",
    ),
)
def test_a_reference_to_an_earlier_note_stays_a_link(html, markdown):
    assert noted(html) == markdown


@examples(
    (f"<b>a{MARK(1, 1)}", "**a[^1]**\n\n[^1]: [1](#fn1)"),
    (f"a{MARK(1, 1)}<p id=fn1> </p>b", "a[^1]\n\nb\n\n[^1]: [1](#fn1)"),
    (f"<p id=fn1>a<p>b{MARK(1, 1)}", "a\n\nb[^1]\n\n[^1]: [1](#fn1)"),
    (
        f"a{MARK(1, 1)}<table><tr><td id=fn1>b<td>c</table>",
        "a[^1]\n\n| b | c |\n| --- | --- |\n\n[^1]: [1](#fn1)",
    ),
)
def test_a_reference_without_a_definition_gets_its_link_as_one(html, markdown):
    assert noted(html) == markdown


def test_only_the_whole_markdown_document_defines_missing_notes():
    html = f"<p>a{MARK(1, 1)}"
    assert noted(html, output="text") == "a[1]\n"
    assert noted(html, rules={"p": lambda _, text: text + "!"}) == "a[^1]!\n\n[^1]: [1](#fn1)\n"


def test_a_placeholder_yields_to_the_source_set():
    assert converted("<img src=/blank.png srcset='a.jpg 2x'>") == "![](a.jpg)\n"


@examples(
    (
        "<p>a<label class=margin-toggle>⊕</label><input type=checkbox class=margin-toggle>"
        "<span class=marginnote>b <i>c</i></span>, d<p>e",
        "a[^1], d\n\n[^1]: b *c*\n\ne",
    ),
    (
        "<ul><li>a<span class='ltx_note ltx_role_footnote'><sup class=ltx_note_mark>1</sup>"
        "<span class=ltx_note_outer><sup class=ltx_note_mark>1</sup>"
        "<span class=ltx_tag_note>1</span>b</span></span>.<li>c</ul>",
        "- a[^1].\n- c\n\n[^1]: b",
    ),
    ("<p>a<span class=sidenote> </span>b", "a b"),
)
def test_sidenotes_are_defined_after_their_block(html, markdown):
    assert noted(html) == markdown


def test_a_reference_may_give_the_whole_address_of_its_own_page():
    html = (
        "a<sup><a href=http://a.test/p#fn1>1</a></sup>"
        "<p id=fn1>b <a href=http://a.test/p#fnref1>back</a>"
    )
    assert noted(html, base_url="http://a.test/p") == noted(html) == "a[^1]\n\n[^1]: b\n"
    assert "[^" not in noted(html, base_url="http://a.test/other")
