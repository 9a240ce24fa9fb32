"""X2 windows: whole phrases at the song's high points."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.song import Analysis
from chartkit.chart import QUADRANTS, X2Window
from chartkit.compose.moves import LANES
from chartkit.difficulty import MAX_X2_SHARE

_LEAST_SHARE, _AIMED_SHARE, _MOST_SHARE = 1 / 6, 0.19, 0.25
_PHRASE_S = 7.5
_CROWDING = 0.06  # what a phrase loses, in intensity, for a window next to it


class Phrase(NamedTuple):
    start_beat: Fraction
    end_beat: Fraction
    start_s: float
    end_s: float
    intensity: float


def high_points(analysis: Analysis, easiest_s: Doubles) -> list[Phrase]:
    """`easiest_s` are the rows that every difficulty has: each window must hold some."""
    played_s = float(easiest_s[-1] - easiest_s[0])
    song_s = min(analysis.duration_s, 1.15 * played_s)  # less any long silence at its ends
    bar_s = max(float(np.median(np.diff(analysis.bars.lines_s))), 0.01)
    bars = 2 ** max(round(np.log2(_PHRASE_S / bar_s)), 0)
    best: list[Phrase] = []
    # A short song has no room for phrases of the usual length.
    while bars:
        chosen = _strongest(list(_phrases(analysis, bars)), easiest_s, song_s)
        best = max(best, chosen, key=_length_s)
        if _length_s(best) >= _LEAST_SHARE * song_s:
            break
        bars //= 2
    return sorted(best or _one_pulse(analysis, easiest_s))


def windows(
    phrases: Sequence[Phrase], hoped: Sequence[int], times_s: Sequence[float], lanes: Sequence[int]
) -> tuple[X2Window, ...]:
    """Give each phrase a quadrant that is busy in it: the least used, or else the one hoped for."""
    busy = []
    for phrase in phrases:
        inside = lanes[slice(*(bisect_left(times_s, t - 1e-6) for t in phrase[2:4]))]
        notes = [lane for row in inside for lane in LANES[row]]
        even_share = min(max(len(notes) // QUADRANTS, 1), len(notes))
        busy.append([q for q in range(QUADRANTS) if notes.count(q) >= even_share])
    quadrants, used = list(hoped), [0] * QUADRANTS
    for at in sorted(
        range(len(phrases)), key=lambda at: (len(busy[at]), hoped[at] not in busy[at])
    ):
        _, _, quadrants[at] = min((used[q], q != hoped[at], q) for q in busy[at])
        used[quadrants[at]] += 1
    return tuple(
        X2Window(p.start_beat, p.end_beat, q) for p, q in zip(phrases, quadrants, strict=True)
    )


def _length_s(phrases: Sequence[Phrase]) -> float:
    return sum(phrase.end_s - phrase.start_s for phrase in phrases)


def _phrases(analysis: Analysis, bars: int) -> Iterator[Phrase]:
    (lines, lines_s), intensity = analysis.bars, analysis.form.intensity
    for passage in analysis.form.passages:
        for start in range(passage.start, passage.end - bars + 1, bars):
            end = start + bars
            start_s, end_s = lines_s[[start, end]].tolist()
            if 0 <= start_s < end_s <= analysis.duration_s:
                level = float(intensity[start:end].mean())
                yield Phrase(lines[start], lines[end], start_s, end_s, level)


def _strongest(phrases: list[Phrase], easiest_s: Doubles, song_s: float) -> list[Phrase]:
    starts_s, ends_s, intensity = np.array([p[2:] for p in phrases]).reshape(-1, 3).T
    rows = np.searchsorted(easiest_s, ends_s - 1e-6) - np.searchsorted(easiest_s, starts_s - 1e-6)
    rate = rows / (ends_s - starts_s)
    worth = np.where(rows > 0, intensity + 0.15 * rate / rate.max(initial=1e-9), -np.inf)
    lowest = float(np.median(worth)) - _CROWDING if phrases else 0.0
    chosen: list[Phrase] = []
    covered_s = 0.0
    while covered_s < _AIMED_SHARE * song_s and worth.max(initial=-np.inf) > -np.inf:
        at = int(worth.argmax())
        if worth[at] < lowest and covered_s >= _LEAST_SHARE * song_s:
            break
        worth[at] = -np.inf
        if covered_s + ends_s[at] - starts_s[at] <= _MOST_SHARE * (easiest_s[-1] - easiest_s[0]):
            chosen.append(phrases[at])
            covered_s += ends_s[at] - starts_s[at]
            worth[max(at - 1, 0) : at + 2] -= _CROWDING
    return chosen


def _one_pulse(analysis: Analysis, easiest_s: Doubles) -> list[Phrase]:
    """For bars so long that none fits: the pulse that has the most rows."""
    timing, most_s = analysis.grid.timing, 0.9 * MAX_X2_SHARE * (easiest_s[-1] - easiest_s[0])
    pulses = timing.pulses(0.0, analysis.duration_s)
    pulses_s = timing.seconds_of(pulses)
    rows = np.diff(np.searchsorted(easiest_s, np.array(pulses_s) - 1e-6)).tolist()
    options = [
        Phrase(*beats, start_s, end_s, count)
        for beats, (start_s, end_s), count in zip(
            pairwise(pulses), pairwise(pulses_s), rows, strict=True
        )
        if count and end_s - start_s <= most_s
    ]
    return [max(options, key=lambda phrase: phrase.intensity)] if options else []
