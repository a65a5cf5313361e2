"""Moved to `record`."""

# Not compiled: it holds nothing.

from streamdown.metadata.record import with_front_matter

__all__ = ["with_front_matter"]
