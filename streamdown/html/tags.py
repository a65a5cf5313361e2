"""The elements that have a number of their own. Every other element is `OTHER`."""

from typing import Final

OTHER: Final = 0

# The document and its head
HTML: Final = 1
HEAD: Final = 2
BODY: Final = 3
TITLE: Final = 4
BASE: Final = 5
LINK: Final = 6
META: Final = 7
STYLE: Final = 8
SCRIPT: Final = 9
NOSCRIPT: Final = 10
TEMPLATE: Final = 11

# Blocks
H1: Final = 12
H2: Final = 13
H3: Final = 14
H4: Final = 15
H5: Final = 16
H6: Final = 17
P: Final = 18
DIV: Final = 19
ADDRESS: Final = 20
ARTICLE: Final = 21
ASIDE: Final = 22
BLOCKQUOTE: Final = 23
CENTER: Final = 24
DETAILS: Final = 25
DIALOG: Final = 26
DIR: Final = 27
DL: Final = 28
DT: Final = 29
DD: Final = 30
FIELDSET: Final = 31
FIGCAPTION: Final = 32
FIGURE: Final = 33
FOOTER: Final = 34
FORM: Final = 35
HEADER: Final = 36
HGROUP: Final = 37
HR: Final = 38
LEGEND: Final = 39
LI: Final = 40
LISTING: Final = 41
MAIN: Final = 42
MENU: Final = 43
NAV: Final = 44
OL: Final = 45
PLAINTEXT: Final = 46
PRE: Final = 47
SEARCH: Final = 48
SECTION: Final = 49
SUMMARY: Final = 50
UL: Final = 51
XMP: Final = 52

# Tables
TABLE: Final = 53
CAPTION: Final = 54
COLGROUP: Final = 55
COL: Final = 56
THEAD: Final = 57
TBODY: Final = 58
TFOOT: Final = 59
TR: Final = 60
TD: Final = 61
TH: Final = 62

# Formatting, which carries over misnested tags
A: Final = 63
B: Final = 64
BIG: Final = 65
CODE: Final = 66
EM: Final = 67
FONT: Final = 68
I: Final = 69  # noqa: E741
NOBR: Final = 70
S: Final = 71
SMALL: Final = 72
STRIKE: Final = 73
STRONG: Final = 74
TT: Final = 75
U: Final = 76

# Other text-level elements
SPAN: Final = 77
ABBR: Final = 78
BDI: Final = 79
BDO: Final = 80
BR: Final = 81
CITE: Final = 82
DEL: Final = 83
DFN: Final = 84
INS: Final = 85
KBD: Final = 86
LABEL: Final = 87
MARK: Final = 88
Q: Final = 89
RB: Final = 90
RP: Final = 91
RT: Final = 92
RTC: Final = 93
RUBY: Final = 94
SAMP: Final = 95
SUB: Final = 96
SUP: Final = 97
TIME: Final = 98
VAR: Final = 99
WBR: Final = 100

# Embedded content and controls
APPLET: Final = 101
AREA: Final = 102
AUDIO: Final = 103
BASEFONT: Final = 104
BGSOUND: Final = 105
BUTTON: Final = 106
CANVAS: Final = 107
DATALIST: Final = 108
EMBED: Final = 109
FRAME: Final = 110
FRAMESET: Final = 111
IFRAME: Final = 112
IMAGE: Final = 113
IMG: Final = 114
INPUT: Final = 115
KEYGEN: Final = 116
MARQUEE: Final = 117
NOEMBED: Final = 118
NOFRAMES: Final = 119
OBJECT: Final = 120
OPTGROUP: Final = 121
OPTION: Final = 122
PARAM: Final = 123
PICTURE: Final = 124
SELECT: Final = 125
SOURCE: Final = 126
TEXTAREA: Final = 127
TRACK: Final = 128
VIDEO: Final = 129

# SVG and MathML
SVG: Final = 130
CIRCLE: Final = 131
DEFS: Final = 132
DESC: Final = 133
FOREIGNOBJECT: Final = 134
G: Final = 135
LINE: Final = 136
PATH: Final = 137
POLYGON: Final = 138
RECT: Final = 139
USE: Final = 140
MATH: Final = 141
ANNOTATION: Final = 142
ANNOTATION_XML: Final = 143
MI: Final = 144
MN: Final = 145
MO: Final = 146
MS: Final = 147
MROW: Final = 148
MTEXT: Final = 149
MJX_CONTAINER: Final = 150
MFRAC: Final = 151
MSQRT: Final = 152
MTD: Final = 153
MTR: Final = 154
# Those whose second child is lowered, then those whose second child is raised.
MSUB: Final = 155
MSUBSUP: Final = 156
MUNDER: Final = 157
MUNDEROVER: Final = 158
MOVER: Final = 159
MSUP: Final = 160
# A root, whose second child is its index.
MROOT: Final = 161

COUNT: Final = 162
