"""What is known of one window of a document: its blocks, and the elements around them.

A block is a run of text or formulas between block-level tags. Blocks are numbered in document
order, so the blocks of an element are a range, and any total over an element is a difference of two
running sums. Nodes refer to each other by number; a parent's is lower than its child's, and 0 is
the root.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from streamdown.article import log
from streamdown.html import roles, tags
from streamdown.html.traits import by_tag

# The bits of a context: what a node is, or is inside of.
LINK: Final = 1 << 0
BOLD: Final = 1 << 1
ITALIC: Final = 1 << 2
CODE: Final = 1 << 3
CONTROL: Final = 1 << 4
HEADING: Final = 1 << 5
ARTICLE: Final = 1 << 6
MAIN: Final = 1 << 7
NAV: Final = 1 << 8
HEADER: Final = 1 << 9
FOOTER: Final = 1 << 10
ASIDE: Final = 1 << 11
FORM: Final = 1 << 12
ITEM: Final = 1 << 13
TABLE: Final = 1 << 14
QUOTE: Final = 1 << 15
FIGURE: Final = 1 << 16
NOSCRIPT: Final = 1 << 17
COMMENTS: Final = 1 << 18  # By its name.
LOCAL_LINK: Final = 1 << 19  # To a place in the same page.
RAISED: Final = 1 << 20

CONTEXTS: Final = by_tag(
    {
        LINK: "a",
        BOLD: "b strong",
        ITALIC: "cite em i small",
        CODE: "code kbd pre samp tt",
        CONTROL: "button label textarea",
        HEADING: "h1 h2 h3 h4 h5 h6",
        ARTICLE: "article",
        MAIN: "main",
        NAV: "menu nav",
        HEADER: "header",
        FOOTER: "footer",
        ASIDE: "aside dialog",
        FORM: "form",
        ITEM: "dd dt li",
        TABLE: "table",
        QUOTE: "blockquote",
        FIGURE: "figcaption figure",
        NOSCRIPT: "noscript",
        RAISED: "sup",
    }
)

# The size from which a block reads as a sentence rather than as a label.
SENTENCE: Final = 60
# Slicing this is many times faster than making a new one.
_ZEROS: Final = vec[i64]([0] * 2**14)


def zeros(count: i64) -> vec[i64]:
    return _ZEROS[:count] if count <= len(_ZEROS) else vec[i64]([0] * count)


def between(sums: vec[i64], first: i64, last: i64) -> i64:
    """The total over the blocks from `first` up to `last`, which may lie outside the page."""
    return sums[min(last, len(sums) - 1)] - sums[max(first, 0)]


@final
@mypyc_attr(acyclic=True)
class Node:
    """An element in which a block or a picture begins."""

    def __init__(self, parent: i64, tag: i64, at: i64, first: i64) -> None:
        self.parent = parent
        self.tag = tag
        # Its start in the log, or -1 if that was in an earlier window.
        self.at = at
        # The position after its end, or -1 if that is in a later window.
        self.end: i64 = -1
        # Its blocks are `blocks[first:last]`.
        self.first = first
        self.last = first
        self.depth: i64 = 0
        self.context: i64 = 0
        self.hints: i64 = 0
        # The nearest block-level node, which may be this one.
        self.holder: i64 = 0
        # The nearest ancestor with more blocks than this node.
        self.wider: i64 = 0
        # Its tag and the words of its names are `name_slots[names_start:names_end]`, which nodes
        # with the same start tag may share.
        self.names_start: i64 = 0
        self.names_end: i64 = 0
        # The bits of `words` for what those names call it.
        self.called: i64 = 0
        # Hashes: of the tags from the root down, and of its own tag and class.
        self.path: i64 = 0
        self.style: i64 = 0
        # The style of the nearest node that has a class, which may be this one.
        self.classed_style: i64 = 0
        # What the lexicon makes of names: all from the root down; the worst and best of those; and
        # the same among the nodes that wrap exactly these blocks.
        self.path_score: i64 = 0
        self.worst: i64 = 0
        self.worst_node: i64 = 0
        self.best: i64 = 0
        self.near_worst: i64 = 0
        self.near_best: i64 = 0


def is_root(node: Node) -> bool:
    """What `html` and `body` are called says nothing about any one part of the page."""
    return node.tag == tags.HTML or node.tag == tags.BODY


def is_block_tag(tag: i64) -> bool:
    return roles.is_block(roles.ROLES[tag])


@final
@mypyc_attr(acyclic=True)
class Block:
    """A run of text. Sizes count characters other than spaces, an ideograph as three."""

    def __init__(self, start: i64, node: i64) -> None:
        # Its events in the log.
        self.start = start
        self.end = start
        # The innermost node at its first character, and the innermost block-level one.
        self.node = node
        self.holder: i64 = 0
        self.context: i64 = 0
        self.size: i64 = 0
        self.linked: i64 = 0
        self.linked_locally: i64 = 0
        self.bold: i64 = 0
        self.italic: i64 = 0
        self.code: i64 = 0
        self.capitals: i64 = 0
        self.digits: i64 = 0
        self.digit_sum: i64 = 0
        self.commas: i64 = 0
        self.stops: i64 = 0
        self.clocks: i64 = 0  # Times of day, which mark posts and teasers in any language.
        self.runs: i64 = 0  # Of text, so 0 if it is only formulas.
        self.ending: i64 = 0
        # The context of its last character.
        self.last_context: i64 = 0
        # Since the block before: elements, pictures and form fields.
        self.elements: i64 = 0
        self.pictures: i64 = 0
        self.fields: i64 = 0
        # Its first words are `word_slots[words_start:words_end]`.
        self.words_start: i64 = 0
        self.words_end: i64 = 0
        # How many of them the page's `Head` has too.
        self.in_title: i64 = 0
        self.in_description: i64 = 0
        self.in_data: i64 = 0
        self.digest: i64 = 0
        # What the lexicon makes of those words, and of the first two alone.
        self.word_score: i64 = 0
        self.opening_score: i64 = 0


def is_link(block: Block) -> bool:
    """Whether it is mostly a link to another page."""
    return 2 * (block.linked - block.linked_locally) > block.size


@final
@mypyc_attr(acyclic=True)
class Picture:
    """A block without text: one or more images or players. It goes by the blocks around it."""

    def __init__(self, start: i64, at: i64, node: i64, place: i64) -> None:
        self.start = start
        self.end = start
        # The start of the first image or player, and the node around that.
        self.at = at
        self.node = node
        # How many blocks of text come before it.
        self.place = place


@final
class Page:
    """One window, cut into blocks."""

    def __init__(self, window: bytes) -> None:
        self.log: Final = window
        self.nodes = vec[Node]([Node(0, 0, -1, 0)])
        self.blocks = vec[Block]()
        self.pictures = vec[Picture]()
        self.name_slots = vec[i32]()
        self.word_slots = vec[i32]()
        # The nodes that are called a dialog or a consent notice.
        self.overlays = vec[i64]()
        # Positions in the log: of footnotes' marks, and the start and end of each edit link.
        self.note_marks = vec[i64]()
        self.edit_links = vec[i64]()
        # And of the events that are played even where nothing is kept.
        self.fixtures = vec[i64]()
        # From its `Head`.
        self.title_words: i64 = 0
        self.type_slots = vec[i32]()
        # The block that is most like the title.
        self.headline: i64 = 0

    def holder(self, i: i64) -> Node:
        """The innermost block-level node around block `i`."""
        return self.nodes[self.blocks[i].holder]

    def container(self, i: i64) -> i64:
        """The innermost node that holds block `i` and another, or the root."""
        holder = self.holder(i)
        return self.blocks[i].holder if holder.last - holder.first > 1 else holder.wider

    def text(self, i: i64) -> str:
        return log.text_between(self.log, self.blocks[i].start, self.blocks[i].end)

    def source(self, at: i64) -> bytes:
        """The start tag at `at` in the log, without its `<`. Empty if it has no attributes."""
        if at < 0:
            return b""
        start, end = log.source_span(at, log.header_at(self.log, at))
        return self.log[start:end]
