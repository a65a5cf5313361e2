"""The inline markers that are open, brought into line with the styles that are wanted.

Markers open and close only when a visible character needs them to. So empty elements leave nothing,
neighbours of one style merge, and spaces stay outside. An order of markers is packed into one
integer, four bits each and outermost lowest; the four bits are the number of the style's bit.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.flow.urls import Urls
from streamdown.write.citations import Citations
from streamdown.write.escaping import Escaper
from streamdown.write.literals import SEAM, write_code_span
from streamdown.write.output import Output

LINKED: Final = 1 << 8
_DELIMITED: Final = ops.STRONG | ops.EMPHASIS | ops.DELETED
_CODE_NUMBER: Final = 9


@final
class Markers:
    """Writes the openers and closers of styles and links. Code is always the innermost."""

    def __init__(self, output: Output, escaper: Escaper, urls: Urls, citations: Citations) -> None:
        self._output: Final = output
        self._buffer: Final = output.buffer
        self._escaper: Final = escaper
        self._urls: Final = urls
        self._citations: Final = citations
        self.wanted: i64 = 0
        self._wanted_order: i64 = 0
        self._wanted_link: Operand | None = None
        self.open: i64 = 0
        self._open_order: i64 = 0
        self._open_link: Operand | None = None
        # Open styles that must close even if they are wanted again.
        self._ended: i64 = 0
        self._code_start: i64 = 0

    def restart(self) -> None:
        self._code_start = 0

    def want(self, styles: i64) -> None:
        """Set the styles, apart from the link, of the text to come."""
        self._reorder(styles | self.wanted & LINKED)

    def want_link(self, link: Operand | None) -> None:
        self._reorder(self.wanted & ~LINKED)
        self._wanted_link = link
        if link is not None:
            self._reorder(self.wanted | LINKED)
        if link is not self._open_link:
            self.end(LINKED)

    def are_in_place(self) -> bool:
        return self.open == self.wanted and not self._ended

    def note_gap(self) -> None:
        """Whitespace without a style keeps two runs of that style apart."""
        self._ended |= self.open & ~self.wanted

    def end(self, styles: i64) -> None:
        self._ended |= styles & self.open

    def close_unwanted(self, without: i64 = 0) -> None:
        """Close what the next character does not have, counting the styles `without` as such."""
        if self.wanted & LINKED:
            link = self._wanted_link
            if link is not None and not self._urls.resolve(link):
                self._reorder(self.wanted & ~LINKED)
        keep = self.open & self.wanted & ~self._ended & ~without
        self._ended = 0
        if self.open & ops.CODE and (self.wanted & ~without != self.open or keep != self.open):
            self.close_code()
        while self.open & ~keep:
            self._close_innermost()

    def open_wanted(self, without: i64 = 0) -> None:
        missing = self.wanted & ~without & ~self.open
        order = self._wanted_order
        while order and missing:
            if missing >> (order & 15) & 1:
                self._open(order & 15)
            order >>= 4
        if missing & ops.CODE:
            self.open_code()

    def close_all(self) -> None:
        self._ended = 0
        if self.open & ops.CODE:
            self.close_code()
        while self.open:
            self._close_innermost()

    def open_code(self) -> None:
        self._code_start = self._output.hold()
        self._buffer.append(ord("`"))
        self.open |= ops.CODE

    def split_code(self) -> None:
        """Go on in a second code span, with nothing visible between the two."""
        self.close_code()
        self._escaper.settle(False)
        self._buffer.write(SEAM)
        self.open_code()

    def close_code(self) -> None:
        self.open &= ~ops.CODE
        buffer = self._buffer
        start = self._output.held + self._code_start
        for i in range(start + 1, len(buffer)):
            if buffer[i] == ord("`") or (buffer[i] == ord(":") and buffer[i - 1] == ord("]")):
                write_code_span(buffer, self._output.cut_from(start)[1:], self.open & LINKED != 0)
                return
        buffer.append(ord("`"))

    def _reorder(self, styles: i64) -> None:
        """Keep the order of the styles that stay, and put new ones inside them."""
        order: i64 = 0
        shift: i64 = 0
        old = self._wanted_order
        while old:
            if styles >> (old & 15) & 1:
                order |= (old & 15) << shift
                shift += 4
            old >>= 4
        added = styles & ~self.wanted & ~ops.CODE
        number: i64 = _CODE_NUMBER
        while added:
            number -= 1
            if added >> number & 1:
                added &= ~(1 << number)
                order |= number << shift
                shift += 4
        self._wanted_order = order
        self.wanted = styles

    def _open(self, number: i64) -> None:
        style = 1 << number
        self.open |= style
        # Here the innermost is lowest, since it is the first to close.
        self._open_order = self._open_order << 4 | number
        if style == LINKED:
            self._open_link = self._wanted_link
            self._buffer.append(ord("["))
        elif style & _DELIMITED:
            self._escaper.delimit(style, True)
        else:
            self._buffer.write(b"<" + _tag_name(style) + b">")

    def _close_innermost(self) -> None:
        style = 1 << (self._open_order & 15)
        self._open_order >>= 4
        self.open &= ~style
        link = self._open_link
        if style == LINKED and link is not None:
            self._open_link = None
            self._citations.end_link(self._buffer, link, self._output.in_cell, True)
            self._output.check_size()
        elif style & _DELIMITED:
            self._escaper.delimit(style, False)
        else:
            self._buffer.write(b"</" + _tag_name(style) + b">")


def _tag_name(style: i64) -> bytes:
    if style == ops.SUBSCRIPT:
        return b"sub"
    if style == ops.SUPERSCRIPT:
        return b"sup"
    return b"mark" if style == ops.MARKED else b"kbd"
