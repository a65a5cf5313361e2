"""The ranker's model: a lexicon that gives first scores, then forests that revise them in turn.

Each forest sees the scores of the round before, summed over containers, neighbours and look-alikes.
The weights file is a zlib stream of byte strings, each after its length in four bytes.
"""

import zlib
from functools import cache
from importlib.resources import files
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import forest
from streamdown.article.features import Features
from streamdown.article.layout import Groups, Layout, zeros
from streamdown.article.lexicon import TABLES, UNIT, Lexicon
from streamdown.article.opinion import Opinion
from streamdown.article.page import Page
from streamdown.article.scales import amount
from streamdown.article.words import mix

WEIGHTS: Final = "weights.bin"
# A block that a forest scores below this is not looked at again.
_HOPELESS: Final = -4 * UNIT
_BATCH: Final = 256
# More blocks than this make a long table, a list or a book, whose parts need not be judged singly.
_CROWD: Final = 4096
_STRETCH: Final = 128


@final
class Model:
    """`parts` are the tables of a lexicon, and then the forests."""

    def __init__(self, parts: list[bytes]) -> None:
        self._lexicon = Lexicon(parts[:TABLES])
        self._forests = parts[TABLES:]

    def score(self, page: Page) -> vec[i64]:
        """For each block, the log-odds that it is main content, in units of 1/`UNIT`."""
        ranking = Ranking(page, self._lexicon)
        for trees in self._forests:
            ranking.revise(trees)
        return ranking.scores


@final
class Ranking:
    """The scores of one page, between rounds."""

    def __init__(self, page: Page, lexicon: Lexicon) -> None:
        lexicon.score(page)
        self._layout = Layout(page)
        self.scores = zeros(len(page.blocks))
        self.contenders = vec[i64]()
        self._proxies = _proxies(self._layout)
        for i in range(len(page.blocks)):
            block = page.blocks[i]
            self.scores[i] = page.nodes[block.node].path_score + block.word_score
            if self._proxies[i] == i:
                self.contenders = append(self.contenders, i)

    def features(self) -> Features:
        return Features(self._layout, Opinion(self._layout, self.scores[:]))

    def revise(self, trees: bytes) -> None:
        features = self.features()
        contenders = vec[i64]()
        for start in range(i64(0), len(self.contenders), _BATCH):
            batch = self.contenders[start : start + _BATCH]
            rows = features.rows(batch)
            width = len(rows) // len(batch)
            for place in range(len(batch)):
                i = batch[place]
                self.scores[i] = forest.score(trees, rows, place * width)
                if self.scores[i] > _HOPELESS:
                    contenders = append(contenders, i)
        self.contenders = contenders
        for i in range(len(self.scores)):
            self.scores[i] = self.scores[self._proxies[i]]


def _proxies(layout: Layout) -> vec[i64]:
    """The block whose score each one takes: itself, or in a crowd a nearby block like it."""
    blocks = layout.page.blocks
    keys = zeros(len(blocks))
    if len(blocks) <= _CROWD:
        for i in range(len(blocks)):
            keys[i] = i
        return keys
    for i in range(len(blocks)):
        block = blocks[i]
        shape = (amount(block.size) >> 4) * 4 + 3 * block.linked // block.size
        keys[i] = mix(mix(mix(layout.styles.of[i], shape), i // _STRETCH), 0)
    return Groups(keys, blocks).of


def pack(parts: list[bytes]) -> bytes:
    return zlib.compress(b"".join([len(part).to_bytes(4, "little") + part for part in parts]), 9)


@cache
def trained() -> Model:
    """The model that comes with the package."""
    data = zlib.decompress(files("streamdown.article").joinpath(WEIGHTS).read_bytes())
    parts: list[bytes] = []
    at = 0
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at : at + 4], "little")
        parts.append(data[at + 4 : end])
        at = end
    return Model(parts)
