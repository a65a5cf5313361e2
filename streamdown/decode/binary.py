"""Telling binary data and other formats from HTML by how they begin.

The tests take a sample with one byte for each unit of input: the bytes themselves or, for text,
what `narrow` makes of its characters.
"""

import re
from typing import Final

from librt.strings import read_u64_le
from mypy_extensions import i64, u64

from streamdown.base.swar import HIGH_BITS, count_lanes, lanes_below, lanes_between
from streamdown.decode.prescan import OPENING
from streamdown.errors import InvalidInputError

_DECOMPRESS: Final = "decompress it first"
_UNPACK: Final = "unpack it, or convert the pages inside with streamdown batch"
_NOT_HTML: Final = "check the path or the Content-Type, and pass only HTML"
_SAVE_AS_HTML: Final = "open it and save it again as HTML"
_BATCH: Final = "convert it with streamdown batch"
_BY_NAME: Final = "pass it by its path, under a name that ends in "
_MAIL: Final = _BY_NAME + ".mhtml or .eml"
_ONE_FILING: Final = "take the HTML document out of the submission, or download that one alone"
# Kind, remedy, then the bytes that such a file begins with. A `?` stands for any byte.
_SIGNATURES: Final = [
    ("gzip", _DECOMPRESS, b"\x1f\x8b"),
    ("zstd", _DECOMPRESS, b"\x28\xb5\x2f\xfd"),
    ("bzip2", _DECOMPRESS, b"BZh?1AY&SY"),
    ("xz", _DECOMPRESS, b"\xfd7zXZ\0"),
    ("zip", _BY_NAME + ".epub", b"PK\x03\x04" + b"?" * 26 + b"mimetypeapplication/epub"),
    ("zip", _UNPACK, b"PK\x03\x04"),
    ("zip", _UNPACK, b"PK\x05\x06"),
    ("tar", _UNPACK, b"?" * 257 + b"ustar\0"),
    ("tar", _UNPACK, b"?" * 257 + b"ustar  \0"),
    ("Parquet", _BATCH, b"PAR1\x15"),
    ("WARC", _BATCH, b"WARC/?.?\r\n"),
    ("WARC", _BATCH, b"WARC/?.?\n"),
    ("ARC", "turn it into WARC, as `warcio recompress` does, and " + _BATCH, b"filedesc://"),
    ("EDGAR", _ONE_FILING, b"<SEC-DOCUMENT>"),
    ("EDGAR", _ONE_FILING, b"<SEC-HEADER>"),
    ("EDGAR", _ONE_FILING, b"<SUBMISSION>"),
    ("EDGAR", _ONE_FILING, b"<IMS-DOCUMENT>"),
    ("EDGAR", _ONE_FILING, b"-----BEGIN PRIVACY-ENHANCED MESSAGE-----"),
    ("MHTML", _MAIL, b"From: <Saved by "),
    ("Safari web archive", _SAVE_AS_HTML, b"bplist00"),
    ("Microsoft Office", _SAVE_AS_HTML, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    ("RTF", _SAVE_AS_HTML, b"{\\rtf1"),
    ("PDF", _NOT_HTML, b"%PDF-"),
]
_PICTURES: Final = [
    ("PNG", b"\x89PNG"),
    ("JPEG", b"\xff\xd8\xff"),
    ("GIF", b"GIF87a"),
    ("GIF", b"GIF89a"),
    ("WebP", b"RIFF????WEBP"),
    ("AVIF", b"\0\0\0?ftypavi"),
    ("HEIC", b"\0\0\0?ftyphei"),
    ("TIFF", b"II*\0"),
    ("TIFF", b"MM\0*"),
    ("BMP", b"BM????\0\0\0\0"),
    ("ICO", b"\0\0\x01\0"),
]
# Header fields, each with its folded lines; the last may be cut off by the end of the sample.
_FIELDS: Final = rb"(?:[\w.-]+:.*(?:\n[ \t].*)*+\n?)++(?:[\w.-]+\Z)?"
# Fields that prose which happens to begin with "Name: value" does not have.
_MAIL_FIELD: Final = (
    rb"(?im)^(?:received|return-path|delivered-to|message-id|references|dkim-signature|arc-seal"
    rb"|authentication-results|content-type|content-transfer-encoding|x-[\w-]+):"
    rb"|^(?:from|to|cc):.*(?:\n[ \t].*)*@"
)


def narrow(text: str) -> bytes:
    return text.encode("latin-1", "replace")


def check_signature(sample: bytes) -> None:
    """Refuse a file of a known format."""
    # Of those that begin like a page, there are only EDGAR's.
    if len(sample) < 2 or (
        sample[0] == ord("<") and sample[1] != ord("S") and sample[1] != ord("I")
    ):
        return
    sample = sample.removeprefix(b"\xef\xbb\xbf")
    for kind, remedy, signature in _SIGNATURES:
        if _begins_with(sample, signature):
            raise InvalidInputError(f"the input is {kind} data, not HTML; {remedy}", kind)
    picture = picture_format(sample)
    if picture is not None:
        raise InvalidInputError(f"the input is {picture} data, not HTML; {_NOT_HTML}", picture)
    if sample.startswith(b"From ") and _is_mailbox(sample):
        raise InvalidInputError(f"the input is an mbox of mail, not HTML; {_BATCH}", "mbox")
    if _is_mail(sample):
        raise InvalidInputError(f"the input is MHTML or an email, not HTML; {_MAIL}", "MHTML")


def picture_format(sample: bytes) -> str | None:
    for kind, signature in _PICTURES:
        if _begins_with(sample, signature):
            return kind
    return None


def check_opening(sample: bytes) -> None:
    """Refuse input whose first units are not those of text."""
    if _count_controls(sample) == 0:
        return
    nuls = sample.count(0)
    even = sample[::2].count(0)
    if nuls * 5 >= len(sample) and max(even, nuls - even) * 10 >= nuls * 9:
        label = "utf-16be" if even * 2 > nuls else "utf-16le"
        raise InvalidInputError(
            "the input looks like UTF-16 without a byte-order mark; "
            f'if it is, pass its bytes with encoding="{label}" (--encoding {label})',
            "UTF-16",
        )
    check_controls(sample)
    if nuls and not _has_tag(sample):
        raise _binary("its beginning holds a NUL byte and no tag")


def check_controls(sample: bytes) -> None:
    if _count_controls(sample) * 10 > len(sample) * 3:
        raise _binary("over 30% of its beginning is control bytes")


def _binary(reason: str) -> InvalidInputError:
    return InvalidInputError(f"the input is binary data, as {reason}; {_NOT_HTML}", "binary")


def _begins_with(sample: bytes, signature: bytes) -> bool:
    size: i64 = len(signature)
    if len(sample) < size:
        return False
    i: i64 = 0
    while i < size and (sample[i] == signature[i] or signature[i] == ord("?")):
        i += 1
    return i == size


def _is_mailbox(sample: bytes) -> bool:
    envelope, _, message = sample.partition(b"\n")
    is_dated = re.search(rb" \d\d:\d\d.* \d{4}", envelope) is not None
    return _is_mail(message) or (is_dated and re.match(_FIELDS, message) is not None)


def _is_mail(sample: bytes) -> bool:
    # The plain search spares nearly every page the pattern. No name of a field is this long.
    fields = re.match(_FIELDS, sample) if sample.find(b":", 0, 80) > 0 else None
    if fields is None:
        return False
    head = fields[0]
    if re.search(rb"(?im)^MIME-Version: *1\.0", head):
        return True
    # One such field is enough if the fields fill the sample, less a byte-order mark.
    needed = 1 if len(head) >= OPENING - 3 else 2
    return len(re.findall(_MAIL_FIELD, head)) >= needed and not _has_tag(head)


def _has_tag(sample: bytes) -> bool:
    # Strict about the name, because random bytes often hold a `<` before a letter.
    return re.search(rb"(?i)<(/?[a-z][a-z0-9:-]*[\s/>]|!--|!doctype|\?xml)", sample) is not None


def _count_controls(sample: bytes) -> i64:
    """How many bytes are below the space and are not HTML's whitespace."""
    size: i64 = len(sample)
    count: i64 = 0
    i: i64 = 0
    while i + 8 <= size:
        count += _controls_in(read_u64_le(sample, i))
        i += 8
    # The last bytes are shifted into a word whose other lanes are no controls.
    rest: u64 = HIGH_BITS
    while i < size:
        rest = rest >> 8 | u64(sample[i]) << 56
        i += 1
    return count + _controls_in(rest)


def _controls_in(word: u64) -> i64:
    if not lanes_below(word, 32):
        return 0
    flags = lanes_between(word, 0, 8) | lanes_between(word, 11, 11) | lanes_between(word, 14, 31)
    return count_lanes(flags)
