"""From a label, such as `latin1`, to the name of an encoding.

A name is the WHATWG's wherever browsers have the encoding, and otherwise Python's.
"""

import codecs
from functools import lru_cache
from typing import Final

UTF_8: Final = "utf-8"
# In place of a label, this asks for a guess at a page that declares nothing.
DETECT: Final = "detect"

# Python's names for encodings that browsers spell in another way.
_RENAMED: Final = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "euc_kr": "euc-kr",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
    "mac-roman": "macintosh",
    "utf-8-sig": UTF_8,
    "utf-16-be": "utf-16be",
    "utf-16-le": "utf-16le",
    "utf-32": "utf-32le",
    "utf-32-be": "utf-32be",
    "utf-32-le": "utf-32le",
}
# Python counts these as text encodings, but they are escape schemes that no page is saved in.
_ESCAPES: Final = ("charmap", "idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")
# The Python codec that comes closest to what browsers decode, where the name does not find it.
_CODECS: Final = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-8859-8-i": "iso8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "ascii",
}


def is_known(label: str) -> bool:
    """Whether `encoding=` accepts this label."""
    return label == DETECT or named_by_caller(label) is not None


@lru_cache(maxsize=64)
def named_by_caller(label: str) -> str | None:
    """The encoding that a browser's label or one of Python's names stands for."""
    if not label.isascii():
        return None
    name = _named_in_browsers(label)
    if name is not None:
        return name
    try:
        name = codecs.lookup(label).name
        "".encode(name)  # Refuses codecs that are not for text, such as base64.
    except (LookupError, ValueError):
        return None
    if name in _ESCAPES:
        return None
    return _RENAMED.get(name) or _named_in_browsers(name) or name


def named_by_page(label: bytes) -> str | None:
    """The encoding that a declaration stands for, given that it could be read as ASCII."""
    name = _named_in_browsers(label.decode("latin-1"))
    if name == "utf-16le" or name == "utf-16be":
        return UTF_8
    return "windows-1252" if name == "x-user-defined" else name


def python_codec(name: str) -> str:
    return _CODECS.get(name, name)


def _named_in_browsers(label: str) -> str | None:
    if label == UTF_8 or label == "UTF-8":
        return UTF_8
    # Imported late, because most runs see no other label. It ships no types.
    import webencodings  # type: ignore

    found = webencodings.lookup(label)
    # "replacement" stands for encodings that browsers no longer decode.
    return None if found is None or found.name == "replacement" else str(found.name)
