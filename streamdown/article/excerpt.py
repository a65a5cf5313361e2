"""The plain text of a block, for those who want to see what was judged."""

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.article import log
from streamdown.article.page import Block, Page
from streamdown.base.spans import copy
from streamdown.html import tags


def block_text(page: Page, block: Block) -> str:
    """Without the text of hidden inline elements, and with its spaces collapsed."""
    window = page.log
    out = BytesWriter()
    hidden: i64 = 0
    at = block.start
    while at < block.end:
        end = log.after(window, at)
        if window[at] != log.MARK:
            if not hidden:
                copy(out, window, at, end)
        elif log.kind_at(window, at) == log.END:
            hidden = max(hidden - 1, 0)
        elif hidden or log.kind_at(window, at) == log.HIDDEN:
            if at != block.start and log.kind_at(window, at) != log.RETIRE:
                hidden += 1
        elif log.tag_at(window, at) == tags.BR:
            out.append(ord(" "))
        at = end
    return " ".join(out.getvalue().decode().split())
