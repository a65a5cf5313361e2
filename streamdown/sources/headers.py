"""What the head of an HTTP response says about its body. A malformed header says nothing."""

from email.message import Message
from typing import Any
from urllib.parse import urlsplit

HTML_TYPES = ("text/html", "application/xhtml+xml")


def media_type(headers: Any) -> str | None:
    """The type in Content-Type, in lower case, if there is such a header."""
    label = _content_type(headers)
    return label.get_content_type() if label else None


def charset(headers: Any) -> str | None:
    """The charset that Content-Type states."""
    try:
        return _content_type(headers).get_content_charset()
    except (ValueError, TypeError):  # Malformed parameters in the style of RFC 2231.
        return None


def base_url(url: str | None) -> str | None:
    """`url` without its user name and password, which would be copied into every relative link."""
    try:
        parts = urlsplit(url or "")
    except ValueError:  # A malformed host.
        return None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() or None


def _content_type(headers: Any) -> Message:
    message = Message()
    if value := headers.get("Content-Type"):
        # Most clients join a header that was sent twice with a comma.
        message["Content-Type"] = value.replace(",", ";")
    return message
