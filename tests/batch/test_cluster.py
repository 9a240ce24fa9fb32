"""A real scheduler and two workers, all on the loopback interface."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from chartkit.batch import cluster
from chartkit.errors import ChartkitError
from tests.batch.jobs import ROOT, act, sources, wait_for

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_a_lost_worker_and_a_crashing_job_cost_no_other_job(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    environment = os.environ | {"PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    address_file, marker = tmp_path / "scheduler.json", tmp_path / "work" / "stuck"

    with ThreadPoolExecutor() as background, ExitStack() as processes:

        def dask(*arguments):
            line = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            line += ["--scheduler-file", str(address_file)]
            process = subprocess.Popen(line, env=environment, cwd=tmp_path)
            processes.enter_context(process)
            processes.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_for(lambda: address_file.exists() and address_file.read_bytes().endswith(b"}"))
        address = json.loads(address_file.read_bytes())["address"]

        names = ["stuck", "crash", "bad", *map(str, range(20))]
        monkeypatch.setattr(cluster, "WINDOW", 8)
        outcomes = cluster.run_on_cluster(act, sources(*names), address=address, timeout_s=None)
        running = background.submit(list, outcomes)
        busy = int(wait_for(lambda: marker.exists() and marker.read_bytes()))
        next(worker for worker in workers if worker.pid == busy).kill()
        ended = sorted(running.result(timeout=90))

    assert [index for index, _ in ended] == list(range(len(names)))
    assert [outcome.value for _, outcome in ended] == ["stuck", None, None, *names[3:]]
    assert "crashed" in str(ended[1][1].error)
    assert str(ended[2][1].error) == "bad: is bad"


def test_a_missing_extra_and_a_bad_address_are_named(monkeypatch):
    def start():
        return next(cluster.run_on_cluster(act, sources("a"), address="no://", timeout_s=None))

    with pytest.raises(ChartkitError, match="no dask scheduler answers at no://"):
        start()
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ChartkitError, match=r"chartkit\[cluster\]"):
        start()
