"""The writer that turns a flow into atoms, and ranks the gaps between blocks as places to cut.

A footnote and its reference seldom share a piece, and a renderer drops a definition that nothing
refers to. So both become text here, as `[1]`. So does a link or object that no piece could hold.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import skip_blank
from streamdown.base.meter import Meter
from streamdown.base.spans import character_end, skip_controls, starts_with
from streamdown.flow import ops
from streamdown.flow.hold import Tape
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Operand, Writer
from streamdown.flow.urls import Urls
from streamdown.sectioning import atoms
from streamdown.sectioning.atoms import Atom, Divider, unlink
from streamdown.sectioning.context import Frame, Outline, after
from streamdown.sectioning.cutter import Cutter
from streamdown.sectioning.drafts import Drafts, close, reopen
from streamdown.sectioning.section import Section, Sizes

# Most lines take less tape than this, and are not even scanned. So that a longer one can be cut
# before it ends, its atom ends at a sentence; after two of these, at a word; after three, anywhere.
_STRETCH: Final = 1024
# With nothing visible for this long, the gap is not kept. It is a whole number of stretches.
_LONGEST_GAP: Final = 100 * _STRETCH
# A tape's text is copied when it is played after growing, so tapes are kept short.
_LONGEST_TAPE: Final = 2**14
# A header that takes this much tape for each unit of a piece's length will never be repeated.
_HEADER_BUDGET: Final = 128
# More terms in a row than this, if they also fill half a piece, are an index: they share no
# description.
_MOST_TERMS: Final = 12
_WIDE_COLON: Final = "：".encode()


@final
class Recorder(Divider):
    """Hands each atom to the cutter as soon as it is whole."""

    def __init__(self, settings: Settings, urls: Urls, meter: Meter, sizes: Sizes) -> None:
        super().__init__()
        drafts = Drafts(settings, urls, meter, sizes)
        self._drafts: Final = drafts
        self._cutter: Final = Cutter(drafts, meter, sizes)
        self._outline: Final = Outline()
        self.rank = atoms.OUTER_BLOCK
        # The size of the tape where the open atom or the gap began, and after the latest edge.
        self._stretch_start: i64 = 0
        self._edge_size: i64 = 0
        self._edge: i64 = ops.NONE
        # The open block: its level as a heading, its kind, and whether it has shown anything.
        self._level: i64 = 0
        self._kind: i64 = 0
        self._has_shown = False
        # The first of the leads that came last, and what else the latest atom ended in.
        self._first_lead: Atom | None = None
        self._terms: i64 = 0
        self._terms_weight: i64 = 0
        self._after_colon = False
        self._after_bold_line = False
        self._after_picture = False
        self._callouts: i64 = 0
        self._tables: i64 = 0
        # The header so far, while a table's is being recorded, and its latest atom.
        self._in_header = False
        self._header: Tape | None = None
        self._header_end: Atom | None = None
        # The cell from a row above that is being recorded, and how many cells are open in it.
        self._spanning: Tape | None = None
        self._spanning_depth: i64 = 0
        # The label of a footnote, which waits for its first word.
        self._label = b""
        self._in_label = False
        # For each open footnote, the list that it has stepped out of.
        self._lists: list[Frame | None] = []

    def wants_anchors(self) -> bool:
        return True

    def take_sections(self) -> list[Section]:
        return self._cutter.take()

    def preview(self) -> Writer:
        return self._drafts.preview()

    def text(self, data: bytes, i: i64, end: i64) -> None:
        if self._spanning is not None:
            self._spanning.text(data, i, end)
            return
        if len(self._label) and not self.in_code:
            i = skip_blank(data, i, end)
            if i < end:
                self._show_label()
        if self._is_at_edge():
            i = skip_controls(data, i, end)
        while i < end:
            stretch = self.tape.size - self._stretch_start
            stop = character_end(data, min(i + _STRETCH - stretch % _STRETCH, end), end)
            if self.atom is not None and stretch < _STRETCH:
                self.record(data, i, stop)
                i = stop
            else:
                i = self.scan(data, i, stop, self._least())
            self._check_stretch()

    def mark(self, operation: i64, number: i64) -> None:
        if self._spanning is not None or (operation == ops.CELL and number & ops.REPEATED):
            self._mark_spanning(operation, number)
        elif ops.is_state(operation):
            self.record_state(operation, number, None)
        elif operation == ops.NOTE_END:
            self._end_note()
        elif operation == ops.CHECKBOX:
            self._set_task(number)
        elif self._level and (operation == ops.BREAK or operation == ops.BLOCK):
            self.say(b" ")
        elif operation != ops.BLOCK or number or self._edge != ops.BLOCK or not self._is_at_edge():
            self._mark_edge(operation, number)
        self._check_stretch()

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.ANCHOR:
            self._outline.add_id(operand.text, self._level > 0 or self._kind == ops.TERM)
        elif operation == ops.NOTE_REFERENCE and not self.in_code:
            self._say_label(b"[" + operand.text + b"]")
        elif self._spanning is not None:
            if operation != ops.NOTE:
                self._spanning.put(operation, operand)
        elif operation == ops.LINK:
            self._put_link(operand)
        elif operation == ops.LANGUAGE:
            self._put_language(operand)
        elif self.in_code:
            if ops.has_words(operation):
                self.say(operand.text)
        elif operation == ops.NOTE:
            self._begin_note(operand.text)
        else:
            self._put_object(operation, operand)
        self._check_stretch()

    def checkpoint(self) -> None:
        self._cutter.check_size()

    def close(self) -> None:
        self.end_atom()
        lead = self._first_lead
        if lead is not None and lead.rank == atoms.SECTION:
            lead.rank = atoms.OUTER_BLOCK  # Headings with nothing under them are no section.
        self._cutter.finish()

    def record(self, data: bytes, start: i64, end: i64) -> None:
        if start == end:
            return
        super().record(data, start, end)
        if self._level and not self._in_label and not self._tables:
            self._outline.add_words(data, start, end, False)
        last = _ink_end(data, start, end)
        if last > start and self.atom is not None:
            is_wide = starts_with(data, max(last - len(_WIDE_COLON), start), last, _WIDE_COLON)
            is_prose = not self._tables and not self.in_code
            self._after_colon = is_prose and (is_wide or data[last - 1] == ord(":"))
            self._after_bold_line &= self.styles & ops.STRONG != 0
            self._after_picture = False
            self._outline.note_ink()

    def on_begin(self, atom: Atom) -> None:
        self._stretch_start = self.tape.size
        is_new = not self._has_shown
        self._has_shown = True
        is_legend = self._kind == ops.CAPTION and self._after_picture
        if is_new:
            self.in_lead = self._in_header or (
                not self._tables and (self._level > 0 or (self._kind != 0 and not is_legend))
            )
        atom.level, atom.kind, atom.is_lead = self._level, self._kind, self.in_lead
        if is_new:
            self._terms = self._terms + 1 if self._kind == ops.TERM else i64(0)
            if self._terms > _MOST_TERMS and 2 * self._terms_weight > self._drafts.max_length:
                self._first_lead = None
        if atom.rank != atoms.DROPPED and atom.rank >= atoms.LINE:
            atom.rank = self._rank_after_latest(atom.rank, is_new and is_legend)
        self._after_bold_line = is_new and self.top is None and not self.in_lead
        if not self.in_lead:
            self._first_lead = None
        elif self._first_lead is None:
            self._first_lead = atom
        lead = self._first_lead
        if is_new and lead is not None and not self._tables:
            self._enter_in_outline(lead)

    def on_end(self, atom: Atom) -> None:
        if atom.level and not self._tables:
            self._outline.update_heading()
        atom.heading, atom.anchor = self._outline.heading, self._outline.anchor
        self._terms_weight = self._terms_weight + atom.weight if self._terms else i64(0)
        if self._in_header:
            self._add_to_header(atom)
        if self.tape.size > _LONGEST_TAPE:
            self.change_tape()
        self._stretch_start = self.tape.size
        self._cutter.add(atom)

    def _rank_after_latest(self, rank: i64, is_legend: bool) -> i64:
        """The rank of an edge, given what is on its two sides."""
        if self._first_lead is not None or is_legend:
            return atoms.AFTER_LEAD if rank >= atoms.BLOCK else atoms.IN_PHRASE
        if self._after_colon or (self._after_bold_line and rank >= atoms.BLOCK):
            return atoms.AFTER_LEAD_IN
        return atoms.ENTRY if self._kind == ops.TERM and rank == atoms.OUTER_BLOCK else rank

    def _enter_in_outline(self, first_lead: Atom) -> None:
        if self._level:
            self._outline.begin_heading(self._level)
            if not self._callouts:
                first_lead.rank = max(first_lead.rank, atoms.SECTION)
        elif self._kind == ops.TERM:
            self._outline.begin_term(self.styles, self._terms > 1)

    def _is_at_edge(self) -> bool:
        """Whether nothing has come since an edge, so that blanks or another edge say nothing."""
        return self.atom is None and self.tape.size == self._edge_size and not self.in_code

    def _least(self) -> i64:
        stretches = (self.tape.size - self._stretch_start) // _STRETCH
        if self.atom is None or stretches < 2:
            return atoms.SENTENCE
        return atoms.IN_PHRASE if stretches == 2 else atoms.IN_WORD

    def _check_stretch(self) -> None:
        stretch = self.tape.size - self._stretch_start
        if stretch >= 4 * _STRETCH:
            if self.atom is not None:
                self.end_atom()
            elif stretch >= _LONGEST_GAP:
                self.change_tape()
                self._stretch_start = 0
                self._header = None
                self.rank = atoms.DROPPED

    def _mark_edge(self, operation: i64, number: i64) -> None:
        self.end_atom()
        self.tape.mark(operation, number)
        if operation == ops.BREAK or (self.in_code and operation != ops.CODE_BLOCK_END):
            self.begin_line(atoms.LINE)
        else:
            was_outer = self.top is None
            self._follow(operation, number)
            is_outer = was_outer or self.top is None
            self.begin_line(
                atoms.LINE
                if ops.is_cell(operation)
                else atoms.OUTER_BLOCK
                if is_outer
                else atoms.BLOCK
            )
        self._edge = operation
        self._edge_size = self.tape.size

    def _follow(self, operation: i64, number: i64) -> None:
        if self._has_shown:
            self._has_shown = False
            self._kind = 0
        self._level = number if operation == ops.HEADING else i64(0)
        self.in_code = operation == ops.CODE_BLOCK
        self._outline.begin_block()
        top = self.top
        if operation == ops.BLOCK:
            if number == ops.TERM or number == ops.CAPTION:
                self._kind = number
            elif number == ops.ASIDE:
                self._outline.enter_box(False)
            elif number == ops.ASIDE_END and self._first_lead is not None:
                self._outline.forget_aside()
            elif number == ops.ASIDE_END:
                self._outline.leave_box(False)
        elif ops.is_structure(operation) and not ops.is_heading(operation):
            if ops.is_tabular(operation):
                self._follow_table(operation, number)
            elif operation == ops.QUOTE:
                self._callouts += 1 if number else 0
                self._outline.enter_box(True)
            elif operation == ops.QUOTE_END and top is not None and top.operation == ops.QUOTE:
                self._callouts -= 1 if top.number else 0
                self._outline.leave_box(True)
            self.top = after(self.top, operation, number)

    def _follow_table(self, operation: i64, number: i64) -> None:
        table = self.top
        if operation == ops.TABLE:
            self._tables += 1
            if self._tables == 1 and not number & ops.HEADLESS:
                self._in_header = True
                self._header = None if number & ops.BEGINS_WITH_DATA else Tape()
                self._header_end = None
        elif operation == ops.TABLE_END:
            self._tables -= 1
            if self._tables == 0:
                self._in_header = False
                self._first_lead = None
        elif operation == ops.ROW and self._in_header and self._tables == 1 and table is not None:
            is_body = (
                number != ops.HEAD if table.number & ops.AS_HTML else self._header_end is not None
            )
            if is_body:
                self._end_header(table)

    def _add_to_header(self, atom: Atom) -> None:
        header = self._header
        if header is not None:
            if self._header_end is None:
                reopen(atom, header, 0)
            atom.play(header, self._header_end is not None)
            if header.size > _HEADER_BUDGET * self._drafts.max_length:
                self._header = None
        self._header_end = atom

    def _end_header(self, table: Frame) -> None:
        """The header's tape opens all that the table is in, and leaves the table open."""
        self._in_header = False
        self.top = body = Frame(table.parent, ops.TABLE, table.number | ops.HEADLESS)
        if self._header is not None and self._header_end is not None:
            close(self._header_end, self._header, table)
            body.header = self._header

    def _mark_spanning(self, operation: i64, number: i64) -> None:
        row = self.top
        if self._spanning is None:
            self._spanning = Tape()
            if row is not None:
                row.spanning = row.spanning or []
                row.spanning.append((row.column, self._spanning))
        if operation != ops.NOTE_END:
            self._spanning.mark(operation, number)
        if ops.is_cell(operation):
            self._spanning_depth += 1 if operation == ops.CELL else -1
            if self._spanning_depth == 0:
                self._spanning = None

    def _set_task(self, checked: i64) -> None:
        top = self.top
        self.tape.mark(ops.CHECKBOX, checked)
        if top is not None and top.operation == ops.ITEM and self.rank >= atoms.BLOCK:
            self.top = top = Frame(top.parent, ops.ITEM, top.number)
            top.task = checked

    def _put_language(self, language: Operand) -> None:
        top = self.top
        self.tape.put(ops.LANGUAGE, language)
        if top is not None and self.in_code:
            self.top = top = Frame(top.parent, ops.CODE_BLOCK, 0)
            top.language = language

    def _put_link(self, link: Operand) -> None:
        drafts = self._drafts
        if drafts.may_overflow(link) and not drafts.fits(drafts.alone(ops.LINK, link)):
            unlink(link)
        self.record_state(ops.LINK, 0, link)

    def _put_object(self, operation: i64, operand: Operand) -> None:
        drafts = self._drafts
        # An image that the options leave out must not pass for the content under a heading.
        is_decisive = self.atom is None and (self._level > 0 or self._first_lead is not None)
        if is_decisive or drafts.may_overflow(operand):
            markdown = drafts.alone(operation, operand)
            if markdown.isspace() or not drafts.fits(markdown):
                self.say(b" " if markdown.isspace() else b" " + operand.text + b" ")
                return
        if len(self._label):
            self._show_label()
        self.record_object(operation, operand, self._least())
        is_picture = operation == ops.IMAGE or operation == ops.MEDIA
        self._after_picture = is_picture
        self._after_colon = self._after_bold_line = False
        self._outline.note_ink()
        if self._level and not self._tables:
            words = operand.text + b" " if is_picture else operand.text
            self._outline.add_words(words, 0, len(words), is_picture)

    def _begin_note(self, label: bytes) -> None:
        top = self.top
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

    def _show_label(self) -> None:
        label = self._label
        self._label = b""
        self._say_label(label)

    def _say_label(self, label: bytes) -> None:
        """A footnote's mark is no part of a heading's words."""
        self._in_label = True
        self.say(label)
        self._in_label = False


def _ink_end(data: bytes, start: i64, end: i64) -> i64:
    """Where the spaces and no-break spaces at the end of a text begin."""
    while end > start:
        if data[end - 1] <= ord(" "):
            end -= 1
        elif data[end - 1] == 0xA0 and data[end - 2] == 0xC2:
            end -= 2
        else:
            break
    return end
