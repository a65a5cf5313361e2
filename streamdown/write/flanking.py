"""What lies on either side of a delimiter, which decides whether it opens or closes emphasis.

Renderers disagree about some characters, so a side is a set of the classes that it might have.
"""

from typing import Final
from unicodedata import category

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import is_punctuation
from streamdown.base.spans import is_continuation, is_space

SPACE: Final = 1
PUNCTUATION: Final = 2
WORD: Final = 4
UNKNOWN: Final = SPACE | PUNCTUATION | WORD


def before(buffer: BytesWriter, position: i64) -> i64:
    """The classes of the character that ends at `position`."""
    if position == 0:
        return SPACE
    position -= 1
    while position and is_continuation(i64(buffer[position])):
        position -= 1
    return at(buffer, position)


def at(buffer: BytesWriter, position: i64) -> i64:
    """The classes of the character that begins at `position`."""
    byte = i64(buffer[position])
    if byte < 0x80:
        return PUNCTUATION if is_punctuation(byte) else SPACE if is_space(byte) else WORD
    code = byte & (0x1F if byte < 0xE0 else 0x0F if byte < 0xF0 else 0x07)
    position += 1
    while position < len(buffer) and is_continuation(i64(buffer[position])):
        code = code << 6 | i64(buffer[position]) & 0x3F
        position += 1
    if 0xC0 <= code <= 0x2AF and code != 0xD7 and code != 0xF7:
        return WORD
    kind = category(chr(code))
    if kind[0] in "LNM":
        return WORD
    if kind == "Zs":
        return SPACE
    if kind[0] == "Z" or code == 0xFEFF or code == 0x85:
        return SPACE | WORD
    # Symbols count as punctuation since CommonMark 0.31, and old Unicode tables lack some marks.
    is_settled = kind[0] == "P" and (code < 0x2E00 or 0x3000 <= code <= 0xFFFF)
    return PUNCTUATION if is_settled else PUNCTUATION | WORD


def surely_flanks(inside: i64, outside: i64) -> bool:
    """Whether every renderer lets a delimiter with these sides apply to its inside."""
    return not inside & SPACE and not (inside & PUNCTUATION and outside & WORD)


def may_flank(inside: i64, outside: i64) -> bool:
    return inside & WORD != 0 or (inside & PUNCTUATION != 0 and outside != WORD)
