"""Character references: `&amp;`, `&#38;` and the legacy forms without a semicolon."""

from functools import cache
from typing import Final

from librt.strings import BytesWriter, read_u64_le
from mypy_extensions import i64, u64

from streamdown.base.spans import copy, find_either, is_alphanumeric, is_digit
from streamdown.base.swar import first_lane, lanes_equal
from streamdown.html.names import Phrases, phrase_length, phrase_number

REPLACEMENT: Final = b"\xef\xbf\xbd"
# Nearly all the references on real pages are among these, which are found without a copy.
_COMMON: Final = {
    "&": "amp #38 #038",
    "<": "lt #60",
    ">": "gt #62",
    '"': "quot #34",
    "'": "apos #39 #039 #x27",
    "/": "#x2F",
    "=": "#x3D",
    "\xa0": "nbsp #160 #xa0 #xA0",
    "\u200b": "#8203",
    "–": "ndash #8211",
    "—": "mdash #8212",
    "’": "rsquo #8217",
    "“": "ldquo #8220",
    "”": "rdquo #8221",
}
_COMMON_TEXTS: Final = [text.encode() for text in _COMMON]
_COMMON_PHRASES: Final = Phrases(
    {
        b"&%s;" % name.encode(): number
        for number, names in enumerate(_COMMON.values())
        for name in names.split()
    }
)
_LONGEST_NAME: Final = 32
_LONGEST_LEGACY_NAME: Final = 6
_OUT_OF_RANGE: Final = 0x110000
# The numbers of C1 controls stand for windows-1252's characters, where it defines one.
_FOR_CONTROLS: Final = [
    (bytes([value]).decode("cp1252", "ignore") or chr(value)).encode()
    for value in range(0x80, 0xA0)
]


def read_reference(data: bytes, start: i64, end: i64, in_attribute: bool) -> tuple[bytes, i64]:
    """Decode the reference whose `&` is at `start`; return its text and where it ends."""
    phrase = _COMMON_PHRASES.at(data, start, ord(";"), ord(";"))
    if phrase and start + phrase_length(phrase) <= end:
        return _COMMON_TEXTS[phrase_number(phrase)], start + phrase_length(phrase)
    if start + 1 < end and data[start + 1] == ord("#"):
        value, stop = _number(data, start, end)
        if value < 0:
            return b"&", start + 1
        return _character(value), stop + 1 if stop < end and data[stop] == ord(";") else stop
    stop = _name_end(data, start, end)
    if stop < end and data[stop] == ord(";"):
        text = _named().get(data[start + 1 : stop + 1])
        if text is not None:
            return text, stop + 1
    # In a URL, `&copy=1` and `&copyright` are parameters.
    if in_attribute and stop < end and data[stop] == ord("="):
        return b"&", start + 1
    shortest = stop if in_attribute else start + 3
    stop = min(stop, start + 1 + _LONGEST_LEGACY_NAME)
    while stop >= shortest:
        text = _named().get(data[start + 1 : stop])
        if text is not None:
            return text, stop
        stop -= 1
    return b"&", start + 1


def unfinished_reference(data: bytes, start: i64) -> bytes:
    """If more input could change the reference at `start`, a short stand-in for it so far."""
    end: i64 = len(data)
    if start + 1 < end and data[start + 1] == ord("#"):
        value, stop = _number(data, start, end)
        if stop < end:
            return b""
        if end - start > _LONGEST_NAME:
            return (b"&#x%x" if data[start + 2] | 32 == ord("x") else b"&#%d") % value
    elif _name_end(data, start, end) < end:
        return b""
    return data[start:]


def attribute_value(data: bytes, start: i64, end: i64) -> bytes:
    """The value that an attribute's source stands for."""
    i = plain_end(data, start, end, 0)
    if i == end:
        return data[start:end]
    out = BytesWriter()
    while i < end:
        copy(out, data, start, i)
        if data[i] == ord("&"):
            text, start = read_reference(data, i, end, True)
            out.write(text)
        else:
            start = i + 1
            if data[i] == 0:
                out.write(REPLACEMENT)
            elif start == end or data[start] != ord("\n"):
                out.append(ord("\n"))
        i = plain_end(data, start, end, 0)
    copy(out, data, start, end)
    return out.getvalue()


def write_quoted(out: BytesWriter, value: bytes) -> None:
    """Write the source of an attribute that has this value."""
    size: i64 = len(value)
    if find_either(value, ord("&"), ord('"'), 0, size) < size:
        value = value.replace(b"&", b"&amp;").replace(b'"', b"&#34;")
    out.append(ord('"'))
    out.write(value)
    out.append(ord('"'))


def plain_end(data: bytes, i: i64, end: i64, also: u64) -> i64:
    """The position of the next `also`, or of the next byte that needs translating, or `end`."""
    stop = min(end, i64(len(data)) - 7)
    while i < stop:
        word = read_u64_le(data, i)
        flags = lanes_equal(word, also) | lanes_equal(word, ord("&"))
        flags |= lanes_equal(word, ord("\r")) | lanes_equal(word, 0)
        if flags:
            return min(i + first_lane(flags), end)
        i += 8
    while i < end:
        byte: i64 = data[i]
        if byte == i64(also) or byte == ord("&") or byte == ord("\r") or byte == 0:
            break
        i += 1
    return min(i, end)


@cache
def _named() -> dict[bytes, bytes]:
    """The standard's 2,231 names, which take longer to load than a small page does to convert."""
    from html.entities import html5

    return {name.encode(): text.encode() for name, text in html5.items()}


def _name_end(data: bytes, start: i64, end: i64) -> i64:
    i = start + 1
    while i < end and i - start <= _LONGEST_NAME and is_alphanumeric(data[i]):
        i += 1
    return i


def _number(data: bytes, start: i64, end: i64) -> tuple[i64, i64]:
    """The value of the digits after `&#`, or -1 if there are none, and where they end."""
    i = start + 2
    base: i64 = 10
    if i < end and data[i] | 32 == ord("x"):
        base = 16
        i += 1
    value: i64 = -1
    while i < end:
        byte: i64 = data[i]
        if is_digit(byte):
            digit = byte - ord("0")
        elif base == 16 and ord("a") <= byte | 32 <= ord("f"):
            digit = (byte | 32) - ord("a") + 10
        else:
            break
        value = min(max(value, 0) * base + digit, _OUT_OF_RANGE)
        i += 1
    return value, i


def _character(value: i64) -> bytes:
    if value == 0 or value >= _OUT_OF_RANGE or 0xD800 <= value <= 0xDFFF:
        return REPLACEMENT
    if 0x80 <= value <= 0x9F:
        return _FOR_CONTROLS[value - 0x80]
    return chr(value).encode()
