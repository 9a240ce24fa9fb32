"""Where notes sit in time."""

from bisect import bisect_right
from collections.abc import Iterator

from chartkit.lint.notes import SLACK_S, Hit, Notes, under
from chartkit.lint.rule import Family, each_chart

FAMILY = Family("T", "Timing")

USUAL_DIVISIONS = (16, 12)  # of a beat; they include 1, 2, 3, 4, 6 and 8
# These lie so close that any slip would land on one, so a lone note on them proves nothing.
RARE_DIVISIONS = (5, 7, 9, 10, 24, 32, 48)
_COMPANY_BEATS = 4.0


@FAMILY.rule(
    "T101",
    "off-grid",
    summary="A note is 2 ms or more off any usual division of the beat.",
    reason="A note that slipped off the grid is judged at the wrong time, and most editors hide "
    "it. The usual divisions are those of 1/16 and 1/12 of a beat. Those of 1/5, 1/7, 1/9, 1/10, "
    "1/24, 1/32 and 1/48 pass where another row within four beats uses the same one.",
    advice="Snap it to the grid, or correct the tempo map.",
    limits=("max_off_grid_ms",),
)
@each_chart
def off_grid(notes: Notes) -> Iterator[Hit]:
    beats = notes.beats
    # Eighths and sixteenths are exact in floats, and are nearly all rows.
    suspects = [note for note in notes.rows if beats[note] * 16 % 1]
    limit_ms = notes.common.max_off_grid_ms - 1e-6
    grid = _Grid(notes)
    strays = [
        (note, off_ms)
        for note in suspects
        if abs(off_ms := grid.off_ms(note, USUAL_DIVISIONS)) >= limit_ms
    ]
    rare = [
        {division for division in RARE_DIVISIONS if grid.is_on(note, division)}
        for note, _ in strays
    ]
    for at, (note, off_ms) in enumerate(strays):
        if not any(
            rare[at] & rare[other] and abs(beats[strays[other][0]] - beats[note]) <= _COMPANY_BEATS
            for other in (at - 1, at + 1)
            if 0 <= other < len(strays)
        ):
            side = "after" if off_ms > 0 else "before"
            yield notes.hit(note, f"a note is {abs(off_ms):.0f} ms {side} the nearest grid line")


@FAMILY.rule(
    "T102",
    "split-chord",
    summary="Two rows are under 15 ms apart.",
    reason="Nobody hears or plays them as two. It is nearly always a chord with one note slipped.",
    advice="Put both on one beat, or move them apart.",
    limits=("min_row_gap_ms",),
)
@each_chart
def split_chord(notes: Notes) -> Iterator[Hit]:
    for row in under(notes.gaps_s, notes.common.min_row_gap_ms / 1000 - 1e-9):
        yield notes.hit(notes.rows[row + 1], f"rows are {notes.gaps_s[row] * 1000:.1f} ms apart")


@FAMILY.rule(
    "T103",
    "short-lead-in",
    summary="The first note comes under 1 s into the audio.",
    reason="The player needs time to see it coming and to hear the tempo.",
    advice="Remove the first notes, or add silence to the start of the audio.",
    limits=("min_lead_in_s",),
)
@each_chart
def short_lead_in(notes: Notes) -> Iterator[Hit]:
    limit_s = notes.common.min_lead_in_s
    if notes.rows and notes.rows_s[0] < limit_s - SLACK_S:
        yield notes.hit(0, f"the first note is at {notes.rows_s[0]:.2f} s, before {limit_s:g} s")


class _Grid:
    """Distances to a grid that starts at beat 0, or afresh at the last change of metre or tempo."""

    def __init__(self, notes: Notes) -> None:
        self.beats = notes.beats
        self.tempo_beats = [float(tempo.beat) for tempo in notes.timing.tempos]
        self.metre_beats = [float(metre.beat) for metre in notes.timing.metres]
        self.beat_ms = [60_000 / tempo.bpm for tempo in notes.timing.tempos]

    def off_ms(self, note: int, divisions: tuple[int, ...]) -> float:
        beat = self.beats[note]
        tempo = max(bisect_right(self.tempo_beats, beat) - 1, 0)
        metre = max(bisect_right(self.metre_beats, beat) - 1, 0)
        offs_beats = (
            ((beat - origin) * division + 0.5) % 1 / division - 0.5 / division
            for origin in {0.0, self.tempo_beats[tempo], self.metre_beats[metre]}
            for division in divisions
        )
        return min(offs_beats, key=abs) * self.beat_ms[tempo]

    def is_on(self, note: int, division: int) -> bool:
        return abs(self.off_ms(note, (division,))) < 1  # what rounding to milliseconds can do
