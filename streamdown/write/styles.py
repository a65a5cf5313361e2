"""The styles that are open, brought into line with those that are wanted.

A style opens or closes only when a visible character needs it to. So empty elements leave nothing,
neighbours of one style merge, and spaces stay outside. Code is always the innermost.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.base.spans import find_either, is_alphanumeric, is_letter, skip_controls
from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.flow.urls import Urls
from streamdown.write.notation import LINKED, Notation

# How styles nest when they begin together, outermost first.
_USUAL_ORDER: Final = vec[i64](
    [
        ops.KEYBOARD,
        ops.MARKED,
        ops.SUPERSCRIPT,
        ops.SUBSCRIPT,
        ops.DELETED,
        ops.EMPHASIS,
        ops.STRONG,
    ]
)
# Those, and a link.
_DEEPEST: Final = 8
# A link is compared with its title in each block that it spans, so that must take little time.
_MOST_COMPARED: Final = 1024
_DIFFERS: Final = -1


@final
class Order:
    """A set of styles, outermost first."""

    def __init__(self) -> None:
        self.styles: Final = vec[i64]([0] * _DEEPEST)
        self.count: i64 = 0

    def push(self, style: i64) -> None:
        self.styles[self.count] = style
        self.count += 1

    def pop(self) -> i64:
        self.count -= 1
        style = self.styles[self.count]
        self.styles[self.count] = 0
        return style

    def remove(self, unwanted: i64) -> None:
        count = self.count
        self.count = 0
        for i in range(count):
            style = self.styles[i]
            self.styles[i] = 0
            if not style & unwanted:
                self.push(style)


@final
class Styles:
    """Has a notation open and close styles and links."""

    def __init__(self, notation: Notation, urls: Urls) -> None:
        self._notation: Final = notation
        self._urls: Final = urls
        self.wanted: i64 = 0
        self.wanted_link: Operand | None = None
        self._wanted_order: Final = Order()
        self.open: i64 = 0
        self._open_link: Operand | None = None
        self._open_order: Final = Order()
        # Open styles that must close even if they are wanted again.
        self._ended: i64 = 0
        # The open link's title, if its address says the same, and how much of it the text has too.
        self._title = b""
        self._repeated: i64 = _DIFFERS

    def restart(self) -> None:
        self.want(0)
        self.want_link(None)
        self._title = b""

    def want(self, styles: i64) -> None:
        """Set the styles, apart from the link, of the text to come."""
        dropped = self.wanted & ~styles & ~LINKED
        if dropped & ~ops.CODE:
            self._wanted_order.remove(dropped)
        added = styles & ~self.wanted & ~ops.CODE
        if added:
            for style in _USUAL_ORDER:
                if added & style:
                    self._wanted_order.push(style)
        self.wanted = styles | self.wanted & LINKED

    def want_link(self, link: Operand | None) -> None:
        if self.wanted & LINKED:
            self._unlink()
        self.wanted_link = link
        if link is not None:
            self.wanted |= LINKED
            self._wanted_order.push(LINKED)
        if link is not self._open_link:
            self.end(LINKED)

    def are_in_place(self, without: i64) -> bool:
        return self.open == self.wanted and not self._ended and not self.open & without

    def note_gap(self) -> None:
        """Whitespace without a style keeps two runs of that style apart."""
        self._ended |= self.open & ~self.wanted

    def end(self, styles: i64) -> None:
        self._ended |= styles & self.open

    def note_text(self, data: bytes, start: i64, end: i64) -> None:
        if self._repeated != _DIFFERS:
            self._repeated = _match(self._title, self._repeated, data, start, end)

    def close_unwanted(self, without: i64) -> None:
        """Close what the next character does not have, counting the styles `without` as such."""
        if self.wanted & LINKED:
            link = self.wanted_link
            if link is not None and not self._urls.resolve(link):
                self._unlink()
        keep = self.open & self.wanted & ~self._ended & ~without
        self._ended = 0
        if self.open & ops.CODE and (self.wanted & ~without != self.open or keep != self.open):
            self._close(ops.CODE)
        while self.open & ~keep:
            self._close(self._open_order.pop())

    def open_wanted(self, without: i64) -> None:
        missing = self.wanted & ~without & ~self.open
        order = self._wanted_order
        for i in range(order.count):
            if missing & order.styles[i]:
                self._open_order.push(order.styles[i])
                self._open(order.styles[i])
        if missing & ops.CODE:
            self._open(ops.CODE)

    def close_all(self) -> None:
        self._ended = 0
        if self.open & ops.CODE:
            self._close(ops.CODE)
        while self.open:
            self._close(self._open_order.pop())

    def _unlink(self) -> None:
        self.wanted &= ~LINKED
        self._wanted_order.remove(LINKED)

    def _open(self, style: i64) -> None:
        self.open |= style
        link = self.wanted_link if style == LINKED else None
        if link is None:
            self._notation.open_style(style)
            return
        self._open_link = link
        if len(link.title) and _names(link.url, link.title):
            self._title = link.title
            self._repeated = 0
        self._notation.open_link(link)

    def _close(self, style: i64) -> None:
        self.open &= ~style
        link = self._open_link if style == LINKED else None
        if link is None:
            self._notation.close_style(style)
            return
        self._open_link = None
        title = self._title
        if self._repeated > 0 and skip_controls(title, self._repeated, len(title)) == len(title):
            link = Operand(b"", link.url)
        self._repeated = _DIFFERS
        self._notation.close_link(link)


def _match(title: bytes, position: i64, data: bytes, start: i64, end: i64) -> i64:
    """Where in `title` the span ends, if it stands at `position` but for spaces and capitals."""
    size: i64 = len(title)
    for i in range(start, end):
        byte: i64 = data[i]
        if byte != ord(" "):
            while position < size and title[position] <= ord(" "):
                position += 1
            if position == size:
                return _DIFFERS
            other: i64 = title[position]
            if other != byte and not (is_letter(byte) and other | 32 == byte | 32):
                return _DIFFERS
            position += 1
    return position


def _names(url: bytes, title: bytes) -> bool:
    """Whether `title` is the address, or its last segment as a wiki or a slug would spell that."""
    if len(url) + len(title) > _MOST_COMPARED:
        return False
    end = find_either(url, ord("?"), ord("#"), 0, len(url))
    if end and url[end - 1] == ord("/"):
        end -= 1
    start = end
    while start and url[start - 1] != ord("/"):
        start -= 1
    position = _next_letter(title, 0)
    while start < end and not (url[start] == ord(".") and position == len(title)):
        byte: i64 = url[start]
        if byte == ord("%") and start + 2 < end:
            byte = _hex_digit(url[start + 1]) << 4 | _hex_digit(url[start + 2])
            start += 2
        start += 1
        if byte >= 0x80 or is_alphanumeric(byte):
            if position == len(title) or title[position] | 32 != byte | 32:
                return title == url
            position = _next_letter(title, position + 1)
    return position == len(title) or title == url


def _next_letter(text: bytes, i: i64) -> i64:
    """Digits count, and so does all that is not ASCII."""
    while i < len(text) and text[i] < 0x80 and not is_alphanumeric(text[i]):
        i += 1
    return i


def _hex_digit(byte: i64) -> i64:
    return (byte + 9 if is_letter(byte) else byte) & 0xF
