"""Running tasks, in processes of our own, the caller's executor or a Dask cluster.

When a worker dies, every task in flight may be lost with it. Each is then run again by itself,
leaving a trail, so that only a page which kills two more workers is given up.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import attrs

from streamdown.batch.ledger import GONE, WAITING, Ledger, unit_of
from streamdown.batch.work import Receipt, Recipe, Step, Task, Unit, require, stops_the_job
from streamdown.batch.worker import NO_PAGE, abandon, perform
from streamdown.converter import Converter
from streamdown.errors import ConfigError
from streamdown.limits import MIB

# More than any machine has cores, and few enough for the semaphore that counts their tasks.
_MOST_PROCESSES = 4096
# Windows can wait on 63 handles at once, and the executor needs two for itself.
_MOST_PROCESSES_ON_WINDOWS = 61
_TASKS_FOR_EACH_WORKER = 2
# A task whose worker dies before it reaches any page is tried this often.
_TRIES = 3
_WAITING = f"FROM units WHERE named_in = :run AND state IN ('{WAITING}', '{GONE}')"
# Enough that handing a task over costs little beside doing it.
_MOST_UNITS = 64
_MOST_BYTES = 16 * MIB
# Enough that the workers end at about the same time.
_FEWEST_TASKS_FOR_A_WORKER = 8
_OUTPUTS_AT_ONCE = 256
_STEPS = {WAITING: Step.CONVERT, GONE: Step.DROP}


class Pool:
    """What runs tasks, and how many it can run at once."""

    jobs: int

    def submit(self, recipe: Recipe, task: Task) -> Future[Receipt]:
        raise NotImplementedError

    def stop(self) -> None:
        """End the tasks that are running, if that can be done."""


class _Borrowed(Pool):
    """An executor that belongs to someone else."""

    def __init__(self, executor: Executor, jobs: int) -> None:
        self._executor = executor
        self.jobs = jobs

    def submit(self, recipe: Recipe, task: Task) -> Future[Receipt]:
        return self._executor.submit(perform, recipe, task)


class _Processes(Pool):
    """Workers of our own. They start with the first task, and again once one has died."""

    def __init__(self, jobs: int, may_fork: bool) -> None:
        most = _MOST_PROCESSES_ON_WINDOWS if sys.platform == "win32" else _MOST_PROCESSES
        self.jobs = min(jobs, most)
        # Forked workers all start at once, however few tasks there are.
        self._may_fork = may_fork and jobs <= _cores()
        self._executor: Executor | None = None

    def submit(self, recipe: Recipe, task: Task) -> Future[Receipt]:
        if self._executor is not None:
            with suppress(BrokenExecutor), _deferring_interrupt():
                return self._executor.submit(perform, recipe, task)
            self.stop()
        self._executor = self._start()
        with _deferring_interrupt():
            return self._executor.submit(perform, recipe, task)

    def stop(self) -> None:
        if self._executor is not None:
            self._lifeline[1].close()
            self._executor.shutdown(cancel_futures=True)
            self._lifeline[0].close()
            self._executor = None

    def _start(self) -> Executor:
        # A forked worker also has the ledger's connection, which it neither uses nor closes.
        is_forked = self._may_fork and _is_only_thread()
        context = multiprocessing.get_context("fork" if is_forked else "spawn")
        self._lifeline = context.Pipe(duplex=False)
        inherited = self._lifeline[1] if is_forked else None
        return ProcessPoolExecutor(self.jobs, context, _begin, (self._lifeline[0], inherited))


@contextmanager
def open_pool(
    recipe: Recipe, jobs: int | None, executor: Executor | None, scheduler: str | None, fork: bool
) -> Iterator[Pool]:
    if executor is not None:
        yield _Borrowed(executor, jobs or _cores())
    elif scheduler is not None:
        with _dask_client(scheduler) as client:
            # Workers may still be on their way.
            threads = max(sum(client.nthreads().values()), _cores())
            yield _Borrowed(client.get_executor(pure=False), jobs or threads)
    else:
        _require_portable(recipe)
        Converter(**recipe.options)  # An extra that is missing here would fail every document.
        pool = _Processes(jobs or _cores(), fork)
        try:
            yield pool
        finally:
            pool.stop()


def _dask_client(address: str) -> Any:
    distributed = require("distributed", "dask")
    try:
        # The client would meet a malformed address only after waiting for a minute.
        distributed.comm.get_address_host(address)
    except ValueError as error:
        raise ConfigError(
            f"{address!r} is not a scheduler's address ({error}); write it as tcp://HOST:PORT"
        ) from error
    try:
        return distributed.Client(address, set_as_default=False)
    except OSError as error:
        raise ConnectionError(
            f"no Dask scheduler answers at {address} ({error}); check the address, and that "
            "`dask scheduler` is running there"
        ) from error


def _require_portable(recipe: Recipe) -> None:
    try:
        pickle.dumps(recipe)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ConfigError(
            f"the options cannot be sent to a worker ({error}); "
            "define their functions at the top level of a module"
        ) from error


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_only_thread() -> bool:
    """Whether no other can hold a lock at a fork. Only Linux tells of those that libraries run."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    return False


@contextmanager
def _deferring_interrupt() -> Iterator[None]:
    """Workers start with SIGINT blocked, or Ctrl-C would get a traceback from each new one."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin(lifeline: Connection, parents_end: Connection | None) -> None:
    """Leave Ctrl-C to the parent, and end when it lets go of `lifeline`, or is killed."""

    def watch() -> None:
        with suppress(EOFError):
            lifeline.recv_bytes()
        os._exit(0)

    if parents_end is not None:
        parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.freeze()  # The modules stay, so they need not be searched for garbage.


def waiting_bytes(ledger: Ledger) -> int:
    return ledger.count(f"SELECT sum(stop - start) {_WAITING}")


def waiting_tasks(ledger: Ledger, jobs: int) -> Iterator[Task]:
    shares = jobs * _FEWEST_TASKS_FOR_A_WORKER
    most_units = min(ledger.count(f"SELECT count(*) {_WAITING}") // shares, _MOST_UNITS)
    most_bytes = min(waiting_bytes(ledger) // shares, _MOST_BYTES)
    units: list[Unit] = []
    size = 0
    for sharing in _waiting_outputs(ledger):
        units += sharing
        size += sum(unit.end - unit.start for unit in sharing)
        if len(units) >= most_units or size >= most_bytes or units[-1].kind.is_archive:
            yield Task(tuple(units))
            units, size = [], 0
    if units:
        yield Task(tuple(units))


def _waiting_outputs(ledger: Ledger) -> Iterator[list[Unit]]:
    """All the units of each. A query left open would make the ledger's log grow."""
    select = f"""SELECT DISTINCT claim, output {_WAITING} AND (claim, output) > (:claim, :output)
        ORDER BY claim, output LIMIT {_OUTPUTS_AT_ONCE}"""
    sharing = "SELECT * FROM units WHERE claim = :claim AND output = :output ORDER BY key"
    claim, output = "", b""
    while outputs := ledger.query(select, claim=claim, output=output).fetchall():
        for claim, output in outputs:
            rows = ledger.query(sharing, claim=claim, output=output)
            yield [unit_of(row, _step(row, ledger.run)) for row in rows]


def _step(row: sqlite3.Row, run: int) -> Step:
    return _STEPS.get(row["state"], Step.KEEP) if row["named_in"] == run else Step.KEEP


class Dispatcher:
    """Runs tasks, and hands the receipt of each to `record`."""

    def __init__(self, pool: Pool, recipe: Recipe, record: Callable[[Receipt], None]) -> None:
        self._pool = pool
        self._recipe = recipe
        self._record = record
        self._flying: dict[Future[Receipt], Task] = {}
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
        self._flying[self._pool.submit(self._recipe, task)] = task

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
        trail = self._recipe.scratch / "trail"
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
