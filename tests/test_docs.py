"""The manual's examples run, and its links lead somewhere."""

import gzip
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from urllib.parse import unquote, urlsplit

import cmarkgfm
import lxml.html
import pytest
from server import serving

from streamdown import ConfigError

ROOT = Path(__file__).parent.parent
ARTICLE = (ROOT / "samples/article.html").read_bytes()
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# A line that runs the command on local files, alone or in a pipe.
OFFLINE_COMMAND = re.compile(r"^(?!.*://)(?:.*\| )?streamdown .*", re.MULTILINE)


def rendered(page):
    html = cmarkgfm.github_flavored_markdown_to_html(
        page.read_text(encoding="utf-8"), cmarkgfm.cmark.Options.CMARK_OPT_SOURCEPOS
    )
    return lxml.html.fragment_fromstring(html, create_parent=True)


def blocks(page, language):
    """Each code block, behind enough newlines that a traceback gives the page's line numbers."""
    return [
        "\n" * int(pre.get("data-sourcepos").partition(":")[0]) + pre.text_content()
        for pre in rendered(page).xpath("//pre[@lang=$language]", language=language)
    ]


def commands(page):
    return OFFLINE_COMMAND.findall("".join(blocks(page, "sh")).replace("\\\n", ""))


def anchors(page):
    """The ids that GitHub gives the page's headings."""
    headings = rendered(page).iter("h1", "h2", "h3", "h4")
    return {re.sub(r"[^\w -]", "", h.text_content().lower()).replace(" ", "-") for h in headings}


def for_each_page(keep=bool):
    return pytest.mark.parametrize("page", list(filter(keep, PAGES)), ids=lambda page: page.name)


def lay_out_examples(folder):
    """Make the files that examples may name."""
    for name in ("samples", "pages", "site"):
        shutil.copytree(ROOT / "samples", folder / name)
    (folder / "page.html").write_bytes(ARTICLE)
    (folder / "dump.html.gz").write_bytes(gzip.compress(ARTICLE))
    response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + ARTICLE
    record = (
        b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:example:1>\r\n"
        b"WARC-Target-URI: https://example.org/\r\nContent-Type: application/http\r\n"
        b"Content-Length: %d\r\n\r\n%s\r\n\r\n" % (len(response), response)
    )
    (folder / "crawl.warc.gz").write_bytes(gzip.compress(record))


@for_each_page(lambda page: blocks(page, "python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    lay_out_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    missing = None
    with serving() as server:
        namespace = {"__name__": "__main__", "url": server.route("/article.html", ARTICLE)}
        for block in blocks(page, "python"):
            try:
                exec(compile(block, page, "exec"), namespace)
            except ConfigError as error:
                if "html5-parser" not in str(error) or os.environ.get("STREAMDOWN_REQUIRE_HTML5"):
                    raise
                missing = error
    if missing:
        pytest.skip(f"all examples ran but those that need the extra html5: {missing}")


@pytest.mark.parametrize("command", [command for page in PAGES for command in commands(page)])
def test_shell_examples_run(command, tmp_path):
    lay_out_examples(tmp_path)
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert result.returncode == 0, result.stderr.decode()


@for_each_page()
def test_relative_links_resolve(page):
    broken = []
    for link in rendered(page).xpath("//a/@href | //img/@src"):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (parts.fragment and parts.fragment not in anchors(target)):
            broken.append(link)
    assert broken == []
