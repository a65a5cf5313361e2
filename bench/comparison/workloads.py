"""What is converted: real pages, and documents that are made up on the spot. All are UTF-8."""

import base64
import gzip
import io
import os
import quopri
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

MB = 10**6
SAMPLES = Path(__file__).parents[2] / "samples"
# A corpus, and how many of its pages go by for each that is taken.
CORPORA = {"mozilla": 1, "wcxb": 8, "documents": 3}

FRAGMENT = (
    b'<p>Thanks, that <em>fixed</em> it. The <a href="https://example.org/faq#cache">FAQ</a> '
    b"says to run <code>make clean</code> first:</p><ul><li>stop the server</li>"
    b"<li>clear all of the old logs</li></ul>"
)
_RECORD = (
    '<h3>Order {n}</h3><p>Sent by <em>sea</em> to <a href="/ports/{n}">port {n}</a>, marked '
    "<strong>fragile</strong>.</p><ol><li>Packed</li><li>Weighed as <code>W{n}</code></li></ol>"
    "<table><tr><th>Item</th><th>Count</th></tr><tr><td>Rope</td><td>{n}</td></tr></table>\n"
)
_SECTION = (
    "<h2>Day {n}</h2>\n<p>The wind backed to the south-west before dawn, and by the time the "
    "watch changed we had taken in <em>two</em> reefs. The glass kept falling all morning, though "
    "the sea stayed long and regular, and nobody thought it worth altering course.</p>\n<p>At "
    'noon a clear horizon gave us a <a href="/log/{n}">position</a> some twelve miles north of '
    "the reckoning — the current again. We hauled up a point, pumped the bilge, and had the rest "
    "of the <strong>fresh bread</strong> with our soup.</p>\n"
)


def samples() -> list[bytes]:
    """Pages of a few kB."""
    return [path.read_bytes() for path in sorted(SAMPLES.glob("*.html"))]


@cache
def real_pages() -> dict[str, list[bytes]]:
    corpora = os.environ.get("STREAMDOWN_CORPORA")
    if not corpora:
        return {"samples": samples()}
    return {
        name: [
            gzip.decompress(path.read_bytes())
            for path in sorted(Path(corpora, name, "html").iterdir())[::step]
        ]
        for name, step in CORPORA.items()
    }


def all_pages() -> dict[str, list[bytes]]:
    """The real pages, and a megabyte in which a tag comes every few bytes and none is skipped."""
    dense = "".join(_RECORD.format(n=n) for n in range(4000)).encode()
    return real_pages() | {"dense": [dense]}


def by_size() -> dict[str, list[bytes]]:
    """A third of the real pages, and the samples, on which what is done once a page shows."""
    return {name: pages[::3] for name, pages in real_pages().items()} | {"samples": samples()}


def as_mail(page: bytes) -> bytes:
    head = b"From: a@example.org\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\n"
    return head + base64.encodebytes(page)


def as_mhtml(page: bytes) -> bytes:
    return (
        b"Content-Type: multipart/related; boundary=part-of-page\n\n--part-of-page\n"
        b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
        b"%b\n--part-of-page--\n" % quopri.encodestring(page)
    )


def as_epub(page: bytes) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="a"/></container>')
        book.writestr(
            "a",
            '<package><manifest><item id="b" href="b" media-type="application/xhtml+xml"/>'
            '</manifest><spine><itemref idref="b"/></spine></package>',
        )
        book.writestr("b", page)
    return file.getvalue()


FORMATS = {
    ".html": bytes,
    ".html.gz": gzip.compress,
    ".eml": as_mail,
    ".mhtml": as_mhtml,
    ".epub": as_epub,
}


def long_article(size: int) -> Iterator[bytes]:
    """About `size` bytes of prose, in chunks of about 50 kB, without ever holding them all."""
    chunk = "".join(_SECTION.format(n=n) for n in range(100)).encode()
    yield b"<!DOCTYPE html><body><article>"
    for _ in range(round(size / len(chunk))):
        yield chunk
    yield b"</article></body>"
