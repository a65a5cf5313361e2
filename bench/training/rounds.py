"""Fitting the whole model, a round at a time.

Each round learns from scores that were given by a model which never saw the page's site. So it
trusts them as far as they deserve on new sites, and the last scores are a cross-validation.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from streamdown.article.lexicon import Lexicon
from streamdown.article.model import Ranking
from training import linear, trees
from training.corpus import site
from training.examples import Example

FOREST_SIZES = (48, 160)
_HEAVY_PAGE = 3


def fit(examples: list[Example]) -> tuple[list[bytes], list[Ranking]]:
    """The parts of the weights file, and each example's ranking by a model without its fold."""
    folds = np.array([example.fold for example in examples])
    real = np.array([not example.disguise for example in examples])
    problems = linear.problems(examples)
    parts = [problem.fit(real) for problem in problems]
    lexicons = {
        fold: Lexicon([problem.fit(real & (folds != fold)) for problem in problems])
        for fold in set(folds)
    }
    rankings = [Ranking(example.page, lexicons[example.fold]) for example in examples]
    for size in FOREST_SIZES:
        rows = [ranking.features().rows(ranking.contenders) for ranking in rankings]
        shares, weights, row_folds = map(
            np.concatenate, zip(*_targets(examples, rankings), strict=True)
        )
        table = np.frombuffer(b"".join(rows), np.uint8).reshape(len(shares), -1)
        parts.append(trees.fit(table, shares, weights, size))
        forests = {
            fold: trees.fit(table, shares, weights * (row_folds != fold), size) for fold in lexicons
        }
        for example, ranking in zip(examples, rankings, strict=True):
            ranking.revise(forests[example.fold])
    return parts, rankings


def _targets(examples: list[Example], rankings: list[Ranking]) -> Iterator[tuple[np.ndarray, ...]]:
    pages = Counter(site(example.truth) for example in examples if not example.disguise)
    for example, ranking in zip(examples, rankings, strict=True):
        # Neither a site with many pages nor a page with very little content may set the rules.
        excess = pages[site(example.truth)] * max(example.weights.sum() / _HEAVY_PAGE, 1)
        chosen = np.array(ranking.contenders, int)
        weights = example.weights[chosen] / np.sqrt(excess)
        yield example.shares[chosen], weights, np.full(len(chosen), example.fold)
