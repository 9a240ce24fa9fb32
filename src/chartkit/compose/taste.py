"""What each difficulty should feel like. All of it lies inside the limits of `difficulty`."""

from typing import Any, NamedTuple

from chartkit.difficulty import TIERS, Tier


class Taste(NamedTuple):
    least_rows_per_s: float  # the network's own count of rows is kept between these two
    most_rows_per_s: float
    finest_step_s: float  # the shortest division of the pulse that may carry a row
    min_gap_s: float  # between rows
    max_run_rows: int
    energy_power: float  # how keenly a bar's density follows the energy of its onsets
    intensity_power: float  # and how full and loud it sounds
    contrast: float  # how much more a slot counts for standing out from that place in other bars
    off_pulse: float  # a slot's score is scaled by this for each division below the pulse
    downbeat: float  # by this on a bar line
    rests: bool  # whether each phrase ends on one
    fill_freedom: float  # how much more the attacks count in a bar that is like no other
    repeat_gap_s: float  # the fastest that two rows in turn may use one lane
    repeat_cost: float  # set so that lanes repeat about as often as in people's charts
    chord_share: float  # of rows, for keys
    chord_gap_s: float  # the room that a chord needs on either side
    hold_share: float
    min_hold_s: float
    rows_under_hold: int  # for keys


_TABLE: dict[str, tuple[Any, ...]] = {
    #                   beginner  easy    medium  hard    expert
    "least_rows_per_s": (1.05,    1.9,    2.85,   4.0,    5.6),
    "most_rows_per_s":  (1.3,     2.25,   3.3,    4.6,    8.0),
    "finest_step_s":    (0.22,    0.11,   0.085,  0.07,   0.055),
    "min_gap_s":        (0.3,     0.16,   0.095,  0.07,   0.055),
    "max_run_rows":     (4,       5,      5,      17,     129),
    "energy_power":     (0.2,     0.3,    1.5,    1.3,    1.7),
    "intensity_power":  (2.0,     1.5,    0.7,    0.7,    0.0),
    "contrast":         (0.0,     0.3,    0.4,    0.4,    0.4),
    "off_pulse":        (0.7,     0.6,    1.0,    1.0,    1.0),
    "downbeat":         (1.3,     1.1,    1.0,    1.0,    1.0),
    "rests":            (True,    True,   False,  False,  False),
    "fill_freedom":     (3.0,     0.4,    0.0,    0.0,    0.0),
    "repeat_gap_s":     (0.34,    0.26,   0.19,   0.16,   0.13),
    "repeat_cost":      (-1.9,    -1.1,   -1.2,   -1.3,   -2.0),
    "chord_share":      (0.05,    0.06,   0.08,   0.12,   0.16),
    "chord_gap_s":      (0.44,    0.3,    0.19,   0.14,   0.1),
    "hold_share":       (0.07,    0.09,   0.1,    0.09,   0.08),
    "min_hold_s":       (0.42,    0.34,   0.3,    0.22,   0.18),
    "rows_under_hold":  (0,       0,      1,      2,      3),
}  # fmt: skip
TASTES: dict[Tier, Taste] = {
    tier: Taste(**{name: values[at] for name, values in _TABLE.items()})
    for at, tier in enumerate(TIERS)
}
