"""A steady grid: one tempo and one phase, fitted over a long stretch."""

import math
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles, attack_at
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.spectra import MEL_FPS

ON_GRID_S = 0.012
SEARCH_SHARE = 0.03  # how far the tempo may be from the rough one
HARMONICS = 4
REACH_MS = 24  # how far the fine envelope may move either end of the network's grid
GROUPS = 24
ROUND_BPMS = (1, 0.5, 0.1, 0.01, 0.001, 0.0001)
ROUND_FIT = 0.98  # a rounder tempo is taken if it fits this well against the best


class Steady(NamedTuple):
    period_s: float
    beat_s: float  # any one of its beats

    def beats_s(self, start_s: float, end_s: float) -> Doubles:
        first = math.ceil((start_s - self.beat_s) / self.period_s)
        last = math.floor((end_s - self.beat_s) / self.period_s)
        return self.beat_s + self.period_s * np.arange(first, last + 1, dtype=np.float64)

    def covering_s(self, duration_s: float) -> Doubles:
        """Its beats from before the audio to after it."""
        return self.beats_s(-2 * self.period_s, duration_s + 2 * self.period_s)

    def differs_from(self, other: "Steady") -> bool:
        return abs(self.period_s / other.period_s - 1) > 0.01

    def on_divisions(self, times_s: Doubles) -> Doubles:
        """1 for each time on a sixteenth or a triplet, else 0."""
        misses_s = np.minimum(self.misses_s(times_s, 4), self.misses_s(times_s, 3))
        return (misses_s < ON_GRID_S).astype(np.float64)

    def misses_s(self, times_s: Doubles, division: int = 1) -> Doubles:
        """How far each time is from the nearest beat, or the nearest division of one."""
        step_s = self.period_s / division
        return abs((times_s - self.beat_s + step_s / 2) % step_s - step_s / 2)


def search(evidence: Evidence, period_s: float) -> Steady:
    """The whole song's best steady grid near `period_s`, by the network's output alone."""
    size = 1 << (16 * len(evidence.beat)).bit_length()
    spectrum = abs(np.fft.rfft(evidence.beat - evidence.beat.mean(), size, norm="ortho"))
    centre = size / (period_s * MEL_FPS)
    bins = np.arange(centre * (1 - SEARCH_SHARE), centre * (1 + SEARCH_SHARE), 1 / HARMONICS)
    harmonics = np.rint(bins * np.arange(1, HARMONICS + 1)[:, None]).astype(np.intp)
    strength = spectrum.take(harmonics, mode="clip").sum(axis=0)
    return phased(evidence, size / float(bins[strength.argmax()]) / MEL_FPS)


def phased(evidence: Evidence, period_s: float) -> Steady:
    """The grid of exactly this period that the network likes best."""
    phases_s = np.arange(0, period_s, 0.004)
    beats_s = np.arange(0, evidence.duration_s, period_s)
    fits = evidence.odds_at(phases_s[:, None] + beats_s).sum(axis=1)
    return Steady(period_s, float(phases_s[fits.argmax()]))


def refined(
    grid: Steady, evidence: Evidence, start_s: float, end_s: float, *, keep_tempo: bool = False
) -> Steady:
    """Move both ends of a grid onto the attacks between two times, preferring a round tempo."""
    beats_s = grid.beats_s(start_s - 0.03, end_s + 0.03)
    if len(beats_s) < 4:
        return grid
    middle_s, half_s = (beats_s[0] + beats_s[-1]) / 2, (beats_s[-1] - beats_s[0]) / 2
    lags_ms = np.arange(-2 * REACH_MS, 2 * REACH_MS + 1, 1.0)
    around_s = beats_s[:, None] + lags_ms[::2] / 1e3
    profiles = attack_at(evidence.attacks, around_s)
    profiles += 0.5 * attack_at(evidence.attacks, around_s + grid.period_s / 2)
    firsts = np.unique(np.arange(GROUPS) * len(beats_s) // GROUPS)
    places = np.add.reduceat(beats_s - middle_s, firsts) / np.diff(firsts, append=len(beats_s))
    groups = np.add.reduceat(profiles, firsts)
    shifts_ms = np.arange(-REACH_MS, REACH_MS + 0.1, 0.5)
    # Of two like attacks, such as a flam's, the one nearer the network's beat is meant.
    nearness = np.exp(-0.5 * (shifts_ms / REACH_MS) ** 2)

    def fits(tilts_ms: Doubles) -> Doubles:
        """(tilts, shifts): a tilt moves the last beat later and the first as much earlier."""
        total = np.zeros((len(tilts_ms), len(shifts_ms)))
        for place_s, group in zip(places, groups, strict=True):
            lags = tilts_ms[:, None] * (place_s / half_s) + shifts_ms
            total += np.interp(lags, lags_ms[::2], group, left=0, right=0)
        return total

    def bpm_of(tilt_ms: float) -> float:
        return float(60 / (grid.period_s * (1 + tilt_ms / 1e3 / half_s)))

    if keep_tempo:
        bpms = np.array([60 / grid.period_s])
    else:
        best_bpm = bpm_of(shifts_ms[::2][(fits(shifts_ms[::2]) * nearness).max(axis=1).argmax()])
        bpms = np.array([*(round(best_bpm / step) * step for step in ROUND_BPMS), best_bpm])
    candidates = fits((60 / bpms / grid.period_s - 1) * half_s * 1e3)
    peaks = (candidates * nearness).max(axis=1)
    chosen = int(np.argmax(peaks >= peaks[-1] - (1 - ROUND_FIT) * abs(peaks[-1])))
    shift_ms = shifts_ms[(candidates[chosen] * nearness).argmax()]
    period_s = 60 / float(bpms[chosen])
    return Steady(period_s, float(middle_s + shift_ms / 1e3 - period_s * (len(beats_s) - 1) / 2))
