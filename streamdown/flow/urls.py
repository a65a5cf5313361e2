"""From the URL that a page gives to the one that is written: cleaned, resolved and safe.

Resolving follows the URL Standard, as browsers do, but for two things. Nothing is percent-encoded
or turned into Punycode, so addresses stay readable. And the base may itself be relative, as that of
a saved page is.
"""

from collections.abc import Callable
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import (
    copy,
    equals,
    find,
    is_alphanumeric,
    is_letter,
    starts_with,
    word_end,
)
from streamdown.errors import call_hook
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
    colon = i64(-1) if url.startswith(b"http") else _scheme_end(url)
    if colon < 0:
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
        return with_slashes(url, scheme_of(url)) if ord("\\") in url else url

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


# The standard's special schemes, which always have a host and read `\` as `/`. An address with no
# scheme is taken to be on a page that has one of them.
_SPECIAL: Final = frozenset([b"", b"file", b"ftp", b"http", b"https", b"ws", b"wss"])


@final
class Base:
    """An address, cut up once for all the others that are resolved against it."""

    def __init__(self, address: bytes) -> None:
        scheme = scheme_of(address)
        address = with_slashes(address, scheme)
        start: i64 = len(scheme) + 1 if len(scheme) else 0
        end = _path_end(address)
        has_host = address.startswith(b"//", start)
        if has_host:
            start = min(find(address, ord("/"), start + 2), end)
        path = address[start:end] or (b"/" if has_host and scheme in _SPECIAL else b"")
        is_opaque = len(scheme) > 0 and not has_host and not path.startswith(b"/")
        path = path if is_opaque else _without_dots(path)
        self._scheme: Final = scheme
        # As in `mailto:` or `about:blank`, which have no folders.
        self._is_opaque: Final = is_opaque
        self._origin: Final = address[:start]
        self._path: Final = path
        self._folder: Final = path[: path.rfind(b"/") + 1] or (b"/" if has_host else b"")
        self._query: Final = address[end : find(address, ord("#"), end)]

    def join(self, url: bytes) -> bytes:
        if url.startswith(b"https://") and ord("\\") not in url:
            return url
        scheme = scheme_of(url)
        url = with_slashes(url, scheme or self._scheme)
        if len(scheme):
            if scheme not in _SPECIAL or url.startswith(b"//", len(scheme) + 1):
                return url
            url = url[len(scheme) + 1 :]
            if scheme != self._scheme:
                return _on_own_host(scheme, url) if len(self._scheme) else scheme + b":" + url
        if not len(url) or url[0] == ord("#"):
            return self._origin + self._path + self._query + url
        if self._is_opaque:
            return url
        if url[0] == ord("?"):
            return self._origin + self._path + url
        if url.startswith(b"//"):
            return _on_own_host(self._scheme, url) if len(self._scheme) else url
        end = _path_end(url)
        path = url if end == len(url) else url[:end]
        path = _without_dots(path if url[0] == ord("/") else self._folder + path)
        if len(self._origin):
            return self._origin + path + url[end:]
        # Without its dots, the path must not come to read as a scheme or a host.
        guard = b"/." if path.startswith(b"//") else b"./" if scheme_of(path) else b""
        return guard + path + url[end:]


def scheme_of(url: bytes) -> bytes:
    """The scheme in lower case, if there is one."""
    if len(url) and is_letter(url[0]):
        for i in range(i64(len(url))):
            byte: i64 = url[i]
            if byte == ord(":"):
                return url[:i].lower()
            if not (is_alphanumeric(byte) or byte == ord("+") or ord("-") <= byte <= ord(".")):
                break
    return b""


def with_slashes(url: bytes, scheme: bytes) -> bytes:
    """`url` with the backslashes that a browser reads as slashes, and a renderer would encode."""
    if ord("\\") not in url or scheme not in _SPECIAL:
        return url
    end = _path_end(url)
    return url[:end].replace(b"\\", b"/") + url[end:]


def _path_end(url: bytes) -> i64:
    return min(find(url, ord("?"), 0), find(url, ord("#"), 0))


def _on_own_host(scheme: bytes, rest: bytes) -> bytes:
    """On the web, any number of slashes may come before a host."""
    if scheme in _SPECIAL and scheme != b"file":
        return scheme + b"://" + rest.lstrip(b"/")
    return scheme + b":" + rest


def _without_dots(path: bytes) -> bytes:
    """`path` without its `.` and `..`, but for those that lead out of a relative one."""
    if not path.startswith(b".") and b"/." not in path and b"%2" not in path:
        return path
    size: i64 = len(path)
    is_absolute = path[0] == ord("/")
    out = BytesWriter()
    start: i64 = 1 if is_absolute else 0
    copy(out, path, 0, start)
    floor = start
    while start <= size:
        end = find(path, ord("/"), start)
        dots = _dots(path, start, end)
        if dots == 0:
            copy(out, path, start, min(end + 1, size))
        elif dots == 2 and len(out) > floor:
            kept: i64 = len(out) - 1
            while kept > floor and out[kept - 1] != ord("/"):
                kept -= 1
            out.truncate(kept)
        elif dots == 2 and not is_absolute:
            out.write(b"../")
            floor = len(out)
        start = end + 1
    path = out.getvalue()
    return b"./" + path if not is_absolute and path[:1] in (b"", b"/") else path


def _dots(path: bytes, start: i64, end: i64) -> i64:
    """How many dots a segment has, each perhaps percent-encoded, if it is `.` or `..`; else 0."""
    dots: i64 = 0
    while start < end and dots < 2:
        if path[start] == ord("."):
            start += 1
        elif equals(path, start, min(start + 3, end), b"%2e"):
            start += 3
        else:
            return 0
        dots += 1
    return dots if start == end else i64(0)
