"""Accompaniments from the groove library of MMA (Debian's `mma`)."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import mido

from .band import backing, bars_needed, swung
from .harmony import Chord, melody, progression, random_key
from .score import Note, Score, midi_notes, pulses, steady_score

LIBRARY = Path("/usr/share/mma/lib")


class Feel(NamedTuple):
    pattern: str  # matched against the library file's name
    weight: int
    bpm: tuple[int, int]
    idiom: str = "pop"
    metre: tuple[int, int] = (4, 4)
    beat_quarters: float = 1  # some styles are written at twice or three times their felt pulse


# The first row that matches a file's name applies.
FEELS = [
    Feel("metronome|none|count|intro|ending|afro|ambient|34|zoom/blues68|ballad68|desert", 0,
         (0, 0)),
    Feel("68march", 1, (95, 125), "pop", (6, 8)),
    Feel("68", 5, (48, 85), "pop", (6, 8), 3),
    Feel("128|casio/slowrock", 5, (50, 85), "blues", (12, 8)),
    Feel("jazz-54", 1, (130, 180), "jazz", (5, 4)),
    Feel("jazzwaltz", 3, (110, 190), "jazz", (3, 4)),
    Feel("(viene|fast|french).*waltz", 2, (140, 190), "pop", (3, 4)),
    Feel("waltz", 5, (80, 150), "pop", (3, 4)),
    Feel("polka$|bluegrass|stdlib/(samba|.*march|ragtime|merengue|ska|broadway$)", 5, (90, 135),
         "pop", (2, 4), 2),
    Feel("slowblues|countryblues|bluefolk", 3, (60, 105), "blues"),
    Feel("blues|boggie|boogie|/shuffle|50s", 8, (85, 170), "blues"),
    Feel("(slow|mellow|nite|middle).*(jazz|swing|band)|evans", 4, (56, 105), "jazz"),
    Feel("fastswing|fastbig|dixie|charleston|quickstep|gypsy|jive|bebop", 5, (150, 230), "jazz"),
    Feel("bossa|rhumba|beguine|bolero|chacha|latin|tango|calypso|cuban|fus|jazzrock", 6, (95, 145),
         "jazz"),
    Feel("salsa|mambo|/son|quando|samba", 2, (90, 125), "jazz"),
    Feel("country|cntry|west|folk$|zydeco", 7, (80, 160)),
    Feel("jazz|swing|bigband|foxtrot", 12, (105, 200), "jazz"),
    Feel("bal|slow|lullaby|hymn|serenade|mellow|arpeggio", 8, (58, 100)),
    Feel("hip|trip", 5, (75, 108)),
    Feel("reggae", 2, (68, 100)),
    Feel("funk|soul|rb|r\\+b|rnb|16", 8, (80, 122)),
    Feel("dance|house|techno|trance|rave|disco|boneym", 4, (108, 140)),
    Feel("metal|mtl|thr|punk|hrk|twi|ska|dnb", 6, (115, 185)),
    Feel("", 12, (88, 155)),
]  # fmt: skip
# The zoom library has drums only; these styles of `band` play along.
ZOOM_BANDS = {
    "hiphop|trip|rnb": "hiphop",
    "reggae": "reggae",
    "ska": "ska",
    "mtl|thr": "metal",
    "funk|fus|16": "funk",
    "dance|house|techno": "disco",
    "bal": "ballad",
    "ntry": "country",
    "punk|hrk|rock|8|pop": "rock",
}


@cache
def _files_by_feel() -> dict[Feel, list[str]]:
    files: dict[Feel, list[str]] = {}
    for path in sorted(LIBRARY.glob("*/*.mma")):
        name = f"{path.parent.name}/{path.stem}"
        feel = next(feel for feel in FEELS if re.search(feel.pattern, name.lower()))
        files.setdefault(feel, []).append(name)
    return files


def groove_score(rng: Random) -> Score | None:
    files = _files_by_feel()
    feel = rng.choices(list(files), [feel.weight for feel in files])[0]
    name = rng.choice(files[feel])
    bpm, per_bar = rng.uniform(*feel.bpm), pulses(feel.metre)
    bars, key = bars_needed(bpm, per_bar), random_key(rng)
    chords = progression(rng, feel.idiom if rng.random() < 0.8 else "pop", key, bars)
    notes = _run_mma(_song(rng, name, chords), feel.beat_quarters)
    if not notes or abs(max(note.start for note in notes) / per_bar - bars + 0.5) > 0.7:
        return None  # MMA refused the groove, or its bars are not as long as FEELS says
    parts = [note.start % 1 for note in notes]
    ternary = sum(0.6 < part < 0.72 for part in parts) > sum(0.45 < part < 0.55 for part in parts)
    if name.startswith("zoom/"):
        band = next((band for like, band in ZOOM_BANDS.items() if re.search(like, name)), "strum")
        played = backing(rng, "swing" if ternary else band, chords, per_bar)
        notes += swung(played, 1, 2 / 3) if ternary else played
    if rng.random() < 0.85:
        if ternary:
            slots = [0, 1 / 3, 2 / 3] if bpm < 95 else [0, rng.uniform(0.6, 0.68)]
        else:
            slots = [0, 0.25, 0.5, 0.75] if bpm < 100 else [0, 0.5]
        notes += melody(rng, chords, key, per_bar, slots)
    return steady_score(f"mma/{name}", notes, bpm, bars, feel.metre, key)


def _song(rng: Random, name: str, chords: list[Chord]) -> str:
    text = (LIBRARY / f"{name}.mma").read_text(encoding="latin-1")
    grooves = re.findall(r"(?im)^\s*DefGroove\s+(\S+)", text)
    mains = [g for g in grooves if not re.search("(?i)intro|end|fill|break", g)] or grooves
    fills = [groove for groove in grooves if "fill" in groove.lower()]
    lines = [f"RndSeed {rng.randrange(1, 10**6)}", f"Use {name}"]
    for bar, chord in enumerate(chords):
        if bar % 8 == 0:
            lines.append(f"Groove {rng.choice(mains)}")
        elif bar % 8 == 7 and fills and rng.random() < 0.6:
            lines.append(f"Groove {rng.choice(fills)}")
        lines.append(chord.name)
    return "\n".join(lines) + "\n"


def _run_mma(song: str, beat_quarters: float) -> list[Note]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "song.mma").write_text(song, encoding="utf-8")
        subprocess.run(["mma", "song.mma"], cwd=folder, capture_output=True, check=False)
        midi = Path(folder, "song.mid")
        return list(midi_notes(mido.MidiFile(midi), beat_quarters)) if midi.exists() else []
