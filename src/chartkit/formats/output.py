"""What a writer is given and returns, and the names of the files that it may make."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from chartkit.chart import Chart, ChartSet

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$) *(\.|$)", re.I)
_MAX_NAME_BYTES = 200  # leaves room for a suffix in the 255 that file systems allow


class ExportOptions(NamedTuple):
    pack: str = "chartkit"  # sm, ssc: the pack's folder
    steps_type: Literal["dance-single", "pump-single"] = "dance-single"  # sm, ssc
    fnf_api_version: str = "0.8.0"  # must lie in the range that the game's release accepts


class Job(NamedTuple):
    chart_set: ChartSet
    name: str  # safe in a file name
    target: Path
    options: ExportOptions


class Output(NamedTuple):
    files: Mapping[str, bytes]  # by path from the target's folder, or in the zip
    losses: Sequence[str] = ()  # what the format could not carry, as phrases
    shared: Mapping[str, bytes] = {}  # files beside a package's folder, written if absent


def file_name(text: str) -> str:
    """`text` as a name that Linux, macOS and Windows all take, and that none of them hides."""
    name = _FORBIDDEN.sub("_", text).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if _DEVICE.match(name) else name or "song"


def level_of(chart: Chart, chart_set: ChartSet) -> int:
    if chart.level is not None:
        return chart.level
    from chartkit.stats import level

    return level(chart, chart_set.timing_of(chart))
