"""Batch jobs over archives, whole and damaged."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import sys
import zipfile
import zlib

import pytest
from batches import (
    ARCHIVES,
    failures,
    mbox_of,
    record,
    rows,
    run,
    shards,
    summary_of,
    tar_of,
    tree,
    write,
    zip_of,
)
from fastwarc.stream_io import BrotliWriter, Lz4Writer, ZstdWriter

from streamdown.batch import pipes, plan
from streamdown.batch.archives import reading
from streamdown.batch.archives.reading import zstd

NOISE = random.Random(0).randbytes(400).hex()
TEXTS = [f"page {i} {NOISE}" for i in range(12)]
RECORDS = [record(i, f"<p>{text}".encode()) for i, text in enumerate(TEXTS)]
PACKINGS = pytest.mark.parametrize("pack", [bytes, gzip.compress])


@pytest.fixture(autouse=True)
def small_units(monkeypatch):
    monkeypatch.setattr(plan, "SMALLEST_SLICE", 1500)
    monkeypatch.setattr(pipes, "FIRST_PART", 1500)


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
        record(0, b"<meta charset=utf-8>a\xffb"),
        record(1, b"<meta charset=utf-8>" + b"</x>" * 200 + b"a\xffb"),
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


@pytest.mark.parametrize("cut", [0, 300], ids=["between records", "in a record"])
def test_a_pipe_that_stops_sooner_than_before_doubles_nothing(out, cut):
    run(io.BytesIO(b"".join(RECORDS[:10])), out)
    assert run(io.BytesIO(b"".join(RECORDS[:3]) + RECORDS[3][:cut]), out)[2] == bool(cut)
    assert texts(out) == TEXTS[:10] or not cut
    run(io.BytesIO(b"".join(RECORDS)), out)
    assert (texts(out), (out / "failures.jsonl").exists()) == (TEXTS, False)


@pytest.mark.parametrize("kind", ["zip", "parquet"])
def test_a_pipe_may_be_of_a_kind_that_must_be_read_from_its_end(out, kind):
    assert (run(io.BytesIO(ARCHIVES[kind](PAGES)), out), texts(out)) == ((12, 0, 0), TEXTS)


def test_the_command_reads_an_archive_from_a_pipe(out):
    command = [sys.executable, "-m", "streamdown", "batch", "-", "-o", out, "-j", "1"]
    subprocess.run(command, input=b"".join(map(gzip.compress, RECORDS)), check=True)
    assert texts(out) == TEXTS


@pytest.mark.parametrize(
    "archive",
    [
        record(1, b"hello").replace(
            b"OK\r\nContent-Type: text/html\r\n\r\n", b"OK\nContent-Type: text/html\n\n   "
        ),
        b"WARC/1.0\nWARC-Type: resource\nContent-Type: text/html\nContent-Length: 5\n\nhello",
        record(1, b"hello").replace(b"WARC-Type", b"warc-type").replace(b"-Length", b"-length"),
        record(1, b"hello").replace(b"Content-Type: application/http; msgtype=response\r\n", b""),
        record(1, b"<p>hello").replace(b"Content-Type: text", b"Content-Typo: text"),
    ],
    ids=["bare line feeds", "resource", "lower case", "untyped record", "untyped response"],
)
def test_no_page_vanishes(job, out, archive):
    assert (job(archive), texts(out)) == ((1, 0, 0), ["hello"])


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0), gzip.compress])
def test_a_record_cut_anywhere_takes_nothing_from_the_next(tmp_path, out, pack):
    request = record(9, b"Cookie: SECRET", kind="request")
    whole = pack(record(1, f"<p>public {NOISE[:300]}".encode()))
    rest = pack(request) + pack(record(2, b"two"))
    # With the last two, the length that the record states ends just where the request does.
    cuts = [*range(12, len(whole) - 8, 7), *(len(whole) - len(pack(request)) - n for n in (0, 4))]
    archive = b"".join(whole[:kept] + rest for kept in cuts)
    write(tmp_path, {"c.warc": archive})
    for place, source in [("a", tmp_path / "c.warc"), ("b", io.BytesIO(archive))]:
        _, _, failed = run(source, out / place, output="text")
        found = rows(out / place)
        assert failed == sum(row["markdown"] == "two\n" for row in found) == len(cuts)
        cut = [row["markdown"].strip() for row in found if row["markdown"] != "two\n"]
        assert all(f"public {NOISE}".startswith(text.strip("<")) for text in cut)


def test_a_page_may_quote_a_record(job, out):
    assert job(record(1, b"<pre>" + record(2, b"inner") + b"</pre>end") + RECORDS[0]) == (2, 0, 0)
    assert texts(out)[0].endswith("end")


def test_a_far_look_ahead_gives_the_same(job, out, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_READ", 70_000)
    inner = record(90, b"forged" * 1000) * 50
    assert job(record(50, inner, media="application/warc") + RECORDS[0], "a.warc") == (1, 0, 0)


def test_parts_of_a_response_are_truncated(job, out):
    segment = record(2, b"a", warc="WARC-Segment-Number: 1\r\n")
    job(record(1, b"a").replace(b"200 OK", b"206 OK") + segment)
    assert [row["truncated"] for row in rows(out)] == [True, True]


@pytest.mark.parametrize("format", ["md", "jsonl"])
def test_no_password_is_written(job, out, format):
    job(record(1, b"<a href=b>b</a>").replace(b"//", b"//me:SECRET@"), format=format)
    assert "SECRET" not in str(tree(out))


def test_what_is_not_converted_is_counted(tmp_path, out):
    others = record(2, b"x", media="image/png") + record(3, b"x", kind="request")
    archive = others + RECORDS[0] + RECORDS[1].replace(b"200 OK", b"404 No")
    expected = {"image/png response": 1, "request record": 1, "status 404": 1}
    write(tmp_path, {"c.warc": archive})
    for source in (tmp_path / "c.warc", tmp_path / "c.warc", io.BytesIO(archive)):
        assert summary_of(source, out, status=200).passed_over == expected


def test_an_undeclared_encoding_is_detected(job, out):
    text = "Паром отходит от северного причала в шесть часов утра, если нет тумана."
    job(record(1, text.encode("cp1251")))
    assert (texts(out), rows(out)[0]["encoding"]) == ([text], "windows-1251")


def test_two_pipes_that_begin_alike_keep_their_own_rows(out):
    for _ in range(2):
        for last in (b"two", b"three"):
            run(io.BytesIO(record(1, b"one") + record(2, last)), out)
    assert sorted(texts(out)) == ["one", "one", "three", "two"]


PAGES = {f"{'long' * 30 * (i % 2)}{i}.html": f"<p>{text}" for i, text in enumerate(TEXTS)}
STREAMS = ["tar", "mbox", "jsonl"]


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("kind", [*STREAMS, "zip", "parquet"])
def test_workers_share_every_kind_of_archive(job, out, tmp_path, kind, is_named):
    name = f"a.{kind}" if is_named else "unnamed"
    assert job(ARCHIVES[kind](PAGES), name) == (12, 0, 0)
    assert (texts(out), [row["id"] for row in rows(out)]) == (TEXTS, list(PAGES))
    assert len(shards(out)) > 1
    assert run(tmp_path / name, out) == (0, 12, 0)


@pytest.mark.parametrize(
    ("ending", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
@pytest.mark.parametrize("kind", STREAMS)
def test_they_may_be_compressed(job, out, kind, ending, packer):
    data = packer.compress(ARCHIVES[kind](PAGES))
    assert (job(data, f"a.{kind}.{ending}"), texts(out)) == ((12, 0, 0), TEXTS)
    assert job(data[:-100], f"a.{kind}.{ending}")[2] >= 1


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)])
@pytest.mark.parametrize("kind", STREAMS)
def test_a_pipe_of_any_kind_is_resumed(out, kind, pack):
    data = pack(ARCHIVES[kind](PAGES))
    run(io.BytesIO(data[: len(data) // 2]), out)
    _, skipped, failed = run(io.BytesIO(data), out)
    assert (skipped > 0, failed, texts(out)) == (True, 0, TEXTS)


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_members_become_a_tree_inside_out(job, out, kind):
    names = ["../../a.html", "/etc/b.html", "c:\\c.html", "d/e.htm", "d/E.html", "nul.html"]
    members = dict.fromkeys(names, "<a href=../a.html>up</a>") | {"f.css": "", "d/._e.htm": ""}
    assert job(ARCHIVES[kind](members), f"s.{kind}", format="md") == (6, 0, 0)
    files = {name.removeprefix("s-00000.pages/"): text for name, text in tree(out).items()}
    assert {"a.md", "etc/b.md", "c_/c.md", "d/e.md", "_nul.md"} < set(files)
    assert (len(files), files["d/e.md"]) == (6, "[up](../a.md)\n")


def test_a_tar_inside_a_tar_is_not_taken_for_members(job, out):
    inner = tar_of({f"{i}.html": "forged" * 200 for i in range(8)})
    assert job(tar_of({"inner.tar": inner} | PAGES), "a.tar") == (12, 0, 0)
    assert texts(out) == TEXTS


@pytest.mark.parametrize("kind", ["zip", "tar", "jsonl"])
def test_a_damaged_member_is_one_failure(job, out, kind):
    pages = {f"{i:02}.html": f"<p>{text}" for i, text in enumerate(TEXTS)}
    data = bytearray(ARCHIVES[kind](pages))
    place = data.index(b"05.html") + (20 if kind == "zip" else 0)
    data[place : place + 9] = b"\xff" * 9
    assert job(bytes(data), f"a.{kind}") == (11, 0, 1)
    assert texts(out) == TEXTS[:5] + TEXTS[6:]


@pytest.mark.parametrize("lost", [1, 600, 1536])
def test_a_cut_tar_is_one_failure(job, lost):
    data = tar_of({"a.html": "a", "b.html": "b" * 1024})[:2561]
    assert job(data[:-lost], "a.tar") == (2 if lost == 1 else 1, 0, 1)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.zip", zip_of),
        ("b.zip", lambda members: zip_of(members, zipfile.ZIP_BZIP2)),
        ("a.tar.gz", lambda members: gzip.compress(tar_of(members))),
        ("a.jsonl.gz", lambda members: gzip.compress(ARCHIVES["jsonl"](members))),
    ],
)
def test_a_bomb_is_one_failure(job, out, monkeypatch, name, make):
    monkeypatch.setattr(reading, "_HARMLESS_SIZE", 100_000)
    assert job(make({"a.html": "<!--" + " " * 2**21, "b.html": "b"}), name) == (1, 0, 1)
    assert "zip bomb" in failures(out)[0]["message"]


def test_a_message_has_its_date_and_its_own_lines(job, out):
    assert job(mbox_of({"<a>": "<pre>x\n>From here\nFrom there</pre>"}), "a.mbox") == (1, 0, 0)
    assert (rows(out)[0]["date"], texts(out)) == (
        "2031-01-01T08:00:00Z",
        ["```\nx\nFrom here\nFrom there\n```"],
    )


def test_columns_can_be_named_and_bad_rows_fail_alone(job, out):
    lines = '\ufeff{"n": 7, "at": "https://a.test/", "page": "<a href=p>x</a>"}\r\n\n{"n": 8}\n[]'
    columns = {"html_column": "page", "url_column": "at", "id_column": "n"}
    assert job(lines.encode(), "a.jsonl", **columns) == (1, 0, 2)
    assert (rows(out)[0]["id"], texts(out)) == ("7", ["[x](https://a.test/p)"])


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_a_table_without_the_column_fails_once_or_is_passed_over(tmp_path, out, kind):
    folder = write(tmp_path / "in", {f"a.{kind}": ARCHIVES[kind](PAGES)})
    assert summary_of(folder, out, html_column="x").passed_over == {"table without a column x": 1}
    assert run(folder / f"a.{kind}", out, html_column="x") == (0, 0, 1)
    assert "only 'id', 'html'" in failures(out)[0]["message"]


@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize("number", range(3))
def test_a_garbled_tar_header_costs_only_its_member(tmp_path, number, is_piped):
    data = bytearray(tar_of({f"{i}.html": f"page {i}" for i in range(3)}))
    data[number * 1024] ^= 1
    (path := tmp_path / "a.tar").write_bytes(data)
    assert run(io.BytesIO(data) if is_piped else path, tmp_path / "out") == (2, 0, 1)
    assert [line["class"] for line in failures(tmp_path / "out")] == ["InvalidInputError"]


def test_a_hole_joins_no_two_records(job, out):
    request = record(9, b"", http="Cookie: secret\r\n", kind="request")
    start, end = RECORDS[0].index(b"Content-Length"), request.index(b"\r\nContent-Length")
    assert job(RECORDS[0][:start] + bytes(512) + request[end:] + RECORDS[1], "a.warc") == (1, 0, 1)
    assert texts(out) == [TEXTS[1]]
