"""What an element is called: the words of its class and id, and of the rest of its tag.

Pages whose classes are generated still say a lot in `role`, `aria-label`, `data-testid`, the name
of a custom element or the path of a link. The lexicon learns which of those words matter.
"""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from streamdown.article import log, page
from streamdown.article.page import BLOCKS, Node, is_root
from streamdown.article.words import HASH_MASK, mix, slot_of
from streamdown.html import tags

_CLASS_WORDS: Final = 12
_STYLE_WORDS: Final = 4
_ID_WORDS: Final = 4
_OTHER_WORDS: Final = 14
_OTHER_BYTES: Final = 160
_CLASS_OPENING: Final = len('class="')


def read_names(node: Node, window: bytes, slots: vec[i32]) -> vec[i32]:
    """Append a node's names to `slots`, and note its style and whether it is called a comment."""
    class_start, class_end = log.name_span(window, node.at, log.CLASS_SPAN)
    id_start, id_end = log.name_span(window, node.at, log.ID_SPAN)
    first = len(slots)
    slots = _add(slots, first + _CLASS_WORDS, window, class_start, class_end)
    second = len(slots)
    slots = _add(slots, second + _ID_WORDS, window, id_start, id_end)
    node.style = node.tag
    for i in range(first, min(first + _STYLE_WORDS, second)):
        node.style = mix(node.style, i64(slots[i]))
    if BLOCKS[node.tag] and (_is_comment(slots, first) or _is_comment(slots, second)):
        node.context |= 0 if is_root(node) or node.context & page.CODE else page.COMMENTS
    third = len(slots)
    start, end = log.source_span(window, node.at)
    while node.tag != tags.OTHER and start < end and window[start] != ord(" "):
        start += 1
    if class_start < class_end:
        stop = min(class_start - _CLASS_OPENING, start + _OTHER_BYTES)
        slots = _add(slots, third + _OTHER_WORDS, window, start, stop)
        start = class_end
    slots = _add(slots, third + _OTHER_WORDS, window, start, min(end, start + _OTHER_BYTES))
    # A word means something else in an address or an attribute's name than in a class.
    for i in range(third, len(slots)):
        slots[i] ^= 2 if node.tag == tags.A else 4
    node.names_end = len(slots)
    return slots


def _is_comment(slots: vec[i32], i: i64) -> bool:
    return i < len(slots) and slots[i] in _COMMENTS


def _add(slots: vec[i32], limit: i64, data: bytes, i: i64, end: i64) -> vec[i32]:
    """Append the slots of the words in a name: `postBody-2` has `post` and `body`."""
    while i < end and len(slots) < limit:
        digest: i64 = data[i] | 32
        i += 1
        if not ord("a") <= digest <= ord("z"):
            continue
        start = i
        in_capitals = data[i - 1] < ord("a")
        while i < end:
            byte: i64 = data[i]
            if ord("a") <= byte <= ord("z"):
                in_capitals = False
            elif not (in_capitals and ord("A") <= byte <= ord("Z")):
                break
            digest = (digest * 131 + (byte | 32)) & HASH_MASK
            i += 1
        if i > start:
            slots = append(slots, i32(slot_of(digest)))
    return slots


_COMMENT_NAMES: Final = b"comment comments commentlist disqus"
_COMMENTS: Final = _add(vec[i32](), _CLASS_WORDS, _COMMENT_NAMES, 0, len(_COMMENT_NAMES))
