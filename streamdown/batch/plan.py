"""Bringing the ledger into line with the inputs: which units there are, and which must be done.

The plan depends on the inputs alone, never on the number of workers, so neither do the outputs.
"""

import os
import secrets
import sqlite3
from collections.abc import Callable
from hashlib import sha256
from itertools import count, groupby
from typing import Any, NamedTuple

import attrs

import streamdown
from streamdown.batch import links, names
from streamdown.batch.inputs import LINK_OUT, Found, Inputs, describe, is_gone
from streamdown.batch.ledger import DONE, GONE, WAITING, Ledger, unit_of
from streamdown.batch.names import FOLDER, SHARDS, Kind
from streamdown.batch.out_folder import OutFolder
from streamdown.batch.work import Recipe, Unit
from streamdown.limits import MIB
from streamdown.options import options_from

# An archive, or the files that go into shards, make about this many units of work, within bounds.
_SHARES = 64
SMALLEST_SLICE = MIB
_LARGEST_SLICE = 64 * MIB
_FEWEST_ROWS = 16
_MOST_ROWS = 10_000
_LARGEST_SHARD_INPUT = 256 * MIB
_SAME_INPUT = "path = :path AND suffix = :suffix AND kind = :kind"
_SLICES = f"kind NOT IN ('{Kind.PAGE}', '{Kind.PICTURE}')"


class PartOfPipe(NamedTuple):
    """`digest` gives that of so many bytes from its start."""

    name: str
    kind: Kind
    number: int
    size: int
    is_cut: bool
    digest: Callable[[int], str]


class Planner:
    """Enters inputs in the ledger. Files get outputs that end in `page_suffix`, and slices of
    archives in `slice_suffix`."""

    def __init__(
        self, ledger: Ledger, folder: OutFolder, recipe: Recipe, page_suffix: str, slice_suffix: str
    ) -> None:
        self._ledger = ledger
        self._folder = folder
        self._recipe = recipe
        self._digest = _digest(recipe)
        self._page_suffix = page_suffix
        self._slice_suffix = slice_suffix
        self._rows_in_shard = _FEWEST_ROWS
        self._shard = ""
        self._shard_names = (f"pages-{number:05}{page_suffix}" for number in count())
        self._rows_left = self._bytes_left = 0

    def add_files(self, inputs: Inputs) -> None:
        """They pass through a table to be sorted, since a folder is listed in no fixed order."""
        ledger = self._ledger
        for path in inputs.files:
            self._folder.give_up(path)
        for file in inputs.find(self._folder.is_output):
            ledger.query(
                "INSERT OR IGNORE INTO found VALUES (:path, :name, :kind, :size, :stamp)",
                **file._asdict() | {"path": os.fsencode(file.path), "name": os.fsencode(file.name)},
            )
        for folder in inputs.folders:
            self._drop_deleted(folder)
        pages = ledger.count(f"SELECT count(*) FROM found WHERE kind = '{Kind.PAGE}'")
        self._rows_in_shard = min(max(pages // _SHARES, _FEWEST_ROWS), _MOST_ROWS)
        for path, name, kind, *rest in ledger.query("SELECT * FROM found ORDER BY name, path"):
            file = Found(os.fsdecode(path), os.fsdecode(name), Kind(kind), *rest)
            (self._add_archive if file.kind.is_archive else self._add_page)(file)
        ledger.query("DELETE FROM found")
        self._reopen_lost("named_in = :run")
        ledger.sync()
        if pages and self._page_suffix not in SHARDS:
            select = (
                "SELECT alias, path, output FROM units WHERE alias NOTNULL AND suffix = :suffix"
            )
            links.write_index(self._recipe, ledger.query(select, suffix=self._page_suffix))

    def add_pictures(self, inputs: Inputs) -> None:
        """Enter those that this run's pages show, and drop those that no page does any more."""
        query = self._ledger.query
        for row in query(
            f"""SELECT * FROM units WHERE kind = '{Kind.PICTURE}'
            AND NOT EXISTS (SELECT 1 FROM links WHERE target = path)"""
        ):
            self._drop(row)
        for path, place in query(
            """SELECT target, min(place) FROM links JOIN units ON unit = key
            WHERE place NOTNULL AND named_in = :run GROUP BY target"""
        ):
            self._add_picture(describe(os.fsdecode(path), os.fsdecode(place), Kind.PICTURE), inputs)
        self._reopen_lost(f"named_in = :run AND kind = '{Kind.PICTURE}'")
        self._ledger.commit()

    def add_part_of_pipe(self, part: PartOfPipe) -> tuple[str, Unit | None]:
        """Return the pipe's name from here on, and the part's unit unless that is done.

        A part takes the place of those that it begins with, as a whole stream does of a cut one.
        Where it differs from all, the pipe is another one, and gets another name.
        """
        select = f"SELECT * FROM units WHERE {_SAME_INPUT} AND part = :part"

        def stored(name: str) -> Any:
            where = self._identity(Found(name, name, part.kind, 0, ""), self._slice_suffix)
            return self._ledger.query(select, **where, part=part.number).fetchone()

        name, size, rows = part.name, part.size, []
        while row := stored(name):
            rows.append(row)
            name = f"stream-{sha256(name.encode()).hexdigest()[:8]}"
        rows.sort(key=lambda row: -row["stop"])
        begun = [row for row in rows if row["stamp"].startswith(part.digest(row["stop"]))]
        # A pipe that is cut where it once went further would give the same rows a second time.
        if part.is_cut and rows and rows[0]["stop"] > size and rows[0] not in begun:
            size, begun = 0, [row for row in begun if not row["stop"]]
        name = os.fsdecode(begun[0]["path"]) if begun else name
        pipe = Found(name, name, part.kind, size, f"{part.digest(size)} {part.is_cut}")
        if begun:
            self._revisit(begun[0], pipe, 0, size)
            self._reopen_lost("key = :key", key=begun[0]["key"])
        else:
            self._add_slice(pipe, part.number, 0, size)
        for row in begun[1:]:
            self._empty(row, part.digest(0))
        self._ledger.sync()
        row = stored(name)
        return name, unit_of(row) if row["state"] == WAITING else None

    def reopen_misplaced_slices(self) -> bool:
        """Make each slice that did not begin where the one before it ended wait again, from there.

        A worker finds the first item of a slice by its looks, and so can be misled by one that
        holds another archive. Returns whether any was.
        """
        rows = self._ledger.query(
            f"""SELECT path, key, stop, began, ended FROM units
            WHERE named_in = :run AND {_SLICES} ORDER BY path, suffix, part"""
        )
        misplaced = []
        for _, slices in groupby(rows, lambda row: row["path"]):
            expected = None
            for _, key, stop, began, ended in slices:
                is_passed = expected is not None and expected >= stop
                if expected is not None and began != expected and not (is_passed and began is None):
                    misplaced.append((key, expected))
                    ended = None
                if not is_passed:
                    expected = ended
        for key, began in misplaced:
            update = f"UPDATE units SET state = '{WAITING}', began = :began WHERE key = :key"
            self._ledger.query(update, began=began, key=key)
        self._ledger.commit()
        return bool(misplaced)

    def clear_empty_slices(self) -> None:
        """Remove the outputs of slices that now have no pages, unless all their archive failed."""
        for (output,) in self._ledger.query(
            f"""SELECT output FROM units WHERE named_in = :run AND {_SLICES}
            AND state = '{DONE}' AND NOT converted AND path IN (
                SELECT path FROM units WHERE named_in = :run AND {_SLICES} GROUP BY path
                HAVING sum(converted) OR NOT max(key IN (SELECT unit FROM failures))
            )"""
        ):
            self._folder.remove(os.fsdecode(output))
        self._ledger.commit()

    def _drop_deleted(self, folder: str) -> None:
        top = os.fsencode(os.path.join(folder, ""))
        for row in self._ledger.query(
            "SELECT * FROM units WHERE path > :top AND path < :end AND suffix IN (:page, :slice)",
            top=top,
            end=top[:-1] + bytes([top[-1] + 1]),
            page=self._page_suffix,
            slice=self._slice_suffix,
        ):
            if is_gone(os.fsdecode(row["path"])):
                self._drop(row)

    def _drop(self, row: sqlite3.Row) -> None:
        if row["kind"] == Kind.PAGE and row["suffix"] in SHARDS:
            update = f"UPDATE units SET state = '{GONE}', named_in = :run WHERE key = :key"
            self._ledger.query(update, key=row["key"])
            return
        self._folder.remove(os.fsdecode(row["output"]))
        self._ledger.query("DELETE FROM units WHERE key = :key", key=row["key"])
        self._reopen_links_to(row["alias"])

    def _empty(self, row: sqlite3.Row, stamp: str) -> None:
        """A part of a pipe that is replaced keeps its name, as later names follow from it."""
        self._folder.remove(os.fsdecode(row["output"]))
        self._ledger.query("DELETE FROM failures WHERE unit = :key", key=row["key"])
        update = "UPDATE units SET stop = 0, converted = 0, stamp = :stamp WHERE key = :key"
        self._ledger.query(update, stamp=stamp, key=row["key"])

    def _add_page(self, file: Found) -> None:
        suffix = self._page_suffix
        rows = self._known(file, suffix)
        if rows and suffix not in SHARDS and self._has_lost_name(rows[0]):
            self._drop(rows.pop())
        if rows:
            self._revisit(rows[0], file, 0, file.size)
        elif suffix in SHARDS:
            self._insert(file, suffix, self._shard_for(file))
        else:
            self._insert(file, suffix, self._claim(names.mirrored(file.name, suffix), suffix, file))

    def _has_lost_name(self, row: sqlite3.Row) -> bool:
        """Whether a page has only ever failed, and someone else has used its output's name."""
        if row["converted"] or row["state"] == WAITING:
            return False
        output = os.fsdecode(row["output"])
        return not self._folder.is_free(output) and not self._folder.knows(output)

    def _add_picture(self, file: Found, inputs: Inputs) -> None:
        """Its pages are written already, so it cannot take another name."""
        output = names.mirrored(file.name, "")
        rows = self._known(file, "")
        is_claimed = "SELECT count(*) FROM units WHERE claim = :claim AND output = :output"
        reason = None
        if not inputs.holds(file.path):
            reason = LINK_OUT
        elif not os.path.isfile(file.path):
            reason = "missing picture"
        elif file.path == str(self._recipe.out / output):
            return
        elif rows:
            self._revisit(rows[0], file, 0, file.size)
        elif self._ledger.count(is_claimed, claim=names.folded(output), output=os.fsencode(output)):
            reason = "picture whose name is taken"
        else:
            self._insert(file, "", output)
        if reason is None:
            inputs.passed_over[names.reason_for(file.name)] -= 1
            return
        # The search of the folder has counted its links.
        inputs.passed_over.add(reason, int(not os.path.islink(file.path)))
        for row in rows:
            self._drop(row)

    def _add_archive(self, file: Found) -> None:
        from streamdown.batch.archives import is_sliceable

        rows = self._known(file, self._slice_suffix)
        size = step = file.size or 1
        # The members of a zip or tar file that become files are one tree.
        is_tree = self._slice_suffix == FOLDER and file.kind in (Kind.ZIP, Kind.TAR)
        if not is_tree and is_sliceable(file.path, file.kind):
            step = max(-(-size // _SHARES), SMALLEST_SLICE)
            # Each slice of a zip or Parquet file reads all of its index.
            step = step if file.kind in (Kind.ZIP, Kind.PARQUET) else min(step, _LARGEST_SLICE)
        # Slices that a shorter file no longer has stay, as empty ones, to answer for their outputs.
        for part in range(max(-(-size // step), len(rows))):
            start, stop = min(part * step, size), min((part + 1) * step, size)
            if part < len(rows):
                self._revisit(rows[part], file, start, stop)
            else:
                self._add_slice(file, part, start, stop)

    def _add_slice(self, file: Found, part: int, start: int, stop: int) -> None:
        output = self._claim(names.numbered(file.name, file.kind, part), self._slice_suffix, file)
        self._insert(file._replace(size=stop), self._slice_suffix, output, part, start)

    def _identity(self, file: Found, suffix: str) -> dict[str, Any]:
        return {"path": os.fsencode(file.path), "suffix": suffix, "kind": file.kind}

    def _known(self, file: Found, suffix: str) -> list[sqlite3.Row]:
        """The units that earlier runs made of this file, though its folder may have moved."""
        query, where = self._ledger.query, self._identity(file, suffix)
        select = f"SELECT * FROM units WHERE {_SAME_INPUT} ORDER BY part"
        if rows := query(select, **where).fetchall():
            return rows
        twin = query(
            "SELECT path FROM units WHERE name = :name AND stamp = :stamp AND suffix = :suffix",
            name=os.fsencode(file.name),
            stamp=file.stamp,
            suffix=suffix,
        ).fetchone()
        if twin is None or not is_gone(os.fsdecode(twin["path"])):
            return []
        # Rows say where they came from, and links are recorded by path.
        query(
            f"""UPDATE units SET path = :new, alias = iif(alias NOTNULL, :alias, NULL),
            state = iif(:has_rows OR key IN (SELECT unit FROM links), '{WAITING}', state)
            WHERE {_SAME_INPUT}""",
            **where | {"path": twin["path"]},
            new=where["path"],
            alias=links.alias(file.path),
            has_rows=suffix in SHARDS,
        )
        return query(select, **where).fetchall()

    def _revisit(self, row: sqlite3.Row, file: Found, start: int, stop: int) -> None:
        is_same = (row["stamp"], row["start"], row["stop"]) == (file.stamp, start, stop)
        self._ledger.query(
            """UPDATE units SET named_in = :run, stamp = :stamp, recipe = :recipe, state = :state,
            start = :start, stop = :stop, began = :began WHERE key = :key""",
            stamp=file.stamp,
            recipe=self._digest,
            state=DONE
            if is_same and (row["recipe"], row["state"]) == (self._digest, DONE)
            else WAITING,
            start=start,
            stop=stop,
            began=row["began"] if is_same else None,
            key=row["key"],
        )

    def _reopen_lost(self, units: str, **values: Any) -> None:
        """Make all units wait whose output is one of those of `units`, and is gone or blank."""
        query = self._ledger.query
        for name, output, digest in query(
            f"""SELECT name, output, digest FROM files
            WHERE output IN (SELECT output FROM units WHERE {units})""",
            **values,
        ):
            if self._folder.is_lost(os.fsdecode(name), digest):
                query(
                    f"""UPDATE units SET state = '{WAITING}'
                    WHERE claim = :claim AND state = '{DONE}'""",
                    claim=names.folded(os.fsdecode(output)),
                )

    def _reopen_links_to(self, alias: bytes | None) -> None:
        if alias is not None:
            self._ledger.query(
                f"""UPDATE units SET state = '{WAITING}'
                WHERE key IN (SELECT unit FROM links WHERE target = :alias)""",
                alias=alias,
            )

    def _shard_for(self, file: Found) -> str:
        if self._rows_left <= 0 or self._bytes_left <= 0:
            self._shard = next(name for name in self._shard_names if not self._is_taken(name))
            self._rows_left, self._bytes_left = self._rows_in_shard, _LARGEST_SHARD_INPUT
        self._rows_left -= 1
        self._bytes_left -= file.size
        return self._shard

    def _claim(self, stem: str, suffix: str, file: Found) -> str:
        while self._is_taken(stem + suffix):
            stem = names.distinct(stem, file.path)
        return stem + suffix

    def _is_taken(self, output: str) -> bool:
        select = "SELECT count(*) FROM (SELECT 1 FROM units WHERE claim = :claim LIMIT 1)"
        is_claimed = self._ledger.count(select, claim=names.folded(output)) > 0
        return is_claimed or not self._folder.is_free(output)

    def _insert(self, file: Found, suffix: str, output: str, part: int = 0, start: int = 0) -> None:
        is_target = file.kind == Kind.PAGE and suffix not in SHARDS
        alias = links.alias(file.path) if is_target else None
        self._ledger.query(
            """INSERT INTO units
            (path, kind, name, alias, suffix, part, stamp, recipe, output, claim, start, stop,
            named_in) VALUES (:path, :kind, :name, :alias, :suffix, :part, :stamp, :recipe, :output,
            :claim, :start, :stop, :run)""",
            **self._identity(file, suffix),
            name=os.fsencode(file.name),
            alias=alias,
            part=part,
            stamp=file.stamp,
            recipe=self._digest,
            output=os.fsencode(output),
            claim=names.folded(output),
            start=start,
            stop=file.size,
        )
        self._reopen_links_to(alias)


def _digest(recipe: Recipe) -> str:
    """What stands for all that decides an output but its input."""
    options = options_from(recipe.options)
    if options.rules or options.rewrite_url:
        # There is no telling whether a function has changed.
        return secrets.token_hex(8)
    # A crawl has defaults of its own for these, so giving the usual one is a change.
    given = [name for name in ("errors", "encoding") if name in recipe.options]
    told = streamdown.__version__, _changes(recipe, "out", "options"), _changes(options), given
    return sha256(ascii(told).encode()).hexdigest()[:16]


def _changes(record: Any, *ignored: str) -> list[tuple[str, object]]:
    """The fields that differ from their defaults, so that a new field changes no digest."""
    values = {field: getattr(record, field.name) for field in attrs.fields(type(record))}
    return sorted(
        (field.name, _changes(value) if attrs.has(type(value)) else value)
        for field, value in values.items()
        if field.name not in ignored and value != field.default
    )
