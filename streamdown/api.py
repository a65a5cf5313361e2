"""The functions that read a whole source.

A source is HTML as `str` or any bytes-like object, an `os.PathLike`, a file object, an iterable of
chunks, an HTTP response, or an lxml element or tree. A `str` is never a path or a URL.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from streamdown.options import MAX_CHARS, options_from
from streamdown.pipeline import outlets
from streamdown.pipeline.whole import convert_whole
from streamdown.sources.streams import Stream, open_stream

if TYPE_CHECKING:
    from streamdown.parse.events import Event
    from streamdown.pipeline.article import Article
    from streamdown.sectioning.section import Section


def convert(source: Any, **options: Any) -> str:
    """Return the Markdown of a whole document, which counts against `max_memory`.

    Args:
        source: HTML as text or bytes, a path, a file, chunks, an HTTP response or an lxml element.
        **options: See docs/options.md.
    """
    if type(source) is bytes or type(source) is str:
        return convert_whole(source, options_from(options))
    return "".join(open_stream(source, options, outlets.for_whole_markdown, outlets.unless_empty))


def stream(source: Any, **options: Any) -> Stream[str]:
    """Return an iterator over the Markdown, in non-empty chunks, as the source is read.

    Args:
        source: As for `convert`.
        **options: See docs/options.md.
    """
    return open_stream(source, options, outlets.for_markdown, outlets.unless_empty)


def extract(source: Any, **options: Any) -> "Article":
    """Return the main content of a page, and its metadata.

    Args:
        source: As for `convert`.
        **options: See docs/options.md.
    """
    nothing: Stream[None] = open_stream(source, options, outlets.for_article, iter)
    next(nothing, None)
    return nothing.article


def sections(
    source: Any,
    max_chars: int = MAX_CHARS,
    length: Callable[[str], float] | None = None,
    *,
    min_chars: int = 0,
    overlap: int = 0,
    **options: Any,
) -> "Stream[Section]":
    """Return an iterator over pieces of the document for search, each of them valid Markdown.

    Args:
        source: As for `convert`.
        max_chars: The greatest length of a piece.
        length: Measures a piece in place of `len`, to count tokens for instance.
        min_chars: Neighbours that are shorter than this are joined.
        overlap: How much of its end a piece that was cut repeats in the next, in whole sentences.
        **options: See docs/options.md.
    """
    new_pipeline = partial(outlets.for_sections, max_chars, length, min_chars, overlap)
    return open_stream(source, options, new_pipeline, iter)


def events(source: Any, **options: Any) -> "Stream[Event]":
    """Return an iterator over the repaired document: balanced `Start` and `End`, and `Text`.

    Args:
        source: As for `convert`.
        **options: See docs/options.md. Those about Markdown have no effect.
    """
    return open_stream(source, options, outlets.for_events, iter)


def is_readerable(source: Any, **options: Any) -> bool:
    """Return whether a page has enough prose for a reader view. Stops reading once it has.

    Args:
        source: As for `convert`.
        **options: See docs/options.md. Those about Markdown have no effect.
    """
    with open_stream(source, options, outlets.for_verdict, iter) as verdicts:
        return any(verdicts)
