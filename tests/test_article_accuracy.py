"""Accuracy on public corpora may not fall below what the documentation says."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import streamdown
from streamdown.article.rank import network

ROOT = Path(__file__).parent.parent
# A change to the reader moves a few blocks on a few pages.
SLACK = 0.005

pytestmark = pytest.mark.skipif(
    network.__file__.endswith(".py"), reason="takes many minutes unless compiled"
)


def test_held_out_accuracy_is_as_documented(corpora):
    command = [sys.executable, ROOT / "bench/accuracy.py", corpora]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    measured = dict(line.split("\t") for line in printed.partition("\n\n")[0].splitlines())
    manual = (ROOT / "docs/main-content.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| ([\w ]+) \| \w+ \| \d+ \| (0\.\d+) \|", manual, re.M))
    assert documented.keys() == measured.keys()
    floors = {name: float(figure) - SLACK for name, figure in documented.items()}
    assert {name: got for name, got in measured.items() if float(got) < floors[name]} == {}


def test_readerable_agrees_with_mozilla_and_no_article_is_empty(corpora):
    with gzip.open(corpora / "mozilla/truth.jsonl.gz") as lines:
        for truth in map(json.loads, lines):
            html = gzip.decompress((corpora / f"mozilla/html/{truth['id']}.html.gz").read_bytes())
            verdict = streamdown.is_readerable(html, encoding="utf-8")
            assert verdict == truth["readerable"], truth["id"]
            assert streamdown.extract(html, encoding="utf-8").text.strip(), truth["id"]
