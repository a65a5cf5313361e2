"""A loopback HTTP server whose answers the tests script, down to the bytes."""

import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
EARLY_HINTS = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
# Only a failing test waits this long.
PATIENCE = 120


class Server(ThreadingHTTPServer):
    """Answers each path as `route` was told to, and keeps the headers of every request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.requests = []

    def route(self, path, body=b"", *, status=200, headers=None, framing="length", cut=False):
        """Serve `body`, which is bytes or an iterable of them, and return its URL.

        `framing` is how the body's end is marked: "length", "chunked" or "close". With `cut`, the
        connection closes while that still promises more. A header of `None` is left out.
        """
        headers = {"Content-Type": "text/html", "Connection": "close"} | (headers or {})
        if framing == "length":
            headers["Content-Length"] = len(body) + 100 * cut
        parts = [body] if isinstance(body, bytes) else body
        if framing == "chunked":
            headers["Transfer-Encoding"] = "chunked"
            parts = _Chunked(parts, cut)
        self.routes[path] = status, headers, parts
        return self.url + path

    def raw(self, path, *parts):
        """Serve exactly these bytes, or iterables of them, head and all, and return the URL."""
        self.routes[path] = None, {}, chain(*([p] if isinstance(p, bytes) else p for p in parts))
        return self.url + path

    def redirect(self, path, location):
        return self.route(path, status=302, headers={"Location": location})

    def handle_error(self, request, address):
        """A client may hang up at any point. The traceback would land in some test's output."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)


class Gate:
    """A body whose second half is only sent once the test has opened the gate."""

    def __init__(self, first, second):
        self._halves = first, second
        self._opened = threading.Event()
        self.open = self._opened.set
        self.gave_up = False

    def __iter__(self):
        yield self._halves[0]
        self.gave_up = not self._opened.wait(PATIENCE)
        yield self._halves[1]


class _Chunked:
    def __init__(self, parts, cut):
        self._parts, self._cut = parts, cut

    def __iter__(self):
        for part in self._parts:
            yield b"%x\r\n%b\r\n" % (len(part), part)
        if not self._cut:
            yield b"0\r\n\r\n"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.requests.append(self.headers)
        status, headers, parts = self.server.routes.get(self.path, (404, {}, []))
        self.close_connection = True
        if status is not None:
            self.send_response(status)
            for name, value in headers.items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
        for part in parts:
            self.wfile.write(part)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
