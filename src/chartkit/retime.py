"""Corrections to a chart's timing. Each returns a new set, and reaches charts' own maps too.

`shifted` and `with_bpm` keep the notes on their beats, so they move in time. The others keep every
note, hold, X2 window and section at its time, and change only how the time is counted.
"""

from collections.abc import Callable
from dataclasses import replace as replace_timing
from fractions import Fraction

from msgspec.structs import replace

from chartkit.chart import Chart, ChartSet
from chartkit.errors import ChartkitError
from chartkit.timing import ZERO, Metre, Pause, Tempo, TempoMap, Warp


def shifted(chart_set: ChartSet, shift_s: float) -> ChartSet:
    """Everything `shift_s` later."""
    return _with_maps(
        chart_set,
        lambda timing: replace_timing(timing, offset_s=round(timing.offset_s + shift_s, 9)),
    )


def with_bpm(chart_set: ChartSet, bpm: float, *, from_bar: int | None = None) -> ChartSet:
    """Set the song's one tempo, or the tempo from a bar up to the next change."""
    if len({timing.tempos for timing in _maps_in_use(chart_set)}) > 1:
        raise ChartkitError("its difficulties have different tempos, so one BPM cannot suit all")

    def change(timing: TempoMap) -> TempoMap:
        first = timing.tempos[0]
        if from_bar is None:
            if (count := len(timing.tempos)) > 1:
                raise ChartkitError(f"has {count} tempos; say which to set with --from-bar")
            return replace_timing(timing, tempos=(first._replace(bpm=bpm),))
        beat = timing.bar_start(from_bar)
        tempos = sorted((dict(timing.tempos) | {beat: bpm}).items())
        return replace_timing(timing, tempos=_without_repeats([Tempo(*t) for t in tempos]))

    return _with_maps(chart_set, change)


def with_metre(
    chart_set: ChartSet, metre: tuple[int, int], *, from_bar: int | None = None
) -> ChartSet:
    """Set the song's one metre, or the metre from a bar up to the next change."""

    def change(timing: TempoMap) -> TempoMap:
        if from_bar is None and (count := len(timing.metres)) > 1:
            raise ChartkitError(f"has {count} metres; say which to set with --from-bar")
        beat = timing.metres[0].beat if from_bar is None else timing.bar_start(from_bar)
        others = (other for other in timing.metres if other.beat != beat)
        return replace_timing(timing, metres=tuple(sorted([*others, Metre(beat, *metre)])))

    return _with_maps(chart_set, change)


def scaled(chart_set: ChartSet, factor: Fraction) -> ChartSet:
    """Count `factor` times as many beats in the same time: 2 doubles the tempo."""
    if factor <= 0:
        raise ChartkitError(f"a tempo cannot be multiplied by {factor}")

    def change(timing: TempoMap) -> TempoMap:
        metres = tuple(metre._replace(beat=metre.beat * factor) for metre in timing.metres)
        return replace_timing(_recounted_map(timing, factor, ZERO), metres=metres)

    return _recounted(_with_maps(chart_set, change), factor, ZERO)


def with_bar_lines_moved(
    chart_set: ChartSet, by_beats: Fraction, *, from_bar: int | None = None
) -> ChartSet:
    """Move the bar lines `by_beats` later: all, or those from a bar on, leaving one short bar."""

    def move_all(timing: TempoMap) -> TempoMap:
        moved = replace_timing(_recounted_map(timing, Fraction(1), -by_beats), offset_s=0.0)
        offset_s = round(timing.seconds(by_beats) - moved.seconds(0), 9)
        first, *later = moved.tempos
        if not later or later[0].beat > 0:
            first = first._replace(beat=ZERO)  # it holds before its own beat too
        return replace_timing(moved, offset_s=offset_s, tempos=(first, *later))

    def move_from(bar: int, timing: TempoMap) -> TempoMap:
        beat = timing.bar_start(bar)
        before = [metre for metre in timing.metres if metre.beat < beat]
        if not before or beat + by_beats <= max(before[-1].beat, ZERO):
            raise ChartkitError(f"bar {bar} cannot start at or before bar 1 or a change of metre")
        after = [timing.metre_at(beat)._replace(beat=beat)]
        after += (metre for metre in timing.metres if metre.beat > beat)
        moved = (metre._replace(beat=metre.beat + by_beats) for metre in after)
        return replace_timing(timing, metres=(*before, *moved))

    if from_bar is None or from_bar == 1:
        return _recounted(_with_maps(chart_set, move_all), Fraction(1), -by_beats)
    return _with_maps(chart_set, lambda timing: move_from(from_bar, timing))


def note_moves_s(old: ChartSet, new: ChartSet) -> list[float]:
    """How much later each note of `old` comes in `new`."""
    return [
        new_s - old_s
        for before, after in zip(old.charts, new.charts, strict=True)
        for old_s, new_s in zip(
            old.timing_of(before).seconds_of(tone.beat for tone in before.tones),
            new.timing_of(after).seconds_of(tone.beat for tone in after.tones),
            strict=True,
        )
    ]


def last_bar(chart_set: ChartSet) -> int:
    """The number of the bar that holds the last note."""
    return max(
        (
            chart_set.timing_of(chart).bar_at(max(tone.beat for tone in chart.tones))
            for chart in chart_set.charts
            if chart.tones
        ),
        default=1,
    )


def summary(timing: TempoMap) -> str:
    """A tempo map in a few words: `126 BPM, 4/4, offset 0.500 s`."""
    slowest, fastest = (pick(tempo.bpm for tempo in timing.tempos) for pick in (min, max))
    bpm = " to ".join(dict.fromkeys(f"{round(bpm, 3):g}" for bpm in (slowest, fastest)))
    metres = list(dict.fromkeys(f"{m.numerator}/{m.denominator}" for m in timing.metres))
    metre = " and ".join(metres) if len(metres) < 3 else f"{len(metres)} metres"
    return f"{bpm} BPM, {metre}, offset {timing.offset_s:.3f} s"


def _maps_in_use(chart_set: ChartSet) -> list[TempoMap]:
    return [chart_set.timing, *(chart.timing for chart in chart_set.charts if chart.timing)]


def _without_repeats(tempos: list[Tempo]) -> tuple[Tempo, ...]:
    return tuple(t for at, t in enumerate(tempos) if at == 0 or t.bpm != tempos[at - 1].bpm)


def _with_maps(chart_set: ChartSet, change: Callable[[TempoMap], TempoMap]) -> ChartSet:
    def checked(timing: TempoMap) -> TempoMap:
        changed = change(timing)
        if fault := next(changed.faults(), None):
            raise ChartkitError(f"cannot be retimed so: {fault.cause}")
        return changed

    charts = (replace(c, timing=c.timing and checked(c.timing)) for c in chart_set.charts)
    return replace(chart_set, timing=checked(chart_set.timing), charts=tuple(charts))


def _recounted_map(timing: TempoMap, factor: Fraction, plus: Fraction) -> TempoMap:
    """Each beat becomes `beat * factor + plus`, except those of the metres."""
    return replace_timing(
        timing,
        tempos=tuple(
            Tempo(beat * factor + plus, float(Fraction(repr(bpm)) * factor))
            for beat, bpm in timing.tempos
        ),
        stops=tuple(Pause(beat * factor + plus, length_s) for beat, length_s in timing.stops),
        delays=tuple(Pause(beat * factor + plus, length_s) for beat, length_s in timing.delays),
        warps=tuple(Warp(beat * factor + plus, length * factor) for beat, length in timing.warps),
    )


def _recounted(chart_set: ChartSet, factor: Fraction, plus: Fraction) -> ChartSet:
    """Each beat of a tone, window or section becomes `beat * factor + plus`."""

    def recount(chart: Chart) -> Chart:
        tones = (
            replace(tone, beat=tone.beat * factor + plus, hold_beats=tone.hold_beats * factor)
            for tone in chart.tones
        )
        x2 = (
            replace(w, start_beat=w.start_beat * factor + plus, end_beat=w.end_beat * factor + plus)
            for w in chart.x2
        )
        return replace(chart, tones=tuple(tones), x2=tuple(x2))

    sections = tuple(replace(s, beat=s.beat * factor + plus) for s in chart_set.sections)
    return replace(chart_set, sections=sections, charts=tuple(map(recount, chart_set.charts)))
