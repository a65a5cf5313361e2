"""Print the accuracy of `extract` on pages of sites that the ranker was not trained on."""

import argparse
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from training import corpus

import streamdown


def extracted(folder: Path, folds: tuple[int, ...]) -> corpus.Results:
    encoding = corpus.stored_encoding(folder)
    return [
        (truth, streamdown.extract(html, encoding=encoding, errors="replace").text)
        for truth, html in corpus.pages(folder, folds)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds wcxb, multilingual and mozilla")
    corpora = parser.parse_args().corpora

    held_out = [
        *extracted(corpora / "wcxb", corpus.HELD_OUT),
        *extracted(corpora / "multilingual", corpus.HELD_OUT),
    ]
    mozilla = [
        ({"text": LexborHTMLParser(truth["article_html"]).body.text(separator=" ")}, text)
        for truth, text in extracted(corpora / "mozilla", corpus.HELD_OUT + corpus.TRAINING)
    ]
    for name, figure in [*corpus.figures(held_out), ("Mozilla", corpus.shingle_f1(mozilla))]:
        print(f"{name}\t{figure:.3f}")


if __name__ == "__main__":
    main()
