"""The options of reading and writing as native values, worked out once for many conversions."""

from functools import lru_cache
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.base.characters import is_punctuation
from streamdown.flow import ops
from streamdown.options import Options

# What a byte of text asks of a writer, as bits. A run of text is copied up to a byte that has
# `STOP`, or that shares a bit with the byte before it.
SPACE: Final = 1
LETTER_W: Final = 2  # Three of them begin an address.
STOP: Final = 4
DOUBTFUL: Final = 8 | STOP  # Its context decides whether it needs escaping.
FORCED: Final = 16 | STOP

# Controls, and the first bytes of the other controls and of wide and zero-width spaces.
_MAYBE_BLANK: Final = bytes(range(32)) + b"\x7f\xc2\xe1\xe2\xe3\xef"
_DOUBTFUL: Final = b"\\`*_~[]<&$!#^:{}"
_MISC: Final = b"\\&<>`[]~#=+|-"
_PUNCTUATION: Final = bytes([byte for byte in range(128) if is_punctuation(byte)])
_ALL_STYLES: Final = -1
# No line is this long, and it fits a native integer.
_WIDEST: Final = 2**40


def byte_kinds(doubtful: bytes = b"", forced: bytes = b"", stops: bytes = b"") -> vec[i64]:
    kinds = vec[i64]([0] * 256)
    for kind, members in [
        (SPACE, b" "),
        (LETTER_W if doubtful else 0, b"w"),
        (STOP, _MAYBE_BLANK + stops),
        (DOUBTFUL, doubtful),
        (FORCED, forced),
    ]:
        for byte in members:
            kinds[byte] = kind
    return kinds


@final
class Settings:
    """Never changed once made, so converters may share one. What an output lacks is off in it."""

    def __init__(self, options: Options) -> None:
        plain = options.output == "text"
        is_html = options.output == "html"
        self.options: Final = options
        self.infer_headings: Final = options.infer_headings
        self.base_url: Final = (options.base_url or "").encode("utf-8", "replace")
        self.rewrite_url = options.rewrite_url

        self.plain: Final = plain
        self.is_markdown: Final = options.output == "markdown"
        self.styles: Final[i64] = ops.SUPERSCRIPT | ops.SUBSCRIPT if plain else _ALL_STYLES
        self.links: Final = options.link_style != "text" and not plain
        self.anchors: Final = options.anchors and not plain
        self.label_prefix: Final = options.label_prefix.encode()
        self.images: Final[str] = "none" if plain and options.images != "alt" else options.images
        math = "brackets" if is_html and options.math != "text" else options.math
        self.math: Final[str] = "text" if plain else math
        self.fills_spans: Final = options.tables == "filled" and not is_html
        # Whether a table that Markdown cannot say goes to the writer as the page has it.
        self.html_tables: Final = is_html or (options.tables == "html" and not plain)
        self.strict: Final = options.whitespace_mode == "strict"
        self.wrap: Final[i64] = min(options.wrap or 0, _WIDEST)

        self.setext: Final = options.heading_style == "setext"
        self.bullet: Final[i64] = ord(options.bullet)
        self.underscores: Final = options.emphasis == "_"
        self.fence: Final[i64] = ord(options.fence[0])
        self.references: Final = options.link_style == "reference"
        self.escape: Final = options.escape
        forced = b"".join(
            [
                _MISC if options.escape_misc else b"",
                b"*" if options.escape_asterisks else b"",
                b"_" if options.escape_underscores else b"",
                _PUNCTUATION if options.escape_ascii else b"",
                # With definitions about, any pair of brackets could be a link.
                b"[]" if self.references and self.escape else b"",
            ]
        )
        doubtful = _DOUBTFUL if self.escape else b""
        self.kinds_in_text: Final = byte_kinds(doubtful, forced)
        self.kinds_in_cell: Final = byte_kinds(doubtful, forced + b"|")


@lru_cache(maxsize=64)
def settings_for(options: Options) -> Settings:
    return Settings(options)
