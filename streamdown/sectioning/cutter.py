"""Choosing where each piece ends: at the best kind of gap that gives a piece which fits.

Atoms are held until they make more than one piece. Their weights say where to look, so most pieces
are written once or twice; a search looks little further than what fits.
"""

from math import nextafter
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.base.meter import UNLIMITED, Meter
from streamdown.errors import ConfigError
from streamdown.flow import ops
from streamdown.sectioning import atoms
from streamdown.sectioning.atoms import Atom, divided, unlink
from streamdown.sectioning.context import common_heading, outermost
from streamdown.sectioning.drafts import EVERYTHING, NOTHING, Drafts
from streamdown.sectioning.section import Section, Sizes

# Atoms that take this much memory and still fit are made a piece, so that memory stays flat.
_BUDGET: Final = 2**22
_BUDGET_FOR_EACH: Final = 1024
# A search begins with atoms that seem to fill a piece this many times.
_LOOK_AHEAD: Final = 1.5
# If weights have misled it this often, it goes on by halving.
_GUESSES: Final = 3
# An entry, a list or a table is kept for the next piece only if this one is already so full.
_FULL_ENOUGH: Final = 0.5
# A piece that is emptier than this takes the start of a block that must be cut anyway.
_NEARLY_EMPTY: Final = 0.25

# In place of a cut: the atoms have been changed, or more of them are needed.
_AGAIN: Final = 0
_WAIT: Final = -1


@final
class _Search:
    """The search for the longest piece that measures at most `most`. A cut is a count of atoms."""

    def __init__(self, drafts: Drafts, held: list[Atom], omitted: i64, most: float) -> None:
        self._drafts: Final = drafts
        self._held: Final = held
        self.omitted: Final = omitted
        self._most: Final = most
        # Length for each unit of weight, in the latest draft.
        self.rate = 1.0
        # The piece ends at the first gap after `start` that has the rank `stop`, if not before.
        self._start: i64 = 0
        self._stop: i64 = atoms.SECTION
        # The weight of the atoms before each cut, up to the furthest that is in view.
        self._weights = vec[i64]([0])
        self.horizon: i64 = 0
        self._too_long: i64 = UNLIMITED
        self._fitting: Final[dict[int, tuple[str, float]]] = {}

    def begin(self, rate: float, start: i64, stop: i64) -> None:
        self.rate = rate
        self._start = start
        self._stop = stop
        self._look_ahead(start + 1)

    def is_end(self, cut: i64) -> bool:
        return cut == len(self._held) or (cut > self._start and self._held[cut].rank >= self._stop)

    def reach(self) -> i64:
        """How many atoms, at most, could have a part in the piece."""
        return min(self.horizon, self._too_long)

    def draft(self, cut: i64) -> tuple[str, float]:
        """The piece and its length, for a cut that was found."""
        return self._fitting[cut]

    def furthest(self, rank: i64, after: i64) -> i64:
        """The last cut past `after` that fits, and is of this rank or better or the end; or 0."""
        while True:
            cuts: list[int] = []
            for i in range(after + 1, min(self.horizon + 1, self._too_long)):
                if self.is_end(i) or self._held[i].rank >= rank:
                    cuts.append(i)
            cut = self._last_fitting(cuts)
            if self.is_end(self.horizon) or not self._fits(self.horizon):
                return cut
            self._look_ahead(2 * self.horizon)

    def _look_ahead(self, at_least: i64) -> None:
        weight = self._weights[self.horizon]
        while self.horizon == 0 or not self.is_end(self.horizon):
            if self.horizon >= at_least and float(weight) * self.rate > _LOOK_AHEAD * self._most:
                break
            weight += self._held[self.horizon].weight
            self._weights = append(self._weights, weight)
            self.horizon += 1

    def _last_fitting(self, cuts: list[int]) -> i64:
        low: i64 = 0
        high: i64 = len(cuts)
        guesses: i64 = 0
        while low < high:
            guess = (low + high) >> 1
            if guesses < _GUESSES:
                guesses += 1
                guess = high - 1
                while guess > low and float(self._weights[cuts[guess]]) * self.rate > self._most:
                    guess -= 1
            if self._fits(cuts[guess]):
                low = guess + 1
            else:
                high = guess
        return cuts[low - 1] if low else 0

    def _fits(self, cut: i64) -> bool:
        if cut >= self._too_long:
            return False
        if cut not in self._fitting:
            markdown = self._drafts.write(self._held, 0, cut, self.omitted)
            length = self._drafts.measure(markdown)
            self.rate = length / float(self._weights[cut])
            if not length <= self._most:
                self._too_long = cut
                return False
            self._fitting[cut] = (markdown, length)
        return True


@final
class Cutter:
    """Takes atoms, and makes sections of them."""

    def __init__(self, drafts: Drafts, meter: Meter, sizes: Sizes) -> None:
        self._drafts: Final = drafts
        self._meter: Final = meter
        self._most: Final = float(drafts.max_length)
        self._least: Final = float(min(sizes.min_chars, drafts.max_length))
        self._overlap: Final = float(min(sizes.overlap, drafts.max_length))
        self._budget: Final[i64] = _BUDGET + _BUDGET_FOR_EACH * drafts.max_length
        self._held: Final[list[Atom]] = []
        # How many of them repeat the end of the last piece.
        self._repeated: i64 = 0
        # The atom that the next piece begins with, and the markup that it must go without.
        self._first: Atom | None = None
        self._omitted: i64 = NOTHING
        self._cost: i64 = 0
        self._weight: i64 = 0
        self._weight_left: i64 = 0
        self._after_heading = False
        self._is_last = False
        self._search = _Search(drafts, self._held, NOTHING, self._most)
        self._sections: list[Section] = []
        self._written: i64 = 0

    def add(self, atom: Atom) -> None:
        self._held.append(atom)
        self._account(atom.cost, atom.weight)
        has_section_end = self._after_heading and not atom.is_lead
        self._after_heading = atom.is_lead and (self._after_heading or atom.level > 0)
        if has_section_end and self._least:
            # Looking again after each of many short sections would take quadratic time.
            has_section_end = self._weight >= 2 * self._weight_left
        is_enough = float(self._weight) * self._search.rate > _LOOK_AHEAD * self._most
        is_enough &= 4 * self._weight > 5 * self._weight_left
        if has_section_end or is_enough or self._cost >= self._budget:
            self._cut_pieces()

    def finish(self) -> None:
        """Make sections of all the atoms that are held."""
        self._is_last = True
        self._cut_pieces()

    def check_size(self) -> None:
        self._meter.check_output(self._written)

    def take(self) -> list[Section]:
        sections = self._sections
        self._sections = []
        return sections

    def _cut_pieces(self) -> None:
        while len(self._held) > self._repeated:
            if self._held[0] is not self._first:
                self._first = self._held[0]
                self._omitted = self._drafts.markup_to_omit(self._held[0])
            cut = self._cut(self._omitted)
            if cut == _WAIT or self._must_wait(cut):
                break
            if cut != _AGAIN:
                self._emit(cut)
        self._weight_left = self._weight

    def _must_wait(self, cut: i64) -> bool:
        """Whether the atoms to come might belong before this cut."""
        return cut == len(self._held) and not self._is_last and self._cost < self._budget

    def _begin_search(self, omitted: i64, most: float, start: i64, stop: i64) -> _Search:
        search = _Search(self._drafts, self._held, omitted, most)
        # A piece that omits markup ends with its block, so that the next gets its own back.
        search.begin(self._search.rate, start, i64(atoms.OUTER_BLOCK) if omitted else stop)
        return search

    def _cut(self, omitted: i64) -> i64:
        short = self._short_sections() if self._least and not omitted else i64(0)
        if self._must_wait(short):
            return _WAIT
        search = self._search = self._begin_search(omitted, self._most, short, atoms.SECTION)
        if self._must_wait(search.horizon):
            return _WAIT
        cut = search.furthest(atoms.OUTER_BLOCK, self._repeated)
        if cut and search.is_end(cut):
            return self._with_last_section(cut) if self._least and not omitted else cut
        for rank in (atoms.ENTRY, atoms.OUTER_BLOCK):
            cut = search.furthest(rank, self._repeated)
            if cut and search.draft(cut)[1] >= max(_FULL_ENOUGH * self._most, self._least):
                return cut
        for rank in (atoms.BLOCK, atoms.LINE):
            cut = search.furthest(rank, self._repeated)
            if cut and self._is_enough(cut, search.draft(cut)[1]):
                return cut
        return self._cut_line(search)

    def _is_enough(self, cut: i64, length: float) -> bool:
        if cut == len(self._held) or length >= max(_NEARLY_EMPTY * self._most, self._least):
            return True
        if length < self._least:
            return False
        weight = self._held[cut].weight
        for i in range(cut + 1, self._search.horizon):
            if self._held[i].rank >= atoms.LINE:
                break
            weight += self._held[i].weight
        return float(weight) * self._search.rate <= self._most

    def _short_sections(self) -> i64:
        """The last end of a section that leaves the piece under `min_chars`, or 0."""
        search = self._begin_search(NOTHING, nextafter(self._least, 0), 0, atoms.DROPPED)
        cut = search.furthest(atoms.SECTION, self._repeated)
        # Nothing can follow the end, which the next search has to find for itself.
        return cut - 1 if cut and search.is_end(cut) and not self._must_wait(cut) else cut

    def _with_last_section(self, cut: i64) -> i64:
        """Add the next section if it is short, and what follows that is under other headings."""
        held = self._held
        if cut == len(held) or held[cut].rank == atoms.DROPPED:
            return cut
        search = self._begin_search(NOTHING, self._most, cut, atoms.SECTION)
        end = search.horizon
        if self._must_wait(end):
            return _WAIT
        if not search.is_end(end) or (end < len(held) and held[end].level >= held[cut].level):
            return cut
        is_short = self._drafts.measure(self._drafts.write(held, cut, end, NOTHING)) < self._least
        if not is_short or search.furthest(atoms.SECTION, cut) != end:
            return cut
        self._search = search
        return end

    def _cut_line(self, search: _Search) -> i64:
        if self._divide(0, search.reach(), atoms.SENTENCE):
            return _AGAIN
        cut = search.furthest(atoms.SENTENCE, self._repeated)
        if cut:
            return cut
        if self._repeated:
            self._drop(self._repeated)
            return _AGAIN
        cut = search.furthest(atoms.AFTER_LEAD_IN, 0)
        if cut:
            return cut
        if self._divide(0, search.reach(), atoms.IN_PHRASE):
            return _AGAIN
        return search.furthest(atoms.WORD, 0) or self._cut_badly(search)

    def _cut_badly(self, search: _Search) -> i64:
        """Not even the first word or link fits, with the leads before it."""
        held, drafts = self._held, self._drafts
        lead = search.furthest(atoms.AFTER_LEAD, 0)
        if lead and drafts.fits(drafts.write(held, lead, self._word_end(lead), NOTHING)):
            return lead
        link = held[lead].link
        if (
            link is not None
            and link.url
            and not drafts.leaves_room(held[lead], search.omitted, True)
        ):
            unlink(link)
            return _AGAIN
        cut = search.furthest(atoms.IN_PHRASE, lead)
        if cut:
            return cut
        if self._divide(lead, search.reach(), atoms.IN_WORD):
            return _AGAIN
        return search.furthest(atoms.IN_WORD, lead) or lead or self._shed(search.omitted)

    def _word_end(self, start: i64) -> i64:
        end = start + 1
        while end < len(self._held) and self._held[end].rank < atoms.AFTER_LEAD:
            end += 1
        return end

    def _shed(self, omitted: i64) -> i64:
        """Not even one character or object fits, so it goes without its markup."""
        first = self._held[0]
        if first.link is not None and len(first.link.url):
            unlink(first.link)
        elif first.has_object:
            self._replace(0, divided(first, atoms.IN_PHRASE, True))
        elif omitted != EVERYTHING:
            return self._cut(EVERYTHING)
        else:
            raise ConfigError(
                f"max_chars is {self._drafts.max_length}, which is too small for even "
                f"{self._drafts.write(self._held, 0, 1, omitted)!r}; raise it"
            )
        return _AGAIN

    def _divide(self, start: i64, end: i64, grain: i64) -> bool:
        """Divide the atoms between two cuts; return whether that has made more of them."""
        count = len(self._held)
        while end > start:
            end -= 1
            if self._held[end].grain > grain:
                self._replace(end, divided(self._held[end], grain))
        return len(self._held) > count

    def _replace(self, index: i64, parts: list[Atom]) -> None:
        self._account(-self._held[index].cost, -self._held[index].weight)
        self._held[index : index + 1] = parts
        for part in parts:
            self._account(part.cost, part.weight)

    def _emit(self, cut: i64) -> None:
        markdown = self._search.draft(cut)[0]
        if not markdown.isspace():
            self._written += len(markdown)
            self.check_size()
            self._sections.append(_section(markdown, self._held, self._repeated, cut))
        if self._overlap and cut < len(self._held) and _may_overlap(self._held[cut]):
            self._keep_overlap(cut)
        else:
            self._drop(cut)

    def _keep_overlap(self, cut: i64) -> None:
        """Drop the piece, but for as many of its last sentences as `overlap` allows."""
        held = self._held
        rest = len(held) - cut
        self._divide(0, cut, atoms.SENTENCE)
        cut = len(held) - rest
        starts: list[int] = [cut]
        for i in range(cut - 1, 0, -1):
            if not _is_prose(held[i]) or held[i + 1].rank >= atoms.SECTION:
                break
            if held[i].rank >= atoms.AFTER_LEAD_IN or held[i - 1].is_lead:
                starts.append(i)
        low: i64 = 0
        high: i64 = len(starts) - 1
        while low < high:
            middle = (low + high + 1) >> 1
            length = self._drafts.measure(self._drafts.write(held, starts[middle], cut, NOTHING))
            if length <= self._overlap:
                low = middle
            else:
                high = middle - 1
        self._drop(starts[low])
        self._repeated = cut - starts[low]

    def _drop(self, count: i64) -> None:
        for i in range(count):
            self._account(-self._held[i].cost, -self._held[i].weight)
        del self._held[:count]
        self._repeated = 0

    def _account(self, cost: i64, weight: i64) -> None:
        self._cost += cost
        self._weight += weight
        self._meter.charge(cost)


def _is_prose(atom: Atom) -> bool:
    in_code = atom.top is not None and atom.top.operation == ops.CODE_BLOCK
    return not atom.is_lead and not in_code and outermost(atom.top, ops.TABLE) is None


def _may_overlap(following: Atom) -> bool:
    """What begins with a lead, or in the middle of a sentence, gains nothing from the last ones."""
    return atoms.AFTER_LEAD_IN <= following.rank < atoms.SECTION and not following.is_lead


def _section(markdown: str, held: list[Atom], start: i64, end: i64) -> Section:
    """A piece that begins with headings is known by the last of them."""
    first = body = start
    while body < end and held[body].is_lead:
        first = body if held[body].level else first
        body += 1
    heading = held[first].heading
    anchor = heading.anchor if heading is not None and held[first].level else held[first].anchor
    for i in range(body, end):
        if held[i].heading is not heading and not held[i].is_lead:
            heading = common_heading(heading, held[i].heading)
    anchor = anchor or held[min(body, end - 1)].anchor
    return Section(markdown, () if heading is None else heading.path, anchor.decode() or None)
