"""Operations on a span of bytes, `data[start:end]`, that do not slice it."""

from typing import Final, final

from librt.strings import BytesWriter, read_u64_le, write_u64_le
from mypy_extensions import i64, u8, u64

from streamdown.base.swar import (
    HIGH_BITS,
    ONES,
    first_bytes,
    first_lane,
    lanes_below,
    lanes_equal,
    word_at,
)

# Past this length a call into the C library repays its overhead.
_LONG: Final = 96
# The same for `bytes.find`, which is a full method call.
_FAR: Final = 160


def find(data: bytes, byte: i64, start: i64) -> i64:
    """The position of the first `byte` from `start` on, or `len(data)`."""
    size: i64 = len(data)
    stop = min(start + 2 * _LONG, size - 7)
    i = start
    while i < stop:
        flags = lanes_equal(read_u64_le(data, i), u64(byte))
        if flags:
            return i + first_lane(flags)
        i += 8
    return _find_far(data, byte, i)


def _find_far(data: bytes, byte: i64, i: i64) -> i64:
    size: i64 = len(data)
    if size - i > _FAR:
        found: i64 = data.find(byte, i)
        return found if found >= 0 else size
    while i < size:
        flags = lanes_equal(word_at(data, i), u64(byte))
        if flags:
            return min(i + first_lane(flags), size)
        i += 8
    return size


def find_either(data: bytes, one: i64, other: i64, start: i64, end: i64) -> i64:
    """The position of the first of two bytes in a span, or `end`."""
    while start < end:
        word = word_at(data, start)
        flags = lanes_equal(word, u64(one)) | lanes_equal(word, u64(other))
        if flags:
            return min(start + first_lane(flags), end)
        start += 8
    return end


@final
class Lookout:
    """Tells whether spans have either of two rare bytes. A search of a chunk answers for many."""

    def __init__(self, one: i64, other: i64) -> None:
        self._one: Final = one
        self._other: Final = other
        # Where each of the two comes next in this chunk, from `_start` on.
        self._data = b""
        self._start: i64 = 0
        self._one_at: i64 = 0
        self._other_at: i64 = 0

    def restart(self) -> None:
        self._data = b""
        self._start = self._one_at = self._other_at = 0

    def sees(self, data: bytes, start: i64, end: i64) -> bool:
        if data is not self._data or start < self._start:
            if len(data) <= _LONG:  # Such as a reference's text, after which the chunk goes on.
                return find_either(data, self._one, self._other, start, end) < end
            self._data = data
            # `in` is the quickest search there is, but does not say where.
            self._one_at = i64(-1) if self._one in data else i64(len(data))
            self._other_at = i64(-1) if self._other in data else i64(len(data))
        self._start = start
        if self._one_at < start:
            self._one_at = find(data, self._one, start)
        if self._other_at < start:
            self._other_at = find(data, self._other, start)
        return self._one_at < end or self._other_at < end


def find_before(data: bytes, byte: i64, start: i64, end: i64) -> i64:
    """The position of the first `byte` in a span, or `end`."""
    while start < end and data[start] != byte:
        start += 1
    return start


def has_word(data: bytes, word: bytes, start: i64, end: i64) -> bool:
    """Whether `word` is in a span. Several times faster than `in`, if its first byte is rare."""
    size: i64 = len(word)
    i = find(data, word[0], start)
    while i + size <= min(end, i64(len(data))):
        if data[i + size - 1] == word[size - 1] and has_at(data, i, word):
            return True
        i = find(data, word[0], i + 1)
    return False


def write_byte(out: BytesWriter, byte: i64) -> None:
    out.append(u8(byte))


def copy(out: BytesWriter, data: bytes, start: i64, end: i64) -> None:
    """Append a span to `out`."""
    if end - start <= 4:
        for i in range(start, end):
            out.append(data[i])
        return
    if end - start > _LONG or end + 8 > len(data):
        _copy_slice(out, data, start, end)
        return
    size = len(out) + end - start
    while start < end:
        write_u64_le(out, read_u64_le(data, start))
        start += 8
    out.truncate(size)


def _copy_slice(out: BytesWriter, data: bytes, start: i64, end: i64) -> None:
    out.write(data if end - start == len(data) else data[start:end])


def is_space(byte: i64) -> bool:
    """Whether HTML counts this byte as whitespace."""
    return byte <= 32 and (byte == 32 or byte == 10 or byte == 9 or byte == 13 or byte == 12)


def is_letter(byte: i64) -> bool:
    return ord("a") <= byte | 32 <= ord("z")


def is_digit(byte: i64) -> bool:
    return ord("0") <= byte <= ord("9")


def is_alphanumeric(byte: i64) -> bool:
    return is_letter(byte) or is_digit(byte)


def is_continuation(byte: i64) -> bool:
    """Whether this byte is inside a UTF-8 character, rather than its first."""
    return byte & 0xC0 == 0x80


def word_end(data: bytes, i: i64, end: i64) -> i64:
    """The position of the first space or ASCII control, or `end`."""
    stop = min(end, i64(len(data)) - 7)
    while i < stop:
        flags = lanes_below(read_u64_le(data, i), 33)
        if flags:
            return min(i + first_lane(flags), end)
        i += 8
    while i < end and data[i] > 32:
        i += 1
    return min(i, end)


def skip_controls(data: bytes, i: i64, end: i64) -> i64:
    """The position of the first byte that is neither a space nor an ASCII control, or `end`."""
    stop = min(end, i64(len(data)) - 7)
    while i < stop:
        word = read_u64_le(data, i)
        flags = ((word & ONES * 0x7F) + ONES * 0x5F | word) & HIGH_BITS
        if flags:
            return min(i + first_lane(flags), end)
        i += 8
    while i < end and data[i] <= 32:
        i += 1
    return min(i, end)


def skip_spaces(data: bytes, start: i64, end: i64) -> i64:
    while start < end and is_space(data[start]):
        start += 1
    return start


def character_end(data: bytes, position: i64, end: i64) -> i64:
    """The first boundary between UTF-8 characters at or after `position`."""
    while position < end and is_continuation(data[position]):
        position += 1
    return position


def has_at(data: bytes, start: i64, text: bytes) -> bool:
    """Whether `text`, which is not empty, stands at `start`. There must be room for it."""
    size: i64 = len(text)
    if size < 8:
        return first_bytes(word_at(data, start), size) == word_at(text, 0)
    for i in range(i64(0), size - 8, 8):
        if read_u64_le(data, start + i) != read_u64_le(text, i):
            return False
    return read_u64_le(data, start + size - 8) == read_u64_le(text, size - 8)


def starts_with(data: bytes, start: i64, end: i64, word: bytes) -> bool:
    """Whether the span begins with the lower-case `word`, in any letter case."""
    size: i64 = len(word)
    if end - start < size:
        return False
    for i in range(size):
        byte: i64 = data[start + i]
        if (byte | 32 if is_letter(byte) else byte) != word[i]:
            return False
    return True


def equals(data: bytes, start: i64, end: i64, word: bytes) -> bool:
    """Whether the span is the lower-case `word`, in any letter case."""
    return end - start == len(word) and starts_with(data, start, end, word)


def integer(data: bytes, start: i64, end: i64, default: i64) -> i64:
    """The whole number that the span begins with, clamped to 12 digits so that it cannot wrap."""
    i = skip_spaces(data, start, end)
    negative = i < end and data[i] == ord("-")
    if negative or (i < end and data[i] == ord("+")):
        i += 1
    if i == end or not is_digit(data[i]):
        return default
    value: i64 = 0
    while i < end and is_digit(data[i]):
        value = min(value * 10 + data[i] - ord("0"), 999_999_999_999)
        i += 1
    return -value if negative else value
