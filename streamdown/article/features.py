"""The row of bytes by which the trees judge a block. Training uses this very code.

Changing what is written here, or its order, calls for new weights.
"""

from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u8

from streamdown.article import page
from streamdown.article.layout import Groups, Layout, between
from streamdown.article.opinion import Opinion
from streamdown.article.page import FULL, Block, Node
from streamdown.article.scales import amount, offset, share, signed
from streamdown.html import traits

_LEVELS: Final = 4
_CONTEXTS: Final = 20
# Tags in an order that keeps similar ones together, since a tree can only cut a range in two.
_KINDS: Final = traits.by_tag(
    dict(
        enumerate(
            [
                "figcaption figure caption address",
                "nav header footer aside form",
                "div section article main center body",
                "td th tr tbody table",
                "dt dd dl summary details",
                "li ul ol",
                "pre blockquote",
                "p",
                "h4 h5 h6",
                "h3",
                "h2",
                "h1",
            ],
            1,
        )
    )
)


@final
class Features:
    """Writes rows for the blocks of one page, in the light of one opinion."""

    def __init__(self, layout: Layout, opinion: Opinion) -> None:
        self._layout = layout
        self._opinion = opinion
        self._nodes = layout.page.nodes
        self._blocks = layout.page.blocks
        self._out = BytesWriter()

    def rows(self, chosen: vec[i64]) -> bytes:
        """The rows of the blocks with these numbers, one after another."""
        self._out.truncate(0)
        for i in chosen:
            block = self._blocks[i]
            node = self._nodes[block.node]
            self._text(i, block)
            self._markup(block, node)
            self._place(i, node)
            self._neighbours(i, node)
            self._group(i, self._layout.paths, self._opinion.path_mass)
            self._group(i, self._layout.styles, self._opinion.style_mass)
            index = node.holder
            if self._nodes[index].last - self._nodes[index].first <= 1:
                index = self._nodes[index].wider
            for _level in range(i64(_LEVELS)):
                self._container(i, index)
                index = self._nodes[index].wider
            self._whole_page()
        return self._out.getvalue()

    def _put(self, value: i64) -> None:
        self._out.append(u8(value & 255))

    def _text(self, i: i64, block: Block) -> None:
        count = block.words_end - block.words_start
        texts = self._layout.texts
        self._put(signed(self._opinion.scores[i]))
        self._put(amount(block.size))
        self._put(count)
        self._put(share(block.linked, block.size))
        self._put(share(block.bold, block.size))
        self._put(share(block.italic, block.size))
        self._put(share(block.code, block.size))
        self._put(share(block.capitals, block.size))
        self._put(share(block.digits, block.size))
        self._put(amount(block.commas))
        self._put(amount(block.stops))
        self._put(amount(block.runs))
        self._put(block.ending)
        self._put(signed(block.word_score))
        self._put(signed(block.opening_score))
        self._put(signed(block.word_score - self._opinion.word_score))
        self._put(self._opinion.familiarity(block))
        self._put(block.last_context & 15)
        self._put(share(block.in_title, count))
        self._put(share(block.in_description, count))
        self._put(share(block.in_data, count - 1))
        self._put(self._echo(i - 2, i + 3))
        self._put(self._echo(self._opinion.run_first, self._opinion.run_last))
        self._put(amount(texts.members[texts.of[i]]))
        self._put(i64(0) if texts.of[i] == i else 1 + (self._opinion.beliefs[texts.of[i]] >> 1))

    def _markup(self, block: Block, node: Node) -> None:
        holder = self._nodes[node.holder]
        worst = self._nodes[node.worst_node]
        self._put(_KINDS[holder.tag])
        self._put(_KINDS[self._nodes[holder.parent].tag])
        self._put(amount(holder.depth))
        self._put(amount(node.depth - holder.depth))
        self._put(amount(block.elements))
        self._put(amount(block.pictures))
        self._put(amount(block.fields))
        self._put(signed(node.path_score))
        self._put(signed(node.worst))
        self._put(signed(node.best))
        self._put(signed(node.near_worst))
        self._put(signed(node.near_best))
        self._put(share(between(self._opinion.mass, worst.first, worst.last), self._opinion.total))
        self._put(amount(self._layout.twins[node.holder]))
        self._put(1 if node.context & page.LINK else 0)
        for bit in range(i64(4), _CONTEXTS):
            self._put(node.context >> bit & 1)

    def _place(self, i: i64, node: Node) -> None:
        layout = self._layout
        opinion = self._opinion
        core = self._nodes[opinion.core]
        stem = self._nodes[opinion.stem]
        self._put(share(layout.size[i], layout.size[len(self._blocks)]))
        self._put(share(opinion.mass[i], opinion.total))
        self._put(share(opinion.total - opinion.mass[i + 1], opinion.total))
        self._put(offset(i - layout.headline))
        self._put(offset(layout.prose[i] - layout.prose[layout.headline]))
        self._put(self._outside(i, core.first, core.last))
        self._put(self._outside(i, stem.first, stem.last))
        self._put(self._outside(i, opinion.run_first, opinion.run_last))
        self._put(offset(self._nodes[node.holder].depth - stem.depth))
        self._put(signed(node.path_score - stem.path_score))
        self._put(signed(node.worst - stem.worst))
        self._put(offset(layout.titles[i + 1] - layout.titles[layout.headline + 1]))
        self._put(amount(max(between(layout.endings, stem.first, i), 0)))
        self._put(offset(self._nodes[opinion.fork[node.holder]].depth - stem.depth))
        self._put(
            amount(self._nodes[node.holder].depth - self._nodes[opinion.fork[node.holder]].depth)
        )
        branch = self._nodes[opinion.branch[node.holder]]
        self._put(self._mean_belief(branch.first, branch.last))
        self._put(amount(between(layout.size, branch.first, branch.last)))
        self._put(signed(branch.near_worst))
        self._put(1 if node.context & page.COMMENTS and not stem.context & page.COMMENTS else 0)

    def _outside(self, i: i64, first: i64, last: i64) -> i64:
        """How much text lies between a block and a range, and on which side."""
        size = self._layout.size
        return offset(size[i] - size[first] if i < first else max(size[i + 1] - size[last], 0))

    def _neighbours(self, i: i64, node: Node) -> None:
        opinion = self._opinion
        self._neighbour(i - 1, node)
        self._neighbour(i + 1, node)
        self._put(self._mean_belief(i - 3, i))
        self._put(self._mean_belief(i + 1, i + 4))
        self._put(self._mean_belief(i - 10, i))
        self._put(self._mean_belief(i + 1, i + 11))
        self._put(amount(i - opinion.sure_before[i]) if opinion.sure_before[i] >= 0 else i64(255))
        after = opinion.sure_after[i]
        self._put(amount(after - i) if after < len(self._blocks) else i64(255))
        heading = i if node.context & page.HEADING else max(opinion.heading_before[i], 0)
        self._put(opinion.beliefs[heading])
        self._put(signed(self._blocks[heading].word_score))
        self._put(amount(i - heading))
        self._put(amount(between(self._layout.rules, i - 2, i + 1)))
        self._put(self._mean_belief(heading + 1, opinion.heading_after[i]))

    def _neighbour(self, i: i64, node: Node) -> None:
        i = max(0, min(i, len(self._blocks) - 1))
        block = self._blocks[i]
        other = self._nodes[self._nodes[block.node].holder]
        holder = self._nodes[node.holder]
        self._put(self._opinion.beliefs[i])
        self._put(amount(block.size))
        self._put(share(block.linked, block.size))
        self._put(_KINDS[other.tag])
        self._put(i64(0) if other.wider == holder.wider else offset(other.depth - holder.depth))

    def _mean_belief(self, first: i64, last: i64) -> i64:
        size = between(self._layout.size, first, last)
        return between(self._opinion.mass, first, last) // size if size > 0 else i64(0)

    def _echo(self, first: i64, last: i64) -> i64:
        layout = self._layout
        return share(between(layout.in_data, first, last), between(layout.words, first, last))

    def _group(self, i: i64, groups: Groups, mass: vec[i64]) -> None:
        group = groups.of[i]
        self._put(amount(groups.members[group]))
        self._put(amount(groups.size[group] // groups.members[group]))
        self._put(share(groups.linked[group], groups.size[group]))
        self._put(mass[group] // groups.size[group])
        self._put(share(mass[group], self._opinion.total))

    def _container(self, i: i64, index: i64) -> None:
        layout = self._layout
        node = self._nodes[index]
        first, last = node.first, node.last
        count = max(last - first, 1)
        size = layout.size[last] - layout.size[first]
        mass = self._opinion.mass[last] - self._opinion.mass[first]
        self._put(amount(count))
        self._put(amount(size // count))
        self._put(share(layout.linked[last] - layout.linked[first], size))
        self._put(mass // max(size, 1))
        self._put(share(mass, self._opinion.total))
        self._put(share(self._opinion.paragraph_mass[index], self._opinion.total))
        self._put(signed((layout.word_score[last] - layout.word_score[first]) // count))
        self._put(signed(node.near_worst))
        self._put(signed(node.near_best))
        self._put(share(layout.pictures[last] - layout.pictures[first], 2 * count))
        self._put(share(layout.fields[last] - layout.fields[first], count))
        self._put(amount(layout.twins[index]))
        self._put(amount(layout.twin_rank[index]))
        self._put(share(max(i - first, 0), count - 1))
        self._put(1 if first <= layout.headline < last else 0)

    def _whole_page(self) -> None:
        layout = self._layout
        opinion = self._opinion
        count = len(self._blocks)
        size = layout.size[count]
        self._put(amount(opinion.total // FULL))
        self._put(opinion.total // size)
        self._put(opinion.core_fit)
        self._put(share(opinion.paragraph_mass[opinion.stem], opinion.total))
        self._put(share(layout.prose[count], size))
        self._put(share(layout.in_article, size))
        self._put(share(layout.in_main, size))
        self._put(share(layout.in_comments, size))
        self._put(share(layout.in_code, size))
        for kind in layout.page.kinds:
            self._put(signed(kind) & 0xF8)
