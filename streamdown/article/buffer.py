"""The side buffer: a sink that only takes notes, so ranking costs nothing until it is asked for.

It logs every event that could matter to the reader. The log is cut into windows at points that the
document fixes, and all but the last window go to a temporary file.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.article import log
from streamdown.base.meter import Meter
from streamdown.base.spans import copy
from streamdown.errors import LimitError
from streamdown.html import roles, tags, visibility
from streamdown.html.element import Element
from streamdown.html.traits import by_tag
from streamdown.parse.sink import Sink

if TYPE_CHECKING:
    from streamdown.article.spool import Spool

# Nearly every real page fits one window, and ranking one takes a few tens of MiB at worst.
_WINDOW_BYTES: Final = 2**21 + 2**20
_WINDOW_ELEMENTS: Final = 30_000
# A page of nothing but `<p>x` has a log several times its size, which must never be refused.
_LEAST_EXPANSION: Final = 32
_SETTINGS: Final = by_tag({1: "base link meta script style"})
_SELDOM_FORMULAS: Final = 1 << roles.FORMULA | 1 << roles.UNKNOWN


def _kind_of(element: Element) -> i64:
    sight = element.sight
    if sight & (visibility.HIDDEN | visibility.IN_HIDDEN):
        return log.HIDDEN
    if sight & visibility.IN_UNSEEN:
        return log.UNSEEN
    if sight & visibility.UNSEEN or element.tag == tags.IMG:
        role = roles.role_of(element)
        if role == roles.IMAGE or role == roles.MEDIA:
            return log.PICTURE
        if roles.is_tex_script(element):
            return log.FORMULA
        return log.SETTING if _SETTINGS[element.tag] else log.UNSEEN
    may_be_formula = element.hints or _SELDOM_FORMULAS >> roles.ROLES[element.tag] & 1
    return log.FORMULA if may_be_formula and roles.is_formula(element) else log.SHOWN


@final
class SideBuffer(Sink):
    """Keeps a document for the ranker, in flat memory."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self._log = BytesWriter()
        self._last_window = b""
        self._spool: Spool | None = None
        self._spooled: i64 = 0
        self._elements: i64 = 0
        self._held: i64 = 0
        self._depth: i64 = 0
        # How many open elements are left out of the log.
        self._unseen: i64 = 0

    def start(self, element: Element) -> None:
        is_unseen = element.sight & (visibility.UNSEEN | visibility.IN_UNSEEN)
        if self._unseen or (is_unseen and not visibility.informs_reader(element)):
            self._unseen += 1
            return
        self._elements += 1
        if self._elements > _WINDOW_ELEMENTS or len(self._log) > _WINDOW_BYTES:
            self._spool_window()
        self._depth += 1
        log.write_start(self._log, element, _kind_of(element))

    def reads_text(self) -> bool:
        return self._unseen == 0

    def text(self, data: bytes, start: i64, end: i64) -> None:
        if self._unseen == 0:
            copy(self._log, data, start, end)

    def end(self, tag: i64) -> None:
        if self._unseen:
            self._unseen -= 1
        else:
            self._depth -= 1
            log.write_end(self._log, tag)

    def retire(self, depth: i64) -> None:
        if depth < self._depth:
            log.write_retire(self._log, depth)

    def checkpoint(self) -> None:
        if len(self._log) > _WINDOW_BYTES:
            self._spool_window()
        self._hold(len(self._log))

    def close(self) -> None:
        self._last_window = self._log.getvalue()
        self._log = BytesWriter()

    def is_spooled(self) -> bool:
        return self._spool is not None

    def windows(self) -> Iterator[bytes]:
        """The log of a document that has ended. No window is cut inside an event or a character."""
        return chain(self._spool or (), (self._last_window,))

    def discard(self) -> None:
        """Release the log and its file."""
        if self._spool is not None:
            self._spool.close()
        self._spool = None
        self._log = BytesWriter()
        self._last_window = b""
        self._hold(0)

    def _spool_window(self) -> None:
        self._spooled += len(self._log)
        # Formatting that reopens in every block can make a small page fill the disk. A log is at
        # most a few times the size of an honest page, so it gets half the room that output has.
        allowed = self.meter.bounds.expansion
        growth = 2 * (self._spooled - _WINDOW_BYTES) // max(self.meter.offset, 1)
        if growth > max(allowed, _LEAST_EXPANSION):
            raise LimitError("max_expansion", allowed, growth)
        if self._spool is None:
            from streamdown.article.spool import Spool  # `tempfile` is slow to import.

            self._spool = Spool()
        self._spool.add(self._log.getvalue())
        self._log.truncate(0)
        self._elements = 0

    def _hold(self, size: i64) -> None:
        growth = size - self._held
        self._held = size
        if growth > 0:
            self.meter.charge(growth)
        else:
            self.meter.refund(-growth)
