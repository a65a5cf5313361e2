"""What the command and batch jobs write with: whole files, saved pictures, and lines of JSON.

The command loads this for every `-o`, so the slower imports wait until they are needed.
"""

import binascii
import errno
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote, unquote_to_bytes

from streamdown.decode.binary import picture_format
from streamdown.sources.body import Body

# 80 bits of a hash, so that no two of a billion pictures are likely to share a name.
_NAME_LENGTH = 20
# Before the root come comments, declarations, and the end of a doctype that has some inside it.
_SVG = rb"(?s)(?:\xef\xbb\xbf)?(?:\s+|<!--.*?(?:-->|\Z)|<[?!][^>]*>|\]\s*>)*+<svg[\s>]"
_LINE_ENDS = {end.encode(): b"\\u%04x" % ord(end) for end in "\x85\u2028\u2029"}


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write to a temporary file beside `path`, which takes its place if the block succeeds.

    A file that is replaced keeps its permissions. A symbolic link is replaced, not followed, so
    nothing is written outside the folder of `path`; see `writing` for a path that a user names.
    """
    target = Path(path)
    temporary = target.with_name(f".streamdown-{os.urandom(8).hex()}.part")
    old = _regular_file(target)
    # Never, even for a moment, more readable than the file that it replaces.
    mode = 0o666 if old is None else old.st_mode & 0o777
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        move_over(temporary, target)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError) and error.filename == str(temporary):
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise


def move_over(source: Path, target: Path) -> None:
    """Put a finished file in the place of `target`, whose permissions it takes."""
    if (old := _regular_file(target)) is not None:
        _inherit(source, old)
    try:
        source.replace(target)
    except OSError as error:
        # Another file system may be mounted at the target's folder.
        if error.errno != errno.EXDEV:
            raise
        import shutil

        with source.open("rb") as finished, replacing(target) as file:
            shutil.copyfileobj(finished, file)


@contextmanager
def writing(name: str) -> Iterator[BinaryIO]:
    """Like the shell's `>`, but a regular file is only replaced if the block succeeds.

    Links are followed, a read-only file is refused, and a device or pipe is written in place.
    """
    path = Path(name)
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with replacing(os.path.realpath(path) if path.is_symlink() else path) as file:
        yield file


def _regular_file(path: Path) -> os.stat_result | None:
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _inherit(path: Path, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # Only root may give a file away.
            os.chown(path, old.st_uid, old.st_gid)
    path.chmod(old.st_mode & 0o777)


class ImageSaver:
    """A `rewrite_url` function. It saves a `data:` picture, or one that `body` holds, in `folder`.

    A file is named by its content, so any number of processes may share the folder. The link to it
    is relative to the folder `linked_from`. Any other URL gets `None`, and so stays as it is.
    """

    def __init__(
        self, folder: Path, linked_from: str | Path, body: Body[Any] | None = None
    ) -> None:
        self.linked_from = linked_from
        self._folder = folder
        self._pictures = {} if body is None else body.pictures
        # A page may show one large picture any number of times.
        self._names: dict[str, str | None] = {}

    def __call__(self, url: str) -> str | None:
        if url[:5].lower() == "data:":
            name = self._save(partial(list, [_data_of(url)]))
        elif (key := unquote(url)) in self._pictures:
            if key not in self._names:
                self._names[key] = self._save(self._pictures[key])
            name = self._names[key]
        else:
            return None
        if name is None:
            return None
        folder = os.path.relpath(self._folder.resolve(), Path(self.linked_from).resolve())
        return quote(os.fsencode(Path(folder, name).as_posix()))

    def _save(self, read: Callable[[], Iterable[bytes]]) -> str | None:
        """Return the name of the file, or `None` if the content is no picture."""
        import hashlib

        digest, suffix = hashlib.sha256(), None
        for chunk in filter(None, read()):
            suffix = suffix or _suffix(chunk)
            if suffix is None:
                return None
            digest.update(chunk)
        if suffix is None:
            return None
        path = self._folder / f"{digest.hexdigest()[:_NAME_LENGTH]}.{suffix}"
        # An empty file is what a power cut leaves. Any other is ours, or the user's edit of it.
        if not os.path.lexists(path) or not path.lstat().st_size:
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.writelines(read())
        return path.name


def _data_of(url: str) -> bytes:
    media_type, _, text = url.partition("#")[0].partition(",")
    data = unquote_to_bytes(text)
    try:
        is_base64 = media_type.lower().rstrip().endswith("base64")
        return binascii.a2b_base64(data + b"==") if is_base64 else data
    except binascii.Error:
        return b""


def _suffix(start: bytes) -> str | None:
    if re.match(_SVG, start):
        return "svg"
    found = picture_format(start)
    return found and found.lower().replace("jpeg", "jpg")


def json_bytes(value: object) -> bytes:
    """JSON on one line, even for a reader that splits at Unicode's other line ends."""
    import orjson

    try:
        data = orjson.dumps(value)
    except TypeError:
        import json

        # A file's name or JSON-LD may hold half a surrogate pair, which strict readers refuse too,
        # and JSON-LD a number of any size.
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        data = text.encode("utf-8", "replace")
    for line_end, escaped in _LINE_ENDS.items():
        # One byte is found far sooner than several.
        if line_end[-1] in data:
            data = data.replace(line_end, escaped)
    return data
