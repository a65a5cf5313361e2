"""The Markdown stage for callers who want pieces: events in, sections out."""

# Not compiled: it checks what users give it, and calls their function.

from collections.abc import Callable
from functools import partial
from numbers import Real

from streamdown.base.failure import HookError
from streamdown.base.meter import Meter
from streamdown.errors import ConfigError
from streamdown.flow.settings import settings_for
from streamdown.flow.urls import Urls
from streamdown.options import Options
from streamdown.parse.sink import Outlet
from streamdown.pipeline.renderer import sink_for
from streamdown.sectioning.cutter import Cutter
from streamdown.sectioning.drafts import Drafts
from streamdown.sectioning.recorder import Recorder
from streamdown.sectioning.section import Section

# No memory could hold a longer piece, and budgets derived from this still fit a native integer.
_LONGEST = 2**40


class SectionRenderer(Outlet[list[Section]]):
    """Give `sink` the events of a document, and `take` the sections as they are cut."""

    def __init__(
        self,
        options: Options,
        meter: Meter,
        max_chars: int,
        length: Callable[[str], float] | None = None,
    ) -> None:
        if type(max_chars) is not int or max_chars < 1:
            raise ConfigError(f"max_chars must be a whole number from 1 up, not {max_chars!r}")
        if length is not None and not callable(length):
            raise ConfigError(f"length must be a function of a string, not {length!r}")
        settings = settings_for(options)
        urls = Urls(settings.base_url, settings.rewrite_url)
        measure = partial(_measure, len if length is None else length)
        drafts = Drafts(settings, urls, meter, min(max_chars, _LONGEST), measure)
        self._cutter = Cutter(drafts, meter)
        super().__init__(sink_for(Recorder(self._cutter, drafts), settings, urls, meter))

    def take(self) -> list[Section]:
        return self._cutter.take()


def _measure(length: Callable[[str], object], markdown: str) -> float:
    try:
        answer = length(markdown)
        if not isinstance(answer, int | Real):
            raise TypeError(f"length must return a number, not {type(answer).__name__}")
        return float(answer)
    except Exception as error:
        raise HookError(error) from None
