"""Converting a document that is all in memory, with as little setting up as possible.

Making the stages costs more than converting a small fragment, so each thread keeps its last ones.
"""

import threading
from functools import lru_cache
from typing import Final

import attrs

from streamdown.options import Options
from streamdown.pipeline.chunks import pieces
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.wiring import RESTARTABLE, Renderer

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
    parts = [pipeline.feed(piece) for piece in pieces(source)]
    return "".join([*parts, pipeline.close()])


@lru_cache(maxsize=64)
def _can_restart(options: Options) -> bool:
    return all(
        field.name in RESTARTABLE or getattr(options, field.name) == field.default
        for field in attrs.fields(Options)
    )
