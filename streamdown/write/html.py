"""The notation of `output="html"`, and of the tables that Markdown cannot say.

Every tag and every attribute's name is spelled out here, and whatever comes from the page is
escaped, so there is nothing to filter.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.flow import ops
from streamdown.flow.settings import FORCED, Settings, byte_kinds
from streamdown.flow.stage import Operand
from streamdown.write.literals import IN_MARKDOWN, escaped_html, printable, style_tag
from streamdown.write.notation import NO_TASK, Level, Notation
from streamdown.write.output import NOTHING_HELD, Output

_IN_TEXT: Final = b"&<>"
_KINDS: Final = byte_kinds(forced=_IN_TEXT)
_KINDS_IN_MARKDOWN: Final = byte_kinds(forced=IN_MARKDOWN)
_GROUPS: Final = {ops.HEAD: b"thead", ops.BODY: b"tbody", ops.FOOT: b"tfoot"}
_ALIGNMENTS: Final = {ops.LEFT: b"left", ops.CENTER: b"center", ops.RIGHT: b"right"}
_BLOCK_TAG: Final = (
    rb"(?i)\s*<(?:article|aside|blockquote|details|div|dl|figure|footer|h[1-6r]|header|nav|ol|p|pre"
    rb"|section|table|ul)[\s/>]"
)


@final
class Html(Notation):
    """A block to a line. The first paragraph of an item, a cell or a footnote has no `p`.

    As a guest in Markdown it is given the `prefix` of its lines, and leaves none of them blank.
    """

    def __init__(
        self, settings: Settings, output: Output, is_preview: bool, prefix: bytes | None = None
    ) -> None:
        super().__init__(settings, output, is_preview)
        self._is_guest: Final = prefix is not None
        self._newline: Final = b"\n" + (prefix or b"")
        # Python-Markdown looks for Markdown in HTML that is nested, as a rule's answer may be.
        is_exposed = prefix is not None and (len(prefix) > 0 or is_preview)
        self._special: Final = IN_MARKDOWN if is_exposed else _IN_TEXT
        self._kinds: Final = _KINDS_IN_MARKDOWN if is_exposed else _KINDS
        self._has_begun = False
        # The end tags of the levels that the last block was in, and of the current block.
        self._closers: Final[list[bytes]] = []
        self._block_closer = b""
        # Whether text may follow the last start tag without a `p`.
        self._takes_text = False
        self._in_code = False
        # Where in what is held the title of the open link goes, if it has one and is still held.
        self._title_at: i64 = NOTHING_HELD
        self._title = b""
        # For the Markdown around a guest: the footnotes that it cites, and what rules mention.
        self.cited_notes: Final[dict[bytes, Operand]] = {}
        self.mentions: Final[dict[Operand, int]] = {}

    def restart(self) -> None:
        super().restart()
        self._has_begun = self._takes_text = False

    def preview(self) -> Notation:
        return Html(self.settings, Output(self.output.meter), True)

    def close(self) -> None:
        self._close_levels(0)
        if self.is_preview and not self._is_guest:
            # A lone paragraph may have been a part of one.
            html = self.output.cut_from(0)
            is_lone = html.startswith(b"<p>") and html.find(b"</p>") == len(html) - 4
            self.buffer.write(html[3:-4] if is_lone else html)
        if not self._is_guest:
            super().close()

    def begin_block(self, heading: i64) -> bool:
        if not heading and not self._is_guest:
            self.begin_wrapping()
        self._open_levels()
        if heading:
            self._begin_line(b"<h%d>" % heading)
            self._block_closer = b"</h%d>" % heading
        elif not self._takes_text:
            self._begin_line(b"<p>")
            self._block_closer = b"</p>"
        may_indent = not heading and not self._takes_text
        self._takes_text = False
        return may_indent

    def end_block(self) -> None:
        self.buffer.write(self._block_closer)
        self._block_closer = b""
        if self.output.held != NOTHING_HELD:
            self.settle(True)

    def settle(self, is_complete: bool) -> None:
        self._insert_title()
        self.release(is_complete)

    def run(self, data: bytes, i: i64, end: i64) -> i64:
        end = self.within_room(data, i, end)
        if self._kinds[data[i]] == FORCED:
            self.buffer.write(escaped_html(data[i : i + 1], self._special))
            return i + 1
        return self.copy_run(data, i, end, self._kinds)

    def line_break(self, is_hard: bool) -> None:
        if self._is_guest:
            self.buffer.write(b"<br>" if is_hard else b" ")
        else:
            self.buffer.write(b"<br>\n" if is_hard else b"\n")

    def open_style(self, style: i64) -> None:
        self.buffer.write(style_tag(style, True))

    def close_style(self, style: i64) -> None:
        self.buffer.write(style_tag(style, False))

    def open_link(self, link: Operand) -> None:
        self.buffer.write(b"<a" + self._attribute(b"href", link.url))
        if len(link.title):
            # Only at the link's end is it known whether the title just repeats its text.
            self._title = link.title
            self._title_at = self.output.hold()
        self.buffer.append(ord(">"))
        self.output.check_size()

    def close_link(self, link: Operand) -> None:
        self._title = link.title
        self._insert_title()
        self.buffer.write(b"</a>")

    def image(self, image: Operand) -> None:
        source = self._attribute(b"src", image.url)
        alt = self._attribute(b"alt", image.text) or b' alt=""'
        self.buffer.write(b"<img" + source + alt + self._attribute(b"title", image.title) + b">")
        self.output.check_size()

    def math(self, tex: bytes, is_display: bool) -> None:
        """In pandoc's markup, which MathJax and KaTeX find."""
        tex = escaped_html(b" ".join(tex.split()), self._special)
        if is_display:
            self.buffer.write(b'<span class="math display">\\[' + tex + b"\\]</span>")
        else:
            self.buffer.write(b'<span class="math inline">\\(' + tex + b"\\)</span>")

    def note_reference(self, note: Operand) -> None:
        mark = self._mark_of(note)
        if self._is_guest:
            self.cited_notes[note.text] = note
            self.buffer.write(b"<sup>" + mark + b"</sup>")
        else:
            target = self._attribute(b"href", b"#fn-" + note.text)
            self.buffer.write(b"<sup><a" + target + b">" + mark + b"</a></sup>")

    def raw(self, raw: Operand) -> None:
        text = raw.text
        if not self._is_guest:
            self.buffer.write(text)
        elif not regex(rb"[\n*_`~\[<&\\]").search(text) or (
            b"<" in text and regex(b"`|~~~").search(text)
        ):
            # To Python-Markdown all of the table is HTML, and so would a tag in code be.
            self.buffer.write(escaped_html(text, self._special).replace(b"\n", b"<br>"))
        else:
            # Blank lines make it Markdown again.
            self._write_lines(b"<div>\n\n" + text + b"\n\n</div>")
            for operation, operand in raw.mentions or ():
                self.mentions[operand] = operation

    def is_block(self, raw: Operand) -> bool:
        return not self._is_guest and regex(_BLOCK_TAG).match(raw.text) is not None

    def raw_block(self, raw: Operand) -> None:
        self._begin_leaf(raw.text)

    def rule(self) -> None:
        self._begin_leaf(b"<hr>")

    def code(self, code: bytes, language: bytes) -> None:
        if not self._in_code:
            self._in_code = True
            name = self._attribute(b"class", language and b"language-" + language)
            self._begin_leaf(b"<pre><code" + name + b">")
        code = escaped_html(code, self._special)
        self.buffer.write(code.replace(b"\n", b"&#10;") if self._is_guest else code)

    def end_code(self) -> None:
        self._in_code = False
        self.buffer.write(b"</code></pre>")

    def table(self, operation: i64, number: i64) -> None:
        """The parts of a table are levels too, and are written even if they are empty."""
        nesting = self.nesting
        if operation == ops.ROW:
            if nesting.is_in(ops.ROW_GROUP) and nesting.innermost().value != number:
                nesting.leave()
            if not nesting.is_in(ops.ROW_GROUP):
                nesting.open(ops.ROW_GROUP, number)
        if ops.closes(operation):
            while nesting.depth and ops.end_of(nesting.innermost().kind) != operation:
                nesting.leave()
            nesting.close(operation)
        else:
            nesting.open(operation, number)
            self._open_levels()

    def _begin_leaf(self, html: bytes) -> None:
        self._open_levels()
        self._begin_line(html)
        self._takes_text = False

    def _open_levels(self) -> None:
        nesting = self.nesting
        first = nesting.first_unwritten()
        is_next_item = nesting.is_next_item(first)
        self._close_levels(first + 1 if is_next_item else first)
        for index in range(first, nesting.depth):
            level = nesting.levels[index]
            if index == first and is_next_item:
                self.buffer.write(b"</li>")
                self._open_item(level, level.number == level.last_number + 1)
            else:
                self._closers.append(self._open_level(level))
            level.set_written()
        nesting.set_written()
        self.output.check_size()

    def _close_levels(self, depth: i64) -> None:
        while len(self._closers) > depth:
            self._write_lines(self._closers.pop())
            self._takes_text = False

    def _open_level(self, level: Level) -> bytes:
        """Write its start tags, and return its end tags."""
        if level.kind == ops.LIST:
            return self._open_list(level) if level.item_waits else b""
        if level.kind == ops.CELL:
            return self._open_cell(level.value)
        if level.kind == ops.ROW:
            self._begin_line(b"<tr>")
            return b"</tr>"
        if level.note is not None:
            self.cited_notes.pop(level.note.text, None)
            name = self._attribute(b"id", b"fn-" + level.note.text)
            mark = self._mark_of(level.note)
            self._begin_line(b"<div" + name + b' role="doc-footnote"><sup>' + mark + b"</sup> ")
            self._takes_text = True
            return b"</div>"
        if level.kind == ops.QUOTE and level.value:
            # GitHub's names, for which there are style sheets.
            name = ops.CALLOUT_NAMES[level.value]
            self._begin_line(
                b'<blockquote class="markdown-alert markdown-alert-%s">' % name.lower()
            )
            self._begin_line(b'<p class="markdown-alert-title"><strong>%s</strong></p>' % name)
            return b"\n</blockquote>"
        tag = b"blockquote" if level.kind == ops.QUOTE else b"table"
        if level.kind == ops.ROW_GROUP:
            tag = _GROUPS.get(level.value, b"tbody")
        self._begin_line(b"<" + tag + b">")
        return b"\n</" + tag + b">"

    def _open_list(self, level: Level) -> bytes:
        is_ordered = level.flags & ops.ORDERED != 0
        if is_ordered and level.number != 1:
            self._begin_line(b'<ol start="%d">' % level.number)
        else:
            self._begin_line(b"<ol>" if is_ordered else b"<ul>")
        self._open_item(level, True)
        return b"</li>\n</ol>" if is_ordered else b"</li>\n</ul>"

    def _open_item(self, level: Level, is_in_order: bool) -> None:
        has_value = level.flags & ops.ORDERED != 0 and not is_in_order
        self._begin_line(b'<li value="%d">' % level.number if has_value else b"<li>")
        if level.task != NO_TASK:
            state = b" checked" if level.task else b""
            self.buffer.write(b'<input type="checkbox" disabled' + state + b"> ")
        self._takes_text = True

    def _open_cell(self, cell: i64) -> bytes:
        buffer = self.buffer
        buffer.write(b"<th" if ops.cell_is_header(cell) else b"<td")
        if ops.cell_colspan(cell) > 1:
            buffer.write(b' colspan="%d"' % ops.cell_colspan(cell))
        if ops.cell_rowspan(cell) > 1:
            buffer.write(b' rowspan="%d"' % ops.cell_rowspan(cell))
        if ops.cell_alignment(cell):
            buffer.write(b' align="' + _ALIGNMENTS[ops.cell_alignment(cell)] + b'"')
        buffer.append(ord(">"))
        self._takes_text = True
        return b"</th>" if ops.cell_is_header(cell) else b"</td>"

    def _begin_line(self, html: bytes) -> None:
        if self._has_begun:
            self.buffer.write(self._newline)
        self._has_begun = True
        self._takes_text = False
        self.buffer.write(html)

    def _write_lines(self, html: bytes) -> None:
        self.buffer.write(html.replace(b"\n", self._newline) if self._is_guest else html)

    def _insert_title(self) -> None:
        if self._title_at != NOTHING_HELD and len(self._title):
            rest = self.output.cut_from(self.output.held + self._title_at)
            self.buffer.write(self._attribute(b"title", self._title) + rest)
        self._title_at = NOTHING_HELD
        self._title = b""

    def _mark_of(self, note: Operand) -> bytes:
        return escaped_html(note.title or note.text, self._special)

    def _attribute(self, name: bytes, value: bytes) -> bytes:
        """Nothing, if it has no value."""
        if not len(value):
            return b""
        value = escaped_html(printable(value), self._special + b'"\n')
        return b" " + name + b'="' + value + b'"'
