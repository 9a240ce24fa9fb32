"""A beam search for the lanes of each row, a bar at a time."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from chartkit.chart import QUADRANTS
from chartkit.compose.moves import FAST_S, LANES, LIMBS, Stance, hands_of, priced_moves
from chartkit.compose.settings import Style
from chartkit.compose.spacing import MARGIN_S
from chartkit.compose.taste import TASTES
from chartkit.difficulty import LIMITS, MAX_LANE_IMBALANCE, TIERS, Tier

# Costs are on the scale of those in `moves`.
_AGAINST_THE_MELODY = 1.3
_WITH_THE_MELODY = -0.5  # for a step to the next lane that way
_REPEATED_PITCH = -1.0  # for a repeated lane
_IMBALANCE = 0.3  # for each note that a lane has had more than the mean
_HOLDING_HAND = 4.0  # for a note on the hand that holds
_UNBALANCED = 20.0
_BREACH = 100.0  # of a limit of the difficulty, or of the turns that feet take

_REMEMBERED_ROWS = 48
_HISTORY = (1 << 4 * _REMEMBERED_ROWS) - 1
_IN_LANE = [
    sum(1 << 4 * row + lane for row in range(_REMEMBERED_ROWS)) for lane in range(QUADRANTS)
]
_CENTRES = np.array([sum(lanes) / max(len(lanes), 1) for lanes in LANES])

Counts = tuple[int, ...]


class Row(NamedTuple):
    time_s: float
    end_s: float  # of its hold
    size: int
    motion: int | None = None  # of the melody into this row: -1, 0 or 1
    settled: int = 0  # its lanes, if they are not the search's to choose


class Path(NamedTuple):
    """A way of playing the rows so far."""

    cost: float
    stance: Stance
    history: int  # four bits for each row, the latest lowest
    counts: Counts  # notes in each lane, less those of the emptiest
    trail: "tuple[int, object] | None"


Option = tuple[float, int, Stance, Path]  # its cost and lanes, the stance after, the path before


class Search:
    def __init__(
        self, rows: Sequence[Row], tier: Tier, style: Style, counts: Counts = (0,) * QUADRANTS
    ) -> None:
        """`counts` are the notes in each lane that the chart has besides the rows to be chosen."""
        self.lanes: list[int] = []  # of the rows so far; 0 for one that could not be played
        self._rows, self._tier, self._style = rows, tier, style
        self._times_s = [row.time_s for row in rows]
        self._is_hard = TIERS.index(tier) >= TIERS.index("hard")
        # A crossover needs plain steps around it, to get out again.
        plain = [row.size == 1 and row.end_s == row.time_s for row in rows]
        self._may_dare = [
            self._is_hard and (style == "keys" or all(plain[max(at - 2, 0) : at + 3]))
            for at in range(len(rows))
        ]
        notes = sum(counts) + sum(row.size for row in rows if not row.settled)
        self._spread = min(max(int(MAX_LANE_IMBALANCE * notes / QUADRANTS), 3), 9)
        self._path = Path(0.0, LIMBS[style].start, 0, _levelled(counts), None)
        self._holding: list[int] = []

    def extend(self, leanings: Sequence[Sequence[float]], width: int) -> None:
        """Settle the next rows. For each, `leanings` has a further cost for every set of lanes."""
        beam = [self._path._replace(cost=0.0, trail=None)]
        for at, leaning in enumerate(leanings, len(self.lanes)):
            beam = self._step(beam, at, leaning, width)
        self._path = beam[0]
        found, trail = [], beam[0].trail
        while trail:
            lanes, trail = trail  # type: ignore[assignment]
            found.append(lanes)
        self.lanes += reversed(found)

    def _step(self, beam: list[Path], at: int, leaning: Sequence[float], width: int) -> list[Path]:
        time_s, _, size, motion, settled = self._rows[at]
        is_fast = at > 0 and time_s - self._times_s[at - 1] < FAST_S
        busy, held, jack_rows = self._look_back(at)
        shapes = _shape_costs(motion, TASTES[self._tier].repeat_cost)
        style, may_dare, spread = self._style, self._may_dare[at], self._spread

        options, stumbles = [], []
        for path in beam:
            cost, stance, history, counts, _ = path
            blocked = holding_hand = 0
            for shift in busy:
                blocked |= history >> shift & 15
            for shift in held:
                holding_hand |= hands_of(history >> shift & 15)
            if recent := history & jack_rows:
                blocked |= _worn_out(recent, LIMITS[self._tier].max_jack_notes)
            if settled:
                options.append(self._settled_option(path, settled, blocked, is_fast))
                continue
            shape, balance = shapes[history & 15], _balance_costs(counts, spread)
            for lanes, after, price in priced_moves(style, may_dare, stance, size, is_fast):
                if not lanes & blocked:
                    total = cost + price + shape[lanes] + balance[lanes] + leaning[lanes]
                    if lanes & holding_hand:
                        total += _HOLDING_HAND
                    options.append((total, lanes, after, path))
            stumbles.append((path, blocked))
        options = options or [self._stumble(*stumble) for stumble in stumbles]
        options.sort(key=itemgetter(0))

        # Of the paths that leave the player in one stance, only the best goes on.
        best: dict[Stance, Path] = {}
        for total, lanes, after, (_, _, history, counts, trail) in options:
            if after not in best:
                counts = counts if settled else _counted(counts, lanes)
                history = (history << 4 | lanes) & _HISTORY
                best[after] = Path(total, after, history, counts, (lanes, trail))
                if len(best) == width:
                    break
        return list(best.values())

    def _stumble(self, path: Path, blocked: int) -> Option:
        """With no good move left: one note on any free lane, or none."""
        start = LIMBS[self._style].start
        for lanes, after, _ in priced_moves(self._style, False, start, 1, False):
            if not lanes & blocked:
                return path.cost + _BREACH, lanes, after, path
        return path.cost + 2 * _BREACH, 0, path.stance, path

    def _settled_option(self, path: Path, settled: int, blocked: int, is_fast: bool) -> Option:
        """An author's row is played whatever it costs, and the cost judges the way to it."""
        size = min(len(LANES[settled]), 2)
        cost = path.cost + _BREACH * bool(settled & blocked)
        for stance, surcharge in ((path.stance, 0.0), (LIMBS[self._style].start, _BREACH)):
            for lanes, after, price in priced_moves(
                self._style, self._is_hard, stance, size, is_fast
            ):
                if lanes == settled:
                    return cost + price + surcharge, settled, after, path
        return cost, settled, LIMBS[self._style].start, path

    def _look_back(self, at: int) -> tuple[list[int], list[int], int]:
        """Where in a history are the rows whose lanes are busy, those held, and a jack's reach."""
        rows, times_s, limits = self._rows, self._times_s, LIMITS[self._tier]
        time_s, repeat_gap_s = times_s[at], TASTES[self._tier].repeat_gap_s
        near = at - bisect_left(times_s, time_s - limits.min_lane_gap_ms / 1000 - MARGIN_S, 0, at)
        if not near and at and time_s - times_s[at - 1] < repeat_gap_s:
            near = 1
        busy = list(range(0, 4 * near, 4))
        held: list[int] = []
        if at and rows[at - 1].end_s > times_s[at - 1]:
            self._holding.append(at - 1)
        if self._holding:
            self._holding = [
                row for row in self._holding if time_s - rows[row].end_s < repeat_gap_s
            ]
            busy += (4 * (at - 1 - row) for row in self._holding)
            held += (4 * (at - 1 - row) for row in self._holding if time_s < rows[row].end_s)
        # A one-lane run that is too long fits in this reach; so does little else.
        reach_s = limits.max_jack_notes * (limits.jack_gap_ms / 1000 + MARGIN_S)
        within = at - bisect_left(times_s, time_s - reach_s, 0, at)
        return busy, held, (1 << 4 * within) - 1 if within >= limits.max_jack_notes else 0


def _worn_out(recent: int, most: int) -> int:
    """The lanes that have `most` notes in this history."""
    if recent.bit_count() < most:
        return 0
    lanes = 0
    for lane, bits in enumerate(_IN_LANE):
        if (recent & bits).bit_count() >= most:
            lanes |= 1 << lane
    return lanes


@cache
def _shape_costs(motion: int | None, repeat_cost: float) -> list[list[float]]:
    """The cost of going from one row's lanes to another's while the melody moves so."""
    last, lanes = np.indices((len(LANES), len(LANES)))
    costs = (last & lanes > 0) * (repeat_cost + _REPEATED_PITCH * (motion == 0))
    if motion:
        way = (_CENTRES[lanes] - _CENTRES[last]) * motion
        costs += (last > 0) * np.where(way <= 0, _AGAINST_THE_MELODY, _WITH_THE_MELODY * (way <= 1))
    table: list[list[float]] = costs.tolist()
    return table


@lru_cache(maxsize=1 << 14)
def _balance_costs(counts: Counts, spread: int) -> list[float]:
    mean = sum(counts) / QUADRANTS
    return _per_row([_IMBALANCE * (n - mean) + _UNBALANCED * (n >= spread) for n in counts])


def _per_row(costs: Sequence[float]) -> list[float]:
    """From a cost for each lane, the cost of every set of lanes."""
    sums = [0.0]
    for cost in costs:
        sums += [total + cost for total in sums]
    return sums


@lru_cache(maxsize=1 << 14)
def _counted(counts: Counts, lanes: int) -> Counts:
    return _levelled([count + (lanes >> lane & 1) for lane, count in enumerate(counts)])


def _levelled(counts: Sequence[int]) -> Counts:
    least = min(counts)
    return tuple([count - least for count in counts])
