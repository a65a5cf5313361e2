"""TeX: its names for symbols, telling it from prose and prices, and finding it in running text."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.base.spans import (
    Lookout,
    character_end,
    copy,
    find,
    find_either,
    is_digit,
    is_letter,
)
from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.html import quirks, tags
from streamdown.read.cursor import HOLDS_TEX, IN_CODE_BLOCK, IN_FORMULA, Cursor


def _by_character(pairs: str) -> dict[str, str]:
    return {pair[0]: pair[1:] for pair in pairs.split()}


# Each is a character and its command. All the commands are in amsmath, MathJax and KaTeX alike.
LARGE_OPERATORS: Final = _by_character(
    "∑sum ∏prod ∐coprod ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ⨁bigoplus ⨂bigotimes ⨀bigodot "
    "⨄biguplus ⨆bigsqcup"
)
INTEGRALS: Final = _by_character("∫int ∬iint ∭iiint ∮oint")
_OTHER_SYMBOLS: Final = _by_character(
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa "
    "ϰvarkappa λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon "
    "φvarphi ϕphi χchi ψpsi ωomega ϝdigamma ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma "
    "ΥUpsilon ϒUpsilon ΦPhi ΨPsi ΩOmega \u2126Omega "
    "±pm ∓mp ×times ⨯times ÷div ⋅cdot ·cdot ∙bullet •bullet ∘circ ⋆star ∖setminus ∪cup ∩cap "
    "⊎uplus ⊔sqcup ⊓sqcap ∧wedge ∨vee ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot †dagger ‡ddagger "
    "⋄diamond ≀wr ⨿amalg ⋉ltimes ⋊rtimes ⊞boxplus ⊠boxtimes ◯bigcirc "
    "≤leq ≥geq ⩽leqslant ⩾geqslant ≦leqq ≧geqq ≠neq ≈approx ≡equiv ∼sim ~sim ≃simeq ≅cong "
    "≍asymp ≐doteq ≜triangleq ∝propto ≪ll ≫gg ≲lesssim ≳gtrsim ≺prec ≻succ ⪯preceq ⪰succeq "
    "≼preccurlyeq ≽succcurlyeq ≮nless ≯ngtr ≰nleq ≱ngeq ≁nsim ≇ncong ∈in ∊in ∉notin ∋ni "
    "⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊊subsetneq ⊋supsetneq ⊈nsubseteq ⊉nsupseteq "
    "⊑sqsubseteq ⊒sqsupseteq ⊢vdash ⊣dashv ⊨models ⊩Vdash ⟂perp ⊥bot ⊤top ∣mid ∤nmid ∥parallel "
    "∦nparallel ⋈bowtie ⊲vartriangleleft ⊳vartriangleright ⊴trianglelefteq ⊵trianglerighteq "
    "→to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟶longrightarrow "
    "⟵longleftarrow ⟷longleftrightarrow ⟹Longrightarrow ⟸Longleftarrow ⟺Longleftrightarrow "
    "↦mapsto ⟼longmapsto ↪hookrightarrow ↩hookleftarrow ↠twoheadrightarrow ⇝rightsquigarrow "
    "↑uparrow ↓downarrow ↕updownarrow ⇑Uparrow ⇓Downarrow ↗nearrow ↘searrow ↙swarrow ↖nwarrow "
    "⇀rightharpoonup ↼leftharpoonup ⇌rightleftharpoons ⇄rightleftarrows ⇉rightrightarrows "
    "∞infty ∂partial ∇nabla ∀forall ∃exists ∄nexists ¬neg ∅emptyset ⌀varnothing ℵaleph ℶbeth "
    "ℏhbar ℓell ℘wp ℜRe ℑIm ıimath ȷjmath ∠angle ∡measuredangle △triangle □square ◻square "
    "■blacksquare ∎blacksquare ◊lozenge √surd ∴therefore ∵because ♭flat ♮natural ♯sharp "
    "…ldots ⋯cdots ⋮vdots ⋱ddots ∁complement ✓checkmark \\backslash "
    "⟨langle ⟩rangle \u2329langle \u232arangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil"
)
SYMBOLS: Final[dict[str, str]] = LARGE_OPERATORS | INTEGRALS | _OTHER_SYMBOLS
LIMIT_FUNCTIONS: Final = frozenset("det gcd inf lim liminf limsup max min Pr sup".split())
FUNCTIONS: Final = LIMIT_FUNCTIONS.union(
    "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh "
    "tan tanh".split()
)
# A backslash before any other word may be part of a path, a pattern or a namespace.
_TELLING_COMMANDS: Final = FUNCTIONS.union(
    SYMBOLS.values(),
    "bar begin binom boldsymbol ce dfrac displaystyle dot dots frac ge hat iff implies land le "
    "left lor mathbb mathbf mathcal mathfrak mathit mathrm mathsf ne operatorname overline qquad "
    "quad rightarrow sqrt text textbf textrm tfrac tilde underline vec".split(),
)

_COMMAND: Final = rb"\\([a-zA-Z]+)"
_MARKUP: Final = rb"\\[a-zA-Z]|[_^]\{"
_SCRIPT: Final = rb"[a-zA-Z0-9)}]\^[-a-zA-Z0-9]|(?<![\w.])[a-zA-Z]_[a-zA-Z0-9](?!\w)"
_RELATION: Final = rb"[\w)] ?[=<>] ?[-\w(]"
# Letters that stand alone and numbers, with a sum or a function among them. Without one, as in
# "item \(a\)" or "\(2020-21\)", the brackets may only have been escaped.
_ALGEBRA: Final = rb"(?=.*?(?:[+(]|[a-zA-Z] - ))(?:[a-zA-Z](?![a-zA-Z]{2})|[-+/ ,'()0-9])++"
# Four letters; fewer that stand alone, away from any operator; or the first byte of a letter of
# a script that maths does not use, from Cyrillic to Hangul.
_WORD: Final = (
    rb"[a-zA-Z]{4}|(?<![-+=<>*/] )(?<!\S)[a-zA-Z]{2,3}(?!\S)(?! [-+=<>*/])|[\xd0-\xe1\xe3-\xed]"
)
# What lies between two prices: "$5 or 6$", "$.50-$.90", "5$/6$".
_BETWEEN_PRICES: Final = (
    rb"(?s) ?[\d.,]++[kKmMbB]?[,.;)]?\s++[a-zA-Z]{2}.*| ?[\d.,]++ ?(?:[-/]|\xe2\x80\x93) ?"
    rb"|(?:/|\xe2\x80\x93)[\d.,]+"
)
_ENVIRONMENT: Final = (
    rb"\\begin\{(?:equation|align(?:at|ed)?|flalign|gather(?:ed)?|multline|eqnarray|split"
    rb"|displaymath|[bBpvV]?matrix|cases|array|CD)\*?\}"
)
_LONG_OPENER: Final = rb"\\[\[(b]"  # Like `$$`, these begin formulas that may have several lines.
_LONGEST_BEGIN: Final = 24  # Of such an environment's `\begin{…}` or `\end{…}`.

# A page of dense TeX. Text is held up to twice this, so a formula that begins in the first half
# is seen whole.
_LONGEST: Final = 2**14
# Only so many openers may lie inside a formula, which keeps the search for its end linear.
_MOST_NESTED: Final = 16
_BREAK: Final = b"\xff"  # Stands for a `br` in held text. UTF-8 never has this byte.


def has_markup(text: bytes) -> bool:
    """Whether it has a command, or a script in braces."""
    return regex(_MARKUP).search(text) is not None


def may_be_tex(text: bytes) -> bool:
    """For where TeX is expected: whether it is not prose instead."""
    return len(text) > 0 and (has_markup(text) or regex(_WORD).search(text) is None)


def is_plainly_tex(text: bytes) -> bool:
    """For where nothing says that it is: whether it could hardly be anything else."""
    if not _has_tex_sign(text):
        return False
    if b"^{" in text or b"_{" in text:
        return True
    if any(name.decode() in _TELLING_COMMANDS for name in regex(_COMMAND).findall(text)):
        return True
    return regex(_SCRIPT).search(text) is not None and regex(_WORD).search(text) is None


def _has_tex_sign(text: bytes) -> bool:
    """A quick test that all plain TeX passes, and prices do not."""
    size: i64 = len(text)
    return find_either(text, ord("\\"), ord("^"), 0, size) < size or find(text, ord("_"), 0) < size


def unwrapped(source: bytes) -> tuple[bytes, i64]:
    """The TeX alone, and the operation that its delimiters ask for, or `NONE` if it has none."""
    source = source.strip()
    for opening, closing in quirks.TEX_WRAPPERS:
        if source.startswith(opening) and source.endswith(closing):
            source = source[len(opening) : -len(closing)].strip()
    if source.startswith(b"\\documentclass"):
        source = source.partition(b"\\begin{document}")[2].partition(b"\\end{document}")[0].strip()
    opener, closer = _delimiters_at(source, 0)
    if len(opener) and _formula_end(source, 0, opener, closer) == len(source):
        return _between(source, opener, closer), _operation(opener)
    return source, ops.NONE


@final
class TexFinder:
    """Passes text on, with the formulas in it found. Like MathJax, it joins no two elements' text.

    From the first `$` or backslash on, it holds the text up to the next tag.
    """

    def __init__(self, cursor: Cursor) -> None:
        self._cursor: Final = cursor
        # Whether the page loads a typesetter, or has shown that it is written for one.
        self.expects_tex = False
        self._held: Final = BytesWriter()
        self._spans_lines = False
        self._signs: Final = Lookout(ord("$"), ord("\\"))

    def restart(self) -> None:
        self.expects_tex = False
        self._signs.restart()

    def text(self, data: bytes, start: i64, end: i64) -> None:
        cursor = self._cursor
        if cursor.top.context & HOLDS_TEX or self._signs.sees(data, start, end):
            self._hold(data, start, end)
        else:
            cursor.flow.text(data, start, end)

    def takes_break(self) -> bool:
        """Hold a line break too if it may be inside a formula; if not, write what is held."""
        if not self._spans_lines and len(self._held):
            text = self._held.getvalue()
            self._spans_lines = _has_double_dollar(text) or (
                _has_tex_sign(text) and regex(_LONG_OPENER).search(text) is not None
            )
        if self._spans_lines:
            self._hold(_BREAK, 0, 1)
            return True
        self.flush()
        return False

    def flush(self) -> None:
        if len(self._held):
            self._write(len(self._held))
        self._spans_lines = False
        self._cursor.top.context &= ~HOLDS_TEX

    def _hold(self, data: bytes, start: i64, end: i64) -> None:
        frame = self._cursor.top
        if not frame.context & HOLDS_TEX:
            is_code = frame.styles & (ops.CODE | ops.KEYBOARD) != 0 or frame.tag == tags.TEXTAREA
            if is_code or frame.context & (IN_CODE_BLOCK | IN_FORMULA):
                self._cursor.flow.text(data, start, end)
                return
            sign = _next_sign(data, start, end)
            self._say(data, start, sign)
            start = sign
            frame.context |= HOLDS_TEX
        while start < end:
            stop = character_end(data, min(end, start + 2 * _LONGEST - len(self._held)), end)
            copy(self._held, data, start, stop)
            start = stop
            if len(self._held) >= 2 * _LONGEST:
                self._write(_LONGEST)

    def _write(self, limit: i64) -> None:
        """Write the held text up to `limit`, and whole any formula that begins before it."""
        text = self._held.getvalue()
        limit = character_end(text, limit, len(text))
        written: i64 = 0
        may_have_formula = self.expects_tex or _has_tex_sign(text) or _has_double_dollar(text)
        i = _next_sign(text, 0, limit) if may_have_formula else limit
        while i < limit:
            opener, closer = _delimiters_at(text, i)
            end = _formula_end(text, i, opener, closer) if len(opener) else i64(0)
            tex = _between(text[i:end].replace(_BREAK, b"\n"), opener, closer) if end else b""
            if len(tex) and self._is_formula(tex, opener, text[end] if end < len(text) else 0):
                self._say(text, written, i)
                self._cursor.flow.put(_operation(opener), Operand(tex))
                self.expects_tex = True
                i = written = end
            else:
                if self.expects_tex and text[i : i + 2] == b"\\$":
                    self._say(text, written, i)
                    written = i + 1
                i += 1 if opener == b"$" else 2
            i = _next_sign(text, i, max(i, limit))
        i = character_end(text, min(i, len(text)), len(text))
        self._say(text, written, i)
        self._held.truncate(0)
        copy(self._held, text, i, len(text))

    def _is_formula(self, tex: bytes, opener: bytes, after: i64) -> bool:
        if opener == b"\\begin":
            return True
        if not tex.strip():
            return False
        is_plain = is_plainly_tex(tex)
        is_expected = is_plain or self.expects_tex
        if opener == b"$" and not is_expected:
            return False
        if opener.startswith(b"$") and not _suits_dollars(tex, opener, after, is_plain):
            return False
        if is_expected:
            return True
        # A page may load its typesetter last, and `\(` is hardly ever anything else.
        is_algebra = opener == b"\\(" and regex(_ALGEBRA).fullmatch(tex) is not None
        may_be = is_algebra or regex(_RELATION).search(tex) is not None
        return may_be and not regex(_WORD).search(tex)

    def _say(self, data: bytes, start: i64, end: i64) -> None:
        flow = self._cursor.flow
        while start < end:
            stop = find_either(data, _BREAK[0], _BREAK[0], start, end)
            if start < stop:
                flow.text(data, start, stop)
            if stop < end:
                flow.mark(ops.BREAK, 0)
            start = stop + 1


def _suits_dollars(tex: bytes, opener: bytes, after: i64, is_plain: bool) -> bool:
    """Whether dollars around `tex`, and then the byte `after`, are not prices or variables."""
    opens_tight, closes_tight = not tex[:1].isspace(), not tex[-1:].isspace()
    if b"\\(" in tex and b"\\text" not in tex:
        return False  # The formula is further in.
    if regex(_BETWEEN_PRICES).fullmatch(tex) and not (is_plain and closes_tight):
        return False
    if is_digit(after):  # As in `$\sim$10`.
        return closes_tight and (is_plain or tex in (b"<", b">", b"-")) and not is_digit(tex[0])
    if not regex(rb"[^-/,$\s]").search(tex) and (after == ord("$") or opener == b"$$"):
        return False  # A restaurant's "$-$$".
    if is_letter(after) or after == ord("{") or after == ord("(") or after == ord("_"):
        return closes_tight and (is_plain or regex(rb"[\w)\]']").search(tex[-1:]) is not None)
    if opens_tight and closes_tight:
        return True
    return is_plain or ((opens_tight == closes_tight or opener == b"$$") and may_be_tex(tex))


def _next_sign(data: bytes, start: i64, end: i64) -> i64:
    return find_either(data, ord("$"), ord("\\"), start, end)


def _has_double_dollar(text: bytes) -> bool:
    last: i64 = len(text) - 1
    i = find(text, ord("$"), 0)
    while i < last and text[i + 1] != ord("$"):
        i = find(text, ord("$"), i + 1)
    return i < last


def _delimiters_at(text: bytes, i: i64) -> tuple[bytes, bytes]:
    """The opener at `i` and its closer, or two empty strings."""
    sign: i64 = text[i] if i < len(text) else 0
    following: i64 = text[i + 1] if i + 1 < len(text) else 0
    if sign == ord("$"):
        return (b"$$", b"$$") if following == ord("$") else (b"$", b"$")
    if sign == ord("\\"):
        if following == ord("["):
            return b"\\[", b"\\]"
        if following == ord("("):
            return b"\\(", b"\\)"
        if following == ord("b") and regex(_ENVIRONMENT).match(text[i : i + _LONGEST_BEGIN]):
            return b"\\begin", b"\\end"
    return b"", b""


def _formula_end(text: bytes, i: i64, opener: bytes, closer: bytes) -> i64:
    """The position after the formula that opens at `i`, or 0 if it is not closed."""
    size: i64 = len(text)
    is_environment = opener == b"\\begin"
    depth: i64 = 0  # Of braces, or of environments in one.
    nested: i64 = 0
    i += len(opener)
    while i < size and depth >= 0 and nested <= _MOST_NESTED:
        byte: i64 = text[i]
        if byte == ord("$") or byte == ord("\\"):
            closes = text[i : i + len(closer)] == closer
            if closes and depth == 0:
                return (
                    text.find(b"}", i, i + _LONGEST_BEGIN) + 1
                    if is_environment
                    else i + len(closer)
                )
            opens = text[i : i + len(opener)] == opener
            nested += 1 if opens else 0
            if is_environment:
                depth += 1 if opens else -1 if closes else 0
            i += 1 if byte == ord("\\") else 0
        elif not is_environment:
            depth += 1 if byte == ord("{") else -1 if byte == ord("}") else 0
        i += 1
    return 0


def _between(formula: bytes, opener: bytes, closer: bytes) -> bytes:
    return formula if opener == b"\\begin" else formula[len(opener) : -len(closer)]


def _operation(opener: bytes) -> i64:
    return ops.MATH if opener == b"$" or opener == b"\\(" else ops.DISPLAY_MATH
