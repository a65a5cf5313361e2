import sys
from pathlib import Path

import lxml.html
import pytest
from lxml import etree, objectify

from streamdown import ConfigError, LimitError, Limits, Start, convert, events, stream

SAMPLES = sorted(Path(__file__).parent.parent.glob("samples/*.html"))


def tags(tree):
    return " ".join(event.tag for event in events(tree) if isinstance(event, Start))


def nested(tag, depth):
    root = leaf = etree.Element(tag)
    for _ in range(depth):
        leaf = etree.SubElement(leaf, tag)
    leaf.text = "a"
    return root, leaf


@pytest.mark.parametrize(
    "html",
    [
        "<h1>A &amp; b</h1><p>c <a href='/d?e=&quot;&amp;amp;'>f</a><!-- g -->h",
        "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
        "<pre>\n\na\r\nb</pre>",
        "<p>a<wbr>b<embed>c<script>d</script>",
        "<title>t</title><main>a</main>",
        "<p>a<svg><title>b</title></svg>c",
        *(path.read_text(encoding="utf-8") for path in SAMPLES),
    ],
    ids=lambda html: html[:20],
)
def test_a_tree_converts_like_its_source(html):
    root = lxml.html.document_fromstring(html)
    assert convert(root) == convert(root.getroottree()) == convert(html)


def test_an_element_converts_without_its_tail_and_is_not_changed():
    root = lxml.html.fromstring("<div>a<p>b<i>c</i></p>d</div>")
    before = etree.tostring(root)
    assert convert(root[0]) == "b*c*\n"
    assert etree.tostring(root) == before


def test_a_bare_row_or_cell_gets_its_table():
    row = lxml.html.fromstring("<table><tr><td>a<td>b</table>")[0]
    assert tags(row) == "html body table tbody tr td td"
    assert convert(row) == convert("<table><tr><td>a<td>b</table>")
    assert convert(row[1]) == convert("<table><tr><td>b</table>")


def test_nothing_is_an_empty_document():
    assert convert(etree.ElementTree()) == convert(etree.Comment("a")) == "\n"


def test_xml_namespaces_entities_and_instructions():
    xml = (
        '<!DOCTYPE html SYSTEM "none"><html xmlns="http://www.w3.org/1999/xhtml" xmlns:e="urn:e">'
        '<body><p e:type="t" xml:lang="en">a&eacute;<?pi x?>b<![CDATA[&]]><e:title>c</e:title>'
        '<s:svg xmlns:s="http://www.w3.org/2000/svg"><s:text>no</s:text></s:svg></p></body></html>'
    )
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    assert convert(root) == convert("aéb&amp;c")
    assert Start("p", {"e:type": "t", "xml:lang": "en"}) in list(events(root))


def test_elements_may_iterate_over_something_other_than_their_children():
    assert convert(objectify.fromstring("<ul><li>a</li><li>b</li></ul>")) == "- a\n- b\n"


def test_a_tree_nests_as_it_is_given():
    root = etree.fromstring('<div><p hidden="">a<div>b</div></p><p class="x"><p>c</p></p></div>')
    assert convert(root) == convert(root, include=".x > p") == "c\n"


@pytest.mark.parametrize(
    "xml",
    [
        "<div><br>a<b>b</b></br>c</div>",
        "<html><head>a<p>b</p></head>c<body>d</body><body>e</body>f</html>",
        "<div><td>a</td>b<tr>c<li>d</li></tr><p>e</p></div>",
        "<table>a<form><tr><td>b</td>c</tr></form>d<table><th>e</th></table></table>",
        "<a href='x'>a<a href='y'>b</a><h1>c<h2>d</h2></h1></a>",
        "<div><html><body>a</body></html>b</div>",
    ],
)
def test_a_tree_that_no_parser_would_build_loses_no_text(xml):
    root = etree.fromstring(xml)
    assert set("".join(root.itertext())) <= set(convert(root, output="text"))


def test_limits_apply():
    deep, _leaf = nested("div", 5000)
    with pytest.raises(LimitError, match="max_depth"):
        convert(deep)
    with pytest.raises(LimitError, match="max_nodes"):
        convert(deep, limits=Limits(max_nodes=10))
    assert convert(deep, limits=Limits(max_depth=None)) == "a\n"


def test_runs_of_inline_elements_fold():
    root, _leaf = nested("span", 5000)
    assert convert(root) == "a\n"


def test_a_large_tree_streams_and_is_not_taken_for_expansion():
    root = etree.Element("p")
    root.text = "é" * 1_500_000
    chunks = list(stream(root, limits=Limits(max_expansion=2)))
    assert len(chunks) > 10
    assert "".join(chunks) == root.text + "\n"


def test_a_missing_html5_parser_names_the_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "html5_parser", None)
    with pytest.raises(ConfigError, match="--no-binary lxml lxml html5-parser"):
        convert("a", parser="html5")


def test_an_html5_parser_that_refuses_lxml_names_the_cure(monkeypatch, tmp_path):
    (tmp_path / "html5_parser.py").write_text("raise RuntimeError('different versions')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "html5_parser", raising=False)
    with pytest.raises(ConfigError, match=r"different versions.*--no-binary lxml"):
        convert("a", parser="html5")
