"""The counters of one conversion, and the limits that they are held to.

A limit is judged only at points that the document fixes: a tag, a given amount of content, or a
checkpoint at a fixed offset. So where the input was cut never decides whether it passes.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.errors import LimitError
from streamdown.limits import Limits

UNLIMITED: Final = 2**62
# Output that needs no input to justify it, so that no honest small page is refused.
FREE_OUTPUT: Final = 2**20
# An address or an alt text is at once in its tag, decoded, resolved, escaped and handed over.
_COPIES_OF_A_TAG: Final = 8
# About what Python takes for the tuple and its detail.
_PROBLEM_SIZE: Final = 256


def _bound(limit: int | None) -> i64:
    return UNLIMITED if limit is None else min(limit, UNLIMITED)


def _refuse(limit: str, maximum: i64, observed: i64) -> None:
    # Raising takes a lot of C. Out here it leaves the checks small enough to inline.
    raise LimitError(limit, maximum, observed)


@final
class Bounds:
    """`Limits` as native integers. Immutable, so converters may share one."""

    def __init__(self, limits: Limits) -> None:
        self.memory = _bound(limits.max_memory)
        self.depth = _bound(limits.max_depth)
        self.nodes = _bound(limits.max_nodes)
        self.errors = _bound(limits.max_errors)
        self.table_cells = _bound(limits.max_table_cells)
        self.expansion = _bound(limits.max_expansion)


@final
class Meter:
    """Counts for every stage of one converter."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds: Final = bounds
        # Input reached, in UTF-8 bytes: the end of the latest tag, or the latest checkpoint.
        self.offset: i64 = 0
        # Where the latest tag began.
        self.token_offset: i64 = 0
        self.nodes: i64 = 0
        self.depth: i64 = 0
        self.charged: i64 = 0
        # Whether the caller gathers all output, so that it counts as memory.
        self.keeps_output = False
        self.error_count: i64 = 0
        self.problems: list[tuple[str, int, str]] = []

    def restart(self) -> None:
        self.offset = self.token_offset = self.nodes = self.depth = self.charged = 0
        if self.error_count:
            self.error_count = 0
            self.problems = []

    def reach_tag(self, start: i64, end: i64) -> None:
        self.token_offset = start
        self.offset = end
        self.check_tag(end - start)

    def check_tag(self, size: i64) -> None:
        """Refuse a tag that there is no room to read and write out."""
        self.check_memory(_COPIES_OF_A_TAG * size)

    def count_node(self) -> None:
        self.nodes += 1
        if self.nodes > self.bounds.nodes:
            _refuse("max_nodes", self.bounds.nodes, self.nodes)

    def reach_depth(self, depth: i64) -> None:
        if depth > self.depth:
            self.depth = depth
            if depth > self.bounds.depth:
                _refuse("max_depth", self.bounds.depth, depth)

    def charge(self, size: i64) -> None:
        """Account for bytes that stay in memory until `refund`."""
        self.charged += size
        self.check_memory(0)

    def refund(self, size: i64) -> None:
        self.charged -= size

    def check_memory(self, extra: i64) -> None:
        """Refuse to go on if `extra` bytes do not fit beside those that are charged."""
        if self.charged + extra > self.bounds.memory:
            _refuse("max_memory", self.bounds.memory, self.charged + extra)

    def check_cells(self, cells: i64) -> None:
        if cells > self.bounds.table_cells:
            _refuse("max_table_cells", self.bounds.table_cells, cells)

    def check_output(self, size: i64, text_read: i64 = 0) -> None:
        """Refuse `size` bytes of output if the input, `text_read` past `offset`, is too short."""
        if self.keeps_output:
            self.check_memory(size)
        if size > FREE_OUTPUT:
            offset = max(self.offset + text_read, 1)
            ratio = (size - FREE_OUTPUT + offset - 1) // offset
            if ratio > self.bounds.expansion:
                _refuse("max_expansion", self.bounds.expansion, ratio)

    def problem(self, kind: str, detail: bytes = b"") -> None:
        """Record a flaw in the latest token."""
        self.problem_at(self.token_offset, kind, detail)

    def problem_at(self, offset: i64, kind: str, detail: bytes = b"") -> None:
        self.error_count += 1
        if self.error_count <= self.bounds.errors:
            self.charge(_PROBLEM_SIZE)
            self.problems.append((kind, offset, detail[:64].decode("utf-8", "ignore")))
