"""Finding the encoding that a page declares, before any of it is decoded.

The search covers the first 1,024 bytes, and goes on through the head up to 64 KiB. It reads each
byte once and never looks ahead, so neither its answer nor its cost depends on cuts.

As in a browser, the first `<meta>` element with a known label wins. Failing that, one that only
stands in the text of an early script or style counts, and then an XML declaration.
"""

import re
from typing import Final, final

from librt.strings import BytesWriter, read_u64_le
from mypy_extensions import i64

from streamdown.base.spans import is_space
from streamdown.base.swar import ONES, lanes_equal
from streamdown.decode.labels import named_by_page

# What the HTML Standard asks browsers to search, and how far a head with inline styles may reach.
OPENING: Final = 1024
_FURTHEST: Final = 2**16
# Between `<head>` and `</head>`, real pages hold tracking pixels, stray marks and other debris.
# This many misplaced tags and bytes of text mean that the body has begun without its tag.
_DEBRIS: Final = 256

_RAW_TAGS: Final = {b"noframes", b"noscript", b"script", b"style", b"template", b"title"}
_HEAD_TAGS: Final = {b"base", b"basefont", b"bgsound", b"html", b"link", b"meta"}

# The states, a bit each, so that a set of them is a mask.
_TEXT: Final = 1
_RAW_TEXT: Final = 2
_COMMENT: Final = 4
_BOGUS_COMMENT: Final = 8
_TAG_OPEN: Final = 16
_TAG_NAME: Final = 32
_BEFORE_NAME: Final = 64
_NAME: Final = 128
_AFTER_NAME: Final = 256
_BEFORE_VALUE: Final = 512
_UNQUOTED_VALUE: Final = 1024
_QUOTED_VALUE: Final = 2048
_IN_VALUE: Final = _BEFORE_VALUE | _UNQUOTED_VALUE | _QUOTED_VALUE
_IN_TAG: Final = _TAG_NAME | _BEFORE_NAME | _NAME | _AFTER_NAME | _IN_VALUE


def may_declare(data: bytes) -> bool:
    """Whether a whole document is worth searching. Most fragments are not."""
    size: i64 = len(data)
    i: i64 = 0
    # No declaration is short enough to begin in the bytes that this leaves at the end.
    while i + 9 <= size:
        # Looks for `<m` and `<?` in eight places at once; setting 0x20 lowers a capital.
        after = read_u64_le(data, i + 1) | ONES * 0x20
        opens = lanes_equal(read_u64_le(data, i), ord("<"))
        if opens & (lanes_equal(after, ord("m")) | lanes_equal(after, ord("?"))):
            return True
        i += 8
    return False


@final
class Prescan:
    """One search. Feed it until it says that it is over, then ask `declared`.

    `source` keeps all that it was fed.
    """

    def __init__(self, skips_raw_text: bool) -> None:
        self.source = BytesWriter()
        self._skips_raw_text = skips_raw_text
        self._found: str | None = None
        self._offset: i64 = 0
        self._state: i64 = _TEXT
        # How much more debris the head may hold; below 0, the head has ended.
        self._debris_left: i64 = 0
        self._saw_head = False
        self._tag = b""
        self._word = BytesWriter()
        self._quote: i64 = 0
        # How much of the end of a comment or of raw text has just been read.
        self._matched: i64 = 0
        # Only for a `<meta>`: its attributes so far, and the name of the latest.
        self._meta: dict[bytes, bytes] | None = None
        self._name = b""

    def feed(self, data: bytes) -> bool:
        """Read on; return whether the search is over."""
        self.source.write(data)
        size: i64 = len(data)
        i: i64 = 0
        while i < size and not self._is_over():
            byte: i64 = data[i]
            if ord("A") <= byte <= ord("Z"):
                byte |= 32
            if self._state & _IN_TAG:
                self._in_tag(byte)
            else:
                self._between_tags(byte)
            self._offset += 1
            i += 1
        return self._is_over()

    def declared(self) -> str | None:
        if self._found is not None:
            return self._found
        opening = self.source.getvalue()[:OPENING]
        if not may_declare(opening):
            return None
        literal = Prescan(False)
        literal.feed(opening)
        return literal._found or _in_xml_declaration(opening)

    def _is_over(self) -> bool:
        if self._found is not None or self._offset >= _FURTHEST:
            return True
        return self._debris_left < 0 and self._offset >= OPENING and self._meta is None

    def _between_tags(self, byte: i64) -> None:
        state = self._state
        if state == _RAW_TEXT:
            self._raw_text(byte)
        elif state == _TEXT:
            if byte == ord("<"):
                self._state = _TAG_OPEN
            elif byte > ord(" "):
                self._debris_left -= 1
        elif state == _TAG_OPEN:
            self._word.truncate(0)
            if ord("a") <= byte <= ord("z") or byte == ord("/"):
                self._word.append(byte)
                self._state = _TAG_NAME
            elif byte == ord("!") or byte == ord("?"):
                self._matched = 0 if byte == ord("!") else -1
                self._state = _BOGUS_COMMENT
            else:
                self._debris_left -= 1
                self._state = _TAG_OPEN if byte == ord("<") else _TEXT
        elif byte == ord(">") and (state == _BOGUS_COMMENT or self._matched >= 2):
            self._state = _TEXT
        elif state == _COMMENT:
            if byte != ord("!"):
                self._matched = self._matched + 1 if byte == ord("-") else 0
        elif byte == ord("-") and self._matched >= 0:
            self._matched += 1
            if self._matched == 2:
                self._state = _COMMENT
        else:
            self._matched = -1

    def _raw_text(self, byte: i64) -> None:
        matched = self._matched
        if byte == ord("<"):
            self._matched = 1
        elif matched:
            expected: i64 = ord("/") if matched == 1 else self._tag[matched - 2]
            self._matched = matched + 1 if byte == expected else 0
            if self._matched == len(self._tag) + 2:
                self._matched = -1
                self._state = _BOGUS_COMMENT

    def _in_tag(self, byte: i64) -> None:
        state = self._state
        if state == _QUOTED_VALUE:
            if byte == self._quote:
                self._end_word(_BEFORE_NAME)
            elif self._meta is not None:
                self._word.append(byte)
        elif byte == ord(">"):
            self._end_word(_TEXT)
            self._end_tag()
        elif is_space(byte):
            if state == _NAME:
                self._state = _AFTER_NAME
            elif state == _TAG_NAME or state == _UNQUOTED_VALUE:
                self._end_word(_BEFORE_NAME)
        elif state == _BEFORE_VALUE and (byte == ord('"') or byte == ord("'")):
            self._quote = byte
            self._state = _QUOTED_VALUE
        elif byte == ord("/") and not state & _IN_VALUE:
            self._end_word(_BEFORE_NAME)
        elif byte == ord("=") and (state == _NAME or state == _AFTER_NAME):
            self._name = b"" if self._meta is None else self._word.getvalue()
            self._word.truncate(0)
            self._state = _BEFORE_VALUE
        else:
            if state == _BEFORE_NAME or state == _AFTER_NAME:
                self._end_word(_NAME)
            elif state == _BEFORE_VALUE:
                self._state = _UNQUOTED_VALUE
            self._word.append(byte)

    def _end_word(self, next_state: i64) -> None:
        if self._state == _TAG_NAME:
            self._tag = self._word.getvalue()
            if self._tag == b"meta":
                self._meta = {}
        elif self._meta is not None and self._state & _IN_VALUE:
            self._meta.setdefault(self._name, self._word.getvalue())
        self._word.truncate(0)
        self._state = next_state

    def _end_tag(self) -> None:
        tag = self._tag
        if self._meta is not None:
            self._found = _in_meta(self._meta)
            self._meta = None
        elif tag == b"head":
            # This may reopen the head: servers print warnings before the doctype.
            if not self._saw_head:
                self._debris_left = _DEBRIS
            self._saw_head = True
        elif tag == b"/head":
            self._debris_left = min(self._debris_left, 0)
        elif tag == b"body":
            self._debris_left = -1
        elif tag in _RAW_TAGS:
            if self._skips_raw_text:
                self._matched = 0
                self._state = _RAW_TEXT
        elif tag[0] != ord("/") and tag not in _HEAD_TAGS:
            self._debris_left -= 1


def _in_meta(attributes: dict[bytes, bytes]) -> str | None:
    found = named_by_page(attributes[b"charset"]) if b"charset" in attributes else None
    if found is None and attributes.get(b"http-equiv") == b"content-type":
        pattern = rb"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;]*))"""
        match = re.search(pattern, attributes.get(b"content", b""))
        if match:
            return named_by_page(match[1] or match[2] or match[3] or b"")
    return found


def _in_xml_declaration(opening: bytes) -> str | None:
    match = re.match(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]*)["']""", opening)
    return named_by_page(match[1]) if match else None
