"""The events of the SAX layer, as users see them."""

# Not compiled: users hold these classes.

from collections.abc import Mapping

import attrs


@attrs.frozen
class Start:
    """An element begins. Its `tag` and the names in `attrs` are in lower case."""

    tag: str
    attrs: Mapping[str, str]


@attrs.frozen
class End:
    """The innermost open element ends."""

    tag: str


@attrs.frozen
class Text:
    """Characters, with references decoded. One run of text may come in several pieces."""

    text: str


Event = Start | End | Text
