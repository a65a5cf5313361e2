"""Fitting the whole model, a round at a time.

Each round learns from scores that were given by a model which never saw the page's site. So it
trusts them as far as they deserve on new sites, and the last scores are a cross-validation.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from streamdown.article.rank.lexicon import PAGE_TYPES, Lexicon
from streamdown.article.rank.model import Ranking, fingerprint
from streamdown.article.verdict import Chooser
from streamdown.options import Options
from training import corpus, linear, trees
from training.examples import Example

# For each round: how many trees, and their learning rate.
FORESTS = ((48, 0.4), (128, 0.25), (320, 0.12))
_PAGE_FOREST = {"iterations": 64, "learning_rate": 0.15, "depth": 4, "l2_leaf_reg": 5}
# A page's blocks weigh about 1 together, and this many times as much for the trees.
_ROWS_PER_PAGE = 150
_HEAVY_PAGE = 3


def half(example: Example) -> int:
    return example.fold % 2


def fit(examples: list[Example]) -> tuple[list[bytes], corpus.Results]:
    """The parts of the weights file, and each real page's text by a model without its site."""
    real = [example for example in examples if example.is_real]
    lexicon, lexicons = fit_lexicon(real)
    rankings = [Ranking(example.page, lexicons[half(example)]) for example in examples]
    rounds = [fit_round(examples, rankings, *forest) for forest in FORESTS]
    appraisers, results = fit_appraisers(examples, rankings)
    return [fingerprint(), *lexicon, *rounds, *appraisers], results


def fit_lexicon(real: list[Example]) -> tuple[list[bytes], list[Lexicon]]:
    """The tables, and for each half of the sites a lexicon from the other."""
    problems = linear.problems(real)
    halves = np.array([half(example) for example in real])
    others = [Lexicon(*linear.tables(problems, halves != each)) for each in (0, 1)]
    return linear.tables(problems, halves >= 0), others


def fit_round(examples: list[Example], rankings: list[Ranking], size: int, rate: float) -> bytes:
    """Fit the next forest, and revise each ranking by one from the other half of the sites."""
    columns = zip(*_targets(examples, rankings), strict=True)
    rows, shares, weights, halves = map(np.concatenate, columns)
    settings = {"iterations": size, "learning_rate": rate}
    others = [trees.fit(rows, shares, weights * (halves != each), **settings) for each in (0, 1)]
    for example, ranking in zip(examples, rankings, strict=True):
        ranking.revise(others[half(example)])
    return trees.fit(rows, shares, weights, **settings)


def _targets(examples: list[Example], rankings: list[Ranking]) -> Iterator[tuple[np.ndarray, ...]]:
    pages = Counter(corpus.site(example.truth) for example in examples if example.is_real)
    for example, ranking in zip(examples, rankings, strict=True):
        chosen = np.array(ranking.in_doubt, int)
        if len(chosen):
            # Neither a site with many pages nor a page with very little content may set the rules.
            excess = pages[corpus.site(example.truth)] * max(example.weights.sum() / _HEAVY_PAGE, 1)
            weights = _ROWS_PER_PAGE * example.weights[chosen] / np.sqrt(excess)
            rows = trees.table(ranking.rows(), len(chosen))
            yield rows, example.shares[chosen], weights, np.full(len(chosen), half(example))


def fit_appraisers(
    examples: list[Example], rankings: list[Ranking]
) -> tuple[list[bytes], corpus.Results]:
    """The forests for each type of page and for confidence, and the real pages' texts."""
    rows = np.concatenate([trees.table(ranking.summary(), 1) for ranking in rankings])
    types = np.array([corpus.page_type(example.truth) for example in examples])
    halves = np.array([half(example) for example in examples])
    is_real = np.array([example.is_real for example in examples])

    def type_forests(weights: np.ndarray) -> list[bytes]:
        return [trees.fit(rows, 1.0 * (types == t), weights, **_PAGE_FOREST) for t in PAGE_TYPES]

    others = [type_forests(1.0 * (halves != each)) for each in (0, 1)]
    results = []
    for example, ranking in zip(examples[: is_real.sum()], rankings, strict=False):
        page_type = PAGE_TYPES[np.argmax(ranking.summarise(others[half(example)]))]
        kept = np.flatnonzero(Chooser(Options()).choose(ranking, page_type).kept)
        results.append((example.truth, "\n".join(map(example.page.text, kept.tolist()))))
    known = [place for place, (truth, _) in enumerate(results) if "text" in truth]
    reached = np.array([corpus.f1(*results[place]) for place in known])
    confidence = trees.fit(rows[known], reached, np.ones(len(known)), **_PAGE_FOREST)
    return [*type_forests(np.ones(len(rows))), confidence], results
