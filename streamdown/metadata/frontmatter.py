"""Metadata as YAML front matter.

Every value is a double-quoted string on one line, so no page can add a key, end the block or
change a value's type.
"""

# Not compiled: it runs once per document.

import re

import attrs

from streamdown.metadata.record import Metadata

# YAML forbids, folds or trims the invisible ones. A renderer that knows no front matter would
# read `<` and `[` as the start of a tag or link.
_NEEDS_ESCAPE = re.compile(r'["\\<\[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]')


def front_matter(metadata: Metadata) -> str:
    """Return the fields that have a value, but for the raw ones, and then a blank line."""
    lines = []
    for name, value in attrs.asdict(metadata, recurse=False).items():
        if isinstance(value, str):
            lines.append(f"{name}: {_quoted(value)}")
        elif name == "keywords" and value:
            lines += ["keywords:", *(f"  - {_quoted(word)}" for word in value)]
    # An empty mapping, since some readers refuse front matter that is not a mapping.
    return "\n".join(["---", *(lines or ["{}"]), "---", "", ""])


def with_front_matter(metadata: Metadata, first: str) -> str:
    """Put the front matter before the first chunk, which is a lone newline for an empty page."""
    header = front_matter(metadata)
    return header.rstrip("\n") + first if first == "\n" else header + first


def _quoted(text: str) -> str:
    return '"' + _NEEDS_ESCAPE.sub(_escape, text) + '"'


def _escape(found: re.Match[str]) -> str:
    return "\\" + found[0] if found[0] in '"\\' else f"\\u{ord(found[0]):04X}"
