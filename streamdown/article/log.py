"""The format of the event log, which the side buffer writes and the ranker and the replay read.

Text is stored as it is, so the pieces of a run join up by themselves. Every other event opens with
`MARK`, a byte that UTF-8 never holds, and then its kind:

    end      MARK, END, the tag's number, 0
    retire   MARK, RETIRE, 0, the depth in five bytes
    start    MARK, START or HIDDEN, the tag's number, the size of the source in five bytes;
             then, if that size is not 0, the name spans in eight bytes and the source

The source is the tag from its name to its `>`. The name spans locate the class and the id in
it, so that the ranker need not read attributes again.
"""

from typing import Final

from librt.strings import BytesWriter, read_i64_le, write_i64_le, write_u32_le
from mypy_extensions import i64, u32

from streamdown.base.spans import copy, find
from streamdown.html import attributes, tags
from streamdown.html.element import Element

MARK: Final = 0xFF
START: Final = 0
HIDDEN: Final = 1  # The start of an element that the page hides.
END: Final = 2
RETIRE: Final = 3

CLASS_SPAN: Final = 0
ID_SPAN: Final = 1
_OFFSET_BITS: Final = 13
_SPAN_BITS: Final = 21
_LONGEST_NAMES: Final = 255


def write_start(out: BytesWriter, element: Element, kind: i64) -> None:
    header = MARK | kind << 8 | element.tag << 16
    if element.start == element.end and element.tag != tags.OTHER:
        write_i64_le(out, header)
        return
    shift = len(element.name) + 1 - element.start
    spans = _span(element, attributes.CLASS, shift)
    spans |= _span(element, attributes.ID, shift) << _SPAN_BITS
    write_i64_le(out, header | (element.end + shift + 1) << 24)
    write_i64_le(out, spans)
    out.write(element.name)
    out.append(ord(" "))
    copy(out, element.data, element.start, element.end)
    out.append(ord(">"))


def _span(element: Element, attribute: i64, shift: i64) -> i64:
    start, end = element.span(attribute)
    if start == end or (start + shift) >> _OFFSET_BITS:
        return 0
    return start + shift | min(end - start, i64(_LONGEST_NAMES)) << _OFFSET_BITS


def write_end(out: BytesWriter, tag: i64) -> None:
    write_u32_le(out, u32(MARK | END << 8 | tag << 16))


def write_retire(out: BytesWriter, depth: i64) -> None:
    write_i64_le(out, MARK | RETIRE << 8 | depth << 24)


def kind_at(log: bytes, at: i64) -> i64:
    return log[at + 1]


def tag_at(log: bytes, at: i64) -> i64:
    return log[at + 2]


def number_at(log: bytes, at: i64) -> i64:
    """The size of a start's source, or the depth of a retire."""
    return read_i64_le(log, at) >> 24


def after(log: bytes, at: i64) -> i64:
    """The position after the event or the text at `at`."""
    if log[at] != MARK:
        return find(log, MARK, at)
    kind = kind_at(log, at)
    if kind == END:
        return at + 4
    size = i64(0) if kind == RETIRE else number_at(log, at)
    return at + 16 + size if size else at + 8


def name_span(log: bytes, at: i64, which: i64) -> tuple[i64, i64]:
    """Where in the log the class or the id of the start at `at` is."""
    if number_at(log, at) == 0:
        return 0, 0
    span = read_i64_le(log, at + 8) >> which * _SPAN_BITS
    start = at + 16 + (span & (1 << _OFFSET_BITS) - 1)
    return start, start + (span >> _OFFSET_BITS & _LONGEST_NAMES)


def source_span(log: bytes, at: i64) -> tuple[i64, i64]:
    return at + 16, at + 16 + number_at(log, at)


def read_start(log: bytes, at: i64, element: Element) -> None:
    if number_at(log, at):
        element.read(log, at + 16)
    else:
        element.imply(tag_at(log, at))
