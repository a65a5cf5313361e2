"""Markdown's blocks: the markers and indents that begin each line, fenced code, and tables."""

import re
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import copy, find, skip_spaces, write_byte
from streamdown.flow import ops
from streamdown.flow.settings import Settings
from streamdown.html import tags
from streamdown.html.names import names_in
from streamdown.write.citations import Citations
from streamdown.write.literals import IN_MARKDOWN, escaped_html, has_broken_entity
from streamdown.write.notation import NO_TASK, Level, Nesting
from streamdown.write.output import Output

# A longer row goes on in the next line. The delimiter row is written at once, and cmark-gfm
# takes nothing for a table that has four times as many columns.
MOST_COLUMNS: Final = 2**14
_NOTE_INDENT: Final = 4
_SHORTEST_FENCE: Final = 3
# cmark takes any run of 255 as long enough to close a fence.
_LONGEST_FENCE: Final = 254
_LANGUAGE_PUNCTUATION: Final = b"#.+-_"
# Lines with no backtick, none of which is blank or could begin another block. A tag could, unless
# it is one of these.
_PARAGRAPH: Final = (
    rb"""(?: *+(?:[A-Za-z$(){}\]"'/@.;,]|</?(?:a|img|input|link|meta|span)\b)[^`\n]*+\n?)++"""
)
_FENCED: Final = rb"(?ms)^(```++|~~~++)([^`\n]*+)\n(.*?)(?:^\1$|\Z)"
_ELEMENTS: Final = frozenset(names_in(tags))
# What would do something if code were read as Markdown: a tag, a handler or a style, and a link or
# a definition whose address may have a scheme.
_TAG: Final = rb"<([a-z][a-z0-9]*+)(?=[\s/>]|\Z)"
_HANDLER: Final = rb"[os](?:n(?<!\won)[a-z]{3,30}|tyle)\s{0,99}="
_LINK: Final = rb"\][(:]\s*+[^\s/)\]]{0,99}?[:&]"


@final
class Containers:
    """Writes what the quotes, lists and footnotes around a block put at the start of its lines."""

    def __init__(self, output: Output, nesting: Nesting, citations: Citations, bullet: i64) -> None:
        self._output: Final = output
        self._nesting: Final = nesting
        self._citations: Final = citations
        self._bullet: Final = bullet
        self._prefix: Final = BytesWriter()
        # How much of it even a blank line needs: cmark-gfm ends a quoted footnote at a bare `>`.
        self._kept: i64 = 0
        self._after_paragraph = False
        self._after_verbatim = False
        # Whether the latest block began on the line of a marker, and right after a footnote's.
        self.on_marker_line = False
        self.begins_note = False

    def restart(self) -> None:
        self._prefix.truncate(0)
        self._kept = 0
        self._after_paragraph = self._after_verbatim = False
        self.on_marker_line = self.begins_note = False

    def prefix(self) -> bytes:
        return self._prefix.getvalue()

    def is_nested(self) -> bool:
        return self._nesting.depth > 0

    def begin_block(self, is_paragraph: bool) -> None:
        """End the previous block, and write the start of this one's first line."""
        self.on_marker_line = self.begins_note = False
        if self._nesting.depth or self._nesting.last_depth:
            self._begin_nested(is_paragraph)
        elif self._output.size():
            self._output.repeat(ord("\n"), 2)
        self._after_paragraph = is_paragraph
        self._after_verbatim = False
        self._output.check_size()

    def end_verbatim(self) -> None:
        """Have a blank line follow: Python-Markdown would run a fence or a table into an item."""
        self._after_verbatim = True

    def new_line(self, is_blank: bool = False) -> None:
        """Begin another line of the same block."""
        buffer = self._output.buffer
        buffer.append(ord("\n"))
        prefix = self._prefix
        end: i64 = len(prefix)
        while is_blank and end > self._kept and prefix[end - 1] == ord(" "):
            end -= 1
        for i in range(end):
            buffer.append(prefix[i])

    def _begin_nested(self, is_paragraph: bool) -> None:
        nesting = self._nesting
        first = nesting.first_unwritten()
        self._prefix.truncate(nesting.levels[first - 1].prefix_end if first else i64(0))
        if self._kept > len(self._prefix):
            self._kept = 0
        if self._output.size():
            if self._after_verbatim or not self._is_tight(first):
                self.new_line(True)
            self.new_line()
        above, number_above = self._marker_above(first)
        for index in range(first, nesting.depth):
            level = nesting.levels[index]
            level.last_number = number_above
            takes_text = is_paragraph and index + 1 == nesting.depth
            if level.item_waits:
                self._write_item(level, i64(0) if self.on_marker_line else above, takes_text)
            else:
                self._write_start(level, takes_text)
            level.prefix_end = len(self._prefix)
        nesting.set_written()

    def _marker_above(self, first: i64) -> tuple[i64, i64]:
        """The delimiter and number of the item before. A renderer sees no list that has no item."""
        for index in range(first, self._nesting.last_depth):
            level = self._nesting.levels[index]
            if level.prefix_end > len(self._prefix):
                return level.last_delimiter, level.last_number
        return 0, 0

    def _is_tight(self, index: i64) -> bool:
        nesting = self._nesting
        if index == nesting.depth or not nesting.levels[index].item_waits:
            return False
        level = nesting.levels[index]
        neighbour = nesting.neighbour(index)
        if neighbour:
            return level.carries_on(neighbour)
        in_item = index > 0 and nesting.levels[index - 1].last_delimiter != 0
        may_interrupt = not level.flags & ops.ORDERED or level.number == 1
        return in_item and may_interrupt and self._after_paragraph and nesting.last_depth == index

    def _write_start(self, level: Level, takes_text: bool) -> None:
        """Of a quote or a footnote. `takes_text` says that a paragraph comes straight after it."""
        buffer = self._output.buffer
        level.set_written()
        if level.kind == ops.QUOTE:
            buffer.write(b"> ")
            self._prefix.write(b"> ")
            self.on_marker_line = True
            if level.value:
                buffer.write(b"[!" + ops.CALLOUT_NAMES[level.value].upper() + b"]")
                # Not every block can interrupt the paragraph that the name begins.
                if not takes_text:
                    self.new_line(True)
                self.new_line()
        elif level.note is not None:
            buffer.write(b"[^" + level.note.text + (b"]: " if takes_text else b"]:"))
            self._citations.record(ops.NOTE, level.note)
            self._indent(_NOTE_INDENT)
            if b">" in self.prefix():
                self._kept = len(self._prefix)
            self.on_marker_line = True
            self.begins_note = takes_text
            # Plain CommonMark would take a marker or a fence here for the address of a link.
            if not takes_text:
                self.new_line(True)
                self.new_line()

    def _write_item(self, level: Level, neighbour: i64, takes_text: bool) -> None:
        buffer = self._output.buffer
        start: i64 = len(buffer)
        is_numbered = level.is_numbered()
        delimiter = i64(ord(".")) if is_numbered else self._bullet
        if neighbour and level.carries_on(neighbour):
            delimiter = neighbour
        elif neighbour == delimiter:
            # Only another delimiter keeps two lists apart, or lets the numbers jump.
            delimiter = ord(")") if is_numbered else ord("*") if delimiter == ord("-") else ord("-")
        if is_numbered:
            self._output.write_number(level.number)
        write_byte(buffer, delimiter)
        buffer.append(ord(" "))
        self._indent(len(buffer) - start)
        if takes_text and level.task != NO_TASK:
            buffer.write(b"[x] " if level.task else b"[ ] ")
        if takes_text and level.flags & ops.ORDERED and not is_numbered:
            buffer.write(b"%d\\. " % level.number)
        level.set_written(delimiter)
        self.on_marker_line = True

    def _indent(self, width: i64) -> None:
        while width:
            self._prefix.append(ord(" "))
            width -= 1


@final
class FencedCode:
    """A fence is longer than any run in the first part of its code. A later line that would close
    it gets a new block under another one.

    Python-Markdown knows no nested fence, and reads what is in it as Markdown. There, code that
    would come to life is written as HTML instead, unless it is sure to be taken for one long code
    span. So is all code in an odd language, whose closing fence would be taken for an opening one.
    """

    def __init__(self, output: Output, containers: Containers, settings: Settings) -> None:
        self._output: Final = output
        self._containers: Final = containers
        self._escapes: Final = settings.escape
        self._preferred: Final = settings.fence
        self._fence: i64 = settings.fence
        # 0 unless a fence is open.
        self._fence_length: i64 = 0
        self._is_html = False
        self._is_span = False
        self._in_line = False

    def write(self, code: bytes, language: bytes) -> None:
        if self._is_span:
            self.close()
        if self._escapes and not self._is_html and self._needs_care(code, language):
            self.close()
            self._is_span = self._fence == ord("`") and _reads_as_span(code, language)
            if not self._is_span:
                self._open_html(language)
        if self._is_html:
            code = escaped_html(code, IN_MARKDOWN)
        elif not self._fence_length:
            self._open(code, 0, len(code), language)
        size: i64 = len(code)
        start: i64 = 0
        while start < size:
            end = find(code, ord("\n"), start)
            if not self._in_line:
                if 0 < self._fence_length <= _leading_run(code, start, end, self._fence):
                    self.close()
                    self._open(code, start, end, language)
                self._containers.new_line(start == end)
                self._output.check_size()
            copy(self._output.buffer, code, start, end)
            self._in_line = end == size
            start = end + 1

    def close(self) -> None:
        if self._fence_length:
            self._containers.new_line()
            self._output.repeat(self._fence, self._fence_length)
        elif self._is_html:
            if not self._in_line:
                self._containers.new_line()
            self._output.buffer.write(b"</code></pre>")
        self._containers.end_verbatim()
        self._fence = self._preferred
        self._fence_length = 0
        self._is_html = self._is_span = self._in_line = False

    def _needs_care(self, code: bytes, language: bytes) -> bool:
        if self._containers.is_nested():
            return _is_active(language + b"\n" + code)
        return not _is_usual(language)

    def _open(self, code: bytes, start: i64, end: i64, language: bytes) -> None:
        longest = _longest_run(code, start, end, self._fence)
        if longest >= _LONGEST_FENCE:
            self._fence = ord("~") if self._preferred == ord("`") else ord("`")
            longest = _longest_run(code, start, end, self._fence)
        self._fence_length = min(max(longest + 1, _SHORTEST_FENCE), _LONGEST_FENCE)
        self._containers.begin_block(False)
        self._output.repeat(self._fence, self._fence_length)
        self._output.buffer.write(language)

    def _open_html(self, language: bytes) -> None:
        self._containers.begin_block(False)
        self._output.buffer.write(_start_tags(language))
        self._is_html = self._in_line = True


def fit_to_nest(markdown: bytes) -> bytes:
    """A rule's answer, with its fenced code as `FencedCode` writes that in a list or a quote."""
    return regex(_FENCED).sub(_as_nested, markdown)


def _as_nested(fenced: re.Match[bytes]) -> bytes:
    is_span = fenced[1].startswith(b"`") and _reads_as_span(fenced[3], fenced[2])
    if is_span or not _is_active(fenced[0]):
        return fenced[0]
    return _start_tags(fenced[2]) + escaped_html(fenced[3], IN_MARKDOWN) + b"</code></pre>"


def _start_tags(language: bytes) -> bytes:
    name = escaped_html(language, IN_MARKDOWN + b'"')
    return b'<pre><code class="language-' + name + b'">' if name else b"<pre><code>"


def _is_usual(language: bytes) -> bool:
    letters = language.translate(None, _LANGUAGE_PUNCTUATION)
    return not len(letters) or letters.decode().isalnum()


def _reads_as_span(code: bytes, language: bytes) -> bool:
    is_inert = _is_usual(language) and not has_broken_entity(code)
    return is_inert and regex(_PARAGRAPH).fullmatch(code) is not None


def _is_active(code: bytes) -> bool:
    """Most code is cleared by the bytes that it lacks, which is quicker than any pattern."""
    has_angle = b"<" in code
    if has_angle and (
        b"<!--" in code or not _ELEMENTS.isdisjoint(regex(_TAG).findall(code.lower()))
    ):
        return True
    if (has_angle or b"{" in code) and b"=" in code and regex(_HANDLER).search(code.lower()):
        return True
    if has_broken_entity(code):
        return True
    return b"![" in code or ((b"](" in code or b"]:" in code) and bool(regex(_LINK).search(code)))


def _leading_run(code: bytes, start: i64, end: i64, fence: i64) -> i64:
    start = skip_spaces(code, start, end)
    i = start
    while i < end and code[i] == fence:
        i += 1
    return i - start


def _longest_run(code: bytes, start: i64, end: i64, fence: i64) -> i64:
    """The longest run of `fence` that begins a line."""
    longest: i64 = 0
    while start < end:
        stop = find(code, ord("\n"), start)
        longest = max(longest, _leading_run(code, start, stop, fence))
        start = stop + 1
    return longest


@final
class Grid:
    """The pipes and the delimiter row. Cells are not padded, so rows can go out at once."""

    def __init__(self, output: Output, containers: Containers) -> None:
        self._output: Final = output
        self._buffer: Final = output.buffer
        self._containers: Final = containers
        self._alignments: Final = BytesWriter()
        self._needs_header = False
        self._in_header = False
        self._headless = False
        self._width: i64 = 0
        self._column: i64 = 0

    def restart(self) -> None:
        self.begin(0)
        self._needs_header = False
        self._column = 0

    def begin(self, flags: i64) -> None:
        self._needs_header = True
        self._headless = flags & ops.HEADLESS != 0
        self._alignments.truncate(0)
        self._width = 0

    def begin_row(self, width: i64) -> None:
        width = min(width, MOST_COLUMNS)
        # A renderer drops the cells that its header has no column for.
        if width > self._width and not self._needs_header:
            self._needs_header = self._headless = True
        self._width = max(self._width, width)
        if self._needs_header:
            self._needs_header = False
            self._in_header = True
            self._containers.begin_block(False)
            if self._headless:
                self._begin_line()
                self.end_row()
        if not self._in_header:
            self._containers.new_line()
        self._begin_line()

    def begin_cell(self, column: i64, alignment: i64) -> None:
        if column >= MOST_COLUMNS:
            column %= MOST_COLUMNS
            if column < self._column:
                self.end_row()
                self.begin_row(MOST_COLUMNS)
        if column >= self._width and not self._in_header:
            self.end_row()
            self.begin_row(2 * column)
        self._pad(column)
        if self._in_header:
            while len(self._alignments) < column:
                self._alignments.append(0)
            write_byte(self._alignments, alignment)
        self._buffer.append(ord(" "))

    def end_cell(self) -> None:
        self._buffer.append(ord(" "))
        self._buffer.append(ord("|"))
        self._column += 1

    def end_row(self) -> None:
        self._width = max(self._width, self._column)
        self._pad(self._width)
        if self._in_header:
            self._in_header = False
            self._containers.new_line()
            self._begin_line()
            for column in range(self._width):
                known = column < len(self._alignments)
                self._buffer.write(_delimiter(i64(self._alignments[column]) if known else i64(0)))
        self._output.check_size()

    def _begin_line(self) -> None:
        self._buffer.append(ord("|"))
        self._column = 0

    def _pad(self, column: i64) -> None:
        while self._column < column:
            self._buffer.append(ord(" "))
            self.end_cell()


def _delimiter(alignment: i64) -> bytes:
    if alignment == 0:
        return b" --- |"
    if alignment == ops.LEFT:
        return b" :--- |"
    return b" ---: |" if alignment == ops.RIGHT else b" :---: |"
