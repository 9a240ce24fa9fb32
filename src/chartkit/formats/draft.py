"""What the readers of other games' files share: collecting charts, lines, faults and losses."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from chartkit.chart import Chart, ChartSet, Fault, FaultKind, Place, Reading, Source, Tone
from chartkit.difficulty import Tier, tier_of_density
from chartkit.errors import ChartkitError
from chartkit.formats.losses import NoChartFits, left_out, phrases
from chartkit.formats.source import File
from chartkit.formats.text import quoted
from chartkit.timing import ZERO, Metre, Tempo, TempoMap

MAX_NOTES = 1_000_000
MAX_CHARTS = 1_000
MAX_FAULTS = 10_000

_TIER_WORDS: dict[str, Tier] = {
    **dict.fromkeys(("beginner", "novice"), "beginner"),
    **dict.fromkeys(("easy", "ez"), "easy"),
    **dict.fromkeys(("medium", "normal", "nm"), "medium"),
    **dict.fromkeys(("hard", "hd"), "hard"),
    **dict.fromkeys(("expert", "challenge", "insane", "extra", "mx"), "expert"),
}

# Making a Fraction is slow, and the charts of a song use the same few.
fraction = lru_cache(maxsize=1 << 15)(Fraction)


class Draft:
    """A Reading in the making."""

    def __init__(self, file: File, format: str) -> None:
        self.file = file
        self.format = format
        self.charts: list[Chart] = []
        self.unfit: list[str] = []  # the kinds of the charts that were passed over
        self.dropped: Counter[str] = Counter()  # by nouns such as "mine(s)"
        self.faults: list[Fault] = []
        self.lines: dict[Place, int] = {}
        self.item_lines: dict[Place, Sequence[int]] = {}  # for the items of a list
        self._notes = 0

    def fault(
        self,
        cause: str,
        line: int | None,
        kind: FaultKind = "malformed",
        beat: Fraction | None = None,
    ) -> None:
        """A fault with a `beat` belongs to the chart that is added next."""
        if len(self.faults) == MAX_FAULTS:
            first = self.faults[0]
            cause = f"{first.cause}; and there are over {MAX_FAULTS:,} more faults"
            raise self.file.error(cause, first.source.line)
        index = None if beat is None else len(self.charts)
        self.faults.append(Fault(kind, cause, self.file.at(line), index, beat))

    def require_room(self, notes: int) -> None:
        """Call before building notes, with about their number."""
        self._notes += notes
        if self._notes > MAX_NOTES or len(self.charts) >= MAX_CHARTS:
            raise self.file.error(f"holds over {MAX_NOTES:,} notes or {MAX_CHARTS:,} charts")

    def add(self, chart: Chart, line: int | None = None, tone_lines: Sequence[int] = ()) -> Place:
        place = ("charts", len(self.charts))
        if line:
            self.lines[place] = line
        self.item_lines[*place, "tones"] = tone_lines
        self.charts.append(chart)
        return place

    def finish(self, timing: TempoMap, **song: Any) -> Reading:
        if self.faults and not self.charts:  # not a sound file: the fault may have cost the chart
            raise ChartkitError(self.faults[0].cause, *self.faults[0].source)
        if not self.charts:
            raise NoChartFits(self.unfit, self.file.path)
        chart_set = ChartSet(timing, named_apart(self.charts), **song)
        dropped = (*phrases(self.dropped), *left_out(self.unfit))
        return Reading(
            chart_set, self.file.path, self.format, self.locate, tuple(self.faults), dropped
        )

    def locate(self, place: Place) -> Source:
        while place:
            if place in self.lines:
                return self.file.at(self.lines[place])
            place, index = place[:-1], place[-1]
            if isinstance(index, int) and index < len(lines := self.item_lines.get(place, ())):
                return self.file.at(lines[index])
        return self.file.at(None)


def named_apart(charts: Sequence[Chart]) -> tuple[Chart, ...]:
    """A second "Hard" becomes "Hard (2)", so that each chart can be asked for by name."""
    taken: set[str] = set()
    result = []
    for chart in charts:
        name, number = chart.name, 1
        while name.casefold() in taken:
            number += 1
            name = f"{chart.name} ({number})"
        taken.add(name.casefold())
        result.append(replace(chart, name=name))
    return tuple(result)


def tier_of(name: str, tones: Sequence[Tone], timing: TempoMap) -> Tier:
    """The tier that a free name states ("Mika's Hard"), else the one that the density suggests."""
    words = re.findall(r"[a-z]+", name.lower())
    if words and words[-1] in _TIER_WORDS:
        return _TIER_WORDS[words[-1]]
    beats = {float(tone.beat) for tone in tones}
    if not beats or next(timing.faults(), None):
        return "expert"
    length_s = timing.seconds(max(beats)) - timing.seconds(min(beats))
    return tier_of_density(len(beats) / max(length_s, 1))


def number(text: str) -> float:
    """A finite number, or a ValueError that says what stood there."""
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{quoted(text.strip())} is not a number")
    return value


def optional_number(text: str | None) -> float | None:
    """For a figure that moves no note, such as a level or a preview point: None unless usable."""
    try:
        value = number(text or "")
    except ValueError:
        return None
    return value if 0 <= value <= 1e9 else None


def preview_s(value: float | None, per_s: int = 1) -> float | None:
    return value / per_s if value is not None and 0 <= value / per_s <= 1e6 else None


def is_metre(metre: Metre) -> bool:
    return not any(TempoMap(0, (Tempo(ZERO, 120),), (metre,)).faults())
