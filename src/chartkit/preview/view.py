"""What a preview shows: which difficulties, which part of the song, and under what heading."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from chartkit.chart import QUADRANTS, Chart, ChartSet, X2Window
from chartkit.difficulty import TIERS
from chartkit.errors import ChartkitError, printable
from chartkit.formats.text import counted, decimal, quoted
from chartkit.retime import summary
from chartkit.stats import level
from chartkit.timing import TempoMap, clock

LANE_NAMES = ("BL", "TL", "TR", "BR")

_BAR = re.compile(r"b(?:ar)?[ :]*(-?\d{1,7})")
_CLOCK = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,6}(?:\.\d*)?|\.\d+) *s?")
_TICK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_SLACK_S = 1e-6  # a note on the bar line where a part starts is in it, whatever the rounding


class Part(NamedTuple):
    """From `start_s` up to, but not on, `end_s`. An infinite end is the song's own."""

    start_s: float = -math.inf
    end_s: float = math.inf

    def holds(self, time_s: float) -> bool:
        return self.start_s <= time_s < self.end_s


WHOLE = Part()


def charts_named(chart_set: ChartSet, names: Sequence[str]) -> list[Chart]:
    """The charts with these names or, failing that, tiers, in any letter case; or "all"."""
    chosen: set[int] = set()
    for name in names:
        wanted = name.strip().casefold()
        charts = list(enumerate(chart_set.charts))
        found = [at for at, chart in charts if chart.name.strip().casefold() == wanted]
        found = found or [at for at, chart in charts if wanted in (chart.tier, "all")]
        if not found:
            known = ", ".join(quoted(chart.name) for chart in chart_set.charts)
            raise ChartkitError(f"has no difficulty {quoted(name)}, only {known}")
        chosen.update(found)
    return [chart_set.charts[at] for at in sorted(chosen)]


def middle_chart(chart_set: ChartSet) -> Chart:
    """The chart nearest to medium, which stands for the song where only one can be shown."""
    return min(chart_set.charts, key=lambda c: (not c.tones, abs(TIERS.index(c.tier) - 2.1)))


def part_between(start: str | None, end: str | None, timing: TempoMap) -> Part:
    """Each end is seconds (`65`), a clock time (`1:05`) or a bar (`bar17`), which is included."""
    part = Part(
        -math.inf if start is None else _time_s(start, timing, bars_on=0) - _SLACK_S,
        math.inf if end is None else _time_s(end, timing, bars_on=1) - _SLACK_S,
    )
    if part.end_s <= (0 if start is None else part.start_s):
        raise ChartkitError(f"there is nothing from {start or 'the start'} to {end}")
    return part


def _time_s(text: str, timing: TempoMap, *, bars_on: int) -> float:
    if found := _BAR.fullmatch(text.strip().lower()):
        return timing.seconds(timing.bar_start(int(found[1]) + bars_on))
    if found := _CLOCK.fullmatch(text.strip().lower()):
        hours, minutes, seconds = map(float, found.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    raise ChartkitError(f"{quoted(text)} is not a place in a song, such as 65, 1:05 or bar17")


def song_span(chart_set: ChartSet, audio_s: float | None = None) -> Part:
    """All of the audio and all of the notes; at least a second."""
    stored_s = chart_set.audio and chart_set.audio.duration_s
    times_s = [0.0, audio_s or stored_s or 1.0]
    for chart in chart_set.charts:
        if chart.tones:
            ends = (tone.beat + tone.hold_beats for tone in chart.tones if tone.hold_beats)
            beats = (chart.tones[0].beat, chart.tones[-1].beat, *ends)
            notes_s = chart_set.timing_of(chart).seconds_of(beats)
            times_s += [min(notes_s), max(notes_s) + 0.25]
    return Part(min(times_s), max(times_s))


def within(part: Part, span: Part) -> Part:
    """The share of `part` that the song covers."""
    shared = Part(max(part.start_s, span.start_s), min(part.end_s, span.end_s))
    if shared.end_s <= shared.start_s:
        raise ChartkitError(f"that part lies outside the song, which ends at {clock(span.end_s)}")
    return shared


def note_times_s(chart_set: ChartSet, chart: Chart) -> list[float]:
    return chart_set.timing_of(chart).seconds_of(tone.beat for tone in chart.tones)


def density(times_s: Sequence[float], centres_s: Iterable[float], window_s: float) -> list[float]:
    """Notes a second around each centre."""
    half_s = window_s / 2
    return [
        (bisect_left(times_s, centre_s + half_s) - bisect_left(times_s, centre_s - half_s))
        / window_s
        for centre_s in centres_s
    ]


def tick_step_s(least_s: float) -> float:
    """A round step for a time axis."""
    return next((step_s for step_s in _TICK_STEPS_S if step_s >= least_s), least_s)


def lanes_of(window: X2Window) -> Sequence[int]:
    return range(QUADRANTS) if window.quadrant is None else (window.quadrant,)


def timing_changes(timing: TempoMap) -> Iterator[tuple[float, str]]:
    """Each beat on which the map changes, with a label."""
    yield from ((float(t.beat), f"{decimal(t.bpm, 2)} BPM") for t in timing.tempos[1:])
    yield from ((float(m.beat), f"{m.numerator}/{m.denominator}") for m in timing.metres[1:])
    for label, items in (("stop", timing.stops), ("delay", timing.delays), ("warp", timing.warps)):
        yield from ((float(item.beat), label) for item in items)


def song_heading(chart_set: ChartSet) -> str:
    return printable(" - ".join(filter(None, (chart_set.title or "Untitled", chart_set.artist))))


def song_facts(chart_set: ChartSet, timing: TempoMap, span: Part) -> str:
    facts = [summary(timing), chart_set.key, clock(span.end_s, 0)]
    return ", ".join(str(fact) for fact in facts if fact)


def chart_facts(chart_set: ChartSet, chart: Chart) -> str:
    rating = level(chart, chart_set.timing_of(chart)) if chart.level is None else chart.level
    return f"level {rating}, {counted(len(chart.tones), 'note')}"
