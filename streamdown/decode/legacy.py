"""Reading every encoding but UTF-8, through Python's incremental codecs."""

import codecs
import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.decode.gaps import INVALID, error_handler, respell
from streamdown.decode.labels import python_codec
from streamdown.decode.reader import Reader
from streamdown.decode.target import Target

_UNFINISHED_ESCAPE: Final = rb"\x1b[$().]{0,2}\Z"
_BAD_ESCAPE: Final = rb"\x1b(?![$(][@A-Z]|\$[()][@A-Z]|\.[AF]|N)"


@final
class LegacyReader(Reader):
    """Reads one encoding as browsers do, or as Python does if browsers lack it."""

    def __init__(
        self, target: Target, encoding: str, source: str, replace: bool, offset: i64
    ) -> None:
        super().__init__(target, encoding, source, replace, offset)
        codec = python_codec(encoding)
        self._codec = codecs.getincrementaldecoder(codec)(error_handler(encoding, replace))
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
        for number, run in enumerate(respell(self.encoding, text).split(INVALID)):
            if number:
                self.write_replacement()
            if run:
                self.target.write(run.encode())
