"""Undoing a track's slips onto the off-beat, where the network follows a syncopated passage."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chartkit.analysis.attacks import Doubles, moving_mean
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.switching import best_path

SPAN_BEATS = 6  # a slip takes at most this long, with as long at one tempo on either side
SAME_TEMPO = 0.04
HALF_BEAT_TOLERANCE = 0.13
# Half a beat was really dropped if this long a stretch says so, or this share of a short song.
REAL_S = 30.0
REAL_SHARE = 0.25
STUMBLE = 0.04
STUMBLE_S = 10.0  # the same, where the tempo stumbles


class Slip(NamedTuple):
    last_before: int
    first_after: int
    extra_beats: float  # a half, or minus a half


def without_slips(
    times_s: Doubles, weights: Doubles, evidence: Evidence
) -> tuple[Doubles, Doubles]:
    """The beats and their weights, with passages on the off-beat put back on the song's side.

    Every slip is first undone. Then the beat or the off-beat of that smooth track is chosen.
    """
    if not (slips := _slips(times_s)):
        return times_s, weights
    counts, settled = np.arange(len(times_s), dtype=np.float64), np.ones(len(times_s), bool)
    for last_before, first_after, extra_beats in slips:
        counts[first_after:] += extra_beats
        settled[last_before + 1 : first_after] = False
    whole = np.arange(counts[-1])
    sides_s = np.interp(np.stack([whole, whole + 0.5]), counts[settled], times_s[settled])

    # Where the tempo stumbles anyway, the track may have changed sides unnoticed.
    periods_s = np.gradient(sides_s[0])
    stumbles = abs(periods_s / moving_mean(periods_s, SPAN_BEATS) - 1) > STUMBLE
    real_s = min(REAL_S, REAL_SHARE * (times_s[-1] - times_s[0]))
    costs = np.where(stumbles, min(STUMBLE_S, real_s), real_s) / np.median(periods_s)
    leads = np.clip((evidence.odds_at(sides_s[1]) - evidence.odds_at(sides_s[0])) / 2, -1, 1)
    chosen = whole + np.array(best_path(np.stack([0 * leads, leads]), costs)) / 2
    chosen = chosen[chosen <= counts[-1]]
    return np.interp(chosen, counts[settled], times_s[settled]), np.interp(chosen, counts, weights)


def _slips(times_s: Doubles) -> list[Slip]:
    if len(times_s) < 3 * SPAN_BEATS + 2:
        return []
    spans_s = sliding_window_view(np.diff(times_s), SPAN_BEATS)
    periods_s = np.median(spans_s, axis=1)
    before_s, after_s = periods_s[: -2 * SPAN_BEATS], periods_s[2 * SPAN_BEATS :]
    extra = spans_s[SPAN_BEATS:-SPAN_BEATS].sum(axis=1) / (before_s + after_s) * 2 - SPAN_BEATS
    misses = abs(abs(extra) - 0.5)
    slipped = (abs(before_s / after_s - 1) < SAME_TEMPO) & (misses < HALF_BEAT_TOLERANCE)
    slips: list[Slip] = []
    for sign, group in groupby(range(len(extra)), lambda at: slipped[at] * np.sign(extra[at])):
        starts = [at + SPAN_BEATS for at in group]
        if sign and len(starts) > 1 and (not slips or starts[0] >= slips[-1].first_after - 2):
            first_after = max(starts[0] + SPAN_BEATS, starts[-1] + 1)
            slips.append(Slip(starts[-1], first_after, float(sign) / 2))
    return slips
