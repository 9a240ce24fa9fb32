"""Measure key and melody hue on rendered MIDI.

Run: python -m tools.measure_pitch [--pieces 90] [--seed 1]

Needs what `tools.render` needs. The settings of `analysis.pitch` and `analysis.key` were chosen on
seed 0. A melody is mixed as loud as all the rest of its band, which is what "clear" means here.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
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
from tools.render.score import Score

SOURCES = {"groove": groove_score, "band": band_score, "classical": classical_score}
SAME_TIME_S = 0.04
TUNE = 16  # a channel past MIDI's own


class Piece(NamedTuple):
    source: str
    samples: np.ndarray
    key: Key | None  # classical excerpts modulate, and have none
    melody: dict[float, int]  # the MIDI note that starts at each time


@cache
def _synth(soundfont: str) -> Synth:
    return Synth(SOUNDFONTS[soundfont], RATE_HZ)


def _with_tune_apart(score: Score) -> Score:
    """A band's melody comes last in its score, on a channel that an accompaniment may use too."""
    notes = score.notes
    first = len(notes) - 1
    while notes[first - 1].channel == MELODY and notes[first - 1].start < notes[first].start:
        first -= 1
    is_line = notes[-1].channel == MELODY and len(notes) - first > 8
    marked = [
        note._replace(channel=TUNE)
        if (note.channel == 0 if score.classical else is_line and at >= first)
        else note
        for at, note in enumerate(notes)
    ]
    return replace(score, notes=marked)


def pieces(count: int, seed: int) -> Iterator[Piece]:
    for number in range(count):
        rng, source = Random(f"pitch-{seed}-{number}"), list(SOURCES)[number % len(SOURCES)]
        while (score := SOURCES[source](rng)) is None:
            pass
        played = perform(rng, _with_tune_apart(score))
        synth = _synth(list(SOUNDFONTS)[len(SOUNDFONTS) * number // count])
        heard = [note for note in played.notes if note.start < played.end_s]
        tune = [note._replace(channel=0) for note in heard if note.channel == TUNE]
        rest = [note for note in heard if note.channel != TUNE]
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
