"""From scores to a decision on each block: what is likely enough, less repeats and comments."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article import page
from streamdown.article.coherence import mend
from streamdown.article.layout import zeros
from streamdown.article.lexicon import FORUM, UNIT
from streamdown.article.page import FULL, Page
from streamdown.article.repeats import drop_repeats
from streamdown.article.scales import belief

# The threshold, as a percentage of the F1 that the page is expected to reach. Half maximises it.
STRICTNESS: Final = {"balanced": 46, "precision": 80, "recall": 20}
_SHOWN_PER_HIDDEN: Final = 4
_SHORTEST_ARTICLE: Final = 300
# The posts of a forum are often called comments too.
_NO_FORUM: Final = -7 * UNIT // 2
_NOT_COMMENTS: Final = page.FORM | page.CONTROL | page.HIDDEN | page.NAV


def choose(sheet: Page, scores: vec[i64], strictness: i64, comments: bool) -> vec[i64]:
    """1 for each block that is kept and 0 for the others. Some block is always kept."""
    kept = _likely(sheet, scores, strictness)
    _drop_hidden_scraps(sheet, kept)
    mend(sheet, scores, kept)
    drop_repeats(sheet, scores, kept)
    if comments:
        _keep_comments(sheet, kept)
    elif sheet.kinds[FORUM] < _NO_FORUM:
        _drop_comments(sheet, kept)
    return kept


def _likely(sheet: Page, scores: vec[i64], strictness: i64) -> vec[i64]:
    """A page whose content is in doubt gets a lower threshold than one where it stands out."""
    count = len(scores)
    # For each level of belief: the text at it or above, and how much of that is content.
    size = zeros(FULL + 2)
    mass = zeros(FULL + 2)
    best: i64 = -(2**31)
    for i in range(count):
        size[belief(scores[i])] += sheet.blocks[i].size
        best = max(best, scores[i])
    level: i64 = FULL
    best_f1: i64 = 0
    while level >= 0:
        mass[level] = mass[level + 1] + level * size[level]
        size[level] += size[level + 1]
        level -= 1
    for level in range(i64(FULL + 1)):
        best_f1 = max(best_f1, 2 * FULL * mass[level] // (FULL * size[level] + mass[0] + 1))
    threshold = best_f1 * strictness // 100
    return vec[i64]([1 if belief(score) > threshold or score == best else 0 for score in scores])


def _drop_hidden_scraps(sheet: Page, kept: vec[i64]) -> None:
    """Hidden text is shown when it is much of the content, never as an extra beside it."""
    hidden: i64 = 0
    shown: i64 = 0
    for i in range(len(kept)):
        if sheet.context(i) & page.HIDDEN:
            hidden += kept[i] * sheet.blocks[i].size
        else:
            shown += kept[i] * sheet.blocks[i].size
    if 0 < _SHOWN_PER_HIDDEN * hidden < shown:
        for i in range(len(kept)):
            if sheet.context(i) & page.HIDDEN:
                kept[i] = 0


def _keep_comments(sheet: Page, kept: vec[i64]) -> None:
    has_begun = False
    for i in range(len(kept)):
        block = sheet.blocks[i]
        has_begun = has_begun or kept[i] != 0
        if has_begun and sheet.context(i) & (page.COMMENTS | _NOT_COMMENTS) == page.COMMENTS:
            kept[i] |= 1 if block.linked < block.size else 0


def _drop_comments(sheet: Page, kept: vec[i64]) -> None:
    """The name is not enough: they must also come after an article that is all but complete."""
    before: i64 = 0
    after: i64 = 0
    first = len(kept)
    for i in range(len(kept)):
        size = kept[i] * sheet.blocks[i].size
        if sheet.context(i) & page.COMMENTS:
            first = min(first, i) if before >= _SHORTEST_ARTICLE and size else first
        elif i < first:
            before += size
        else:
            after += size
    if 4 * after < before:
        for i in range(first, len(kept)):
            if sheet.context(i) & page.COMMENTS:
                kept[i] = 0
