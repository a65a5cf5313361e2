"""Streams one long article through one tool, in a process of its own, and drops the output.

Prints the seconds, the process's peak MiB, and how far that lies above its size after a warm-up.
"""

import re
import sys
import time
from collections import deque
from pathlib import Path

from comparison import tools, workloads


def mebibytes(field: str) -> float:
    # Unlike `ru_maxrss`, these figures do not start from the parent's.
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) / 1024


def main(name: str, size: str) -> None:
    stream = tools.streamer(name)
    deque(stream([workloads.FRAGMENT]), maxlen=0)
    before = mebibytes("VmRSS")
    start = time.perf_counter()
    deque(stream(workloads.long_article(int(size))), maxlen=0)
    seconds = time.perf_counter() - start
    peak = mebibytes("VmHWM")
    print(seconds, peak, peak - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
