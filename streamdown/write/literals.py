"""Writing the parts of output that have their own rules: URLs, titles, alt text, code and TeX.

Each function takes text from the page, and makes sure that it cannot end its construct early.
"""

from typing import Final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64

from streamdown.base.characters import is_punctuation
from streamdown.base.patterns import regex
from streamdown.base.spans import copy, is_alphanumeric, write_byte
from streamdown.base.swar import (
    first_lane,
    lanes_between,
    lanes_equal,
    lanes_set,
    lanes_through,
    word_at,
)
from streamdown.flow import ops
from streamdown.flow.stage import Operand


def _with_controls(members: bytes) -> vec[i64]:
    return vec[i64]([int(byte < 32 or byte in members) for byte in range(256)])


# Shows nothing, and keeps two code spans apart.
SEAM: Final = b"<em></em>"
DELETE: Final = 0x7F
# What HTML must escape where it may be read as Markdown too.
IN_MARKDOWN: Final = b"&<[]`{"
# After one of these, markdown-it lets an address go on past a tag or a closing bracket, or end
# inside a code span. It looks for addresses even in the text of a link.
OPENS_IN_ADDRESS: Final = b"([{\"'`"
# The first byte of the C1 controls, in UTF-8, and the first second byte that is not one's.
_C1_LEAD: Final = 0xC2
_C1_END: Final = 0xA0
_CONTROL: Final = rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]"
# Renderers limit how deeply parentheses may nest in a destination.
_DEEPEST_PARENTHESES: Final = 3
# The lengths of the runs in a code span are kept as the bits of one integer.
_LONGEST_BACKTICKS: Final = 62
_URL_STOPS: Final = _with_controls(b" \x7f\xc2<>()\\&|`")
_ALT_STOPS: Final = bytes([byte <= 32 or byte in b"\\`*_~[]<&$|" for byte in range(256)])
_TAKES_BACKSLASH: Final = bytes([byte in b"!\"#$%'()*+,-./;>?@[\\]^_`{|}~" for byte in range(256)])
_ADDRESS: Final = rb"(?:https?|ftp)://[^\x00-\x20<>\\`\[\]|$]++"
_MAIL_ADDRESS: Final = rb"[\w.+-]++@[A-Za-z0-9]++(?:(?:\.|-++)[A-Za-z0-9]++)++"
# At an `&#` with no number, even in code, Python-Markdown loses its place. It may then take later
# code for HTML.
_IN_BROKEN_ENTITY: Final = rb"(?<=&)(?=#(?![0-9]++(?![a-fA-F])|[xX][0-9a-fA-F]))"
_TEX_COMMENT: Final = rb"(?s)(\\.|%[^\n]*+\Z)|%[^\n]*\n|\\\Z"
_TEX_DOLLAR: Final = rb"(?s)(\\.)|\$"
# What a space must follow: the start of a tag, an entity, a link, an image, a footnote or a bare
# address, and the end of emphasis before braces that Python-Markdown might take for attributes.
# It begins with one set of characters, which lets `re` skip all others.
_TEX_MARKUP: Final = (
    rb"[<\]!\[:*_w&](?:(?<=<)(?=\S)|(?<=\])(?=[(\[:])|(?<=!)(?=\[)|(?<=\[)(?=\^)|(?<=:)(?=//)"
    rb"|(?<=www)(?=\.)|(?<=&)(?=#)"
    rb"|(?<=[*_])(?!\{[^}=]{0,200}+\})"  # Only saves time: most braces close with no `=`.
    rb"""(?=\{(?:(?!(?i:\bon\w{1,30}|style)=|=["'])[^}]){0,200}+(?!\})))"""
)
_ENTITIES: Final = {ord("<"): b"&lt;", ord(">"): b"&gt;", ord("&"): b"&amp;", ord('"'): b"&quot;"}
_TAG_NAMES: Final = {
    ops.STRONG: b"strong",
    ops.EMPHASIS: b"em",
    ops.DELETED: b"del",
    ops.SUBSCRIPT: b"sub",
    ops.SUPERSCRIPT: b"sup",
    ops.MARKED: b"mark",
    ops.KEYBOARD: b"kbd",
    ops.CODE: b"code",
}
# By style, since a native integer must be boxed to be the key of a dictionary.
_START_TAGS: Final = [b"<%b>" % _TAG_NAMES.get(style, b"") for style in range(ops.CODE + 1)]
_END_TAGS: Final = [b"</" + tag[1:] for tag in _START_TAGS]


def style_tag(style: i64, opens: bool) -> bytes:
    return _START_TAGS[style] if opens else _END_TAGS[style]


def is_control(data: bytes, i: i64) -> bool:
    """Whether the character at `i` is one of the controls that lie above the printable ASCII."""
    return data[i] == DELETE or (data[i] == _C1_LEAD and data[i + 1] < _C1_END)


def printable(text: bytes) -> bytes:
    """`text` with a space for each control, which a terminal would obey. Tabs and lines stay."""
    size: i64 = len(text)
    i: i64 = 0
    while i < size:
        word = word_at(text, i)
        low = lanes_between(word, 0, 0x1F) & ~lanes_between(word, ord("\t"), ord("\n"))
        doubtful = low | lanes_equal(word, DELETE) | lanes_equal(word, _C1_LEAD)
        if not doubtful:
            i += 8
            continue
        i += first_lane(doubtful)
        if i < size and (text[i] < ord(" ") or is_control(text, i)):
            return regex(_CONTROL).sub(b" ", text.replace(b"\r", b"\n"))
        i += 1
    return text


def write_escaped(out: BytesWriter, byte: i64) -> None:
    """Write a character below 256 so that it is text, by an entity if a backslash may not do."""
    if not _TAKES_BACKSLASH[byte]:
        out.write(_entity(byte))
    else:
        out.append(ord("\\"))
        write_byte(out, byte)


def escaped_html(text: bytes, special: bytes) -> bytes:
    """`text` with an entity for each byte of `special`, which begins with `&`."""
    for i in range(len(special)):
        if special[i] in text:
            text = text.replace(special[i : i + 1], _entity(special[i]))
    return text


def _entity(byte: i64) -> bytes:
    return _ENTITIES.get(byte) or b"&#%d;" % byte


def write_target(out: BytesWriter, operand: Operand, in_cell: bool) -> None:
    """Write the destination of a link or image, and its title if it has one."""
    url = operand.url
    size: i64 = len(url)
    done: i64 = 0
    balanced: i64 = -1
    i: i64 = -1
    while (i := _next_stop(url, i + 1, _URL_STOPS)) < size:
        byte: i64 = url[i]
        copy(out, url, done, i)
        done = i + 1
        if byte == ord("(") or byte == ord(")"):
            if balanced < 0:
                balanced = 1 if _is_balanced(url) else 0
            _write_escaped(out, byte, not balanced)
        elif byte == ord("&"):
            _write_ampersand(out, url, i)
        elif byte == ord("\\") or byte == ord("|"):
            _write_escaped(out, byte, in_cell or byte == ord("\\"))
        elif byte != _C1_LEAD:
            out.write(b"%%%02X" % byte)
        elif is_control(url, i):
            out.write(b"%%C2%%%02X" % url[i + 1])
            done += 1
        else:
            done = i
    copy(out, url, done, size)
    if len(operand.title):
        if not size:
            out.write(b"<>")
        _write_title(out, printable(operand.title), in_cell)


def _next_stop(text: bytes, i: i64, stops: vec[i64]) -> i64:
    """The position of the next byte that is set in `stops`, as NUL must be, or `len(text)`."""
    while not (lanes := lanes_through(word_at(text, i), stops)):
        i += 8
    return i + first_lane(lanes_set(lanes))


def _write_title(out: BytesWriter, title: bytes, in_cell: bool) -> None:
    out.write(b' "')
    size: i64 = len(title)
    for i in range(size):
        byte: i64 = title[i]
        if byte == ord("&"):
            _write_ampersand(out, title, i)
        # cmark reads a final `\\"` as an escaped quote if another quote follows in the block.
        elif byte == ord("\n") or (byte == ord("\\") and i + 1 == size):
            out.write(b"&#%d;" % byte)
        elif byte == ord("("):
            _write_escaped(out, byte, i > 0 and title[i - 1] == ord("]"))
        elif byte == ord(")"):
            # Python-Markdown ends a link at `")`, whatever comes before that.
            _write_escaped(out, byte, i == 0 or title[i - 1] in b"\"' ")
        else:
            is_syntax = (
                byte == ord('"') or byte == ord("\\") or byte == ord("<") or byte == ord("`")
            )
            _write_escaped(out, byte, is_syntax or (in_cell and byte == ord("|")))
    out.append(ord('"'))


def write_label(out: BytesWriter, text: bytes, in_cell: bool) -> None:
    """Write the alt text of an image, on one line."""
    text = printable(text)
    size: i64 = len(text)
    stops = _ALT_STOPS
    start: i64 = len(out)
    may_overrun = b"://" in text and any(byte in text for byte in OPENS_IN_ADDRESS + b"]")
    for i in range(size):
        byte: i64 = text[i]
        if byte == ord(":") and may_overrun:
            out.write(b"&#58;")
        elif not stops[byte]:
            _write_escaped(out, byte, byte == ord("^") and out[len(out) - 1] == ord("["))
        elif byte <= 32:
            if i < size - 1 and text[i + 1] > 32 and len(out) > start:
                out.append(ord(" "))
        elif byte == ord("_") and 0 < i < size - 1:
            in_word = is_alphanumeric(text[i - 1]) and is_alphanumeric(text[i + 1])
            _write_escaped(out, byte, not in_word)
        elif byte == ord("&"):
            _write_ampersand(out, text, i)
        else:
            _write_escaped(out, byte, in_cell or byte != ord("|"))


def is_autolink(text: bytes, url: bytes) -> bool:
    """Whether every renderer makes of `<text>` a link to `url` that reads `text`."""
    if text == url:
        may_have_entity = b"&" in text and (b";" in text or b"&#" in text)
        return regex(_ADDRESS).fullmatch(text) is not None and not may_have_entity
    return url == b"mailto:" + text and regex(_MAIL_ADDRESS).fullmatch(text) is not None


def code_span(code: bytes) -> bytes:
    out = BytesWriter()
    write_code_span(out, code, False)
    return out.getvalue()


def write_code_span(out: BytesWriter, code: bytes, in_link: bool) -> None:
    # A link that starts a paragraph is read as a definition if its first bracket is `]:`.
    bracket = code.find(b"]") + 1
    if in_link and code[bracket - 1 : bracket + 1] == b"]:" and b"[" not in code[:bracket]:
        _write_between_backticks(out, code[:bracket])
        out.write(SEAM)
        code = code[bracket:]
    parts = regex(_IN_BROKEN_ENTITY).split(code) if b"&#" in code else [code]
    for index, part in enumerate(parts):
        out.write(SEAM if index else b"")
        _write_between_backticks(out, part)


def has_broken_entity(code: bytes) -> bool:
    return b"&#" in code and regex(_IN_BROKEN_ENTITY).search(code) is not None


def _write_between_backticks(out: BytesWriter, code: bytes) -> None:
    lengths: i64 = 1
    run: i64 = 0
    for byte in code + b" ":
        if byte != ord("`") and run <= _LONGEST_BACKTICKS:
            lengths |= 1 << run
        run = run + 1 if byte == ord("`") else 0
    for length in range(i64(1), _LONGEST_BACKTICKS + 1):
        if not lengths >> length & 1:
            pad = b" " if code.startswith(b"`") or code.endswith(b"`") else b""
            out.write(b"`" * length + pad + code + pad + b"`" * length)
            return
    # Renderers give up on longer runs, so this can only be text.
    for byte in code:
        _write_escaped(out, byte, is_punctuation(byte))


def uncommented_tex(tex: bytes) -> bytes:
    """TeX without what would swallow a closing delimiter: comments, and a last backslash."""
    tex = printable(tex).strip()
    if b"%" in tex or tex.endswith(b"\\"):
        return regex(_TEX_COMMENT).sub(rb"\1", tex).strip()
    return tex


def inert_tex(tex: bytes, in_link: bool) -> bytes:
    """TeX on one line, changed in ways that TeX ignores so that Markdown finds nothing in it."""
    tex = b" ".join(tex.split())
    if b"$" in tex:
        tex = regex(_TEX_DOLLAR).sub(lambda match: match[1] or b"\\$", tex)
    if in_link:
        tex = tex.replace(b"[", b"\\lbrack ").replace(b"]", b"\\rbrack{}")
    # TeX sets a backtick as an opening quote.
    return regex(_TEX_MARKUP).sub(lambda match: match[0] + b" ", tex).replace(b"`", "‘".encode())


def _write_escaped(out: BytesWriter, byte: i64, escaped: bool) -> None:
    if escaped:
        write_escaped(out, byte)
    else:
        write_byte(out, byte)


def _write_ampersand(out: BytesWriter, data: bytes, i: i64) -> None:
    """cmark decodes entities here before it reads backslashes, so only `&amp;` will do."""
    end = i + 1
    while end < len(data) and is_alphanumeric(data[end]):
        end += 1
    after: i64 = data[end] if end < len(data) else 0
    # For `&#`, see `_IN_BROKEN_ENTITY`.
    out.write(b"&amp;" if after == ord(";") or (after == ord("#") and end == i + 1) else b"&")


def _is_balanced(url: bytes) -> bool:
    """Whether its parentheses need no escapes. Python-Markdown loses count at a quote or `](`."""
    if b"'" in url or b'"' in url or b"](" in url:
        return False
    depth: i64 = 0
    for i in range(len(url)):
        depth += 1 if url[i] == ord("(") else -1 if url[i] == ord(")") else 0
        if not 0 <= depth <= _DEEPEST_PARENTHESES:
            return False
    return depth == 0
