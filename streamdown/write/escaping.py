"""Deciding which characters of text need escaping: enough to render literally, and no more.

A doubtful character is written bare and noted. It is judged when its block ends, with everything
around it in view. If it must be judged sooner, whatever is still unknown counts against it.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.characters import is_punctuation
from streamdown.base.spans import copy, is_alphanumeric, is_digit, is_letter, is_space
from streamdown.flow import ops
from streamdown.write.emphasis import (
    ANY_CLASS,
    SPACE,
    WORD,
    Delimiter,
    Emphasis,
    class_at,
    class_before,
)
from streamdown.write.literals import OPENS_IN_ADDRESS, SEAM, style_tag, write_escaped
from streamdown.write.output import GAP, Output

# Why a place is noted.
_CHARACTER: Final = 0
FIRST_LINE: Final = 1
LATER_LINE: Final = 2
ADDRESS: Final = 3
ADDRESS_IN_LINK: Final = 4
NOTE_START: Final = 5
# An entry is its position times this, plus its reason.
_REASONS: Final = 8

# Characters that are harmless unless the block has a partner for them, as bits of a set.
_ASTERISK: Final = 1
_UNDERSCORE: Final = 2
_TILDE: Final = 4
_DOLLAR: Final = 8
_BRACE: Final = 16
_ALL_PAIRS: Final = _ASTERISK | _UNDERSCORE | _TILDE | _DOLLAR | _BRACE

_UNKNOWN: Final = -1
_BLOCK_STARTS: Final = bytes([byte in b"0123456789#>-+*_=:[|~{" for byte in range(256)])
# HTML's longest name of an entity has 31 letters.
_LONGEST_ENTITY: Final = 34
# CommonMark allows an item's number nine digits.
_LONGEST_NUMBER: Final = 9


def may_begin_block(byte: i64) -> bool:
    """Whether a line that starts with this byte might not be read as text."""
    return _BLOCK_STARTS[byte] != 0


@final
class Escaper:
    """Holds the output of a block from the first place that is noted, and then puts it right."""

    def __init__(self, output: Output, underscores: bool) -> None:
        self._output: Final = output
        self._buffer: Final = output.buffer
        self._underscores: Final = underscores
        self._emphasis: Final = Emphasis()
        self._noted = vec[i64]()
        self._count: i64 = 0
        # The positions of the characters to escape, in order.
        self._edits = vec[i64]()
        self._edit_count: i64 = 0
        self._is_complete = True
        # The pairing characters that this block has, and those that it has a partner for.
        self._seen: i64 = 0
        self._paired: i64 = 0
        # The styles whose opener has gone out as an HTML tag, while their closer is still to come.
        self._open_as_tags: i64 = 0
        # Where in what is held the latest address was noted, or -1.
        self._last_address: i64 = -1
        # While judging: where the word of the latest address ends, and whether it holds markup.
        self._address_end: i64 = 0
        self._address_has_markup = False
        # And the span of the latest search for an `@`, so that a word is searched only once.
        self._search_start: i64 = 0
        self._search_end: i64 = 0
        # And how far the search for `*[` has got.
        self._star_search: i64 = 0

    def restart(self) -> None:
        self._noted = vec[i64]()
        self._edits = vec[i64]()
        self._emphasis.delimiters = vec[Delimiter]()

    def note(self, reason: i64) -> None:
        """Note the place of what is about to be written."""
        position = self._output.hold()
        if self._count == len(self._noted):
            self._noted = append(self._noted, 0)
        self._noted[self._count] = position * _REASONS + reason
        self._count += 1
        if reason == ADDRESS:
            self._last_address = position

    def note_character(self, byte: i64) -> None:
        self.note(_CHARACTER)
        if byte == ord("{") and self._output.last_byte() == ord(" "):
            self._paired |= _BRACE
        self._paired |= self._seen & _pairing_bit(byte)
        self._seen |= _pairing_bit(byte)

    def expect_partners(self) -> None:
        """The block holds something unescaped, which even a lone character might pair with."""
        self._paired = _ALL_PAIRS

    def forget_from(self, position: i64) -> bool:
        """Take all from `position` on as literal, unless emphasis lies there; say which."""
        emphasis = self._emphasis
        offset = position - self._output.held
        if emphasis.count and emphasis.delimiters[emphasis.count - 1].position > offset:
            return False
        while self._count and self._position(self._count - 1) > position:
            self._count -= 1
        return True

    def ends_in_address(self) -> bool:
        """Whether a renderer would take what is written next as more of a bare address."""
        if self._last_address < 0:
            return False
        start = self._output.held + self._last_address
        self._last_address = -1
        return self._address_cut(start) > 0 and self._word_end(start) == len(self._buffer)

    def delimit(self, style: i64, opens: bool) -> None:
        """Write the opener or closer of bold, italic or struck text."""
        if self._open_as_tags & style:
            self._open_as_tags &= ~style
            self._buffer.write(style_tag(style, False))
            return
        delimiter = self._emphasis.add(self._output.hold(), style, opens)
        byte = ord("~") if style == ops.DELETED else ord("*")
        self._output.repeat(byte, delimiter.width())
        self._paired |= _pairing_bit(byte)
        if self._underscores:
            self._paired |= _UNDERSCORE

    def end_block(self) -> None:
        self._seen = self._paired = 0

    def settle(self, is_complete: bool) -> None:
        """Judge all that is held. If the block is not complete, it goes on afterwards."""
        base = self._output.held
        self._is_complete = is_complete
        if not is_complete:
            self.expect_partners()
        emphasis = self._emphasis
        needs_tags = False
        if emphasis.count:
            needs_tags = emphasis.judge(self._buffer, base, SPACE if is_complete else ANY_CLASS)
        index: i64 = 0
        while index < self._count:
            index = self._judge(index)
        if self._underscores:
            emphasis.prefer_underscores(self._buffer, base)
        if needs_tags or self._edit_count:
            self._rewrite(base)
        if self._count and self._reason(0) == NOTE_START:
            self._guard_note(self._position(0))
        emphasis.count = self._count = self._edit_count = self._address_end = 0
        self._search_start = self._search_end = self._star_search = 0
        self._last_address = -1
        self._is_complete = True
        self._address_has_markup = False

    def _position(self, index: i64) -> i64:
        return self._output.held + self._noted[index] // _REASONS

    def _reason(self, index: i64) -> i64:
        return self._noted[index] % _REASONS

    def _at(self, position: i64) -> i64:
        if position < len(self._buffer):
            return i64(self._buffer[position])
        return ord("\n") if self._is_complete else _UNKNOWN

    def _word_end(self, position: i64) -> i64:
        while self._at(position) > ord(" "):
            position += 1
        return position

    def _may_end_line(self, position: i64) -> bool:
        byte = self._at(position)
        return byte == ord("\n") or byte == GAP or byte == _UNKNOWN

    def _escape(self, position: i64) -> None:
        if self._edit_count and self._edits[self._edit_count - 1] >= position:
            return
        if self._edit_count == len(self._edits):
            self._edits = append(self._edits, position)
        else:
            self._edits[self._edit_count] = position
        self._edit_count += 1

    def _judge(self, index: i64) -> i64:
        """Judge one place, or one run of the same character; return the index of the next."""
        reason = self._reason(index)
        position = self._position(index)
        byte = self._at(position)
        if reason == ADDRESS or reason == ADDRESS_IN_LINK:
            self._judge_address(index)
        elif reason == FIRST_LINE or reason == LATER_LINE:
            self._judge_line(position, reason == LATER_LINE)
        if reason != _CHARACTER:
            return index + 1
        length: i64 = 1
        if byte == ord("*") or byte == ord("_") or byte == ord("~") or byte == ord("#"):
            while (
                index + length < self._count
                and self._noted[index + length] == self._noted[index] + _REASONS * length
                and self._at(position + length) == byte
            ):
                length += 1
            # Once its first character is escaped, the rest of a run stands beside punctuation.
            is_split = self._edit_count > 0 and self._edits[self._edit_count - 1] == position
            is_syntax = (is_split and byte != ord("#")) or self._run_is_syntax(position, length)
        else:
            is_syntax = self._is_syntax(position, byte)
        if is_syntax:
            for offset in range(length):
                self._escape(position + offset)
        return index + length

    def _run_is_syntax(self, position: i64, length: i64) -> bool:
        byte = self._at(position)
        following = self._at(position + length)
        after_space = position == 0 or is_space(self._at(position - 1))
        if byte == ord("#"):
            return self._may_end_line(position + length)
        if not self._paired & _pairing_bit(byte):
            return False
        if following == _UNKNOWN:
            return True
        if after_space and is_space(following):
            return False
        if byte != ord("_") or class_before(self._buffer, position) != WORD:
            return True
        # It can only close, and all that could open is escaped. An address is better left whole.
        if position < self._address_end and not self._underscores and self._paired != _ALL_PAIRS:
            return False
        return following == ord("\n") or class_at(self._buffer, position + length) != WORD

    def _is_syntax(self, position: i64, byte: i64) -> bool:
        following = self._at(position + 1)
        if byte == ord("$"):
            return self._paired & _pairing_bit(byte) != 0
        if byte == ord("{") or byte == ord("}"):
            return byte == ord("}") and self._paired & _BRACE != 0 and self._ends_text(position)
        if byte == ord(":"):
            return self._may_define_abbreviation()
        if following == _UNKNOWN:
            return True
        if byte == ord("\\"):
            return is_punctuation(following) or (
                following == ord("\n") and not self._is_last(position)
            )
        if byte == ord("!"):
            return following == ord("[")
        if byte == ord("["):
            return following == ord("^")
        if byte == ord("]"):
            return following == ord("(")
        if byte == ord("<"):
            return self._opens_tag(position)
        return self._opens_entity(position)

    def _may_define_abbreviation(self) -> bool:
        """Python-Markdown takes a line that begins `*[…]:` or `*[…] :` for such a definition."""
        if self._paired == _ALL_PAIRS:
            return True
        i = max(self._star_search, self._output.held)
        while i < len(self._buffer) and not self._is_starred_bracket(i):
            i += 1
        self._star_search = i
        return i < len(self._buffer)

    def _is_starred_bracket(self, i: i64) -> bool:
        is_pair = self._at(i) == ord("*") and self._at(i + 1) == ord("[")
        return is_pair and (i == 0 or is_space(self._at(i - 1)))

    def _ends_text(self, position: i64) -> bool:
        """Python-Markdown takes ` {…}` for attributes if it ends a text in a heading or a cell."""
        position += 1
        while self._at(position) == ord(" "):
            position += 1
        byte = self._at(position)
        return byte < ord(" ") or byte in b"*_`[!<"

    def _is_last(self, position: i64) -> bool:
        return position + 1 == len(self._buffer)

    def _opens_tag(self, position: i64) -> bool:
        byte = self._at(position + 1)
        if is_letter(byte) or byte == ord("/") or byte == ord("!") or byte == ord("?"):
            return True
        # An e-mail autolink may start with nearly anything.
        if not self._search_start <= position < self._search_end:
            self._search_start = position
            while self._at(position) > ord(" ") and self._at(position) != ord("@"):
                position += 1
            self._search_end = position
        byte = self._at(self._search_end)
        return byte == ord("@") or byte == _UNKNOWN

    def _opens_entity(self, position: i64) -> bool:
        # Python-Markdown needs no semicolon after a number, and loses its place without a number.
        start = end = position + 1
        if self._at(start) == ord("#"):
            return True
        while is_alphanumeric(self._at(end)) and end - start < _LONGEST_ENTITY:
            end += 1
        return self._at(end) == _UNKNOWN or (end > start and self._at(end) == ord(";"))

    def _judge_line(self, position: i64, is_later: bool) -> None:
        """Escape what would make a line a heading, an item, a rule, a fence or a definition."""
        byte = self._at(position)
        end = position + 1
        while self._at(end) == byte or (is_digit(byte) and is_digit(self._at(end))):
            end += 1
        length = end - position
        following = self._at(end)
        if is_digit(byte):
            is_marker = following == ord(".") or following == ord(")")
            if length <= _LONGEST_NUMBER and following == _UNKNOWN:
                self._escape(position)
            elif length <= _LONGEST_NUMBER and is_marker and self._at(end + 1) <= ord(" "):
                self._escape(end)
            return
        # Python-Markdown needs no space after `#`, and has syntax that begins with `{` and `: `.
        if byte == ord("#") or byte == ord(">") or byte == ord("{"):
            is_syntax = byte != ord("{") or is_later or self._is_indented(position)
        elif byte == ord("~"):
            is_syntax = length >= 3 or following == _UNKNOWN
        elif byte == ord("["):
            is_syntax = self._opens_definition(position, is_later)
        elif byte == ord(":") and length == 1 and following == ord("\n"):
            is_syntax = False
        elif byte == ord("+") or byte == ord("-") or byte == ord("*") or byte == ord(":"):
            is_syntax = (length == 1 and following <= ord(" ")) or self._is_ruled(position)
        else:
            is_syntax = self._is_ruled(position)
        if is_syntax:
            self._escape(position)

    def _is_indented(self, position: i64) -> bool:
        return position > 0 and self._at(position - 1) == ord(" ")

    def _is_ruled(self, position: i64) -> bool:
        """Whether the line might be a rule, an underline, a delimiter row or front matter."""
        while self._at(position) != _UNKNOWN and self._at(position) in b"-+*_=|: \t":
            position += 1
        return self._may_end_line(position)

    def _opens_definition(self, position: i64, is_later: bool) -> bool:
        """Whether `[` begins a link definition, a task's box or an alert."""
        if not is_later and self._at(position + 1) == ord("!"):
            return True
        is_box = self._at(position + 2) == ord("]") and self._at(position + 1) | 32 in (32, 120)
        if is_box and not is_later:
            return True
        for i in range(position + 1, len(self._buffer)):
            if self._buffer[i] == ord("]") and self._at(i + 1) == ord(":"):
                return True
            # Only Python-Markdown looks on later lines, and for no label with a bracket in it.
            if is_later and self._buffer[i] == ord("["):
                return False
        return not self._is_complete

    def _judge_address(self, index: i64) -> None:
        """Keep an address from being linked if the link would swallow escapes or other markup.

        GitHub links a bare address as it stands in the source, up to the next space or tag.
        """
        position = self._position(index)
        cut = self._address_cut(position)
        if cut and position >= self._address_end:
            self._address_has_markup = False
            is_bare = self._reason(index) == ADDRESS
            self._address_has_markup = self._has_markup(index) if is_bare else self._overruns(cut)
        if cut and self._address_has_markup:
            self._escape(cut)

    def _address_cut(self, position: i64) -> i64:
        """The position of the character that makes an address of what was noted there, or 0."""
        following = self._at(position + 1)
        if following == _UNKNOWN:
            return position
        if self._at(position) == ord("w"):
            return position + 1 if following == ord(".") else i64(0)
        is_slash = self._at(position + 2) == ord("/") or self._at(position + 2) == _UNKNOWN
        return position if following == ord("/") and is_slash else i64(0)

    def _has_markup(self, index: i64) -> bool:
        """Whether the rest of an address's word has markup, or text that will be escaped."""
        position = self._position(index)
        has_markup = is_open = False
        last = index
        while self._at(position) > ord(" "):
            byte = self._at(position)
            is_open |= byte in OPENS_IN_ADDRESS
            # What is noted is text, so the rest is ours.
            if last < self._count and self._position(last) == position:
                last += 1
            elif byte == ord("<") or (
                byte == ord("*") and not has_markup and self._trails(position, last)
            ):
                has_markup |= is_open and byte == ord("<")
                break
            else:
                has_markup |= byte in b"\\`*_~[&$"
            position += 1
        self._address_end = position
        if has_markup or self._at(position) == _UNKNOWN:
            return True
        edit_count = self._edit_count
        index += 1
        while index < last:
            index = self._judge(index)
        has_markup = self._edit_count > edit_count
        self._edit_count = edit_count
        return has_markup

    def _overruns(self, position: i64) -> bool:
        """Whether markdown-it might take the end of a link's text for more of an address in it."""
        overruns = False
        while (byte := self._at(position)) > ord(" ") and (byte != ord("]") or overruns):
            is_bracket = byte == ord("\\") and self._at(position + 1) == ord("]")
            overruns |= is_bracket or byte in OPENS_IN_ADDRESS
            position += 1
        self._address_end = position
        return overruns or byte == _UNKNOWN

    def _trails(self, position: i64, next_noted: i64) -> bool:
        """Whether only our asterisks and a stop are left of a word, which renderers do not link."""
        while self._at(position) == ord("*"):
            position += 1
        if next_noted < self._count and self._position(next_noted) < position:
            return False
        if self._at(position) == ord(".") or self._at(position) == ord(","):
            position += 1
        return is_space(self._at(position)) and not self._underscores

    def _guard_note(self, start: i64) -> None:
        """Keep plain CommonMark from reading a footnote as a link's address, and perhaps title."""
        buffer = self._buffer
        size: i64 = len(buffer)
        end = self._word_end(start)
        title = end
        while is_space(self._at(title)) and self._at(title) != ord("\n"):
            title += 1
        # Where a definition might end: after the address, or after a title.
        ends = [title] if self._may_end_line(title) else []
        if self._at(title) != _UNKNOWN and self._at(title) in b"\"'(":
            ends = [i + 1 for i in range(title + 1, size) if self._at(i) in b"\"')"] + [size]
        for position in [end, *ends]:
            if self._at(position) == GAP:
                buffer[position] = ord(" ")
        ends = [position for position in ends if self._may_end_line(position)]
        if ends and (ends[0] < size or not self._is_complete):
            buffer.write(SEAM + b" " + self._output.cut_from(start))
        elif ends and (end == size or self._at(size - 1) in b"\"')"):
            buffer.write(b" &#32;")

    def _rewrite(self, base: i64) -> None:
        """Write the held output again, with its escapes and tags."""
        held = self._output.cut_from(base)
        buffer = self._buffer
        emphasis = self._emphasis
        done: i64 = 0
        edit: i64 = 0
        for index in range(emphasis.count + 1):
            stop = emphasis.delimiters[index].position if index < emphasis.count else len(held)
            while edit < self._edit_count and self._edits[edit] - base < stop:
                position = self._edits[edit] - base
                copy(buffer, held, done, position)
                write_escaped(buffer, held[position])
                done = position + 1
                edit += 1
            if index < emphasis.count and emphasis.delimiters[index].as_tag:
                delimiter = emphasis.delimiters[index]
                copy(buffer, held, done, stop)
                buffer.write(style_tag(delimiter.style, delimiter.opens))
                done = delimiter.end()
                self._open_as_tags ^= delimiter.style
        copy(buffer, held, done, len(held))


def _pairing_bit(byte: i64) -> i64:
    if byte == ord("*"):
        return _ASTERISK
    if byte == ord("_"):
        return _UNDERSCORE
    if byte == ord("~"):
        return _TILDE
    return _DOLLAR if byte == ord("$") else 0
