"""Reading a file, a song's folder or an archive into one ChartSet."""

import os
from pathlib import Path

from msgspec.structs import replace

from chartkit.chart import Chart, ChartSet, Place, Reading, Source
from chartkit.difficulty import TIERS
from chartkit.errors import ChartkitError
from chartkit.formats.discovery import MAX_PACKAGE_DEPTH, Found, format_of, group, is_chart
from chartkit.formats.draft import named_apart
from chartkit.formats.losses import NoChartFits, left_out, summed
from chartkit.formats.points import size_of
from chartkit.formats.source import MAX_CHART_BYTES, MB, Archive, File
from chartkit.formats.table import ARCHIVE_SUFFIXES, FORMATS, identify
from chartkit.formats.text import counted, quoted
from chartkit.timing import MAX_BEATS, MAX_SECONDS, ZERO, TempoMap

_MAX_FAULTS_TOLD = 5
_BEATS_PER_CHANGE = 10  # what a change of timing costs to write


class NotOneSong(ChartkitError):
    """A folder or archive that is sound for all we know, but is no single song."""


def read(path: str | os.PathLike[str]) -> Reading:
    """Read a chart in any format, faults and all. Only what cannot be parsed is refused."""
    path = Path(path)
    if path.is_dir():
        return _read_folder(path)
    file = File(path)
    if not path.is_file():
        raise file.error("is not a file" if path.exists() else "no such file or folder")
    if path.name.lower().endswith(ARCHIVE_SUFFIXES):
        return _read_archive(path)
    format = identify(file, named=True)
    if format is None:
        suffixes = {suffix for format in FORMATS.values() for suffix in format.suffixes[:1]}
        known = " ".join(sorted(suffixes.union(ARCHIVE_SUFFIXES)))
        raise file.error(f"is not a chart in a format that chartkit reads ({known})")
    return format.read(file)


def _read_folder(path: Path) -> Reading:
    for depth in range(MAX_PACKAGE_DEPTH + 1):
        paths = sorted(p for p in path.glob("*/" * depth + "*") if not _is_hidden(p, path))
        if found := [(file, format) for file in map(File, paths) if (format := format_of(file))]:
            return _read_song(found, path)
        if len(archives := list(filter(is_chart, paths))) == 1:
            return _read_archive(archives[0])
    raise NotOneSong("holds no chart", path)


def _is_hidden(path: Path, root: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(root).parts[:-1])


def _read_archive(path: Path) -> Reading:
    archive = Archive(path)
    suffixes = tuple(suffix for format in FORMATS.values() for suffix in format.suffixes)
    paths = sorted(member for member in archive.members if member.name.lower().endswith(suffixes))
    if sum(archive.members[member].file_size for member in paths) > MAX_CHART_BYTES:
        raise ChartkitError(f"its charts unpack to over {MAX_CHART_BYTES // MB} MB", path)
    files = [File(member, archive) for member in paths if not member.name.startswith("._")]
    found = [(file, format) for file in files if (format := identify(file))]
    if not found:
        raise ChartkitError("holds no chart", path)
    return replace(_read_song(found, path), path=path)


def _read_song(found: list[Found], path: Path) -> Reading:
    songs = group(found, packed=not path.is_dir())
    if len(songs) > 1:
        names = ", ".join(quoted(song[0][0].path.name) for song in songs[:3])
        advice = "name one of them" if path.is_dir() else "unpack it first"
        more = ", ..." if songs[3:] else ""
        raise NotOneSong(f"holds {len(songs)} songs ({names}{more}): {advice}", path)
    readings, unfit = [], []
    for file, format in songs[0]:
        try:
            readings.append(format.read(file))
        except NoChartFits as error:
            unfit += error.held
    if not readings:
        raise NoChartFits(unfit, path)
    if len(songs[0]) == 1:
        return readings[0]
    return _merged(readings, path, unfit)


def _merged(readings: list[Reading], path: Path, unfit: list[str]) -> Reading:
    """One song from the files of its difficulties, easiest first."""
    readings.sort(
        key=lambda r: [(TIERS.index(chart.tier), len(chart.tones)) for chart in r.chart_set.charts]
    )
    song = readings[0].chart_set
    charts: list[Chart] = []
    origins: list[tuple[Reading, int]] = []
    faults = []
    for reading in readings:
        part = reading.chart_set
        faults += [
            fault._replace(chart_index=len(charts) + (fault.chart_index or 0))
            for fault in reading.faults
        ]
        for index, chart in enumerate(part.charts):
            timing, audio = part.timing_of(chart), part.audio_of(chart)
            own_timing = None if timing == song.timing else timing
            charts.append(
                replace(chart, timing=own_timing, audio=None if audio == song.audio else audio)
            )
            origins.append((reading, index))

    def locate(place: Place) -> Source:
        match place:
            case ("charts", int(index), *rest) if index < len(origins):
                reading, index = origins[index]
                inherits = rest[:1] in (["timing"], ["audio"]) and not getattr(
                    reading.chart_set.charts[index], str(rest[0])
                )
                return reading.locate(tuple(rest) if inherits else ("charts", index, *rest))
        return readings[0].locate(place)

    dropped = summed(
        [phrase for reading in readings for phrase in reading.dropped] + left_out(unfit)
    )
    song = replace(song, charts=named_apart(charts))
    return Reading(song, path, readings[0].format, locate, tuple(faults), dropped)


def usable(reading: Reading) -> ChartSet:
    """The charts with their tones in order, or an error if their times cannot be worked out.

    Lines that the reader stepped over are logged as warnings, under the name `chartkit`.
    """
    chart_set = reading.chart_set
    _require_sound(reading, ("timing",), chart_set.timing)
    charts, size = [], 0.0
    for index, chart in enumerate(chart_set.charts):
        if chart.timing:
            _require_sound(reading, ("charts", index, "timing"), chart.timing)
        ordered, span_beats = _in_order(reading, index)
        charts.append(ordered)
        size += span_beats + _BEATS_PER_CHANGE * size_of(chart_set.timing_of(chart))
    # A small file can share one long or busy map among many charts, and each is written out.
    if size > 2 * MAX_BEATS:
        raise ChartkitError(
            "its charts have too many beats and tempo changes between them", reading.path
        )
    if reading.faults:
        _warn_of_faults(reading)
    return replace(chart_set, charts=tuple(charts))


def _in_order(reading: Reading, index: int) -> tuple[Chart, float]:
    """The chart sorted, and the beats that it spans from beat 0."""
    chart = reading.chart_set.charts[index]
    starts = [tone.beat.numerator / tone.beat.denominator for tone in chart.tones]
    ends = [
        start if tone.hold_beats is ZERO else start + float(tone.hold_beats)
        for start, tone in zip(starts, chart.tones, strict=True)
    ]
    for beats, pick in ((starts, min), (ends, max)) if starts else ():
        if abs(reading.chart_set.timing_of(chart).seconds(beat := pick(beats))) > MAX_SECONDS:
            source = reading.locate(("charts", index, "tones", beats.index(beat)))
            raise ChartkitError(f"a note lies beyond {MAX_SECONDS // 3600} hours", *source)
    keys = list(zip(starts, (tone.quadrant for tone in chart.tones), strict=True))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    span_beats = max([0.0, *ends]) - min([0.0, *starts])
    return replace(chart, tones=tuple(chart.tones[at] for at in order)), span_beats


def _require_sound(reading: Reading, place: Place, timing: TempoMap) -> None:
    if fault := next(timing.faults(), None):
        raise ChartkitError(f"bad tempo map: {fault.cause}", *reading.locate(place + fault.place))


def _warn_of_faults(reading: Reading) -> None:
    import logging

    log = logging.getLogger("chartkit")
    for fault in reading.faults[:_MAX_FAULTS_TOLD]:
        log.warning("warning: %s", ChartkitError(fault.cause, *fault.source))
    if (more := len(reading.faults) - _MAX_FAULTS_TOLD) > 0:
        rest = counted(more, "more fault")
        log.warning("warning: %s: %s, which `chartkit validate` lists", reading.path, rest)


def load(path: str | os.PathLike[str]) -> ChartSet:
    """Read a chart file, song folder or archive in any format that chartkit knows."""
    return usable(read(path))
