"""A batch job from end to end: check the arguments, plan, run, and sum up."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, BinaryIO, Literal

from streamdown.batch.dispatch import Dispatcher
from streamdown.batch.inputs import Found, find
from streamdown.batch.ledger import Ledger, open_ledger
from streamdown.batch.out_folder import sweep
from streamdown.batch.plan import Planner
from streamdown.batch.pools import Pool, open_pool, require
from streamdown.batch.tasks import reopen_misplaced_slices, waiting_bytes, waiting_tasks
from streamdown.batch.work import Outcome, Recipe, Summary
from streamdown.errors import ConfigError
from streamdown.options import options_from

Input = str | os.PathLike[str] | BinaryIO
Progress = Callable[[int, int | None], object]


def convert_all(
    inputs: Input | Iterable[Input],
    out: str | os.PathLike[str],
    *,
    format: Literal["md", "jsonl"] | None = None,
    main: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Convert files, folders and WARC archives into the folder `out`, or finish doing so.

    A document that fails is listed in `out/failures.jsonl`, and the job goes on.

    Args:
        inputs: One or more paths, or binary files that are WARC archives.
        out: The folder to write to. What is already there and up to date is kept.
        format: A tree of files, or shards of JSON Lines; by default shards for archives only.
        main: Write only the main content.
        jobs: How many documents to convert at once; by default, one for each core.
        executor: Runs the work, in place of processes that streamdown starts.
        scheduler: The address of a Dask scheduler whose workers do the work.
        progress: Called with the bytes of input that are done, and their total if that is known.
        **options: See docs/options.md.

    Raises:
        OSError: If the job cannot finish, as on a full disk. The same call takes it up again.
    """
    _check(format, jobs, executor, scheduler, options)
    paths, streams = _sorted_out(inputs)
    recipe = Recipe(Path(out).resolve(), main, options)
    with open_pool(recipe, jobs, executor, scheduler) as pool, open_ledger(recipe.out) as ledger:
        sweep(recipe.out)
        try:
            planner = Planner(ledger, recipe, format)
            planner.add_files(_readable(find(paths)))
            _run(pool, recipe, ledger, planner, streams, progress or (lambda done, total: None))
            return ledger.conclude(recipe.out)
        finally:
            sweep(recipe.out)


def _run(
    pool: Pool,
    recipe: Recipe,
    ledger: Ledger,
    planner: Planner,
    streams: list[BinaryIO],
    progress: Progress,
) -> None:
    done, total = 0, None if streams else waiting_bytes(ledger)

    def record(outcomes: list[Outcome]) -> None:
        nonlocal done
        ledger.record(outcomes)
        for outcome in outcomes:
            done += outcome.unit.end - outcome.unit.start
            if outcome.unit.spool is not None:
                outcome.unit.spool.unlink()
        progress(done if total is None else min(done, total), total)

    progress(done, total)
    dispatcher = Dispatcher(pool, recipe, record)
    dispatcher.run(waiting_tasks(ledger, pool.jobs))
    while reopen_misplaced_slices(ledger):
        dispatcher.run(waiting_tasks(ledger, pool.jobs))
    for stream in streams:
        from streamdown.batch.warc.spool import tasks_of

        dispatcher.run(tasks_of(stream, recipe.out, planner))


def _check(
    format: object, jobs: object, executor: object, scheduler: object, options: dict[str, Any]
) -> None:
    if options_from(options).article:
        raise ConfigError("a batch has no place for article=True; use main=True")
    if format not in (None, "md", "jsonl"):
        raise ConfigError(f"format must be 'md' or 'jsonl', not {format!r}")
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise ConfigError(f"jobs must be a whole number from 1 up, not {jobs!r}")
    if executor is not None and scheduler is not None:
        raise ConfigError("give an executor or a scheduler, not both")


def _sorted_out(inputs: Any) -> tuple[list[Path], list[BinaryIO]]:
    paths, streams = [], []
    is_one = isinstance(inputs, str | bytes | os.PathLike) or hasattr(inputs, "read")
    for given in [inputs] if is_one else inputs:
        if isinstance(given, str | os.PathLike):
            os.stat(given)
            paths.append(Path(given))
        elif hasattr(given, "read") and not isinstance(given, io.TextIOBase):
            require("fastwarc", "warc")
            streams.append(given)
        else:
            raise TypeError(
                "expected a path, or a WARC archive that is open in binary mode, "
                f"not {type(given).__name__}"
            )
    return paths, streams


def _readable(files: Iterable[Found]) -> Iterator[Found]:
    for file in files:
        if file.is_archive:
            require("fastwarc", "warc")
        yield file
