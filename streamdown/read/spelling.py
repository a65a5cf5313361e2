"""TeX for characters, words and spaces, in any of MathML's variants."""

import unicodedata
from typing import Final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.read import tex

_MOST_MARKS: Final = 4  # Accents on one character, each of which copies those under it.
_SLASH: Final = "\u0338"  # The combining mark that negates a relation.

# A command is always written with a space after it, which `tightened` removes where it can.
_SPARE_SPACE: Final = r"(\\[a-zA-Z]+) (?![^\W\d_])"
_SPELLINGS: Final = (
    {character: f"\\{name} " for character, name in tex.SYMBOLS.items()}
    | {character: "\\" + character for character in "{}$%&#_"}
    | {"^": "\\hat{}", "‖": "\\|", "∥": "\\|", "°": "{}^{\\circ}"}
)
# These are only for maths: in `\text` they stand as they are.
_LOOKALIKES: Final = (
    dict(zip("−–‐∗∶∕⁄′’ℎοΑΒΕΖΗΙΚΜΝΟΡΤΧ", "---*://''hoABEZHIKMNOPTX", strict=True))
    | {"″": "''", "‴": "'''", "≔": ":=", "⟦": "[\\![", "⟧": "]\\!]", " ": "\\ ", "\xa0": "\\ "}
    | {"\u2003": "\\quad ", "\u2001": "\\quad ", "\u2002": "\\ ", "\u2004": "\\;"}
    | dict.fromkeys("\u2005\u205f", "\\:")
    | dict.fromkeys("\u2006\u2009\u200a\u202f", "\\,")
    | dict.fromkeys("\u200b\u2060\u2061\u2062\u2063\u2064\ufe00", "")
)
_FONTS: Final = {
    "normal": "mathrm",
    "italic": "mathit",
    "bold": "mathbf",
    "bold-italic": "boldsymbol",
    "double-struck": "mathbb",
    "script": "mathcal",
    "bold-script": "mathcal",
    "fraktur": "mathfrak",
    "bold-fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "bold-sans-serif": "mathsf",
    "sans-serif-italic": "mathsf",
    "sans-serif-bold-italic": "mathsf",
    "monospace": "mathtt",
}
_TEXT_FONTS: Final = {"bold": "textbf", "italic": "textit", "monospace": "texttt"}
# Words in Unicode's names for styled letters, in the order that they are looked for.
_NAMED_VARIANTS: Final = (
    "double-struck,script,fraktur,black-letter,sans-serif,monospace,bold italic,bold".split(",")
)
# The marks, and their commands over one character and over more.
ACCENTS: Final = {
    mark: commands
    for marks, commands in {
        "^ˆ\u0302": ("hat", "widehat"),
        "~˜∼\u0303": ("tilde", "widetilde"),
        "¯‾ˉ―_−-\u0304\u0305": ("bar", "overline"),
        "→\u20d7⇀": ("vec", "overrightarrow"),
        "←\u20d6": ("overleftarrow", "overleftarrow"),
        "↔\u20e1": ("overleftrightarrow", "overleftrightarrow"),
        "˙.·\u0307": ("dot", "dot"),
        "¨\u0308": ("ddot", "ddot"),
        "\u20db": ("dddot", "dddot"),
        "ˇ\u030c": ("check", "check"),
        "˘\u0306": ("breve", "breve"),
        "´ˊ\u0301": ("acute", "acute"),
        "`ˋ\u0300": ("grave", "grave"),
        "˚\u030a": ("mathring", "mathring"),
        "⏞︷": ("overbrace", "overbrace"),
    }.items()
    for mark in marks
}
# Each space, and the least width in ems that it is nearest to.
_SPACES: Final = (("\\qquad ", 1.5), ("\\quad ", 0.7), ("\\;", 0.25), ("\\:", 0.2), ("\\,", 0.1))
_EMS: Final = {"em": 1.0, "ex": 0.43, "pt": 0.1, "px": 0.0625, "mu": 0.056, "cm": 2.8, "in": 7.2}


def styled(text: str, variant: str) -> str:
    source = spelled(text)
    if variant not in _FONTS:
        return source
    if not text.isascii() or not any(character.isalnum() for character in text):
        # `\mathbf` leaves symbols and small Greek letters as they are.
        is_plain = variant.startswith("bold") and not source.startswith(("\\math", "\\bold"))
        return f"\\boldsymbol{{{source}}}" if is_plain else source
    is_default = text.isdigit() if variant == "normal" else variant == "italic" and len(text) == 1
    return source if is_default else f"\\{_FONTS[variant]}{{{source}}}"


def spelled(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    sources: list[str] = []
    marks: i64 = 0
    for character in text:
        marks = marks + 1 if unicodedata.combining(character) else 0
        if not 0 < marks <= _MOST_MARKS or not sources:
            sources.append(_spelling(character))
        elif character == _SLASH:
            sources[-1] = "\\not " + sources[-1]
        elif character in ACCENTS:
            sources[-1] = f"\\{ACCENTS[character][0]}{{{sources[-1]}}}"
        else:
            sources.append(_spelling(character))
    return "".join(sources).replace("}\0\\text{", "").replace("\0", "")


def _spelling(character: str) -> str:
    """A letter that maths has no font for is set as text, with a NUL to join it to the next."""
    known = _LOOKALIKES.get(character, _SPELLINGS.get(character))
    if known is not None:
        return known
    if character.isascii():
        return character
    if unicodedata.decomposition(character).startswith("<font>"):
        name = unicodedata.name(character).lower()
        variant = next((each for each in _NAMED_VARIANTS if each in name), "")
        plain = chr(int(unicodedata.decomposition(character).split()[1], 16))
        return styled(plain, variant.replace(" ", "-").replace("black-letter", "fraktur"))
    parts = unicodedata.normalize("NFD", character)
    if len(parts) > 1 and parts.endswith(_SLASH):
        return spelled(parts)
    is_symbol = unicodedata.category(character) == "Sm"
    return character if is_symbol else f"\\text{{{character}}}\0"


def as_text(text: str, variant: str) -> str:
    """Symbols are set outside `\\text`, where typesetters agree on how to write them."""
    if text in (" ", "\xa0"):
        return "\\ "
    command = _TEXT_FONTS.get(variant, "text")
    sources: list[str] = []
    run: list[str] = []
    for character in text.replace("\xa0", " ") + "\0":
        is_space = character > " " and (character.isspace() or _LOOKALIKES.get(character) == "")
        if character in _SPELLINGS or is_space or character == "\0":
            if run:
                sources.append(f"\\{command}{{{''.join(run)}}}")
                run = []
            sources.append(spelled(character))
        else:
            run.append(character)
    return "".join(sources)


def space_of(width: str) -> str:
    if width.startswith(("-", "negative")):
        return "\\!"
    found = regex(r"([0-9]*\.?[0-9]+) *([a-z]*)").match(width)
    ems = float(found[1]) * _EMS.get(found[2], 1.0) if found else 0.2 if width else 0.0
    return next((source for source, least in _SPACES if ems >= least), "")


def tightened(source: str) -> str:
    return regex(_SPARE_SPACE).sub(r"\1", source)
