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
from streamdown.article.layout import Layout, zeros
from streamdown.article.lexicon import TABLES, UNIT, Lexicon
from streamdown.article.opinion import Opinion
from streamdown.article.page import Page

WEIGHTS: Final = "weights.bin"
# A block that a forest scores below this is not looked at again.
_HOPELESS: Final = -4 * UNIT


@final
class Model:
    def __init__(self, parts: list[bytes]) -> None:
        self._lexicon = Lexicon(parts[:TABLES])
        self._forests = parts[TABLES:]

    def score(self, page: Page) -> vec[i64]:
        """For each block, the log-odds that it is main content, in units of 1/`UNIT`."""
        ranking = Ranking(page, self._lexicon)
        for trees in self._forests:
            ranking.revise(trees, ranking.rows())
        return ranking.scores


@final
class Ranking:
    """The scores of one page, between rounds."""

    def __init__(self, page: Page, lexicon: Lexicon) -> None:
        lexicon.score(page)
        self._layout = Layout(page)
        self.scores = zeros(len(page.blocks))
        self.contenders = zeros(len(page.blocks))
        for i in range(len(page.blocks)):
            block = page.blocks[i]
            self.scores[i] = page.nodes[block.node].path_score + block.word_score
            self.contenders[i] = i

    def rows(self) -> bytes:
        return Features(self._layout, Opinion(self._layout, self.scores)).rows(self.contenders)

    def revise(self, trees: bytes, rows: bytes) -> None:
        contenders = vec[i64]()
        width = len(rows) // max(len(self.contenders), 1)
        row: i64 = 0
        for i in self.contenders:
            self.scores[i] = forest.score(trees, rows, row)
            if self.scores[i] > _HOPELESS:
                contenders = append(contenders, i)
            row += width
        self.contenders = contenders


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
