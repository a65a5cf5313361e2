"""Images and players: the address that each really loads, and writing each of them once."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import equals, find, integer, is_space, skip_spaces, starts_with
from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.flow.urls import cleaned, is_embedded
from streamdown.html import attributes, css, quirks, tags
from streamdown.html.element import MAY_BE_LAZY, Element
from streamdown.html.references import attribute_value
from streamdown.read.cursor import IN_NOSCRIPT, Cursor, provisional, withdraw
from streamdown.read.maths import show_formula_image

# Twins are at most this many nodes apart, with a `<picture>` and its sources between them.
_TWIN_DISTANCE: Final = 12
_LAZY: Final = list(quirks.LAZY_SOURCES + quirks.LAZY_SOURCE_SETS)
_ONE_PIXEL_GIF: Final = b"data:image/gif;base64,R0lGODlhAQAB"
_LONGEST_SPACER: Final[i64] = max([len(name) for name in quirks.SPACER_IMAGES])
_LONGEST_ICON: Final = 4096  # Embedded icons and stand-ins are shorter than this, and plots longer.
# In bytes: room for a family of four, or for `:slightly_smiling_face:`.
_LONGEST_EMOJI: Final = 40
_TALLEST_EMOJI: Final = 32  # In pixels.
_EMOJI: Final = "[#*0-9]\ufe0f?\u20e3|[©®\u200d-\u3299\ufe0f\U0001f000-\U000e007f]+"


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
        """Write an image, the `position`-th node of the document."""
        cursor = self._cursor
        image = image_of(element, self._offered if cursor.top.tag == tags.PICTURE else b"")
        self._offered = b""
        in_noscript = cursor.top.context & IN_NOSCRIPT != 0
        if image is not None and in_noscript:
            withdraw(cursor, ops.IMAGE)
        if image is None or self._is_twin(image, position, in_noscript):
            cursor.flow.say(b" ")
            return
        cursor.fill()
        if _is_emoji(element, image):
            cursor.flow.say(image.text)
            return
        if show_formula_image(cursor.flow, element, image):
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


def image_of(element: Element, fallback: bytes) -> Operand | None:
    """The image to show, if any. `fallback` is what the `<picture>` around it offers."""
    url = _lazy_source(element)
    if not url:
        if _is_speck(element):
            return None
        is_object = element.tag == tags.OBJECT
        url = cleaned((element.find(b"data") or b"") if is_object else element.get(attributes.SRC))
    alt = element.get(attributes.ALT)
    if element.tag == tags.OBJECT:
        alt = element.find(b"aria-label") or alt
    if not url or is_embedded(url) or _is_spacer(url):
        better = best_candidate(element.get(attributes.SRCSET)) or fallback or _any_source(element)
        if better and not is_embedded(better):
            url = better
        elif not url or _is_placeholder(url, alt, element):
            return None
    return Operand(alt, url, element.get(attributes.TITLE))


def source_of(element: Element) -> bytes:
    """The address that a player, a frame or a `<source>` names."""
    url = _lazy_source(element) or cleaned(element.get(attributes.SRC))
    url = url or best_candidate(element.get(attributes.SRCSET))
    return b"" if url.startswith(b"about:") or is_embedded(url) else url


def player_of(element: Element) -> Operand | None:
    """A link to stand for a video, a sound or a frame. Its `url` may yet come from a `<source>`."""
    if _is_speck(element):
        return None
    label = element.get(attributes.TITLE).strip() or (element.find(b"aria-label") or b"").strip()
    if not label:
        is_player = element.tag == tags.VIDEO or element.tag == tags.AUDIO
        label = element.name.capitalize() if is_player else b"Embedded content"
    return Operand(label, source_of(element))


def best_candidate(srcset: bytes) -> bytes:
    """The largest image of a `srcset`, split as the standard says, since URLs may hold commas."""
    size: i64 = len(srcset)
    best = b""
    largest: i64 = -1
    i: i64 = 0
    while i < size:
        if is_space(srcset[i]) or srcset[i] == ord(","):
            i += 1
            continue
        start = i
        while i < size and not is_space(srcset[i]):
            i += 1
        url = srcset[start:i]
        measure: i64 = 10
        if not url.endswith(b","):
            start = skip_spaces(srcset, i, size)
            i = find(srcset, ord(","), start)
            measure = _tenths(srcset, start, i)
        if measure > largest:
            best = url.rstrip(b",")
            largest = measure
    return cleaned(best)


def _tenths(data: bytes, start: i64, end: i64) -> i64:
    point = start
    while point < end and data[point] != ord("."):
        point += 1
    fraction = integer(data, point + 1, point + 2, 0) if point + 1 < end else 0
    return 10 * max(integer(data, start, end, 1), 0) + fraction


def _lazy_source(element: Element) -> bytes:
    if element.other_names & MAY_BE_LAZY:
        for rank in range(i64(len(_LAZY))):
            value = element.find(_LAZY[rank])
            if value is not None:
                url = cleaned(value) if rank < len(quirks.LAZY_SOURCES) else best_candidate(value)
                # Some loaders use these attributes as flags: `data-lazy="true"`.
                if (b"/" in url or b"." in url) and not is_embedded(url):
                    return url
    return b""


def _any_source(element: Element) -> bytes:
    """The address under a lazy loader's own name for it, such as `data-lzl-src`."""
    data = element.data
    i = element.start
    while i < element.end:
        name, name_end, start, end, i = element.attribute_at(i)
        if starts_with(data, name, name_end, b"data-") and equals(
            data, name_end - 3, name_end, b"src"
        ):
            value = attribute_value(data, start, end)
            if b"/" in value:
                return cleaned(value)
    return b""


def _is_speck(element: Element) -> bool:
    """Whether it is a tracker, too small to be seen, or a spacer, too thin to show anything."""
    width = element.number(attributes.WIDTH, 2)
    height = element.number(attributes.HEIGHT, 2)
    is_narrow = 0 <= width <= 1 and b"%" not in element.get(attributes.WIDTH)
    if is_narrow and 0 <= height <= 1:
        return True
    is_thin = (is_narrow and width == 1) or height == 1 or element.style & css.THIN != 0
    return is_thin and element.tag == tags.IMG and not element.get(attributes.ALT).strip()


def _is_emoji(element: Element, image: Operand) -> bool:
    """Whether it only draws the sign or the smiley that is its alt text."""
    alt = image.text
    if not 0 < len(alt) <= _LONGEST_EMOJI:
        return False
    if element.hints & quirks.EMOJI and not alt[:1].isalnum() and b" " not in alt:
        return True
    if alt[-1] < 0x80:  # Every sign ends outside ASCII.
        return False
    is_small = (
        0 < element.number(attributes.HEIGHT, element.number(attributes.WIDTH, 0)) <= _TALLEST_EMOJI
    )
    may_be = is_small or element.hints & quirks.EMOJI != 0 or b"emoji" in image.url
    return may_be and regex(_EMOJI).fullmatch(alt.decode()) is not None


def _is_spacer(url: bytes) -> bool:
    end: i64 = len(url)
    start = end
    while start and url[start - 1] != ord("/"):
        if end - start == _LONGEST_SPACER:
            return False
        start -= 1
    return url[start:] in quirks.SPACER_IMAGES


def _is_placeholder(url: bytes, alt: bytes, element: Element) -> bool:
    if not is_embedded(url):
        return not alt
    if url.startswith(_ONE_PIXEL_GIF) and not alt:
        return True
    is_drawing = url.startswith(b"data:image/svg")
    return (is_drawing and not alt and len(url) < _LONGEST_ICON) or b"lazy" in element.get(
        attributes.CLASS
    ).lower()
