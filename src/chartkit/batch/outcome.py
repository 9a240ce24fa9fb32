"""What becomes of one job."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from chartkit.errors import ChartkitError


class Job(Protocol):
    """Anything picklable that names the file it is about."""

    @property
    def path(self) -> Path: ...


class Outcome(NamedTuple):
    value: Any = None
    error: ChartkitError | None = None
    seconds: float = 0.0


def attempt(work: Callable[[Any], Any], job: Job, *, reraise_faults: bool = False) -> Outcome:
    """Run one job: whatever it raises is its own failure."""
    started = time.perf_counter()
    value = failure = None
    try:
        value = work(job)
    except ChartkitError as error:
        failure = ChartkitError(error.cause, error.path or job.path, error.line)
    except OSError as error:
        failure = ChartkitError(error.strerror or str(error), error.filename or job.path)
    except MemoryError:
        failure = ChartkitError("out of memory; try fewer --jobs", job.path)
    except Exception as error:
        if reraise_faults:
            raise
        cause = f"a fault in chartkit ({error!r}); run this file alone for the traceback"
        failure = ChartkitError(cause, job.path)
    return Outcome(value, failure, time.perf_counter() - started)
