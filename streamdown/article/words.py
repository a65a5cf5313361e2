"""The words of text and of elements' names, in any language, without decoding or slicing them.

A word is known only by its slot, a hash that indexes the lexicon (feature hashing). Lists and sets
of slots are here too.
"""

import re
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64, u8, u64

from streamdown.article import log, page
from streamdown.article.page import Block, Node
from streamdown.base.spans import find_before, is_continuation, is_digit
from streamdown.base.swar import first_bytes, word_at
from streamdown.html import quirks, tags, traits

# Some 40,000 words are worth a weight, so that few of them share a slot.
SLOTS: Final = 2**17
# A block is judged by its first words: more of them cost time and tell nothing new.
WORDS_READ: Final = 24
_HASH_MASK: Final = 2**31 - 1
# A word means something else in each of these places, so its slot is XORed with the place's key.
IN_LABEL: Final = 1
_IN_LINK_TAG: Final = 2
_IN_OTHER_TAG: Final = 4
_IN_SCHEMA_TYPE: Final = 8


def mix(digest: i64, value: i64) -> i64:
    return (digest * 1_000_003 + value) & _HASH_MASK


def _slot_of(digest: i64) -> i64:
    """Fibonacci hashing: the factor is 2 ** 32 over the golden ratio."""
    return (digest * 2_654_435_761 >> 20) & (SLOTS - 1)


def begins_ideograph(byte: i64) -> bool:
    """Whether this is the first byte of a Chinese, Japanese or Korean character."""
    return 0xE3 <= byte <= 0xED


_NO_SLOTS: Final = vec[i32]([0] * 1024)
_NO_BITS: Final = vec[u8](bytes(SLOTS // 8))


@final
class SlotList:
    """The slots are `items[:count]`. Making room and storing is far quicker than `append`."""

    def __init__(self) -> None:
        self.items = _NO_SLOTS[:]
        self.count: i64 = 0

    def make_room(self, limit: i64) -> None:
        while limit > len(self.items):
            self.items = extend(self.items, self.items)

    def add(self, slot: i32) -> None:
        self.make_room(self.count + 1)
        self.items[self.count] = slot
        self.count += 1

    def all(self) -> vec[i32]:
        return self.items[: self.count]


@final
class SlotSet:
    """A bit for each slot."""

    def __init__(self) -> None:
        self._bits: Final = _NO_BITS[:]

    def add(self, slot: i64) -> None:
        self._bits[slot >> 3] |= _bit(slot)

    def add_new(self, slots: vec[i32], start: i64, end: i64, key: i64, new: SlotList) -> None:
        """Add a range of slots, each XORed with `key`, and list in `new` those that it lacked."""
        new.make_room(new.count + end - start)
        bits, items, count = self._bits, new.items, new.count
        for i in range(start, end):
            slot = i64(slots[i]) ^ key
            items[count] = i32(slot)
            count += 1 - self.count(slot)  # A branch here would often be guessed wrong.
            bits[slot >> 3] |= _bit(slot)
        new.count = count

    def count(self, slot: i64) -> i64:
        """1 if it has the slot, or else 0."""
        return i64(self._bits[slot >> 3]) >> (slot & 7) & 1


def _bit(slot: i64) -> u8:
    return u8(1) << u8(slot & 7)


# Measuring text

# One addition counts a byte in six fields of a word at once; `_STRIDE` bytes cannot overflow any.
_BITS: Final = 10
_FIELD: Final = 2**_BITS - 1
_STRIDE: Final = 256
# The first byte of the punctuation that goes with ideographs, which is mostly commas.
_FULL_WIDTH: Final = 0xEF
# Those of signs such as ©, », •, € and the no-break space.
_SIGNS: Final = bytes([0xC2, 0xE2, _FULL_WIDTH])


def _counts(byte: int) -> int:
    size = 3 if begins_ideograph(byte) else int(byte > 32 and not 0x80 <= byte < 0xC0)
    is_comma = byte in b",;" or byte == _FULL_WIDTH
    fields = [size, 65 <= byte <= 90, 48 <= byte <= 57, is_comma, byte in b".!?"]
    fields.append(byte - 48 if 48 <= byte <= 57 else 0)  # The last field has 13 bits.
    return sum(int(count) << _BITS * place for place, count in enumerate(fields))


def _letter(byte: int) -> int:
    """What a byte adds to a word: its lower case, one value for all digits, or 0 between words."""
    character = bytes([byte])
    if character.isdigit():
        return ord("0")
    return character.lower()[0] if character.isalpha() or byte >= 0x80 else 0


_COUNTS: Final = vec[i64]([_counts(byte) for byte in range(256)])
_LETTERS: Final = vec[i64]([_letter(byte) for byte in range(256)])
# The same for the bytes after a word's first, where an ideograph or a sign begins the next word.
_LATER_LETTERS: Final = vec[i64](
    [0 if begins_ideograph(byte) or byte in _SIGNS else _letter(byte) for byte in range(256)]
)
# The values of `Block.ending`: 0 for a letter, or one more than its place among these.
_ENDINGS: Final = bytes([b'0,:?!)".'.find(_letter(byte) or byte) + 1 for byte in range(256)])
COLON: Final = 3
_QUOTATION_MARK: Final = 7
_FULL_STOP: Final = 8
ELLIPSIS: Final = 9
_ENDS_SENTENCE: Final[i64] = sum([1 << _ENDINGS[byte] for byte in b'?!".'])


def measure(block: Block, context: i64, data: bytes, start: i64, end: i64) -> None:
    """Add a run of text, which is not all spaces, to a block's counts."""
    counts = _COUNTS
    assert len(counts) == 256  # This spares the C compiler its checks of an index.
    size: i64 = 0
    i = start
    while i < end:
        stop = min(i + _STRIDE, end)
        total: i64 = 0
        while i < stop:
            word = first_bytes(word_at(data, i), min(stop - i, 8))
            total += _count_four(counts, word) + _count_four(counts, word >> 32)
            i += 8
        size += total & _FIELD
        block.capitals += total >> _BITS & _FIELD
        block.digits += total >> 2 * _BITS & _FIELD
        block.commas += total >> 3 * _BITS & _FIELD
        block.stops += total >> 4 * _BITS & _FIELD
        block.digit_sum += total >> 5 * _BITS
    block.size += max(size, 1)
    block.runs += 1
    if context & (page.LINK | page.BOLD | page.ITALIC | page.CODE):
        block.linked += size if context & page.LINK else i64(0)
        block.linked_locally += size if context & page.LOCAL_LINK else i64(0)
        block.bold += size if context & page.BOLD else i64(0)
        block.italic += size if context & page.ITALIC else i64(0)
        block.code += size if context & page.CODE else i64(0)
    block.last_context = context
    block.ending = _ending(data, start, end)


def _count_four(counts: vec[i64], word: u64) -> i64:
    total = counts[i64(word & 255)] + counts[i64(word >> 8 & 255)]
    return total + counts[i64(word >> 16 & 255)] + counts[i64(word >> 24 & 255)]


def ends_sentence(block: Block) -> bool:
    return _ENDS_SENTENCE >> block.ending & 1 != 0


def _ending(data: bytes, start: i64, end: i64) -> i64:
    i = end - 1
    while i > start and (data[i] <= 32 or is_continuation(data[i])):
        i -= 1
    byte: i64 = data[i]
    if byte < 0xE0:
        if byte == ord(".") and i > start and data[i - 1] == ord("."):
            return ELLIPSIS
        return _ENDINGS[byte]
    character = (byte & 15) << 12 | (i64(data[i + 1]) & 63) << 6 | i64(data[i + 2]) & 63
    if character == ord("。") or character == ord("।") or character == ord("！"):
        return _FULL_STOP
    if character == ord("”") or character == ord("“") or character == ord("」"):
        return _QUOTATION_MARK
    return ELLIPSIS if character == ord("…") else COLON if character == ord("：") else 0


# The words of text

# The slot of a colon between digits. Those of `$`, `|` and `@` are their codes too.
CLOCK: Final = 58


def add_words(slots: SlotList, limit: i64, data: bytes, i: i64, end: i64) -> None:
    """Append the slots of words until there are `limit`.

    Each ideograph makes a word with the next, since nothing shows where their words begin.
    A sign is a word by itself.
    """
    if slots.count >= limit:
        return
    letters, later_letters = _LETTERS, _LATER_LETTERS
    assert len(letters) == len(later_letters) == 256  # As in `measure`.
    slots.make_room(limit)
    items, count = slots.items, slots.count
    first = i
    while i < end and count < limit:
        byte: i64 = data[i]
        digest: i64 = letters[byte]
        i += 1
        if digest == 0:
            if byte == ord(" "):
                continue
            is_clock = byte == CLOCK and first < i - 1 and i < end
            is_clock = is_clock and is_digit(data[i - 2]) and is_digit(data[i])
            if is_clock or byte == ord("$") or byte == ord("|") or byte == ord("@"):
                items[count] = i32(byte)
                count += 1
            continue
        if begins_ideograph(byte):
            stop = i + 5 if i + 2 < end and begins_ideograph(data[i + 2]) else i + 2
            for j in range(i, min(stop, end)):
                digest = (digest * 131 + i64(data[j])) & _HASH_MASK
            i += 2
        else:
            is_sign = later_letters[byte] == 0
            stop = min(i + (1 if byte < 0xE0 else 2), end) if is_sign else end
            while i < stop:
                letter: i64 = later_letters[data[i]]
                if letter == 0:
                    break
                digest = (digest * 131 + letter) & _HASH_MASK
                i += 1
        items[count] = i32(_slot_of(digest))
        count += 1
    slots.count = count


def words_of(text: bytes) -> vec[i32]:
    slots = SlotList()
    add_words(slots, len(text), text, 0, len(text))
    return slots.all()


# The words of names

# How many words are read: of the class, of the id, and of the rest of the tag. Pages whose classes
# are generated still say a lot in `role`, `data-testid`, a custom tag or the path of a link.
_CLASS_WORDS: Final = 10
_ID_WORDS: Final = 4
_OTHER_WORDS: Final = 8
_OTHER_BYTES: Final = 80
MOST_NAMES: Final = 1 + _CLASS_WORDS + _ID_WORDS + _OTHER_WORDS
# Later words of a class often tell one item of a list from the next.
_STYLE_WORDS: Final = 4
_CLASS_OPENING: Final = len('class="')


def _add_names(slots: SlotList, limit: i64, data: bytes, i: i64, end: i64) -> None:
    """Append the slots of the words in a name: `postBody-2` has `post` and `body`."""
    if i >= end:
        return
    slots.make_room(limit)
    items, count = slots.items, slots.count
    while i < end and count < limit:
        # The bit 32 makes a letter lower case.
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
            digest = (digest * 131 + (byte | 32)) & _HASH_MASK
            i += 1
        if i > start:
            items[count] = i32(_slot_of(digest))
            count += 1
    slots.count = count


def names_of(text: bytes) -> vec[i32]:
    slots = SlotList()
    _add_names(slots, len(text), text, 0, len(text))
    return slots.all()


# A tag's slot comes from its name, so that tags can be added or renumbered without new weights.
TAG_SLOTS: Final = vec[i32]([words_of(b"tag" + name)[0] for name in traits.NAMES])
# The bits of `Node.called`.
CLASSED: Final = 1
COMMENT: Final = 2
OVERLAY: Final = 4  # Some part of its tag speaks of a dialog or of consent.
_COMMENTS: Final = names_of(b"comment comments commentlist " + quirks.COMMENT_SERVICES.encode())
_OVERLAYS: Final = names_of(b"alertdialog consent cookie cookies dialog gdpr modal popup")
_CALLED: Final = {int(slot): COMMENT for slot in _COMMENTS} | {
    int(slot) ^ key: OVERLAY for slot in _OVERLAYS for key in [0, _IN_OTHER_TAG]
}
# A Bloom filter, which spares all but one name in fifty the dictionary.
_FILTER_MASK: Final = 1023
_FILTERED: Final = {slot & _FILTER_MASK for slot in _CALLED}
_FILTER: Final = vec[u8]([int(key in _FILTERED) for key in range(_FILTER_MASK + 1)])


def read_names(node: Node, window: bytes, start: i64, end: i64, slots: SlotList) -> None:
    """Append the names in a node's source to `slots`; note its style and what it is called."""
    node.names_start = slots.count
    slots.add(TAG_SLOTS[node.tag])
    node.style = i64(TAG_SLOTS[node.tag])
    node.called = OVERLAY if node.tag == tags.DIALOG else 0
    if start < end:
        _read_attributes(node, window, start, end, slots)
    node.names_end = slots.count


def _read_attributes(node: Node, window: bytes, start: i64, end: i64, slots: SlotList) -> None:
    class_start, class_end = log.value_span(window, node.at, log.CLASS_SPAN)
    id_start, id_end = log.value_span(window, node.at, log.ID_SPAN)
    first = slots.count
    _add_names(slots, first + _CLASS_WORDS, window, class_start, class_end)
    second = slots.count
    _add_names(slots, second + _ID_WORDS, window, id_start, id_end)
    third = slots.count
    for i in range(first, min(first + _STYLE_WORDS, second)):
        node.style = mix(node.style, i64(slots.items[i]))
        node.called |= CLASSED
    if node.tag != tags.OTHER:
        start = find_before(window, ord(" "), start, end)
    if class_start < class_end:
        stop = min(class_start - _CLASS_OPENING, start + _OTHER_BYTES)
        _add_names(slots, third + _OTHER_WORDS, window, start, stop)
        start = class_end
    _add_names(slots, third + _OTHER_WORDS, window, start, min(end, start + _OTHER_BYTES))
    items = slots.items
    for i in range(third, slots.count):
        items[i] ^= _IN_LINK_TAG if node.tag == tags.A else _IN_OTHER_TAG
    if page.is_block_tag(node.tag):
        for i in range(first, slots.count):
            if _FILTER[i64(items[i]) & _FILTER_MASK]:
                # Only the first word of a class or an id makes a comment.
                is_first = (i == first or i == second) and i < third and not page.is_root(node)
                called: i64 = _CALLED.get(items[i], 0)
                node.called |= called if is_first else called & OVERLAY


# The words of the head

_SCHEMA_TYPE: Final = re.compile(rb'"@type"\s{0,9}:[\s\[]{0,9}"([A-Za-z]{1,40})"')


@final
class Head:
    """What a page says of itself out of sight: its title, its description and its JSON-LD."""

    def __init__(self, title: bytes, description: bytes, data: bytes) -> None:
        self.data: Final = data
        self._title: Final = SlotSet()
        self._description: Final = SlotSet()
        self._data: Final = SlotSet()
        slots = words_of(title)
        self.title_words: Final = len(slots)
        for slot in slots:
            self._title.add(i64(slot))
        for slot in words_of(description):
            self._description.add(i64(slot))
        # JSON-LD often holds the whole text, so that only pairs of words tell anything.
        slots = words_of(data)
        for i in range(i64(1), len(slots)):
            self._data.add(_pair(slots, i))
        types = words_of(b" ".join(_SCHEMA_TYPE.findall(data)))
        self.type_slots: Final = vec[i32]([slot ^ _IN_SCHEMA_TYPE for slot in types])

    def compare(self, block: Block, slots: vec[i32]) -> None:
        """Count the words of a block that echo the head."""
        in_title = in_description = i64(0)
        for i in range(block.words_start, block.words_end):
            in_title += self._title.count(i64(slots[i]))
            in_description += self._description.count(i64(slots[i]))
        block.in_title, block.in_description = in_title, in_description
        if len(self.data):
            for i in range(block.words_start + 1, block.words_end):
                block.in_data += self._data.count(_pair(slots, i))


def _pair(slots: vec[i32], i: i64) -> i64:
    return (i64(slots[i - 1]) * 31 + i64(slots[i])) & (SLOTS - 1)
