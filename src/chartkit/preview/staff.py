"""One chart as rows of bars, read like a score: four lanes under bar numbers and clock times."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from chartkit.chart import QUADRANTS, Chart, ChartSet
from chartkit.colour import tone_hue
from chartkit.errors import printable
from chartkit.preview.canvas import BOLD, FAINT, GOLD, Line, hue_style
from chartkit.preview.view import LANE_NAMES, Part, lanes_of, timing_changes
from chartkit.timing import clock

MARGIN = 5  # the lane's number and name
MAX_EMPTY_BARS = 8  # a longer rest is told in words
_CELLS_PER_BEAT = (4, 6, 8, 12, 16)
_EARLY_BEATS = 0.02  # a note this close before a bar line is drawn on it


class Bar(NamedTuple):
    number: int
    start: float  # in beats
    end: float
    cells: int
    pulse_beats: float

    def cell(self, beat: float) -> int:
        return round((beat - self.start) / (self.end - self.start) * self.cells)


class Stretch(NamedTuple):
    """A hold or an X2 window on one lane."""

    start: float
    end: float
    lane: int
    style: str


class Staff:
    def __init__(
        self, chart_set: ChartSet, chart: Chart, width: int, new_line: Callable[[], Line]
    ) -> None:
        self.timing, self.width, self.new_line = chart_set.timing_of(chart), width, new_line
        self.tones = chart.tones
        self.beats = [float(tone.beat) for tone in chart.tones]
        self.styles = [hue_style(tone_hue(t.pitch, t.quadrant, chart_set.key)) for t in chart.tones]
        self.holds = [
            Stretch(beat, beat + float(tone.hold_beats), tone.quadrant, style)
            for tone, beat, style in zip(self.tones, self.beats, self.styles, strict=True)
            if tone.hold_beats
        ]
        self.x2 = sorted(
            Stretch(float(window.start_beat), float(window.end_beat), lane, GOLD)
            for window in chart.x2
            for lane in lanes_of(window)
        )
        sections = (
            (self.timing.beat_at(chart_set.timing.seconds(s.beat)), f"[{printable(s.label)}]")
            for s in chart_set.sections
        )
        self.marks = sorted([*sections, *timing_changes(self.timing)])
        # A swung chart is drawn in sixths of a beat throughout, so that its bars are alike.
        uneven = sum(not _on_grid(beat, 4) and _on_grid(beat, 6) for beat in self.beats)
        self.grids = (6, 12) if uneven > len(self.beats) / 8 else _CELLS_PER_BEAT

    def lines(self, part: Part) -> Iterator[Line]:
        holds, x2 = _Sweep(self.holds), _Sweep(self.x2)
        previous = None
        for row in self._rows(part):
            if previous is not None and row[0].number > previous + 1:
                rest = f"(no new notes in bars {previous + 1} to {row[0].number - 1})"
                yield from (self.new_line(), self.new_line().write(MARGIN, rest, FAINT))
            previous = row[-1].number
            yield self.new_line()
            yield from self._row_lines(row, holds, x2)

    def _rows(self, part: Part) -> Iterator[list[Bar]]:
        row: list[Bar] = []
        used = 0
        for bar in map(self._bar, self._bar_numbers(part)):
            full = MARGIN + used + bar.cells + 2 > self.width
            if row and (full or bar.number > row[-1].number + 1):
                yield row
                row, used = [], 0
            row.append(bar)
            used += bar.cells + 1
        if row:
            yield row

    def _bar_numbers(self, part: Part) -> Iterator[int]:
        """The bars of `part` from bar 1 to the last note, less the long rests."""
        timing = self.timing
        busy: list[int] = []
        reached = -float("inf")
        for beat in sorted(
            [0.0, *self.beats, *(hold.end - 2 * _EARLY_BEATS for hold in self.holds)]
        ):
            if beat + _EARLY_BEATS >= reached:
                busy.append(timing.bar_at(beat + _EARLY_BEATS))
                reached = float(timing.bar_start(busy[-1] + 1))
        first, last = busy[0], busy[-1]
        if part.start_s > timing.seconds(timing.bar_start(first)):
            first = timing.bar_at(timing.beat_at(part.start_s + 1e-4))
        if part.end_s < timing.seconds(reached):
            last = timing.bar_at(timing.beat_at(part.end_s))
        if first > last:
            return
        shown = sorted({first, last, *(bar for bar in busy if first < bar < last)})
        for bar, following in pairwise([*shown, last + 1]):
            yield from range(bar, following if following - bar <= MAX_EMPTY_BARS + 1 else bar + 1)

    def _bar(self, number: int) -> Bar:
        """With the fewest cells that put each note on its own spot, if the terminal has room."""
        start, end = (float(self.timing.bar_start(bar)) for bar in (number, number + 1))
        rows = {self.beats[at] - start for at in self._notes_in(start, end)}
        room = self.width - MARGIN - 2
        grids = [grid for grid in self.grids if grid * (end - start) <= room] or [self.grids[0]]
        exact = (grid for grid in grids if all(_on_grid(beat, grid) for beat in rows))
        apart = (grid for grid in grids if len({round(b * grid) for b in rows}) == len(rows))
        grid = next(exact, 0) or next(apart, grids[-1])
        cells = min(max(round(grid * (end - start)), 1), room)
        return Bar(number, start, end, cells, float(self.timing.metre_at(start).pulse_beats))

    def _notes_in(self, start: float, end: float) -> range:
        return range(*(bisect_left(self.beats, beat - _EARLY_BEATS) for beat in (start, end)))

    def _row_lines(self, row: list[Bar], holds: "_Sweep", x2: "_Sweep") -> Iterator[Line]:
        marks, numbers = self.new_line(), self.new_line()
        lanes = [self.new_line().write(0, f"{n} {name}") for n, name in enumerate(LANE_NAMES)]
        column = MARGIN
        for bar in row:
            self._mark(marks, column, bar)
            time = clock(self.timing.seconds(bar.start))
            if numbers.label(column, str(bar.number), BOLD):
                after = column + len(str(bar.number)) + 1
                if after + len(time) <= column + bar.cells:
                    numbers.label(after, time, FAINT)
            drawn = self._lanes(bar, holds.during(bar), x2.during(bar))
            for lane, cells in zip(lanes, drawn, strict=True):
                lane.cells[column : column + bar.cells + 2] = [("|", FAINT), *cells, ("|", FAINT)]
            column += bar.cells + 1
        if marks.text(colour=False):
            yield marks
        yield numbers
        yield from lanes

    def _mark(self, line: Line, column: int, bar: Bar) -> None:
        first, last = (bisect_left(self.marks, (b - _EARLY_BEATS,)) for b in (bar.start, bar.end))
        labels: dict[int, list[str]] = {}
        for beat, label in self.marks[first:last]:
            labels.setdefault(bar.cell(beat), []).append(label)
        for cell, together in labels.items():
            text = " ".join(dict.fromkeys(together))[: self.width - MARGIN]
            line.label(min(column + max(cell, 0), self.width - len(text)), text)

    def _lanes(
        self, bar: Bar, holds: list[Stretch], x2: list[Stretch]
    ) -> list[list[tuple[str, str]]]:
        empty = [(" ", FAINT)] * bar.cells
        for pulse in range(min(int((bar.end - bar.start) / bar.pulse_beats), bar.cells // 2)):
            empty[min(bar.cell(bar.start + pulse * bar.pulse_beats), bar.cells - 1)] = (".", FAINT)
        lanes = [empty.copy() for _ in range(QUADRANTS)]
        for glyph, stretches in (("~", x2), ("=", holds)):
            for start, end, lane, style in stretches:
                first, last = max(bar.cell(start), 0), min(bar.cell(end), bar.cells)
                lanes[lane][first:last] = [(glyph, style)] * (last - first)
        counts: dict[tuple[int, int], int] = {}
        for at in self._notes_in(bar.start, bar.end):
            lane, cell = (
                self.tones[at].quadrant,
                min(max(bar.cell(self.beats[at]), 0), bar.cells - 1),
            )
            count = counts[lane, cell] = counts.get((lane, cell), 0) + 1
            glyph = "*" if count > 1 else "O" if self.tones[at].hold_beats else "o"
            lanes[lane][cell] = (glyph, self.styles[at])
        for start, _, lane, _ in x2:
            if start > bar.start - _EARLY_BEATS:
                _name_window(lanes[lane], max(bar.cell(start), 0))
        return lanes


class _Sweep:
    """Hands out the stretches that reach into each bar, for bars in rising order."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.waiting = list(reversed(stretches))
        self.open: dict[int, list[Stretch]] = {}

    def during(self, bar: Bar) -> list[Stretch]:
        for lane, stretches in self.open.items():
            self.open[lane] = [max(stretches, key=lambda stretch: stretch.end)]
        while self.waiting and self.waiting[-1].start < bar.end:
            stretch = self.waiting.pop()
            self.open.setdefault(stretch.lane, []).append(stretch)
        return [s for stretches in self.open.values() for s in stretches if s.end > bar.start]


def _name_window(cells: list[tuple[str, str]], first: int) -> None:
    """Write X2 on the first two cells of a window that no note takes."""
    for cell in range(first, len(cells) - 1):
        if cells[cell][0] == cells[cell + 1][0] == "~":
            cells[cell : cell + 2] = [("X", GOLD), ("2", GOLD)]
            return


def _on_grid(beat: float, cells_per_beat: int) -> bool:
    return abs(beat - round(beat * cells_per_beat) / cells_per_beat) < 0.01
