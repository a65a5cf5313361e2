"""Pages as the product cuts them into blocks, with their labels; and disguised copies of them.

The disguises teach the networks to do without clues that the corpora give and other pages lack.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np
from librt.vecs import vec
from mypy_extensions import i32

import streamdown
from streamdown.article import log
from streamdown.article.page import Page, is_block_tag
from streamdown.article.segmenter import Segmenter
from streamdown.article.words import SLOTS, TAG_SLOTS, Head
from streamdown.html import tags, traits
from training import corpus
from training.labels import label

CORPORA = ("wcxb", "multilingual", "news", "forums", "documents", "shops")
_DRAWS = 2
_DISGUISED_WEIGHT = 0.3
_HTML5_TAGS = traits.by_tag({1: "article aside figcaption figure footer header main nav section"})


@attrs.frozen
class Example:
    truth: corpus.Truth
    head_texts: tuple[bytes, bytes, bytes]
    page: Page
    shares: np.ndarray
    weights: np.ndarray
    is_real: bool = True

    @property
    def fold(self) -> int:
        return corpus.fold(self.truth)


def cut(window: bytes, head_texts: tuple[bytes, bytes, bytes]) -> Page:
    return Segmenter(Head(*head_texts)).read(window)


def examples_in(folder: Path) -> Iterator[Example]:
    """The pages of the training folds that have text and fit one window."""
    encoding = corpus.stored_encoding(folder)
    for truth, html in corpus.pages(folder, corpus.TRAINING):
        with streamdown.extract(html, encoding=encoding, errors="replace") as article:
            page = cut(next(article._buffer.windows()), article._head_texts)
            if len(page.blocks) and not article._buffer.is_spooled():
                texts = [page.text(i) for i in range(len(page.blocks))]
                yield Example(truth, article._head_texts, page, *label(truth, page, texts))


def disguised(examples: list[Example]) -> Iterator[Example]:
    rng = random.Random(0)
    for example in examples * _DRAWS:
        if "text" not in example.truth or not example.weights.any():
            continue
        is_prose = corpus.page_type(example.truth) in ("article", "documentation")
        is_content = example.shares > 0.5
        draw = rng.random()
        if draw < 0.25:
            copy = _disguise(example, rng, foreign=True, nameless=draw < 0.03)
        elif draw < 0.33:
            copy = _disguise(example, rng, nameless=True)
        elif draw < 0.5:
            copy = _disguise(example, rng, foreign=True, nameless=draw < 0.38, old=True)
        elif draw < 0.75 and is_prose:
            sizes = np.array([block.size for block in example.page.blocks])
            is_late = np.cumsum(sizes * is_content) - sizes > rng.choice([300, 600, 1200])
            flags = {"foreign": rng.random() < 0.7, "old": rng.random() < 0.5}
            copy = _disguise(example, rng, without=is_content & is_late, **flags)
        elif draw < 0.87 and is_prose:
            is_late = np.cumsum(is_content) > rng.choice([2, 5, 20, np.inf, np.inf])
            flags = {"foreign": rng.random() < 0.4, "nameless": True}
            copy = _disguise(example, rng, without=~is_content | is_late, **flags)
        else:
            continue
        if copy is not None:
            yield copy


def _disguise(
    example: Example,
    rng: random.Random,
    without: np.ndarray | None = None,
    foreign: bool = False,
    nameless: bool = False,
    old: bool = False,
) -> Example | None:
    """The page less some blocks, in an unknown language, with odd classes, or before HTML5."""
    window = bytearray(example.page.log)
    stays = np.ones(len(example.shares), bool)
    for node in list(example.page.nodes)[1:]:
        if old and _HTML5_TAGS[node.tag]:
            window[node.at + 2] = tags.DIV
        if without is not None and is_block_tag(node.tag) and without[node.first : node.last].all():
            window[node.at + 1] = log.HIDDEN
            stays[node.first : node.last] = False
    head_texts = (example.head_texts[0], b"", b"") if old else example.head_texts
    page = cut(bytes(window), head_texts)
    shares, weights = example.shares[stays], example.weights[stays]
    if len(page.blocks) != stays.sum() or not (shares * weights).any():
        return None
    key = rng.randrange(16, SLOTS)
    if foreign:
        page.word_slots = vec[i32]([slot ^ key for slot in page.word_slots])
    if nameless:
        page.name_slots = vec[i32]([slot ^ key for slot in page.name_slots])
        for node in list(page.nodes)[1:]:
            page.name_slots[node.names_start] = TAG_SLOTS[node.tag]
    # What is left of the content matters as much as all of it did, up to a point.
    growth = min((example.shares @ example.weights) / (shares @ weights), 4)
    return Example(
        example.truth, head_texts, page, shares, weights * growth * _DISGUISED_WEIGHT, False
    )
