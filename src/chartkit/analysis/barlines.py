"""A song cut into its bars."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.spectra import Floats
from chartkit.timing import TempoMap

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Bars(NamedTuple):
    """Every bar that overlaps the audio, by index from 0. There is one line more than bars."""

    lines: list[Fraction]
    lines_s: Doubles

    @classmethod
    def of(cls, timing: TempoMap, duration_s: float) -> "Bars":
        first, last = (timing.bar_at(timing.beat_at(time_s)) for time_s in (0.0, duration_s))
        start, end = timing.bar_start(first), timing.bar_start(last + 1)
        inner = [line for line in timing.bar_lines(0.0, duration_s) if start < line < end]
        lines = [start, *inner, end]
        return cls(lines, np.array(timing.seconds_of(lines)))

    @property
    def total(self) -> int:
        return len(self.lines) - 1

    def index_at(self, times_s: Doubles) -> Ints:
        return np.searchsorted(self.lines_s[1:-1], times_s + 1e-6)

    def means(self, frames: Floats, fps: float, parts: int = 1) -> Floats:
        """The mean frame of each bar, as (bars, values); with `parts`, of each part in a row."""
        steps = np.arange(self.total * parts + 1) / parts
        # An attack on a line is blurred to either side of it, and belongs to what follows.
        edges_s = np.interp(steps, np.arange(self.total + 1), self.lines_s) - 0.03
        edges = np.clip(np.round(edges_s * fps), 0, len(frames) - 1).astype(np.int64)
        sums = np.add.reduceat(frames.reshape(len(frames), -1), edges, axis=0)[:-1]
        means: Floats = np.divide(sums, np.maximum(np.diff(edges), 1)[:, None], dtype=np.float32)
        return means.reshape(self.total, -1)
