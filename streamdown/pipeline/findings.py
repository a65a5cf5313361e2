"""What converters and streams show of their pipeline."""

# Not compiled: users see its docstrings.

from typing import TYPE_CHECKING, Any

from streamdown.pipeline.guard import Pipeline

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata
    from streamdown.pipeline.article import Article
    from streamdown.report import Report


class Findings:
    """What a conversion has found out about its document."""

    _pipeline: Pipeline[Any]

    @property
    def report(self) -> "Report":
        """The encoding, the counts and the problems, so far."""
        return self._pipeline.report

    @property
    def article(self) -> "Article":
        """The main content, once the whole document has been read. Needs `article=True`."""
        return self._pipeline.article

    @property
    def head_metadata(self) -> "Metadata":
        """What the page's head declares, known from the first output on. Needs `metadata=True`."""
        return self._pipeline.head_metadata()
