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

from librt.strings import BytesWriter, read_i64_le, write_i64_le, write_u32_le
from librt.vecs import vec
from mypy_extensions import i64, u32

from streamdown.base.spans import copy, find
from streamdown.base.swar import word_at
from streamdown.html import attributes, tags, traits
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
_STARTS: Final = 1 << SHOWN | 1 << HIDDEN | 1 << UNSEEN | 1 << FORMULA | 1 << SETTING | 1 << PICTURE
TEXT: Final = 8  # What `kind_of` calls anything that is no event.

_JUDGED: Final = 1 << 24
_LOCAL_LINK: Final = 1 << 25
_HAS_HREF: Final = 1 << 26
_ALL_SPANNED: Final = 1 << 27  # The spans give every attribute, and all of its value.
# A shadow root needs all of its slots, to show the children of its host that win.
_SLOT: Final = 1 << 28
_SIZE_SHIFT: Final = 32
_JUDGEMENT_SIZE: Final = 24

CLASS_SPAN: Final = 0
ID_SPAN: Final = 1
_HREF_OR_STYLE_SPAN: Final = 2
# A span is an offset in the source, and above that a length of one byte.
_OFFSET_BITS: Final = 13
_SPAN_BITS: Final = 21
_LONGEST_SPAN: Final = 255
_NAME_SIZES: Final = vec[i64]([len(name) for name in traits.NAMES])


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
    if element.tag == tags.OTHER:
        header |= _SLOT if name == b"slot" else 0
    elif not others and element.end - element.start <= _LONGEST_SPAN:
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


# Reading. Every read of the log is checked, so a loop reads each header once and passes it around.


def header_at(log: bytes, at: i64) -> i64:
    """The first eight bytes of the event or the text at `at`."""
    return i64(word_at(log, at))


def kind_of(header: i64) -> i64:
    return header >> 8 & 0xFF if header & 0xFF == MARK else i64(TEXT)


def tag_of(header: i64) -> i64:
    return header >> 16 & 0xFF


def number_of(header: i64) -> i64:
    """The size of a start's source, or the depth of a retire."""
    return header >> _SIZE_SHIFT


def is_start(header: i64) -> bool:
    return _STARTS >> kind_of(header) & 1 != 0


def is_slot(header: i64) -> bool:
    return header & _SLOT != 0


def is_local_link(header: i64) -> bool:
    """Whether a start links to a place in its own page."""
    return header & _LOCAL_LINK != 0


def is_fixture(header: i64) -> bool:
    """Whether a start or a retire is played even where nothing is kept."""
    return kind_of(header) == SETTING or kind_of(header) == RETIRE or is_slot(header)


def after(log: bytes, at: i64, header: i64) -> i64:
    """The position after the event or the text at `at`."""
    kind = kind_of(header)
    if kind == TEXT:
        return find(log, MARK, at)
    if kind == END:
        return at + 4
    if kind == RETIRE:
        return at + 8
    return _after_source(at, header) + (_JUDGEMENT_SIZE if header & _JUDGED else 0)


def _after_source(at: i64, header: i64) -> i64:
    return at + 16 + number_of(header) if number_of(header) else at + 8


def after_element(log: bytes, at: i64, reach: i64) -> i64:
    """The position after the end of the element at `at`, or -1 if that is not within `reach`."""
    stop = min(at + reach, len(log))
    depth: i64 = 0
    while at < stop:
        header = header_at(log, at)
        depth += 1 if is_start(header) else -1 if kind_of(header) == END else 0
        at = after(log, at, header)
        if depth == 0:
            return at
    return -1


def next_start(log: bytes, at: i64, stop: i64) -> i64:
    """The position of the first start after the event or the text at `at`, or `stop`."""
    at = after(log, at, header_at(log, at))
    return first_start(log, at, stop)


def first_start(log: bytes, at: i64, stop: i64) -> i64:
    """The position of the first start from `at` on, or `stop`."""
    while at < stop:
        header = header_at(log, at)
        if is_start(header):
            return at
        at = after(log, at, header)
    return stop


def hints_at(log: bytes, at: i64, header: i64) -> i64:
    """The bits of `quirks` that the start at `at` has."""
    return read_i64_le(log, _after_source(at, header)) if header & _JUDGED else i64(0)


def source_span(at: i64, header: i64) -> tuple[i64, i64]:
    return at + 16, at + 16 + number_of(header)


def value_span(log: bytes, at: i64, which: i64) -> tuple[i64, i64]:
    """Where in the log a value is, of a start that has a source."""
    span = read_i64_le(log, at + 8) >> which * _SPAN_BITS
    start = at + 16 + (span & (1 << _OFFSET_BITS) - 1)
    return start, start + (span >> _OFFSET_BITS & _LONGEST_SPAN)


def read_start(log: bytes, at: i64, element: Element) -> None:
    """Make `element` what it was when it was written."""
    header = header_at(log, at)
    if header & _ALL_SPANNED:
        _read_spans(log, at, header, element)
    elif number_of(header):
        element.read(log, at + 16)
    else:
        element.imply(tag_of(header))
    if header & _JUDGED:
        judgement = _after_source(at, header)
        element.hints = read_i64_le(log, judgement)
        element.style = read_i64_le(log, judgement + 8)
        element.sight = read_i64_le(log, judgement + 16)
    else:
        element.hints = element.style = element.sight = 0


def _read_spans(log: bytes, at: i64, header: i64, element: Element) -> None:
    element.imply(tag_of(header))
    start, end = source_span(at, header)
    element.data = log
    element.start, element.end = start + _NAME_SIZES[element.tag], end - 1
    third = i64(attributes.HREF) if header & _HAS_HREF else i64(attributes.STYLE)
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
        header = header_at(log, at)
        kind, end = kind_of(header), after(log, at, header)
        if kind == TEXT:
            if not muted:
                copy(out, log, at, end)
        elif kind == END:
            muted = max(muted - 1, 0)
        elif kind != RETIRE:
            if muted or (kind != SHOWN and kind != FORMULA):
                muted += 1
            elif tag_of(header) == tags.BR:
                out.append(ord(" "))
        at = end
    return " ".join(out.getvalue().decode().split())
