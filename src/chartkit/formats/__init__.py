"""Reading and writing charts. Importing this loads no format, and neither numpy nor a decoder."""

import os
from pathlib import Path

from chartkit.chart import ChartSet, Reading
from chartkit.errors import ChartkitError
from chartkit.formats.discovery import is_chart, song_name, songs
from chartkit.formats.losses import NoChartFits
from chartkit.formats.output import ExportOptions, Job, file_name
from chartkit.formats.package import put, require_free
from chartkit.formats.reading import NotOneSong, load, read, usable
from chartkit.formats.sound import audio_of, find_audio
from chartkit.formats.source import File
from chartkit.formats.table import CHART_SUFFIX, FORMATS

__all__ = [
    "CHART_SUFFIX",
    "FORMATS",
    "NoChartFits",
    "NotOneSong",
    "audio_of",
    "edited",
    "find_audio",
    "is_chart",
    "is_packed",
    "load",
    "read",
    "save",
    "song_name",
    "songs",
    "usable",
    "with_offsets",
]


def save(chart_set: ChartSet, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write a chart file that leads to its audio; audio in an archive is unpacked beside it."""
    path = Path(path)
    require_free(path, force=force)
    job = Job(chart_set, file_name(song_name(path)), path, ExportOptions())
    put(FORMATS["chartkit"].write(job), path, "file", force=force)


def edited(reading: Reading, chart_set: ChartSet) -> bytes:
    """The chart file that was read, changed to hold `chart_set` and otherwise as it was typed."""
    from chartkit.formats.chartfile import edit

    if reading.format != "chartkit" or is_packed(reading):
        cause = "only a chartkit file can be edited; import it with `export --format chartkit`"
        raise ChartkitError(cause, reading.path)
    return edit.edited(reading, chart_set)


def with_offsets(reading: Reading, shift_s: float) -> bytes:
    """The file that was read, with every note `shift_s` later. Only the offsets' bytes change."""
    format = FORMATS[reading.format]
    if not format.offset_editable or is_packed(reading):
        cause = "the offset can be corrected only in an unpacked .sm, .ssc or chartkit file"
        raise ChartkitError(cause, reading.path)
    return format.with_offsets(File(reading.path), shift_s)


def is_packed(reading: Reading) -> bool:
    """Whether the charts came from inside `reading.path`, so that it cannot be edited."""
    return reading.locate(()).path != reading.path
