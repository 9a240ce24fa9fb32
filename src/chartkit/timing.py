"""Exact beats, and the tempo map: the only code that converts between beats and seconds.

A beat is a quarter note, and BPM counts those. Beat 0 is the line that opens bar 1, and the offset
is its time; a pickup has negative beats and lies in bar 0. The first tempo and the first metre
also hold before their own beats. Seconds count from the first decoded sample.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from chartkit.errors import ChartkitError

# Wide enough for the speed tricks of real charts, narrow enough that no sum overflows.
MIN_BPM = 1e-3
MAX_BPM = 1e7
MAX_BEATS = 1_000_000
MAX_SECONDS = 6 * 3600
MAX_NUMERATOR = 255
DENOMINATORS = (1, 2, 4, 8, 16, 32, 64)
MAX_GRID_LINES = 1_000_000

ZERO = Fraction(0)


class Tempo(NamedTuple):
    beat: Fraction
    bpm: float


class Pause(NamedTuple):
    """Time passes while the beat stands: after a note on that beat (a stop) or before (a delay)."""

    beat: Fraction
    length_s: float


class Warp(NamedTuple):
    """Beats that take no time."""

    beat: Fraction
    length_beats: Fraction


class Metre(NamedTuple):
    """A time signature. It opens a bar, cutting short one that is unfinished."""

    beat: Fraction
    numerator: int
    denominator: int

    @property
    def bar_beats(self) -> Fraction:
        return Fraction(4 * self.numerator, self.denominator)

    @property
    def is_compound(self) -> bool:
        return self.denominator >= 8 and self.numerator % 3 == 0

    @property
    def pulse_beats(self) -> Fraction:
        """The felt pulse: a dotted quarter in 6/8, a quarter in 3/4."""
        return Fraction(12 if self.is_compound else 4, self.denominator)


class TimingFault(NamedTuple):
    """Why a map cannot be used. `place` is a field of the map and, in a list, the index."""

    place: tuple[str] | tuple[str, int]
    cause: str


class _Knots(NamedTuple):
    """The map as a polyline, an entry for each beat where something happens."""

    beats: list[float]
    arrive_s: list[float]
    note_s: list[float]
    leave_s: list[float]
    s_per_beat: list[float]


@dataclass(frozen=True)
class TempoMap:
    """Beats against seconds, and bars. It may hold faults; converting with those raises."""

    offset_s: float
    tempos: tuple[Tempo, ...]
    metres: tuple[Metre, ...] = (Metre(ZERO, 4, 4),)
    stops: tuple[Pause, ...] = ()
    delays: tuple[Pause, ...] = ()
    warps: tuple[Warp, ...] = ()

    @classmethod
    def steady(cls, bpm: float, offset_s: float = 0.0) -> "TempoMap":
        return cls(offset_s, (Tempo(ZERO, bpm),))

    def seconds(self, beat: Fraction | float) -> float:
        """The time of a note on `beat`."""
        return self.seconds_of((beat,))[0]

    def seconds_of(self, beats: Iterable[Fraction | float]) -> list[float]:
        """The times of notes on `beats`; much faster than a call of `seconds` for each."""
        knots, arrive_s, note_s, leave_s, s_per_beat = self._knots
        lead_s_per_beat = 60 / self.tempos[0].bpm
        times_s = []
        for beat in map(float, beats):
            at = bisect_right(knots, beat) - 1
            if at < 0:
                times_s.append(arrive_s[0] + (beat - knots[0]) * lead_s_per_beat)
            elif beat == knots[at]:
                times_s.append(note_s[at])
            else:
                times_s.append(leave_s[at] + (beat - knots[at]) * s_per_beat[at])
        return times_s

    def beat_at(self, time_s: float) -> float:
        """The beat at a time: a pause's own beat while it lasts, and the far end of a warp."""
        knots, arrive_s, _, leave_s, s_per_beat = self._knots
        at = bisect_right(arrive_s, time_s) - 1
        if at < 0:
            return knots[0] + (time_s - arrive_s[0]) * self.tempos[0].bpm / 60
        if time_s <= leave_s[at]:
            return knots[at]
        return knots[at] + (time_s - leave_s[at]) / s_per_beat[at]

    def bpm_at(self, beat: Fraction | float) -> float:
        return self.tempos[max(bisect_right(self.tempos, beat, key=lambda t: t.beat) - 1, 0)].bpm

    def main_bpm(self, duration_s: float) -> float:
        """The median tempo, by time, from the start of the audio to `duration_s`."""
        changes_s = self.seconds_of(tempo.beat for tempo in self.tempos[1:])
        edges_s = [min(max(time_s, 0), duration_s) for time_s in (0, *changes_s, duration_s)]
        spans = sorted(zip((tempo.bpm for tempo in self.tempos), pairwise(edges_s), strict=True))
        totals_s = list(accumulate(end_s - start_s for _, (start_s, end_s) in spans))
        return spans[bisect_left(totals_s, totals_s[-1] / 2)][0]

    def metre_at(self, beat: Fraction | float) -> Metre:
        return self.metres[self._metre_index(beat)]

    def bar_at(self, beat: Fraction | float) -> int:
        """The number of the bar that holds `beat`."""
        at = self._metre_index(beat)
        metre = self.metres[at]
        return self._first_bars[at] + math.floor((beat - metre.beat) / metre.bar_beats)

    def bar_start(self, bar: int) -> Fraction:
        at = max(bisect_right(self._first_bars, bar) - 1, 0)
        return self.metres[at].beat + (bar - self._first_bars[at]) * self.metres[at].bar_beats

    def bar_lines(self, start_s: float, end_s: float) -> list[Fraction]:
        """The beats of the bar lines from `start_s` to `end_s`, both included."""
        return self._lines(start_s, end_s, [metre.bar_beats for metre in self.metres])

    def pulses(self, start_s: float, end_s: float) -> list[Fraction]:
        """The beats of the felt pulse from `start_s` to `end_s`, both included."""
        return self._lines(start_s, end_s, [metre.pulse_beats for metre in self.metres])

    def faults(self) -> Iterator[TimingFault]:
        if not abs(self.offset_s) <= MAX_SECONDS:
            yield TimingFault(("offset_s",), f"the offset of {self.offset_s:g} s is out of range")
        for name in ("tempos", "metres", "stops", "delays", "warps"):
            items = getattr(self, name)
            if not items and name in ("tempos", "metres"):
                yield TimingFault((name,), f"there are no {name}")
            for index, item in enumerate(items):
                if cause := _fault_of(item):
                    yield TimingFault((name, index), cause)
                elif index and item.beat <= items[index - 1].beat:
                    yield TimingFault((name, index), f"the {name} are not in order of their beats")

    def _metre_index(self, beat: Fraction | float) -> int:
        return max(bisect_right(self.metres, beat, key=lambda metre: metre.beat) - 1, 0)

    def _require_sound(self) -> None:
        if fault := next(self.faults(), None):
            raise ChartkitError(f"bad tempo map: {fault.cause}")

    def _lines(self, start_s: float, end_s: float, steps_beats: list[Fraction]) -> list[Fraction]:
        slack_s = 1e-7  # a line exactly on either end stays in, whatever the rounding
        first, last = self.beat_at(start_s - slack_s), self.beat_at(end_s + slack_s)
        lines: list[Fraction] = []
        for at in range(self._metre_index(first), self._metre_index(last) + 1):
            origin, step = self.metres[at].beat, steps_beats[at]
            low, high = math.ceil((first - origin) / step), math.floor((last - origin) / step) + 1
            if at:
                low = max(low, 0)
            if at + 1 < len(self.metres):
                high = min(high, math.ceil((self.metres[at + 1].beat - origin) / step))
            if len(lines) + high - low > MAX_GRID_LINES:
                raise ChartkitError(f"the tempo map has over {MAX_GRID_LINES:,} beats")
            unit = origin.denominator * step.denominator
            base, stride = int(origin * unit), int(step * unit)
            lines += (Fraction(base + n * stride, unit) for n in range(low, high))
        return lines

    @cached_property
    def _first_bars(self) -> list[int]:
        """The number of the bar that each metre opens."""
        self._require_sound()
        bars = [0]
        for metre, following in pairwise(self.metres):
            bars.append(bars[-1] + math.ceil((following.beat - metre.beat) / metre.bar_beats))
        at = self._metre_index(0)
        bar_of_zero = bars[at] + math.floor(-self.metres[at].beat / self.metres[at].bar_beats)
        return [bar + 1 - bar_of_zero for bar in bars]

    @cached_property
    def _knots(self) -> _Knots:
        self._require_sound()
        bpms = {float(tempo.beat): tempo.bpm for tempo in self.tempos}
        stops_s = {float(stop.beat): stop.length_s for stop in self.stops}
        delays_s = {float(delay.beat): delay.length_s for delay in self.delays}
        warps_opened: dict[float, int] = defaultdict(int)
        for warp in self.warps:
            warps_opened[float(warp.beat)] += 1
            warps_opened[float(warp.beat + warp.length_beats)] -= 1
        beats = sorted({0.0, *bpms, *stops_s, *delays_s, *warps_opened})

        knots = _Knots(beats, [], [], [], [])
        time_s, bpm, open_warps = 0.0, self.tempos[0].bpm, 0
        for at, beat in enumerate(beats):
            if at:
                time_s += (beat - beats[at - 1]) * knots.s_per_beat[-1]
            knots.arrive_s.append(time_s)
            time_s += delays_s.get(beat, 0.0)
            knots.note_s.append(time_s)
            time_s += stops_s.get(beat, 0.0)
            knots.leave_s.append(time_s)
            bpm = bpms.get(beat, bpm)
            open_warps += warps_opened.get(beat, 0)
            knots.s_per_beat.append(0.0 if open_warps else 60 / bpm)
        shift_s = self.offset_s - knots.arrive_s[bisect_left(beats, 0.0)]
        for times_s in (knots.arrive_s, knots.note_s, knots.leave_s):
            times_s[:] = [time_s + shift_s for time_s in times_s]
        return knots


def _fault_of(item: Tempo | Metre | Pause | Warp) -> str | None:
    match item:
        case _ if abs(item.beat) > MAX_BEATS:
            return f"a timing change lies beyond beat {MAX_BEATS:,}"
        case Tempo(bpm=bpm) if not MIN_BPM <= bpm <= MAX_BPM:
            return f"a tempo of {bpm:g} BPM is outside {MIN_BPM:g} to {MAX_BPM:,.0f}"
        case Metre(_, top, bottom) if not (1 <= top <= MAX_NUMERATOR and bottom in DENOMINATORS):
            return f"{top}/{bottom} is not a metre"
        case Pause(length_s=length_s) if not 0 <= length_s <= MAX_SECONDS:
            return f"a pause of {length_s:g} s is outside 0 to {MAX_SECONDS}"
        case Warp(length_beats=length_beats) if not 0 <= length_beats <= MAX_BEATS:
            return f"a warp's length is outside 0 to {MAX_BEATS:,} beats"
    return None


def clock(time_s: float, decimals: int = 1) -> str:
    """A time as people read it: `1:05.2`."""
    minutes, seconds = divmod(round(abs(time_s), decimals), 60)
    width = 3 + decimals if decimals else 2
    return f"{'-' if time_s < 0 else ''}{minutes:.0f}:{seconds:0{width}.{decimals}f}"
