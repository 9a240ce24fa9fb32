"""A chart's figures, and its level on the scale that StepMania's authors use."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from chartkit.chart import QUADRANTS, Chart, X2Window
from chartkit.difficulty import PEAK_WINDOW_S
from chartkit.timing import TempoMap


class Row(NamedTuple):
    """The notes that start together."""

    time_s: float
    lanes: int  # a bit for each
    holds: int  # how many of them are holds


class StrainModel(NamedTuple):
    """Each row adds to a strain that fades. The level follows a power mean of the strain."""

    fade_s: float
    extra_note: float  # what each further note of a chord adds, where a row adds 1
    hold: float
    peakiness: float  # the mean's power: the higher, the more the hardest passages count
    scale: float
    curve: float
    endurance: float  # the power of the chart's length


# From `python -m tools.fit_level`.
STRAIN = StrainModel(3.937, 0.842, 0.298, 5.639, 2.348, 0.798, 0.038)


class Figures(Struct, frozen=True):
    """Shares are 0 to 1. Densities and X2 coverage are over the span from first to last note."""

    level: int
    notes: int
    rows: int
    length_s: float
    mean_notes_per_s: float
    peak_notes_per_s: float  # over any PEAK_WINDOW_S
    mean_rows_per_s: float
    chord_share: float  # of rows
    hold_share: float  # of notes
    lane_shares: tuple[float, ...]  # of notes
    left_share: float  # of notes
    lane_repeat_share: float  # of rows that use a lane of the row before
    x2_windows: int
    x2_coverage: float


def level(chart: Chart, timing: TempoMap) -> int:
    """The strain model's level, from 1 up, whatever the chart says of itself."""
    return whole_level(rows_of(chart, timing))


def rows_of(chart: Chart, timing: TempoMap) -> list[Row]:
    times_s = timing.seconds_of(tone.beat for tone in chart.tones)
    return group_rows(
        (time_s, tone.quadrant, bool(tone.hold_beats))
        for time_s, tone in zip(times_s, chart.tones, strict=True)
    )


def group_rows(notes: Iterable[tuple[float, int, bool]]) -> list[Row]:
    """Rows in order of time, from notes as (seconds, lane, whether it is a hold)."""
    rows: list[Row] = []
    for time_s, lane, is_hold in sorted(notes):
        bit = 1 << lane % QUADRANTS
        if rows and rows[-1].time_s == time_s:
            rows[-1] = Row(time_s, rows[-1].lanes | bit, rows[-1].holds + is_hold)
        else:
            rows.append(Row(time_s, bit, int(is_hold)))
    return rows


def strain_level(rows: Sequence[Row], model: StrainModel = STRAIN) -> float:
    """The level before it is rounded."""
    if not rows:
        return 0.0
    fade_s, extra_note, hold, peakiness, scale, curve, endurance = model
    strain = total = 0.0
    last_s = rows[0].time_s
    for time_s, lanes, holds in rows:
        effort = 1 + extra_note * (lanes.bit_count() - 1) + hold * holds
        strain = strain * math.exp((last_s - time_s) / fade_s) + effort / fade_s
        total += strain**peakiness
        last_s = time_s
    minutes = max(rows[-1].time_s - rows[0].time_s, 1.0) / 60
    return float(scale * (total / len(rows)) ** (curve / peakiness) * minutes**endurance)


def figures(chart: Chart, timing: TempoMap) -> Figures:
    rows = rows_of(chart, timing)
    notes = len(chart.tones)
    start_s, end_s = (rows[0].time_s, rows[-1].time_s) if rows else (0.0, 0.0)
    length_s = end_s - start_s
    lanes = [sum(tone.quadrant == lane for tone in chart.tones) for lane in range(QUADRANTS)]
    repeats = sum(bool(rows[at - 1].lanes & rows[at].lanes) for at in range(1, len(rows)))
    return Figures(
        level=whole_level(rows),
        notes=notes,
        rows=len(rows),
        length_s=length_s,
        mean_notes_per_s=notes / max(length_s, PEAK_WINDOW_S),
        peak_notes_per_s=_most_notes_in_window(rows) / PEAK_WINDOW_S,
        mean_rows_per_s=len(rows) / max(length_s, PEAK_WINDOW_S),
        chord_share=_share(sum(row.lanes.bit_count() > 1 for row in rows), len(rows)),
        hold_share=_share(sum(row.holds for row in rows), notes),
        lane_shares=tuple(_share(count, notes) for count in lanes),
        left_share=_share(lanes[0] + lanes[1], notes),
        lane_repeat_share=_share(repeats, len(rows) - 1),
        x2_windows=len(chart.x2),
        x2_coverage=_share(x2_length_s(chart.x2, timing, start_s, end_s), length_s),
    )


def whole_level(rows: Sequence[Row]) -> int:
    return max(round(strain_level(rows)), 1)


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0


def _most_notes_in_window(rows: Sequence[Row]) -> int:
    most = inside = first = 0
    for row in rows:
        inside += row.lanes.bit_count()
        while row.time_s - rows[first].time_s > PEAK_WINDOW_S - 1e-6:
            inside -= rows[first].lanes.bit_count()
            first += 1
        most = max(most, inside)
    return most


def x2_length_s(
    windows: Iterable[X2Window], timing: TempoMap, start_s: float, end_s: float
) -> float:
    """How long any window is open between two times."""
    open_s, reached_s = 0.0, start_s
    for opens_s, closes_s in sorted(timing.seconds_of((w.start_beat, w.end_beat)) for w in windows):
        closes_s = min(closes_s, end_s)
        open_s += max(closes_s - max(opens_s, reached_s), 0.0)
        reached_s = max(reached_s, closes_s)
    return open_s
