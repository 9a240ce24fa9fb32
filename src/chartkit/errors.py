"""The one error that chartkit raises for bad input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ChartkitError(Exception):
    """A cause that a user can act on, with the file and the line where they are known."""

    def __init__(self, cause: str, path: Path | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return f"{place}: {self.cause}" if place else self.cause


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name on errors raised by code that knows only its content."""
    try:
        yield
    except ChartkitError as error:
        if error.path:
            raise
        raise ChartkitError(error.cause, path, error.line) from error


def printable(text: object) -> str:
    """Names and tags as text: a control character in one must not reach the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))
