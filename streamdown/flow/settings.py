"""The options of the Markdown stage as native values, worked out once for many conversions."""

from functools import lru_cache
from string import punctuation
from typing import Final, final

from mypy_extensions import i64

from streamdown.options import Options

# What a byte of text asks of the writer. A run is copied until two neighbours add up to 2.
PLAIN: Final = 0
SPACE: Final = 1
BLANK: Final = 2
WIDE: Final = 3  # It may begin a wide or zero-width space.
DOUBTFUL: Final = 4  # Its context decides whether it needs a backslash.
FORCED: Final = 5
# `byte_kinds` is four tables in a row: for text, and at these offsets and their sum.
IN_CELL: Final = 256
IN_CODE: Final = 512

_DOUBTFUL: Final = b"\\`*_~[]<&$!#^"
_MISC: Final = b"\\&<>`[]~#=+|-"


def _byte_kinds(doubtful: bytes, forced: bytes, space: int) -> bytes:
    kinds = bytearray(256)
    for kind, members in [
        (space, b" "),
        (BLANK, bytes(range(32))),
        (WIDE, b"\xc2\xe1\xe2\xe3\xef"),
        (DOUBTFUL, doubtful),
        (FORCED, forced),
    ]:
        for byte in members:
            kinds[byte] = kind
    return bytes(kinds)


@final
class Settings:
    """Never changed once made, so converters may share one."""

    def __init__(self, options: Options) -> None:
        self.options: Final = options
        self.infer_headings = options.infer_headings
        self.plain = options.output == "text"
        self.setext = options.heading_style == "setext"
        self.bullet: i64 = ord(options.bullet)
        self.underscores = options.emphasis == "_"
        self.fence: i64 = ord(options.fence[0])
        self.links = options.link_style != "text"
        self.references = options.link_style == "reference"
        self.images: str = options.images
        self.fills_spans = options.tables == "filled"
        # Whether a table that Markdown cannot say goes to the writer as the page has it.
        self.html_tables = options.tables == "html" and not self.plain
        self.math: str = options.math
        self.strict = options.whitespace_mode == "strict"
        self.escape = options.escape
        self.base_url: Final = (options.base_url or "").encode("utf-8", "replace")
        self.rewrite_url = options.rewrite_url

        forced = b"".join(
            [
                _MISC if options.escape_misc else b"",
                b"*" if options.escape_asterisks else b"",
                b"_" if options.escape_underscores else b"",
                punctuation.encode() if options.escape_ascii else b"",
                # With definitions about, any pair of brackets could be a link.
                b"[]" if self.references and self.escape else b"",
            ]
        )
        doubtful = _DOUBTFUL if self.escape else b""
        self.has_plain_prose = not options.escape_ascii and not options.escape_misc
        self.byte_kinds: Final = (
            _byte_kinds(doubtful, forced, SPACE)
            + _byte_kinds(doubtful, forced + b"|", SPACE)
            + _byte_kinds(b"", b"", BLANK)
            + _byte_kinds(b"", b"|", BLANK)
        )


@lru_cache(maxsize=64)
def settings_for(options: Options) -> Settings:
    return Settings(options)
