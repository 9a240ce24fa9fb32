"""Charts for the formats' tests, and ways to compare them."""

import zipfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import strategies as st

from chartkit import exports, formats
from chartkit.chart import Chart, ChartSet, Section, Tone, X2Window
from chartkit.colour import Key
from chartkit.errors import ChartkitError
from chartkit.timing import ZERO, Metre, Pause, Tempo, TempoMap, Warp

VERSION_1 = Path(__file__).with_name("version-1.chart.json")
GAMES = ("sm", "ssc", "osu", "clonehero", "quaver", "fnf")
READ_BACK = ("chartkit", "engine", "midi", *GAMES)

CHANGING = TempoMap(
    1.237,
    (Tempo(ZERO, 133.33337), Tempo(Fraction(16), 97.0004), Tempo(Fraction(61, 2), 171.23456)),
    (Metre(ZERO, 4, 4), Metre(Fraction(16), 3, 4)),
)


def tones(count, step=Fraction(1, 3), start=Fraction(-1)):
    """Every fifth is a hold, which ends before its lane is used again."""
    return tuple(
        Tone(start + n * step, n % 4, 2 * step if n % 5 == 0 else ZERO, n % 12)
        for n in range(count)
    )


def song(count=120, timing=CHANGING, tiers=("easy", "expert"), **fields):
    x2 = (X2Window(Fraction(4), Fraction(8), 2), X2Window(Fraction(13), Fraction(19)))
    steps = (Fraction(1, 3), Fraction(1, 4))
    charts = (Chart(t, t, tones(count + n, steps[n % 2]), x2, 3 + n) for n, t in enumerate(tiers))
    defaults = {
        "title": "Tide",
        "artist": "Ann",
        "credit": "Bo",
        "key": Key(3, "minor"),
        "sections": (Section(ZERO, "Verse"), Section(Fraction(16), "Chorus")),
        "preview_s": 2.5,
    }
    return ChartSet(timing, tuple(charts), **defaults | fields)


@st.composite
def timings(draw, gimmicks=False):
    def beats(**sizes):
        return sorted(Fraction(n, 12) for n in draw(st.sets(st.integers(1, 500), **sizes)))

    bpms = st.floats(60, 240)
    tempos = [Tempo(beat, draw(bpms)) for beat in (ZERO, *beats(max_size=3))]
    shapes = st.sampled_from([(4, 4), (3, 4), (6, 8), (7, 8)])
    metres = [Metre(beat, *draw(shapes)) for beat in (ZERO, *beats(max_size=1))]
    size = 2 if gimmicks else 0
    stops, delays = (
        [Pause(beat, draw(st.floats(0.01, 2))) for beat in beats(max_size=size)] for _ in "sd"
    )
    warps = [Warp(beat, Fraction(draw(st.integers(1, 12)), 4)) for beat in beats(max_size=size)]
    return TempoMap(draw(st.floats(1.1, 3)), *map(tuple, (tempos, metres, stops, delays, warps)))


@st.composite
def songs(draw, gimmicks=False):
    """Notes on sixteenths and triplets, from a pickup on. None lies in a warp."""
    timing = draw(timings(gimmicks))
    step = st.sampled_from([Fraction(1, 4), Fraction(1, 3), Fraction(1, 2), Fraction(7, 3)])
    lengths = st.sampled_from([ZERO, ZERO, Fraction(1, 3), Fraction(3, 2)])

    def is_warped(beat):
        return any(0 <= beat - warp.beat <= warp.length_beats for warp in timing.warps)

    charts = []
    for tier in ("easy", "hard"):
        beat, free, drawn = Fraction(-1), [-2] * 4, [Tone(Fraction(60), 0)]
        for gap, lane, hold in draw(
            st.lists(st.tuples(step, st.integers(0, 3), lengths), max_size=24)
        ):
            if beat > free[lane] and not is_warped(beat) and not is_warped(beat + hold):
                drawn.insert(-1, Tone(beat, lane, hold))
                free[lane] = beat + hold
            beat += gap
        charts.append(Chart(tier, tier, tuple(drawn), level=1))
    return ChartSet(timing, tuple(charts), "Tide")


def timed(chart_set, index=0):
    """A chart's notes as (quadrant, start, end) in seconds, by quadrant."""
    chart = chart_set.charts[index]
    seconds = chart_set.timing_of(chart).seconds
    return sorted(
        (t.quadrant, seconds(t.beat), seconds(t.beat + t.hold_beats)) for t in chart.tones
    )


def assert_same_notes(found, expected, within_s=0.001):
    assert len(found) == len(expected)
    for note, wanted in zip(sorted(found), expected, strict=True):
        assert note == pytest.approx(wanted, abs=within_s)


def export(chart_set, format, folder, **options):
    return exports.export(chart_set, format, folder, name="tide", force=True, **options)


def read_back(exported):
    is_mod = exported.path.name == "_polymod_meta.json"
    return formats.read(exported.path.parent if is_mod else exported.path)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def written(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def refusal(path):
    with pytest.raises(ChartkitError) as caught:
        formats.load(path)
    return caught.value


def rows(chart):
    return [(float(tone.beat), tone.quadrant, float(tone.hold_beats)) for tone in chart.tones]


def faults(reading):
    return [(fault.kind, fault.source.line) for fault in reading.faults]
