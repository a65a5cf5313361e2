"""Taking in what workers have made, and summing a run up."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import attrs

from streamdown.batch import links, names, shards
from streamdown.batch.ledger import DONE, FAILURES, WORTH_RETRYING, Ledger
from streamdown.batch.names import JSON_LINES, Kind
from streamdown.batch.out_folder import OutFolder
from streamdown.batch.work import (
    Failure,
    Link,
    Outcome,
    Reasons,
    Receipt,
    Recipe,
    StagedFile,
    Staging,
    Step,
    failure_line,
    journal,
)


@attrs.frozen(kw_only=True)
class Summary:
    """How a finished job went. Two summaries are equal if their first three counts are.

    Attributes:
        converted: Documents that this run converted.
        skipped: Documents that an earlier run had converted, and that have not changed.
        failed: Documents, and damaged stretches of archives, among this job's inputs.
        passed_over: How many things were found and not converted, by reason, the commonest first.
        failure_list: The file that lists the failures of all jobs in this folder, if there are any.
    """

    converted: int
    skipped: int
    failed: int
    passed_over: Mapping[str, int] = attrs.field(factory=dict, eq=False)
    failure_list: Path | None = attrs.field(default=None, eq=False)


class Results:
    def __init__(self, ledger: Ledger, folder: OutFolder, recipe: Recipe) -> None:
        self._ledger = ledger
        self._folder = folder
        self._recipe = recipe

    def take(self, receipt: Receipt) -> None:
        """Move a task's files into OUT, and only then record that its units are done."""
        query = self._ledger.query
        by_output: dict[str, list[Outcome]] = {}
        for outcome in receipt.outcomes:
            by_output.setdefault(outcome.unit.output, []).append(outcome)
            query("DELETE FROM failures WHERE unit = :key", key=outcome.unit.key)
            if outcome.converted:
                query("DELETE FROM links WHERE unit = :key", key=outcome.unit.key)
        remade = set(receipt.remade)
        for file, error in self._folder.install(receipt.folder, self._files(receipt.folder)):
            is_whole = file.name == file.output
            if is_whole:
                remade.discard(file.output)
            for outcome in by_output[file.output]:
                outcome.is_final = False
                outcome.converted = 0 if is_whole else outcome.converted - 1
                line = failure_line(outcome.unit, type(error).__name__, str(error))
                self._enter(Failure(outcome.unit.key, line))
        for output in remade:
            self._folder.remove(output, but_from=receipt.folder)
        for outcome in receipt.outcomes:
            self._record(outcome)
        for field in receipt.fields:
            query("INSERT OR IGNORE INTO fields VALUES (:field)", field=field)
        self._ledger.commit()
        shutil.rmtree(receipt.folder)

    def conclude(self, passed_over: Reasons) -> Summary:
        self._show_types()
        failure_list = self._list_failures()
        self._ledger.commit()
        named = f"FROM units WHERE named_in = :run AND kind != '{Kind.PICTURE}'"
        for (reasons,) in self._ledger.query(
            f"SELECT passed_over {named} AND passed_over != '{{}}'"
        ):
            for reason, number in json.loads(reasons).items():
                passed_over.add(reason, number)
        count = self._ledger.count
        return Summary(
            converted=count(f"SELECT sum(converted) {named} AND done_in = :run"),
            skipped=count(f"SELECT sum(converted) {named} AND done_in < :run"),
            failed=count(
                "SELECT count(*) FROM failures JOIN units ON unit = key WHERE named_in = :run"
            ),
            passed_over=dict(sorted((+passed_over).items(), key=lambda pair: (-pair[1], pair[0]))),
            failure_list=failure_list,
        )

    def _files(self, staging: Path) -> Iterator[StagedFile]:
        """Those of a journal, whose other entries go into the ledger on the way."""
        for entry in journal(staging):
            if isinstance(entry, StagedFile):
                yield entry
            else:
                self._enter(entry)

    def _enter(self, entry: Failure | Link) -> None:
        if isinstance(entry, Failure):
            self._ledger.query("INSERT INTO failures VALUES (:unit, :line)", **entry._asdict())
        else:
            self._ledger.query(
                "INSERT OR IGNORE INTO links VALUES (:unit, :target, :place)",
                unit=entry.unit,
                target=os.fsencode(entry.path) if entry.place else links.alias(entry.path),
                place=entry.place and os.fsencode(entry.place),
            )

    def _record(self, outcome: Outcome) -> None:
        unit = outcome.unit
        if unit.step == Step.DROP and outcome.is_final:
            self._ledger.query("DELETE FROM units WHERE key = :key", key=unit.key)
            return
        self._ledger.query(
            """UPDATE units SET state = :state, converted = :converted, passed_over = :passed_over,
            began = :began, ended = :ended, done_in = :run WHERE key = :key""",
            state=DONE if outcome.is_final else WORTH_RETRYING,
            converted=outcome.converted,
            passed_over=json.dumps(outcome.passed_over),
            began=outcome.began,
            ended=outcome.ended,
            key=unit.key,
        )

    def _show_types(self) -> None:
        """Let the first shard of JSON Lines show the type of each field that any row fills."""
        fields = [name for (name,) in self._ledger.query("SELECT name FROM fields")]
        for suffix in JSON_LINES.values():
            (first,) = self._ledger.query(
                """SELECT min(files.name) FROM units JOIN files USING (output)
                WHERE suffix = :suffix""",
                suffix=suffix,
            ).fetchone()
            if first is None:
                continue
            name = os.fsdecode(first)
            shard = self._recipe.out / name
            if self._folder.is_intact(name) and (untyped := shards.untyped_fields(shard, fields)):
                with Staging(self._recipe.scratch) as staging, staging.file(name, name) as file:
                    shards.show_types(shard, untyped, file)
                self._install(staging)

    def _list_failures(self) -> Path | None:
        """Those of every command, so that one does not erase another's."""
        if not self._ledger.count("SELECT count(*) FROM failures"):
            self._folder.remove(FAILURES)
            return None
        stem, suffix = os.path.splitext(FAILURES)
        while not self._folder.may_write(name := stem + suffix):
            stem = names.distinct(stem, "")
        with Staging(self._recipe.scratch) as staging, staging.file(FAILURES, name) as file:
            for (line,) in self._ledger.query("SELECT line FROM failures ORDER BY unit, rowid"):
                file.write(line.encode() + b"\n")
        self._install(staging)
        self._folder.remove(FAILURES, but_from=staging.folder)
        return self._recipe.out / name

    def _install(self, staging: Staging) -> None:
        for _, error in self._folder.install(staging.folder, self._files(staging.folder)):
            raise error
