"""Writing the parts of Markdown that have their own rules: URLs, titles, alt text, code and TeX.

Each function takes text from the page, and makes sure that it cannot end its construct early.
"""

import re
from typing import Final

from librt.strings import BytesWriter, read_u64_le
from mypy_extensions import i64

from streamdown.base.characters import is_punctuation
from streamdown.base.spans import copy, is_alphanumeric, write_byte
from streamdown.base.swar import HIGH_BITS, ONES, lanes_between
from streamdown.flow.stage import Operand

# Shows nothing, and keeps two code spans apart.
SEAM: Final = b"<em></em>"
# Renderers limit how deeply parentheses may nest in a destination.
_DEEPEST_PARENTHESES: Final = 3
_LONGEST_BACKTICKS: Final = 62
_URL_STOPS: Final = bytes([byte <= 32 or byte in b"\x7f<>()\\&|" for byte in range(256)])
_ALT_STOPS: Final = bytes([byte <= 32 or byte in b"\\`*_~[]<&$|" for byte in range(256)])
_TEX_COMMENT: Final = re.compile(rb"(\\.|%[^\n]*+\Z)|%[^\n]*\n", re.DOTALL)
_TEX_DOLLAR: Final = re.compile(rb"\\.|\\$|\$", re.DOTALL)
_TEX_MARKUP: Final = re.compile(rb"<(?=\S)|\](?=[(\[:])|!(?=\[)|\[(?=\^)")


def write_target(out: BytesWriter, operand: Operand, in_cell: bool) -> None:
    """Write the destination of a link or image, and its title if it has one."""
    url = operand.url
    size: i64 = len(url)
    stops = _URL_STOPS
    done: i64 = 0
    balanced: i64 = -1
    for i in range(_plain_url_end(url), size):
        byte: i64 = url[i]
        if not stops[byte]:
            continue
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
        else:
            out.write(b"%%%02X" % byte)
    copy(out, url, done, size)
    if len(operand.title):
        _write_title(out, operand.title, in_cell)


def _plain_url_end(url: bytes) -> i64:
    """Skip words of eight bytes that hold only letters, digits, `_` and `*+,-./:;`."""
    i: i64 = 0
    while i + 8 <= len(url):
        word = read_u64_le(url, i)
        letters = lanes_between(word | ONES * 0x20, ord("a"), ord("z"))
        others = lanes_between(word, ord("*"), ord(";")) | lanes_between(word, ord("_"), ord("_"))
        if letters | others != HIGH_BITS:
            break
        i += 8
    return i


def _write_title(out: BytesWriter, title: bytes, in_cell: bool) -> None:
    out.write(b' "')
    size: i64 = len(title)
    for i in range(size):
        byte: i64 = title[i]
        if byte == ord("&"):
            _write_ampersand(out, title, i)
        # cmark reads a final `\\"` as an escaped quote if another quote follows in the block.
        elif byte == ord("\n") or byte == ord("\r") or (byte == ord("\\") and i + 1 == size):
            out.write(b"&#%d;" % byte)
        else:
            is_syntax = byte == ord('"') or byte == ord("\\") or byte == ord("<")
            _write_escaped(out, byte, is_syntax or (in_cell and byte == ord("|")))
    out.append(ord('"'))


def write_label(out: BytesWriter, text: bytes, in_cell: bool) -> None:
    """Write the alt text of an image, or any other text between brackets, on one line."""
    size: i64 = len(text)
    stops = _ALT_STOPS
    for i in range(size):
        byte: i64 = text[i]
        if not stops[byte]:
            _write_escaped(out, byte, byte == ord("^") and out[len(out) - 1] == ord("["))
        elif byte <= 32:
            if i < size - 1 and text[i + 1] > 32 and out[len(out) - 1] != ord("["):
                out.append(ord(" "))
        elif byte == ord("_") and 0 < i < size - 1:
            in_word = is_alphanumeric(text[i - 1]) and is_alphanumeric(text[i + 1])
            _write_escaped(out, byte, not in_word)
        elif byte == ord("&"):
            _write_ampersand(out, text, i)
        else:
            _write_escaped(out, byte, in_cell or byte != ord("|"))


def write_code_span(out: BytesWriter, code: bytes, in_link: bool) -> None:
    # A link that starts a paragraph is read as a definition if its first bracket is `]:`.
    bracket = code.find(b"]") + 1
    if in_link and code[bracket - 1 : bracket + 1] == b"]:" and b"[" not in code[:bracket]:
        _write_between_backticks(out, code[:bracket])
        out.write(SEAM)
        code = code[bracket:]
    _write_between_backticks(out, code)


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


def inert_tex(tex: bytes, in_cell: bool, in_link: bool) -> bytes:
    """TeX on one line, changed in ways that TeX ignores so that Markdown finds nothing in it."""
    tex = b" ".join(_TEX_COMMENT.sub(rb"\1", tex).split())
    if b"$" in tex or tex.endswith(b"\\"):
        tex = _TEX_DOLLAR.sub(_escaped_dollar, tex).rstrip()
    if in_link:
        tex = tex.replace(b"[", b"\\lbrack ").replace(b"]", b"\\rbrack{}")
    # TeX sets a backtick as an opening quote.
    tex = _TEX_MARKUP.sub(rb"\g<0> ", tex).replace(b"`", "‘".encode())
    return tex.replace(b"|", b"\\|") if in_cell else tex


def _escaped_dollar(match: re.Match[bytes]) -> bytes:
    found = match.group()
    return b"\\$" if found == b"$" else b"" if found == b"\\" else found


def _write_escaped(out: BytesWriter, byte: i64, escaped: bool) -> None:
    if escaped:
        out.append(ord("\\"))
    write_byte(out, byte)


def _write_ampersand(out: BytesWriter, data: bytes, i: i64) -> None:
    """cmark decodes entities here before it reads backslashes, so only `&amp;` will do."""
    end = i + 1
    while end < len(data) and (is_alphanumeric(data[end]) or data[end] == ord("#")):
        end += 1
    out.write(b"&amp;" if end < len(data) and data[end] == ord(";") else b"&")


def _is_balanced(url: bytes) -> bool:
    depth: i64 = 0
    for i in range(len(url)):
        depth += 1 if url[i] == ord("(") else -1 if url[i] == ord(")") else 0
        if not 0 <= depth <= _DEEPEST_PARENTHESES:
            return False
    return depth == 0
