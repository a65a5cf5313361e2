"""What counts as the main content, and how it is written."""

from importlib.resources import files
from pathlib import Path

import pytest

import streamdown
from streamdown import extract, is_readerable
from streamdown.article.rank import features, model, network, survey
from streamdown.article.rank.lexicon import Lexicon
from streamdown.cli.explain import explain

SENTENCES = [
    "The harbour was rebuilt after the storm, and the boats came back in the spring.",
    "Most of the stone was taken from the old quarry, which had been closed for years.",
    "Engineers say that the new wall should stand for a century, if it is kept in repair.",
    "Not everyone agrees, since the sea has risen faster than the first surveys expected.",
    "The council will meet again in May to decide who pays for the remaining work.",
    "Until then the fishermen land their catch on the beach, as their parents once did.",
]
MENU = "".join(f"<li><a href=/{name}>{name}</a>" for name in ["Home", "Shop", "Sport", "Contact"])


def prose(number):
    sentences = SENTENCES[number % 6 :] + SENTENCES[: number % 6]
    return f"<p>{' '.join(sentences[:3])} That was part {number}.</p>"


def page(middle="", after="", head=""):
    return (
        f"<!doctype html><html><head><title>Harbour news - The Post</title>{head}</head><body>"
        f"<header><a href=/><img src=/logo.png alt=Logo></a><nav><ul>{MENU}</ul></nav></header>"
        f"<main><article><h1>Harbour news</h1><div class=entry-content>{prose(0)}{prose(1)}{middle}"
        f"{prose(2)}{prose(3)}</div></article>{after}</main>"
        "<footer><p>© The Post. All rights reserved. <a href=/legal>Legal notice</a></footer>"
    )


def test_the_article_is_kept_and_the_furniture_is_not():
    body = "".join(map(prose, range(4)))
    article = extract(page())
    assert article.markdown == streamdown.convert(f"<h1>Harbour news</h1>{body}")
    assert article.text == streamdown.convert(body, output="text")


@pytest.mark.parametrize(
    "part",
    [
        "<h2>Later</h2>",
        "<pre><code class=language-sh>make\n\n  make install</code></pre>",
        "<table><tr><th><th>Boats<th>Year<tr><td>North<td><td>1990<tr><td><td>12<td>1991</table>",
        "<ol start=3><li>Clear the rubble from the quay<li>Dredge<ul><li>twice</ul><li>Build</ol>",
        "<blockquote><p>We never doubted that the boats would return.</p><p>Never.</blockquote>",
        "<figure><img src=/wall.jpg alt=Wall><figcaption>The wall in June</figcaption></figure>",
        "<p><img src=/plan.png alt=Plan></p>",
        "<p>The force on the wall, which grows with the height of the waves, is given by "
        '<script type="math/tex">F=ma</script> in every case.</p>',
        "<p>The mayor opened it <span hidden>secretly </span>on a wet morning in early June.</p>",
    ],
)
def test_what_stands_in_the_article_is_written_as_in_the_page(part):
    whole = f"{prose(1)}{part}{prose(2)}"
    assert streamdown.convert(whole) in extract(page(part)).markdown


def test_footnotes_follow_their_references():
    cited = prose(4).replace("</p>", "<sup><a href=#fn1>1</a></sup></p>")
    notes = "<aside><ol><li id=fn1><a href=//example.org>Survey, 1990</a></ol></aside>"
    assert "Survey, 1990" in extract(page(cited, notes)).markdown
    assert "Survey, 1990" not in extract(page(prose(4), notes)).markdown


def test_a_pull_quote_is_not_said_twice():
    quote = f"<div class=pull><blockquote>{prose(1)}</blockquote></div>"
    assert extract(page(prose(4) + quote)).text.count("part 1") == 1


def test_a_second_copy_of_the_article_is_dropped():
    body = "".join(map(prose, range(12)))
    assert extract(f"<div>{body}</div><div>{body}</div>").markdown == streamdown.convert(body)


def test_a_refrain_is_not_a_copy():
    html = "".join(f"<section><h2>Verse {n}</h2>{prose(0)}</section>" for n in range(20))
    assert extract(html).markdown == streamdown.convert(html)


def test_comments_are_left_out_unless_asked_for():
    said = "I grew up there, and I think that the old wall was much nicer than this one, reader {}."
    items = "".join(f"<li class=comment><p>{said.format(n)}</p><a href=#r>Reply</a>" for n in "123")
    html = page(after=f"<section id=comments><h2>3 comments</h2><ol>{items}</ol></section>")
    assert "grew up" not in extract(html).text
    with_comments = extract(html, comments=True).text
    assert with_comments.count("grew up") == 3
    assert "Reply" not in with_comments


def test_every_post_of_a_forum_is_kept():
    posts = "".join(
        f"<article class='message message--post' id=post-{n}><div class=message-user>"
        f"<a class=username href=/members/{n}>user{n}</a></div>"
        f"<div class=message-body><div class=bbWrapper>{SENTENCES[n]}</div></div></article>"
        for n in range(6)
    )
    text = extract(
        f"<nav><ul>{MENU}</ul></nav><h1>Harbour</h1><div class=thread>{posts}</div>"
    ).text
    assert all(sentence in text for sentence in SENTENCES)


def test_favor_moves_the_threshold():
    extras = "".join(
        f"<div class={name}><h3>{name}</h3><p>{SENTENCES[n]} It is {name}.</p></div>"
        for n, name in enumerate(["note", "summary", "promo", "author", "box", "update"])
    )
    html = page(extras, extras.replace("It is", "This was"))
    least, usual, most = (
        set(extract(html, favor=favor).text.splitlines())
        for favor in ("precision", "balanced", "recall")
    )
    assert least <= usual <= most
    assert least != most


@pytest.mark.parametrize(
    "sentence",
    [
        "港口在暴风雨之后得到了重建，渔船在春天又回来了。大部分石料取自关闭多年的旧采石场。",
        "Гавань восстановили после шторма, и весной лодки вернулись. Камень брали из карьера.",
        "ท่าเรือถูกสร้างขึ้นใหม่หลังพายุ และเรือก็กลับมาในฤดูใบไม้ผลิ หินส่วนใหญ่มาจากเหมืองเก่า",
    ],
)
def test_any_language_will_do(sentence):
    body = "".join(f"<p>{n} {sentence * 2}</p>" for n in range(4))
    links = "".join(f"<li><a href=/{n}>{sentence[n : n + 6]}</a>" for n in range(12))
    html = f"<div><ul>{links}</ul></div><div>{body}</div><div><ul>{links}</ul></div>"
    assert extract(html).text == streamdown.convert(body, output="text")


@pytest.mark.parametrize(
    "name", ["sidebar", "comments", "footer", "related-posts", "cookie-banner"]
)
def test_a_name_alone_deletes_nothing(name):
    body = "".join(map(prose, range(4)))
    assert extract(f"<div class={name}>{body}</div>").markdown == streamdown.convert(body)


@pytest.mark.parametrize("html", ["Hi", "<nav><a href=/>Hi</a></nav>", "<footer><button>Hi"])
def test_visible_text_never_gives_an_empty_article(html):
    assert extract(html).text == "Hi\n"


@pytest.mark.parametrize("html", ["", "<p> </p>", "<script>let x</script>"])
def test_a_page_without_text_gives_an_empty_article(html):
    assert extract(html).markdown == "\n"


@pytest.mark.parametrize("opening", ["div hidden", "div style='display:none'", "dialog"])
def test_a_hidden_article_is_shown_only_with_keep_hidden(opening):
    body = "".join(map(prose, range(4)))
    assert "part 3" not in extract(f"<nav><ul>{MENU}</ul></nav><{opening}>{body}").text
    assert (
        "part 3" in extract(f"<nav><ul>{MENU}</ul></nav><{opening}>{body}", keep_hidden=True).text
    )


def test_a_scrap_of_hidden_text_stays_out_of_a_visible_article():
    filing = Path(__file__).parent.parent / "samples" / "filing.html"
    assert extract(filing).markdown.startswith("**EXAMPLE FERRIES, INC.**")


def test_markdown_options_and_the_base_apply():
    linked = prose(4).replace("May", "<a href=may><i>May</i></a>")
    html = page(linked, head="<base href=https://example.org/news/>")
    markdown = extract(html, emphasis="_", heading_style="setext").markdown
    assert "[_May_](https://example.org/news/may)" in markdown
    assert markdown.startswith("Harbour news\n===")


def test_front_matter_opens_the_markdown_but_not_the_text():
    article = extract(page(), front_matter=True)
    assert article.markdown.startswith('---\ntitle: "Harbour news"\n')
    assert article.markdown.endswith(extract(page()).markdown)
    assert article.text == extract(page()).text


def test_sections_cut_the_article():
    article = extract(page("<h2>Later</h2>"))
    sections = list(article.sections(max_chars=400))
    assert sections[-1].headings == ("Harbour news", "Later")
    assert all(len(each.markdown) <= 400 and "Shop" not in each.markdown for each in sections)
    with pytest.raises(streamdown.ConfigError, match="max_chars"):
        article.sections(max_chars=0)


def test_the_error_of_a_hook_passes_through():
    def refuse(url):
        raise KeyError(url)

    with pytest.raises(KeyError, match="plan"):
        _ = extract(page("<p><img src=/plan.png></p>"), rewrite_url=refuse).markdown


@pytest.mark.parametrize(
    ("html", "verdict"),
    [
        (page(), True),
        (f"<div>{SENTENCES[0] * 4}<br>{SENTENCES[1] * 4}</div>", True),
        (f"<div>{SENTENCES[0] * 8}</div>", False),
        (f"<article><div>{SENTENCES[0] * 8}</div></article>", True),
        (f"<p>{'港口在暴风雨之后得到了重建。' * 8}</p>" * 2, True),
        (f"<p><script>{SENTENCES[0] * 8}</script></p>", False),
        (f"<p hidden>{SENTENCES[0] * 8}</p>", False),
        (f"<p class=sidebar>{SENTENCES[0] * 8}</p>", False),
        (f"<ul><li><p>{SENTENCES[0] * 8}</ul>", False),
        (f"<p>{' ' * 1000}short{' ' * 1000}</p>", False),
        (f"<p>{SENTENCES[0]}</p>" * 50, False),
    ],
)
def test_readerable(html, verdict):
    assert is_readerable(html) is verdict
    assert is_readerable(iter(html)) is verdict


def test_readerable_stops_reading_once_it_knows():
    chunks = iter(["<p>", *[SENTENCES[0]] * 10_000])
    assert is_readerable(chunks)
    assert len(list(chunks)) > 9_000


def test_the_explanation_shows_every_block_as_text():
    attack = "&lt;script&gt;alert(1)&lt;/script&gt;"
    html = page(prose(4).replace("May", attack)).replace("Harbour news", attack)
    report = "".join(explain(extract(html)))
    assert "<script" not in report
    rows = report.split("<tr ")[1:]
    assert [row.startswith('class="kept"') for row in rows] == [False] * 5 + [True] * 6 + [False]
    assert attack in rows[8]


def test_the_article_as_html():
    body = "".join(map(prose, range(4)))
    assert extract(page()).html == streamdown.convert(f"<h1>Harbour news</h1>{body}", output="html")


def test_an_empty_shell_earns_little_confidence():
    article, shell = extract(page()), extract("<div id=root>Loading</div>")
    assert article.page_type == "article"
    assert shell.confidence < 0.5 < article.confidence


def test_a_row_written_over_the_last_is_as_if_written_afresh():
    with extract(Path(__file__).parent.parent / "samples/article.html") as article:
        body = next(iter(article._verdicts())).body
    parts = model.unpack((files("streamdown.article") / model.WEIGHTS).read_bytes())
    second = network.Network(parts[5])
    types = Lexicon(*parts[1:4]).type_scores(body.page)
    facts = body.layout, types, survey.Opinion(body.layout, body.scores)
    row, scorer = network.Row(), network.Scorer(second)
    assert len(body.scores) > 10
    for i in range(len(body.scores)):
        fresh = network.Row()
        features.FullRows(fresh, *facts).put(i)
        features.FullRows(row, *facts).put(i)
        assert row.as_bytes() == fresh.as_bytes()
        assert scorer.score(row) == second.score(fresh)


def test_a_base_inside_dropped_furniture_still_counts():
    html = page("<p>See <a href=wall>the wall</a>, which was rebuilt after the storm.</p>")
    html = html.replace("<ul>", "<ul><li>Sites<base href=https://example.org/news/>")
    assert "(https://example.org/news/wall)" in extract(html).markdown


def test_weights_for_other_features_are_refused():
    parts = model.unpack((files("streamdown.article") / model.WEIGHTS).read_bytes())
    assert parts[0] == model.fingerprint()
    with pytest.raises(ValueError, match="other features"):
        model.Model([b"else", *parts[1:]])
