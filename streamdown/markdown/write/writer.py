"""The Markdown writer: hands each operation of a flow to the part that writes it."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.markdown import flow
from streamdown.markdown.flow import Piece, Writer
from streamdown.markdown.settings import Settings
from streamdown.markdown.urls import Urls, is_embedded
from streamdown.markdown.write.code import CodeBlock
from streamdown.markdown.write.containers import Containers
from streamdown.markdown.write.grid import Grid
from streamdown.markdown.write.inline import Inline
from streamdown.markdown.write.links import References, end_link
from streamdown.markdown.write.literals import inert_tex, write_label
from streamdown.markdown.write.markers import LINKED
from streamdown.markdown.write.output import Output
from streamdown.parse.meter import Meter


@final
class MarkdownWriter(Writer):
    """Writes CommonMark with GitHub's tables, strikethrough, tasks and footnotes."""

    def __init__(self, settings: Settings, urls: Urls, meter: Meter) -> None:
        self._settings: Final = settings
        self._urls: Final = urls
        self._output: Final = Output(meter)
        self._containers: Final = Containers(self._output, settings.bullet)
        self._references: Final = References() if settings.references else None
        self._inline: Final = Inline(
            self._output, self._containers, settings, urls, self._references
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
        if operation >= flow.TABLE:
            self._table(operation, number)
        elif operation == flow.STYLE:
            self._inline.set_style(number)
        elif operation == flow.UNLINK:
            self._inline.set_link(None)
        elif self._in_code:
            if operation == flow.CODE_BLOCK_END:
                self._in_code = False
                self._code.finish()
            else:
                self._code.end_line()
        elif operation == flow.BREAK:
            self._inline.line_break()
        elif operation == flow.CHECKBOX:
            self._containers.set_task(number)
        elif operation == flow.BLOCK and self._inline.heading:
            self._inline.line_break()
        else:
            self._inline.end_block()
            self._inline.heading = number if operation == flow.HEADING else i64(0)
            if operation > flow.HEADING_END or operation == flow.RULE:
                self._structure(operation, number)
            if self._references is not None and self._references.is_full():
                self._define_links(self._references)

    def put(self, operation: i64, piece: Piece) -> None:
        if operation == flow.LINK:
            self._inline.set_link(piece if self._settings.links else None)
        elif operation == flow.LANGUAGE:
            self._code.language = piece.text
        elif self._in_code:
            if operation >= flow.MATH:
                self.say(piece.text)
        elif operation == flow.NOTE:
            self._inline.end_block()
            self._containers.open(flow.NOTE, 0, piece)
        elif operation == flow.IMAGE:
            self._image(piece)
        elif operation == flow.MEDIA:
            self._media(piece)
        elif operation == flow.MATH or operation == flow.DISPLAY_MATH:
            self._math(piece.text, operation == flow.DISPLAY_MATH)
        elif operation == flow.NOTE_REFERENCE:
            self._inline.begin_object(flow.CODE | flow.SUPERSCRIPT | LINKED)
            self._output.buffer.write(b"[^" + piece.text + b"]")
            self._inline.after_reference = piece.is_cited = True
        elif operation == flow.RAW:
            self._raw(piece.text)

    def checkpoint(self) -> None:
        self._output.check_size()

    def finish(self) -> None:
        self._inline.end_block()
        if self._references is not None:
            self._define_links(self._references)
        self._output.buffer.append(ord("\n"))
        self._output.check_size()

    def take(self) -> str:
        return self._output.take()

    def restart(self) -> None:
        self._output.restart()
        self._containers.restart()
        if self._references is not None:
            self._references.restart()

    def _structure(self, operation: i64, number: i64) -> None:
        containers = self._containers
        if operation == flow.ITEM:
            containers.open_item(number)
        elif operation == flow.ITEM_END:
            containers.close_item()
        elif operation == flow.LIST or operation == flow.QUOTE:
            containers.open(operation, number)
        elif (
            operation == flow.LIST_END or operation == flow.QUOTE_END or operation == flow.NOTE_END
        ):
            containers.close(operation - 1)
        elif operation == flow.CODE_BLOCK:
            self._in_code = True
        elif operation == flow.RULE:
            containers.begin_block(False)
            # `- ---` would be one rule, not a rule in an item.
            self._output.buffer.write(b"___" if containers.on_marker_line else b"---")

    def _table(self, operation: i64, number: i64) -> None:
        if operation == flow.CELL:
            self._grid.begin_cell(number >> 2, number & 3)
        elif operation == flow.CELL_END:
            self._inline.end_block()
            self._grid.end_cell()
        elif operation == flow.ROW:
            self._grid.begin_row(number)
        elif operation == flow.ROW_END:
            self._grid.end_row()
        else:
            self._inline.end_block()
            self._inline.heading = 0
            self._output.in_cell = operation == flow.TABLE
            self._grid.begin(number)

    def _define_links(self, references: References) -> None:
        if not self._output.in_cell and not self._containers.depth:
            definitions = references.take_definitions()
            if definitions:
                self._containers.begin_block(False)
                self._output.buffer.write(definitions)

    def _image(self, image: Piece) -> None:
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

    def _media(self, media: Piece) -> None:
        if self._settings.links and self._urls.resolve(media):
            self.say(b" ")
            self._inline.begin_object(flow.CODE | LINKED)
            self._bracketed(media)
            self.say(b" ")

    def _bracketed(self, piece: Piece) -> None:
        buffer = self._output.buffer
        buffer.append(ord("["))
        write_label(buffer, piece.text, self._output.in_cell)
        references = None if is_embedded(piece.url) or not piece.url else self._references
        end_link(buffer, piece, self._output.in_cell, references)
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
