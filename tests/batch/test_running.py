import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from chartkit.batch.report import open_report
from chartkit.errors import ChartkitError
from tests.batch.jobs import command, start_arguments, wait_for

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pty")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(command, arguments)


def report(name="r.jsonl"):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def test_results_come_in_the_order_given():
    result = run("slow", "a", "noisy", "odd", "--jobs", "2")
    assert (result.exit_code, result.stdout.split()) == (0, ["slow", "a", "noisy", "odd"])
    assert "Doubtful, worth a listen:\n  odd\n" in result.stderr
    assert result.stderr.endswith(": 4 done\n")


def test_each_bad_job_fails_alone():
    result = run("bad", "a", "crash", "b", "bug", "missing", "c", "-j1", "--report", "r.jsonl")
    assert (result.exit_code, result.stdout.split()) == (1, ["a", "b", "c"])
    errors = {line["path"]: line["error"] for line in report() if line["result"] == "failed"}
    assert errors["bad"] == "bad: is bad"
    assert errors["crash"] == "crash: its worker crashed with status 9"
    assert "KeyError('oops')" in errors["bug"]
    assert errors["missing"].startswith("missing: ")
    assert all(f"  {error}\n" in result.stderr for error in errors.values())


def test_a_job_that_hangs_fails_alone():
    result = run("hang", "a", "-j1", "--timeout", "3")
    assert (result.exit_code, result.stdout) == (1, "a\n")
    assert "hang: still not done after 3 s" in result.stderr


def test_the_only_input_runs_here_and_its_error_is_the_calls(monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert run("a").output == "a\n"
    assert isinstance(run("bug").exception, KeyError)
    assert str(run("bad", "--report", "r.jsonl").exception) == "bad: is bad"
    assert [line["result"] for line in report()] == ["failed"]


def test_a_folder_is_a_batch_even_with_one_job_and_an_error_with_none():
    Path("in").mkdir()
    assert str(run("in").exception) == "no jobs in in"
    Path("in/bad.job").touch()
    assert "Failed:" in run("in").stderr


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_workers_end_with_their_parent_and_leave_no_partial_file(stop):
    arguments = start_arguments("writing-1", "writing-2", "writing-3", "-j2")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as parent:
        wait_for(lambda: [path.read_bytes() for path in Path().iterdir()] == [b"half"] * 2)
        parent.send_signal(getattr(signal, stop))
        # The workers hold this pipe too, so it closes only when all have ended.
        _, messages = parent.communicate(timeout=30)
    assert "Traceback" not in messages
    assert ("Stopped after 0 of 3" in messages) == (stop == "SIGINT")
    assert parent.returncode == (130 if stop == "SIGINT" else -signal.SIGKILL)
    assert list(Path().iterdir()) == []


@posix_only
def test_a_terminal_gets_a_progress_bar():
    screen, terminal = os.openpty()
    subprocess.run(
        start_arguments("a", "b"), stderr=terminal, stdout=subprocess.DEVNULL, check=True
    )
    assert b"2/2" in os.read(screen, 10_000)
    os.close(screen), os.close(terminal)
    assert "2/2" not in run("a", "b").output


def test_a_resumed_report_has_one_line_a_song_and_keeps_what_was_known():
    path = Path("r.jsonl")
    with pytest.raises(KeyboardInterrupt), open_report(path) as first:
        first.add(Path("a"), {"result": "charted", "bpm": 120, "confidence": 0.2})
        first.add(Path("b"), {"result": "charted", "bpm": 60, "confidence": 0.3})
        raise KeyboardInterrupt
    path.write_bytes(path.read_bytes() + b'{"path": "c", "res')
    with pytest.raises(KeyboardInterrupt), open_report(path) as second:
        second.add(Path("c"), {"result": "failed"})
        raise KeyboardInterrupt
    assert [line["path"] for line in report()] == ["a", "b", "c"]
    with open_report(path) as third:
        third.add(Path("a"), {"result": "kept", "bpm": 120})
        third.add(Path("b"), {"result": "kept", "bpm": 120})  # corrected since
    assert report() == [
        {"path": "a", "result": "kept", "bpm": 120, "confidence": 0.2},
        {"path": "b", "result": "kept", "bpm": 120},
    ]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_report_on_a_full_disk_is_named():
    assert str(run("a", "--report", "/dev/full").exception).startswith("/dev/full: cannot write")


def test_a_report_replaces_no_other_file():
    Path("notes.txt").write_bytes(b"hours of work")
    assert isinstance(run("a", "--report", "notes.txt").exception, ChartkitError)
    assert Path("notes.txt").read_bytes() == b"hours of work"
