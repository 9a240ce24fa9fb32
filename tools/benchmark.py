"""Times each command beside its baseline, and prints a Markdown table. Linux and macOS.

python -m tools.benchmark SONG [--rows generate batch ...]
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

CHARTKIT = Path(sys.executable).with_name("chartkit")
PACKAGE = Path(find_spec("chartkit").origin).parent
BATCH_SONGS = 40
LINTED_CHARTS = 1000
MIX_S = 30 * 60

# These run in processes of their own: a child's peak memory starts from its parent's.
LIBROSA = """
import sys, librosa
samples, rate = librosa.load(sys.argv[1])
librosa.beat.beat_track(y=samples, sr=rate)
"""
DECODE = """
import statistics, sys, time, av
keeping = sys.argv[2] == "samples"
def once():
    started = time.process_time()
    with av.open(sys.argv[1]) as container:
        queue, resampler = av.AudioFifo(), av.AudioResampler("flt", "mono", 24000)
        for frame in container.decode(audio=0):
            if keeping:
                frame.pts = None
                queue.write(frame)
                if queue.samples > 32768:
                    [block.to_ndarray() for block in resampler.resample(queue.read())]
    return time.process_time() - started
print(statistics.median(once() for _ in range(7)))
"""
MAKE_MIX = """
import sys, pathlib, numpy
from chartkit.audio import decode_stereo, encode
samples, rate = decode_stereo(pathlib.Path(sys.argv[1]))
mix = numpy.resize(samples, (int(sys.argv[3]) * rate, 2))
pathlib.Path(sys.argv[2]).write_bytes(encode(mix, rate, ".ogg"))
print(len(samples) / rate)
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str
    ratio: str
    target: str


def measure(*command: object, environment: dict[str, str] | None = None) -> Cost:
    """One whole process, with the children that it waited for."""
    line = list(map(str, command))
    with tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(line, stdout=messages, stderr=messages, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{' '.join(line)} failed:\n{messages.read().decode(errors='replace')}")
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, peak_mb)


def in_turns(*commands: list[object], runs: int) -> list[Cost]:
    """Each command's median cost. They take turns, after a run each that fills the caches."""
    turns = [[measure(*command) for command in commands] for _ in range(runs + 1)][1:]
    return [middle(costs) for costs in zip(*turns, strict=True)]


def middle(costs: tuple[Cost, ...] | list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def figure_from(script: str, *arguments: object) -> float:
    return float(subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)]))


def generating(source: Path, out: Path, *options: object) -> list[object]:
    return [CHARTKIT, "generate", source, "--out", out, "--force", *options]


def copies(file: Path, folder: Path, count: int, suffix: str) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}{suffix}").symlink_to(file)
    return folder


def generate_rows(song: Path, scratch: Path) -> Iterator[Row]:
    ours, theirs = in_turns(
        generating(song, scratch), [sys.executable, "-c", LIBROSA, song], runs=5
    )
    yield Row(
        "`generate`, five difficulties",
        f"{ours.wall_s:.2f} s ({ours.cpu_s:.2f} s of CPU)",
        f"librosa's `load` and `beat_track`: {theirs.wall_s:.2f} s ({theirs.cpu_s:.2f} s of CPU)",
        f"{theirs.wall_s / ours.wall_s:.1f} times faster",
        "5 or more",
    )
    yield Row(
        "Its peak memory",
        f"{ours.peak_mb:.0f} MB",
        f"librosa: {theirs.peak_mb:.0f} MB",
        f"{theirs.peak_mb / ours.peak_mb:.1f} times less",
        "250 MB or less",
    )


def first_run_rows(song: Path, scratch: Path) -> Iterator[Row]:
    firsts, laters = [], []
    for number in range(3):
        home = scratch / str(number)
        shutil.copytree(PACKAGE, home / "chartkit", ignore=shutil.ignore_patterns("__pycache__"))
        compileall.compile_dir(home, quiet=1)  # as pip does
        fresh = os.environ | dict.fromkeys(("PYTHONPATH", "HOME", "XDG_CACHE_HOME"), str(home))
        firsts.append(measure(*generating(song, scratch), environment=fresh))
        laters.append(measure(*generating(song, scratch), environment=fresh))
    first_s, later_s = middle(firsts).wall_s, middle(laters).wall_s
    yield Row(
        "The first run of a fresh copy",
        f"{first_s:.2f} s",
        f"the second: {later_s:.2f} s",
        f"{first_s / later_s:.2f} times",
        "1.5 or less",
    )


def batch_rows(song: Path, scratch: Path) -> Iterator[Row]:
    songs = copies(song, scratch / "songs", BATCH_SONGS, song.suffix)
    one, two = (measure(*generating(songs, scratch / str(n), "--jobs", n)) for n in (1, 2))
    each_s = one.cpu_s / BATCH_SONGS
    for kind, baseline, target in (
        ("frames", "PyAV decoding it and keeping nothing", "3 or less"),
        ("samples", "PyAV decoding it to mono samples", ""),
    ):
        decode_s = figure_from(DECODE, song, kind)
        yield Row(
            "CPU for each song of a batch",
            f"{each_s:.2f} s",
            f"{baseline}: {decode_s:.2f} s",
            f"{each_s / decode_s:.1f} times",
            target,
        )
    yield Row(
        f"{BATCH_SONGS} songs, two jobs",
        f"{two.wall_s:.1f} s",
        f"one job: {one.wall_s:.1f} s",
        f"{one.wall_s / two.wall_s:.2f} times faster",
        "1.8 or more",
    )


def mix_rows(song: Path, scratch: Path) -> Iterator[Row]:
    mix = scratch / "mix.ogg"
    song_s = figure_from(MAKE_MIX, song, mix, MIX_S)
    (short,) = in_turns(generating(song, scratch), runs=3)
    long = measure(*generating(mix, scratch))
    yield Row(
        "A 30-minute mix of the song",
        f"{long.wall_s:.1f} s, {long.peak_mb:.0f} MB",
        f"the song: {short.wall_s:.2f} s",
        f"{long.wall_s / short.wall_s:.1f} times, for {MIX_S / song_s:.1f} times the length",
        "linear; 600 MB or less",
    )


def chart_rows(song: Path, scratch: Path) -> Iterator[Row]:
    measure(*generating(song, scratch))
    chart = scratch / f"{song.stem}.chart.json"
    commands = {
        "`--help`": (["--help"], "0.15 s"),
        "`preview`": (["preview", chart], "0.15 s"),
        "`stats`": (["stats", chart], "0.15 s"),
        "`validate --no-audio`": (["validate", chart, "--no-audio"], "0.2 s"),
        "`export --format engine`": (["export", chart, "--force"], ""),
    }
    lines = [[CHARTKIT, *arguments] for arguments, _ in commands.values()]
    bare, *costs = in_turns([sys.executable, "-c", "import click"], *lines, runs=9)
    for (name, (_, target)), cost in zip(commands.items(), costs, strict=True):
        baseline = f"Python importing click: {bare.wall_s:.3f} s"
        ratio = f"{cost.wall_s / bare.wall_s:.1f} times"
        yield Row(name, f"{cost.wall_s:.3f} s", baseline, ratio, target and f"{target} or less")

    charts = copies(chart, scratch / "charts", LINTED_CHARTS, ".chart.json")
    many, alone_s = measure(CHARTKIT, "validate", charts, "--no-audio"), costs[3].wall_s
    yield Row(
        f"`validate --no-audio`, {LINTED_CHARTS:,} charts",
        f"{many.wall_s:.1f} s",
        f"a process for each: {alone_s * LINTED_CHARTS:.0f} s",
        f"{alone_s * LINTED_CHARTS / many.wall_s:.0f} times faster",
        "15 s or less",
    )


ROWS = {
    "generate": generate_rows,
    "first-run": first_run_rows,
    "batch": batch_rows,
    "mix": mix_rows,
    "chart": chart_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("song", type=Path, help="a full-quality song of about three minutes")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    arguments = parser.parse_args()
    compileall.compile_dir(PACKAGE, quiet=1)  # as pip does, except in an editable install
    print("| Work | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    for name in arguments.rows:
        with tempfile.TemporaryDirectory() as scratch:
            for row in ROWS[name](arguments.song.absolute(), Path(scratch)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
