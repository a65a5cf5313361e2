"""What each element means to a reader. These are the only lists of blocks and of unseen elements.

The order of the numbers means nothing: ask the tests below, which look for a role's bit in a set.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import find_either, starts_with
from streamdown.flow import ops
from streamdown.html import attributes, quirks, tags
from streamdown.html.element import Element
from streamdown.html.traits import by_tag

INLINE: Final = 0
LINK: Final = 1
IMAGE: Final = 2
BREAK: Final = 3
CONTROL: Final = 4  # Drawn as a box, so it never touches the words beside it.
INPUT: Final = 5
QUOTATION: Final = 6
RUBY_TEXT: Final = 7
FORMULA: Final = 8
MEDIA: Final = 9  # Its content is only for browsers that cannot play it.
UNSEEN: Final = 10
UNKNOWN: Final = 11  # Its tag does not say; see `role_of`.
BLOCK: Final = 12  # A block and nothing more.
DIALOG: Final = 13
RULE: Final = 14
HEADING: Final = 15
QUOTE: Final = 16
LIST: Final = 17
ITEM: Final = 18
CODE_BLOCK: Final = 19
CELL: Final = 20
TABLE: Final = 21
ROW_GROUP: Final = 22
ROW: Final = 23

_HOLDS_CELLS: Final = 1 << TABLE | 1 << ROW_GROUP | 1 << ROW
_TABULAR: Final = _HOLDS_CELLS | 1 << CELL
_STRUCTURES: Final = (
    1 << RULE | 1 << HEADING | 1 << QUOTE | 1 << LIST | 1 << ITEM | 1 << CODE_BLOCK | _TABULAR
)
_BLOCKS: Final = 1 << BLOCK | 1 << DIALOG | _STRUCTURES


def is_phrase(role: i64) -> bool:
    """Whether it only styles or links a run of text."""
    return role == INLINE or role == LINK


def is_block(role: i64) -> bool:
    return _BLOCKS >> role & 1 != 0


def is_structure(role: i64) -> bool:
    """Whether it is a block that Markdown has a form for."""
    return _STRUCTURES >> role & 1 != 0


def is_tabular(role: i64) -> bool:
    return _TABULAR >> role & 1 != 0


def holds_cells(role: i64) -> bool:
    return _HOLDS_CELLS >> role & 1 != 0


ROLES: Final = by_tag(
    {
        LINK: "a",
        IMAGE: "img",
        BREAK: "br",
        CONTROL: "button",
        INPUT: "input",
        QUOTATION: "q",
        RUBY_TEXT: "rt",
        FORMULA: "math mjx-container",
        MEDIA: "audio embed frame iframe video",
        UNSEEN: "area base col colgroup datalist link meta noembed noframes param rp script select "
        "source style svg template title track",
        UNKNOWN: "object other",
        BLOCK: "address article aside body caption center dd details div dl dt fieldset "
        "figcaption figure footer form header hgroup legend main nav option p search section "
        "summary textarea",
        DIALOG: "dialog",
        RULE: "hr",
        HEADING: "h1 h2 h3 h4 h5 h6",
        QUOTE: "blockquote",
        LIST: "dir menu ol ul",
        ITEM: "li",
        CODE_BLOCK: "listing plaintext pre xmp",
        CELL: "td th",
        TABLE: "table",
        ROW_GROUP: "tbody tfoot thead",
        ROW: "tr",
    }
)

STYLES: Final = by_tag(
    {
        ops.STRONG: "b strong",
        ops.EMPHASIS: "cite dfn em i var",
        ops.DELETED: "del s strike",
        ops.SUBSCRIPT: "sub",
        ops.SUPERSCRIPT: "sup",
        ops.MARKED: "mark",
        ops.KEYBOARD: "kbd",
        ops.CODE: "code samp tt",
    }
)

HEADING_LEVELS: Final = by_tag({level: f"h{level}" for level in range(1, 7)})
_IMAGE_FILE: Final = rb"(?i)\.(?:svg|png|jpe?g|gif|webp)(?:[?#]|$)"


def tags_with(roles: list[int]) -> "vec[i64]":
    """For each tag, 1 if it has one of these roles."""
    return vec[i64]([1 if role in roles else 0 for role in ROLES])


def role_of(element: Element) -> i64:
    """The role of its tag, unless its name or its attributes give it another."""
    role: i64 = ROLES[element.tag]
    if role == UNKNOWN:
        return i64(IMAGE) if _is_image(element) else i64(INLINE)
    return i64(INLINE) if element.tag == tags.TEMPLATE and is_shadow_root(element) else role


def is_shadow_root(template: Element) -> bool:
    """Whether a `template` is shown, as the content of its parent."""
    mode = template.find(b"shadowrootmode") or template.find(b"shadowroot") or b""
    return mode.lower() in (b"open", b"closed")


def _is_image(element: Element) -> bool:
    if element.tag != tags.OBJECT:
        return element.has(attributes.SRC) and element.name in quirks.IMAGE_ELEMENTS
    url = element.find(b"data") or b""
    is_typed = element.get(attributes.TYPE).startswith(b"image/")
    return len(url) > 0 and (is_typed or regex(_IMAGE_FILE).search(url) is not None)


def is_formula(element: Element) -> bool:
    """Whether an element, whose hints have been read, holds one formula in one or more forms."""
    role: i64 = ROLES[element.tag]
    # On `body` or `article`, the same classes only say that the page has formulas.
    is_named = element.hints & (quirks.FORMULA | quirks.RENDERED_FORMULA) != 0
    if is_named and (not is_block(role) or element.tag == tags.DIV):
        return True
    # HTML leaves `<m:math/>` open, so what follows would be taken for its content.
    is_prefixed = role == UNKNOWN and element.name.endswith(b":math") and not element.self_closing
    return role == FORMULA or is_prefixed


def is_tex_script(element: Element) -> bool:
    return element.tag == tags.SCRIPT and element.get(attributes.TYPE).startswith(b"math/tex")


_TYPESETTERS: Final = [(name, name.index(b"x")) for name in quirks.TYPESETTERS]


def loads_typesetter(element: Element) -> bool:
    """Whether it is a script or a style sheet that sets the TeX in the page's text."""
    if element.tag != tags.SCRIPT and element.tag != tags.LINK:
        return False
    start, end = element.span(attributes.SRC if element.tag == tags.SCRIPT else attributes.HREF)
    if start == end:
        start, end = element.span(attributes.TYPE)
    # Pages have dozens of these, so names are only compared where their rarest letter is.
    while (x := find_either(element.data, ord("x"), ord("X"), start, end)) < end:
        for name, offset in _TYPESETTERS:
            if x >= offset and starts_with(element.data, x - offset, end, name):
                return True
        start = x + 1
    return False
