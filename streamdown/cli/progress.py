"""The progress bar of a long job."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STDERR = 2


@contextmanager
def progress_bar(delay: float = 0) -> Iterator[Callable[[int, int | None], None] | None]:
    """Yield a function that shows the bytes done and their total, or `None` off a terminal.

    The bar appears after `delay` seconds, and is wiped at the end.
    """
    if not os.isatty(_STDERR):
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc="Converting", unit="B", unit_scale=True, leave=False, delay=delay) as bar:

        def show(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
