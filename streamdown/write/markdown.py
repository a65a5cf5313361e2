"""The notation of CommonMark, with GitHub's tables, strikethrough, tasks, alerts and footnotes."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import UNLIMITED
from streamdown.base.patterns import regex
from streamdown.base.spans import write_byte
from streamdown.flow import ops
from streamdown.flow.settings import DOUBTFUL, FORCED, LETTER_W, Settings, byte_kinds
from streamdown.flow.stage import Operand
from streamdown.flow.urls import is_embedded
from streamdown.write import escaping
from streamdown.write.blocks import Containers, FencedCode, Grid, fit_to_nest
from streamdown.write.citations import Citations, LinkNumbers
from streamdown.write.escaping import Escaper, may_begin_block
from streamdown.write.html import Html
from streamdown.write.literals import (
    SEAM,
    code_span,
    inert_tex,
    is_autolink,
    style_tag,
    write_code_span,
    write_escaped,
    write_label,
)
from streamdown.write.notation import BUDGET, Notation
from streamdown.write.output import GAP, NOTHING_HELD, Output

# What the next character comes straight after, which may give it a meaning.
_TEXT: Final = 0
_BLOCK_START: Final = 1
_LINE_START: Final = 2
_MARKUP: Final = 3
_LINK_START: Final = 4
_BRACKET: Final = 5  # A footnote's reference, or the like.
_LEADING_BRACKET: Final = 6  # One that may have begun its line.

_DELIMITED: Final[i64] = ops.STRONG | ops.EMPHASIS | ops.DELETED
# These may change how a code span is written, and a long one is split at a space.
_KINDS_IN_CODE: Final = byte_kinds(stops=b"`]|#")
_KINDS_IN_LONG_CODE: Final = byte_kinds(stops=b"`]|# ")
# A setext underline is as long as its heading, within what looks like one and fits a terminal.
_SHORTEST_UNDERLINE: Final = 3
_LONGEST_UNDERLINE: Final = 80
# In a rule's answer: a line that opens or closes a fence or is a block of ours, behind any markers.
_FENCE: Final = rb"(?m)^(?:[-+*>\d.) ]|\[\^[\w-]++\]:)*+(?:```+[^`\n]*+$|~~~|<table>|<pre>)"


@final
class Markdown(Notation):
    """A preview leaves the definitions of what it cites to the writer that gets its output back."""

    def __init__(
        self, settings: Settings, output: Output, is_preview: bool, numbers: LinkNumbers | None
    ) -> None:
        super().__init__(settings, output, is_preview)
        self._citations: Final = Citations(numbers)
        self._containers: Final = Containers(output, self.nesting, self._citations, settings.bullet)
        self._code: Final = FencedCode(output, self._containers, settings)
        self._grid: Final = Grid(output, self._containers)
        self._escaper: Final = Escaper(output, settings.underscores)
        self._kinds = settings.kinds_in_text
        self._after: i64 = _TEXT
        self._heading: i64 = 0
        self._heading_start: i64 = 0
        self._in_link = False
        # Where in what is held the open code span began, and a link that may only be its address.
        self._code_start: i64 = NOTHING_HELD
        self._link_start: i64 = NOTHING_HELD
        # Whether one backtick on each side may not do for that code span.
        self._code_is_odd = False
        self._address_initial: i64 = 0

    def restart(self) -> None:
        super().restart()
        self._containers.restart()
        self._citations.restart()
        self._grid.restart()
        self._escaper.restart()
        self._heading = self._heading_start = self._address_initial = 0

    def preview(self) -> Notation:
        return Markdown(self.settings, Output(self.output.meter), True, self._citations.numbers)

    def as_raw(self, text: bytes) -> Operand:
        raw = Operand(text)
        raw.mentions = self._citations.kept_in(text)
        return raw

    def undefined_notes(self) -> list[Operand]:
        return [] if self.is_preview else self._citations.undefined_notes()

    def close(self) -> None:
        self._define_links()
        super().close()

    # Blocks

    def begin_block(self, heading: i64) -> bool:
        self._heading = heading
        if self.has_neighbours:
            self._escaper.expect_partners()
        if self.in_cell:
            return False
        containers = self._containers
        self._define_links_if_full()
        if not heading:
            self.begin_wrapping()
        containers.begin_block(heading == 0)
        if self.wraps:
            self.wrapper.prefix = containers.prefix()
        if heading and not self._is_underlined():
            self.output.repeat(ord("#"), heading)
            self.buffer.append(ord(" "))
        elif self.settings.escape:
            self._after = _BLOCK_START
            if containers.begins_note:
                self._escaper.note(escaping.NOTE_START)
        if heading:
            self._heading_start = self.output.size()
            if self._is_underlined():
                self.output.hold()
        return not heading and not containers.on_marker_line

    def end_block(self) -> None:
        # Under a line with a pipe, markdown-it takes more than one hyphen for a table's rule.
        takes_one = self._heading == 2 and self._is_underlined() and self._may_have_pipe()
        if self.output.held != NOTHING_HELD:
            self.settle(True)
        self._escaper.end_block()
        self._after = _TEXT
        if self._is_underlined():
            width = max(self.output.size() - self._heading_start, _SHORTEST_UNDERLINE)
            self._containers.new_line()
            byte = ord("=") if self._heading == 1 else ord("-")
            self.output.repeat(byte, i64(1) if takes_one else min(width, _LONGEST_UNDERLINE))

    def rule(self) -> None:
        self._containers.begin_block(False)
        # `- ---` would be one rule, not a rule in an item, and a first `---` opens front matter.
        is_ambiguous = self._containers.on_marker_line or not self.output.size()
        self.buffer.write(b"___" if is_ambiguous else b"---")

    def code(self, code: bytes, language: bytes) -> None:
        self._code.write(code, language)

    def end_code(self) -> None:
        self._code.close()

    def table(self, operation: i64, number: i64) -> None:
        if operation == ops.CELL:
            self._grid.begin_cell(ops.placed_column(number), ops.cell_alignment(number))
        elif operation == ops.CELL_END:
            self._grid.end_cell()
        elif operation == ops.ROW:
            self._grid.begin_row(number)
        elif operation == ops.ROW_END:
            self._grid.end_row()
        else:
            self.in_cell = False
            if operation == ops.TABLE_END:
                self._containers.end_verbatim()
            self._define_links_if_full()
            self.in_cell = operation == ops.TABLE
            settings = self.settings
            self._kinds = settings.kinds_in_cell if self.in_cell else settings.kinds_in_text
            self._grid.begin(number)

    def for_html_table(self) -> Notation | None:
        self._containers.begin_block(False)
        return Html(self.settings, self.output, self.is_preview, self._containers.prefix())

    def after_html_table(self, guest: Notation) -> None:
        """HTML cannot cite a footnote, and renderers drop one that nothing cites."""
        assert isinstance(guest, Html)
        self._containers.end_verbatim()
        for operand, operation in guest.mentions.items():
            self._citations.record(operation, operand)
        if guest.cited_notes:
            self._containers.begin_block(True)
            self.buffer.write(b" ".join([b"[^" + label + b"]" for label in guest.cited_notes]))
            for note in guest.cited_notes.values():
                self._citations.record(ops.NOTE_REFERENCE, note)

    def _is_underlined(self) -> bool:
        return self.settings.setext and 1 <= self._heading <= 2

    def _may_have_pipe(self) -> bool:
        """Whether the open heading has one, or is too long to be held whole."""
        start: i64 = len(self.buffer) - (self.output.size() - self._heading_start)
        if self.output.held == NOTHING_HELD or start < self.output.held:
            return True
        return any(self.buffer[i] == ord("|") for i in range(start, len(self.buffer)))

    def _define_links_if_full(self) -> None:
        if self._citations.is_full() and not self.nesting.depth:
            self._define_links()

    def _define_links(self) -> None:
        definitions = b"" if self.is_preview else self._citations.take_link_definitions()
        if definitions:
            self._containers.begin_block(False)
            self.buffer.write(definitions)

    # Text

    def run(self, data: bytes, i: i64, end: i64) -> i64:
        byte: i64 = data[i]
        if self._code_start != NOTHING_HELD:
            return self._run_in_code(data, i, end)
        if self._after != _TEXT and self._write_first(byte):
            return i + 1
        kind = self._kinds[byte]
        if kind == DOUBTFUL or kind == FORCED:
            self._punctuation(byte, kind == FORCED)
            return i + 1
        if kind == LETTER_W:
            self._note_address(byte)
        return self.copy_run(data, i, self.within_room(data, i, end), self._kinds)

    def _run_in_code(self, data: bytes, i: i64, end: i64) -> i64:
        byte: i64 = data[i]
        if byte == ord("`") or (byte == ord("]") and self._in_link):
            self._code_is_odd = True
        elif byte == ord("|") and self.in_cell:
            self.buffer.append(ord("\\"))
        elif byte == ord("#") and self.output.last_byte() == ord("&"):
            self._code_is_odd |= self.settings.escape
        if self.room() - (end - i) > BUDGET and not self.wraps:
            return self.copy_run(data, i, end, _KINDS_IN_CODE)
        return self.copy_run(data, i, self.within_room(data, i, end), _KINDS_IN_LONG_CODE)

    def space(self) -> None:
        self._after = _TEXT
        if self._code_start == NOTHING_HELD:
            write_byte(self.buffer, GAP if self.wraps else ord(" "))
        elif self.room() > BUDGET:
            self.buffer.append(ord(" "))
        else:
            self._split_code(b" ")

    def blanks(self, blanks: bytes) -> None:
        self._after = _TEXT
        self.buffer.write(blanks)

    def spells_controls(self) -> bool:
        return self.settings.escape

    def control(self, code: i64) -> None:
        self._after = _TEXT
        write_escaped(self.buffer, code)

    def line_break(self, is_hard: bool) -> None:
        if self.in_cell:
            self.buffer.write(b"<br>")
            self._after = _MARKUP
            return
        if is_hard:
            self.buffer.write(b" \\" if self._escaper.ends_in_address() else b"\\")
        self._containers.new_line()
        self.output.check_size()
        self._after = _LINE_START if self.settings.escape else _TEXT

    def _write_first(self, byte: i64) -> bool:
        """Deal with a character that has something other than text before it. Is it written?"""
        after = self._after
        self._after = _TEXT
        if after == _LINK_START:
            if byte == self._address_initial:
                self._link_start = self.output.hold(1)
        elif after == _BLOCK_START or after == _LINE_START:
            if may_begin_block(byte) and self._kinds[byte] != FORCED:
                is_first = after == _BLOCK_START
                self._escaper.note(escaping.FIRST_LINE if is_first else escaping.LATER_LINE)
        elif self._would_join(byte, after) or (byte == ord("[") and after != _MARKUP):
            write_escaped(self.buffer, byte)
            return True
        return False

    def _would_join(self, byte: i64, after: i64) -> bool:
        """Whether `byte` would make a link, a definition or attributes of the markup before it."""
        if byte == ord("{"):
            return self.settings.escape
        if byte == ord(":"):
            return after == _LEADING_BRACKET
        return byte == ord("(") and (after == _BRACKET or after == _LEADING_BRACKET)

    def _punctuation(self, byte: i64, is_forced: bool) -> None:
        buffer = self.buffer
        in_link = self._in_link or self.goes_to_link
        if is_forced and byte != ord("<"):
            buffer.append(ord("\\"))
        elif is_forced or byte == ord("`") or (in_link and (byte == ord("[") or byte == ord("]"))):
            write_escaped(buffer, byte)
            return
        elif byte == ord(":"):
            last = self.output.last_byte()
            # To Python-Markdown, any line that begins `[…]:` is a definition.
            if (in_link or self.wraps) and last == ord("]"):
                write_escaped(buffer, byte)
                return
            if last == ord("]") or (last <= ord(" ") and self.output.last_byte(2) == ord("]")):
                self._escaper.note_character(byte)
            else:
                self._note_address(byte)
        elif byte == ord("^"):
            # A link whose text starts with it could pass for a footnote.
            if in_link and self.output.last_byte() == ord("["):
                buffer.append(ord("\\"))
        elif byte == ord("]") and self._would_check_task():
            buffer.append(ord("\\"))
        elif self._is_doubtful(byte):
            self._escaper.note_character(byte)
        write_byte(buffer, byte)

    def _would_check_task(self) -> bool:
        """cmark-gfm takes a task for done if `[x]` is anywhere on its line."""
        output = self.output
        ends_box = output.last_byte() | 32 == ord("x") and output.last_byte(2) == ord("[")
        return ends_box and self.nesting.is_in(ops.LIST) and self.nesting.innermost().task == 0

    def _is_doubtful(self, byte: i64) -> bool:
        if byte == ord("#"):
            return self._heading != 0
        if byte == ord("{") or byte == ord("}"):
            return self._heading != 0 or self.in_cell or self.goes_to_heading_or_cell
        return True

    def _note_address(self, byte: i64) -> None:
        """Note the colon of `http:`, `https:` or `ftp:`, or the last letter of `www`."""
        last = self.output.last_byte()
        if byte == ord(":"):
            is_address = last | 32 == ord("p") or last | 32 == ord("s")
        else:
            is_address = last == ord("w") and self.output.last_byte(2) == ord("w")
        if is_address and not self._in_link:
            self._escaper.note(escaping.ADDRESS)
        elif is_address and byte == ord(":"):
            self._escaper.note(escaping.ADDRESS_IN_LINK)

    # What is held

    def settle(self, is_complete: bool) -> None:
        self._escaper.settle(is_complete)
        self._link_start = NOTHING_HELD
        self.release(is_complete)

    def room(self) -> i64:
        held = self.output.held
        if held == NOTHING_HELD:
            return UNLIMITED
        # Code gets longer, to reach a space where it can be split.
        budget: i64 = BUDGET if self._code_start == NOTHING_HELD else 2 * BUDGET
        return held + budget - len(self.buffer)

    def make_room(self) -> None:
        if self.room() <= 0:
            if self._code_start == NOTHING_HELD:
                self.settle(False)
            else:
                self._split_code(SEAM)

    # Styles and links

    def open_style(self, style: i64) -> None:
        if style == ops.CODE:
            self.make_room()
            self._open_code()
            return
        self._after = _MARKUP
        if style & _DELIMITED:
            self._escaper.delimit(style, True)
        else:
            self.buffer.write(style_tag(style, True))

    def close_style(self, style: i64) -> None:
        self._after = _MARKUP
        if style == ops.CODE:
            self._close_code()
        elif style & _DELIMITED:
            self._escaper.delimit(style, False)
        else:
            self.buffer.write(style_tag(style, False))

    def open_link(self, link: Operand) -> None:
        self.buffer.append(ord("["))
        self._in_link = True
        self._after = _LINK_START
        url = link.url
        is_mail = url[0] == ord("m") and len(url) > 7 and url.startswith(b"mailto:")
        self._address_initial = url[7] if is_mail else url[0]

    def close_link(self, link: Operand) -> None:
        self._in_link = False
        self._after = _MARKUP
        if self._link_start == NOTHING_HELD or not self._make_autolink(link):
            self._citations.end_link(self.buffer, link, self.in_cell, True)
        self.output.check_size()

    def _make_autolink(self, link: Operand) -> bool:
        """Write the link that is held as `<address>`, if that is all that it says."""
        start = self.output.held + self._link_start
        self._link_start = NOTHING_HELD
        size: i64 = len(self.buffer) - start - 1
        if len(link.title) or (size != len(link.url) and size + len(b"mailto:") != len(link.url)):
            return False
        text = self.output.cut_from(start + 1)
        self.buffer.write(text)
        if not is_autolink(text, link.url) or not self._escaper.forget_from(start):
            return False
        self.buffer[start] = ord("<")
        self.buffer.append(ord(">"))
        return True

    def _open_code(self) -> None:
        if self._after == _MARKUP and self.output.last_byte() == ord("`"):
            self.buffer.write(SEAM)
        self._after = _TEXT
        self._code_start = self.output.hold()
        self.buffer.append(ord("`"))

    def _close_code(self) -> None:
        start = self.output.held + self._code_start
        self._code_start = NOTHING_HELD
        if self._code_is_odd:
            self._code_is_odd = False
            write_code_span(self.buffer, self.output.cut_from(start)[1:], self._in_link)
        else:
            self.buffer.append(ord("`"))

    def _split_code(self, between: bytes) -> None:
        self._close_code()
        self.settle(False)
        self.buffer.write(between)
        self._open_code()

    # Objects

    def image(self, image: Operand) -> None:
        buffer = self.buffer
        buffer.write(b"![")
        write_label(buffer, image.text, self.in_cell)
        may_refer = len(image.url) > 0 and not is_embedded(image.url)
        self._citations.end_link(buffer, image, self.in_cell, may_refer)
        self.output.check_size()
        self._after = _MARKUP

    def math(self, tex: bytes, is_display: bool) -> None:
        self._escaper.expect_partners()
        self._after = _MARKUP
        style = self.settings.math
        if style == "github":
            tex = b" ".join(tex.split())
            self.buffer.append(ord("$"))
            write_code_span(self.buffer, self._for_cell(tex), self._in_link)
            self.buffer.append(ord("$"))
            return
        if style == "brackets":
            opener, closer = (b"\\[", b"\\]") if is_display else (b"\\(", b"\\)")
        else:
            opener = closer = b"$$" if is_display else b"$"
        tex = inert_tex(tex, self._in_link or self.goes_to_link)
        self.buffer.write(opener + self._for_cell(tex) + closer)

    def note_reference(self, note: Operand) -> None:
        self.buffer.write(b"[^" + note.text + b"]")
        self._citations.record(ops.NOTE_REFERENCE, note)
        self._after = _BRACKET if self._after == _TEXT else _LEADING_BRACKET

    def anchors(self, tags: bytes) -> None:
        self.buffer.write(tags)
        self._after = _MARKUP

    def _for_cell(self, literal: bytes) -> bytes:
        return literal.replace(b"|", b"\\|") if self.in_cell else literal

    # The answers of rules

    def is_block(self, raw: Operand) -> bool:
        return not self.in_cell and regex(_FENCE).search(raw.text) is not None

    def raw_block(self, raw: Operand) -> None:
        self._containers.begin_block(False)
        is_exposed = self.nesting.depth > 0 and self.settings.escape
        self._write_lines(fit_to_nest(raw.text) if is_exposed else raw.text)
        self._containers.end_verbatim()
        self._record(raw)

    def raw(self, raw: Operand) -> None:
        """It was escaped with nothing around it, so see that its ends join nothing here."""
        text = raw.text
        if self.in_cell:
            text = self._for_cell(_on_one_line(text).replace(b"\\|", b"|"))
        self._escaper.expect_partners()
        self._record(raw)
        first: i64 = text[0]
        if first == ord("`") and self.output.last_byte() == ord("`"):
            self.buffer.write(SEAM)
        elif self._after not in (_TEXT, _BLOCK_START) and self._would_join(first, self._after):
            write_escaped(self.buffer, first)
            text = text[1:]
        last_word: i64 = max(text.rfind(b" "), text.rfind(b"\n")) + 1
        first_word = min(len(text.partition(b" ")[0].partition(b"\n")[0]), last_word)
        self._write_word(text[:first_word])
        self._write_lines(text[first_word:last_word])
        self._write_word(text[last_word:], True)
        self._after = _LEADING_BRACKET if text.endswith(b"]") else _MARKUP

    def _write_word(self, word: bytes, is_last: bool = False) -> None:
        """Note what the text on either side could turn into an address or into syntax."""
        is_literal = not self.settings.escape
        is_escaped = False
        for i in range(len(word)):
            byte: i64 = word[i]
            if is_last and i + 1 == len(word) and not is_escaped and byte in b"\\<![}":
                if self.settings.escape and self._is_doubtful(byte):
                    self._escaper.note_character(byte)
            elif (byte == ord(":") or byte == ord("w")) and not is_literal:
                self._note_address(byte)
            is_literal |= not is_escaped and byte in b"`<]"
            is_escaped = byte == ord("\\") and not is_escaped
            write_byte(self.buffer, byte)

    def _write_lines(self, markdown: bytes) -> None:
        lines = markdown.split(b"\n")
        for number, line in enumerate(lines):
            if number:
                self._containers.new_line(not line and number + 1 < len(lines))
                self.output.check_size()
            self.buffer.write(line)

    def _record(self, raw: Operand) -> None:
        for operation, operand in raw.mentions or ():
            self._citations.record(operation, operand)


def _on_one_line(markdown: bytes) -> bytes:
    """Markdown for a cell. All that lies between its first and last fence goes into code spans."""
    lines = markdown.split(b"\n")
    fences = [i for i, line in enumerate(lines) if regex(_FENCE).match(line) and b"<" not in line]
    if len(fences) > 1:
        code = [code_span(line) for line in lines[fences[0] + 1 : fences[-1]] if line.strip()]
        lines[fences[0] : fences[-1] + 1] = code
    return b"<br>".join(lines) or b" "
