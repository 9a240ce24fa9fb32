"""Clearing away the partial files of a run that was killed."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def sweeping(folders: Iterable[Path]) -> Iterator[None]:
    """Afterwards, remove the partial files in `folders` that lay untouched all the while.

    Another run's are left alone: it writes each in a moment.
    """
    started = time.time()
    yield
    for folder in set(folders):
        for partial in folder.glob(".chartkit-*.part"):
            with suppress(OSError):
                if partial.lstat().st_mtime < started:
                    partial.unlink()
