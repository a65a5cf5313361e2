"""The Markdown writer: hands each operation of a flow to the part that writes it."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.flow.stage import Operand, Writer
from streamdown.flow.urls import Urls, is_embedded
from streamdown.write.citations import Citations, LinkNumbers
from streamdown.write.code import CodeBlock
from streamdown.write.containers import Containers
from streamdown.write.grid import Grid
from streamdown.write.inline import Inline
from streamdown.write.literals import inert_tex, write_label
from streamdown.write.markers import LINKED
from streamdown.write.output import Output


@final
class MarkdownWriter(Writer):
    """Writes CommonMark with GitHub's tables, strikethrough, tasks and footnotes.

    A preview leaves the definitions of what it cites to the writer that gets its output back.
    """

    def __init__(
        self,
        settings: Settings,
        urls: Urls,
        meter: Meter,
        numbers: LinkNumbers | None,
        is_preview: bool = False,
    ) -> None:
        self._meter: Final = meter
        self._is_preview: Final = is_preview
        self._citations: Final = Citations(numbers)
        self._settings: Final = settings
        self._urls: Final = urls
        self._output: Final = Output(meter)
        self._containers: Final = Containers(self._output, self._citations, settings.bullet)
        self._inline: Final = Inline(
            self._output, self._containers, settings, urls, self._citations
        )
        self._code: Final = CodeBlock(self._output, self._containers, settings.fence)
        self._grid: Final = Grid(self._output, self._containers)
        self._in_code = False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._in_code:
            self._code.text(data, start, end)
        else:
            self._inline.text(data, start, end)

    def mark(self, operation: i64, number: i64) -> None:
        if ops.is_tabular(operation):
            self._table(operation, number)
        elif operation == ops.STYLE:
            self._inline.set_style(number)
        elif operation == ops.UNLINK:
            self._inline.set_link(None)
        elif self._in_code:
            if operation == ops.CODE_BLOCK_END:
                self._in_code = False
                self._code.finish()
            else:
                self._code.end_line()
        elif operation == ops.BREAK:
            self._inline.line_break()
        elif operation == ops.CHECKBOX:
            self._containers.set_task(number)
        elif operation == ops.BLOCK and self._inline.heading:
            self._inline.line_break()
        else:
            self._inline.end_block()
            self._inline.heading = number if operation == ops.HEADING else i64(0)
            if operation != ops.BLOCK:
                self._structure(operation, number)
            if self._citations.is_full():
                self._define_links()

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LINK:
            self._inline.set_link(operand if self._settings.links else None)
        elif operation == ops.LANGUAGE:
            self._code.language = operand.text
        elif self._in_code:
            if ops.has_words(operation):
                self.say(operand.text)
        elif operation == ops.NOTE:
            self._inline.end_block()
            self._containers.open(ops.NOTE, 0, operand)
        elif operation == ops.IMAGE:
            self._image(operand)
        elif operation == ops.MEDIA:
            self._media(operand)
        elif operation == ops.MATH or operation == ops.DISPLAY_MATH:
            self._math(operand.text, operation == ops.DISPLAY_MATH)
        elif operation == ops.NOTE_REFERENCE:
            self._inline.begin_object(ops.CODE | ops.SUPERSCRIPT | LINKED)
            self._output.buffer.write(b"[^" + operand.text + b"]")
            self._inline.after_reference = True
            self._citations.record(operation, operand)
        elif operation == ops.RAW:
            self._raw(operand.text)
            for kind, mentioned in operand.mentions or ():
                self._citations.record(kind, mentioned)

    def checkpoint(self) -> None:
        self._output.check_size()

    def close(self) -> None:
        self._inline.end_block()
        if not self._is_preview:
            for note in self._citations.undefined_notes():
                self._define_as_link(note)
        self._define_links()
        self._output.buffer.append(ord("\n"))
        self._output.check_size()

    def take(self) -> str:
        return self._output.take()

    def restart(self) -> None:
        self._output.restart()
        self._containers.restart()
        self._citations.restart()
        self._inline.restart()
        self._grid.restart()

    def preview(self) -> Writer:
        numbers = self._citations.numbers
        return MarkdownWriter(self._settings, self._urls, self._meter, numbers, True)

    def as_raw(self, text: bytes) -> Operand:
        raw = Operand(text)
        raw.mentions = self._citations.kept_in(text)
        return raw

    def _structure(self, operation: i64, number: i64) -> None:
        containers = self._containers
        if operation == ops.ITEM:
            containers.open_item(number)
        elif operation == ops.ITEM_END:
            containers.close_item()
        elif operation == ops.LIST or operation == ops.QUOTE:
            containers.open(operation, number)
        elif operation == ops.LIST_END or operation == ops.QUOTE_END or operation == ops.NOTE_END:
            containers.close(operation)
        elif operation == ops.CODE_BLOCK:
            self._in_code = True
        elif operation == ops.RULE:
            containers.begin_block(False)
            # `- ---` would be one rule, not a rule in an item.
            self._output.buffer.write(b"___" if containers.on_marker_line else b"---")

    def _table(self, operation: i64, number: i64) -> None:
        if operation == ops.CELL:
            self._grid.begin_cell(ops.placed_column(number), ops.cell_alignment(number))
        elif operation == ops.CELL_END:
            self._inline.end_block()
            self._grid.end_cell()
        elif operation == ops.ROW:
            self._grid.begin_row(number)
        elif operation == ops.ROW_END:
            self._grid.end_row()
        else:
            self._inline.end_block()
            self._inline.heading = 0
            self._output.in_cell = operation == ops.TABLE
            self._grid.begin(number)

    def _define_as_link(self, note: Operand) -> None:
        """Without a definition a reference would render as `[^1]`, so give it its link as one."""
        self.put(ops.NOTE, note)
        self.put(ops.LINK, Operand(b"", note.url))
        self.say(note.title)
        self.mark(ops.UNLINK, 0)
        self.mark(ops.NOTE_END, 0)

    def _define_links(self) -> None:
        if not self._is_preview and not self._output.in_cell and not self._containers.depth:
            definitions = self._citations.take_link_definitions()
            if definitions:
                self._containers.begin_block(False)
                self._output.buffer.write(definitions)

    def _image(self, image: Operand) -> None:
        mode = self._settings.images
        # An SVG's address could hold a script and is dropped, but it is a picture, not words.
        is_drawing = image.url.startswith(b"data:image/") and len(image.text) > 0
        if mode == "none":
            self.say(b" ")
        elif mode == "alt" or (mode == "linked" and is_embedded(image.url)):
            self._set_apart(image.text)
        elif self._urls.resolve(image) or is_drawing:
            self._inline.begin_object()
            self._output.buffer.append(ord("!"))
            self._bracketed(image)
        else:
            self._set_apart(image.text)

    def _media(self, media: Operand) -> None:
        if self._settings.links and self._urls.resolve(media):
            self.say(b" ")
            self._inline.begin_object(ops.CODE | LINKED)
            self._bracketed(media)
            self.say(b" ")

    def _bracketed(self, operand: Operand) -> None:
        buffer = self._output.buffer
        buffer.append(ord("["))
        write_label(buffer, operand.text, self._output.in_cell)
        may_refer = len(operand.url) > 0 and not is_embedded(operand.url)
        self._citations.end_link(buffer, operand, self._output.in_cell, may_refer)
        self._output.check_size()

    def _set_apart(self, text: bytes) -> None:
        self.say(b" " + text + b" ")

    def _math(self, source: bytes, display: bool) -> None:
        inline = self._inline
        style = self._settings.math
        stands_alone = display and not self._output.in_cell and not inline.heading
        if stands_alone:
            inline.end_block()
        tex = inert_tex(source, self._output.in_cell, inline.markers.wanted & LINKED != 0)
        if style == "text":
            self.say(source)
        elif tex:
            inline.begin_object()
            inline.escaper.distrust()
            if style == "brackets":
                opener, closer = (b"\\[", b"\\]") if display else (b"\\(", b"\\)")
            else:
                opener = closer = b"$$" if display else b"$"
            self._output.buffer.write(opener + tex + closer)
        if stands_alone:
            inline.end_block()

    def _raw(self, markdown: bytes) -> None:
        inline = self._inline
        inline.begin_object()
        inline.escaper.distrust()
        if self._output.in_cell:
            markdown = markdown.replace(b"\\|", b"|").replace(b"|", b"\\|").replace(b"\n", b"<br>")
        for number, line in enumerate(markdown.split(b"\n")):
            if number:
                self._containers.new_line(not line)
            self._output.buffer.write(line)
