"""The fewest tempo segments that keep the beats on the sound.

Several readings of the song compete for each half second: the best steady grid, the grid of each
long run of tracked beats, and a map that follows the track. Changing from one to another costs
more than a few bars of doubt can win, so a steady song keeps its one grid through every break.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from chartkit.analysis import steady
from chartkit.analysis.attacks import Doubles, moving_mean
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.follow import Followed, Run, follow
from chartkit.analysis.pulse import track
from chartkit.analysis.steady import Steady

BIN_S = 0.5
SWITCH_COST = 14.0
FOLLOW_COST_PER_S = 0.6
MIN_RUN_BEATS = 16
ON_GRID_S = 0.012
SYNCOPATION_DISCOUNT = 0.8
MEET_S = 0.005  # two grids this close on a beat share it
MEET_BONUS = 4.0


class Span(NamedTuple):
    grid: Steady | None  # None follows the track
    start_s: float
    end_s: float


def fitted_beats_s(evidence: Evidence, period_s: float) -> Doubles:
    """The beats of the fitted map, from before the audio to after it."""
    whole = steady.refined(steady.search(evidence, period_s), evidence, 0, evidence.duration_s)
    followed = follow(evidence, track(evidence, period_s))
    if followed is None:
        return beats_of(whole, evidence)
    grids = _grids(whole, followed.runs, evidence)
    spans = _choose(grids, followed, evidence)
    if any(span.grid is not whole for span in spans):
        # Now that each grid's extent is known, fit it to all of that and choose again.
        longest = {span.grid: span for span in sorted(spans, key=lambda s: s.end_s - s.start_s)}
        grids = [
            steady.refined(grid, evidence, span.start_s, span.end_s)
            for grid, span in longest.items()
            if grid
        ]
        spans = _choose([whole, *grids], followed, evidence)
    parts = [
        beats_of(steady.refined(span.grid, evidence, span.start_s, span.end_s), evidence)
        if span.grid and len(spans) > 1
        else beats_of(span.grid, evidence)
        if span.grid
        else followed.beats_s
        for span in spans
    ]
    beats_s = parts[0]
    for span, part in zip(spans[1:], parts[1:], strict=True):
        beats_s = _joined(beats_s, part, span.start_s, evidence)
    return beats_s


def beats_of(grid: Steady, evidence: Evidence) -> Doubles:
    return grid.beats_s(-2 * grid.period_s, evidence.duration_s + 2 * grid.period_s)


def _grids(whole: Steady, runs: list[Run], evidence: Evidence) -> list[Steady]:
    """The whole song's grid, and those of long runs that no other already covers."""
    grids = [whole]
    for run in sorted(runs, key=lambda run: run.start_s - run.end_s):
        beats_s = run.grid.beats_s(run.start_s - 0.01, run.end_s + 0.01)
        if len(beats_s) >= MIN_RUN_BEATS and all(
            grid.misses_s(beats_s).max() > ON_GRID_S for grid in grids
        ):
            grids.append(steady.refined(run.grid, evidence, run.start_s, run.end_s))
    return grids


def _choose(grids: list[Steady], followed: Followed, evidence: Evidence) -> list[Span]:
    bins = int(evidence.duration_s / BIN_S) + 1
    whole = grids[0]

    def binned(beats_s: Doubles, values: Doubles) -> Doubles:
        where = np.clip(beats_s / BIN_S, 0, bins - 1).astype(np.intp)
        return np.asarray(np.bincount(where, values, bins), np.float64)

    readings = [*(beats_of(grid, evidence) for grid in grids), followed.beats_s]
    fits = np.array([binned(beats_s, evidence.fit_at(beats_s)) for beats_s in readings])
    gains = fits - fits[0]
    for gain, beats_s in zip(gains[1:], readings[1:], strict=True):
        # Beats that keep to divisions of the steady grid are far more often syncopation.
        misses_s = np.minimum(whole.misses_s(beats_s, 4), whole.misses_s(beats_s, 3))
        kept = moving_mean((misses_s < ON_GRID_S).astype(np.float32), 13)
        kept_in_bin = np.interp((np.arange(bins) + 0.5) * BIN_S, beats_s, kept)
        ahead = moving_mean(gain, 13) > 0
        gain *= 1 - SYNCOPATION_DISCOUNT * np.clip((kept_in_bin - 0.55) / 0.3, 0, 1) * ahead
    gains[-1] -= FOLLOW_COST_PER_S * BIN_S

    totals = np.zeros((bins + 1, len(readings)))
    totals[0, 1:] = -1.0  # a tie goes to the whole song's grid
    for at, gain in enumerate(gains.T):
        totals[at + 1] = np.maximum(totals[at], totals[at].max() - SWITCH_COST) + gain
    path = [int(totals[-1].argmax())]
    for before in totals[-2:0:-1]:
        stays = before[path[-1]] >= before.max() - SWITCH_COST
        path.append(path[-1] if stays else int(before.argmax()))

    spans, start_s = [], 0.0
    for reading, taken in groupby(reversed(path)):
        end_s = start_s + len(list(taken)) * BIN_S
        spans.append(Span([*grids, None][reading], start_s, end_s))
        start_s = end_s
    return spans


def _joined(early_s: Doubles, late_s: Doubles, near_s: float, evidence: Evidence) -> Doubles:
    """One reading up to a beat near `near_s`, and another from there on.

    They meet on a shared beat where there is one; otherwise one odd beat lies between them.
    """
    centre = int(np.searchsorted(early_s, near_s))
    lasts = np.arange(max(centre - 8, 1), min(centre + 8, len(early_s)))
    nearest = np.rint(np.interp(early_s[lasts], late_s, np.arange(len(late_s)))).astype(np.intp)
    gaps_s = early_s[lasts] - late_s[nearest]
    late_fits = np.cumsum(evidence.fit_at(late_s[nearest[0] : nearest[-1] + 1]))
    scores = np.cumsum(evidence.fit_at(early_s[lasts])) - late_fits[nearest - nearest[0]]
    scores += MEET_BONUS * np.exp(-abs(gaps_s) / (2 * MEET_S))
    best = int(scores.argmax())
    shift_s = gaps_s[best] if abs(gaps_s[best]) <= MEET_S else 0.0
    return np.concatenate([early_s[: lasts[best] + 1], late_s[nearest[best] + 1 :] + shift_s])
