"""The converter that callers feed themselves."""

from typing import TYPE_CHECKING, Any

from streamdown.markdown.renderer import Renderer
from streamdown.options import options_from
from streamdown.pipeline import Chunk, Pipeline
from streamdown.report import Report

if TYPE_CHECKING:
    from streamdown.article.result import Article


class Converter:
    """Converts one document that arrives in chunks.

    Call `feed` with each chunk and `close` at the end. The strings that they return, joined, are
    the Markdown, wherever the chunks were cut.

    Args:
        **options: See docs/options.md.
    """

    def __init__(self, **options: Any) -> None:
        self._pipeline = Pipeline(options_from(options), Renderer)

    def feed(self, chunk: Chunk) -> str:
        """Take the next piece of the document.

        Args:
            chunk: Text or bytes, cut anywhere. One document is all text or all bytes.

        Returns:
            The Markdown that is now settled, which may be none.
        """
        return self._pipeline.feed(chunk)

    def close(self) -> str:
        """End the document, and return the rest of the Markdown."""
        return self._pipeline.close()

    @property
    def report(self) -> Report:
        """The encoding, the counts and the problems, so far."""
        return self._pipeline.report

    @property
    def article(self) -> "Article":
        """The main content, once the document has ended. Needs `article=True`."""
        return self._pipeline.article
