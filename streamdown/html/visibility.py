"""What a reader can see. All that decides it lives here.

The stack machine has each element judged once, as it opens, and the verdict travels with it as
`Element.sight`. So the reader, selection, the side buffer and metadata cannot disagree. An element
is hidden only if it is so for good, as opposed to until a script runs or someone clicks.
"""

from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.html import attributes, css, quirks, roles, tags
from streamdown.html.element import MAY_HINT, Element
from streamdown.html.hints import attribute_hints, hints_of
from streamdown.html.memo import Memo
from streamdown.html.traits import by_tag

# The bits of `Element.sight`.
HIDDEN: Final = 1 << 0  # The page hides it, and all that is in it.
UNSEEN: Final = 1 << 1  # By its tag, what is in it is not text: a script, a drawing, a fallback.
IN_HIDDEN: Final = 1 << 2
IN_UNSEEN: Final = 1 << 3
IN_FORMULA: Final = 1 << 4  # A formula hides its MathML, which is the part that we want.
_SHEET: Final = 1 << 5  # See `is_style_sheet`.
# The bits from here up count how many levels further down hidden blocks only wait for a click.
_CLICK_LEVEL: Final = 1 << 6

# An accordion's panel lies under its item and a wrapper or two; a dialog far inside it does not.
_CLICK_REACH: Final = 4

_NAMED: Final[i64] = (
    1 << attributes.CLASS | 1 << attributes.ID | 1 << attributes.ITEMPROP | 1 << attributes.ROLE
)
_HINTED: Final[i64] = 1 << attributes.CLASS | 1 << attributes.ROLE
# What can give an element a sight of its own, besides `hidden` and `display: none`.
_TELLING_HINTS: Final[i64] = (
    quirks.FORMULA | quirks.RENDERED_FORMULA | quirks.DISCLOSURE | quirks.PREHEADER
)
_TELLING_TAGS: Final = roles.tags_with(
    [roles.UNSEEN, roles.MEDIA, roles.DIALOG, roles.FORMULA, roles.UNKNOWN]
)
_REVEALED_BY_SCRIPT: Final = by_tag({1: "article body html main"})
_INFORMING: Final = by_tag({1: "base select source"})
_AWAITS_CLICK: Final = quirks.AWAITS_CLICK.split()


@final
class Visibility:
    """Judges the elements of a document. With `keep_hidden`, none is `HIDDEN`."""

    def __init__(self, keep_hidden: bool) -> None:
        self._keep_hidden: Final = keep_hidden
        # A document with scripts or linked style sheets has more rules than its own sheets show.
        self._is_site = False
        self._styles: Final = Memo()

    def restart(self) -> None:
        self._is_site = False
        self._styles.restart()

    def judge(self, element: Element, around: i64) -> None:
        """Set the `hints`, `style` and `sight` of an element whose parent's sight is `around`."""
        if around & (UNSEEN | IN_UNSEEN):
            element.hints = element.style = 0
            element.sight = IN_UNSEEN | around & IN_FORMULA
            return
        present = element.present
        if not present | around | _TELLING_TAGS[element.tag]:
            element.hints = element.style = element.sight = 0
            return
        hints = hints_of(element) if present & _HINTED else i64(0)
        style = css.read_style(element, self._styles) if element.has(attributes.STYLE) else i64(0)
        if element.other_names & MAY_HINT:
            hints |= attribute_hints(element)
        if element.has(attributes.FACE) and element.tag == tags.FONT:
            style = css.cascaded(css.read_face(element), style)
        element.hints = hints
        element.style = style
        signs = around | hints & _TELLING_HINTS | style & css.HIDDEN | _TELLING_TAGS[element.tag]
        is_plain = not signs and not element.has(attributes.HIDDEN)
        element.sight = i64(0) if is_plain else self._sight(element, around)

    def _sight(self, element: Element, around: i64) -> i64:
        role = roles.role_of(element)
        sight: i64 = IN_HIDDEN if around & (HIDDEN | IN_HIDDEN) else 0
        if role == roles.UNSEEN:
            sight |= UNSEEN | _SHEET if self._is_export_sheet(element) else UNSEEN
        elif role == roles.MEDIA or (role == roles.IMAGE and element.tag != tags.IMG):
            sight |= UNSEEN
        if around & IN_FORMULA:
            return sight | IN_FORMULA
        levels = around // _CLICK_LEVEL
        awaits_click = levels > 0 and role == roles.BLOCK
        if not self._keep_hidden and not awaits_click and _hides(element):
            sight |= HIDDEN
        if roles.is_formula(element):
            sight |= IN_FORMULA
        levels = i64(_CLICK_REACH) if element.hints & quirks.DISCLOSURE else max(levels - 1, 0)
        return sight | levels * _CLICK_LEVEL

    def _is_export_sheet(self, unseen: Element) -> bool:
        if self._is_site:
            return False
        if unseen.tag == tags.LINK:
            self._is_site = unseen.find(b"rel") == b"stylesheet"
        elif unseen.tag == tags.SCRIPT:
            self._is_site = unseen.has(attributes.SRC)
        elif unseen.tag == tags.STYLE and not unseen.has(attributes.ID):
            return unseen.find(b"media") in (None, b"all", b"screen")
        return False


def shows_text(element: Element) -> bool:
    """Whether the text directly in a judged element is there to be read."""
    return not element.sight & (HIDDEN | UNSEEN | IN_HIDDEN | IN_UNSEEN)


def informs_reader(element: Element) -> bool:
    """Whether an unseen element stands for something, or changes how others are read."""
    role = roles.role_of(element)
    if role == roles.MEDIA or role == roles.IMAGE or _INFORMING[element.tag]:
        return True
    if is_drawn_group(element):
        return True
    if element.tag == tags.SVG:
        return element.is_set_to(attributes.ROLE, b"img") or element.find(b"aria-label") is not None
    if element.tag == tags.TITLE:
        return element.sight & IN_UNSEEN != 0  # That of such an `svg`.
    return is_style_sheet(element) or roles.is_tex_script(element) or sets_up_page(element)


def is_drawn_group(element: Element) -> bool:
    """Whether it is a formula's picture in SVG, or a group in one."""
    return element.sight & IN_FORMULA != 0 and (element.tag == tags.SVG or element.name == b"g")


def is_style_sheet(element: Element) -> bool:
    """Whether it is a `style` whose text the reader needs, whatever part of the page is chosen."""
    return element.sight & _SHEET != 0


def sets_up_page(element: Element) -> bool:
    """Whether it changes how the whole page is read, so that no selection may leave it out."""
    return element.tag == tags.BASE or roles.loads_typesetter(element)


def detach(element: Element) -> None:
    """Get an element ready to be passed on without its ancestors, which may conceal it."""
    if element.sight & (IN_HIDDEN | IN_UNSEEN):
        element.sight |= HIDDEN


def _hides(element: Element) -> bool:
    style = element.style
    if element.hints & quirks.PREHEADER and style & css.COLLAPSED:
        return True
    if style & css.DISPLAYED:
        return False
    if element.tag == tags.DIALOG and element.find(b"open") is None:
        return True
    return (style & css.HIDDEN != 0 or element.has(attributes.HIDDEN)) and not _is_waiting(element)


def _is_waiting(element: Element) -> bool:
    if _REVEALED_BY_SCRIPT[element.tag] or element.is_set_to(attributes.HIDDEN, b"until-found"):
        return True
    if not element.present & _NAMED:
        return False
    identifier = element.get(attributes.ID)
    if b":" in identifier and regex(quirks.STREAMED_ID).fullmatch(identifier):
        return True
    role = element.get(attributes.ROLE)
    if role == b"region" and element.find(b"aria-labelledby") is not None:
        return True
    names = [identifier, role, element.get(attributes.CLASS), element.get(attributes.ITEMPROP)]
    letters = b" ".join(names).lower().translate(None, b"-_")
    return any(part in letters for part in _AWAITS_CLICK)
