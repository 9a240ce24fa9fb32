"""Running jobs on a dask.distributed cluster that shares this machine's files."""

import logging
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from pathlib import Path
from typing import Any

from chartkit.batch.outcome import Job, Outcome
from chartkit.batch.worker import Worker
from chartkit.errors import ChartkitError

CONNECT_TIMEOUT_S = 10
# Jobs handed to the scheduler at a time: enough for a large cluster, and memory stays flat.
WINDOW = 2000

_this_thread = threading.local()


def run_on_cluster(
    work: Callable[[Any], Any], jobs: Sequence[Job], *, address: str, timeout_s: float | None
) -> Generator[tuple[int, Outcome]]:
    """Each job's index and outcome, as it ends. dask reruns the jobs of a worker that is lost."""
    try:
        import distributed
    except ImportError:
        raise ChartkitError("--scheduler needs dask: pip install 'chartkit[cluster]'") from None
    dask: Any = distributed  # most of it has no types
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # or it logs tracebacks
    try:
        client = dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChartkitError(f"no dask scheduler answers at {address}: {error}") from None

    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker to join %s", address)
        waiting = iter(range(len(jobs)))
        indices = {}
        running = dask.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for index in islice(waiting, count):
                # One object, or dask would search the job's tuples for tasks and rebuild them.
                call = _Call(work, jobs[index], Path.cwd(), timeout_s)
                future = client.submit(call, pure=False)
                indices[future.key] = index
                running.add(future)

        submit(WINDOW)
        for future in running:
            index = indices.pop(future.key)
            try:
                outcome = future.result()
            except (CancelledError, OSError):
                raise ChartkitError(f"lost the dask scheduler at {address}") from None
            except Exception as error:  # such as a worker that has no chartkit
                cause = f"the cluster could not run it: {error}"
                outcome = Outcome(error=ChartkitError(cause, jobs[index].path))
            future.release()
            yield index, outcome
            submit(1)


class _Call:
    """Runs a job in a child of the dask worker, so that a crash or a hang costs no other job."""

    def __init__(
        self, work: Callable[[Any], Any], job: Job, folder: Path, timeout_s: float | None
    ) -> None:
        self.arguments = work, job, folder, timeout_s

    def __call__(self) -> Outcome:
        _, job, folder, _ = self.arguments
        if not folder.is_dir():
            return Outcome(error=ChartkitError(f"the dask worker cannot see {folder}", job.path))
        if not hasattr(_this_thread, "worker"):
            _this_thread.worker = Worker()
        worker: Worker = _this_thread.worker
        return worker.run(*self.arguments)
