"""What fingers or feet can do next, and what each move costs.

A row's lanes are a bit for each. A stance is what the player's last moves leave behind. Costs are
how much less often people chart such a move, as a log; `python -m tools.fit_moves` fits them.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from chartkit.chart import QUADRANTS
from chartkit.compose.settings import Style

FAST_S = 0.2  # rows closer than this are a run
LEFT_HAND, RIGHT_HAND = 0b0011, 0b1100
LEFT, DOWN, UP, RIGHT = 1, 2, 4, 8
LANES = [tuple(lane for lane in range(QUADRANTS) if row >> lane & 1) for row in range(16)]
MIRRORED = [sum(8 >> lane for lane in lanes) for lanes in LANES]
_ROWS = {size: [row for row in range(16) if len(LANES[row]) == size] for size in (1, 2)}
_ROWS_TO_TELL_STYLE = 60
_STUMBLE_SHARE = 0.01

Stance = tuple[int, int, int]


class Move(NamedTuple):
    lanes: int
    stance: Stance
    traits: tuple[str, ...]


@cache
def hands_of(lanes: int) -> int:
    """All lanes of the hands that play these."""
    return LEFT_HAND * bool(lanes & LEFT_HAND) | RIGHT_HAND * bool(lanes & RIGHT_HAND)


def _traits(**holds: object) -> tuple[str, ...]:
    return tuple(compress(holds, holds.values()))


def _finger_moves(stance: Stance, size: int) -> Iterator[Move]:
    """The stance is the last two rows."""
    last, before, _ = stance
    for lanes in _ROWS[size]:
        hand = hands_of(lanes)
        one_hand = hand != LEFT_HAND | RIGHT_HAND
        traits = _traits(
            repeat=lanes & last,
            third_repeat=lanes & last & before,
            same_hand=one_hand and hand == hands_of(last) and not lanes & last,
            third_on_a_hand=one_hand and hand == hands_of(last) == hands_of(before),
            trill=lanes & before and not lanes & last,
            stair=(lanes, last) in ((last << 1, before << 1), (last >> 1, before >> 1)),
            one_hand_chord=one_hand and size > 1,
        )
        yield Move(lanes, (lanes, last, 0), traits)


def _foot_moves(stance: Stance, size: int) -> Iterator[Move]:
    """The stance is the panel of each foot, and the last row. Feet take turns, and never spin."""
    left, right, last = stance
    is_crossed = left == RIGHT or right == LEFT
    for lanes in _ROWS[size]:
        if size > 1:
            low, high = lanes & -lanes, lanes & lanes - 1
            feet = (
                (high, low) if lanes == DOWN | UP and (left == UP or right == DOWN) else (low, high)
            )
            if not is_crossed:
                yield Move(lanes, (*feet, lanes), _traits(repeat=lanes & last))
            continue
        if lanes == last:
            yield Move(lanes, stance, ("repeat",))
            continue
        if last in (left, right):
            left_steps = last == right
        elif lanes in (left, right):  # after a jump, either foot is free
            left_steps = lanes == left
        else:
            left_steps = lanes == LEFT or (lanes != RIGHT and left != LEFT)
        start, other = (left, right) if left_steps else (right, left)
        # While one foot is across, the other stays put: that is what rules out a spin.
        if other == (LEFT if left_steps else RIGHT) and lanes != start:
            continue
        traits = _traits(
            repeat=lanes & last,
            foot_stays=lanes == start,
            candle=lanes | start == DOWN | UP,
            crossover=lanes == (RIGHT if left_steps else LEFT),
        )
        yield Move(lanes, (lanes, other, lanes) if left_steps else (other, lanes, lanes), traits)


class Limbs(NamedTuple):
    start: Stance
    moves: Callable[[Stance, int], Iterator[Move]]
    costs: dict[str, tuple[float, float]]  # for each trait: at leisure, and in a run


LIMBS: dict[Style, Limbs] = {
    "keys": Limbs(
        (0, 0, 0),
        _finger_moves,
        {
            "repeat": (1.24, 3.68),
            "third_repeat": (-0.45, -1.20),
            "same_hand": (0.61, 0.71),
            "third_on_a_hand": (-0.40, -1.05),
            "trill": (0.37, 0.72),
            "stair": (-0.60, -0.74),
            "one_hand_chord": (0.00, -0.44),
        },
    ),
    "pad": Limbs(
        (LEFT, RIGHT, 0),
        _foot_moves,
        {
            "repeat": (0.72, 2.99),
            "foot_stays": (0.21, 0.12),
            "candle": (0.08, 0.34),
            "crossover": (1.50, 1.99),
        },
    ),
}
# People's keyboard charts are for four fingers. Ours are also played with two thumbs, which cannot
# roll. And a search, unlike a person, would take every discount on a third note in a row.
_SURCHARGES: dict[Style, dict[str, tuple[float, float]]] = {
    "keys": {
        "same_hand": (-0.3, 2.4),
        "third_on_a_hand": (1.2, 2.5),
        "third_repeat": (1.5, 2.0),
        "one_hand_chord": (2.0, 2.5),
    },
    "pad": {"repeat": (0.9, 0.9), "foot_stays": (0.3, 0.4)},
}
_HARD_ONLY = {"crossover", "one_hand_chord"}


@cache
def priced_moves(
    style: Style, is_hard: bool, stance: Stance, size: int, is_fast: bool
) -> list[tuple[int, Stance, float]]:
    return [
        (lanes, after, price)
        for lanes, after, traits in _moves(style, stance, size)
        if (price := _price(style, traits, is_hard, is_fast)) is not None
    ]


@cache
def _moves(style: Style, stance: Stance, size: int) -> list[Move]:
    return list(LIMBS[style].moves(stance, size))


@cache
def _price(style: Style, traits: tuple[str, ...], is_hard: bool, is_fast: bool) -> float | None:
    if not is_hard and not _HARD_ONLY.isdisjoint(traits):
        return None
    tables = (LIMBS[style].costs, _SURCHARGES[style])
    return sum(table[trait][is_fast] for table in tables for trait in traits if trait in table)


def is_danceable(rows: Sequence[int]) -> bool:
    """Whether two feet can take turns through nearly all of these rows, as in a pad chart."""
    stance, stumbles = LIMBS["pad"].start, 0
    for lanes in rows:
        steps = {move.lanes: move.stance for move in _foot_moves(stance, min(len(LANES[lanes]), 2))}
        stumbles += lanes not in steps
        stance = steps.get(lanes, LIMBS["pad"].start)
    return len(rows) >= _ROWS_TO_TELL_STYLE and stumbles <= _STUMBLE_SHARE * len(rows)
