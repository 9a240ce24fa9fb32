"""The --report file: a JSON line for each song, written as it ends."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from chartkit.errors import ChartkitError
from chartkit.files import write_atomically

Line = dict[str, Any]
_LINE_START = b'{"path": '


class Report:
    def __init__(self, stream: BinaryIO | None, earlier: Mapping[str, Line]) -> None:
        self._stream = stream
        self._earlier = earlier  # by path
        self.lines: list[bytes] = []

    def add(self, path: Path, fields: Mapping[str, Any]) -> Line:
        """A kept song whose figures are unchanged keeps what the earlier run knew of it."""
        line = {"path": str(path), **fields}
        earlier = self._earlier.get(str(path), {})
        figures = line.keys() - {"result", "seconds"}
        if line["result"] == "kept" and all(line[name] == earlier.get(name) for name in figures):
            line = earlier | line
        if self._stream:
            self.lines.append(json.dumps(line).encode() + b"\n")
            try:
                self._stream.write(self.lines[-1])
            except OSError as error:
                cause = f"cannot write: {error.strerror}"
                raise ChartkitError(cause, Path(self._stream.name)) from error
        return line


@contextmanager
def open_report(path: Path | None) -> Iterator[Report]:
    """Lines follow those of an earlier run, which are dropped only when this one is complete."""
    if path is None:
        yield Report(None, {})
        return
    before = b""
    if path.is_file():
        with path.open("rb") as file:
            if not _LINE_START.startswith(file.read(len(_LINE_START))):
                raise ChartkitError("is not a chartkit report, so it is left as it is", path)
        before = path.read_bytes()
    earlier = {}
    for text in before.splitlines():
        with suppress(ValueError, TypeError, KeyError):  # cut short by a kill or a full disk
            line = json.loads(text)
            earlier[line["path"]] = line
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as stream:
        if before:
            stream.truncate(before.rfind(b"\n") + 1)
        report = Report(stream, earlier)
        yield report
    if before:
        write_atomically(path, b"".join(report.lines), force=True)
