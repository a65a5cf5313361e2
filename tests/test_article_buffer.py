"""The side buffer: cuts, windows, its temporary file, and what is played back from it."""

import errno
import gc
import io
import tempfile
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import streamdown
from streamdown import Converter, extract
from streamdown.errors import SpoolError

PARAGRAPH = "<p>Some plain words, <b>number {}</b>, that fill a line of quite ordinary length.</p>"
# Long attributes fill a window without giving the ranker much to do.
FILLER = f"<div title='{'x' * 50_000}'></div>" * 70
LONG = f"<div><blockquote>{PARAGRAPH.format(1)}{FILLER}{PARAGRAPH.format(2)}</blockquote></div>"

NAMES = "p div b a table tr td li ul pre h1 br img svg select dialog x-y".split()
SOUP = st.lists(
    st.sampled_from(
        [form.format(name) for name in NAMES for form in ("<{}>", "</{}>", "<{} hidden>")]
        + ["word ", "é&amp;", "港口。", " ", "<a href=#n><sup>", "<p id=n class=comment>"] * 4
    ),
    max_size=40,
).map("".join)


@pytest.fixture
def files(monkeypatch):
    opened = []
    real = tempfile.TemporaryFile

    def recording(**arguments):
        opened.append(real(**arguments))
        return opened[-1]

    monkeypatch.setattr(tempfile, "TemporaryFile", recording)
    return opened


@given(SOUP)
def test_cuts_do_not_matter_and_visible_words_give_an_article(html):
    whole = extract(html)
    assert extract(iter(html)).markdown == whole.markdown
    if streamdown.convert(html, output="text").strip():
        assert whole.text.strip()


def test_a_short_page_stays_in_memory(files):
    assert "number 1" in extract(PARAGRAPH.format(1)).text
    assert files == []


def test_open_elements_carry_on_into_the_next_window(files):
    article = extract(LONG)
    assert len(files) == 1
    assert article.markdown == streamdown.convert(LONG)
    assert "".join(article.chunks()) == article.markdown


def test_a_crowd_of_blocks_is_still_told_apart():
    links = "".join(f"<li><a href=/{n}>Page {n}</a>" for n in range(4200))
    body = "".join(map(PARAGRAPH.format, range(30)))
    assert extract(f"<nav><ul>{links}</ul></nav><div>{body}</div>").markdown == streamdown.convert(
        body
    )


def test_a_long_article_comes_in_pieces():
    html = "<pre>" + "é and a line of text\n" * 10_000
    chunks = list(extract(html).chunks())
    assert len(chunks) > 1
    assert "".join(chunks) == streamdown.convert(html)


def test_closing_removes_the_file_and_keeps_what_was_read(files):
    with extract(LONG) as article:
        text = article.text
        assert not files[0].closed
    assert files[0].closed
    assert article.text == text
    with pytest.raises(streamdown.ConfigError, match="closed"):
        _ = article.markdown


def test_the_file_goes_with_the_article(files):
    extract(LONG)
    gc.collect()
    assert files[0].closed


def test_an_error_removes_the_file(files):
    converter = Converter(article=True)
    converter.feed(LONG)
    with pytest.raises(streamdown.LimitError):
        converter.feed("<div>" * 600)
    assert files[0].closed


def test_an_abandoned_stream_removes_the_file(files):
    with streamdown.stream([LONG, LONG], article=True) as chunks:
        while not files:
            next(chunks)
    assert files[0].closed


def test_a_full_disk_is_explained(monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(SpoolError, match=r"No space left.*TMPDIR"):
        extract(LONG)


def test_formatting_that_reopens_without_end_cannot_fill_the_disk():
    opening = "".join(f"<{name} a>" for name in "b i u s tt em big font".split() * 3)
    with pytest.raises(streamdown.LimitError, match="max_expansion"):
        extract(f"<p>{opening}" + "<p>x" * 100_000)


def test_the_log_counts_as_memory():
    limits = streamdown.Limits(max_memory=100_000)
    with pytest.raises(streamdown.LimitError, match="max_memory"):
        extract("<p>" + "word " * 100_000, limits=limits)


def test_nothing_of_an_article_outlives_it():
    html = "".join(map(PARAGRAPH.format, range(200)))
    assert extract(html).markdown
    tracemalloc.start()
    for _ in range(5):
        assert extract(html).markdown
    gc.collect()
    held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/article/*")])
    tracemalloc.stop()
    assert max((trace.size for trace in held.traces), default=0) < 1000
