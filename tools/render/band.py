"""Programmed rhythm sections: drum patterns, bass lines, riffs and comping."""

import math
from dataclasses import dataclass
from random import Random

from .harmony import Chord, melody, progression, random_key
from .score import DRUMS, SCORE_S, Note, Score, pulses, steady_score

KICK, STICK, SNARE, CLAP, HAT, PEDAL, OPEN_HAT, CRASH, RIDE = 36, 37, 38, 39, 42, 44, 46, 49, 51
TOMS = [38, 50, 48, 47, 45, 43, 41]
BASS, COMP, PAD = 0, 1, 2


@dataclass(frozen=True)
class Style:
    """Patterns are alternatives, each repeated to fill a bar of four steps to a beat.

    `x` always sounds, `?` sounds in some songs, `,` is a ghost note. `voices` are the General
    MIDI programs that may play `comp`.
    """

    bpm: tuple[int, int]
    kick: str
    snare: str
    hat: str
    bass: str
    comp: str
    voices: tuple[int, ...]
    idiom: str = "pop"


OVERDRIVEN = (29, 30, 30)
ROCK_KICK = "x.?...?.x.?...?. x.....x.?.x..... x..?..?.?.x..?.. x...?...x...?.?."
STYLES = {
    "rock": Style((80, 175), ROCK_KICK, "....x... ....x..,.,..x..?", "x. x. x...",
                  "x. x.....x.x.?...?. x.?.", "x. x.....x.....?.?. x.?.?.?. x..x..x.?.?.x.?.",
                  (*OVERDRIVEN, 27, 25)),
    "punk": Style((150, 215), "x.....?.x.x..... x...?.?.", "....x...", "x. x...", "x.",
                  "x. x.?.x.x.", OVERDRIVEN),
    "metal": Style((85, 200), "x x.xx x.??x.?? x.?...?.x.x...?.", "....x... ....x... ..x.",
                   "x... x.", "x. x.xx", "x.xx x??? x. x..x..x.?.x.?.?.", OVERDRIVEN),
    "hiphop": Style((72, 112), "x..?..?..?x..?.. x......x.?x....? x.?....?x.?..?..",
                    "....x... ....x..?....x..?", "x. x?x? x.x.x.??", "x..?..?...x..?..",
                    "x............... x.....?...?..... ?..?..?.", (0, 4, 11, 45, 48, 61)),
    "funk": Style((88, 125), "x.??..?..?x..?.. x..x..?.?.?...?.",
                  "....x..,.,..x..? .,..x..?.?.,x..,", "x x.x?", "x..?..??.?x.?.??",
                  ".??.x.??.?.?x.?? ..x?", (7, 27, 28, 61), "jazz"),
    "disco": Style((105, 135), "x...", "....x...", "..x. x.xx x", "x. x.xx ..x. x..?..x.",
                   "..x. x..x..x...?.?... .?x?", (4, 27, 48, 62, 81)),
    "reggae": Style((62, 100), "....x... x... x.....?.x.......", "....x... ....x......?x..?",
                    "x. x.x? x", "x.??x.?...??x.?. ..xx?.x.x..?.... x.?x..?.",
                    "..x. ..x. ..xx ..x...xx", (0, 16, 17, 27, 27, 28)),
    "ska": Style((105, 170), "x....... ....x... x...", "....x...", "..x. x.", "x... x...x.?.",
                 "..x.", (0, 17, 27, 27, 61)),
    "country": Style((80, 150), "x.......", "....x... ,.,.x.,. ,,x,", "x. ....x...", "x.......",
                     "....x.?. x...x.x. x.?.x.x.", (24, 25, 25, 105)),
    "ballad": Style((56, 88), "x.....?.x....... x......?x.?.....", "....x...", "x. x", "x.....?.",
                    "x... x. x..?..x.", (0, 0, 4, 24, 25)),
    "strum": Style((80, 150), "x.......", "....x...", "x.", "x.....?.", "x...x.x...x.x.x. x.?.x.??",
                   (24, 25, 25, 27)),
    "shuffle": Style((65, 165), "x.....?. x...", "....x... ..,.x.,.", "x. x...x.x.", "x... x.",
                     "x. ..x. x.....x.", (0, 16, 26, 27, 29), "blues"),
    "swing": Style((95, 240), ",... ......?.......?.", "..?...,...?...?.", "x...x.x.", "x...",
                   "x.....x......... ..?...x...?...?. x...", (0, 0, 11, 26), "jazz"),
}  # fmt: skip
METRES = [(4, 4)] * 17 + [(3, 4), (3, 4), (5, 4)]


def band_score(rng: Random) -> Score:
    name = rng.choice([*STYLES, "rock", "rock", "rock", "metal", "hiphop", "reggae", "reggae"])
    style, metre = STYLES[name], rng.choice(METRES)
    bpm, per_bar = rng.uniform(*style.bpm), pulses(metre)
    bars = bars_needed(bpm, per_bar)
    key = random_key(rng)
    chords = progression(rng, style.idiom, key, bars)
    notes = _drums(rng, name, bars, per_bar) + backing(rng, name, chords, per_bar)
    if rng.random() < 0.8:
        notes += melody(rng, chords, key, per_bar, [0, 0.25, 0.5, 0.75] if bpm < 105 else [0, 0.5])
    if name in ("shuffle", "swing"):
        notes = swung(notes, 1, rng.uniform(0.6, 0.7) - max(0, bpm - 180) / 1000)
    elif bpm < 112 and rng.random() < 0.35:
        notes = swung(notes, 0.5, rng.uniform(0.54, 0.67))
    return steady_score(f"band/{name}-{rng.randrange(8)}", notes, bpm, bars, metre, key)


def bare_score(rng: Random) -> Score:
    """A metronome or drums alone, at any tempo that a song may have."""
    bpm, metre = 50 * 6 ** rng.random(), rng.choice([(4, 4), (4, 4), (3, 4)])
    bars, per_bar = bars_needed(bpm, metre[0]), metre[0]
    if rng.random() < 0.6:
        notes = _drums(rng, "punk" if bpm > 170 else rng.choice(["rock", "disco"]), bars, per_bar)
    else:
        high, low = rng.choice([(76, 77), (34, 33), (56, STICK), (KICK, HAT), (75, 75)])
        notes = [
            Note(beat, 0.1, DRUMS, *((low, 85) if beat % per_bar else (high, 120)))
            for beat in range(bars * per_bar)
        ]
    return steady_score(f"bare/{rng.randrange(8)}", notes, bpm, bars, metre)


def bars_needed(bpm: float, per_bar: int) -> int:
    return math.ceil(SCORE_S * bpm / 60 / per_bar)


def swung(notes: list[Note], period_beats: float, ratio: float) -> list[Note]:
    """Move the middle of each period to `ratio` of its length."""

    def moved(beat: float) -> float:
        whole, part = divmod(beat / period_beats, 1)
        return (whole + part + (2 * ratio - 1) * min(part, 1 - part)) * period_beats

    return [
        note._replace(
            start=moved(note.start), length=moved(note.start + note.length) - moved(note.start)
        )
        for note in notes
    ]


def backing(rng: Random, name: str, chords: list[Chord], per_bar: int) -> list[Note]:
    """Bass, a comping instrument and sometimes a pad."""
    style, notes = STYLES[name], []
    bass_voice = 32 if name == "swing" else rng.choice([32, 33, 33, 34, 35, 36, 38, 39])
    pad_voice = rng.choice([None, None, None, 16, 18, 48, 50, 52, 89])
    for first in range(0, len(chords), 8):
        voice, lowest = rng.choice(style.voices), rng.randint(52, 62)
        choppy = name in ("reggae", "ska", "funk", "disco")
        held = 0.2 if choppy else rng.choice([0.4, 4, 4])
        bass, comp = _pattern(rng, style.bass, per_bar), _pattern(rng, style.comp, per_bar)
        moves = [0] + [rng.choice([0, 0, 0, 0, 7, 12, -5, -2]) for _ in range(19)]
        broken = name == "ballad" and rng.random() < 0.5
        for bar, chord in enumerate(chords[first : first + 8], first):
            start, root, tones = bar * per_bar, 28 + (chord.root - 4) % 12, chord.pitches(lowest)
            for index, (beat, gap, _) in enumerate(bass):
                pitch = root + moves[index]
                if index and style.idiom != "pop":
                    pitch = rng.choice(chord.pitches(root + 1))
                notes.append(Note(start + beat, gap * 0.85, BASS, pitch, 105, bass_voice))
            for index, (beat, gap, _) in enumerate(comp):
                pitches = [tones[index % len(tones)]] if broken else tones
                if voice in OVERDRIVEN:
                    low = root + 12 + (moves[index] if name == "metal" else 0)
                    pitches = [low, low + 7, low + 12]
                velocity = rng.randint(78, 96) + 15 * choppy
                length = min(gap * 0.95, held)
                notes += [Note(start + beat, length, COMP, p, velocity, voice) for p in pitches]
            if pad_voice:
                notes += [Note(start, per_bar, PAD, pitch, 60, pad_voice) for pitch in tones]
    return notes


def _drums(rng: Random, name: str, bars: int, per_bar: int) -> list[Note]:
    style, hits = STYLES[name], []
    snare = rng.choice([SNARE, SNARE, 40, STICK if name in ("reggae", "ballad") else 40])
    if name in ("hiphop", "disco") and rng.random() < 0.4:
        snare = CLAP
    for bar in range(bars):
        if bar % 8 == 0:
            cymbal = RIDE if name == "swing" else rng.choice([HAT, HAT, HAT, OPEN_HAT, RIDE, 70])
            kicks = [_pattern(rng, style.kick, per_bar) for _ in range(2)]
            snares, hats = _pattern(rng, style.snare, per_bar), _pattern(rng, style.hat, per_bar)
            accent = rng.choice([0, 0, 0, 0.5, None])
        fill_beats = rng.choice([0, 0, 1, 1, 2, per_bar]) if bar % 4 == 3 else 0
        played = [(beat, KICK, 115 * level) for beat, _, level in kicks[bar % 2]]
        played += [(beat, snare, (75 if name == "swing" else 115) * v) for beat, _, v in snares]
        played += [(beat, cymbal, 95 if beat % 1 == accent else 72) for beat, _, _ in hats]
        if name == "swing":
            played += [(beat, PEDAL, 85) for beat in range(1, per_bar, 2)]
        played = [hit for hit in played if hit[0] < per_bar - fill_beats]
        for step in range(4 * fill_beats):
            if rng.random() < 0.75:
                tom = TOMS[step * len(TOMS) // (4 * fill_beats)]
                played.append((per_bar - fill_beats + step / 4, tom, rng.randint(85, 115)))
        if bar % 4 == 0 and rng.random() < 0.5:
            played.append((rng.choice([0, 0, 0, 0, -0.5]), CRASH, 100))
        hits += [Note(bar * per_bar + beat, 0.2, DRUMS, drum, int(v)) for beat, drum, v in played]
    return hits


def _pattern(rng: Random, alternatives: str, per_bar: int) -> list[tuple[float, float, float]]:
    steps = rng.choice(alternatives.split())
    return bar_of("".join(rng.choice("x..") if step == "?" else step for step in steps), per_bar)


def bar_of(steps: str, per_bar: int) -> list[tuple[float, float, float]]:
    """One bar of a pattern's hits: the beat, the gap to the next, and the level."""
    hits = [(i / 4, step) for i, step in enumerate((steps * 20)[: 4 * per_bar]) if step != "."]
    ends = [beat for beat, _ in hits[1:]] + [per_bar]
    return [
        (beat, end - beat, 0.45 if step == "," else 1)
        for (beat, step), end in zip(hits, ends, strict=False)
    ]
