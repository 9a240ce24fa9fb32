"""Tempo maps for the formats that count ticks: .chart and MIDI."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from chartkit.formats.draft import Draft, fraction, is_metre
from chartkit.formats.fitting import Grid
from chartkit.timing import MAX_BEATS, ZERO, Metre, Tempo, TempoMap

_CHECK_BEATS = 16
_MAX_DRIFT_S = 0.0001
_DEFAULT_BPM = 120.0


def stored_tempos(
    grid: Grid, end_tick: int, storable: Callable[[float], float]
) -> Iterator[tuple[int, float]]:
    """Each tempo as the nearest that can be stored, and a nudge wherever that would add up."""
    changes = {round(tempo.beat * grid.per_beat): tempo.bpm for tempo in grid.timing.tempos}
    step = _CHECK_BEATS * grid.per_beat
    end_tick = max(end_tick, *changes)
    ticks = sorted({*changes, *range(0, end_tick + step + 1, step)})
    ends_s = grid.timing.seconds_of(tick / grid.per_beat for tick in ticks[1:])
    time_s, bpm = 0.0, 0.0
    for (tick, following), end_s in zip(pairwise(ticks), ends_s, strict=True):
        before, beats = bpm, (following - tick) / grid.per_beat
        bpm = storable(changes[tick]) if tick in changes else bpm
        if abs(time_s + beats * 60 / bpm - end_s) > _MAX_DRIFT_S and end_s > time_s:
            bpm = storable(beats * 60 / (end_s - time_s))
        time_s += beats * 60 / bpm
        if bpm != before:
            yield tick, bpm


def stored_metres(grid: Grid) -> list[tuple[int, int, int]]:
    """Tick, numerator and denominator. A bar that the next metre cuts short gets its own."""
    metres = list(grid.timing.metres)
    for metre, following in pairwise(grid.timing.metres):
        rest = (following.beat - metre.beat) % metre.bar_beats
        if rest and is_metre(
            short := Metre(following.beat - rest, rest.numerator, 4 * rest.denominator)
        ):
            metres.append(short)
    by_tick = {round(metre.beat * grid.per_beat): metre for metre in metres}
    return sorted((tick, metre.numerator, metre.denominator) for tick, metre in by_tick.items())


def timing_from_ticks(
    tempos: Iterable[tuple[int, float]],
    metres: Iterable[tuple[int, int, int]],
    per_beat: int,
    offset_s: float,
    draft: Draft,
) -> TempoMap:
    """Of two changes on one tick the later holds. With none at tick 0, it is 120 BPM in 4/4."""
    bpms = sorted(({0: _DEFAULT_BPM} | dict(tempos)).items())
    bpms[1:] = [b for a, b in pairwise(bpms) if b[1] != a[1]]
    bars = {ZERO: Metre(ZERO, 4, 4)}
    for tick, numerator, denominator in metres:
        if is_metre(metre := Metre(fraction(tick, per_beat), numerator, denominator)):
            bars[metre.beat] = metre
        else:
            draft.dropped["odd time signature(s)"] += 1
    changes = tuple(Tempo(fraction(tick, per_beat), bpm) for tick, bpm in bpms)
    return TempoMap(offset_s, changes, tuple(sorted(bars.values())))


def require_tick(tick: int, per_beat: int, draft: Draft, line: int | None = None) -> None:
    if tick > MAX_BEATS * per_beat:
        raise draft.file.error(f"an event lies beyond beat {MAX_BEATS:,}", line)
