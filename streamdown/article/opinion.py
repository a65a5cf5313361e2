"""What one round of beliefs says about the page as a whole, for the next round to build on."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.layout import Groups, Layout, between, zeros
from streamdown.article.page import FULL, Block
from streamdown.article.scales import belief, share

_SURE: Final = 150
_PARAGRAPH: Final = 60
_WORD_SLOTS: Final = 2**12


@final
class Opinion:
    """A block's mass is its size times the belief that it is content."""

    def __init__(self, layout: Layout, scores: vec[i64]) -> None:
        blocks = layout.page.blocks
        count = len(blocks)
        self.scores = scores
        self.beliefs = zeros(count)
        self.mass = zeros(count + 1)
        for i in range(count):
            self.beliefs[i] = belief(scores[i])
            self.mass[i + 1] = self.mass[i] + self.beliefs[i] * blocks[i].size
        self.total = self.mass[count]
        self.path_mass = self._by_group(layout.paths)
        self.style_mass = self._by_group(layout.styles)
        # The nearest paragraph of likely content, and heading, on each side; -1 or `count` if none.
        self.sure_before = zeros(count)
        self.sure_after = zeros(count)
        self.heading_before = zeros(count)
        self.heading_after = zeros(count)
        self._find_neighbours(layout)
        # The element that matches the likely content best, and the one with most as its paragraphs.
        self.core: i64 = 0
        self.core_fit: i64 = 0
        self.stem: i64 = 0
        self.paragraph_mass = zeros(len(layout.page.nodes))
        self._find_core(layout)
        # For each node: where its path leaves that of the stem, and the first node after that.
        self.fork = zeros(len(layout.page.nodes))
        self.branch = zeros(len(layout.page.nodes))
        self._find_branches(layout)
        # The mean word score of likely content, and in how many of its blocks each word is.
        self.word_score: i64 = 0
        self._slots = layout.page.word_slots
        self._uses = zeros(_WORD_SLOTS)
        self._read_words(layout)
        # The run of blocks that gains most by being kept.
        self.run_first: i64 = 0
        self.run_last: i64 = 0
        self._find_run(layout)

    def _by_group(self, groups: Groups) -> vec[i64]:
        mass = zeros(len(groups.of))
        for i in range(len(mass)):
            mass[groups.of[i]] += self.mass[i + 1] - self.mass[i]
        return mass

    def _find_neighbours(self, layout: Layout) -> None:
        sheet = layout.page
        count = len(sheet.blocks)
        sure: i64 = -1
        heading: i64 = -1
        for i in range(count):
            self.sure_before[i] = sure
            self.heading_before[i] = heading
            if self.beliefs[i] >= _SURE and sheet.blocks[i].size >= _PARAGRAPH:
                sure = i
            if sheet.nodes[sheet.blocks[i].node].context & page.HEADING:
                heading = i
        i = count - 1
        next_sure = next_heading = count
        while i >= 0:
            self.sure_after[i] = next_sure
            self.heading_after[i] = next_heading
            if i == sure:
                next_sure, sure = i, self.sure_before[i]
            if i == heading:
                next_heading, heading = i, self.heading_before[i]
            i -= 1

    def _find_core(self, layout: Layout) -> None:
        nodes = layout.page.nodes
        blocks = layout.page.blocks
        for index in range(len(nodes)):
            node = nodes[index]
            size = between(layout.size, node.first, node.last)
            mass = between(self.mass, node.first, node.last)
            fit = 2 * FULL * mass // (size * FULL + self.total + 1)
            if fit >= self.core_fit:
                self.core, self.core_fit = index, fit
        for i in range(len(blocks)):
            holder = nodes[blocks[i].node].holder
            node = nodes[holder]
            around = holder if node.last - node.first > 1 else node.wider
            self.paragraph_mass[around] += self.mass[i + 1] - self.mass[i]
            if self.paragraph_mass[around] > self.paragraph_mass[self.stem]:
                self.stem = around

    def _find_branches(self, layout: Layout) -> None:
        nodes = layout.page.nodes
        index = self.stem
        while index:
            self.fork[index] = self.branch[index] = index
            index = nodes[index].parent
        for index in range(i64(1), len(nodes)):
            parent = nodes[index].parent
            if self.fork[index] != index:
                self.fork[index] = self.fork[parent]
                self.branch[index] = index if self.fork[parent] == parent else self.branch[parent]

    def _read_words(self, layout: Layout) -> None:
        blocks = layout.page.blocks
        total: i64 = 0
        for i in range(len(blocks)):
            block = blocks[i]
            total += block.word_score * (self.mass[i + 1] - self.mass[i])
            if self.beliefs[i] >= _SURE:
                for at in range(block.words_start, block.words_end):
                    self._uses[i64(self._slots[at]) & (_WORD_SLOTS - 1)] += 1
        self.word_score = total // (self.total + 1)

    def familiarity(self, block: Block) -> i64:
        """The share of a block's words that the likely content uses more than once."""
        known: i64 = 0
        for at in range(block.words_start, block.words_end):
            known += 1 if self._uses[i64(self._slots[at]) & (_WORD_SLOTS - 1)] > 1 else 0
        return share(known, block.words_end - block.words_start)

    def _find_run(self, layout: Layout) -> None:
        first: i64 = 0
        best: i64 = 0
        gain: i64 = 0
        blocks = layout.page.blocks
        for i in range(len(blocks)):
            if gain <= 0:
                first, gain = i, 0
            gain += (2 * self.beliefs[i] - FULL) * blocks[i].size
            if gain > best:
                best, self.run_first, self.run_last = gain, first, i + 1
