"""Deciding which characters of text need a backslash: enough to render literally, and no more.

A doubtful character is written bare and noted. It is judged when its block ends, with everything
around it in view. If it must be judged sooner, whatever is still unknown counts against it.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.characters import is_punctuation
from streamdown.base.spans import copy, is_alphanumeric, is_digit, is_letter, is_space
from streamdown.flow import ops
from streamdown.write import flanking
from streamdown.write.emphasis import Delimiter, Emphasis
from streamdown.write.output import NOTHING_HELD, Output

# Why a character is noted.
INLINE: Final = 0
FIRST_LINE: Final = 1
LATER_LINE: Final = 2

_UNKNOWN: Final = -1
_BLOCK_STARTS: Final = bytes([byte in b"0123456789#>-+*_=:[|~" for byte in range(256)])
_LONGEST_ENTITY: Final = 34
_LONGEST_NUMBER: Final = 9


def may_begin_block(byte: i64) -> bool:
    """Whether a line that starts with this byte might not be read as text."""
    return _BLOCK_STARTS[byte] != 0


@final
class Escaper:
    """Holds the output of a block from its first doubt on, and then puts it right."""

    def __init__(self, output: Output, underscores: bool) -> None:
        self._output: Final = output
        self._buffer: Final = output.buffer
        self._underscores = underscores
        self._emphasis: Final = Emphasis()
        self._doubts = vec[i64]()
        self._count: i64 = 0
        self._edits = vec[i64]()
        self._edit_count: i64 = 0
        self._complete = True
        self.in_heading = False
        # Pairing characters seen once in this block, and seen again: one alone is harmless.
        self._seen: i64 = 0
        self._repeated: i64 = 0
        # The styles whose opener has gone out as an HTML tag, while their closer is still to come.
        self._open_as_tags: i64 = 0

    def restart(self) -> None:
        self._doubts = vec[i64]()
        self._edits = vec[i64]()
        self._emphasis.delimiters = vec[Delimiter]()
        self.in_heading = False

    def doubt(self, reason: i64, byte: i64) -> None:
        """Note the character that is about to be written."""
        entry = self._output.hold() << 2 | reason
        if self._count == len(self._doubts):
            self._doubts = append(self._doubts, entry)
        else:
            self._doubts[self._count] = entry
        self._count += 1
        if reason == INLINE:
            self._repeated |= self._seen & _pairing_bit(byte)
            self._seen |= _pairing_bit(byte)

    def distrust(self) -> None:
        """The block holds something unescaped, which even a lone character might pair with."""
        self._repeated = -1

    def delimit(self, style: i64, opens: bool) -> None:
        """Write the opener or closer of bold, italic or struck text."""
        if self._open_as_tags & style:
            self._open_as_tags &= ~style
            self._buffer.write(self._emphasis.add(0, style, False).tag())
            self._emphasis.count -= 1
            return
        delimiter = self._emphasis.add(self._output.hold(), style, opens)
        byte = ord("~") if style == ops.DELETED else ord("*")
        self._output.repeat(byte, delimiter.width())
        self._repeated |= _pairing_bit(byte)
        if self._underscores:
            self._repeated |= _pairing_bit(ord("_"))

    def end_block(self) -> None:
        if self._output.held != NOTHING_HELD:
            self.settle(True)
        self._seen = self._repeated = 0

    def settle(self, complete: bool) -> None:
        """Judge all that is held. If the block is not `complete`, it goes on afterwards."""
        base = self._output.held
        self._complete = complete
        if not complete:
            self.distrust()
        emphasis = self._emphasis
        needs_tags = False
        if emphasis.count:
            beyond = flanking.SPACE if complete else flanking.UNKNOWN
            needs_tags = emphasis.judge(self._buffer, base, beyond)
        index: i64 = 0
        while index < self._count:
            index = self._judge(index, base)
        if self._underscores:
            emphasis.prefer_underscores(self._buffer, base)
        if needs_tags or self._edit_count:
            self._rewrite(base)
        emphasis.count = self._count = self._edit_count = 0
        self._output.held = NOTHING_HELD

    def _at(self, position: i64) -> i64:
        if position < len(self._buffer):
            return i64(self._buffer[position])
        return ord("\n") if self._complete else _UNKNOWN

    def _escape(self, position: i64) -> None:
        if self._edit_count and self._edits[self._edit_count - 1] >= position:
            return
        if self._edit_count == len(self._edits):
            self._edits = append(self._edits, position)
        else:
            self._edits[self._edit_count] = position
        self._edit_count += 1

    def _judge(self, index: i64, base: i64) -> i64:
        """Judge one doubt, or one run of the same character; return the index of the next."""
        reason = self._doubts[index] & 3
        position = base + (self._doubts[index] >> 2)
        byte = self._at(position)
        if reason != INLINE:
            self._judge_line(position, reason == LATER_LINE)
            return index + 1
        length: i64 = 1
        if byte == ord("*") or byte == ord("_") or byte == ord("~") or byte == ord("#"):
            while (
                index + length < self._count
                and self._doubts[index + length] == self._doubts[index] + 4 * length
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
            return self.in_heading and after_space and following <= ord("\n")
        if not self._repeated & _pairing_bit(byte):
            return False
        if following == _UNKNOWN:
            return True
        if after_space and is_space(following):
            return False
        return (
            byte != ord("_")
            or following == ord("\n")
            or flanking.before(self._buffer, position) != flanking.WORD
            or flanking.at(self._buffer, position + length) != flanking.WORD
        )

    def _is_syntax(self, position: i64, byte: i64) -> bool:
        following = self._at(position + 1)
        if byte == ord("$"):
            return self._repeated & _pairing_bit(byte) != 0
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

    def _is_last(self, position: i64) -> bool:
        return position + 1 == len(self._buffer)

    def _opens_tag(self, position: i64) -> bool:
        byte = self._at(position + 1)
        if is_letter(byte) or byte == ord("/") or byte == ord("!") or byte == ord("?"):
            return True
        # An e-mail autolink may start with nearly anything.
        while byte > ord(" ") and byte != ord("<") and byte != ord("@"):
            position += 1
            byte = self._at(position + 1)
        return byte == ord("@") or byte == _UNKNOWN

    def _opens_entity(self, position: i64) -> bool:
        start = position + (2 if self._at(position + 1) == ord("#") else 1)
        end = start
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
        if byte == ord("#"):
            is_syntax = length <= 6 and following <= ord(" ")
        elif byte == ord("~"):
            is_syntax = length >= 3 or following == _UNKNOWN
        elif byte == ord("["):
            is_syntax = not is_later and self._opens_definition(position)
        elif byte == ord("+") or byte == ord("-") or byte == ord("*"):
            is_syntax = (length == 1 and following <= ord(" ")) or self._is_ruled(position)
        else:
            is_syntax = byte == ord(">") or self._is_ruled(position)
        if is_syntax:
            self._escape(position)

    def _is_ruled(self, position: i64) -> bool:
        """Whether the line might be a rule, a heading's underline or a table's delimiter row."""
        byte = self._at(position)
        while (byte > ord("\n") and byte in b"-*_=|: ") or byte == ord("\t"):
            position += 1
            byte = self._at(position)
        return byte <= ord("\n")

    def _opens_definition(self, position: i64) -> bool:
        """Whether `[` begins a link definition, a task's box or an alert."""
        if self._at(position + 1) == ord("!"):
            return True
        if self._at(position + 2) == ord("]") and self._at(position + 1) | 32 in (32, 120):
            return True
        for i in range(position + 1, len(self._buffer)):
            if self._buffer[i] == ord("]") and self._at(i + 1) == ord(":"):
                return True
        return not self._complete

    def _rewrite(self, base: i64) -> None:
        """Write the held output again, with its backslashes and tags."""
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
                done = position
                if is_digit(held[position]):
                    buffer.write(b"&#%d;" % held[position])
                    done += 1
                else:
                    buffer.append(ord("\\"))
                edit += 1
            if index < emphasis.count and emphasis.delimiters[index].as_tag:
                delimiter = emphasis.delimiters[index]
                copy(buffer, held, done, stop)
                buffer.write(delimiter.tag())
                done = delimiter.end()
                self._open_as_tags ^= delimiter.style
        copy(buffer, held, done, len(held))


def _pairing_bit(byte: i64) -> i64:
    if byte == ord("*"):
        return 1
    if byte == ord("_"):
        return 2
    if byte == ord("~"):
        return 4
    return 8 if byte == ord("$") else 0
