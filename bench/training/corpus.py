"""Reading a page corpus, and the measure that each public benchmark defines.

A corpus is a folder of `html/ID.html.gz` files and a `truth.jsonl.gz` with a line for each page.
"""

import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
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
# The same, but Thai, Lao, Burmese, Japanese and Chinese, which have no spaces, go by character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")


def pages(corpus: Path, folds: Sequence[int]) -> Iterator[tuple[Truth, bytes]]:
    with gzip.open(corpus / "truth.jsonl.gz") as lines:
        for truth in map(json.loads, lines):
            if fold(truth) in folds:
                path = corpus / "html" / f"{truth['id']}.html.gz"
                yield truth | {"corpus": corpus.name}, gzip.decompress(path.read_bytes())


def stored_encoding(corpus: Path) -> str | None:
    """Only the multilingual pages keep their bytes; the rest are UTF-8 whatever they declare."""
    return None if corpus.name == "multilingual" else "utf-8"


def site(truth: Truth) -> str:
    return (urlsplit(truth.get("url") or "").hostname or truth["id"]).removeprefix("www.")


def fold(truth: Truth) -> int:
    """All pages of a site share a fold."""
    return zlib.crc32(site(truth).encode()) % len(HELD_OUT + TRAINING)


def figures(results: Results) -> Iterator[tuple[str, float]]:
    """The rows of the table in docs/main-content.md, for those corpora that have results."""
    by_corpus = defaultdict(list)
    for result in results:
        by_corpus[result[0]["corpus"]].append(result)
    if wcxb := by_corpus["wcxb"]:
        yield "WCXB", mean_f1(wcxb, WORD)
        for kind in sorted({truth["type"] for truth, _ in wcxb}):
            yield f"WCXB {kind}", mean_f1([each for each in wcxb if each[0]["type"] == kind], WORD)
    for name in ("News", "Forums", "Documents", "DAnIEL"):
        if found := by_corpus[name.lower()]:
            yield name, mean_f1(found, TOKEN)
    if found := by_corpus["multilingual"]:
        yield "Multilingual", snippet_f1(found)
    if found := by_corpus["mozilla"]:
        yield "Mozilla", shingle_f1(found)


def page_type(truth: Truth) -> str:
    """A label in the product's terms. The multilingual pages have none, and most are articles."""
    kind = truth.get("type", "article")
    return "documentation" if "content" in truth else {"collection": "listing"}.get(kind, kind)


def mean_f1(results: Results, word: re.Pattern[str]) -> float:
    return mean(f1(truth, text, word) for truth, text in results)


def f1(truth: Truth, text: str, word: re.Pattern[str] = TOKEN) -> float:
    """That of the bag of words."""
    ours, right = (Counter(word.findall(side.lower())) for side in (text, truth["text"]))
    both = ours.total() + right.total()
    return 2 * (ours & right).total() / both if both else 1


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
