"""X2 windows, which other games know as kiai time and star power."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction

from chartkit.chart import QUADRANTS, X2Window
from chartkit.difficulty import X2_NEEDED_FROM_S
from chartkit.lint.notes import SLACK_S, Hit, Notes
from chartkit.lint.repairs import without_items
from chartkit.lint.rule import Family, each_chart
from chartkit.lint.song import Song
from chartkit.stats import x2_length_s
from chartkit.timing import TempoMap

FAMILY = Family("X", "X2 windows")


@FAMILY.rule(
    "X101",
    "x2-empty",
    summary="An X2 window has no tone in its quadrant.",
    reason="The player is promised double points and gets none. `--fix` removes only a window of "
    "no length, since a longer one may be waiting for its tones.",
    advice="Move it to a busy quadrant or passage, or remove it.",
    repair=without_items,
)
@each_chart
def x2_empty(notes: Notes) -> Iterator[Hit]:
    for at, window in notes.windows.items():
        start, end = (bisect_left(notes.beats, float(beat)) for beat in _ends(window))
        lane = range(end) if window.quadrant is None else notes.by_lane[window.quadrant]
        if bisect_left(lane, start) == bisect_left(lane, end):
            where = "" if window.quadrant is None else f" in quadrant {window.quadrant}"
            hit = notes.window_hit(at, f"an X2 window has no tone{where}")
            yield hit._replace(safe=window.start_beat == window.end_beat)


@FAMILY.rule(
    "X102",
    "x2-overlap",
    summary="Two X2 windows overlap on one quadrant.",
    reason="A tone scores double only once, so the overlap does nothing.",
    advice="Join them, or move one to another quadrant.",
)
@each_chart
def x2_overlap(notes: Notes) -> Iterator[Hit]:
    open_until: dict[int, Fraction] = {}
    for at, window in notes.windows.items():
        start, end = _ends(window)
        lanes = range(QUADRANTS) if window.quadrant is None else (window.quadrant,)
        if start < end and any(start < open_until.get(lane, start) for lane in lanes):
            yield notes.window_hit(at, "an X2 window starts inside another")
        open_until.update({lane: max(end, open_until.get(lane, end)) for lane in lanes})


@FAMILY.rule(
    "X103",
    "x2-off-beat",
    summary="An X2 window starts or ends off the beat.",
    reason="The background should change with the music. In other games' files only the start "
    "counts, and it may also lie on a note.",
    advice="Move it to a beat, best a bar line.",
)
@each_chart
def x2_off_beat(notes: Notes) -> Iterator[Hit]:
    for at, window in notes.windows.items():
        start, end = (_off_pulse_ms(notes.timing, beat) for beat in _ends(window))
        if not notes.game.own:
            start_s = notes.timing.seconds(window.start_beat)
            row = bisect_left(notes.rows_s, start_s)
            nearest_s = notes.rows_s[max(row - 1, 0) : row + 1]
            start, end = min([start, *(abs(row_s - start_s) * 1000 for row_s in nearest_s)]), 0
        for verb, off_ms in (("starts", start), ("ends", end)):
            if off_ms >= notes.common.max_off_grid_ms:
                yield notes.window_hit(at, f"an X2 window {verb} {off_ms:.0f} ms off the beat")
                break


@FAMILY.rule(
    "X104",
    "x2-too-much",
    summary="X2 windows cover too much of the song.",
    reason="A bonus that is nearly always on marks no high point. The share is of the time from "
    "the first note to the last.",
    advice="Keep the windows at the song's high points and remove the rest.",
    limits=("max_x2_share",),
)
@each_chart
def x2_too_much(notes: Notes) -> Iterator[Hit]:
    if notes.span_s > 0:
        first_s, last_s = notes.rows_s[0], notes.rows_s[-1]
        share = x2_length_s(notes.windows.values(), notes.timing, first_s, last_s) / notes.span_s
        if share > (limit := notes.common.max_x2_share) + 1e-4:
            yield notes.chart_hit(f"X2 windows cover {share:.0%} of it; the limit is {limit:.0%}")


@FAMILY.rule(
    "X105",
    "x2-none",
    summary=f"A chart of over {X2_NEEDED_FROM_S:g} s has no X2 window, in a format that has them.",
    reason="Its score has no high point to aim for.",
    advice="Add a window on a chorus or a drop.",
)
def x2_none(song: Song) -> Iterator[Hit]:
    for notes in song.charts:
        if song.has_x2 and notes.span_s > X2_NEEDED_FROM_S + SLACK_S and not notes.chart.x2:
            yield notes.chart_hit("it has no X2 window")


def _ends(window: X2Window) -> tuple[Fraction, Fraction]:
    return window.start_beat, window.end_beat


def _off_pulse_ms(timing: TempoMap, beat: Fraction) -> float:
    metre = timing.metre_at(beat)
    # A quarter note counts too: formats with no denominator turn 6/8 into 3/4.
    off_beats = min(abs(math.remainder(beat - metre.beat, step)) for step in (metre.pulse_beats, 1))
    return off_beats * 60_000 / timing.bpm_at(beat)
