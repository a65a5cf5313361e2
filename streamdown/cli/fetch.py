"""Fetches one page over HTTP for the command. The library itself never fetches.

Redirects are followed here, not by urllib3, which would pass a header such as X-Api-Key on to any
host, read a redirect's body however long it is, and forget the final URL.
"""

import io
import math
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPResponse, IncompleteRead, responses
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote_to_bytes, urljoin
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions
from urllib3.util import Url, parse_url

from streamdown import __version__
from streamdown.errors import StreamdownError
from streamdown.pipeline.chunks import Chunk
from streamdown.sources.body import Body
from streamdown.sources.http import HTML_TYPES, base_url, media_type
from streamdown.sources.responses import urllib3_body

# A server sends one or two before the page. One that never stops must not hold the command.
_MOST_INTERIM_RESPONSES = 32
_PORTS = {"http": 80, "https": 443}
# Only these go to every host, with the user's values if there are any.
_PUBLIC_HEADERS = {
    "User-Agent": f"streamdown/{__version__}",
    "Accept": "text/html, application/xhtml+xml, */*;q=0.1",
    "Accept-Encoding": "gzip, deflate",
    "Accept-Language": "*",
}


class FetchError(StreamdownError):
    """A page could not be fetched, or not all of it."""


class Clock:
    """How long a fetch may wait: `timeout` at a time, and `max_time` from now in all."""

    def __init__(self, timeout: float, max_time: float | None) -> None:
        self._timeout = timeout
        self._max_time = max_time or math.inf
        self._deadline = time.monotonic() + self._max_time

    def next_wait(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return min(self._timeout, left)

    def complaint(self) -> str:
        if time.monotonic() >= self._deadline:
            return f"not done after {self._max_time:g} s; try again, or raise --max-time"
        return f"timed out after {self._timeout:g} s of silence; try again, or raise --timeout"


class _TimedSocket(io.RawIOBase):
    """Asks the clock before every read, so that a head or a body that drips runs out of time."""

    def __init__(self, peer: socket.socket, clock: Clock) -> None:
        self._peer = peer
        self._file = peer.makefile("rb", buffering=0)
        self._clock = clock
        self.has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._peer.settimeout(self._clock.next_wait())
        size = self._file.readinto(buffer)
        self.has_ended = size == 0
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


class _Response(HTTPResponse):
    """http.client by itself stops at 103 Early Hints, and takes a cut head for a whole one."""

    def __init__(self, clock: Clock, peer: socket.socket, *arguments: Any, **named: Any) -> None:
        super().__init__(peer, *arguments, **named)
        self._socket = _TimedSocket(peer, clock)
        self.fp.close()
        self.fp = io.BufferedReader(self._socket)

    def begin(self) -> None:
        for _ in range(_MOST_INTERIM_RESPONSES):
            self.headers = None  # type: ignore[assignment]
            super().begin()
            if self._socket.has_ended:
                raise IncompleteRead(b"")
            if self.status >= 200:
                return


@contextmanager
def fetching(
    url: str, headers: Iterable[tuple[str, str]], clock: Clock, max_redirects: int
) -> Iterator[Body[Iterable[Chunk]]]:
    """Open `url`. Failures of the network, within the block too, become a `FetchError`."""
    address = _parsed(url)
    sent = urllib3.HTTPHeaderDict(_PUBLIC_HEADERS | _basic_auth(address, "Authorization"))
    sent.update(urllib3.HTTPHeaderDict(list(headers)))
    for _ in range(max_redirects + 1):
        url = address._replace(auth=None, fragment=None).url
        with _requesting(url, sent, clock) as response:
            location = response.get_redirect_location()
            if not location:
                _require_html(response, url)
                body = urllib3_body(response, url, sent)
                # The fork that niquests installs in urllib3's place never uses `_Response`.
                body.chunks = (chunk for chunk in body.chunks if clock.next_wait())
                yield body
                return
        # A header is read as Latin-1, but a location that is not ASCII is as a rule UTF-8.
        with suppress(UnicodeError):
            location = location.encode("latin-1").decode()
        previous, address = address, _parsed(location, url)
        if not _may_share_credentials(previous, address):
            sent = urllib3.HTTPHeaderDict({name: sent[name] for name in _PUBLIC_HEADERS})
    raise FetchError(
        f"{base_url(url)} still redirects after {max_redirects} redirects; "
        "check the address, or raise --max-redirects"
    )


def _parsed(url: str, base: str = "") -> Url:
    subject = f"{base_url(base)} redirects to an address that" if base else "the address"
    with suppress(ValueError):
        address = parse_url(urljoin(base, url))
        if address.scheme in _PORTS and address.host:
            return address
    raise FetchError(f"{subject} is not a valid http or https URL; check it in a browser")


def _basic_auth(address: Url, header: str) -> dict[str, str]:
    if not address.auth:
        return {}
    user, _, password = address.auth.partition(":")
    pair = unquote_to_bytes(f"{user}:{password}").decode("latin-1")
    return {header: urllib3.make_headers(basic_auth=pair)["authorization"]}


def _may_share_credentials(old: Url, new: Url) -> bool:
    """Within one origin, or on the usual step up from http to https."""
    before, after = ((url.scheme, url.port or _PORTS[url.scheme or ""]) for url in (old, new))
    is_upgrade = (before, after) == (("http", 80), ("https", 443))
    return old.host == new.host and (before == after or is_upgrade)


@contextmanager
def _requesting(
    url: str, headers: urllib3.HTTPHeaderDict, clock: Clock
) -> Iterator[urllib3.BaseHTTPResponse]:
    try:
        with _manager(parse_url(url)) as manager:
            pool: Any = manager.connection_from_url(url)
            ours = {"response_class": staticmethod(partial(_Response, clock))}
            pool.ConnectionCls = type("Connection", (pool.ConnectionCls,), ours)
            with manager.request(
                "GET",
                url,
                headers=headers,
                timeout=clock.next_wait(),
                retries=False,
                redirect=False,
                preload_content=False,
            ) as response:
                yield response
    except (exceptions.HTTPError, TimeoutError) as error:
        cause = _cause_and_remedy(error, clock)
        raise FetchError(f"cannot fetch {base_url(url)}: {cause}") from error


def _manager(address: Url) -> urllib3.PoolManager:
    proxy = getproxies().get(address.scheme or "")
    if not proxy or _is_this_machine(address.host or "") or proxy_bypass(address.netloc or ""):
        return urllib3.PoolManager()
    through = parse_url(proxy if "://" in proxy else f"http://{proxy}")
    credentials = _basic_auth(through, "Proxy-Authorization")
    return urllib3.ProxyManager(through._replace(auth=None).url, proxy_headers=credentials)


def _is_this_machine(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _cause_and_remedy(error: Exception, clock: Clock) -> str:
    # A refused connection is a kind of time-out to urllib3, so it is asked for first.
    if isinstance(error, exceptions.NewConnectionError):
        return f"no connection ({error.__cause__}); check the address and the network"
    if isinstance(error, exceptions.TimeoutError | TimeoutError):
        return clock.complaint()
    if isinstance(error, exceptions.SSLError):
        return f"TLS failed ({error}); if the site has its own authority, set SSL_CERT_FILE"
    if isinstance(error, exceptions.ProtocolError):
        # Without the error's words: a garbled line may be an echo of the request, with its query.
        return "the response was cut short or garbled; try again"
    return f"{error}; check the address and the proxy settings"


def _require_html(response: urllib3.BaseHTTPResponse, url: str) -> None:
    status, page = response.status, base_url(url)
    if not 200 <= status < 300:
        remedy = "check the address"
        if status in (401, 403):
            remedy = "send what it asks for with --header"
        elif status == 429 or status >= 500:
            remedy = "try again later"
        raise FetchError(f"{page} answered {status} {responses.get(status, '(unknown)')}; {remedy}")
    label = media_type(response.headers)
    if label is not None and label not in HTML_TYPES:
        raise FetchError(
            f"{page} is {label}, not HTML; "
            "if it is wrongly labelled, download it and convert the file"
        )
