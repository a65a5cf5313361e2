"""The shape of a page, which no belief changes: running sums, landmarks and look-alikes."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import page, words
from streamdown.article.page import Block, Page
from streamdown.html import tags

# Slicing these is many times faster than making new ones.
_ZEROS: Final = vec[i64]([0] * 2**14)
_PROSE_SIZE: Final = 60
_ENDINGS: Final = page.COMMENTS | page.FOOTER | page.FORM


def zeros(count: i64) -> vec[i64]:
    return _ZEROS[:count] if count <= len(_ZEROS) else vec[i64]([0] * count)


def between(sums: vec[i64], first: i64, last: i64) -> i64:
    """The total over the blocks from `first` up to `last`, which may lie outside the page."""
    return sums[min(last, len(sums) - 1)] - sums[max(first, 0)]


@final
class Groups:
    """Blocks that share a key. A group's number is that of its first block."""

    def __init__(self, keys: vec[i64], blocks: vec[Block]) -> None:
        count = len(keys)
        self.of = zeros(count)
        self.members = zeros(count)
        self.size = zeros(count)
        self.linked = zeros(count)
        # Keys that collide take the slot from each other, which bounds the work on any input.
        slots = 8 * count + 1
        table = zeros(slots)
        for i in range(count):
            slot = keys[i] % slots
            if table[slot] and keys[table[slot] - 1] != keys[i]:
                slot = (keys[i] >> 7) % slots
            if table[slot] == 0 or keys[table[slot] - 1] != keys[i]:
                table[slot] = i + 1
            group = self.of[i] = table[slot] - 1
            self.members[group] += 1
            self.size[group] += blocks[i].size
            self.linked[group] += blocks[i].linked


@final
class Layout:
    """Entry `i` of a running sum is the total over the blocks before block `i`."""

    def __init__(self, sheet: Page) -> None:
        self.page = sheet
        count = len(sheet.blocks)
        self.size = zeros(count + 1)
        self.linked = zeros(count + 1)
        self.prose = zeros(count + 1)
        self.word_score = zeros(count + 1)
        self.words = zeros(count + 1)
        self.in_data = zeros(count + 1)
        self.rules = zeros(count + 1)
        self.titles = zeros(count + 1)
        # Blocks of the kinds that follow an article: in comments, footers and forms.
        self.endings = zeros(count + 1)
        self.pictures = zeros(count + 1)
        self.fields = zeros(count + 1)
        # The sizes of the text in `article` and `main` elements, in comments and in code.
        self.in_article: i64 = 0
        self.in_main: i64 = 0
        self.in_comments: i64 = 0
        self.in_code: i64 = 0
        self._add_up()
        sheet.headline = self.headline = self._find_headline()
        texts, paths, styles = vec[i64](), vec[i64](), vec[i64]()
        for block in sheet.blocks:
            holder = sheet.nodes[sheet.nodes[block.node].holder]
            around = sheet.nodes[holder.wider]
            texts = append(texts, block.digest)
            paths = append(paths, holder.path)
            style = words.mix(
                words.mix(holder.style, sheet.nodes[holder.parent].style), around.style
            )
            styles = append(styles, style)
        self.texts = Groups(texts, sheet.blocks)
        self.paths = Groups(paths, sheet.blocks)
        self.styles = Groups(styles, sheet.blocks)
        # For each node: how many children of its wider node look like it, and its place among them.
        self.twins = zeros(len(sheet.nodes))
        self.twin_rank = zeros(len(sheet.nodes))
        self._count_twins()

    def _add_up(self) -> None:
        nodes = self.page.nodes
        blocks = self.page.blocks
        for i in range(len(blocks)):
            block = blocks[i]
            context = nodes[block.node].context
            plain = block.size - block.linked
            self.size[i + 1] = self.size[i] + block.size
            self.linked[i + 1] = self.linked[i] + block.linked
            self.prose[i + 1] = self.prose[i] + (plain if plain >= _PROSE_SIZE else i64(0))
            self.word_score[i + 1] = self.word_score[i] + block.word_score
            self.words[i + 1] = self.words[i] + block.words_end - block.words_start
            self.in_data[i + 1] = self.in_data[i] + block.in_data
            self.rules[i + 1] = self.rules[i] + block.rules
            is_title = nodes[nodes[block.node].holder].tag == tags.H1
            self.titles[i + 1] = self.titles[i] + (1 if is_title else 0)
            self.endings[i + 1] = self.endings[i] + (1 if context & _ENDINGS else 0)
            self.pictures[i + 1] = self.pictures[i] + block.pictures
            self.fields[i + 1] = self.fields[i] + block.fields
            self.in_article += block.size if context & page.ARTICLE else i64(0)
            self.in_main += block.size if context & page.MAIN else i64(0)
            self.in_comments += block.size if context & page.COMMENTS else i64(0)
            self.in_code += block.code

    def _find_headline(self) -> i64:
        """The block most like the page's title, or the first block."""
        sheet = self.page
        best: i64 = 0
        headline: i64 = 0
        for i in range(len(sheet.blocks)):
            block = sheet.blocks[i]
            node = sheet.nodes[block.node]
            tag = sheet.nodes[node.holder].tag
            count = block.words_end - block.words_start
            score = 200 * block.in_title // (count + sheet.title_words + 1)
            score += 50 if tag == tags.H1 else 20 if node.context & page.HEADING else 0
            score -= 15 if node.context & (page.LINK | page.NAV | page.HIDDEN) else 0
            if score > best + 5:
                best, headline = score, i
        return headline

    def _count_twins(self) -> None:
        nodes = self.page.nodes
        # The latest child of each node, and the first of the run of twins that each node is in.
        latest = zeros(len(nodes))
        leader = zeros(len(nodes))
        for index in range(i64(1), len(nodes)):
            node = nodes[index]
            if node.wider != node.parent:
                leader[index] = leader[node.parent]
                self.twin_rank[index] = self.twin_rank[node.parent]
            elif node.last > node.first:
                before = latest[node.parent]
                alike = before != 0 and nodes[before].style == node.style
                leader[index] = leader[before] if alike else index
                self.twin_rank[index] = self.twins[leader[index]]
                self.twins[leader[index]] += 1
                latest[node.parent] = index
        for index in range(i64(1), len(nodes)):
            self.twins[index] = self.twins[leader[index]]
