"""A private temporary file of windows. It has no name, so not even a crash leaves it behind."""

# Not compiled: a compiled class has no weak references, and they close an abandoned file.

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from streamdown.errors import SpoolError


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpoolError(
            f"cannot keep this long document in a temporary file: {error.strerror}; "
            "free some space, or set TMPDIR to a directory that has more"
        ) from error


class Spool:
    """Byte strings that are added once and then read in order, any number of times."""

    def __init__(self) -> None:
        with _explained():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._size = 0
        self.close = weakref.finalize(self, self._file.close)

    def add(self, window: bytes) -> None:
        rest = memoryview(len(window).to_bytes(8, "little") + window)
        self._size += len(rest)
        with _explained():
            while rest:
                rest = rest[self._file.write(rest) :]

    def __iter__(self) -> Iterator[bytes]:
        position = 0
        while position < self._size:
            with _explained():
                self._file.seek(position)
                window = self._file.read(int.from_bytes(self._file.read(8), "little"))
            position += 8 + len(window)
            yield window
