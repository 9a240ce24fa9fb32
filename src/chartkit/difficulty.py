"""The tiers, and the one table of limits that the composer keeps and the linter checks.

A row is the notes that start together. A value equal to its limit is allowed. No limit is stricter
in a higher tier, so a chart that keeps its own tier's limits keeps those of all above it.
"""

from bisect import bisect_right
from typing import Literal, NamedTuple, get_args

Tier = Literal["beginner", "easy", "medium", "hard", "expert"]
TIERS: tuple[Tier, ...] = get_args(Tier)

# Tier n is typical of charts between edges n and n + 1.
BAND_EDGES_ROWS_PER_S = (0.8, 1.6, 2.6, 3.6, 5.0, 8.5)

MIN_LEAD_IN_S = 1.0
PEAK_WINDOW_S = 4.0

# A lane's count of notes may differ from the mean of the four by this share of that mean.
MAX_LANE_IMBALANCE = 0.2
MIN_NOTES_FOR_BALANCE = 80

# The next tier up is a jump where its rows exceed both of these.
MAX_STEP_RATIO = 2.5
MAX_STEP_ROWS_PER_S = 2.5

MAX_X2_SHARE = 0.5  # of the time from the first note to the last
X2_NEEDED_FROM_S = 30.0

# Levels are those of `Spectra.level_db`, where 0 is the song's loud passages.
SILENCE_DB = -50.0
LOUD_DB = -10.0
MAX_LOUD_REST_S = 18.0


class Limits(NamedTuple):
    min_gap_ms: float  # between rows
    min_lane_gap_ms: float  # between the starts of two notes in one lane
    run_gap_ms: float  # rows closer than this form a run
    max_run_rows: int
    jack_gap_ms: float  # notes of one lane closer than this form a one-lane run
    max_jack_notes: int
    max_chord: int
    min_hold_ms: float
    max_held_under_note: int  # holds that may be running when another note starts
    max_peak_rows_per_s: float  # over any PEAK_WINDOW_S


# Gaps, chords and holds of easy, medium and hard follow osu!mania's guidelines at 180 BPM. The rest
# lies just outside what people's charts of that tier do.
LIMITS: dict[Tier, Limits] = {
    "beginner": Limits(160, 240, 260, 8, 340, 4, 2, 333, 1, 3.5),
    "easy": Limits(90, 140, 180, 9, 300, 4, 2, 333, 1, 5.5),
    "medium": Limits(60, 120, 130, 12, 220, 4, 2, 166, 1, 7.5),
    "hard": Limits(45, 80, 110, 33, 170, 5, 3, 83, 2, 11.0),
    "expert": Limits(20, 30, 45, 129, 120, 9, 4, 25, 3, 24.0),
}


def tier_of_density(rows_per_s: float) -> Tier:
    """The tier in whose band a chart's mean density lies."""
    return TIERS[bisect_right(BAND_EDGES_ROWS_PER_S[1:-1], rows_per_s)]
