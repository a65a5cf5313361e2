"""Batch jobs whose workers, parent or disk give out. These start real processes."""

import errno
import io
import os
import resource
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from batches import ARCHIVES, failures, kill_worker, record, rows, run, tree, write
from server import PATIENCE

from streamdown import ConfigError
from streamdown.batch import convert_all, dispatch, out_folder
from streamdown.batch.work import Recipe


def command(inputs, out, *flags):
    return [sys.executable, "-m", "streamdown", "batch", inputs, "-o", out, "-j", "2", *flags]


def archives(folder, count):
    members = {f"{i:03}.html": f"<p>member {i}" for i in range(count)}
    return write(folder, {f"{kind}.{kind}": make(members) for kind, make in ARCHIVES.items()})


def pages(folder, count):
    return write(folder, {f"{i:03}.html": f"<p>page {i}" * 20 for i in range(count)})


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_only_the_page_that_kills_its_worker_fails(tmp_path):
    folder = pages(tmp_path / "in", 20)
    once = f"<a href='kill:{tmp_path}/mark'>once</a>"
    write(folder, {"005.html": "<a href=kill:>always</a>"})
    (folder / "crawl.warc").write_bytes(record(1, b"a") + record(2, once.encode()))
    out = tmp_path / "out"
    summary = convert_all(folder, out, format="jsonl", jobs=2, rewrite_url=kill_worker)
    assert (summary.converted, summary.failed) == (21, 1)
    assert [(line["id"], line["class"]) for line in failures(out)] == [("005.html", "WorkerLost")]
    assert len({row["id"] for row in rows(out)}) == len(rows(out)) == 21
    assert all(name.endswith(".jsonl") for name in tree(out))


@pytest.mark.parametrize(
    ("format", "how"), [("md", signal.SIGKILL), ("jsonl", signal.SIGKILL), ("md", signal.SIGINT)]
)
def test_a_stopped_job_is_finished_by_the_same_command(tmp_path, format, how):
    folder, out = archives(pages(tmp_path / "in", 100), 10), tmp_path / "out"
    # While its standard input is open, the job cannot end before the signal comes.
    arguments, archive = command(folder, out, "--format", format, "-"), record(1, b"piped")
    with subprocess.Popen(
        arguments,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background has SIGINT ignored, which a child would inherit.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        wait_until(lambda: any(out.glob(f"*.{format}")))
        job.send_signal(how)
        # The pipe ends only when the workers, which share it, have ended too.
        job.communicate(timeout=PATIENCE)
    assert job.returncode == (130 if how == signal.SIGINT else -how)
    subprocess.run(arguments, input=archive, check=True)
    run([folder, io.BytesIO(archive)], tmp_path / "whole", format=format)
    assert tree(out) == tree(tmp_path / "whole")


@pytest.mark.parametrize("jobs", ["1", "4096"], ids=["forked", "spawned"])
def test_ctrl_c_is_quiet_while_a_worker_starts(tmp_path, jobs):
    # A spawned worker imports the main script before anything of ours has run in it.
    (script := tmp_path / "script.py").write_text(
        "import os, signal, sys\n"
        "from streamdown.cli import main\n"
        "def press():\n"
        "    os.kill(os.getppid(), signal.SIGINT)\n"
        "    os.kill(os.getpid(), signal.SIGINT)\n"
        "if __name__ == '__main__':\n"
        "    signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "    os.register_at_fork(after_in_child=press)\n"
        "    sys.exit(main())\n"
        "press()\n"
    )
    arguments = ["batch", pages(tmp_path / "in", 1), "-o", tmp_path / "out", "-j", jobs]
    job = subprocess.run([sys.executable, script, *arguments], capture_output=True)
    assert (job.returncode, job.stderr) == (130, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="nothing is forked elsewhere")
@pytest.mark.parametrize(("fork", "has_thread"), [(True, False), (True, True), (False, False)])
def test_workers_are_forked_only_if_asked_and_safe(tmp_path, fork, has_thread):
    write(tmp_path, {"a.html": "<a href=x>a</a>"})
    (script := tmp_path / "script.py").write_text(
        "import threading\n"
        "from streamdown.batch import convert_all\n"
        "def tell(url):\n"
        "    return '/forked' if __name__ == '__main__' else '/spawned'\n"
        "if __name__ == '__main__':\n"
        f"    if {has_thread}:\n"
        "        threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        f"    convert_all('a.html', 'out', jobs=1, fork={fork}, rewrite_url=tell)\n"
    )
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    how = "forked" if fork and not has_thread else "spawned"
    assert tree(tmp_path / "out") == {"a.md": f"[a](/{how})\n"}


def test_a_forked_worker_that_dies_is_replaced(tmp_path):
    write(pages(tmp_path / "in", 9), {"005.html": "<a href=kill:>always</a>"})
    (script := tmp_path / "script.py").write_text(
        "import os\n"
        "from streamdown.batch import convert_all\n"
        "def die(url):\n"
        "    os._exit(1)\n"
        "if __name__ == '__main__':\n"
        "    convert_all('in', 'out', jobs=1, fork=True, rewrite_url=die)\n"
    )
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    assert [line["id"] for line in failures(tmp_path / "out")] == ["005.html"]
    assert len(list(tmp_path.glob("out/*.md"))) == 8


@pytest.mark.parametrize("room", [1000, 300_000], ids=["for the ledger", "for a shard"])
def test_a_job_without_room_stops_and_can_be_finished(tmp_path, room):
    folder, out = (
        write(archives(pages(tmp_path / "in", 20), 2), {"big.html": "x" * 400_000}),
        tmp_path / "out",
    )
    arguments = command(folder, out, "--format", "jsonl")
    stopped = subprocess.run(
        arguments,
        capture_output=True,
        # Python would leave bytecode that is cut short, for another test to import.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (stopped.returncode, stopped.stderr.count(b"\n")) == (1, 1)
    assert "big.html" not in [row["id"] for row in rows(out)]
    run(folder, out, format="jsonl")
    run(folder, tmp_path / "whole", format="jsonl")
    assert tree(out) == tree(tmp_path / "whole")


@pytest.mark.parametrize("format", ["md", "jsonl"])
@pytest.mark.parametrize("has_moved", [False, True])
@pytest.mark.parametrize("kind", ARCHIVES)
def test_a_job_that_stops_as_it_moves_a_file_can_be_finished(
    tmp_path, monkeypatch, kind, has_moved, format
):
    def stop(source, target):
        if has_moved:
            source.replace(target)
        raise OSError(errno.ENOSPC, "No space left on device")

    source, out = tmp_path / f"a.{kind}", tmp_path / "out"
    for text in ("first", "second"):
        source.write_bytes(ARCHIVES[kind]({"a.html": text, "b.html": text}))
        with monkeypatch.context() as patch:
            patch.setattr(out_folder, "move_over", stop)
            with pytest.raises(OSError, match="No space"):
                run(source, out, format=format)
    assert run(source, out, format=format) == (2, 0, 0)
    run(source, tmp_path / "whole", format=format)
    assert tree(out) == tree(tmp_path / "whole")


@pytest.mark.parametrize("address", ["nonsense://127.0.0.1:1", "127.0.0.1"])
def test_a_malformed_scheduler_address_is_refused(tmp_path, address):
    with pytest.raises(ConfigError, match="tcp://HOST:PORT"):
        convert_all(pages(tmp_path / "in", 1), tmp_path / "out", scheduler=address)


def test_a_scheduler_that_does_not_answer_is_explained(tmp_path):
    from distributed import dask

    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "50ms"}):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(OSError, match="check the address"):
            convert_all(pages(tmp_path / "in", 1), tmp_path / "out", scheduler=address)


def test_windows_is_not_asked_for_more_workers_than_it_can_wait_on(monkeypatch):
    monkeypatch.setattr(dispatch, "_cores", lambda: 128)
    monkeypatch.setattr(dispatch, "sys", SimpleNamespace(platform="win32"))
    with dispatch.open_pool(Recipe(out=Path(), options={}), None, None, None, False) as pool:
        assert pool.jobs == 61


def test_any_number_of_jobs_will_do(tmp_path):
    assert convert_all(pages(tmp_path / "in", 1), tmp_path / "out", jobs=10**11).converted == 1


def test_a_closed_standard_input_is_explained(tmp_path):
    job = subprocess.run(
        command("-", tmp_path), capture_output=True, preexec_fn=lambda: os.close(0)
    )
    assert (job.returncode, job.stderr.count(b"\n")) == (1, 1)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_output(tmp_path):
    from distributed import LocalCluster

    mark = tmp_path / "mark"
    folder = write(pages(tmp_path / "in", 30), {"015.html": f"<a href='kill:{mark}'>once</a>"})
    archives(folder, 2)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        summary = convert_all(folder, tmp_path / "out", scheduler=address, rewrite_url=kill_worker)
        cluster.wait_for_workers(2)  # Closing may time out while the lost one is being replaced.
    assert mark.exists()
    assert (summary.converted, summary.failed) == (30 + 2 * len(ARCHIVES), 0)
    run(folder, tmp_path / "local")
    assert tree(tmp_path / "out") == tree(tmp_path / "local")
