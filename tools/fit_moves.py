"""Fit the cost of each trait of a move to people's charts, as a conditional logit.

Run: python -m tools.fit_moves TRAIN_DIR

Prints the tables to put in `chartkit.compose.moves`. Charts for dance pads give the costs for feet,
and the rest those for fingers.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from chartkit.compose.moves import FAST_S, LIMBS, Limbs
from chartkit.stats import Row, group_rows
from tools.corpus import songs_in

PAD_SOURCES = ("ddevo", "hodobox", "itg", "stepmania")
MOST_MOVES = 6


def choices(limbs: Limbs, charts: list[list[Row]], is_fast: bool) -> Counter:
    """How often each set of lanes was chosen from each stance. Moves we never make are left out."""
    seen: Counter = Counter()
    for rows in charts:
        stance, last_s = limbs.start, -np.inf
        for time_s, lanes, _ in rows:
            size = lanes.bit_count()
            moves = {move.lanes: move for move in limbs.moves(stance, min(size, 2))}
            if lanes in moves and (time_s - last_s < FAST_S) == is_fast:
                seen[stance, lanes] += 1
            stance, last_s = moves[lanes].stance if lanes in moves else limbs.start, time_s
    return seen


def fit(limbs: Limbs, seen: Counter) -> np.ndarray:
    traits = np.zeros((len(seen), MOST_MOVES, len(limbs.costs)))
    barred = np.full((len(seen), MOST_MOVES), np.inf)
    for case, (stance, lanes) in enumerate(seen):
        taken_first = sorted(limbs.moves(stance, lanes.bit_count()), key=lambda m: m.lanes != lanes)
        for at, move in enumerate(taken_first):
            traits[case, at], barred[case, at] = [name in move.traits for name in limbs.costs], 0
    counts = np.array(list(seen.values()))

    def surprise(costs: np.ndarray) -> float:
        prices = traits @ costs + barred
        total = counts @ (prices[:, 0] + logsumexp(-prices, axis=1))
        return float(total + costs @ costs) / counts.sum()

    return minimize(surprise, np.zeros(len(limbs.costs)), tol=1e-4).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    songs = [song.truth for song in songs_in(parser.parse_args().train)]
    for style, limbs in LIMBS.items():
        charts = [
            group_rows((time_s, lane, False) for time_s, lane, _ in chart["notes"])
            for truth in songs
            if truth["id"].startswith(PAD_SOURCES) == (style == "pad")
            for chart in truth["charts"]
            if chart["lanes"] == 4
        ]
        slow, fast = (fit(limbs, choices(limbs, charts, is_fast)) for is_fast in (False, True))
        print(f"{style}, from {len(charts)} charts:")
        for name, at_leisure, in_a_run in zip(limbs.costs, slow, fast, strict=True):
            print(f'    "{name}": ({at_leisure:.2f}, {in_a_run:.2f}),')


if __name__ == "__main__":
    main()
