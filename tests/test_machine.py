import pytest

from streamdown import End, LimitError, Limits, Start, events, stream


def shape(chunks):
    """The events as markup, with every end tag written out."""
    return "".join(
        f"<{e.tag}>" if isinstance(e, Start) else f"</{e.tag}>" if isinstance(e, End) else e.text
        for e in events(chunks)
    )


def document(html):
    whole = shape(html.encode())
    assert shape([bytes([byte]) for byte in html.encode()]) == whole
    return whole


def body(html):
    return document(html).partition("<body>")[2].removesuffix("</body></html>")


def problems(html):
    chunks = stream(html)
    list(chunks)
    return [(problem.kind, problem.offset, problem.detail) for problem in chunks.report.problems]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("a", "<html><body>a</body></html>"),
        ("<title>t</title>a", "<html><head><title>t</title></head><body>a</body></html>"),
        ("<head> <p>a", "<html><head></head><body><p>a</p></body></html>"),
        ("<body>a</body></html>b", "<html><body>ab</body></html>"),
        ("<body>a<html><head><body>b", "<html><body>ab</body></html>"),
        ("<template><p>a</template>", "<html><head><template><p>a</p></template></head></html>"),
    ],
)
def test_html_head_and_body_are_implied_once(html, expected):
    assert document(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>a<p>b<div>c", "<p>a</p><p>b</p><div>c</div>"),
        ("<ul><li>a<li>b<ul><li>c</ul>", "<ul><li>a</li><li>b<ul><li>c</li></ul></li></ul>"),
        ("<dl><dt>a<dd>b<dt>c", "<dl><dt>a</dt><dd>b</dd><dt>c</dt></dl>"),
        ("<h1>a<h2>b</h1>c", "<h1>a</h1><h2>b</h2>c"),
        ("<ruby>a<rtc><rt>b<rt>c<rb>d", "<ruby>a<rtc><rt>b</rt><rt>c</rt></rtc><rb>d</rb></ruby>"),
        ("<select><option>a<option>b", "<select><option>a</option><option>b</option></select>"),
        ("a</p>b</br>c<image>", "a<p></p>b<br></br>c<img></img>"),
        ("<pre>\n\na</pre>", "<pre>\na</pre>"),
        ("<div/>a", "<div>a</div>"),
    ],
)
def test_implied_tags(html, expected):
    assert body(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<span><div>a</span>b</div>", "<span><div>ab</div></span>"),
        ("<div><object>a</div>b", "<div><object>ab</object></div>"),
        ("<p><button><p>a</button>b", "<p><button><p>a</p></button>b</p>"),
        ("<li><ul>a</li>b", "<li><ul>ab</ul></li>"),
        ("<x-a><x-b>a</x-a>b</x-b>", "<x-a><x-b>a</x-b></x-a>b"),
        ("<form><form>a</form>b", "<form>a</form>b"),
        ("<form><div>a</form>b</div>c", "<form><div>ab</div></form>c"),
    ],
)
def test_an_end_tag_stays_in_its_scope(html, expected):
    assert body(html) == expected


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        ("<td>a<td>b<tr><th>c", "<tr><td>a</td><td>b</td></tr><tr><th>c</th></tr>"),
        ("<td><div><b>a<td>b", "<tr><td><div><b>a</b></div></td><td>b</td></tr>"),
        ("<tr>a<td>b", "<tr>a<td>b</td></tr>"),
        ("<tr><form><td>a", "<tr><form></form><td>a</td></tr>"),
    ],
)
def test_table_parts_are_implied_and_closed(html, rows):
    assert body("<table>" + html) == f"<table><tbody>{rows}</tbody></table>"


def test_a_column_group_holds_only_columns():
    html = "<table><colgroup><col><p>a"
    assert body(html) == "<table><colgroup><col></col></colgroup><p>a</p></table>"


def test_table_parts_outside_a_table_are_ignored():
    assert body("<div><tr><td>a</div>") == "<div>a</div>"


def test_a_table_closes_a_paragraph_only_after_a_doctype():
    assert body("<p><table></table>") == "<p><table></table></p>"
    assert body("<!doctype html><p><table></table>") == "<p></p><table></table>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<svg><path/><g>a</svg>b", "<svg><path></path><g>a</g></svg>b"),
        ("<svg><g><p>a", "<svg><g></g></svg><p>a</p>"),
        ("<svg><desc><p>a</p></desc></svg>", "<svg><desc><p>a</p></desc></svg>"),
        ("<svg><mi><p>a", "<svg><mi></mi></svg><p>a</p>"),
        ("<svg><style><g/></style></svg>", "<svg><style><g></g></style></svg>"),
        ("<math><mi><b>a</b></mi><![CDATA[<]]>", "<math><mi><b>a</b></mi><</math>"),
    ],
)
def test_svg_and_mathml(html, expected):
    assert body(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>a<i>b</b>c</i>", "<b>a<i>b</i></b><i>c</i>"),
        ("<p><b>a<p>b", "<p><b>a</b></p><p><b>b</b></p>"),
        ("<a>a<a>b", "<a>a</a><a>b</a>"),
        ("<b><p>a</b>b</p>c", "<b><p>ab</p></b>c"),
    ],
)
def test_misnested_formatting(html, expected):
    assert body(html) == expected


def test_runs_of_unclosed_inline_elements_fold():
    depth = deepest = 0
    text = ""
    for event in events("<font><span>a" * 5000):
        depth += isinstance(event, Start) - isinstance(event, End)
        deepest = max(deepest, depth)
        text += getattr(event, "text", "")
    assert (depth, text) == (0, "a" * 5000)
    assert deepest < 200


def test_end_tags_of_folded_elements_close_nothing_else():
    html = "<span>" * 100 + "</span>" * 99 + "a</span>b"
    assert body(html).endswith("</span>a</span>b")


def test_blocks_do_not_fold():
    with pytest.raises(LimitError) as caught:
        list(events("<div>" * 20, limits=Limits(max_depth=10)))
    assert (caught.value.limit, caught.value.observed) == ("max_depth", 11)


def test_xhtml_closes_its_own_tags():
    assert body('<?xml version="1.0"?><div/>a<![CDATA[<b]]>') == "<div></div>a<b"
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body><script/><div/>a'
    assert body(page) == "<script></script><div>a</div>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ul><li><p>a<li>b</ul>", []),
        ("a</div>", [("stray-end-tag", 1, "div")]),
        ("<div><span>a</div>", [("unclosed-element", 12, "span")]),
        ("<b><p>a</b>", [("misnested-formatting", 7, "b")]),
        ("a<td>", [("misplaced-tag", 1, "td")]),
        ("<table>a</table>", [("text-in-table", 7, "")]),
    ],
)
def test_repairs_are_reported(html, expected):
    assert problems(html) == expected
