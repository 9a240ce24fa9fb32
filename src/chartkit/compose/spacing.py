"""Rows in time, which take another only if the difficulty's gaps, runs and peak allow it."""

from bisect import bisect_left
from collections.abc import Iterable

from chartkit.compose.taste import TASTES
from chartkit.difficulty import LIMITS, PEAK_WINDOW_S, Tier

MARGIN_S = 1e-3  # keeps a value clear of its limit, however a file rounds the tempo map


class Spacing:
    def __init__(self, tier: Tier, times_s: Iterable[float]) -> None:
        limits, taste = LIMITS[tier], TASTES[tier]
        self.times_s = sorted(times_s)
        self._limits = limits
        self._min_gap_s = taste.min_gap_s
        self._max_run_rows = taste.max_run_rows
        self._run_gap_s = limits.run_gap_ms / 1000 + MARGIN_S
        self._peak_rows = int(limits.max_peak_rows_per_s * PEAK_WINDOW_S)

    def relax(self) -> None:
        """From now on, allow all that the linter does."""
        self._min_gap_s = self._limits.min_gap_ms / 1000 + MARGIN_S
        self._max_run_rows = self._limits.max_run_rows

    def add(self, time_s: float) -> bool:
        """Take the row if it fits."""
        times_s = self.times_s
        at = bisect_left(times_s, time_s)
        gap_s = min(
            time_s - times_s[at - 1] if at else PEAK_WINDOW_S,
            times_s[at] - time_s if at < len(times_s) else PEAK_WINDOW_S,
        )
        if gap_s < self._min_gap_s:
            return False
        times_s.insert(at, time_s)
        if (gap_s < self._run_gap_s and self._run_rows(at) > self._max_run_rows) or self._spikes(
            at
        ):
            del times_s[at]
            return False
        return True

    def _run_rows(self, at: int) -> int:
        times_s, first, last = self.times_s, at, at
        while first and times_s[first] - times_s[first - 1] < self._run_gap_s:
            first -= 1
        while last + 1 < len(times_s) and times_s[last + 1] - times_s[last] < self._run_gap_s:
            last += 1
        return last - first + 1

    def _spikes(self, at: int) -> bool:
        times_s, rows, window_s = self.times_s, self._peak_rows, PEAK_WINDOW_S + MARGIN_S
        low = bisect_left(times_s, times_s[at] - window_s)
        high = bisect_left(times_s, times_s[at] + window_s)
        return high - low > rows and any(
            times_s[first + rows] - times_s[first] < window_s for first in range(low, high - rows)
        )
