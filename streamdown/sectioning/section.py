"""A piece of a document as users see it, and the sizes that they ask for."""

# Not compiled: users hold this class.

from collections.abc import Callable
from numbers import Real

import attrs

from streamdown.errors import ConfigError, HookError


@attrs.frozen
class Section:
    """A piece of a document that can be read, indexed and cited by itself.

    Attributes:
        markdown: The piece, ending in one newline.
        headings: The plain text of the headings that all of it is under, outermost first. If it
            begins with headings, they are included.
        anchor: The id of the heading or the term that it begins with or is under, or `None`.
    """

    markdown: str
    headings: tuple[str, ...] = ()
    anchor: str | None = None


@attrs.frozen
class Sizes:
    """The arguments of `sections` that say how long a piece is, validated."""

    max_chars: int
    length: Callable[[str], float] | None = None
    min_chars: int = 0
    overlap: int = 0

    def __attrs_post_init__(self) -> None:
        if type(self.max_chars) is not int or self.max_chars < 1:
            raise ConfigError(f"max_chars must be a whole number from 1 up, not {self.max_chars!r}")
        if type(self.min_chars) is not int or not 0 <= self.min_chars <= self.max_chars:
            raise ConfigError(
                f"min_chars must be a whole number from 0 to max_chars, which is {self.max_chars}, "
                f"not {self.min_chars!r}"
            )
        if type(self.overlap) is not int or not 0 <= self.overlap < self.max_chars:
            raise ConfigError(
                f"overlap must be a whole number from 0 up, and less than max_chars, which is "
                f"{self.max_chars}, not {self.overlap!r}"
            )
        if self.length is not None and not callable(self.length):
            raise ConfigError(f"length must be a function of a string, not {self.length!r}")

    def measure(self, markdown: str) -> float:
        try:
            answer: object = (self.length or len)(markdown)
            if not isinstance(answer, int | Real):
                raise TypeError(f"length must return a number, not {type(answer).__name__}")
            return float(answer)
        except Exception as error:
            raise HookError(error) from None
