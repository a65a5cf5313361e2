"""What every encoding's reader does and writes to, and the one for UTF-8."""

from typing import final

from librt.strings import read_u16_le, read_u64_le
from mypy_extensions import i64, mypyc_attr

from streamdown.base.swar import HIGH_BITS
from streamdown.errors import EncodingError


@mypyc_attr(allow_interpreted_subclasses=True)
class Target:
    """Takes the document as UTF-8."""

    def write(self, data: bytes) -> None:
        """Take whole, valid characters."""
        raise NotImplementedError

    def replaced(self) -> None:
        """The next character written is U+FFFD, standing for bytes that were not valid."""

    def close(self) -> None:
        """The document has ended."""

    def restart(self) -> None:
        """After `close`, get ready for another document."""
        raise NotImplementedError


class Reader:
    """Decodes input that may be cut anywhere. It writes all that precedes an error, then raises."""

    def __init__(
        self, target: Target, encoding: str, source: str, replace: bool, offset: i64
    ) -> None:
        self.target = target
        self.encoding = encoding
        self.source = source
        self.replace = replace
        # The offset in the input of the next byte to arrive.
        self.offset = offset

    def read(self, data: bytes, last: bool) -> None:
        raise NotImplementedError

    def pass_on(self, data: bytes) -> None:
        """Take text that Python has just encoded, and that so needs no check."""
        self.offset += len(data)
        self.target.write(data)

    def write_replacement(self) -> None:
        self.target.replaced()
        self.target.write(b"\xef\xbf\xbd")

    def error(self, offset: i64, byte: i64) -> EncodingError:
        """The error for an invalid sequence that begins with `byte`."""
        replace = 'errors="replace" (--errors replace)'
        if self.source == "text":
            message = (
                f"the text has a lone surrogate at offset {offset} of its UTF-8; "
                f"pass the original bytes, with encoding= if need be, or accept it with {replace}"
            )
        else:
            why = {
                "bom": "which the byte-order mark names",
                "argument": "which you named",
                "transport": "which the header names",
                "meta": "which the page declares",
                "content": "which its earlier text suggests",
                "default": "the default for a page that declares nothing",
            }[self.source]
            # The detector is not asked about a page that has a mark or a declaration.
            detect = ', or "detect",' if self.source in ("argument", "default") else ""
            message = (
                f"byte 0x{byte:02X} at offset {offset} is not valid in {self.encoding}, {why}; "
                f"name the right encoding{detect} with encoding= (--encoding), "
                f"or use {replace}"
            )
        return EncodingError(message, self.encoding, offset)


@final
class Utf8Reader(Reader):
    """Reads UTF-8 bytes, or text that was encoded with its lone surrogates left in.

    A chunk of whole, valid characters is passed on without a copy. `bytes.decode` would build a
    string only to drop it, and copies its input for every error.
    """

    def __init__(self, target: Target, source: str, replace: bool, offset: i64) -> None:
        super().__init__(target, "utf-8", source, replace, offset)
        self._unfinished = b""

    def read(self, data: bytes, last: bool) -> None:
        self.offset += len(data)
        if len(self._unfinished):
            data = self._unfinished + data
            self._unfinished = b""
        size: i64 = len(data)
        start: i64 = 0
        while start < size:
            end = _valid_end(data, start)
            if end > start:
                self.target.write(data if end - start == size else data[start:end])
            if end == size:
                return
            # One error covers as much as could have begun a character, or one whole surrogate.
            start = end + (3 if self.source == "text" else max(_fitting(data, end), 1))
            if start == size and not last and _fitting(data, end) == size - end:
                self._unfinished = data[end:]
                return
            if not self.replace:
                raise self.error(self.offset - size + end, data[end])
            self.write_replacement()


def _valid_end(data: bytes, i: i64) -> i64:
    """Where the run of whole, valid characters from `i` ends."""
    size: i64 = len(data)
    while i < size:
        lead: i64 = data[i]
        if lead < 0x80:
            i = ascii_end(data, i)
        # The next two cases only save time: they are the characters of nearly all scripts.
        # A continuation byte is 10xxxxxx, and the second case tests two of them as one number.
        elif 0xC2 <= lead < 0xE0 and i + 1 < size and data[i + 1] & 0xC0 == 0x80:
            i += 2
        elif 0xE0 < lead < 0xED and i + 2 < size and read_u16_le(data, i + 1) & 0xC0C0 == 0x8080:
            i += 3
        elif _fitting(data, i) == _length(lead):
            i += _length(lead)
        else:
            break
    return i


def ascii_end(data: bytes, i: i64) -> i64:
    """Where the run of ASCII from `i` ends. Tests the high bits of 32 bytes at once, then of 8."""
    size: i64 = len(data)
    while 0 <= i <= size - 32:
        words = read_u64_le(data, i) | read_u64_le(data, i + 8)
        if (words | read_u64_le(data, i + 16) | read_u64_le(data, i + 24)) & HIGH_BITS:
            break
        i += 32
    while i + 8 <= size and not read_u64_le(data, i) & HIGH_BITS:
        i += 8
    while i < size and data[i] < 0x80:
        i += 1
    return i


def _length(lead: i64) -> i64:
    return 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


def _fitting(data: bytes, start: i64) -> i64:
    """How many bytes from `start`, which is not ASCII, fit the form of one character."""
    lead: i64 = data[start]
    if lead < 0xC2 or lead > 0xF4:
        return 0
    # The second byte's range rules out overlong forms, surrogates and numbers past U+10FFFF.
    low: i64 = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    high: i64 = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    end = min(start + _length(lead), i64(len(data)))
    i = start + 1
    while i < end and low <= data[i] <= high:
        low = 0x80
        high = 0xBF
        i += 1
    return i - start
