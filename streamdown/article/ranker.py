"""The ranking pass as one piece: the windows of a side buffer in, a verdict on each out.

Ordinary Python goes through these classes and never hands a `vec` to compiled code, because mypyc
keeps a reference to such an argument for ever.
"""

from typing import final

from streamdown.article.buffer import SideBuffer
from streamdown.article.choice import STRICTNESS, choose
from streamdown.article.hints import Hints
from streamdown.article.model import trained
from streamdown.article.page import Page
from streamdown.article.segmenter import Segmenter
from streamdown.article.winners import Winners
from streamdown.options import Options


@final
class Verdict:
    """The score of each block of `page`, and which of them are the body."""

    def __init__(self, page: Page, options: Options) -> None:
        self.page = page
        self.scores = trained().score(page)
        self._body = choose(page, self.scores, STRICTNESS[options.favor], options.comments)

    def winners(self, trimmings: bool) -> Winners:
        return Winners(self.page, self._body, trimmings)


@final
class Ranker:
    """An iterator of verdicts, which ranks a window only when it is asked for."""

    def __init__(self, buffer: SideBuffer, options: Options) -> None:
        title, description, data = buffer.hints()
        self._segmenter = Segmenter(Hints(title, description, data))
        self._windows = buffer.windows()
        self._options = options

    def __iter__(self) -> "Ranker":
        return self

    def __next__(self) -> Verdict:
        return Verdict(self._segmenter.read(next(self._windows)), self._options)
