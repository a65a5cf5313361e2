"""From the URL that a page gives to the one that is written: cleaned, resolved and safe."""

from collections.abc import Callable
from typing import Final, final
from urllib.parse import urljoin

from mypy_extensions import i64

from streamdown.markdown.flow import Piece
from streamdown.markdown.hooks import call_hook
from streamdown.parse.spans import is_alphanumeric, is_letter, starts_with

_EDGES: Final = bytes(range(33))
_RASTER: Final = (b"png", b"gif", b"jpeg", b"jpg", b"webp", b"avif", b"bmp", b"apng", b"x-icon")
# Every relative link pays for the length of the base.
LONGEST_BASE: Final = 2048


def cleaned(url: bytes) -> bytes:
    """`url` without the characters that browsers ignore in one."""
    if len(url) and (url[0] <= 32 or url[-1] <= 32 or 10 in url or 9 in url or 13 in url):
        return url.strip(_EDGES).translate(None, b"\t\n\r")
    return url


def is_embedded(url: bytes) -> bool:
    return starts_with(url, 0, len(url), b"data:")


def is_safe(url: bytes) -> bool:
    """Whether following `url` cannot run a script."""
    if starts_with(url, 0, len(url), b"http"):
        return True
    # Some renderers trim or drop odd characters, so only the scheme's letters are compared.
    letters = bytearray()
    for i in range(len(url)):
        byte: i64 = url[i]
        if byte == ord("/") or byte == ord("?") or byte == ord("#") or len(letters) > 10:
            break
        if byte == ord(":"):
            if letters == b"data":
                kind = url[i + 1 : i + 20].lower().replace(b",", b";").partition(b";")[0]
                return kind.startswith(b"image/") and kind[6:] in _RASTER
            return letters != b"javascript" and letters != b"vbscript"
        if is_alphanumeric(byte):
            letters.append(byte | 32)
    return True


def _has_scheme(url: bytes) -> bool:
    for i in range(len(url)):
        byte: i64 = url[i]
        if not (is_letter(byte) or (i and (is_alphanumeric(byte) or byte in b"+-."))):
            return i > 0 and byte == ord(":")
    return False


def _join(base: bytes, url: bytes) -> bytes:
    try:
        return urljoin(base.decode(), url.decode()).encode()
    except ValueError:  # A malformed host, as in `//[x`.
        return url


@final
class Urls:
    """Resolves the URLs of one document."""

    def __init__(self, base: bytes, rewrite: Callable[[str], str | None] | None) -> None:
        self._base = base
        self._origin = b""
        self._has_base_element = False
        self._rewrite = rewrite

    def set_base(self, href: bytes) -> None:
        """Take a `<base href>`; only the first counts."""
        if not self._has_base_element and is_safe(href) and not is_embedded(href):
            self._base = _join(self._base, href)
            self._origin = b""
        self._has_base_element = True

    def resolve(self, piece: Piece) -> bool:
        """Make the URL of `piece` final; return whether it still has one."""
        if not piece.resolved:
            piece.resolved = True
            url = self._absolute(piece.url) if len(self._base) else piece.url
            if self._rewrite is not None and is_safe(url):
                url = _rewritten(self._rewrite, url)
            piece.url = url if is_safe(url) else b""
        return len(piece.url) > 0

    def _absolute(self, url: bytes) -> bytes:
        if _has_scheme(url):
            return url
        # `urljoin` takes as long as a kilobyte of HTML, so the commonest case goes around it.
        if url.startswith(b"/") and not url.startswith(b"//") and b"/." not in url:
            if not self._origin:
                self._origin = _join(self._base, b"/")
            return self._origin[:-1] + url
        return _join(self._base, url)


def _rewritten(rewrite: Callable[[str], str | None], url: bytes) -> bytes:
    answer = call_hook(rewrite, url.decode())
    return url if answer is None else cleaned(answer)
