"""Mending a choice of blocks, so that what is kept is whole.

Scores judge blocks one at a time. A reader also expects all of a book or a manual, every line of a
list, a table or a listing, the heading of a section, and the footnotes that the text refers to.
"""

from typing import Final

from mypy_extensions import i64

from streamdown.article import log, page
from streamdown.article.choose.choice import APART, PLAUSIBLE, Choice
from streamdown.article.page import SENTENCE, Node, is_root, zeros
from streamdown.article.rank.lexicon import UNIT
from streamdown.article.words import COLON
from streamdown.html import attributes, quirks, roles, tags, traits
from streamdown.html.element import Element

# Documents

# On the web one block in three is a link to another page, and hardly ever fewer than one in this.
_BLOCKS_PER_LINK: Final = 25
# Some 5,000 words: so much likely text is a work of reference, whatever it looks like.
_LONG: Final = 25_000
# Log-odds: of a name such as "sidebar", and of a block with one chance in twenty.
_BAD_NAME: Final = -UNIT
_HOPELESS: Final = -3 * UNIT


def keep_document(choice: Choice, was_document: bool) -> None:
    """Keep all of a book, a filing or a manual but for what is plainly furniture.

    `was_document` says that the window before this one ended inside a document.
    """
    choice.count()
    count = len(choice.kept)
    if _is_bare(choice):
        choice.document = 0
    elif was_document:
        choice.document = _document_node(choice, True)
    elif choice.page_type == "documentation" or (
        choice.page_type == "article" and choice.kept_size(0, count) >= _LONG
    ):
        choice.document = _document_node(choice, False)
    else:
        return
    container = choice.page.nodes[choice.document]
    first, last = choice.span()
    for i in range(container.first, container.last):
        is_inside = first < i < last or (was_document and i < last)
        if not choice.kept[i] and not _is_furniture(choice, i, container, is_inside):
            choice.keep(i, i + 1, "part of a document")


def _is_bare(choice: Choice) -> bool:
    if choice.size(0, len(choice.kept)) < SENTENCE // 2:
        return True  # There is too little to rank.
    links: i64 = 0
    for i in range(len(choice.kept)):
        links += 1 if choice.is_link(i) else 0
    return links * _BLOCKS_PER_LINK < len(choice.kept) and choice.page_type != "forum"


def _document_node(choice: Choice, is_carried: bool) -> i64:
    """The innermost element with nearly all that is kept, and with the headline if that is near."""
    nodes = choice.page.nodes
    total = choice.kept_size(0, len(choice.kept))
    found: i64 = 0
    for index in range(len(nodes)):
        node = nodes[index]
        if 20 * choice.kept_size(node.first, node.last) >= 19 * total > 0:
            found = index if node.at < 0 or not is_carried else found
    shared = choice.layout.with_headline[found]
    size = choice.size(nodes[found].first, nodes[found].last)
    is_near = 4 * choice.size(nodes[shared].first, nodes[shared].last) < 5 * size
    return shared if is_near and nodes[shared].depth > 2 and not is_carried else found


def _is_furniture(choice: Choice, i: i64, container: Node, is_inside: bool) -> bool:
    block = choice.page.blocks[i]
    node = choice.page.nodes[block.node]
    if block.context & ~container.context & APART:
        return True
    if node.worst < min(container.worst, _BAD_NAME):
        named = choice.page.nodes[node.worst_node]
        if not choice.kept_size(named.first, named.last) and choice.scores[i] < PLAUSIBLE:
            return True
    is_contents = block.linked_locally == block.size and block.context & page.ITEM != 0
    if is_contents and choice.document != 0:
        return True
    is_framed = choice.document != 0 and not is_inside
    return is_framed and choice.scores[i] < _HOPELESS


# Lists, tables and the like

_WHOLES: Final = traits.by_tag({1: "blockquote dl ol pre table tr ul"})
_PARTS: Final = traits.by_tag({1: "dd li td th"})
# With more blocks of its own, an item or a cell is a card or a column rather than data.
_MOST_IN_PART: Final = 3


def complete_wholes(choice: Choice) -> None:
    """A plain list, table, row, quotation, listing or callout is kept or dropped as one."""
    nodes = choice.page.nodes
    # How many blocks each node has outside the parts within it, and whether it lays out a page.
    own = zeros(len(nodes))
    is_layout = zeros(len(nodes))
    for block in choice.page.blocks:
        own[block.holder] += 1
    index = len(nodes) - 1
    while index > 0:
        node = nodes[index]
        if not _PARTS[node.tag]:
            own[node.parent] += own[index]
        elif own[index] > _MOST_IN_PART:
            is_layout[index] = 1
        is_layout[node.parent] |= is_layout[index]
        is_layout[node.parent] |= 1 if node.tag == tags.TABLE and node.context & page.TABLE else 0
        index -= 1
    choice.count()
    done: i64 = 0
    for index in range(len(nodes)):
        node = nodes[index]
        is_box = _is_callout(node)
        if node.first < done or not (is_box or (_WHOLES[node.tag] and not is_layout[index])):
            continue
        kept = choice.kept_size(node.first, node.last)
        if choice.page_type == "forum" and _holds_posts(choice, node, kept):
            continue
        done = node.last
        is_among_text = choice.is_kept(node.first - 1) and choice.is_kept(node.last)
        is_wanted = kept > 0 and (choice.document >= 0 or is_among_text)
        if is_wanted or 3 * kept >= choice.size(node.first, node.last):
            choice.keep_node(node, "rest of a list, table or box")
        elif 2 * kept < choice.kept_size(0, len(choice.kept)):
            choice.drop(node.first, node.last, "scrap of a list, table or box")


def _is_callout(node: Node) -> bool:
    is_small = node.last - node.first <= _MOST_IN_PART
    return node.hints & quirks.CALLOUT != 0 or (node.hints & quirks.MAYBE_CALLOUT != 0 and is_small)


def _holds_posts(choice: Choice, node: Node, kept: i64) -> bool:
    """Whether a list, table or row lays a thread out, rather than standing in one of its posts."""
    is_most = 2 * kept > choice.kept_size(0, len(choice.kept))
    return node.tag == tags.TR or (is_most and node.tag != tags.PRE)


# A panel lies at most this much deeper than its labels, under wrappers of its own.
_PANEL_DEPTH: Final = 3


def complete_tabs(choice: Choice) -> None:
    """A kept panel brings the labels of its set of tabs, and the other panels."""
    nodes = choice.page.nodes
    choice.count()
    labels: Node | None = None
    done: i64 = 0
    for node in nodes:
        if (
            node.hints & quirks.TAB_SET
            and node.first >= done
            and choice.kept_size(node.first, node.last)
        ):
            done = node.last
            choice.keep(node.first, node.last, "tab")
        elif node.hints & quirks.TAB_LIST:
            labels = node
        elif node.hints & quirks.TAB_PANEL and labels is not None:
            is_set = labels.last <= node.first and node.depth <= labels.depth + _PANEL_DEPTH
            if is_set and 2 * choice.kept_size(node.first, node.last) > choice.size(
                node.first, node.last
            ):
                choice.keep(labels.first, labels.last, "label of a tab")
                labels = None


# Gaps

# In blocks. A longer gap is a box of something else.
_LONGEST_HOLE: Final = 8


def fill_holes(choice: Choice) -> None:
    """Between kept blocks that stand close, keep code, and prose that is set just as they are."""
    before: i64 = -1
    for after in range(len(choice.kept)):
        if not choice.kept[after]:
            continue
        if before >= 0 and after - before <= _LONGEST_HOLE + 1:
            for i in range(before + 1, after):
                if _is_listing(choice, i) or (
                    choice.scores[i] > PLAUSIBLE
                    and (_continues(choice, i, before) or _continues(choice, i, after))
                ):
                    choice.keep(i, i + 1, "gap in the text")
        before = after


def _is_listing(choice: Choice, i: i64) -> bool:
    return choice.page.holder(i).context & (page.CODE | page.CONTROL) == page.CODE


def _continues(choice: Choice, i: i64, other: i64) -> bool:
    block = choice.page.blocks[i]
    here, there = choice.page.holder(i), choice.page.holder(other)
    is_prose = block.size - 2 * block.linked >= SENTENCE
    return is_prose and here.wider == there.wider and here.style == there.style


def follow_on(choice: Choice) -> None:
    """Keep what a kept block leads on to: a formula, an example, or what its colon promises."""
    blocks = choice.page.blocks
    for i in range(i64(1), len(blocks)):
        if choice.kept[i - 1] == choice.kept[i]:
            continue
        before = blocks[i - 1]
        if choice.kept[i]:
            if before.runs == 0:
                choice.keep(i - 1, i, "formula")
            elif _opened_by(choice, i, tags.DD) and choice.page.holder(i - 1).tag == tags.DT:
                choice.keep(i - 1, i, "term of a description")
        elif blocks[i].context & ~before.context & APART:
            continue
        elif blocks[i].runs == 0:
            choice.keep(i, i + 1, "formula")
        elif choice.page.holder(i - 1).tag == tags.DT and _opened_by(choice, i, tags.DD):
            choice.keep_node(choice.page.nodes[_opened_by(choice, i, tags.DD)], "description")
        elif before.ending == COLON and 2 * before.size >= SENTENCE:
            choice.keep_node(_introduced(choice, i), "follows a colon")
        elif box := _adjoining_box(choice, i):
            choice.keep_node(choice.page.nodes[box], "example or warning")
        elif before.context & page.HEADING and choice.scores[i - 1] > UNIT:
            section = _introduced(choice, i)
            if _WHOLES[section.tag] and section.wider == choice.page.holder(i - 1).wider:
                choice.keep_node(section, "list under a heading")


def _adjoining_box(choice: Choice, i: i64) -> i64:
    """The callout or listing that begins with block `i` beside the block before it, or 0."""
    nodes = choice.page.nodes
    index = choice.page.blocks[i].holder
    found: i64 = 0
    while index and nodes[index].first == i:
        node = nodes[index]
        is_sure = node.tag == tags.PRE or node.hints & quirks.CALLOUT != 0
        if is_sure or (_is_callout(node) and choice.scores[i] > _HOPELESS):
            found = index
        index = node.parent
    return found if choice.page.holder(i - 1).depth <= nodes[index].depth + 2 else 0


def _opened_by(choice: Choice, i: i64, tag: i64) -> i64:
    """The element with this tag whose first block is `i`, or 0."""
    nodes = choice.page.nodes
    index = choice.page.blocks[i].holder
    while index and nodes[index].first == i:
        if nodes[index].tag == tag:
            return index
        index = nodes[index].parent
    return 0


def _introduced(choice: Choice, i: i64) -> Node:
    """The widest list, table or quotation that begins with block `i`, or else its paragraph."""
    nodes = choice.page.nodes
    found = node = choice.page.holder(i)
    if node.first != i or node.last != i + 1:
        found = Node(0, node.tag, node.at, i)
        found.last = i + 1
    while node.first == i:
        found = node if _WHOLES[node.tag] else found
        node = nodes[node.parent]
    return found


# Headings


def match_headings(choice: Choice, least: i64) -> None:
    """A heading goes with its section. To be added to one, it must score more than `least`."""
    current = choice.page
    first, last = choice.span()
    # The deepest level of heading whose section, which goes on after this block, has no kept text.
    empty_from: i64 = 1
    following = last - 1  # The nearest kept block after this one.
    i = last - 1
    while i >= max(first, 1):
        following = i + 1 if choice.is_kept(i + 1) else following
        level = roles.HEADING_LEVELS[current.holder(i).tag]
        if not level:
            empty_from = 7 if choice.kept[i] else empty_from
        elif level < empty_from:
            is_beside = current.holder(i).wider == current.holder(following).wider
            is_next = following == i + 1 or (is_beside and following <= i + _LONGEST_HOLE)
            is_next = is_next and not current.blocks[i].context & APART
            is_teaser = choice.page_type == "article" and choice.is_link(i)
            if (
                is_next
                and choice.scores[i] > (PLAUSIBLE if is_teaser else least)
                and i != current.headline
            ):
                choice.keep(i, i + 1, "heading of a kept section")
            empty_from = level if choice.kept[i] else empty_from
        elif _is_title(choice, i) and not choice.is_kept(i + 1) and choice.document < 0:
            choice.drop(i, i + 1, "heading of a dropped section")
        i -= 1


def _is_title(choice: Choice, i: i64) -> bool:
    """Whether a heading only names what follows, unlike an entry of a list or a large sentence."""
    block = choice.page.blocks[i]
    is_entry = block.linked > 0 and choice.page_type == "listing"
    return block.size < SENTENCE and not is_entry and i != choice.page.headline


# A page with less prose than this is there for its links.
_HUB: Final = 10 * SENTENCE


def keep_closing_sections(choice: Choice) -> None:
    """A manual or a hub may close with sections of links, headed as its other sections are."""
    current = choice.page
    choice.count()
    first, last = choice.span()
    if first == last or not current.blocks[current.headline].context & page.HEADING:
        return
    body = current.nodes[current.holder(current.headline).wider]
    is_hub = choice.kept_size(first, last) < _HUB or choice.page_type == "documentation"
    if not is_hub or is_root(body) or not body.first <= first < last <= body.last:
        return
    for i in range(current.headline + 1, body.last):
        holder = current.holder(i)
        if (
            holder.tag == tags.H2
            and current.nodes[holder.wider] is body
            and choice.scores[i] > PLAUSIBLE
        ):
            for each in range(i, body.last):
                if (
                    not current.blocks[each].context
                    & ~body.context
                    & (APART | page.ASIDE | page.FORM)
                ):
                    choice.keep(each, each + 1, "section of links")
            return


# Footnotes

# A mark is a number or "[note 12]", with a tag or two around it.
_LONGEST_MARK: Final = 12
_MARK_BYTES: Final = 2000
# A mark may also point at a whole chapter, which it does not make a note.
_NOTE_BYTES: Final = 2**15
# These two keep what is carried between windows under 5 MB.
_MOST_AWAITED: Final = 20_000
_LONGEST_ID: Final = 200


def follow_notes(choice: Choice, awaited: set[bytes]) -> None:
    """Keep the notes that kept text refers to. `awaited` has the ids of those still to come."""
    current = choice.page
    window, blocks, marks = current.log, current.blocks, current.note_marks
    if not awaited and len(marks) == 0:
        return
    element = Element()
    size: i64 = len(window)
    at = log.first_start(window, 0, size) if awaited else marks[0]
    i = mark = i64(0)
    while at < size:
        while i < len(blocks) and blocks[i].end <= at:
            i += 1
        if mark < len(marks) and marks[mark] == at:
            mark += 1
            if choice.is_kept(i) and len(awaited) < _MOST_AWAITED and _is_short(window, at):
                log.read_start(window, at, element)
                awaited.add(element.get(attributes.HREF)[1:_LONGEST_ID])
        name = _target_name(window, at, element)
        if len(name) and name in awaited:
            awaited.remove(name)
            _keep_note(choice, at, i)
        if len(awaited):
            at = log.next_start(window, at, size)
        else:
            at = marks[mark] if mark < len(marks) else size


def _is_short(window: bytes, at: i64) -> bool:
    end = log.after_element(window, at, _MARK_BYTES)
    return end > 0 and len(log.text_between(window, at, end)) <= _LONGEST_MARK


def _target_name(window: bytes, at: i64, element: Element) -> bytes:
    header = log.header_at(window, at)
    if not log.number_of(header):
        return b""
    start, end = log.value_span(window, at, log.ID_SPAN)
    if start < end:
        return window[start:end]
    if log.tag_of(header) != tags.A:
        return b""
    log.read_start(window, at, element)
    return element.find(b"name") or b""


def _keep_note(choice: Choice, at: i64, i: i64) -> None:
    """Keep the note that begins at `at`, in or before block `i`."""
    window, blocks = choice.page.log, choice.page.blocks
    end = log.after_element(window, at, _NOTE_BYTES)
    if end < 0:
        return
    if log.kind_of(log.header_at(window, at)) == log.HIDDEN:
        choice.hidden_notes.append((at, end))
        return
    last = min(i + 1, len(blocks))
    while last < len(blocks) and blocks[last].start < end and blocks[last].end <= end:
        last += 1
    # A label alone in its block, such as a `dt` or a cell, has its note in the next.
    if last == i + 1 and last < len(blocks) and blocks[i].size <= blocks[i].linked + 2:
        last += 1 if blocks[i].size <= _LONGEST_MARK // 2 else 0
    choice.keep(i, last, "footnote")
