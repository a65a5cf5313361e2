"""The pipeline behind each public function, shared by the sync and the async ones."""

# Not compiled: it runs once for a document.

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from streamdown.errors import ConfigError
from streamdown.options import options_from
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.wiring import (
    Events,
    NoOutput,
    ReaderableVerdict,
    Renderer,
    SectionRenderer,
)

if TYPE_CHECKING:
    from streamdown.parse.events import Event
    from streamdown.sectioning.section import Section


def for_markdown(options: dict[str, Any]) -> Pipeline[str]:
    return Pipeline(options_from(options), Renderer)


def for_whole_markdown(options: dict[str, Any]) -> Pipeline[str]:
    return Pipeline(options_from(options), Renderer, keeps_output=True)


def unless_empty(markdown: str) -> tuple[str, ...]:
    return (markdown,) if markdown else ()


def for_article(options: dict[str, Any]) -> Pipeline[tuple[()]]:
    if options.get("article", True) is not True:
        raise ConfigError("extract() always finds the article; leave the option article out")
    return Pipeline(options_from(options | {"article": True}), NoOutput)


def for_sections(
    max_chars: int,
    length: Callable[[str], float] | None,
    min_chars: int,
    overlap: int,
    options: dict[str, Any],
) -> "Pipeline[list[Section]]":
    from streamdown.sectioning.section import Sizes

    sizes = Sizes(max_chars, length, min_chars, overlap)
    return Pipeline(options_from(options), partial(SectionRenderer, sizes))


def for_events(options: dict[str, Any]) -> "Pipeline[list[Event]]":
    return Pipeline(options_from(options), Events)


def for_verdict(options: dict[str, Any]) -> Pipeline[list[bool]]:
    return Pipeline(options_from(options), ReaderableVerdict)
