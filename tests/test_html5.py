"""The tree that html5-parser builds, as a road of its own and as the streaming road's oracle."""

import gzip
import os
import re
from collections import Counter

import pytest

from streamdown import LimitError, Limits, convert, stream

try:
    import html5_parser  # noqa: F401
except (ImportError, RuntimeError) as error:
    if os.environ.get("STREAMDOWN_REQUIRE_HTML5"):
        raise
    pytest.skip(f"html5-parser is not usable: {error}", allow_module_level=True)


def test_nodes_move_as_in_a_browser():
    html = "<table><tr><td>b</td></tr>a</table>"
    assert convert(html, parser="html5", output="text").split() == ["a", "b"]


def test_control_characters_survive():
    html = "<a href=a title=\x93>b\x85\x7f\x0bc</a> and some more text"
    assert convert(html, parser="html5") == convert(html)


def test_cuts_do_not_matter():
    html = "<meta charset=koi8-r><p>ж<b>a<p>b</b>c".encode("koi8-r")
    chunks = [bytes([byte]) for byte in html]
    assert convert(chunks, parser="html5") == convert(html, parser="html5") == convert(html)


def test_problems_have_their_offsets_and_nodes_count_once():
    chunks = stream(b"<p>a</div>\xff", parser="html5", errors="replace")
    assert "".join(chunks) == "a\ufffd\n"
    problems = [(problem.kind, problem.offset) for problem in chunks.report.problems]
    assert problems == [("stray-end-tag", 4), ("invalid-bytes", 10)]
    assert chunks.report.nodes == 5


@pytest.mark.parametrize(
    ("html", "limits", "limit"),
    [
        ("<div>" * 100_000, Limits(), "max_depth"),
        ("<span>" * 100_000, Limits(), "max_depth"),
        ("<br>" * 1000, Limits(max_nodes=100), "max_nodes"),
        ("a" * 300_000, Limits(max_memory=10**6), "max_memory"),
        ("<br>" * 5000, Limits(max_memory=10**6), "max_memory"),
        ("<!>" * 5000, Limits(max_memory=10**6), "max_memory"),
        ("".join(f"<p><b id={i}></p>" for i in range(2000)), Limits.untrusted(), "max_memory"),
    ],
    ids=["blocks", "inline", "nodes", "text", "elements", "comments", "reopened"],
)
def test_limits_are_judged_before_the_tree_is_built(html, limits, limit, monkeypatch):
    monkeypatch.delattr("html5_parser.parse")
    with pytest.raises(LimitError) as caught:
        convert(html, parser="html5", limits=limits)
    assert caught.value.limit == limit


def test_both_roads_agree_on_real_pages(corpora):
    paths = sorted(corpora.glob("*/html/*.html.gz"))
    different = []
    for path in paths:
        html = gzip.decompress(path.read_bytes())
        encoding = None if path.parts[-3] == "multilingual" else "utf-8"
        options = {"encoding": encoding, "errors": "replace"}
        if convert(html, **options) != convert(html, parser="html5", **options):
            different.append(path.name)
    assert len(different) <= len(paths) / 100, different


def test_streaming_loses_no_text_that_the_tree_shows(corpora):
    def shown(html, **options):
        # The padding keeps a short document with NULs from being refused as binary.
        text = convert(" " * 1024 + html, output="text", **options)
        return Counter(re.findall(r"[^\s\ufffd]", text))

    documents = [
        re.split(r"\n?#errors", test)[0]
        for path in sorted(corpora.glob("html5lib/tree-construction/*.dat"))
        for test in re.split(r"(?:^|\n)#data\n", path.read_bytes().decode())[1:]
        # html5-parser still invents a prompt for `<isindex>`, which the standard has dropped.
        if "#document-fragment" not in test and "<isindex" not in test
    ]
    assert len(documents) > 1500
    assert [html for html in documents if shown(html, parser="html5") - shown(html)] == []
