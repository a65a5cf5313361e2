"""What a batch job may replace or delete in OUT, and what it keeps."""

import io
import json
import os
import sqlite3
from contextlib import closing
from hashlib import sha256

import attrs
import pytest
from batches import failures, record, rows, run, summary_of, tree, write

from streamdown import Limits
from streamdown.batch import plan
from streamdown.options import Options

PDF = "%PDF-1.7"
# Inputs, the format, and the output that the page "one" goes to.
OUTPUTS = pytest.mark.parametrize(
    ("name", "format", "output"),
    [
        ("a.html", "md", "a.md"),
        ("a.html", "jsonl", "pages-00000.jsonl"),
        ("a.warc", "jsonl", "a-00000.jsonl"),
        ("a.warc", "md", "a-00000.pages/00000-example-org-1.md"),
    ],
)
FORMATS = pytest.mark.parametrize("format", ["md", "jsonl"])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "in", {"other.html": "other"})


def put(folder, name, text):
    return write(folder, {name: record(1, text.encode()) if name.endswith("warc") else text})


def everything(out):
    """All the Markdown in files and rows."""
    files = [text for name, text in tree(out).items() if name.endswith(".md")]
    return sorted(text.strip() for text in files + [row["markdown"] for row in rows(out)])


@OUTPUTS
def test_a_strangers_file_keeps_its_name(folder, out, name, format, output):
    mine = dict.fromkeys([output, "failures.jsonl", ".streamdown-0a.tmp"], '{"markdown": "mine"}')
    write(out, mine)
    summary = summary_of(write(put(folder, name, "one"), {"bad.html": PDF}), out, format=format)
    assert (summary.converted, summary.failed) == (2, 1)
    assert "bad.html" in summary.failure_list.read_text()
    assert sum("one" in text for text in tree(out).values()) == 1
    for gone in (name, "bad.html"):
        (folder / gone).unlink()
    run(folder, out, format=format)
    assert mine.items() <= tree(out).items()
    assert len(tree(out)) == len(mine) + 1


def test_a_name_taken_after_a_failure_is_given_up(folder, out):
    run(put(folder, "a.html", PDF), out)
    write(out, {"a.md": "mine"})
    assert run(put(folder, "a.html", "one"), out) == (1, 1, 0)
    assert everything(out) == ["mine", "one", "other"]


@OUTPUTS
def test_an_edited_output_is_neither_replaced_nor_deleted(folder, out, name, format, output):
    run(put(folder, name, "one"), out, format=format)
    status = (out / output).stat()
    edited = (out / output).read_text().replace("one", "ONE")
    os.utime(write(out, {output: edited}) / output, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert run(folder, out, format=format) == (0, 2, 0)
    assert run(put(folder, name, "two"), out, format=format)[2] == 1
    assert "move it away" in failures(out)[0]["message"]
    assert failures(out)[0]["id"] == (name if name.endswith(".html") else None)
    (folder / name).unlink()
    run(folder, out, format=format)
    assert (out / output).read_text() == edited


def test_a_strangers_file_in_a_folder_of_pages_stays(folder, out):
    run(put(folder, "a.warc", "one"), out, format="md")
    write(out, {"a-00000.pages/thesis.txt": "mine"})
    run(write(folder, {"a.warc": record(2, b"two")}), out, format="md")
    assert sorted(tree(out / "a-00000.pages").values()) == ["mine", "two\n"]


def test_an_input_is_never_replaced(tmp_path):
    write(tmp_path, {"a.html": "one", "a.txt": "<p>two"})
    assert run([tmp_path / "a.html", tmp_path / "a.txt"], tmp_path, output="text") == (2, 0, 0)
    assert sorted(tree(tmp_path).values()) == ["<p>two", "one", "one\n", "two\n"]


def test_nor_an_output_that_has_become_an_input(folder, out):
    run(folder, out)
    run([write(folder, {"other.html": "changed"}), out / "other.md"], out)
    assert (out / "other.md").read_text() == "other\n"


def test_outputs_are_not_taken_for_inputs(folder):
    for counts in (1, 0, 0), (0, 1, 0):
        summary = summary_of(folder, folder / "out", format="jsonl")
        assert (*attrs.astuple(summary)[:3], summary.passed_over) == (*counts, {})


def test_nothing_is_written_through_a_link(tmp_path, folder, out):
    outside = write(tmp_path / "outside", {"kept": "kept"})
    out.mkdir()
    (out / "sub").symlink_to(outside)
    (out / "other.md").symlink_to(outside / "kept")
    assert run(write(folder, {"sub/b.html": "b"}), out) == (1, 0, 1)
    assert (tree(outside), (out / "other.md").is_symlink()) == ({"kept": "kept"}, True)


def test_a_replaced_output_keeps_its_permissions(folder, out):
    run(folder, out)
    (out / "other.md").chmod(0o600)
    assert run(write(folder, {"other.html": "changed"}), out) == (1, 0, 0)
    assert (out / "other.md").stat().st_mode & 0o777 == 0o600


@OUTPUTS
def test_a_failure_keeps_the_last_good_output(folder, out, name, format, output):
    run(put(folder, name, "one"), out, format=format)
    assert run(put(folder, name, PDF), out, format=format) == (0, 1, 1)
    assert everything(out) == ["one", "other"]


@OUTPUTS
@pytest.mark.parametrize("left", [b"", bytes(9000)], ids=["empty", "zeros"])
def test_an_output_that_a_power_cut_blanked_is_made_again(folder, out, name, format, output, left):
    run(put(folder, name, "one"), out, format=format)
    (out / output).write_bytes(left)
    assert run(folder, out, format=format)[2] == 0
    assert everything(out) == ["one", "other"]


@OUTPUTS
def test_renamed_and_deleted_inputs_are_followed(folder, out, name, format, output):
    run(put(folder, name, "one"), out, format=format)
    (folder / "sub").mkdir()
    renamed = (folder / name).rename(folder / f"sub/new-{name}")
    run(folder, out, format=format)
    assert everything(out) == ["one", "other"]
    renamed.unlink()
    assert run(folder, out, format=format) == (0, 1, 0)
    assert (everything(out), len(list(out.iterdir()))) == (["other"], 2)


@FORMATS
def test_a_folder_that_looks_empty_deletes_nothing(folder, out, format):
    run(folder, out, format=format)
    (folder / "other.html").unlink()
    assert (run(folder, out, format=format), everything(out)) == ((0, 0, 0), ["other"])


def test_rows_that_a_command_does_not_name_stay_as_they_are(folder, out):
    run(write(folder, {"a.html": "aaaa", "z.html": "<i>z</i>"}), out, format="jsonl")
    before = rows(out)
    (folder / "other.html").unlink()
    assert run(folder / "a.html", out, format="jsonl", limits=Limits(max_input=3)) == (0, 0, 1)
    assert run(folder / "a.html", out, format="jsonl", emphasis="_") == (1, 0, 0)
    assert rows(out) == before


def test_one_commands_failures_do_not_erase_anothers(tmp_path, out):
    write(tmp_path, {"a.html": PDF, "b.html": PDF, "c.html": "c"})
    assert [run(tmp_path / f"{name}.html", out)[2] for name in "abc"] == [1, 1, 0]
    assert [line["id"] for line in failures(out)] == ["a.html", "b.html"]


def test_a_new_option_converts_nothing_again(folder, out, monkeypatch):
    @attrs.frozen(kw_only=True, eq=False)
    class LaterOptions(Options):
        novelty: bool = False

    run(folder, out, emphasis="_")
    monkeypatch.setattr(plan, "options_from", lambda given: LaterOptions(**given))
    assert run(folder, out, emphasis="_") == (0, 1, 0)


class TestFormat1:
    """A job as release 0.1.0 stored it."""

    SCHEMA = """
    CREATE TABLE units (
        key INTEGER PRIMARY KEY, path BLOB, name BLOB, suffix TEXT, part INTEGER,
        is_archive INTEGER, stamp TEXT, recipe TEXT, output BLOB, claim TEXT, start INTEGER,
        stop INTEGER, began INTEGER, ended INTEGER, state INTEGER DEFAULT 0,
        converted INTEGER DEFAULT 0, failures TEXT DEFAULT '[]', named_in INTEGER,
        done_in INTEGER DEFAULT 0, UNIQUE (path, suffix, part)
    );
    CREATE INDEX by_claim ON units (claim);
    CREATE INDEX by_name ON units (name, stamp);
    CREATE TABLE found (
        path BLOB, name BLOB, is_archive INTEGER, size INTEGER, stamp TEXT, PRIMARY KEY (name, path)
    ) WITHOUT ROWID;
    PRAGMA user_version = 1;
    """

    def store(self, out, units, files, state=1):
        """Each unit is a path or a pipe's bytes, its output, and how many pages it converted."""
        write(out, files)
        (out / ".streamdown").mkdir()
        with closing(sqlite3.connect(out / ".streamdown/ledger.sqlite")) as ledger, ledger:
            ledger.executescript(self.SCHEMA)
            for source, output, converted in units:
                if is_pipe := isinstance(source, bytes):
                    path = name = output.rpartition("-")[0]
                    size, stamp = len(source), f"{sha256(source).hexdigest()} None"
                else:
                    path, name, status = str(source), source.name, source.stat()
                    size = status.st_size
                    stamp = f"{size} {status.st_mtime_ns} {status.st_ctime_ns}"
                failure = {"source": path, "id": name, "class": "OSError", "format_version": 1}
                ledger.execute(
                    "INSERT INTO units VALUES "
                    "(NULL, ?, ?, ?, 0, ?, ?, 'abd3', ?, ?, 0, ?, NULL, NULL, ?, ?, ?, 1, 1)",
                    [
                        *(path.encode(), name.encode(), os.path.splitext(output)[1]),
                        *(is_pipe or name.endswith(".warc"), stamp, output.encode(), output),
                        *(size, state, converted * state),
                        json.dumps([] if converted else [failure]),
                    ],
                )

    def row(self, source, text):
        fields = {"id": "x", "url": None, "markdown": text + "\n", "metadata": {"title": None}}
        return (
            json.dumps(fields | {"source": str(source), "status": None, "format_version": 1}) + "\n"
        )

    @OUTPUTS
    @pytest.mark.parametrize("state", [1, 0], ids=["finished", "killed"])
    def test_it_resumes_with_nothing_doubled(self, tmp_path, out, name, format, output, state):
        source = put(tmp_path / "in", name, "one") / name
        old = {output: self.row(source, "old") if format == "jsonl" else "old\n"}
        old |= {} if state else {".streamdown-0a.tmp": "half"}
        self.store(out, [(source, output.partition("/")[0], 1)], old, state)
        assert run(source.parent, out, format=format) == (1, 0, 0)
        assert (list(tree(out)), everything(out)) == ([output], ["one"])

    def test_a_pipe_resumes(self, out):
        piped = record(1, b"one")
        head = piped[: piped.index(b"\r\n\r\n") + 4]
        output = f"stream-{sha256(head).hexdigest()[:8]}-00000.jsonl"
        self.store(out, [(piped, output, 1)], {output: self.row("stream", "old")})
        assert (run(io.BytesIO(piped), out), everything(out)) == ((1, 0, 0), ["one"])

    def test_its_rows_and_failures_stay_until_they_are_named(self, folder, out):
        write(folder, {"a.html": "one", "bad.html": PDF})
        a, bad, other = sorted(folder.iterdir())
        old = {"pages-00000.jsonl": self.row(a, "old") + self.row(other, "kept")}
        units = [(path, "pages-00000.jsonl", path != bad) for path in (a, bad, other)]
        self.store(out, units, old | {"failures.jsonl": "{}\n"})
        assert run(a, out, format="jsonl") == (1, 0, 0)
        assert everything(out) == ["kept", "one"]
        assert [line["id"] for line in failures(out)] == ["bad.html"]

    def test_an_output_edited_since_is_left_alone(self, folder, out):
        self.store(out, [(folder / "other.html", "other.md", 1)], {"other.md": "my edits"})
        later = (out / ".streamdown/ledger.sqlite").stat().st_mtime + 1
        os.utime(out / "other.md", (later, later))
        assert run(folder, out) == (0, 0, 1)
        assert (out / "other.md").read_text() == "my edits"
