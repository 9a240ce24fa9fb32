"""Random but plausible chord progressions, and melodies over them."""

from random import Random
from typing import NamedTuple

from chartkit.colour import PITCH_NAMES, Key

from .score import Note

QUALITIES = {
    "": (0, 4, 7),
    "m": (0, 3, 7),
    "7": (0, 4, 7, 10),
    "m7": (0, 3, 7, 10),
    "M7": (0, 4, 7, 11),
    "m7b5": (0, 3, 6, 10),
}
# Each chord is its root in semitones above the tonic, a colon, and its quality.
PROGRESSIONS = {
    ("pop", "major"): [
        "0: 7: 9:m 5:", "0: 9:m 5: 7:", "0: 5: 0: 7:", "0: 0: 5: 7:7", "0: 0: 5: 5:",
        "0: 4:m 5: 7:", "5: 7: 0: 0:", "0: 10: 5: 0:", "0: 2:m 7:7 0:", "0: 0: 0: 7:7",
        "9:m 5: 0: 7:", "0: 5: 7: 5:", "0: 0: 5: 0: 0: 2:7 7:7 7:7",
    ],
    ("pop", "minor"): [
        "0:m 8: 3: 10:", "0:m 10: 8: 7:7", "0:m 0:m 5:m 7:m", "0:m 5:m 7:7 0:m", "0:m 0:m 8: 10:",
        "0:m 3: 10: 5:m", "0:m 0:m 0:m 0:m", "0:m7 5:m7", "0:m 10:", "8: 10: 0:m 0:m",
    ],
    ("jazz", "major"): [
        "2:m7 7:7 0:M7 0:M7", "0:M7 9:m7 2:m7 7:7", "4:m7 9:7 2:m7 7:7", "0:M7 0:7 5:M7 5:m7",
        "0:M7 0:M7 2:7 2:7 2:m7 7:7 0:M7 7:7",
    ],
    ("jazz", "minor"): [
        "2:m7b5 7:7 0:m7 0:m7", "0:m7 0:m7 5:m7 7:7", "0:m7 8:7 7:7 0:m7",
        "5:m7 10:7 3:M7 8:M7 2:m7b5 7:7 0:m7 0:m7",
    ],
    ("blues", "major"): [
        "0:7 0:7 0:7 0:7 5:7 5:7 0:7 0:7 7:7 5:7 0:7 7:7",
        "0:7 5:7 0:7 0:7 5:7 5:7 0:7 0:7 7:7 7:7 0:7 0:7",
    ],
    ("blues", "minor"): ["0:m7 0:m7 0:m7 0:m7 5:m7 5:m7 0:m7 0:m7 8:7 7:7 0:m7 7:7"],
}  # fmt: skip
LEADS = [0, 4, 11, 22, 24, 26, 27, 29, 30, 40, 52, 53, 53, 54, 56, 59, 64, 65, 66, 71, 73, 80, 85]
MELODY = 15  # its channel


class Chord(NamedTuple):
    root: int
    quality: str

    @property
    def name(self) -> str:
        return PITCH_NAMES[self.root] + self.quality

    def pitches(self, lowest: int) -> list[int]:
        """The chord's notes within the octave that starts at `lowest`."""
        steps = QUALITIES[self.quality]
        return sorted(lowest + (self.root + step - lowest) % 12 for step in steps)


def random_key(rng: Random) -> Key:
    return Key(rng.randrange(12), rng.choice(["major", "major", "major", "minor", "minor"]))


def progression(rng: Random, idiom: str, key: Key, bars: int) -> list[Chord]:
    """One chord for each bar."""
    chords: list[Chord] = []
    while len(chords) < bars:
        names = rng.choice(PROGRESSIONS[idiom, key.mode]).split()
        held = 2 if len(names) <= 4 and rng.random() < 0.25 else 1
        phrase = [
            Chord((key.tonic + int(root)) % 12, quality)
            for root, quality in (name.split(":") for name in names)
            for _ in range(held)
        ]
        chords += phrase * max(1, 8 // len(phrase))
    return chords[:bars]


def melody(
    rng: Random, chords: list[Chord], key: Key, per_bar: int, slots: list[float]
) -> list[Note]:
    """A sung or improvised line in two-bar phrases; `slots` divide a beat."""
    program, velocity = rng.choice(LEADS), rng.randint(70, 120)
    busy, push = rng.uniform(0.2, 0.9), rng.uniform(0, 0.6)
    behind_beats = rng.choice([0, 0, rng.uniform(0, 0.06)])
    centre = pitch = rng.randint(58, 76)
    rhythms = [_rhythm(rng, 2 * per_bar, slots, busy, push) for _ in range(rng.choice([2, 3, 9]))]
    notes = []
    for bar in range(0, len(chords) - 1, 2):
        if rng.random() < 0.15:
            continue
        starts = [bar * per_bar + beat for beat in rng.choice(rhythms)]
        for start, end in zip(starts, [*starts[1:], starts[-1] + 1.5], strict=True):
            chord = chords[min(int((start + 0.5) // per_bar), len(chords) - 1)]
            stressed = start % 1 == 0 or end - start >= 1
            allowed = chord.pitches(0) if stressed else key.scale
            aim = pitch + rng.gauss((centre - pitch) * 0.25, 3)
            pitch = min((p for p in range(45, 92) if p % 12 in allowed), key=lambda p: abs(p - aim))
            length = (end - start) * rng.uniform(0.7, 1)
            loudness = velocity + rng.randint(-12, 8)
            notes.append(Note(start + behind_beats, length, MELODY, pitch, loudness, program))
    return notes


def _rhythm(rng: Random, beats: int, slots: list[float], busy: float, push: float) -> list[float]:
    starts = set()
    for beat in range(rng.choice([0, 0, 1]), max(2, beats - rng.randint(0, 3))):
        if rng.random() < 0.75:
            starts.add(beat - 1 + slots[-1] if beat and rng.random() < push else beat)
        starts.update(beat + slot for slot in slots[1:] if rng.random() < busy * 0.8)
    return sorted(starts) or [0]
