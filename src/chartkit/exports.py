"""Exporting a chart: every format that `formats` writes, and the game as one HTML file."""

import os
from pathlib import Path
from typing import NamedTuple

from chartkit.chart import ChartSet
from chartkit.errors import ChartkitError
from chartkit.formats import FORMATS, audio_of
from chartkit.formats.output import ExportOptions, Job, Output, file_name
from chartkit.formats.package import put, require_free

__all__ = ["NAMES", "ExportOptions", "Exported", "export", "export_path"]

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
    return Path(folder, _TARGETS[format].format(name=file_name(name), pack=file_name(options.pack)))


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
    name = file_name(chart_set.title if name is None else name)
    job = Job(chart_set, name, export_path(format, folder, name, options), options)
    require_free(job.target, force=force)
    output = _page(job) if format == "html" else FORMATS[format].write(job)
    put(output, job.target, "file" if format == "html" else FORMATS[format].shape, force=force)
    return Exported(job.target, tuple(output.losses))


def _page(job: Job) -> Output:
    from chartkit.audio import ogg_vorbis_bytes
    from chartkit.formats import engine
    from chartkit.player.page import one_file_html

    if job.chart_set.audio is None:
        raise ChartkitError("the chart names no audio, and the game needs it")
    with audio_of(job.chart_set.audio) as path:
        page = one_file_html(engine.document(job.chart_set), ogg_vorbis_bytes(path))
    return Output({job.target.name: page.encode(errors="replace")})
