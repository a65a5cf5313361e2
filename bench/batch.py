"""Pages a second and peak memory of `streamdown batch`, for each kind of input and of output.

    STREAMDOWN_CORPORA=... python bench/batch.py [--pages N] [--scales 1 10] [--jobs 1 2]
        [--inputs folder tar] [-- FLAGS]

Times are of the whole command, start-up included, and the best of `--repeats`. Memory is the
high-water mark that Linux keeps for each process, read while the command runs.
"""

import argparse
import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from comparison.workloads import as_mail, samples

POLL_SECONDS = 0.05
Pages = Iterator[tuple[str, bytes]]


def copies(pages: list[Path], scale: int) -> Pages:
    for copy in range(scale):
        for page in pages:
            yield f"{copy}/{page.stem}", gzip.decompress(page.read_bytes())


def write_folder(pages: Pages, path: Path) -> None:
    for name, html in pages:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(html)


def write_warc(pages: Pages, path: Path) -> None:
    """One gzip member for each record, like Common Crawl's."""
    with path.open("wb") as file:
        file.writelines(gzip.compress(record(name, html), 6) for name, html in pages)


def write_zip(pages: Pages, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, html in pages:
            archive.writestr(name, html)


def write_tar(pages: Pages, path: Path) -> None:
    with tarfile.open(path, "w") as archive:
        for name, html in pages:
            member = tarfile.TarInfo(name)
            member.size = len(html)
            archive.addfile(member, io.BytesIO(html))


def write_json_lines(pages: Pages, path: Path) -> None:
    with path.open("w") as file:
        for name, html in pages:
            print(json.dumps({"id": name, "html": html.decode()}), file=file)


def write_mbox(pages: Pages, path: Path) -> None:
    with path.open("wb") as file:
        for _, html in pages:
            file.write(b"From a@example.org Wed Jan  1 10:00:00 2025\n" + as_mail(html) + b"\n")


def write_small_files(pages: Pages, path: Path) -> None:
    """Ten of the samples, which have a few kB each, in the place of each page."""
    small = cycle(samples())
    write_folder(((f"{name}/{n}.html", next(small)) for name, _ in pages for n in range(10)), path)


def write_parquet(pages: Pages, path: Path) -> None:
    """As one row group, which is the hardest to read in flat memory."""
    import pyarrow.parquet

    names, htmls = zip(*pages, strict=True)
    table = pyarrow.table({"id": names, "html": pyarrow.array(htmls, pyarrow.large_string())})
    # The copies must not be stored once, and a data page must not be the whole column.
    pyarrow.parquet.write_table(table, path, use_dictionary=False, write_batch_size=16)


INPUTS = {
    "folder": write_folder,
    "small": write_small_files,
    "warc.gz": write_warc,
    "zip": write_zip,
    "tar": write_tar,
    "mbox": write_mbox,
    "jsonl": write_json_lines,
    "parquet": write_parquet,
}
# Beside its default, the folder is also made into these, at the largest scale.
OUTPUTS = (
    "--site",
    "--format jsonl",
    "--compress zstd",
    "--format parquet",
    "--sections",
    "--main",
)


def record(name: str, html: bytes) -> bytes:
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + html
    head = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:page:{name}>\r\n"
        f"WARC-Target-URI: https://example.org/{name}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def measure(source: Path, out: Path, flags: list[str]) -> tuple[int, float, float, float]:
    """The pages, those in a second, and the peak MiB of the parent and of the largest worker."""
    command = [sys.executable, "-m", "streamdown", "batch", source, "-o", out, *flags]
    peaks: dict[int, float] = {}
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=out.parent) as job:
        while True:
            note_peaks(job.pid, peaks)
            with suppress(subprocess.TimeoutExpired):
                summary = job.communicate(timeout=POLL_SECONDS)[1]
                break
    seconds = time.perf_counter() - start
    if job.returncode not in (0, 3):
        sys.exit(summary)
    shutil.rmtree(out)
    converted = int(summary.splitlines()[-1].split()[0].replace(",", ""))
    return converted, converted / seconds, peaks.pop(job.pid), max(peaks.values())


def note_peaks(parent: int, peaks: dict[int, float]) -> None:
    with suppress(OSError):  # A process may end at any moment.
        children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
        for process in (parent, *map(int, children)):
            if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text()):
                peaks[process] = int(found[1]) / 1024


def print_rows(label: str, source: Path, flags: list[str], arguments: argparse.Namespace) -> None:
    """One for each number of workers."""
    first = None
    for jobs in arguments.jobs:
        words = ["--jobs", str(jobs), *flags, *arguments.flags]
        runs = [measure(source, source.with_name("out"), words) for _ in range(arguments.repeats)]
        pages, speed, parent, worker = map(max, zip(*runs, strict=True))
        first = first or speed
        print(
            f"| {label} | {pages:,} | {jobs} | {speed:,.0f} | {speed / first:.2f} "
            f"| {parent:.0f} | {worker:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100, help="how many of the corpus to use")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("flags", nargs="*", help="more flags for the command, such as --main")
    arguments = parser.parse_args()
    corpus = Path(os.environ["STREAMDOWN_CORPORA"], "wcxb", "html")
    pages = sorted(corpus.glob("*.html.gz"))[: arguments.pages]
    print("| Job | Pages | Workers | Pages/s | Speed-up | Parent, MiB | Worker, MiB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for kind in arguments.inputs:
        for scale in arguments.scales:
            with tempfile.TemporaryDirectory() as place:
                source = Path(place, f"pages.{kind}")
                INPUTS[kind](copies(pages, scale), source)
                print_rows(kind, source, [], arguments)
                if kind == "folder" and scale == max(arguments.scales) and not arguments.flags:
                    for output in OUTPUTS:
                        print_rows(f"folder, `{output}`", source, output.split(), arguments)


if __name__ == "__main__":
    main()
