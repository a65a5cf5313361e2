"""Inputs for batch jobs, and ways to look at their outputs."""

import gzip
import io
import json
import os
import signal
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet

from streamdown.batch import convert_all


def summary_of(inputs, out, **options):
    """A job in this process, which is quicker to start and sees what a test has patched."""
    with ThreadPoolExecutor(1) as executor:
        return convert_all(inputs, out, executor=executor, **options)


def run(inputs, out, **options):
    summary = summary_of(inputs, out, **options)
    return summary.converted, summary.skipped, summary.failed


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
    return folder


def tree(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != "ledger.sqlite")
    return {path.relative_to(out).as_posix(): path.read_text("utf-8") for path in files}


def rows(out):
    found = []
    for path in shards(out):
        if path.suffix == ".parquet":
            found += pyarrow.parquet.read_table(path).to_pylist()
        else:
            with pyarrow.input_stream(path) as file:
                found += map(json.loads, file.read().decode().splitlines())
    return found


def shards(out):
    return sorted(path for path in out.glob("*-[0-9]*.*") if path.is_file())


def failures(out):
    return [json.loads(line) for line in (out / "failures.jsonl").read_bytes().splitlines()]


def record(number, body, http="", warc="", media="text/html", kind="response", before=""):
    block = f"{before}HTTP/1.1 200 OK\r\nContent-Type: {media}\r\n{http}\r\n".encode() + body
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:test:{number}>\r\n"
        f"WARC-Target-URI: https://example.org/{number}\r\n{warc}"
        f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def warc_of(pages):
    return b"".join(record(i, html.encode()) for i, html in enumerate(pages.values()))


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tar_of(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            content = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def mbox_of(pages):
    return "".join(
        f"From a@a.test Mon Jan  1 10:00:00 2031\nFrom: a@a.test\nMessage-ID: {name}\n"
        f"Date: 1 Jan 2031 10:00 +0200\nContent-Type: text/html\n\n{html}\n\n"
        for name, html in pages.items()
    ).encode()


def json_lines_of(pages):
    return "".join(
        json.dumps({"id": id, "html": html}) + "\n" for id, html in pages.items()
    ).encode()


def parquet_of(pages):
    table = pyarrow.table({"id": list(pages), "html": list(pages.values())})
    pyarrow.parquet.write_table(table, data := io.BytesIO(), row_group_size=2)
    return data.getvalue()


# For each ending, what makes such a file from a dict of name: HTML.
ARCHIVES = {
    "warc": warc_of,
    "zip": zip_of,
    "tar": tar_of,
    "mbox": mbox_of,
    "jsonl": json_lines_of,
    "parquet": parquet_of,
}


def kill_worker(url):
    """As `rewrite_url`: a link `kill:` kills its worker, and `kill:FILE` only if FILE is new."""
    if url.startswith("kill:"):
        if mark := url.removeprefix("kill:"):
            if Path(mark).exists():
                return url
            Path(mark).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return url
