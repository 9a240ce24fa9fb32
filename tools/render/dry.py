"""Metronomes, drum machines and bleeps: bare waveforms with digital silence between them.

Sampled instruments always leave a tail or a room, and a network that has heard only those puts a
click's beat beside the click.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .score import pulses

CLIP_S = 20.0
METRES = [(4, 4)] * 11 + [(3, 4)] * 5 + [(6, 8)] * 3 + [(5, 4)]
PROGRESSIONS = [(0, 5, 7, 0), (0, 9, 5, 7), (0, 8, 3, 10), (0, 7, 9, 5), (0, 5), (0, 0, 5, 7)]

Rng = np.random.Generator
Hit = tuple[float, np.ndarray]  # a place in beats, and a waveform
Instrument = Callable[[float, float], np.ndarray]  # from a MIDI pitch and a length in seconds


def dry_clip(rng: Rng, rate: int) -> tuple[np.ndarray, dict[str, Any]]:
    """The samples, and their truth."""
    metre = METRES[rng.integers(len(METRES))]
    per_bar, is_click = pulses(metre), rng.random() < 0.22
    fastest = 130 if metre == (6, 8) else 300 if rng.random() < 0.15 else 190
    bpm = _log_uniform(rng, 48, fastest)
    beats = np.arange(int(CLIP_S * bpm / 40) + 2 * per_bar)
    change = rng.choice(["none", "step", "ramp"], p=[0.6, 0.2, 0.2])
    after = beats >= per_bar * max(round(rng.uniform(5, 13) * bpm / 60 / per_bar), 1)
    curve = {
        "none": 0 * beats,
        "step": after * rng.uniform(-0.3, 0.3),
        "ramp": beats / len(beats) * rng.uniform(-0.2, 0.35),
    }
    periods_s = 60 / bpm * np.exp(-curve[change])
    beats_s = (
        np.cumsum(periods_s) - periods_s + rng.choice([0, rng.uniform(0, 1), rng.uniform(1, 4)])
    )

    accented = rng.random() < 0.8
    if is_click:
        hits = list(_metronome(rng, rate, len(beats), per_bar, accented))
    else:
        off_beats = [1 / 3, 2 / 3] if metre == (6, 8) else [rng.choice([0.5] * 6 + [0.6, 2 / 3])]
        hits = list(_drums(rng, rate, len(beats), per_bar, off_beats, accented, bpm))
        if rng.random() < 0.55:
            hits += _tones(rng, rate, len(beats), per_bar, off_beats[-1], 60 / bpm)
    pickup = rng.integers(per_bar) if rng.random() < 0.15 else 0
    samples = np.zeros(round(CLIP_S * rate))
    for beat, wave in hits:
        if beat >= pickup:
            room = samples[round(np.interp(beat, beats, beats_s) * rate) :][: len(wave)]
            room += wave[: len(room)]
    samples *= 0.8 / abs(samples).max()
    samples += rng.normal(size=len(samples)) * rng.choice([0, 0, 1e-4, 2e-3])
    heard = (beats >= pickup) & (beats_s < CLIP_S)
    bars = heard & (beats % per_bar == 0) & (accented or not is_click)
    return samples, {
        "source": "dry/click" if is_click else "dry/machine",
        "bpm": bpm * (1.5 if metre == (6, 8) else 1) if change == "none" else None,
        "beats": beats_s[heard].round(4).tolist(),
        "bars": beats_s[bars].round(4).tolist(),
        "metre": metre,
        "key": None,
    }


def _metronome(rng: Rng, rate: int, beats: int, per_bar: int, accented: bool) -> Iterator[Hit]:
    hz, decay_s, noise = (
        _log_uniform(rng, 300, 3000),
        _log_uniform(rng, 0.001, 0.04),
        rng.choice([0, 0, 0.3, 5]),
    )
    plain = first = _burst(rng, rate, hz, decay_s, noise)
    if accented:
        higher = rng.choice([1, 1.25, 1.5, 2])
        first = _burst(rng, rate, hz * higher, decay_s, noise) * rng.uniform(
            1 + 0.4 * (higher == 1), 2.2
        )
    return ((beat, plain if beat % per_bar else first) for beat in range(beats))


def _drums(
    rng: Rng,
    rate: int,
    beats: int,
    per_bar: int,
    off_beats: list[float],
    accented: bool,
    bpm: float,
) -> Iterator[Hit]:
    kick = _burst(
        rng, rate, rng.uniform(40, 90), rng.uniform(0.025, 0.15), 0, sweep=rng.choice([0, 1, 2, 3])
    )
    kick[: rate // 300] += rng.uniform(-1, 1, rate // 300) * rng.choice([0, 0, 0.2, 0.6])
    snare = _burst(
        rng, rate, rng.uniform(150, 330), rng.uniform(0.015, 0.09), rng.choice([0.7, 2, 9])
    )
    hat, crash = (
        np.diff(_burst(rng, rate, 7000, decay_s, 9), rng.integers(3)) * rng.uniform(0.04, 0.3)
        for decay_s in (rng.uniform(0.004, 0.03), rng.uniform(0.1, 0.5))
    )
    snare *= rng.uniform(0.3, 1)
    style = rng.choice(
        ["backbeat", "floor", "floor and snare", "first"], p=[0.55, 0.15, 0.15, 0.15]
    )
    hats = [[], [0], [0, *off_beats], [0, *off_beats], off_beats][rng.integers(5)]
    if len(off_beats) == 2:
        hats = [0, *off_beats]
    elif off_beats == [0.5] and bpm < 135 and rng.random() < 0.15:
        hats = [0, 0.25, 0.5, 0.75]
    weak, off_gain = rng.uniform(0.45, 0.9) if accented else 1, rng.uniform(0.4, 1)
    crash_bars = rng.choice([1, 4, beats, beats])
    for beat in range(beats):
        bar, count = divmod(beat, per_bar)
        backbeat = count > 0 if per_bar == 3 or style == "first" else count % 2
        if style.startswith("floor") or not backbeat:
            yield beat, kick * (weak if count else 1)
        if backbeat and style != "floor":
            yield beat, snare
        if accented and not count and bar % crash_bars == crash_bars - 1:
            yield beat, crash
        yield from ((beat + part, hat * (off_gain if part else 1)) for part in hats)


def _tones(
    rng: Rng, rate: int, beats: int, per_bar: int, off_beat: float, period_s: float
) -> Iterator[Hit]:
    bass, chords, melody = (_instrument(rng, rate) for _ in range(3))
    has_bass, has_pad, has_stabs, has_melody = rng.random(4) < (0.7, 0.6, 0.3, 0.4)
    tonic, roots = rng.integers(33, 45), PROGRESSIONS[rng.integers(len(PROGRESSIONS))]
    bass_beats, stab_gain = rng.choice([1, per_bar]), rng.uniform(0.3, 1.5)
    for beat in range(beats):
        root = tonic + roots[beat // per_bar % len(roots)]
        triad = root + np.array([24, 27 if root - tonic == 9 else 28, 31])
        if has_bass and beat % bass_beats == 0:
            yield beat, bass(root, 0.9 * bass_beats * period_s)
        if has_pad and beat % per_bar == 0:
            yield beat, sum(chords(pitch, per_bar * period_s) for pitch in triad) / 3
        if has_stabs:
            yield beat + off_beat, sum(chords(pitch, 0.3 * period_s) for pitch in triad) * stab_gain
        for part, chance in ((0, 0.8), (off_beat, 0.3)):
            if has_melody and rng.random() < chance:
                yield beat + part, melody(rng.choice(triad) + 12, 0.45 * period_s)


def _instrument(rng: Rng, rate: int) -> Instrument:
    harmonics, gain = rng.choice([1, 3, 6]), rng.uniform(0.1, 0.5)
    attack_s, decay_s = _log_uniform(rng, 0.0005, 0.02), _log_uniform(rng, 0.1, 5)

    def play(pitch: float, length_s: float) -> np.ndarray:
        t = np.arange(round(length_s * rate)) / rate
        phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * t
        envelope = np.minimum(np.minimum(t / attack_s, (length_s - t) / 0.01), np.exp(-t / decay_s))
        return gain * envelope * sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))

    return play


def _burst(
    rng: Rng, rate: int, hz: float, decay_s: float, noise: float, sweep: float = 0
) -> np.ndarray:
    """A decaying tone and noise, in the ratio 1 to `noise`, that may be cut off early."""
    t = np.arange(round(decay_s * rng.uniform(2.5, 7) * rate)) / rate
    tone = np.sin(2 * np.pi * hz * (t + sweep * 0.025 * (1 - np.exp(-t / 0.025))))
    return (tone + noise * rng.uniform(-1, 1, len(t))) / max(noise, 1) * np.exp(-t / decay_s)


def _log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
