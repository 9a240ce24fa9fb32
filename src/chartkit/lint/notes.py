"""One chart as the rules see it: sorted lists of floats, converted from exact beats once."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import compress, count
from operator import ne, sub
from typing import NamedTuple

from chartkit.chart import QUADRANTS, Chart, Place, Source, X2Window
from chartkit.difficulty import PEAK_WINDOW_S
from chartkit.lint.bounds import Game, bounds, judged_tier
from chartkit.timing import MAX_BEATS, TempoMap

# Some formats round to milliseconds, which must not push a sound chart over a limit.
SLACK_S = 0.001


class Hit(NamedTuple):
    """What a rule found. The linter adds the file, line, difficulty, bar and time."""

    message: str
    place: Place = ()
    beat: float | None = None
    source: Source | None = None  # where the place cannot say
    safe: bool = True  # whether the rule's repair, if it has one, loses nothing here


class Hold(NamedTuple):
    note: int
    end_beat: float
    end_s: float


class Notes:
    """A *note* is a position in `tones`, `beats`, `lanes` and `times_s`, which ascend in time.

    Impossible and duplicate tones are set aside, so that one fault is not reported by five rules.
    """

    def __init__(
        self,
        index: int,
        chart: Chart,
        timing: TempoMap,
        game: Game,
        chosen_limits: Mapping[str, float],
    ) -> None:
        self.index, self.chart, self.timing, self.game = index, chart, timing, game
        self.impossible: list[int] = []  # like `duplicates` and `tones`, indices of chart.tones
        self.duplicates: list[tuple[int, int]] = []  # each with the tone that it repeats
        self.tones: list[int] = []
        self.beats: list[float] = []
        self.lanes: list[int] = []
        self.written_beats = [_as_float(tone.beat) for tone in chart.tones]
        end_beats = self._sort_out()
        self.times_s = timing.seconds_of(self.beats)
        ends_s = timing.seconds_of(end_beats.values())
        self.holds = list(map(Hold, end_beats, end_beats.values(), ends_s))

        # A row is the notes on one beat, and is known by its first note.
        self.rows = list(compress(count(), map(ne, self.beats, [None, *self.beats])))
        self.rows_s = [self.times_s[note] for note in self.rows]
        self.gaps_s = gaps(self.rows_s)
        self.span_s = self.rows_s[-1] - self.rows_s[0] if self.rows else 0.0
        self.rows_per_s = len(self.rows) / max(self.span_s, PEAK_WINDOW_S)

        tier = judged_tier(game, chart.tier, chart.level, self.rows_per_s)
        self.tier = tier if tier == chart.tier else f"its density's tier, {tier},"  # for messages
        self.limits, self.common = bounds(game, tier, chosen_limits)

    def hit(self, note: int, message: str) -> Hit:
        return Hit(message, ("charts", self.index, "tones", self.tones[note]), self.beats[note])

    def tone_hit(self, tone: int, message: str) -> Hit:
        beat = self.written_beats[tone]
        place = ("charts", self.index, "tones", tone)
        return Hit(message, place, beat if abs(beat) <= MAX_BEATS else None)

    def window_hit(self, window: int, message: str) -> Hit:
        beat = _as_float(self.chart.x2[window].start_beat)
        place = ("charts", self.index, "x2", window)
        return Hit(message, place, beat if abs(beat) <= MAX_BEATS else None)

    def chart_hit(self, message: str) -> Hit:
        return Hit(message, ("charts", self.index))

    @cached_property
    def by_lane(self) -> list[list[int]]:
        lanes: list[list[int]] = [[] for _ in range(QUADRANTS)]
        for note, lane in enumerate(self.lanes):
            lanes[lane].append(note)
        return lanes

    @cached_property
    def lane_gaps_s(self) -> list[list[float]]:
        return [gaps([self.times_s[note] for note in lane]) for lane in self.by_lane]

    @cached_property
    def holds_and_next(self) -> list[tuple[Hold, int]]:
        """Each hold that has a later note in its lane, with the first such note."""
        pairs = []
        for hold in self.holds:
            lane = self.by_lane[self.lanes[hold.note]]
            if (at := bisect_right(lane, hold.note)) < len(lane):
                pairs.append((hold, lane[at]))
        return pairs

    @cached_property
    def windows(self) -> dict[int, X2Window]:
        """The X2 windows that are possible, by their index in the chart, in order of time."""
        possible = [(at, x2) for at, x2 in enumerate(self.chart.x2) if is_possible(x2)]
        return dict(sorted(possible, key=lambda item: item[1].start_beat))

    def _sort_out(self) -> dict[int, float]:
        """Fill the lists of notes, and return the beat where each hold ends."""
        tones = self.chart.tones
        end_beats: dict[int, float] = {}
        last_beat, last_lane = None, None
        for beat, lane, at in sorted(zip(self.written_beats, [t.quadrant for t in tones], count())):
            hold = tones[at].hold_beats
            end_beat = _as_float(tones[at].beat + hold) if hold else beat
            if not (0 <= lane < QUADRANTS and -MAX_BEATS <= beat <= end_beat <= MAX_BEATS):
                self.impossible.append(at)
            elif beat == last_beat and lane == last_lane:
                self.duplicates.append((at, self.tones[-1]))
            else:
                if end_beat > beat:
                    end_beats[len(self.tones)] = end_beat
                self.tones.append(at)
                self.beats.append(beat)
                self.lanes.append(lane)
                last_beat, last_lane = beat, lane
        return end_beats


def is_possible(window: X2Window) -> bool:
    in_range = -MAX_BEATS <= window.start_beat <= window.end_beat <= MAX_BEATS
    return in_range and (window.quadrant is None or 0 <= window.quadrant < QUADRANTS)


def gaps(values: list[float]) -> list[float]:
    return list(map(sub, values[1:], values))


def under(values: list[float], limit: float) -> list[int]:
    """The positions of the values under a limit. Mostly there are none, which `min` shows fast."""
    if not values or min(values) >= limit:
        return []
    return [at for at, value in enumerate(values) if value < limit]


def streaks(positions: Iterable[int]) -> list[tuple[int, int]]:
    """The first and the length of each stretch of consecutive positions."""
    found: list[tuple[int, int]] = []
    first = following = -1
    for position in positions:
        if position != following:
            if following > first:
                found.append((first, following - first))
            first = position
        following = position + 1
    return [*found, (first, following - first)] if following > first else found


def _as_float(beat: Fraction) -> float:
    numerator, denominator = beat.as_integer_ratio()  # twice as fast as float(beat)
    try:
        return numerator / denominator
    except OverflowError:
        return float("inf")
