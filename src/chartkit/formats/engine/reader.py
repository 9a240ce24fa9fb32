"""Reading an engine file back. Its times are what counts; its beats only name them exactly."""

import dataclasses
from fractions import Fraction
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from chartkit.chart import QUADRANTS, Chart, Place, Reading, Section, Source, Tone, X2Window
from chartkit.difficulty import Tier
from chartkit.formats.draft import Draft, preview_s, tier_of
from chartkit.formats.engine.writer import VERSION
from chartkit.formats.jsontext import JsonText
from chartkit.formats.keys import key_named
from chartkit.formats.source import File
from chartkit.formats.timed import Snapper
from chartkit.timing import MAX_BEATS, MAX_SECONDS, ZERO, Metre, Pause, Tempo, TempoMap, Warp

_REACH_S = 5e-6  # times are written to the microsecond

Ms = Annotated[float, Meta(ge=-1000 * MAX_SECONDS, le=1000 * MAX_SECONDS)]
Length = Annotated[float, Meta(ge=0, le=1000 * MAX_SECONDS)]
Beat = Annotated[float, Meta(ge=-MAX_BEATS, le=MAX_BEATS)]
Quadrant = Annotated[int, Meta(ge=0, lt=QUADRANTS)]


class _Tempo(Struct):
    time_ms: Ms
    beat: Beat
    bpm: float


class _Metre(Struct):
    time_ms: Ms
    numerator: int
    denominator: int
    beat: Beat | None = None


class _Pause(Struct):
    beat: Beat
    length_ms: Length


class _Warp(Struct):
    beat: Beat
    length_beats: Beat


class _Section(Struct):
    time_ms: Ms
    label: str
    intensity: Annotated[float, Meta(ge=0, le=1)] | None = None


class _Tone(Struct, gc=False):
    time_ms: Ms
    quadrant: Quadrant
    beat: Beat | None = None
    hold_ms: Length = 0
    pitch: Annotated[int, Meta(ge=0, lt=12)] | None = None


class _Window(Struct):
    start_ms: Ms
    end_ms: Ms
    quadrant: Quadrant | None = None


class _Timed(Struct, kw_only=True):
    """What the song has, and a chart may repeat."""

    audio: str | None = None
    tempo: list[_Tempo] = []
    metre: list[_Metre] = []
    stops: list[_Pause] = []
    delays: list[_Pause] = []
    warps: list[_Warp] = []


class _Chart(_Timed):
    difficulty: str
    tones: list[_Tone]
    x2: list[_Window] = []
    tier: Tier | None = None
    level: Annotated[int, Meta(ge=0, le=10**9)] | None = None


class _Song(_Timed):
    charts: list[_Chart]
    title: str = ""
    artist: str = ""
    credit: str = ""
    key: str | None = None
    preview_ms: Length | None = None
    sections: list[_Section] = []


def read(file: File) -> Reading:
    json, draft = JsonText(file, strict=True), Draft(file, "engine")
    json.require_version("engine", VERSION)
    song = json.convert(_Song)
    timing = _timing(song, (), json, draft)
    for index, stored in enumerate(song.charts):
        own = _timing(stored, ("charts", index), json, draft) if stored.tempo else timing
        snapper = Snapper(own, draft, _REACH_S)
        draft.require_room(len(stored.tones))
        tones = tuple(_tone(tone, snapper) for tone in stored.tones)
        x2 = (
            X2Window(snapper.beat(w.start_ms / 1000), snapper.beat(w.end_ms / 1000), w.quadrant)
            for w in stored.x2
        )
        tier = stored.tier or tier_of(stored.difficulty, tones, own)
        own_timing = None if own == timing else own
        audio = file.audio(stored.audio or "")
        draft.add(Chart(stored.difficulty, tier, tones, tuple(x2), stored.level, own_timing, audio))
    beat = Snapper(timing, draft, _REACH_S).beat
    reading = draft.finish(
        timing,
        title=song.title,
        artist=song.artist,
        credit=song.credit,
        audio=file.audio(song.audio or ""),
        key=key_named(song.key or ""),
        sections=tuple(
            Section(beat(s.time_ms / 1000), s.label, s.intensity) for s in song.sections
        ),
        preview_s=preview_s(song.preview_ms, 1000),
    )

    def locate(place: Place) -> Source:
        names = {"tempos": "tempo", "metres": "metre"}
        return json.locate(tuple(names.get(str(step), step) for step in place if step != "timing"))

    return replace(reading, locate=locate)


def _exact(beat: float) -> Fraction:
    return Fraction(beat).limit_denominator(10**6)


def _timing(stored: _Timed, place: Place, json: JsonText, draft: Draft) -> TempoMap:
    timing = TempoMap(
        0.0,
        tuple(Tempo(_exact(tempo.beat), tempo.bpm) for tempo in stored.tempo),
        stops=tuple(Pause(_exact(stop.beat), stop.length_ms / 1000) for stop in stored.stops),
        delays=tuple(Pause(_exact(delay.beat), delay.length_ms / 1000) for delay in stored.delays),
        warps=tuple(Warp(_exact(warp.beat), _exact(warp.length_beats)) for warp in stored.warps),
    )

    def require_sound(timing: TempoMap, field: str) -> TempoMap:
        if fault := next(timing.faults(), None):
            raise json.error((*place, field), fault.cause)
        return timing

    require_sound(timing, "tempo")
    offset_s = round(stored.tempo[0].time_ms / 1000 - timing.seconds(timing.tempos[0].beat), 9)
    timing = require_sound(dataclasses.replace(timing, offset_s=offset_s), "tempo")
    snapper = Snapper(timing, draft, _REACH_S)
    metres = [
        Metre(
            snapper.beat(m.time_ms / 1000) if m.beat is None else _exact(m.beat),
            m.numerator,
            m.denominator,
        )
        for m in stored.metre
    ]
    return require_sound(
        dataclasses.replace(timing, metres=tuple(metres) or timing.metres), "metre"
    )


def _tone(stored: _Tone, snapper: Snapper) -> Tone:
    time_s, timing = stored.time_ms / 1000, snapper.timing
    beat = snapper.beat(time_s)
    # Around a warp several beats share a time, and only the stored one tells them apart.
    if (
        timing.warps
        and stored.beat is not None
        and abs(timing.seconds(named := _exact(stored.beat)) - time_s) < _REACH_S
    ):
        beat = named
    end = snapper.beat(time_s + stored.hold_ms / 1000) if stored.hold_ms else None
    return Tone(beat, stored.quadrant, ZERO if end is None else max(end - beat, ZERO), stored.pitch)
