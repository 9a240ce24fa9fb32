"""A map that follows players: straight pieces through tracked beats, as few as jitter allows."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chartkit.analysis.attacks import Doubles, attack_at
from chartkit.analysis.evidence import Evidence, at_times
from chartkit.analysis.slips import without_slips
from chartkit.analysis.spectra import MEL_FPS
from chartkit.analysis.steady import Steady

MIN_BEATS = 6
# Third differences cancel a steady tempo and a steady change of it. This is their median size.
THIRD_DIFFERENCE_JITTERS = 3.0
MIN_JITTER_S = 0.0006
MAX_JITTER_S = 0.007
PIECE_COST = 7.0  # in squared jitters
MISS_JITTERS = 3.0
MACHINE_JITTER_S = 0.0018  # no player is this even
RUN_COST_S = 0.025  # a run is a piece of a much coarser line
RUN_MISS_S = 0.012
RUN_SHARE = 0.85
MAX_PIECE_BEATS = 96
SNAP_S = 0.024
NETWORK_JITTER_S = 0.004


class Run(NamedTuple):
    """A stretch in which the tracked beats keep one tempo."""

    grid: Steady
    start_s: float
    end_s: float


class Followed(NamedTuple):
    beats_s: Doubles  # from before the audio to after it
    runs: list[Run]
    jitter_s: float  # of one hit about the line


def follow(evidence: Evidence, tracked_s: Doubles) -> Followed | None:
    """None where too few beats were heard to draw a line through."""
    if len(tracked_s) < MIN_BEATS:
        return None
    times_s, weights = _on_attacks(evidence, tracked_s)
    heard = np.flatnonzero(weights > 0.15 * weights.max())
    if len(heard) < MIN_BEATS:
        return None
    times_s, weights = (values[heard[0] : heard[-1] + 1] for values in (times_s, weights))
    weights = weights / np.median(weights[heard - heard[0]])
    jitter_s = min(max(_jitter_s(times_s, weights), MIN_JITTER_S), MAX_JITTER_S)
    times_s, weights = without_slips(times_s, weights, evidence)

    # A beat that agrees with its neighbours on neither side is a stray hit.
    bends_s = np.pad(abs(np.diff(times_s, 2)), 2, constant_values=np.inf)
    stray_s = sliding_window_view(bends_s, 3).min(axis=1)
    weights = np.minimum(weights, 1.2) / (1 + (stray_s / (3 * jitter_s)) ** 2) + 1e-3
    # A soft passage of a tight song has more jitter, and gets no more corners for it.
    wobbles_s = np.pad(abs(np.diff(times_s, 3)), (8, 9), mode="reflect")
    local_s = np.median(sliding_window_view(wobbles_s, 15), axis=1) / THIRD_DIFFERENCE_JITTERS
    is_loose = local_s > max(1.5 * jitter_s, MACHINE_JITTER_S)
    weights[is_loose] *= (jitter_s / np.minimum(local_s[is_loose], MAX_JITTER_S)) ** 2

    errors = _line_errors(times_s, weights)
    knots, run_knots = (
        _corners(errors + cost) for cost in (PIECE_COST * jitter_s**2, RUN_COST_S**2)
    )
    inside_s = _polyline(times_s, weights, knots)
    # Pieces were chosen apart; joined, they can cut a curve short. Bend again where they do.
    allowed_s = MACHINE_JITTER_S if jitter_s < MACHINE_JITTER_S else MISS_JITTERS * jitter_s
    missed = np.flatnonzero(abs(inside_s - times_s) * np.sqrt(weights) > allowed_s)
    inside_s = _polyline(
        times_s, weights, sorted({*knots, *np.clip(missed, 1, len(times_s) - 2).tolist()})
    )
    if np.diff(inside_s).min() < 0.05:
        return None
    first, last = (Steady(b_s - a_s, a_s) for a_s, b_s in (inside_s[:2], inside_s[-2:]))
    before_s = first.beats_s(-2 * first.period_s, inside_s[0] - 0.01)
    after_s = last.beats_s(inside_s[-1] + 0.01, evidence.duration_s + 2 * last.period_s)
    runs = _runs(inside_s, run_knots)
    return Followed(np.concatenate([before_s, inside_s, after_s]), runs, jitter_s)


def _runs(beats_s: Doubles, knots: list[int]) -> list[Run]:
    """The stretches between knots, joined for as long as one line passes near all their beats."""

    def line(start: int, end: int) -> Steady | None:
        counts, part_s = np.arange(end - start + 1) - (end - start) / 2, beats_s[start : end + 1]
        period_s = float(counts @ part_s / (counts @ counts))
        misses_s = abs(part_s - part_s.mean() - period_s * counts)
        is_near = np.mean(misses_s < RUN_MISS_S) > RUN_SHARE
        return Steady(period_s, float(part_s.mean() + period_s * counts[0])) if is_near else None

    runs: list[Run] = []
    first = 0
    for start, end in pairwise(knots):
        if runs and (longer := line(first, end)):
            runs[-1] = Run(longer, float(beats_s[first]), float(beats_s[end]))
        else:
            start_s, end_s, first = float(beats_s[start]), float(beats_s[end]), start
            runs.append(Run(Steady((end_s - start_s) / (end - start), start_s), start_s, end_s))
    return runs


def _on_attacks(evidence: Evidence, tracked_s: Doubles) -> tuple[Doubles, Doubles]:
    """Each beat's exact time, and how far to trust it."""
    around_s = tracked_s[:, None] + np.arange(-2, 3) / MEL_FPS
    likelihood = at_times(evidence.beat, around_s)
    mass = likelihood**2 + 1e-4
    centres_s = (mass * around_s).sum(axis=1) / mass.sum(axis=1)

    lags_s = np.arange(-SNAP_S, SNAP_S, 0.001)
    attacks = attack_at(evidence.attacks, centres_s[:, None] + lags_s)
    best = (attacks * np.exp(-0.5 * (lags_s / SNAP_S) ** 2)).argmax(axis=1)
    clarity = np.clip((attacks[np.arange(len(best)), best] - 0.7) / 1.3, 0, 1)
    weights = likelihood.max(axis=1) * (0.25 + clarity) + 1e-6
    # Where players hit loosely, one attack is one player, and the network has heard them all.
    looseness = (_jitter_s(centres_s + clarity * lags_s[best], weights) / NETWORK_JITTER_S) ** 2
    pulls_s, usual_s = clarity * lags_s[best], float(np.average(lags_s[best], weights=weights))
    return centres_s + (pulls_s + looseness * usual_s) / (1 + looseness), weights


def _jitter_s(times_s: Doubles, weights: Doubles) -> float:
    sure = sliding_window_view(weights, 4).min(axis=1)
    return (
        float(np.median(abs(np.diff(times_s, 3))[sure >= np.median(sure)]))
        / THIRD_DIFFERENCE_JITTERS
    )


def _line_errors(times_s: Doubles, weights: Doubles) -> Doubles:
    """(last beat, length - 1): the squared error of a straight line through each stretch."""
    reach = min(MAX_PIECE_BEATS, len(times_s) - 1)

    def looking_back(values: Doubles) -> Doubles:
        return sliding_window_view(np.pad(values, (reach, 0)), reach + 1)[:, ::-1]

    w, x = looking_back(weights), np.arange(reach + 1.0)
    y = looking_back(times_s) - times_s[:, None]
    n, sx, sy, sxx, sxy, syy = (
        np.cumsum(w * term, axis=1)[:, 1:] for term in (1, x, y, x * x, x * y, y * y)
    )
    explained = (sxy - sx * sy / n) ** 2 / np.maximum(sxx - sx * sx / n, 1e-12)
    errors: Doubles = syy - sy * sy / n - explained
    return errors


def _corners(costs: Doubles) -> list[int]:
    """The beats where pieces meet, for the least total cost."""
    count, reach = costs.shape
    totals, lengths = np.zeros(count), [0] * count
    for end in range(1, count):
        options = totals[max(end - reach, 0) : end][::-1] + costs[end, : min(end, reach)]
        best = int(options.argmin())
        totals[end], lengths[end] = options[best], best + 1
    corners = [count - 1]
    while corners[-1]:
        corners.append(corners[-1] - lengths[corners[-1]])
    return corners[::-1]


def _polyline(times_s: Doubles, weights: Doubles, knots: list[int]) -> Doubles:
    """Each beat's time on the unbroken line of least squares: a tridiagonal system."""
    place = np.interp(np.arange(len(times_s)), knots, np.arange(len(knots)))
    piece = np.minimum(place.astype(np.intp), len(knots) - 2)
    right = place - piece
    left = 1 - right

    def summed(on_left: Doubles, on_right: Doubles) -> Doubles:
        size = len(knots)
        total = np.bincount(piece, weights * on_left, size)
        return np.asarray(total + np.bincount(piece + 1, weights * on_right, size), np.float64)

    diagonal, knots_s = summed(left**2, right**2), summed(left * times_s, right * times_s)
    beside = np.bincount(piece, weights * left * right)
    for at in range(1, len(knots)):
        factor = beside[at - 1] / diagonal[at - 1]
        diagonal[at] -= factor * beside[at - 1]
        knots_s[at] -= factor * knots_s[at - 1]
    knots_s[-1] /= diagonal[-1]
    for at in reversed(range(len(knots) - 1)):
        knots_s[at] = (knots_s[at] - beside[at] * knots_s[at + 1]) / diagonal[at]
    return np.interp(place, np.arange(len(knots)), knots_s)
