"""Fitting a network with AdamW, and writing it in the integers that the product computes with."""

import numpy as np
from scipy.special import expit

from streamdown.article.rank.lexicon import UNIT
from streamdown.article.rank.network import LANE_BITS, LANES, OUTPUT_BITS, TOP, WORDS, ZERO

_UNITS = WORDS * LANES
_BATCH = 256
_RATE = 0.003


def fit(
    rows: np.ndarray,
    shares: np.ndarray,
    weights: np.ndarray,
    steps: int,
    decay: float,
    dropout: float,
    teachers: int = 0,
) -> bytes:
    """With `teachers`, it learns the mean opinion of that many, which owes less to chance."""
    if teachers:
        seeds = range(1, teachers + 1)
        others = [_learn(rows, shares, weights, steps, decay, dropout, seed) for seed in seeds]
        shares = expit(np.mean([_scores(rows, *layers) for layers in others], axis=0))
        steps, decay, dropout = 2 * steps, decay / 10, 0
    return _packed(*_learn(rows, shares, weights, steps, decay, dropout, 0))


def _learn(
    rows: np.ndarray,
    shares: np.ndarray,
    weights: np.ndarray,
    steps: int,
    decay: float,
    dropout: float,
    seed: int,
) -> tuple[np.ndarray, ...]:
    """The rows of a page are much alike, so without decay and dropout it learns pages by heart."""
    rng = np.random.default_rng(seed)
    batches = rng.choice(len(weights), (steps, _BATCH), p=weights / weights.sum())
    sample = rows[batches[:200].ravel()].astype(np.float32)
    # The floor keeps a rare flag from being blown up.
    centre, spread = sample.mean(0), sample.std(0) + 0.1 * np.maximum(sample.max(0), 1).clip(0, 60)
    first = rng.normal(0, 0.05, (rows.shape[1], _UNITS))
    parts = [first, np.zeros(_UNITS), rng.normal(0, 0.1, _UNITS), np.zeros(1)]
    first, biases, second, bias = parts
    means, squares = ([np.zeros_like(part) for part in parts] for _ in range(2))
    masks = (rng.random((16 * _BATCH, rows.shape[1])) > dropout) / (1 - dropout) / spread
    for step, batch in enumerate(batches, 1):
        start = rng.integers(len(masks) - _BATCH)
        inputs = (rows[batch] - centre) * masks[start : start + _BATCH]
        hidden = np.maximum(inputs @ first + biases, 0)
        errors = (expit(hidden @ second + bias) - shares[batch]) / _BATCH
        inner = np.outer(errors, second) * (hidden > 0)
        slopes = [inputs.T @ inner, inner.sum(0), hidden.T @ errors, errors.sum()]
        for part, mean, square, slope in zip(parts, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            change = mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + decay * part
            part -= _RATE * (1 - step / steps) * change
    return first / spread[:, None], biases, centre, second, bias[0]


def _scores(
    rows: np.ndarray,
    first: np.ndarray,
    biases: np.ndarray,
    centre: np.ndarray,
    second: np.ndarray,
    bias: float,
) -> np.ndarray:
    hidden = rows @ first.astype(np.float32) + (biases - centre @ first)
    return np.maximum(hidden, 0) @ second + bias


def _packed(
    first: np.ndarray, biases: np.ndarray, centre: np.ndarray, second: np.ndarray, bias: float
) -> bytes:
    # No feature lies further than `TOP` from its centre; the spare twentieth is for rounding.
    scales = 0.95 * ZERO / (TOP * np.abs(first).sum(0) + np.abs(biases) + 1)
    rounded = np.rint(first * scales)
    layer = np.vstack([np.rint(biases * scales - centre @ rounded) + ZERO, rounded]).astype("<i8")
    words = (layer.reshape(-1, WORDS, LANES) << LANE_BITS * np.arange(LANES)).sum(2)
    output = np.rint(np.append(second / scales, bias) * UNIT * 2**OUTPUT_BITS)
    return words.astype("<i8").tobytes() + output.astype("<i8").tobytes()
