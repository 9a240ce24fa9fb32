"""Test songs with exact truth. Every sound starts on the sample nearest to its time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from chartkit.colour import Key
from chartkit.timing import TempoMap

BAND = ("drums", "bass", "chords", "melody")
# The scale degree of each bar's chord, and of the melody above it on each pulse.
PROGRESSION = (0, 3, 4, 0)
TUNE = (0, 2, 4, 2, 4, 0, 2)


class Sound(NamedTuple):
    time_s: float
    voice: str  # kick, snare, hat, click, bass, chords, melody
    gain: float = 1.0
    pitch: int = 0  # a MIDI number
    length_s: float = 0.2


@dataclass(frozen=True)
class Song:
    samples: np.ndarray  # mono float32
    rate_hz: int
    timing: TempoMap
    beats_s: np.ndarray  # the felt pulse while the band plays, through its rests
    bars_s: np.ndarray
    sounds: tuple[Sound, ...]

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def write(self, path: Path) -> Path:
        """Save as .wav or .flac."""
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, self.samples, self.rate_hz)
        return path


def song(
    timing: TempoMap | None = None,
    duration_s: float = 20.0,
    *,
    parts: Collection[str] = ("drums",),
    key: Key | None = None,
    swing: float = 0.5,
    rests_s: Collection[tuple[float, float]] = (),
    tail_s: float = 0.0,
    jitter_s: float = 0.0,
    rate_hz: int = 24_000,
    seed: int = 0,
) -> Song:
    """Play `parts` on every pulse in `duration_s`, by default at 120 BPM from 0.25 s, in C major.

    The parts are those of BAND, "click", and "skank": off-beat chords louder than the kick.
    Nothing starts within `rests_s`, and `tail_s` of silence is added at the end.
    """
    timing = timing or TempoMap.steady(120, 0.25)
    rng = np.random.default_rng(seed)
    last_s = duration_s - 0.05
    sounds = tuple(
        sound._replace(time_s=max(0.0, sound.time_s + rng.normal(0, jitter_s)))
        for part, sound in _arrangement(timing, last_s, key or Key(0, "major"), swing)
        if part in parts
        and sound.time_s <= last_s
        and not any(start_s <= sound.time_s < end_s for start_s, end_s in rests_s)
    )
    return Song(
        mix(sounds, duration_s + tail_s, rate_hz),
        rate_hz,
        timing,
        np.array(timing.seconds_of(timing.pulses(0, last_s))),
        np.array(timing.seconds_of(timing.bar_lines(0, last_s))),
        sounds,
    )


def mix(sounds: Collection[Sound], duration_s: float, rate_hz: int = 24_000) -> np.ndarray:
    """Any sounds that a test likes, at a peak of 0.8."""
    samples = np.zeros(round(duration_s * rate_hz), np.float32)
    for sound in sounds:
        wave = _wave(sound.voice, sound.pitch, round(sound.length_s, 2), rate_hz)
        room = samples[round(sound.time_s * rate_hz) :][: len(wave)]
        room += sound.gain * wave[: len(room)]
    return samples * np.float32(0.8 / max(np.abs(samples).max(), 1e-9))


def _arrangement(
    timing: TempoMap, last_s: float, key: Key, swing: float
) -> Iterator[tuple[str, Sound]]:
    def pitch(degree: int, octave: int) -> int:
        return 12 * (octave + 1) + key.scale[degree % 7]

    for beat in timing.pulses(0, last_s):
        metre, bar = timing.metre_at(beat), timing.bar_at(beat)
        count = int((beat - timing.bar_start(bar)) / metre.pulse_beats)
        time_s, next_s = timing.seconds_of([beat, beat + metre.pulse_beats])
        pulse_s, root = next_s - time_s, PROGRESSION[(bar - 1) % len(PROGRESSION)]
        off_beats = (1 / 3, 2 / 3) if metre.is_compound else (swing,)
        backbeat = count > 0 if metre.bar_beats == 3 * metre.pulse_beats else count % 2
        triad = [pitch(root + step, 4) for step in (0, 2, 4)]

        yield "click", Sound(time_s, "click", 0.6 if count else 1, 84 if count else 91)
        yield "drums", Sound(time_s, "snare" if backbeat else "kick", 0.7 if count else 1)
        yield "drums", Sound(time_s, "hat", 0.25)
        for part in off_beats:
            yield "drums", Sound(time_s + part * pulse_s, "hat", 0.15)
        yield "bass", Sound(time_s, "bass", 0.25 if count else 0.4, pitch(root, 2), 0.8 * pulse_s)
        tune = pitch(root + TUNE[count % len(TUNE)], 5)
        yield "melody", Sound(time_s, "melody", 0.25, tune, 0.9 * pulse_s)
        for note in triad:
            yield "skank", Sound(time_s + off_beats[-1] * pulse_s, "chords", 0.5, note, 0.12)
            if count == 0:
                bar_s = pulse_s * float(metre.bar_beats / metre.pulse_beats)
                yield "chords", Sound(time_s, "chords", 0.12, note, 0.95 * bar_s)


@cache
def _wave(voice: str, pitch: int, length_s: float, rate_hz: int) -> np.ndarray:
    t = np.arange(round(length_s * rate_hz)) / rate_hz
    noise = np.random.default_rng(0).uniform(-1, 1, len(t))
    phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * t
    if voice == "kick":
        sweep = 2 * np.pi * (50 * t + 2.2 * (1 - np.exp(-t / 0.02)))
        wave = np.sin(sweep) * np.exp(-t / 0.07) + 0.5 * noise * np.exp(-t / 0.004)
    elif voice == "snare":
        wave = (0.8 * noise + 0.5 * np.sin(2 * np.pi * 190 * t)) * np.exp(-t / 0.04)
    elif voice == "hat":
        wave = np.diff(noise, prepend=0) * np.exp(-t / 0.015)
    elif voice == "click":
        wave = np.sin(phase) * np.exp(-t / 0.008)
    else:
        harmonics = sum(np.sin(n * phase) / n**1.5 for n in range(1, 5))
        wave = harmonics * np.minimum(t / 0.002, 1) * (0.6 + 0.4 * np.exp(-t / 0.1))
    return (wave * np.minimum((length_s - t) / 0.03, 1)).astype(np.float32)
