"""Undoing a track's slips onto the off-beat, where the network follows a syncopated passage."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chartkit.analysis.attacks import Doubles

SPAN_BEATS = 8  # a slip takes at most this long, with as long at one tempo on either side
SAME_TEMPO = 0.04
HALF_BEAT_TOLERANCE = 0.13
EXACT_TOLERANCE = 0.035
REAL_SHARE = 0.25  # a song that stays so long on each side has really dropped half a beat


class Slip(NamedTuple):
    last_before: int
    first_after: int
    extra_beats: float  # a half, or minus a half
    miss_beats: float  # how far from exactly that


def without_slips(times_s: Doubles, weights: Doubles) -> tuple[Doubles, Doubles]:
    """The beats and their weights, with passages on the off-beat put back on the song's side."""
    slips = _slips(times_s)
    if len(slips) % 2:
        # Slips that pair up are detours. One that does not may be an edit, which is seldom exact.
        odd = max(slips[::2], key=lambda slip: slip.miss_beats)
        in_mid_song = REAL_SHARE < odd.last_before / len(times_s) < 1 - REAL_SHARE
        if in_mid_song or odd.miss_beats > EXACT_TOLERANCE:
            slips.remove(odd)
    if not slips:
        return times_s, weights
    counts, settled = np.arange(len(times_s), dtype=np.float64), np.ones(len(times_s), bool)
    for last_before, first_after, extra_beats, _ in slips:
        counts[first_after:] += extra_beats
        settled[last_before + 1 : first_after] = False
    counts -= 0.5 * (weights @ (counts % 1 > 0) > weights.sum() / 2)
    whole = np.arange(np.ceil(counts[0]), counts[-1] + 0.1)
    return np.interp(whole, counts[settled], times_s[settled]), np.interp(whole, counts, weights)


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
            miss = abs(abs(np.median(extra[np.subtract(starts, SPAN_BEATS)])) - 0.5)
            slips.append(Slip(starts[-1], first_after, float(sign) / 2, float(miss)))
    return slips
