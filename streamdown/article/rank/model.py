"""The ranker's model: a lexicon that scores names and words, and then two networks in turn.

The first network reads a brief row for each block. The second reads a full row, with the first's
scores summed over containers, neighbours and look-alikes, but only for blocks still in doubt.

The weights file is a zlib stream of byte strings, each after its length in four bytes: the
fingerprint, the lexicon's three tables, those two networks, one for each type of page, and one for
confidence.
"""

import zlib
from functools import cache
from pkgutil import get_data
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import page, words
from streamdown.article.page import SENTENCE, Block, Page, between, zeros
from streamdown.article.rank import features, network
from streamdown.article.rank.features import BriefRows, FullRows
from streamdown.article.rank.lexicon import PAGE_TYPES, TYPE_COUNT, UNIT, Lexicon
from streamdown.article.rank.network import Network, Row, Scorer, amount
from streamdown.article.rank.survey import Groups, Layout, Opinion
from streamdown.article.segmenter import Segmenter

WEIGHTS: Final = "weights.bin"
# The second network almost never brings a block back from beyond these log-odds, so it is spared.
_SURELY_NOT: Final = -13 * UNIT // 4
_SURELY: Final = 13 * UNIT // 4
# The score of a block in an overlay, which no threshold lets through.
OVERLAID: Final = -100 * UNIT
# More blocks than this make a long table, a list or a book. There, within each stretch, blocks that
# look alike share a score.
_CROWD: Final = 2048
_STRETCH: Final = 128


@final
class Ranking:
    """The log-odds that each block of a page is main content, as the networks revise them."""

    def __init__(self, current: Page, lexicon: Lexicon) -> None:
        lexicon.score(current)
        self.layout: Final = Layout(current)
        self.scores: Final = zeros(len(current.blocks))
        self._types: Final = lexicon.type_scores(current)
        self._proxies: Final = _proxies(self.layout)
        # Once there are scores, full rows are written from this.
        self._opinion: Opinion | None = None
        # The blocks that the next network judges.
        self.in_doubt = vec[i64]()
        _rule_out_overlays(self.layout, self.scores)
        for i in range(len(current.blocks)):
            if self.scores[i] == OVERLAID:
                self._proxies[i] = i
            elif self._proxies[i] == i or self.scores[self._proxies[i]] == OVERLAID:
                self._proxies[i] = i
                self.in_doubt = append(self.in_doubt, i)

    def glance(self, first: Network) -> None:
        """Score each block by its brief row, and prepare to look closer at those in doubt."""
        self.revise(first)
        judged = self.in_doubt
        self.in_doubt = vec[i64]()
        for i in judged:
            if _SURELY_NOT < self.scores[i] < _SURELY:
                self.in_doubt = append(self.in_doubt, i)
        self._opinion = Opinion(self.layout, self.scores[:])

    def revise(self, judge: Network) -> None:
        row, scorer = Row(), Scorer(judge)
        writer = self._writer(row)
        for i in self.in_doubt:
            writer.put(i)
            self.scores[i] = scorer.score(row)
        for i in range(len(self.scores)):
            self.scores[i] = self.scores[self._proxies[i]]

    def summary(self) -> Row:
        """The page as a whole."""
        row = Row()
        features.put_summary(row, self.layout, self.scores, self._types)
        return row

    def rows(self) -> list[bytes]:
        """For training: what the next network would read."""
        row = Row()
        writer = self._writer(row)
        rows: list[bytes] = []
        for i in self.in_doubt:
            writer.put(i)
            rows.append(row.as_bytes())
        return rows

    def feature_names(self) -> list[str]:
        """Those of a full row, which begins with a brief one, and then those of a summary."""
        names: list[str] = []
        FullRows(Row(names), self.layout, self._types, Opinion(self.layout, self.scores)).put(0)
        features.put_summary(Row(names), self.layout, self.scores, self._types)
        return names

    def _writer(self, row: Row) -> BriefRows:
        if self._opinion is None:
            return BriefRows(row, self.layout, self._types)
        return FullRows(row, self.layout, self._types, self._opinion)


def _rule_out_overlays(layout: Layout, scores: vec[i64]) -> None:
    """A dialog or a consent notice can have more prose than the page, and would mislead the rest.

    Its name is not enough. It must have a button, and stand apart from a headline and its text.
    """
    current = layout.page
    done: i64 = 0
    for index in current.overlays:
        node = current.nodes[index]
        if node.first < done or not between(layout.fields, node.first, node.last):
            continue
        headline = current.headline
        is_apart = node.last <= headline or between(layout.prose, headline + 1, node.first) > 0
        is_apart = is_apart and not node.context & (page.ARTICLE | page.MAIN)
        if is_apart and current.blocks[headline].context & page.HEADING:
            done = node.last
            for i in range(node.first, node.last):
                scores[i] = OVERLAID


def _proxies(layout: Layout) -> vec[i64]:
    """The block whose score each one takes: itself, or in a menu or a crowd one like it."""
    blocks = layout.page.blocks
    keys = zeros(len(blocks))
    if len(blocks) <= _CROWD:
        for i in range(len(blocks)):
            is_alike = i > 0 and layout.styles.of[i] == layout.styles.of[i - 1]
            is_menu = is_alike and _is_menu_item(blocks[i]) and _is_menu_item(blocks[i - 1])
            keys[i] = keys[i - 1] if is_menu else i
        return keys
    for i in range(len(blocks)):
        block = blocks[i]
        shape = (amount(block.size) >> 3) * 4 + 3 * block.linked // block.size
        keys[i] = words.mix(words.mix(words.mix(layout.styles.of[i], shape), i // _STRETCH), 0)
    return Groups(keys, blocks).of


def _is_menu_item(block: Block) -> bool:
    in_menu = block.context & (page.NAV | page.HEADER | page.FOOTER) != 0
    return in_menu and block.linked == block.size and block.size < SENTENCE // 2


@final
class Model:
    """`parts` are those of a weights file."""

    def __init__(self, parts: list[bytes]) -> None:
        if parts[0] != fingerprint():
            raise ValueError(
                f"{WEIGHTS} was trained on other features than this code computes; "
                "reinstall streamdown, or after changing a feature run bench/train.py"
            )
        self._lexicon: Final = Lexicon(parts[1], parts[2], parts[3])
        self._first: Final = Network(parts[4])
        self._second: Final = Network(parts[5])
        self._types: Final = [Network(part) for part in parts[6:-1]]
        self._confidence: Final = Network(parts[-1])

    def rank(self, current: Page) -> Ranking:
        ranking = Ranking(current, self._lexicon)
        ranking.glance(self._first)
        ranking.revise(self._second)
        return ranking

    def appraise(self, ranking: Ranking) -> tuple[str, int]:
        """The type of a ranked page, and the log-odds of the F1 that its article should reach."""
        summary = ranking.summary()
        return likeliest_type(self._types, summary), self._confidence.score(summary)


def likeliest_type(judges: list[Network], summary: Row) -> str:
    scores = [int(judge.score(summary)) for judge in judges]
    return PAGE_TYPES[scores.index(max(scores))]


def fingerprint() -> bytes:
    """A checksum of what weights rely on: the features' names, the hashing and the formats."""
    sample = "A sample©, 12:30 на 样本页".encode()
    blank = bytes(TYPE_COUNT * words.SLOTS)
    current = Segmenter(words.Head(sample, b"", b"")).read(sample)
    names = Ranking(current, Lexicon(blank, blank, blank)).feature_names()
    slots = [*words.words_of(sample), *words.names_of(b"postBody")]
    sizes = [words.WORDS_READ, words.MOST_NAMES, network.WORDS, network.OUTPUT_BITS, UNIT]
    facts = repr([names, slots, sizes])
    return zlib.crc32(facts.encode()).to_bytes(4, "little")


def pack(parts: list[bytes]) -> bytes:
    return zlib.compress(b"".join([len(part).to_bytes(4, "little") + part for part in parts]), 9)


def unpack(packed: bytes) -> list[bytes]:
    data = zlib.decompress(packed)
    parts: list[bytes] = []
    at = 0
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at : at + 4], "little")
        parts.append(data[at + 4 : end])
        at = end
    return parts


@cache
def trained() -> Model:
    """The model that comes with the package."""
    return Model(unpack(get_data("streamdown.article", WEIGHTS) or b""))
