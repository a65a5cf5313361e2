"""The addresses in a tree of files: each page's base, and links that lead to pages' outputs."""

import os
import posixpath
import re
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from streamdown.batch import names
from streamdown.batch.names import Kind
from streamdown.batch.work import Recipe, Unit

_INDEX = "pages.sqlite"
_LOCAL = re.compile(r"(?![A-Za-z][A-Za-z0-9+.-]*:|//)([^?#]*)[^#]*(?:#(.*))?", re.DOTALL)
_PAGE_ENDING = re.compile(r"([/\\]index)?\.(html?|xhtml)(\.gz)?\Z", re.IGNORECASE)
# What would mean something else in an address. Other letters stay readable.
_NOT_LITERAL = re.compile('[\0- "#%:<>?\\\\\x7f\udc80-\udcff]')
# The distinct targets of all but the largest indexes.
_REMEMBERED = 4096


def alias(path: str) -> bytes:
    """What is the same for the paths that a server may take for one page: `a`, `a/index.html`."""
    ending = _page_ending(path)
    return os.fsencode(path[: ending.start()] if ending else path)


def write_index(recipe: Recipe, pages: Iterable[tuple[bytes, bytes, bytes]]) -> None:
    """Give the workers, who cannot open the ledger, each page's alias, path and output."""
    with closing(sqlite3.connect(recipe.scratch / _INDEX)) as index, index:
        index.executescript(
            """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE pages (alias, path, output, PRIMARY KEY (alias, path)) WITHOUT ROWID"""
        )
        index.executemany("INSERT INTO pages VALUES (?, ?, ?)", pages)


def address_of(base_url: str, place: str) -> str:
    """The address of the page at `place` in a tree whose top folder is at `base_url`."""
    return _folder_of(base_url) + _escaped(place.replace(os.sep, "/"))


class Links:
    """A `rewrite_url` for one page after another.

    `note` is told of each path that a page has asked for, with its place if it is a picture.
    """

    def __init__(self, recipe: Recipe, note: Callable[[Unit, str, str | None], None]) -> None:
        self._recipe = recipe
        self._note = note
        base_url = recipe.options.get("base_url")
        self._top = _folder_of(base_url) if base_url and recipe.site else None
        self._index: sqlite3.Connection | None = None
        self._target = lru_cache(_REMEMBERED)(self._find_target)

    def begin(self, unit: Unit, place: str, output: str) -> None:
        """The page at `place` of `unit` is about to be written to `output`."""
        self._unit, self._place = unit, place
        self._folder = posixpath.dirname("/" + output)
        self._target.cache_clear()

    def close(self) -> None:
        if self._index is not None:
            self._index.close()

    def __call__(self, url: str) -> str | None:
        if self._top and url.startswith(self._top):
            url = "/" + url.removeprefix(self._top)
        if not (parts := _LOCAL.match(url)):
            return None
        path, fragment = parts.groups()
        if (target := self._target(path) if path else "") is None:
            return None
        if fragment and self._recipe.site:
            fragment = quote(unquote(fragment), safe="")  # As the option `anchors` writes an id.
        return f"{target}#{fragment}" if fragment else target or None

    def _find_target(self, link: str) -> str | None:
        if link.startswith("/") and not self._recipe.site:
            return None
        link = unquote(link.replace("\\", "/"), errors="surrogateescape")
        folder = "" if link.startswith("/") else os.path.dirname(self._place)
        place = os.path.normpath(os.path.join(folder, link.lstrip("/")))
        output = self._in_archive(place) if self._unit.kind.is_archive else self._on_disk(place)
        return output and _escaped(posixpath.relpath("/" + output, self._folder))

    def _in_archive(self, place: str) -> str | None:
        """Later members are not known yet, so any name of a page will do."""
        if _leads_out(place) or names.kind_of(place) != Kind.PAGE:
            return None
        suffix = self._recipe.page_suffix
        return f"{self._unit.output}/{names.mirrored(names.confined(place), suffix)}{suffix}"

    def _on_disk(self, place: str) -> str | None:
        path = os.path.normpath(os.path.join(self._unit.path.removesuffix(self._place), place))
        if names.kind_of(path) == Kind.PICTURE:
            if not self._recipe.site or _leads_out(place) or "\0" in path:
                return None
            self._note(self._unit, path, place)
            return names.mirrored(place, "")
        self._note(self._unit, path, None)
        outputs = {os.fsdecode(page): os.fsdecode(output) for page, output in self._pages(path)}
        if _page_ending(path):
            return outputs.get(path) or outputs.get(path + ".gz")
        return outputs.get(path) or next(reversed(outputs.values()), None)

    def _pages(self, path: str) -> sqlite3.Cursor:
        if self._index is None:
            address = Path(self._recipe.scratch, _INDEX).as_uri()
            self._index = sqlite3.connect(f"{address}?immutable=1", uri=True)
        return self._index.execute("SELECT path, output FROM pages WHERE alias = ?", [alias(path)])


def _page_ending(path: str) -> re.Match[str] | None:
    return _PAGE_ENDING.search(path, len(path) - len("/index.xhtml.gz"))


def _folder_of(base_url: str) -> str:
    address = re.split("[?#]", base_url)[0]
    folder, _, last = address.rpartition("/")
    is_page = names.kind_of(last) == Kind.PAGE and not folder.endswith("/")
    return (folder if is_page else address.removesuffix("/")) + "/"


def _leads_out(place: str) -> bool:
    return os.path.isabs(place) or place.split(os.sep)[0] == os.pardir


def _escaped(path: str) -> str:
    return _NOT_LITERAL.sub(lambda found: quote(os.fsencode(found[0]), safe=""), path)
