"""Collecting a long tag across chunks, so that no part of it is scanned once per chunk."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import copy, find, is_space
from streamdown.html.element import UNFINISHED

# The standard's states, merged where they agree on which `>` ends the tag.
_TAG_NAME: Final = 0
_BEFORE_ATTRIBUTE_NAME: Final = 1
_ATTRIBUTE_NAME: Final = 2
_BEFORE_ATTRIBUTE_VALUE: Final = 3
_UNQUOTED_VALUE: Final = 4
_QUOTED_VALUE: Final = 5


@final
class LongTag:
    """The source of one tag so far."""

    def __init__(self, data: bytes, start: i64) -> None:
        self.source: Final = BytesWriter()
        self.source.write(data[start : start + 2])
        self._state: i64 = _TAG_NAME
        self._quote: i64 = 0
        self.extend(data, start + 2)

    def extend(self, data: bytes, start: i64) -> i64:
        """Take input up to the tag's end; return the position after that, or `UNFINISHED`."""
        end = self._find_end(data, start)
        copy(self.source, data, start, i64(len(data)) if end == UNFINISHED else end)
        return end

    def _find_end(self, data: bytes, i: i64) -> i64:
        size: i64 = len(data)
        state = self._state
        while i < size:
            byte: i64 = data[i]
            if state == _QUOTED_VALUE:
                i = find(data, self._quote, i)
                if i < size:
                    state = _BEFORE_ATTRIBUTE_NAME
            elif byte == ord(">"):
                return i + 1
            elif is_space(byte):
                if state == _TAG_NAME or state == _UNQUOTED_VALUE:
                    state = _BEFORE_ATTRIBUTE_NAME
            elif state == _BEFORE_ATTRIBUTE_VALUE:
                self._quote = byte
                state = _QUOTED_VALUE if byte == ord('"') or byte == ord("'") else _UNQUOTED_VALUE
            elif state == _UNQUOTED_VALUE:
                pass
            elif byte == ord("/"):
                state = _BEFORE_ATTRIBUTE_NAME
            elif state == _BEFORE_ATTRIBUTE_NAME:
                state = _ATTRIBUTE_NAME
            elif state == _ATTRIBUTE_NAME and byte == ord("="):
                state = _BEFORE_ATTRIBUTE_VALUE
            i += 1
        self._state = state
        return UNFINISHED
