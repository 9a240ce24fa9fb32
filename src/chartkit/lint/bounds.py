"""The limits that apply to one chart: the table's, eased for its game, then the user's own."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from chartkit import difficulty
from chartkit.difficulty import LIMITS, TIERS, Limits, Tier, tier_of_density

# From this level up, a StepMania chart's slot ("Beginner") is only its place in a list.
_LEVEL_OF_ANY_SLOT = 7


class Common(NamedTuple):
    """The limits that are the same for every tier."""

    max_off_grid_ms: float = 2.0
    min_row_gap_ms: float = 15.0
    min_lead_in_s: float = difficulty.MIN_LEAD_IN_S
    max_lane_imbalance: float = difficulty.MAX_LANE_IMBALANCE
    max_step_ratio: float = difficulty.MAX_STEP_RATIO
    max_x2_share: float = difficulty.MAX_X2_SHARE
    max_late_ms: float = 15.0
    max_drift_ms: float = 20.0
    max_loud_rest_s: float = difficulty.MAX_LOUD_REST_S


class Game(NamedTuple):
    """How sound charts of one game differ from the table, which is made for four keys."""

    title: str
    formats: tuple[str, ...]
    own: bool = False  # its files state a tier, an order of notes and the audio's length
    skips: tuple[str, ...] = ()  # rules about things that are normal in it
    metadata: tuple[str, ...] = ("title", "artist")
    needs_audio: bool = True
    hold_factor: float = 1.0
    jack_factor: int = 1
    least_chord: int = 0
    common: Common = Common()


GAMES = (
    Game(
        "chartkit", ("chartkit", "engine", "midi"), own=True, metadata=("title",), needs_audio=False
    ),
    Game("osu!mania, Quaver", ("osu", "quaver"), common=Common(max_x2_share=0.7)),
    # A hold's release is not judged, two feet can share an arrow, and easy charts favour two.
    Game(
        "StepMania",
        ("sm", "ssc"),
        hold_factor=0.5,
        jack_factor=2,
        common=Common(max_lane_imbalance=0.6),
    ),
    # One hand frets and the other strums; five frets were folded; the audio may be one stem.
    Game(
        "Clone Hero",
        ("clonehero", "notes.mid"),
        skips=("P102", "P103", "P104", "P107", "P109", "X103", "A103", "A104"),
        hold_factor=0.25,
        least_chord=3,
    ),
    # The lanes follow a singer who is in another file, and the opponent has half of the song.
    Game(
        "Friday Night Funkin'",
        ("fnf", "fnf-legacy"),
        skips=("P106", "A103", "A104"),
        metadata=("title",),  # the legacy format has no artist
        hold_factor=0.25,
        common=Common(max_lane_imbalance=0.8),
    ),
)


def game_of(format_name: str) -> Game:
    return next(game for game in GAMES if format_name in game.formats)


def judged_tier(game: Game, named: Tier, level: int | None, rows_per_s: float) -> Tier:
    """The tier whose limits apply. Other games' names are loose, so density may raise it by one."""
    if game.own:
        return named
    rank = TIERS.index(named)
    reach = math.inf if (level or 0) >= _LEVEL_OF_ANY_SLOT else rank + 1
    return TIERS[max(rank, int(min(TIERS.index(tier_of_density(rows_per_s)), reach)))]


def bounds(game: Game, tier: Tier, chosen: Mapping[str, float]) -> tuple[Limits, Common]:
    """`chosen` holds the user's own values, by the name of a field of either."""
    limits, common = LIMITS[tier], game.common
    limits = limits._replace(
        min_hold_ms=limits.min_hold_ms * game.hold_factor,
        max_jack_notes=limits.max_jack_notes * game.jack_factor,
        max_chord=max(limits.max_chord, game.least_chord),
    )
    if tier == "beginner" and common.max_lane_imbalance > difficulty.MAX_LANE_IMBALANCE:
        common = common._replace(max_lane_imbalance=1.0)  # a lane may go unused
    return (
        Limits._make(chosen.get(name, value) for name, value in limits._asdict().items()),
        Common._make(chosen.get(name, value) for name, value in common._asdict().items()),
    )
