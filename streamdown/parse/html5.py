"""`parser="html5"`: builds the standard's exact tree with html5-parser, and walks that.

html5-parser has no limits and is quadratic in depth. So the text first goes through the stack
machine as it arrives, which foretells the tree's depth, nodes and memory, and lists its problems.
"""

import re
from importlib import import_module
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.decode.reader import Target
from streamdown.errors import ConfigError
from streamdown.html.element import Element
from streamdown.html.visibility import Visibility
from streamdown.parse.machine import Machine
from streamdown.parse.sink import Sink
from streamdown.parse.tokenizer import Tokenizer
from streamdown.parse.tree import walk

_INSTALL: Final = "pip install --force-reinstall --no-binary lxml lxml html5-parser"
# Bytes at the peak, when the text, html5-parser's own tree and lxml's all exist.
_PER_BYTE: Final = 5
_PER_NODE: Final = 400
_PER_ATTRIBUTE: Final = 450
_COMMENT: Final = re.compile(rb"<[!?]|</[^a-zA-Z]")
# html5-parser turns control characters into U+FFFD, where the standard keeps them. So they travel
# as private-use characters of the last plane.
_CONTROLS: Final = [*range(1, 9), 0x0B, *range(0x0E, 0x20), *range(0x7F, 0xA0)]
_CONTROL: Final = re.compile(b"|".join([chr(code).encode() for code in _CONTROLS]))
_STAND_INS: Final = 0x10FE00
_RESTORED: Final = {_STAND_INS + code: code for code in _CONTROLS}
# Unclosed inline elements cannot fold here. This many count as one level of depth.
_RUN: Final = 8


@final
class _Forecast(Sink):
    """Holds the tree that is yet to be built to the limits."""

    def __init__(self, meter: Meter) -> None:
        self._meter: Final = meter
        self._depth: i64 = 0
        self._nodes: i64 = 0
        self._offset: i64 = 0

    def start(self, element: Element) -> None:
        meter = self._meter
        self._depth += 1
        meter.reach_depth(self._depth // _RUN)
        if meter.offset == self._offset:
            meter.charge(_PER_BYTE * (element.end - element.start))  # Reopened, and so copied.
        i = element.start
        while i < element.end:
            i = element.attribute_at(i)[4]
            meter.charge(_PER_ATTRIBUTE)
        meter.charge(self.cost_until(meter.offset))
        self._nodes = meter.nodes
        self._offset = meter.offset

    def cost_until(self, offset: i64) -> i64:
        """The memory that is not yet held for the document up to `offset`."""
        return _PER_BYTE * (offset - self._offset) + _PER_NODE * (self._meter.nodes - self._nodes)

    def reads_text(self) -> bool:
        return False

    def end(self, tag: i64) -> None:
        self._depth -= 1


@final
class Html5Parser(Target):
    """Takes what the decoder yields, and drives a sink with all of it on `close`."""

    def __init__(self, sink: Sink, visibility: Visibility, meter: Meter) -> None:
        try:
            self._library = import_module("html5_parser")
        except (ImportError, RuntimeError) as error:
            raise ConfigError(
                f'parser="html5" needs html5-parser and an lxml built on the same libxml2 '
                f"({error}); with the libxml2 and libxslt headers present, run: {_INSTALL}"
            ) from error
        self._sink: Final = sink
        self._visibility: Final = visibility
        self._meter: Final = meter
        self._forecast: Final = _Forecast(meter)
        self._tokenizer: Final = Tokenizer(Machine(self._forecast, visibility, meter, True), meter)
        self._text = bytearray()

    def write(self, data: bytes) -> None:
        self._tokenizer.feed(data)
        self._meter.check_memory(self._forecast.cost_until(len(self._text) + len(data)))
        self._text += data

    def replaced(self) -> None:
        self._meter.problem_at(len(self._text), "invalid-bytes")

    def close(self) -> None:
        self._tokenizer.close()
        text = bytes(self._text)
        self._text.clear()
        self._meter.charge(self._forecast.cost_until(len(text)))
        for _ in _COMMENT.finditer(text):
            self._meter.charge(2 * _PER_NODE)  # It is a node, and may cut a text node in two.
        text, controls = _CONTROL.subn(_stand_in, text)
        self._meter.charge(3 * _PER_BYTE * controls)
        root = self._library.parse(
            text, transport_encoding="utf-8", keep_doctype=False, sanitize_names=False
        )
        self._meter.nodes = self._meter.offset = 0
        restored = _RESTORED if controls else None
        for _pause in walk(root, self._sink, self._visibility, self._meter, restored):
            pass


def _stand_in(control: re.Match[bytes]) -> bytes:
    return chr(_STAND_INS + control[0][-1]).encode()
