"""The one table of formats. A format's module is imported only when it is used."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, NamedTuple

from chartkit.chart import Reading
from chartkit.formats.output import Job, Output
from chartkit.formats.source import File

CHART_SUFFIX = ".chart.json"
ARCHIVE_SUFFIXES = (".osz", ".qp", ".fnfc", ".zip")


class Format(NamedTuple):
    """A module has `read(File) -> Reading` and, given a `target`, `write(Job) -> Output`."""

    name: str
    module: str
    suffixes: tuple[str, ...]
    # Where a suffix is shared, or used by files that are no charts: what the content must hold.
    mark: bytes | None = None
    # The file that an export ends on. A "folder" package is the folder that holds it.
    target: str | None = None
    shape: Literal["file", "zip", "folder"] = "file"
    has_x2: bool = False
    # Where each difficulty is a file: what finds the title that the files of one song share.
    title: bytes | None = None
    offset_editable: bool = False  # its module has `with_offsets(File, shift_s) -> bytes`

    def read(self, file: File) -> Reading:
        reading: Reading = self._function("read")(file)
        return reading

    def write(self, job: Job) -> Output:
        output: Output = self._function("write")(job)
        return output

    def with_offsets(self, file: File, shift_s: float) -> bytes:
        data: bytes = self._function("with_offsets")(file, shift_s)
        return data

    def _function(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"{__package__}.{self.module}"), name)
        return function


# Of two files that hold the same song, the one whose format comes first is preferred.
FORMATS = {
    format.name: format
    for format in (
        Format(
            "chartkit",
            "chartfile",
            (CHART_SUFFIX, ".json"),
            rb'"format"\s*:\s*"chartkit"',
            "{name}" + CHART_SUFFIX,
            has_x2=True,
            offset_editable=True,
        ),
        Format(
            "ssc",
            "stepmania",
            (".ssc",),
            None,
            "{pack}/{name}/{name}.ssc",
            "folder",
            offset_editable=True,
        ),
        Format(
            "sm",
            "stepmania",
            (".sm",),
            None,
            "{pack}/{name}/{name}.sm",
            "folder",
            offset_editable=True,
        ),
        Format(
            "engine",
            "engine",
            (".engine.json", ".json"),
            rb'"format"\s*:\s*"chartkit-engine"',
            "{name}.engine.json",
            has_x2=True,
        ),
    )
}


def identify(file: File, *, named: bool = False) -> Format | None:
    """A file's format, by its name and, where that is not enough, by its content.

    A file that the user `named` goes to the likeliest reader anyway, which says what is wrong.
    """
    name = file.path.name.lower()
    candidates = [format for format in FORMATS.values() if name.endswith(format.suffixes)]
    for format in candidates:
        # A double suffix such as `.chart.json` is a claim that the reader should judge.
        claimed = format.suffixes[0].count(".") > 1 and name.endswith(format.suffixes[0])
        if format.mark is None or claimed:
            return format
    # Dropping zero bytes lets a mark be found in UTF-16 too.
    content = file.data.replace(b"\0", b"") if candidates else b""
    marked = [format for format in candidates if format.mark and re.search(format.mark, content)]
    return next(iter(marked or (candidates if named else ())), None)
