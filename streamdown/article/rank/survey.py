"""Totals over a whole page, from which the features of any block are read in constant time.

The `Layout` is what no score changes. An `Opinion` is what one round of scores adds for the next.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page, words
from streamdown.article.page import SENTENCE, Block, Page, is_link, zeros
from streamdown.article.rank.network import TOP, belief, share
from streamdown.html import tags

# The contexts that follow an article.
_ENDINGS: Final = page.COMMENTS | page.FOOTER | page.FORM
# Two elements that look alike may be two columns; three make a series.
_FEWEST_CARDS: Final = 3


@final
class Groups:
    """Blocks that share a key. A group's number is that of its first block."""

    def __init__(self, keys: vec[i64], blocks: vec[Block]) -> None:
        count = len(keys)
        of, members, size, linked = zeros(count), zeros(count), zeros(count), zeros(count)
        mask: i64 = 63
        while mask < 4 * count:
            mask = 2 * mask + 1
        # Keys that collide twice take the slot from each other, which bounds the work on any input.
        table = zeros(mask + 1)
        for i in range(count):
            key = keys[i]
            slot = key & mask
            if table[slot] and keys[table[slot] - 1] != key:
                slot = key >> 12 & mask
            if table[slot] == 0 or keys[table[slot] - 1] != key:
                table[slot] = i + 1
            group = of[i] = table[slot] - 1
            members[group] += 1
            size[group] += blocks[i].size
            linked[group] += blocks[i].linked
        self.of: Final = of
        self.members: Final = members
        self.size: Final = size
        self.linked: Final = linked


@final
class Kin:
    """What tells a series of posts from one of teasers or signatures, for each of some `Groups`."""

    def __init__(self, groups: Groups, texts: Groups, blocks: vec[Block]) -> None:
        count = len(blocks)
        self.largest: Final = zeros(count)
        self.copies: Final = zeros(count)
        self.word_score: Final = zeros(count)
        self.in_description: Final = zeros(count)
        for i in range(count):
            block, group = blocks[i], groups.of[i]
            self.largest[group] = max(self.largest[group], block.size)
            self.copies[group] += 1 if texts.members[texts.of[i]] > 1 else 0
            self.word_score[group] += block.word_score
            self.in_description[group] = max(self.in_description[group], block.in_description)


@final
class Layout:
    """Entry `i` of a running sum is the total over the blocks before block `i`."""

    def __init__(self, current: Page) -> None:
        self.page: Final = current
        count = len(current.blocks)
        self.size: Final = zeros(count + 1)
        self.linked: Final = zeros(count + 1)
        self.prose: Final = zeros(count + 1)
        self.word_score: Final = zeros(count + 1)
        self.words: Final = zeros(count + 1)
        self.in_data: Final = zeros(count + 1)
        self.clocks: Final = zeros(count + 1)
        self.titles: Final = zeros(count + 1)
        self.teasers: Final = zeros(count + 1)  # Headings that are links.
        self.endings: Final = zeros(count + 1)
        self.pictures: Final = zeros(count + 1)
        self.fields: Final = zeros(count + 1)
        # The sizes of the text in `article` and `main` elements, in comments and in code.
        self.in_article: i64 = 0
        self.in_main: i64 = 0
        self.in_comments: i64 = 0
        self.in_code: i64 = 0
        texts, paths, styles, classes = zeros(count), zeros(count), zeros(count), zeros(count)
        for i in range(count):
            holder = current.holder(i)
            style = words.mix(holder.style, current.nodes[holder.parent].style)
            texts[i] = current.blocks[i].digest
            paths[i] = holder.path
            styles[i] = words.mix(style, current.nodes[holder.wider].style)
            classes[i] = holder.classed_style
        self.texts: Final = Groups(texts, current.blocks)
        self.paths: Final = Groups(paths, current.blocks)
        self.styles: Final = Groups(styles, current.blocks)
        self.classes: Final = Groups(classes, current.blocks)
        self.kin: Final = Kin(self.classes, self.texts, current.blocks)
        # For each node: how many children of its wider node look like it, and its place among them.
        self.twins: Final = zeros(len(current.nodes))
        self.twin_rank: Final = zeros(len(current.nodes))
        # For each node, the innermost one around it that has twins and several blocks, or 0.
        self.card: Final = zeros(len(current.nodes))
        # For each node, the innermost one that holds both it and the headline.
        self.with_headline: Final = zeros(len(current.nodes))
        self._add_up()
        current.headline = _find_headline(current, self.prose)
        self._relate_nodes()

    def _add_up(self) -> None:
        blocks = self.page.blocks
        for i in range(len(blocks)):
            block = blocks[i]
            context = block.context
            plain = block.size - block.linked
            self.size[i + 1] = self.size[i] + block.size
            self.linked[i + 1] = self.linked[i] + block.linked
            self.prose[i + 1] = self.prose[i] + (plain if plain >= SENTENCE else i64(0))
            self.word_score[i + 1] = self.word_score[i] + block.word_score
            self.words[i + 1] = self.words[i] + block.words_end - block.words_start
            self.in_data[i + 1] = self.in_data[i] + block.in_data
            self.clocks[i + 1] = self.clocks[i] + (1 if block.clocks else 0)
            self.titles[i + 1] = self.titles[i] + (1 if self.page.holder(i).tag == tags.H1 else 0)
            is_teaser = context & page.HEADING != 0 and is_link(block)
            self.teasers[i + 1] = self.teasers[i] + (1 if is_teaser else 0)
            self.endings[i + 1] = self.endings[i] + (1 if context & _ENDINGS else 0)
            self.pictures[i + 1] = self.pictures[i] + block.pictures
            self.fields[i + 1] = self.fields[i] + block.fields
            self.in_article += block.size if context & page.ARTICLE else i64(0)
            self.in_main += block.size if context & page.MAIN else i64(0)
            self.in_comments += block.size if context & page.COMMENTS else i64(0)
            self.in_code += block.code

    def _relate_nodes(self) -> None:
        nodes, headline = self.page.nodes, self.page.headline
        twins, ranks = self.twins, self.twin_rank
        cards, with_headline = self.card, self.with_headline
        # The latest child of each node, and the first of the run of twins that each node is in.
        latest = zeros(len(nodes))
        leader = zeros(len(nodes))
        for index in range(i64(1), len(nodes)):
            node = nodes[index]
            has_headline = node.first <= headline < node.last
            with_headline[index] = index if has_headline else with_headline[node.parent]
            if node.wider != node.parent:
                leader[index] = leader[node.parent]
                ranks[index] = ranks[node.parent]
            elif node.last > node.first:
                before = latest[node.parent]
                alike = before != 0 and nodes[before].style == node.style
                leader[index] = leader[before] if alike else index
                ranks[index] = twins[leader[index]]
                twins[leader[index]] += 1
                latest[node.parent] = index
        for index in range(i64(1), len(nodes)):
            node = nodes[index]
            twins[index] = twins[leader[index]]
            is_card = twins[index] >= _FEWEST_CARDS and node.last - node.first > 1
            cards[index] = index if is_card else cards[node.parent]


def _find_headline(current: Page, prose: vec[i64]) -> i64:
    """The block most like the page's title, or the first block."""
    best: i64 = 0
    headline: i64 = 0
    for i in range(len(current.blocks)):
        block = current.blocks[i]
        if not block.in_title and not block.context & page.HEADING:
            continue
        # Out of 100 for the overlap with the title (Dice's coefficient). The other terms are those
        # of a logistic regression on the training pages, rounded.
        count = block.words_end - block.words_start
        score = 200 * block.in_title // (count + min(current.title_words, words.WORDS_READ) + 1)
        is_first_level = current.holder(i).tag == tags.H1
        score += 60 if is_first_level else 30 if block.context & page.HEADING else 0
        score -= 15 if block.context & page.LINK else 0
        score -= 20 if block.context & (page.NAV | page.FOOTER | page.ASIDE) else 0
        score -= 50 * prose[i] // (prose[len(prose) - 1] + 1)
        if score > best:
            best, headline = score, i
    return headline


@final
class Opinion:
    """A block's mass is its size times the belief that it is content."""

    def __init__(self, layout: Layout, scores: vec[i64]) -> None:
        blocks = layout.page.blocks
        count = len(blocks)
        self.scores: Final = scores
        self.beliefs: Final = zeros(count)
        self.mass: Final = zeros(count + 1)
        self.path_mass: Final = zeros(count)
        self.style_mass: Final = zeros(count)
        self.class_mass: Final = zeros(count)
        # The nearest heading on each side; -1 or `count` if there is none.
        self.heading_before: Final = zeros(count)
        self.heading_after: Final = zeros(count)
        # The element that matches the likely content best, and the one with most as its paragraphs.
        self.core: i64 = 0
        self.core_fit: i64 = 0
        self.stem: i64 = 0
        self.paragraph_mass: Final = zeros(len(layout.page.nodes))
        # For each node: where its path leaves that of the stem, and the first node after that.
        self.fork: Final = zeros(len(layout.page.nodes))
        self.branch: Final = zeros(len(layout.page.nodes))
        # The mean word score of likely content.
        self.word_score: i64 = 0
        # The run of blocks that gains most by being kept.
        self.run_first: i64 = 0
        self.run_last: i64 = 0
        self.total: i64 = 0
        self._weigh(layout)
        self._find_headings(blocks)
        self._find_core(layout)
        self._find_branches(layout)
        self._find_run(blocks)

    def _weigh(self, layout: Layout) -> None:
        blocks = layout.page.blocks
        for i in range(len(blocks)):
            block = blocks[i]
            self.beliefs[i] = belief(self.scores[i])
            mass = self.beliefs[i] * block.size
            self.total += mass
            self.mass[i + 1] = self.total
            if not mass:
                continue
            self.path_mass[layout.paths.of[i]] += mass
            self.style_mass[layout.styles.of[i]] += mass
            self.class_mass[layout.classes.of[i]] += mass
            self.word_score += block.word_score * mass
            around = layout.page.container(i)
            self.paragraph_mass[around] += mass
            if self.paragraph_mass[around] > self.paragraph_mass[self.stem]:
                self.stem = around
        self.word_score //= self.total + 1

    def _find_headings(self, blocks: vec[Block]) -> None:
        heading: i64 = -1
        for i in range(len(blocks)):
            self.heading_before[i] = heading
            if blocks[i].context & page.HEADING:
                for before in range(max(heading, 0), i):
                    self.heading_after[before] = i
                heading = i
        for before in range(max(heading, 0), len(blocks)):
            self.heading_after[before] = len(blocks)

    def _find_core(self, layout: Layout) -> None:
        nodes = layout.page.nodes
        for index in range(len(nodes)):
            node = nodes[index]
            mass = self.mass[node.last] - self.mass[node.first]
            if 8 * mass >= self.total:
                size = layout.size[node.last] - layout.size[node.first]
                fit = share(2 * mass, size * TOP + self.total)
                if fit >= self.core_fit:
                    self.core, self.core_fit = index, fit

    def _find_branches(self, layout: Layout) -> None:
        nodes, forks, branches = layout.page.nodes, self.fork, self.branch
        index = self.stem
        while index:
            forks[index] = branches[index] = index
            index = nodes[index].parent
        for index in range(i64(1), len(nodes)):
            parent = nodes[index].parent
            if forks[index] != index:
                forks[index] = forks[parent]
                branches[index] = index if forks[parent] == parent else branches[parent]

    def _find_run(self, blocks: vec[Block]) -> None:
        """Kadane's algorithm for the range with the greatest sum."""
        first: i64 = 0
        best: i64 = 0
        gain: i64 = 0
        for i in range(len(blocks)):
            if gain <= 0:
                first, gain = i, 0
            gain += (2 * self.beliefs[i] - TOP) * blocks[i].size
            if gain > best:
                best, self.run_first, self.run_last = gain, first, i + 1
