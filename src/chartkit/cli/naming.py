"""Putting a file's name on errors raised by code that knows only its content."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chartkit.errors import ChartkitError


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ChartkitError as error:
        raise ChartkitError(error.cause, error.path or path, error.line) from error
