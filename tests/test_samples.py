"""Each page in samples/ converts to the Markdown that lies beside it."""

from pathlib import Path

import pytest

from streamdown import convert

SAMPLES = Path(__file__).parent.parent / "samples"
pytestmark = pytest.mark.parametrize(
    "page", sorted(SAMPLES.glob("*.html")), ids=lambda page: page.name
)


def markdown_of(page):
    return page.with_suffix(".md").read_text(encoding="utf-8")


def test_a_sample_gives_its_markdown(page):
    assert convert(page) == markdown_of(page)


def test_a_sample_gives_its_markdown_byte_by_byte(page):
    assert convert(bytes([byte]) for byte in page.read_bytes()) == markdown_of(page)
