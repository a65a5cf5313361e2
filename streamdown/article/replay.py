"""Playing the winners back as a well-formed document, so that any sink can write them.

A start waits until something inside it wins. So a kept item brings its list, a kept cell its table,
and nothing else of either. What lies between two kept blocks and is no block itself, such as a rule
or an empty cell, is played too. So a page that is all kept reads exactly as it does when converted.
An element in which nothing is to be played is passed over in one step.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import log
from streamdown.article.choose.choice import Choice
from streamdown.base.spans import character_end, skip_spaces
from streamdown.html import roles, tags
from streamdown.html.element import Element
from streamdown.parse.sink import Sink

# How much of the log is played before the sink's output is taken.
_STEP: Final = 2**16


@final
class Winners:
    """The parts of a window's log that make the article.

    `pictures` has 1 for each that is kept, or is empty if the sink writes none. A rule is drawn
    before each of `posts`, which are blocks.
    """

    def __init__(self, choice: Choice, pictures: vec[i64], posts: vec[i64]) -> None:
        self.choice: Final = choice
        self.pictures: Final = pictures
        self.log: Final = choice.page.log
        self.nodes: Final = choice.page.nodes
        self.fixtures: Final = choice.page.fixtures
        # Pairs of a start and an end in the log, in the order of their starts.
        self.ranges = vec[i64]([0, 0])
        self.edit_links: Final = choice.page.edit_links
        # Positions in the log.
        self.breaks = vec[i64]()
        self._is_running = True
        self._add_ranges()
        for i in posts:
            while i < len(choice.kept) - 1 and not choice.kept[i]:
                i += 1
            self.breaks = append(self.breaks, self._before_block(i))

    def _add_ranges(self) -> None:
        choice = self.choice
        blocks, pictures = choice.page.blocks, choice.page.pictures
        choice.count()
        index: i64 = 0
        for i in range(len(blocks) + 1):
            while index < len(self.pictures) and pictures[index].place == i:
                self._add(self.pictures[index] != 0, pictures[index].start, pictures[index].end)
                index += 1
            if i == len(blocks):
                self._add(self._is_running, len(self.log), len(self.log))
            elif choice.kept[i] and not self._is_running:
                self._add(True, self._start_of(i), blocks[i].end)
            else:
                self._add(choice.kept[i] != 0, blocks[i].start, blocks[i].end)
        if choice.hidden_notes:
            ranges = self.ranges
            pairs = [(int(ranges[i]), int(ranges[i + 1])) for i in range(0, len(ranges), 2)]
            pairs = sorted(pairs + choice.hidden_notes)
            self.ranges = vec[i64]([edge for pair in pairs for edge in [pair[0], pair[1]]])

    def _add(self, is_kept: bool, start: i64, end: i64) -> None:
        if is_kept and self._is_running:
            self.ranges[len(self.ranges) - 1] = end
        elif is_kept:
            self.ranges = append(append(self.ranges, start), end)
        self._is_running = is_kept

    def _start_of(self, i: i64) -> i64:
        """That of its row, if that is kept: without its empty cells a row would slide left."""
        choice = self.choice
        node = choice.page.holder(i)
        while node.first == i and node.at >= 0:
            if node.tag == tags.TR:
                is_whole = choice.kept_size(i, node.last) == choice.size(i, node.last)
                return node.at if is_whole else choice.page.blocks[i].start
            node = choice.page.nodes[node.parent]
        return choice.page.blocks[i].start

    def _before_block(self, i: i64) -> i64:
        """Where a rule can stand before block `i`: inside a cell or an item, outside all else."""
        at = self.choice.page.blocks[i].start
        header = log.header_at(self.log, at)
        role = roles.ROLES[log.tag_of(header)] if log.is_start(header) else roles.BLOCK
        return log.after(self.log, at, header) if role == roles.CELL or role == roles.ITEM else at


def _comes_before(positions: vec[i64], index: i64, end: i64) -> bool:
    return index < len(positions) and positions[index] < end


@final
class Replay:
    """Takes the windows of one document in order."""

    def __init__(self, sink: Sink) -> None:
        self._sink: Final = sink
        self._element: Final = Element()
        # The first `_untold` of these are the starts of open elements that the sink lacks.
        self._waiting = vec[i64]()
        self._untold: i64 = 0
        # Whether the innermost open element is a setting, and whether text followed the last rule.
        self._in_setting = False
        self._has_text = False
        # How far the log, and each list of the winners, has been played.
        self._at: i64 = 0
        self._range: i64 = 0
        self._edit_link: i64 = 0
        self._node: i64 = 0
        self._fixture: i64 = 0
        self._break: i64 = 0

    def step(self, winners: Winners) -> bool:
        """Play some more of a window; return False once all of it has been played."""
        window = winners.log
        at = self._at
        stop = character_end(window, min(at + _STEP, len(window)), len(window))
        while at < stop:
            if self._break < len(winners.breaks) and winners.breaks[self._break] <= at:
                self._draw_rule(window)
            header = log.header_at(window, at)
            kind, end = log.kind_of(header), log.after(window, at, header)
            if kind == log.TEXT:
                end = min(end, stop)
                self._text(winners, at, end)
            elif kind == log.END:
                self._end(log.tag_of(header))
            elif kind == log.RETIRE:
                self._open_waiting(window)
                self._sink.retire(log.number_of(header))
            else:
                end = self._start(winners, at, header, end)
            at = end
        self._sink.checkpoint()
        self._at = at
        if at < len(window):
            return True
        self._open_waiting(window)
        self._at = self._range = self._edit_link = self._node = self._fixture = self._break = 0
        return False

    def _has_won(self, ranges: vec[i64], at: i64) -> bool:
        while self._range < len(ranges) and ranges[self._range + 1] <= at:
            self._range += 2
        return self._range < len(ranges) and ranges[self._range] <= at

    def _text(self, winners: Winners, start: i64, end: i64) -> None:
        if self._in_setting:
            if self._sink.reads_text():
                self._sink.text(winners.log, start, end)
        elif self._has_won(winners.ranges, start):
            self._open_waiting(winners.log)
            self._sink.text(winners.log, start, end)
            self._has_text = self._has_text or skip_spaces(winners.log, start, end) < end

    def _start(self, winners: Winners, at: i64, header: i64, end: i64) -> i64:
        """Take a start that lasts until `end`; return where to go on."""
        while _comes_before(winners.edit_links, self._edit_link, at + 1):
            self._edit_link += 2
            if winners.edit_links[self._edit_link - 2] == at:
                return winners.edit_links[self._edit_link - 1]
        if self._has_won(winners.ranges, at) or log.is_slot(header):
            self._open_waiting(winners.log)
            self._open(winners.log, at)
        elif log.kind_of(header) == log.SETTING:
            self._in_setting = True
            self._open(winners.log, at)
        elif after := self._after_loser(winners, at):
            return after
        else:
            if self._untold == len(self._waiting):
                self._waiting = append(self._waiting, 0)
            self._waiting[self._untold] = at
            self._untold += 1
        return end

    def _after_loser(self, winners: Winners, at: i64) -> i64:
        """The end of the node at `at` if nothing in it is to be played, or else 0."""
        nodes, fixtures = winners.nodes, winners.fixtures
        while self._node < len(nodes) and nodes[self._node].at < at:
            self._node += 1
        while _comes_before(fixtures, self._fixture, at):
            self._fixture += 1
        if self._node == len(nodes) or nodes[self._node].at != at or self._in_setting:
            return 0
        end = max(nodes[self._node].end, 0)
        is_played = (
            _comes_before(winners.ranges, self._range, end)
            or _comes_before(fixtures, self._fixture, end)
            or _comes_before(winners.breaks, self._break, end)
        )
        return i64(0) if is_played else end

    def _end(self, tag: i64) -> None:
        if self._untold and not self._in_setting:
            self._untold -= 1
        else:
            self._in_setting = False
            self._sink.end(tag)

    def _open_waiting(self, window: bytes) -> None:
        for place in range(self._untold):
            self._open(window, self._waiting[place])
        self._untold = 0

    def _open(self, window: bytes, at: i64) -> None:
        log.read_start(window, at, self._element)
        self._has_text = self._has_text and self._element.tag != tags.HR
        self._sink.start(self._element)

    def _draw_rule(self, window: bytes) -> None:
        self._break += 1
        if self._has_text:
            self._has_text = False
            self._open_waiting(window)
            self._element.imply(tags.HR)
            self._element.hints = self._element.style = self._element.sight = 0
            self._sink.start(self._element)
            self._sink.end(tags.HR)
