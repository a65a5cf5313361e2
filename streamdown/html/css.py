"""The few things that CSS declarations can say to a converter, packed into one integer: a *style*.

Test its flags with `&`, and read its fields through the functions below. From the lowest bits up it
holds the flow's styles that it turns on, those that it turns off, the flags and the fields.
"""

from typing import Final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import equals, integer, is_digit, is_space, skip_spaces, starts_with
from streamdown.base.swar import first_lane, lanes_equal, word_at
from streamdown.flow import ops
from streamdown.html import attributes, quirks
from streamdown.html.css_syntax import (
    declaration_end,
    in_points,
    is_keyword,
    left_side,
    length_at,
    says_important,
    skip_comments,
)
from streamdown.html.element import Element
from streamdown.html.memo import MISSING, Memo

_OFF_SHIFT: Final = 10  # The flow's styles take this many bits.
_FLOW_STYLES: Final = (1 << _OFF_SHIFT) - 1

HIDDEN: Final = 1 << 20
DISPLAYED: Final = 1 << 21  # It has a `display` that overrides the `hidden` attribute.
BLOCK: Final = 1 << 22
INLINE: Final = 1 << 23
BOX: Final = 1 << 24  # It stands apart from the words on both sides.
PADDED: Final = 1 << 25  # It stands apart from the word before it.
FLEX: Final = 1 << 26  # Its children stand apart, as those of a flex or grid box do.
COLUMN: Final = 1 << 27  # If it is `FLEX`, they stand one above another.
POSITIONED: Final = 1 << 28  # Floated or placed by hand.
KEEPS_LINES: Final = 1 << 29
CODE_BLOCK: Final = 1 << 30  # A block of code whose children are its lines.
UNSELECTABLE: Final = 1 << 31
CLIPPED: Final = 1 << 32  # Only a screen reader gets it.
COLLAPSED: Final = 1 << 33  # It has no height or no opacity, perhaps only until a click.
LIST_MARKER: Final = 1 << 34  # The bullet or number of a list that is made of paragraphs.
RULE_ABOVE: Final = 1 << 35  # Its border parts a mail from the one that it answers.
PAGE_BEFORE: Final = 1 << 36
PAGE_AFTER: Final = 1 << 37
HANGS: Final = 1 << 38  # It floats to the left of the next block, and has room for a label at most.
THIN: Final = 1 << 39  # It is at most a pixel wide.
_DISPLAYS: Final = HIDDEN | DISPLAYED | BLOCK | INLINE | BOX | FLEX

# Where each field begins. It ends where the next one does.
_ALIGNMENT: Final = 40
_ITEM_LEVEL: Final = 42
_FONT: Final = 46
_NUMBERING: Final = 49
_INDENT: Final = 52
_END: Final = 62
_WIDEST_INDENT: Final = 511  # The most that its field holds, beside a sign.

# What matters only to an image, a cell, a list or a block in a cell, which look for themselves.
QUIET: Final = (
    POSITIONED | THIN | (1 << _ITEM_LEVEL) - (1 << _ALIGNMENT) | (1 << _END) - (1 << _NUMBERING)
)
# What a class rule may give: the look of text, and nothing that could hide or move it.
TEXT_LOOK: Final = (1 << 2 * _OFF_SHIFT) - 1 | (1 << _NUMBERING) - (1 << _FONT)

# How a list counts, if not in digits.
LOWER_LETTERS: Final = 1
UPPER_LETTERS: Final = 2
LOWER_ROMAN: Final = 3
UPPER_ROMAN: Final = 4
DIGITS: Final = 5  # Said outright, which overrides a `type`.

# The properties that are read.
_DISPLAY: Final = 1
_FONT_WEIGHT: Final = 2
_FONT_STYLE: Final = 3
_FONT_SHORTHAND: Final = 4
_FONT_FAMILY: Final = 5
_FONT_SIZE: Final = 6
_TEXT_ALIGN: Final = 7
_DECORATION: Final = 8
_VERTICAL_ALIGN: Final = 9
_PADDING: Final = 10
_PADDING_LEFT: Final = 11
_MARGIN_LEFT: Final = 12
_TEXT_INDENT: Final = 13
_WIDTH: Final = 14
_WHITE_SPACE: Final = 15
_POSITION: Final = 16
_TOP: Final = 17
_LEFT: Final = 18
_FLOAT: Final = 19
_CLIP: Final = 20
_MAX_HEIGHT: Final = 21
_OPACITY: Final = 22
_FLEX_DIRECTION: Final = 23
_USER_SELECT: Final = 24
_LIST_STYLE: Final = 25
_BORDER_TOP: Final = 26
_BREAK_BEFORE: Final = 27
_BREAK_AFTER: Final = 28
_FAKE_LIST: Final = 29
_MAIL_HIDE: Final = 30
_CODE_BLOCK: Final = 31
_PROPERTIES: Final = {
    _DISPLAY: "display",
    _FONT_WEIGHT: "font-weight",
    _FONT_STYLE: "font-style",
    _FONT_SHORTHAND: "font",
    _FONT_FAMILY: "font-family",
    _FONT_SIZE: "font-size",
    _TEXT_ALIGN: "text-align",
    _DECORATION: "text-decoration text-decoration-line",
    _VERTICAL_ALIGN: "vertical-align",
    _PADDING: "padding",
    _PADDING_LEFT: "padding-left",
    _MARGIN_LEFT: "margin-left",
    _TEXT_INDENT: "text-indent",
    _WIDTH: "width",
    _WHITE_SPACE: "white-space",
    _POSITION: "position",
    _TOP: "top",
    _LEFT: "left",
    _FLOAT: "float",
    _CLIP: "clip clip-path",
    _MAX_HEIGHT: "max-height",
    _OPACITY: "opacity",
    _FLEX_DIRECTION: "flex-direction flex-flow",
    _USER_SELECT: "user-select",
    _LIST_STYLE: "list-style list-style-type",
    _BORDER_TOP: "border-top border-style",
    _BREAK_BEFORE: "break-before page-break-before",
    _BREAK_AFTER: "break-after page-break-after",
    _FAKE_LIST: quirks.FAKE_LIST_PROPERTY,
    _MAIL_HIDE: quirks.MAIL_HIDE_PROPERTY,
    _CODE_BLOCK: quirks.CODE_BLOCK_PROPERTIES,
}
_NAMES: Final = [b""] + [name for names in _PROPERTIES.values() for name in names.encode().split()]
_NUMBERS: Final = bytes([0] + [key for key, names in _PROPERTIES.items() for _ in names.split()])

# Clues, which mean something only together with others. They borrow the bits of the indent, which
# is worked out last.
_RELATIVE: Final = 1 << _INDENT
_LIFTED: Final = _RELATIVE << 1
_INLINE_BLOCK: Final = _RELATIVE << 2
_SIZED: Final = _RELATIVE << 3
_FAR_LEFT: Final = _RELATIVE << 4
_FOR_MAIL: Final = _RELATIVE << 5  # Hidden from a mail program, or set too small to read.
_TOP_BORDER: Final = _RELATIVE << 6
_REPLY_PADDING: Final = _RELATIVE << 7
_PREFORMATTED: Final = _RELATIVE << 8
_FLOATS_LEFT: Final = _RELATIVE << 9

_BOLD_WEIGHT: Final = 600  # Browsers take the bold face from here up.
_WIDEST_LABEL: Final = 72  # In points. Labels hang by up to an inch.
_GAP: Final = 3  # In points, about the width of a space.
_OFF_SCREEN: Final = -700  # In points. The custom is -999px or further.
_LONGEST_FONT: Final = 100  # Bounds the words made of a `font`, whose weight and style come first.
_NO_AREA: Final = rb"(?i)rect\(\s*[01](?:px)?[ ,]+[01](?:px)?[ ,]|inset\(\s*(?:50|100)%"
_NUMBERINGS: Final = {
    b"lower-alpha": LOWER_LETTERS,
    b"lower-latin": LOWER_LETTERS,
    b"upper-alpha": UPPER_LETTERS,
    b"upper-latin": UPPER_LETTERS,
    b"lower-roman": LOWER_ROMAN,
    b"upper-roman": UPPER_ROMAN,
    b"decimal": DIGITS,
}
_NUMBERING_WORD: Final = rb"(?i)(?:lower|upper)-[a-z]{5}|decimal"
_FLEX_DISPLAYS: Final = (b"flex", b"grid", b"-webkit-flex", b"-ms-flexbox", b"-ms-grid")
_SYMBOL_FONTS: Final = list(quirks.SYMBOL_FONTS)


def turned_on(style: i64) -> i64:
    """The flow's styles that it turns on."""
    return style & _FLOW_STYLES


def turned_off(style: i64) -> i64:
    return style >> _OFF_SHIFT & _FLOW_STYLES


def alignment(style: i64) -> i64:
    return _field(style, _ALIGNMENT, _ITEM_LEVEL)


def item_level(style: i64) -> i64:
    """For a paragraph that stands for a list's item, how many lists it is in."""
    return _field(style, _ITEM_LEVEL, _FONT)


def symbol_font(style: i64) -> i64:
    """The place of its font in `quirks.SYMBOL_FONTS`, counted from 1, or 0."""
    return _field(style, _FONT, _NUMBERING)


def numbering(style: i64) -> i64:
    return _field(style, _NUMBERING, _INDENT)


def indent(style: i64) -> i64:
    """How many points its first line is set in by, which may be fewer than none."""
    points = _field(style, _INDENT, _END)
    # The field is in two's complement.
    return points if points <= _WIDEST_INDENT else points - 2 * (_WIDEST_INDENT + 1)


def cascaded(weaker: i64, stronger: i64) -> i64:
    """Both styles. Where they disagree on the look of text, the stronger decides."""
    decided = turned_on(stronger) | turned_off(stronger)
    if symbol_font(stronger):
        weaker = _with_field(weaker, _FONT, _NUMBERING, 0)
    return weaker & ~(decided | decided << _OFF_SHIFT) | stronger


def _field(style: i64, start: i64, end: i64) -> i64:
    return style >> start & (1 << end - start) - 1


def _with_field(style: i64, start: i64, end: i64, value: i64) -> i64:
    mask = (1 << end) - (1 << start)
    return style & ~mask | value << start & mask


def read_style(element: Element, memo: Memo) -> i64:
    """The style in an element's `style` attribute."""
    start, end = element.span(attributes.STYLE)
    style = memo.get(element.data, start, end)
    if style == MISSING:
        style = read_declarations(element.get(attributes.STYLE))
        memo.put(element.data, start, end, style)
    return style


def read_face(font: Element) -> i64:
    """The style in the `face` of a `font` element."""
    start, end = font.span(attributes.FACE)
    return _font_named(font.data, start, end)


def alignment_named(data: bytes, start: i64, end: i64) -> i64:
    if starts_with(data, start, end, b"left"):
        return ops.LEFT
    if starts_with(data, start, end, b"right"):
        return ops.RIGHT
    return ops.CENTER if starts_with(data, start, end, b"center") else 0


def _font_named(data: bytes, start: i64, end: i64) -> i64:
    """The style of a list of fonts, of which only the first counts."""
    if start < end and (data[start] == ord('"') or data[start] == ord("'")):
        start += 1
    if start < end and (data[start] | 32 == ord("s") or data[start] | 32 == ord("w")):
        for place in range(i64(len(_SYMBOL_FONTS))):
            name = _SYMBOL_FONTS[place]
            if starts_with(data, start, end, name):
                after = skip_spaces(data, start + len(name), end)
                if after == end or data[after] in b"\"',":
                    return place + 1 << _FONT
    return 0


# Finding declarations


def _slot(data: bytes, start: i64, end: i64) -> i64:
    """A perfect hash of `_NAMES`: the low five bits of the second byte, the last and the size."""
    second: i64 = data[start + 1]
    last: i64 = data[end - 1]
    return (second & 31) << 10 | (last & 31) << 5 | (end - start) & 31


def _places_by_slot() -> bytes:
    table = bytearray(2**15)
    for place in range(1, len(_NAMES)):
        slot = _slot(_NAMES[place], 0, len(_NAMES[place]))
        assert not table[slot], _NAMES[place]
        table[slot] = place
    return bytes(table)


_PLACES: Final = _places_by_slot()


def read_declarations(data: bytes) -> i64:
    i: i64 = 0
    end: i64 = len(data)
    style: i64 = 0
    important: i64 = 0  # A bit for each property that has been declared so.
    padding: i64 = 0
    margin: i64 = 0
    first_line: i64 = 0
    width: i64 = 0
    family: i64 = 0
    family_end: i64 = 0
    while i < end:
        name = skip_comments(data, i, end)
        stop, i = declaration_end(data, name, end)
        number, value = _property_at(data, name, stop)
        is_important = number != 0 and stop < i and says_important(data, stop, i)
        i += 1
        if not number or (important >> number & 1 and not is_important):
            continue
        if is_important:
            important |= 1 << number
        value = skip_comments(data, value, stop)
        if value == stop:
            continue
        if number == _PADDING:
            padding = in_points(data, left_side(data, value, stop), stop)
        elif number == _PADDING_LEFT:
            padding = in_points(data, value, stop)
        elif number == _MARGIN_LEFT:
            margin = in_points(data, value, stop)
        elif number == _TEXT_INDENT:
            first_line = in_points(data, value, stop)
        elif number == _WIDTH:
            width = in_points(data, value, stop)
        elif number == _FONT_FAMILY:
            family = value
            family_end = stop
        style = _apply(style, number, data, value, stop)
    if style & _PREFORMATTED and b"monospace" in data[family:family_end]:
        style |= CODE_BLOCK
    if style & _FLOATS_LEFT and 0 < width <= _WIDEST_LABEL:
        style |= HANGS
    points = min(max(padding + margin + first_line, -_WIDEST_INDENT), _WIDEST_INDENT)
    return _with_field(_concluded(style), _INDENT, _END, points)


def _property_at(data: bytes, name: i64, end: i64) -> tuple[i64, i64]:
    """The number of a declaration's property, or 0, and the position after its colon."""
    colon = name
    while colon < end:
        flags = lanes_equal(word_at(data, colon), ord(":"))
        if flags:
            colon += first_lane(flags)
            break
        colon += 8
    if colon >= end or colon == name:
        return i64(0), end
    after = colon
    while is_space(data[after - 1]):
        after -= 1
    place: i64 = _PLACES[_slot(data, name, after)]
    if place and equals(data, name, after, _NAMES[place]):
        return i64(_NUMBERS[place]), colon + 1
    return i64(0), end


# What values mean


def _apply(style: i64, number: i64, data: bytes, value: i64, end: i64) -> i64:
    """`style` with one more declaration, whose value is not empty."""
    first: i64 = data[value] | 32
    if number == _FONT_SIZE:
        is_tiny = first <= ord("1") and _is_speck(data, value, end)
        return style | _FOR_MAIL if is_tiny else style
    if number == _FONT_FAMILY:
        return _with_field(style, _FONT, _NUMBERING, 0) | _font_named(data, value, end)
    if number == _FONT_WEIGHT:
        if is_digit(data[value]):
            return _switch(style, ops.STRONG, integer(data, value, end, 0) >= _BOLD_WEIGHT)
        if starts_with(data, value, end, b"normal") or starts_with(data, value, end, b"light"):
            return _switch(style, ops.STRONG, False)
        return _switch(style, ops.STRONG, True) if starts_with(data, value, end, b"bold") else style
    if number == _TEXT_ALIGN:
        return _with_field(style, _ALIGNMENT, _ITEM_LEVEL, alignment_named(data, value, end))
    if number == _VERTICAL_ALIGN:
        if starts_with(data, value, end, b"super"):
            return style | ops.SUPERSCRIPT
        return style | ops.SUBSCRIPT if starts_with(data, value, end, b"sub") else style
    if number == _PADDING:
        is_reply = first == ord("3") and data[value:end].startswith(quirks.REPLY_PADDINGS)
        return style | _REPLY_PADDING if is_reply else style
    if number == _PADDING_LEFT:
        return style | PADDED if in_points(data, value, end) >= _GAP else style
    if number == _WIDTH:
        if not is_digit(data[value]):
            return style & ~THIN
        return style | _SIZED | THIN if _is_speck(data, value, end) else style & ~THIN | _SIZED
    if number == _DISPLAY:
        return style & ~(_DISPLAYS | _INLINE_BLOCK) | _display(data, value, end)
    if number == _FONT_STYLE:
        if starts_with(data, value, end, b"normal"):
            return _switch(style, ops.EMPHASIS, False)
        if starts_with(data, value, end, b"italic") or starts_with(data, value, end, b"oblique"):
            return _switch(style, ops.EMPHASIS, True)
        return style
    if number == _FONT_SHORTHAND:
        return _font(style, data[value : min(end, value + _LONGEST_FONT)].lower())
    if number == _FAKE_LIST:
        level: i64 = data.find(b"level", value, end)
        if level < 0:
            return style | LIST_MARKER if starts_with(data, value, end, b"ignore") else style
        return _with_field(
            style, _ITEM_LEVEL, _FONT, min(max(integer(data, level + 5, end, 1), 1), 9)
        )
    if number == _LIST_STYLE:
        word = regex(_NUMBERING_WORD).search(data[value:end]) if first != ord("n") else None
        kind: i64 = 0 if word is None else _NUMBERINGS.get(word.group().lower(), 0)
        return _with_field(style, _NUMBERING, _INDENT, kind)
    return style | _flags(number, first, data, value, end)


def _flags(number: i64, first: i64, data: bytes, value: i64, end: i64) -> i64:
    """What a declaration adds. `first` is the first letter of its value, in lower case."""
    if number == _BORDER_TOP:
        return 0 if first == ord("n") or first == ord("0") else _TOP_BORDER
    if number == _DECORATION:
        return (
            ops.DELETED if first != ord("n") and b"line-through" in data[value:end].lower() else 0
        )
    if number == _WHITE_SPACE and starts_with(data, value, end, b"pre"):
        return KEEPS_LINES | _PREFORMATTED if is_keyword(data, value, end, b"pre") else KEEPS_LINES
    if number == _POSITION:
        return _RELATIVE if first == ord("r") else POSITIONED if first == ord("a") else 0
    if number == _FLOAT:
        if first == ord("l"):
            return POSITIONED | _FLOATS_LEFT
        return 0 if first == ord("n") else POSITIONED
    if number == _TOP:
        return _LIFTED if data[value] == ord("-") and _is_small_lift(data, value, end) else 0
    if number == _LEFT:
        return _FAR_LEFT if in_points(data, value, end) <= _OFF_SCREEN else 0
    if number == _CLIP:
        return 0 if regex(_NO_AREA).match(data[value:end]) is None else CLIPPED
    if number == _MAX_HEIGHT or number == _OPACITY:
        is_zero = first == ord("0") and not starts_with(data, value, end, b"0.")
        return COLLAPSED if is_zero else 0
    if number == _FLEX_DIRECTION:
        return COLUMN if first == ord("c") else 0
    if number == _USER_SELECT:
        return UNSELECTABLE if first == ord("n") else 0
    if number == _BREAK_BEFORE or number == _BREAK_AFTER:
        if starts_with(data, value, end, b"always") or starts_with(data, value, end, b"page"):
            return PAGE_BEFORE if number == _BREAK_BEFORE else PAGE_AFTER
    elif number == _MAIL_HIDE:
        return _FOR_MAIL if starts_with(data, value, end, b"all") else 0
    elif number == _CODE_BLOCK:
        return CODE_BLOCK if starts_with(data, value, end, b"true") else 0
    return 0


def _concluded(style: i64) -> i64:
    """`style` with what its clues add up to."""
    if style & _INLINE_BLOCK and style & _SIZED:
        style |= BOX
    if style & _RELATIVE and style & _LIFTED:
        style |= ops.SUPERSCRIPT  # Filings raise footnote marks by nudging them.
    if style & POSITIONED and style & _FAR_LEFT:
        style |= CLIPPED
    if style & _TOP_BORDER and style & _REPLY_PADDING:
        style |= RULE_ABOVE
    if style & COLLAPSED and style & _FOR_MAIL:
        style = style & ~DISPLAYED | HIDDEN  # No script will ever open it.
    return style


def _display(data: bytes, value: i64, end: i64) -> i64:
    if is_keyword(data, value, end, b"none"):
        return HIDDEN
    if starts_with(data, value, end, b"block"):
        return DISPLAYED | BLOCK
    if _is_flex(data, value, end):
        return DISPLAYED | BLOCK | FLEX
    if starts_with(data, value, end, b"table"):
        return DISPLAYED | BOX
    if starts_with(data, value, end, b"inline-"):
        flags: i64 = FLEX if _is_flex(data, value + len(b"inline-"), end) else 0
        return DISPLAYED | _INLINE_BLOCK | flags
    return DISPLAYED | INLINE if starts_with(data, value, end, b"inline") else DISPLAYED


def _is_flex(data: bytes, value: i64, end: i64) -> bool:
    return any(starts_with(data, value, end, name) for name in _FLEX_DISPLAYS)


def _font(style: i64, value: bytes) -> i64:
    words = value.split()
    if b"bold" in words[:3] or b"700" in words[:3]:
        style = _switch(style, ops.STRONG, True)
    if b"italic" in words[:3]:
        style = _switch(style, ops.EMPHASIS, True)
    # A font of one word is the last, and follows the size.
    if len(words) > 1 and is_digit(words[-2][0]):
        style = cascaded(style, _font_named(words[-1], 0, len(words[-1])))
    return style


def _switch(style: i64, flow_style: i64, on: bool) -> i64:
    off = flow_style << _OFF_SHIFT
    return style & ~(flow_style | off) | (flow_style if on else off)


def _is_speck(data: bytes, value: i64, end: i64) -> bool:
    number, unit = length_at(data, value, end)
    return number == 0 or (number <= 100 and starts_with(data, unit, end, b"px"))


def _is_small_lift(data: bytes, value: i64, end: i64) -> bool:
    """Whether a `top` raises text by about as much as `sup` does."""
    number, unit = length_at(data, value, end)
    if starts_with(data, unit, end, b"em"):
        return -70 < number <= -30
    return starts_with(data, unit, end, b"pt") and -700 < number <= -200
