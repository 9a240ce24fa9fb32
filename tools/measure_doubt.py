"""Shows whether the songs that are out of sync are the ones with low confidence.

python -m tools.measure_doubt REPORT SCORES

REPORT is from `chartkit generate --report`, and SCORES is the corpus scorer's `--songs` output.
"""

import argparse
import json
from pathlib import Path
from statistics import mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("scores", type=Path)
    arguments = parser.parse_args()
    lines = map(json.loads, arguments.report.read_bytes().splitlines())
    reported = {Path(line["path"]).stem: line for line in lines}
    right, wrong = [], []
    for line in arguments.scores.read_text(encoding="utf-8").splitlines():
        if " in_sync=" in line:
            (right if " in_sync=1" in line else wrong).append(reported[line.split()[0]])

    print("| Songs | Count | Called doubtful | Confidences |\n|---|---|---|---|")
    for name, songs in (("In sync", right), ("Out of sync", wrong)):
        values = sorted(song["confidence"] for song in songs)
        shown = ", ".join(f"{value:.2f}" for value in values[:8]) + ", ..." * (len(values) > 8)
        print(f"| {name} | {len(songs)} | {sum(song['doubtful'] for song in songs)} | {shown} |")
    if right and wrong:
        ranked = mean(a["confidence"] > b["confidence"] for a in right for b in wrong)
        print(f"\nA song in sync is rated above one out of sync in {ranked:.0%} of pairs.")


if __name__ == "__main__":
    main()
