"""Writing the engine file."""

from pathlib import Path
from typing import Any

from chartkit.chart import AudioRef, Chart, ChartSet
from chartkit.colour import palette, tone_hue
from chartkit.errors import ChartkitError
from chartkit.formats.jsontext import file_bytes
from chartkit.formats.output import Job, Output, level_of
from chartkit.formats.sound import duration_s, relative_path, unpacked
from chartkit.timing import MAX_BEATS, MAX_SECONDS, TempoMap

VERSION = 1
_TAIL_S = 2.0  # after the last note, where the audio's length is not known

Fields = dict[str, Any]


def write(job: Job) -> Output:
    chart_set = unpacked(job.chart_set, job.target.parent, job.name)
    return Output({job.target.name: file_bytes(document(chart_set, folder=job.target.parent))})


def document(chart_set: ChartSet, *, folder: Path | None = None) -> Fields:
    """The engine file's content. The audio is named from `folder`, or else by its bare name."""
    charts = [_chart(chart, chart_set) for chart in chart_set.charts]
    last_ms = max((t["time_ms"] + t["hold_ms"] for c in charts for t in c["tones"]), default=0.0)

    def audio_fields(ref: AudioRef | None) -> Fields:
        length_s = min(duration_s(ref) or max(last_ms, 0) / 1000 + _TAIL_S, MAX_SECONDS)
        path = "" if ref is None else relative_path(ref, folder) if folder else Path(ref.path).name
        return {"audio": path, "duration_ms": _ms(length_s)}

    song = audio_fields(chart_set.audio)
    own_beats = 0.0
    for chart, fields in zip(chart_set.charts, charts, strict=True):
        fields |= audio_fields(chart.audio) if chart.audio else {}
        if chart.timing or chart.audio:
            timing, length_s = chart_set.timing_of(chart), (song | fields)["duration_ms"] / 1000
            own_beats += timing.beat_at(length_s) - timing.beat_at(0)
            if own_beats > MAX_BEATS:
                raise ChartkitError(f"the charts' own tempo maps have over {MAX_BEATS:,} beats")
            fields |= _timing(timing, length_s)
    seconds = chart_set.timing.seconds
    return {
        "format": "chartkit-engine",
        "version": VERSION,
        "title": chart_set.title,
        "artist": chart_set.artist,
        "credit": chart_set.credit,
        **song,
        "preview_ms": None if chart_set.preview_s is None else _ms(chart_set.preview_s),
        **_timing(chart_set.timing, song["duration_ms"] / 1000),
        "key": chart_set.key and str(chart_set.key),
        "palette": list(palette(chart_set.key)),
        "sections": [
            {"time_ms": _ms(seconds(s.beat)), "label": s.label, "intensity": s.intensity}
            for s in sorted(chart_set.sections, key=lambda section: section.beat)
        ],
        "charts": charts,
    }


def _timing(timing: TempoMap, length_s: float) -> Fields:
    def listed(items: tuple[Any, ...], **fields: Any) -> list[Fields]:
        return [
            {"time_ms": _ms(timing.seconds(item.beat)), "beat": _beat(float(item.beat))}
            | {name: get(item) for name, get in fields.items()}
            for item in items
        ]

    def times_ms(beats: list[Any]) -> list[float]:
        # The lines within a warp all fall on one time.
        return list(dict.fromkeys(map(_ms, timing.seconds_of(beats))))

    rare = {
        "stops": listed(timing.stops, length_ms=lambda stop: round(stop.length_s * 1000, 6)),
        "delays": listed(timing.delays, length_ms=lambda delay: round(delay.length_s * 1000, 6)),
        "warps": listed(timing.warps, length_beats=lambda warp: _beat(float(warp.length_beats))),
    }
    return {
        "tempo": listed(timing.tempos, bpm=lambda tempo: float(tempo.bpm)),
        "metre": listed(
            timing.metres, numerator=lambda m: m.numerator, denominator=lambda m: m.denominator
        ),
        **{name: items for name, items in rare.items() if items},
        "beats_ms": times_ms(timing.pulses(0, length_s)),
        "bars_ms": times_ms(timing.bar_lines(0, length_s)),
    }


def _chart(chart: Chart, chart_set: ChartSet) -> Fields:
    timing = chart_set.timing_of(chart)
    tones = sorted(chart.tones, key=lambda tone: (float(tone.beat), tone.quadrant))
    beats = [float(tone.beat) for tone in tones]
    hues = {
        (pitch, quadrant): tone_hue(pitch, quadrant, chart_set.key)
        for pitch, quadrant in {(tone.pitch, tone.quadrant) for tone in tones}
    }
    items = []
    for tone, beat, time_s in zip(tones, beats, timing.seconds_of(beats), strict=True):
        end_s = timing.seconds(tone.beat + tone.hold_beats) if tone.hold_beats else time_s
        item = {
            "time_ms": _ms(time_s),
            "beat": _beat(beat),
            "quadrant": tone.quadrant,
            "hold_ms": _ms(end_s - time_s),
            "hue": hues[tone.pitch, tone.quadrant],
        }
        items.append(item if tone.pitch is None else item | {"pitch": tone.pitch})
    return {
        "difficulty": chart.name,
        "tier": chart.tier,
        "level": level_of(chart, chart_set),
        "tones": items,
        "x2": [
            {
                "start_ms": _ms(timing.seconds(window.start_beat)),
                "end_ms": _ms(timing.seconds(window.end_beat)),
                "quadrant": window.quadrant,
            }
            for window in sorted(chart.x2, key=lambda window: window.start_beat)
        ],
    }


def _ms(time_s: float) -> float:
    return round(time_s * 1000, 3) + 0.0


def _beat(beat: float) -> float:
    return round(beat, 9)
