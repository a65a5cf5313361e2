"""The element table: how the HTML standard's tree construction treats each tag."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.html import tags
from streamdown.html.names import NameTable, names_in

NAMES: Final = names_in(tags)
NUMBERS: Final = {name: number for number, name in enumerate(NAMES)}
TABLE: Final = NameTable(NAMES)

VOID: Final = 1 << 0
SPECIAL: Final = 1 << 1  # The end tag of an inline element does not reach past it.
SCOPE: Final = 1 << 2  # Nor does the end tag of a block.
MARKER: Final = 1 << 3  # Unclosed formatting does not carry into it, or out of it.
ITEM_SCOPE: Final = 1 << 4  # A new list item does not close one outside it.
CLOSES_P: Final = 1 << 5
FORMATTING: Final = 1 << 6
FOLDS: Final = 1 << 7  # Old pages leave thousands of these unclosed.
IN_HEAD: Final = 1 << 8
RAW_TEXT: Final = 1 << 9  # Its content is text, not markup.
TABLE_PART: Final = 1 << 10
HOLDS_ROWS: Final = 1 << 11  # Text has no place directly inside it.
HEADING: Final = 1 << 12
OPTIONAL_END: Final = 1 << 13
LEAVES_FOREIGN: Final = 1 << 14  # It ends any SVG or MathML around it.
HOSTS_HTML: Final = 1 << 15  # In SVG or MathML, its content is HTML again.
OWN_RULE: Final = 1 << 16  # Its start tag has a rule in `Repairs.prepare`.
SKIPS_NEWLINE: Final = 1 << 17  # A newline right after its start tag is not content.
OWN_END: Final = 1 << 18  # Its end tag does more than close it.
SKELETON: Final = 1 << 19  # Every document has one, whether or not it says so.
MATHML: Final = 1 << 20

_HEADINGS: Final = "h1 h2 h3 h4 h5 h6"
_BLOCKS: Final = (
    f"{_HEADINGS} article aside blockquote center dd details dir dl dt fieldset figcaption figure "
    "footer form header hgroup hr li listing main menu nav ol plaintext pre search section summary "
    "ul xmp"
)
_MARKERS: Final = "applet caption marquee object td template th"
_TABLE_PARTS: Final = "caption col colgroup tbody td tfoot th thead tr"
_RAW: Final = "iframe noembed noframes plaintext script style textarea title xmp"
_STYLES: Final = "b big code em font i nobr s small strike strong tt u"
_CONTAINERS: Final = (
    f"{_BLOCKS} {_MARKERS} {_TABLE_PARTS} {_RAW} body button frameset head html noscript select "
    "table"
)
_MEMBERS: Final = {
    VOID: "area base basefont bgsound br col embed frame hr image img input keygen link meta param "
    "source track wbr",
    SPECIAL: f"{_CONTAINERS} address div p",
    SCOPE: f"{_MARKERS} html select table",
    MARKER: _MARKERS,
    ITEM_SCOPE: _CONTAINERS,
    CLOSES_P: f"{_BLOCKS} address dialog div p",
    OWN_END: f"a {_STYLES} body form head html",
    FORMATTING: f"a {_STYLES}",
    FOLDS: f"{_STYLES} abbr cite label span sub sup",
    IN_HEAD: "base basefont bgsound link meta noframes noscript script style template title",
    RAW_TEXT: _RAW,
    TABLE_PART: _TABLE_PARTS,
    HOLDS_ROWS: "colgroup table tbody tfoot thead tr",
    HEADING: _HEADINGS,
    OPTIONAL_END: f"{_TABLE_PARTS} body dd dt head html li optgroup option p rb rp rt rtc",
    LEAVES_FOREIGN: f"{_HEADINGS} b big blockquote body br center code dd div dl dt em embed head "
    "hr i img li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt "
    "u ul var",
    HOSTS_HTML: "desc foreignobject mi mn mo ms mtext title",
    OWN_RULE: f"{_HEADINGS} {_TABLE_PARTS} a body button form head html image input nobr "
    "optgroup option rb rp rt rtc select table textarea",
    SKIPS_NEWLINE: "listing pre textarea",
    SKELETON: "body head html",
    MATHML: "annotation annotation-xml math mfrac mi mn mo mover mroot mrow ms msqrt msub msubsup "
    "msup mtd mtext mtr munder munderover",
}


def by_tag(members: dict[int, str]) -> vec[i64]:
    """A table from each tag's number to the union of the keys whose value names the tag."""
    table = vec[i64]([0] * tags.COUNT)
    for value, names in members.items():
        for name in names.encode().split():
            table[NUMBERS[name]] |= value
    return table


TRAITS: Final = by_tag(_MEMBERS)
