"""A sink that gives every event to two others."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.html.element import Element
from streamdown.parse.sink import Sink


@final
class Tee(Sink):
    def __init__(self, first: Sink, second: Sink) -> None:
        self._first: Final = first
        self._second: Final = second

    def start(self, element: Element) -> None:
        self._first.start(element)
        self._second.start(element)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._first.text(data, start, end)
        self._second.text(data, start, end)

    def reads_text(self) -> bool:
        return self._first.reads_text() or self._second.reads_text()

    def end(self, tag: i64) -> None:
        self._first.end(tag)
        self._second.end(tag)

    def retire(self, depth: i64) -> None:
        self._first.retire(depth)
        self._second.retire(depth)

    def checkpoint(self) -> None:
        self._first.checkpoint()
        self._second.checkpoint()

    def close(self) -> None:
        self._first.close()
        self._second.close()
