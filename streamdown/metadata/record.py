"""A page's metadata, as users see it: a record, or YAML front matter."""

# Not compiled: users hold this class.

import re
from typing import Any

import attrs

# YAML forbids, folds or trims the invisible ones. A renderer that knows no front matter would
# read `<` and `[` as the start of a tag or link.
_NEEDS_ESCAPE = re.compile(r'["\\<\[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]')


@attrs.frozen(kw_only=True)
class Metadata:
    """What a page says about itself. A field that it does not give is `None` or empty.

    Attributes:
        title: The title, without the site's name.
        author: The author's name, or several, separated by commas or semicolons.
        published: The date of publication in ISO 8601, with the time and zone if they are given.
        modified: The date of the last change, likewise.
        description: The page's own summary.
        site_name: The name of the site or publisher.
        language: A language tag, such as `"en-GB"`.
        direction: `"ltr"`, `"rtl"` or `"auto"`.
        canonical_url: The page's preferred address.
        image: The address of its lead image.
        keywords: Its keywords or tags.
        open_graph: The first value of each OpenGraph property, by its full name (`"og:type"`).
        json_ld: The parsed content of each JSON-LD script.
    """

    title: str | None = None
    author: str | None = None
    published: str | None = None
    modified: str | None = None
    description: str | None = None
    site_name: str | None = None
    language: str | None = None
    direction: str | None = None
    canonical_url: str | None = None
    image: str | None = None
    keywords: tuple[str, ...] = ()
    open_graph: dict[str, str] = attrs.field(factory=dict, hash=False)
    json_ld: tuple[Any, ...] = attrs.field(default=(), hash=False, repr=False)


def front_matter(metadata: Metadata) -> str:
    """Return the fields that have a value, but for the raw ones, and then a blank line.

    Every value is a double-quoted string on one line, so no page can add a key, end the block or
    change a value's type.
    """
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
