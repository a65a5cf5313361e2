"""What every encoding's reader does: write valid UTF-8, and refuse or replace the rest."""

from mypy_extensions import i64

from streamdown.decode.target import Target
from streamdown.errors import EncodingError


class Reader:
    """Decodes input that may be cut anywhere. It writes all that precedes an error, then raises."""

    def __init__(
        self, target: Target, encoding: str, source: str, replace: bool, offset: i64
    ) -> None:
        self.target = target
        self.encoding = encoding
        self.source = source
        self.replace = replace
        # The offset in the input of the next byte to arrive.
        self.offset = offset

    def read(self, data: bytes, last: bool) -> None:
        raise NotImplementedError

    def write_replacement(self) -> None:
        self.target.replaced()
        self.target.write(b"\xef\xbf\xbd")

    def error(self, offset: i64, byte: i64) -> EncodingError:
        """The error for an invalid sequence that begins with `byte`."""
        replace = 'errors="replace" (--errors replace)'
        if self.source == "text":
            message = (
                f"the text has a lone surrogate at offset {offset} of its UTF-8; "
                f"pass the original bytes, with encoding= if need be, or accept it with {replace}"
            )
        else:
            why = {
                "bom": "which the byte-order mark names",
                "argument": "which you named",
                "transport": "which the header names",
                "meta": "which the page declares",
                "default": "the default for a page that declares nothing",
            }[self.source]
            message = (
                f"byte 0x{byte:02X} at offset {offset} is not valid in {self.encoding}, {why}; "
                f"name the right encoding with encoding= (--encoding), or use {replace}"
            )
        return EncodingError(message, self.encoding, offset)
