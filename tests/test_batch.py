"""Batch jobs over files and folders: what they write, and what they do again."""

import io
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing

import pyarrow.json
import pytest
from batches import failures, rows, run, tree, write

from streamdown import ConfigError, convert, extract
from streamdown.batch import convert_all, tasks
from streamdown.batch.ledger import WORTH_RETRYING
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
    files = {"a.html": "a", "sub/B.HTM": "b", "sub/c.d.xhtml.GZ": "c", "style.css": "x"}
    assert run(write(tmp_path / "in", files), out) == (3, 0, 0)
    assert tree(out) == {"a.md": "a\n", "sub/B.md": "b\n", "sub/c.d.md": "c\n"}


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


def test_an_input_is_never_overwritten(tmp_path):
    write(tmp_path, {"page.md": "<b>a</b>"})
    run(tmp_path / "page.md", tmp_path)
    assert sorted(tree(tmp_path).values()) == ["**a**\n", "<b>a</b>"]


def test_nothing_is_written_through_a_link(tmp_path, out):
    outside = write(tmp_path / "outside", {"kept": "kept"})
    out.mkdir()
    (out / "sub").symlink_to(outside)
    (out / "a.md").symlink_to(outside / "kept")
    assert run(write(tmp_path / "in", {"a.html": "a", "sub/b.html": "b"}), out) == (1, 0, 1)
    assert tree(outside) == {"kept": "kept"}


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
    assert run(site, out, format=format) == ((2, 18, 1) if format == "md" else (4, 16, 1))
    expected = [f"**page {i}**\n" for i in range(18)] + ["added\n", "changed\n"]
    assert texts(out, format) == sorted(expected)


@FORMATS
def test_changed_options_and_lost_outputs_are_done_again(site, out, format):
    run(site, out, format=format)
    assert run(site, out, format=format, emphasis="_") == (20, 0, 0)
    min(out.glob(f"*.{format}")).unlink()
    run(site, out, format=format, emphasis="_")
    assert texts(out, format) == sorted(f"__page {i}__\n" for i in range(20))


@FORMATS
def test_a_moved_folder_is_not_converted_twice(site, out, format):
    run(site, out, format=format)
    assert run(site.rename(site.with_name("moved")), out, format=format) == (0, 20, 0)


def test_a_shard_keeps_the_files_that_a_later_command_does_not_name(site, out):
    run(site, out, format="jsonl")
    run(write(site, {"03.html": "changed"}) / "03.html", out, format="jsonl")
    assert [row["id"] for row in rows(out)] == [f"{i:02}.html" for i in range(20)]
    assert rows(out)[3]["markdown"] == "changed\n"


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
        ledger.execute("PRAGMA user_version = 2")
    with pytest.raises(ConfigError, match="later streamdown"):
        run(site, out)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "csv"},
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
    monkeypatch.setattr(tasks, "_ROWS_AT_ONCE", 3)
    assert run(site, out, format=format) == (20, 0, 0)
    assert texts(out, format) == sorted(f"**page {i}**\n" for i in range(20))


def test_the_command_sums_up_and_tells_its_endings_apart(site, out, capsys):
    command = ["batch", str(site), "-o", str(out), "--jobs", "1", "--emphasis", "_"]
    assert main(command) == 0
    assert capsys.readouterr().err == "20 converted, 0 up to date, 0 failed\n"
    assert (out / "07.md").read_text() == "__page 7__\n"
    write(site, {"bad.html": b"%PDF-1.7"})
    assert main(command) == 3
    assert "20 up to date, 1 failed; see" in capsys.readouterr().err
    assert main([*command, str(site / "missing")]) == 1


def test_a_page_that_fails_removes_only_its_own_output(tmp_path):
    folder = write(tmp_path / "in", {"a.html": "<p>a", "b.html": "%PDF-1.7"})
    out = write(tmp_path / "out", {"b.md": "my notes"})
    assert run(folder, out) == (1, 0, 1)
    write(folder, {"a.html": "%PDF-1.7", "b.html": "%PDF-2.0 "})
    assert run(folder, out) == (0, 0, 2)
    assert set(tree(out)) == {"b.md", "failures.jsonl"}
    assert (out / "b.md").read_text() == "my notes"
