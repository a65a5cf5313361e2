"""Batch jobs over files and folders: what they write, and what they do again."""

import io
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing

import attrs
import duckdb
import polars
import pyarrow.dataset
import pyarrow.json
import pytest
from batches import failures, record, rows, run, shards, summary_of, tree, write, zip_of

from streamdown import ConfigError, Metadata, convert, extract
from streamdown.batch import convert_all, dispatch
from streamdown.batch.ledger import WORTH_RETRYING
from streamdown.batch.shards import SCHEMA
from streamdown.cli import main

PROSE = "The harbour was rebuilt after the storm, and the boats came back in spring. " * 5
ARTICLE = (
    "<title>Harbour</title><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>"
    f"<article><h1>Harbour</h1><p>{PROSE}<p>{PROSE}</article>"
)
FORMATS = pytest.mark.parametrize("format", ["md", "jsonl"])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def site(tmp_path):
    return write(tmp_path / "in", {f"{i:02}.html": f"<b>page {i}</b>" for i in range(20)})


def texts(out, format):
    if format == "jsonl":
        return sorted(row["markdown"] for row in rows(out))
    return sorted(text for name, text in tree(out).items() if name.endswith(".md"))


def test_a_folder_is_mirrored(tmp_path, out):
    files = {
        "a.html": "a",
        "sub/B.HTM": "b",
        "sub/c.d.xhtml.GZ": "c",
        "e.eml": "Subject: S\n\ne",
        "style.css": "x",
    }
    summary = summary_of(write(tmp_path / "in", files), out)
    assert (summary.converted, summary.passed_over) == (4, {".css file": 1})
    assert tree(out) == {"a.md": "a\n", "sub/B.md": "b\n", "sub/c.d.md": "c\n", "e.md": "e\n"}


def test_several_inputs_are_mirrored_from_the_folder_that_holds_them(tmp_path, out):
    write(tmp_path, {"a/index.html": "a", "b/index.php": "b"})
    assert run([tmp_path / "a", tmp_path / "b/index.php", tmp_path / "a"], out) == (2, 0, 0)
    assert tree(out) == {"a/index.md": "a\n", "b/index.md": "b\n"}


def test_two_inputs_never_share_an_output(tmp_path, out):
    names = ["a.html", "a.htm", "A.html", "a.html.gz", "a.md/b.html", "failures.jsonl/c.html"]
    names += [".streamdown/d.html", "é.html", "e\u0301.html", os.fsdecode(b"\xff.html")]
    folder = write(tmp_path / "in", {name: f"n{i}" for i, name in enumerate(names)})
    assert run(folder, out) == (10, 0, 0)
    first = tree(out)
    assert len({name.casefold() for name in first}) == len(set(first.values())) == 10
    run(write(folder, {"A.HTM": "new"}), out)
    run(write(tmp_path / "other", {"a.html": "other"}), out)
    assert first.items() <= tree(out).items()
    assert len(tree(out)) == 12


def test_shards_load_in_pyarrow(tmp_path, out):
    linked = '<script type="application/ld+json">{}</script>x\u2028y'.format
    files = {
        "a.html": ARTICLE,
        "b.html": linked('{"a": 1}'),
        "c.html": linked('{"a": ["\\ud800"]}'),
    }
    run(write(tmp_path / "in", files), out, format="jsonl")
    table = pyarrow.json.read_json(out / "pages-00000.jsonl").to_pylist()
    assert table == rows(out)
    assert [row["id"] for row in table] == list(files)
    assert (table[0]["markdown"], table[0]["metadata"]["title"]) == (convert(ARTICLE), "Harbour")
    assert json.loads(table[1]["metadata"]["json_ld"]) == [{"a": 1}]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"main": True}, lambda: {"a.md": extract(ARTICLE).markdown}),
        ({"metadata": True}, lambda: {"a.md": convert(ARTICLE, front_matter=True)}),
        ({"output": "text"}, lambda: {"a.txt": convert(ARTICLE, output="text")}),
    ],
)
def test_options_apply(tmp_path, out, options, expected):
    run(write(tmp_path / "in", {"a.html": ARTICLE}), out, **options)
    assert tree(out) == expected()


@FORMATS
def test_bad_documents_are_listed_and_leave_nothing(tmp_path, out, format):
    late = b"<p>" + b"word " * 14_000 + b"\xff"
    folder = write(tmp_path / "in", {"a.html": b"%PDF-1.7", "b.html": late, "c.html": "c"})
    (folder / "d.html").symlink_to("missing")
    os.mkfifo(folder / "pipe.html")
    for _ in range(2):
        assert run(folder, out, format=format)[2] == 3
        assert texts(out, format) == ["c\n"]
        assert [(line["source"], line["class"]) for line in failures(out)] == [
            (str(folder / "a.html"), "InvalidInputError"),
            (str(folder / "b.html"), "EncodingError"),
            (str(folder / "d.html"), "FileNotFoundError"),
        ]
    write(folder, {"a.html": "a", "b.html": "b", "missing": "d"})
    assert run(folder, out, format=format)[2] == 0
    assert not (out / "failures.jsonl").exists()


@FORMATS
def test_only_what_has_changed_is_done_again(site, out, format):
    assert run(site, out, format=format) == (20, 0, 0)
    assert run(site, out, format=format) == (0, 20, 0)
    write(site, {"19.html": "changed", "18.html": b"%PDF-1.7", "00a.html": "added"})
    assert run(site, out, format=format) == (2, 18, 1)
    expected = [f"**page {i}**\n" for i in range(19)] + ["added\n", "changed\n"]
    assert texts(out, format) == sorted(expected)


@FORMATS
def test_changed_options_and_lost_outputs_are_done_again(site, out, format):
    run(site, out, format=format)
    assert run(site, out, format=format, emphasis="_") == (20, 0, 0)
    min(out.glob(f"*.{format}")).unlink()
    run(site, out, format=format, emphasis="_")
    assert texts(out, format) == sorted(f"__page {i}__\n" for i in range(20))


@FORMATS
def test_a_moved_folder_is_not_doubled(site, out, format):
    run(site, out, format=format)
    counts = run(site.rename(site.with_name("moved")), out, format=format)
    # Rows name their source, so they are made again.
    assert counts == ((0, 20, 0) if format == "md" else (20, 0, 0))
    assert len(texts(out, format)) == 20


def test_progress_reaches_its_total(site, out):
    seen = []
    run(site, out, progress=lambda *figures: seen.append(figures))
    total = sum(path.stat().st_size for path in site.iterdir())
    assert (seen[0], seen[-1]) == ((0, total), (total, total))


def test_two_jobs_do_not_share_a_folder(site, out):
    with pytest.raises(OSError, match="another job"):
        run(site, out, progress=lambda *_: run(site, out))


def test_a_ledger_of_a_later_format_is_refused(site, out):
    run(site, out)
    with closing(sqlite3.connect(out / ".streamdown/ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 3")
    with pytest.raises(ConfigError, match="later streamdown"):
        run(site, out)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "csv"},
        {"compress": "rar"},
        {"compress": "gzip", "format": "parquet"},
        {"sections": True, "format": "md"},
        {"sections": True, "max_chars": 0},
        {"max_chars": 100},
        {"site": True, "format": "jsonl"},
        {"status": "200"},
        {"jobs": 0},
        {"bulet": "*"},
        {"article": True},
        {"rewrite_url": lambda u: u},
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(site, out, options):
    with pytest.raises(ConfigError):
        convert_all(site, out, **options)
    assert not out.exists()


@pytest.mark.parametrize("source", [b"site", io.StringIO("WARC/1.1"), [3]])
def test_an_input_of_the_wrong_type_is_refused(out, source):
    with pytest.raises(TypeError, match="expected a path"):
        convert_all(source, out)
    assert not out.exists()


def test_a_missing_extra_is_refused_and_not_held_against_the_documents(site, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "html5_parser", None)
    with pytest.raises(ConfigError, match="pip install"):
        convert_all(site, out, parser="html5")
    assert not out.exists()
    assert run(site, out, parser="html5") == (0, 0, 20)
    with closing(sqlite3.connect(out / ".streamdown/ledger.sqlite")) as ledger:
        assert set(ledger.execute("SELECT state FROM units")) == {(WORTH_RETRYING,)}


def test_a_page_that_found_no_room_for_its_side_buffer_is_tried_again(tmp_path, out, monkeypatch):
    folder = write(tmp_path / "in", {"a.html": "<b></b>" * 30_001 + "a"})
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
        assert run(folder, out, main=True) == (0, 0, 1)
    assert failures(out)[0]["class"] == "SpoolError"
    assert run(folder, out, main=True) == (1, 0, 0)


def test_a_damaged_ledger_is_explained(site, out):
    write(out, {".streamdown/ledger.sqlite": "not a database" * 10})
    with pytest.raises(OSError, match="into an empty folder"):
        run(site, out)


@FORMATS
def test_the_ledger_may_be_read_in_parts(site, out, format, monkeypatch):
    monkeypatch.setattr(dispatch, "_OUTPUTS_AT_ONCE", 3)
    assert run(site, out, format=format) == (20, 0, 0)
    assert texts(out, format) == sorted(f"**page {i}**\n" for i in range(20))


def test_the_command_sums_up_and_tells_its_endings_apart(site, out, capsys):
    command = ["batch", str(site), "-o", str(out), "--jobs", "1", "--emphasis", "_"]
    assert main(command) == 0
    assert capsys.readouterr().err == "20 converted, 0 up to date, 0 failed\n"
    assert (out / "07.md").read_text() == "__page 7__\n"
    write(site, {"bad.html": b"%PDF-1.7", "a.css": ""})
    assert main(command) == 3
    assert "20 up to date, 1 failed, 1 passed over (.css file: 1); see" in capsys.readouterr().err
    assert main([*command, str(site / "missing")]) == 1


def test_a_job_that_finds_nothing_says_why(tmp_path, out, capsys):
    assert main(["batch", str(write(tmp_path / "in", {"a.pdf": "%PDF"})), "-o", str(out)]) == 4
    assert "(.pdf file: 1); the inputs hold no page" in capsys.readouterr().err


def test_an_address_is_explained(out, capsys):
    assert main(["batch", "https://a.test/c.warc?key=SECRET", "-o", str(out)]) == 2
    message = capsys.readouterr().err
    assert ("curl URL |" in message, "SECRET" in message) == (True, False)


class TestSymbolicLinks:
    @pytest.fixture
    def folder(self, tmp_path):
        write(tmp_path, {"in/sub/a.html": "a", "secret.env": "SECRET", "more/b.html": "b"})
        for link, target in {
            "in/x.html": "../secret.env",
            "in/same.html": "sub/a.html",
            "in/more": "../more",
            "in/sub/up": "..",
            "more/loop": "..",
        }.items():
            (tmp_path / link).symlink_to(target)
        return tmp_path / "in"

    def test_those_that_lead_out_are_passed_over(self, folder, out):
        assert summary_of(folder, out).passed_over["link out of the folder"] == 2
        assert tree(out) == {"sub/a.md": "a\n", "same.md": "a\n"}

    def test_they_can_be_followed_without_going_in_circles(self, folder, out):
        run(folder, out, follow_links=True)
        assert set(tree(out)) == {"sub/a.md", "same.md", "x.md", "more/b.md"}


class TestRows:
    BARE = b"<p>one"
    FULL = (
        b"<meta name=description content=D><meta name=keywords content=k>"
        b"<meta property=article:published_time content=2031-01-02><h1 id=t>Two</h1><p>two"
    )

    @pytest.mark.parametrize("order", [1, -1])
    @pytest.mark.parametrize(
        "options",
        [{"format": "jsonl"}, {"compress": "gzip"}, {"sections": True}, {"format": "parquet"}],
        ids=str,
    )
    def test_all_shards_load_together(self, tmp_path, out, options, order):
        first, last = [self.BARE, self.FULL][::order]
        dated = record(1, last, warc="WARC-Date: 2031-05-03T10:00:00.25Z\r\n")
        run(write(tmp_path / "in", {"a.html": first, "z.warc": dated}), out, **options)
        paths = list(map(str, shards(out)))
        is_parquet = paths[0].endswith("parquet")
        for loaded in (
            pyarrow.dataset.dataset(paths, format="parquet" if is_parquet else "json")
            .to_table()
            .to_pylist(),
            (polars.read_parquet if is_parquet else polars.read_ndjson)(paths).to_dicts(),
            duckdb.sql(f"FROM read_{'parquet' if is_parquet else 'json'}({paths})").pl().to_dicts(),
        ):
            full = loaded[::order][-1]
            assert (full["metadata"]["description"], full["metadata"]["keywords"]) == ("D", ["k"])
            assert (loaded[1]["status"], str(loaded[1]["date"])[:10]) == (200, "2031-05-03")

    @pytest.mark.parametrize(
        "first", ["2031-01-02", "2031-01-02T10:00:00+02:00", "2031-01-02 10:00", "2031-13-02", ""]
    )
    def test_text_may_follow_what_looks_like_a_time(self, tmp_path, out, first):
        page = '<meta name=description content="{0}"><meta name=keywords content="{0}">a'.format
        files = {"a.warc": record(1, page(first).encode()), "z.html": page("2020")}
        run(write(tmp_path / "in", files), out, format="jsonl")
        paths = list(map(str, shards(out)))
        for loaded in (
            pyarrow.dataset.dataset(paths, format="json").to_table().to_pylist(),
            polars.read_ndjson(paths).to_dicts(),
            duckdb.sql(f"FROM read_json({paths})").pl().to_dicts(),
        ):
            one, other = (row["metadata"] for row in loaded)
            assert (one["description"].rstrip(), one["keywords"][0].rstrip()) == (first, first)
            assert (other["description"], other["keywords"]) == ("2020", ["2020"])

    def test_a_first_row_is_left_alone_if_no_other_differs_in_type(self, tmp_path, out):
        run(
            write(
                tmp_path / "in", {"a.warc": record(1, self.FULL), "z.warc": record(2, self.FULL)}
            ),
            out,
        )
        one, other = (row["metadata"] for row in rows(out))
        assert one == other
        assert (one["published"], one["author"]) == ("2031-01-02", None)

    def test_the_schema_has_every_field(self, tmp_path, out):
        run(write(tmp_path / "in", {"a.html": ARTICLE}), out, sections=True, main=True)
        assert set(rows(out)[0]) == set(SCHEMA)
        assert list(SCHEMA["metadata"]) == list(attrs.fields_dict(Metadata))

    @pytest.mark.parametrize(
        "options", [{"compress": "gzip"}, {"compress": "zstd"}, {"format": "parquet"}], ids=str
    )
    def test_every_format_keeps_the_rows_that_are_not_done_again(self, site, out, options):
        run(site, out, **options)
        before = rows(out)
        assert run(write(site, {"03.html": "changed"}), out, **options) == (1, 19, 0)
        assert rows(out) == [*before[:3], before[3] | {"markdown": "changed\n"}, *before[4:]]

    def test_sections_have_their_pages_title_and_source(self, tmp_path, out):
        page = "<h1 id=a>A</h1><p>one<h1 id=b>B</h1><p>two<title>Late</title>"
        folder = write(tmp_path / "in", {"a.html": page, "b.html": ""})
        assert run(folder, out, sections=True, base_url="https://a.test/") == (2, 0, 0)
        assert [(row["section"], row["headings"], row["anchor"]) for row in rows(out)] == [
            (0, ["A"], "a"),
            (1, ["B"], "b"),
        ]
        assert {(row["title"], row["url"], row["source"]) for row in rows(out)} == {
            (extract(page).metadata.title, "https://a.test/a.html", str(folder / "a.html"))
        }


class TestLinks:
    def link(self, tmp_path, href, files=(), **options):
        files = {"sub/a.html": f"<a href='{href}'>x</a>"} | dict.fromkeys(files, "<p>y")
        run(write(tmp_path / "in", files), tmp_path / "out", **options)
        return (tmp_path / "out/sub/a.md").read_text().strip()[len("[x](") : -1]

    @pytest.mark.parametrize(
        ("href", "file", "expected"),
        [
            ("../b.html?v=1#top", "b.html", "../b.md#top"),
            ("b.html", "sub/b.html.gz", "b.md"),
            ("caf%C3%A9%20%23.htm", "sub/café #.htm", "café%20%23.md"),
            ("../", "index.html", "../index.md"),
            ("b", "sub/b.html", "b.md"),
            ("x.md/b.html", "sub/x.md/b.html", "x.md~/b.md"),
            ("missing.html", "sub/missing.htm", "missing.html"),
            ("//a.test/b.html", "b.html", "//a.test/b.html"),
            ("/b.html", "b.html", "/b.html"),
        ],
    )
    def test_a_link_to_a_page_leads_to_its_output(self, tmp_path, href, file, expected):
        assert self.link(tmp_path, href, [file]) == expected

    def test_even_under_another_name(self, tmp_path, out):
        write(out, {"b.md": "mine"})
        assert (out / "sub" / self.link(tmp_path, "../b.html", ["b.html"])).read_text() == "y\n"

    def test_links_follow_pages_that_come_and_go(self, tmp_path, out):
        self.link(tmp_path, "b.html", ["c.html"])
        assert run(write(tmp_path / "in", {"sub/b.html": "b"}), out) == (2, 1, 0)
        assert tree(out)["sub/a.md"] == "[x](b.md)\n"
        (tmp_path / "in/sub/b.html").unlink()
        run(tmp_path / "in", out)
        assert tree(out)["sub/a.md"] == "[x](b.html)\n"

    @pytest.mark.parametrize("base", ["/v1/", "/v1", "/v1/index.html"])
    def test_a_base_address_follows_the_folder(self, tmp_path, base):
        link = self.link(tmp_path, "x.png", base_url="https://a.test" + base)
        assert link == "https://a.test/v1/sub/x.png"

    @pytest.mark.parametrize("href", ["/b.html", "https://a.test/b.html"])
    def test_a_site_knows_its_own_addresses(self, tmp_path, href):
        link = self.link(tmp_path, href, ["b.html"], site=True, base_url="https://a.test/")
        assert link == "../b.md"

    def test_a_site_has_a_target_for_each_fragment(self, tmp_path, out):
        files = {"a.html": "<a href='b.html#é:1'>x</a>", "b.html": "<p id='é:1'>y"}
        run(write(tmp_path / "in", files), out, site=True)
        assert tree(out) == {"a.md": "[x](b.md#%C3%A9%3A1)\n", "b.md": '<a id="%C3%A9%3A1"></a>y\n'}

    def test_a_site_may_be_an_archive(self, tmp_path, out):
        write(tmp_path, {"s.zip": zip_of({"a.html": "<a href=b.html>x</a>", "b.html": "y"})})
        run(tmp_path / "s.zip", out, site=True)
        assert tree(out)["s-00000.pages/a.md"] == "[x](b.md)\n"

    def test_a_site_has_the_pictures_that_it_shows(self, tmp_path, out):
        shown = ["i/a.png", "../secret.png", "leak.png", "out/secret.png", "none.png"]
        page = "".join(f"<img src={name} alt=x>" for name in shown)
        write(tmp_path, {"secret.png": "SECRET", "in/i/a.png": "A", "in/i/unused.png": "U"})
        folder = write(tmp_path / "in", {"a.html": page})
        (folder / "leak.png").symlink_to("../secret.png")
        (folder / "out").symlink_to("..")
        summary = summary_of(folder, out, site=True)
        assert (summary.converted, summary.failed, summary.passed_over[".png file"]) == (1, 0, 1)
        assert set(tree(out)) == {"a.md", "i/a.png"}
        assert run(write(folder, {"i/a.png": "B"}), out, site=True) == (0, 1, 0)
        assert tree(out)["i/a.png"] == "B"
        run(write(folder, {"a.html": "none"}), out, site=True)
        assert sorted(path.name for path in out.iterdir()) == [".streamdown", "a.md"]

    @pytest.mark.parametrize("format", ["md", "jsonl"])
    def test_embedded_images_are_saved(self, tmp_path, out, format):
        folder = write(tmp_path / "in", {"sub/a.html": "<img alt=x src='data:image/gif,GIF89a'>"})
        run(folder, out, format=format, save_images=out / "img")
        link = texts(out, format)[0].strip()[len("![x](") : -1]
        assert ((out / "sub" if format == "md" else out) / link).read_text() == "GIF89a"

    def test_pictures_may_differ_only_in_case(self, tmp_path, out):
        files = {"a.png": "small", "A.png": "large", "p.html": "<img src=a.png><img src=A.png>"}
        run(write(tmp_path / "in", files), out, site=True)
        assert [tree(out)[name] for name in ("a.png", "A.png")] == ["small", "large"]

    def test_a_site_in_place_never_owns_its_pictures(self, tmp_path):
        write(tmp_path, {"a.html": "<img src=a.png alt=x>", "a.png": "A"})
        assert run(tmp_path, tmp_path, site=True) == (1, 0, 0)
        run(write(tmp_path, {"a.html": "none"}), tmp_path, site=True)
        assert (tmp_path / "a.png").read_text() == "A"
