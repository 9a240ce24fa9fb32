"""Write clips and their truth. A clip's music depends on the seed and its own number alone."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from random import Random

import numpy as np
import soundfile

from .band import band_score, bare_score
from .dry import dry_clip
from .fluid import SOUNDFONTS, Synth
from .grooves import groove_score
from .master import mastered
from .perform import perform
from .pieces import classical_score, soundtrack_score

RATE = 24_000
SOURCES = {
    "g": groove_score,
    "b": band_score,
    "c": classical_score,
    "s": soundtrack_score,
    "d": bare_score,
}
ROTATION = "gbgcgsgbgcgbsgbgcgbgdgbsgcgbgsgcb"  # so that any prefix is a fair mix


@cache
def _synth(soundfont: str) -> Synth:
    return Synth(SOUNDFONTS[soundfont], RATE)


def render_clip(folder: Path, seed: int, number: int) -> None:
    name = f"rendered-{seed}-{number:04}"
    if (folder / f"{name}.truth.json").exists():
        return
    rng = Random(name)
    while (score := SOURCES[ROTATION[number % len(ROTATION)]](rng)) is None:
        pass
    played = perform(rng, score)
    dry = _synth(rng.choice(list(SOUNDFONTS))).play(played.notes, played.end_s).mean(axis=0)
    samples = mastered(np.random.default_rng([seed, number]), dry, RATE, hall=score.classical)
    samples = samples[round(played.start_s * RATE) :]

    def in_clip(times_s: np.ndarray) -> list[float]:
        inside = times_s[(times_s >= played.start_s) & (times_s < played.end_s)]
        return (inside - played.start_s).round(4).tolist()

    truth = {
        "source": score.source,
        "bpm": played.bpm,
        "beats": in_clip(played.beats_s),
        "bars": in_clip(played.bars_s),
        "metre": score.metre,
        "key": played.key,
    }
    _write(folder, name, samples, truth)


def render_dry_clip(folder: Path, seed: int, number: int) -> None:
    _write(
        folder, f"dry-{seed}-{number:04}", *dry_clip(np.random.default_rng([seed, number]), RATE)
    )


def _write(folder: Path, name: str, samples: np.ndarray, truth: dict) -> None:
    soundfile.write(folder / f"{name}.flac", samples, RATE, "PCM_16", compression_level=0)
    truth |= {"id": name, "kind": "rendered", "duration": len(samples) / RATE, "charts": []}
    (folder / f"{name}.truth.json").write_text(json.dumps(truth), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.render", description=__doc__)
    parser.add_argument("folder", type=Path, help="clips that are already there are kept")
    parser.add_argument("--clips", type=int, default=900)
    parser.add_argument("--dry-clips", type=int, default=400, help="made with no soundfont")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(args.jobs) as pool:
        list(pool.map(partial(render_clip, args.folder, args.seed), range(args.clips)))
        list(pool.map(partial(render_dry_clip, args.folder, args.seed), range(args.dry_clips)))


if __name__ == "__main__":
    main()
