import html
import re
import tracemalloc
from functools import partial

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options as Cmark
from hypothesis import given
from hypothesis import strategies as st

from streamdown import ConfigError, convert
from streamdown.options import options_from
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.wiring import SectionRenderer
from streamdown.sectioning.section import Section, Sizes


def pipeline(max_chars, length=None, min_chars=0, overlap=0, **options):
    outlet = partial(SectionRenderer, Sizes(max_chars, length, min_chars, overlap))
    return Pipeline(options_from(options), outlet)


def cut(page, max_chars, step=None, **options):
    cutter, data = pipeline(max_chars, **options), page.encode()
    step = step or len(data) or 1
    found = [s for i in range(0, len(data), step) for s in cutter.feed(data[i : i + step])]
    return found + cutter.close()


def pieces(page, max_chars, **options):
    found = cut(page, max_chars, **options)
    assert found == cut(page, max_chars, step=1, **options)
    assert all(options.get("length", len)(section.markdown) <= max_chars for section in found)
    return [section.markdown for section in found]


def ink(*documents):
    """What a renderer shows of each document by itself, without the whitespace."""
    flags = Cmark.CMARK_OPT_UNSAFE | Cmark.CMARK_OPT_FOOTNOTES
    shown = "".join(cmarkgfm.github_flavored_markdown_to_html(text, flags) for text in documents)
    return "".join(html.unescape(re.sub("<[^>]*>", "", shown)).split())


def table(header, rows):
    lines = [("th", header), *(("td", row) for row in rows)]
    cells = ("".join(f"<{tag}>{cell}" for cell in row) for tag, row in lines)
    return "<table><tr>" + "<tr>".join(cells) + "</table>"


def test_headings_begin_sections_and_make_their_paths():
    page = "<p>a<h1 id=x>One <em>*</em></h1>b<h3>Deep</h3>c<h2 id=y>Two</h2>d<h1>End</h1>e"
    assert cut(page, 1000) == [
        Section("a\n", (), None),
        Section(convert("<h1>One <em>*</em></h1>b"), ("One *",), "x"),
        Section("### Deep\n\nc\n", ("One *", "Deep"), "x"),
        Section("## Two\n\nd\n", ("One *", "Two"), "y"),
        Section("# End\n\ne\n", ("End",), None),
    ]


def test_a_heading_stays_with_its_subheading():
    assert cut("<h1 id=a>A</h1><p>&nbsp;</p><h2 id=b>B</h2>text", 100) == [
        Section("# A\n\n## B\n\ntext\n", ("A", "B"), "b")
    ]


@pytest.mark.parametrize(
    "heading",
    [
        "<h2 id=it><span id=other></span>T</h2>",
        "<a name=it></a><h2>T</h2>",
        "<section id=it><h2>T</h2>",
        "<h2>T<a id=it></a></h2>",
    ],
)
def test_the_anchor_of_a_heading(heading):
    assert cut(f"<p id=old>x</p>{heading}<p id=later>y", 100)[1].anchor == "it"


def test_a_later_piece_has_the_anchor_of_its_heading():
    found = cut("<h1 id=top>T</h1><p>first paragraph<p id=second>second paragraph", 25)
    assert [(s.headings, s.anchor) for s in found] == [(("T",), "top"), (("T",), "top")]


@pytest.mark.parametrize(
    ("page", "anchor"),
    [
        ("<div id=__next><h2>T</h2>x", None),
        ("<h2>T<sup id=cite-1>1</sup></h2>x", None),
        ("<p>x<sup id=cite-1>1</sup><h2>T</h2>y", None),
        ("<h1 id=a>A</h1>x<h2>T</h2>y", "a"),
        ("<main id=content><h1>T</h1>x", None),
        ("<h1 id=app>T</h1>x", "app"),
        ("<section id=content><h1>Content</h1>x", "content"),
        ("<section id=see-also><span id=id7></span><h1>2.1. See also</h1>x", "see-also"),
        ("<h1 id=a>A</h1>x<h2>Use</h2><a id=user-content-use href=#use></a>y", "user-content-use"),
        ("<h1 id=a>A</h1>x<h2>Use</h2><p id=p1>y", "a"),
    ],
)
def test_only_an_id_that_a_person_would_cite_is_an_anchor(page, anchor):
    assert cut(page, 100)[-1].anchor == anchor


@pytest.mark.parametrize(
    "page",
    ["<h2>A</h2><h2>B</h2>c", "<h2>A</h2>b<h2>C</h2>", "<h2>A</h2><img src=a><h1>B</h1>c"],
)
def test_no_piece_is_only_a_heading(page):
    assert len(cut(page, 100, images="none")) == 1


def test_a_heading_in_a_quote_ends_with_it():
    page = "<h2>A</h2>b<blockquote><h1>Note</h1>Mind it.</blockquote>And on to the rest."
    assert [section.headings for section in cut(page, 25)] == [("A",), ("A", "Note"), ("A",)]


@pytest.mark.parametrize(
    ("tag", "name"), [("aside", "x"), ("div", "callout"), ("div", "alert"), ("div", "sidebar")]
)
def test_a_heading_in_a_box_ends_with_it(tag, name):
    page = f"<h2 id=a>A</h2>b<{tag} class={name}><h2 id=c>C</h2>d</{tag}>And on to the rest."
    assert cut(page, 25)[-1] == Section("And on to the rest.\n", ("A",), "a")
    assert cut(page.replace("</h2>d", "</h2>"), 25)[-1].headings == ("C",)


@pytest.mark.parametrize(
    "rest",
    [
        "<p>Then run:<pre>boil --now --twice</pre>",
        "<p>Modes:" + table("AB", ["12"]),
        "<p><b>See also</b><ul><li>The pot and the urn</ul>",
        "<table><caption>Modes</caption><tr><th>A<th>B<tr><td>1<td>2</table>",
    ],
)
def test_a_lead_in_stays_with_what_it_introduces(rest):
    first = "<p>It is a kettle, made of tin."
    assert pieces(first + rest, 50) == [convert(first), convert(rest)]


def test_an_entry_begins_a_piece_rather_than_be_cut():
    entry = "<dt id={0}>{0}<dd><p>Heats the water.<p>New in 2.0."
    found = cut("<dl>" + entry.format("a") + entry.format("b"), 65)
    assert [(s.markdown[:5], s.anchor) for s in found] == [("**a**", "a"), ("**b**", "b")]


@pytest.mark.parametrize(("term", "anchor"), [("<code>b</code>", "h"), ("Returns", "a")])
def test_a_term_with_no_id_is_not_cited_by_the_entry_before_it(term, anchor):
    page = f"<h1 id=h>H</h1><dl><dt id=a><code>a</code><dd>Heats the water.<dt>{term}<dd>The steam."
    assert cut(page, 40)[-1].anchor == anchor


def test_an_index_of_terms_is_cut_between_them():
    found = pieces("<h1>T</h1>Index<dl>" + "<dt>term" * 40 + "</dl>It ends with a sentence.", 220)
    assert found[0].startswith("# T\n\nIndex\n\n**term**")
    assert found[-1].endswith("**term**\n\nIt ends with a sentence.\n")


def test_many_terms_stay_with_the_description_that_they_share():
    entry = "<dl>" + "<dt>A" * 15 + "<dd>Flags.</dl>"
    first = "<p>" + "It is so. " * 20
    assert pieces(first + entry, 300) == [convert(first), convert(entry)]


def test_a_first_row_of_data_is_not_repeated():
    rows = "".join(f"<tr><td>Loan {n}<td>1,00{n}" for n in range(9))
    assert "".join(pieces(f"<table>{rows}</table>", 100)).count("Loan 0") == 1


def test_a_short_piece_takes_the_start_of_a_block_that_is_cut_anyway():
    assert pieces("<p>Hi.<p>" + "It is so. " * 6, 40)[0] == "Hi.\n\nIt is so. It is so. It is so.\n"


STEPS = "<h1 id=g>Guide</h1>" + "".join(f"<h2 id=s{n}>Step {n}</h2>Turn it." for n in range(10))


def test_short_sections_are_joined_under_their_common_headings():
    found = cut(STEPS, 200, min_chars=60)
    assert [section.markdown.count("Step") for section in found] == [3, 3, 4]
    assert [(s.headings, s.anchor) for s in found] == [(("Guide",), f"s{n}") for n in (0, 3, 6)]


def test_a_short_last_subsection_joins_the_one_before():
    long = "Long enough by itself. " * 3
    page = f"<h1>A</h1><h2>B</h2>{long}<h2>C</h2>Short.<h1>D</h1>{long}"
    assert [section.headings for section in cut(page, 200, min_chars=60)] == [("A",), ("D",)]


def test_overlap_repeats_whole_sentences_within_a_section():
    page = "One a. Two b. Three c. Four d. Five e.<h1>T</h1>Six."
    expected = [
        "One a. Two b. Three c.\n",
        "Three c. Four d.\n",
        "Four d. Five e.\n",
        "# T\n\nSix.\n",
    ]
    assert pieces(page, 24, overlap=10) == expected


def test_min_chars_and_overlap_are_measured_by_length():
    words = {"length": lambda text: len(text.split())}
    assert pieces("Aaaaa a. Bbbbb b. Ccccc c.", 4, overlap=2, **words)[1] == "Bbbbb b. Ccccc c.\n"
    assert len(pieces(STEPS, 30, min_chars=25, **words)) == 2


@pytest.mark.parametrize(
    "sizes", [{"min_chars": -1}, {"min_chars": 11}, {"overlap": 10}, {"overlap": 0.5}]
)
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(ConfigError, match=next(iter(sizes))):
        cut("text", 10, **sizes)


SPANNED = (
    "<table><tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>2030<th>2031"
    "<tr><td rowspan=9>Pro<td>1<td rowspan=9>free" + "<tr><td>1000" * 8
)


def test_each_piece_of_a_table_has_its_header_and_what_spans_into_it():
    found = pieces(SPANNED, 110)
    header = "| Plan | Price 2030 | Price 2031 |\n| --- | --- | --- |\n"
    assert len(found) > 2
    assert all(piece.startswith(header + "| Pro | 1") for piece in found)
    assert all(piece.count("Pro") == piece.count("free") == 1 for piece in found)
    assert pieces(SPANNED, 1000) == [convert(SPANNED)]


@pytest.mark.parametrize("page", ["", " <div></div>", "<h1> </h1><hr>"])
def test_nothing_visible_gives_no_section(page):
    assert cut(page, 100) == []


@pytest.mark.parametrize(
    ("page", "max_chars", "expected"),
    [
        ("<p>aa bb<p>cc. Dd ee", 14, ["aa bb\n", "cc. Dd ee\n"]),
        ("One two. Three e.g. four five.", 26, ["One two.\n", "Three e.g. four five.\n"]),
        ("一二三。四五六七。", 7, ["一二三。\n", "四五六七。\n"]),
        ("One.<sup>1</sup> Two three", 22, ["One.<sup>1</sup>\n", "Two three\n"]),
        ("one two three", 10, ["one two\n", "three\n"]),
        ("abcdefgh", 5, ["abcd\n", "efgh\n"]),
        ("aaaaaa # b", 7, ["aaaaaa\n", "\\# b\n"]),
        ("<h1>T</h1>One two. Three.", 17, ["# T\n\nOne two.\n", "Three.\n"]),
        ("<b>one two three</b>", 12, ["**one two**\n", "**three**\n"]),
        ("<blockquote>one two three", 10, ["> one two\n", "> three\n"]),
        ("<ol start=7><li>aaaa<li>bbbb<li>cccc", 16, ["7. aaaa\n8. bbbb\n", "9. cccc\n"]),
        ("<ol reversed><li>aaaa<li>bbbb</ol>", 10, ["2. aaaa\n", "1. bbbb\n"]),
        ("<li>aaaaaaaaaa<li><input type=checkbox checked>b", 14, ["- aaaaaaaaaa\n", "- [x] b\n"]),
        (
            "<pre class=language-py>if a:\n    b = 1\n    c = 2\n</pre>",
            28,
            ["```py\nif a:\n    b = 1\n```\n", "```py\n    c = 2\n```\n"],
        ),
        ("see <a href=/u>one two</a>", 15, ["see\n", "[one two](/u)\n"]),
        ("<a href=/u>one two three</a>", 15, ["[one two](/u)\n", "[three](/u)\n"]),
        (f"a <a href=/{'u' * 50}>long link</a> b", 40, ["a long link b\n"]),
        (f"a <img alt=cat src='data:image/png;base64,{'A' * 500}'> b", 40, ["a cat b\n"]),
    ],
)
def test_where_and_how_a_page_is_cut(page, max_chars, expected):
    assert pieces(page, max_chars) == expected


def test_a_giant_word_follows_its_heading():
    found = pieces("<h1>T</h1>" + "x" * 500, 100)
    assert found[0].startswith("# T\n\nxxx")
    assert ink(*found) == "T" + "x" * 500


def test_a_cut_table_repeats_its_header():
    found = pieces(table(["Name", "<b>Size</b>"], [[f"n{i}", i] for i in range(30)]), 100)
    header = "| Name | **Size** |\n| --- | --- |\n"
    assert len(found) > 3
    assert all(piece.startswith(header) for piece in found)
    rows = "".join(piece.removeprefix(header) for piece in found)
    assert rows == "".join(f"| n{i} | {i} |\n" for i in range(30))


def test_a_cut_cell_keeps_its_column():
    found = pieces(table("AB", [["a", "b"], ["key", "word " * 20]]), 80)
    assert found[-1].startswith("| A | B |\n| --- | --- |\n|  | word")


@pytest.mark.parametrize("columns", [2, 40])
def test_a_header_wider_than_a_piece_is_written_once(columns):
    page = table(["heading " * 12] * columns, [[f"c{i}" for i in range(columns)]] * 5)
    assert ink(*pieces(page, 100)) == ink(convert(page))


def test_deep_prefixes_give_way_to_the_text():
    page = "<blockquote>" * 80 + "word " * 50 + "</blockquote>" * 80 + "<ul><li>after"
    found = pieces(page, 100)
    assert len(found) == 4
    assert found[-1] == "- after\n"
    assert ink(*found) == "word" * 50 + "after"


def test_a_footnote_is_shown_apart_from_its_reference():
    page = "<p>Claim<sup><a href=#fn1>1</a></sup><h2>Notes</h2><ol><li id=fn1><p>Proof</ol>"
    assert "[^1]: Proof" in convert(page)
    assert [ink(piece) for piece in pieces(page, 100)] == ["Claim[1]", "Notes[1]Proof"]


def test_each_piece_defines_its_own_links():
    page = "<ul><li><a href=/a>one</a><li><a href=/b>two</a></ul>"
    assert pieces(page, 25, link_style="reference") == [
        "- [one][1]\n\n[1]: /a\n",
        "- [two][1]\n\n[1]: /b\n",
    ]


def test_length_counts_in_the_callers_units():
    found = pieces("a bb ccc dddd eeeee", 2, length=lambda text: len(text.split()))
    assert found == ["a bb\n", "ccc dddd\n", "eeeee\n"]


def test_errors_of_length_pass_through():
    with pytest.raises(ZeroDivisionError):
        cut("text", 10, length=lambda text: 1 / 0)
    with pytest.raises(TypeError, match="must return a number"):
        cut("text", 10, length=str.split)


@pytest.mark.parametrize(
    ("max_chars", "length"), [(0, None), (True, None), (1.5, None), (9, "len"), (1, None)]
)
def test_bad_arguments_are_refused(max_chars, length):
    with pytest.raises(ConfigError):
        cut("text", max_chars, length=length)


@pytest.mark.parametrize(
    ("start", "unit", "count"),
    [("<p>", "unhurriedly " * 10, 140), ("<p>", "x" * 100, 130), ("a", "<hr>" * 100, 130)],
    ids=["words", "one word", "no words"],
)
def test_memory_is_flat(start, unit, count):
    def peak(count):
        cutter = pipeline(200)
        cutter.feed(start + " " * 10_000)
        tracemalloc.start()
        for _ in range(count):
            cutter.feed(unit)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(3 * count) < peak(count) + 50_000


def test_work_is_linear():
    def measured(words):
        seen = []
        cut("word " * words, 200, length=lambda text: seen.append(len(text)) or len(text))
        return sum(seen)

    assert measured(4000) < 4.5 * measured(1000)


FRAGMENTS = [
    *["<p>", "<ul><li>", "<ol><li>", "<li>", "</ul>", "</ol>", "<br>", "<hr>", "</a>", "<dt>"],
    *(f"<{end}{tag}>" for end in ("", "/") for tag in ("blockquote", "pre", "h1", "h3")),
    *(f"<{end}{tag}>" for end in ("", "/") for tag in ("b", "i", "code", "sup")),
    *["<a href=/url>", f"<a href=/{'u' * 40}>", "<img src=/i>", "<div id=a>", " ", "\n", "\xa0"],
    *[
        "word ",
        "End. ",
        "So: ",
        "* ",
        "1. ",
        "# ",
        "```",
        "|",
        "[a]",
        "&lt;b>",
        "é" * 40,
        "語。",
        "\\",
    ],
]


@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join),
    st.integers(4, 120),
    st.sampled_from([{}, {"link_style": "reference"}, {"heading_style": "setext"}]),
    st.booleans(),
)
def test_no_text_is_lost_or_added(page, max_chars, options, joins):
    found = pieces(page, max_chars, min_chars=joins * max_chars // 2, **options)
    assert ink(*found) == ink(convert(page, **options))
