"""Measure streamdown beside other converters, and print the results as Markdown tables.

Needs Linux, and a compiled streamdown with the extra `bench`. Pages come from the folder in
$STREAMDOWN_CORPORA, or else from samples/. Run it on an idle machine: it takes a few minutes.
"""

import argparse
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from comparison import footprint, speed
from comparison.chart import bar_chart
from comparison.tools import DISTRIBUTIONS

from streamdown.parse import tokenizer

PARTS = {
    "speed": speed.whole_pages,
    "interfaces": speed.interfaces,
    "formats": speed.formats,
    "fragment": speed.fragment,
    "article": speed.main_content,
    "latency": speed.first_output,
    "startup": footprint.startup,
    "memory": footprint.peak_memory,
    "scale": footprint.scale,
}


def setting() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {version(name)}" for name in DISTRIBUTIONS)
    return (
        f"{model[1] if model else platform.machine()}, one of {os.cpu_count()} cores, "
        f"Python {platform.python_version()}; {versions}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the part `speed` here")
    arguments = parser.parse_args()
    parts = arguments.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)!r}; choose from {', '.join(PARTS)}")
    if arguments.chart and "speed" not in parts:
        parser.error("--chart needs the part `speed`")
    if tokenizer.__file__.endswith(".py"):
        parser.error("this streamdown is not compiled; with a C compiler: pip install '.[bench]'")

    print(setting())
    for part in parts:
        table = PARTS[part]()
        print(f"\n{table.markdown()}", flush=True)
        if arguments.chart and part == "speed":
            arguments.chart.write_text(bar_chart(table), encoding="utf-8")


if __name__ == "__main__":
    main()
