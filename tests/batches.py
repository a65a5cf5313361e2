"""Inputs for batch jobs, and ways to look at their outputs."""

import gzip
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from streamdown.batch import convert_all


def run(inputs, out, **options):
    """A job in this process, which is quicker to start and sees what a test has patched."""
    with ThreadPoolExecutor(1) as executor:
        summary = convert_all(inputs, out, executor=executor, **options)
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
    shards = sorted(path for path in out.glob("*.jsonl") if path.name != "failures.jsonl")
    return [json.loads(line) for path in shards for line in path.read_text("utf-8").splitlines()]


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


def kill_worker(url):
    """As `rewrite_url`: a link `kill:` kills its worker, and `kill:FILE` only if FILE is new."""
    if url.startswith("kill:"):
        if mark := url.removeprefix("kill:"):
            if Path(mark).exists():
                return url
            Path(mark).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return url
