"""The command: in this process where that is enough, and as a child where it is not."""

import base64
import gzip
import json
import os
import pty
import re
import select
import signal
import stat
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import NamedTuple

import attrs
import pytest
from server import EARLY_HINTS, HEAD, PATIENCE, Gate, serving
from urllib3.util import parse_url

import streamdown
from streamdown import Limits, convert, extract
from streamdown.cli import fetch, main
from streamdown.cli.commands import convert as command
from streamdown.cli.commands import options_of
from streamdown.options import Options

PROSE = "The café was rebuilt after the storm, and the boats came back in spring. " * 5
PAGE = (
    "<meta charset=utf-8><title>Harbour</title><nav><a href=/>Home</a></nav><article>"
    f'<h1>Harbour</h1><p>{PROSE}<h2 id=later>"Later"</h2><p>{PROSE}<p>{PROSE}</article>'
)
COMMAND = [sys.executable, "-m", "streamdown"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def failed_with(self, words):
        return self.status == 1 and words in self.err and self.err.count("\n") == 1


@pytest.fixture
def run(capfd):
    return lambda *words: Result(main(list(map(str, words))), *capfd.readouterr())


@pytest.fixture
def page(tmp_path):
    (path := tmp_path / "page.html").write_text(PAGE, encoding="utf-8")
    return path


@pytest.fixture
def server():
    with serving() as running:
        yield running


def options_for(*words):
    return options_of(command.make_context("streamdown", list(words)).params)


class TestFlags:
    def test_only_what_is_given_is_passed_on(self):
        assert options_for() == {}
        assert options_for("--no-escape", "--keep-hidden", "--bullet", "*", "--include", "p") == {
            "escape": False,
            "keep_hidden": True,
            "bullet": "*",
            "include": "p",
        }

    def test_a_repeated_selector_adds_up(self):
        given = options_for("--exclude", "nav", "--include", "p", "--exclude", "footer")
        assert given == {"include": "p", "exclude": "nav, footer"}

    def test_every_option_and_limit_has_one(self):
        fields = {field.name for field in attrs.fields(Options) + attrs.fields(Limits)}
        lacking = fields - {param.name for param in command.params}
        assert lacking == {"article", "limits", "rewrite_url", "rules"}

    def test_a_number(self):
        assert options_for("--wrap", "72") == {"wrap": 72}

    def test_limits(self):
        assert options_for("--max-errors", "0") == {"limits": Limits(max_errors=0)}
        given = options_for("--untrusted", "--max-input", "2MiB", "--max-depth", "none")
        assert given["limits"] == attrs.evolve(Limits.untrusted(), max_input=2**21, max_depth=None)

    @pytest.mark.parametrize(
        "words",
        [
            "--nonsense",
            "--bullet x",
            "--encoding nonsense",
            "--include p:hover",
            "--max-depth -1",
            "--timeout nan",
            "--header colonless",
            "--max-chars 500",
            "--sections --json",
            "--main --article-to x",
            "--article-to -",
            "-o folder/",
            "--overlap 5",
        ],
    )
    def test_bad_usage(self, run, page, words):
        result = run(page, *words.split())
        assert (result.status, result.out) == (2, "")
        assert "Error: " in result.err

    def test_version(self, run):
        is_source = streamdown.parse.machine.__file__.endswith(".py")
        build = "interpreted" if is_source else "compiled"
        assert run("--version") == (0, f"streamdown {streamdown.__version__} ({build})\n", "")

    @pytest.mark.parametrize("name", ["batch", "explain"])
    def test_help_leads_to_the_other_commands(self, run, name):
        assert f"streamdown {name}" in run("--help").out
        assert run(name, "--help").out.startswith(f"Usage: streamdown {name}")

    def test_help_is_grouped(self, run):
        text = run("--help").out
        places = [text.index(word) for word in ("--main", "--bullet", "Limits:", "--max-input N")]
        assert places == sorted(places)


class TestResults:
    def test_a_file(self, run, page):
        assert run(page) == (0, convert(PAGE), "")
        assert run(page, "--output", "text").out == convert(PAGE, output="text")

    def test_a_gzipped_file(self, run, tmp_path):
        (path := tmp_path / "page.html.gz").write_bytes(gzip.compress(PAGE.encode()))
        assert run(path).out == convert(PAGE)

    def test_report(self, run, page):
        report = json.loads(run(page, "--report", "--metadata").err)
        assert (report["encoding_source"], report["bytes_read"]) == ("meta", page.stat().st_size)
        assert report["metadata"]["title"] == "Harbour"

    def test_main(self, run, page):
        assert run(page, "--main").out == extract(PAGE).markdown != convert(PAGE)

    def test_article_to(self, run, page, tmp_path):
        assert run(page, "--article-to", tmp_path / "main.md").out == convert(PAGE)
        assert (tmp_path / "main.md").read_text("utf-8") == extract(PAGE).markdown

    @pytest.mark.parametrize("words", [[], ["--main"]])
    def test_json(self, run, page, words):
        result = json.loads(run(page, "--json", *words).out)
        assert result["markdown"] == run(page, *words).out
        assert result["metadata"]["title"] == "Harbour"
        article = extract(PAGE)
        verdict = (article.page_type, article.confidence) if words else (None, None)
        assert (result.get("page_type"), result.get("confidence")) == verdict

    @pytest.mark.parametrize("words", [[], ["--main"]])
    def test_sections(self, run, page, words):
        lines = run(page, "--sections", "--max-chars", 200, *words).out.splitlines()
        rows = [json.loads(line) for line in lines]
        assert max(len(row["markdown"]) for row in rows) <= 200
        assert (rows[-1]["headings"], rows[-1]["anchor"]) == (["Harbour", '"Later"'], "later")
        assert ("Home" in lines[0]) == (not words)
        assert {(row["title"], row["source"]) for row in rows} == {("Harbour", str(page))}

    def test_sections_take_their_sizes(self, run, page):
        lines = run(page, "--sections", "--max-chars=300", "--min-chars=99", "--overlap=80").out
        pieces = streamdown.sections(PAGE, 300, min_chars=99, overlap=80)
        found = [json.loads(line)["markdown"] for line in lines.splitlines()]
        assert found == [piece.markdown for piece in pieces]

    def test_several_files(self, run, page, tmp_path):
        (other := tmp_path / "other.html").write_text("<p>two")
        assert run(page, other).out == convert(PAGE) + "\ntwo\n"
        assert len([json.loads(line) for line in run(page, other, "--json").out.splitlines()]) == 2
        assert run(page, other, "-o", other).failed_with("is also the input")
        other.write_text("%PDF-1.7")
        assert run(page, other).failed_with("other.html: the input is PDF")
        assert run(page, tmp_path / "missing").out == ""

    def test_several_files_keep_their_notes_and_links_apart(self, run, page):
        page.write_text("<a href=/x>x</a><sup><a href=#fn1>1</a></sup><ol><li id=fn1>A note</ol>")
        markdown = run(page, page, "--link-style", "reference").out
        assert sorted(re.findall(r"(?m)^\[(.*)\]: ", markdown)) == ["1", "^1", "^p2-1", "p2-1"]

    def test_embedded_images_are_saved(self, run, page, tmp_path):
        gif = b"GIF89a and so on"
        urls = [f"data:image/png;base64,{base64.b64encode(gif).decode()}", "data:image/png,junk"]
        images = "".join(f"<img alt=x src='{url}'>" for url in urls * 2)
        page.write_text(PAGE.replace("</article>", images), "utf-8")
        (tmp_path / "notes").mkdir()
        outputs = tmp_path / "notes/all.md", tmp_path / "main.md"
        run(page, "-o", outputs[0], "--article-to", outputs[1], "--save-images", tmp_path / "img")
        (saved,) = (tmp_path / "img").iterdir()
        assert (saved.suffix, saved.read_bytes()) == (".gif", gif)
        for output in outputs:
            first, junk = re.findall(r"!\[x\]\((.*?)\)", output.read_text("utf-8"))[:2]
            assert ((output.parent / first).resolve(), junk) == (saved.resolve(), urls[1])

    def test_so_is_a_drawing(self, run, page, tmp_path):
        svg = '<!-- a > b --><!DOCTYPE svg [<!ENTITY e "x">]> <svg></svg>'
        page.write_text(f"<img alt=x src='data:image/svg+xml,{svg}'>")
        markdown = run(page, "--save-images", tmp_path / "img").out
        (saved,) = (tmp_path / "img").glob("*.svg")
        assert (saved.name in markdown, saved.read_text()) == (True, svg)

    def test_slips_get_advice(self, run, page):
        assert run("a.test/p?token=secret").failed_with("https://a.test/p\n")
        assert run(page, "out.md").failed_with("-o out.md")
        assert "use -o" in run(page, "--output", "out.md").err
        assert "fetches nothing" in run("batch", "a.test/p", "-o", page.parent).err
        assert run(page.rename(page.with_suffix(".jsonl"))).failed_with("streamdown batch")

    def test_a_section_is_one_line_to_any_reader(self, run, page):
        page.write_text("<p>a\u2028b\u2029c", encoding="utf-8")
        (line,) = run(page, "--sections").out.splitlines()
        assert json.loads(line)["markdown"] == convert(page)

    def test_explain(self, run, page, tmp_path):
        assert run("explain", page, "-o", tmp_path / "why.html") == (0, "", "")
        report = (tmp_path / "why.html").read_text("utf-8")
        assert all(word in report for word in ("kept", "dropped", "Home", "café"))

    @pytest.mark.parametrize(
        "words", ["explain PAGE", "PAGE --json", "PAGE --sections", "BAD", "PAGE -BAD"]
    )
    def test_nothing_drives_the_terminal(self, run, page, words):
        controls = "\x1b[2J\x9b2J\x07"
        page.write_text(f"<title>{controls}</title><h1 id='{controls}'>{PROSE}{controls}", "utf-8")
        result = run(*words.replace("PAGE", str(page)).replace("BAD", controls).split(" "))
        assert result.out + result.err
        assert not set(result.out + result.err) & set("\x1b\x9b\x07")

    def test_failures_take_one_line(self, run, page, tmp_path):
        assert run(tmp_path / "no\nsuch").failed_with(r"no\nsuch: No such file")
        assert run(tmp_path).failed_with("streamdown batch")
        assert run(page, "--max-nodes", 2).failed_with("--max-nodes")
        assert run(page, "-o", tmp_path / "no" / "out.md").failed_with("out.md: No such file")


class TestOutputFile:
    def test_it_is_replaced_only_on_success(self, run, page, tmp_path):
        (out := tmp_path / "out.md").write_text("old")
        assert run(page, "-o", out, "--max-nodes", 8).status == 1
        assert out.read_text() == "old"
        assert run(page, "-o", out) == (0, "", "")
        assert out.read_text("utf-8") == convert(PAGE)
        assert set(tmp_path.iterdir()) == {page, out}

    @pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
    @pytest.mark.parametrize("flag", ["-o", "--article-to"])
    def test_it_is_never_the_input(self, run, page, tmp_path, link, flag):
        link(alias := tmp_path / "alias", page)
        assert run(page, flag, alias).failed_with("is also the input")
        assert page.read_text("utf-8") == PAGE

    def test_nor_the_file_on_standard_input(self, page):
        with page.open("rb") as source:
            child = subprocess.run([*COMMAND, "-o", page], stdin=source, capture_output=True)
        assert (child.returncode, page.read_text("utf-8")) == (1, PAGE)

    def test_permissions_are_kept_or_usual(self, run, page, tmp_path):
        (out := tmp_path / "out.md").touch()
        out.chmod(0o660)
        run(page, "-o", out)
        run(page, "-o", tmp_path / "new.md")
        assert stat.S_IMODE(out.stat().st_mode) == 0o660
        assert (tmp_path / "new.md").stat().st_mode == page.stat().st_mode

    def test_a_link_is_followed(self, run, page, tmp_path):
        (link := tmp_path / "link.md").symlink_to("real.md")
        run(page, "-o", link)
        assert link.is_symlink()
        assert (tmp_path / "real.md").read_text("utf-8") == convert(PAGE)

    def test_a_pipe_is_written_in_place(self, run, page, tmp_path):
        os.mkfifo(pipe := tmp_path / "pipe")
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            run(page, "-o", pipe)
            assert reader.read().decode() == convert(PAGE)
        assert pipe.is_fifo()

    def test_standard_output_by_name_is_appended_to(self, page, tmp_path):
        (log := tmp_path / "log").write_text("before\n")
        with log.open("ab") as out:
            subprocess.run([*COMMAND, page, "-o", "/dev/stdout"], stdout=out, check=True)
        assert log.read_text("utf-8") == "before\n" + convert(PAGE)


class TestProcess:
    def test_utf8_in_any_locale(self):
        ascii_only = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
        output = subprocess.check_output(COMMAND, input="<p>é 語".encode(), env=ascii_only)
        assert output == "é 語\n".encode()

    def test_sources_alone_are_spared_click(self, page):
        code = "import sys, streamdown.cli as cli; cli.main(); sys.exit('click' in sys.modules)"
        output = subprocess.check_output([sys.executable, "-c", code, page, "-"], input=b"two")
        assert output.decode() == convert(PAGE) + "\ntwo\n"

    def test_output_flows_and_a_closed_pipe_is_quiet(self):
        with subprocess.Popen(COMMAND, bufsize=0, **PIPES) as child:
            child.stdin.write(PAGE.encode())
            assert child.stdout.read(1) == b"["
            child.stdout.close()
            child.stdin.write(b"<p>More")
            child.stdin.close()
            assert (child.stderr.read(), child.wait()) == (b"", 141)

    def test_progress_shows_on_a_terminal(self, tmp_path):
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 80))
        command = [*COMMAND, "-o", tmp_path / "out.md"]
        with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stderr=terminal) as child:
            os.close(terminal)
            shown, deadline = b"", time.monotonic() + PATIENCE
            while b"Converting" not in shown:
                assert time.monotonic() < deadline
                child.stdin.write(b"<p>x")
                if select.select([screen], [], [], 0.1)[0]:
                    shown += os.read(screen, 1024)
        os.close(screen)
        assert child.returncode == 0

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
    def test_a_signal_leaves_nothing_behind(self, tmp_path, number):
        with subprocess.Popen(
            [*COMMAND, "--article-to", tmp_path / "main.md"],
            bufsize=0,
            # A test run in the background has SIGINT ignored, which a child would inherit.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **PIPES,
        ) as child:
            child.stdin.write(PAGE.encode())
            child.stdout.read(1)
            child.send_signal(number)
            # Python acts on a signal that comes just before a read only once that read returns.
            child.stdin.close()
            assert (child.stderr.read(), child.wait()) == (b"", 128 + number)
        assert list(tmp_path.iterdir()) == []


class TestUrl:
    def test_a_redirected_compressed_page(self, run, server):
        headers = {"Content-Encoding": "gzip", "Content-Type": "text/html; charset=latin1"}
        server.route("/caf%C3%A9/", gzip.compress(b"<a href=next>caf\xe9</a>"), headers=headers)
        url = server.redirect("/old", "/café/".encode().decode("latin-1"))
        assert run(url) == (0, f"[café]({server.url}/caf%C3%A9/next)\n", "")

    def test_sections_have_the_address(self, run, server):
        row = json.loads(run(server.route("/p?token=secret", b"<p>x"), "--sections").out)
        assert row["url"] == row["source"] == f"{server.url}/p"

    @pytest.mark.parametrize("label", [None, "application/xhtml+xml", "TEXT/HTML ; q=1", "html"])
    def test_types_that_may_be_html(self, run, server, label):
        assert run(server.route("/", b"<p>x", headers={"Content-Type": label})).out == "x\n"

    @pytest.mark.parametrize(
        ("answer", "words"),
        [
            ({"status": 404}, "404 Not Found"),
            ({"status": 401}, "--header"),
            ({"status": 302}, "302 Found"),
            ({"headers": {"Content-Type": "application/json"}}, "application/json, not HTML"),
            ({"headers": {"Content-Encoding": "gzip"}}, "gzip data is damaged"),
            ({"status": 206}, "only a part"),
            ({"cut": True}, "cut short"),
            ({"cut": True, "framing": "chunked"}, "cut short"),
        ],
    )
    def test_bad_answers(self, run, server, tmp_path, answer, words):
        url = server.route("/", PAGE.encode(), **answer)
        assert run(url, "-o", tmp_path / "out.md").failed_with(words)
        assert list(tmp_path.iterdir()) == []

    @pytest.mark.parametrize("head", [HEAD + b"Content-Le", b"HTTP/1.1 302 Go\r\nLocation: /pa"])
    def test_a_cut_head(self, run, server, head):
        assert run(server.raw("/", head)).failed_with("cut short")

    def test_early_hints_are_read_past(self, run, server):
        assert run(server.raw("/", EARLY_HINTS * 2, HEAD, b"\r\n<p>x")) == (0, "x\n", "")
        assert run(server.raw("/", EARLY_HINTS * 99)).failed_with("103")

    @pytest.mark.parametrize("start", [HEAD + b"X-Slow: ", HEAD + b"\r\n"], ids=["head", "body"])
    def test_a_drip_runs_out_of_time(self, run, server, start):
        drip = (time.sleep(0.01) or b"x" for _ in range(PATIENCE * 100))
        assert run(server.raw("/", start, drip), "--max-time", 0.1).failed_with("--max-time")

    @pytest.mark.parametrize(
        "answer",
        [
            {"status": 403},
            {"cut": True},
            {"headers": {"Content-Type": "image/png"}},
            {"status": 302, "headers": {"Location": "?token=secret"}},
            {"status": 302, "headers": {"Location": "ftp://127.0.0.1/"}},
        ],
    )
    def test_a_query_stays_out_of_errors(self, run, server, answer):
        result = run(server.route("/p?token=secret", **answer))
        assert result.failed_with(f"{server.url}/p")
        assert "secret" not in result.err

    def test_redirects_are_capped(self, run, server):
        assert run(server.redirect("/", "/"), "--max-redirects", 3).failed_with("--max-redirects")
        assert len(server.requests) == 4

    def test_only_http_is_fetched(self, run, server, page):
        assert run(page.as_uri()).failed_with("http or https")
        assert run(server.redirect("/", page.as_uri())).failed_with("http or https")

    def test_silence_times_out(self, run, server):
        gate = Gate(b"<p>", b"late")
        url = server.route("/", gate, framing="chunked")
        assert run(url, "--timeout", 0.1).failed_with("--timeout")
        gate.open()

    def test_a_server_without_tls(self, run, server):
        assert run(server.url.replace("http", "https"), "--timeout", 2).failed_with("cannot fetch")

    def test_a_bomb_ends_at_the_limit(self, run, server):
        bomb = gzip.compress(b"<!--" + b" " * 2**24)
        url = server.route("/", bomb, headers={"Content-Encoding": "gzip"})
        assert run(url, "--max-input", "1M").failed_with("max_input")

    def test_credentials_stay_with_their_origin(self, run, server):
        with serving() as other:
            server.redirect("/second", other.route("/", b"<p>x"))
            url = server.redirect("/first", "/second").replace("//", "//me:p%40ss@")
            assert run(url, "-H", "X-Api-Key: secret", "-H", "user-agent: mine").out == "x\n"
        names = ("Authorization", "X-Api-Key", "User-Agent")
        seen = [[sent.get_all(name) for name in names] for sent in server.requests + other.requests]
        assert seen[:2] == [[["Basic bWU6cEBzcw=="], ["secret"], ["mine"]]] * 2
        assert seen[2] == [None, None, ["mine"]]

    @pytest.mark.parametrize(
        ("old", "new", "shared"),
        [
            ("http://a.test/", "http://A.test:80/x", True),
            ("http://a.test/", "https://a.test/", True),
            ("https://a.test/", "http://a.test/", False),
            ("https://a.test/", "https://b.a.test/", False),
        ],
    )
    def test_what_an_origin_is(self, old, new, shared):
        assert fetch._may_share_credentials(parse_url(old), parse_url(new)) == shared

    def test_a_password_stays_out_of_errors(self, run, server):
        result = run(server.url.replace("//", "//me:secret@") + "/missing")
        assert result.failed_with("404")
        assert "secret" not in result.err

    def test_a_host_name_need_not_be_ascii(self):
        assert fetch._parsed("http://bücher.example/").host == "xn--bcher-kva.example"

    def test_a_proxy_is_used_for_other_machines(self, run, server, monkeypatch):
        url = server.route("/", b"<p>direct")
        with serving() as proxy:
            proxy.route(url, b"<p>proxied")
            monkeypatch.setenv("http_proxy", proxy.url)
            monkeypatch.setenv("no_proxy", "")
            assert run(url).out == "direct\n"
            monkeypatch.setattr(fetch, "_is_this_machine", lambda host: False)
            assert run(url).out == "proxied\n"
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            assert run(url).out == "direct\n"
