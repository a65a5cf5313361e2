"""Fitting a forest with CatBoost, and writing it in the form that the product walks."""

import json
import struct
import tempfile
from pathlib import Path

import catboost
import numpy as np

from streamdown.article.rank.forest import DEPTH, LANES, LEAF_UNIT, TOP

SETTINGS = {
    "loss_function": "CrossEntropy",
    "depth": DEPTH,
    "l2_leaf_reg": 30,
    "rsm": 0.25,
    "border_count": 31,
    "leaf_estimation_iterations": 1,
    "bootstrap_type": "MVS",
    "subsample": 0.3,
    "random_seed": 0,
    "thread_count": 1,
    "allow_writing_files": False,
    "logging_level": "Silent",
}


def table(rows: bytes, count: int) -> np.ndarray:
    """The `count` rows that the product wrote, eight at a time, with one feature in each column."""
    batches = np.frombuffer(rows, np.uint8).reshape(-(-count // LANES), -1, LANES)
    lanes = batches.transpose(0, 2, 1).reshape(-1, batches.shape[1])
    spare = len(lanes) - count
    return np.delete(lanes, np.s_[len(lanes) - LANES : len(lanes) - LANES + spare], axis=0)


def fit(rows: np.ndarray, shares: np.ndarray, weights: np.ndarray, **settings: float) -> bytes:
    """Rows that weigh less than 1 are sampled and count for 1, which saves most of the time."""
    chosen = np.random.default_rng(0).random(len(weights)) < weights
    data = catboost.Pool(rows[chosen], shares[chosen], weight=np.maximum(weights[chosen], 1))
    model = catboost.CatBoost(SETTINGS | settings).fit(data)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "forest.json")
        model.save_model(path, format="json")
        trees = json.loads(path.read_bytes())["oblivious_trees"]
    return b"".join(_packed(tree["splits"] or [], tree["leaf_values"]) for tree in trees)


def _packed(splits: list[dict[str, float]], leaves: list[float]) -> bytes:
    """A shallow tree is filled up with splits that no feature passes."""
    pairs = [(split["float_feature_index"], TOP - int(split["border"])) for split in splits]
    scores = [round(leaf * LEAF_UNIT) for leaf in leaves] + [0] * (2**DEPTH - len(leaves))
    head = b"".join(struct.pack("BB", *pair) for pair in pairs).ljust(2 * DEPTH, b"\0")
    return head + struct.pack(f"<{len(scores)}h", *scores)
