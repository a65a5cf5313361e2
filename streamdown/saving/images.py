"""`--save-images`: the pictures that a page carries in itself become files."""

import binascii
import hashlib
import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, unquote_to_bytes

from streamdown.decode.binary import picture_format
from streamdown.saving.atomic import replacing
from streamdown.sources.body import Body

# 80 bits of a hash, so that no two of a billion pictures are likely to share a name.
_NAME_LENGTH = 20


class ImageSaver:
    """A `rewrite_url` function. It saves a `data:` picture, or one that `body` holds, in `folder`.

    A file is named by its content, so any number of processes may share the folder. The link to it
    is relative to the folder `linked_from`. Any other URL gets `None`, and so stays as it is.
    """

    def __init__(self, folder: Path, linked_from: Path, body: Body[Any] | None = None) -> None:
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
        folder = os.path.relpath(self._folder.resolve(), self.linked_from.resolve())
        return quote(os.fsencode(Path(folder, name).as_posix()))

    def _save(self, read: Callable[[], Iterable[bytes]]) -> str | None:
        """Return the name of the file, or `None` if the content is no picture."""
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
    if re.match(rb"(?:\xef\xbb\xbf)?(?:\s*<[?!][^>]*>)*+\s*<svg[\s>]", start):
        return "svg"
    found = picture_format(start)
    return found and found.lower().replace("jpeg", "jpg")
