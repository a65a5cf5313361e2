"""Where tasks run: processes of our own, the caller's executor, or a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from streamdown.batch.work import Recipe, require
from streamdown.converter import Converter
from streamdown.errors import ConfigError

# More than any machine has cores, and few enough for the semaphore that counts their tasks.
_MOST_PROCESSES = 4096
# Windows can wait on 63 handles at once, and the executor needs two for itself.
_MOST_PROCESSES_ON_WINDOWS = 61


class Pool:
    """An executor that belongs to someone else, and how many tasks it can run at once."""

    def __init__(self, executor: Executor, jobs: int) -> None:
        self.executor = executor
        self.jobs = jobs

    def restart(self) -> bool:
        """Replace an executor that is broken; return whether that can be done."""
        return False

    def stop(self) -> None:
        """End the tasks that are running, if that can be done."""


class _Spawner(ProcessPoolExecutor):
    """Starts its workers with SIGINT blocked, or Ctrl-C would get a traceback from each new one."""

    if sys.platform != "win32":

        def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                return super().submit(fn, *args, **kwargs)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Processes(Pool):
    def __init__(self, jobs: int) -> None:
        # A forked worker would inherit the ledger's connection, and locks held by other threads.
        context = multiprocessing.get_context("spawn")
        self._lifeline = context.Pipe(duplex=False)
        super().__init__(_Spawner(jobs, context, _begin, self._lifeline[:1]), jobs)

    def restart(self) -> bool:
        self.stop()
        _Processes.__init__(self, self.jobs)
        return True

    def stop(self) -> None:
        self._lifeline[1].close()
        self.executor.shutdown(cancel_futures=True)
        self._lifeline[0].close()


@contextmanager
def open_pool(
    recipe: Recipe, jobs: int | None, executor: Executor | None, scheduler: str | None
) -> Iterator[Pool]:
    if executor is not None:
        yield Pool(executor, jobs or _cores())
    elif scheduler is not None:
        with _dask_client(scheduler) as client:
            # Workers may still be on their way.
            threads = max(sum(client.nthreads().values()), _cores())
            yield Pool(client.get_executor(pure=False), jobs or threads)
    else:
        _require_portable(recipe)
        Converter(**recipe.options)  # An extra that is missing here would fail every document.
        most = _MOST_PROCESSES_ON_WINDOWS if sys.platform == "win32" else _MOST_PROCESSES
        pool = _Processes(min(jobs or _cores(), most))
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


def _begin(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it lets go of `lifeline`, or is killed."""

    def watch() -> None:
        with suppress(EOFError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
