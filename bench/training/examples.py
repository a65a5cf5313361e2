"""Pages as the product cuts them into blocks, with their labels."""

from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

import streamdown
from streamdown.article.excerpt import block_text
from streamdown.article.hints import Hints
from streamdown.article.page import Page
from streamdown.article.segmenter import Segmenter
from training import corpus
from training.labels import label


@attrs.frozen
class Example:
    truth: corpus.Truth
    fold: int
    hints: tuple[bytes, bytes, bytes]
    page: Page
    texts: list[str]
    shares: np.ndarray
    weights: np.ndarray
    disguise: str = ""


def examples_in(folder: Path) -> Iterator[Example]:
    """The pages of the training folds that have text and fit one window."""
    encoding = corpus.stored_encoding(folder)
    for truth, html in corpus.pages(folder, corpus.TRAINING):
        buffer = streamdown.extract(html, encoding=encoding, errors="replace")._buffer
        page = Segmenter(Hints(*buffer.hints())).read(next(buffer.windows()))
        if len(page.blocks) and not buffer.is_spooled():
            texts = [block_text(page, block) for block in page.blocks]
            shares, weights = label(truth, page, texts)
            yield Example(truth, corpus.fold(truth), buffer.hints(), page, texts, shares, weights)
