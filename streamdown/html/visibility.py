"""Which elements a page hides for good, as opposed to until a script runs or someone clicks."""

import re
from typing import Final

from mypy_extensions import i64

from streamdown.html import attributes, css, quirks, tags
from streamdown.html.element import Element

_AWAITS_CLICK: Final = re.compile(quirks.AWAITS_CLICK)
_STREAMED_ID: Final = re.compile(quirks.STREAMED_ID)


def is_hidden(element: Element) -> bool:
    """Whether an element's own attributes keep it out of the output."""
    return hides(element, css.read_style(element) if element.has(attributes.STYLE) else i64(0))


def hides(element: Element, style: i64) -> bool:
    """The same, for a caller that has already read the element's style."""
    if style & css.DISPLAYED:
        return False
    if element.tag == tags.DIALOG and element.find(b"open") is None:
        return True
    return (style & css.HIDDEN != 0 or element.has(attributes.HIDDEN)) and not _is_waiting(element)


def _is_waiting(element: Element) -> bool:
    tag = element.tag
    if tag == tags.HTML or tag == tags.BODY or tag == tags.MAIN or tag == tags.ARTICLE:
        return True
    if element.is_set_to(attributes.HIDDEN, b"until-found"):
        return True
    identifier = element.get(attributes.ID)
    if _STREAMED_ID.fullmatch(identifier):
        return True
    role = element.get(attributes.ROLE)
    if role == b"region" and element.find(b"aria-labelledby") is not None:
        return True
    names = [identifier, role, element.get(attributes.CLASS), element.get(attributes.ITEMPROP)]
    return _AWAITS_CLICK.search(b" ".join(names).lower()) is not None
