"""Fitting charts to what a game can hold, and counting what is lost on the way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import count
from typing import Literal, NamedTuple

from chartkit.chart import QUADRANTS, AudioRef, Chart, X2Window
from chartkit.difficulty import TIERS
from chartkit.errors import ChartkitError
from chartkit.formats.losses import phrases
from chartkit.formats.output import Job, Output
from chartkit.formats.points import Point, bar_before, from_time_zero, points_of
from chartkit.formats.sound import audio_of, find_audio
from chartkit.formats.text import quoted
from chartkit.timing import MAX_SECONDS, ZERO, TempoMap

Extra = Literal["pitches", "key", "sections", "x2", "x2 quadrants"]

_UNNOTICED_S = 0.00055  # rounding to the millisecond is not worth a word


class Grid(NamedTuple):
    """Where a format can put a note: whole steps from beat 0 of its own tempo map."""

    timing: TempoMap
    per_beat: int
    from_zero: bool = True  # there are no negative steps
    # The map that `timing` was made from by adding `shift_beats` to every beat, if it was.
    source: TempoMap | None = None
    shift_beats: Fraction = ZERO

    @classmethod
    def of_time(cls, per_s: int, early_s: float = 0.0) -> "Grid":
        return cls(TempoMap.steady(60, early_s), per_s, from_zero=False)


class Note(NamedTuple):
    start: int
    quadrant: int
    end: int  # `start`, for a tap


class Fitting:
    """One export's account of its losses."""

    def __init__(self, job: Job, carried: Iterable[Extra]) -> None:
        self.job = job
        self.chart_set = job.chart_set
        self.carried = set(carried)
        self.lost: Counter[str] = Counter()  # by nouns such as "section(s)"
        self.remarks: list[str] = []
        self.files: dict[str, bytes] = {}
        self._audio_names: dict[AudioRef | None, str] = {}
        self._moved = 0
        self._largest_move_s = 0.0

    def playable_charts(self, *, own_audio: bool) -> list[Chart]:
        """The charts, less the empty ones and, unless the format allows it, any to other audio."""
        song = self.chart_set
        charts = [chart for chart in song.charts if chart.tones]
        if not charts:
            raise ChartkitError("has no notes, and the game refuses an empty chart")
        if not own_audio:
            audio = Counter(map(song.audio_of, charts)).most_common(1)[0][0]
            charts = [chart for chart in charts if song.audio_of(chart) == audio]
        for chart in song.charts:
            if not any(chart is kept for kept in charts):
                self.leave_out(chart, "other audio" if chart.tones else "no notes")
        return charts

    def leave_out(self, chart: Chart, reason: str) -> None:
        self.remarks.append(f"the difficulty {quoted(chart.name)} ({reason})")

    def common_timing(self, charts: Sequence[Chart]) -> TempoMap:
        timings = Counter(map(self.chart_set.timing_of, charts))
        return timings.most_common(1)[0][0] if charts else self.chart_set.timing

    def tempo_only(self, timing: TempoMap) -> None:
        """Note that `timing` is written as tempo changes alone, which moves no note."""
        if timing.stops or timing.delays or timing.warps:
            self.remarks.append("stops, delays and warps (the notes keep their times)")

    def grid_from_zero(self, charts: Sequence[Chart], per_beat: int) -> Grid:
        """One grid for all `charts`, whose step 0 is the audio's first sample."""
        timing = self.common_timing(charts)
        self.tempo_only(timing)
        if any(self.chart_set.timing_of(chart) != timing for chart in charts):
            self.remarks.append("the difficulties' own timings")
        return Grid(from_time_zero(timing, self.first_note_s(charts)), per_beat)

    def own_points(self, chart: Chart) -> list[Point]:
        """A chart's timing points, the first of them before its first note."""
        timing = self.chart_set.timing_of(chart)
        self.tempo_only(timing)
        return points_of(timing, bar_before(timing, self.first_beat([chart])))

    def first_beat(self, charts: Iterable[Chart]) -> Fraction:
        firsts = [
            min((tone.beat for tone in chart.tones), key=float, default=ZERO) for chart in charts
        ]
        return min(firsts, default=ZERO)

    def first_note_s(self, charts: Iterable[Chart]) -> float:
        timing_of = self.chart_set.timing_of
        return min((timing_of(c).seconds(self.first_beat([c])) for c in charts), default=0.0)

    def steps(self, beats: Iterable[Fraction], timing: TempoMap, grid: Grid) -> list[int]:
        return self._steps(list(map(float, beats)), timing, grid)[0]

    def notes(self, chart: Chart, grid: Grid) -> list[Note]:
        """The tones on the grid, in order. In a lane, each starts after the last has ended."""
        tones, timing = chart.tones, self.chart_set.timing_of(chart)
        beats = [float(tone.beat) for tone in tones]
        starts, times_s = self._steps(beats, timing, grid)
        placed_s = grid.timing.seconds_of([start / grid.per_beat for start in starts])
        moves_s = [
            m for a, b in zip(times_s, placed_s, strict=True) if (m := abs(a - b)) > _UNNOTICED_S
        ]
        self._moved += len(moves_s)
        self._largest_move_s = max([self._largest_move_s, *moves_s])
        ends = starts.copy()
        held = [at for at, tone in enumerate(tones) if tone.hold_beats]
        tails = self.steps((tones[at].beat + tones[at].hold_beats for at in held), timing, grid)
        for at, tail in zip(held, tails, strict=True):
            ends[at] = max(tail, starts[at])
            self.lost["hold(s) too short for the grid"] += ends[at] == starts[at]
        if "pitches" not in self.carried and any(tone.pitch is not None for tone in tones):
            self.remarks.append("pitches")
        if "x2" not in self.carried:
            self.lost["X2 window(s)"] += len(chart.x2)
        quadrants = [tone.quadrant for tone in tones]
        if not set(quadrants) <= set(range(QUADRANTS)):
            raise ChartkitError(f"{quoted(chart.name)} has a tone outside quadrants 0 to 3")
        return self._apart(sorted(map(Note, starts, quadrants, ends)), grid)

    def windows(
        self, chart: Chart, grid: Grid, windows: Sequence[X2Window]
    ) -> list[tuple[int, int]]:
        """The spans that `windows` cover between them, in order."""
        if "x2 quadrants" not in self.carried and any(w.quadrant is not None for w in windows):
            self.remarks.append("the quadrants of X2 windows")
        beats = [beat for window in windows for beat in (window.start_beat, window.end_beat)]
        steps = self.steps(beats, self.chart_set.timing_of(chart), grid)
        steps = [max(step, 0) for step in steps] if grid.from_zero else steps
        spans: list[tuple[int, int]] = []
        for start, end in sorted(zip(steps[::2], steps[1::2], strict=True)):
            if spans and start < spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            elif start < end:
                spans.append((start, end))
        return spans

    def sections(self, grid: Grid) -> list[tuple[int, str]]:
        sections = self.chart_set.sections
        steps = self.steps((section.beat for section in sections), self.chart_set.timing, grid)
        labels = {
            max(step, 0): s.label
            for step, s in sorted(zip(steps, sections, strict=True), key=lambda p: p[0])
        }
        return list(labels.items())

    def audio(self, ref: AudioRef | None, stem: str) -> str:
        """Put the audio among the files as Ogg Vorbis, once, and return its name there."""
        if ref not in self._audio_names:
            number = len(self._audio_names) + 1
            name = self._audio_names[ref] = f"{stem}{number if number > 1 else ''}.ogg"
            if ref and find_audio(ref):
                from chartkit.audio import ogg_vorbis_bytes

                with audio_of(ref) as path:
                    self.files[name] = ogg_vorbis_bytes(path)
            else:
                cause = (
                    f"{quoted(ref.path.rpartition('/')[2])} is missing" if ref else "none is named"
                )
                hint = "" if self.job.target.suffix == ".html" else f"; add it as {name}"
                self.remarks.append(f"the audio ({cause}{hint})")
        return self._audio_names[ref]

    def add_file(self, stem: str, suffix: str, data: bytes) -> None:
        """Under a name that no other file has, in any letter case."""
        taken = {name.casefold() for name in self.files}
        names = (f"{stem}{f' {number}' if number > 1 else ''}{suffix}" for number in count(1))
        self.files[next(name for name in names if name.casefold() not in taken)] = data

    def output(self, shared: dict[str, bytes] | None = None) -> Output:
        if "sections" not in self.carried:
            self.lost["section(s)"] += len(self.chart_set.sections)
        if "key" not in self.carried and self.chart_set.key:
            self.remarks.append("the key")
        move = (
            f"exact time(s) (notes moved to the grid by up to {self._largest_move_s * 1000:.1f} ms)"
        )
        losses = (*dict.fromkeys(self.remarks), *phrases(self.lost | Counter({move: self._moved})))
        return Output(self.files, losses, shared or {})

    def _steps(
        self, beats: list[float], timing: TempoMap, grid: Grid
    ) -> tuple[list[int], list[float]]:
        times_s = timing.seconds_of(beats)
        if not all(abs(time_s) <= MAX_SECONDS for time_s in times_s):
            raise ChartkitError(
                f"a note, window or section lies over {MAX_SECONDS // 3600} hours out"
            )
        if timing == grid.source:  # within a warp or a pause, a time does not tell the beat
            shift = float(grid.shift_beats)
            return [round((beat + shift) * grid.per_beat) for beat in beats], times_s
        beat_at = grid.timing.beat_at
        return [round(beat_at(time_s) * grid.per_beat) for time_s in times_s], times_s

    def _apart(self, notes: list[Note], grid: Grid) -> list[Note]:
        kept: list[Note] = []
        latest: dict[int, int] = {}  # by quadrant: an index into `kept`
        for note in notes:
            if note.start < 0 and grid.from_zero:
                self.lost["note(s) before the audio starts"] += 1
                continue
            if (at := latest.get(note.quadrant)) is not None and kept[at].end >= note.start:
                if kept[at].start == note.start:
                    self.lost["duplicate note(s)"] += 1
                    kept[at] = note  # the longer
                    continue
                gap = min((note.start - kept[at].start + 1) // 2, max(grid.per_beat // 16, 1))
                kept[at] = kept[at]._replace(end=note.start - gap)
                self.lost["hold end(s) that reached the next note"] += 1
            latest[note.quadrant] = len(kept)
            kept.append(note)
        return kept


def easiest_first(charts: Iterable[Chart]) -> list[Chart]:
    return sorted(charts, key=lambda chart: (TIERS.index(chart.tier), len(chart.tones)))
