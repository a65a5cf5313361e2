"""Where in the document a word is: the headings above it, and the nearest id."""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.characters import trimmed

# Every section repeats these, so a page must not be able to make them long.
_LONGEST_HEADING: Final = 1024
_LONGEST_ANCHOR: Final = 1024


@final
class Heading:
    """A heading with something visible in it. It grows until it ends."""

    def __init__(self, parent: "Heading | None", level: i64, anchor: bytes) -> None:
        self.parent = parent
        self.level = level
        self.anchor = anchor
        self.words = b""
        # What its images say, which counts only if it has no words.
        self.alternative = b""

    def path(self) -> tuple[str, ...]:
        above = () if self.parent is None else self.parent.path()
        title = trimmed(self.words) or trimmed(self.alternative)
        return (*above, title.decode()) if title else above


@final
class Outline:
    """Follows the headings and ids of a flow."""

    def __init__(self) -> None:
        self.heading: Heading | None = None
        self.anchor = b""
        # The level of the heading that is open, or 0.
        self.level: i64 = 0
        self._is_listed = False
        self._has_own_anchor = False

    def set_level(self, level: i64) -> None:
        self.level = level
        self._is_listed = self._has_own_anchor = False

    def add_anchor(self, name: bytes) -> None:
        """A heading is known by the first id in it, even one that comes after its words."""
        if self._has_own_anchor or len(name) > _LONGEST_ANCHOR:
            return
        self.anchor = name
        self._has_own_anchor = self.level > 0
        if self._is_listed and self.heading is not None:
            self.heading.anchor = name

    def add_words(self, words: bytes, is_alternative: bool) -> bool:
        """Add to the open heading; return whether these are its first words."""
        heading = self.heading
        is_new = not self._is_listed
        if is_new or heading is None:
            while heading is not None and heading.level >= self.level:
                heading = heading.parent
            heading = self.heading = Heading(heading, self.level, self.anchor)
            self._is_listed = True
        if is_alternative:
            heading.alternative = _extended(heading.alternative, b" " + words)
        else:
            heading.words = _extended(heading.words, words)
        return is_new


def _extended(text: bytes, more: bytes) -> bytes:
    room = _LONGEST_HEADING - len(text)
    return text + more[:room].decode("utf-8", "ignore").encode()
