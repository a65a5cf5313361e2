"""JSON as the command and batch jobs write it: UTF-8 that any reader of JSON Lines takes."""

import json


def json_bytes(value: object) -> bytes:
    """JSON on one line, even for a reader that splits at Unicode's other line ends."""
    text = json.dumps(value, ensure_ascii=False)
    for line_end in "\x85\u2028\u2029":
        text = text.replace(line_end, f"\\u{ord(line_end):04x}")
    # Half a surrogate pair can come from a file's name, and strict readers refuse it.
    return text.encode("utf-8", "replace")
