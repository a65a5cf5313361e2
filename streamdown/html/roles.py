"""What each element means to a reader."""

from typing import Final

from streamdown.flow import ops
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
MEDIA: Final = 9
UNSEEN: Final = 10
UNKNOWN: Final = 11  # Inline, unless it is MathML under a prefix.
# Roles from here on are blocks.
BLOCK: Final = 12
DIALOG: Final = 13
RULE: Final = 14
HEADING: Final = 15
QUOTE: Final = 16
LIST: Final = 17
ITEM: Final = 18
CODE_BLOCK: Final = 19
CELL: Final = 20
# And from here on hold cells, not text.
TABLE: Final = 21
ROW_GROUP: Final = 22
ROW: Final = 23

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
        UNKNOWN: "other",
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
