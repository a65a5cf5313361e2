"""What a worker does with a task. Doing one again gives the same files, so any may be repeated."""

import errno
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path, PurePath

from streamdown.batch import out_folder
from streamdown.batch.outputs import Write, open_output
from streamdown.batch.work import STATE_FOLDER, Outcome, Page, Recipe, Task, printable
from streamdown.errors import ConfigError, SpoolError, StreamdownError

NO_PAGE = -1
_WORKER_LOST = "WorkerLost"
# These tell of the worker's machine, not of the document: a missing extra, a full TMPDIR.
_PASSING = (ConfigError, SpoolError)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def stops_the_job(error: BaseException) -> bool:
    """Whether every other document would meet this error too."""
    return isinstance(error, OSError) and error.errno in _NO_ROOM


def perform(recipe: Recipe, task: Task) -> list[Outcome]:
    # Without shared storage, a worker would fill a folder of its own that nobody looks in.
    (recipe.out / STATE_FOLDER).stat()
    _leave_trail(task, NO_PAGE)
    numbers = count()
    outcomes = [Outcome(unit) for unit in task.units]
    for output, sharing in groupby(outcomes, lambda outcome: outcome.unit.output):
        group = list(sharing)
        with open_output(recipe, output) as write:
            for outcome in group:
                for page in _pages(outcome):
                    _convert(page, next(numbers), write, task, outcome)
        if group[0].unit.owns_output and not any(outcome.converted for outcome in group):
            out_folder.remove(recipe.out, output)
    return outcomes


def abandon(recipe: Recipe, task: Task, error: BaseException) -> list[Outcome]:
    """The outcomes of a task that no worker can finish."""
    outcomes = []
    for unit in task.units:
        if unit.owns_output:
            out_folder.remove(recipe.out, unit.output)
        outcomes.append(outcome := Outcome(unit, is_final=False, began=unit.began))
        outcome.fail(_WORKER_LOST, f"no worker could finish {printable(unit.output)}: {error!r}")
    return outcomes


def _pages(outcome: Outcome) -> Iterator[Page]:
    unit = outcome.unit
    if not unit.is_archive:
        yield Page(id=printable(PurePath(unit.name).as_posix()), content=Path(unit.path))
        return
    from streamdown.batch.warc.pages import pages_of

    try:
        yield from pages_of(outcome)
    except OSError as error:
        _fail(outcome, error, None)


def _convert(page: Page, number: int, write: Write, task: Task, outcome: Outcome) -> None:
    if number in task.fatal:
        outcome.is_final = False
        message = "its worker died while converting it, perhaps for want of memory"
        outcome.fail(_WORKER_LOST, message + "; run again, or with a lower max_memory", page)
        return
    _leave_trail(task, number)
    try:
        write(page, outcome.unit)
        outcome.converted += 1
    except Exception as error:
        _fail(outcome, error, page)
    _leave_trail(task, NO_PAGE)


def _fail(outcome: Outcome, error: Exception, page: Page | None) -> None:
    if stops_the_job(error):
        raise error
    outcome.is_final &= isinstance(error, StreamdownError) and not isinstance(error, _PASSING)
    outcome.fail(type(error).__name__, str(error), page)


def _leave_trail(task: Task, number: int) -> None:
    if task.trail is not None:
        task.trail.write_text(str(number))
