"""The writer that turns a flow into atoms, and ranks the gaps between them as places to cut.

A footnote and its reference seldom share a piece, and a renderer drops a definition that nothing
refers to. So both become text here, as `[1]`. So does a link or object that no piece could hold.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Operand, Writer
from streamdown.flow.tape import Tape
from streamdown.flow.urls import Urls
from streamdown.sectioning import atoms
from streamdown.sectioning.atoms import Atom, Context, unlink
from streamdown.sectioning.cutter import Cutter
from streamdown.sectioning.drafts import Drafts
from streamdown.sectioning.frames import Frame, after
from streamdown.sectioning.outline import Outline
from streamdown.sectioning.section import Section, Sizes
from streamdown.sectioning.words import WordWriter, begins_sentence

# A longer stretch with nothing visible in it is not kept, and so ends the piece.
_LONGEST_GAP: Final = 200_000
# A header that takes this much tape for each unit of a piece's length will never be repeated.
_HEADER_BUDGET: Final = 128


@final
class Recorder(WordWriter):
    """Hands each atom to the cutter as soon as it is whole."""

    def __init__(self, settings: Settings, urls: Urls, meter: Meter, sizes: Sizes) -> None:
        super().__init__()
        drafts = Drafts(settings, urls, meter, sizes)
        self._cutter = Cutter(drafts, meter)
        self._drafts = drafts
        self._outline = Outline()
        self._top: Frame | None = None
        self._styles: i64 = 0
        self._link: Operand | None = None
        self._link_is_new = False
        self._in_code = False
        self._in_header = False
        self._header: Tape | None = None
        # What has come since the latest atom, and how good a place for a cut that makes.
        self._gap: Tape | None = None
        self._rank: i64 = atoms.OUTER_BLOCK
        self._latest = Atom(Context(None, 0, None), 0, b"")
        self._latest_in_header = False
        # The latest word, but for marks of footnotes, which follow a sentence's full stop.
        self._last_word = b""
        # The label of a footnote, which waits for its first word.
        self._label = b""
        # For each open footnote, the list that it has stepped out of.
        self._lists: list[Frame | None] = []

    def wants_anchors(self) -> bool:
        return True

    def take_sections(self) -> list[Section]:
        return self._cutter.take()

    def preview(self) -> Writer:
        return self._drafts.preview()

    def mark(self, operation: i64, number: i64) -> None:
        self.end_word()
        if operation == ops.NOTE_END:
            self._end_note()
        else:
            self._follow(operation, number)
            self._tape().mark(operation, number)
            if self._header is not None and operation != ops.ROW:
                self._header.mark(operation, number)
            self._check_tapes()

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.ANCHOR:
            self.end_word()
            self._outline.add_anchor(operand.text)
            self._tape()
        elif operation == ops.LINK or operation == ops.LANGUAGE:
            self._put_state(operation, operand)
        elif self._in_code:
            if ops.has_words(operation):
                self.say(operand.text)
        elif operation == ops.NOTE:
            self._begin_note(operand.text)
        elif operation == ops.NOTE_REFERENCE:
            self.end_word()
            self._add(b"[" + operand.text + b"]", 0, operation, None)
        else:
            self._put_object(operation, operand)

    def word(self, text: bytes, blanks: i64) -> None:
        if blanks:
            is_new_line = self._in_code and 10 in text
            self._raise(atoms.LINE if is_new_line else atoms.WORD)
        if blanks < len(text):
            self._add(text, blanks, atoms.TEXT, None)
            return
        self._tape().say(text)
        if self._header is not None:
            self._header.say(text)
        self._check_tapes()

    def checkpoint(self) -> None:
        self._cutter.check_size()

    def close(self) -> None:
        self.end_word()
        self._cutter.finish()

    def _follow(self, operation: i64, number: i64) -> None:
        top = self._top
        if operation == ops.STYLE:
            self._styles = number
        elif operation == ops.UNLINK:
            self._link = None
        elif operation == ops.BREAK or (self._in_code and operation != ops.CODE_BLOCK_END):
            self._raise(atoms.LINE)
        elif operation == ops.CHECKBOX:
            if top is not None and top.operation == ops.ITEM and self._rank >= atoms.BLOCK:
                self._top = top = Frame(top.parent, ops.ITEM, top.number)
                top.task = number
        elif operation == ops.BLOCK and self._outline.level:
            self._raise(atoms.WORD)
        else:
            self._outline.set_level(number if operation == ops.HEADING else 0)
            self._in_code = operation == ops.CODE_BLOCK
            if ops.is_structure(operation) and not ops.is_heading(operation):
                self._top = after(top, operation, number)
            if ops.is_tabular(operation):
                self._follow_table(operation)
            is_outer = top is None or self._top is None
            in_row = ops.is_cell(operation)
            self._raise(atoms.LINE if in_row else atoms.OUTER_BLOCK if is_outer else atoms.BLOCK)

    def _follow_table(self, operation: i64) -> None:
        top = self._top
        if operation == ops.TABLE_END:
            self._latest_in_header = False
        elif operation == ops.ROW and top is not None and top.parent is not None:
            self._in_header = not top.parent.number & ops.HEADLESS
            if self._in_header:
                self._header = Tape()
                self._header.restore(self._styles, self._link)
        elif operation == ops.ROW_END and top is not None and self._in_header:
            self._top = table = Frame(top.parent, ops.TABLE, ops.HEADLESS)
            table.header = self._header
            self._header = None
            self._in_header = False

    def _put_state(self, operation: i64, operand: Operand) -> None:
        self.end_word()
        top = self._top
        if operation == ops.LINK:
            self._link = operand
            self._link_is_new = True
        elif top is not None and self._in_code:
            self._top = top = Frame(top.parent, ops.CODE_BLOCK, 0)
            top.language = operand
        self._tape().put(operation, operand)
        if self._header is not None:
            self._header.put(operation, operand)
        self._check_tapes()

    def _put_object(self, operation: i64, operand: Operand) -> None:
        self.end_word()
        alone = Atom(Context(None, 0, None), 0, b"")
        alone.operation = operation
        alone.operand = operand
        markdown = self._drafts.write([alone], 0, 1)
        if markdown.isspace():
            self.say(b" ")
        elif self._drafts.fits(markdown):
            self._add(operand.text, 0, operation, operand)
        else:
            self.say(b" " + operand.text + b" ")

    def _begin_note(self, label: bytes) -> None:
        top = self._top
        in_list = top is not None and top.operation == ops.LIST
        self._lists.append(top if in_list else None)
        self.mark(ops.LIST_END if in_list else ops.BLOCK, 0)
        self._label = b"[" + label + b"] "

    def _end_note(self) -> None:
        self._label = b""
        left = self._lists.pop() if self._lists else None
        if left is None:
            self.mark(ops.BLOCK, 0)
        else:
            self.mark(ops.LIST, left.number | ops.CONTINUES)

    def _add(self, text: bytes, blanks: i64, operation: i64, operand: Operand | None) -> None:
        if len(self._label) and not self._in_code:
            label = self._label
            self._label = b""
            self._add(label, 0, ops.NOTE_REFERENCE, None)
        if self._link_is_new:
            self._judge_link(text if operand is None else b"x")
        rank = self._rank_of(text, blanks, operation)
        context = self._latest.context if self._gap is None else self._context()
        atom = self._latest = Atom(context, rank, text)
        atom.gap = self._gap
        atom.operation = operation
        atom.operand = operand
        self._gap = None
        self._rank = atoms.IN_WORD
        self._latest_in_header = self._in_header
        if operation != ops.NOTE_REFERENCE and not self._styles & ops.SUPERSCRIPT:
            self._last_word = text
        if self._header is not None:
            atom.play(self._header, 0)
            self._check_tapes()
        self._cutter.add(atom)

    def _judge_link(self, word: bytes) -> None:
        self._link_is_new = False
        link = self._link
        if link is not None and len(link.url):
            markdown = self._drafts.write([Atom(Context(None, 0, link), 0, word)], 0, 1)
            if not self._drafts.fits(markdown):
                unlink(link)

    def _rank_of(self, text: bytes, blanks: i64, operation: i64) -> i64:
        """Rank the gap before an atom, and enter the atom in the outline."""
        rank = self._rank
        outline = self._outline
        before = self._latest.context
        if outline.level:
            is_picture = operation == ops.IMAGE or operation == ops.MEDIA
            words = b"" if operation == ops.NOTE_REFERENCE else text
            if outline.add_words(b" " + words if rank else words, is_picture):
                is_subheading = 0 < before.level < outline.level and rank != atoms.SECTION
                return atoms.AFTER_LEAD if is_subheading else atoms.SECTION
        if rank == atoms.SECTION:
            return rank
        if before.level or self._latest_in_header:
            return atoms.AFTER_LEAD if rank >= atoms.BLOCK else min(rank, atoms.IN_PHRASE)
        if rank >= atoms.LINE or self._in_code:
            return rank
        link = self._link
        if link is not None and link is before.link and len(link.url):
            return min(rank, atoms.IN_PHRASE)
        if begins_sentence(self._last_word, text, blanks, rank == atoms.WORD):
            return atoms.SENTENCE
        is_apart = link is not before.link or operation == ops.IMAGE
        return max(rank, atoms.IN_PHRASE) if is_apart else rank

    def _context(self) -> Context:
        context = Context(self._top, self._styles, self._link)
        context.heading = self._outline.heading
        context.level = self._outline.level
        context.anchor = self._outline.anchor
        return context

    def _raise(self, rank: i64) -> None:
        self._rank = max(self._rank, rank)

    def _tape(self) -> Tape:
        if self._gap is None:
            self._gap = Tape()
        return self._gap

    def _check_tapes(self) -> None:
        if self._gap is not None and self._gap.size > _LONGEST_GAP:
            self._gap.clear()
            self._rank = atoms.SECTION
        header = self._header
        if header is not None and header.size > _HEADER_BUDGET * self._drafts.max_length:
            self._header = None
