"""A piece of a document, as users see it."""

# Not compiled: users hold this class.

import attrs


@attrs.frozen
class Section:
    """A piece of a document that can be read, indexed and cited by itself.

    Attributes:
        markdown: The piece, ending in one newline.
        headings: The plain text of the headings that it is under, outermost first. If it begins
            with headings, they are included.
        anchor: The id of its heading or else the nearest id before it, or `None`.
    """

    markdown: str
    headings: tuple[str, ...] = ()
    anchor: str | None = None
