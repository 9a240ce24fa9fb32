"""A simfile's note data: measures of four beats, split by commas, with a row a line."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate

from chartkit.chart import Tone
from chartkit.formats.draft import Draft, fraction
from chartkit.formats.stepmania.msd import Msd, Tag
from chartkit.formats.text import quoted, split_lines
from chartkit.timing import MAX_BEATS, TempoMap, Warp

MEASURE_BEATS = 4
# Each column's quadrant.
LAYOUTS: dict[str, tuple[int | None, ...]] = {
    "dance-single": (0, 1, 2, 3),
    "pump-single": (0, 1, None, 2, 3),
}
_NOT_CARRIED = {
    "M": "mine(s)",
    "L": "lift(s)",
    "F": "fake note(s)",
    "K": "keysound(s)",
    "A": "attack(s)",
}
_CENTRE = "centre note(s)"
_SYMBOLS = frozenset("01234").union(_NOT_CARRIED)
# A cell of another fork, `{symbol|look|is fake|...}`; else an attack or a keysound's number.
_EXTRA = re.compile(r"\{(.)\|[^|{}]*\|([^|{}]*)(?:\|[^{}]*)?\}|\{[^{}]*\}|\[\d*\]|\s")


@lru_cache(maxsize=4096)
def _cells(row: str, width: int) -> tuple[tuple[tuple[int, str], ...], bool]:
    """The row's filled cells, as (column, symbol), and whether it is well formed."""
    plain = _EXTRA.sub(lambda found: "F" if found[2] == "1" else found[1] or "", row)
    cells = tuple((at, symbol) for at, symbol in enumerate(plain[:width]) if symbol != "0")
    return cells, len(plain) == width and _SYMBOLS.issuperset(plain)


def _rows(msd: Msd, tag: Tag, empty: str) -> Iterator[tuple[Fraction, str, int]]:
    """The beat, text and line of each row that is not plainly empty."""
    line = msd.file.text.line_at(tag.start)
    data = msd.bare[tag.start : tag.end].partition("&")[0]
    if data.count(",") * MEASURE_BEATS >= MAX_BEATS:
        raise msd.file.error(f"a chart runs beyond beat {MAX_BEATS:,}", line)
    for measure, text in enumerate(filter(None, data.split(","))):
        lines = split_lines(text)
        rows = [(row, at) for at, row in enumerate(map(str.strip, lines), line) if row]
        for index, (row, at) in enumerate(rows, measure * len(rows)):
            if row != empty:
                yield fraction(MEASURE_BEATS * index, len(rows)), row, at
        line += len(lines) - 1


def read_tones(
    msd: Msd, tag: Tag, steps_type: str, unjudged: Callable[[Fraction], str | None], draft: Draft
) -> tuple[tuple[Tone, ...], list[int]]:
    """The tones, and the line of each."""
    layout = LAYOUTS[steps_type]
    draft.require_room(sum(msd.bare.count(symbol, tag.start, tag.end) for symbol in "124"))
    tones: list[Tone] = []
    lines: list[int] = []
    held: dict[int, int | None] = {}  # by column: the open hold's index, or None if left out

    def end_unclosed(index: int | None) -> None:
        if index is not None:
            draft.fault("a hold has no end", lines[index], "hold-without-end", tones[index].beat)

    for beat, row, line in _rows(msd, tag, "0" * len(layout)):
        cells, is_sound = _cells(row, len(layout))
        if not is_sound:
            cause = f"the row {quoted(row)} is not {len(layout)} of the symbols 0 1 2 3 4 M L F K"
            draft.fault(cause, line, "malformed", beat)
        for column, symbol in cells:
            if symbol in "124":
                quadrant = layout[column]
                loss = _CENTRE if quadrant is None else unjudged(beat)
                if symbol != "1":
                    end_unclosed(held.get(column))
                    held[column] = None if loss else len(tones)
                if loss or quadrant is None:
                    draft.dropped[loss or _CENTRE] += 1
                    continue
                tones.append(Tone(beat, quadrant))
                lines.append(line)
                if symbol == "4":
                    draft.dropped["roll(s), read as holds"] += 1
            elif symbol == "3" and column not in held:
                draft.fault("a hold ends that never started", line, "hold-without-start", beat)
            elif symbol == "3" and (index := held.pop(column)) is not None:
                head = tones[index]
                tones[index] = Tone(head.beat, head.quadrant, beat - head.beat)
            elif symbol in _NOT_CARRIED:
                draft.dropped[_NOT_CARRIED[symbol]] += 1
    for index in held.values():
        end_unclosed(index)
    return tuple(tones), lines


def unjudged_in(timing: TempoMap, fakes: list[Warp]) -> Callable[[Fraction], str | None]:
    """A test that names the loss where the game does not judge a note on some beat."""
    paused = {pause.beat for pause in (*timing.stops, *timing.delays)}
    is_warped, is_fake = _within(list(timing.warps)), _within(fakes)

    def unjudged(beat: Fraction) -> str | None:
        if fakes and is_fake(beat):
            return "note(s) that #FAKES leaves unjudged"
        if timing.warps and is_warped(beat) and beat not in paused:
            return "note(s) that a warp skips"
        return None

    return unjudged


def _within(spans: list[Warp]) -> Callable[[Fraction], bool]:
    starts = [float(span.beat) for span in spans]
    ends = list(accumulate((float(span.beat + span.length_beats) for span in spans), max))
    return lambda beat: (at := bisect_right(starts, float(beat))) > 0 and float(beat) < ends[at - 1]
