"""The interfaces of the stages that a flow passes through; `ops` has its vocabulary."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from streamdown.flow import ops


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Operand:
    """What an operation needs beyond a number."""

    def __init__(self, text: bytes, url: bytes = b"", title: bytes = b"") -> None:
        self.text = text
        self.url = url
        self.title: Final = title
        # Whether `url` is final. A link may be written many times, or never.
        self.resolved = False
        # For `RAW`: the links and footnotes that its text cites or defines, with their operations.
        self.mentions: list[tuple[int, Operand]] | None = None


class Flow:
    """A stage that takes a flow."""

    def text(self, data: bytes, start: i64, end: i64) -> None:
        """Whole UTF-8 characters. Where a run of text is cut must not matter."""

    def mark(self, operation: i64, number: i64) -> None:
        pass

    def put(self, operation: i64, operand: Operand) -> None:
        pass

    def checkpoint(self) -> None:
        """Judge the size of the output so far."""

    def close(self) -> None:
        """The flow has ended."""

    def restart(self) -> None:
        """After the end of a document, get ready for another."""
        raise NotImplementedError

    def say(self, text: bytes) -> None:
        self.text(text, 0, len(text))

    def set_link(self, link: Operand | None) -> None:
        if link is None:
            self.mark(ops.UNLINK, 0)
        else:
            self.put(ops.LINK, link)

    def restore(self, styles: i64, link: Operand | None) -> None:
        """Bring the styles and the link up to date, after part of the flow went elsewhere."""
        self.mark(ops.STYLE, styles)
        self.set_link(link)


class Filter(Flow):
    """Passes on whatever its subclass does not change. Tapes are played through these."""

    def __init__(self, onward: Flow) -> None:
        self.onward: Final = onward

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self.onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        self.onward.mark(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        self.onward.put(operation, operand)


class Writer(Flow):
    """The last stage. Its tables have their cells in place, and only inline content in them."""

    def wants_anchors(self) -> bool:
        """Whether to be told the ids of elements."""
        return False

    def preview(self) -> "Writer":
        """A writer for a part of the flow, whose output a rule may change and hand back."""
        raise NotImplementedError

    def expect_place(self, has_neighbours: bool, in_heading_or_cell: bool, in_link: bool) -> None:
        """Tell a preview where its output will stand, and whether among other text."""

    def as_raw(self, text: bytes) -> Operand:
        """The operand of the `RAW` that stands for this preview, as a rule has changed it."""
        return Operand(text)

    def take(self) -> str:
        """Hand over the output that is settled."""
        raise NotImplementedError
