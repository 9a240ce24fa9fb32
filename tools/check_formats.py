"""Check chartkit's readers against a folder of real charts and its expected.json.

    python -m tools.check_formats FOLDER [--faults]

expected.json has, under "files", each chart's note count and first and last time in seconds as an
independent parser gave them, with no game's sync convention applied.

Those counts include notes that nobody can play on four quadrants. So in each file the notes read
and the notes reported as left out must add up to the count, and each chart must have exactly its
own count, less the unplayable notes that the entry states. Where an entry only estimates them (a
negative BPM) or does not split them by column (fakes on a Pump pad), the sum is the check.
"""

import json
from collections import Counter
from pathlib import Path

import click

from chartkit import formats
from chartkit.errors import ChartkitError

# Snapping may move a note by 1 ms, and the expected times are rounded to 0.1 ms.
TOLERANCE_S = 0.0011
UNPLAYABLE = (
    "centre note(s)",
    "fifth note(s) of chords",
    "note(s) that #FAKES leaves unjudged",
    "note(s) that a warp skips",
)


def lateness_s(path: Path, format: str, entry: dict) -> float:
    """What to add to a time in the file to get the time in the audio."""
    if format == "osu":
        return 0.020
    if format == "fnf":
        metadata = path.with_name(path.name.replace("-chart.", "-metadata."))
        offsets = json.loads(metadata.read_text("utf-8-sig")).get("offsets") or {}
        return -offsets.get("instrumental", 0) / 1000
    return entry.get("ini_delay_s") or entry.get("chart_offset_s", 0)


def differences(chart, timing, expected: dict, late_s: float) -> list[str]:
    times_s = sorted(timing.seconds_of(tone.beat for tone in chart.tones))
    found = []
    count = expected.get("corner_notes", expected["notes"]) - expected.get("in_fakes", 0)
    if "rows" in expected:
        rows = Counter(times_s)
        if len(rows) != expected["rows"]:
            found.append(f"{len(rows)} rows, not {expected['rows']}")
        is_stated = 4 not in rows.values()  # else some chords may have had a fifth fret
    else:
        is_stated = not expected.get("in_negative_bpm_skip") and not (
            "corner_notes" in expected and expected.get("in_fakes")
        )
    if is_stated and len(times_s) != count:
        found.append(f"{len(times_s)} notes, not {count}")
    if "holds" in expected and "remark" not in expected:
        holds = sum(bool(tone.hold_beats) for tone in chart.tones)
        if holds != expected["holds"]:
            found.append(f"{holds} holds, not {expected['holds']}")
    for name, time_s in (("first", times_s[0]), ("last", times_s[-1])) if times_s else ():
        inwards_s = (time_s - late_s - expected[name]) * (1 if name == "first" else -1)
        # The expected time may be that of a pump chart's centre note, which is left out.
        if inwards_s < -TOLERANCE_S or (inwards_s > TOLERANCE_S and "corner_notes" not in expected):
            found.append(f"{name} at {time_s - late_s:.4f}, not {expected[name]}")
    return found


def check(path: Path, entry: dict, show_faults: bool) -> tuple[bool, str]:
    is_chart = entry["charts"] and entry["charts"][0]["difficulty"] != "all note-ons"
    try:
        reading = formats.read(path)
    except ChartkitError as error:
        return isinstance(error, formats.NoChartFits) and not is_chart, f"refused: {error.cause}"
    chart_set = reading.chart_set
    if len(chart_set.charts) != len(entry["charts"]):
        return False, f"{len(chart_set.charts)} charts, not {len(entry['charts'])}"
    by_name = {chart.name.lower(): chart for chart in chart_set.charts}
    late_s = lateness_s(path, reading.format, entry)
    found = []
    read = sum(len(chart.tones) for chart in chart_set.charts)
    left_out = sum(phrase.counts.get(noun, 0) for phrase in reading.dropped for noun in UNPLAYABLE)
    total = sum(chart["notes"] + chart.get("in_warps", 0) for chart in entry["charts"])
    if read + left_out != total:
        found.append(f"{read} notes read and {left_out} left out, not {total} in all")
    for chart, expected in zip(chart_set.charts, entry["charts"], strict=True):
        if "index" not in expected:
            chart = by_name.get(str(expected["difficulty"]).lower(), chart)
        expected = expected | {key: entry[key] for key in ("remark",) if key in entry}
        timing = chart_set.timing_of(chart)
        found += [f"{chart.name}: {text}" for text in differences(chart, timing, expected, late_s)]
    faults = [f"\n      line {f.source.line}: {f.cause}" for f in reading.faults if show_faults]
    return not found, "; ".join(found or reading.dropped) + "".join(faults)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--faults", is_flag=True, help="Also list the faults that the readers met.")
def main(folder: Path, faults: bool) -> None:
    entries = json.loads((folder / "expected.json").read_text("utf-8"))["files"]
    passed = 0
    for name, entry in entries.items():
        agrees, remark = check(folder / name, entry, faults)
        passed += agrees
        click.echo(f"{'ok  ' if agrees else 'FAIL'} {name}  {remark}".rstrip())
    click.echo(f"{passed} of {len(entries)} files agree")
    raise SystemExit(passed != len(entries))


if __name__ == "__main__":
    main()
