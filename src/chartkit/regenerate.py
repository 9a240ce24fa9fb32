"""Redoing some bars of a song's charts, with a result that is new and that the linter accepts."""

import dataclasses
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from chartkit.analysis.song import Analysis
from chartkit.chart import Chart, ChartSet
from chartkit.compose.moves import is_danceable
from chartkit.compose.redo import Neighbours, Part, redone
from chartkit.compose.scores import Sheet
from chartkit.compose.settings import Settings
from chartkit.difficulty import TIERS
from chartkit.errors import ChartkitError
from chartkit.lint import Finding, check
from chartkit.stats import rows_of
from chartkit.timing import TempoMap

_TRIES = 6


class Request(NamedTuple):
    first_bar: int | None  # None is the song's own
    last_bar: int | None
    settings: Settings
    has_seed: bool  # if not, the notes that are there now give one, so each run differs
    has_style: bool  # if not, a chart that two feet can dance stays so


class Redone(NamedTuple):
    chart: Chart
    bars: tuple[int, int]
    notes_before: int
    notes_after: int
    findings: list[Finding]  # that the chart did not have before


def regenerate(
    chart_set: ChartSet, request: Request, analysis_of: Callable[[Chart], Analysis]
) -> tuple[ChartSet, list[Redone]]:
    """Only tones in those bars change. `analysis_of` hears a chart's audio on its own timing."""
    order = sorted(
        (at for at, chart in enumerate(chart_set.charts) if chart.tier in request.settings.tiers),
        key=lambda at: TIERS.index(chart_set.charts[at].tier),
    )
    if not order:
        tiers = ", ".join(dict.fromkeys(chart.tier for chart in chart_set.charts)) or "none"
        raise ChartkitError(f"has no {' or '.join(request.settings.tiers)} chart; it has {tiers}")
    report = []
    for turn, index in enumerate(order):
        old = chart_set.charts[index]
        analysis = analysis_of(old)
        first, last = _bars(request, analysis)
        timing = analysis.grid.timing
        part = Part(timing.bar_start(first), timing.bar_start(last + 1))
        neighbours = _neighbours(chart_set, index, waiting=order[turn + 1 :])
        sheet, known = Sheet.of(analysis), _findings(chart_set, old)
        tries = []
        for settings in _settings(old, timing, part, request):
            new = redone(sheet, old, part, neighbours, settings)
            fresh = [item for key, item in _findings(chart_set, new).items() if key not in known]
            tries.append((new, fresh))
            if not fresh and (request.has_seed or new != old):
                break
        else:
            new, fresh = min(tries, key=lambda tried: len(tried[1]))
        charts = (*chart_set.charts[:index], new, *chart_set.charts[index + 1 :])
        chart_set = replace(chart_set, charts=charts)
        before, after = (sum(map(part.holds, chart.tones)) for chart in (old, new))
        report.append(Redone(new, (first, last), before, after, fresh))
    return chart_set, report


def _bars(request: Request, analysis: Analysis) -> tuple[int, int]:
    timing, lines = analysis.grid.timing, analysis.bars.lines
    opening, closing = timing.bar_at(lines[0]), timing.bar_at(lines[-2])
    first = opening if request.first_bar is None else request.first_bar
    last = closing if request.last_bar is None else min(request.last_bar, closing)
    if first > closing or last < opening:
        raise ChartkitError(f"the song has only bars {max(opening, 0)} to {closing}")
    return first, last


def _neighbours(chart_set: ChartSet, index: int, waiting: list[int]) -> Neighbours:
    """A harder chart that is about to be redone follows this one, not the other way round."""
    chart = chart_set.charts[index]
    rank = TIERS.index(chart.tier)
    ladder = {
        TIERS.index(other.tier): other
        for at, other in enumerate(chart_set.charts)
        if at not in waiting and (other.timing, other.audio) == (chart.timing, chart.audio)
    }
    easier = max((step for step in ladder if step < rank), default=-1)
    harder = min((step for step in ladder if step > rank), default=-1)
    return Neighbours(ladder.get(easier), ladder.get(harder))


def _settings(chart: Chart, timing: TempoMap, part: Part, request: Request) -> Iterator[Settings]:
    settings = request.settings
    if not request.has_style and is_danceable([row.lanes for row in rows_of(chart, timing)]):
        settings = dataclasses.replace(settings, style="pad")
    there = " ".join(f"{tone.beat}:{tone.quadrant}" for tone in chart.tones if part.holds(tone))
    seed = settings.seed if request.has_seed else zlib.crc32(there.encode())
    for attempt in range(_TRIES):
        yield dataclasses.replace(settings, seed=seed + (attempt << 32))


def _findings(chart_set: ChartSet, chart: Chart) -> dict[tuple[str, float | None], Finding]:
    return {(item.code, item.beat): item for item in check(replace(chart_set, charts=(chart,)))}
