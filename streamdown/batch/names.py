"""The names of outputs, all of them relative to OUT and inside it."""

import os
import re
import unicodedata
from hashlib import sha256
from pathlib import PurePath

from streamdown.batch.inputs import ARCHIVE_ENDING, PAGE_ENDING
from streamdown.batch.work import FOLDER, SHARD, STATE_FOLDER, printable

# A mirrored folder must not take a name that an output, or the ledger, might need.
_RESERVED = (".md", ".txt", SHARD, FOLDER, STATE_FOLDER)
_LONGEST_STEM = 200
_LONGEST_SLUG = 100


def mirrored(name: str) -> str:
    """The name of a page's output, without its ending."""
    *folders, file = name.split(os.sep)
    folders = [part + "~" if part.lower().endswith(_RESERVED) else part for part in folders]
    stem = PAGE_ENDING.sub("", file)
    return "/".join([*folders, PurePath(file).stem if stem == file else stem])


def numbered(name: str, number: int) -> str:
    """The name of the output of an archive's slice, without its ending."""
    return f"{_short(ARCHIVE_ENDING.sub('', PurePath(name).name))}-{number:05}"


def distinct(stem: str, path: str) -> str:
    """Another name for the input at `path`, when `stem` is taken."""
    folder, slash, file = stem.rpartition("/")
    return f"{folder}{slash}{_short(file)}~{sha256(os.fsencode(path + stem)).hexdigest()[:8]}"


def folded(output: str) -> str:
    """What is the same for names that some file system takes to be the same."""
    return unicodedata.normalize("NFD", printable(output)).casefold()


def slug(url: str | None) -> str:
    return "-".join(re.findall("[A-Za-z0-9]+", (url or "").partition("//")[2]))[:_LONGEST_SLUG]


def _short(stem: str) -> str:
    return os.fsencode(stem)[:_LONGEST_STEM].decode("utf-8", "ignore")
