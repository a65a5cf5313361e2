"""A sink that turns events into the objects of the SAX layer."""

from typing import final

from mypy_extensions import i64

from streamdown.html.element import Element
from streamdown.parse.events import End, Event, Start, Text
from streamdown.parse.sink import Sink


def start_event(element: Element) -> Start:
    return Start(element.name.decode(), element.all_attributes())


@final
class Recorder(Sink):
    """Collects events until they are taken."""

    def __init__(self) -> None:
        self._events: list[Event] = []
        self._open: list[str] = []

    def start(self, element: Element) -> None:
        event = start_event(element)
        self._open.append(event.tag)
        self._events.append(event)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._events.append(Text(data[start:end].decode()))

    def end(self, tag: i64) -> None:
        self._events.append(End(self._open.pop()))

    def take(self) -> list[Event]:
        events = self._events
        self._events = []
        return events
