"""The converter's life cycle, its report, its limits and its errors."""

import gc
import mmap
import pickle
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import streamdown
from streamdown import Converter, LimitError, Limits, Problem, convert

OPENING = "<p>" + "word " * 300


def outcome(data, step, **options):
    converter = Converter(**options)
    try:
        pieces = [converter.feed(data[i : i + step]) for i in range(0, len(data), step)]
        return "".join(pieces) + converter.close()
    except streamdown.StreamdownError as error:
        return type(error).__name__, getattr(error, "limit", None)


def test_output_flows_as_it_settles():
    converter = Converter()
    assert converter.feed(OPENING).startswith("word word")
    assert converter.feed("<p>a <b>b") == "\n\na "
    assert converter.feed("</b></p>") == "**b**"
    assert converter.close() == "\n"


def test_the_report_counts():
    converter = Converter(limits=Limits(max_errors=1))
    converter.feed("<div><p>é</i></u>".encode())
    converter.close()
    assert converter.report == streamdown.Report(
        encoding="utf-8",
        encoding_source="default",
        bytes_read=18,
        nodes=5,
        depth=4,
        error_count=3,
        problems=(Problem("stray-end-tag", 10, "i"),),
    )


@pytest.mark.parametrize(
    ("limit", "maximum", "html"),
    [
        ("max_input", 100, "<p>x" * 100),
        ("max_memory", 2**16, "<a href='" + "x" * 2**18),
        ("max_depth", 20, "<div>" * 30),
        ("max_nodes", 50, "<p>x" * 100),
        ("max_table_cells", 50, "<table><td colspan=10 rowspan=10>"),
        ("max_expansion", 4, "<blockquote>" * 100 + "x<br>" * 8000),
        ("max_expansion", 4, "<blockquote>" * 100 + "<pre>" + "x\n" * 8000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_limit_refuses_wherever_the_input_is_cut(limit, maximum, html):
    for step in (len(html), 997):
        assert outcome(html, step, limits=Limits(**{limit: maximum})) == ("LimitError", limit)
    assert isinstance(outcome(html, len(html), limits=Limits(**{limit: None})), str)


def test_the_earlier_error_wins():
    deep = b"<div>" * 600
    for step in (1, 7, 10**6):
        assert outcome(OPENING.encode() + deep + b"\xff", step) == ("LimitError", "max_depth")
        assert outcome(OPENING.encode() + b"\xff" + deep, step) == ("EncodingError", None)


def test_only_convert_counts_its_output_as_memory():
    html, limits = "<p>word" * 5000, Limits(max_memory=20_000)
    assert len(outcome(html, len(html), limits=limits)) > 20_000
    with pytest.raises(LimitError, match="max_memory"):
        convert(html, limits=limits)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (b"%PDF-1.7", {}),
        (b"<p>\xff", {}),
        ("<div>" * 600, {}),
        ("", {"bullet": 1}),
        ("", {"include": "p:hover"}),
    ],
)
def test_errors_can_be_pickled(source, options):
    with pytest.raises(streamdown.StreamdownError) as caught:
        convert(source, **options)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), vars(copy)) == (
        caught.type,
        str(caught.value),
        vars(caught.value),
    )


def test_a_converter_that_has_failed_or_ended_refuses_more():
    failed, ended = Converter(), Converter()
    with pytest.raises(LimitError):
        failed.feed(b"<div>" * 600)
    ended.feed(b"x")
    ended.close()
    for converter in (failed, ended):
        with pytest.raises(streamdown.StreamdownError, match="new one"):
            converter.feed(b"x")
    assert failed.report.depth == 513


def test_a_chunk_of_the_wrong_type_does_no_harm():
    converter = Converter()
    converter.feed(b"a")
    for chunk in ("b", None):
        with pytest.raises(TypeError):
            converter.feed(chunk)
    assert converter.feed(bytearray(b"c")) + converter.close() == "ac\n"


def test_feed_can_be_overridden_or_patched(monkeypatch):
    class Shouting(Converter):
        def feed(self, chunk):
            return super().feed(chunk.upper())

    converter = Shouting()
    assert converter.feed(chunk="a") + converter.close() == "A\n"
    assert Converter().feed(chunk="a") == ""
    monkeypatch.setattr(Converter, "feed", lambda self, chunk: "patched")
    assert Converter().feed("a") == "patched"


def test_a_bug_of_ours_is_classed_and_chained(monkeypatch):
    monkeypatch.setattr("streamdown.flow.urls.call_hook", None)
    with pytest.raises(streamdown.InternalError) as caught:
        convert("<a href=a>b</a>", rewrite_url=str)
    assert isinstance(caught.value.__cause__, TypeError)


def test_a_bug_in_replaying_an_article_is_classed_too(monkeypatch):
    article = streamdown.extract("<p>Some words, and <a href=a>a link</a>.", rewrite_url=str)
    monkeypatch.setattr("streamdown.flow.urls.call_hook", None)
    with pytest.raises(streamdown.InternalError):
        next(article.chunks())


def test_threads_share_nothing():
    pages = [
        f"<h{n}>{n}</h{n}><ol start={n}><li><b>a<table><td>{n}</table></ol>" * 40
        for n in range(1, 7)
    ]

    def slowly(page):
        return outcome(page, 5)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(slowly, pages * 2)) == [convert(page) for page in pages] * 2


def test_many_documents_leave_nothing_behind():
    def run(count):
        for number in range(count):
            outcome(f"<x-{number}><a href=/{number}>a<table><td>b", 10**6, article=True)
            outcome(b"<p>\xff%d" % number, 10**6)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert -run(20) + run(200) < 10_000
    finally:
        tracemalloc.stop()


def test_an_error_lets_go_of_a_mapped_file(tmp_path):
    (tmp_path / "a.html").write_bytes(b"<p>" + b"x" * 100_000 + b"\xff")
    with (
        (tmp_path / "a.html").open("r+b") as file,
        pytest.raises(streamdown.EncodingError),
        mmap.mmap(file.fileno(), 0) as view,
    ):
        Converter().feed(view)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
@pytest.mark.parametrize("run", [convert, lambda html: Converter().feed(html), streamdown.extract])
def test_a_signal_handlers_exception_comes_out_as_it_is_and_before_the_end(run):
    class DeadlineError(Exception):
        pass

    def ring(*_):
        raise DeadlineError

    # Were the signal to wait for the end, the bad byte would raise first.
    html = b"<p>a <b>b</b> c" * 3_000_000 + b"\xff"
    previous = signal.signal(signal.SIGVTALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
        with pytest.raises(DeadlineError) as caught:
            run(html)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert caught.value.__context__ is None
