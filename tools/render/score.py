"""Music as notes on a grid of felt beats, which every source of clips produces."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import mido

from chartkit.colour import Key
from chartkit.timing import ZERO, Metre

CLIP_S = 30.0
SCORE_S = 42.0  # enough for a clip that starts late and is played faster than written
DRUMS = 9  # the General MIDI drum channel


class Note(NamedTuple):
    """Times are in felt beats within a score, and in seconds once performed."""

    start: float
    length: float
    channel: int
    pitch: int
    velocity: int
    program: int = 0


@dataclass
class Score:
    source: str
    notes: list[Note]
    beats_s: list[float]  # when each whole beat falls, as written
    bar_beats: list[int]  # empty where the bar lines are unknown
    metre: tuple[int, int]
    key: Key | None = None
    classical: bool = False


def steady_score(
    source: str,
    notes: list[Note],
    bpm: float,
    bars: int,
    metre: tuple[int, int],
    key: Key | None = None,
) -> Score:
    per_bar = pulses(metre)
    beats = bars * per_bar + 1
    beats_s = [beat * 60 / bpm for beat in range(beats)]
    return Score(source, notes, beats_s, list(range(0, beats, per_bar)), metre, key)


def pulses(metre: tuple[int, int]) -> int:
    """Felt beats in a bar: two in 6/8."""
    return int(Metre(ZERO, *metre).bar_beats / pulse_quarters(metre))


def pulse_quarters(metre: tuple[int, int]) -> float:
    return float(Metre(ZERO, *metre).pulse_beats)


def timed_messages(midi: mido.MidiFile) -> list[tuple[float, mido.Message]]:
    """Every message of a file in order, with its position in quarter notes."""
    timed = []
    for track in midi.tracks:
        tick = 0
        for message in track:
            tick += message.time
            timed.append((tick / midi.ticks_per_beat, message))
    return sorted(timed, key=lambda pair: pair[0])


def midi_notes(midi: mido.MidiFile, beat_quarters: float) -> Iterator[Note]:
    """The file's notes, with each channel's volume folded into their velocities."""
    programs, volumes, sounding = [0] * 16, [100] * 16, {}
    for quarters, message in timed_messages(midi):
        beat = quarters / beat_quarters
        if message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "control_change" and message.control == 7:
            volumes[message.channel] = message.value
        elif message.type in ("note_on", "note_off"):
            channel, pitch = message.channel, message.note
            if note := sounding.pop((channel, pitch), None):
                yield note._replace(length=beat - note.start)
            if message.type == "note_on" and message.velocity:
                velocity = message.velocity * volumes[channel] // 100
                sounding[channel, pitch] = Note(
                    beat, 0, channel, pitch, velocity, programs[channel]
                )
