"""What the hands are asked to do, against the limits of the chart's tier."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import sub

from chartkit.chart import QUADRANTS
from chartkit.difficulty import MIN_NOTES_FOR_BALANCE, PEAK_WINDOW_S
from chartkit.lint.notes import SLACK_S, Hit, Notes, streaks, under
from chartkit.lint.rule import Family, each_chart

FAMILY = Family("P", "Playability")


@FAMILY.rule(
    "P101",
    "short-gap",
    summary="Rows come faster than the difficulty allows.",
    reason="One burst that is too fast stops a player for whom the rest is right. The limits of "
    "easy, medium and hard rule out 1/4, 1/6 and 1/8 of a beat at 180 BPM, as osu!mania's "
    "guidelines do.",
    advice="Remove a note, or move the passage to a harder difficulty.",
    limits=("min_gap_ms",),
)
@each_chart
def short_gap(notes: Notes) -> Iterator[Hit]:
    limit_ms = notes.limits.min_gap_ms
    split_s = notes.common.min_row_gap_ms / 1000 - 1e-9  # closer rows are a split chord
    close = [row for row in under(notes.gaps_s, _less(limit_ms)) if notes.gaps_s[row] >= split_s]
    for row, length in streaks(close):
        gap_ms = min(notes.gaps_s[row : row + length]) * 1000
        yield notes.hit(
            notes.rows[row + 1],
            f"{length + 1} rows are {gap_ms:.0f} ms apart; {notes.tier} needs {limit_ms:g} ms",
        )


@FAMILY.rule(
    "P102",
    "short-lane-gap",
    summary="One lane is struck again too soon, or at the moment that its hold ends.",
    reason="A finger has to lift before it can press again.",
    advice="Move the second note to another lane, or shorten the hold.",
    limits=("min_lane_gap_ms",),
)
@each_chart
def short_lane_gap(notes: Notes) -> Iterator[Hit]:
    limit_ms = notes.limits.min_lane_gap_ms
    for lane, gaps_s in enumerate(notes.lane_gaps_s):
        for at, length in streaks(under(gaps_s, _less(limit_ms))):
            gap_ms = min(gaps_s[at : at + length]) * 1000
            yield notes.hit(
                notes.by_lane[lane][at + 1],
                f"{length + 1} notes in quadrant {lane} are {gap_ms:.0f} ms apart; "
                f"{notes.tier} needs {limit_ms:g} ms",
            )
    if notes.game.hold_factor == 1:  # elsewhere a hold may be let go early
        for hold, following in notes.holds_and_next:
            if abs(notes.times_s[following] - hold.end_s) <= SLACK_S:
                lane = notes.lanes[following]
                yield notes.hit(following, f"a note in quadrant {lane} starts as its hold ends")


@FAMILY.rule(
    "P103",
    "long-run",
    summary="A fast run goes on for longer than the difficulty allows.",
    reason="A run is rows that are each under `run_gap_ms` apart. Newer players can manage a short "
    "one, and lose their place in a long one.",
    advice="Break the run with a rest.",
    limits=("run_gap_ms", "max_run_rows"),
)
@each_chart
def long_run(notes: Notes) -> Iterator[Hit]:
    gap_ms, limit = notes.limits.run_gap_ms, notes.limits.max_run_rows
    for row, length in streaks(under(notes.gaps_s, _less(gap_ms))):
        if length + 1 > limit:
            yield notes.hit(
                notes.rows[row],
                f"a run of {length + 1} rows under {gap_ms:g} ms apart; "
                f"{notes.tier} allows {limit:g}",
            )


@FAMILY.rule(
    "P104",
    "one-lane-run",
    summary="One lane is struck too many times in quick succession.",
    reason="Notes of one lane that are each under `jack_gap_ms` apart all fall to one finger, "
    "which tires long before two would.",
    advice="Spread the notes over two lanes.",
    limits=("jack_gap_ms", "max_jack_notes"),
)
@each_chart
def one_lane_run(notes: Notes) -> Iterator[Hit]:
    gap_ms, limit = notes.limits.jack_gap_ms, notes.limits.max_jack_notes
    for lane, gaps_s in enumerate(notes.lane_gaps_s):
        for at, length in streaks(under(gaps_s, _less(gap_ms))):
            if length + 1 > limit:
                yield notes.hit(
                    notes.by_lane[lane][at],
                    f"a run of {length + 1} notes in quadrant {lane}, under {gap_ms:g} ms apart; "
                    f"{notes.tier} allows {limit:g}",
                )


@FAMILY.rule(
    "P105",
    "big-chord",
    summary="A chord has more notes than the difficulty allows.",
    reason="Three or four notes at once are hard to read, and on a dance pad they need hands.",
    advice="Remove a note from the chord.",
    limits=("max_chord",),
)
@each_chart
def big_chord(notes: Notes) -> Iterator[Hit]:
    limit = notes.limits.max_chord
    sizes = list(map(sub, [*notes.rows[1:], len(notes.beats)], notes.rows))
    if max(sizes, default=0) > limit:
        for note, size in zip(notes.rows, sizes, strict=True):
            if size > limit:
                yield notes.hit(note, f"a chord of {size} notes; {notes.tier} allows {limit:g}")


@FAMILY.rule(
    "P106",
    "short-hold",
    summary="A hold is shorter than the difficulty allows.",
    reason="It looks like a tap and asks for a release almost at once. The limits of easy, medium "
    "and hard are 1, 1/2 and 1/4 of a beat at 180 BPM, as in osu!mania's guidelines.",
    advice="Make it a tap, or lengthen it.",
    limits=("min_hold_ms",),
)
@each_chart
def short_hold(notes: Notes) -> Iterator[Hit]:
    limit_ms = notes.limits.min_hold_ms
    for hold in notes.holds:
        if (length_s := hold.end_s - notes.times_s[hold.note]) < _less(limit_ms):
            yield notes.hit(
                hold.note,
                f"a hold in quadrant {notes.lanes[hold.note]} lasts {length_s * 1000:.0f} ms; "
                f"{notes.tier} needs {limit_ms:.0f} ms",
            )


@FAMILY.rule(
    "P107",
    "note-under-holds",
    summary="A note starts while too many holds are running.",
    reason="Keeping some fingers down while others move is a skill of the harder difficulties.",
    advice="End a hold before this note.",
    limits=("max_held_under_note",),
)
@each_chart
def note_under_holds(notes: Notes) -> Iterator[Hit]:
    limit = notes.limits.max_held_under_note
    changes = [0] * (len(notes.rows) + 1)
    for hold in notes.holds:
        first = bisect_right(notes.rows, hold.note)
        changes[first] += 1
        changes[bisect_left(notes.rows_s, hold.end_s - SLACK_S, first)] -= 1
    held = list(accumulate(changes))
    if max(held) > limit:
        for row, length in streaks(row for row, holds in enumerate(held) if holds > limit):
            yield notes.hit(
                notes.rows[row],
                f"a note starts during {max(held[row : row + length])} holds; "
                f"{notes.tier} allows {limit:g}",
            )


@FAMILY.rule(
    "P108",
    "density-spike",
    summary=f"Some {PEAK_WINDOW_S:g} seconds hold more rows than the difficulty allows.",
    reason="Players choose a chart by its name and fail it at its densest passage.",
    advice="Thin the passage out.",
    limits=("max_peak_rows_per_s",),
)
@each_chart
def density_spike(notes: Notes) -> Iterator[Hit]:
    limit, rows_s = notes.limits.max_peak_rows_per_s, notes.rows_s
    window_s = PEAK_WINDOW_S - SLACK_S
    allowed = int(limit * PEAK_WINDOW_S)
    spikes: list[list[int]] = []  # each is its first row, its last and its peak
    for row in under(list(map(sub, rows_s[allowed:], rows_s)), window_s):
        end = bisect_left(rows_s, rows_s[row] + window_s)
        if not spikes or row > spikes[-1][1]:
            spikes.append([row, 0, 0])
        spikes[-1][1:] = end - 1, max(spikes[-1][2], end - row)
    for first, last, peak in spikes:
        yield notes.hit(
            notes.rows[first],
            f"up to {peak / PEAK_WINDOW_S:g} rows a second for {rows_s[last] - rows_s[first]:.0f} s"
            f"; {notes.tier} allows {limit:g}",
        )


@FAMILY.rule(
    "P109",
    "lane-balance",
    summary="A lane is used far more or less than the others.",
    reason="One finger does the work and another idles. The limit is a share of the mean count of "
    f"the four lanes, and applies to charts of {MIN_NOTES_FOR_BALANCE} notes or more.",
    advice="Move notes from the busiest lane to the quietest.",
    limits=("max_lane_imbalance",),
)
@each_chart
def lane_balance(notes: Notes) -> Iterator[Hit]:
    if len(notes.lanes) < MIN_NOTES_FOR_BALANCE:
        return
    counts = [len(lane) for lane in notes.by_lane]
    excesses = [count * QUADRANTS / len(notes.lanes) - 1 for count in counts]
    worst = max(excesses, key=abs)
    if abs(worst) > notes.common.max_lane_imbalance + 1e-9:
        yield notes.chart_hit(
            f"quadrant {excesses.index(worst)} has {abs(worst):.0%} "
            f"{'more' if worst > 0 else 'fewer'} notes than the mean "
            f"({', '.join(map(str, counts))}); the limit is {notes.common.max_lane_imbalance:.0%}"
        )


def _less(limit_ms: float) -> float:
    """The length in seconds under which something falls short of a limit."""
    return limit_ms / 1000 - SLACK_S
