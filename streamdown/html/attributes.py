"""The attributes that the tokenizer notes in passing. `Element.find` reads any other."""

from typing import Final

OTHER: Final = 0
ALIGN: Final = 1
ALT: Final = 2
CHECKED: Final = 3
CLASS: Final = 4
COLSPAN: Final = 5
HEIGHT: Final = 6
HIDDEN: Final = 7
HREF: Final = 8
ID: Final = 9
ITEMPROP: Final = 10
ROLE: Final = 11
ROWSPAN: Final = 12
SRC: Final = 13
SRCSET: Final = 14
START: Final = 15
STYLE: Final = 16
TITLE: Final = 17
TYPE: Final = 18
VALUE: Final = 19
WIDTH: Final = 20
BORDER: Final = 21

DIR: Final = 22
TEX: Final = 23  # Any of `quirks.TEX_ATTRIBUTES`.

COUNT: Final = 24
