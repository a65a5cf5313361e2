"""The kinds of character that reading and writing both care about."""

from typing import Final

from mypy_extensions import i64

from streamdown.base.spans import character_end, is_space, skip_controls

NO_BREAK_SPACE: Final = b"\xc2\xa0"


def is_punctuation(byte: i64) -> bool:
    """Whether this is ASCII punctuation, which a backslash can escape."""
    return 33 <= byte <= 47 or 58 <= byte <= 64 or 91 <= byte <= 96 or 123 <= byte <= 126


def wide_space(data: bytes, i: i64) -> i64:
    """The length of the no-break, typographic or ideographic space at `i`, or 0."""
    lead: i64 = data[i]
    if lead == 0xC2:
        return 2 if data[i + 1] == 0xA0 else 0
    if not 0xE1 <= lead <= 0xE3:
        return 0
    code = _three_bytes(data, i)
    is_wide = 0x2000 <= code <= 0x200A or code == 0x202F or code == 0x205F
    return 3 if is_wide or code == 0x1680 or code == 0x3000 else 0


def zero_width(data: bytes, i: i64) -> i64:
    """The length of the zero-width character at `i`, or 0."""
    if data[i] != 0xE2 and data[i] != 0xEF:
        return 0
    code = _three_bytes(data, i)
    return 3 if 0x200B <= code <= 0x200D or code == 0x2060 or code == 0xFEFF else 0


def ends_in_zero_width(data: bytes) -> bool:
    return len(data) >= 3 and zero_width(data, len(data) - 3) > 0


def skip_blank(data: bytes, i: i64, end: i64) -> i64:
    """The position of the first character that leaves ink, or `end`."""
    while i < end:
        byte: i64 = data[i]
        if byte <= 32:
            i = skip_controls(data, i, end)
        elif byte >= 0xC2 and wide_space(data, i) + zero_width(data, i):
            i = character_end(data, i + 1, end)
        else:
            break
    return i


def trimmed(data: bytes) -> bytes:
    """`data` without blanks at its ends, and with each run of them inside as one space."""
    start = skip_blank(data, 0, len(data))
    end: i64 = len(data)
    while end > start and is_space(data[end - 1]):
        end -= 1
    for i in range(start, end):
        byte: i64 = data[i]
        if byte < ord(" ") or byte >= 0x80 or (byte == ord(" ") and data[i + 1] == ord(" ")):
            return " ".join(data[start:].decode().replace("\u200b", "").split()).encode()
    return data[start:end]


def _three_bytes(data: bytes, i: i64) -> i64:
    lead: i64 = data[i]
    second: i64 = data[i + 1]
    third: i64 = data[i + 2]
    return (lead & 0x0F) << 12 | (second & 0x3F) << 6 | third & 0x3F
