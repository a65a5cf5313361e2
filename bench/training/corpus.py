"""Reading a page corpus, and the measure that each public benchmark defines.

A corpus is a folder of `html/ID.html.gz` files and a `truth.jsonl.gz` with a line for each page.
"""

import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urlsplit

Truth = dict[str, Any]
Results = Sequence[tuple[Truth, str]]

HELD_OUT = (0,)
TRAINING = (1, 2, 3, 4)
WORD = re.compile(r"\w+")


def pages(corpus: Path, folds: Sequence[int]) -> Iterator[tuple[Truth, bytes]]:
    with gzip.open(corpus / "truth.jsonl.gz") as lines:
        for truth in map(json.loads, lines):
            if fold(truth) in folds:
                path = corpus / "html" / f"{truth['id']}.html.gz"
                yield truth, gzip.decompress(path.read_bytes())


def stored_encoding(corpus: Path) -> str | None:
    """Only the multilingual pages keep their bytes; the rest are UTF-8 whatever they declare."""
    return None if corpus.name == "multilingual" else "utf-8"


def site(truth: Truth) -> str:
    return (urlsplit(truth.get("url") or "").hostname or truth["id"]).removeprefix("www.")


def fold(truth: Truth) -> int:
    """All pages of a site share a fold."""
    return zlib.crc32(site(truth).encode()) % len(HELD_OUT + TRAINING)


def figures(results: Results) -> Iterator[tuple[str, float]]:
    """The rows of the table in docs/main-content.md, for WCXB and multilingual pages together."""
    typed = [result for result in results if "type" in result[0]]
    yield "WCXB", word_f1(typed)
    for kind in sorted({truth["type"] for truth, _ in typed}):
        yield f"WCXB {kind}", word_f1([result for result in typed if result[0]["type"] == kind])
    yield "Multilingual", snippet_f1([result for result in results if "with" in result[0]])


def word_f1(results: Results) -> float:
    """The mean, over pages, of the F1 of the bag of words."""
    scores = []
    for truth, text in results:
        ours, right = (Counter(WORD.findall(side.lower())) for side in (text, truth["text"]))
        both = ours.total() + right.total()
        scores.append(2 * (ours & right).total() / both if both else 1)
    return mean(scores)


def shingle_f1(results: Results) -> float:
    """The F1 of mean precision and mean recall over runs of four words."""
    precisions, recalls = [], []
    for truth, text in results:
        ours, right = _shingles(text), _shingles(truth["text"])
        common = (ours & right).total()
        if ours:
            precisions.append(common / ours.total())
        if right:
            recalls.append(common / right.total())
    precision, recall = mean(precisions), mean(recalls)
    return 2 * precision * recall / (precision + recall)


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    words = WORD.findall(text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)) if words)


def snippet_f1(results: Results) -> float:
    """The F1 over snippets that must appear and snippets that must not."""
    found = wanted = junk = 0
    for truth, text in results:
        spaced = " ".join(text.split())
        wanted += len(truth["with"])
        found += sum(" ".join(snippet.split()) in spaced for snippet in truth["with"])
        junk += sum(" ".join(snippet.split()) in spaced for snippet in truth["without"])
    return 2 * found / (found + wanted + junk)
