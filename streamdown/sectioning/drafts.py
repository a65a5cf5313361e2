"""Writing a run of atoms as a document of its own, and judging its length.

Each draft goes through a fresh writer, with what was open at its first atom opened again. So a
piece is valid by construction, and its length is measured, never estimated.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Flow, Operand, Writer
from streamdown.flow.urls import Urls
from streamdown.sectioning.atoms import Atom, Context
from streamdown.sectioning.frames import close, columns, reopen
from streamdown.sectioning.section import Sizes
from streamdown.write.choice import new_writer

# What a piece goes without when its markup would leave too little room for its text.
_HEADER: Final = 1
_CONTAINERS: Final = 2
_TABLES: Final = 4
_THE_REST: Final = 8
NOTHING: Final = 0
EVERYTHING: Final = _HEADER | _CONTAINERS | _TABLES | _THE_REST
_SACRIFICES: Final = [NOTHING, _HEADER, _CONTAINERS, _HEADER | _TABLES, EVERYTHING & ~_THE_REST]
# Markup that every piece repeats may take this share of it. So output stays linear in the input.
_MOST_MARKUP: Final = 0.75
# No memory could hold a longer piece, and budgets derived from this still fit a native integer.
_LONGEST: Final = 2**40


@final
class Drafts:
    """Writes and measures the drafts of one document."""

    def __init__(
        self,
        settings: Settings,
        urls: Urls,
        meter: Meter,
        sizes: Sizes,
    ) -> None:
        self._settings = settings
        self._urls = urls
        self._meter = meter
        self.max_length: i64 = min(sizes.max_chars, _LONGEST)
        self._measure = sizes.measure

    def write(self, atoms: list[Atom], start: i64, end: i64, without: i64 = NOTHING) -> str:
        writer = new_writer(self._settings, self._urls, self._meter)
        onward: Flow = _Plainer(writer, without) if without else writer
        context = atoms[start].context
        reopen(context.top, onward, not without & _HEADER)
        if context.level:
            onward.mark(ops.HEADING, context.level)
        onward.restore(context.styles, context.link)
        # A line of code keeps its indent, but not the line ends before it.
        atoms[start].play(onward, atoms[start].text.rfind(b"\n") + 1)
        for i in range(start + 1, end):
            atom = atoms[i]
            if atom.gap is not None:
                atom.gap.play_all(onward)
            atom.play(onward, 0)
        close(atoms[end - 1].context.top, onward)
        writer.close()
        return writer.take()

    def preview(self) -> Writer:
        return new_writer(self._settings, self._urls, self._meter, is_preview=True)

    def share(self, markdown: str) -> float:
        """How much of a piece this takes up; it fits if that is at most 1."""
        return self._measure(markdown) / float(self.max_length)

    def fits(self, markdown: str) -> bool:
        return self.share(markdown) <= 1

    def leaves_room(self, context: Context, without: i64) -> bool:
        """Whether the markup that `context` calls for leaves enough of a piece for text."""
        # Writing out a giant row for each of its pieces would take quadratic time.
        if not without & _TABLES and columns(context.top) > 4 * self.max_length:
            return False
        return self.share(self.write([Atom(context, 0, b"x")], 0, 1, without)) <= _MOST_MARKUP

    def sacrifice(self, context: Context) -> i64:
        """The least that a piece which begins in `context` must go without, its link apart."""
        if context.top is None and not context.styles and not context.level:
            return NOTHING
        unlinked = Context(context.top, context.styles, None)
        unlinked.level = context.level
        for without in _SACRIFICES:
            if self.leaves_room(unlinked, without):
                return without
        return EVERYTHING


@final
class _Plainer(Flow):
    """Turns the structures that a piece goes without into paragraphs and lines."""

    def __init__(self, onward: Flow, without: i64) -> None:
        self._onward = onward
        self._without = without

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self._onward.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if not self._without & _kind(operation):
            self._onward.mark(operation, number)
        elif operation == ops.CELL:
            self._onward.mark(ops.BREAK, 0)
        elif operation != ops.STYLE and operation != ops.CELL_END:
            self._onward.mark(ops.BLOCK, 0)

    def put(self, operation: i64, operand: Operand) -> None:
        self._onward.put(operation, operand)


def _kind(operation: i64) -> i64:
    if ops.is_tabular(operation):
        return _TABLES
    if ops.is_container(operation):
        return _CONTAINERS
    return _THE_REST if operation == ops.STYLE or ops.is_structure(operation) else NOTHING
