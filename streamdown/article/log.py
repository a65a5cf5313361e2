"""The format of the event log, which the side buffer writes and the segmenter and the replay read.

Text is stored as it is, so the pieces of a run join up by themselves. Every other event opens with
`MARK`, a byte that UTF-8 never holds, and then its kind:

    end      MARK, END, the tag's number, 0
    retire   MARK, RETIRE, 0, 0, the depth in four bytes
    start    MARK, a kind of start, the tag's number, flags, the size of the source in four bytes;
             then, if that size is not 0, the spans in eight bytes and the source;
             then, if it is `_JUDGED`, the element's hints, style and sight in eight bytes each

The source is the tag from its name to its `>`. The spans locate in it the class, the id, and the
address or else the style. So the ranker never reads attributes again, and the replay seldom does.
"""

from typing import Final

from librt.strings import BytesWriter, read_i64_le, read_u32_le, write_i64_le, write_u32_le
from mypy_extensions import i64, u32

from streamdown.base.spans import copy, find, starts_with
from streamdown.html import attributes, tags
from streamdown.html.element import Element

MARK: Final = 0xFF
END: Final = 0
RETIRE: Final = 1
# The kinds of start. Only in the first is the text that follows there to be ranked.
SHOWN: Final = 2
HIDDEN: Final = 3  # The reader may still find a footnote in it.
UNSEEN: Final = 4  # It tells the reader something, as the label of an icon does.
FORMULA: Final = 5  # Its content says one thing in several forms.
SETTING: Final = 6  # It changes how the rest is read, as `base` does, so it is always replayed.
PICTURE: Final = 7  # An image or a player, whose content is only for browsers that lack it.

_JUDGED: Final = 1 << 24
_LOCAL_LINK: Final = 1 << 25
_HAS_HREF: Final = 1 << 26
_ALL_SPANNED: Final = 1 << 27  # The spans give every attribute, and all of its value.
_SIZE_SHIFT: Final = 32
_JUDGEMENT_SIZE: Final = 24

CLASS_SPAN: Final = 0
ID_SPAN: Final = 1
_HREF_OR_STYLE_SPAN: Final = 2
# A span is an offset in the source, and above that a length of one byte.
_OFFSET_BITS: Final = 13
_SPAN_BITS: Final = 21
_LONGEST_SPAN: Final = 255


def write_start(out: BytesWriter, element: Element, kind: i64) -> None:
    header = MARK | kind << 8 | element.tag << 16
    if element.hints | element.style | element.sight:
        header |= _JUDGED
    if element.start == element.end and element.tag != tags.OTHER:
        write_i64_le(out, header)
    else:
        _write_source(out, element, header)
    if header & _JUDGED:
        write_i64_le(out, element.hints)
        write_i64_le(out, element.style)
        write_i64_le(out, element.sight)


def _write_source(out: BytesWriter, element: Element, header: i64) -> None:
    name = element.name
    shift = len(name) + 1 - element.start
    third: i64 = attributes.STYLE
    if element.has(attributes.HREF):
        third = attributes.HREF
        start, end = element.span(third)
        is_local = start < end and element.data[start] == ord("#")
        header |= _HAS_HREF | _LOCAL_LINK if is_local else _HAS_HREF
    spans = _span(element, attributes.CLASS, shift)
    spans |= _span(element, attributes.ID, shift) << _SPAN_BITS
    spans |= _span(element, third, shift) << 2 * _SPAN_BITS
    others = element.present & ~(1 << attributes.CLASS | 1 << attributes.ID | 1 << third)
    if not others and element.end - element.start <= _LONGEST_SPAN and element.tag != tags.OTHER:
        header |= _ALL_SPANNED
    write_i64_le(out, header | (element.end + shift + 1) << _SIZE_SHIFT)
    write_i64_le(out, spans)
    out.write(name)
    out.append(ord(" "))
    copy(out, element.data, element.start, element.end)
    out.append(ord(">"))


def _span(element: Element, attribute: i64, shift: i64) -> i64:
    """0 if the attribute is absent, or too far into the tag."""
    start, end = element.span(attribute)
    if not element.has(attribute) or (start + shift) >> _OFFSET_BITS:
        return 0
    return start + shift | min(end - start, i64(_LONGEST_SPAN)) << _OFFSET_BITS


def write_end(out: BytesWriter, tag: i64) -> None:
    write_u32_le(out, u32(MARK | END << 8 | tag << 16))


def write_retire(out: BytesWriter, depth: i64) -> None:
    write_i64_le(out, MARK | RETIRE << 8 | depth << _SIZE_SHIFT)


def _opening(log: bytes, at: i64) -> i64:
    """The four bytes that every event has. Read as one, they are fetched once for all uses."""
    return i64(read_u32_le(log, at))


def kind_at(log: bytes, at: i64) -> i64:
    return _opening(log, at) >> 8 & 0xFF


def tag_at(log: bytes, at: i64) -> i64:
    return _opening(log, at) >> 16 & 0xFF


def number_at(log: bytes, at: i64) -> i64:
    """The size of a start's source, or the depth of a retire."""
    return read_i64_le(log, at) >> _SIZE_SHIFT


def is_start(log: bytes, at: i64) -> bool:
    return log[at] == MARK and kind_at(log, at) != END and kind_at(log, at) != RETIRE


def is_fixture(log: bytes, at: i64) -> bool:
    """Whether the event at `at` is played even where nothing is kept."""
    return kind_at(log, at) == SETTING or kind_at(log, at) == RETIRE or is_slot(log, at)


def is_slot(log: bytes, at: i64) -> bool:
    """A shadow root needs all of its slots, to show the children of its host that win."""
    start, end = source_span(log, at)
    return tag_at(log, at) == tags.OTHER and starts_with(log, start, end, b"slot ")


def is_local_link(log: bytes, at: i64) -> bool:
    """Whether the start at `at` links to a place in its own page."""
    return _opening(log, at) & _LOCAL_LINK != 0


def after(log: bytes, at: i64) -> i64:
    """The position after the event or the text at `at`."""
    if log[at] != MARK:
        return find(log, MARK, at)
    kind = kind_at(log, at)
    if kind == END:
        return at + 4
    if kind == RETIRE:
        return at + 8
    header = read_i64_le(log, at)
    size = header >> _SIZE_SHIFT
    end = at + 16 + size if size else at + 8
    return end + _JUDGEMENT_SIZE if header & _JUDGED else end


def after_element(log: bytes, at: i64, reach: i64) -> i64:
    """The position after the end of the element at `at`, or -1 if that is not within `reach`."""
    stop = min(at + reach, len(log))
    depth: i64 = 0
    while at < stop:
        if log[at] == MARK and kind_at(log, at) != RETIRE:
            depth += -1 if kind_at(log, at) == END else 1
        at = after(log, at)
        if depth == 0:
            return at
    return -1


def hints_at(log: bytes, at: i64) -> i64:
    """The bits of `quirks` that the start at `at` has."""
    if not _opening(log, at) & _JUDGED:
        return 0
    return read_i64_le(log, after(log, at) - _JUDGEMENT_SIZE)


def value_span(log: bytes, at: i64, which: i64) -> tuple[i64, i64]:
    """Where in the log a value of the start at `at` is."""
    if number_at(log, at) == 0:
        return 0, 0
    span = read_i64_le(log, at + 8) >> which * _SPAN_BITS
    start = at + 16 + (span & (1 << _OFFSET_BITS) - 1)
    return start, start + (span >> _OFFSET_BITS & _LONGEST_SPAN)


def source_span(log: bytes, at: i64) -> tuple[i64, i64]:
    return at + 16, at + 16 + number_at(log, at)


def read_start(log: bytes, at: i64, element: Element) -> None:
    """Make `element` what it was when it was written."""
    if _opening(log, at) & _ALL_SPANNED:
        _read_spans(log, at, element)
    elif number_at(log, at):
        element.read(log, at + 16)
    else:
        element.imply(tag_at(log, at))
    if _opening(log, at) & _JUDGED:
        judgement = after(log, at) - _JUDGEMENT_SIZE
        element.hints = read_i64_le(log, judgement)
        element.style = read_i64_le(log, judgement + 8)
        element.sight = read_i64_le(log, judgement + 16)
    else:
        element.hints = element.style = element.sight = 0


def _read_spans(log: bytes, at: i64, element: Element) -> None:
    element.imply(tag_at(log, at))
    start, end = source_span(log, at)
    element.data = log
    element.start, element.end = start + len(element.name), end - 1
    third = i64(attributes.HREF) if _opening(log, at) & _HAS_HREF else i64(attributes.STYLE)
    _read_span(log, at, CLASS_SPAN, element, attributes.CLASS)
    _read_span(log, at, ID_SPAN, element, attributes.ID)
    _read_span(log, at, _HREF_OR_STYLE_SPAN, element, third)


def _read_span(log: bytes, at: i64, which: i64, element: Element, attribute: i64) -> None:
    start, end = value_span(log, at, which)
    if start > at + 16:
        element.note(attribute, start, end)


def text_between(log: bytes, at: i64, stop: i64) -> str:
    """The text of a stretch, less what is hidden or unseen in it, with its spaces collapsed."""
    out = BytesWriter()
    muted: i64 = 0
    while at < stop:
        end = after(log, at)
        if log[at] != MARK:
            if not muted:
                copy(out, log, at, end)
        elif kind_at(log, at) == END:
            muted = max(muted - 1, 0)
        elif kind_at(log, at) != RETIRE:
            if muted or (kind_at(log, at) != SHOWN and kind_at(log, at) != FORMULA):
                muted += 1
            elif tag_at(log, at) == tags.BR:
                out.append(ord(" "))
        at = end
    return " ".join(out.getvalue().decode().split())
