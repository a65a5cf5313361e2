"""Addresses resolve as in a browser, for links and for metadata alike."""

from itertools import product
from urllib.parse import unquote

import ada_url
import pytest

from streamdown import convert, extract
from streamdown.flow.urls import Base

BASES = [
    "https://a.test",
    "https://a.test/b/c?q#f",
    "http://a.test/web/1/https://e.test/d/",
    "https://a.test/b/../c\\d/e",
    "file:///saved/page.html",
    "s3://bucket/b/c",
]
PARTS = [
    "",
    "/",
    "\\",
    ".",
    "../",
    "%2e%2E/",
    "x",
    "é/",
    "?a/../b",
    "#c\\d",
    "1:2",
    "https:",
    "//h/",
]


@pytest.mark.parametrize("base", BASES)
def test_a_browser_reads_the_result_as_it_reads_the_link(base):
    for url in map("".join, product(PARTS, repeat=3)):
        try:
            expected = ada_url.join_url(base, url)
        except ValueError:
            continue
        joined = Base(base.encode()).join(url.encode()).decode()
        assert unquote(ada_url.normalize_url(joined)) == unquote(expected), url


@pytest.mark.parametrize("base", ["../", "a/b", "/a/", "../../x/y?z", "./"])
def test_a_relative_base_leads_to_the_same_place_from_anywhere(base):
    page = "https://a.test/1/2/3/4/5/6"
    for url in map("".join, product(PARTS[:-2], repeat=3)):
        if not url.replace("\\", "/").startswith("//"):
            joined = Base(base.encode()).join(url.encode()).decode()
            expected = ada_url.join_url(ada_url.join_url(page, base), url)
            assert ada_url.join_url(page, joined) == expected, url


@pytest.mark.parametrize(
    ("base", "href", "target"),
    [
        ("https://a.test/b/c", "web/https://e.test/p", "https://a.test/b/web/https://e.test/p"),
        ("https://a.test/b/c", "img\\a.png", "https://a.test/b/img/a.png"),
        ("https://a.test/b/c", "2031-01-01T10:00.html", "https://a.test/b/2031-01-01T10:00.html"),
        ("https://bücher.test/é/c", "../ü", "https://bücher.test/ü"),
        ("s3://bucket/b/c", "d", "s3://bucket/b/d"),
        ("about:blank", "d", "d"),
        (None, "img\\a.png", "img/a.png"),
    ],
)
def test_links_and_metadata_agree(base, href, target):
    html = f'<link rel=image_src href="{href}"><a href="{href}">x</a>'
    assert convert(html, base_url=base) == f"[x]({target})\n"
    assert extract(html, base_url=base).metadata.image == target


def test_a_relative_base_keeps_its_dots():
    assert convert('<base href="../"><a href="a.html">x</a>') == "[x](../a.html)\n"


def test_dropping_dots_makes_no_scheme():
    assert convert('<base href=./><a href="a/../tel:1">x</a>') == "[x](./tel:1)\n"
