"""The features by which the networks judge a block, or a whole page. Training uses this very code.

Their names are part of the weights' fingerprint. So rename a feature whose meaning you change, and
weights that were trained on the old one will be refused.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page, words
from streamdown.article.page import SENTENCE, Block, Node, between, zeros
from streamdown.article.rank.lexicon import FORUM, LISTING, PAGE_TYPES
from streamdown.article.rank.network import TOP, Row, amount, belief, flag, offset, share, signed
from streamdown.article.rank.survey import Groups, Layout, Opinion
from streamdown.html import traits

_CAPTION: Final = 1
_CELL: Final = 2
_ITEM: Final = 3
_DISPLAY: Final = 4
_PARAGRAPH: Final = 5
_TITLE: Final = 6
_KINDS: Final = traits.by_tag(
    {
        _CAPTION: "caption figcaption figure",
        _CELL: "td th",
        _ITEM: "li",
        _DISPLAY: "blockquote pre",
        _PARAGRAPH: "p",
        _TITLE: "h1",
    }
)
# How many ever wider elements around a block are described.
_CONTAINERS: Final = 3


def _flag(bits: i64) -> i64:
    return flag(bits != 0)


class BriefRows:
    """Writes what is quick to tell of each block, and enough to know plain furniture by."""

    def __init__(self, row: Row, layout: Layout, types: vec[i64]) -> None:
        self._row: Final = row
        self._layout: Final = layout
        self._types: Final = types
        self._nodes: Final = layout.page.nodes
        self._blocks: Final = layout.page.blocks

    def put(self, i: i64) -> None:
        row, layout, types = self._row, self._layout, self._types
        current = layout.page
        block = self._blocks[i]
        node = self._nodes[block.node]
        count = block.words_end - block.words_start
        kind = _KINDS[current.holder(i).tag]
        row.begin()
        row.put("size", amount(block.size))
        row.put("linked", share(block.linked, block.size))
        row.put("ends in letter", flag(block.ending == 0))
        row.put("ends sentence", flag(words.ends_sentence(block)))
        row.put("word score", signed(block.word_score))
        row.put("opening score", signed(block.opening_score))
        row.put("in title", share(block.in_title, count))
        row.put("in description", share(block.in_description, count))
        row.put("paragraph", flag(kind == _PARAGRAPH))
        row.put("item", flag(kind == _ITEM))
        row.put("cell", flag(kind == _CELL))
        row.put("quote or listing", flag(kind == _DISPLAY))
        row.put("heading", _flag(block.context & page.HEADING))
        row.put("path score", signed(node.path_score))
        row.put("worst name", signed(node.worst))
        row.put("best name", signed(node.best))
        row.put("in furniture", _flag(block.context & (page.NAV | page.FOOTER | page.ASIDE)))
        row.put("place", share(layout.size[i], layout.size[len(self._blocks)]))
        row.put("blocks from headline", offset(i - current.headline))
        row.put("prose from headline", offset(layout.prose[i] - layout.prose[current.headline]))
        row.put("prose nearby", amount(between(layout.prose, i - 4, i + 5)))
        group = layout.paths.of[i]
        row.put("same path: size", amount(layout.paths.size[group] // layout.paths.members[group]))
        row.put("same path: linked", share(layout.paths.linked[group], layout.paths.size[group]))
        row.put("listing", signed(types[LISTING]))
        row.put("forum", signed(types[FORUM]))
        near = current.container(i)
        self._extent("container", near)
        self._extent("next container", self._nodes[near].wider)
        self._extent("with headline", layout.with_headline[block.node])

    def _extent(self, title: str, index: i64) -> None:
        row, layout = self._row, self._layout
        if row.repeats(title, index):
            return
        node = self._nodes[index]
        size = layout.size[node.last] - layout.size[node.first]
        prose = layout.prose[node.last] - layout.prose[node.first]
        row.put("blocks", amount(node.last - node.first))
        row.put("linked", share(layout.linked[node.last] - layout.linked[node.first], size))
        row.put("prose", share(prose, layout.prose[len(layout.prose) - 1]))


@final
class FullRows(BriefRows):
    """Adds all else that is known of a block, in the light of one opinion."""

    def __init__(self, row: Row, layout: Layout, types: vec[i64], opinion: Opinion) -> None:
        super().__init__(row, layout, types)
        self._opinion: Final = opinion

    def put(self, i: i64) -> None:
        super().put(i)
        block = self._blocks[i]
        self._text(i, block)
        self._markup(block)
        self._place(i, block)
        self._surroundings(i, block)
        self._neighbour("block before", i - 1)
        self._neighbour("block after", i + 1)
        self._look_alikes(i)
        self._card(block)
        index = self._layout.page.container(i)
        for _level in range(i64(_CONTAINERS)):
            self._container(index)
            index = self._nodes[index].wider
        self._whole_page()

    def _text(self, i: i64, block: Block) -> None:
        row, opinion, texts = self._row, self._opinion, self._layout.texts
        count = block.words_end - block.words_start
        row.title("text")
        row.put("score", signed(opinion.scores[i]))
        row.put("ends in colon", flag(block.ending == words.COLON))
        row.put("ends in ellipsis", flag(block.ending == words.ELLIPSIS))
        row.put("bold", share(block.bold, block.size))
        row.put("italic", share(block.italic, block.size))
        row.put("code", share(block.code, block.size))
        row.put("capitals", share(block.capitals, block.size))
        row.put("digits", share(block.digits, block.size))
        row.put("commas", amount(block.commas))
        row.put("stops", amount(block.stops))
        row.put("word score over content's", signed(block.word_score - opinion.word_score))
        row.put("ends in link", _flag(block.last_context & page.LINK))
        row.put("in data", share(block.in_data, count - 1))
        row.put("neighbours in data", self._in_data(i - 2, i + 3))
        row.put("run in data", self._in_data(opinion.run_first, opinion.run_last))
        row.put("copies", amount(texts.members[texts.of[i]]))
        original = texts.of[i]
        row.put("is copy", flag(original != i))
        row.put("original's belief", i64(0) if original == i else opinion.beliefs[original])

    def _markup(self, block: Block) -> None:
        row = self._row
        node, holder = self._nodes[block.node], self._nodes[block.holder]
        worst = self._nodes[node.worst_node]
        row.title("markup")
        row.put("caption", flag(_KINDS[holder.tag] == _CAPTION))
        row.put("first-level heading", flag(_KINDS[holder.tag] == _TITLE))
        row.put("depth", amount(holder.depth))
        row.put("elements", amount(block.elements))
        row.put("near worst name", signed(node.near_worst))
        row.put("near best name", signed(node.near_best))
        row.put("worst name's mass", self._mass_share(worst))
        row.put("twins", amount(self._layout.twins[block.holder]))
        row.put("in control", _flag(block.context & page.CONTROL))
        row.put("in noscript", _flag(block.context & page.NOSCRIPT))
        row.put("in article", _flag(block.context & page.ARTICLE))
        row.put("in table", _flag(block.context & page.TABLE))
        row.put("in quote", _flag(block.context & page.QUOTE))
        row.put("in figure", _flag(block.context & page.FIGURE))
        row.put("in comments", _flag(block.context & page.COMMENTS))

    def _place(self, i: i64, block: Block) -> None:
        row, layout, opinion = self._row, self._layout, self._opinion
        node, holder = self._nodes[block.node], self._nodes[block.holder]
        core, stem = self._nodes[opinion.core], self._nodes[opinion.stem]
        fork = self._nodes[opinion.fork[block.holder]]
        branch = self._nodes[opinion.branch[block.holder]]
        headline = layout.page.headline
        shared = self._nodes[layout.with_headline[block.node]]
        row.title("place")
        row.put("mass before", share(opinion.mass[i], opinion.total))
        row.put("mass after", share(opinion.total - opinion.mass[i + 1], opinion.total))
        row.put("outside core", self._outside(i, core.first, core.last))
        row.put("outside stem", self._outside(i, stem.first, stem.last))
        row.put("depth over stem's", offset(holder.depth - stem.depth))
        row.put("path score over stem's", signed(node.path_score - stem.path_score))
        row.put("worst name over stem's", signed(node.worst - stem.worst))
        row.put("titles from headline", offset(layout.titles[i + 1] - layout.titles[headline + 1]))
        row.put("clocks from headline", offset(layout.clocks[i + 1] - layout.clocks[headline]))
        row.put("links from headline", offset(layout.linked[i] - layout.linked[headline]))
        row.put("endings from stem", amount(max(layout.endings[i] - layout.endings[stem.first], 0)))
        row.put("fork's depth over stem's", offset(fork.depth - stem.depth))
        row.put("depth under fork", amount(holder.depth - fork.depth))
        row.put("branch's belief", self._mean_belief(branch.first, branch.last))
        row.put("branch's size", amount(layout.size[branch.last] - layout.size[branch.first]))
        row.put("branch's worst name", signed(branch.near_worst))
        row.put("branch's clocks", amount(layout.clocks[branch.last] - layout.clocks[branch.first]))
        row.put("mass with headline", self._mass_share(shared))
        stem_shared = self._nodes[layout.with_headline[opinion.stem]]
        row.put("nearer headline than stem", offset(shared.depth - stem_shared.depth))

    def _surroundings(self, i: i64, block: Block) -> None:
        row, opinion = self._row, self._opinion
        heading = i if block.context & page.HEADING else max(opinion.heading_before[i], 0)
        row.title("surroundings")
        row.put("belief in 3 before", self._mean_belief(i - 3, i))
        row.put("belief in 3 after", self._mean_belief(i + 1, i + 4))
        row.put("belief in 10 after", self._mean_belief(i + 1, i + 11))
        row.put("heading's belief", opinion.beliefs[heading])
        row.put("heading's word score", signed(self._blocks[heading].word_score))
        row.put("heading's linked", share(self._blocks[heading].linked, self._blocks[heading].size))
        row.put(
            "depth over heading's",
            offset(self._nodes[block.holder].depth - self._layout.page.holder(heading).depth),
        )
        row.put("from heading", amount(i - heading))
        row.put("section's belief", self._mean_belief(heading + 1, opinion.heading_after[i]))

    def _neighbour(self, title: str, i: i64) -> None:
        row = self._row
        i = max(0, min(i, len(self._blocks) - 1))
        row.title(title)
        row.put("belief", self._opinion.beliefs[i])
        row.put("heading", _flag(self._blocks[i].context & page.HEADING))

    def _look_alikes(self, i: i64) -> None:
        row, layout, opinion = self._row, self._layout, self._opinion
        if not row.repeats("same path", layout.paths.of[i]):
            self._group(layout.paths.of[i], layout.paths, opinion.path_mass)
        if not row.repeats("same style", layout.styles.of[i]):
            self._group(layout.styles.of[i], layout.styles, opinion.style_mass)
        if not row.repeats("same class", layout.classes.of[i]):
            self._group(layout.classes.of[i], layout.classes, opinion.class_mass)
            self._kin(layout.classes.of[i])

    def _group(self, group: i64, groups: Groups, mass: vec[i64]) -> None:
        row = self._row
        row.put("members", amount(groups.members[group]))
        row.put("belief", mass[group] // groups.size[group])
        row.put("mass", share(mass[group], self._opinion.total))

    def _kin(self, group: i64) -> None:
        row, layout, kin = self._row, self._layout, self._layout.kin
        members, size = layout.classes.members[group], layout.classes.size[group]
        row.put("size", amount(size // members))
        row.put("evenness", share(size, members * kin.largest[group]))
        row.put("linked", share(layout.classes.linked[group], size))
        row.put("copies", share(kin.copies[group], members))
        row.put("word score", signed(kin.word_score[group] // members))
        row.put("in description", share(kin.in_description[group], words.WORDS_READ))
        row.put("first from headline", offset(group - layout.page.headline))
        row.put("mass before first", share(self._opinion.mass[group], self._opinion.total))

    def _card(self, block: Block) -> None:
        row, layout = self._row, self._layout
        index = layout.card[block.holder]
        card = self._nodes[index]
        size = between(layout.size, card.first, card.last)
        part = share(block.size, size)
        if row.repeats("card", index * (TOP + 1) + part):
            return
        series = self._nodes[card.wider]
        twins = max(layout.twins[index], 1)
        row.put("twins", amount(twins))
        row.put("blocks", amount(card.last - card.first))
        row.put("size", amount(size))
        row.put("block's share", part)
        row.put("teasers", share(between(layout.teasers, series.first, series.last), twins))
        row.put("clocks", share(between(layout.clocks, series.first, series.last), twins))
        row.put("pictures", share(between(layout.pictures, series.first, series.last), 2 * twins))
        row.put("series' mass", self._mass_share(series))
        row.put(
            "series' size",
            share(between(layout.size, series.first, series.last), layout.size[len(self._blocks)]),
        )
        row.put("mass before series", amount(self._opinion.mass[series.first] // TOP))

    def _container(self, index: i64) -> None:
        row, layout = self._row, self._layout
        if row.repeats("container", index):
            return
        node = self._nodes[index]
        first, last = node.first, node.last
        count = max(last - first, 1)
        row.put("mean size", amount((layout.size[last] - layout.size[first]) // count))
        row.put("belief", self._mean_belief(first, last))
        row.put("mass", self._mass_share(node))
        row.put("word score", signed((layout.word_score[last] - layout.word_score[first]) // count))
        row.put("near worst name", signed(node.near_worst))
        row.put("pictures", share(layout.pictures[last] - layout.pictures[first], 2 * count))
        row.put("fields", share(layout.fields[last] - layout.fields[first], count))
        row.put("twins", amount(layout.twins[index]))

    def _whole_page(self) -> None:
        row, layout, opinion = self._row, self._layout, self._opinion
        if row.repeats("page", 0):
            return
        count = len(self._blocks)
        size = layout.size[count]
        row.put("mass", amount(opinion.total // TOP))
        row.put("belief", opinion.total // size)
        row.put("core's fit", opinion.core_fit)
        row.put("stem's mass", share(opinion.paragraph_mass[opinion.stem], opinion.total))
        row.put("linked", share(layout.linked[count], size))
        row.put("in article", share(layout.in_article, size))
        row.put("in main", share(layout.in_main, size))
        row.put("in code", share(layout.in_code, size))
        _put_types(row, self._types)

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


def _put_types(row: Row, types: vec[i64]) -> None:
    for column in range(len(types)):
        row.put(PAGE_TYPES[column], signed(types[column]))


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


def put_summary(row: Row, layout: Layout, scores: vec[i64], types: vec[i64]) -> None:
    """A whole page with its final scores, to tell its type and how far to trust them."""
    blocks = layout.page.blocks
    count = len(blocks)
    size = layout.size[count]
    likely = mass = linked = code = digits = prose = headings = items = echoes = i64(0)
    first, last, runs = count, i64(0), i64(0)
    in_cards = run = longest_run = i64(0)
    for i in range(count):
        block = blocks[i]
        mass += belief(scores[i]) * block.size
        if scores[i] > 0:
            runs += 0 if likely and last == i else 1
            run = block.size + (run if i <= last + 1 else i64(0))
            longest_run = max(longest_run, run)
            in_cards += block.size if layout.card[block.holder] else i64(0)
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
    row.put("expected F1", expected_f1(blocks, scores))
    row.put("mass", amount(mass))
    row.put("share of page", share(mass, size))
    row.put("share of prose", share(prose, layout.prose[count]))
    row.put("likely blocks", amount(likely))
    row.put("mean size", amount(mass // max(likely, 1)))
    row.put("runs", amount(runs))
    row.put("longest run", share(longest_run, mass))
    row.put("in cards", share(in_cards, mass))
    row.put("teasers", share(between(layout.teasers, first, last), likely))
    row.put("clocks for each run", share(between(layout.clocks, first - 4, last + 4), 2 * runs))
    row.put("density", share(likely, last - first))
    row.put("linked", share(linked, mass))
    row.put("code", share(code, mass))
    row.put("digits", share(digits, mass))
    row.put("prose", share(prose, mass))
    row.put("headings", share(headings, likely))
    row.put("items", share(items, likely))
    row.put("echo of description", share(echoes, words.WORDS_READ))
    row.put("clocks", amount(between(layout.clocks, first, last)))
    row.put("pictures", share(between(layout.pictures, first, last), 2 * likely))
    row.put("fields", amount(between(layout.fields, first, last)))
    row.put("from headline", offset(first - layout.page.headline))
    row.put("page's linked", share(layout.linked[count], size))
    row.put("page's comments", share(layout.in_comments, size))
    _put_types(row, types)
