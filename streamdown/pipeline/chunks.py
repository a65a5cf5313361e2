"""The forms in which a piece of a document may come."""

# Not compiled: it only calls ordinary Python.

from typing import Any

Chunk = str | bytes | bytearray | memoryview


def as_bytes(source: Any) -> memoryview:
    """A flat view of any bytes-like object."""
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"expected HTML as str or bytes, not {type(source).__name__}") from None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
