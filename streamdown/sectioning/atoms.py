"""The units that pieces are made of: a word or an object, with all that is needed to begin there.

A piece is a run of atoms. Whatever is invisible lies in the gap before an atom, and the gap before
the first atom of a piece is not played: its context says the same in fewer operations. A
horizontal rule lies in a gap too, so one that falls on a cut gives way to it.
"""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.flow.stage import Flow, Operand
from streamdown.flow.tape import Tape
from streamdown.sectioning.frames import Frame
from streamdown.sectioning.outline import Heading

# How good a place the gap before an atom is for a cut, from the worst up.
IN_WORD: Final = 0
IN_PHRASE: Final = 1  # Between the words of a link, a heading or a table's header.
AFTER_LEAD: Final = 2  # It would leave a heading or a header without what follows.
WORD: Final = 3
SENTENCE: Final = 4
LINE: Final = 5  # Or between cells.
BLOCK: Final = 6  # Or between items or rows.
OUTER_BLOCK: Final = 7  # Outside any list, quote or table.
SECTION: Final = 8  # Always cut.

TEXT: Final = 0
# About what an atom, or a tape beyond what it counts, takes in memory.
_OBJECT_COST: Final = 160
_WORDS: Final = re.compile(r"\s*\S+")


@final
class Context:
    """All that is in force at an atom. Neighbours share one until an operation comes between."""

    def __init__(self, top: Frame | None, styles: i64, link: Operand | None) -> None:
        self.top = top
        self.styles = styles
        self.link = link
        # The latest heading, and its level if the atom is part of it.
        self.heading: Heading | None = None
        self.level: i64 = 0
        self.anchor = b""


@final
class Atom:
    """A word with the blanks before it, or an object if there is a `piece`."""

    def __init__(self, context: Context, rank: i64, text: bytes) -> None:
        self.context = context
        self.rank = rank
        self.text = text
        self.gap: Tape | None = None
        self.operation: i64 = TEXT
        self.operand: Operand | None = None

    def size(self) -> i64:
        size: i64 = _OBJECT_COST + len(self.text)
        if self.gap is not None:
            size += 2 * _OBJECT_COST + self.gap.size
        if self.operand is not None:
            size += _OBJECT_COST + len(self.operand.url) + len(self.operand.title)
        return size

    def play(self, onward: Flow, start: i64) -> None:
        """Play the object, or the text from `start` on, without the gap."""
        if self.operand is not None:
            onward.put(self.operation, self.operand)
        else:
            onward.text(self.text, start, len(self.text))

    def parts(self) -> list["Atom"]:
        """The words of an object's text, or the characters of a word."""
        text = self.text.decode()
        if self.operand is None:
            parts = [Atom(self.context, IN_WORD, part.encode()) for part in text]
        else:
            words = _WORDS.findall(text.rstrip())
            parts = [Atom(self.context, WORD, word.encode()) for word in words]
            parts.append(Atom(self.context, IN_WORD, b" "))
        parts[0].gap = self.gap
        parts[0].rank = self.rank
        return parts


def unlink(link: Operand) -> None:
    """Leave only the text of a link, wherever it is written from now on."""
    link.url = b""
    link.resolved = True
