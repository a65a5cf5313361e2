"""The features by which the trees judge a block, or a whole page. Training uses this very code.

Their names are part of the weights' fingerprint. So rename a feature whose meaning you change, and
weights that were trained on the old one will be refused.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.page import SENTENCE, Block, Node, between, zeros
from streamdown.article.rank.forest import TOP, Rows, amount, belief, offset, share, signed
from streamdown.article.rank.lexicon import PAGE_TYPES
from streamdown.article.rank.survey import Groups, Layout, Opinion
from streamdown.html import traits

# Tags in an order that keeps similar ones together, since a tree can only cut a range in two.
TAG_KINDS: Final = [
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
]
_KINDS: Final = traits.by_tag(dict(enumerate(TAG_KINDS, 1)))
# How many ever wider elements around a block are described.
_CONTAINERS: Final = 3


def _flag(bits: i64) -> i64:
    return 1 if bits else 0


def _first_container(layout: Layout, block: Block) -> i64:
    holder = layout.page.nodes[block.holder]
    return block.holder if holder.last - holder.first > 1 else holder.wider


def put_brief(rows: Rows, layout: Layout, i: i64) -> None:
    """What is quick to tell of block `i`, and enough to know plain furniture by."""
    current = layout.page
    block = current.blocks[i]
    node = current.nodes[block.node]
    count = block.words_end - block.words_start
    rows.put("size", amount(block.size))
    rows.put("linked", share(block.linked, block.size))
    rows.put("ending", block.ending)
    rows.put("word score", signed(block.word_score))
    rows.put("opening score", signed(block.opening_score))
    rows.put("in title", share(block.in_title, count))
    rows.put("in description", share(block.in_description, count))
    rows.put("tag", _KINDS[current.holder(i).tag])
    rows.put("path score", signed(node.path_score))
    rows.put("worst name", signed(node.worst))
    rows.put("best name", signed(node.best))
    rows.put("in furniture", _flag(block.context & (page.NAV | page.FOOTER | page.ASIDE)))
    rows.put("place", share(layout.size[i], layout.size[len(current.blocks)]))
    rows.put("blocks from headline", offset(i - current.headline))
    rows.put("prose from headline", offset(layout.prose[i] - layout.prose[current.headline]))
    rows.put("prose nearby", amount(between(layout.prose, i - 4, i + 5)))
    group = layout.paths.of[i]
    rows.put("same path: size", amount(layout.paths.size[group] // layout.paths.members[group]))
    rows.put("same path: linked", share(layout.paths.linked[group], layout.paths.size[group]))
    near = current.nodes[_first_container(layout, block)]
    _put_extent(rows, "container", layout, near)
    _put_extent(rows, "next container", layout, current.nodes[near.wider])
    _put_extent(rows, "with headline", layout, current.nodes[layout.with_headline[block.node]])


def _put_extent(rows: Rows, title: str, layout: Layout, node: Node) -> None:
    size = layout.size[node.last] - layout.size[node.first]
    prose = layout.prose[node.last] - layout.prose[node.first]
    rows.title(title)
    rows.put("blocks", amount(node.last - node.first))
    rows.put("linked", share(layout.linked[node.last] - layout.linked[node.first], size))
    rows.put("prose", share(prose, layout.prose[len(layout.prose) - 1]))


@final
class Features:
    """Writes full rows for the blocks of one page, in the light of one opinion."""

    def __init__(self, rows: Rows, layout: Layout, opinion: Opinion, types: vec[i64]) -> None:
        self._rows: Final = rows
        self._layout: Final = layout
        self._opinion: Final = opinion
        self._types: Final = types
        self._nodes: Final = layout.page.nodes
        self._blocks: Final = layout.page.blocks

    def put(self, i: i64) -> None:
        block = self._blocks[i]
        put_brief(self._rows, self._layout, i)
        self._text(i, block)
        self._markup(block)
        self._place(i, block)
        self._surroundings(i, block)
        self._neighbour("block before", i - 1, block)
        self._neighbour("block after", i + 1, block)
        self._group("same path", i, self._layout.paths, self._opinion.path_mass)
        self._group("same style", i, self._layout.styles, self._opinion.style_mass)
        index = _first_container(self._layout, block)
        for _level in range(i64(_CONTAINERS)):
            self._container(i, index)
            index = self._nodes[index].wider
        self._whole_page()

    def _text(self, i: i64, block: Block) -> None:
        rows, opinion, texts = self._rows, self._opinion, self._layout.texts
        count = block.words_end - block.words_start
        rows.title("text")
        rows.put("score", signed(opinion.scores[i]))
        rows.put("words", count)
        rows.put("linked locally", share(block.linked_locally, block.size))
        rows.put("bold", share(block.bold, block.size))
        rows.put("italic", share(block.italic, block.size))
        rows.put("code", share(block.code, block.size))
        rows.put("capitals", share(block.capitals, block.size))
        rows.put("digits", share(block.digits, block.size))
        rows.put("commas", amount(block.commas))
        rows.put("stops", amount(block.stops))
        rows.put("runs", amount(block.runs))
        rows.put("word score over content's", signed(block.word_score - opinion.word_score))
        rows.put("familiarity", opinion.familiarity(block))
        rows.put("ends in link", _flag(block.last_context & page.LINK))
        rows.put("in data", share(block.in_data, count - 1))
        rows.put("neighbours in data", self._in_data(i - 2, i + 3))
        rows.put("run in data", self._in_data(opinion.run_first, opinion.run_last))
        rows.put("copies", amount(texts.members[texts.of[i]]))
        original = texts.of[i]
        rows.put("original", i64(0) if original == i else 1 + (opinion.beliefs[original] >> 1))

    def _markup(self, block: Block) -> None:
        rows, opinion = self._rows, self._opinion
        node, holder = self._nodes[block.node], self._nodes[block.holder]
        worst = self._nodes[node.worst_node]
        rows.title("markup")
        rows.put("parent's tag", _KINDS[self._nodes[holder.parent].tag])
        rows.put("depth", amount(holder.depth))
        rows.put("elements", amount(block.elements))
        rows.put("pictures", amount(block.pictures))
        rows.put("near worst name", signed(node.near_worst))
        rows.put("near best name", signed(node.near_best))
        rows.put("worst name's mass", self._mass_share(worst))
        rows.put("twins", amount(self._layout.twins[block.holder]))
        rows.put("begins in link", _flag(block.context & page.LINK))
        rows.put("in control", _flag(block.context & (page.CONTROL | page.NOSCRIPT)))
        rows.put("in article", _flag(block.context & page.ARTICLE))
        rows.put("in main", _flag(block.context & page.MAIN))
        rows.put("in header", _flag(block.context & page.HEADER))
        rows.put("in item", _flag(block.context & page.ITEM))
        rows.put("in table", _flag(block.context & page.TABLE))
        rows.put("in quote", _flag(block.context & page.QUOTE))
        rows.put("in figure", _flag(block.context & page.FIGURE))
        stem = self._nodes[opinion.stem]
        rows.put("in comments", _flag(block.context & page.COMMENTS))
        rows.put("in comments unlike stem", _flag(block.context & ~stem.context & page.COMMENTS))

    def _place(self, i: i64, block: Block) -> None:
        rows, layout, opinion = self._rows, self._layout, self._opinion
        node, holder = self._nodes[block.node], self._nodes[block.holder]
        core, stem = self._nodes[opinion.core], self._nodes[opinion.stem]
        fork = self._nodes[opinion.fork[block.holder]]
        branch = self._nodes[opinion.branch[block.holder]]
        headline = layout.page.headline
        shared = self._nodes[layout.with_headline[block.node]]
        rows.title("place")
        rows.put("mass before", share(opinion.mass[i], opinion.total))
        rows.put("mass after", share(opinion.total - opinion.mass[i + 1], opinion.total))
        rows.put("outside core", self._outside(i, core.first, core.last))
        rows.put("outside stem", self._outside(i, stem.first, stem.last))
        rows.put("outside run", self._outside(i, opinion.run_first, opinion.run_last))
        rows.put("depth over stem's", offset(holder.depth - stem.depth))
        rows.put("path score over stem's", signed(node.path_score - stem.path_score))
        rows.put("worst name over stem's", signed(node.worst - stem.worst))
        rows.put("titles from headline", offset(layout.titles[i + 1] - layout.titles[headline + 1]))
        rows.put("clocks from headline", offset(layout.clocks[i + 1] - layout.clocks[headline]))
        rows.put("links from headline", offset(layout.linked[i] - layout.linked[headline]))
        rows.put(
            "endings from stem", amount(max(layout.endings[i] - layout.endings[stem.first], 0))
        )
        rows.put("fork's depth over stem's", offset(fork.depth - stem.depth))
        rows.put("depth under fork", amount(holder.depth - fork.depth))
        rows.put("branch's belief", self._mean_belief(branch.first, branch.last))
        rows.put("branch's size", amount(layout.size[branch.last] - layout.size[branch.first]))
        rows.put("branch's worst name", signed(branch.near_worst))
        rows.put(
            "branch's clocks", amount(layout.clocks[branch.last] - layout.clocks[branch.first])
        )
        rows.put("mass with headline", self._mass_share(shared))
        stem_shared = self._nodes[layout.with_headline[opinion.stem]]
        rows.put("nearer headline than stem", offset(shared.depth - stem_shared.depth))

    def _surroundings(self, i: i64, block: Block) -> None:
        rows, opinion = self._rows, self._opinion
        before, after = opinion.likely_before[i], opinion.likely_after[i]
        heading = i if block.context & page.HEADING else max(opinion.heading_before[i], 0)
        rows.title("surroundings")
        rows.put("belief in 3 before", self._mean_belief(i - 3, i))
        rows.put("belief in 3 after", self._mean_belief(i + 1, i + 4))
        rows.put("belief in 10 before", self._mean_belief(i - 10, i))
        rows.put("belief in 10 after", self._mean_belief(i + 1, i + 11))
        rows.put("from likely before", amount(i - before) if before >= 0 else i64(TOP))
        rows.put("to likely after", amount(after - i) if after < len(self._blocks) else i64(TOP))
        rows.put("heading's belief", opinion.beliefs[heading])
        rows.put("heading's word score", signed(self._blocks[heading].word_score))
        rows.put("from heading", amount(i - heading))
        rows.put("section's belief", self._mean_belief(heading + 1, opinion.heading_after[i]))
        rows.put("clocks", between(self._layout.clocks, i - 2, i + 3))
        rows.put("rules", amount(block.rules))

    def _neighbour(self, title: str, i: i64, block: Block) -> None:
        rows = self._rows
        i = max(0, min(i, len(self._blocks) - 1))
        other = self._blocks[i]
        there, here = self._nodes[other.holder], self._nodes[block.holder]
        rows.title(title)
        rows.put("belief", self._opinion.beliefs[i])
        rows.put("size", amount(other.size))
        rows.put("linked", share(other.linked, other.size))
        rows.put("word score", signed(other.word_score))
        rows.put("tag", _KINDS[there.tag])
        rows.put("depth", i64(0) if there.wider == here.wider else offset(there.depth - here.depth))

    def _group(self, title: str, i: i64, groups: Groups, mass: vec[i64]) -> None:
        rows = self._rows
        group = groups.of[i]
        rows.title(title)
        rows.put("members", amount(groups.members[group]))
        rows.put("belief", mass[group] // groups.size[group])
        rows.put("mass", share(mass[group], self._opinion.total))

    def _container(self, i: i64, index: i64) -> None:
        rows, layout = self._rows, self._layout
        node = self._nodes[index]
        first, last = node.first, node.last
        count = max(last - first, 1)
        rows.title("container")
        rows.put("mean size", amount((layout.size[last] - layout.size[first]) // count))
        rows.put("belief", self._mean_belief(first, last))
        rows.put("mass", self._mass_share(node))
        rows.put(
            "word score", signed((layout.word_score[last] - layout.word_score[first]) // count)
        )
        rows.put("near worst name", signed(node.near_worst))
        rows.put("pictures", share(layout.pictures[last] - layout.pictures[first], 2 * count))
        rows.put("fields", share(layout.fields[last] - layout.fields[first], count))
        rows.put("twins", amount(layout.twins[index]))
        rows.put("rank among twins", amount(layout.twin_rank[index]))
        rows.put("place", share(i - first, count - 1))

    def _whole_page(self) -> None:
        rows, layout, opinion = self._rows, self._layout, self._opinion
        count = len(self._blocks)
        size = layout.size[count]
        rows.title("page")
        rows.put("mass", amount(opinion.total // TOP))
        rows.put("belief", opinion.total // size)
        rows.put("core's fit", opinion.core_fit)
        rows.put("stem's mass", share(opinion.paragraph_mass[opinion.stem], opinion.total))
        rows.put("linked", share(layout.linked[count], size))
        rows.put("in article", share(layout.in_article, size))
        rows.put("in main", share(layout.in_main, size))
        rows.put("in code", share(layout.in_code, size))
        _put_types(rows, self._types)

    def _outside(self, i: i64, first: i64, last: i64) -> i64:
        """How much text lies between a block and a range, and on which side."""
        size = self._layout.size
        return offset(size[i] - size[first] if i < first else max(size[i + 1] - size[last], 0))

    def _mean_belief(self, first: i64, last: i64) -> i64:
        first, last = max(first, 0), min(last, len(self._blocks))
        mass = self._opinion.mass[last] - self._opinion.mass[first]
        return mass // (self._layout.size[last] - self._layout.size[first]) if mass > 0 else i64(0)

    def _mass_share(self, node: Node) -> i64:
        mass = self._opinion.mass
        return share(mass[node.last] - mass[node.first], self._opinion.total)

    def _in_data(self, first: i64, last: i64) -> i64:
        layout = self._layout
        return share(between(layout.in_data, first, last), between(layout.words, first, last))


def _put_types(rows: Rows, types: vec[i64]) -> None:
    for column in range(len(types)):
        # Finer steps would let the trees recognise single pages.
        rows.put(PAGE_TYPES[column], signed(types[column]) & ~3)


def expected_f1(blocks: vec[Block], scores: vec[i64]) -> i64:
    """The F1, out of `TOP`, that the best threshold would reach if the scores are right."""
    sizes = zeros(TOP + 1)
    total: i64 = 0
    for i in range(len(blocks)):
        sizes[belief(scores[i])] += blocks[i].size
        total += belief(scores[i]) * blocks[i].size
    size = mass = best = i64(0)
    for level in range(i64(TOP), i64(0), -1):
        size += sizes[level]
        mass += level * sizes[level]
        best = max(best, share(2 * mass, TOP * size + total))
    return best


def put_summary(rows: Rows, layout: Layout, scores: vec[i64], types: vec[i64]) -> None:
    """A whole page with its final scores, to tell its type and how far to trust them."""
    blocks = layout.page.blocks
    count = len(blocks)
    size = layout.size[count]
    likely = mass = linked = code = digits = prose = headings = items = echoes = i64(0)
    first, last, runs = count, i64(0), i64(0)
    for i in range(count):
        block = blocks[i]
        mass += belief(scores[i]) * block.size
        if scores[i] > 0:
            runs += 0 if likely and last == i else 1
            first, last = min(first, i), i + 1
            likely += 1
            linked += block.linked
            code += block.code
            digits += block.digits
            prose += block.size if block.size >= 2 * SENTENCE else i64(0)
            headings += _flag(block.context & page.HEADING)
            items += _flag(block.context & (page.ITEM | page.TABLE))
            echoes = max(echoes, block.in_description)
    first = min(first, last)
    mass //= TOP
    rows.put("expected F1", expected_f1(blocks, scores))
    rows.put("mass", amount(mass))
    rows.put("share of page", share(mass, size))
    rows.put("share of prose", share(prose, layout.prose[count]))
    rows.put("likely blocks", amount(likely))
    rows.put("mean size", amount(mass // max(likely, 1)))
    rows.put("runs", amount(runs))
    rows.put("density", share(likely, last - first))
    rows.put("linked", share(linked, mass))
    rows.put("code", share(code, mass))
    rows.put("digits", share(digits, mass))
    rows.put("prose", share(prose, mass))
    rows.put("headings", share(headings, likely))
    rows.put("items", share(items, likely))
    rows.put("echo of description", echoes)
    rows.put("clocks", amount(between(layout.clocks, first, last)))
    rows.put("pictures", share(between(layout.pictures, first, last), 2 * likely))
    rows.put("fields", amount(between(layout.fields, first, last)))
    rows.put("from headline", offset(first - layout.page.headline))
    rows.put("page's linked", share(layout.linked[count], size))
    rows.put("page's comments", share(layout.in_comments, size))
    _put_types(rows, types)
