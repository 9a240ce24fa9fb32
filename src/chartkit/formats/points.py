"""Tempo maps as timing points: the times at which a steady grid starts.

That is how osu!, Quaver and FNF store them. A list of points has no stops, delays or warps, so it
is also the way to a map for the formats that count ticks.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise, zip_longest
from typing import NamedTuple

from chartkit.timing import ZERO, Metre, Tempo, TempoMap

_SAME_S = 1e-5
_EXACT_PER_BEAT = 48
_BRIDGE_BEATS = Fraction(1, 4)
# Slower cannot be stored in a MIDI file, and faster is no tempo that a grid is of use for.
_MIN_BPM, _MAX_BPM = 10, 2000


class Point(NamedTuple):
    time_s: float
    bpm: float
    numerator: int = 4
    denominator: int = 4
    opens_bar: bool = True


def is_musical(bpm: float) -> bool:
    """Other tempos are how mappers freeze or flash the screen."""
    return _MIN_BPM <= bpm <= _MAX_BPM


def size_of(timing: TempoMap) -> int:
    return sum(map(len, (timing.tempos, timing.metres, timing.stops, timing.delays, timing.warps)))


def change_beats(timing: TempoMap) -> set[Fraction]:
    """Every beat on which something happens."""
    beats = {tempo.beat for tempo in timing.tempos} | {metre.beat for metre in timing.metres}
    beats.update(pause.beat for pause in timing.stops + timing.delays)
    return beats.union(*((warp.beat, warp.beat + warp.length_beats) for warp in timing.warps))


def points_of(timing: TempoMap, start: Fraction) -> list[Point]:
    """The map from beat `start` on. After a change in mid-bar, the next bar line is a point too."""
    beats = [start, *sorted(beat for beat in change_beats(timing) if beat > start)]
    stops_s = dict(timing.stops)
    points: list[Point] = []
    for beat, following in zip_longest(beats, beats[1:]):
        bar = timing.bar_at(beat)
        opens_bar = timing.bar_start(bar) == beat
        anchors = {beat: opens_bar}
        if not opens_bar:
            bar_end = timing.bar_start(bar + 1)
            anchors |= {min(Fraction(math.ceil(beat)), bar_end): False, bar_end: True}
        bpm, metre = timing.bpm_at(beat), timing.metre_at(beat)
        while not is_musical(bpm):
            bpm *= 2 if bpm < _MIN_BPM else 0.5
        for at in (at for at in anchors if following is None or at < following):
            time_s = timing.seconds(at) + stops_s.get(at, 0.0)
            points.append(Point(time_s, bpm, metre.numerator, metre.denominator, anchors[at]))
    return _spaced(points)


def _spaced(points: Sequence[Point]) -> list[Point]:
    """Without the points that the next one overrules at once."""
    kept = [a for a, b in pairwise(points) if (b.time_s - a.time_s) * a.bpm / 60 > 1 / 96]
    return [*kept, points[-1]]


def tempo_map_of(points: Sequence[Point]) -> TempoMap:
    """A map whose beat 0 is the first point, and in which every point is on a simple beat.

    Where a point is not on the grid of the one before, a quarter of a beat is stretched to reach
    it. All other beats keep their times, so notes on either grid have simple beats.
    """
    points = _spaced(sorted(points, key=lambda point: point.time_s))
    first = points[0]
    bpms = {ZERO: first.bpm}
    metres = [Metre(ZERO, first.numerator, first.denominator)]
    beat, time_s, bpm = ZERO, first.time_s, first.bpm
    for point in points[1:]:
        gap_beats = (point.time_s - time_s) * bpm / 60
        step = Fraction(round(gap_beats * _EXACT_PER_BEAT), _EXACT_PER_BEAT)
        if step and abs(step - gap_beats) * 60 / bpm < _SAME_S:
            time_s += step * 60 / bpm
        else:
            step = max(round(gap_beats / _BRIDGE_BEATS), 1) * _BRIDGE_BEATS
            steady = step - _BRIDGE_BEATS
            bpms[beat + steady] = round(bpm * _BRIDGE_BEATS / (gap_beats - steady), 9)
            time_s = point.time_s
        beat += step
        bpms[beat] = bpm = point.bpm
        metre = Metre(beat, point.numerator, point.denominator)
        mid_bar = (beat - metres[-1].beat) % metres[-1].bar_beats
        if metre[1:] != metres[-1][1:] or (point.opens_bar and mid_bar):
            metres.append(metre)
    tempos = [Tempo(*item) for item in bpms.items()]
    tempos[1:] = [b for a, b in pairwise(tempos) if b.bpm != a.bpm]
    return TempoMap(first.time_s, tuple(tempos), tuple(metres))


def bar_before(timing: TempoMap, beat: Fraction) -> Fraction:
    """Beat 0, or the bar line at or before `beat` where that is a pickup."""
    return timing.bar_start(timing.bar_at(beat)) if beat < 0 else ZERO


def from_time_zero(timing: TempoMap, first_note_s: float) -> TempoMap:
    """A map like `timing`, for formats whose beat 0 is the audio's first sample.

    Whole beats at a tempo of their own lead to the first bar line, or to the beat of an earlier
    note. From there on both maps have the same grid.
    """
    zero = timing.beat_at(0.0)
    bar = timing.bar_at(zero + 1e-6)
    if abs(timing.seconds(start := timing.bar_start(bar))) < _SAME_S:
        first, *rest = points_of(timing, start)
        if first.time_s < _SAME_S:
            return tempo_map_of([first._replace(time_s=0.0), *rest])
    start = timing.bar_start(timing.bar_at(zero + 0.5) + 1)
    if (first_beat := timing.beat_at(first_note_s) + 1e-6) < start:
        whole = math.floor(first_beat)
        start = (
            Fraction(whole) if whole > zero + 0.5 else (math.floor(zero * 4) + 1) * _BRIDGE_BEATS
        )
    points = points_of(timing, start)
    lead = points[0]
    lead_beats = round(lead.time_s * lead.bpm / 60)
    bpm = lead_beats * 60 / lead.time_s if lead_beats else lead.bpm
    # A point so near would overrule the one at time 0.
    later = [point for point in points if point.time_s * bpm / 60 > 1 / 48]
    return tempo_map_of([lead._replace(time_s=0.0, bpm=bpm), *later])
