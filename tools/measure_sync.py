"""Measures how well `chartkit sync` recovers known faults put into people's charts.

    python -m tools.measure_sync CORPUS_FOLDER --cache FOLDER

A song's own lateness is what sync reads before any fault is added: charters are not exact either.
"""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np

from chartkit.lint.bounds import Common
from chartkit.sync import Sound, Sync, measure
from chartkit.timing import Metre, Tempo, TempoMap
from tools.corpus import songs_in

SHIFTS = 6
OFF_BEAT_MS = 40  # a correction that leaves a chart this far out has put it on the wrong place


def timing_of(beats_s: np.ndarray, bars_s: np.ndarray) -> TempoMap:
    tempos = (Tempo(Fraction(n), 60 / (b - a)) for n, (a, b) in enumerate(pairwise(beats_s)))
    bar_beats = np.unique(np.searchsorted(beats_s, bars_s - 0.02)).tolist()
    metres = [Metre(Fraction(a), min(b - a, 255), 4) for a, b in pairwise(bar_beats)]
    return TempoMap(beats_s[0], tuple(tempos), tuple(metres or [Metre(Fraction(0), 4, 4)]))


def measured(truth: dict, sound: Sound, late_s: float = 0.0, drift_s: float = 0.0) -> Sync:
    rows_s = [np.unique([note[0] for note in chart["notes"]]) for chart in truth["charts"]]
    first_s, last_s = min(r[0] for r in rows_s), max(r[-1] for r in rows_s)

    def moved(times_s) -> np.ndarray:
        times_s = np.array(times_s)
        return times_s + late_s + drift_s * (times_s - first_s) / (last_s - first_s)

    timing = timing_of(moved(np.unique(truth["beats"])), moved(truth["bars"]))
    return measure([moved(times_s) for times_s in rows_s], timing, sound)


def fixes(sync: Sync) -> bool:
    return sync.confident and abs(sync.drift_ms) <= Common().max_drift_ms


def trials(truth: dict, sound: Sound, other: Sound) -> Iterator[tuple[str, bool]]:
    rng = np.random.default_rng(zlib.crc32(truth["id"].encode()))
    own = measured(truth, sound)
    shifts_ms = [-100, 100, *rng.uniform(-100, 100, SHIFTS - 2)]
    half_beat_ms = float(np.median(np.diff(truth["beats"]))) * 500
    off_beats_ms = [-half_beat_ms, half_beat_ms - 20, half_beat_ms + 20]
    near, far = (
        [(ms, measured(truth, sound, ms / 1000)) for ms in group]
        for group in (shifts_ms, off_beats_ms)
    )
    errors_ms = np.array([sync.late_ms - ms for ms, sync in near])
    yield "every shift recovered within 2 ms", all(abs(errors_ms - own.late_ms) <= 2)
    yield "  and within 2 ms of the truth file", all(abs(errors_ms) <= 2)
    yield "  confident enough to fix every one", all(fixes(sync) for _, sync in near)
    for name, results in (("shifted", near), ("started on the off-beat", far)):
        left_ms = [ms - sync.late_ms for ms, sync in results if fixes(sync)]
        beats = np.array(left_ms) / (2 * half_beat_ms)
        off_ms = abs(beats - np.round(beats)) * 2 * half_beat_ms
        yield f"{name}: fixed onto the off-beat", any(off_ms > OFF_BEAT_MS)
        yield f"{name}: fixed onto another beat", any(np.round(beats) != 0)
    yield "as charted: reported as drifting", own.confident and not fixes(own)
    yield "as charted: fits nowhere", own.fits_nowhere
    for drift_ms in (50, -400):
        found_ms = measured(truth, sound, drift_s=drift_ms / 1000).drift_ms - own.drift_ms
        yield f"drift of {drift_ms} ms recovered within 10 ms", abs(found_ms - drift_ms) <= 10
    wrong = measured(truth, other)
    yield "another song's audio: confident", wrong.confident
    yield "another song's audio: fits nowhere", wrong.fits_nowhere


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the songs' spectra")
    parser.add_argument("--every", type=int, default=1, help="take only every nth song")
    options = parser.parse_args()
    songs = [song for song in songs_in(options.corpus) if song.truth.get("charts")]
    songs = songs[:: options.every]
    outcomes: dict[str, dict[str, bool]] = defaultdict(dict)
    previous = Sound.of(songs[-1].spectra(options.cache))
    for song in songs:
        sound = Sound.of(song.spectra(options.cache))
        for name, outcome in trials(song.truth, sound, previous):
            outcomes[name][song.truth["id"]] = outcome
        previous = sound
    for name, by_song in outcomes.items():
        count = sum(by_song.values())
        few = [song for song, outcome in by_song.items() if outcome == (count < len(songs) / 2)]
        print(f"{name:<50} {count:>3} of {len(songs)}  {' '.join(few[:6])}")


if __name__ == "__main__":
    main()
