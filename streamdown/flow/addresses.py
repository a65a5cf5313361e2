"""Resolving an address against a base, as the URL Standard has browsers do it.

It departs from the standard in two ways. Nothing is percent-encoded or turned into Punycode, so
addresses stay readable. And the base may itself be relative, as that of a saved page is.
"""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.spans import copy, equals, find, is_alphanumeric, is_letter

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
    if find(url, ord("\\"), 0) == len(url) or scheme not in _SPECIAL:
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
