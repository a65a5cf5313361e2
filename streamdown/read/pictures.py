"""Writing each image or player once, though it has several sources or a `<noscript>` twin."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.flow.urls import is_embedded
from streamdown.html import tags
from streamdown.html.element import Element
from streamdown.read.cursor import IN_NOSCRIPT, Cursor
from streamdown.read.images import image_of, player_of, source_of
from streamdown.read.provisional import provisional, withdraw

# Twins are at most this many nodes apart, with a `<picture>` and its sources between them.
_TWIN_DISTANCE: Final = 12


@final
class Pictures:
    """Remembers the last image, and what the open `<picture>` offers."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor: Final = cursor
        # A player that is waiting for a `<source>` among its skipped children.
        self.player: Operand | None = None
        self._offered = b""
        self._last: Operand | None = None
        self._last_url = b""
        self._last_position: i64 = 0
        self._last_in_noscript = False

    def restart(self) -> None:
        self._offered = self._last_url = b""
        self._last = None
        self._last_position = 0
        self._last_in_noscript = False

    def offer(self, source: Element) -> None:
        top = self._cursor.top
        if top.tag == tags.PICTURE and not self._offered:
            self._offered = source_of(source)

    def play(self, element: Element) -> None:
        self.player = player_of(element)
        self._link_player(b"" if self.player is None else self.player.url)

    def offer_to_player(self, source: Element) -> None:
        self._link_player(source_of(source))

    def show(self, element: Element, position: i64) -> None:
        """Write an `img`, the `position`-th node of the document."""
        cursor = self._cursor
        image = image_of(element, self._offered if cursor.top.tag == tags.PICTURE else b"")
        self._offered = b""
        in_noscript = cursor.top.context & IN_NOSCRIPT != 0
        if image is not None and in_noscript:
            withdraw(cursor, ops.IMAGE)
        if image is None or self._is_twin(image, position, in_noscript):
            cursor.flow.say(b" ")
            return
        self._last_position = position
        self._last_in_noscript = in_noscript
        self._last_url = image.url
        if is_embedded(image.url) and not in_noscript and cursor.can_hold():
            self._last = None
            stand_in = provisional(cursor)
            stand_in.begin(ops.IMAGE)
            stand_in.put(ops.IMAGE, image)
            stand_in.end()
        else:
            self._last = image
            cursor.flow.put(ops.IMAGE, image)

    def _link_player(self, url: bytes) -> None:
        player = self.player
        if player is not None and url:
            self.player = None
            player.url = url
            self._cursor.flow.put(ops.MEDIA, player)

    def _is_twin(self, image: Operand, position: i64, in_noscript: bool) -> bool:
        last = self._last
        if last is None or in_noscript == self._last_in_noscript:
            return False
        is_alike = image.url == self._last_url or (len(image.text) > 0 and image.text == last.text)
        if is_alike and position - self._last_position <= _TWIN_DISTANCE:
            self._last = None
            return True
        return False
