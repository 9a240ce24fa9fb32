"""Measure key and melody hue on rendered MIDI.

Run: python -m tools.measure_pitch [--pieces 90] [--seed 1]

Needs what `tools.render` needs. The settings of `analysis.pitch` and `analysis.key` were chosen on
seed 0. A melody is mixed as loud as all the rest of its band, which is what "clear" means here.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from chartkit.analysis.song import analyze
from chartkit.analysis.spectra import RATE_HZ
from chartkit.colour import PITCH_NAMES, Key
from chartkit.compose.composer import compose
from tools.render.band import band_score
from tools.render.fluid import SOUNDFONTS, Synth
from tools.render.grooves import groove_score
from tools.render.harmony import MELODY
from tools.render.master import mastered
from tools.render.perform import perform
from tools.render.pieces import classical_score

SOURCES = {"groove": groove_score, "band": band_score, "classical": classical_score}
SAME_TIME_S = 0.04


class Piece(NamedTuple):
    source: str
    samples: np.ndarray
    key: Key | None  # classical excerpts modulate, and have none
    melody: dict[float, int]  # the MIDI note that starts at each time


@cache
def _synth(soundfont: str) -> Synth:
    return Synth(SOUNDFONTS[soundfont], RATE_HZ)


def pieces(count: int, seed: int) -> Iterator[Piece]:
    for number in range(count):
        rng, source = Random(f"pitch-{seed}-{number}"), list(SOURCES)[number % len(SOURCES)]
        while (score := SOURCES[source](rng)) is None:
            pass
        played, synth = perform(rng, score), _synth(list(SOUNDFONTS)[3 * number // count])
        lead = 0 if score.classical else MELODY
        tune = [note for note in played.notes if note.channel == lead and note.start < played.end_s]
        rest = [note for note in played.notes if note.channel != lead]
        solo, band = (synth.play(notes, played.end_s).mean(axis=0) for notes in (tune, rest))
        if tune and rest:
            solo *= band.std() / (solo.std() + 1e-9)
        noise = np.random.default_rng([seed, number])
        samples = mastered(noise, solo + band, RATE_HZ, hall=score.classical).astype(np.float32)
        key = None
        if played.key:
            tonic, mode = played.key.split()
            key = Key(PITCH_NAMES.index(tonic), mode)
        # Where the top part has a chord, its highest note is the melody.
        melody = {
            note.start: note.pitch
            for note in tune
            if not any(abs(o.start - note.start) < 0.06 and o.pitch > note.pitch for o in tune)
        }
        yield Piece(source, samples, key, melody)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, default=90)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    results: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for piece in pieces(args.pieces, args.seed):
        made = compose(analyze(piece.samples))
        found = []
        if piece.key:
            related = bool(made.key) and set(made.key.scale) == set(piece.key.scale)
            found += [("key or its relative", related), ("key", made.key == piece.key)]
        starts_s, pitches = np.array(list(piece.melody)), list(piece.melody.values())
        for beat, pitch in {tone.beat: tone.pitch for tone in made.charts[-1].tones}.items():
            apart_s = abs(starts_s - made.timing.seconds(beat))
            if pitches and apart_s.min() < SAME_TIME_S:
                found.append(("melody hue", pitch == pitches[apart_s.argmin()] % 12))
        for figure, is_right in found:
            results[figure, piece.source].append(is_right)
            results[figure, "all"].append(is_right)
    for (figure, source), hits in sorted(results.items()):
        print(f"{figure:22}{source:11}{np.mean(hits):.3f}  ({len(hits)})")


if __name__ == "__main__":
    main()
