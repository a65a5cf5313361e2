"""The interfaces between the stages. They are base classes because a `Protocol` call is slow."""

from typing import Final, Generic, TypeVar, final

from mypy_extensions import i64, mypyc_attr

from streamdown.html.element import Element

Product = TypeVar("Product", covariant=True)


@mypyc_attr(allow_interpreted_subclasses=True)
class TokenSink:
    """Takes tokens as the document has them, balanced or not."""

    def start_tag(self, element: Element) -> i64:
        """Take a start tag; return its number if raw text follows it, or else 0."""
        raise NotImplementedError

    def end_tag(self, element: Element) -> None:
        raise NotImplementedError

    def text(self, data: bytes, start: i64, end: i64) -> None:
        raise NotImplementedError

    def declaration(self, xml: bool) -> None:
        """Note an XML declaration or a doctype."""

    def reads_text(self) -> bool:
        """Whether the raw text that is being scanned should be passed on."""
        return True

    def allows_cdata(self) -> bool:
        return False

    def close(self) -> None:
        """The input has ended."""

    def restart(self) -> None:
        """After `close`, get ready for another document."""
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True)
class Sink:
    """Takes a well-formed document: one `html` element, and an `end` for every `start`."""

    def start(self, element: Element) -> None:
        """An element begins. `element` is only valid during this call."""

    def text(self, data: bytes, start: i64, end: i64) -> None:
        """Whole UTF-8 characters, never none. Where a run of text is cut must not matter."""

    def reads_text(self) -> bool:
        """Whether to pass on the text of the open script, style or other raw-text element."""
        return True

    def end(self, tag: i64) -> None:
        """The innermost open element ends."""

    def retire(self, depth: i64) -> None:
        """The open element with `depth` ancestors stops formatting text; its `end` comes later.

        This is `</b>` in `<b><p>x</b>y</p>`, where a browser would move the paragraph.
        """

    def checkpoint(self) -> None:
        """A fixed offset has been reached: judge limits on what text alone makes grow."""

    def close(self) -> None:
        """The document has ended, and so has every element."""

    def restart(self) -> None:
        """After `close`, get ready for another document."""
        raise NotImplementedError


class NullSink(Sink):
    """Wants nothing."""

    def reads_text(self) -> bool:
        return False


@mypyc_attr(allow_interpreted_subclasses=True)
class Outlet(Generic[Product]):
    """The end of a pipeline: a sink, and a way to take what it has made so far."""

    def __init__(self, sink: Sink) -> None:
        self.sink = sink

    def take(self) -> Product:
        raise NotImplementedError


@final
class Tee(Sink):
    """Gives every event to two others."""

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
