"""What the head of an HTTP response says about its body. A malformed header says nothing."""

import re
from email.message import Message
from typing import Any
from urllib.parse import urlsplit

HTML_TYPES = ("text/html", "application/xhtml+xml")
_MEDIA_TYPE = re.compile(r"""[\s"']*([\w.+-]+/[\w.+-]+)""", re.ASCII)


def media_type(headers: Any) -> str | None:
    """The type in Content-Type, in lower case, whatever follows it."""
    match = _MEDIA_TYPE.match(headers.get("Content-Type") or "")
    return match[1].lower() if match else None


def charset(headers: Any) -> str | None:
    """The charset that Content-Type states."""
    message = Message()
    # Most clients join a header that was sent twice with a comma.
    message["Content-Type"] = (headers.get("Content-Type") or "").replace(",", ";")
    try:
        return message.get_content_charset()
    except (ValueError, TypeError):  # Malformed parameters in the style of RFC 2231.
        return None


def base_url(url: str | None) -> str | None:
    """`url` without its user name and password, which would be copied into every relative link."""
    try:
        parts = urlsplit(url or "")
    except ValueError:  # A malformed host.
        return None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() or None
