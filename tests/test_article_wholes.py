"""What the article has, or lacks, by rule rather than by score."""

import pytest
from test_article import MENU, SENTENCES, page, prose

import streamdown
from streamdown import extract
from streamdown.cli.explain import explain

FOOTER = "<footer><a href=/privacy>Privacy</a> © The Post</footer>"


def framed(main):
    return f"<nav><ul>{MENU}</ul></nav><main>{main}</main>{FOOTER}"


@pytest.mark.parametrize(
    "part",
    [
        "<p><a href=/big/wall.jpg><img src=/wall.jpg alt=Wall width=800 height=600></a></p>",
        "<aside class=embed><iframe src=https://video.example/v/1 title=Storm></iframe></aside>",
        "<p>The force that the waves put on the wall is given by:</p><dl><dd><math><semantics>"
        "<mi>F</mi><annotation encoding=application/x-tex>F=ma</annotation></semantics></math>"
        "</dl>",
        "<p>The council has published all of its surveys of the wall:</p>"
        "<ul><li><a href=/1990>1990</a><li><a href=/2020>2020</a></ul>",
        "<h2>Surveys</h2><ul><li><a href=/1990>The first</a><li><a href=/2020>The last</a></ul>",
        "<table class=infobox><tr><th>Harbour master<td><a href=/ada>Ada Quay</a>"
        "<tr><th>Berths<td>One hundred and ten, of which forty dry out at low water</table>",
        "<figure><div><span>Image</span><img src=/wall.jpg></div><figcaption><p>The wall in June"
        "<p class=credit><a href=/ada>Ada Quay</a></figcaption></figure>",
        "<div><div role=tablist><button role=tab>By sea</button><button role=tab>By road</button>"
        f"</div><div role=tabpanel>{prose(4)}</div><div role=tabpanel hidden>Go.</div></div>",
    ],
)
def test_a_part_of_the_body_is_kept_whole(part):
    assert streamdown.convert(f"{prose(1)}{part}{prose(2)}") in extract(page(part)).markdown


@pytest.mark.parametrize(
    ("size", "is_kept"),
    [
        ("width=36", False),
        (f"title='{'a wall ' * 80}' height=36", False),
        ("width=36%", True),
        ("title='at width=36'", True),
    ],
)
def test_an_icon_is_known_by_its_size(size, is_kept):
    icon = f"<div><a href=/shop>Buy</a></div><p><img src=/wall.jpg {size}></p>"
    assert ("wall.jpg" in extract(page(icon)).markdown) == is_kept


@pytest.mark.parametrize(
    "ending",
    [
        "<pre>moor --berth 4</pre>",
        "<pre>plot(tides)</pre><div class=output><img alt=Tides src=tides.png></div>",
        "<div class='admonition warning'><p class=admonition-title>Warning<p>Mind the step.</div>",
    ],
)
def test_a_closing_example_warning_or_plot_is_kept(ending):
    main = f"<h1>Mooring</h1>{prose(0)}{prose(1)}{ending}"
    assert extract(framed(main)).markdown == streamdown.convert(main)


def test_a_manual_keeps_its_closing_sections_of_links():
    main = (
        "<div class=docs-content><h1>Harbour API documentation</h1><p>The library books berths at "
        "any harbour, from a script or a server. Choose where to begin.<h2>Guides</h2>"
        "<ul><li><a href=/install>Installation</a><li><a href=/start>Quick start</a></ul>"
        "<h2>Reference</h2><ul><li><a href=/api>API</a><li><a href=/cli>Command line</a></ul></div>"
    )
    assert extract(framed(main)).markdown == streamdown.convert(main)


def test_short_lines_that_recur_in_a_reference_are_all_kept():
    entries = "".join(
        f"<dl class='py data'><dt class='sig sig-object'>harbour.BERTH_{n}<dd><p>{SENTENCES[n]}"
        "<div class=versionadded><p>New in version 2.0.</div></dl>"
        for n in range(6)
    )
    assert extract(f"<div class=body><h1>API</h1>{entries}</div>").text.count("New in") == 6


def test_a_note_in_an_aside_follows_its_mark():
    mark = "<a class=footnote-reference href=#n role=doc-noteref>[1]</a>"
    note = "<aside class=footnote id=n role=note><span class=label>[1]</span><p>At neaps.</aside>"
    html = f"<h1>Tides</h1>{prose(0).replace('</p>', mark)}{prose(1)}{note}"
    assert "[^1]: At neaps." in extract(framed(html)).markdown


@pytest.mark.parametrize("size", [5, 450])
@pytest.mark.parametrize(
    "unit",
    [
        "<h2>Chapter {n}</h2><p>{a}<p>“Now?” she asked.",
        "<dl><dt><code>berth.{n}</code><dd><p>{a}</dl>",
        "<div>{a}</div><table><tr><td><td>2031<tr><td>Dues<td>{n}</table>",
    ],
)
def test_a_document_is_its_own_article(unit, size):
    body = "".join(unit.format(n=n, a=SENTENCES[n % 6]) for n in range(size))
    assert extract(body).markdown == streamdown.convert(body)


def test_a_standfirst_a_byline_and_a_lead_picture_join_the_markdown_only():
    lead = (
        "<h2 class=dek>The boats are back, but who will pay for the wall?</h2>"
        "<div class=byline><a href=/ada>Ada Quay</a></div>"
        "<figure><img src=/lead.jpg><figcaption>Photo: Ada Quay</figcaption></figure>"
        "<ul class=share><li><a href=/s>Share</a><li><a href=/t>Print</a></ul>"
    )
    article = extract(page().replace("</h1>", f"</h1>{lead}"))
    assert all(
        each in article.markdown for each in ("## The boats", "/ada", "lead.jpg", "Photo: Ada")
    )
    assert "Share" not in article.markdown
    assert "Photo: Ada" not in article.text


def test_the_name_of_the_site_is_no_headline():
    html = framed("".join(map(prose, range(4))))
    assert (
        "The Post"
        not in extract(f"<title>The Post</title><h1><a href=/>The Post</a></h1>{html}").markdown
    )


def test_a_product_has_its_price_and_availability():
    offer = '{"@type": "Product", "name": "Rope", "offers": {"price": "39.00"}}'
    article = extract(
        framed(
            f"<script type=application/ld+json>{offer}</script><h1>Rope</h1><form><div class=price>"
            "$39.00</div><div class=stock>In stock</div><button>Add to cart</button></form>"
            f"<div class=description>{prose(0)}{prose(1)}</div>"
        )
    )
    assert "39.00\n\nIn stock" in article.markdown
    assert "Add to cart" not in article.markdown


def test_posts_are_set_apart_and_signed():
    posts = "".join(
        f"<div class=answer><div class=votecell><button>Up</button></div><div class=post-body>"
        f"{prose(n)}</div><div class=user-details><a href=/users/{n}>sailor{n}</a></div></div>"
        for n in range(3)
    )
    article = extract(framed(f"<h1>Why was the wall rebuilt?</h1><div id=answers>{posts}</div>"))
    assert article.page_type == "forum"
    parts = article.markdown.split("\n---\n")
    assert [f"part {n}" in part and f"sailor{n}" in part for n, part in enumerate(parts)] == [
        True
    ] * 3


def test_a_consent_notice_does_not_outweigh_a_short_page():
    notice = f"<div class=cookie-notice>{prose(0)}{prose(1)}<button>Accept</button></div>"
    article = extract(notice + framed("<h1>Ferry</h1><p>The ferry will not sail on Monday."))
    assert article.markdown == "# Ferry\n\nThe ferry will not sail on Monday.\n"
    assert "dialog or consent notice" in "".join(explain(article))


def test_edit_links_are_left_out():
    link = "<span class=mw-editsection>[<a href=/w?action=edit>edit</a>]</span>"
    assert "\n## Later\n" in extract(page(f"<h2>Later{link}</h2>")).markdown


@pytest.mark.parametrize(
    ("sentence", "notice"),
    [
        (
            "港口在暴风雨之后得到了重建，渔船在春天又回来了。",
            "本站的文字和图片均为海港网版权所有。",
        ),
        ("Гавань восстановили после шторма, и лодки вернулись. ", "Все права защищены."),
    ],
)
def test_a_legal_notice_is_left_out_in_any_language(sentence, notice):
    body = "".join(f"<p>{n} {sentence * 3}</p>" for n in range(3))
    html = f"<div><a href=/>1</a></div><div>{body}</div><div><p>{sentence * 2}{notice}</div>"
    assert extract(html).markdown == streamdown.convert(body)


def test_the_draft_in_a_form_is_left_out():
    assert "draft" not in extract(page(f"<textarea>A draft. {' '.join(SENTENCES)}</textarea>")).text


def test_the_explanation_lists_pictures_and_formulas():
    report = "".join(explain(extract(page("<p><img src=/plan.png><p><math><mi>x</mi></math>"))))
    assert "/plan.png" in report
    assert report.count('<tr class="kept"') == 7


def test_other_stories_after_the_article_are_left_out():
    cards = "".join(
        f"<div class=card><h3><a href=/{n}>Another story</a></h3><p>Elsewhere: {sentence}</div>"
        for n, sentence in enumerate(SENTENCES)
    )
    assert "Elsewhere" not in extract(page(after=f"<div><h2>Most read</h2>{cards}</div>")).markdown


def test_the_captions_of_a_gallery_are_not_in_the_text():
    slides = "".join(
        f"<li class=slide><img src=/{n}.jpg><p>Pictured: {sentence}"
        for n, sentence in enumerate(SENTENCES)
    )
    article = extract(page(f"{prose(4)}<ul>{slides}</ul>{prose(5)}"))
    assert "Pictured" not in article.text
    assert article.markdown.count("Pictured") == article.markdown.count(".jpg") == 6
