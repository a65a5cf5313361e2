"""Dividing text into words, in the same way wherever the input was cut."""

from typing import Final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.spans import character_end, copy, is_space
from streamdown.flow.stage import Writer

# A longer run is handed on in parts, so a piece can end inside it.
_LONGEST_WORD: Final = 32
_LONGEST_BLANK: Final = 1024
_WIDE_STOPS: Final = ("。".encode(), "！".encode(), "？".encode())
_STOPS: Final = (b".", b"!", b"?", "…".encode(), "।".encode(), "؟".encode())
_CLOSERS: Final = "\"')]’”»".encode()


class WordWriter(Writer):
    """Gathers each word with the blanks before it. Call `end_word` before any operation."""

    def __init__(self) -> None:
        self._pending = BytesWriter()
        self._blanks: i64 = 0

    def word(self, text: bytes, blanks: i64) -> None:
        """Take a word, of which the first `blanks` bytes, perhaps all, leave no ink."""

    def text(self, data: bytes, i: i64, end: i64) -> None:
        pending = self._pending
        while i < end:
            start = i
            if len(pending) == self._blanks:
                stop = character_end(data, min(i + _LONGEST_BLANK - self._blanks, end), end)
                i = skip_blank(data, i, stop)
                self._blanks += i - start
            is_whole = self._blanks >= _LONGEST_BLANK
            full = start + self._blanks + _LONGEST_WORD - len(pending)
            while i < end and not is_whole:
                if is_space(data[i]):
                    is_whole = True
                elif data[i] < 0x80:
                    i += 1
                    is_whole = i >= full
                else:
                    first = i
                    i = character_end(data, i + 1, end)
                    is_whole = i >= full or _is_wide_stop(data, first, i)
            copy(pending, data, start, i)
            if is_whole:
                self.end_word()

    def end_word(self) -> None:
        if len(self._pending):
            text = self._pending.getvalue()
            blanks = self._blanks
            self._pending.truncate(0)
            self._blanks = 0
            self.word(text, blanks)


def begins_sentence(previous: bytes, word: bytes, blanks: i64, after_space: bool) -> bool:
    """Whether `word` seems to. A small letter after a full stop suggests an abbreviation."""
    if len(previous) == 0 or ord("a") <= previous[-1] <= ord("z"):
        return False
    if previous.endswith(_WIDE_STOPS):
        return True
    if not after_space or (blanks < len(word) and ord("a") <= word[blanks] <= ord("z")):
        return False
    return previous.endswith(_STOPS) or previous.rstrip(_CLOSERS).endswith(_STOPS)


def _is_wide_stop(data: bytes, start: i64, end: i64) -> bool:
    """Chinese and Japanese put no space after the end of a sentence."""
    return (data[start] == 0xE3 or data[start] == 0xEF) and data[start:end] in _WIDE_STOPS
