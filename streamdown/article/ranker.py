"""The ranking pass as one piece: a side buffer in, a verdict on each of its windows out."""

# Not compiled: it runs once a window, and an abandoned compiled generator never cleans up.

from collections.abc import Iterator
from typing import NamedTuple

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article.buffer import SideBuffer
from streamdown.article.choice import STRICTNESS, choose
from streamdown.article.hints import Hints
from streamdown.article.model import trained
from streamdown.article.page import Page
from streamdown.article.segmenter import Segmenter
from streamdown.options import Options


class Verdict(NamedTuple):
    """For each block of `page`, its score, and 1 if it is kept or else 0."""

    page: Page
    scores: vec[i64]
    kept: vec[i64]


def rank(buffer: SideBuffer, options: Options) -> Iterator[Verdict]:
    segmenter = Segmenter(Hints(*buffer.hints()))
    for window in buffer.windows():
        page = segmenter.read(window)
        scores = trained().score(page)
        kept = choose(page, scores, STRICTNESS[options.favor], options.comments)
        yield Verdict(page, scores, kept)
        del page
