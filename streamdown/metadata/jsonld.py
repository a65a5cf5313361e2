"""Parses a document's JSON-LD scripts within one budget. A bad one is a problem, never an error."""

import json
import math
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.meter import Meter
from streamdown.base.spans import copy, find

_MAX_SIZE: Final = 10_000_000  # A shop's whole catalogue fits.
_MAX_DEPTH: Final = 64  # `json` recurses, and so does whatever a user hands the result to.
# Parsed, the three bytes of `{},` take about a hundred, so size alone does not bound memory.
_MAX_VALUES: Final = 250_000
_VALUE_SIZE: Final = 100
_OPENING_SIZE: Final = 2**15  # Room for the body of a long article.


def _number(source: str) -> float | None:
    value = float(source)
    return value if math.isfinite(value) else None


# Line breaks inside strings are the commonest flaw, and harmless.
_DECODER: Final = json.JSONDecoder(strict=False, parse_float=_number, parse_constant=_number)


@final
class JsonLdReader:
    """Takes the text of one script after another."""

    def __init__(self, meter: Meter) -> None:
        # The start of the scripts' text, whether or not it is JSON.
        self.opening: Final = BytesWriter()
        self._meter = meter
        self._source = BytesWriter()
        self._overflowed = False
        self._room: i64 = _MAX_SIZE
        self._values_left: i64 = _MAX_VALUES

    def write(self, data: bytes, start: i64, end: i64) -> None:
        stop = min(end, start + self._room - len(self._source))
        self._overflowed |= stop < end
        copy(self._source, data, start, stop)

    def held(self) -> i64:
        return len(self._source)

    def finish(self) -> object:
        """Return the script's content, or `None` if it is empty or bad."""
        source = self._source.getvalue()
        self.opening.write(source[: _OPENING_SIZE - len(self.opening)])
        source = _unwrapped(source)
        self._source = BytesWriter()
        overflowed = self._overflowed
        self._overflowed = False
        depth, values = _measure(source)
        if overflowed or values > self._values_left:
            self._meter.problem("json-ld-too-large")
        elif depth > _MAX_DEPTH:
            self._meter.problem("json-ld-too-deep")
        elif source:
            return self._parse(source, values)
        return None

    def _parse(self, source: bytes, values: i64) -> object:
        size: i64 = len(source) + values * _VALUE_SIZE
        self._meter.check_memory(size)
        try:
            content = _DECODER.decode(source.decode())
        except ValueError:
            self._meter.problem("invalid-json-ld")
            return None
        self._meter.charge(size)
        self._room -= len(source)
        self._values_left -= values
        if b"\\ud" in source or b"\\uD" in source:
            # Half of a surrogate pair could not be written as UTF-8.
            return json.loads(json.dumps(content, ensure_ascii=False).encode("utf-8", "replace"))
        return content


def _unwrapped(source: bytes) -> bytes:
    """Without the CDATA section or final semicolon that templates for scripts add."""
    source = source.strip()
    if b"<![CDATA[" in source[:16]:
        source = source.partition(b"<![CDATA[")[2].rpartition(b"]]>")[0].strip(b"/* \t\n")
    return source.removesuffix(b";")


def _measure(source: bytes) -> tuple[i64, i64]:
    """How deep the JSON nests, and about how many values it holds."""
    size: i64 = len(source)
    deepest: i64 = 0
    depth: i64 = 0
    values: i64 = 1
    i: i64 = 0
    while i < size:
        byte: i64 = source[i]
        if byte == ord('"'):
            i = _string_end(source, i)
        elif byte == ord("{") or byte == ord("["):
            depth += 1
            values += 1
            deepest = max(deepest, depth)
        elif byte == ord("}") or byte == ord("]"):
            depth -= 1
        elif byte == ord(","):
            values += 1
        i += 1
    return deepest, values


def _string_end(source: bytes, i: i64) -> i64:
    while True:
        i = find(source, ord('"'), i + 1)
        backslashes: i64 = 0
        while source[i - 1 - backslashes] == ord("\\"):
            backslashes += 1
        if i == len(source) or backslashes % 2 == 0:
            return i
