"""chartkit's own MIDI file: the tempo map, then a track for each difficulty.

Tick 0 is the audio's first sample, so the two line up in a DAW. What MIDI has no event for goes
into one text event a track, which also marks the file as a chart.
"""

from collections.abc import Iterator
from typing import Annotated, TypeVar

import msgspec

from chartkit.chart import QUADRANTS, Chart, Reading, Section, Tone, X2Window
from chartkit.colour import Key
from chartkit.difficulty import Tier
from chartkit.formats import smf
from chartkit.formats.draft import Draft, fraction, preview_s
from chartkit.formats.fitting import Fitting, Grid
from chartkit.formats.losses import NoChartFits
from chartkit.formats.output import Job, Output
from chartkit.formats.sound import relative_path, unpacked
from chartkit.formats.source import File
from chartkit.formats.text import counted, one_line
from chartkit.formats.ticks import stored_metres, stored_tempos
from chartkit.timing import ZERO

T = TypeVar("T")

_PER_BEAT = 960
_FIRST_PITCH = 60  # quadrant 0
_TAP_TICKS = _PER_BEAT // 8
_TAP_VELOCITY, _HOLD_VELOCITY = 96, 112
# Controllers with no set meaning: a DAW shows them as lanes, and they make no sound.
_X2_CONTROLS = {0: 102, 1: 103, 2: 104, 3: 105, None: 106}
_MARK = "chartkit:"


class _Song(msgspec.Struct):
    title: str = ""
    artist: str = ""
    credit: str = ""
    audio: str = ""
    preview_s: float | None = None


class _Difficulty(msgspec.Struct):
    tier: Tier
    level: Annotated[int, msgspec.Meta(ge=0, le=10**9)] | None = None


def write(job: Job) -> Output:
    song = unpacked(job.chart_set, job.target.parent, job.name)
    fitting = Fitting(job, ("key", "sections", "x2", "x2 quadrants"))
    grid = fitting.grid_from_zero(song.charts, _PER_BEAT)
    tracks = [list(_chart_events(chart, fitting, grid)) for chart in song.charts]
    fitting.lost["audio file(s) of single difficulties"] += sum(bool(c.audio) for c in song.charts)
    audio = relative_path(song.audio, job.target.parent) if song.audio else ""
    title, artist, credit, audio = map(one_line, (song.title, song.artist, song.credit, audio))
    facts = _Song(title, artist, credit, audio, song.preview_s)
    end_tick = max((tick for track in tracks for tick, _, _ in track), default=0)
    conductor = [*_heading(song.title, facts), *_timing_events(grid, end_tick)]
    conductor += [
        (at, smf.MARKER, one_line(label).encode()) for at, label in fitting.sections(grid)
    ]
    if song.key:
        is_minor = song.key.mode == "minor"
        sharps = (7 * (song.key.tonic + 3 * is_minor) + 5) % 12 - 5
        conductor.append((0, smf.KEY, bytes((sharps % 256, is_minor))))
    fitting.files[job.target.name] = smf.smf_bytes([conductor, *tracks], _PER_BEAT)
    return fitting.output()


def _heading(name: str, facts: msgspec.Struct) -> Iterator[smf.Event]:
    yield 0, smf.TRACK_NAME, one_line(name).encode()
    yield 0, smf.TEXT, _MARK.encode() + msgspec.json.encode(facts)


def _timing_events(grid: Grid, end_tick: int) -> Iterator[smf.Event]:
    def us_per_beat(bpm: float) -> int:
        return min(max(round(smf.US_PER_MINUTE / bpm), 1), 0xFFFFFF)

    for tick, bpm in stored_tempos(grid, end_tick, lambda bpm: smf.bpm_of(us_per_beat(bpm))):
        yield tick, smf.TEMPO, us_per_beat(bpm).to_bytes(3)
    for tick, numerator, denominator in stored_metres(grid):
        yield tick, smf.METRE, bytes((numerator, denominator.bit_length() - 1, 24, 8))


def _chart_events(chart: Chart, fitting: Fitting, grid: Grid) -> Iterator[smf.Event]:
    yield from _heading(chart.name, _Difficulty(chart.tier, chart.level))
    following: dict[int, int] = {}
    for start, quadrant, end in reversed(fitting.notes(chart, grid)):
        velocity = _HOLD_VELOCITY if end > start else _TAP_VELOCITY
        if end == start:
            end = min(start + _TAP_TICKS, following.get(quadrant, start + _TAP_TICKS))
        following[quadrant] = start
        yield start, smf.NOTE_ON, bytes((_FIRST_PITCH + quadrant, velocity))
        yield end, smf.NOTE_OFF, bytes((_FIRST_PITCH + quadrant, 0))
    for x2_quadrant, control in _X2_CONTROLS.items():
        windows = [window for window in chart.x2 if window.quadrant == x2_quadrant]
        for start, end in fitting.windows(chart, grid, windows):
            yield start, smf.CONTROL, bytes((control, 127))
            yield end, smf.CONTROL, bytes((control, 0))


def read(file: File) -> Reading:
    midi, draft = smf.Smf(file), Draft(file, "midi")
    song = _facts(midi, midi.tracks[0], _Song) if midi.tracks else None
    if song is None:
        notes = sum(len(smf.notes_of(track)) for track in midi.tracks)
        held = f"{counted(notes, 'note')} in {counted(len(midi.tracks), 'track')}"
        raise NoChartFits([], file.path, f"plain MIDI music ({held}), with no PART GUITAR")
    timing = midi.timing(0.0, draft)
    for track in midi.tracks[1:]:
        if facts := _facts(midi, track, _Difficulty):
            tones = _tones(track, midi.per_beat, draft)
            draft.add(
                Chart(midi.name(track), facts.tier, tones, _windows(track, midi), facts.level)
            )
        else:
            draft.dropped["other track(s)"] += 1
    markers = midi.texts(midi.tracks[0], smf.MARKER)
    return draft.finish(
        timing,
        title=song.title,
        artist=song.artist,
        credit=song.credit,
        audio=file.audio(song.audio),
        key=_key(midi.tracks[0]),
        sections=tuple(Section(fraction(tick, midi.per_beat), label) for tick, label in markers),
        preview_s=preview_s(song.preview_s),
    )


def _facts(midi: smf.Smf, track: list[smf.Event], kind: type[T]) -> T | None:
    for _, text in midi.texts(track, smf.TEXT):
        if text.startswith(_MARK):
            try:
                return msgspec.json.decode(text.removeprefix(_MARK), type=kind)
            except (msgspec.DecodeError, RecursionError) as error:
                raise midi.file.error(f"chartkit's text event is damaged: {error}") from error
    return None


def _tones(track: list[smf.Event], per_beat: int, draft: Draft) -> tuple[Tone, ...]:
    notes = smf.notes_of(track)
    draft.require_room(len(notes))
    tones = []
    for start, pitch, end, velocity in notes:
        if not 0 <= pitch - _FIRST_PITCH < QUADRANTS:
            draft.dropped["note(s) on other pitches"] += 1
            continue
        # A tap that was drawn out in a DAW has become a hold.
        is_hold = velocity == _HOLD_VELOCITY or 4 * (end - start) > per_beat
        hold_beats = fraction(end - start, per_beat) if is_hold else ZERO
        tones.append(Tone(fraction(start, per_beat), pitch - _FIRST_PITCH, hold_beats))
    return tuple(tones)


def _windows(track: list[smf.Event], midi: smf.Smf) -> tuple[X2Window, ...]:
    quadrants = {control: quadrant for quadrant, control in _X2_CONTROLS.items()}
    opened: dict[int, int] = {}
    windows = []
    for tick, kind, data in track:
        if kind == smf.CONTROL and (control := data[0]) in quadrants:
            if data[1] >= 64:
                opened.setdefault(control, tick)
            elif control in opened:
                start, end = (fraction(at, midi.per_beat) for at in (opened.pop(control), tick))
                windows.append(X2Window(start, end, quadrants[control]))
    return tuple(sorted(windows, key=lambda window: window.start_beat))


def _key(track: list[smf.Event]) -> Key | None:
    for _, kind, data in track:
        if kind == smf.KEY and len(data) == 2:
            major_tonic = 7 * int.from_bytes(data[:1], signed=True)
            return (
                Key((major_tonic - 3) % 12, "minor") if data[1] else Key(major_tonic % 12, "major")
            )
    return None
