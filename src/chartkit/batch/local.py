"""Running jobs on this machine's cores."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from chartkit.batch.outcome import Job, Outcome
from chartkit.batch.worker import Worker


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_locally(
    work: Callable[[Any], Any], jobs: Sequence[Job], *, processes: int, timeout_s: float | None
) -> Generator[tuple[int, Outcome]]:
    """Each job's index and outcome, as it ends. Closing the generator stops the workers."""
    workers = [Worker() for _ in range(min(processes, len(jobs)))]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)
    folder = Path.cwd()

    def run(index: int) -> tuple[int, Outcome]:
        worker = idle.get()
        try:
            return index, worker.run(work, jobs[index], folder, timeout_s)
        finally:
            idle.put(worker)

    waiting = iter(range(len(jobs)))
    running: set[Future[tuple[int, Outcome]]] = set()
    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            while True:
                more = islice(waiting, 2 * len(workers) - len(running))
                running.update(threads.submit(run, index) for index in more)
                if not running:
                    return
                # The timeout lets Ctrl-C through on Windows.
                done, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            with ThreadPoolExecutor(len(workers)) as closers:
                closers.map(Worker.close, workers)
