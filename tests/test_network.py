"""Responses of each real HTTP client, from a loopback server."""

import asyncio
import gzip
import http.client
import importlib.util
import sys
import tracemalloc
import urllib.error
import urllib.request
import zlib
from contextlib import contextmanager, suppress
from functools import partial

import aiohttp
import brotli
import httpx
import pytest
import requests
import urllib3
from server import EARLY_HINTS, HEAD, Gate, serving

import streamdown
from streamdown import InvalidInputError, LimitError, Limits, astream, convert, stream

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PAGE = b"<h1>Title</h1>" + b"".join(b"<p>Paragraph %d</p>" % n for n in range(400))
OPENING = b"<meta charset=utf-8><p>First" + b" word" * 300 + b"</p><p>"
PACKERS = {"gzip": gzip.compress, "br": partial(brotli.compress, quality=2), "zstd": zstd.compress}
GZIP = {"Content-Encoding": "gzip"}


def open_with_urllib(url):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url)


@contextmanager
def open_with_urllib3(url):
    with urllib3.PoolManager() as pool, pool.request("GET", url, preload_content=False) as response:
        yield response


@contextmanager
def open_with_requests(url, stream=True):
    with requests.Session() as session:
        session.trust_env = False
        with session.get(url, stream=stream) as response:
            yield response


def open_with_httpx(url):
    return httpx.stream("GET", url, follow_redirects=True, trust_env=False, verify=False)


def read_sync(opener, url, take, options):
    with opener(url) as response:
        for chunk in stream(response, **options):
            take(chunk)


async def read_httpx_async(url, take, options):
    async with (
        httpx.AsyncClient(follow_redirects=True, trust_env=False, verify=False) as client,
        client.stream("GET", url) as response,
    ):
        async for chunk in astream(response, **options):
            take(chunk)


async def read_aiohttp(url, take, options, **settings):
    async with aiohttp.ClientSession(**settings) as session, session.get(url) as response:
        async for chunk in astream(response, **options):
            take(chunk)


OPENERS = {
    "urllib": open_with_urllib,
    "urllib3": open_with_urllib3,
    "requests": open_with_requests,
    "httpx": open_with_httpx,
}
READERS = {name: partial(read_sync, opener) for name, opener in OPENERS.items()} | {
    "httpx-async": read_httpx_async,
    "aiohttp": read_aiohttp,
    "aiohttp-raw": partial(read_aiohttp, auto_decompress=False),
}
CUT_ERRORS = {
    "urllib": http.client.IncompleteRead,
    "urllib3": urllib3.exceptions.ProtocolError,
    "requests": requests.exceptions.ChunkedEncodingError,
    "httpx": httpx.RemoteProtocolError,
    "aiohttp": aiohttp.ClientPayloadError,
}


def fetch(client, url, on_chunk=lambda: None, **options):
    chunks = []
    if job := READERS[client](url, lambda chunk: (chunks.append(chunk), on_chunk()), options):
        asyncio.run(job)
    return "".join(chunks)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture(params=READERS)
def client(request):
    return request.param


@pytest.mark.parametrize("framing", ["length", "chunked", "close"])
def test_a_whole_body(server, client, framing):
    assert fetch(client, server.route("/", PAGE, framing=framing)) == convert(PAGE)


@pytest.mark.parametrize("headers", [{}, GZIP], ids=["plain", "gzip"])
def test_an_empty_body(server, client, headers):
    assert fetch(client, server.route("/", b"", headers=headers)) == "\n"


@pytest.mark.parametrize("framing", ["chunked", "close"])
@pytest.mark.parametrize("compressed", [False, True])
def test_markdown_flows_while_the_server_waits(server, client, framing, compressed):
    first, second = OPENING, b"Last"
    if compressed:
        packer = zlib.compressobj(wbits=31)
        first = packer.compress(first) + packer.flush(zlib.Z_SYNC_FLUSH)
        second = packer.compress(second) + packer.flush()
    gate = Gate(first, second)
    url = server.route("/", gate, framing=framing, headers=GZIP if compressed else {})
    assert fetch(client, url, gate.open) == convert(OPENING + b"Last")
    assert not gate.gave_up


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", partial(zlib.compress, wbits=-15)),
        ("br", brotli.compress),
        ("zstd", zstd.compress),
        ("identity", bytes),
        ("UTF-8", bytes),
    ],
)
def test_content_encoding_is_undone(server, client, coding, pack):
    url = server.route("/", pack(PAGE), headers={"Content-Encoding": coding})
    assert fetch(client, url) == convert(PAGE)


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("X-GZIP", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:])),
        ("gzip", gzip.compress(PAGE) + b"<!-- cached -->"),
        ("deflate, gzip", gzip.compress(zlib.compress(PAGE))),
        ("br", brotli.compress(PAGE)),
        ("zstd", zstd.compress(PAGE[:99]) + zstd.compress(PAGE[99:])),
    ],
    ids=["members", "trailing text", "layers", "brotli", "frames"],
)
@pytest.mark.parametrize("size", [1, 10**6])
def test_compressed_bodies_may_be_cut_anywhere(coding, body, size):
    parts = (body[start : start + size] for start in range(0, len(body), size))
    response = httpx.Response(200, headers={"Content-Encoding": coding}, content=parts)
    assert convert(response) == convert(PAGE)


@pytest.mark.parametrize("coding", ["zstd", "gzip, gzip, gzip", "gzip"])
def test_what_cannot_be_decompressed_is_refused(server, coding):
    url = server.route("/", PAGE, headers={"Content-Encoding": coding})
    with pytest.raises(InvalidInputError) as caught:
        fetch("urllib", url)
    assert caught.value.kind in coding


@pytest.mark.parametrize("framing", ["length", "chunked"])
def test_a_cut_connection_raises_the_error_of_the_client(server, client, framing):
    url = server.route("/", PAGE, framing=framing, cut=True)
    with pytest.raises(CUT_ERRORS[client.partition("-")[0]]):
        fetch(client, url)


# Left to decompress, aiohttp keeps to itself whether the stream ended.
@pytest.mark.parametrize("client", [name for name in READERS if name != "aiohttp"])
@pytest.mark.parametrize("coding", PACKERS)
def test_a_cut_that_only_the_compression_shows(server, client, coding):
    body = PACKERS[coding](PAGE)[:-20]
    url = server.route("/", body, framing="close", headers={"Content-Encoding": coding})
    with pytest.raises(InvalidInputError, match="cut short"):
        fetch(client, url)


def loaded_responses(url):
    with open_with_requests(url, stream=False) as first:
        return [first, urllib3.request("GET", url), httpx.get(url, trust_env=False)]


def test_a_cut_in_a_body_that_the_client_has_inflated(server):
    url = server.route("/", gzip.compress(PAGE)[:-20], framing="close", headers=GZIP)
    for response in loaded_responses(url):
        with pytest.raises(InvalidInputError, match="cut short"):
            convert(response)


@pytest.mark.parametrize("head", [HEAD, HEAD + b"Content-Le", HEAD + b"Content-Length: "])
def test_a_cut_in_the_head(server, client, head):
    with pytest.raises((InvalidInputError, httpx.RemoteProtocolError, aiohttp.ClientError)):
        fetch(client, server.raw("/", head))


def test_a_part_that_nobody_asked_for(server, client):
    url = server.route("/", b"<p>hello", status=206, headers={"Content-Range": "bytes 0-7/99"})
    with pytest.raises(InvalidInputError, match="206"):
        fetch(client, url)
    url = server.route("/", b"<p>hello", status=206, headers={"Content-Range": "bytes 0-7/8"})
    assert fetch(client, url) == "hello\n"


@pytest.mark.parametrize("library", [requests, httpx])
def test_a_part_that_was_asked_for(server, library, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    url = server.route("/", b"<p>hello", status=206, headers={"Content-Range": "bytes 0-7/99"})
    assert convert(library.get(url, headers={"range": "bytes=0-7"})) == "hello\n"


def test_early_hints_are_not_the_page(server, client):
    with suppress(InvalidInputError, urllib.error.HTTPError):
        assert fetch(client, server.raw("/", EARLY_HINTS + HEAD + b"\r\n<p>hello")) == "hello\n"


def test_the_last_content_type_wins(server):
    head = HEAD.replace(b"html", b"plain; charset=koi8-r") + b"Content-Type: text/html;charset=l1"
    for client in OPENERS:
        assert fetch(client, server.raw("/", head + b"\r\n\r\n<p>caf\xe9")) == "café\n"


def test_compressed_bytes_count_as_input(server, client):
    body = gzip.compress(b"<p>hi") + gzip.compress(b"") * 500
    with pytest.raises(LimitError, match="max_input"):
        fetch(client, server.route("/", body, headers=GZIP), limits=Limits(max_input=5000))


def test_so_do_those_of_an_inner_layer(server):
    body = gzip.compress(gzip.compress(b"<p>hi") + gzip.compress(b"") * 500)
    url = server.route("/", body, headers={"Content-Encoding": "gzip, gzip"})
    with pytest.raises(LimitError, match="max_input"):
        fetch("urllib", url, limits=Limits(max_input=5000))


@pytest.fixture(scope="module", params=PACKERS)
def bomb(request):
    return request.param, PACKERS[request.param](b"<meta charset=utf-8><!--" + b" " * 2**25)


def test_a_bomb_ends_at_the_limit_in_flat_memory(server, client, bomb):
    url = server.route("/", bomb[1], headers={"Content-Encoding": bomb[0]})
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="max_input"):
            fetch(client, url, limits=Limits(max_input=2**17))
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


def test_links_resolve_against_the_final_url(server, client):
    server.route("/new/page?q=1", b"<a href=next>Next</a>")
    url = server.redirect("/old", "/new/page?q=1")
    assert fetch(client, url) == f"[Next]({server.url}/new/next)\n"
    assert fetch(client, url, base_url="https://example.org/") == (
        "[Next](https://example.org/next)\n"
    )


@pytest.mark.parametrize("client", ["urllib3", "requests", "httpx", "aiohttp"])
def test_a_password_stays_out_of_links(server, client):
    url = server.route("/", b"<a href=next>Next</a>").replace("//", "//user:secret@")
    assert fetch(client, url) == f"[Next]({server.url}/next)\n"


def test_nor_does_a_query_reach_links_or_front_matter(server, client):
    page = b"<link rel=canonical href=#a><a href=#top>up</a> <a href=?p=2>more</a>"
    markdown = fetch(client, server.route("/p?token=secret", page), front_matter=True)
    assert f"[up]({server.url}/p#top) [more]({server.url}/p?p=2)" in markdown
    assert "secret" not in markdown


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("text/html", "<p>café".encode()),
        (None, "<p>café".encode()),
        ("text/html", b"<meta charset=latin1><p>caf\xe9"),
        ('TEXT/HTML; Charset="ISO-8859-1"', b"<meta charset=utf-8><p>caf\xe9"),
        ("text/html; charset=latin1", "<p>café".encode("utf-8-sig")),
        ("text/html; charset=latin1, text/html", b"<p>caf\xe9"),
        ("text/html; charset=koi8-r, text/html; charset=latin1", b"<p>caf\xe9"),
        ("text/plain; charset=latin1, text/html", "<p>café".encode()),
        ('text/html; name="a, b/c; charset=koi8-r"; charset=latin1', b"<p>caf\xe9"),
        ("text/html; charset=nonsense", "<p>café".encode()),
        ("text/html; charset*=a; charset*0=b", "<p>café".encode()),
    ],
)
def test_only_a_stated_charset_counts(server, client, label, body):
    assert fetch(client, server.route("/", body, headers={"Content-Type": label})) == "café\n"


def test_the_caller_overrules_a_wrong_label(server, client):
    url = server.route("/", b"<p>caf\xe9", headers={"Content-Type": "text/html; charset=utf-8"})
    with pytest.raises(streamdown.EncodingError):
        fetch(client, url)
    assert fetch(client, url, encoding="latin1") == "café\n"


def test_a_response_that_holds_its_body(server):
    url = server.route("/", gzip.compress(PAGE), headers=GZIP)
    for response in loaded_responses(url):
        assert convert(response) == convert(response) == convert(PAGE)


def test_an_async_response_that_holds_its_body(server):
    url = server.route("/", gzip.compress(PAGE), headers=GZIP)

    async def main():
        async with httpx.AsyncClient(trust_env=False) as client:
            first = await client.get(url)
        async with aiohttp.ClientSession() as session, session.get(url) as second:
            await second.read()
        return ["".join([chunk async for chunk in astream(each)]) for each in (first, second)]

    assert asyncio.run(main()) == [convert(PAGE)] * 2


@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
@pytest.mark.parametrize("framing", ["length", "chunked", "close"])
def test_a_spent_response_is_not_taken_for_an_empty_page(server, opener, framing):
    with opener(server.route("/", PAGE, framing=framing)) as response:
        convert(response)
        with pytest.raises(ValueError, match="has been read"):
            stream(response)


def test_a_chunked_response_that_the_caller_has_drained(server):
    with open_with_requests(server.route("/", PAGE, framing="chunked")) as response:
        assert b"".join(response.iter_content(None)) == PAGE
        with pytest.raises(ValueError, match="has been read"):
            stream(response)


@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
@pytest.mark.parametrize("started", [False, True])
def test_a_response_that_is_closed_too_soon(server, opener, started):
    gate = Gate(OPENING, b"Last")
    with opener(server.route("/", gate, framing="close")) as response:
        chunks = stream(response)
        if started:
            next(chunks)
    gate.open()
    with pytest.raises((ValueError, httpx.StreamClosed, httpx.ReadError)):
        list(chunks)


def test_an_error_page_converts(server):
    with pytest.raises(urllib.error.HTTPError) as caught:
        open_with_urllib(server.route("/", b"<h1>Gone</h1>", status=410))
    with caught.value as response:
        assert convert(response) == "# Gone\n"


@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
def test_closing_does_not_wait_for_the_rest(server, opener):
    gate = Gate(OPENING, b"Last")
    with opener(server.route("/", gate, framing="chunked")) as response, stream(response) as chunks:
        assert next(chunks).startswith("First")
    assert not gate.gave_up
    gate.open()


def test_sync_and_async_are_not_mixed_up(server):
    url = server.route("/", PAGE)
    with open_with_httpx(url) as response, pytest.raises(TypeError, match=r"httpx\.Client"):
        astream(response)
    with open_with_requests(url) as response, pytest.raises(TypeError, match=r"stream\(\)"):
        astream(response)

    async def main():
        async with aiohttp.ClientSession() as session, session.get(url) as response:
            stream(response)

    with pytest.raises(TypeError, match="astream"):
        asyncio.run(main())


# It is in no extra, because installing it replaces urllib3 with a fork.
@pytest.mark.skipif(not importlib.util.find_spec("niquests"), reason="needs niquests")
@pytest.mark.parametrize("is_streamed", [False, True])
def test_niquests(server, is_streamed):
    import niquests

    headers = GZIP | {"Content-Type": "text/html; charset=latin1"}
    url = server.route("/", gzip.compress(b"<a href=next>caf\xe9</a>"), headers=headers)

    async def main():
        async with niquests.AsyncSession() as session:
            response = await session.get(url, stream=is_streamed)
            return "".join([chunk async for chunk in astream(response)])

    markdown = convert(niquests.get(url, stream=is_streamed))
    assert markdown == asyncio.run(main()) == f"[café]({server.url}/next)\n"
