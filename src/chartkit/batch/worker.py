"""A child process that runs jobs one at a time, and is replaced when it crashes or hangs."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from chartkit.batch.outcome import Job, Outcome
from chartkit.batch.serve import GRACE_S
from chartkit.errors import ChartkitError

TIME_LIMIT_S = 120
TIME_LIMIT_S_PER_MB = 10
_TICK_S = 0.25
# Each worker has one core.
_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Worker:
    """The process starts with the first job. Only `close` may be called from another thread."""

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._closed = False
        self._lock = threading.Lock()

    def run(
        self, work: Callable[[Any], Any], job: Job, folder: Path, timeout_s: float | None
    ) -> Outcome:
        """`work(job)`, with `folder` as the working directory."""
        with self._lock:
            if self._closed:
                return Outcome(error=ChartkitError("the batch was stopped", job.path))
            if self._child is None or self._child.process.poll() is not None:
                self._child = _Child()
            child = self._child
        limit_s = timeout_s or _default_limit_s(folder / job.path)
        started = time.perf_counter()
        answer = child.ask(pickle.dumps((folder, work, job)), limit_s)
        if answer:
            return cast(Outcome, pickle.loads(answer))
        seconds = time.perf_counter() - started
        status = child.stop()
        if answer is None:
            cause = f"still not done after {limit_s:.0f} s; --timeout allows longer"
        elif status < 0:
            cause = f"its worker was killed by signal {-status}"
        else:
            cause = f"its worker crashed with status {status}"
        return Outcome(error=ChartkitError(cause, job.path), seconds=seconds)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._child:
            self._child.stop()


def _default_limit_s(path: Path) -> float:
    with suppress(OSError):
        return TIME_LIMIT_S + TIME_LIMIT_S_PER_MB * path.stat().st_size / 1e6
    return TIME_LIMIT_S


class _Child:
    # Not multiprocessing: its children outlive a killed parent, and dask's workers may have none.
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "chartkit.batch.serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # out of reach of Ctrl-C, even while it starts
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        pipe = cast(IO[bytes], self.process.stdout)
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(pipe))
        self._answers.put(b"")

    def ask(self, request: bytes, limit_s: float) -> bytes | None:
        """The answer; empty if the process ended, None if the time ran out."""
        with suppress(OSError, ValueError):  # it has ended, and the listener will say so
            pickle.dump(request, self._requests)
            self._requests.flush()
        # Counted in ticks, so that time spent suspended (Ctrl-Z, a closed lid) does not count.
        for _ in range(max(1, round(limit_s / _TICK_S))):
            with suppress(Empty):
                return self._answers.get(timeout=_TICK_S)
        return None

    def stop(self) -> int:
        with suppress(OSError):
            self._requests.close()
        try:
            return self.process.wait(2 * GRACE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()
