"""Cutting the log into blocks, a window at a time.

An element becomes a node only when a block or a picture begins inside it, so empty markup and the
spans within a paragraph cost almost nothing. Elements that are open when a window ends are carried
into the next.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import log, page, words
from streamdown.article.page import CONTEXTS, SENTENCE, Block, Node, Page, Picture, is_block_tag
from streamdown.article.words import Head, SlotList
from streamdown.base.characters import skip_blank
from streamdown.base.spans import find
from streamdown.html import quirks, roles, tags
from streamdown.html.memo import MISSING, Memo

# A formula counts as a few words of code, however long the forms in which it is given.
_FORMULA_SIZE: Final = 12
# An edit link is a label and an address or two, so more than this is something else.
_EDIT_LINK_BYTES: Final = 2000
_EDIT_LINK_CHARACTERS: Final = 40
_NO_BLOCK: Final = Block(0, 0)


def _looks_like_mark(window: bytes, at: i64, header: i64) -> bool:
    """Whether the link at `at` is called a footnote's mark, or begins raised or with a bracket."""
    if log.hints_at(window, at, header) & quirks.NOTE_REFERENCE:
        return True
    for _wrapper in range(i64(3)):
        at = log.after(window, at, header)
        header = log.header_at(window, at)
        if not log.is_start(header):
            break
        if log.tag_of(header) == tags.SUP:
            return True
    return at < len(window) and window[at] == ord("[")


@final
class Segmenter:
    """Turns the windows of one document into pages, in order."""

    def __init__(self, head: Head) -> None:
        self._head: Final = head
        self._page = Page(b"")
        self._names: Final = SlotList()
        self._words: Final = SlotList()
        # From the source of a start tag to the first node of this page that had it.
        self._namesakes: Final = Memo()
        # For the root and each open element: its start, and the context that tags give it.
        self._starts = vec[i64]([0])
        self._contexts = vec[i64]([0])
        self._depth: i64 = 0
        # The innermost open element that is a node, and its depth.
        self._node: i64 = 0
        self._node_depth: i64 = 0
        # How many open elements are, or are in, one whose text is not ranked.
        self._muted: i64 = 0
        self._block = _NO_BLOCK
        self._picture: Picture | None = None
        self._block_start: i64 = 0
        self._after_break = False
        self._elements: i64 = 0
        self._pictures: i64 = 0
        self._fields: i64 = 0

    def read(self, window: bytes) -> Page:
        self._begin(window)
        size: i64 = len(window)
        at: i64 = 0
        while at < size:
            header = log.header_at(window, at)
            if log.kind_of(header) == log.TEXT:
                at = self._text(window, at)
            elif log.kind_of(header) == log.END:
                at = log.after(window, at, header)
                self._end(log.tag_of(header), at)
            else:
                at = self._start(window, at, header)
        self._cut(size, size)
        self._make_nodes()
        self._link_nodes()
        self._page.name_slots = self._names.all()
        self._page.word_slots = self._words.all()
        return self._page

    def _begin(self, window: bytes) -> None:
        earlier = self._page
        still_open: list[Node] = []
        while self._node:
            still_open.append(earlier.nodes[self._node])
            self._node = still_open[-1].parent
        self._page = Page(window)
        self._page.title_words = self._head.title_words
        self._page.type_slots = self._head.type_slots
        self._block_start = self._names.count = self._words.count = 0
        self._namesakes.restart()
        for old in reversed(still_open):
            node = self._add_node(old.tag, -1)
            node.names_start = self._names.count
            for i in range(old.names_start, old.names_end):
                self._names.add(earlier.name_slots[i])
            node.names_end = self._names.count
            node.context = old.context
            node.hints = old.hints
            node.style = old.style
            node.classed_style = old.classed_style

    def _start(self, window: bytes, at: i64, header: i64) -> i64:
        """Take a start or a retire; return where to go on."""
        end = log.after(window, at, header)
        kind, tag = log.kind_of(header), log.tag_of(header)
        if log.is_fixture(header):
            self._page.fixtures = append(self._page.fixtures, at)
        if kind == log.RETIRE:
            return end
        if self._muted:
            self._muted += 1
            return end
        if kind != log.SHOWN:
            self._start_opaque(kind, at)
            return end
        if log.hints_at(window, at, header) & quirks.EDIT_LINK and len(self._page.blocks):
            after = log.after_element(window, at, _EDIT_LINK_BYTES)
            if after > 0 and len(log.text_between(window, at, after)) <= _EDIT_LINK_CHARACTERS:
                self._page.edit_links = append(append(self._page.edit_links, at), after)
                return after
        self._elements += 1
        role = roles.ROLES[tag]
        context = self._contexts[self._depth] | CONTEXTS[tag]
        if roles.is_block(role):
            self._cut(at, at)
        elif role == roles.LINK and log.is_local_link(header):
            context |= page.LOCAL_LINK
            if context & page.RAISED or _looks_like_mark(window, at, header):
                self._page.note_marks = append(self._page.note_marks, at)
        elif role == roles.BREAK:
            # Two breaks make a paragraph in pages that have no others.
            if self._after_break and not context & page.CODE:
                self._cut(end, end)
            self._after_break = True
        if role == roles.CONTROL or role == roles.INPUT or tag == tags.TEXTAREA:
            self._fields += 1
        self._push(at, context)
        return end

    def _start_opaque(self, kind: i64, at: i64) -> None:
        self._muted = 1
        if kind == log.FORMULA:
            if self._block.size == 0:
                self._open_block()
            self._block.size += _FORMULA_SIZE
            self._block.code += _FORMULA_SIZE
            self._block.ending = 0
            self._after_break = False
        elif kind == log.PICTURE:
            self._add_picture(at)

    def _push(self, at: i64, context: i64) -> None:
        self._depth += 1
        if self._depth == len(self._starts):
            self._starts = append(self._starts, 0)
            self._contexts = append(self._contexts, 0)
        self._starts[self._depth] = at
        self._contexts[self._depth] = context

    def _end(self, tag: i64, end: i64) -> None:
        if self._muted:
            self._muted -= 1
            return
        if is_block_tag(tag):
            self._cut(end, end)
        if self._depth == self._node_depth:
            node = self._page.nodes[self._node]
            node.last = len(self._page.blocks)
            node.end = end
            self._node = node.parent
            self._node_depth -= 1
        self._depth -= 1

    def _text(self, window: bytes, start: i64) -> i64:
        """Take a run of text; return where it ends."""
        start = skip_blank(window, start, len(window))
        if start == len(window) or window[start] == log.MARK:
            return start
        end = find(window, log.MARK, start)
        if self._muted:
            return end
        self._after_break = False
        if self._block.size == 0:
            self._open_block()
        block = self._block
        words.measure(block, self._contexts[self._depth], window, start, end)
        words.add_words(self._words, block.words_start + words.WORDS_READ, window, start, end)
        return end

    def _open_block(self) -> None:
        self._make_nodes()
        node = self._page.nodes[self._node]
        block = self._block = Block(self._block_start, self._node)
        block.holder = node.holder
        block.context = node.context
        block.words_start = self._words.count
        self._page.blocks = append(self._page.blocks, block)
        self._picture = None

    def _add_picture(self, at: i64) -> None:
        self._pictures += 1
        if self._block.size == 0 and self._picture is None:
            self._make_nodes()
            self._picture = Picture(self._block_start, at, self._node, len(self._page.blocks))

    def _cut(self, end: i64, next_start: i64) -> None:
        """End the current block, if there is one."""
        self._block_start = next_start
        if self._block.size:
            self._close_block(self._block, end)
            self._block = _NO_BLOCK
        elif self._picture is not None:
            self._picture.end = end
            self._page.pictures = append(self._page.pictures, self._picture)
            self._picture = None

    def _close_block(self, block: Block, end: i64) -> None:
        block.end = end
        block.elements = self._elements
        block.pictures = self._pictures
        block.fields = self._fields
        self._elements = self._pictures = self._fields = 0
        slots = self._words.items
        block.words_end = self._words.count
        # Labels that differ only in their numbers, as dates and prices do, count as copies.
        digest = (
            block.size + (block.digit_sum << 8 if block.size >= SENTENCE else i64(0)) & 0xFFFFFF
        )
        for i in range(block.words_start, block.words_end):
            digest = words.mix(digest, i64(slots[i]))
            block.clocks += 1 if slots[i] == words.CLOCK else 0
        block.digest = digest
        self._head.compare(block, slots)

    def _make_nodes(self) -> None:
        """Make a node of every open element."""
        current = self._page
        while self._node_depth < self._depth:
            self._node_depth += 1
            at = self._starts[self._node_depth]
            header = log.header_at(current.log, at)
            node = self._add_node(log.tag_of(header), at)
            node.context |= self._contexts[self._node_depth]
            node.hints = log.hints_at(current.log, at, header)
            self._name(node, header)
            if node.called & words.CLASSED:
                node.classed_style = node.style
            if node.called & words.COMMENT and not node.context & page.CODE:
                node.context |= page.COMMENTS
            if node.called & words.OVERLAY:
                current.overlays = append(current.overlays, self._node)

    def _name(self, node: Node, header: i64) -> None:
        """Most start tags but those of links have come before, and their names are read once."""
        window = self._page.log
        start, end = log.source_span(node.at, header)
        if start < end and node.tag != tags.A:
            index = self._namesakes.get(window, start, end)
            if index != MISSING:
                known = self._page.nodes[index]
                node.names_start, node.names_end = known.names_start, known.names_end
                node.style, node.called = known.style, known.called
                return
            self._namesakes.put(window, start, end, self._node)
        words.read_names(node, window, start, end, self._names)

    def _add_node(self, tag: i64, at: i64) -> Node:
        current = self._page
        parent = current.nodes[self._node]
        node = Node(self._node, tag, at, len(current.blocks))
        self._node = len(current.nodes)
        current.nodes = append(current.nodes, node)
        node.depth = parent.depth + 1
        node.context = parent.context
        node.classed_style = parent.classed_style
        node.holder = self._node if is_block_tag(tag) else parent.holder
        node.path = words.mix(parent.path, i64(words.TAG_SLOTS[tag]))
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
