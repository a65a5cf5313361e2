"""The HTML standard's tokenizer, for input that may be cut between any two characters.

Each state is a method that consumes as much as it can and returns the position reached. When the
input ends inside something short, such as `&am` or `</scr`, that part is carried over and read
again with the next chunk. Comments and raw text are never stored.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import copy, find, is_letter, is_space, starts_with
from streamdown.html import tags, traits
from streamdown.html.element import UNFINISHED, Element
from streamdown.html.names import Phrases, phrase_length, phrase_number
from streamdown.html.references import REPLACEMENT, plain_end, read_reference, unfinished_reference
from streamdown.parse import rawtext
from streamdown.parse.rawtext import RawText, is_cut
from streamdown.parse.sink import TokenSink

_DATA: Final = 0
_RAW_TEXT: Final = 1
_COMMENT: Final = 2
_BOGUS_COMMENT: Final = 3

# An unfinished tag up to this long is simply read again.
_SHORT_TAG: Final = 1024
_LONGEST_OPENER: Final = 9  # <![CDATA[

# The number of a tag's phrase is twice the tag's, and one more if attributes may follow.
_TAG_PHRASES: Final = Phrases(
    {
        pattern % name: 2 * tag + pattern.endswith(b" ")
        for tag, name in enumerate(traits.NAMES)
        for pattern in [b"<%s>", b"</%s>", b"<%s "]
        if tag != tags.OTHER
    },
    in_capitals_too=True,
)


@final
class Tokenizer:
    """Cuts UTF-8 into tags and text for a `TokenSink`."""

    def __init__(self, sink: TokenSink, meter: Meter) -> None:
        self._sink: Final = sink
        self._meter: Final = meter
        self._element: Final = Element()
        self._state: i64 = _DATA
        self._raw: Final = RawText()
        self._carry = b""
        self._long_tag: LongTag | None = None
        self._closing = False
        self._read: i64 = 0
        # The offset in the document of the first byte being scanned.
        self._base: i64 = 0

    def begin_raw_text(self, state: i64, name: bytes) -> None:
        """Read what follows as text, in one of the states of `rawtext`."""
        self._state = _RAW_TEXT
        self._raw.begin(state, name)

    def feed(self, data: bytes) -> None:
        """Take whole UTF-8 characters."""
        self._read += len(data)
        start = self._finish_carry(data) if len(self._carry) else i64(0)
        long_tag = self._long_tag
        if long_tag is not None:
            start = long_tag.extend(data, start)
            if start == UNFINISHED:
                return
            self._long_tag = None
            self._scan(long_tag.source.getvalue(), 0, self._read - len(data) + start)
        if start < len(data) and len(self._carry):
            self._scan_after_carry(data, start, len(data))
        else:
            self._scan(data, start, self._read)

    def unfinished(self) -> i64:
        """The size of an unfinished long tag. What else is carried is short, and varies by cut."""
        return 0 if self._long_tag is None else len(self._long_tag.source)

    def close(self) -> None:
        self._closing = True
        rest = self._carry if self._long_tag is None else self._long_tag.source.getvalue()
        self._long_tag = None
        self._scan(rest, 0, self._read)
        if self._state == _COMMENT:
            self._meter.problem_at(self._read, "eof-in-comment")
        self._meter.offset = self._meter.token_offset = self._read
        self._sink.close()

    def restart(self) -> None:
        self._state = _DATA
        self._element.restart()
        self._raw.begin(rawtext.RAWTEXT, b"")
        self._carry = b""
        self._closing = False
        self._read = self._base = 0
        self._sink.restart()

    def _finish_carry(self, data: bytes) -> i64:
        """Read up to the first `>`, which nearly always settles it without copying the chunk."""
        end = min(find(data, ord(">"), 0) + 1, i64(len(data)))
        self._scan_after_carry(data, 0, end)
        return end

    def _scan_after_carry(self, data: bytes, start: i64, end: i64) -> None:
        joined = self._carry + data[start:end]
        self._carry = b""
        self._scan(joined, 0, self._read - len(data) + end)

    def _scan(self, data: bytes, i: i64, end_offset: i64) -> None:
        size: i64 = len(data)
        self._base = end_offset - size
        while i < size:
            state = self._state
            if state == _DATA:
                i = self._data(data, i)
            elif state == _COMMENT:
                i = self._comment(data, i)
            elif state == _BOGUS_COMMENT:
                i = find(data, ord(">"), i) + 1
                if i <= size:
                    self._state = _DATA
            else:
                i = self._raw_text(data, i)

    def _wait(self, data: bytes, start: i64) -> i64:
        """Keep the rest of `data` until more input says what it is."""
        self._carry = data[start:]
        return len(data)

    def _data(self, data: bytes, i: i64) -> i64:
        size: i64 = len(data)
        while i < size and self._state == _DATA:
            if data[i] != ord("<"):
                end = plain_end(data, i, size, ord("<"))
                if end > i:
                    self._sink.text(data, i, end)
                i = end if end > i else self._translate(data, i)
                continue
            is_end = i + 2 < size and data[i + 1] == ord("/")
            phrase = _TAG_PHRASES.at(data, i, ord(">"), ord(" "))
            if phrase:
                self._element.imply(phrase_number(phrase) >> 1)
                end = i + phrase_length(phrase)
                if not is_end and phrase_number(phrase) & 1:
                    end = self._element.read_attributes(data, end - 1)
            else:
                name = i + 2 if is_end else i + 1
                if name == size or not is_letter(data[name]):
                    i = self._not_a_tag(data, i)
                    continue
                end = self._element.read(data, name)
            if end == UNFINISHED:
                return self._unfinished_tag(data, i, not is_end)
            self._meter.reach_tag(self._base + i, self._base + end)
            if is_end:
                self._sink.end_tag(self._element)
            else:
                raw_tag = self._sink.start_tag(self._element)
                if raw_tag:
                    self.begin_raw_text(rawtext.state_after(raw_tag), traits.NAMES[raw_tag])
            i = end
        return i

    def _translate(self, data: bytes, i: i64) -> i64:
        in_data = self._state == _DATA
        if data[i] == ord("&") and (in_data or self._raw.state == rawtext.RCDATA):
            return self._reference(data, i)
        if data[i] == ord("\r"):
            if i + 1 == len(data) and not self._closing:
                return self._wait(data, i)
            if i + 1 == len(data) or data[i + 1] != ord("\n"):
                self._sink.text(b"\n", 0, 1)
        elif data[i] != 0:
            self._sink.text(data, i, i + 1)
        elif in_data or self._raw.state == rawtext.CDATA_SECTION:
            self._meter.problem_at(self._base + i, "null-character")
        else:
            self._sink.text(REPLACEMENT, 0, 3)
        return i + 1

    def _reference(self, data: bytes, i: i64) -> i64:
        text, end = read_reference(data, i, len(data), False)
        if data[end - 1] != ord(";") and not self._closing:
            self._carry = unfinished_reference(data, i)
            if len(self._carry):
                return len(data)
        self._sink.text(text, 0, len(text))
        return end

    def _unfinished_tag(self, data: bytes, start: i64, is_start: bool) -> i64:
        if self._closing:
            self._meter.token_offset = self._base + start
            self._meter.problem("eof-in-tag", self._element.name)
            # A truncated download often ends in an image, whose first attributes are worth having.
            if is_start and self._element.tag == tags.IMG and self._element.present:
                self._sink.start_tag(self._element)
        elif len(data) - start <= _SHORT_TAG:
            self._wait(data, start)
        else:
            self._long_tag = LongTag(data, start)
        return len(data)

    def _not_a_tag(self, data: bytes, i: i64) -> i64:
        """Read a `<` that opens a comment or a declaration, or is only text."""
        size: i64 = len(data)
        after: i64 = data[i + 1] if i + 1 < size else 0
        opens = after == ord("!") or after == ord("?") or after == ord("/")
        if not self._closing and is_cut(data, i, _LONGEST_OPENER if opens else 2):
            return self._wait(data, i)
        if not opens or (after == ord("/") and i + 2 == size):
            return self._translate(data, i)
        if starts_with(data, i, size, b"<!--"):
            if starts_with(data, i + 4, size, b">"):
                return i + 5
            if starts_with(data, i + 4, size, b"->"):
                return i + 6
            self._state = _COMMENT
            return i + 4
        if data[i : i + 9] == b"<![CDATA[" and self._sink.allows_cdata():
            self.begin_raw_text(rawtext.CDATA_SECTION, b"")
            return i + 9
        if starts_with(data, i, size, b"<!doctype"):
            self._sink.declaration(False)
        elif starts_with(data, i, size, b"<?xml "):
            self._sink.declaration(True)
        self._state = _BOGUS_COMMENT
        return i + 2

    def _comment(self, data: bytes, start: i64) -> i64:
        size: i64 = len(data)
        i = find(data, ord(">"), start)
        while i < size:
            if _follows(data, start, i, b"--") or _follows(data, start, i, b"--!"):
                self._state = _DATA
                return i + 1
            i = find(data, ord(">"), i + 1)
        return self._wait(data, max(start, size - 3))

    def _raw_text(self, data: bytes, i: i64) -> i64:
        end = self._raw.scan(data, i, self._closing)
        if self._sink.reads_text():
            while i < end:
                stop = plain_end(data, i, end, 0)
                if stop > i:
                    self._sink.text(data, i, stop)
                i = stop if stop > i else self._translate(data, i)
        if not self._raw.ended:
            return self._wait(data, end) if end < len(data) else end
        self._state = _DATA
        return end + 3 if self._raw.state == rawtext.CDATA_SECTION else end


def _follows(data: bytes, start: i64, i: i64, word: bytes) -> bool:
    return i - len(word) >= start and starts_with(data, i - len(word), i, word)


# The standard's states, merged where they agree on which `>` ends the tag.
_TAG_NAME: Final = 0
_BEFORE_ATTRIBUTE_NAME: Final = 1
_ATTRIBUTE_NAME: Final = 2
_BEFORE_ATTRIBUTE_VALUE: Final = 3
_UNQUOTED_VALUE: Final = 4
_QUOTED_VALUE: Final = 5


@final
class LongTag:
    """The source of one tag so far, collected so that no part of it is scanned once per chunk."""

    def __init__(self, data: bytes, start: i64) -> None:
        self.source: Final = BytesWriter()
        self.source.write(data[start : start + 2])
        self._state: i64 = _TAG_NAME
        self._quote: i64 = 0
        self.extend(data, start + 2)

    def extend(self, data: bytes, start: i64) -> i64:
        """Take input up to the tag's end; return the position after that, or `UNFINISHED`."""
        end = self._find_end(data, start)
        copy(self.source, data, start, i64(len(data)) if end == UNFINISHED else end)
        return end

    def _find_end(self, data: bytes, i: i64) -> i64:
        size: i64 = len(data)
        state = self._state
        while i < size:
            byte: i64 = data[i]
            if state == _QUOTED_VALUE:
                i = find(data, self._quote, i)
                if i < size:
                    state = _BEFORE_ATTRIBUTE_NAME
            elif byte == ord(">"):
                return i + 1
            elif is_space(byte):
                if state == _TAG_NAME or state == _UNQUOTED_VALUE:
                    state = _BEFORE_ATTRIBUTE_NAME
            elif state == _BEFORE_ATTRIBUTE_VALUE:
                self._quote = byte
                state = _QUOTED_VALUE if byte == ord('"') or byte == ord("'") else _UNQUOTED_VALUE
            elif state == _UNQUOTED_VALUE:
                pass
            elif byte == ord("/"):
                state = _BEFORE_ATTRIBUTE_NAME
            elif state == _BEFORE_ATTRIBUTE_NAME:
                state = _ATTRIBUTE_NAME
            elif state == _ATTRIBUTE_NAME and byte == ord("="):
                state = _BEFORE_ATTRIBUTE_VALUE
            i += 1
        self._state = state
        return UNFINISHED
