"""Measuring text, in any language, without decoding or slicing it.

A word is known only by its slot, a hash that indexes the lexicon.
"""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, u8

from streamdown.article import page
from streamdown.article.page import Block
from streamdown.base.spans import is_continuation

SLOTS: Final = 2**17
# To be copied: a byte for each slot.
UNMARKED: Final = vec[u8](bytes(SLOTS))
# A block is judged by its first words.
WORDS_READ: Final = 24
HASH_MASK: Final = 2**31 - 1

# One addition counts a byte in five fields at once; `_STRIDE` bytes cannot overflow any.
_BITS: Final = 12
_FIELD: Final = 2**_BITS - 1
_STRIDE: Final = 1024


def begins_ideograph(byte: i64) -> bool:
    """Whether this is the first byte of a Chinese, Japanese or Korean character."""
    return 0xE3 <= byte <= 0xED


def _counts(byte: int) -> int:
    size = 3 if begins_ideograph(byte) else int(byte > 32 and not 0x80 <= byte < 0xC0)
    fields = [size, 65 <= byte <= 90, 48 <= byte <= 57, byte in b",;", byte in b".!?"]
    return sum(int(count) << _BITS * place for place, count in enumerate(fields))


def _letter(byte: int) -> int:
    """What a byte adds to a word: its lower case, one value for all digits, or 0 between words."""
    character = bytes([byte])
    if character.isdigit():
        return ord("0")
    return character.lower()[0] if character.isalpha() or byte >= 0x80 else 0


_COUNTS: Final = vec[i64]([_counts(byte) for byte in range(256)])
_LETTERS: Final = bytes([_letter(byte) for byte in range(256)])
_ENDINGS: Final = bytes([b'0,:?!)".'.find(_letter(byte) or byte) + 1 for byte in range(256)])
_FULL_STOP: Final = 8
_ELLIPSIS: Final = 9


def mix(digest: i64, value: i64) -> i64:
    return (digest * 1_000_003 + value) & HASH_MASK


def slot_of(digest: i64) -> i64:
    return (digest * 2_654_435_761 >> 20) & (SLOTS - 1)


def measure(block: Block, context: i64, data: bytes, start: i64, end: i64) -> None:
    """Add a run of text, which is not all spaces, to a block's counts."""
    counts = _COUNTS
    size: i64 = 0
    i = start
    while i < end:
        stop = min(i + _STRIDE, end)
        total: i64 = 0
        while i < stop:
            total += counts[data[i]]
            i += 1
        size += total & _FIELD
        block.capitals += total >> _BITS & _FIELD
        block.digits += total >> 2 * _BITS & _FIELD
        block.commas += total >> 3 * _BITS & _FIELD
        block.stops += total >> 4 * _BITS
    block.size += max(size, 1)
    block.runs += 1
    block.linked += size if context & page.LINK else i64(0)
    block.bold += size if context & page.BOLD else i64(0)
    block.italic += size if context & page.ITALIC else i64(0)
    block.code += size if context & page.CODE else i64(0)
    block.last_context = context
    block.ending = _ending(data, start, end)


def _ending(data: bytes, start: i64, end: i64) -> i64:
    """A small number for the kind of the last character."""
    i = end - 1
    while i > start and (data[i] <= 32 or is_continuation(data[i])):
        i -= 1
    byte: i64 = data[i]
    if byte < 0xE0:
        if byte == ord(".") and i > start and data[i - 1] == ord("."):
            return _ELLIPSIS
        return _ENDINGS[byte]
    character = (byte & 15) << 12 | (i64(data[i + 1]) & 63) << 6 | i64(data[i + 2]) & 63
    if character == ord("。") or character == ord("।") or character == ord("！"):
        return _FULL_STOP
    if character == ord("”") or character == ord("“") or character == ord("」"):
        return _ENDINGS[ord('"')]
    return _ELLIPSIS if character == ord("…") else 0


def add_words(slots: vec[i32], limit: i64, data: bytes, i: i64, end: i64) -> vec[i32]:
    """Append the slots of words until there are `limit`. Two ideographs count as a word."""
    letters = _LETTERS
    while i < end and len(slots) < limit:
        digest: i64 = letters[data[i]]
        i += 1
        if digest == 0:
            if data[i - 1] == ord("$") or data[i - 1] == ord("|") or data[i - 1] == ord("@"):
                slots = append(slots, i32(data[i - 1]))
            continue
        stop = min(i + 5, end) if begins_ideograph(digest) else end
        while i < stop:
            letter: i64 = letters[data[i]]
            if letter == 0:
                break
            digest = (digest * 131 + letter) & HASH_MASK
            i += 1
        slots = append(slots, i32(slot_of(digest)))
    return slots
