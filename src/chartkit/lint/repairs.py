"""The edits behind `validate --fix`. None changes how a chart plays."""

from collections import defaultdict

from msgspec.structs import replace

from chartkit import formats
from chartkit.chart import AudioRef, ChartSet
from chartkit.formats.sound import with_audio
from chartkit.lint.notes import Hit


def without_items(chart_set: ChartSet, hits: list[Hit]) -> ChartSet:
    """Remove the tones or windows that were hit."""
    unwanted = defaultdict(set)
    for hit in hits:
        _, index, field, item = hit.place
        unwanted[int(index), str(field)].add(item)
    charts = list(chart_set.charts)
    for (index, field), items in unwanted.items():
        kept = tuple(x for at, x in enumerate(getattr(charts[index], field)) if at not in items)
        charts[index] = replace(charts[index], **{field: kept})
    return replace(chart_set, charts=tuple(charts))


def in_order(chart_set: ChartSet, hits: list[Hit]) -> ChartSet:
    charts = list(chart_set.charts)
    for index in {int(hit.place[1]) for hit in hits}:
        tones = sorted(charts[index].tones, key=lambda tone: tone.beat)
        windows = sorted(charts[index].x2, key=lambda window: window.start_beat)
        charts[index] = replace(charts[index], tones=tuple(tones), x2=tuple(windows))
    return replace(chart_set, charts=tuple(charts))


def with_real_audio_names(chart_set: ChartSet, _hits: list[Hit]) -> ChartSet:
    def real(ref: AudioRef) -> AudioRef:
        found = formats.find_audio(ref)
        return replace(ref, path=found.as_posix()) if found else ref

    return with_audio(chart_set, real)
