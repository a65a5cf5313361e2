"""`convert` reuses its stages for small documents, and nothing may carry over between them."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest
from conversion import values_of
from fuzz import outcome
from hypothesis import given
from hypothesis import strategies as st
from librt.strings import BytesWriter
from test_properties import soup

from streamdown import Converter, LimitError, Limits, convert
from streamdown.options import Options, options_from
from streamdown.parse import tokenizer
from streamdown.pipeline import whole
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.wiring import RESTARTABLE, Renderer

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
ODD_ENDS = [
    "<?xml ?><html xmlns=http://www.w3.org/1999/xhtml><form><pre>",
    "<base href=//a.org/><a href=b>c</a><sup><a href=#fn1>1</a></sup><!-- d",
    "<picture><source srcset=a.png><script>b</scr",
    "<font>" * 70 + "<p><b><a href=a>b</p>&am",
    "<table><thead><th>a<ol><li><pre>b\r",
]
pages = st.sampled_from([json.loads(line)["html"] for line in LINES])
anything = st.one_of(soup, pages, st.sampled_from(ODD_ENDS))
EACH = {field.name: st.sampled_from(values_of(field)) for field in attrs.fields(Options)}
restartable = st.fixed_dictionaries({}, optional={name: EACH[name] for name in sorted(RESTARTABLE)})
any_one = st.sampled_from(list(EACH)).flatmap(
    lambda name: st.fixed_dictionaries({name: EACH[name]})
)


def state(value, seen):
    """All that can be reached from a stage. What is reached again is given by its number."""
    if isinstance(value, BytesWriter):
        return value.getvalue()
    if isinstance(value, list) or type(value).__name__.startswith("vec"):
        return [item if type(item) is int else state(item, seen) for item in value]
    if not type(value).__module__.startswith("streamdown") or not hasattr(value, "__dict__"):
        return value
    if id(value) in seen:
        return seen[id(value)]
    seen[id(value)] = len(seen)
    return {name: state(part, seen) for name, part in vars(value).items()}


def fresh(html, **options):
    converter = Converter(**options)
    return converter.feed(html) + converter.close()


@pytest.mark.skipif(not tokenizer.__file__.endswith(".py"), reason="needs vars()")
@given(st.lists(anything, min_size=1, max_size=2), restartable)
def test_a_restarted_pipeline_is_as_new(htmls, options):
    used, new = (Pipeline(options_from(options), Renderer) for _ in range(2))
    for html in htmls:
        try:
            used.feed(html)
            used.close_and_restart()
        except LimitError:
            return  # A pipeline that has failed is never used again.
        assert state(used, {}) == state(new, {}), html


@given(st.lists(anything, min_size=2, max_size=3), restartable | any_one)
def test_a_document_does_not_depend_on_those_before_it(htmls, options):
    for html in htmls:
        assert outcome(convert, html, **options) == outcome(fresh, html, **options)


@pytest.mark.parametrize("start", [0, 5])
def test_a_list_does_not_see_the_numbers_of_an_earlier_document(start):
    item = "<p style='mso-list:l0 level2'><span style=mso-list:Ignore>1.</span>a"
    convert(f"<ol start={start}><li><ol start={start}><li><ol start={start}><li>b")
    assert convert(f"{item}<ol>{item}") == "1. a\n\n1) a\n"


def test_the_encoding_is_chosen_anew():
    latin = b"<meta charset=latin1>\xe9"
    assert [convert(page) for page in (latin, "é", "é".encode(), latin)] == ["é\n"] * 4


def test_limits_count_each_document_by_itself():
    limits = Limits(max_input=400, max_nodes=50, max_memory=7000)
    for _ in range(2):
        assert [convert("<div>a" * 10, limits=limits).count("a") for _ in range(9)] == [10] * 9
        with pytest.raises(LimitError, match="max_memory"):
            convert("<div>" * 30, limits=limits)


def test_a_hook_may_convert_too():
    def rewrite(url):
        return convert("<p><a href=/in>x", rewrite_url=rewrite).strip() if url == "/out" else "z"

    for _ in range(2):
        assert convert("<li>a <a href=/out>b", rewrite_url=rewrite) == "- a [b]([x]\\(z\\))\n"


def test_a_thread_keeps_only_its_own_stages_and_only_small_ones():
    def kept_after(html):
        convert(html)
        return len(vars(whole._THIS_THREAD))

    convert("a")
    with ThreadPoolExecutor(1) as pool:
        assert list(pool.map(kept_after, ["a" * 20_000, "b", "$" * 10_000])) == [0, 1, 0]
