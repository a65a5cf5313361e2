"""The writer of every output: it works out what a flow shows, and has a notation write that.

Whitespace, breaks, anchors and changes of style wait for the next visible character, and so does
the start of the block itself. Whitespace that is still waiting when the block ends is dropped.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.characters import (
    NO_BREAK_SPACE,
    ends_in_zero_width,
    skip_blank,
    wide_space,
    zero_width,
)
from streamdown.base.meter import Meter
from streamdown.base.spans import character_end, copy, skip_controls
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Operand, Writer
from streamdown.flow.urls import Urls, is_embedded
from streamdown.write.citations import LinkNumbers
from streamdown.write.html import Html
from streamdown.write.literals import DELETE, is_control, printable, uncommented_tex
from streamdown.write.markdown import Markdown
from streamdown.write.notation import LINKED, Notation
from streamdown.write.output import NOTHING_HELD, Output
from streamdown.write.plain import PlainText
from streamdown.write.styles import Styles

# Nobody counts more blanks in a row than this, so the rest need no memory.
_MOST_BLANKS: Final = 4096
# Room for hundreds of anchors in one place. More go out at once, or in code are dropped.
_ANCHOR_BUDGET: Final = 2**14
# Code is held, so that its language and its fence are known. Few listings are longer than this.
_CODE_BUDGET: Final = 2**16
# No other invisible character begins with this byte.
_BYTE_ORDER_MARK_LEAD: Final = 0xEF
_CELL_INDENT: Final = 2 * NO_BREAK_SPACE


def new_writer(settings: Settings, urls: Urls, meter: Meter, is_preview: bool = False) -> Writer:
    """A preview made here belongs to no one writer, so it has no numbers to give its links."""
    output = Output(meter)
    if settings.is_markdown:
        is_numbered = settings.references and not is_preview
        numbers = LinkNumbers(settings.label_prefix) if is_numbered else None
        return Normaliser(Markdown(settings, output, is_preview, numbers), urls)
    if settings.plain:
        return Normaliser(PlainText(settings, output, is_preview), urls)
    return Normaliser(Html(settings, output, is_preview), urls)


@final
class CodeBlock:
    """Gathers the text of a code block. One that is blank is never written."""

    def __init__(self, notation: Notation) -> None:
        self._notation: Final = notation
        self._held: Final = BytesWriter()
        self.language = b""
        self._has_begun = False
        self._in_line = False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        while start < end:
            stop = character_end(data, min(start + _CODE_BUDGET - len(self._held), end), end)
            copy(self._held, data, start, stop)
            self._notation.output.text_read += stop - start
            self._in_line = data[stop - 1] != ord("\n")
            start = stop
            if len(self._held) >= _CODE_BUDGET:
                self._write_part()

    def end_line(self) -> None:
        if self._in_line:
            self.text(b"\n", 0, 1)

    def finish(self) -> None:
        code = self._take()
        if self._has_begun or skip_blank(code, 0, len(code)) < len(code):
            self._notation.code(code, self.language)
            self._notation.end_code()
        self.language = b""
        self._has_begun = self._in_line = False
        self._notation.output.text_read = 0

    def _write_part(self) -> None:
        code = self._take()
        end: i64 = code.rfind(b"\n") + 1 or len(code)
        copy(self._held, code, end, len(code))
        self._has_begun = True
        self._notation.code(code[:end], self.language)

    def _take(self) -> bytes:
        code = self._held.getvalue()
        self._held.truncate(0)
        return printable(code)


@final
class Normaliser(Writer):
    def __init__(self, notation: Notation, urls: Urls) -> None:
        self._notation: Final = notation
        self._settings: Final = notation.settings
        self._nesting: Final = notation.nesting
        self._output: Final = notation.output
        self._urls: Final = urls
        self._styles: Final = Styles(notation, urls)
        self._code: Final = CodeBlock(notation)
        # Whether the flow goes to `_code`, or else to the `_guest` that is writing a table.
        self._is_diverted = False
        self._guest: Normaliser | None = None
        self._guest_tables: i64 = 0
        # The level of the heading that blocks belong to, or 0.
        self._heading: i64 = 0
        self._in_block = False
        # Whether anything below is waiting for the next visible character.
        self._waiting = True
        self._space = False
        self._blanks: Final = BytesWriter()
        self._breaks: i64 = 0
        self._soft_break = False
        self._anchors = b""
        self._indent: i64 = 0

    def text(self, data: bytes, i: i64, end: i64) -> None:
        if self._is_diverted:
            self._divert_text(data, i, end)
            return
        if not self._in_block and not len(self._blanks):
            # Half of all text is the whitespace between blocks.
            i = skip_controls(data, i, end)
        if i < end:
            self._write_text(data, i, end)

    def _write_text(self, data: bytes, i: i64, end: i64) -> None:
        while i < end:
            byte: i64 = data[i]
            if byte <= 32:
                i = self._whitespace(data, i, skip_controls(data, i, end))
            elif byte >= DELETE and self._is_invisible(data, i):
                i = self._invisible(data, i, character_end(data, i + 1, end))
            else:
                if self._waiting:
                    self._prepare(0)
                if self._output.held != NOTHING_HELD:
                    self._notation.make_room()
                start = i
                i = self._notation.run(data, i, end)
                self._styles.note_text(data, start, i)

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self._styles.want(number & self._settings.styles)
            self._waiting = True
        elif operation == ops.UNLINK:
            self._styles.want_link(None)
            self._waiting = True
        elif self._is_diverted:
            self._divert_mark(operation, number)
        elif operation == ops.BREAK or (operation == ops.BLOCK and self._heading):
            self._line_break()
        elif operation == ops.CHECKBOX:
            self._checkbox(number)
        else:
            self._end_block()
            if ops.is_tabular(operation):
                self._table(operation, number)
            elif operation != ops.BLOCK:
                self._structure(operation, number)

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LINK:
            self._styles.want_link(operand if self._settings.links else None)
            self._waiting = True
        elif self._is_diverted:
            self._divert_put(operation, operand)
        elif operation == ops.IMAGE:
            self._image(operand)
        elif operation == ops.MEDIA:
            self._media(operand)
        elif operation == ops.MATH or operation == ops.DISPLAY_MATH:
            self._math(operand, operation == ops.DISPLAY_MATH)
        elif operation == ops.NOTE_REFERENCE:
            self._begin_object(ops.CODE | ops.SUPERSCRIPT | LINKED)
            self._notation.note_reference(self._labelled(operand))
        elif operation == ops.NOTE:
            self._end_block()
            self._nesting.open(ops.NOTE, 0, self._labelled(operand))
        elif operation == ops.LANGUAGE:
            self._code.language = printable(operand.text)
        elif operation == ops.ANCHOR:
            self._add_anchor(operand.text)
        elif operation == ops.RAW:
            self._raw(operand)

    def checkpoint(self) -> None:
        self._output.check_size()

    def close(self) -> None:
        self._end_block()
        self._write_anchors_alone()
        for note in self._notation.undefined_notes():
            # Its definition is the link that its reference was.
            self._nesting.open(ops.NOTE, 0, note)
            self._link(Operand(b"", note.url), note.title)
            self.mark(ops.NOTE_END, 0)
        self._notation.close()
        self._output.check_size()

    def take(self) -> str:
        return self._output.take()

    def restart(self) -> None:
        self._notation.restart()
        self._styles.restart()
        self._code.language = b""
        self._heading = self._indent = 0

    def wants_anchors(self) -> bool:
        return self._settings.anchors

    def preview(self) -> Writer:
        return Normaliser(self._notation.preview(), self._urls)

    def expect_place(self, has_neighbours: bool, in_heading_or_cell: bool, in_link: bool) -> None:
        self._notation.has_neighbours = has_neighbours
        self._notation.goes_to_heading_or_cell = in_heading_or_cell
        self._notation.goes_to_link = in_link

    def as_raw(self, text: bytes) -> Operand:
        return self._notation.as_raw(text)

    # Structures

    def _structure(self, operation: i64, number: i64) -> None:
        nesting = self._nesting
        self._heading = number if operation == ops.HEADING else i64(0)
        if operation == ops.ITEM:
            nesting.open_item(number)
        elif operation == ops.ITEM_END:
            nesting.close_item()
        elif operation == ops.LIST or operation == ops.QUOTE:
            nesting.open(operation, number)
        elif operation == ops.LIST_END or operation == ops.QUOTE_END or operation == ops.NOTE_END:
            nesting.close(operation)
        elif operation == ops.CODE_BLOCK:
            self._write_anchors_alone()
            self._is_diverted = True
        elif operation == ops.RULE:
            self._write_anchors_alone()
            self._notation.rule()

    def _checkbox(self, checked: i64) -> None:
        if self._nesting.is_in(ops.CELL):
            self.say(b"[x] " if checked else b"[ ] ")
        else:
            self._nesting.set_task(checked)

    def _table(self, operation: i64, number: i64) -> None:
        self._heading = 0
        self._indent = ops.cell_indent(number) if operation == ops.CELL else i64(0)
        if operation == ops.TABLE:
            self._write_anchors_alone()
            notation = self._notation.for_html_table() if number & ops.AS_HTML else None
            if notation is not None:
                self._guest = Normaliser(notation, self._urls)
                self._is_diverted = True
                self._divert_mark(operation, number)
                return
        self._notation.table(operation, number)

    def _divert_text(self, data: bytes, start: i64, end: i64) -> None:
        guest = self._guest
        if guest is None:
            self._code.text(data, start, end)
        else:
            self._pass_styles(guest)
            guest.text(data, start, end)

    def _divert_mark(self, operation: i64, number: i64) -> None:
        guest = self._guest
        if guest is not None:
            self._pass_styles(guest)
            guest.mark(operation, number)
            if operation == ops.TABLE or operation == ops.TABLE_END:
                self._guest_tables += 1 if operation == ops.TABLE else -1
            if not self._guest_tables:
                guest.close()
                self._notation.after_html_table(guest._notation)
                self._guest = None
                self._is_diverted = False
                self._waiting = True
        elif operation == ops.CODE_BLOCK_END:
            self._is_diverted = False
            self._code.finish()
        else:
            self._code.end_line()

    def _divert_put(self, operation: i64, operand: Operand) -> None:
        guest = self._guest
        if guest is not None:
            self._pass_styles(guest)
            guest.put(operation, operand)
        elif operation == ops.LANGUAGE:
            self._code.language = printable(operand.text)
        elif operation == ops.ANCHOR:
            if len(self._anchors) < _ANCHOR_BUDGET:
                self._anchors += _anchor(operand.text)
        elif ops.has_words(operation):
            self.say(operand.text)

    def _pass_styles(self, guest: "Normaliser") -> None:
        if self._waiting:
            self._waiting = False
            guest.mark(ops.STYLE, self._styles.wanted & ~LINKED)
            if guest._styles.wanted_link is not self._styles.wanted_link:
                guest.set_link(self._styles.wanted_link)

    # Objects

    def _begin_object(self, without: i64 = ops.CODE) -> None:
        """Get ready for something visible that is not text, and has none of these styles."""
        self._prepare(without)
        self._notation.make_room()
        self._waiting = True

    def _image(self, image: Operand) -> None:
        mode = self._settings.images
        # An SVG's address could hold a script and is dropped, but it is a picture, not words.
        is_drawing = image.url.startswith(b"data:image/") and len(image.text) > 0
        if mode == "none":
            self.say(b" ")
        elif (mode == "keep" or (mode == "linked" and not is_embedded(image.url))) and (
            self._urls.resolve(image) or is_drawing
        ):
            self._begin_object()
            self._notation.image(image)
        else:
            self.say(b" " + image.text + b" ")

    def _media(self, media: Operand) -> None:
        self.say(b" ")
        if self._settings.links and self._urls.resolve(media):
            self._link(media, media.text)
            self.say(b" ")

    def _link(self, link: Operand, text: bytes) -> None:
        """Write a link of its own, whatever link the text around it has."""
        outer = self._styles.wanted_link
        self.put(ops.LINK, link)
        self.say(text)
        self.set_link(outer)

    def _math(self, formula: Operand, is_display: bool) -> None:
        source = formula.text
        style = self._settings.math
        stands_alone = is_display and not self._notation.in_cell and not self._heading
        if stands_alone:
            self._end_block()
        tex = b"" if style == "text" else uncommented_tex(source)
        if style == "text":
            self.say(b" " + source + b" " if is_display else source)
        elif tex and style == "github" and stands_alone:
            self._write_anchors_alone()
            self._notation.code(tex, b"math")
            self._notation.end_code()
        elif tex:
            self._begin_object()
            self._notation.math(tex, is_display)
        if len(formula.title):
            self.say(b" " + formula.title)
        if stands_alone:
            self._end_block()

    def _labelled(self, note: Operand) -> Operand:
        prefix = self._settings.label_prefix
        return Operand(prefix + note.text, note.url, note.title or note.text) if prefix else note

    def _raw(self, raw: Operand) -> None:
        if self._notation.is_block(raw):
            self._end_block()
            self._write_anchors_alone()
            self._notation.raw_block(raw)
        else:
            self._begin_object()
            self._notation.raw(raw)

    def _add_anchor(self, name: bytes) -> None:
        self._anchors += _anchor(name)
        self._waiting = True
        if len(self._anchors) > _ANCHOR_BUDGET:
            self._begin_object(ops.CODE | LINKED)

    def _write_anchors_alone(self) -> None:
        if len(self._anchors):
            self._begin_object(self._styles.wanted)
            self._end_block()

    # Whitespace

    def _whitespace(self, data: bytes, start: i64, end: i64) -> i64:
        if self._in_block and self._settings.strict:
            for i in range(start, end):
                self._strict_whitespace(data[i])
        else:
            self._add_space()
        return end

    def _add_space(self) -> None:
        if self._in_block or len(self._blanks):
            self._space = self._waiting = True
            self._styles.note_gap()

    def _strict_whitespace(self, byte: i64) -> None:
        is_one_line = self._heading or self._notation.in_cell or self._styles.wanted & ops.CODE
        if byte == ord("\n") and not is_one_line:
            self._clear_blanks()
            self._soft_break = self._waiting = True
            self._styles.note_gap()
        elif not self._soft_break and not self._breaks:
            self._add_blank(b"\t" if byte == ord("\t") else b" ", 0, 1)

    def _is_invisible(self, data: bytes, i: i64) -> bool:
        """Whether a character must stay outside styles, and cannot make a block by itself."""
        if wide_space(data, i):
            return not self._styles.wanted & ops.CODE
        return is_control(data, i) or (not self._in_block and zero_width(data, i) > 0)

    def _invisible(self, data: bytes, start: i64, end: i64) -> i64:
        if is_control(data, start):
            self._control(data[end - 1])
        elif data[start] != _BYTE_ORDER_MARK_LEAD:
            # A renderer would drop that one, and find syntax where we had seen none.
            self._add_blank(data, start, end)
        return end

    def _control(self, code: i64) -> None:
        """It is usually a part of a misread character, which can be mended if it is kept."""
        if self._notation.spells_controls() and not self._styles.wanted & ops.CODE:
            self._begin_object()
            self._notation.control(code)
        else:
            self._whitespace(b" ", 0, 1)

    def _add_blank(self, data: bytes, start: i64, end: i64) -> None:
        blanks = self._blanks
        if len(blanks) < _MOST_BLANKS:
            if self._space and (len(blanks) or not self._breaks):
                blanks.append(ord(" "))
            self._space = False
            copy(blanks, data, start, end)
        self._waiting = True
        self._styles.note_gap()

    def _clear_blanks(self) -> None:
        if len(self._blanks):
            self._blanks.truncate(0)

    def _line_break(self) -> None:
        if self._heading:
            self._add_space()
            return
        self._clear_blanks()
        self._space = False
        if self._in_block:
            self._breaks += 1
            self._waiting = True
            self._styles.note_gap()
            self._styles.end(ops.CODE)
            if self._breaks > 1 and not self._notation.in_cell:
                self._end_block()

    # Blocks

    def _prepare(self, without: i64) -> None:
        """Write all that was waiting for a visible character."""
        styles = self._styles
        if not self._in_block:
            self._begin_block()
        restyles = not styles.are_in_place(without)
        if restyles:
            styles.close_unwanted(without)
        if self._breaks or self._soft_break:
            self._notation.line_break(self._breaks > 0)
            self._space &= len(self._blanks) > 0
            self._breaks = 0
            self._soft_break = False
        if len(self._blanks):
            self._write_blanks()
        if self._space:
            self._notation.space()
            self._space = False
        if len(self._anchors) and not styles.open & (ops.CODE | LINKED):
            self._notation.make_room()
            self._notation.anchors(self._anchors)
            self._anchors = b""
        if restyles:
            styles.open_wanted(without)
        self._waiting = False

    def _write_blanks(self) -> None:
        blanks = self._blanks.getvalue()
        self._blanks.truncate(0)
        if blanks == b" ":
            self._notation.space()
        else:
            self._notation.blanks(blanks)

    def _begin_block(self) -> None:
        self._in_block = True
        may_indent = self._notation.begin_block(self._heading)
        blanks = self._blanks
        if len(blanks) and not may_indent and not ends_in_zero_width(blanks.getvalue()):
            blanks.truncate(0)
            self._space = False
        if self._indent:
            self._notation.buffer.write(_CELL_INDENT * self._indent)
            self._indent = 0

    def _end_block(self) -> None:
        if self._in_block or len(self._blanks):
            self._close_block()

    def _close_block(self) -> None:
        self._clear_blanks()
        self._space = self._soft_break = False
        if self._in_block:
            if self._styles.open:
                self._styles.close_all()
            self._notation.end_block()
            self._in_block = False
            self._breaks = 0
            self._waiting = True


def _anchor(name: bytes) -> bytes:
    from urllib.parse import quote_from_bytes

    return b'<a id="' + quote_from_bytes(name, "").encode() + b'"></a>'
