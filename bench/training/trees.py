"""Fitting a forest with LightGBM, and writing it in the form that the product walks."""

import struct
from typing import Any

import lightgbm
import numpy as np

from streamdown.article.forest import DEPTH, LEAF_UNIT, TREE_SIZE

SETTINGS = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "num_leaves": 40,
    "min_data_in_leaf": 60,
    "lambda_l2": 30,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "max_bin": 63,
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
# Lighter rows are sampled and count for this much, which saves most of the time.
_LIGHT = 0.004


def fit(rows: np.ndarray, shares: np.ndarray, weights: np.ndarray, count: int) -> bytes:
    chosen = np.random.default_rng(0).random(len(weights)) * _LIGHT < weights
    data = lightgbm.Dataset(
        rows[chosen], shares[chosen], weight=np.maximum(weights[chosen] / _LIGHT, 1)
    )
    booster = lightgbm.train(SETTINGS | {"learning_rate": min(16 / count, 0.25)}, data, count)
    return b"".join(_heap(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"])


def _heap(root: dict[str, Any]) -> bytes:
    tree = bytearray(TREE_SIZE)

    def place(node: dict[str, Any], index: int) -> None:
        if index >> DEPTH:
            struct.pack_into("<h", tree, 2 * index, round(node["leaf_value"] * LEAF_UNIT))
            return
        # A leaf above the last level becomes a subtree whose leaves are all the same.
        if "threshold" in node:
            struct.pack_into("BB", tree, 2 * index, node["split_feature"], int(node["threshold"]))
        place(node.get("left_child", node), 2 * index)
        place(node.get("right_child", node), 2 * index + 1)

    place(root, 1)
    return bytes(tree)
