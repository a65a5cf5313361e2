"""How CSS is spelled: where a declaration ends, and its keywords and lengths."""

from mypy_extensions import i64, u64

from streamdown.base.spans import is_digit, is_space, skip_spaces, starts_with
from streamdown.base.swar import ONES, first_lane, lanes_between, lanes_equal, word_at


def declaration_end(data: bytes, i: i64, end: i64) -> tuple[i64, i64]:
    """Where a value ends, at a `!` if it has one, and where its declaration does.

    A semicolon ends nothing in a string, a comment or brackets, or after a backslash.
    """
    depth: i64 = 0
    bang = end
    while i < end:
        flags = _punctuation(word_at(data, i))
        if not flags:
            i += 8
            continue
        i += first_lane(flags)
        if i >= end:
            break
        byte: i64 = data[i]
        if byte == ord(";") and depth == 0:
            return min(bang, i), i
        if byte == ord('"') or byte == ord("'"):
            i += 1
            while i < end and data[i] != byte:
                i += 2 if data[i] == ord("\\") else 1
        elif byte == ord("/"):
            i = max(_comment_end(data, i, end) - 1, i)
        elif byte == ord("\\"):
            i += 1
        elif byte == ord("(") or byte == ord("[") or byte == ord("{"):
            depth += 1
        elif byte == ord(")") or byte == ord("]") or byte == ord("}"):
            depth = max(depth - 1, 0)
        elif byte == ord("!") and depth == 0:
            bang = i
        i += 1
    return bang, end


def _punctuation(word: u64) -> u64:
    """Flag `;` and `/`, the bytes from `!` to `)`, and `[\\]{|}`, which differ in pairs by 0x20."""
    brackets = lanes_between(word | ONES * 0x20, ord("{"), ord("}"))
    marks = lanes_between(word, ord("!"), ord(")"))
    return lanes_equal(word, ord(";")) | lanes_equal(word, ord("/")) | marks | brackets


def _comment_end(data: bytes, i: i64, end: i64) -> i64:
    """The position after the comment at `i`, or `i` if there is none."""
    if i + 1 >= end or data[i] != ord("/") or data[i + 1] != ord("*"):
        return i
    close: i64 = data.find(b"*/", i + 2, end)
    return end if close < 0 else close + 2


def skip_comments(data: bytes, i: i64, end: i64) -> i64:
    """Skip spaces and comments."""
    while i < end and data[i] <= ord("/"):
        after = i + 1 if is_space(data[i]) else _comment_end(data, i, end)
        if after == i:
            break
        i = after
    return i


def says_important(data: bytes, bang: i64, end: i64) -> bool:
    return starts_with(data, skip_comments(data, bang + 1, end), end, b"important")


def is_keyword(data: bytes, value: i64, end: i64, word: bytes) -> bool:
    """Whether a value is this one keyword."""
    return (
        starts_with(data, value, end, word) and skip_comments(data, value + len(word), end) == end
    )


def left_side(data: bytes, i: i64, end: i64) -> i64:
    """Where the left one is, among up to four lengths that go round a box from its top."""
    left = i
    for side in range(i64(4)):
        if i < end and side != 2:
            left = i
        while i < end and not is_space(data[i]):
            i += 1
        i = skip_spaces(data, i, end)
    return left


def length_at(data: bytes, i: i64, end: i64) -> tuple[i64, i64]:
    """A length's number in hundredths, and where its unit is."""
    is_negative = data[i] == ord("-")
    i += 1 if is_negative else 0
    number: i64 = 0
    while i < end and is_digit(data[i]):
        number = min(10 * number + 100 * (i64(data[i]) - ord("0")), 10**8)
        i += 1
    if i < end and data[i] == ord("."):
        worth: i64 = 10
        i += 1
        while i < end and is_digit(data[i]):
            number += worth * (i64(data[i]) - ord("0"))
            worth //= 10
            i += 1
    return -number if is_negative else number, i


def in_points(data: bytes, value: i64, end: i64) -> i64:
    """A length in points, with an em taken as 12 and a line as 500."""
    number, unit = length_at(data, value, end)
    if number == 0 or starts_with(data, unit, end, b"pt"):
        return number // 100
    if starts_with(data, unit, end, b"em") or starts_with(data, unit, end, b"rem"):
        return number * 12 // 100
    if starts_with(data, unit, end, b"in"):
        return number * 72 // 100
    if starts_with(data, unit, end, b"cm"):
        return number * 28 // 100
    return number // 20 if starts_with(data, unit, end, b"%") else number * 3 // 400
