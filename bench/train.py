"""Train the main-content ranker, print its cross-validated accuracy, and write its weights.

Needs a compiled streamdown with the extra `train`. Build it again to put the new weights to use.
The same corpora give the same weights. The held-out fold and the Mozilla pages are never read.
"""

import argparse
from pathlib import Path

from training import corpus, rounds
from training.disguises import disguised
from training.examples import examples_in

from streamdown.article.choice import STRICTNESS, choose
from streamdown.article.model import WEIGHTS, pack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds wcxb and multilingual")
    package = Path(__file__).resolve().parent.parent / "streamdown"
    parser.add_argument("--output", type=Path, default=package / "article" / WEIGHTS)
    args = parser.parse_args()

    real = [*examples_in(args.corpora / "wcxb"), *examples_in(args.corpora / "multilingual")]
    parts, rankings = rounds.fit([*real, *disguised(real)])
    args.output.write_bytes(pack(parts))

    results = []
    for example, ranking in zip(real, rankings, strict=False):
        kept = choose(example.page, ranking.scores, STRICTNESS["balanced"], False)
        texts = [text for text, is_kept in zip(example.texts, kept, strict=True) if is_kept]
        results.append((example.truth, "\n".join(texts)))
    for name, figure in corpus.figures(results):
        print(f"{name}\t{figure:.3f}")


if __name__ == "__main__":
    main()
