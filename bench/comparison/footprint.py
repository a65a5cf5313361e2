"""The parts that need a fresh process for each figure: start-up time and memory."""

import subprocess
import sys
from pathlib import Path

from comparison import tools, workloads
from comparison.table import Table
from comparison.workloads import MB

STARTS = 15
SCALES = {"10 MB": 10 * MB, "100 MB": 100 * MB, "1 GB": 1000 * MB}
# Spelled out, because importing `tools` would load part of the standard library ahead of the clock.
FIRST_USE = {
    "streamdown": "import streamdown; streamdown.convert(html)",
    "mdream": "import fast_h2m; p = fast_h2m.MarkdownStreamProcessor(); "
    "p.process_chunk(html); p.finish()",
    "domq": "import domq; domq.parse(html).to_markdown()",
    "turbohtml": "import turbohtml; turbohtml.parse(html, positions=False).to_markdown()",
    "html-to-markdown": "import html_to_markdown; html_to_markdown.convert(html)",
    "markdownify": "import markdownify; markdownify.markdownify(html)",
}


def python(*arguments: str) -> list[float]:
    """The numbers that a new interpreter prints. In bench/, the source shadows nothing."""
    output = subprocess.check_output([sys.executable, *arguments], cwd=Path(__file__).parents[1])
    return [float(word) for word in output.split()]


def startup() -> Table:
    best = dict.fromkeys(FIRST_USE, float("inf"))
    for _ in range(STARTS):
        for name, code in FIRST_USE.items():
            script = (
                f"import time; html = {workloads.FRAGMENT.decode()!r}; "
                f"start = time.perf_counter(); {code}; print(time.perf_counter() - start)"
            )
            best[name] = min(best[name], python("-c", script)[0] * 1e3)
    return Table("Import and a first conversion", {"ms": best})


def probe(name: str, size: int) -> list[float]:
    return python("-m", "comparison.probe", name, str(size))


def peak_memory() -> Table:
    columns: dict[str, dict[str, float]] = {"Process": {}, "Growth": {}}
    for name in tools.CONVERTERS:
        _, columns["Process"][name], columns["Growth"][name] = probe(name, 10 * MB)
    return Table("Peak memory on a 10 MB article, MiB", columns, ratios=False)


def scale() -> Table:
    columns = {}
    for label, size in SCALES.items():
        results = {name: probe(name, size) for name in tools.STREAMING}
        columns[f"{label}, s"] = {name: seconds for name, (seconds, _, _) in results.items()}
        columns[f"{label}, MiB"] = {name: peak for name, (_, peak, _) in results.items()}
    return Table("Time, and the process's peak memory, as an article grows", columns)
