"""The attributes that the tokenizer notes in passing. `Element.find` reads any other."""

from typing import Final

OTHER: Final = 0
CLASS: Final = 1
HREF: Final = 2
STYLE: Final = 3
TITLE: Final = 4
ID: Final = 5
FACE: Final = 6
ALIGN: Final = 7
ALT: Final = 8
BORDER: Final = 9
CHECKED: Final = 10
COLSPAN: Final = 11
DIR: Final = 12
HEIGHT: Final = 13
HIDDEN: Final = 14
ITEMPROP: Final = 15
ROLE: Final = 16
ROWSPAN: Final = 17
SRC: Final = 18
SRCSET: Final = 19
START: Final = 20
TYPE: Final = 21
VALUE: Final = 22
WIDTH: Final = 23

COUNT: Final = 24
