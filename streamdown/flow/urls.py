"""From the URL that a page gives to the one that is written: cleaned, resolved and safe."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.failure import call_hook
from streamdown.base.spans import find, is_letter, starts_with, word_end
from streamdown.flow.addresses import Base, scheme_of, with_slashes
from streamdown.flow.stage import Operand

_EDGES: Final = bytes(range(33))
_NOT_LETTERS: Final = bytes([byte for byte in range(256) if not is_letter(byte)])
_RASTER: Final = (b"png", b"gif", b"jpeg", b"jpg", b"webp", b"avif", b"bmp", b"apng", b"x-icon")
# Every relative link pays for the length of the base.
LONGEST_BASE: Final = 2048


def cleaned(url: bytes) -> bytes:
    """`url` without the characters that browsers ignore in one."""
    if word_end(url, 0, len(url)) < len(url):
        return url.strip(_EDGES).translate(None, b"\t\n\r")
    return url


def is_embedded(url: bytes) -> bool:
    return starts_with(url, 0, len(url), b"data:")


def is_safe(url: bytes) -> bool:
    """Whether following `url` cannot run a script."""
    colon = _scheme_end(url)
    if colon < 0 or url.startswith(b"http"):
        return True
    # Some renderers trim or drop odd characters, so only the scheme's letters are compared.
    scheme = url[:colon].translate(None, _NOT_LETTERS).lower()
    if scheme == b"data":
        kind = url[colon + 1 : colon + 20].lower().replace(b",", b";").partition(b";")[0]
        return kind.startswith(b"image/") and kind[6:] in _RASTER
    return scheme != b"javascript" and scheme != b"vbscript"


def _scheme_end(url: bytes) -> i64:
    """The position of the colon that may end a scheme, or -1."""
    for i in range(i64(len(url))):
        byte: i64 = url[i]
        if byte == ord(":"):
            return i
        if byte == ord("/") or byte == ord("?") or byte == ord("#"):
            break
    return -1


@final
class Urls:
    """Resolves the URLs of one document."""

    def __init__(self, base: bytes, rewrite: Callable[[str], str | None] | None) -> None:
        self._given_base: Final = Base(cleaned(base)) if len(base) else None
        self._base = self._given_base
        self._has_base_element = False
        self._rewrite: Final = rewrite

    def set_base(self, href: bytes) -> None:
        """Take a `<base href>`; only the first counts."""
        if not self._has_base_element and len(href) and is_safe(href) and not is_embedded(href):
            self._base = Base(self.absolute(href))
        self._has_base_element = True

    def restart(self) -> None:
        self._has_base_element = False
        self._base = self._given_base

    def absolute(self, url: bytes) -> bytes:
        """A `cleaned` URL, resolved against the base if there is one."""
        base = self._base
        if base is not None:
            return base.join(url)
        has_backslash = find(url, ord("\\"), 0) < len(url)
        return with_slashes(url, scheme_of(url)) if has_backslash else url

    def resolve(self, operand: Operand) -> bool:
        """Make the URL of `operand` final; return whether it still has one."""
        if not operand.resolved:
            operand.resolved = True
            url = self.absolute(operand.url)
            # The hook may make a file of an embedded SVG, whose own address is never written.
            if self._rewrite is not None and (is_safe(url) or url.startswith(b"data:image/")):
                url = _rewritten(self._rewrite, url)
            operand.url = url if is_safe(url) else b""
        return len(operand.url) > 0


def _rewritten(rewrite: Callable[[str], str | None], url: bytes) -> bytes:
    answer = call_hook(rewrite, url.decode())
    return url if answer is None else cleaned(answer)
