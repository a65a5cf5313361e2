"""What is visible does not depend on the road taken."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamdown import convert, extract

PROSE = "The harbour was rebuilt after the storm, and the boats came back in spring. " * 4
WRAPPERS = [
    "<div>{}</div>",
    "<div hidden>{}</div>",
    "<div hidden=until-found>{}</div>",
    "<div hidden style=display:block>{}</div>",
    "<div style='DISPLAY : none'>{}</div>",
    "<div class=accordion>{}</div>",
    "<section class=faq-list>{}</section>",
    "<div class=tab-pane hidden>{}</div>",
    "<article hidden>{}</article>",
    "<span hidden>{}</span>",
    "<ul hidden><li>{}</ul>",
    "<table><tr hidden><td>{}</table>",
    "<dialog>{}</dialog>",
    "<dialog open>{}</dialog>",
    "<template>{}</template>",
    "<video>{}</video>",
    "<noscript>{}</noscript>",
    "<svg><foreignObject>{}</foreignObject></svg>",
]


@given(st.lists(st.sampled_from(WRAPPERS), max_size=6), st.booleans())
def test_convert_selection_extraction_and_metadata_agree(wrappers, keep_hidden):
    html = f"<h1>Lighthouse</h1><p>Lighthouse. {PROSE}</p>"
    for wrapper in wrappers:
        html = wrapper.format(html)
    html = f"<body>{html}"
    is_seen = "Lighthouse" in convert(html, keep_hidden=keep_hidden)
    article = extract(html, keep_hidden=keep_hidden)
    assert ("Lighthouse" in convert(html, keep_hidden=keep_hidden, include="p")) == is_seen
    assert ("Lighthouse" in article.markdown) == is_seen
    assert (article.metadata.title == "Lighthouse") == is_seen


def test_an_answer_behind_a_click_is_in_the_article():
    html = (
        f"<article><h1>Guide</h1><p>{PROSE}<div class=accordion><h2>Can I park?</h2><div hidden>"
        f"<p>Yes, parking is free on the north quay, all year round.</div></div><p>So. {PROSE}"
    )
    assert "parking" in extract(html).markdown


def test_a_hidden_heading_is_no_title():
    html = f"<div hidden><h1>Draft</h1></div><h1>Real <b hidden>old </b>title</h1><p>{PROSE}"
    assert extract(html).metadata.title == "Real title"


@pytest.mark.parametrize("hider", ["hidden", "style=display:none"])
def test_folding_unclosed_elements_reveals_nothing(hider):
    html = "<span>a" * 100 + f"<span {hider}>" + "<span>secret" * 100
    assert not re.search("secret", convert(html))
