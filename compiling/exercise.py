"""Ordinary work, which setup.py runs to show the C compiler which paths are hot.

What does not run here is compiled for size, so every interface has a turn, in rough proportion to
its use. The pages are made up, with the mix of markup that real ones of their kinds have.
"""

from collections import deque
from pathlib import Path

import lxml.html

import streamdown

HERE = Path(__file__).resolve().parent
BASE = "https://example.org/a/b"


def lengthened(path: Path) -> bytes:
    head, body, end = path.read_bytes().split(b"<!-- repeat -->")
    return head + body * 15 + end


def exercise(page: bytes) -> None:
    for _ in range(40):
        streamdown.convert(page)
    for _ in range(4):
        streamdown.convert(page.decode(), base_url=BASE)
        streamdown.convert(page, encoding="utf-8", exclude="nav, .sidebar")
        streamdown.convert(page, front_matter=True, output="text")
        deque(streamdown.stream(page[i : i + 1024] for i in range(0, len(page), 1024)))
        deque(streamdown.sections(page))
        article = streamdown.extract(page)
        assert article.markdown
        assert article.metadata
        assert streamdown.extract(page).text
    deque(streamdown.events(page))
    streamdown.convert(lxml.html.document_fromstring(page))
    streamdown.convert(page, output="html", include="body > *")
    streamdown.convert(page, wrap=80, link_style="reference", infer_headings=True)
    for line in page.splitlines()[:200]:
        streamdown.convert(line)


for path in sorted(HERE.glob("pages/*.html")):
    exercise(lengthened(path))
for path in sorted(HERE.glob("../samples/*.html")):
    exercise(path.read_bytes() * 3)
