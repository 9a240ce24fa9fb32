"""The text preview: the whole song's density on top, then the chosen charts bar by bar."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from chartkit.chart import Chart, ChartSet
from chartkit.errors import printable
from chartkit.preview import view
from chartkit.preview.canvas import BOLD, FAINT, PLAIN, Line, hue_style
from chartkit.preview.staff import Staff
from chartkit.preview.view import WHOLE, Part
from chartkit.timing import clock

MIN_WIDTH, MAX_WIDTH = 24, 400
_RAMP = " .:-=+*#%@"
_SMOOTHING_S = 2.0  # the least time over which density is counted, lest it show single notes
_LEGEND = ("o tone", "O== hold", "X2~~ double score", ". beat", "* several tones")


def timeline(
    chart_set: ChartSet,
    charts: Sequence[Chart],
    part: Part = WHOLE,
    *,
    width: int = 80,
    colour: bool = False,
    ascii_only: bool = True,
) -> str:
    """`charts` are some of `chart_set`'s, with their tones in order. No line exceeds `width`."""
    width = min(max(width, MIN_WIDTH), MAX_WIDTH)
    new_line = partial(Line, width, ascii_only=ascii_only)
    span = view.song_span(chart_set)
    shown = view.within(part, span)
    facts = view.song_facts(chart_set, chart_set.timing_of(charts[0]), span)
    lines = [
        new_line().write(0, view.song_heading(chart_set), BOLD),
        new_line().write(0, facts),
        new_line(),
        *_overview(chart_set, charts, span, shown, width, new_line),
    ]
    for chart in charts:
        heading = f"{printable(chart.name)}: {view.chart_facts(chart_set, chart)}"
        lines += [new_line(), new_line().write(0, heading, BOLD)]
        staff = list(Staff(chart_set, chart, width, new_line).lines(part))
        lines += staff or [new_line().write(0, "(no notes in this part)", FAINT)]
    legend = "   ".join(_LEGEND)
    lines.append(new_line())
    lines += (
        new_line().write(0, t, FAINT) for t in ([legend] if len(legend) <= width else _LEGEND)
    )
    return "\n".join(line.text(colour=colour) for line in lines)


def _overview(
    chart_set: ChartSet,
    chosen: Sequence[Chart],
    span: Part,
    shown: Part,
    width: int,
    new_line: Callable[[], Line],
) -> Iterator[Line]:
    left = min(max(len(printable(chart.name)) for chart in chart_set.charts), width // 5) + 4
    columns = width - left - 1
    column_s = (span.end_s - span.start_s) / columns

    def column(time_s: float) -> int:
        return left + min(max(int((time_s - span.start_s) / column_s), 0), columns - 1)

    if chart_set.sections:
        line = new_line()
        for section in chart_set.sections:
            line.label(column(chart_set.timing.seconds(section.beat)), printable(section.label))
        yield line

    centres_s = [span.start_s + (at + 0.5) * column_s for at in range(columns)]
    densities = [
        view.density(view.note_times_s(chart_set, chart), centres_s, max(column_s, _SMOOTHING_S))
        for chart in chart_set.charts
    ]
    peak = max(map(max, densities)) or 1
    for chart, density in zip(chart_set.charts, densities, strict=True):
        marked = any(chart is other for other in chosen)
        name = f"{'>' if marked else ' '} {printable(chart.name)}"
        line = new_line().write(0, name, BOLD if marked else PLAIN)
        line.write(left - 2, f" [{' ' * columns}]", FAINT)
        for at, notes_per_s in enumerate(density):
            rung = math.ceil(notes_per_s / peak * (len(_RAMP) - 1))
            line.write(left + at, _RAMP[rung], hue_style(210 - 210 * rung // (len(_RAMP) - 1)))
        yield line

    ruler = new_line()
    step_s = view.tick_step_s(max(9 * column_s, 1))
    for tick in range(int(span.end_s / step_s) + 1):
        ruler.label(column(tick * step_s), clock(tick * step_s, 0), FAINT)
    yield ruler
    if shown != span:
        first, last = column(shown.start_s), column(shown.end_s)
        yield new_line().write(first, "^" * (last - first + 1), BOLD)
    yield new_line().write(left, f"{_RAMP[1:]} up to {peak:.1f} notes a second", FAINT)
