"""Play a score as musicians would: another line-up, key and balance, and a living tempo."""

from dataclasses import dataclass
from random import Random

import numpy as np

from .score import CLIP_S, DRUMS, Note, Score

KITS = [0, 0, 0, 8, 16, 16, 24, 25, 32]
# General MIDI programs that can stand in for one another.
FAMILIES = [range(8), range(16, 22), range(24, 29), range(29, 31), range(32, 40), range(56, 68)]


@dataclass
class Performance:
    notes: list[Note]  # timed in seconds
    beats_s: np.ndarray
    bars_s: np.ndarray
    bpm: float | None
    key: str | None
    start_s: float  # the part that becomes the clip
    end_s: float


def perform(rng: Random, score: Score) -> Performance:
    periods_s = np.diff(score.beats_s) * _tempo_curve(rng, score)
    beats_s = np.concatenate([[0], np.cumsum(periods_s)]) + rng.uniform(0.05, 1.2)
    shift = rng.randint(-3, 3)
    notes = _with_break(rng, score, _arranged(rng, score.notes, shift))
    bounds = np.array([(note.start, note.start + note.length) for note in notes])
    bounds_s = np.interp(bounds, np.arange(len(beats_s)), beats_s).tolist()
    loose_s = rng.uniform(0.004, 0.016) if score.classical else rng.choice([0, 0.003, 0.006, 0.011])
    timed = [
        note._replace(start=max(0, start_s + rng.gauss(0, loose_s)), length=end_s - start_s)
        for note, (start_s, end_s) in zip(notes, bounds_s, strict=True)
        if start_s < beats_s[-1]
    ]
    start_s = rng.choice([0, rng.uniform(1.2, 4), rng.uniform(1.2, 4)])
    first_note_s = min(note.start for note in timed)
    bars_s = beats_s[score.bar_beats]
    return Performance(
        notes=timed,
        beats_s=beats_s[beats_s > first_note_s - 0.1],
        bars_s=bars_s[bars_s > first_note_s - 0.1],
        bpm=round(60 / periods_s[0], 4) if np.ptp(periods_s) < 1e-6 else None,
        key=score.key and str(score.key._replace(tonic=(score.key.tonic + shift) % 12)),
        start_s=start_s,
        end_s=min(start_s + CLIP_S, beats_s[-1] - 0.05),
    )


def _tempo_curve(rng: Random, score: Score) -> np.ndarray:
    """The factor by which each beat is longer than written."""
    beats = np.arange(len(score.beats_s) - 1)
    curve = np.full(len(beats), rng.uniform(-0.04, 0.04))
    if score.classical or rng.random() < 0.5:
        depth = rng.uniform(0.015, 0.07) if score.classical else rng.uniform(0.003, 0.02)
        for period in (rng.uniform(6, 16), rng.uniform(16, 40), rng.uniform(40, 150)):
            curve += depth * np.sin(2 * np.pi * (beats / period + rng.random()))
        curve += [rng.gauss(0, depth / 2.5) for _ in beats]
    if score.classical:
        for bar in score.bar_beats[rng.randrange(4) :: 4]:  # easing into the next phrase
            curve += rng.uniform(0, 0.2) * np.exp(-(((beats - bar + 1) / 1.2) ** 2))
    change = rng.random()
    if change < 0.08 and len(score.bar_beats) > 5:
        at = rng.choice(score.bar_beats[2 : len(score.bar_beats) * 2 // 3])
        curve[at:] += rng.choice([-1, 1]) * rng.uniform(0.06, 0.3)
    elif change > 0.95:
        curve += np.linspace(0.5, -0.5, len(beats)) * rng.uniform(-0.25, 0.4)
    return np.exp(curve)


def _arranged(rng: Random, notes: list[Note], shift: int) -> list[Note]:
    channels = sorted({note.channel for note in notes})
    dropped = {c for c in channels if rng.random() < (0.17 if c == DRUMS else 0.08)}
    kept = [note for note in notes if note.channel not in dropped]
    if len({round(note.start) for note in kept}) < 0.7 * len({round(n.start) for n in notes}):
        kept = notes
    gains = {channel: rng.uniform(0.75, 1.2) for channel in channels}
    programs = {}
    for channel, program in sorted({(note.channel, note.program) for note in kept}):
        family = next((family for family in FAMILIES if program in family), [program])
        swapped = rng.choice(family) if rng.random() < 0.35 else program
        programs[channel, program] = (program or rng.choice(KITS)) if channel == DRUMS else swapped
    uneven = rng.uniform(0, 9)
    return [
        note._replace(
            pitch=note.pitch + shift * (note.channel != DRUMS),
            velocity=max(1, round(note.velocity * gains[note.channel] + rng.gauss(0, uneven))),
            program=programs[note.channel, note.program],
        )
        for note in kept
    ]


def _with_break(rng: Random, score: Score, notes: list[Note]) -> list[Note]:
    """Now and then the drums rest for some bars, or everyone stops for one."""
    if score.classical or len(score.bar_beats) < 10 or rng.random() > 0.3:
        return notes
    everyone = rng.random() < 0.35
    bar = rng.randrange(1, len(score.bar_beats) - 5)
    start, end = score.bar_beats[bar], score.bar_beats[bar + (1 if everyone else rng.randint(1, 4))]
    return [
        note
        for note in notes
        if not (start + 0.1 < note.start < end - 0.1 and (everyone or note.channel == DRUMS))
    ]
