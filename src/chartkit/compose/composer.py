"""From a song's analysis to its charts."""

import numpy as np

from chartkit.analysis.onsets import Onsets
from chartkit.analysis.song import Analysis
from chartkit.chart import QUADRANTS, Chart, ChartSet
from chartkit.compose import x2
from chartkit.compose.accents import find_accents
from chartkit.compose.chance import chance
from chartkit.compose.lanes import Search
from chartkit.compose.pattern import Pattern
from chartkit.compose.rhythm import choose_rows
from chartkit.compose.scores import Sheet
from chartkit.compose.settings import DEFAULTS, Settings
from chartkit.difficulty import TIERS
from chartkit.stats import Row, whole_level

_BEAM_WIDTH = 3
_PREVIEW_S = 15.0  # what a game plays of the song in its menu
_X2_TURNS = (2, 0, 3, 1)  # the hands take turns


def compose(analysis: Analysis, settings: Settings = DEFAULTS) -> ChartSet:
    """The charts, with the song's timing, key and sections. Title and audio are the caller's."""
    sheet = Sheet.of(analysis)
    chosen = choose_rows(sheet, settings)
    times_s = sheet.slots.time_s
    all_sounds = analysis.sounds_at(times_s[chosen[TIERS[-1]]])
    phrases = x2.high_points(analysis, times_s[chosen[TIERS[0]]])
    first_turn = int(chance(settings.seed, "x2", [0])[0] * QUADRANTS)
    hoped = [_X2_TURNS[(first_turn + at) % QUADRANTS] for at in range(len(phrases))]
    pulls = [(p.start_s, p.end_s, quadrant) for p, quadrant in zip(phrases, hoped, strict=True)]

    charts = []
    for tier in (tier for tier in TIERS if tier in settings.tiers):
        slots = chosen[tier]
        among = np.searchsorted(chosen[TIERS[-1]], slots)
        sounds = Onsets(*(values[among] for values in all_sounds))  # type: ignore[arg-type]
        accents = find_accents(sheet, slots, sounds, tier, settings)
        pattern = Pattern(sheet, slots, sounds, accents, settings.seed, tier, pulls)
        search = Search(pattern.rows, tier, settings.style)
        pattern.play(search, _BEAM_WIDTH)
        played = [
            Row(row.time_s, lanes, int(row.end_s > row.time_s))
            for row, lanes in zip(pattern.rows, search.lanes, strict=True)
            if lanes
        ]
        windows = x2.windows(phrases, hoped, sounds.time_s.tolist(), search.lanes)
        charts.append(Chart(tier, tier, pattern.tones(search.lanes), windows, whole_level(played)))
    early = (phrase for phrase in phrases if phrase.start_s + _PREVIEW_S <= analysis.duration_s)
    highest = max(early, key=lambda phrase: phrase.intensity, default=None)
    return ChartSet(
        timing=analysis.grid.timing,
        charts=tuple(charts),
        key=analysis.key,
        sections=analysis.sections,
        preview_s=round(highest.start_s, 3) if highest else None,
    )
