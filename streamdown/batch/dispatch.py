"""Keeping the workers busy with a bounded number of tasks, and outliving any of them.

When a worker dies, every task in flight may be lost with it. Each is then run again by itself,
leaving a trail, so that only a page which kills two more workers is given up.
"""

from collections.abc import Callable, Iterable
from concurrent import futures
from concurrent.futures import BrokenExecutor, Future

import attrs

from streamdown.batch.pools import Pool
from streamdown.batch.work import STATE_FOLDER, Outcome, Recipe, Task
from streamdown.batch.worker import NO_PAGE, abandon, perform, stops_the_job

_TASKS_FOR_EACH_WORKER = 2
# A task whose worker dies before it reaches any page is tried this often.
_TRIES = 3


class Dispatcher:
    """Runs tasks, and hands the outcomes of each to `record`."""

    def __init__(self, pool: Pool, recipe: Recipe, record: Callable[[list[Outcome]], None]) -> None:
        self._pool = pool
        self._recipe = recipe
        self._record = record
        self._flying: dict[Future[list[Outcome]], Task] = {}
        self._lost: list[Task] = []

    def run(self, tasks: Iterable[Task]) -> None:
        try:
            for task in tasks:
                self._submit(task)
                self._land(_TASKS_FOR_EACH_WORKER * self._pool.jobs - 1)
            self._land(0)
        except BaseException:
            # Nobody may go on writing once the job has let go of its folder.
            self._pool.stop()
            futures.wait([future for future in self._flying if not future.cancel()])
            raise

    def _submit(self, task: Task) -> None:
        try:
            future = self._pool.executor.submit(perform, self._recipe, task)
        except BrokenExecutor:
            if not self._pool.restart():
                raise
            future = self._pool.executor.submit(perform, self._recipe, task)
        self._flying[future] = task

    def _land(self, most: int) -> None:
        """Wait until no more than `most` tasks are in flight, and none is lost."""
        while len(self._flying) > (0 if self._lost else most):
            self._collect()
        while self._lost:
            self._run_alone(self._lost.pop())

    def _collect(self) -> BaseException | None:
        """Wait for a task to end; return what it was lost to, if it was."""
        future = futures.wait(self._flying, return_when=futures.FIRST_COMPLETED).done.pop()
        task = self._flying.pop(future)
        error = futures.CancelledError() if future.cancelled() else future.exception()
        if error is None:
            self._record(future.result())
        elif stops_the_job(error):
            raise error
        else:
            self._lost.append(task)
        return error

    def _run_alone(self, task: Task) -> None:
        trail = self._recipe.out / STATE_FOLDER / "trail"
        task = attrs.evolve(task, trail=trail)
        tries = 0
        suspects: set[int] = set()
        trail.unlink(missing_ok=True)
        self._submit(task)
        while error := self._collect():
            self._lost.pop()
            has_begun = trail.exists()
            page = int(trail.read_text() or NO_PAGE) if has_begun else NO_PAGE
            trail.unlink(missing_ok=True)
            if page != NO_PAGE and page not in suspects:
                suspects.add(page)  # Once may be chance, such as the system running out of memory.
            elif page != NO_PAGE and page not in task.fatal:
                task = attrs.evolve(task, fatal=task.fatal | {page})
            elif (tries := tries + 1) == _TRIES:
                if not has_begun:
                    raise ChildProcessError(
                        f"the workers cannot run a task ({error!r}); check that they have "
                        "streamdown and can reach the output folder, and that a script calls "
                        "convert_all only under `if __name__ == '__main__':`"
                    ) from error
                self._record(abandon(self._recipe, task, error))
                break
            self._submit(task)
        trail.unlink(missing_ok=True)
