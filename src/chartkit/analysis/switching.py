"""The best way through several readings of a song, where changing between them has a cost."""

import numpy as np

from chartkit.analysis.attacks import Doubles


def best_path(gains: Doubles, costs: Doubles) -> list[int]:
    """A reading for each step of `gains` (readings, steps); `costs` is for a change before each."""
    totals = np.zeros((len(costs) + 1, len(gains)))
    totals[0, 1:] = -1.0  # a tie goes to the first
    for at, gain in enumerate(gains.T):
        totals[at + 1] = np.maximum(totals[at], totals[at].max() - costs[at]) + gain
    path = [int(totals[-1].argmax())]
    for before, cost in zip(totals[-2:0:-1].tolist(), costs[:0:-1].tolist(), strict=True):
        best = max(before)
        path.append(path[-1] if before[path[-1]] >= best - cost else before.index(best))
    return path[::-1]
