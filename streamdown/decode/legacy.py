"""Reading every encoding but UTF-8, through Python's incremental codecs.

They differ from the WHATWG Encoding Standard, which browsers follow. A codec's error handler
supplies the characters that it lacks, and decides how many bytes a real error covers. `_respell`
corrects the few that it maps to a look-alike.
"""

import codecs
import re
from functools import cache, partial
from typing import Final, final

from mypy_extensions import i64

from streamdown.decode.labels import python_codec
from streamdown.decode.reader import Reader, Target

_UNFINISHED_ESCAPE: Final = rb"\x1b[$().]{0,2}\Z"
_BAD_ESCAPE: Final = rb"\x1b(?![$(][@A-Z]|\$[()][@A-Z]|\.[AF]|N)"
# Stands for invalid bytes in decoded text. No codec yields a lone surrogate of its own.
_INVALID: Final = chr(0xD800)

_JIS: Final = ("\u301c\u2016\u2212\xa2\xa3\xac", "\uff5e\u2225\uff0d\uffe0\uffe1\uffe2")
# GB 18030 has since moved these out of the private use area.
_GB: Final = (
    "\ue5e5\ue7c7\ue78d\ue78e\ue78f\ue790\ue791\ue792\ue793\ue794\ue795\ue796"
    "\ue81e\ue826\ue82b\ue82c\ue832\ue843\ue854\ue864",
    "\u3000\u1e3f\ufe10\ufe12\ufe11\ufe13\ufe14\ufe15\ufe16\ufe17\ufe18\ufe19"
    "\u9fb4\u9fb5\u9fb6\u9fb7\u9fb8\u9fb9\u9fba\u9fbb",
)
# Python's characters, and the standard's for the same bytes.
_RESPELLINGS: Final = {
    "big5": (
        "\u2022\uff64\u203e\u223c\u2641\u2609\xa5\xa2\xa3",
        "\u2027\ufe51\xaf\uff5e\u2295\u2299\uffe5\uffe0\uffe1",
    ),
    "euc-jp": _JIS,
    "gb18030": _GB,
    "gbk": _GB,
    "iso-2022-jp": _JIS,
    "koi8-u": ("\u255d\u256c", "\u045e\u040e"),
}
_DOUBLE_BYTE: Final = ("big5", "euc-jp", "euc-kr", "gb18030", "gbk", "shift_jis")


@final
class LegacyReader(Reader):
    """Reads one encoding as browsers do, or as Python does if browsers lack it."""

    def __init__(
        self, target: Target, encoding: str, source: str, replace: bool, offset: i64
    ) -> None:
        super().__init__(target, encoding, source, replace, offset)
        codec = python_codec(encoding)
        self._codec = codecs.getincrementaldecoder(codec)(_error_handler(encoding, replace))
        self._has_escapes = codec.startswith("iso2022")
        self._escape = b""

    def read(self, data: bytes, last: bool) -> None:
        if self._has_escapes:
            data = self._whole_escapes(data, last)
        self._decode(data, last)
        # At the end of input, a codec stops after one error even if bytes are left.
        while last and self._codec.getstate()[0]:
            self._decode(b"", True)

    def _whole_escapes(self, data: bytes, last: bool) -> bytes:
        """Keep back a cut ISO 2022 escape, and turn the ESC of a malformed one into a bad byte.

        Python's codecs read far ahead for an escape's end, and fail if a cut falls in between.
        """
        data = self._escape + data
        cut = None if last else re.search(_UNFINISHED_ESCAPE, data[-3:])
        self._escape = cut[0] if cut else b""
        return re.sub(_BAD_ESCAPE, b"\xff", data[: len(data) - len(self._escape)])

    def _decode(self, data: bytes, last: bool) -> None:
        self.offset += len(data)
        shift_state = self._codec.getstate()[1]
        try:
            text = self._codec.decode(data, last)
        except UnicodeDecodeError as error:
            # `error.object` is `data` after what the codec had kept back.
            seen, start = error.object, error.start
        else:
            self._write(text)
            return
        self._codec.setstate((b"", shift_state))
        self._write(self._codec.decode(seen[:start], True))
        raise self.error(self.offset - len(seen) + start, seen[start])

    def _write(self, text: str) -> None:
        for number, run in enumerate(_respell(self.encoding, text).split(_INVALID)):
            if number:
                self.write_replacement()
            if run:
                self.target.write(run.encode())


def _respell(encoding: str, text: str) -> str:
    ours, theirs = _RESPELLINGS.get(encoding, ("", ""))
    for old, new in zip(ours, theirs, strict=True):
        text = text.replace(old, new)
    return text


@cache
def _error_handler(encoding: str, replace: bool) -> str:
    """The name of a handler that fills gaps, and otherwise raises or yields `_INVALID`."""
    name = f"streamdown-{encoding}-{'replace' if replace else 'strict'}"
    codecs.register_error(name, partial(_handle, encoding, replace))
    return name


def _handle(encoding: str, replace: bool, error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    start = error.start
    sequence = error.object[start : start + _extent(encoding, error)]
    text = _missing(encoding, sequence)
    if not text and not replace:
        raise error
    return text or _INVALID, start + len(sequence)


def _extent(encoding: str, error: UnicodeDecodeError) -> int:
    """How many bytes belong together. Markup after a broken character is never among them."""
    ahead = error.object[error.start : error.start + 4]
    if encoding == "iso-2022-jp":
        return 2 if len(ahead) > 1 and 0x21 <= min(ahead[:2]) <= max(ahead[:2]) <= 0x7E else 1
    if encoding not in _DOUBLE_BYTE:
        return error.end - error.start
    if len(ahead) == 1 or not 0x81 <= ahead[0] <= 0xFE:
        return 1
    if encoding == "euc-jp":
        if ahead[0] == 0x8F and len(ahead) > 2 and ahead[1] > 0xA0 and ahead[2] >= 0x80:
            return 3
        if ahead[0] <= 0xA0 and ahead[0] != 0x8E and ahead[0] != 0x8F:
            return 1
    elif encoding.startswith("gb") and re.match(rb".\d[\x81-\xfe]\d", ahead):
        return 4
    return 1 if ahead[1] < 0x80 else 2


def _missing(encoding: str, sequence: bytes) -> str:
    """The standard's character for bytes that Python refuses, or `""` if it has none either."""
    lead = sequence[0]
    if encoding == "x-user-defined":
        return chr(0xF700 + lead)
    if encoding.startswith("windows-"):
        if encoding == "windows-1255" and lead == 0xCA:
            return "\u05ba"
        return chr(lead) if lead < 0xA0 else ""
    if encoding == "gbk" or encoding == "gb18030":
        return "€" if lead == 0x80 else ""
    if len(sequence) != 2:
        return ""
    if encoding == "big5":
        return "€" if sequence == b"\xa3\xe1" else ""
    if encoding == "iso-2022-jp" or (encoding == "euc-jp" and min(sequence) > 0xA0):
        return _windows_jis((lead & 0x7F) - 0x21, (sequence[1] & 0x7F) - 0x21)
    return ""


def _windows_jis(row: int, cell: int) -> str:
    """A character that NEC or IBM added to JIS X 0208, such as ①. Python has them in cp932."""
    if cell >= 94:
        return ""
    lead, trail = divmod(row * 94 + cell, 188)
    lead += 0x81 if lead < 0x1F else 0xC1
    trail += 0x40 if trail < 0x3F else 0x41
    try:
        return bytes([lead, trail]).decode("cp932")
    except UnicodeDecodeError:
        return ""
