"""The fewest tempo segments that keep the beats on the sound.

Several readings of the song compete for each half second: the best steady grid, the grid of each
long run of tracked beats, and a map that follows the track. Changing from one to another costs
more than a few bars of doubt can win, so a steady song keeps its one grid through every break.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from chartkit.analysis import steady
from chartkit.analysis.attacks import Doubles, attack_at, moving_mean
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.follow import Followed, Run, follow
from chartkit.analysis.pulse import track
from chartkit.analysis.steady import Steady

BIN_S = 0.5
SWITCH_COST = 14.0
FOLLOW_COST_PER_S = 0.6
LIVE_FOLLOW_COST_PER_S = 0.15
LIVE_SPAN_S = 10.0
IN_SYNC_S = 0.021
MIN_RUN_BEATS = 16
ON_GRID_S = 0.012
SYNCOPATION_DISCOUNT = 0.8
HEARD_ATTACK = 2.0
MIN_TRUST = 0.3
MIN_EXCURSION_S = 8.0
MIN_OFF_GRID_ATTACK = 20.0  # about eight clear hits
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
    spans = _choose(
        _distinct([whole], followed.runs, evidence), followed, evidence, FOLLOW_COST_PER_S
    )
    if [span.grid for span in spans] == [whole]:
        return beats_of(whole, evidence)
    if len(spans) > 1:
        # Now that each grid's extent is known, fit it to all of that and choose again.
        runs = [Run(grid, start_s, end_s) for grid, start_s, end_s in spans if grid]
        wander_s = sum(
            min(end_s - start_s, LIVE_SPAN_S if grid else np.inf) for grid, start_s, end_s in spans
        )
        # In a live take, a stretch that happens to fit a steady grid is no reason to stop following.
        cost = LIVE_FOLLOW_COST_PER_S if wander_s > evidence.duration_s / 2 else FOLLOW_COST_PER_S
        spans = _choose(_distinct([], runs, evidence) or [whole], followed, evidence, cost)
        spans = _without_excursions(spans, followed, evidence)
    parts = [
        beats_of(steady.refined(grid, evidence, start_s, end_s), evidence)
        if grid
        else followed.beats_s
        for grid, start_s, end_s in spans
    ]
    beats_s = parts[0]
    for span, part in zip(spans[1:], parts[1:], strict=True):
        beats_s = _joined(beats_s, part, span.start_s, evidence)
    heard_s = beats_s[evidence.odds_at(beats_s) > 0.5]
    if len(heard_s) and np.quantile(whole.misses_s(heard_s), 0.98) < IN_SYNC_S:
        return beats_of(whole, evidence)
    return beats_s


def beats_of(grid: Steady, evidence: Evidence) -> Doubles:
    return grid.beats_s(-2 * grid.period_s, evidence.duration_s + 2 * grid.period_s)


def _distinct(grids: list[Steady], runs: list[Run], evidence: Evidence) -> list[Steady]:
    """`grids`, and then that of each long run which none covers yet, the longest first."""
    for run in sorted(runs, key=lambda run: run.start_s - run.end_s):
        beats_s = run.grid.beats_s(run.start_s - 0.01, run.end_s + 0.01)
        if len(beats_s) >= MIN_RUN_BEATS and all(
            grid.misses_s(beats_s).max() > ON_GRID_S for grid in grids
        ):
            grids = [*grids, steady.refined(run.grid, evidence, run.start_s, run.end_s)]
    return grids


def _choose(
    grids: list[Steady], followed: Followed, evidence: Evidence, follow_cost_per_s: float
) -> list[Span]:
    bins = int(evidence.duration_s / BIN_S) + 1
    whole = grids[0]

    def binned(beats_s: Doubles, values: Doubles) -> Doubles:
        where = np.clip(beats_s / BIN_S, 0, bins - 1).astype(np.intp)
        return np.asarray(np.bincount(where, values, bins), np.float64)

    readings = [*(beats_of(grid, evidence) for grid in grids), followed.beats_s]
    fits = np.array([binned(beats_s, evidence.fit_at(beats_s)) for beats_s in readings])
    gains = fits - fits[0]
    middles_s = (np.arange(bins) + 0.5) * BIN_S
    for gain, beats_s in zip(gains[1:], readings[1:], strict=True):
        # A lead counts for less where it is only syncopation, or the network guessing in a break.
        syncopated = np.clip((moving_mean(_on_divisions(whole, beats_s), 13) - 0.55) / 0.3, 0, 1)
        heard = moving_mean(attack_at(evidence.attacks, beats_s), 9) / HEARD_ATTACK
        trust = (1 - SYNCOPATION_DISCOUNT * syncopated) * np.clip(heard, MIN_TRUST, 1)
        gain *= np.where(moving_mean(gain, 13) > 0, np.interp(middles_s, beats_s, trust), 1)
    gains[-1] -= follow_cost_per_s * BIN_S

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


def _without_excursions(spans: list[Span], followed: Followed, evidence: Evidence) -> list[Span]:
    """A song that comes back to the very grid it left has not left it, unless by a new tempo."""
    kept: list[Span] = []
    for span in spans:
        left = next((at for at in reversed(range(len(kept))) if kept[at].grid is span.grid), None)
        if span.grid and left is not None:
            start_s, beats_s = kept[left].end_s, followed.beats_s
            away_s = beats_s[(beats_s >= start_s) & (beats_s < span.start_s)]
            weights = np.maximum(attack_at(evidence.attacks, away_s), 0)
            off_grid = weights @ (1 - _on_divisions(span.grid, away_s))
            new_tempo = any(
                other.grid
                and abs(other.grid.period_s / span.grid.period_s - 1) > 0.01
                and other.end_s - other.start_s > MIN_EXCURSION_S
                for other in kept[left:]
            )
            if not new_tempo and off_grid < max(0.35 * weights.sum(), MIN_OFF_GRID_ATTACK):
                span = span._replace(start_s=kept[left].start_s)
                del kept[left:]
        kept.append(span)
    return kept


def _on_divisions(grid: Steady, times_s: Doubles) -> Doubles:
    """1 for each time on a sixteenth or a triplet of the grid, else 0."""
    misses_s = np.minimum(grid.misses_s(times_s, 4), grid.misses_s(times_s, 3))
    return (misses_s < ON_GRID_S).astype(np.float64)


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
