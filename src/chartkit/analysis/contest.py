"""Readings of a song compete for each half second: steady grids, and a map that follows the track.

Changing from one to another costs more than a few bars of doubt can win, so a steady song keeps
its one grid through every break. Costs are in the log odds of `Evidence`: a sure beat is worth 2.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles, attack_at, moving_mean
from chartkit.analysis.evidence import Evidence
from chartkit.analysis.follow import Followed
from chartkit.analysis.steady import Steady
from chartkit.analysis.switching import best_path

BIN_S = 0.5
SWITCH_COST = 14.0
FOLLOW_COST_PER_S = 0.6
LIVE_FOLLOW_COST_PER_S = 0.15
SYNCOPATION_DISCOUNT = 0.8
HEARD_ATTACK = 2.0
MIN_TRUST = 0.3


class Span(NamedTuple):
    grid: Steady | None  # None follows the track
    start_s: float
    end_s: float


def contest(
    grids: list[Steady], followed: Followed, evidence: Evidence, *, live: bool
) -> list[Span]:
    """Which reading holds when. The first grid is the song's own, which the others must beat."""
    bins = int(evidence.duration_s / BIN_S) + 1
    whole = grids[0]

    def binned(beats_s: Doubles, values: Doubles) -> Doubles:
        where = np.clip(beats_s / BIN_S, 0, bins - 1).astype(np.intp)
        return np.asarray(np.bincount(where, values, bins), np.float64)

    readings = [*(grid.covering_s(evidence.duration_s) for grid in grids), followed.beats_s]
    fits = np.array([binned(beats_s, evidence.fit_at(beats_s)) for beats_s in readings])
    gains = fits - fits[0]
    middles_s = (np.arange(bins) + 0.5) * BIN_S
    heard = [
        np.interp(middles_s, beats_s, moving_mean(attack_at(evidence.attacks, beats_s), 9))
        for beats_s in readings
    ]
    for at, beats_s in enumerate(readings[1:], 1):
        # A lead counts for less where it is only syncopation, or the network guessing in a break.
        on_divisions = np.interp(middles_s, beats_s, moving_mean(whole.on_divisions(beats_s), 13))
        syncopated = np.clip((on_divisions - 0.55) / 0.3, 0, 1)
        if at < len(grids) and grids[at].differs_from(whole):
            syncopated *= heard[0] > 0.5 * heard[at]  # or the old beat is simply gone
        trust = np.clip(heard[at] / HEARD_ATTACK, MIN_TRUST, 1)
        trust *= 1 - SYNCOPATION_DISCOUNT * syncopated
        gains[at] *= np.where(moving_mean(gains[at], 13) > 0, trust, 1)
    if live:
        gains[-1] = fits[-1] - fits[0]
    gains[-1] -= (LIVE_FOLLOW_COST_PER_S if live else FOLLOW_COST_PER_S) * BIN_S

    spans, start_s = [], 0.0
    for reading, taken in groupby(best_path(gains, np.full(bins, SWITCH_COST))):
        end_s = start_s + len(list(taken)) * BIN_S
        spans.append(Span([*grids, None][reading], start_s, end_s))
        start_s = end_s
    return spans
