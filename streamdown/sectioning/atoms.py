"""The units that pieces are made of, and dividing a flow into them.

An atom is a line at first, and is divided into sentences, words or characters only if a cut has to
fall in it. A piece is a run of atoms. Whatever is invisible lies in the gap before an atom, and the
gap before the first atom of a piece is not played: the atom's context says the same in fewer
operations. A horizontal rule lies in a gap too, so one that falls on a cut gives way to it.
"""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from streamdown.base.characters import skip_blank
from streamdown.base.spans import character_end
from streamdown.flow import ops
from streamdown.flow.hold import Tape
from streamdown.flow.stage import Flow, Operand, Writer
from streamdown.sectioning.context import Frame, Heading

# Ranks: how good a place a gap is for a cut. They are an order, and a greater one is better.
IN_WORD: Final = 0
IN_PHRASE: Final = 1  # Between the words of a link, or of a lead.
AFTER_LEAD: Final = 2  # It would part a lead from what that is about.
WORD: Final = 3
AFTER_LEAD_IN: Final = 4  # It would part "as follows:", or a bold line, from what follows.
SENTENCE: Final = 5
LINE: Final = 6  # Or between cells.
BLOCK: Final = 7  # Or between items or rows.
OUTER_BLOCK: Final = 8  # Outside any list, quote or table.
ENTRY: Final = 9  # Before a term.
SECTION: Final = 10  # Cut, unless that leaves a piece shorter than `min_chars`.
DROPPED: Final = 11  # The gap was too long to keep, so nothing can be joined across it.

# About what an atom takes in memory beside its stretch of tape, and in Markdown beside its text.
_OBJECT_COST: Final = 200
_MARKUP_WEIGHT: Final = 4
_NOWHERE: Final = -1

# What the latest characters were, for finding the start of a sentence.
_NO_STOP: Final = 0
_STOP: Final = 1
_WIDE_STOP: Final = 2  # Chinese and Japanese put no space after one.
_IN_CITATION: Final = 3  # In brackets straight after a stop, as in "shed.[1]".
_STOPS: Final = {stop.encode(): _STOP for stop in "…।؟"} | {
    stop.encode(): _WIDE_STOP for stop in "。！？"
}
_CLOSERS: Final = frozenset([closer.encode() for closer in "\"')]’”»」』）"])


@final
@mypyc_attr(acyclic=True)
class Atom:
    """A stretch of a tape with no edge of a block in it, and all that is needed to begin there."""

    def __init__(self, tape: Tape, top: Frame | None, styles: i64, link: Operand | None) -> None:
        self.tape: Final = tape
        self.gap: i64 = 0
        self.start: i64 = 0
        self.end: i64 = 0
        self.rank: i64 = IN_WORD
        # No gap inside it has this rank, or a better one.
        self.grain: i64 = BLOCK
        self.has_object = False
        # About how long it is in Markdown, and how much memory it takes.
        self.weight: i64 = 0
        self.cost: i64 = 0
        self.top: Final = top
        self.styles: Final = styles
        self.link: Final = link
        # The level of the heading that it is part of, and the kind of its block.
        self.level: i64 = 0
        self.kind: i64 = 0
        # Whether it is part of a heading, a term, a caption or a table's header.
        self.is_lead = False
        self.heading: Heading | None = None
        self.anchor = b""

    def play(self, onward: Flow, with_gap: bool) -> None:
        self.tape.play(onward, self.gap if with_gap else self.start, self.end)


class Divider(Writer):
    """Records inline content, and ends an atom at each gap whose rank is `least` or better."""

    def __init__(self) -> None:
        self.tape = Tape()
        self.top: Frame | None = None
        self.styles: i64 = 0
        self.link: Operand | None = None
        self.in_code = False
        self.in_lead = False
        # The atom that is open, and the rank of what has come since the last visible character.
        self.atom: Atom | None = None
        self.rank: i64 = IN_WORD
        # Places on the tape: the start of the gap, and of the line if nothing is visible on it yet.
        self.gap: i64 = 0
        self.line_start: i64 = _NOWHERE
        self._gap_size: i64 = 0
        self._weight: i64 = 0
        self._stop: i64 = _NO_STOP
        self._last_link: Operand | None = None

    def on_begin(self, atom: Atom) -> None:
        """Take an atom whose first character or object is about to be recorded."""

    def on_end(self, atom: Atom) -> None:
        """Take an atom that is whole."""

    def record(self, data: bytes, start: i64, end: i64) -> None:
        self.tape.text(data, start, end)
        self._weight += end - start

    def record_state(self, operation: i64, number: i64, link: Operand | None) -> None:
        if operation == ops.STYLE:
            self.styles = number
        else:
            self.link = link
        if link is None:
            self.tape.mark(operation, number)
        else:
            self.tape.put(operation, link)
            self._weight += weight_of(link)

    def record_object(self, operation: i64, operand: Operand, least: i64) -> None:
        self._reach(IN_PHRASE if operation == ops.IMAGE else IN_WORD, False, least)
        self.tape.put(operation, operand)
        self._weight += weight_of(operand)
        self._stop = _NO_STOP
        if self.atom is not None:
            self.atom.has_object = True

    def scan(self, data: bytes, i: i64, end: i64, least: i64) -> i64:
        """Record text up to its end, or to the first character of an atom; return where that is."""
        start = i
        while i < end:
            byte: i64 = data[i]
            stop = i + 1 if byte < 0x80 else character_end(data, i + 1, end)
            if byte == ord("\n") and self.in_code:
                self.record(data, start, i)
                self.end_atom()
                self.record(data, i, stop)
                self.begin_line(LINE)
                start = stop
            elif byte <= ord(" "):
                self.rank = max(self.rank, WORD)
            elif byte < 0xC2 or skip_blank(data, i, stop) == i:
                is_closer = self._stop != _NO_STOP and data[i:stop] in _CLOSERS
                may_begin = not (is_closer or ord("a") <= byte <= ord("z"))
                if self.atom is None or self._gap_rank(IN_WORD, may_begin) >= least:
                    self.record(data, start, i)
                    self._reach(IN_WORD, may_begin, least)
                    self._follow_stops(data, i, stop, is_closer)
                    self.record(data, i, stop)
                    return stop
                self._follow_stops(data, i, stop, is_closer)
                self.rank = IN_WORD
                self._last_link = self.link
            i = stop
        self.record(data, start, end)
        return end

    def begin_line(self, rank: i64) -> None:
        """The next atom starts here, and so keeps the indent of its line."""
        self.rank = max(self.rank, rank)
        self.line_start = self.tape.position()

    def end_atom(self) -> None:
        atom = self.atom
        if atom is not None:
            self.atom = None
            self.gap = atom.end = self.tape.position()
            atom.weight = self._weight + _MARKUP_WEIGHT
            atom.cost = self.tape.size - self._gap_size + _OBJECT_COST
            self._gap_size = self.tape.size
            self._weight = 0
            self.on_end(atom)

    def change_tape(self) -> None:
        """Forget the gap so far. The old tape lasts as long as its atoms do."""
        self.tape = Tape()
        self.gap = self._gap_size = self._weight = 0
        self.line_start = _NOWHERE

    def begin_atom(self, rank: i64) -> None:
        self.end_atom()
        atom = self.atom = Atom(self.tape, self.top, self.styles, self.link)
        atom.gap = self.gap
        atom.start = self.tape.position() if self.line_start == _NOWHERE else self.line_start
        atom.rank = rank
        self.line_start = _NOWHERE
        self.on_begin(atom)

    def _reach(self, at_least: i64, may_begin_sentence: bool, least: i64) -> None:
        """Something visible comes next."""
        rank = self._gap_rank(at_least, may_begin_sentence)
        if self.atom is None or rank >= least:
            if least == IN_WORD:
                self.line_start = _NOWHERE
            self.begin_atom(rank)
        self.rank = IN_WORD
        self._last_link = self.link

    def _gap_rank(self, at_least: i64, may_begin_sentence: bool) -> i64:
        rank = self.rank
        link = self.link
        if rank >= LINE or self.in_code:
            return rank
        if self.in_lead or (link is not None and link is self._last_link and len(link.url) > 0):
            return min(rank, IN_PHRASE)
        follows_stop = self._stop == _WIDE_STOP or (self._stop == _STOP and rank == WORD)
        if follows_stop and may_begin_sentence and not self.styles & ops.SUPERSCRIPT:
            return SENTENCE
        return max(rank, at_least if link is self._last_link else i64(IN_PHRASE))

    def _follow_stops(self, data: bytes, i: i64, stop: i64, is_closer: bool) -> None:
        """Quotation marks, brackets and the marks of footnotes come after a sentence's stop."""
        byte: i64 = data[i]
        if self._stop == _IN_CITATION:
            self._stop = _STOP if is_closer else _IN_CITATION if byte < 0x80 else _NO_STOP
        elif byte == ord("[") and self._stop == _STOP:
            self._stop = _IN_CITATION
        elif byte == ord(".") or byte == ord("!") or byte == ord("?"):
            self._stop = _STOP
        elif not is_closer and not self.styles & ops.SUPERSCRIPT:
            self._stop = _NO_STOP if byte < 0x80 else _STOPS.get(data[i:stop], _NO_STOP)


@final
class _Splitter(Divider):
    """Divides one atom again."""

    def __init__(self, whole: Atom, grain: i64, spells_objects: bool) -> None:
        super().__init__()
        self.parts: Final[list[Atom]] = []
        self._whole: Final = whole
        self._grain: Final = grain
        self._spells_objects: Final = spells_objects
        self.top = whole.top
        self.styles = whole.styles
        self.link = whole.link
        self.in_code = whole.top is not None and whole.top.operation == ops.CODE_BLOCK
        self.in_lead = whole.is_lead
        whole.tape.play(self.tape, whole.gap, whole.start)
        self.begin_line(IN_WORD)

    def text(self, data: bytes, start: i64, end: i64) -> None:
        while start < end:
            start = self.scan(data, start, end, self._grain)

    def mark(self, operation: i64, number: i64) -> None:
        if ops.is_state(operation):
            self.record_state(operation, number, None)
        else:
            self.tape.mark(operation, number)
            self.rank = max(self.rank, WORD)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LINK:
            self.record_state(operation, 0, operand)
        elif operation == ops.LANGUAGE:
            self.tape.put(operation, operand)
        elif self._spells_objects:
            self.say(b" " + operand.text + b" ")
        else:
            self.record_object(operation, operand, self._grain)

    def on_begin(self, atom: Atom) -> None:
        whole = self._whole
        if not self.parts:
            atom.rank = whole.rank
        atom.grain = self._grain
        atom.level, atom.kind, atom.is_lead = whole.level, whole.kind, whole.is_lead
        atom.heading, atom.anchor = whole.heading, whole.anchor
        self.parts.append(atom)


def divided(atom: Atom, grain: i64, spells_objects: bool = False) -> list[Atom]:
    """The parts of an atom between its gaps of rank `grain` or better, and at least one."""
    splitter = _Splitter(atom, grain, spells_objects)
    atom.play(splitter, False)
    if not splitter.parts:
        splitter.begin_atom(atom.rank)
    splitter.end_atom()
    # What follows the last visible character may set the styles of the next atom.
    splitter.parts[-1].end = splitter.tape.position()
    return splitter.parts


def weight_of(operand: Operand) -> i64:
    return len(operand.text) + len(operand.url) + len(operand.title) + _MARKUP_WEIGHT


def unlink(link: Operand) -> None:
    """Leave only the text of a link, wherever it is written from now on."""
    link.url = b""
    link.resolved = True
