"""What the names of inputs say, and the names of outputs, which are relative to OUT and in it."""

import os
import re
import unicodedata
from enum import StrEnum
from hashlib import sha256
from pathlib import PurePath


class Kind(StrEnum):
    """What an input is. All but the first two are archives: files that hold many pages."""

    PAGE = "page"
    PICTURE = "picture"
    WARC = "warc"
    ZIP = "zip"
    TAR = "tar"
    MBOX = "mbox"
    JSON_LINES = "jsonl"
    PARQUET = "parquet"

    @property
    def is_archive(self) -> bool:
        return self not in (Kind.PAGE, Kind.PICTURE)


STATE_FOLDER = ".streamdown"
LEDGER = "ledger.sqlite"
# The ending of an output's name says what it is: a shard of rows, a folder of the pages from a
# slice of an archive, or else one file.
JSON_LINES = {None: ".jsonl", "gzip": ".jsonl.gz", "zstd": ".jsonl.zst"}
PARQUET = ".parquet"
SHARDS = (*JSON_LINES.values(), PARQUET)
FOLDER = ".pages"
PAGE_SUFFIXES = {"markdown": ".md", "text": ".txt", "html": ".html"}
_COMPRESSED = r"(\.(gz|zst|bz2|xz|lz4))?"
_ENDINGS = {
    kind: re.compile(rf"\.({ending})\Z", re.IGNORECASE)
    for kind, ending in {
        Kind.PAGE: r"(html?|xhtml|mht|mhtml|eml)(\.gz)?|epub",
        Kind.PICTURE: "a?png|avif|bmp|gif|ico|jpe?g|svg|tiff?|webp",
        Kind.WARC: f"warc{_COMPRESSED}",
        Kind.ZIP: "zip",
        Kind.TAR: f"tar{_COMPRESSED}|tgz|tbz2|txz",
        Kind.MBOX: f"mbox{_COMPRESSED}",
        Kind.JSON_LINES: f"(jsonl|ndjson){_COMPRESSED}",
        Kind.PARQUET: "parquet",
    }.items()
}
# A mirrored folder must not take a name that an output, or the ledger, might need.
_RESERVED = (".md", ".txt", *SHARDS, FOLDER, STATE_FOLDER)
# What Windows refuses in a name, or takes for a drive, a stream or a device.
_UNSAFE = re.compile(
    r'[\0-\x1f\x7f-\x9f<>:"|?*]|[ .]\Z|\A(?=(?i:con|prn|aux|nul|com\d|lpt\d)(\.|\Z))'
)
# File systems allow 255 bytes, and an ending and a suffix must fit too.
_LONGEST_STEM = 200
_LONGEST_SLUG = 100
_LONGEST_REASON = 12


def printable(path: str) -> str:
    """A file's name as Unicode, which on most systems it need not be."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def kind_of(name: str) -> Kind | None:
    return next((kind for kind, ending in _ENDINGS.items() if ending.search(name)), None)


def reason_for(name: str) -> str:
    """Why a file of this name is passed over."""
    ending = PurePath(name).suffix.lower()
    is_plain = len(ending) <= _LONGEST_REASON and ending[1:].isalnum()
    return f"{ending} file" if is_plain else "file without a known ending"


def mirrored(name: str, suffix: str) -> str:
    """The name of a page's output, but for `suffix`. A picture has none, and keeps its ending."""
    *folders, file = name.split(os.sep)
    reserved = (*_RESERVED, suffix) if suffix else _RESERVED
    folders = [part + "~" if part.lower().endswith(reserved) else part for part in folders]
    if suffix:
        stem = _ENDINGS[Kind.PAGE].sub("", file)
        file = PurePath(file).stem if stem == file else stem
    return "/".join([*folders, file])


def confined(member: str) -> str:
    """A path for a member of an archive that leads nowhere else, on any system."""
    parts = (part for part in re.split(r"[/\\]", printable(member)) if part.strip("."))
    return os.sep.join(_short(_UNSAFE.sub("_", part)) for part in parts) or "_"


def numbered(name: str, kind: Kind, number: int) -> str:
    """The name of a shard, or of the output of an archive's slice, without its ending."""
    return f"{_short(_ENDINGS[kind].sub('', PurePath(name).name))}-{number:05}"


def distinct(stem: str, path: str) -> str:
    """Another name for the input at `path`, when `stem` is taken."""
    folder, slash, file = stem.rpartition("/")
    return f"{folder}{slash}{_short(file)}~{sha256(os.fsencode(path + stem)).hexdigest()[:8]}"


def folded(output: str) -> str:
    """What is the same for names that some file system takes to be the same."""
    return unicodedata.normalize("NFD", printable(output)).casefold()


def slug(url: str | None) -> str:
    """The words of a host and a path. A query may be a signature."""
    address = (url or "").partition("//")[2].partition("?")[0]
    return "-".join(re.findall("[A-Za-z0-9]+", address))[:_LONGEST_SLUG]


def _short(stem: str) -> str:
    return os.fsencode(stem)[:_LONGEST_STEM].decode("utf-8", "ignore")
