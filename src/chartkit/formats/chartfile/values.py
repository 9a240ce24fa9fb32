"""The model as the chart file's plain values, and back."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from chartkit.chart import AudioRef, Chart, ChartSet, Section, Tone, X2Window
from chartkit.colour import PITCH_NAMES
from chartkit.formats.chartfile import schema
from chartkit.formats.keys import PITCHES, key_named
from chartkit.formats.sound import relative_path
from chartkit.formats.source import File
from chartkit.timing import MAX_BEATS, ZERO, Metre, Pause, Tempo, TempoMap, Warp

Fields = dict[str, Any]


class BeatRangeError(Exception):
    """A fraction that has the right form, and is too large."""


@lru_cache(maxsize=1 << 15)
def beat_of(value: float | str) -> Fraction:
    if not isinstance(value, str):
        return Fraction(*Decimal(repr(value)).as_integer_ratio())  # the decimal as it was typed
    *whole, top, bottom = map(int, value.replace("+", " ").replace("/", " ").split())
    top += sum(whole) * bottom
    if abs(top) > MAX_BEATS * bottom:
        raise BeatRangeError(value)
    return Fraction(top, bottom)


def beat_value(beat: Fraction) -> float | str:
    """A number where a short decimal is exact, else the beat before plus a fraction."""
    top, bottom = beat.numerator, beat.denominator
    if bottom == 1:
        return top
    if 10**6 % bottom == 0:
        return top / bottom
    if bottom > 10**18:
        return beat_value(beat.limit_denominator(10**18))
    whole, rest = divmod(top, bottom)
    return f"{whole}+{rest}/{bottom}" if whole else f"{rest}/{bottom}"


def chart_set_from(stored: schema.ChartFile, file: File) -> ChartSet:
    return ChartSet(
        timing=_timing_from(stored.timing),
        charts=tuple(_chart_from(chart, file) for chart in stored.charts),
        title=stored.title,
        artist=stored.artist,
        credit=stored.credit,
        audio=_audio_from(stored.audio, file),
        key=key_named((stored.key or "").strip()),
        sections=tuple(Section(beat_of(s.beat), s.label, s.intensity) for s in stored.sections),
        preview_s=stored.preview_s,
    )


def _chart_from(stored: schema.Chart, file: File) -> Chart:
    pitch = PITCHES.get
    tones = [
        Tone(
            beat_of(t.beat),
            t.quadrant,
            beat_of(t.hold_beats) if t.hold_beats else ZERO,
            pitch(t.pitch),
        )
        for t in stored.tones
    ]
    return Chart(
        name=stored.name,
        tier=stored.tier,
        tones=tuple(tones),
        x2=tuple(
            X2Window(beat_of(w.start_beat), beat_of(w.end_beat), w.quadrant) for w in stored.x2
        ),
        level=stored.level,
        timing=_timing_from(stored.timing) if stored.timing else None,
        audio=_audio_from(stored.audio, file),
    )


def _timing_from(stored: schema.Timing) -> TempoMap:
    metres = tuple(Metre(beat_of(m.beat), m.numerator, m.denominator) for m in stored.metres)
    return TempoMap(
        stored.offset_s,
        tuple(Tempo(beat_of(tempo.beat), tempo.bpm) for tempo in stored.tempos),
        metres or TempoMap.metres,
        tuple(Pause(beat_of(stop.beat), stop.length_s) for stop in stored.stops),
        tuple(Pause(beat_of(delay.beat), delay.length_s) for delay in stored.delays),
        tuple(Warp(beat_of(warp.beat), beat_of(warp.length_beats)) for warp in stored.warps),
    )


def _audio_from(stored: schema.Audio | None, file: File) -> AudioRef | None:
    ref = stored and file.audio(stored.path)
    if not stored or not ref:
        return None
    return replace(
        ref, sha256=stored.sha256 and stored.sha256.lower(), duration_s=stored.duration_s
    )


def fields_of(chart_set: ChartSet, folder: Path) -> Fields:
    """The file's content in its stable order, for a file in `folder`."""
    return _given(
        format="chartkit",
        version=schema.VERSION,
        title=chart_set.title,
        artist=chart_set.artist,
        credit=chart_set.credit or None,
        audio=_audio_fields(chart_set.audio, folder),
        preview_s=_number(chart_set.preview_s),
        key=chart_set.key and str(chart_set.key),
        timing=_timing_fields(chart_set.timing),
        sections=[
            _given(beat=beat_value(s.beat), label=s.label, intensity=_number(s.intensity))
            for s in chart_set.sections
        ]
        or None,
        charts=[_chart_fields(chart, folder) for chart in chart_set.charts],
    )


def _chart_fields(chart: Chart, folder: Path) -> Fields:
    return _given(
        name=chart.name,
        tier=chart.tier,
        level=chart.level,
        audio=_audio_fields(chart.audio, folder),
        timing=chart.timing and _timing_fields(chart.timing),
        x2=[
            _given(
                start_beat=beat_value(window.start_beat),
                end_beat=beat_value(window.end_beat),
                quadrant=window.quadrant,
            )
            for window in chart.x2
        ],
        tones=list(map(_tone_fields, chart.tones)),
    )


def _tone_fields(tone: Tone) -> Fields:
    fields = {"beat": beat_value(tone.beat), "quadrant": tone.quadrant}
    if tone.hold_beats:
        fields["hold_beats"] = beat_value(tone.hold_beats)
    if tone.pitch is not None:
        fields["pitch"] = PITCH_NAMES[tone.pitch % 12]
    return fields


def _timing_fields(timing: TempoMap) -> Fields:
    fields: Fields = {"offset_s": _number(timing.offset_s)}
    for name in ("tempos", "metres", "stops", "delays", "warps"):
        items = [
            {
                key: beat_value(v) if "beat" in key else _number(v)
                for key, v in item._asdict().items()
            }
            for item in getattr(timing, name)
        ]
        if items or name == "tempos":
            fields[name] = items
    return fields


def _audio_fields(ref: AudioRef | None, folder: Path) -> Fields | None:
    if ref is None:
        return None
    path = relative_path(ref, folder)
    return _given(path=path, sha256=ref.sha256, duration_s=_number(ref.duration_s))


def _number(value: float | None) -> float | None:
    """120 for 120.0, and 0.3 for 0.1 + 0.2; no digit that could matter is lost."""
    if value is None:
        return None
    value = float(value)
    if abs(round(value, 6) - value) < 1e-14:
        value = round(value, 6)
    return int(value) if value.is_integer() else value


def _given(**fields: object) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}
