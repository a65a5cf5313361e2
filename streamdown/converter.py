"""The converter that callers feed themselves."""

from typing import Any

from streamdown.options import options_from
from streamdown.pipeline.chunks import Chunk
from streamdown.pipeline.findings import Findings
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.wiring import Renderer


class Converter(Findings):
    """Converts one document that arrives in chunks.

    Call `feed` with each chunk and `close` at the end. The strings that they return, joined, are
    the Markdown, wherever the chunks were cut.

    Args:
        **options: See docs/options.md.
    """

    def __init__(self, **options: Any) -> None:
        self._pipeline: Pipeline[str] = Pipeline(options_from(options), Renderer)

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
