"""The few things that a `style` attribute can say to a converter, packed into one integer.

The lowest bits are the `flow` styles that it turns on; those that it turns off lie `OFF` bits up.
"""

from typing import Final

from mypy_extensions import i64

from streamdown.base.spans import integer, is_digit, skip_spaces, starts_with
from streamdown.flow import ops
from streamdown.html import attributes
from streamdown.html.element import Element

OFF: Final = 10
STYLE_BITS: Final = (1 << OFF) - 1
HIDDEN: Final = 1 << 20
DISPLAYED: Final = 1 << 21
BLOCK: Final = 1 << 22
KEEPS_LINES: Final = 1 << 23
WORD_MARKER: Final = 1 << 24  # The bullet or number of a list that Word has faked.
_RELATIVE: Final = 1 << 25
_LIFTED: Final = 1 << 26
UNSELECTABLE: Final = 1 << 27
ALIGNMENT: Final = 28  # Two bits from here.
WORD_LEVEL: Final = 30  # Four bits from here.
INLINE: Final = 1 << 34
BOX: Final = 1 << 35  # It stands apart from the words on both sides.
INDENTED: Final = 1 << 36  # It stands apart from the word before it.
_INLINE_BLOCK: Final = 1 << 37
_SIZED: Final = 1 << 38
_BOLD_WEIGHT: Final = 600
# In points or pixels, about the width of a space.
_GAP: Final = 4


def read_style(element: Element) -> i64:
    i, end = element.span(attributes.STYLE)
    data = element.data
    found: i64 = 0
    while i < end:
        name = i = skip_spaces(data, i, end)
        while i < end and data[i] != ord(":") and data[i] != ord(";"):
            i += 1
        value = i + 1
        while i < end and data[i] != ord(";"):
            i += 1
        if value < i:
            found = _apply(found, data, name, skip_spaces(data, value, i), i)
        i += 1
    if found & _INLINE_BLOCK and found & _SIZED:
        found |= BOX
    # Filings raise footnote marks by nudging them.
    return found | ops.SUPERSCRIPT if found & _RELATIVE and found & _LIFTED else found


def alignment(data: bytes, start: i64, end: i64) -> i64:
    if starts_with(data, start, end, b"left"):
        return ops.LEFT
    if starts_with(data, start, end, b"right"):
        return ops.RIGHT
    return ops.CENTER if starts_with(data, start, end, b"center") else 0


def _apply(found: i64, data: bytes, name: i64, value: i64, end: i64) -> i64:
    first: i64 = data[name] | 32
    if first == ord("f"):
        return _font(found, data, name, value, end)
    if first == ord("d") and _is(data, name, value, b"display"):
        return found & ~(HIDDEN | DISPLAYED | BLOCK | INLINE) | _display(data, value, end)
    if first == ord("t"):
        if _is(data, name, value, b"text-align"):
            return found & ~(3 << ALIGNMENT) | alignment(data, value, end) << ALIGNMENT
        if starts_with(data, name, value, b"text-decoration"):
            return found | ops.DELETED if b"line-through" in data[value:end].lower() else found
        if _is(data, name, value, b"top") and _is_small_lift(data, value, end):
            return found | _LIFTED
    elif first == ord("v") and _is(data, name, value, b"vertical-align"):
        if starts_with(data, value, end, b"super"):
            return found | ops.SUPERSCRIPT
        if starts_with(data, value, end, b"sub"):
            return found | ops.SUBSCRIPT
    elif first == ord("p") and _is(data, name, value, b"position"):
        return found | _RELATIVE if starts_with(data, value, end, b"relative") else found
    elif first == ord("p") and _is(data, name, value, b"padding-left"):
        return found | INDENTED if integer(data, value, end, 0) >= _GAP else found
    elif first == ord("u") and _is(data, name, value, b"user-select"):
        return found | UNSELECTABLE if starts_with(data, value, end, b"none") else found
    elif first == ord("w") and _is(data, name, value, b"width"):
        return found | _SIZED if value < end and is_digit(data[value]) else found
    elif first == ord("w") and _is(data, name, value, b"white-space"):
        return found | KEEPS_LINES if starts_with(data, value, end, b"pre") else found
    elif first == ord("m") and _is(data, name, value, b"mso-list"):
        if starts_with(data, value, end, b"ignore"):
            return found | WORD_MARKER
        level: i64 = data.find(b"level", value, end)
        if level >= 0:
            return found | min(max(integer(data, level + 5, end, 1), 1), 9) << WORD_LEVEL
    return found


def _display(data: bytes, value: i64, end: i64) -> i64:
    if starts_with(data, value, end, b"none"):
        return HIDDEN
    if starts_with(data, value, end, b"block") or starts_with(data, value, end, b"flex"):
        return DISPLAYED | BLOCK
    if starts_with(data, value, end, b"table"):
        return DISPLAYED | BOX
    if starts_with(data, value, end, b"inline-"):
        return DISPLAYED | _INLINE_BLOCK
    if starts_with(data, value, end, b"inline"):
        return DISPLAYED | INLINE
    return DISPLAYED


def _font(found: i64, data: bytes, name: i64, value: i64, end: i64) -> i64:
    if _is(data, name, value, b"font-weight"):
        if starts_with(data, value, end, b"normal") or starts_with(data, value, end, b"light"):
            return _switch(found, ops.STRONG, False)
        if starts_with(data, value, end, b"bold"):
            return _switch(found, ops.STRONG, True)
        if value < end and is_digit(data[value]):
            return _switch(found, ops.STRONG, integer(data, value, end, 0) >= _BOLD_WEIGHT)
    elif _is(data, name, value, b"font-style"):
        if starts_with(data, value, end, b"normal"):
            return _switch(found, ops.EMPHASIS, False)
        if starts_with(data, value, end, b"italic") or starts_with(data, value, end, b"oblique"):
            return _switch(found, ops.EMPHASIS, True)
    elif _is(data, name, value, b"font"):
        words = data[value:end].lower().split()[:3]
        if b"bold" in words or b"700" in words:
            found = _switch(found, ops.STRONG, True)
        if b"italic" in words:
            found = _switch(found, ops.EMPHASIS, True)
    return found


def _switch(found: i64, style: i64, on: bool) -> i64:
    return found & ~(style | style << OFF) | (style if on else style << OFF)


def _is(data: bytes, name: i64, value: i64, word: bytes) -> bool:
    """Whether the property whose name is at `name` is `word`."""
    return starts_with(data, name, value, word) and (
        data[skip_spaces(data, name + len(word), value)] == ord(":")
    )


def _is_small_lift(data: bytes, value: i64, end: i64) -> bool:
    lift = data[value:end].strip().lower()
    if lift.endswith(b"em"):
        return lift.startswith((b"-.", b"-0.")) and lift.lstrip(b"-0.")[:1] in b"3456"
    return lift.endswith(b"pt") and -6 <= integer(data, value, end, 0) <= -2
