"""Composed music: Debian's game soundtracks in MIDI, and music21's classical corpus."""

import bisect
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import mido
import numpy as np

from .score import (
    DRUMS,
    SCORE_S,
    Note,
    Score,
    midi_notes,
    pulse_quarters,
    pulses,
    timed_messages,
)

SOUNDTRACKS = [
    Path("/usr/share/games/openttd/baseset/openmsx"),
    Path("/usr/share/games/simutrans/music"),
    Path("/usr/share/planetblupi/music"),
]
CLASSICAL = [
    "bach/bwv846", "bach/bwv66.6", "bach/bwv1.6", "bach/bwv7.7", "bach/bwv269", "bach/bwv347",
    "beethoven/opus18no1/movement1.krn", "beethoven/opus18no1/movement2.krn",
    "beethoven/opus18no1/movement4.krn", "chopin/mazurka06-2", "corelli/opus3no1/1grave",
    "cpebach/h186", "handel/rinaldo/Lascia_chio_pianga", "haydn/opus1no1/movement1",
    "haydn/opus1no1/movement2", "haydn/opus1no1/movement3", "haydn/opus1no1/movement5",
    "haydn/opus74no1/movement1", "haydn/opus74no1/movement3", "joplin/maple_leaf_rag",
    "mozart/k155/movement1", "mozart/k155/movement2", "mozart/k156/movement2",
    "mozart/k458/movement2", "mozart/k545/movement1_exposition", "mozart/k80/movement1",
    "mozart/k80/movement2", "mozart/k80/movement3", "schubert/Lindenbaum",
    "schumann_clara/polonaise_op1n1", "schumann_clara/polonaise_op1n2",
    "schumann_robert/dichterliebe_no2", "verdi/laDonnaEMobile",
]  # fmt: skip
# General MIDI programs, from the top part down.
ENSEMBLES = [(0,), (0,), (0,), (6,), (40, 40, 41, 42), (48,), (48, 49), (73, 68, 71, 70), (73, 48)]


def soundtrack_score(rng: Random) -> Score | None:
    paths = sorted(path for folder in SOUNDTRACKS for path in folder.glob("*.mid"))
    score = _soundtrack(rng.choice(paths))
    if score is None:
        return None
    score = _excerpt(rng, score)
    bpm = 60 / np.median(np.diff(score.beats_s))
    if not (55 <= bpm <= 200 and _on_grid(score.notes)):
        return None
    return score if _bars_plausible(score) else replace(score, bar_beats=[])


def classical_score(rng: Random) -> Score | None:
    piece = _classical(rng.choice(CLASSICAL))
    if piece is None:
        return None
    # The scores give few tempos, so choose one at which the notes flow at a playable rate.
    per_beat = len({round(note.start, 2) for note in piece.notes}) / len(piece.beats_s)
    slowest, fastest = (45, 90) if pulses(piece.metre) < piece.metre[0] else (56, 160)
    bpm = np.clip(rng.uniform(130, 200) / per_beat**0.6, slowest, fastest) * rng.uniform(0.9, 1.1)
    ensemble, swell, legato = rng.choice(ENSEMBLES), rng.uniform(5, 20), rng.uniform(0.8, 1.05)
    notes = [
        note._replace(
            program=ensemble[min(note.channel, len(ensemble) - 1)],
            length=note.length * legato,
            velocity=int(note.velocity + 18 * np.sin(note.start / swell)),
        )
        for note in piece.notes
    ]
    beats_s = [beat * 60 / bpm for beat in piece.beats_s]
    return _excerpt(rng, replace(piece, notes=notes, beats_s=beats_s))


def _excerpt(rng: Random, score: Score) -> Score:
    latest = bisect.bisect(score.beats_s, score.beats_s[-1] - SCORE_S)
    first = rng.randrange(latest + 1)
    last = bisect.bisect(score.beats_s, score.beats_s[first] + SCORE_S)
    return replace(
        score,
        notes=[n._replace(start=n.start - first) for n in score.notes if first <= n.start < last],
        beats_s=[time_s - score.beats_s[first] for time_s in score.beats_s[first : last + 1]],
        bar_beats=[beat - first for beat in score.bar_beats if first <= beat <= last],
    )


@cache
def _soundtrack(path: Path) -> Score | None:
    try:
        midi = mido.MidiFile(path, clip=True)
    except mido.KeySignatureError:
        return None
    messages = timed_messages(midi)
    metres = {(m.numerator, m.denominator) for _, m in messages if m.type == "time_signature"}
    metre = min(metres, default=(4, 4))
    if len(metres) > 1 or pulses(metre) < 2:
        return None
    notes = list(midi_notes(midi, pulse_quarters(metre)))
    quarters, times_s, quarter_s = [0.0], [0.0], 0.5
    for position, message in messages:
        if message.type in ("set_tempo", "end_of_track"):
            times_s.append(times_s[-1] + (position - quarters[-1]) * quarter_s)
            quarters.append(position)
            quarter_s = message.tempo / 1e6 if message.type == "set_tempo" else quarter_s
    beats = np.arange(int(max(note.start for note in notes)) + 1)
    beats_s = np.interp(beats * pulse_quarters(metre), quarters, times_s).tolist()
    bar_beats = beats[:: pulses(metre)].tolist()
    return Score(f"midi/{path.stem}", notes, beats_s, bar_beats, metre)


def _on_grid(notes: list[Note]) -> bool:
    """Whether more notes fall on the beat than on any other twelfth: not so if played freely."""
    counts = np.bincount([round(note.start * 12) % 12 for note in notes], minlength=12)
    return len(notes) > 60 and counts[0] > max(0.3 * len(notes), 1.1 * counts[1:].max())


def _bars_plausible(score: Score) -> bool:
    """Whether the harmony changes most on the first beat of the file's bars."""
    per_bar = pulses(score.metre)
    chroma = np.zeros((len(score.beats_s) + 1, 12))
    for note in score.notes:
        if note.channel != DRUMS:
            first = int(note.start + 0.1)
            chroma[first : first + max(1, round(note.length)), note.pitch % 12] += min(
                note.length, 1
            )
    chroma /= np.linalg.norm(chroma, axis=1, keepdims=True) + 1e-9
    spans = chroma[:-1] + chroma[1:]
    change = np.linalg.norm(spans[2:] - spans[:-2], axis=1)  # across the start of beat i + 2
    phases = (np.arange(len(change)) + 2 - score.bar_beats[0]) % per_bar
    return int(np.argmax([change[phases == phase].mean() for phase in range(per_bar)])) == 0


@cache
def _classical(name: str) -> Score | None:
    """The piece at one beat a second, up to its first change of metre or irregular bar."""
    from music21 import corpus  # slow to import, and only this source needs it

    parts = list(corpus.parse(name).parts)[:8]
    signature = parts[0].recurse().getElementsByClass("TimeSignature").first()
    metre = (signature.numerator, signature.denominator)
    beat_quarters, per_bar = pulse_quarters(metre), pulses(metre)
    if metre == (3, 8):
        metre, beat_quarters, per_bar = (3, 4), 0.5, 3
    starts = [
        float(bar.offset) / beat_quarters
        for bar in parts[0].getElementsByClass("Measure")
        if bar.duration.quarterLength == per_bar * beat_quarters
    ]
    lead_in = -starts[0] % per_bar  # so that a pickup ends on a bar line
    end = next((s for s in starts if (s + lead_in) % per_bar), starts[-1] + per_bar)
    end = max(s for s in starts if s < end) + per_bar + lead_in
    notes = []
    for channel, part in enumerate(parts):
        held: dict[int, int] = {}
        for event in part.flatten().notes:
            start = float(event.offset) / beat_quarters + lead_in
            length = float(event.quarterLength) / beat_quarters
            if start >= end or not length:
                continue
            for pitch in (pitch.midi for pitch in event.pitches):
                if event.tie and event.tie.type != "start" and pitch in held:
                    tied = notes[held[pitch]]
                    notes[held[pitch]] = tied._replace(length=start + length - tied.start)
                else:
                    held[pitch] = len(notes)
                    velocity = 72 + 8 * (channel == 0) + 6 * (start % per_bar == 0)
                    notes.append(Note(start, length, channel, pitch, velocity))
    if end < 24:
        return None
    beats = list(range(int(end) + 1))
    return Score(f"classical/{name}", notes, beats, beats[::per_bar], metre, classical=True)
