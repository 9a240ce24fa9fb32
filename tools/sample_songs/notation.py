"""A small notation for tunes, chords and rhythm patterns, and the notes that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from chartkit.colour import PITCH_NAMES, Key
from chartkit.timing import TempoMap
from tools.render.band import CRASH, KICK, TOMS, bar_of
from tools.render.harmony import Chord
from tools.render.score import DRUMS, Note

RING_S = 2.5  # after the last chord starts


class Voice(NamedTuple):
    channel: int
    program: int  # General MIDI, from 0
    velocity: int
    lowest: int = 0  # the bottom of the octave in which it plays chords
    pan: int = 64


class Part(NamedTuple):
    """A voice that follows the chords, in a pattern of four steps to a beat."""

    voice: Voice
    steps: str
    # The notes of the chord, counted up from its root, that successive hits play; none is all.
    figure: tuple[int, ...] = ()
    legato: float = 0.9


@dataclass(frozen=True)
class Passage:
    chords: str  # one a bar
    parts: tuple[Part, ...]
    drums: dict[int, str]
    tune: str = ""  # bars between `|`, of notes such as `C#5:3`, in eighths; `r` is a rest
    singers: tuple[Voice, ...] = ()
    crash: bool = False
    fill: bool = False


@dataclass(frozen=True)
class Piece:
    title: str
    key: Key
    timing: TempoMap
    passages: tuple[Passage, ...]  # the last is the closing chord
    kit: int = 0
    pickup: tuple[Note, ...] = ()

    @property
    def file_name(self) -> str:
        return self.title.lower().replace(" ", "-") + ".ogg"

    @property
    def last_beat(self) -> float:
        return max(note.start for note in self.notes())

    @property
    def duration_s(self) -> float:
        return self.timing.seconds(self.last_beat) + RING_S

    def notes(self) -> list[Note]:
        """Every note, timed in the beats of `timing`."""
        per_bar, start, notes = self.timing.metres[0].numerator, 0, list(self.pickup)
        for passage in self.passages:
            chords = [_chord(name) for name in passage.chords.split()]
            played = [
                *_tune(passage, per_bar),
                *_accompaniment(passage, chords, per_bar),
                *_drums(passage, len(chords), per_bar, self.kit),
            ]
            notes += [note._replace(start=start + note.start) for note in played]
            start += per_bar * len(chords)
        return sorted(notes)


def _chord(name: str) -> Chord:
    root, quality = re.findall(r"([A-G][#b]?)(.*)", name)[0]
    return Chord(PITCH_NAMES.index(root), quality)


def _tune(passage: Passage, per_bar: int) -> Iterator[Note]:
    for bar, text in enumerate(passage.tune.split("|") if passage.tune else ()):
        beat = 0.0
        for name, eighths in (word.split(":") for word in text.split()):
            length = int(eighths) / 2
            for singer in passage.singers if name != "r" else ():
                pitch = PITCH_NAMES.index(name[:-1]) + 12 * (int(name[-1]) + 1)
                yield _note(singer, bar * per_bar + beat, 0.92 * length, pitch)
            beat += length
        if beat != per_bar:
            raise ValueError(f"the bar {text!r} has {beat:g} beats")


def _accompaniment(passage: Passage, chords: list[Chord], per_bar: int) -> Iterator[Note]:
    for voice, steps, figure, legato in passage.parts:
        for bar, chord in enumerate(chords):
            root = voice.lowest + (chord.root - voice.lowest) % 12
            ladder = [*chord.pitches(root)[:3], *chord.pitches(root + 12)]
            for index, (beat, gap, level) in enumerate(bar_of(steps, per_bar)):
                rung = figure and [ladder[figure[index % len(figure)]]]
                for pitch in rung or chord.pitches(voice.lowest):
                    yield _note(voice, bar * per_bar + beat, legato * gap, pitch, level)


def _drums(passage: Passage, bars: int, per_bar: int, kit: int) -> Iterator[Note]:
    voice = Voice(DRUMS, kit, 108)
    fill_from = bars * per_bar - passage.fill
    for drum, steps in passage.drums.items():
        for bar in range(bars):
            for beat, _, level in bar_of(steps, per_bar):
                if (start := bar * per_bar + beat) < fill_from or drum == KICK:
                    yield _note(
                        voice, start, 0.2, drum, level if drum <= 40 else 0.4 + 0.35 * level
                    )
    if passage.fill:
        for step in range(4):
            yield _note(voice, fill_from + step / 4, 0.2, TOMS[2 * step], 0.85)
    if passage.crash:
        yield _note(voice, 0, 2, CRASH, 0.8)


def _note(voice: Voice, start: float, length: float, pitch: int, level: float = 1) -> Note:
    return Note(start, length, voice.channel, pitch, round(voice.velocity * level), voice.program)
