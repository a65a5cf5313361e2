"""Train the main-content ranker, print its cross-validated accuracy, and write its weights.

Needs a compiled streamdown with the extra `train`. Build it again to put the new weights to use.
The same corpora give the same weights. Fold 0 and the corpora kept for testing are never used.
"""

import argparse
from pathlib import Path

from training import corpus, rounds
from training.examples import CORPORA, disguised, examples_in

from streamdown.article.rank.model import WEIGHTS, pack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help=f"the folder that holds {', '.join(CORPORA)}")
    package = Path(__file__).resolve().parent.parent / "streamdown"
    parser.add_argument("--output", type=Path, default=package / "article" / WEIGHTS)
    args = parser.parse_args()

    real = [example for name in CORPORA for example in examples_in(args.corpora / name)]
    parts, results = rounds.fit([*real, *disguised(real)])
    args.output.write_bytes(pack(parts))
    for name, figure in corpus.figures(results):
        print(f"{name}\t{figure:.3f}")


if __name__ == "__main__":
    main()
