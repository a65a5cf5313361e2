"""The converter that every other entry point is built on."""

from typing import TYPE_CHECKING, Any

from streamdown.markdown.renderer import Renderer
from streamdown.options import options_from
from streamdown.pipeline import Outlet, Pipeline

if TYPE_CHECKING:
    from streamdown.article.metadata.collector import MetadataCollector


class Converter(Pipeline[str]):
    """Converts one document that arrives in chunks.

    Call `feed` with each chunk and `close` at the end. The strings that they return, joined, are
    the Markdown, wherever the chunks were cut.

    Args:
        **options: See docs/options.md.
    """

    def __init__(self, **options: Any) -> None:
        chosen = options_from(options)
        super().__init__(chosen, Renderer)
        if chosen.front_matter and self._collector is not None:
            self._outlet = _WithFrontMatter(self._outlet, self._collector, chosen.base_url)


class _WithFrontMatter:
    """Puts what the head declares before the first output, which comes after the head."""

    def __init__(
        self, page: Outlet[str], collector: "MetadataCollector", base_url: str | None
    ) -> None:
        self.sink = page.sink
        self._page = page
        self._collector = collector
        self._base_url = base_url
        self._has_begun = False

    def take(self) -> str:
        output = self._page.take()
        if self._has_begun or not output:
            return output
        from streamdown.article.metadata.frontmatter import front_matter
        from streamdown.article.metadata.resolve import resolve

        self._has_begun = True
        header = front_matter(resolve(self._collector, self._base_url, head_only=True))
        return header.rstrip("\n") + output if output == "\n" else header + output
