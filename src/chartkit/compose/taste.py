"""What each difficulty should feel like. All of it lies inside the limits of `difficulty`."""

import random
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.difficulty import Tier


class Taste(NamedTuple):
    rows_per_s: tuple[float, float]  # the network's own count of rows is kept between these
    finest_step_s: float  # the shortest division of the pulse that may carry a row
    min_gap_s: float  # between rows
    max_run_rows: int
    off_pulse: float  # a slot's score is scaled by this for each division below the pulse
    phrase_rest: float  # and by this in the last half bar of a phrase
    repeat_gap_s: float  # the fastest that two rows in turn may use one lane
    repeat_cost: float
    chord_share: float  # of rows, for keys
    chord_gap_s: float  # the room that a chord needs on either side
    hold_share: float
    min_hold_s: float
    rows_under_hold: int  # for keys


TASTES: dict[Tier, Taste] = {
    "beginner": Taste((1.05, 1.4), 0.17, 0.30, 4, 0.8, 0.4, 0.34, -0.6, 0.05, 0.44, 0.07, 0.6, 0),
    "easy": Taste((1.85, 2.35), 0.11, 0.16, 5, 0.9, 0.5, 0.26, 0.0, 0.06, 0.30, 0.09, 0.4, 0),
    "medium": Taste((2.8, 3.35), 0.085, 0.095, 5, 1.0, 1.0, 0.19, 0.0, 0.08, 0.19, 0.09, 0.3, 1),
    "hard": Taste((3.85, 4.65), 0.07, 0.07, 17, 1.0, 1.0, 0.16, 0.0, 0.12, 0.14, 0.08, 0.22, 2),
    "expert": Taste((5.3, 7.5), 0.055, 0.055, 129, 1.0, 1.0, 0.13, 0.0, 0.16, 0.1, 0.07, 0.18, 3),
}


def chance(seed: int, purpose: str, count: int) -> Doubles:
    """Numbers between 0 and 1 that depend on the seed and the purpose alone, in any release."""
    data = random.Random(f"{seed} {purpose}").randbytes(2 * count)
    return (np.frombuffer(data, "<u2").astype(np.float64) + 0.5) / 65536
