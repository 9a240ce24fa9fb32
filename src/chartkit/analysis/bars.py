"""Bar lines, metre and swing, for beats that are already placed."""

from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles, attack_at
from chartkit.analysis.evidence import Evidence, at_times
from chartkit.analysis.spectra import Floats

# Pulses in a bar, with what each costs for every pulse: the rarer, the better it must fit.
BAR_COSTS = {4: 0.0, 3: 0.03, 5: 0.12, 7: 0.12}
COMPOUND_BAR_COSTS = {**BAR_COSTS, 2: 0.1}
SHORT_BAR_COST = 70.0
METRE_CHANGE_COST = 75.0
FLOOR = 0.03
OPENING_ODDS = 2.0  # most songs start on a bar line


class Feel(NamedTuple):
    swing: float  # where the off-beat falls in the beat
    in_threes: bool  # all three thirds of the beat sound


class Bar(NamedTuple):
    pulse: int  # the index of its first
    pulses: int  # in a whole bar of its metre


def feel_of(evidence: Evidence, beats_s: Doubles) -> Feel:
    places = np.arange(48) / 48
    times_s = beats_s[:-1, None] + np.diff(beats_s)[:, None] * places
    profile = attack_at(evidence.attacks, times_s).mean(axis=0)
    profile = np.maximum.reduce([profile, np.roll(profile, 1) * 0.9, np.roll(profile, -1) * 0.9])
    profile -= np.median(profile)
    late = 27 + int(profile[27:35].argmax())
    straight = max(profile[24], min(profile[12], profile[36]), 0.06 * profile[0], 0.08)
    if profile[late] < 1.5 * straight:
        return Feel(0.5, False)
    in_threes = abs(late - 32) <= 1 and profile[16] > max(0.5 * profile[late], straight)
    return Feel(2 / 3 if abs(late - 32) <= 1 else late / 48, bool(in_threes))


def bar_odds(evidence: Evidence, bar: Floats, beats_s: Doubles) -> Doubles:
    """For each beat, the log odds that it opens a bar, against one beat in four."""
    around_s = beats_s[:, None] + np.array([-0.02, 0, 0.02])
    beat = at_times(evidence.beat, around_s).sum(axis=1) / 2
    opens = np.minimum(at_times(bar, around_s).sum(axis=1) / 2, beat)
    odds: Doubles = np.log((opens + FLOOR) / ((beat - opens) / 3 + FLOOR))
    odds[np.argmax(beat > 0.3)] += OPENING_ODDS
    return odds


def find_bars(odds: Doubles, costs: dict[int, float]) -> list[Bar]:
    """Viterbi over the place in the bar, for each length of bar in `costs`."""
    sizes = np.repeat(list(costs), list(costs))
    places = np.concatenate([np.arange(pulses) for pulses in costs])
    same = sizes[:, None] == sizes
    moves = np.where(
        places[:, None] == 0, np.where(same, SHORT_BAR_COST, METRE_CHANGE_COST), np.inf
    )
    moves[same & (places[:, None] == (places + 1) % sizes)] = 0  # (to, from)
    totals = odds[:, None] * (places == 0) - np.repeat(list(costs.values()), list(costs))
    for at in range(1, len(odds)):
        totals[at] += (totals[at - 1] - moves).max(axis=1)
    bars, state = [], int(totals[-1].argmax())
    for at in reversed(range(len(odds))):
        if places[state] == 0:
            bars.append(Bar(at, int(sizes[state])))
        state = int((totals[at - 1] - moves[state]).argmax())
    return bars[::-1] or [Bar(0, int(sizes[state]))]
