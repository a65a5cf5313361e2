"""The pipeline behind each public function, shared by the sync and the async ones."""

# Not compiled: it runs once for a document.

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from streamdown.base.meter import Meter
from streamdown.errors import ConfigError
from streamdown.options import Options, options_from
from streamdown.parse.events import Event
from streamdown.parse.sink import NullSink, Outlet
from streamdown.pipeline.guard import Pipeline
from streamdown.pipeline.renderer import Renderer

if TYPE_CHECKING:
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
    return Pipeline(options_from(options | {"article": True}), _NoOutput)


def for_sections(
    max_chars: int, length: Callable[[str], float] | None, options: dict[str, Any]
) -> "Pipeline[list[Section]]":
    from streamdown.sectioning.renderer import SectionRenderer

    return Pipeline(
        options_from(options),
        lambda chosen, meter: SectionRenderer(chosen, meter, max_chars, length),
    )


def for_events(options: dict[str, Any]) -> Pipeline[list[Event]]:
    return Pipeline(options_from(options), _Events)


def for_verdict(options: dict[str, Any]) -> Pipeline[list[bool]]:
    return Pipeline(options_from(options), _Verdict)


class _NoOutput(Outlet[tuple[()]]):
    def __init__(self, options: Options, meter: Meter) -> None:
        super().__init__(NullSink())

    def take(self) -> tuple[()]:
        return ()


class _Events(Outlet[list[Event]]):
    def __init__(self, options: Options, meter: Meter) -> None:
        from streamdown.parse.recorder import Recorder

        self._recorder = Recorder()
        super().__init__(self._recorder)

    def take(self) -> list[Event]:
        return self._recorder.take()


class _Verdict(Outlet[list[bool]]):
    def __init__(self, options: Options, meter: Meter) -> None:
        from streamdown.article.readerable import Readerable

        self._judge = Readerable()
        super().__init__(self._judge)

    def take(self) -> list[bool]:
        return [self._judge.verdict]
