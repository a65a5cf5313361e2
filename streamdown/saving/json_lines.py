"""JSON as the command and batch jobs write it: UTF-8 that any reader of JSON Lines takes."""

import json

import orjson

_LINE_ENDS = {end.encode(): b"\\u%04x" % ord(end) for end in "\x85\u2028\u2029"}


def json_bytes(value: object) -> bytes:
    """JSON on one line, even for a reader that splits at Unicode's other line ends."""
    try:
        data = orjson.dumps(value)
    except TypeError:
        # A file's name or JSON-LD may hold half a surrogate pair, which strict readers refuse too,
        # and JSON-LD a number of any size.
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        data = text.encode("utf-8", "replace")
    for line_end, escaped in _LINE_ENDS.items():
        # One byte is found far sooner than several.
        if line_end[-1] in data:
            data = data.replace(line_end, escaped)
    return data
