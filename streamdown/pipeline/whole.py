"""Converting a document that is all in memory, with as little setting up as possible.

Making the stages costs more than converting a small fragment, so each thread keeps its last ones.
"""

import threading
from typing import Final

from streamdown.options import Options
from streamdown.parse.parser import CHECKPOINT
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.renderer import Renderer

# Buffers never shrink, so only stages that have seen little input and output are kept.
_SMALL: Final = 2**14
_MOST_SPARES: Final = 4
_THIS_THREAD: Final = threading.local()


def convert_whole(source: str | bytes, options: Options) -> str:
    if len(source) > _SMALL:
        return _convert_once(source, options)
    spares: dict[Options, Pipeline[str]] = _THIS_THREAD.__dict__  # type: ignore[assignment]
    # Taken out while in use, since a hook may convert too, and a failure ends it.
    pipeline = spares.pop(options, None)
    if pipeline is None:
        if not _can_restart(options):
            return _convert_once(source, options)
        pipeline = Pipeline(options, Renderer, keeps_output=True)
    markdown = pipeline.feed(source) + pipeline.close_and_restart()
    if len(markdown) <= _SMALL:
        if len(spares) == _MOST_SPARES:
            spares.clear()
        spares[options] = pipeline
    return markdown


def _convert_once(source: str | bytes, options: Options) -> str:
    pipeline = Pipeline(options, Renderer, keeps_output=True)
    # In pieces, the output's buffer stays small enough for the cache.
    starts = range(0, len(source), CHECKPOINT)
    parts = [pipeline.feed(source[start : start + CHECKPOINT]) for start in starts]
    return "".join([*parts, pipeline.close()])


def _can_restart(options: Options) -> bool:
    """Whether there are only the stages that every conversion has."""
    has_selectors = options.include is not None or options.exclude is not None or options.rules
    has_metadata = options.article or options.metadata or options.front_matter
    return not (
        has_selectors or has_metadata or options.infer_headings or options.parser == "html5"
    )
