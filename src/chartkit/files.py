"""Writing files whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from chartkit.errors import ChartkitError


@contextmanager
def atomic_file(path: Path, *, force: bool) -> Iterator[BinaryIO]:
    """Open a file that takes the name `path` only once it is whole.

    An existing file is replaced only with `force`; it keeps its permissions, and a link to it
    stays a link.
    """
    if not force and path.exists():
        raise ChartkitError("already exists; use --force to replace it", path)
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".chartkit-{os.urandom(6).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        stream = partial.open("x+b")
        try:
            with stream:
                yield stream
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ChartkitError(f"cannot write: {error.strerror or error}", path) from error


def write_atomically(path: Path, data: bytes, *, force: bool) -> None:
    with atomic_file(path, force=force) as stream:
        stream.write(data)
