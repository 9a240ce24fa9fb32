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
    # Where a suffix is shared, or used by files that are no charts: what `File.content` must hold.
    mark: bytes | None = None
    # The file that an export ends on. A "folder" package is the folder that holds it.
    target: str | None = None
    shape: Literal["file", "zip", "folder"] = "file"
    has_x2: bool = False
    # Where a song may be several files: what finds, in `File.content`, the name that they share.
    song: bytes | None = None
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


_PACK = "{pack}/{name}/{name}"

# Of two files that hold the same song, the one whose format comes first is preferred.
FORMATS = {
    format.name: format
    for format in (
        Format(
            "chartkit",
            "chartfile",
            (CHART_SUFFIX, ".json"),
            mark=rb'"format"\s*:\s*"chartkit"',
            target="{name}" + CHART_SUFFIX,
            has_x2=True,
            offset_editable=True,
        ),
        Format(
            "ssc",
            "stepmania",
            (".ssc",),
            target=_PACK + ".ssc",
            shape="folder",
            offset_editable=True,
        ),
        Format(
            "sm", "stepmania", (".sm",), target=_PACK + ".sm", shape="folder", offset_editable=True
        ),
        Format(
            "osu",
            "osu",
            (".osu",),
            song=rb"\nTitle *:(.*)",
            target="{name}.osz",
            shape="zip",
            has_x2=True,
        ),
        Format(
            "quaver", "quaver", (".qua",), song=rb"\nTitle:(.*)", target="{name}.qp", shape="zip"
        ),
        Format(
            "notes.mid",
            "clonehero.notes_mid",
            (".mid",),
            mark=rb"^notes\.mid\n|PART GUITAR|T1 GEMS",
            has_x2=True,
        ),
        Format(
            "clonehero",
            "clonehero",
            (".chart",),
            target="{name}-clonehero/notes.chart",
            shape="folder",
            has_x2=True,
        ),
        Format(
            "fnf",
            "fnf",
            (".json",),
            mark=rb'"notes"\s*:\s*\{\s*"[^"]*"\s*:\s*\[\s*(\]|\{\s*"[tdlkp]")',
            song=rb"^(.*?)(-chart[-.]|\n)",
            target="{name}-fnf/_polymod_meta.json",
            shape="folder",
        ),
        Format(
            "engine",
            "engine",
            (".engine.json", ".json"),
            mark=rb'"format"\s*:\s*"chartkit-engine"',
            target="{name}.engine.json",
            has_x2=True,
        ),
        Format(
            "fnf-legacy",
            "fnf.legacy",
            (".json",),
            mark=rb'"sectionNotes"\s*:\s*\[\s*\[[^,\[]*,\s*\d',
            song=rb'"song"\s*:\s*"([^"]*)"',
        ),
        Format(
            "midi",
            "midi",
            (".mid", ".midi"),
            mark=rb"chartkit:\{",
            target="{name}.mid",
            has_x2=True,
        ),
    )
}


def identify(file: File, *, named: bool = False) -> Format | None:
    """A file's format, by its name and, where that is not enough, by its content.

    A file that the user `named` goes to the last reader of its suffix, which says what is wrong.
    """
    name = file.path.name.lower()
    candidates = [format for format in FORMATS.values() if name.endswith(format.suffixes)]
    for format in candidates:
        # A double suffix such as `.chart.json` is a claim that the reader should judge.
        claimed = format.suffixes[0].count(".") > 1 and name.endswith(format.suffixes[0])
        if format.mark is None or claimed:
            return format
    marked = (format for format in candidates if re.search(format.mark or b"", file.content))
    return next(marked, candidates[-1] if named and candidates else None)
