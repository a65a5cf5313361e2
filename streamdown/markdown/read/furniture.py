"""Parts of a page that are there to be clicked or counted, not read. Each is judged by its text."""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.markdown.flow import Flow
from streamdown.markdown.hold import Hold
from streamdown.markdown.read import quirks

_SHORT: Final = 2048
_PERMALINK_LABEL: Final = re.compile(quirks.PERMALINK_LABEL)


@final
class Gutter(Hold):
    """The line numbers beside code."""

    def text(self, data: bytes, start: i64, end: i64) -> None:
        # "gutter" also names whole columns of a page, which should not have to wait.
        if self.holding and any(ord("@") < data[i] < 0x7C for i in range(start, end)):
            self.release()
        super().text(data, start, end)

    def settle(self) -> bool:
        return self.holds_only("0123456789 .:|")


@final
class CopyButton(Hold):
    def __init__(self, onward: Flow) -> None:
        super().__init__(onward, _SHORT)

    def settle(self) -> bool:
        return self.words().lower() in quirks.COPY_LABELS


@final
class Permalink(Hold):
    """A link to the place where it stands. Its text stays if it is more than a sign."""

    def __init__(self, onward: Flow, in_heading: bool) -> None:
        super().__init__(onward, _SHORT)
        self._in_heading = in_heading

    def settle(self) -> bool:
        label = self.words().decode().strip(quirks.PERMALINK_SIGNS).lower().encode()
        if self.has_object:
            return False
        return not label or (self._in_heading and _PERMALINK_LABEL.fullmatch(label) is not None)
