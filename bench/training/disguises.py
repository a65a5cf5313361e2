"""Variants of real pages, which teach the trees to do without clues that the corpora give."""

import random
from collections.abc import Iterator

import attrs
import numpy as np
from librt.vecs import vec
from mypy_extensions import i32, i64

from streamdown.article.buffer import SideBuffer
from streamdown.article.hints import Hints
from streamdown.article.page import Page
from streamdown.article.replay import Replay
from streamdown.article.segmenter import Segmenter
from streamdown.article.winners import Winners
from streamdown.article.words import SLOTS
from streamdown.base.meter import Bounds, Meter
from streamdown.limits import Limits
from training.examples import Example

_WEIGHT = 0.5


def disguised(examples: list[Example]) -> Iterator[Example]:
    rng = random.Random(0)
    for example in examples:
        draw = rng.random()
        if draw < 0.35:
            yield _hiding(example, rng, words=True, names=draw < 0.05)
        elif draw < 0.45:
            yield _hiding(example, rng, words=False, names=True)
        elif draw < 0.6 and example.truth.get("type") in ("article", "documentation"):
            yield from _bare(example, rng)


def _hiding(example: Example, rng: random.Random, words: bool, names: bool) -> Example:
    """The page as if it were in an unknown language, or its classes were generated."""
    page = Segmenter(Hints(*example.hints)).read(example.page.log)
    _scramble(page, rng, words, names)
    disguise = "foreign" if words else "nameless"
    return attrs.evolve(example, page=page, weights=example.weights * _WEIGHT, disguise=disguise)


def _bare(example: Example, rng: random.Random) -> Iterator[Example]:
    """The content with no page around it, or only its start, as in a feed or a saved document."""
    kept = example.shares > 0.5
    kept &= np.cumsum(kept) <= rng.choice([2, 5, 20, len(kept), len(kept)])
    winners = Winners(example.page, vec[i64](kept.astype(int).tolist()), False)
    buffer = SideBuffer(Meter(Bounds(Limits())))
    replay = Replay(buffer)
    while replay.step(winners):
        pass
    buffer.close()
    page = Segmenter(Hints(*buffer.hints())).read(next(buffer.windows()))
    if len(page.blocks):
        _scramble(page, rng, words=rng.random() < 0.4, names=True)
        sizes = np.array([block.size for block in page.blocks])
        weights = _WEIGHT * sizes / sizes.sum()
        yield attrs.evolve(
            example, page=page, shares=np.ones(len(sizes)), weights=weights, disguise="bare"
        )


def _scramble(page: Page, rng: random.Random, words: bool, names: bool) -> None:
    key = rng.randrange(1, SLOTS)
    if words:
        page.word_slots = vec[i32]([slot ^ key for slot in page.word_slots])
    if names:
        page.name_slots = vec[i32]([slot ^ key for slot in page.name_slots])
        for node in list(page.nodes)[1:]:
            page.name_slots[node.names_start] = node.tag
