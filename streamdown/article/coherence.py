"""Mending a choice of blocks, so that the article reads as a whole.

Scores judge blocks one at a time. A reader also expects every line of a list, a table or a listing,
the heading of a section, the footnotes that the text refers to, and no paragraph missing.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import log, page
from streamdown.article.layout import between, zeros
from streamdown.article.lexicon import UNIT
from streamdown.article.page import Node, Page
from streamdown.html import attributes, tags, traits
from streamdown.html.element import Element

_WHOLES: Final = traits.by_tag({1: "blockquote dl ol pre table ul"})
# The most blocks that an item or a row may have before it is layout rather than data.
_DEEPEST_PART: Final = 2
_LONGEST_HOLE: Final = 8
_LONGEST_NOTE: Final = 8
_SENTENCE: Final = 60
_PLAUSIBLE: Final = -3 * UNIT // 2
_APART: Final = page.HIDDEN | page.CONTROL


def mend(sheet: Page, scores: vec[i64], kept: vec[i64]) -> None:
    _complete_wholes(sheet, kept)
    _fill_holes(sheet, scores, kept)
    _match_headings(sheet, scores, kept)
    _follow_footnotes(sheet, kept)


def kept_sizes(sheet: Page, kept: vec[i64]) -> vec[i64]:
    """A running sum of the sizes of kept blocks less those of the others."""
    sums = zeros(len(kept) + 1)
    for i in range(len(kept)):
        sums[i + 1] = sums[i] + (sheet.blocks[i].size if kept[i] else -sheet.blocks[i].size)
    return sums


def _complete_wholes(sheet: Page, kept: vec[i64]) -> None:
    """A plain list, table, quotation or listing that is mostly kept is kept entire."""
    nodes = sheet.nodes
    balance = kept_sizes(sheet, kept)
    is_layout = zeros(len(nodes))
    index = len(nodes) - 1
    while index > 0:
        node = nodes[index]
        is_part = node.tag == tags.LI or node.tag == tags.TD or node.tag == tags.DD
        if is_layout[index] or (is_part and node.last - node.first > _DEEPEST_PART):
            is_layout[node.parent] = 1
        index -= 1
    done: i64 = 0
    for index in range(len(nodes)):
        node = nodes[index]
        if not _WHOLES[node.tag] or is_layout[index] or node.first < done:
            continue
        if between(balance, node.first, node.last) > 0:
            done = node.last
            for i in range(node.first, node.last):
                kept[i] |= 0 if sheet.context(i) & ~node.context & _APART else 1


def _fill_holes(sheet: Page, scores: vec[i64], kept: vec[i64]) -> None:
    """Between kept blocks that stand close, keep code, and prose that is set just as they are."""
    before: i64 = -1
    for after in range(len(kept)):
        if not kept[after]:
            continue
        if before >= 0 and after - before <= _LONGEST_HOLE + 1:
            for i in range(before + 1, after):
                if _is_listing(sheet, i) or (
                    scores[i] > _PLAUSIBLE
                    and (_continues(sheet, i, before) or _continues(sheet, i, after))
                ):
                    kept[i] = 1
        before = after


def _is_listing(sheet: Page, i: i64) -> bool:
    return sheet.holder(i).context & (page.CODE | _APART) == page.CODE


def _continues(sheet: Page, i: i64, other: i64) -> bool:
    block = sheet.blocks[i]
    here, there = sheet.holder(i), sheet.holder(other)
    is_prose = block.size - 2 * block.linked >= _SENTENCE
    return is_prose and here.wider == there.wider and here.style == there.style


def _match_headings(sheet: Page, scores: vec[i64], kept: vec[i64]) -> None:
    """Inside the article a heading goes with the block after it. At the end it has none."""
    first: i64 = 0
    while first < len(kept) and not kept[first]:
        first += 1
    has_text_after = False
    i = len(kept) - 1
    while i > first:
        if not sheet.context(i) & page.HEADING:
            has_text_after = has_text_after or kept[i] != 0
        elif not has_text_after:
            is_title = sheet.blocks[i].linked == 0 and sheet.blocks[i].size < _SENTENCE
            if is_title and not sheet.context(i - 1) & page.HEADING:
                kept[i] = 0
            has_text_after = kept[i] != 0
        elif kept[i + 1] and scores[i] > _PLAUSIBLE and i != sheet.headline:
            kept[i] = 1
        i -= 1


def _follow_footnotes(sheet: Page, kept: vec[i64]) -> None:
    """Keep the short elements that superscript links in kept text lead on to."""
    element = Element()
    awaited: set[bytes] = set()
    nodes = sheet.nodes
    for node in nodes:
        if node.at < 0 or node.context & page.HIDDEN:
            continue
        link = node if node.tag == tags.A else nodes[node.parent]
        raised = node if node.tag == tags.SUP else nodes[node.parent]
        if link.tag == tags.A and raised.tag == tags.SUP and link.at >= 0:
            # An inline node that opens inside a block has the next block as its first.
            if node.last > 0 and kept[node.last - 1]:
                log.read_start(sheet.log, link.at, element)
                awaited.add(element.get(attributes.HREF).partition(b"#")[2])
        elif awaited and _is_awaited(sheet, node, awaited):
            for i in range(node.first, node.last):
                kept[i] = 1


def _is_awaited(sheet: Page, node: Node, awaited: set[bytes]) -> bool:
    if node.last - node.first > _LONGEST_NOTE:
        return False
    start, end = log.name_span(sheet.log, node.at, log.ID_SPAN)
    return start < end and sheet.log[start:end] in awaited
