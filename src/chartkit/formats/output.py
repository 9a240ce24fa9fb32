"""What a writer is given and returns, and the names of the files that it may make."""

import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from chartkit.chart import Chart, ChartSet
from chartkit.formats.text import one_line

SIGNATURE = "Written by chartkit"  # near the start of the target of a folder package

# Full-width twins keep a name readable, and two names apart.
_TWINS = {ord(sign): ord(sign) + 0xFEE0 for sign in '<>:"/\\|?*'}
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
    whole = text.translate(_TWINS)
    name = one_line(whole).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(". ") or "song"
    if text and name != whole:  # what was cut may be all that told two songs apart
        name += f"-{checksum(text)}"
    return f"_{name}" if _DEVICE.match(name) else name


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='backslashreplace')):08x}"


def level_of(chart: Chart, chart_set: ChartSet) -> int:
    if chart.level is not None:
        return chart.level
    from chartkit.stats import level

    return level(chart, chart_set.timing_of(chart))
