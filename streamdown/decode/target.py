"""What the decoder writes to."""

from mypy_extensions import mypyc_attr


@mypyc_attr(allow_interpreted_subclasses=True)
class Target:
    """Takes the document as UTF-8."""

    def write(self, data: bytes) -> None:
        """Take whole, valid characters."""
        raise NotImplementedError

    def replaced(self) -> None:
        """The next character written is U+FFFD, standing for bytes that were not valid."""

    def close(self) -> None:
        """The document has ended."""

    def restart(self) -> None:
        """After `close`, get ready for another document."""
        raise NotImplementedError
