"""What fingers or feet can do next, and what each move costs.

A row's lanes are a bit for each. A stance is what the player's last moves leave behind. Costs are
how much less often people chart such a move, as a log; `python -m tools.fit_moves` fits them.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from chartkit.chart import QUADRANTS
from chartkit.compose.settings import Style

FAST_S = 0.2  # rows closer than this are a run
LEFT_HAND, RIGHT_HAND = 0b0011, 0b1100
LEFT, DOWN, UP, RIGHT = 1, 2, 4, 8
LANES = [tuple(lane for lane in range(QUADRANTS) if row >> lane & 1) for row in range(16)]
MIRRORED = [sum(8 >> lane for lane in lanes) for lanes in LANES]
_ROWS = {size: [row for row in range(16) if len(LANES[row]) == size] for size in (1, 2)}

Stance = tuple[int, int, int]


class Move(NamedTuple):
    lanes: int
    stance: Stance
    traits: tuple[str, ...]


def hands_of(lanes: int) -> int:
    """All lanes of the hands that play these."""
    return LEFT_HAND * bool(lanes & LEFT_HAND) | RIGHT_HAND * bool(lanes & RIGHT_HAND)


def _traits(**holds: object) -> tuple[str, ...]:
    return tuple(name for name, applies in holds.items() if applies)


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
            "repeat": (1.0, 2.0),
            "third_repeat": (0.0, 0.0),
            "same_hand": (0.0, 0.5),
            "third_on_a_hand": (0.5, 1.0),
            "trill": (0.3, 0.3),
            "stair": (-0.3, -0.3),
            "one_hand_chord": (0.5, 0.5),
        },
    ),
    "pad": Limbs(
        (LEFT, RIGHT, 0),
        _foot_moves,
        {
            "repeat": (1.0, 2.0),
            "foot_stays": (0.0, 0.0),
            "candle": (0.5, 0.5),
            "crossover": (1.0, 2.0),
        },
    ),
}
# People's keyboard charts are for four fingers. Ours are also played with two thumbs.
_THUMB_COSTS = {
    "same_hand": (0.0, 1.5),
    "third_on_a_hand": (0.5, 1.5),
    "one_hand_chord": (2.0, 2.0),
}
_HARD_ONLY = {"crossover", "one_hand_chord"}


@cache
def priced_moves(
    style: Style, is_hard: bool, stance: Stance, size: int, is_fast: bool
) -> list[tuple[int, Stance, float]]:
    limbs = LIMBS[style]
    return [
        (lanes, after, sum(_cost(limbs, trait, is_fast) for trait in traits))
        for lanes, after, traits in limbs.moves(stance, size)
        if is_hard or _HARD_ONLY.isdisjoint(traits)
    ]


def _cost(limbs: Limbs, trait: str, is_fast: bool) -> float:
    return limbs.costs[trait][is_fast] + _THUMB_COSTS.get(trait, (0.0, 0.0))[is_fast]
