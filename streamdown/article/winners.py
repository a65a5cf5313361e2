"""The parts of a window's log that make the article: its kept blocks, and what goes with them."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.coherence import kept_sizes
from streamdown.article.layout import between
from streamdown.article.lexicon import UNIT
from streamdown.article.page import Node, Page
from streamdown.html import tags, traits

_PICTURES: Final = traits.by_tag({1: "audio hr iframe img source video"})
_APART: Final = page.NAV | page.ASIDE | page.FOOTER | page.CONTROL | page.HIDDEN | page.COMMENTS
_LONGEST_CAPTION: Final = 3
# How many blocks may be kept before the headline: a section's name, a date, a standfirst.
_LATEST_HEADLINE: Final = 3


@final
class Winners:
    """`ranges` has the start and end of each kept block; `elements`, starts that have no text.

    With `trimmings` the body gets its headline, its pictures and their captions.
    """

    def __init__(self, sheet: Page, body: vec[i64], trimmings: bool) -> None:
        self.log = sheet.log
        self.kept = body[:]
        self.ranges = vec[i64]()
        self.elements = vec[i64]()
        self._balance = kept_sizes(sheet, body)
        if trimmings and _has_headline(sheet, body):
            self.kept[sheet.headline] = 1
        for node in sheet.nodes:
            if node.at < 0:
                continue
            if _PICTURES[node.tag]:
                wanted = trimmings and self._take_picture(sheet, node)
            else:
                wanted = node.tag == tags.BASE or self._is_cell_of_kept_row(sheet, node)
            if wanted:
                self.elements = append(self.elements, node.at)
        for i in range(len(body)):
            if self.kept[i]:
                block = sheet.blocks[i]
                self.ranges = append(append(self.ranges, block.start), block.end)

    def _is_cell_of_kept_row(self, sheet: Page, node: Node) -> bool:
        """Without its empty cells a row would slide to the left."""
        if node.tag != tags.TD and node.tag != tags.TH:
            return False
        row = sheet.nodes[node.parent]
        is_shown = not node.context & ~row.context & page.HIDDEN
        return is_shown and between(self._balance, row.first, row.last) > 0

    def _take_picture(self, sheet: Page, picture: Node) -> bool:
        """Whether a picture stands in kept text. If it does, its caption is kept too."""
        figure = picture
        host = sheet.nodes[picture.wider]
        if host.last - host.first <= _LONGEST_CAPTION and not self._is_mostly_kept(host):
            figure, host = host, sheet.nodes[host.wider]
        if picture.context & ~host.context & _APART or not self._is_mostly_kept(host):
            return False
        if not picture.context & page.FIGURE and (
            picture.worst < host.worst - UNIT or _has_link(sheet, figure)
        ):
            return False
        before, after = figure.first - 1, figure.last
        is_beside_text = (before >= 0 and self.kept[before] != 0) or (
            after < len(self.kept) and self.kept[after] != 0
        )
        if not is_beside_text:
            return len(self.kept) == 0
        for i in range(figure.first, figure.last):
            self.kept[i] |= 0 if sheet.context(i) & ~host.context & _APART else 1
        return True

    def _is_mostly_kept(self, node: Node) -> bool:
        return between(self._balance, node.first, node.last) >= 0


def _has_link(sheet: Page, figure: Node) -> bool:
    """A picture with a link for a caption is a teaser for another page."""
    for i in range(figure.first, figure.last):
        if 2 * sheet.blocks[i].linked > sheet.blocks[i].size:
            return True
    return False


def _has_headline(sheet: Page, body: vec[i64]) -> bool:
    i = sheet.headline
    if len(body) == 0 or sheet.context(i) & (page.HEADING | _APART) != page.HEADING:
        return False
    block = sheet.blocks[i]
    earlier: i64 = 0
    for before in range(i):
        earlier += body[before]
    is_title = 2 * block.in_title > block.words_end - block.words_start
    is_first_level = sheet.holder(i).tag == tags.H1 and block.linked == 0
    return earlier <= _LATEST_HEADLINE and (is_title or is_first_level)
