"""The tiers, and the one table of limits that the composer keeps and the linter checks."""

from typing import Literal, NamedTuple, get_args

Tier = Literal["beginner", "easy", "medium", "hard", "expert"]
TIERS: tuple[Tier, ...] = get_args(Tier)

# Tier n is typical of charts between edges n and n + 1.
BAND_EDGES_ROWS_PER_S = (0.8, 1.6, 2.6, 3.6, 5.0, 8.5)
MIN_LEAD_IN_S = 1.0


class Limits(NamedTuple):
    min_gap_ms: float  # between rows
    min_lane_gap_ms: float  # between notes of one lane
    run_gap_ms: float  # rows closer than this form a run
    max_run_rows: int
    jack_gap_ms: float  # notes of one lane closer than this form a one-lane run
    max_jack_notes: int
    max_chord: int
    min_hold_ms: float
    max_held_under_note: int  # holds that may be running when another note starts
    max_peak_rows_per_s: float  # over any four seconds


# Gaps, chords and holds of easy, medium and hard follow osu!mania's guidelines at 180 BPM.
LIMITS: dict[Tier, Limits] = {
    "beginner": Limits(160, 240, 260, 8, 420, 4, 2, 333, 1, 4.0),
    "easy": Limits(90, 160, 180, 9, 300, 4, 2, 333, 1, 6.0),
    "medium": Limits(60, 120, 130, 12, 220, 4, 2, 166, 1, 8.5),
    "hard": Limits(45, 80, 110, 33, 170, 5, 3, 83, 2, 12.0),
    "expert": Limits(20, 30, 70, 129, 120, 8, 4, 36, 3, 20.0),
}
