"""One song of `generate`: chart it unless that is done, then make the exports that are missing."""

import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from chartkit import audio, exports, formats, pipeline
from chartkit.batch.targets import Target
from chartkit.chart import ChartSet
from chartkit.compose.settings import Settings
from chartkit.errors import ChartkitError
from chartkit.hints import Hints
from chartkit.timing import TempoMap


class Request(NamedTuple):
    hints: Hints
    settings: Settings
    timing: TempoMap | None
    title: str | None
    artist: str | None
    formats: tuple[str, ...]
    options: exports.ExportOptions
    force: bool


class Doubt(NamedTuple):
    confidence: float
    doubtful: bool
    alternatives: tuple[tuple[str, str], ...]  # each reading's name, and the option that picks it


class Charted(NamedTuple):
    """Plain figures only: the process that reads them has loaded no numpy."""

    chart_path: Path
    timing: TempoMap | None  # None for a kept chart that cannot be read
    difficulties: tuple[tuple[str, int, int | None], ...]  # name, notes, level
    doubt: Doubt | None  # None for a kept chart
    exported: tuple[Path, ...]
    warnings: tuple[str, ...]
    trouble: str | None  # what is amiss with a kept chart


def is_song(path: Path) -> bool:
    """Whether a file met in a folder should be charted."""
    return audio.is_audio(path) and not exports.is_packaged_audio(path)


def chart_song(target: Target, request: Request) -> Charted:
    target.path.stat()  # a chart left behind does not make a missing song done
    name, kept = _existing_chart(target, force=request.force)
    path = _chart_path(target, name)
    wanted = {
        f: exports.export_path(f, target.folder, name, request.options) for f in request.formats
    }
    wanted.pop("chartkit", None)  # that is the chart itself
    missing = [f for f, file in wanted.items() if request.force or not file.exists()]

    doubt = trouble = None
    warnings: list[str] = []
    if kept is None or request.force:
        if target.folder.exists() and not os.access(target.folder, os.W_OK):
            raise ChartkitError("cannot write to this folder; --out names another", path)
        song = pipeline.listen(target.path, hints=request.hints, timing=request.timing)
        chart_set = pipeline.chart(
            song, request.settings, title=request.title, artist=request.artist
        )
        formats.save(chart_set, path, force=request.force)
        grid = song.analysis.grid
        alternatives = tuple((other.name, other.option) for other in grid.alternatives)
        doubt = Doubt(round(float(grid.confidence), 3), bool(grid.doubtful), alternatives)
        warnings += song.warnings
        warnings += (
            f"kept {file}, which was made from an earlier chart; --force replaces it"
            for format, file in wanted.items()
            if format not in missing
        )
    elif isinstance(kept, ChartSet):
        chart_set, trouble = _checked(kept, target.path)
    elif missing:
        raise kept
    else:
        return Charted(path, None, (), None, (), (), f"its chart cannot be read: {kept}")

    exported = []
    for format in missing:
        export = exports.export(
            chart_set,
            format,
            target.folder,
            name=name,
            force=request.force,
            options=request.options,
        )
        exported.append(export.path)
        if export.losses:
            warnings.append(f"{format}: {export.loss_line}")
    difficulties = tuple((chart.name, len(chart.tones), chart.level) for chart in chart_set.charts)
    return Charted(
        path, chart_set.timing, difficulties, doubt, tuple(exported), tuple(warnings), trouble
    )


def _existing_chart(target: Target, *, force: bool) -> tuple[str, ChartSet | ChartkitError | None]:
    """The name for this song's outputs, and what its chart file holds if it has one.

    A song keeps the name that it was first charted under, and does not take another song's: with
    `force` it may, but never that of a song in its own folder.
    """
    charts = {}
    for name in (target.full_name, target.stem):
        charts[name] = found = _read(_chart_path(target, name))
        if isinstance(found, ChartSet) and _is_of(found, target.path):
            return name, found
    for name in (target.name, target.full_name):
        found = charts[name]
        owner = isinstance(found, ChartSet) and found.audio and formats.find_audio(found.audio)
        if not owner or (force and owner.parent.resolve() != target.path.parent.resolve()):
            return name, found
    cause = f"{_chart_path(target, name)} is the chart of another song; --out names another folder"
    raise ChartkitError(cause, target.path)


def _checked(kept: ChartSet, song: Path) -> tuple[ChartSet, str | None]:
    """The kept chart, fit to export from, and what is amiss with it."""
    ref = kept.audio
    if ref and ref.sha256 not in (None, audio.sha256_of(song)):
        return (
            kept,
            "its chart was made from another version of the audio; `chartkit sync` checks it",
        )
    if ref and not formats.find_audio(ref):
        found = replace(kept, audio=replace(ref, path=song.absolute().as_posix()))
        return found, f"its chart looks for the audio at {ref.path}; correct the path there"
    return kept, None


def _chart_path(target: Target, name: str) -> Path:
    return target.folder / f"{name}{formats.CHART_SUFFIX}"


def _read(path: Path) -> ChartSet | ChartkitError | None:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where the name is too long)
        return None
    try:
        return formats.load(path)
    except ChartkitError as error:
        return error


def _is_of(chart_set: ChartSet, song: Path) -> bool:
    """Whether the chart names this file, or a copy or an earlier place of it."""
    ref = chart_set.audio
    if ref is None:
        return False
    named = formats.find_audio(ref) or Path(ref.path)
    if named.name != song.name:
        return False
    return named.resolve() == song.resolve() or ref.sha256 == audio.sha256_of(song)
