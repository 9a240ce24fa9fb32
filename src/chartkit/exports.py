"""Exporting a chart: every format that `formats` writes, and the game as one HTML file."""

import os
from pathlib import Path
from typing import NamedTuple, get_args

from chartkit.chart import AudioRef, ChartSet
from chartkit.errors import ChartkitError
from chartkit.formats import FORMATS
from chartkit.formats.discovery import package_of
from chartkit.formats.output import ExportOptions, Job, Output, file_name
from chartkit.formats.package import put, require_free
from chartkit.formats.sound import duration_s, with_audio

__all__ = [
    "NAMES",
    "ExportOptions",
    "Exported",
    "export",
    "export_path",
    "is_in_pack",
    "is_packaged_audio",
]

# The page needs the player, which lies above `formats`; so it joins the table here.
_TARGETS = {name: f.target for name, f in FORMATS.items() if f.target} | {"html": "{name}.html"}
NAMES = tuple(_TARGETS)
_DEFAULTS = ExportOptions()


class Exported(NamedTuple):
    path: Path
    losses: tuple[str, ...]  # what the format could not carry, as phrases

    @property
    def loss_line(self) -> str:
        return f"not carried over: {'; '.join(self.losses)}" if self.losses else ""


def export_path(
    format: str, folder: str | os.PathLike[str], name: str, options: ExportOptions = _DEFAULTS
) -> Path:
    """The last file that an export writes: if it exists, the export is whole."""
    if format not in _TARGETS:
        raise ChartkitError(f"cannot export as {format!r}; the formats are {', '.join(NAMES)}")
    # A lone file keeps the stem of the one that it came from, so that the two can be paired.
    is_stem = Path(name).name == name and name.isprintable() and name not in ("", "..")
    stem = name if is_stem and _shape(format) == "file" else file_name(name)
    return Path(folder, _TARGETS[format].format(name=stem, pack=file_name(options.pack)))


def is_in_pack(format: str) -> bool:
    """Whether the songs of a run share one folder, which the game takes as a whole."""
    return _TARGETS[format].startswith("{pack}")


def _shape(format: str) -> str:
    return FORMATS[format].shape if format in FORMATS else "file"


def export(
    chart_set: ChartSet,
    format: str = "engine",
    folder: str | os.PathLike[str] = ".",
    *,
    name: str | None = None,
    force: bool = False,
    options: ExportOptions = _DEFAULTS,
) -> Exported:
    """Write `chart_set` into `folder` as `name` (by default its title), with the format's suffix.

    An earlier export is replaced only with `force`, and other files in its folder never are.
    """
    name = file_name(chart_set.title) if name is None else name
    job = Job(chart_set, file_name(name), export_path(format, folder, name, options), options)
    require_free(job.target, force=force)
    output = _page(job) if format == "html" else FORMATS[format].write(job)
    put(output, job.target, _shape(format), force=force)
    return Exported(job.target, tuple(output.losses))


def is_packaged_audio(path: Path) -> bool:
    """Whether this audio file is the copy in a folder that an export made."""
    return path.suffix == ".ogg" and package_of(path) is not None


def _page(job: Job) -> Output:
    from chartkit.formats import engine
    from chartkit.formats.fitting import Extra, Fitting
    from chartkit.player.page import one_file_html

    fitting = Fitting(job, get_args(Extra))

    def renamed(ref: AudioRef) -> AudioRef:
        return AudioRef(fitting.audio(ref, "song"), ref.sha256, duration_s(ref))

    for chart in job.chart_set.charts:
        fitting.audio(job.chart_set.audio_of(chart), "song")
    document = engine.document(with_audio(job.chart_set, renamed))
    page = one_file_html(document, fitting.files)
    return fitting.output()._replace(files={job.target.name: page.encode(errors="replace")})
