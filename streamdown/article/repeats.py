"""Dropping text that a page shows twice: a pull quote, or a second copy for small screens.

A page may also mean to repeat itself, in a refrain or the entries of a reference. So a copy only
goes if it is set differently from the original, or is part of a long passage copied in order.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.excerpt import block_text
from streamdown.article.layout import zeros
from streamdown.article.page import Page
from streamdown.html import tags

_SHORTEST: Final = 60
_PASSAGE_SIZE: Final = 1000
_PASSAGE_BLOCKS: Final = 3


def drop_repeats(sheet: Page, scores: vec[i64], kept: vec[i64]) -> None:
    originals = _originals(sheet, kept)
    # The passage that is being copied: where its copy began, and how far the original has got.
    start: i64 = 0
    reached: i64 = 0
    size: i64 = 0
    blocks: i64 = 0
    for i in range(len(kept)):
        original = originals[i]
        if original < 0:
            continue
        if not kept[original] or sheet.holder(i).parent == sheet.holder(original).parent:
            size = blocks = 0
            continue
        if blocks == 0 or original <= reached:
            start, size, blocks = i, 0, 0
        reached = original
        size += sheet.blocks[i].size
        blocks += 1
        if size > _PASSAGE_SIZE and blocks >= _PASSAGE_BLOCKS:
            while start <= i:
                kept[start] = 0
                start += 1
        elif _setting(sheet, i) != _setting(sheet, original):
            is_better = scores[i] > scores[original] and not sheet.context(i) & page.QUOTE
            kept[original if is_better else i] = 0


def _originals(sheet: Page, kept: vec[i64]) -> vec[i64]:
    """For each kept paragraph the first with the same text, perhaps itself; -1 for other blocks."""
    originals = zeros(len(kept))
    by_digest: dict[int, int] = {}
    by_text: dict[str, int] = {}
    read: set[int] = set()
    for i in range(len(kept)):
        block = sheet.blocks[i]
        if not kept[i] or block.size < _SHORTEST or sheet.context(i) & (page.CODE | page.TABLE):
            originals[i] = -1
            continue
        # Equal digests only say that blocks begin alike, but they spare reading the others.
        first = originals[i] = by_digest.setdefault(block.digest, i)
        if first != i:
            if first not in read:
                read.add(first)
                by_text[block_text(sheet, sheet.blocks[first])] = first
            originals[i] = by_text.setdefault(block_text(sheet, block), i)
    return originals


def _setting(sheet: Page, i: i64) -> i64:
    holder = sheet.holder(i)
    return holder.tag if holder.tag == tags.LI else sheet.nodes[holder.parent].style
