"""Small charts to look at."""

from fractions import Fraction

from chartkit.chart import Chart, ChartSet, Tone
from chartkit.timing import TempoMap


def tone(beat, quadrant=0, hold=0, pitch=None):
    return Tone(Fraction(beat), quadrant, Fraction(hold), pitch)


def song_of(*tones, x2=(), timing=None, **fields):
    chart = Chart("medium", "medium", tones, tuple(x2), level=3)
    return ChartSet(timing or TempoMap.steady(120, 1.0), (chart,), **{"title": "Tide"} | fields)
