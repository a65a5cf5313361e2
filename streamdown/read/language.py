"""The language of a code block, from the conventions of the usual highlighters."""

import re
from typing import Final

from streamdown.html import attributes, quirks, tags
from streamdown.html.element import Element

_IN_CLASS: Final = re.compile(quirks.LANGUAGE_IN_CLASS)
# It goes after a fence, where a backtick or a space would change what follows.
_NAME: Final = re.compile(rb"[^\x00-\x20\x7f`~\\&<>\"'{}]{1,40}")


def language_of(element: Element) -> bytes:
    """The language that a `pre`, its `code` or a wrapper around them names, or nothing."""
    if element.start == element.end:
        return b""
    classes = element.get(attributes.CLASS)
    candidates = _IN_CLASS.findall(
        classes + b" " + (element.find(quirks.LANGUAGE_PARAMETERS) or b"")
    )
    candidates += [element.find(name) for name in quirks.LANGUAGE_ATTRIBUTES]
    if element.tag == tags.PRE:
        candidates.append(_unless_human(element.find(b"lang")))
    names = classes.split()
    candidates += [name for name in names if name in quirks.LANGUAGES]
    # Beside "highlight", a mere wrapper's other class is as likely to be "box".
    is_code = element.tag == tags.PRE or element.tag == tags.CODE or b"highlight" not in names
    if is_code and len(names) == 2 and (names[0] in quirks.LANGUAGE_BESIDE or names[1] == b"hljs"):
        candidates += [
            name for name in names if name.isalnum() and name not in quirks.LANGUAGE_BESIDE
        ]
    for name in candidates:
        if name and _NAME.fullmatch(name) and name.lower() not in quirks.NO_LANGUAGE:
            return bytes(name)
    return b""


def _unless_human(language: bytes | None) -> bytes | None:
    """GitHub names the programming language in `lang`, which everyone else uses for prose."""
    is_human = language is not None and language[2:3] == b"-"
    return None if is_human else language
