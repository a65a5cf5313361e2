"""What a worker does with a task: pages become files or rows, in flat memory.

Doing a task again gives the same files, so any may be repeated. A page that fails leaves nothing.
"""

import errno
import math
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import IO, Any

import attrs

from streamdown.api import extract, sections, stream
from streamdown.batch import links, names, shards
from streamdown.batch.names import FOLDER, SHARDS, Kind, printable
from streamdown.batch.work import (
    ROW_FORMAT,
    Failure,
    Link,
    Outcome,
    Page,
    Receipt,
    Recipe,
    Staging,
    Step,
    Task,
    Unit,
    failure_line,
    stops_the_job,
)
from streamdown.errors import ConfigError, InvalidInputError, SpoolError, StreamdownError
from streamdown.limits import MIB
from streamdown.pipeline.chunks import Chunk
from streamdown.report import Report
from streamdown.saving import ImageSaver, json_bytes
from streamdown.sources.body import Body
from streamdown.sources.streams import file_body

NO_PAGE = -1
_WORKER_LOST = "WorkerLost"
# These tell of the worker's machine, not of the document: a missing extra, a full TMPDIR.
_PASSING = (ConfigError, SpoolError)
_REPLACEMENT = "invalid-bytes"
_CRAWL_DEFAULTS = {"errors": "replace", "encoding": "detect"}

Rewrite = Callable[[str], str | None]
Write = Callable[[Page, Unit], None]


def perform(recipe: Recipe, task: Task) -> Receipt:
    with Staging(recipe.scratch) as staging:
        return _Worker(recipe, task, staging).run()


def abandon(recipe: Recipe, task: Task, error: BaseException) -> Receipt:
    """The receipt of a task that no worker can finish."""
    with Staging(recipe.scratch) as staging:
        units = [unit for unit in task.units if unit.step != Step.KEEP]
        for unit in units:
            message = f"no worker could finish {printable(unit.output)}: {error!r}"
            staging.note(Failure(unit.key, failure_line(unit, _WORKER_LOST, message)))
    return Receipt(staging.folder, [Outcome(u, is_final=False, began=u.began) for u in units])


class _Worker:
    def __init__(self, recipe: Recipe, task: Task, staging: Staging) -> None:
        self._recipe = recipe
        self._task = task
        self._staging = staging
        self._receipt = Receipt(staging.folder, [])
        self._numbers = count()
        self._links = links.Links(recipe, lambda unit, *link: staging.note(Link(unit.key, *link)))

    def run(self) -> Receipt:
        self._leave_trail(NO_PAGE)
        with closing(self._links):
            for output, sharing in groupby(self._task.units, lambda unit: unit.output):
                outcomes = [Outcome(unit) for unit in sharing]
                self._make(output, outcomes)
                self._receipt.outcomes += (o for o in outcomes if o.unit.step != Step.KEEP)
        return self._receipt

    def _make(self, output: str, outcomes: list[Outcome]) -> None:
        first = outcomes[0]
        if first.unit.kind == Kind.PICTURE:
            self._convert(first, self._copy_picture)
        elif output.endswith(SHARDS):
            self._make_shard(output, outcomes)
        elif output.endswith(FOLDER):
            self._convert(first, partial(self._write_in_folder, count()))
        else:
            self._convert(first, partial(self._write_file, output))
        # What converts nothing leaves its last good output, which a shard of files has carried on.
        if first.converted or (first.unit.kind == Kind.PAGE and output.endswith(SHARDS)):
            self._receipt.remade.append(output)

    def _convert(self, outcome: Outcome, write: Write) -> None:
        for page in self._pages(outcome):
            number = next(self._numbers)
            if number in self._task.fatal:
                outcome.is_final = False
                message = (
                    "its worker died while converting it, perhaps for want of memory; "
                    "run again, or with a lower max_memory"
                )
                self._note_failure(outcome, _WORKER_LOST, message, page)
                continue
            self._leave_trail(number)
            try:
                write(page, outcome.unit)
                outcome.converted += 1
            except Exception as error:
                self._fail(outcome, error, page)
            self._leave_trail(NO_PAGE)

    def _pages(self, outcome: Outcome) -> Iterator[Page]:
        unit = outcome.unit
        if not unit.kind.is_archive:
            with ExitStack() as stack:
                yield Page(
                    id=unit.id, open=partial(self._open_file, unit.path, stack), place=unit.name
                )
            return
        try:
            yield from self._pages_of_archive(outcome)
        except Exception as error:
            self._fail(outcome, error)

    def _open_file(self, path: str, stack: ExitStack) -> Body[Iterable[Chunk]]:
        file = stack.enter_context(open(path, "rb"))  # noqa: SIM115
        return file_body(file, path, self._recipe.limits.max_input)

    def _pages_of_archive(self, outcome: Outcome) -> Iterator[Page]:
        from streamdown.batch import archives
        from streamdown.batch.archives.reading import PassedOver, Slice

        unit, wanted = outcome.unit, self._recipe.status
        copy = unit.copy
        outcome.began = unit.began
        with open(copy.path if copy else unit.path, "rb") as file:
            # Offsets in what is decompressed may pass the end of the file.
            end = math.inf if copy or unit.end >= Path(unit.path).stat().st_size else unit.end
            offset = copy.offset if copy else 0
            part = Slice(self._recipe, unit.id, file, unit.start, end, unit.began, offset=offset)
            for item in archives.read(unit.kind, part):
                if isinstance(item, PassedOver):
                    outcome.passed_over.add(item.reason)
                elif not isinstance(item, Page):
                    if copy is None:
                        self._note_failure(outcome, InvalidInputError.__name__, item.message)
                elif wanted and item.status is not None and item.status not in wanted:
                    outcome.passed_over.add(f"status {item.status}")
                else:
                    yield item
        if copy is None:
            outcome.began, outcome.ended = part.began, part.ended
            return
        outcome.passed_over.update(copy.passed_over)
        for message in copy.damage:
            self._note_failure(outcome, InvalidInputError.__name__, message)

    def _fail(self, outcome: Outcome, error: Exception, page: Page | None = None) -> None:
        if stops_the_job(error):
            raise error
        outcome.is_final &= isinstance(error, StreamdownError) and not isinstance(error, _PASSING)
        self._note_failure(outcome, type(error).__name__, str(error), page)

    def _note_failure(
        self, outcome: Outcome, kind: str, message: str, page: Page | None = None
    ) -> None:
        unit = outcome.unit
        self._staging.note(Failure(unit.key, failure_line(unit, kind, message, page)))

    def _leave_trail(self, number: int) -> None:
        if self._task.trail is not None:
            self._task.trail.write_text(str(number))

    def _copy_picture(self, page: Page, unit: Unit) -> None:
        with open(unit.path, "rb") as picture, self._staging.file(unit.output, unit.output) as file:
            shutil.copyfileobj(picture, file)

    def _write_in_folder(self, numbers: Iterator[int], page: Page, unit: Unit) -> None:
        suffix = self._recipe.page_suffix
        if page.place is None:
            stem = f"{next(numbers):05}-{names.slug(page.url)}".rstrip("-")
        else:
            stem = names.mirrored(page.place, suffix)
        if self._staging.has(unit.output, f"{unit.output}/{stem}{suffix}"):
            stem = names.distinct(stem, str(next(numbers)))
        self._write_file(f"{unit.output}/{stem}{suffix}", page, unit)

    def _write_file(self, name: str, page: Page, unit: Unit) -> None:
        with (
            self._staging.file(unit.output, name) as file,
            self._converting(page, unit, name) as (chunks, _),
        ):
            file.writelines(map(str.encode, chunks))

    @contextmanager
    def _converting(
        self, page: Page, unit: Unit, file_name: str | None = None
    ) -> Iterator[tuple[Iterable[Any], Any]]:
        """Yield a page's chunks or sections, and the stream or article that they come from."""
        body = page.open()
        options = self._options(page, body, unit, file_name)
        cutting: Any = self._recipe.sections
        if self._recipe.main:
            with extract(body, **options) as article:
                yield article.chunks() if cutting is None else article.sections(**cutting), article
        else:
            start: Any = stream if cutting is None else partial(sections, **cutting)
            with start(body, **options) as pieces:
                yield pieces, pieces

    def _options(
        self, page: Page, body: Body[Any], unit: Unit, file_name: str | None
    ) -> dict[str, Any]:
        """For a page that becomes the file of this name, or else rows."""
        recipe = self._recipe
        options: dict[str, Any] = {**(_CRAWL_DEFAULTS if page.is_crawled else {}), **recipe.options}
        if page.place is not None and options.get("base_url"):
            page.url = options["base_url"] = links.address_of(options["base_url"], page.place)
        page.url = page.url or body.url
        if file_name is None:
            options["metadata"] = True
        elif options.pop("metadata", False):  # A file has no other place for it.
            options["front_matter"] = True
        hooks: list[Rewrite] = []
        if recipe.save_images is not None:
            folder = recipe.out / posixpath.dirname(file_name or "")
            hooks.append(ImageSaver(recipe.save_images, folder, body))
        if page.place is not None and file_name is not None:
            self._links.begin(unit, page.place, file_name)
            hooks.append(self._links)
        if hooks:
            options["rewrite_url"] = partial(_rewritten, options.get("rewrite_url"), hooks)
        return options

    def _make_shard(self, output: str, outcomes: list[Outcome]) -> None:
        folder = self._staging.folder
        with (
            self._staging.file(output, output, may_be_empty=False) as shard,
            shards.packing(shard, output, folder) as rows,
            tempfile.SpooledTemporaryFile(MIB, dir=str(folder)) as old_rows,
        ):
            spans: dict[str, range] | None = None
            for outcome in outcomes:
                unit = outcome.unit
                if unit.step == Step.CONVERT:
                    self._convert(outcome, partial(self._write_rows, rows))
                if unit.kind == Kind.PAGE and unit.step != Step.DROP and not outcome.converted:
                    spans = self._unpack(output, old_rows) if spans is None else spans
                    _copy_span(old_rows, spans.get(printable(unit.path), range(0)), rows)

    def _unpack(self, output: str, rows: IO[bytes]) -> dict[str, range]:
        """A shard that cannot be read is lost, or is someone's edit and will not be replaced."""
        try:
            return shards.unpack(self._recipe.out / output, rows)
        except Exception as error:
            if getattr(error, "errno", None) not in (None, errno.ENOENT, errno.EISDIR):
                raise
            return {}

    def _write_rows(self, file: IO[bytes], page: Page, unit: Unit) -> None:
        start = file.tell()
        write = self._write_row if self._recipe.sections is None else self._write_sections
        try:
            write(file, page, unit)
        except Exception:
            file.truncate(start)
            file.seek(start)
            raise

    def _write_row(self, file: IO[bytes], page: Page, unit: Unit) -> None:
        """The Markdown comes early and in pieces, so that it is never all in memory."""
        shows_replacement = False
        with self._converting(page, unit) as (chunks, result):
            head = {"id": page.id, "url": page.url}
            file.write(json_bytes(head)[:-1] + b',"markdown":"')
            for chunk in chunks:
                shows_replacement |= "\ufffd" in chunk
                file.write(json_bytes(chunk)[1:-1])
            tail = self._about(page, unit, result, shows_replacement)
        file.write(b'",' + json_bytes(tail)[1:] + b"\n")
        shards.note_filled(self._receipt.fields, head | tail)

    def _write_sections(self, file: IO[bytes], page: Page, unit: Unit) -> None:
        """The pieces wait on disk, since the title is known only at the end of the page."""
        shows_replacement = False
        with (
            tempfile.SpooledTemporaryFile(MIB, dir=str(self._staging.folder)) as waiting,
            self._converting(page, unit) as (pieces, result),
        ):
            for number, piece in enumerate(pieces):
                shows_replacement |= "\ufffd" in piece.markdown
                head = {"id": page.id, "url": page.url, "markdown": piece.markdown}
                head |= {"headings": piece.headings, "anchor": piece.anchor, "section": number}
                shards.note_filled(self._receipt.fields, head)
                waiting.write(json_bytes(head)[:-1] + b"\n")
            tail = self._about(page, unit, result, shows_replacement)
            # These may be far longer than a piece.
            tail["metadata"] |= dict.fromkeys(shards.AS_JSON_TEXT)
            tail = {"title": tail["metadata"]["title"]} | tail
            shards.note_filled(self._receipt.fields, tail)
            ending = b"," + json_bytes(tail)[1:] + b"\n"
            waiting.seek(0)
            file.writelines(line[:-1] + ending for line in waiting)

    def _about(
        self, page: Page, unit: Unit, result: Any, shows_replacement: bool
    ) -> dict[str, Any]:
        """The fields that are known once a page has been read."""
        report: Report = result.report
        assert report.metadata is not None
        metadata = attrs.asdict(report.metadata, recurse=False)
        metadata |= {name: json_bytes(metadata[name]).decode() for name in shards.AS_JSON_TEXT}
        # A report keeps only the first problems.
        is_replaced = any(problem.kind == _REPLACEMENT for problem in report.problems) or (
            shows_replacement and report.error_count > len(report.problems)
        )
        verdict = ("page_type", "confidence") if self._recipe.main else ()
        return {
            "metadata": metadata,
            **{name: getattr(result, name) for name in verdict},
            "source": printable(unit.path),
            "status": page.status,
            "date": page.date,
            "encoding": report.encoding,
            "truncated": page.truncated,
            "replaced": is_replaced,
            "format_version": ROW_FORMAT,
        }


def _rewritten(callers: Rewrite | None, ours: list[Rewrite], url: str) -> str | None:
    """The caller's hook comes first, and then the first of ours that has an answer."""
    answer = callers(url) if callers else None
    if answer is not None and (not isinstance(answer, str) or not answer):
        return answer
    return next(filter(None, (hook(answer or url) for hook in ours)), answer)


def _copy_span(source: IO[bytes], span: range, target: IO[bytes]) -> None:
    source.seek(span.start)
    for start in span[::MIB]:
        target.write(source.read(min(MIB, span.stop - start)))
