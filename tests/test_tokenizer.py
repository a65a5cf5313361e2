"""Tags, attributes and text as the HTML standard reads them, however the input is cut."""

import json
import random
import re

import pytest

from streamdown.base.meter import Bounds, Meter
from streamdown.errors import LimitError
from streamdown.html import tags
from streamdown.limits import Limits
from streamdown.parse import rawtext
from streamdown.parse.sink import TokenSink
from streamdown.parse.tokenizer import Tokenizer

BOUNDS = Bounds(Limits())
RAW_TAGS = {tags.SCRIPT, tags.STYLE, tags.TITLE, tags.TEXTAREA, tags.PLAINTEXT}
STATES = {
    "Data state": None,
    "RCDATA state": rawtext.RCDATA,
    "RAWTEXT state": rawtext.RAWTEXT,
    "PLAINTEXT state": rawtext.PLAINTEXT,
    "Script data state": rawtext.SCRIPT_DATA,
    "CDATA section state": rawtext.CDATA_SECTION,
}


def short(value):
    return ascii(value)[:40]


def add_text(tokens, text):
    if tokens and isinstance(tokens[-1], str):
        tokens[-1] += text
    elif text:
        tokens.append(text)


class Tokens(TokenSink):
    """Text as a `str`, a start tag as `(name, attributes)`, an end tag as `("/name",)`."""

    def __init__(self, bare):
        # The html5lib tests have no tree builder to switch states.
        self.bare = bare
        self.tokens = []

    def start_tag(self, element):
        name = element.name.decode() + "/" * element.self_closing
        self.tokens.append((name, element.all_attributes()))
        return element.tag if element.tag in RAW_TAGS and not self.bare else 0

    def end_tag(self, element):
        self.tokens.append(("/" + element.name.decode(),))

    def text(self, data, start, end):
        assert start < end
        add_text(self.tokens, data[start:end].decode())

    def allows_cdata(self):
        return not self.bare


def run(pieces, state=None, last_start_tag="", bare=False, bounds=BOUNDS):
    sink, meter = Tokens(bare), Meter(bounds)
    tokenizer = Tokenizer(sink, meter)
    if state is not None:
        tokenizer.begin_raw_text(state, last_start_tag.encode())
    try:
        for piece in pieces:
            tokenizer.feed(piece.encode())
        tokenizer.close()
    except LimitError as error:
        return sink.tokens, str(error)
    return sink.tokens, meter.problems


def tokenize(html, **options):
    """Tokens and problems, the same whole, character by character, and cut once anywhere."""
    whole = run([html], **options)
    assert run(html, **options) == whole, html
    for cut in range(1, len(html)):
        assert run([html[:cut], html[cut:]], **options) == whole, (html, cut)
    return whole


@pytest.mark.parametrize(
    ("html", "tokens"),
    [
        ("<P Class=a ID='b' class=c>x</P y>", [("p", {"class": "a", "id": "b"}), "x", ("/p",)]),
        ("<br/><a b=c/><a/ b>", [("br/", {}), ("a", {"b": "c/"}), ("a", {"b": ""})]),
        ('<a b = "x>y"c =d =>', [("a", {"b": "x>y", "c": "d", "=": ""})]),
        ("<my-Élement\0 a\0=\0>", [("my-Élement\ufffd", {"a\ufffd": "\ufffd"})]),
        ("a < b <3 <", ["a < b <3 <"]),
        ("a</>b</ c>d</", ["abd</"]),
        ("a\r\nb\rc\r", ["a\nb\nc\n"]),
        ("<a b='\r\n\r'>", [("a", {"b": "\n\n"})]),
        ("a\0b", ["ab"]),
        ("&amp;&ampx&notin;&notit;&nope;&", ["&&x∉¬it;&nope;&"]),
        ("&#65;&#x41&#128;&#0;&#xD800;&#;&#x", ["AA€\ufffd\ufffd&#;&#x"]),
        ("&#" + "0" * 50 + "65;&#x" + "f" * 50, ["A\ufffd"]),
        ("<a b='?x&copy=1&copyz&copy;&copy'>", [("a", {"b": "?x&copy=1&copyz©©"})]),
        ("a<!-->b<!--->c<!-- > -- --!>d<!--!>-->e<!-- f", ["abcde"]),
        ("<!DOCTYPE html><?php x ?>a<!x>b", ["ab"]),
        ("<![CDATA[<a>&amp;]]]>b", ["<a>&amp;]b"]),
        ("<title><b>&lt;\0</titlex></TITLE >", [("title", {}), "<b><\ufffd</titlex>", ("/title",)]),
        ("<style>&lt;</style", [("style", {}), "&lt;</style"]),
        (
            "<script><!--<script></script>--></script>",
            [("script", {}), "<!--<script></script>-->", ("/script",)],
        ),
        ("<plaintext></plaintext>\r\n", [("plaintext", {}), "</plaintext>\n"]),
        ("a<p b=c", ["a"]),
        ("<img src=a.png alt='cut", [("img", {"src": "a.png"})]),
    ],
    ids=short,
)
def test_tokens(html, tokens):
    assert tokenize(html)[0] == tokens


@pytest.mark.parametrize(
    ("html", "problem"),
    [
        ("é&amp;\r\n\0", ("null-character", 9, "")),
        ("<p>é<a b='", ("eof-in-tag", 5, "a")),
        ("<p>é<a b='" + "x" * 1100, ("eof-in-tag", 5, "a")),
        ("<!-- a --", ("eof-in-comment", 9, "")),
        ("&#" + "0" * 50 + "65\0", ("null-character", 54, "")),
    ],
    ids=short,
)
def test_problems_have_offsets(html, problem):
    assert tokenize(html)[1] == [problem]


@pytest.mark.parametrize(
    ("tail", "attributes"),
    [
        (""" b = ">'" c='>"'d=e"f g""", {"b": ">'", "c": '>"', "d": 'e"f', "g": ""}),
        (' ="b /="c', {'="b': "", '="c': ""}),
        (" b=c='d e=", {"b": "c='d", "e": ""}),
    ],
    ids=short,
)
def test_a_long_tag_ends_where_a_short_one_does(tail, attributes):
    value = "é" * 520
    tokens, _ = tokenize(f"x<a long='{value}'{tail}>y\">'>")
    assert tokens == ["x", ("a", {"long": value, **attributes}), "y\">'>"]


def test_a_tag_over_the_memory_limit_fails_alike_at_every_cut():
    bounds = Bounds(Limits(max_memory=1050))
    tokens, message = tokenize(f"x<a b='{'c' * 1100}'>y", bounds=bounds)
    assert tokens == ["x"]
    assert "max_memory" in message


def test_what_counts_as_held_does_not_depend_on_cuts():
    def held(*pieces):
        tokenizer = Tokenizer(Tokens(False), Meter(BOUNDS))
        for piece in pieces:
            tokenizer.feed(piece)
        return tokenizer.unfinished()

    assert held(b"&#" + b"0" * 50) == held(b"&#" + b"0" * 40, b"0" * 10)
    assert held(b"<a" + b" " * 2000) == held(b"<a", b" " * 1500, b" " * 500) == 2002


def test_cuts_do_not_matter_in_soup():
    rng = random.Random(0)
    parts = [
        *"<>/=\"' \r\n\0&;#x-!?]é",
        *("<a", "</a", "<img src=", " b=", "<!--", "-->", "--!>", "<![CDATA[", "]]>", "<!doctype"),
        *("<script>", "</script", "<title>", "</title", "&amp", "&not", "&#", "0" * 40, "n" * 1030),
    ]
    for _ in range(3000):
        html = "".join(rng.choices(parts, k=rng.randrange(1, 25)))
        # Cuts beside markup are the ones that could matter.
        places = [match.end() for match in re.finditer("(?s)n{500}|[^n]", html)]
        cuts = sorted(rng.sample(places, rng.randint(1, len(places))))
        pieces = [html[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        assert run(pieces) == run([html]), pieces


def unescape(value):
    return json.loads(json.dumps(value).replace("\\\\u", "\\u"))


def expected_tokens(output):
    """An html5lib test's output, less what gives no token here: comments, doctypes and NULs."""
    tokens = []
    for kind, name, *rest in output:
        if kind == "Character":
            add_text(tokens, name.replace("\0", ""))
        elif kind == "StartTag":
            tokens.append((name + "/" * (rest[1:] == [True]), rest[0]))
        elif kind == "EndTag":
            tokens.append(("/" + name,))
    return tokens


@pytest.mark.parametrize(
    "name",
    [
        *("contentModelFlags", "domjs", "entities", "escapeFlag", "namedEntities"),
        *("numericEntities", "pendingSpecChanges", "test1", "test2", "test3", "test4"),
        "unicodeChars",
    ],
)
def test_html5lib(corpora, name):
    """Left out: xmlViolation, which is not HTML, and lone surrogates, which decoding refuses."""
    cases = json.loads((corpora / "html5lib" / "tokenizer" / f"{name}.test").read_bytes())["tests"]
    assert cases
    for case in cases:
        html, output = case["input"], case["output"]
        if case.get("doubleEscaped"):
            html, output = unescape([html, output])
        for state in case.get("initialStates", ["Data state"]):
            # With no start tag before it, no end tag ends raw text.
            last = case.get("lastStartTag", "none")
            tokens, _ = tokenize(html, state=STATES[state], last_start_tag=last, bare=True)
            assert tokens == expected_tokens(output), (case["description"], state)
