"""Measure how generated charts feel, beside the people's charts of the same songs.

Run: chartkit generate CORPUS --out OUT --format engine
     python -m tools.measure_composing CORPUS OUT

Every figure is the median over the songs that people gave four-lane charts. Theirs are put in tiers
by rows a second. Where the corpus has a `score.py` beside the folder, its placement F is shown too.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import librosa
import numpy as np

from chartkit.analysis.spectra import RATE_HZ
from chartkit.audio import decode
from chartkit.difficulty import BAND_EDGES_ROWS_PER_S, TIERS, tier_of_density
from chartkit.stats import group_rows
from tools.corpus import songs_in
from tools.fit_level import agreement

HOP = 256
COLUMNS = (
    "rows/s",
    "chords",  # of rows
    "holds",  # of notes
    "repeats",  # rows that use a lane of the row before
    "left",  # of notes
    "recurs",  # bars whose rhythm another bar has
    "commonest",  # bars that have the chart's most common rhythm
    "energy r",  # a bar's notes against the sum of librosa's onset strength in it
    "keeps",  # of the rows of the tier below
    "X2",  # of the song
)

Notes = list[tuple[float, int, bool]]


def feel(notes: Notes, bars_s: np.ndarray, strength: np.ndarray) -> list[float]:
    rows = group_rows(notes)
    times_s = np.array([row.time_s for row in rows])
    inside = times_s[(times_s > bars_s[0] - 1e-3) & (times_s < bars_s[-1] - 1e-3)]
    steps = np.round(48 * np.interp(inside, bars_s, np.arange(len(bars_s)))).astype(int)
    rhythms = Counter(tuple(steps[steps // 48 == bar] % 48) for bar in np.unique(steps // 48))
    counts = np.histogram([time_s for time_s, _, _ in notes], bars_s - 0.005)[0]
    frames_s = np.arange(len(strength)) * HOP / RATE_HZ
    energy = np.histogram(frames_s, bars_s - 0.005, weights=strength)[0]
    return [
        len(rows) / np.ptp(times_s),
        np.mean([row.lanes.bit_count() > 1 for row in rows]),
        np.mean([is_hold for _, _, is_hold in notes]),
        np.mean([bool(last.lanes & row.lanes) for last, row in pairwise(rows)]),
        np.mean([lane < 2 for _, lane, _ in notes]),
        sum(count for count in rhythms.values() if count > 1) / rhythms.total(),
        max(rhythms.values()) / rhythms.total(),
        np.corrcoef(counts, energy)[0, 1],
    ]


def measure(corpus: Path, out: Path) -> dict[tuple[str, str], list[list[float]]]:
    table = defaultdict(list)
    for audio, truth in songs_in(corpus):
        theirs = [chart["notes"] for chart in truth["charts"] if chart["lanes"] == 4]
        if not theirs:
            continue
        samples = decode(audio).samples
        strength = librosa.onset.onset_strength(y=samples, sr=RATE_HZ, n_fft=1024, hop_length=HOP)
        for chart in theirs:
            notes = [(time_s, lane, hold_s > 0) for time_s, lane, hold_s in chart]
            figures = feel(notes, np.array(truth["bars"] or truth["beats"][::4]), strength)
            if BAND_EDGES_ROWS_PER_S[0] < figures[0] <= BAND_EDGES_ROWS_PER_S[-1]:
                table[tier_of_density(figures[0]), "people"].append(figures)

        engine = json.loads((out / f"{truth['id']}.engine.json").read_bytes())
        below: set[float] = set()
        for chart in engine["charts"]:
            notes = [(t["time_ms"] / 1000, t["quadrant"], t["hold_ms"] > 0) for t in chart["tones"]]
            rows = {time_s for time_s, _, _ in notes}
            keeps = len(below & rows) / len(below) if below else 1.0
            x2 = sum(w["end_ms"] - w["start_ms"] for w in chart["x2"]) / engine["duration_ms"]
            figures = feel(notes, np.array(engine["bars_ms"]) / 1000, strength)
            table[chart["difficulty"], "chartkit"].append([*figures, keeps, x2])
            below = rows
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path, help="the folder of engine files")
    args = parser.parse_args()
    table = measure(args.corpus, args.out)
    print("| tier | by | charts |", " | ".join(COLUMNS), "|")
    print("|---" * (3 + len(COLUMNS)) + "|")
    for tier in TIERS:
        for who in ("chartkit", "people"):
            if charts := table[tier, who]:
                cells = [f"{value:.2f}" for value in np.nanmedian(charts, axis=0)]
                cells += [""] * (len(COLUMNS) - len(cells))
                print(f"| {tier} | {who} | {len(charts)} |", " | ".join(cells), "|")
    print(f"\nlevel: {agreement(args.corpus)}")
    if (scorer := args.corpus.resolve().with_name("score.py")).exists():
        scores = subprocess.check_output([sys.executable, scorer, args.corpus, args.out, "--json"])
        print(f"placement_f: {json.loads(scores)['placement_f']}")


if __name__ == "__main__":
    main()
