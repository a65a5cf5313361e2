"""Headings that have no heading tag: by `role`, or with `infer_headings` by their looks.

A document that needs `infer_headings` was usually laid out for paper, and what is printed at the
top and bottom of its pages looks like headings too. So that goes here as well.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import NO_BREAK_SPACE, skip_blank, trimmed
from streamdown.base.patterns import regex
from streamdown.base.spans import character_end, integer
from streamdown.flow import ops
from streamdown.flow.hold import Hold, Tape
from streamdown.flow.stage import Filter, Flow, Operand

# That of `role=heading` by default, and of a bold line that is under no other heading.
_LEVEL: Final = 2
_LOWEST_LEVEL: Final = 6
_SMALL: Final = 5  # From this level on, a browser draws a heading smaller than text.
# In characters. A filing's risk factors are each headed by a sentence, in bold italics.
_LONGEST: Final = 150
_LONGEST_SENTENCE: Final = 500
_LONGEST_ITALIC: Final = 80
# The firm, the statement, the period and the currency may be four lines of one running head.
_LONGEST_RUNNING: Final = 300
# A block that takes more tape than this is no heading, and goes out as it comes.
_BLOCK_BUDGET: Final = 4096
# How many blocks at the top and at the bottom of a page may be repeated on each.
_TOP_BLOCKS: Final = 8
_BOTTOM_BLOCKS: Final = 3

# The looks of a subheading. They are an order: each is above those that follow it.
_CAPITALS: Final = 0
_NUMBERED: Final = 1
_BOLD: Final = 2
_BOLD_ITALIC: Final = 3
_ITALIC: Final = 4

_PART: Final = (
    r"(?i:part) (?:[IVX]{1,4}|\d|(?i:one|two|three|four|five))\b(?:\.?$|[.:]? ?[-–—]? ?[A-Z])"
)
_ITEM: Final = (
    r"(?i:items?) \d{1,2}(?:\.\d\d|[A-Z](?:\(T\))?)?"
    r"(?:[.:]$|[.:] ?[A-Z\[]| ?[-–—] ?[A-Z]| [A-Z])"
)
_RISKS: Final = r"(?i)risk factors\.?$"
# These follow a statement or a note, in looks that would put them under it.
_BESIDE_STATEMENTS: Final = r"(?i)notes to .{0,40}statements|^reports? of independent"
# A remark, a signature, a footnote, a word between two choices, or no word at all.
_NO_HEADING: Final = r"\(.*\)$|/s/|\*|(?:or|and)$|[\W\d]*$"
_NUMBER: Final = r"(?i:note) \d|(?:\d{1,2}|[A-Z])\. |\(\d{1,2}\) "
_PAGE_NUMBER: Final = (
    r"[-–— ]*(?:[A-Z]{1,2} ?- ?)?(?:\d{1,3}|[ivx]{1,6})[-–— ]*"
    r"|(?:.*[-–—|] ?)?(?i:page) \d{1,4}(?: of \d{1,4})?|.*\| ?\d{1,3}|\d{1,3} ?\|.*"
)
_WAY_BACK: Final = r"(?i)\b(?:contents|index|top)\b"
_OUTER_NUMBER: Final = r"^\d{1,3}(?= )|(?<= )\d{1,3}$"
_CONTINUED: Final = r"(?i)(?:\((?:continued|cont.d|cont\.?)\)|[-–—] ?continued)$"


@final
class ClaimedHeading(Hold):
    """An element with `role=heading`. Some sites give that to whole posts, which stay prose."""

    def __init__(self, onward: Flow, aria_level: bytes) -> None:
        super().__init__(onward)
        self._level: Final = min(
            max(integer(aria_level, 0, len(aria_level), _LEVEL), 1), _LOWEST_LEVEL
        )

    def mark(self, operation: i64, number: i64) -> None:
        if self.holding and ops.ends_block(operation) and operation != ops.BLOCK:
            self.release()
        super().mark(operation, number)

    def settle(self) -> bool:
        if not 0 < len(self.words().decode()) <= _LONGEST:
            return False
        self.onward.mark(ops.HEADING, self._level)
        self.release()
        self.onward.mark(ops.HEADING_END, 0)
        return True


@final
class _Block:
    """A paragraph, or a structure with all that is in it."""

    def __init__(self, styles: i64, link: Operand | None) -> None:
        self.tape: Final = Tape()
        self.tape.restore(styles, link)
        # What comes before it: the nearest id, horizontal rules, and whether a page has ended.
        self.anchor: Operand | None = None
        self.rules: i64 = 0
        self.begins_page = False
        self.kind: i64 = 0
        # The operation that opened it, unless it is a paragraph, and that operation's number.
        self.structure: i64 = ops.NONE
        self.number: i64 = 0
        self.cells: i64 = 0
        self.is_visible = False
        # The addresses and words of its images and the like.
        self.objects = b""
        # The styles that all of its text has, and whether all of it links to its own document.
        self.styles: i64 = ops.STRONG | ops.EMPHASIS
        self.is_inner_link = True
        self.begins_raised = False
        # Its text, once it has ended within the budget.
        self.words = ""

    def may_recur(self) -> bool:
        """Whether it could be printed on every page."""
        is_line = self.structure in (ops.NONE, ops.HEADING, ops.TABLE)
        # "Not applicable." may well end two pages in a row.
        is_sentence = self.words.endswith(".") and not self.styles and not self.cells
        return (
            is_line and self.is_visible and len(self.words) <= _LONGEST_RUNNING and not is_sentence
        )

    def is_lone_line(self) -> bool:
        return self.cells <= 1 and not self.objects

    def leads_back(self) -> bool:
        """Whether it is a link to the contents. One in a heading has lost its address by now."""
        is_link = self.is_inner_link or (self.structure == ops.HEADING and self.number >= _SMALL)
        return is_link and regex(_WAY_BACK).search(self.words) is not None

    def is_page_number(self) -> bool:
        return self.is_lone_line() and regex(_PAGE_NUMBER).fullmatch(self.words) is not None


@final
class _Levels:
    """Gives each heading its level: parts, then items, then the rest by their looks."""

    def __init__(self) -> None:
        self._first_free: i64 = _LEVEL
        self._looks: list[int] = []
        self._has_items = False
        self._in_risks = False

    def enter(self, level: i64) -> i64:
        """Take a heading whose level does not depend on its looks."""
        self._first_free = level + 1
        self._looks.clear()
        self._in_risks = False
        return level

    def level_of(self, block: _Block, has_pages: bool) -> i64:
        """The level of a paragraph as a heading, or 0."""
        words = block.words
        if block.kind or block.objects or block.is_inner_link or not words:
            return 0
        is_bold = block.styles & ops.STRONG != 0
        # Without bold, a final number is that of a page in the table of contents.
        if len(words) <= _LONGEST and (is_bold or not words[-1].isdigit()):
            if regex(_PART).match(words):
                return self.enter(1)
            if regex(_ITEM).match(words) and (is_bold or len(words) <= _LONGEST_ITALIC):
                level = self.enter(2)
                self._has_items = True
                self._in_risks = regex(_RISKS).search(words) is not None
                return level
        if not self._stands_out(block, has_pages):
            return 0
        look = _look(block)
        while self._looks and self._looks[-1] >= look:
            self._looks.pop()
        self._looks.append(look)
        return min(self._first_free + len(self._looks) - 1, _LOWEST_LEVEL)

    def _stands_out(self, block: _Block, has_pages: bool) -> bool:
        words = block.words
        if not block.styles or block.begins_raised or regex(_NO_HEADING).match(words):
            return False
        if block.styles == ops.EMPHASIS and not self._in_risks:
            return self._has_items and len(words) <= _LONGEST_ITALIC and words[-1] not in ".:"
        may_be_sentence = self._in_risks or (has_pages and block.styles != ops.STRONG)
        return len(words) <= (_LONGEST_SENTENCE if may_be_sentence else _LONGEST)


def _look(block: _Block) -> i64:
    if block.styles == ops.EMPHASIS:
        return _ITALIC
    if regex(_BESIDE_STATEMENTS).search(block.words):
        return _CAPITALS
    if regex(_NUMBER).match(block.words):
        return _NUMBERED
    if block.styles != ops.STRONG:
        return _BOLD_ITALIC
    # A shorter word in capitals is an abbreviation.
    return _CAPITALS if block.words.isupper() and len(block.words) > 5 else _BOLD


@final
class _Margins:
    """What was at the top and at the bottom of the last two pages, since left and right differ."""

    def __init__(self) -> None:
        self._pages: list[set[tuple[int, str, bytes]]] = [set(), set(), set()]

    def turn_page(self) -> None:
        self._pages = [set(), self._pages[0], self._pages[1]]

    def is_running_head(self, block: _Block, index: i64) -> bool:
        """`index` counts the blocks above it on its page."""
        words = block.words
        self._note(block, index, words)
        goes_on = block.is_lone_line() and regex(_CONTINUED).search(words) is not None
        return block.leads_back() or goes_on or block.is_page_number() or self._recurs(block, index)

    def is_running_foot(self, block: _Block, index: i64) -> bool:
        """`index` is -1 for the last block of a page."""
        words = block.words
        self._note(block, index, words)
        number = regex(_OUTER_NUMBER).search(words)
        if number is not None:
            for step in (1, 2):
                following = str(int(number.group()) + step)
                self._note(
                    block, index, words[: number.start()] + following + words[number.end() :]
                )
        return block.is_page_number() or self._recurs(block, index)

    def _note(self, block: _Block, index: i64, words: str) -> None:
        self._pages[0].add((index, words, block.objects))

    def _recurs(self, block: _Block, index: i64) -> bool:
        line = (index, block.words, block.objects)
        return line in self._pages[1] or line in self._pages[2]


@final
class _Unstyled(Filter):
    def __init__(self, onward: Flow, styles: i64) -> None:
        super().__init__(onward)
        self._styles: Final = styles

    def mark(self, operation: i64, number: i64) -> None:
        self.onward.mark(operation, number & ~self._styles if operation == ops.STYLE else number)


@final
class HeadingFinder(Flow):
    """Holds the last few short blocks, since the end of a page may show what they are."""

    def __init__(self, onward: Flow) -> None:
        self._onward: Final = onward
        self._levels: Final = _Levels()
        self._margins: Final = _Margins()
        self._styles: i64 = 0
        self._link: Operand | None = None
        self._nesting: i64 = 0
        self._block = _Block(0, None)
        # The block's tape, or `onward` once it has outgrown that.
        self._target: Flow = self._block.tape
        self._held: Final[list[_Block]] = []
        self._has_pages = False
        # How many blocks the page has had, and whether all of them have been dropped.
        self._on_page: i64 = 0
        self._at_top = False
        # The last byte of ink that went out, if that was in a paragraph, and whether a long one.
        self._last_byte: i64 = 0
        self._was_long = False

    def text(self, data: bytes, start: i64, end: i64) -> None:
        block = self._block
        if self._target is block.tape:
            stop = character_end(data, min(start + _BLOCK_BUDGET - block.tape.size, end), end)
            if skip_blank(data, start, stop) < stop:
                block.begins_raised |= not block.is_visible and self._styles & ops.SUPERSCRIPT != 0
                block.is_visible = True
                block.styles &= self._styles
                block.is_inner_link &= self._link is not None and self._link.url.startswith(b"#")
            block.tape.text(data, start, stop)
            self._check_size()
            start = stop
        if start < end:
            self._onward.text(data, start, end)
            self._note_ink(block, data[start:end])

    def mark(self, operation: i64, number: i64) -> None:
        if operation == ops.STYLE:
            self._styles = number
        elif operation == ops.UNLINK:
            self._link = None
        elif operation == ops.CELL:
            self._block.cells += 1
        if self._nesting == 0 and (operation == ops.BLOCK or operation == ops.RULE):
            self._end_block()
            self._note_edge(operation, number)
            return
        if ops.is_structure(operation) and not ops.closes(operation):
            self._open(operation, number)
        self._target.mark(operation, number)
        self._check_size()
        if ops.closes(operation):
            self._nesting = max(self._nesting - 1, 0)
            if self._nesting == 0:
                self._end_block()

    def put(self, operation: i64, operand: Operand) -> None:
        if operation == ops.LINK:
            self._link = operand
        elif operation == ops.NOTE:
            self._open(operation, 0)
        elif ops.is_object(operation) and self._target is self._block.tape:
            self._block.objects += operand.url + operand.text + b" "
            self._block.is_visible = True
        elif operation == ops.ANCHOR and not self._block.is_visible and self._nesting == 0:
            self._block.anchor = operand
            return
        self._target.put(operation, operand)
        self._check_size()

    def checkpoint(self) -> None:
        self._onward.checkpoint()

    def close(self) -> None:
        self._end_block()
        if self._has_pages:
            self._end_page()
        self._release(0)
        self._write_edge(self._block)
        self._onward.close()

    def _open(self, operation: i64, number: i64) -> None:
        if self._nesting == 0:
            self._end_block()
            self._block.structure = operation
            self._block.number = number
        self._nesting += 1

    def _note_edge(self, operation: i64, number: i64) -> None:
        block = self._block
        # Older filings draw the edge of a page with a rule under its number, and no style.
        is_under_number = operation == ops.RULE and self._ends_in_page_number()
        if number == ops.NEW_PAGE or is_under_number:
            self._end_page()
        elif operation == ops.RULE:
            block.rules += 0 if self._at_top else 1
        elif number == ops.TERM or number == ops.CAPTION:
            block.kind = number

    def _ends_in_page_number(self) -> bool:
        held = self._held
        return len(held) > 0 and held[-1].may_recur() and held[-1].is_page_number()

    def _check_size(self) -> None:
        block = self._block
        if self._target is block.tape and block.tape.size >= _BLOCK_BUDGET:
            self._on_page += 1
            self._at_top = False
            self._release(0)
            self._write(block)
            self._target = self._onward

    def _end_block(self) -> None:
        block = self._block
        is_held = self._target is block.tape
        if is_held and not block.is_visible and block.structure == ops.NONE:
            block.tape.clear()
            block.tape.restore(self._styles, self._link)
            return
        self._block = _Block(self._styles, self._link)
        self._target = self._block.tape
        if is_held:
            block.words = trimmed(block.tape.all_text()).decode()
            self._hold(block)

    def _hold(self, block: _Block) -> None:
        is_running = (
            self._on_page < _TOP_BLOCKS
            and block.may_recur()
            and self._margins.is_running_head(block, self._on_page)
        )
        self._on_page += 1
        if is_running and self._at_top:
            self._block.begins_page = True
            self._block.anchor = block.anchor
        else:
            self._at_top = False
            self._held.append(block)
            self._release(_BOTTOM_BLOCKS)

    def _end_page(self) -> None:
        if not self._at_top:
            held = self._held
            # Each is judged, to be known on the next page; only those at the very end go.
            is_last = True
            for index, block in enumerate(held[::-1]):
                is_running = block.may_recur() and self._margins.is_running_foot(block, -1 - index)
                is_last &= is_running
                if is_last:
                    held.pop()
            self._release(0)
            self._margins.turn_page()
        self._has_pages = self._at_top = self._block.begins_page = True
        self._on_page = self._block.rules = 0

    def _release(self, kept: i64) -> None:
        while len(self._held) > kept:
            self._write(self._held.pop(0))

    def _write(self, block: _Block) -> None:
        onward = self._onward
        is_paragraph = block.structure == ops.NONE
        level = self._levels.level_of(block, self._has_pages) if is_paragraph else i64(0)
        if is_paragraph and not level and block.begins_page and self._goes_on(block):
            onward.say(b"" if self._last_byte == ord("-") else b" ")
        else:
            self._write_edge(block)
        self._last_byte = 0
        self._was_long = not 0 < len(block.words) <= _LONGEST
        if level:
            onward.mark(ops.HEADING, level)
            block.tape.play_all(_Unstyled(onward, block.styles | ops.STRONG))
            onward.mark(ops.HEADING_END, 0)
            return
        if block.structure == ops.HEADING and not block.leads_back():
            self._levels.enter(block.number)
        block.tape.play_all(onward)
        self._note_ink(block, block.tape.all_text())

    def _write_edge(self, block: _Block) -> None:
        for _ in range(block.rules):
            self._onward.mark(ops.RULE, 0)
        self._onward.mark(ops.BLOCK, block.kind)
        if block.anchor is not None:
            self._onward.put(ops.ANCHOR, block.anchor)

    def _note_ink(self, block: _Block, text: bytes) -> None:
        ink = text.replace(NO_BREAK_SPACE, b"").rstrip()
        if len(ink) and block.structure == ops.NONE:
            self._last_byte = ink[-1]

    def _goes_on(self, block: _Block) -> bool:
        """Whether the first paragraph of a page is the rest of a sentence."""
        last = chr(self._last_byte)
        if not self._last_byte or last in ".!?:" or block.kind:
            return False
        first = trimmed(block.tape.all_text()).decode()[:1]
        return first.islower() or last == "," or (self._was_long and "a" <= last <= "z")
