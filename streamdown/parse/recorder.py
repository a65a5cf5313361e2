"""A sink that turns events into the objects of the SAX layer."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.html import tags, traits
from streamdown.html.element import Element
from streamdown.parse.events import End, Event, Start, Text
from streamdown.parse.sink import Sink

# Being frozen, one object serves for every end of a numbered tag.
_ENDS: Final = [End(name.decode()) for name in traits.NAMES]
# A frozen class's `__init__` takes longer than parsing the event, so its slots are set directly.
_NEW: Final = object.__new__
_SET_TAG: Final = vars(Start)["tag"].__set__
_SET_ATTRS: Final = vars(Start)["attrs"].__set__
_SET_TEXT: Final = vars(Text)["text"].__set__


def start_event(element: Element) -> Start:
    event = _NEW(Start)
    _SET_TAG(event, element.name.decode())
    _SET_ATTRS(event, element.all_attributes())
    return event


@final
class Recorder(Sink):
    """Collects events until they are taken."""

    def __init__(self) -> None:
        self._events: list[Event] = []
        self._other_ends: Final[list[End]] = []

    def start(self, element: Element) -> None:
        if element.tag == tags.OTHER:
            self._other_ends.append(End(element.name.decode()))
        self._events.append(start_event(element))

    def text(self, data: bytes, start: i64, end: i64) -> None:
        event = _NEW(Text)
        _SET_TEXT(event, data[start:end].decode())
        self._events.append(event)

    def end(self, tag: i64) -> None:
        self._events.append(self._other_ends.pop() if tag == tags.OTHER else _ENDS[tag])

    def take(self) -> list[Event]:
        events = self._events
        self._events = []
        return events
