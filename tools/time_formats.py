"""CPU time to write and read one chart in each format: python -m tools.time_formats"""

import random
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from tempfile import TemporaryDirectory

from chartkit import exports, formats
from chartkit.chart import Chart, ChartSet, Tone, X2Window
from chartkit.formats.chartfile.values import beat_of
from chartkit.formats.draft import fraction
from chartkit.timing import ZERO, Tempo, TempoMap

SIZES = (5_000, 50_000)
REPEATS = 3


def chart_set_of(notes: int, seed: int) -> ChartSet:
    """Single notes on sixteenths and triplets, a tenth of them holds; a new tempo each 64 beats."""
    rng, beat, tones = random.Random(seed), ZERO, []
    for _ in range(notes):
        step = rng.choice((Fraction(1, 4), Fraction(1, 3)))
        hold_beats = Fraction(1, 6) if rng.random() < 0.1 else ZERO
        tones.append(Tone(beat, rng.randrange(4), hold_beats, rng.randrange(12)))
        beat += step
    marks = [Fraction(at) for at in range(0, int(beat), 64)]
    timing = TempoMap(1.234, tuple(Tempo(at, rng.uniform(120, 180)) for at in marks))
    x2 = tuple(X2Window(at, at + 16) for at in marks)
    return ChartSet(timing, (Chart("hard", "hard", tuple(tones), x2, level=9),), "Timed")


def timed_ms(work: Callable[[], object]) -> float:
    # The readers keep the beats that they have met, which a first read would not have.
    for cached in (fraction, beat_of):
        cached.cache_clear()
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started)


def main() -> None:
    chart_sets = [chart_set_of(notes, seed=1) for notes in SIZES]
    print(f"{'ms':10}", *(f"{f'{verb} {n:,}':>13}" for n in SIZES for verb in ("write", "read")))
    for format in (name for name in exports.NAMES if name != "html"):
        times_ms = []
        for chart_set in chart_sets:
            with TemporaryDirectory() as folder:
                write = partial(exports.export, chart_set, format, folder, force=True)
                path = write().path
                load = partial(formats.load, path.parent if format == "fnf" else path)
                times_ms += [min(timed_ms(work) for _ in range(REPEATS)) for work in (write, load)]
        print(f"{format:10}", *(f"{time_ms:13.0f}" for time_ms in times_ms))


if __name__ == "__main__":
    main()
