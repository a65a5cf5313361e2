"""The parts that are timed within this process."""

import random
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from comparison import tools, workloads
from comparison.table import Figures, Table
from comparison.workloads import MB

Input = TypeVar("Input")

ROUNDS = 9
# A tool that has run this long on a workload takes no part in further rounds.
BUDGET_SECONDS = 6
FRAGMENT_CALLS = 1000


def seconds(calls: Mapping[str, Callable[[Input], object]], inputs: Sequence[Input]) -> Figures:
    """For each call, the sum over the inputs of its best time.

    The calls take turns on each input, so a busy spell hits all alike. The order is shuffled each
    time, since what ran just before decides what is in the caches.
    """
    best = {name: [float("inf")] * len(inputs) for name in calls}
    spent = dict.fromkeys(calls, 0.0)
    shuffle = random.Random(0).shuffle
    for _ in range(ROUNDS):
        order = [name for name in calls if spent[name] < BUDGET_SECONDS]
        for index, item in enumerate(inputs):
            shuffle(order)
            for name in order:
                start = time.perf_counter()
                calls[name](item)
                elapsed = time.perf_counter() - start
                spent[name] += elapsed
                best[name][index] = min(best[name][index], elapsed)
    return {name: sum(times) for name, times in best.items()}


def throughput(calls: Mapping[str, tools.Convert], pages: Sequence[bytes]) -> Figures:
    size = sum(map(len, pages)) / MB
    return {name: size / elapsed for name, elapsed in seconds(calls, pages).items()}


def shares(calls: Mapping[str, Callable[[bytes], object]], pages: Sequence[bytes]) -> Figures:
    times = seconds(calls, pages)
    return {name: 100 * times["convert"] / elapsed for name, elapsed in times.items()}


def whole_pages() -> Table:
    calls = {name: tools.converter(name) for name in tools.CONVERTERS}
    columns = {name: throughput(calls, pages) for name, pages in workloads.all_pages().items()}
    return Table("HTML to Markdown, MB/s", columns)


def main_content() -> Table:
    calls = {name: tools.extractor(name) for name in tools.EXTRACTORS}
    columns = {name: throughput(calls, pages) for name, pages in workloads.real_pages().items()}
    return Table("Main content as text, MB/s", columns)


def interfaces() -> Table:
    columns = {
        name: shares(tools.interfaces(pages), pages) for name, pages in workloads.by_size().items()
    }
    return Table("Speed of each interface, % of that of `convert`", columns, ratios=False)


def formats() -> Table:
    convert = tools.converter(tools.OURS)

    def column(pages: Sequence[bytes]) -> Figures:
        calls = {"convert": convert}
        with tempfile.TemporaryDirectory() as folder:
            for ending, pack in workloads.FORMATS.items():
                paths = {page: Path(folder, f"{n}{ending}") for n, page in enumerate(pages)}
                for page, path in paths.items():
                    path.write_bytes(pack(page))
                calls[f"`{ending}`"] = lambda page, paths=paths: convert(paths[page])
            return shares(calls, pages)

    columns = {name: column(pages) for name, pages in workloads.by_size().items()}
    return Table("Speed from a file of each format, % of that from bytes", columns, ratios=False)


def fragment() -> Table:
    def repeat(convert: tools.Convert, html: bytes) -> None:
        for _ in range(FRAGMENT_CALLS):
            convert(html)

    calls = {name: partial(repeat, tools.converter(name)) for name in tools.CONVERTERS}
    times = seconds(calls, [workloads.FRAGMENT])
    each = {name: elapsed / FRAGMENT_CALLS * 1e6 for name, elapsed in times.items()}
    return Table(f"A fragment of {len(workloads.FRAGMENT)} bytes", {"µs": each})


def first_output() -> Table:
    def wait(stream: tools.Stream, chunks: list[bytes]) -> str:
        return next(filter(None, stream(chunks)))

    calls = {name: partial(wait, tools.streamer(name)) for name in tools.CONVERTERS}
    times = seconds(calls, [list(workloads.long_article(10 * MB))])
    waits = {name: elapsed * 1e3 for name, elapsed in times.items()}
    return Table("Time to the first output of a 10 MB article", {"ms": waits})
