"""Batch jobs over WARC archives, whole and damaged."""

import gzip
import io
import random
import subprocess
import sys
import zlib

import pytest
from batches import failures, record, rows, run, tree
from fastwarc.stream_io import BrotliWriter, Lz4Writer, ZstdWriter

from streamdown.batch import plan
from streamdown.batch.warc import spool

NOISE = random.Random(0).randbytes(400).hex()
TEXTS = [f"page {i} {NOISE}" for i in range(12)]
RECORDS = [record(i, f"<p>{text}".encode()) for i, text in enumerate(TEXTS)]
PACKINGS = pytest.mark.parametrize("pack", [bytes, gzip.compress])


@pytest.fixture(autouse=True)
def small_units(monkeypatch):
    monkeypatch.setattr(plan, "SMALLEST_SLICE", 1500)
    monkeypatch.setattr(spool, "FIRST_PART", 1500)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def job(tmp_path, out):
    def convert_archive(data, name="crawl.warc", **options):
        (tmp_path / name).write_bytes(data)
        return run(tmp_path / name, out, **options)

    return convert_archive


def texts(out):
    return [row["markdown"].strip() for row in rows(out)]


def packed(writer, data):
    class Kept(io.BytesIO):
        def close(self):
            pass

    with writer(file := Kept()) as stream:
        stream.write(data)
    return file.getvalue()


def chunked(data):
    parts = [data[i : i + 7] for i in range(0, len(data), 7)]
    return b"".join(b"%x;note\r\n%s\r\n" % (len(part), part) for part in [*parts, b""])


def test_a_row_has_its_records_id_address_and_charset(job, out):
    page = record(1, b"<title>T</title><a href=x>caf\xe9</a>", media="text/html; charset=latin1")
    others = record(2, b"x", media="image/png") + record(3, b"x", kind="request")
    assert job(others + page) == (1, 0, 0)
    (row,) = rows(out)
    assert row["markdown"] == "[café](https://example.org/x)\n"
    assert (row["id"], row["url"], row["status"]) == ("<urn:test:1>", "https://example.org/1", 200)
    assert (row["metadata"]["title"], row["truncated"], row["replaced"]) == ("T", False, False)


@pytest.mark.parametrize(
    ("headers", "encode"),
    [
        ("Transfer-Encoding: chunked", chunked),
        ("Content-Encoding: gzip", gzip.compress),
        ("Content-Encoding: deflate", zlib.compress),
        ("Content-Encoding: br", lambda data: packed(BrotliWriter, data)),
        ("Content-Encoding: zstd", lambda data: packed(ZstdWriter, data)),
        (
            "Transfer-Encoding: chunked\r\nContent-Encoding: gzip",
            lambda data: chunked(gzip.compress(data)),
        ),
    ],
)
def test_encodings_are_undone_if_they_are_there_and_may_be_cut(job, out, headers, encode):
    text = random.Random(1).randbytes(4000).hex()
    page = b"<p>" + text.encode()
    bodies = [encode(page), page, encode(page)[:-1500]]
    job(b"".join(record(i, body, headers + "\r\n") for i, body in enumerate(bodies)))
    assert texts(out)[:2] == [text, text]
    assert [row["truncated"] for row in rows(out)[:2]] == [False, False]
    # Zstandard gives nothing of a block that is cut.
    if "zstd" not in headers:
        assert text.startswith(texts(out)[2])
        assert rows(out)[2]["truncated"]


def test_routine_damage_is_converted_and_flagged(job, out):
    archive = [
        record(0, b"a\xffb"),
        record(1, b"</x>" * 200 + b"a\xffb"),
        record(2, b"cut", warc="WARC-Truncated: length\r\n"),
        record(3, b"cut", http="Content-Length: 900\r\n"),
        record(4, b"%PDF-1.7"),
    ]
    assert job(b"".join(archive)) == (4, 0, 1)
    flags = [(row["replaced"], row["truncated"]) for row in rows(out)]
    assert flags == [(True, False)] * 2 + [(False, True)] * 2
    assert failures(out)[0]["url"] == "https://example.org/4"
    assert job(b"".join(archive), errors="strict") == (2, 0, 3)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.warc", b"".join(RECORDS)),
        ("a.warc.gz", b"".join(map(gzip.compress, RECORDS))),
        ("whole.warc.gz", gzip.compress(b"".join(RECORDS), 0)),
        ("a.warc.zst", packed(ZstdWriter, b"".join(RECORDS))),
        ("a.warc.lz4", b"".join(packed(Lz4Writer, one) for one in RECORDS)),
        ("unnamed", b"".join(RECORDS)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_slices_give_each_record_once(job, out, tmp_path, name, data):
    assert job(data, name) == (12, 0, 0)
    assert texts(out) == TEXTS
    assert len(tree(out)) > 1 or not name.endswith(("a.warc", "a.warc.gz"))
    assert run(tmp_path / name, out) == (0, 12, 0)


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)])
def test_an_archive_inside_a_record_is_not_taken_for_records(job, out, pack):
    inner = b"".join(pack(record(90 + i, b"forged" * 100)) for i in range(8))
    archive = [*RECORDS[:3], record(50, inner, media="application/warc"), *RECORDS[3:]]
    assert job(b"".join(map(pack, archive))) == (12, 0, 0)
    assert texts(out) == TEXTS


@PACKINGS
@pytest.mark.parametrize("kept", [3, 20, 60, 450])
@pytest.mark.parametrize("is_stream", [False, True])
def test_a_truncated_archive_gives_what_it_has_and_a_failure(job, out, pack, kept, is_stream):
    data = b"".join(map(pack, RECORDS[:11])) + pack(RECORDS[11])[:kept]
    assert (run(io.BytesIO(data), out) if is_stream else job(data))[2] == 1
    assert "truncated" in failures(out)[0]["message"]
    assert texts(out)[:11] == TEXTS[:11]
    assert [row["truncated"] for row in rows(out)] == [False] * 11 + [True] * (kept == 450)


@PACKINGS
@pytest.mark.parametrize("index", range(4, 8))
def test_reading_goes_on_after_damage(job, out, pack, index):
    parts = list(map(pack, RECORDS))
    parts[index] = b"\0" * 40 + parts[index][40:]
    assert job(b"".join(parts)) == (11, 0, 1)
    assert texts(out) == TEXTS[:index] + TEXTS[index + 1 :]


@pytest.mark.parametrize(("ending", "writer"), [("zst", ZstdWriter), ("lz4", Lz4Writer)])
def test_damage_to_an_archive_that_cannot_be_sliced_is_one_failure(job, out, ending, writer):
    parts = [packed(writer, one) for one in RECORDS]
    parts[4] = b"\0" * 40 + parts[4][40:]
    assert job(b"".join(parts), f"a.warc.{ending}") == (4, 0, 1)
    assert texts(out) == TEXTS[:4]


@pytest.mark.parametrize("media", ["text/html charset=utf-8", '"text/html"', "TEXT/HTML ;"])
def test_a_sloppy_type_is_still_html(job, media):
    assert job(record(1, b"a", media=media)) == (1, 0, 0)


def test_an_interim_response_is_passed_over(job, out):
    assert job(record(1, b"a", before="HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"))[0] == 1
    assert [(row["status"], row["markdown"]) for row in rows(out)] == [(200, "a\n")]


@pytest.mark.parametrize("parameters", ["charset*=x\0''a", "charset*=a; charset*0=b", "charset=é"])
def test_a_malformed_charset_is_ignored(job, parameters):
    assert job(record(1, b"a", media=f"text/html; {parameters}")) == (1, 0, 0)


@PACKINGS
def test_a_record_that_overstates_its_length_costs_no_other(job, out, pack):
    parts = [record(50, b"a").replace(b"Length: ", b"Length: 1"), *RECORDS]
    assert job(b"".join(map(pack, parts))) == (13, 0, 1)
    assert texts(out)[1:] == TEXTS


def test_a_changed_archive_replaces_its_shards(job, out):
    job(b"".join(RECORDS))
    job(b"".join(RECORDS[9:]))
    assert texts(out) == TEXTS[9:]


def test_an_archive_can_become_files(job, out):
    assert job(RECORDS[0] * 2, format="md") == (2, 0, 0)
    assert sorted(tree(out).values()) == [TEXTS[0] + "\n"] * 2
    assert "crawl-00000.pages/00000-example-org-0.md" in tree(out)


def test_a_stream_that_was_cut_is_finished_by_the_whole_one(out):
    data = b"".join(map(gzip.compress, RECORDS))
    assert run(io.BytesIO(data[: len(data) * 2 // 3]), out)[2] == 1
    _, skipped, failed = run(io.BytesIO(data), out)
    assert (skipped > 0, failed, texts(out)) == (True, 0, TEXTS)


def test_the_command_reads_an_archive_from_a_pipe(out):
    command = [sys.executable, "-m", "streamdown", "batch", "-", "-o", out, "-j", "1"]
    subprocess.run(command, input=b"".join(map(gzip.compress, RECORDS)), check=True)
    assert texts(out) == TEXTS
