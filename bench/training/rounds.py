"""Fitting the whole model, a stage at a time.

Each stage learns from scores that were given by a model which never saw the page's site. So it
trusts them as far as they deserve on new sites, and the last scores are a cross-validation.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from streamdown.article.rank.lexicon import PAGE_TYPES, Lexicon
from streamdown.article.rank.model import Ranking, fingerprint, likeliest_type
from streamdown.article.rank.network import Network
from streamdown.article.verdict import Chooser
from streamdown.options import Options
from training import corpus, linear, networks
from training.examples import Example

FIRST = {"steps": 2000, "decay": 0.1, "dropout": 0.05}
SECOND = {"steps": 3000, "decay": 0.5, "dropout": 0.2, "teachers": 4}
_WHOLE_PAGE = {"steps": 1500, "decay": 0.5, "dropout": 0.15}
# A page's blocks weigh about 1 together, unless it has very little content.
_HEAVY_PAGE = 3


def fit(examples: list[Example]) -> tuple[list[bytes], corpus.Results]:
    """The parts of the weights file, and each real page's text by a model without its site."""
    real = [example for example in examples if example.is_real]
    lexicon, lexicons = fit_lexicon(real)
    rankings = [Ranking(example.page, lexicons[example.fold]) for example in examples]
    first = fit_network(examples, rankings, Ranking.glance, FIRST)
    second = fit_network(examples, rankings, Ranking.revise, SECOND)
    appraisers, results = fit_appraisers(examples, rankings)
    return [fingerprint(), *lexicon, first, second, *appraisers], results


def fit_lexicon(real: list[Example]) -> tuple[list[bytes], dict[int, Lexicon]]:
    """The tables, and for each fold a lexicon from the others."""
    problems = linear.problems(real)
    folds = np.array([example.fold for example in real])
    others = {fold: Lexicon(*linear.tables(problems, folds != fold)) for fold in corpus.TRAINING}
    return linear.tables(problems, np.ones(len(real), bool)), others


def fit_network(
    examples: list[Example],
    rankings: list[Ranking],
    apply: Callable[[Ranking, Network], None],
    settings: dict[str, float],
) -> bytes:
    """Fit the next network, and apply to each ranking one from the other folds."""
    pages = Counter(corpus.site(example.truth) for example in examples if example.is_real)
    targets = []
    for example, ranking in zip(examples, rankings, strict=True):
        chosen = np.array(ranking.in_doubt, int)
        # Neither a site with many pages nor a page with very little content may set the rules.
        excess = pages[corpus.site(example.truth)] * max(example.weights.sum() / _HEAVY_PAGE, 1)
        weights = example.weights[chosen] / np.sqrt(excess)
        targets.append((example.shares[chosen], weights, np.full(len(chosen), example.fold)))
    shares, weights, folds = map(np.concatenate, zip(*targets, strict=True))
    rows = _table([row for ranking in rankings for row in ranking.rows()])
    learn = partial(networks.fit, rows, shares, **settings)
    others = {fold: Network(learn(weights * (folds != fold))) for fold in corpus.TRAINING}
    for example, ranking in zip(examples, rankings, strict=True):
        apply(ranking, others[example.fold])
    return learn(weights)


def fit_appraisers(
    examples: list[Example], rankings: list[Ranking]
) -> tuple[list[bytes], corpus.Results]:
    """The networks for each type of page and for confidence, and the real pages' texts."""
    rows = _table([ranking.summary().as_bytes() for ranking in rankings])
    types = np.array([corpus.page_type(example.truth) for example in examples])
    folds = np.array([example.fold for example in examples])

    def judges(weights: np.ndarray) -> list[bytes]:
        return [networks.fit(rows, types == kind, weights, **_WHOLE_PAGE) for kind in PAGE_TYPES]

    others = {fold: list(map(Network, judges(folds != fold))) for fold in corpus.TRAINING}
    results = []
    for example, ranking in zip(examples, rankings, strict=True):
        if example.is_real:
            page_type = likeliest_type(others[example.fold], ranking.summary())
            kept = np.flatnonzero(Chooser(Options()).choose(ranking, page_type).kept)
            results.append((example.truth, "\n".join(map(example.page.text, kept.tolist()))))
    # The real examples come first.
    known = [place for place, (truth, _) in enumerate(results) if "text" in truth]
    reached = np.array([corpus.f1(*results[place]) for place in known])
    confidence = networks.fit(rows[known], reached, np.ones(len(known)), **_WHOLE_PAGE)
    return [*judges(np.ones(len(rows))), confidence], results


def _table(rows: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
