"""Composing some bars of a chart again, between notes that stay as they are."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from chartkit.analysis.barlines import Flags, Ints
from chartkit.chart import QUADRANTS, Chart, Tone
from chartkit.compose.accents import find_accents
from chartkit.compose.lanes import Row, Search
from chartkit.compose.moves import LANES
from chartkit.compose.pattern import Pattern
from chartkit.compose.rhythm import break_rests, choose_rows, suits, take_best
from chartkit.compose.scores import Sheet
from chartkit.compose.settings import DEFAULTS, Settings
from chartkit.compose.slots import TICKS
from chartkit.compose.spacing import Spacing
from chartkit.timing import TempoMap

_SEED_SPREAD = 0.6  # an author who asks again wants to hear another idea
_IN_THE_HARDER_CHART = 2.0
_ROWS_TO_TELL_DENSITY = 30
_CONTEXT_ROWS = 16
_BEAM_WIDTH = 4
_SEAM_BEAM_WIDTH = 64  # enough that some path leads into the notes that follow
_NO_LEANING = [0.0] * len(LANES)


class Part(NamedTuple):
    """From `start_beat` up to, but not on, `end_beat`."""

    start_beat: Fraction
    end_beat: Fraction

    def holds(self, tone: Tone) -> bool:
        return self.start_beat <= tone.beat < self.end_beat


class Neighbours(NamedTuple):
    """The difficulties on either side, whose rows this one should hold and lie within."""

    easier: Chart | None = None
    harder: Chart | None = None


def redone(
    sheet: Sheet, chart: Chart, part: Part, neighbours: Neighbours, settings: Settings
) -> Chart:
    """The chart with new tones in the part. Its other tones keep their order."""
    timing = sheet.analysis.grid.timing
    kept = [tone for tone in chart.tones if not part.holds(tone)]
    before = _settled([tone for tone in kept if tone.beat < part.start_beat], timing)
    after = _settled([tone for tone in kept if tone.beat >= part.end_beat], timing)
    from_s = max((row.end_s for row in before), default=-np.inf)
    until_s = after[0].time_s if after else np.inf

    slots = _rows(sheet, chart, part, [*before, *after], from_s, neighbours, settings)
    sounds = sheet.analysis.sounds_at(sheet.slots.time_s[slots])
    accents = find_accents(sheet, slots, sounds, chart.tier, settings, (from_s, until_s))
    pulls = [
        (timing.seconds(window.start_beat), timing.seconds(window.end_beat), window.quadrant)
        for window in chart.x2
        if window.quadrant is not None
    ]
    pattern = Pattern(sheet, slots, sounds, accents, settings.seed, chart.tier, pulls)

    before, after = before[-_CONTEXT_ROWS:], after[:_CONTEXT_ROWS]
    counts = tuple(sum(tone.quadrant == lane for tone in kept) for lane in range(QUADRANTS))
    search = Search([*before, *pattern.rows, *after], chart.tier, settings.style, counts)
    search.extend([_NO_LEANING] * len(before), 1)
    done = pattern.play(search, _BEAM_WIDTH, keep_back=2)
    search.extend(pattern.leanings[done:].tolist() + [_NO_LEANING] * len(after), _SEAM_BEAM_WIDTH)
    tones = pattern.tones(search.lanes[len(before) : len(before) + len(slots)])
    at = next((at for at, tone in enumerate(kept) if tone.beat >= part.end_beat), len(kept))
    return replace(chart, tones=(*kept[:at], *tones, *kept[at:]))


def _settled(tones: Sequence[Tone], timing: TempoMap) -> list[Row]:
    rows = []
    for beat, group in groupby(sorted(tones, key=lambda t: t.beat), key=lambda t: t.beat):
        row = list(group)
        time_s, end_s = timing.seconds_of((beat, beat + max(tone.hold_beats for tone in row)))
        lanes = sum({1 << tone.quadrant for tone in row})
        rows.append(Row(time_s, end_s, len(LANES[lanes]), settled=lanes))
    return rows


def _rows(
    sheet: Sheet,
    chart: Chart,
    part: Part,
    kept: Sequence[Row],
    from_s: float,
    neighbours: Neighbours,
    settings: Settings,
) -> Ints:
    slots, tier = sheet.slots, chart.tier
    inside = (slots.tick >= float(part.start_beat * TICKS)) & (
        slots.tick < float(part.end_beat * TICKS)
    )
    free = inside & slots.is_open & (slots.time_s >= from_s)

    # As dense, against what the composer would write, as the rest of the chart is.
    usual = choose_rows(sheet, DEFAULTS)[tier]
    wanted = float(inside[usual].sum())
    if min(len(kept), len(usual) - wanted) >= _ROWS_TO_TELL_DENSITY:
        wanted *= float(np.clip(len(kept) / (len(usual) - wanted), 0.5, 2))
    target = len(kept) + wanted * settings.density_of(tier)
    easier, harder = (_slots_of(sheet, neighbour) for neighbour in neighbours)
    if settings.density_of(tier) <= 1 and (harder & inside).any():
        target = min(target, len(kept) + 0.9 * (harder & inside).sum())

    scores = sheet.scores(tier, settings.seed, _SEED_SPREAD)
    scores[harder] *= _IN_THE_HARDER_CHART
    chosen = np.zeros(len(slots.tick), bool)
    spacing = Spacing(tier, (row.time_s for row in kept))
    take_best(sheet, scores, free & easier, chosen, spacing, np.inf, np.inf)
    take_best(
        sheet, scores, free & suits(sheet, tier, settings), chosen, spacing, target, target + 4
    )
    break_rests(sheet, scores, free, chosen, spacing)
    return np.flatnonzero(chosen)


def _slots_of(sheet: Sheet, chart: Chart | None) -> Flags:
    ticks = [round(tone.beat * TICKS) for tone in chart.tones] if chart else []
    return np.isin(sheet.slots.tick, ticks)
