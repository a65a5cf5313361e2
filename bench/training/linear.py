"""Fitting the lexicon: logistic regressions over hashed names and words."""

from itertools import pairwise

import attrs
import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from streamdown.article.page import is_root
from streamdown.article.rank.lexicon import OPENING_WORDS, PAGE_TYPES, TYPE_GAIN, UNIT, vocabulary
from streamdown.article.words import SLOTS
from training import glossary
from training.corpus import page_type, site
from training.examples import Example

# A name or word that fewer sites use says more about those sites than about the web.
_FEWEST_SITES = 4


@attrs.frozen
class Problem:
    """Rows of slot counts, each with its label, its weight and the example that it is from."""

    rows: sparse.csr_array
    shares: np.ndarray
    weights: np.ndarray
    owners: np.ndarray
    sites: np.ndarray
    penalty: float

    def fit(self, allowed: np.ndarray) -> np.ndarray:
        """The column learned from the examples that `allowed` marks."""
        chosen = np.flatnonzero(allowed[self.owners] & (self.weights > 0))
        rows, shares, weights = self.rows[chosen], self.shares[chosen], self.weights[chosen]
        by_site = sparse.csr_array(
            (np.ones(len(chosen)), (self.sites[self.owners[chosen]], np.arange(len(chosen))))
        )
        slots = np.flatnonzero(np.bincount((by_site @ rows).indices) >= _FEWEST_SITES)
        rows = rows[:, slots]
        # Scaling by the curvature lets rare and common slots converge together.
        scale = 1 / np.sqrt(rows.power(2).T @ weights / 8 + self.penalty)

        def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            table = scaled * scale
            scores = rows @ table
            value = weights @ (np.logaddexp(0, scores) - shares * scores)
            slope = rows.T @ (weights * (expit(scores) - shares)) + self.penalty * table
            return value + self.penalty * table @ table / 2, slope * scale

        start = np.zeros(len(slots))
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50})
        table = np.zeros(SLOTS, np.int8)
        table[slots] = np.clip(np.rint(best.x * scale * UNIT), -127, 127)
        return table


def tables(problems: list[Problem], allowed: np.ndarray) -> list[bytes]:
    """The arguments of a `Lexicon`, learned from the examples that `allowed` marks."""
    columns = np.stack([problem.fit(allowed) for problem in problems], axis=1)
    glossary.extend(columns[:, 2])
    glossary.extend(columns[:, 3])
    return [table.tobytes() for table in np.split(columns, [2, 4], axis=1)]


def problems(examples: list[Example]) -> list[Problem]:
    """One problem for each column of each table of a `Lexicon`, in order."""
    sites = np.unique([site(example.truth) for example in examples], return_inverse=True)[1]
    columns = zip(*map(_rows, examples), strict=True)
    found = []
    for parts, penalty in zip(columns, (0.08, 0.4, 0.035, 0.06), strict=True):
        rows, shares, weights = zip(*parts, strict=True)
        owners = np.repeat(np.arange(len(examples)), [len(part) for part in shares])
        stacked = sparse.vstack(rows, format="csr")
        found.append(
            Problem(
                stacked, np.concatenate(shares), np.concatenate(weights), owners, sites, penalty
            )
        )
    vocabularies = [np.array(vocabulary(example.page), int) for example in examples]
    ends = np.cumsum([0, *map(len, vocabularies)])
    terms = TYPE_GAIN * _counts(np.concatenate(vocabularies), list(pairwise(ends)))
    types = np.array([page_type(example.truth) for example in examples])
    weights, owners = np.ones(len(examples)), np.arange(len(examples))
    return found + [
        Problem(terms, types == kind, weights, owners, sites, 0.25) for kind in PAGE_TYPES
    ]


def _rows(example: Example) -> list[tuple[sparse.csr_array, np.ndarray, np.ndarray]]:
    page, shares = example.page, example.shares
    # Short blocks are where names and words decide, so they count for more than their size.
    weights = np.sqrt(example.weights * 0.01)
    nodes, blocks = list(page.nodes), list(page.blocks)
    spans = [(node.names_start, 0 if is_root(node) else node.names_end) for node in nodes]
    names = _counts(np.array(page.name_slots, int), spans)
    slots, spans = np.array(page.word_slots, int), [(b.words_start, b.words_end) for b in blocks]
    words = _counts(slots, spans)
    openings = _counts(slots, [(start, min(end, start + OPENING_WORDS)) for start, end in spans])

    ancestors: list[list[int]] = [[]]
    for index, node in enumerate(nodes[1:], 1):
        ancestors.append([*ancestors[node.parent], index])
    lines = [ancestors[block.node] for block in blocks]
    ends = np.cumsum([0, *map(len, lines)])
    within = sparse.csr_array(
        (np.ones(ends[-1]), np.concatenate(lines), ends), shape=(len(blocks), len(nodes))
    )
    node_weights = within.T @ weights
    node_shares = within.T @ (weights * shares) / np.maximum(node_weights, 1e-9)
    return [
        (names, node_shares, np.sqrt(node_weights * 0.003)),
        (within @ names, shares, weights),
        (words, shares, weights),
        (openings, shares, weights),
    ]


def _counts(slots: np.ndarray, spans: list[tuple[int, int]]) -> sparse.csr_array:
    """A row for each span of `slots`, damped as the lexicon damps its sums."""
    starts, ends = np.array(spans).T
    sizes = np.maximum(ends - starts, 0)
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    columns = slots[np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])]
    values = np.repeat(1 / np.sqrt(np.maximum(sizes, 1)), sizes)
    return sparse.csr_array((values, columns, bounds), shape=(len(spans), SLOTS))
