"""Choosing where each piece ends: at the best kind of gap that gives a piece which fits.

Atoms are held until they make more than one piece. A search looks no further than twice what
fits, so the work for a piece is proportional to its size, times the logarithm of that.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.errors import ConfigError
from streamdown.sectioning import atoms
from streamdown.sectioning.atoms import Atom, unlink
from streamdown.sectioning.drafts import EVERYTHING, NOTHING, Drafts
from streamdown.sectioning.section import Section

# About what atoms take in memory for each character of prose.
_USUAL_COST: Final = 32
# Atoms that take this much and still fit are made a piece, so that memory stays flat.
_BUDGET: Final = 2**22
_BUDGET_FOR_EACH: Final = 1024
_SHORTEST_REACH: Final = 16
# A list or table is kept for the next piece only if this one is already so full.
_FULL_ENOUGH: Final = 0.5


@final
class Cutter:
    """Takes atoms, and makes sections of them."""

    def __init__(self, drafts: Drafts, meter: Meter) -> None:
        self._drafts = drafts
        self._meter = meter
        self._atoms: list[Atom] = []
        self._size: i64 = 0
        self._next_look: i64 = 0
        self._reach: i64 = _SHORTEST_REACH
        self._sections: list[Section] = []
        self._written: i64 = 0
        # What the piece that is being cut goes without, and its longest draft that fits.
        self._without: i64 = NOTHING
        self._draft = ""

    def add(self, atom: Atom) -> None:
        if atom.rank == atoms.SECTION:
            self.finish()
        self._atoms.append(atom)
        self._account(atom.size())
        if self._size >= max(self._next_look, _USUAL_COST * self._drafts.max_length):
            self._cut_pieces(False)

    def finish(self) -> None:
        """Make sections of all the atoms that are held."""
        self._cut_pieces(True)

    def check_size(self) -> None:
        self._meter.check_output(self._written)

    def take(self) -> list[Section]:
        sections = self._sections
        self._sections = []
        return sections

    def _cut_pieces(self, is_last: bool) -> None:
        budget = _BUDGET + _BUDGET_FOR_EACH * self._drafts.max_length
        while self._atoms:
            end = self._cut(self._drafts.sacrifice(self._atoms[0].context))
            if end == len(self._atoms) and not is_last and self._size < budget:
                break
            if end:
                self._emit(end)
        self._next_look = 2 * self._size

    def _cut(self, without: i64) -> i64:
        """How many atoms the next piece has. 0 means that they were changed, so try again."""
        self._without = without
        bound = self._reach
        while True:
            end = self._last_end(bound)
            if not self._fits(end):
                break
            if end < bound or end == len(self._atoms):
                return end
            bound *= 2
        cut = self._furthest(atoms.OUTER_BLOCK, 0, end)
        if cut and self._drafts.share(self._draft) >= _FULL_ENOUGH:
            return cut
        for rank in range(i64(atoms.BLOCK), atoms.AFTER_LEAD, -1):
            cut = self._furthest(rank, 0, end)
            if cut:
                return cut
        return self._cut_badly(end)

    def _last_end(self, bound: i64) -> i64:
        """A piece that goes without markup ends with its block, so the next gets its own back."""
        bound = min(bound, len(self._atoms))
        if self._without != NOTHING:
            for i in range(i64(1), bound):
                if self._atoms[i].rank == atoms.OUTER_BLOCK:
                    return i
        return bound

    def _cut_badly(self, end: i64) -> i64:
        """Not even the first word or link fits, with the headings before it."""
        held = self._atoms
        lead = self._furthest(atoms.AFTER_LEAD, 0, end)
        if lead and self._drafts.fits(self._drafts.write(held, lead, self._word_end(lead))):
            return lead
        context = held[lead].context
        link = context.link
        if link is not None and link.url and not self._drafts.leaves_room(context, self._without):
            unlink(link)
            return 0
        cut = self._furthest(atoms.IN_PHRASE, lead, end) or self._furthest(atoms.IN_WORD, lead, end)
        return cut or lead or self._break_first()

    def _word_end(self, start: i64) -> i64:
        end = start + 1
        while end < len(self._atoms) and self._atoms[end].rank < atoms.AFTER_LEAD:
            end += 1
        return end

    def _break_first(self) -> i64:
        first = self._atoms[0]
        link = first.context.link
        if link is not None and len(link.url):
            unlink(link)
        elif first.operand is not None or len(first.text.decode()) > 1:
            parts = first.parts()
            self._atoms[:1] = parts
            self._account(_size_of(parts) - first.size())
        elif self._without != EVERYTHING:
            return self._cut(EVERYTHING)
        else:
            raise ConfigError(
                f"max_chars is {self._drafts.max_length}, which is too small for even the "
                f"character {first.text.decode()!r} and a newline; raise it"
            )
        return 0

    def _furthest(self, rank: i64, start: i64, end: i64) -> i64:
        """The last cut between `start` and `end`, of this rank or better, that fits; or 0."""
        cuts = [i for i in range(start + 1, end) if self._atoms[i].rank >= rank]
        low: i64 = 0
        high: i64 = len(cuts)
        while low < high:
            middle = (low + high) >> 1
            if self._fits(cuts[middle]):
                low = middle + 1
            else:
                high = middle
        return cuts[low - 1] if low else 0

    def _fits(self, end: i64) -> bool:
        draft = self._drafts.write(self._atoms, 0, end, self._without)
        if not self._drafts.fits(draft):
            return False
        self._draft = draft
        return True

    def _emit(self, end: i64) -> None:
        piece = self._atoms[:end]
        del self._atoms[:end]
        self._account(-_size_of(piece))
        self._reach = max(2 * end, _SHORTEST_REACH)
        if not self._draft.isspace():
            self._written += len(self._draft)
            self.check_size()
            self._sections.append(_section(self._draft, piece))

    def _account(self, size: i64) -> None:
        self._size += size
        self._meter.charge(size)


def _size_of(piece: list[Atom]) -> i64:
    size: i64 = 0
    for atom in piece:
        size += atom.size()
    return size


def _section(markdown: str, piece: list[Atom]) -> Section:
    """A piece that begins with headings is known by the last of them."""
    context = piece[0].context
    for atom in piece:
        if not atom.context.level:
            break
        context = atom.context
    heading = context.heading
    anchor = heading.anchor if heading is not None and context.level else context.anchor
    return Section(markdown, () if heading is None else heading.path(), anchor.decode() or None)
