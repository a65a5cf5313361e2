"""Print the accuracy of `extract` on pages of sites that the ranker was not trained on."""

import argparse
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from training import corpus

import streamdown

SPLIT = ("wcxb", "multilingual", "news", "forums", "documents")
TEST_ONLY = ("daniel", "mozilla")
BANDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 2)


class Extraction(NamedTuple):
    text: str
    page_type: str
    confidence: float


def extracted(folder: Path, folds: tuple[int, ...]) -> Iterator[tuple[corpus.Truth, Extraction]]:
    encoding = corpus.stored_encoding(folder)
    for truth, html in corpus.pages(folder, folds):
        if "article_html" in truth:
            truth["text"] = LexborHTMLParser(truth["article_html"]).body.text(separator=" ")
        with streamdown.extract(html, encoding=encoding, errors="replace") as article:
            yield truth, Extraction(article.text, article.page_type, article.confidence)


def print_calibration(pages: list[tuple[corpus.Truth, Extraction]]) -> None:
    pairs = [(got.confidence, corpus.f1(truth, got.text)) for truth, got in pages]
    print("confidence\tpages\tmean confidence\tmean F1")
    for low, high in pairwise(BANDS):
        if band := [pair for pair in pairs if low <= pair[0] < high]:
            said, reached = map(mean, zip(*band, strict=True))
            print(f"{low} to {min(high, 1)}\t{len(band)}\t{said:.2f}\t{reached:.2f}")


def print_types(pages: list[tuple[corpus.Truth, Extraction]]) -> None:
    pairs = [(corpus.page_type(truth), got.page_type) for truth, got in pages]
    print("type\tpages\tprecision\trecall")
    for kind in sorted({right for right, _ in pairs}):
        hits = pairs.count((kind, kind))
        right, said = (sum(pair[side] == kind for pair in pairs) for side in (0, 1))
        print(f"{kind}\t{right}\t{hits / max(said, 1):.2f}\t{hits / right:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    corpora = parser.parse_args().corpora

    held_out = [page for name in SPLIT for page in extracted(corpora / name, corpus.HELD_OUT)]
    every_fold = corpus.HELD_OUT + corpus.TRAINING
    unseen = [page for name in TEST_ONLY for page in extracted(corpora / name, every_fold)]
    for name, figure in corpus.figures([(truth, got.text) for truth, got in held_out + unseen]):
        print(f"{name}\t{figure:.3f}")
    labelled = [page for page in held_out if "text" in page[0]]
    print()
    print_calibration(labelled)
    print()
    print_types(labelled)


if __name__ == "__main__":
    main()
