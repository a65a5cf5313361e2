"""Ordinary work on the samples. setup.py runs it to show the C compiler which paths are hot."""

from pathlib import Path

import streamdown

for sample in sorted((Path(__file__).resolve().parent.parent / "samples").glob("*.html")):
    page = sample.read_bytes() * 3
    for _ in range(150):
        streamdown.convert(page)
    for _ in range(50):
        "".join(streamdown.stream(page[i : i + 1024] for i in range(0, len(page), 1024)))
    for _ in range(15):
        assert streamdown.extract(page).text
        for line in page.splitlines():
            streamdown.convert(line, encoding="utf-8")
