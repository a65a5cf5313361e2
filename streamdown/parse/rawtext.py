"""Finding where text that is not markup ends: in scripts, styles, titles and CDATA sections."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.spans import find, starts_with
from streamdown.html import tags
from streamdown.html.names import ends_name

RCDATA: Final = 0
RAWTEXT: Final = 1
PLAINTEXT: Final = 2
CDATA_SECTION: Final = 3
SCRIPT_DATA: Final = 4
SCRIPT_DATA_ESCAPED: Final = 5
SCRIPT_DATA_DOUBLE_ESCAPED: Final = 6


def state_after(tag: i64) -> i64:
    if tag == tags.SCRIPT:
        return SCRIPT_DATA
    if tag == tags.TITLE or tag == tags.TEXTAREA:
        return RCDATA
    return PLAINTEXT if tag == tags.PLAINTEXT else RAWTEXT


def is_cut(data: bytes, start: i64, needed: i64) -> bool:
    """Whether the next `needed` bytes have yet to arrive, with no `>` to settle the matter."""
    size: i64 = len(data)
    return start + needed > size and find(data, ord(">"), start) == size


@final
class RawText:
    """The state of one run of raw text, which the end tag `name` ends."""

    def __init__(self) -> None:
        self.state: i64 = RAWTEXT
        self.name = b""
        self.ended = False

    def begin(self, state: i64, name: bytes) -> None:
        self.state = state
        self.name = name
        self.ended = False

    def scan(self, data: bytes, i: i64, last: bool) -> i64:
        """Return how far `data` is surely text. If that is where the text ends, set `ended`."""
        size: i64 = len(data)
        if self.state == PLAINTEXT:
            return size
        while True:
            i = self._next_candidate(data, i)
            if i == size or (not last and is_cut(data, i, len(self.name) + 3)):
                return i
            if self.state == CDATA_SECTION:
                self.ended = starts_with(data, i, size, b"]]>")
            elif i + 1 < size and data[i + 1] == ord("/"):
                if data[i] == ord("<") and self._is_name(data, i + 2):
                    if self.state == SCRIPT_DATA_DOUBLE_ESCAPED:
                        self.state = SCRIPT_DATA_ESCAPED
                    else:
                        self.ended = True
            elif self.state == SCRIPT_DATA or self._is_escaped():
                self._follow_escapes(data, i)
            if self.ended:
                return i
            i += 1

    def _is_escaped(self) -> bool:
        return self.state == SCRIPT_DATA_ESCAPED or self.state == SCRIPT_DATA_DOUBLE_ESCAPED

    def _next_candidate(self, data: bytes, i: i64) -> i64:
        size: i64 = len(data)
        if not self._is_escaped():
            byte: i64 = ord("]") if self.state == CDATA_SECTION else ord("<")
            # A small chunk often lies wholly inside a script, and `in` is the quickest search.
            return size if i == 0 and byte not in data else find(data, byte, i)
        while i < size and data[i] != ord("<") and data[i] != ord("-"):
            i += 1
        return i

    def _follow_escapes(self, data: bytes, i: i64) -> None:
        """Inside `<!-- <script>`, a `</script>` does not end the script."""
        if self.state == SCRIPT_DATA:
            if starts_with(data, i, len(data), b"<!--"):
                self.state = SCRIPT_DATA_ESCAPED
        elif starts_with(data, i, len(data), b"-->"):
            self.state = SCRIPT_DATA
        elif data[i] == ord("<") and self._is_name(data, i + 1):
            self.state = SCRIPT_DATA_DOUBLE_ESCAPED

    def _is_name(self, data: bytes, i: i64) -> bool:
        name = self.name
        end = i + len(name)
        return end < len(data) and ends_name(data[end]) and starts_with(data, i, end, name)
