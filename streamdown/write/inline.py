"""The content of one paragraph, heading or table cell.

Whitespace, breaks and changes of style wait for the next visible character, and so does the start
of the block itself. Whatever is still waiting when the block ends is dropped.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import ends_in_zero_width, prose_end, wide_space, zero_width
from streamdown.base.meter import UNLIMITED
from streamdown.base.spans import character_end, copy, skip_controls, write_byte
from streamdown.flow import ops
from streamdown.flow.settings import DOUBTFUL, FORCED, IN_CELL, IN_CODE, PLAIN, SPACE, Settings
from streamdown.flow.stage import Operand
from streamdown.flow.urls import Urls
from streamdown.write import escaping
from streamdown.write.citations import Citations
from streamdown.write.containers import Containers
from streamdown.write.escaping import Escaper, may_begin_block
from streamdown.write.markers import LINKED, Markers
from streamdown.write.output import NOTHING_HELD, Output

# How much of a block may be held while its escapes and emphasis are undecided.
BUDGET: Final = 2**15
_LONGEST_GAP: Final = 4096


@final
class Inline:
    """Writes text and the markers around it."""

    def __init__(
        self,
        output: Output,
        containers: Containers,
        settings: Settings,
        urls: Urls,
        citations: Citations,
    ) -> None:
        self._output: Final = output
        self._buffer: Final = output.buffer
        self._containers: Final = containers
        self._settings: Final = settings
        self.escaper: Final = Escaper(output, settings.underscores)
        self.markers: Final = Markers(output, self.escaper, urls, citations)
        # Which of the tables in `settings.byte_kinds` applies, as an offset into it.
        self._table: i64 = 0
        # The level of the heading that blocks belong to, or 0.
        self.heading: i64 = 0
        self.started = False
        self._start_size: i64 = 0
        # Whether anything below is waiting for the next visible character.
        self._waiting = True
        self._space = False
        self._gap: Final = BytesWriter()
        self._breaks: i64 = 0
        self._soft_break = False
        self._line_start: i64 = escaping.INLINE
        # `(` or `:` would turn the footnote reference just written into something else.
        self.after_reference = False

    def restart(self) -> None:
        self._table = self._start_size = 0
        self.escaper.restart()
        self.markers.restart()

    def text(self, data: bytes, i: i64, end: i64) -> None:
        while i < end:
            byte: i64 = data[i]
            if byte <= 32:
                i = self._whitespace(data, i, end)
            elif byte >= 0xC2 and self._invisible(data, i):
                i = self._keep_in_gap(data, i, character_end(data, i + 1, end))
            else:
                i = self._visible(data, i, end)

    def set_style(self, styles: i64) -> None:
        self.markers.want(styles)
        self._waiting = True

    def set_link(self, link: Operand | None) -> None:
        self.markers.want_link(link)
        self._waiting = True

    def space(self) -> None:
        if self.started or len(self._gap):
            self._space = self._waiting = True
            self.markers.note_gap()

    def line_break(self) -> None:
        if self.heading:
            self.space()
            return
        self._clear_gap()
        self._space = False
        if self.started:
            self._breaks += 1
            self._waiting = True
            self.markers.note_gap()
            self.markers.end(ops.CODE)
            if self._breaks > 1 and not self._output.in_cell:
                self.end_block()

    def begin_object(self, without: i64 = ops.CODE) -> None:
        """Get ready for something visible that is not text, and has none of these styles."""
        self._prepare(without)
        self._make_room()
        self._line_start = escaping.INLINE
        self.after_reference = False
        self._waiting = True

    def end_block(self) -> None:
        if self.started or len(self._gap):
            self._close_block()

    def _close_block(self) -> None:
        self._clear_gap()
        self._space = self._soft_break = False
        if not self.started:
            return
        if self.markers.open:
            self.markers.close_all()
        self.escaper.end_block()
        if self._is_underlined():
            width = min(max(self._output.size() - self._start_size, 3), 80)
            self._containers.new_line()
            self._output.repeat(ord("=") if self.heading == 1 else ord("-"), width)
        self.started = self.after_reference = False
        self._breaks = 0
        self._waiting = True

    def _whitespace(self, data: bytes, i: i64, end: i64) -> i64:
        start = i
        i = skip_controls(data, i, end)
        if self.started and self._settings.strict:
            for position in range(start, i):
                self._strict_whitespace(data, position)
        else:
            self.space()
        return i

    def _strict_whitespace(self, data: bytes, i: i64) -> None:
        if data[i] == ord(" ") or data[i] == ord("\t"):
            if not self._soft_break and not self._breaks:
                self._keep_in_gap(data, i, i + 1)
        elif (
            data[i] != ord("\n")
            or self.heading
            or self._output.in_cell
            or self.markers.wanted & ops.CODE
        ):
            self._keep_in_gap(b" ", 0, 1)
        else:
            self._clear_gap()
            self._soft_break = self._waiting = True
            self.markers.note_gap()

    def _invisible(self, data: bytes, i: i64) -> bool:
        """Whether a character must stay outside markers, and cannot make a block by itself."""
        if wide_space(data, i):
            return not self.markers.wanted & ops.CODE
        return not self.started and zero_width(data, i) > 0

    def _clear_gap(self) -> None:
        if len(self._gap):
            self._gap.truncate(0)

    def _keep_in_gap(self, data: bytes, start: i64, end: i64) -> i64:
        gap = self._gap
        if len(gap) < _LONGEST_GAP:
            if self._space and (len(gap) or not self._breaks):
                gap.append(ord(" "))
            self._space = False
            copy(gap, data, start, end)
        self._waiting = True
        self.markers.note_gap()
        return end

    def _visible(self, data: bytes, i: i64, end: i64) -> i64:
        """Write from the visible character at `i` up to the next that needs a decision."""
        byte: i64 = data[i]
        if self._waiting:
            self._prepare(0)
        stop = end
        if self._line_start != escaping.INLINE:
            if may_begin_block(byte) and self._settings.byte_kinds[byte] != FORCED:
                self._make_room()
                self.escaper.doubt(self._line_start, byte)
            self._line_start = escaping.INLINE
        if self._output.held != NOTHING_HELD:
            self._make_room()
            stop = character_end(data, min(i + self._room(), end), end)
        kinds = self._settings.byte_kinds
        table = self._table
        kind: i64 = kinds[table + byte]
        if self.after_reference:
            self.after_reference = False
            if byte == ord("(") or byte == ord(":") or byte == ord("["):
                kind = FORCED
        if kind >= DOUBTFUL:
            self._punctuation(byte, kind)
            return i + 1
        start = i
        i += 1
        if self._settings.has_plain_prose and table < IN_CODE:
            i = prose_end(data, i, stop)
        previous: i64 = SPACE if data[i - 1] == ord(" ") else PLAIN
        while i < stop:
            kind = kinds[table + data[i]]
            if kind + previous > SPACE:
                break
            previous = kind
            i += 1
        i -= previous
        copy(self._buffer, data, start, i)
        return i

    def _punctuation(self, byte: i64, kind: i64) -> None:
        buffer = self._buffer
        in_link = self.markers.open & LINKED != 0
        if (
            kind == FORCED
            or byte == ord("`")
            or (in_link and (byte == ord("[") or byte == ord("]")))
        ):
            buffer.append(ord("\\"))
        elif byte == ord("^"):
            # A link whose text starts with it could pass for a footnote.
            if in_link and buffer[len(buffer) - 1] == ord("["):
                buffer.append(ord("\\"))
        elif byte != ord("#") or self.heading:
            self.escaper.doubt(escaping.INLINE, byte)
        write_byte(buffer, byte)

    def _room(self) -> i64:
        """How much more may be written before what is held has reached its budget."""
        if self._output.held == NOTHING_HELD:
            return UNLIMITED
        # Code gets longer, to reach a space where `_prepare` can split it.
        budget: i64 = 2 * BUDGET if self.markers.open & ops.CODE else BUDGET
        return self._output.held + budget - len(self._buffer)

    def _make_room(self) -> None:
        while self._room() <= 0:
            if self.markers.open & ops.CODE:
                self.markers.split_code()
            else:
                self.escaper.settle(False)

    def _prepare(self, without: i64) -> None:
        """Write all that was waiting for a visible character."""
        if not self.started:
            self._begin_block()
        elif self._space and self.markers.open & ops.CODE and self._room() <= BUDGET:
            self.markers.end(ops.CODE)
        restyles = not self.markers.are_in_place() or self.markers.open & without != 0
        if restyles:
            self.markers.close_unwanted(without)
        if self._breaks or self._soft_break:
            self._write_break()
        size: i64 = len(self._buffer)
        if len(self._gap):
            self._buffer.write(self._gap.getvalue())
            self._clear_gap()
        if self._space:
            self._buffer.append(ord(" "))
            self._space = False
        if restyles:
            if self.markers.wanted & ~self.markers.open & ops.CODE:
                self._make_room()
            self.markers.open_wanted(without)
        if len(self._buffer) != size:
            self._line_start = escaping.INLINE
            self.after_reference = False
        self._table = IN_CELL if self._output.in_cell else 0
        if self.markers.open & ops.CODE:
            self._table += IN_CODE
        self._waiting = False

    def _begin_block(self) -> None:
        self.started = True
        self.escaper.in_heading = self.heading != 0
        if not self._output.in_cell:
            self._containers.begin_block(self.heading == 0)
            if self.heading and not self._is_underlined():
                self._output.repeat(ord("#"), self.heading)
                self._buffer.append(ord(" "))
            elif self._settings.escape:
                self._line_start = escaping.FIRST_LINE
        # Only a plain paragraph keeps an indent of no-break spaces.
        is_plain = not (self._output.in_cell or self.heading > 0 or self._containers.on_marker_line)
        if len(self._gap) and not is_plain and not ends_in_zero_width(self._gap.getvalue()):
            self._clear_gap()
            self._space = False
        self._start_size = self._output.size()

    def _write_break(self) -> None:
        if self._output.in_cell:
            self._buffer.write(b"<br>")
        else:
            if self._breaks:
                self._buffer.append(ord("\\"))
            self._containers.new_line()
            self._output.check_size()
            if self._settings.escape:
                self._line_start = escaping.LATER_LINE
        self._space &= len(self._gap) > 0
        self._breaks = 0
        self._soft_break = self.after_reference = False

    def _is_underlined(self) -> bool:
        return self._settings.setext and 1 <= self.heading <= 2 and not self._output.in_cell
