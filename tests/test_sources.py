"""Every public function, on every kind of source that is not a response."""

import array
import asyncio
import codecs
import gzip
import io
import mmap
import os
import subprocess
import sys
import tempfile
import tomllib
from itertools import pairwise
from operator import length_hint
from pathlib import Path

import lxml.html
import pytest
from bs4 import BeautifulSoup

import streamdown
from streamdown import ConfigError, End, LimitError, Limits, Start, Text, astream, convert, stream
from streamdown.sources import streams

PROSE = "The café was rebuilt after the storm, and the boats came back in spring. " * 5
PAGE = (
    "<html><head><title>Harbour</title></head><body><nav><a href=/>Home</a></nav>"
    f"<article><h1>Harbour</h1><p>{PROSE}</p><h2 id=later>Later</h2><p>{PROSE}</p></article>"
)
DATA = PAGE.encode()
PARAGRAPH = f"<p>{PROSE * 4}</p>"
FUNCTIONS = {
    "convert": convert,
    "stream": lambda source: "".join(stream(source)),
    "extract": lambda source: streamdown.extract(source).markdown,
    "sections": lambda source: list(streamdown.sections(source, 300)),
    "events": lambda source: [e for e in streamdown.events(source) if isinstance(e, Start)],
    "is_readerable": streamdown.is_readerable,
}
LAZY = ["stream", "events", "sections", "astream", "asections"]


class OnlyRead(io.BufferedIOBase):
    def __init__(self, data):
        self.read = io.BytesIO(data).read


class Endless:
    """A document without end, sync or async, that counts the chunks taken from it."""

    taken = 0

    def __iter__(self):
        while True:
            self.taken += 1
            yield PARAGRAPH

    async def __aiter__(self):
        for chunk in self:
            yield chunk


def saved(path, data):
    path.write_bytes(data)
    return path


def mapped(data):
    memory = mmap.mmap(-1, len(data))
    memory.write(data)
    return memory


def spooled(data):
    file = tempfile.SpooledTemporaryFile(mode="w+" if isinstance(data, str) else "w+b")  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file


SOURCES = {
    "bytes": lambda _: DATA,
    "bytearray": lambda _: bytearray(DATA),
    "strided view": lambda _: memoryview(bytes(byte for byte in DATA for _ in "ab"))[::2],
    "array": lambda _: array.array("B", DATA),
    "mmap": lambda _: mapped(DATA),
    "path": lambda folder: saved(folder / "page.html", DATA),
    "gzipped path": lambda folder: saved(folder / "page.html.GZ", gzip.compress(DATA)),
    "binary file": lambda _: io.BytesIO(DATA),
    "text file": lambda _: io.StringIO(PAGE),
    "spooled file": lambda _: spooled(DATA),
    "spooled text file": lambda _: spooled(PAGE),
    "soup": lambda _: BeautifulSoup(PAGE, "html.parser"),
    "file without read1": lambda _: OnlyRead(DATA),
    "decoding wrapper": lambda _: codecs.getreader("cp850")(io.BytesIO(PAGE.encode("cp850"))),
    "characters": lambda _: iter(PAGE),
    "chunks, some empty": lambda _: [b"", DATA[:150], bytearray(), memoryview(DATA)[150:]],
    "element": lambda _: lxml.html.fromstring(PAGE),
    "tree": lambda _: lxml.html.fromstring(PAGE).getroottree(),
}


@pytest.fixture
def opened(monkeypatch):
    """The files that streamdown opens, side buffers included."""
    files = []

    def noting(opener):
        return lambda *args, **kwargs: files.append(opener(*args, **kwargs)) or files[-1]

    monkeypatch.setattr(streams, "open", noting(open), raising=False)
    monkeypatch.setattr(tempfile, "TemporaryFile", noting(tempfile.TemporaryFile))
    return files


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_every_source_gives_the_same(function, make, tmp_path):
    expected = function(PAGE)
    assert expected
    assert function(make(tmp_path)) == expected


@pytest.mark.parametrize("source", ["", b"", bytearray(), [], io.BytesIO()])
def test_an_empty_source(source):
    assert list(stream(source)) == [convert(source)] == ["\n"]


def test_the_text_of_a_soup_stays_text():
    soup = BeautifulSoup("<h1>List&lt;String&gt;</h1><p>one</p><p>two</p>", "html.parser")
    assert convert(soup.h1) == convert(str(soup.h1))
    assert convert(soup.h1.string, output="text") == "List<String>\n"
    assert convert(soup.select("p")) == "one\n\ntwo\n"


def test_an_error_lets_go_of_a_mapped_file():
    with pytest.raises(streamdown.EncodingError), mapped(b"<p>x" * 20_000 + b"\xff") as memory:
        convert(memory)


def test_a_string_is_never_a_path(tmp_path):
    assert "Harbour" not in convert(str(saved(tmp_path / "page.html", DATA)))


@pytest.mark.parametrize("source", [None, 5, object(), {"html": "<p>"}, {"<p>"}])
@pytest.mark.parametrize("name", ["convert", "extract", "is_readerable", *LAZY])
def test_a_wrong_source_fails_at_the_call(name, source):
    with pytest.raises(TypeError, match=type(source).__name__):
        getattr(streamdown, name)(source)


@pytest.mark.parametrize("name", LAZY)
def test_a_bad_option_fails_at_the_call(name):
    with pytest.raises(ConfigError, match="bullet"):
        getattr(streamdown, name)(PAGE, bullet="x")


def test_a_missing_file_fails_at_the_call(tmp_path):
    with pytest.raises(FileNotFoundError):
        stream(tmp_path / "missing.html")


@pytest.mark.parametrize("chunks", [[1], [b"<p>", None], [b"<p>", "text"]])
def test_a_wrong_chunk(chunks):
    with pytest.raises(TypeError):
        convert(chunks)


@pytest.mark.parametrize("data", [gzip.compress(DATA)[:-20], DATA, gzip.compress(DATA) + b"lost"])
def test_a_damaged_gzip_file(tmp_path, data):
    with pytest.raises(streamdown.InvalidInputError, match="gzip"):
        convert(saved(tmp_path / "page.gz", data))


def test_a_hook_cannot_end_a_stream_early():
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(stream(["<p>a<p><a href=b>c</a>"], rewrite_url=lambda url: next(iter(()))))


def test_a_source_that_gives_no_output_lets_signal_handlers_run():
    chunks, calls = iter([b" "] * 1000), []
    silent = stream(chunks)
    # Handlers run in interpreted code, and nothing in a list's iterator is.
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(length_hint(chunks)))
    try:
        list(silent)
    finally:
        sys.setprofile(None)
    assert max(before - after for before, after in pairwise(calls)) <= 32


def test_an_error_of_the_source_passes_through():
    def failing():
        yield PAGE
        raise KeyError("theirs")

    with pytest.raises(KeyError, match="theirs"):
        convert(failing())


@pytest.mark.parametrize("wrap", [str, str.encode, lambda page: [page]])
def test_a_large_source_comes_out_in_pieces(wrap):
    page = PARAGRAPH * 150
    chunks = list(stream(wrap(page)))
    assert all(0 < len(chunk) < len(page) / 2 for chunk in chunks)
    assert "".join(chunks) == convert(page)


@pytest.mark.parametrize("wrap", [str, io.StringIO])
def test_only_convert_counts_its_output_as_memory(wrap):
    page, limits = PARAGRAPH * 300, Limits(max_memory=2**18)
    assert sum(map(len, stream(wrap(page), limits=limits))) > limits.max_memory
    with pytest.raises(LimitError, match="max_memory"):
        convert(wrap(page), limits=limits)


def test_reading_follows_the_consumer():
    source = Endless()
    with stream(source) as chunks:
        assert source.taken == 0
        next(chunks)
        assert source.taken == 1
        assert chunks.report.bytes_read == len(PARAGRAPH.encode())
    assert list(chunks) == []
    assert source.taken == 1


def test_is_readerable_stops_once_it_knows():
    source = Endless()
    assert streamdown.is_readerable(source) is True
    assert source.taken == 1
    assert streamdown.is_readerable("<p>Short") is False


@pytest.mark.parametrize("mode", [{"mode": "rb"}, {"encoding": "utf-8"}])
def test_a_pipe_is_not_waited_on(mode):
    reader, writer = os.pipe()
    with open(reader, **mode) as source, open(writer, "wb", buffering=0) as sink:
        sink.write(PARAGRAPH.encode() + b"\n")
        assert next(stream(source)).startswith("The café")
        assert not source.closed


def test_events():
    events = list(streamdown.events("<P class=a>x &amp; y"))
    start = events.index(Start("p", {"class": "a"}))
    inside = events[start + 1 : events.index(End("p"))]
    assert "".join(event.text for event in inside if isinstance(event, Text)) == "x & y"


def test_the_article_waits_for_the_end():
    chunks = stream(PAGE, article=True)
    with pytest.raises(ConfigError, match="whole document"):
        _ = chunks.article
    assert "".join(chunks) == convert(PAGE)
    chunks.close()
    assert chunks.article.markdown == streamdown.extract(PAGE).markdown


def test_our_file_is_closed_however_the_stream_ends(tmp_path, opened):
    path = saved(tmp_path / "page.html", DATA)
    finished, closed = stream(path), stream(path)
    list(finished)
    closed.close()
    stream(path)
    with pytest.raises(LimitError):
        list(failed := stream(path, limits=Limits(max_nodes=1)))
    with pytest.raises(ConfigError):
        stream(path, bullet="x")
    assert failed.report.nodes
    assert [file.closed for file in opened] == [True] * 4


def test_a_dropped_stream_releases_its_side_buffer(opened):
    chunks = stream(Endless(), article=True)
    while not opened:
        next(chunks)
    del chunks
    assert opened[0].closed


async def pieces(data):
    for start in range(0, len(data), 100):
        yield data[start : start + 100]


async def gathered(items):
    return [item async for item in items]


def test_the_async_twins_agree():
    async def main():
        chunks = astream(pieces(DATA), article=True)
        assert "".join(await gathered(chunks)) == convert(PAGE)
        assert chunks.report.bytes_read == len(DATA)
        article = await streamdown.aextract(PAGE)
        assert article.markdown == chunks.article.markdown == streamdown.extract(PAGE).markdown
        return await gathered(streamdown.asections(pieces(PAGE), 300))

    assert asyncio.run(main()) == list(streamdown.sections(PAGE, 300))


def test_a_stream_reader_needs_no_line_ends():
    async def main():
        reader = asyncio.StreamReader(limit=64)
        reader.feed_data(PARAGRAPH.encode())
        with pytest.raises(TypeError, match="astream"):
            stream(reader)
        async with astream(reader) as chunks:
            return await anext(chunks)

    assert asyncio.run(main()).startswith("The café")


def test_a_source_that_never_waits_shares_the_loop_and_can_be_cancelled(opened):
    async def main():
        source = Endless()
        task = asyncio.create_task(streamdown.aextract(source))
        await asyncio.sleep(0)
        assert source.taken == 1
        while not opened:
            await asyncio.sleep(0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert opened[0].closed

    asyncio.run(main())


def test_a_closed_async_stream_reads_no_more():
    async def main():
        source = Endless()
        async with astream(source) as chunks:
            await anext(chunks)
        return await gathered(chunks), source.taken

    assert asyncio.run(main()) == ([], 1)


def test_nothing_heavy_is_imported():
    code = "import streamdown, sys; list(streamdown.stream(['<p>x'])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = "aiohttp asyncio click httpx lxml requests rich urllib3 streamdown.article.buffer"
    assert not set(heavy.split()) & set(loaded)


def test_every_public_name_exists():
    assert all(getattr(streamdown, name) for name in streamdown.__all__)
    assert set(streamdown.__all__) <= set(dir(streamdown))
    assert not hasattr(streamdown, "no_such_name")


def test_the_version_is_that_of_the_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert streamdown.__version__ == project["version"]
