"""chartkit's own file, `song.chart.json`."""

from pathlib import Path

import msgspec

from chartkit.chart import ChartSet, Reading
from chartkit.errors import ChartkitError
from chartkit.formats.chartfile import schema
from chartkit.formats.chartfile.values import BeatRangeError, Fields, chart_set_from, fields_of
from chartkit.formats.jsontext import JsonText, file_bytes, inline
from chartkit.formats.output import Job, Output
from chartkit.formats.sound import unpacked
from chartkit.formats.source import File
from chartkit.formats.text import shifted_decimal
from chartkit.timing import MAX_BEATS


def read(file: File) -> Reading:
    json = JsonText(file, strict=True)
    json.require_version("chart", schema.VERSION)
    try:
        chart_set = chart_set_from(json.convert(schema.ChartFile), file)
    except BeatRangeError as error:
        value = inline(error.args[0])
        line = file.text.line_at(json.string.find(value))
        raise file.error(f"the beat {value} is not within {MAX_BEATS:,} of 0", line) from error
    return Reading(chart_set, file.path, "chartkit", json.locate)


def write(job: Job) -> Output:
    chart_set = unpacked(job.chart_set, job.target.parent, job.name)
    return Output({job.target.name: file_bytes(readable_fields(chart_set, job.target))})


def readable_fields(chart_set: ChartSet, path: Path) -> Fields:
    """What to write at `path`, checked so that no file is ever written that would not open."""
    fields = fields_of(chart_set, path.parent)
    try:
        msgspec.convert(fields, schema.ChartFile)
    except msgspec.ValidationError as error:
        raise ChartkitError(f"this chart cannot be stored: {error}", path) from error
    return fields


def with_offsets(file: File, shift_s: float) -> bytes:
    json = JsonText(file, strict=True)
    charts = enumerate(json.convert(schema.ChartFile).charts)
    owners = [(), *(("charts", index) for index, chart in charts if chart.timing)]
    spans = [json.span_at((*owner, "timing", "offset_s")) for owner in owners]
    return file.text.replaced(
        [(s.start, s.end, shifted_decimal(json.string[s.start : s.end], shift_s)) for s in spans]
    )
