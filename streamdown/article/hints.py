"""What a page says about itself out of sight, and how much of a block echoes that."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from streamdown.article.page import Block
from streamdown.article.words import SLOTS, UNMARKED, add_words

_TITLE: Final = 1
_DESCRIPTION: Final = 2
_DATA: Final = 4


@final
class Hints:
    """The words of the title and the description, and the pairs of words in the JSON-LD."""

    def __init__(self, title: bytes, description: bytes, data: bytes) -> None:
        self._marks = UNMARKED[:]
        title_slots = _words(title)
        self.title_words = len(title_slots)
        for slot in title_slots:
            self._marks[i64(slot)] |= _TITLE
        for slot in _words(description):
            self._marks[i64(slot)] |= _DESCRIPTION
        slots = _words(data)
        for i in range(i64(1), len(slots)):
            self._marks[_pair(slots, i)] |= _DATA

    def compare(self, block: Block, slots: vec[i32]) -> None:
        for i in range(block.words_start, block.words_end):
            marks = self._marks[i64(slots[i])]
            block.in_title += 1 if marks & _TITLE else 0
            block.in_description += 1 if marks & _DESCRIPTION else 0
            if i > block.words_start and self._marks[_pair(slots, i)] & _DATA:
                block.in_data += 1


def _words(text: bytes) -> vec[i32]:
    return add_words(vec[i32](), len(text), text, 0, len(text))


def _pair(slots: vec[i32], i: i64) -> i64:
    return (i64(slots[i - 1]) * 31 + i64(slots[i])) & (SLOTS - 1)
