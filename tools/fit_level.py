"""Fit the strain model to the levels that people gave their StepMania charts.

Run: python -m tools.fit_level TRAIN_DIR [CHECK_DIR]

Prints the model to put in `chartkit.stats`, and how the model in use ranks each folder's charts.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import spearmanr

from chartkit.stats import Row, StrainModel, group_rows, strain_level, whole_level

START = StrainModel(3.0, 0.5, 0.1, 3.0, 2.0, 0.9, 0.05)
# No part of a row may make it easier, and a two-hour chart must not be twice a two-minute one.
LOWEST = StrainModel(0.5, 0.0, 0.0, 1.0, 0.1, 0.3, 0.0)
HIGHEST = StrainModel(20.0, 2.0, 2.0, 8.0, 10.0, 2.0, 0.1)


def levelled_charts(folder: Path) -> tuple[list[list[Row]], np.ndarray]:
    """Four-lane charts with a level; of the corpus's games, only StepMania gives one."""
    charts = [
        chart
        for path in sorted(folder.glob("*.truth.json"))
        for chart in json.loads(path.read_bytes())["charts"]
        if chart["lanes"] == 4 and chart["level"]
    ]
    rows = [group_rows((t, lane, hold > 0) for t, lane, hold in c["notes"]) for c in charts]
    return rows, np.array([chart["level"] for chart in charts])


def fit(charts: list[list[Row]], levels: np.ndarray) -> StrainModel:
    def misses(values: np.ndarray) -> np.ndarray:
        model = StrainModel(*values.tolist())
        return np.array([strain_level(rows, model) for rows in charts]) - levels

    best = least_squares(misses, START, bounds=(LOWEST, HIGHEST), loss="soft_l1", ftol=1e-4)
    return StrainModel(*best.x.round(3).tolist())


def agreement(folder: Path) -> str:
    charts, levels = levelled_charts(folder)
    ours = np.array([whole_level(rows) for rows in charts])
    return (
        f"{len(levels)} charts, rank correlation {spearmanr(ours, levels).statistic:.3f}, "
        f"mean miss {np.mean(abs(ours - levels)):.2f} levels"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("check", type=Path, nargs="?")
    args = parser.parse_args()
    print(fit(*levelled_charts(args.train)))
    for folder in filter(None, (args.train, args.check)):
        print(f"{folder.name}: {agreement(folder)}")


if __name__ == "__main__":
    main()
