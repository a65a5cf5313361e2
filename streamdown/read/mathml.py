"""MathML into TeX. As each element ends, its children's TeX is joined into its own."""

import unicodedata
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import copy, skip_spaces
from streamdown.html import attributes, tags
from streamdown.html.element import Element
from streamdown.read import tex
from streamdown.read.spelling import ACCENTS, as_text, space_of, spelled, styled, tightened

# What a piece of TeX is, as far as its parent cares.
_ATOM: Final = 0  # Takes a script as it is.
_GROUP: Final = 1  # Needs braces first.
_CHARACTER: Final = 2
_OPENING: Final = 3
_CLOSING: Final = 4
_BAR: Final = 5  # A fence that may be either.
_LIMITED: Final = 6  # Its scripts go under and over it.
_NAME: Final = 7  # A word in roman, which may turn out to be a function.
_APPLICATION: Final = 8  # The invisible operator that says so.
_MATRIX: Final = 9
_COLUMNS: Final = 10  # Any other table.
_STACK: Final = 11  # A fraction without a line.
_PRESCRIPTS: Final = 12

_TOKENS: Final = frozenset("mi mn mo ci cn csymbol".split())
_TEXTS: Final = frozenset("mtext ms".split())
_EMPTY: Final = frozenset("mspace none mprescripts malignmark maligngroup mglyph img br".split())
# How many children each takes, where their order has a meaning.
_ARITY: Final = dict.fromkeys("mfrac mroot msub msup munder mover".split(), 2) | {
    "msubsup": 3,
    "munderover": 3,
}
# The attribute that each needs when it ends.
_SETTING: Final = {
    "mo": b"stretchy",
    "mfrac": b"linethickness",
    "menclose": b"notation",
    "mspace": b"width",
    "mtable": b"columnalign",
    "mtd": b"columnalign",
    "mfenced": b"separators",
}
_LONGEST_SETTING: Final = 256  # Room to align a few dozen columns.
_ELEMENT_COST: Final = 8  # About the TeX that an element adds.

_FENCES: Final = (
    dict.fromkeys("([{⟨\u2329〈⌊⌈", _OPENING)
    | dict.fromkeys(")]}⟩\u232a〉⌋⌉", _CLOSING)
    | dict.fromkeys("|∣‖∥", _BAR)
)
_BARS: Final = {"∣": "|", "∥": "‖"}  # As fences, these are not the relations that they look like.
_MATRICES: Final = {"()": "p", "[]": "b", "{}": "B", "||": "v", "‖‖": "V"}
_UNDER_ACCENTS: Final = dict.fromkeys("_¯‾―−-\u0332", "underline") | dict.fromkeys(
    "⏟︸", "underbrace"
)
_ARROWS: Final = dict.fromkeys("→⟶", "xrightarrow") | dict.fromkeys("←⟵", "xleftarrow")
_ENCLOSURES: Final = dict.fromkeys(["box", "roundedbox", "circle"], "\\boxed{%s}") | {
    "updiagonalstrike": "\\cancel{%s}",
    "horizontalstrike": "\\cancel{%s}",
    "downdiagonalstrike": "\\bcancel{%s}",
    "top": "\\overline{%s}",
    "bottom": "\\underline{%s}",
    "left": "\\left|%s\\right.",
    "right": "\\left.%s\\right|",
    "radical": "\\sqrt{%s}",
    "longdiv": "\\overline{)%s}",
    "actuarial": "\\overline{%s|}",
}
# Content MathML's operators that stand between their operands.
_INFIXES: Final = dict(
    zip(
        "plus minus times divide eq neq lt gt leq geq approx in and or".split(),
        "+-⋅/=≠<>≤≥≈∈∧∨",
        strict=True,
    )
)


@final
class _Piece:
    """The TeX of one element."""

    def __init__(self, source: str, kind: i64 = _ATOM, is_tall: bool = False) -> None:
        self.tex: Final = source
        self.kind: Final = kind
        self.is_tall: Final = is_tall
        # A token's own text, or what fences would enclose of a table or a stack.
        self.inner = ""
        # The alignment of a cell, or of each cell in a row, by its first letter.
        self.alignment = ""


_NOTHING: Final = _Piece("{}")


@final
class _Node:
    """An open element."""

    def __init__(self, name: str, variant: str, is_text: bool) -> None:
        self.name: Final = name
        self.variant: Final = variant
        self.is_text: Final = is_text
        self.setting: str | None = None
        self.fences = ("(", ")")
        self.children: list[_Piece] = []


@final
class MathML:
    """Takes the events inside one `math` element."""

    def __init__(self) -> None:
        # What has been read since the last `take`.
        self.size: i64 = 0
        self._nodes: Final = [_Node("math", "", False)]
        # For each open element, whether it has a node.
        self._has_node: Final[list[bool]] = []
        self._text: Final = BytesWriter()

    def start(self, element: Element) -> bool:
        """Return False if the element is not shown, and so has no `end`."""
        name = element.name.decode()
        if element.tag == tags.OTHER:
            name = name.rpartition(":")[2]
        self.size += _ELEMENT_COST
        self._end_text()
        parent = self._nodes[-1]
        if name == "mphantom":
            parent.children.append(_NOTHING)
        if name == "mphantom" or (parent.name == "maction" and parent.children):
            return False
        variant = _attribute(element, b"mathvariant") or parent.variant
        node = _Node(name, variant, name in _TEXTS or (parent.is_text and name[:1] != "m"))
        if name in _SETTING:
            node.setting = _attribute(element, _SETTING[name])
        if name == "mfenced":
            opening, closing = _attribute(element, b"open"), _attribute(element, b"close")
            node.fences = ("(" if opening is None else opening, ")" if closing is None else closing)
        elif name == "mspace" and element.find(b"linebreak") == b"newline":
            node.children.append(_Piece("\\\\ "))
        elif element.has(attributes.ALT):
            node.children.append(_words(_attribute(element, b"alt") or "", ""))
        # HTML leaves `<m:none/>` open, and takes its siblings for its children.
        is_empty = name in _EMPTY or element.self_closing
        if is_empty:
            parent.children.append(_joined(node))
        else:
            self._nodes.append(node)
        self._has_node.append(not is_empty)
        return True

    def text(self, data: bytes, start: i64, end: i64) -> None:
        self.size += end - start
        if not len(self._text) and not self._nodes[-1].is_text:
            start = skip_spaces(data, start, end)  # Most text only indents the markup.
        copy(self._text, data, start, end)

    def end(self) -> None:
        self._end_text()
        if self._has_node.pop():
            piece = _joined(self._nodes.pop())
            self._nodes[-1].children.append(piece)

    def take(self) -> bytes:
        """The TeX so far, as if the open elements had ended. They go on without what they had."""
        self._end_text()
        piece: _Piece | None = None
        for node in self._nodes[::-1]:
            places = len(node.children) if node.name in _ARITY else 0
            if piece is not None:
                node.children.append(piece)
            piece = _joined(node)
            node.children = [_NOTHING] * min(places, 2)
        self.size = 0
        source = "" if piece is None or piece.tex == "{}" else piece.tex
        return tightened(source).encode()

    def _end_text(self) -> None:
        if not len(self._text):
            return
        data = self._text.getvalue()
        self._text.truncate(0)
        node = self._nodes[-1]
        text = data.decode()
        if len(data) > 1:
            text = unicodedata.normalize("NFC", b" ".join(data.split()).decode())
        if node.is_text:
            # Spaces at the edges are meant, unless they only indent the markup.
            is_indented = b"\n" in data or b"\t" in data
            spaced = text.strip("\n\t") if is_indented else data.decode()
            node.children.append(_words(spaced, node.variant))
        elif not text:
            return
        elif node.name in _TOKENS:
            node.children.append(_token(text, node))
        elif tex.has_markup(data) and node.name == "math":
            node.children.append(_Piece(data.decode().strip() + " ", _GROUP))
        elif tex.may_be_tex(data):
            node.children.append(_Piece(spelled(text.replace(" ", "")), _GROUP))
        else:
            node.children.append(_words(text, ""))


def _attribute(element: Element, name: bytes) -> str | None:
    value = element.find(name)
    return None if value is None else value[:_LONGEST_SETTING].decode("utf-8", "ignore").strip()


def _joined(node: _Node) -> _Piece:
    name, children = node.name, node.children
    if name in _ARITY and len(children) <= _ARITY[name]:
        return _placed(node, children + [_NOTHING] * (3 - len(children)))
    if name == "msqrt":
        return _around("\\sqrt{%s}", _row(children))
    if name == "mtable" or name == "mstack" or name == "mlongdiv":
        return _table(children, node.setting or "")
    if name == "mtr" or name == "mlabeledtr":
        return _table_row(children[1:] + children[:1] if name == "mlabeledtr" else children)
    if name == "mtd":
        cell = _Piece(_row(children).tex)
        cell.alignment = (node.setting or "")[:1]
        return cell
    if name == "mfenced":
        return _fenced(node)
    if name == "mmultiscripts" and children:
        return _multiscripts(children)
    if name == "menclose":
        piece = _row(children)
        for notation in dict.fromkeys((node.setting or "longdiv").split()):
            piece = _around(_ENCLOSURES.get(notation, "%s"), piece)
        return piece
    if name == "mspace" and not children:
        return _Piece(space_of(node.setting or ""))
    if name == "mprescripts":
        return _Piece("", _PRESCRIPTS)
    if name == "ms":
        return _around('\\text{"}%s\\text{"}', _row(children))
    if name == "apply" and children:
        return _applied(children[0], children[1:])
    if not children and name[:1] != "m" and name != "none" and name not in _EMPTY:
        return _operator(name)
    return _row(children)


def _around(template: str, piece: _Piece) -> _Piece:
    return _Piece(template % piece.tex, _ATOM, piece.is_tall)


# Tokens


def _token(text: str, node: _Node) -> _Piece:
    piece = _symbol(text, node) if len(text) == 1 else _long_token(text, node)
    piece.inner = text
    return piece


def _symbol(character: str, node: _Node) -> _Piece:
    if character == "\u2061":
        return _Piece("", _APPLICATION)
    is_bar = character == "∣" and (node.name == "mi" or node.setting == "true")
    source = "|" if is_bar else styled(character, node.variant)
    if character in _FENCES and node.setting != "false":
        return _Piece(source, _FENCES[character])
    if character in tex.LARGE_OPERATORS:
        return _Piece(source, _LIMITED, True)
    return _Piece(source, _CHARACTER, character in tex.INTEGRALS)


def _long_token(text: str, node: _Node) -> _Piece:
    word = text.replace(" ", "").replace("\u2006", "").replace("\u2009", "")
    if node.name == "mn" or not word.isascii() or not word[:1].isalpha():
        # In braces, a comma has no space after it. `\,` is a thin space.
        source = styled(text, node.variant).replace(",", "{,}").replace("\\{,}", "\\,")
        return _Piece(source, _ATOM)
    if node.variant not in ("", "normal"):
        return _Piece(styled(text, node.variant))
    if word in tex.FUNCTIONS:
        return _Piece(f"\\{word} ", _LIMITED if word in tex.LIMIT_FUNCTIONS else _ATOM)
    if node.name == "mo":
        return _Piece("\\bmod " if word == "mod" else f"\\operatorname{{{spelled(text)}}}")
    return _Piece(f"\\mathrm{{{spelled(text)}}}", _NAME)


def _words(text: str, variant: str) -> _Piece:
    piece = _Piece(as_text(text, variant))
    piece.inner = text
    return piece


# Rows and fences


def _row(children: list[_Piece]) -> _Piece:
    """Pieces side by side. Fences that have something tall between them grow with it."""
    if len(children) == 1:
        return children[0]
    row: list[_Piece] = []
    openings: list[int] = []
    for child in children:
        if child.kind == _APPLICATION:
            if row and row[-1].kind == _NAME:
                row[-1] = _Piece(row[-1].tex.replace("mathrm", "operatorname", 1))
        elif openings and _closes(child, row[openings[-1]]):
            start = openings.pop()
            fenced = _between(row[start].inner, row[start + 1 :], child.inner)
            del row[start:]
            row.append(fenced)
        elif child.tex and child is not _NOTHING:
            # A bar that is inside other fences, as in P(a|b), or comes later, may have no twin.
            if child.kind == _OPENING or (child.kind == _BAR and not row):
                openings.append(len(row))
            elif _is_table(child) and row and row[-1].kind == _BAR and len(row) > 1:
                openings.append(len(row) - 1)
            row.append(child)
    if openings and len(row) > openings[-1] + 1 and _is_table(row[openings[-1] + 1]):
        start = openings[-1]
        row[start : start + 2] = [_between(row[start].inner, [row[start + 1]], "")]
    if len(row) > 1 and row[-1].kind == _BAR and row[-2].is_tall and not openings:
        return _between("", row[:-1], row[-1].inner)
    return row[0] if len(row) == 1 else _side_by_side(row)


def _closes(piece: _Piece, opening: _Piece) -> bool:
    return piece.inner == opening.inner if opening.kind == _BAR else piece.kind == _CLOSING


def _is_table(piece: _Piece) -> bool:
    return piece.kind == _MATRIX or piece.kind == _COLUMNS


def _side_by_side(pieces: list[_Piece]) -> _Piece:
    source = "".join([piece.tex for piece in pieces])
    return _Piece(source, _GROUP, any(piece.is_tall for piece in pieces))


def _between(opening: str, content: list[_Piece], closing: str) -> _Piece:
    opening, closing = _BARS.get(opening, opening), _BARS.get(closing, closing)
    pair = opening + closing
    inner = content[0] if len(content) == 1 else _side_by_side(content)
    if inner.kind == _MATRIX and pair in _MATRICES:
        return _Piece(_environment(_MATRICES[pair] + "matrix", inner.inner), _ATOM, True)
    if _is_table(inner) and pair == "{" and len(inner.alignment) <= 2:
        return _Piece(_environment("cases", inner.inner), _ATOM, True)
    if inner.kind == _STACK and pair == "()":
        return _Piece("\\binom" + inner.inner, _ATOM, True)
    left, right = spelled(opening), spelled(closing)
    if inner.is_tall and all(each in _FENCES or not each for each in (opening, closing)):
        left, right = "\\left" + (left or "."), "\\right" + (right or ".")
    return _Piece(left + inner.tex + right, _ATOM if closing else _GROUP, inner.is_tall)


def _fenced(node: _Node) -> _Piece:
    separators = "," if node.setting is None else "".join(node.setting.split())
    content: list[_Piece] = []
    for index, child in enumerate(node.children):
        if index and separators:
            content.append(_Piece(spelled(separators[min(index, len(separators)) - 1])))
        content.append(child)
    return _between(node.fences[0], content, node.fences[1])


# Fractions and scripts


def _placed(node: _Node, children: list[_Piece]) -> _Piece:
    name = node.name
    first, second, third = children
    if name == "mfrac":
        both = _braced(first) + _braced(second)
        if not regex(r"0[0.]*[a-z]*").fullmatch(node.setting or ""):
            return _Piece("\\frac" + both, _ATOM, True)
        stack = _Piece(f"{{{first.tex}\\atop {second.tex}}}", _STACK, True)
        stack.inner = both
        return stack
    if name == "mroot":
        index = _braced(second) if "]" in second.tex else second.tex
        return _Piece(f"\\sqrt[{index}]{_braced(first)}", _ATOM, first.is_tall)
    below, above = (_NOTHING, second) if name == "msup" or name == "mover" else (second, third)
    if name.startswith("ms") or first.kind == _LIMITED:
        return _scripted(first, below, above)
    if first.inner in tex.INTEGRALS:
        return _scripted(_around("%s\\limits ", first), below, above)
    if first.inner in _ARROWS and not _is_blank(above):
        label = "" if _is_blank(below) else f"[{_braced(below)}]"
        return _Piece(f"\\{_ARROWS[first.inner]}{label}{_braced(above)}")
    return _marked(_marked(first, below, False), above, True)


def _is_blank(piece: _Piece) -> bool:
    return not piece.tex or piece is _NOTHING


def _braced(piece: _Piece) -> str:
    return "{}" if _is_blank(piece) else f"{{{piece.tex}}}"


def _scripts(below: _Piece, above: _Piece) -> str:
    source = "" if _is_blank(below) else "_" + _braced(below)
    if _is_blank(above):
        return source
    if not above.tex.strip("'"):
        return above.tex + source
    return source + "^" + ("{\\circ}" if above.inner == "°" else _braced(above))


def _scripted(base: _Piece, below: _Piece, above: _Piece) -> _Piece:
    is_whole = base.kind != _GROUP and base.tex and not base.tex.endswith(("'", "\\circ}"))
    source = base.tex if is_whole else _braced(base)
    return _Piece(source + _scripts(below, above), _GROUP, base.is_tall)


def _marked(base: _Piece, mark: _Piece, is_over: bool) -> _Piece:
    """Put an accent, a brace or anything else over or under `base`."""
    if _is_blank(mark):
        return base
    command = "" if is_over else _UNDER_ACCENTS.get(mark.inner, "")
    if is_over and mark.inner in ACCENTS:
        narrow, wide = ACCENTS[mark.inner]
        command = narrow if base.kind == _CHARACTER else wide
    if not command:
        command = ("overset" if is_over else "underset") + _braced(mark)
    kind: i64 = _LIMITED if command in ("overbrace", "underbrace") else _ATOM
    return _Piece(f"\\{command}{_braced(base)}", kind, base.is_tall)


def _multiscripts(children: list[_Piece]) -> _Piece:
    """A base, pairs of scripts to go after it, a mark, and pairs to go before it."""
    marks = [i for i, child in enumerate(children) if i and child.kind == _PRESCRIPTS]
    split = marks[0] if marks else len(children)
    base = _scripted(children[0], _NOTHING, _NOTHING)
    before, after = _script_pairs(children[split + 1 :]), _script_pairs(children[1:split])
    source = "".join(["{}" + pair for pair in before]) + base.tex + "{}".join(after)
    return _Piece(source, _GROUP, base.is_tall)


def _script_pairs(scripts: list[_Piece]) -> list[str]:
    padded = [*scripts, _NOTHING]
    return [_scripts(padded[i], padded[i + 1]) for i in range(0, len(scripts), 2)]


# Tables


def _table_row(cells: list[_Piece]) -> _Piece:
    row = _Piece("&".join(["" if _is_blank(cell) else cell.tex for cell in cells]))
    row.alignment = "".join([cell.alignment or " " for cell in cells])
    return row


def _table(rows: list[_Piece], alignments: str) -> _Piece:
    # At the start of a row, TeX would take a bracket for an option of what comes before it.
    body = "\\\\ ".join(["{}" + row.tex if row.tex[:1] == "[" else row.tex for row in rows])
    widest = ""
    for row in rows:
        widest = row.alignment if len(row.alignment) > len(widest) else widest
    usual = [word[0] for word in alignments.split()] or ["c"]
    letters = [own.strip() or usual[min(i, len(usual) - 1)] for i, own in enumerate(widest)]
    columns = "".join([letter if letter in "lr" else "c" for letter in letters])
    if not columns.strip("c"):
        table = _Piece(_environment("matrix", body), _MATRIX, True)
    elif len(columns) > 1 and ("rl" * len(columns)).startswith(columns):
        table = _Piece(_environment("aligned", body), _ATOM, True)
    else:
        table = _Piece(_environment("array", f"{{{columns}}}{body}"), _COLUMNS, True)
    table.inner = body
    table.alignment = columns
    return table


def _environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}{body}\\end{{{name}}}"


# Content MathML, which says what is meant instead of how it looks


def _operator(name: str) -> _Piece:
    piece = _Piece(f"\\{name} " if name in tex.FUNCTIONS else "")
    piece.inner = name
    return piece


def _applied(operator: _Piece, operands: list[_Piece]) -> _Piece:
    name = operator.inner
    sources = [f"({each.tex})" if each.kind == _GROUP else each.tex for each in operands]
    if name == "power" and len(operands) == 2:
        return _Piece(f"{{{sources[0]}}}^{_braced(operands[1])}")
    if name in _INFIXES:
        sign = spelled(_INFIXES[name])
        if _INFIXES[name] in "=≠<>≤≥≈∈":
            sources = [each.tex for each in operands]
        return _Piece(sign + sources[0] if len(sources) == 1 else sign.join(sources), _GROUP)
    function = operator.tex or f"\\operatorname{{{spelled(name[:_LONGEST_SETTING])}}}"
    return _Piece(f"{function}({','.join([each.tex for each in operands])})")
