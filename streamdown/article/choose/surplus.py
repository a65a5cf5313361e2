"""What scores as content but is no part of the article: repeats, notices, readers' comments."""

import re
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.choose.choice import Choice
from streamdown.article.page import SENTENCE, Node, Page, between, zeros
from streamdown.html import tags

# A refrain is shorter than this, in characters and in blocks.
_PASSAGE_SIZE: Final = 1000
_PASSAGE_BLOCKS: Final = 3
# With less before them, what is called comments is probably the page's own text.
_SHORTEST_ARTICLE: Final = 300
_NOT_COMMENTS: Final = page.FORM | page.CONTROL | page.NAV


def drop_repeats(choice: Choice) -> None:
    """Drop text that a page shows twice: a pull quote, or a second copy for small screens.

    A page may also mean to repeat itself, in a refrain or the entries of a reference. So a copy
    only goes if it is set differently from the original, or is in a long passage copied in order.
    """
    current, scores = choice.page, choice.scores
    # A manual, a filing or a thread repeats passages on purpose, but not a third of itself.
    is_repetitive = choice.document >= 0 or choice.page_type == "forum"
    least = choice.size(0, len(scores)) // 3 if is_repetitive else i64(0)
    originals = _originals(choice, least)
    # The passage that is being copied: where its copy began, and how far the original has got.
    start: i64 = 0
    reached: i64 = 0
    size: i64 = 0
    blocks: i64 = 0
    for i in range(len(originals)):
        original = originals[i]
        if original < 0:
            continue
        if not choice.kept[original] or current.holder(i).parent == current.holder(original).parent:
            size = blocks = 0
            continue
        if blocks == 0 or original <= reached:
            start, size, blocks = i, 0, 0
        reached = original
        size += current.blocks[i].size
        blocks += 1
        if size > _PASSAGE_SIZE and blocks >= _PASSAGE_BLOCKS:
            choice.drop(start, i + 1, "repeat")
            start = i + 1
        elif _setting(current, i) != _setting(current, original):
            is_better = scores[i] > scores[original] and not current.blocks[i].context & page.QUOTE
            worse = original if is_better else i
            choice.drop(worse, worse + 1, "repeat")


def _originals(choice: Choice, least: i64) -> vec[i64]:
    """For each kept paragraph the first with the same text, perhaps itself; -1 for other blocks.

    Empty unless the copies come to more than `least`.
    """
    current, texts = choice.page, choice.layout.texts
    originals = zeros(len(choice.kept))
    # The blocks of a group only begin alike. Reading their whole text is dear, so it comes last.
    suspects = vec[i64]()
    suspected = copied = i64(0)
    for i in range(len(originals)):
        block = current.blocks[i]
        is_prose = block.size >= SENTENCE and not block.context & (page.CODE | page.TABLE)
        originals[i] = i if choice.kept[i] and is_prose else i64(-1)
        if originals[i] == i and texts.members[texts.of[i]] > 1:
            suspects = append(suspects, i)
            suspected += block.size
    if suspected > least:
        by_text: dict[str, int] = {}
        for i in suspects:
            originals[i] = by_text.setdefault(current.text(i), i)
            copied += current.blocks[i].size if originals[i] < i else i64(0)
    return originals if copied > least else zeros(0)


def _setting(current: Page, i: i64) -> i64:
    holder = current.holder(i)
    return holder.tag if holder.tag == tags.LI else current.nodes[holder.parent].style


# "All rights reserved" and its like.
_RIGHTS: Final = re.compile(
    r"(?i)©|all rights reserved|rechte vorbehalten|droits réservés|derechos reservados"
    r"|direitos reservados|diritti riservati|riproduzione riservata|rechten voorbehouden"
    r"|prawa zastrzeżone|práva vyhrazena|jog fenntartva|drepturile rezervate|hakları saklıdır"
    r"|hak cipta|bản quyền thuộc|права (?:защищены|захищені)|الحقوق محفوظة|הזכויות שמורות"
    r"|सर्वाधिकार|สงวนลิขสิทธิ์|版[权權]所有"
    r"|未[经經].{0,9}(?:授[权權]|[许許]可)|無断(?:転載|複製)|무단 ?전재"
)
# A notice is a sentence or three; a longer block that speaks of rights is about them.
_LONGEST_NOTICE: Final = 8 * SENTENCE


def drop_legal_notice(choice: Choice) -> None:
    """Drop a claim of rights that closes the article from outside the element that holds it."""
    current = choice.page
    first, last = choice.span()
    i = last - 1
    before = i - 1
    while before >= first and not choice.kept[before]:
        before -= 1
    if before < first or current.blocks[i].size > _LONGEST_NOTICE:
        return
    is_outside = current.nodes[current.holder(before).wider].last <= i
    if is_outside and not current.blocks[i].context & page.CODE and _RIGHTS.search(current.text(i)):
        choice.drop(i, last, "legal notice")


# A teaser is a linked title and a sentence or two. Fewer than these may be the text's own examples.
_LONGEST_TEASER: Final = 8 * SENTENCE
_FEWEST_TEASERS: Final = 3
# In blocks. The entries of a list of reviews follow their introduction more closely.
_LEAST_GAP: Final = 4


def drop_teasers(choice: Choice) -> None:
    """Drop a series of other stories that follows the article, outside the element that has it."""
    current, layout = choice.page, choice.layout
    choice.count()
    before: i64 = -1  # The last kept block before any teaser.
    for i in range(len(choice.kept)):
        if not choice.kept[i]:
            continue
        index = layout.card[current.blocks[i].holder]
        series = current.nodes[current.nodes[index].wider]
        teasers = between(layout.teasers, series.first, series.last)
        is_series = index != 0 and teasers >= _FEWEST_TEASERS and 2 * teasers >= layout.twins[index]
        is_series = is_series and choice.size(series.first, series.last) < _LONGEST_TEASER * teasers
        if (
            is_series
            and choice.kept_size(0, series.first) >= _LONGEST_TEASER
            and _is_detached(current, before, series)
        ):
            choice.drop(i, i + 1, "teaser")
        elif not current.blocks[i].context & page.HEADING or before < 0:
            before = i


def _is_detached(current: Page, before: i64, series: Node) -> bool:
    """Whether a series stands apart from the text that ends with block `before`."""
    text = current.nodes[current.holder(before).wider]
    has_gap = (
        before < series.first - _LEAST_GAP or text.context & ~series.context & page.ARTICLE != 0
    )
    return has_gap and current.headline < before and text.last <= series.first


# Fewer captions than these hardly disturb the text.
_FEWEST_SLIDES: Final = 6
_CALLED_GALLERY: Final = re.compile(rb"(?i)galler|galeri|slide|carousel")
GALLERY: Final = "caption in a gallery"


def drop_gallery(choice: Choice) -> None:
    """The captions of a slide show are no part of the body, unless they are all there is."""
    current, layout = choice.page, choice.layout
    choice.count()
    total = choice.kept_size(0, len(choice.kept))
    done: i64 = 0
    for index in range(len(current.nodes)):
        slide = current.nodes[index]
        if slide.first < done or layout.twins[index] < _FEWEST_SLIDES or layout.twin_rank[index]:
            continue
        series = current.nodes[slide.wider]
        kept = choice.kept_size(series.first, series.last)
        # Slides that have more to say than a caption does are the text itself.
        is_aside = (
            0 < kept < _LONGEST_TEASER * layout.twins[index] and total - kept >= _PASSAGE_SIZE
        )
        if is_aside and _CALLED_GALLERY.search(current.source(slide.at)):
            done = series.last
            choice.drop(series.first, series.last, GALLERY)


def drop_drafts(choice: Choice) -> None:
    """Drop the text in a form's boxes: a post that awaits editing, or a script's template."""
    for i in range(len(choice.kept)):
        if choice.kept[i] and choice.page.holder(i).tag == tags.TEXTAREA:
            choice.drop(i, i + 1, "text in a form")


def keep_comments(choice: Choice) -> None:
    first, _ = choice.span()
    for i in range(first, len(choice.kept)):
        block = choice.page.blocks[i]
        is_comment = block.context & (page.COMMENTS | _NOT_COMMENTS) == page.COMMENTS
        if is_comment and block.linked < block.size:
            choice.keep(i, i + 1, "comment")


def drop_comments(choice: Choice) -> None:
    """The name is not enough: they must also come after an article that is all but complete."""
    blocks = choice.page.blocks
    before: i64 = 0
    after: i64 = 0
    first = len(blocks)
    for i in range(len(blocks)):
        size = choice.kept[i] * blocks[i].size
        if blocks[i].context & page.COMMENTS:
            first = min(first, i) if before >= _SHORTEST_ARTICLE and size else first
        elif i < first:
            before += size
        else:
            after += size
    if 4 * after < before:
        for i in range(first, len(blocks)):
            if blocks[i].context & page.COMMENTS:
                choice.drop(i, i + 1, "comment")
