"""Cutting the log into blocks, a window at a time.

An element becomes a node only when something shows inside it, so empty markup costs almost nothing.
Elements that are open when a window ends are carried into the next.
"""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i32, i64

from streamdown.article import log, page, words
from streamdown.article.hints import Hints
from streamdown.article.names import read_names
from streamdown.article.page import BLOCKS, CONTEXTS, Block, Node, Page
from streamdown.base.spans import skip_spaces
from streamdown.html import tags, traits

_PICTURE: Final = 1
_FIELD: Final = 2
_COUNTS_EMPTY: Final = 4
_ROLES: Final = traits.by_tag(
    {
        _PICTURE: "img video",
        _FIELD: "button input textarea",
        _COUNTS_EMPTY: "audio base hr iframe img select source td th video",
    }
)


@final
class Segmenter:
    """Turns the windows of one document into pages, in order."""

    def __init__(self, hints: Hints) -> None:
        self._hints = hints
        self._page = Page(b"")
        # The innermost node, and the starts of the open elements inside it that are no nodes yet.
        self._node: i64 = 0
        self._waiting = vec[i64]()
        # How many open elements are in a hidden one. Their text stays hidden.
        self._muted: i64 = 0
        self._block = Block(0, 0)
        self._block_start: i64 = 0
        self._after_break = False
        self._elements: i64 = 0
        self._pictures: i64 = 0
        self._fields: i64 = 0
        self._rules: i64 = 0

    def read(self, window: bytes) -> Page:
        self._begin(window)
        size: i64 = len(window)
        at: i64 = 0
        while at < size:
            end = log.after(window, at)
            if window[at] != log.MARK:
                self._text(window, at, end)
            elif log.kind_at(window, at) == log.END:
                self._end(log.tag_at(window, at), end)
            elif log.kind_at(window, at) != log.RETIRE:
                self._start(window, at, end)
            at = end
        self._cut(size, size)
        self._open_waiting()
        self._link_nodes()
        return self._page

    def _begin(self, window: bytes) -> None:
        earlier = self._page
        still_open: list[Node] = []
        while self._node:
            still_open.append(earlier.nodes[self._node])
            self._node = still_open[-1].parent
        self._page = Page(window)
        self._page.title_words = self._hints.title_words
        self._block_start = 0
        for old in reversed(still_open):
            node = self._add_node(old.tag, -1)
            for i in range(old.names_start + 1, old.names_end):
                self._page.name_slots = append(self._page.name_slots, earlier.name_slots[i])
            node.names_end = len(self._page.name_slots)
            node.context = old.context
            node.style = old.style

    def _start(self, window: bytes, at: i64, end: i64) -> None:
        tag = log.tag_at(window, at)
        role = _ROLES[tag]
        if self._muted or log.kind_at(window, at) == log.HIDDEN:
            self._muted += 1
            return
        self._elements += 1
        self._waiting = append(self._waiting, at)
        if BLOCKS[tag]:
            self._cut(end, at)
        if role & _FIELD:
            self._fields += 1
        elif role & _COUNTS_EMPTY:
            self._pictures += 1 if role & _PICTURE else 0
            self._rules += 1 if tag == tags.HR else 0
            self._open_waiting()
        elif tag == tags.BR:
            # Two breaks make a paragraph in pages that have no others.
            if self._after_break and not self._page.nodes[self._node].context & page.CODE:
                self._cut(end, end)
            self._after_break = True

    def _end(self, tag: i64, end: i64) -> None:
        if self._muted:
            self._muted -= 1
            return
        if BLOCKS[tag]:
            self._cut(end, end)
        if len(self._waiting):
            self._waiting, _ = pop(self._waiting)
        else:
            node = self._page.nodes[self._node]
            node.last = len(self._page.blocks)
            self._node = node.parent

    def _text(self, window: bytes, start: i64, end: i64) -> None:
        start = _skip_blanks(window, start, end)
        if start == end or self._muted or self._page.nodes[self._node].context & page.FALLBACK:
            return
        self._after_break = False
        self._open_waiting()
        sheet = self._page
        block = self._block
        if block.size == 0:
            block = self._block = Block(self._block_start, self._node)
            block.words_start = len(sheet.word_slots)
            sheet.blocks = append(sheet.blocks, block)
        words.measure(block, sheet.nodes[self._node].context, window, start, end)
        limit = block.words_start + words.WORDS_READ
        sheet.word_slots = words.add_words(sheet.word_slots, limit, window, start, end)

    def _cut(self, end: i64, next_start: i64) -> None:
        """End the current block, if there is one."""
        self._block_start = next_start
        block = self._block
        if block.size == 0:
            return
        self._block = _NO_BLOCK
        block.end = end
        block.elements = self._elements
        block.pictures = self._pictures
        block.fields = self._fields
        block.rules = self._rules
        self._elements = self._pictures = self._fields = self._rules = 0
        slots = self._page.word_slots
        block.words_end = len(slots)
        block.digest = block.size & 0xFFFF
        for i in range(block.words_start, block.words_end):
            block.digest = words.mix(block.digest, i64(slots[i]))
        self._hints.compare(block, slots)

    def _open_waiting(self) -> None:
        if len(self._waiting) == 0:
            return
        window = self._page.log
        for at in self._waiting:
            node = self._add_node(log.tag_at(window, at), at)
            if log.kind_at(window, at) == log.HIDDEN:
                node.context |= page.HIDDEN
            self._page.name_slots = read_names(node, window, self._page.name_slots)
        while len(self._waiting):
            self._waiting, _ = pop(self._waiting)

    def _add_node(self, tag: i64, at: i64) -> Node:
        sheet = self._page
        parent = sheet.nodes[self._node]
        node = Node(self._node, tag, at, len(sheet.blocks))
        self._node = len(sheet.nodes)
        sheet.nodes = append(sheet.nodes, node)
        node.depth = parent.depth + 1
        node.context = parent.context | CONTEXTS[tag]
        node.holder = self._node if BLOCKS[tag] else parent.holder
        node.path = words.mix(parent.path, tag)
        node.names_start = len(sheet.name_slots)
        sheet.name_slots = append(sheet.name_slots, i32(tag))
        return node

    def _link_nodes(self) -> None:
        nodes = self._page.nodes
        index = self._node
        while index:
            nodes[index].last = len(self._page.blocks)
            index = nodes[index].parent
        nodes[0].last = len(self._page.blocks)
        for node in nodes:
            parent = nodes[node.parent]
            wraps = parent.first == node.first and parent.last == node.last
            node.wider = parent.wider if wraps else node.parent


_NO_BLOCK: Final = Block(0, 0)


def _skip_blanks(data: bytes, start: i64, end: i64) -> i64:
    """Skip spaces, those that do not break among them."""
    start = skip_spaces(data, start, end)
    while start < end and data[start] == 0xC2 and data[start + 1] == 0xA0:
        start = skip_spaces(data, start + 2, end)
    return start
