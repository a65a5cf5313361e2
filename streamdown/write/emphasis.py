"""Deciding whether `*`, `**` and `~~` will render where they stand, or must become HTML tags.

Delimiters are written hopefully and judged afterwards, when both sides of each are known. What
lies on a side decides whether a delimiter opens or closes. Renderers disagree about some
characters, so a side is the set of the classes that it might have.
"""

from typing import Final, final
from unicodedata import category

from librt.strings import BytesWriter
from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from streamdown.base.characters import is_punctuation
from streamdown.base.spans import is_continuation, is_space
from streamdown.flow import ops

SPACE: Final = 1
PUNCTUATION: Final = 2
WORD: Final = 4
ANY_CLASS: Final = SPACE | PUNCTUATION | WORD

# A tag changes its neighbours' sides, and chasing that could take a round for each delimiter.
_MOST_ROUNDS: Final = 3
_UNPAIRED: Final = -1


@final
@mypyc_attr(acyclic=True)
class Delimiter:
    """One opener or closer. Its position counts from the start of the held output."""

    def __init__(self) -> None:
        self.position: i64 = 0
        self.style: i64 = 0
        self.opens = False
        self.partner: i64 = _UNPAIRED
        # The asterisk opener that it lies inside.
        self.outer: i64 = _UNPAIRED
        self.as_tag = False
        # The run of like characters that it is part of.
        self.run_start: i64 = 0
        self.run_length: i64 = 0
        self.before: i64 = 0
        self.after: i64 = 0

    def width(self) -> i64:
        return 1 if self.style == ops.EMPHASIS else 2

    def end(self) -> i64:
        return self.position + self.width()


@final
class Emphasis:
    """The delimiters in the held output, in order."""

    def __init__(self) -> None:
        self.delimiters = vec[Delimiter]()
        self.count: i64 = 0

    def add(self, position: i64, style: i64, opens: bool) -> Delimiter:
        if self.count == len(self.delimiters):
            self.delimiters = append(self.delimiters, Delimiter())
        delimiter = self.delimiters[self.count]
        self.count += 1
        delimiter.position = position
        delimiter.style = style
        delimiter.opens = opens
        delimiter.as_tag = False
        return delimiter

    def judge(self, buffer: BytesWriter, base: i64, beyond: i64) -> bool:
        """Set `as_tag` where it is needed, and return whether it is anywhere.

        `beyond` is the class of what will follow the buffer.
        """
        needs_tags = self._pair()
        for _round in range(_MOST_ROUNDS):
            self._measure(buffer, base, beyond)
            if not self._demote_failures():
                return needs_tags
            needs_tags = True
        for i in range(self.count):
            self.delimiters[i].as_tag = True
        return True

    def prefer_underscores(self, buffer: BytesWriter, base: i64) -> None:
        """Turn pairs of asterisks into underscores, except inside words, where those are inert."""
        for i in range(self.count):
            opener = self.delimiters[i]
            if not opener.opens or opener.as_tag or opener.style == ops.DELETED:
                continue
            closer = self.delimiters[opener.partner]
            if opener.run_length == opener.width() == closer.run_length and not (
                _may_flank(opener.before, opener.after) or _may_flank(closer.after, closer.before)
            ):
                for offset in range(opener.width()):
                    buffer[base + opener.position + offset] = ord("_")
                    buffer[base + closer.position + offset] = ord("_")

    def _pair(self) -> bool:
        """Match closers to openers. One that is still open can only be a tag."""
        outer: i64 = _UNPAIRED
        deleted: i64 = _UNPAIRED
        for i in range(self.count):
            delimiter = self.delimiters[i]
            is_tilde = delimiter.style == ops.DELETED
            if delimiter.opens:
                delimiter.partner = _UNPAIRED
                delimiter.outer = i64(_UNPAIRED) if is_tilde else outer
                link = i
            else:
                delimiter.partner = deleted if is_tilde else outer
                self.delimiters[delimiter.partner].partner = i
                link = self.delimiters[delimiter.partner].outer
            if is_tilde:
                deleted = link
            else:
                outer = link
        any_open = outer != _UNPAIRED or deleted != _UNPAIRED
        if any_open:
            for i in range(self.count):
                self.delimiters[i].as_tag = self.delimiters[i].partner == _UNPAIRED
        return any_open

    def _measure(self, buffer: BytesWriter, base: i64, beyond: i64) -> None:
        first: i64 = 0
        while first < self.count:
            last = first
            while last + 1 < self.count and self._same_run(last):
                last += 1
            start = self.delimiters[first].position
            end = self.delimiters[last].end()
            before = class_before(buffer, base + start)
            after = class_at(buffer, base + end) if base + end < len(buffer) else beyond
            # cmark-gfm looks past tildes, to a character that may be anything.
            if base + start and buffer[base + start - 1] == ord("~"):
                before |= self._past_tildes(first - 1, start, buffer, base, beyond)
            if base + end < len(buffer) and buffer[base + end] == ord("~"):
                after |= self._past_tildes(last + 1, end, buffer, base, beyond)
            for i in range(first, last + 1):
                delimiter = self.delimiters[i]
                delimiter.run_start = start
                delimiter.run_length = end - start
                delimiter.before = before
                delimiter.after = after
            first = last + 1

    def _past_tildes(
        self, index: i64, edge: i64, buffer: BytesWriter, base: i64, beyond: i64
    ) -> i64:
        if not 0 <= index < self.count or self.delimiters[index].style != ops.DELETED:
            return ANY_CLASS
        tildes = self.delimiters[index]
        if tildes.end() == edge:
            position = base + tildes.position
            if position and buffer[position - 1] == ord("~"):
                return ANY_CLASS
            return class_before(buffer, position)
        position = base + tildes.end()
        if tildes.position != edge or (position < len(buffer) and buffer[position] == ord("~")):
            return ANY_CLASS
        return class_at(buffer, position) if position < len(buffer) else beyond

    def _same_run(self, index: i64) -> bool:
        left = self.delimiters[index]
        right = self.delimiters[index + 1]
        alike = (left.style == ops.DELETED) == (right.style == ops.DELETED)
        return alike and left.end() == right.position and not (left.as_tag or right.as_tag)

    def _demote_failures(self) -> bool:
        failed = False
        for i in range(self.count):
            opener = self.delimiters[i]
            if opener.opens and not opener.as_tag and not self._renders(opener):
                opener.as_tag = self.delimiters[opener.partner].as_tag = failed = True
        return failed

    def _renders(self, opener: Delimiter) -> bool:
        closer = self.delimiters[opener.partner]
        if not _surely_flanks(opener.after, opener.before):
            return False
        if not _surely_flanks(closer.before, closer.after):
            return False
        if opener.style == ops.DELETED:
            return opener.run_length == 2 and closer.run_length == 2
        could_close = _may_flank(opener.before, opener.after)
        if (could_close or _may_flank(closer.after, closer.before)) and _repel(opener, closer):
            return False
        if opener.outer == _UNPAIRED or not could_close:
            return True
        outer = self.delimiters[opener.outer]
        return outer.as_tag or outer.run_start == opener.run_start or _repel(outer, opener)


def _repel(left: Delimiter, right: Delimiter) -> bool:
    """CommonMark's rule of three, which holds if either run could both open and close."""
    return (left.run_length + right.run_length) % 3 == 0 and left.run_length % 3 != 0


def class_before(buffer: BytesWriter, position: i64) -> i64:
    """The classes of the character that ends at `position`."""
    if position == 0:
        return SPACE
    position -= 1
    while position and is_continuation(i64(buffer[position])):
        position -= 1
    return class_at(buffer, position)


def class_at(buffer: BytesWriter, position: i64) -> i64:
    """The classes of the character that begins at `position`."""
    byte = i64(buffer[position])
    if byte < 0x80:
        return PUNCTUATION if is_punctuation(byte) else SPACE if is_space(byte) else WORD
    # The first byte of a UTF-8 character has 5, 4 or 3 bits of it, and each later one has 6.
    code = byte & (0x1F if byte < 0xE0 else 0x0F if byte < 0xF0 else 0x07)
    position += 1
    while position < len(buffer) and is_continuation(i64(buffer[position])):
        code = code << 6 | i64(buffer[position]) & 0x3F
        position += 1
    # Latin letters with accents, but for the signs of multiplication and division among them.
    if 0xC0 <= code <= 0x2AF and code != 0xD7 and code != 0xF7:
        return WORD
    kind = category(chr(code))
    if kind[0] in "LNM":
        return WORD
    if kind == "Zs":
        return SPACE
    if kind[0] == "Z" or code == 0xFEFF:
        return SPACE | WORD
    # Symbols count as punctuation since CommonMark 0.31, and old Unicode tables lack some marks.
    is_settled = kind[0] == "P" and (code < 0x2E00 or 0x3000 <= code <= 0xFFFF)
    return PUNCTUATION if is_settled else PUNCTUATION | WORD


def _surely_flanks(inside: i64, outside: i64) -> bool:
    """Whether every renderer lets a delimiter with these sides apply to its inside."""
    return not inside & SPACE and not (inside & PUNCTUATION and outside & WORD)


def _may_flank(inside: i64, outside: i64) -> bool:
    return inside & WORD != 0 or (inside & PUNCTUATION != 0 and outside != WORD)
