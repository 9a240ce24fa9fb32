"""Reading formats that give times in milliseconds: from times back to beats."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from chartkit.chart import Tone
from chartkit.errors import ChartkitError
from chartkit.formats.draft import Draft, fraction, is_metre
from chartkit.formats.points import Point, is_musical, tempo_map_of
from chartkit.timing import MAX_BEATS, MAX_SECONDS, ZERO, Metre, TempoMap

MAX_POINTS = 100_000
_REACH_S = 0.001001  # editors round a time to the millisecond, or cut it
# Tried in order: divisions of the beat, and how many reaches before and after the time they may be.
_ATTEMPTS = (
    ((1, 2, 4, 3, 6, 8, 12, 16), 1, 1),
    ((24, 5, 48, 32, 7, 9), 0.5, 0.5),  # so close together that they would catch off-grid notes
    ((1, 2, 4, 3, 6, 8), 0, 1.95),  # a time that was cut twice, as when a map's offset is moved
)
_OFF_GRID_DIVISION = 10**6
_FALLBACK_BPM = 120.0


class TimedNote(NamedTuple):
    time_s: float
    quadrant: int
    end_s: float | None = None
    origin: int = 0  # its line, or a number from which that can be found


def timing_from(points: Sequence[Point], draft: Draft, line: int | None = None) -> TempoMap:
    """The notes have times of their own, so a point that makes no sense is only left out."""
    if len(points) > MAX_POINTS:
        raise draft.file.error(f"holds over {MAX_POINTS:,} timing points", line)
    usable = [p for p in points if is_musical(p.bpm) and abs(p.time_s) <= MAX_SECONDS]
    draft.dropped["scroll effect(s)"] += len(points) - len(usable)
    if not any(0 < point.bpm < 1e12 for point in points):
        draft.fault(f"there is no usable tempo; {_FALLBACK_BPM:g} BPM is taken", line, "tempo-map")
    if line:
        draft.lines["timing",] = line
    sound = cache(lambda top, bottom: is_metre(Metre(ZERO, top, bottom)))
    usable = [
        p if sound(p.numerator, p.denominator) else p._replace(numerator=4, denominator=4)
        for p in usable
    ]
    timing = tempo_map_of(usable or [Point(0.0, _FALLBACK_BPM)])
    if fault := next(timing.faults(), None):
        raise draft.file.error(f"bad tempo map: {fault.cause}", line)
    return timing


class Snapper:
    """Finds the beat that a time was rounded from. A time that is off the grid stays put."""

    def __init__(self, timing: TempoMap, draft: Draft, reach_s: float = _REACH_S) -> None:
        self.timing = timing
        self.draft = draft
        self.reach_s = reach_s
        self._beats: dict[float, Fraction] = {}

    def beat(self, time_s: float, line: int | None = None) -> Fraction:
        if (beat := self._beats.get(time_s)) is None:
            beat = self._beats[time_s] = self._snap(time_s, line)
        return beat

    def tones(
        self, notes: Iterable[TimedNote], line_of: Callable[[int], int | None] = int
    ) -> tuple[tuple[Tone, ...], list[int]]:
        """The tones in order, and the `origin` of each, which `line_of` turns into a line."""
        ordered = sorted(notes, key=lambda note: note[:2])
        self.draft.require_room(len(ordered))
        tones = []
        for time_s, quadrant, end_s, origin in ordered:
            try:
                beat = self.beat(time_s)
                is_hold = end_s is not None and not end_s <= time_s
                hold_beats = max(self.beat(end_s or 0.0) - beat, ZERO) if is_hold else ZERO
            except ChartkitError as error:
                raise self.draft.file.error(error.cause, line_of(origin)) from error
            tones.append(Tone(beat, quadrant, hold_beats))
        return tuple(tones), [note.origin for note in ordered]

    def _snap(self, time_s: float, line: int | None) -> Fraction:
        beat_at = self.timing.beat_at
        if not abs(time_s) <= MAX_SECONDS or abs(beat := beat_at(time_s)) > MAX_BEATS:
            limits = f"{MAX_SECONDS // 3600} hours or {MAX_BEATS:,} beats"
            raise self.draft.file.error(f"a time of {time_s:g} s is beyond {limits}", line)
        back, ahead = beat - beat_at(time_s - self.reach_s), beat_at(time_s + self.reach_s) - beat
        for divisions, before, after in _ATTEMPTS:
            low, high = beat - before * back - 1e-9, beat + after * ahead + 1e-9
            for division in divisions:
                if low <= (count := round(beat * division)) / division <= high:
                    return fraction(count, division)
        return Fraction(round(beat * _OFF_GRID_DIVISION), _OFF_GRID_DIVISION)
