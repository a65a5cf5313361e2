"""Bringing the ledger into line with the inputs: which units there are, and which must be done.

The plan depends on the inputs alone, never on the number of workers, so neither do the outputs.
"""

import os
import secrets
import sqlite3
from collections.abc import Iterable
from hashlib import sha256

import attrs

import streamdown
from streamdown.batch import names, out_folder
from streamdown.batch.inputs import Found, describe, is_sliceable
from streamdown.batch.ledger import DONE, WAITING, Ledger, unit_of
from streamdown.batch.work import FOLDER, SHARD, Recipe, Unit
from streamdown.limits import MIB
from streamdown.options import options_from

# An archive, or the files that go into shards, make about this many units of work, within bounds.
_SHARES = 64
SMALLEST_SLICE = MIB
_LARGEST_SLICE = 64 * MIB
_FEWEST_ROWS = 16
_MOST_ROWS = 10_000
_LARGEST_SHARD_INPUT = 256 * MIB


class Planner:
    """Enters inputs in the ledger."""

    def __init__(self, ledger: Ledger, recipe: Recipe, format: str | None) -> None:
        self._ledger = ledger
        self._out = recipe.out
        self._recipe = _digest(recipe)
        self._page_suffix = SHARD if format == "jsonl" else recipe.page_suffix
        self._slice_suffix = FOLDER if format == "md" else SHARD
        self._rows_in_shard = _FEWEST_ROWS
        self._shard = ""
        self._shards = self._rows_left = self._bytes_left = 0

    def add_files(self, files: Iterable[Found]) -> None:
        """They pass through a table to be sorted, since a folder is listed in no fixed order."""
        ledger = self._ledger
        for file in files:
            ledger.query(
                "INSERT OR IGNORE INTO found VALUES (:path, :name, :is_archive, :size, :stamp)",
                path=os.fsencode(file.path),
                name=os.fsencode(file.name),
                is_archive=file.is_archive,
                size=file.size,
                stamp=file.stamp,
            )
        pages = ledger.count("SELECT count(*) FROM found WHERE NOT is_archive")
        self._rows_in_shard = min(max(pages // _SHARES, _FEWEST_ROWS), _MOST_ROWS)
        for path, name, *rest in ledger.query("SELECT * FROM found ORDER BY name, path"):
            file = Found(os.fsdecode(path), os.fsdecode(name), *rest)
            (self._add_archive if file.is_archive else self._add_page)(file)
        ledger.query("DELETE FROM found")
        if self._page_suffix == SHARD:
            self._complete_shards()
        ledger.commit()

    def add_stream_part(self, stream: Found, part: int) -> Unit | None:
        """Enter a part of a stream, and return its unit unless that is done."""
        where = {"path": os.fsencode(stream.path), "suffix": self._slice_suffix, "part": part}
        select = "SELECT * FROM units WHERE path = :path AND suffix = :suffix AND part = :part"
        if row := self._ledger.query(select, **where).fetchone():
            self._revisit(row, stream)
        else:
            self._add_slice(stream, part, 0, stream.size)
        self._ledger.commit()
        row = self._ledger.query(select, **where).fetchone()
        return unit_of(row) if row["state"] == WAITING else None

    def _add_page(self, file: Found) -> None:
        suffix = self._page_suffix
        if rows := self._known(file, suffix):
            self._revisit(rows[0], file)
        elif suffix == SHARD:
            self._insert(file, suffix, self._shard_for(file), 0, 0, file.size)
        else:
            output = self._claim(names.mirrored(file.name), suffix, file)
            self._insert(file, suffix, output, 0, 0, file.size)

    def _add_archive(self, file: Found) -> None:
        rows = self._known(file, self._slice_suffix)
        if rows and (rows[0]["stamp"], rows[0]["recipe"]) == (file.stamp, self._recipe):
            for row in rows:
                self._revisit(row, file)
            return
        for row in rows:
            out_folder.remove(self._out, os.fsdecode(row["output"]))
            self._ledger.query("DELETE FROM units WHERE key = :key", key=row["key"])
        size = file.size or 1
        step = min(max(-(-size // _SHARES), SMALLEST_SLICE), _LARGEST_SLICE)
        if not is_sliceable(file.path):
            step = size
        for part, start in enumerate(range(0, size, step)):
            self._add_slice(file, part, start, min(start + step, size))

    def _add_slice(self, file: Found, part: int, start: int, stop: int) -> None:
        output = self._claim(names.numbered(file.name, part), self._slice_suffix, file)
        self._insert(file, self._slice_suffix, output, part, start, stop)

    def _known(self, file: Found, suffix: str) -> list[sqlite3.Row]:
        """The units that earlier runs made of this file, though its folder may have moved."""
        query, path = self._ledger.query, os.fsencode(file.path)
        select = "SELECT * FROM units WHERE path = :path AND suffix = :suffix ORDER BY part"
        if rows := query(select, path=path, suffix=suffix).fetchall():
            return rows
        twin = query(
            "SELECT path FROM units WHERE name = :name AND stamp = :stamp",
            name=os.fsencode(file.name),
            stamp=file.stamp,
        ).fetchone()
        if twin is None or os.path.lexists(twin["path"]):
            return []
        query("UPDATE OR IGNORE units SET path = :path WHERE path = :old", path=path, old=twin[0])
        return query(select, path=path, suffix=suffix).fetchall()

    def _revisit(self, row: sqlite3.Row, file: Found) -> None:
        is_done = (row["stamp"], row["recipe"], row["state"]) == (file.stamp, self._recipe, DONE)
        if is_done and row["converted"]:
            is_done = os.path.exists(self._place(os.fsdecode(row["output"])))
        self._ledger.query(
            """UPDATE units SET named_in = :run, stamp = :stamp, recipe = :recipe, state = :state,
            stop = :stop WHERE key = :key""",
            stamp=file.stamp,
            recipe=self._recipe,
            state=DONE if is_done else WAITING,
            stop=row["stop"] if row["stamp"] == file.stamp else file.size,
            key=row["key"],
        )

    def _complete_shards(self) -> None:
        """A shard is written whole, so the files that share one with a waiting file wait too."""
        query = self._ledger.query
        waiting = f"named_in = :run AND state = {WAITING}"
        shards = query(f"SELECT DISTINCT claim FROM units WHERE {waiting} AND NOT is_archive")
        for (claim,) in shards.fetchall():
            others = f"SELECT * FROM units WHERE claim = :claim AND NOT ({waiting})"
            for row in query(others, claim=claim).fetchall():
                file = describe(os.fsdecode(row["path"]), "", False)
                if file.stamp or row["named_in"] == self._ledger.run:
                    self._revisit(row, file)
                else:
                    query("DELETE FROM units WHERE key = :key", key=row["key"])
            query(f"UPDATE units SET state = {WAITING} WHERE claim = :claim", claim=claim)

    def _shard_for(self, file: Found) -> str:
        if self._rows_left <= 0 or self._bytes_left <= 0:
            while self._is_taken(shard := names.numbered("pages", self._shards) + SHARD):
                self._shards += 1
            self._shard = shard
            self._rows_left, self._bytes_left = self._rows_in_shard, _LARGEST_SHARD_INPUT
        self._rows_left -= 1
        self._bytes_left -= file.size
        return self._shard

    def _claim(self, stem: str, suffix: str, file: Found) -> str:
        while self._is_taken(stem + suffix) or self._place(stem + suffix) == file.path:
            stem = names.distinct(stem, file.path)
        return stem + suffix

    def _place(self, output: str) -> str:
        return os.path.join(self._out, output.replace("/", os.sep))

    def _is_taken(self, output: str) -> bool:
        select = "SELECT 1 FROM units WHERE claim = :claim"
        return self._ledger.query(select, claim=names.folded(output)).fetchone() is not None

    def _insert(
        self, file: Found, suffix: str, output: str, part: int, start: int, stop: int
    ) -> None:
        self._ledger.query(
            """INSERT INTO units
            (path, name, suffix, part, is_archive, stamp, recipe, output, claim, start, stop,
            named_in) VALUES (:path, :name, :suffix, :part, :is_archive, :stamp, :recipe, :output,
            :claim, :start, :stop, :run)""",
            path=os.fsencode(file.path),
            name=os.fsencode(file.name),
            suffix=suffix,
            part=part,
            is_archive=file.is_archive,
            stamp=file.stamp,
            recipe=self._recipe,
            output=os.fsencode(output),
            claim=names.folded(output),
            start=start,
            stop=stop,
        )


def _digest(recipe: Recipe) -> str:
    """What stands for all that decides an output but its input."""
    options = options_from(recipe.options)
    if options.rules or options.rewrite_url:
        # There is no telling whether a function has changed.
        return secrets.token_hex(8)
    # For an archive, leaving `errors` out is not the same as giving its default.
    told = streamdown.__version__, recipe.main, attrs.asdict(options), "errors" in recipe.options
    return sha256(ascii(told).encode()).hexdigest()[:16]
