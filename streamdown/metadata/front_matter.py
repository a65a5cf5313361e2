"""A page's metadata as YAML, to stand before its Markdown."""

from typing import Final

import attrs
from librt.strings import StringWriter
from mypy_extensions import i32, i64

from streamdown.metadata.record import Metadata

_FIELDS: Final[list[str]] = [field.name for field in attrs.fields(Metadata)]


def front_matter(metadata: Metadata) -> str:
    """Return the fields that have a value, but for the raw ones, and then a blank line.

    Every value is a double-quoted string on one line, so no page can add a key, end the block or
    change a value's type.
    """
    lines = StringWriter()
    for name in _FIELDS:
        value = getattr(metadata, name)
        if isinstance(value, str):
            _write_line(lines, f"{name}:", value)
        elif name == "keywords" and value:
            lines.write("keywords:\n")
            for word in value:
                _write_line(lines, "  -", word)
    # An empty mapping, since some readers refuse front matter that is not a mapping.
    return "---\n" + (lines.getvalue() or "{}\n") + "---\n\n"


def with_front_matter(metadata: Metadata, first: str) -> str:
    """Put the front matter before the first chunk, which is a lone newline for an empty page."""
    header = front_matter(metadata)
    return header.rstrip("\n") + first if first == "\n" else header + first


def _write_line(lines: StringWriter, lead: str, value: str) -> None:
    lines.write(lead)
    lines.write(' "')
    for i in range(i64(len(value))):
        code: i32 = ord(value[i])
        if _needs_number(code):
            lines.write(f"\\u{code:04X}")
            continue
        if code == ord('"') or code == ord("\\"):
            lines.append(ord("\\"))
        lines.append(code)
    lines.write('"\n')


def _needs_number(code: i32) -> bool:
    """YAML forbids, folds or trims the invisible characters.

    A renderer that knows no front matter would read `<` and `[` as the start of a tag or link.
    """
    if code < 0xA0:
        return code < 0x20 or code >= 0x7F or code == ord("<") or code == ord("[")
    is_special = code == 0xFEFF or code == 0xFFFE or code == 0xFFFF or 0xD800 <= code <= 0xDFFF
    return is_special or code == 0x2028 or code == 0x2029
