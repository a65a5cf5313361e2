import gzip
import json
import pickle
import re

import attrs
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from streamdown import Converter, Metadata, convert
from streamdown.metadata import evidence
from streamdown.metadata.front_matter import front_matter


def report(*chunks, **options):
    converter = Converter(metadata=True, **options)
    for chunk in chunks:
        converter.feed(chunk)
    converter.close()
    return converter.report


def read(html, **options):
    found = report(html, **options).metadata
    assert report(*html, **options).metadata == found
    return found


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def script(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return f'<script type="application/ld+json">{text}</script>'


def authored(author):
    return script({"@type": "Article", "author": author})


BYLINE = "<h1>T</h1><p class=author>Ann Lee"


def test_every_field():
    article = {"@type": "NewsArticle", "author": {"@id": "#a"}, "dateModified": "2024-05-02"}
    graph = {"@graph": [article, {"@id": "#a", "@type": "Person", "name": "Ann O&#39;Neil"}]}
    html = (
        "<html lang=en_GB dir=RTL><title>Boats return | The Quay</title><base href=/news/>"
        '<link rel=canonical href=boats><meta property="og:site_name" content="The Quay">'
        '<meta property="og:image" content="/b.png">'
        f"{meta('article:published_time', '2024-05-01T08:30:00.5Z')}"
        f"{meta('Description', ' After  the storm ')}{meta('keywords', 'a, b,,a')}{script(graph)}"
    )
    found = read(html, base_url="https://quay.test/x")
    assert found == Metadata(
        title="Boats return",
        author="Ann O'Neil",
        published="2024-05-01T08:30:00+00:00",
        modified="2024-05-02",
        description="After the storm",
        site_name="The Quay",
        language="en-GB",
        direction="rtl",
        canonical_url="https://quay.test/news/boats",
        image="https://quay.test/b.png",
        keywords=("a", "b"),
        open_graph={
            "og:site_name": "The Quay",
            "og:image": "/b.png",
            "article:published_time": "2024-05-01T08:30:00.5Z",
        },
        json_ld=(graph,),
    )
    assert pickle.loads(pickle.dumps(found)) == found
    assert json.loads(json.dumps(attrs.asdict(found)))["json_ld"] == [graph]


def test_a_page_may_say_nothing():
    assert read("<p>a<svg><title>icon</title></svg>") == Metadata()


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Boats are back - Quay</title>", "Boats are back"),
        (meta("og:site_name", "Quay") + "<title>Quay » Boats</title>", "Boats"),
        (meta("og:title", "Boats - a history"), "Boats - a history"),
        ("<title>Boats are back</title><h1>Quay</h1><h1>The boats are back", "The boats are back"),
        ("<title>Boats are back</title><h1>Welcome</h1>", "Boats are back"),
        ("<title>Boats</title><h1><div>News</div><div>Boats</div></h1>", "Boats"),
        ("<title>渔船归来_新闻网</title><h1>渔船归来</h1>", "渔船归来"),
        ("<title>渔船归来-港湾新闻</title><div>渔船归来</div>", "渔船归来"),
        ("<title>Old » We go to sea again</title><p> We go to sea again ", "We go to sea again"),
        ("<title>Boats are back</title><h1><i>Port</i>Boats are back</h1>", "Boats are back"),
        ("<h1><ruby>船<rt>ふね</rt></ruby>が帰る<button>Copy</button></h1>", "船が帰る"),
        ("<h1>Boats return <time>May 7, 2024</time></h1>", "Boats return"),
        ("<h1><span>07.05.2024</span>Boats return</h1>", "Boats return"),
        ("<title>Boats return - 7 May 2024 - Quay</title>", "Boats return"),
        (meta("og:title", "Boats return (Tue, 2024-05-07 10:00)"), "Boats return"),
        ("<h1>Minutes of <time>7 May 2024</time></h1>", "Minutes of 7 May 2024"),
        ("<h1>7 May 2024</h1>", "7 May 2024"),
        ("<h1>Bo<b>ats</b> <i>are</i><br>back<a href=#x>#</a></h1>", "Boats are back"),
    ],
)
def test_title(html, title):
    assert read(html).title == title


@pytest.mark.parametrize(
    ("html", "author"),
    [
        (script({"@type": "Article", "author": [{"name": "A Lee"}, "B Ray"]}), "A Lee, B Ray"),
        (meta("citation_author", "Lee, A") + meta("citation_author", "Ray, B"), "Lee, A; Ray, B"),
        (meta("author", "Von Lee"), "Von Lee"),
        (meta("article:author", "https://a.test/lee"), None),
        (meta("author", "alee2") + "<h1>T</h1><p>By Ann Lee on May 1, 2024", "Ann Lee"),
        ("<h1>T</h1><p>By <a>Ann Lee</a> and <a>Bo Ray</a>", "Ann Lee and Bo Ray"),
        ("<h1>T</h1><p itemprop=author><span itemprop=name>Ann Lee</span> editor", "Ann Lee"),
        ("<h1>T</h1><a href=/author/lee>Ann Lee</a>", "Ann Lee"),
        ("<h1>T</h1><p>Ann Lee · May 1, 2024", "Ann Lee"),
        (authored({"givenName": "Ann", "familyName": ["Lee"]}), "Ann Lee"),
        (authored({"givenName": "太郎", "familyName": "山田"}), "山田太郎"),
        (authored({"@type": "Organization", "name": "Blue Gull"}) + BYLINE, "Ann Lee"),
        (meta("author", "Quay News Feed") + BYLINE, "Ann Lee"),
        (meta("author", "Quay News Feed") + "<h1>T</h1>", "Quay News Feed"),
        (meta("author", "Blue Gull") + "<h1>T</h1>By Ann Lee", "Ann Lee"),
        (meta("author", "Ann B. Lee") + "<h1>T</h1>By Ann Lee", "Ann B. Lee"),
        (meta("author", "Quay Team") + "<h1>T</h1>By Quay Team<p class=author>Bo Ray", "Quay Team"),
        (meta("author", "Ann Lee") + "<h1>T</h1>By Ann Lee & Bo Ray", "Ann Lee & Bo Ray"),
        (meta("author", "Ann Lee") + "<h1>T</h1>By Ann Lee, Port Said", "Ann Lee"),
        (meta("author", "Ann Lee") + "<h1>T</h1>By <a>Ann Lee</a>, <a>Bo Ray", "Ann Lee, Bo Ray"),
        ("<h1>T</h1><a href=/author/a>Ann Lee</a> y <a>Bo Ray</a>", "Ann Lee y Bo Ray"),
        ("<h1>T</h1>By <a>Ann Lee</a>, <i>Port Reporter</i>", "Ann Lee"),
        (authored("Harbour Desk") + meta("author", "Bo Ray") + "<h1>T</h1>", "Harbour Desk"),
        ("<h1>T</h1><p class='author position-relative'>Ann Lee", "Ann Lee"),
        ("<h1>T</h1><img class=author-photo><p>Ann Lee", "Ann Lee"),
        ("<h1>T</h1><p>1 May 2024 \n by <a>alee</a>", "alee"),
        ("<h1>T</h1><dl><dt>Author:<dd>Ann Lee &lt;ann@quay.test>", "Ann Lee"),
        ("<p itemprop=author>alee<h1>T</h1><a href=/u/bo>bray</a><p>alee", "alee"),
        ("<h1>T</h1><p class=author>alee<p class=author>Bo Ray", "alee"),
        ("<h1>T</h1><p>作者：<a>林小舟</a> 来源：海湾日报", "林小舟"),
        ("<h1>T</h1><p>本报记者 林小舟 王海 报道", "林小舟 王海"),
        ("<h1>T</h1><p>记者昨日从市港务局获悉", None),
        ("<h1>T</h1><p>取材・文＝山田 太郎", "山田 太郎"),
        ("<h1>T</h1><p>김민수 기자", "김민수"),
        (f"<h1>T</h1><p>{'Text. ' * 200}<p>Autor: <b>Ann Lee</b>", "Ann Lee"),
        ("<h1>T</h1><p>By the time we came, it was gone.", None),
        ("<h1>T</h1><p class=comment-author>Bo Ray", None),
    ],
)
def test_author(html, author):
    assert read(html).author == author


@pytest.mark.parametrize(
    ("language", "written", "published"),
    [
        ("en", "Sept. 3rd, 2021", "2021-09-03"),
        ("en", "Fri, 03 Sep 2021 10:00:00 GMT", "2021-09-03"),
        ("de", "3. März 2021", "2021-03-03"),
        ("es", "3 de agosto de 2021", "2021-08-03"),
        ("ja", "2021年9月3日", "2021-09-03"),
        ("tr", "3 MAYIS 2021", "2021-05-03"),
        ("el", "3 Μαρτίου 2021", "2021-03-03"),
        ("fi", "3. toukokuuta 2021", "2021-05-03"),
        ("hu", "2021. május 3.", "2021-05-03"),
        ("vi", "ngày 3 tháng 5 năm 2021", "2021-05-03"),
        ("he", "3 במאי 2021", "2021-05-03"),
        ("hi", "3 मई 2021", "2021-05-03"),
        ("ar", "٣ تشرين الأول ٢٠٢١", "2021-10-03"),
        ("th", "3 พ.ค. 2564", "2021-05-03"),
        ("fa", "۱۳ اردیبهشت ۱۴۰۰", "2021-05-03"),
        ("pl", "3 listopada 2021", "2021-11-03"),
        ("hr", "3. listopada 2021.", "2021-10-03"),
        ("en", "3 травня 2021", "2021-05-03"),
        ("de", "03.05.21", "2021-05-03"),
        ("en", "Surface Pro 9 2022", None),
        ("en-US", "3/9/2021", "2021-03-09"),
        ("en-GB", "3/9/2021", "2021-09-03"),
        ("en", "2021-09-03 10:00+0200", "2021-09-03T10:00:00+02:00"),
        ("en", "2021-02-30", None),
        ("en", "0001-01-01T00:00:00", None),
    ],
)
def test_dates_become_iso_8601(language, written, published):
    assert read(f"<html lang={language}>{meta('date', written)}").published == published


@pytest.mark.parametrize(
    ("body", "direction"),
    [
        ("<p>Menu and more<div dir=RTL><h1>T</h1></div>", "rtl"),
        ("<h1>T</h1><div dir=rtl>Most of the text</div>", "rtl"),
        ("<h1>T</h1>Most of the text<div dir=rtl>quote</div>", "ltr"),
    ],
)
def test_the_wrapper_of_the_article_gives_its_direction(body, direction):
    assert read("<html dir=ltr>" + body).direction == direction


def test_a_footer_may_give_the_date():
    found = read(f"<h1>T</h1><p>{'Text. ' * 200}<p>© Ann Lee.\n Last updated on Oct 01, 2021.")
    assert found.modified == "2021-10-01"


def test_a_byline_tells_publication_from_change():
    found = read("<h1>T</h1><p>Updated <time datetime=2024-06-01>today</time><p>1 May 2024")
    assert (found.published, found.modified) == ("2024-05-01", "2024-06-01")


@pytest.mark.parametrize(
    "url", ["javascript:a()", " JAVA&#9;SCRIPT:a()", "data:,a", "http://[a", "http://[:: 1]/"]
)
def test_only_web_addresses_are_given(url):
    found = read(f'<link rel=canonical href="{url}">{meta("og:image", url)}')
    assert (found.canonical_url, found.image) == (None, None)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('{"a": ', "invalid-json-ld"),
        ("9" * 5000, "invalid-json-ld"),
        ("[" * 100_000, "json-ld-too-deep"),
        ('"' + "a" * 10_000_000 + '"', "json-ld-too-large"),
        ("[" + "0," * 300_000 + "0]", "json-ld-too-large"),
    ],
    ids=["broken", "number", "deep", "long", "many"],
)
def test_bad_json_ld_is_a_problem_and_the_rest_is_read(content, kind):
    result = report(script(content) + script({"a": 1}))
    assert [problem.kind for problem in result.problems] == [kind]
    assert result.metadata.json_ld == ({"a": 1},)


def test_common_flaws_of_json_ld_are_mended():
    found = read(script('//<![CDATA[\n{"a": "b\nc\\ud800\\"[", "d": [NaN, 1e999]};\n//]]>'))
    assert found.json_ld == ({"a": 'b\nc?"[', "d": [None, None]},)


def test_json_ld_of_any_shape_is_survived():
    odd = [1, {"@type": [None, "Article"], "@id": [], "author": [{"@id": {}}, [], {"name": []}]}]
    assert read(script(odd)).author is None


def test_a_text_that_many_nodes_refer_to_is_read_once(monkeypatch):
    references = []
    monkeypatch.setattr(evidence, "unescape", lambda text: references.append(text) or " ")
    nodes = [{"@id": "a", "@type": "Person", "name": "&#32;"}]
    nodes += [{"@type": "Article", "author": [{"@id": "a"}] * 50}] * 50
    assert report(script(nodes)).metadata.author is None
    assert references == ["&#32;"]


def test_no_field_holds_a_control_character():
    text = "a\x1b[2J\x9b\x07b"
    found = read(meta("og:title", text) + meta(f"og:{text}", text) + f"<h1>T</h1>By A{text} Lee")
    assert (found.title, found.author) == ("a[2Jb", "Aa[2Jb Lee")
    assert found.open_graph == {"og:title": "a[2Jb", "og:a[2jb": "a[2Jb"}


def test_a_hidden_element_still_speaks_to_machines():
    found = read(
        "<h1 hidden>Menu</h1><h1>T</h1><div hidden><time datetime=2024-05-01>then</time>"
        "<p itemprop=author><meta itemprop=name content='Ann Lee'></div>"
    )
    assert (found.title, found.author, found.published) == ("T", "Ann Lee", "2024-05-01")
    assert read("<h1>T</h1><p hidden itemprop=author>Ann <b>Lee</b>").author == "Ann Lee"
    assert read("<h1>T</h1><p hidden class=byline>By Ann Lee").author is None


def test_what_is_kept_does_not_grow_with_the_page():
    unit = "<meta property=og:{0} content=a><h1 class=author>a</h1><time>{0}</time>"
    small, large = (report("".join(map(unit.format, range(n)))).metadata for n in (5000, 20_000))
    assert small == large


@given(st.text(st.characters()))
@example('a: b\n---\n"\\ \x85\u2028\ufeff\x7f # <b>')
@example("null")
def test_front_matter_reads_back_exactly(text):
    lines = front_matter(Metadata(title=text, published="2024-05-01", keywords=(text,))).split("\n")
    assert (lines[0], lines[-3:]) == ("---", ["---", "", ""])
    expected = {"title": text, "published": "2024-05-01", "keywords": [text]}
    assert yaml.safe_load("\n".join(lines[1:-3]).encode()) == expected


def test_front_matter_of_a_stream_has_what_the_head_declares():
    html = f"<title>Boats</title><body>{meta('author', 'Ann Lee')}<h1>Boats back</h1>"
    expected = '---\ntitle: "Boats"\n---\n\n# Boats back\n'
    assert convert(html, front_matter=True) == convert(list(html), front_matter=True) == expected


def test_accuracy_on_wcxb_is_as_documented(corpora):
    def key(field, text):
        return text[:10] if field == "date" else re.findall(r"\w+", text.casefold())

    right = {"title": [], "author": [], "date": []}
    lines = gzip.decompress((corpora / "wcxb/truth.jsonl.gz").read_bytes()).splitlines()
    for truth in map(json.loads, lines[::3]):
        html = gzip.decompress((corpora / f"wcxb/html/{truth['id']}.html.gz").read_bytes())
        found = report(html, encoding="utf-8", errors="replace").metadata
        for field, value in zip(right, (found.title, found.author, found.published), strict=True):
            if truth.get(field) and isinstance(truth[field], str):
                right[field].append(key(field, value or "") == key(field, truth[field]))
    for field, documented in {"title": 0.813, "author": 0.812, "date": 0.854}.items():
        assert round(sum(right[field]) / len(right[field]), 3) >= documented, field


@pytest.mark.parametrize("indent", range(8))
def test_a_telling_word_is_found_wherever_it_begins(indent):
    padding = "x" * indent
    shown = f"<h1>T</h1><p class={padding}ByLine>Ada Quay</p><p class={padding}date>3 May 2020</p>"
    assert (read(shown).author, read(shown).published) == ("Ada Quay", "2020-05-03")
    far = f"<h1>T</h1><p>{'Filler. ' * 200}{padding}. Written by Ada Quay</p>"
    assert read(far).author == "Ada Quay"
