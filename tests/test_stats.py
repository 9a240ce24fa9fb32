from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit.chart import Chart, Tone, X2Window
from chartkit.stats import figures, level
from chartkit.timing import TempoMap

ONE_A_SECOND = TempoMap.steady(60)


def chart(*tones, x2=()):
    made = (Tone(Fraction(beat), quadrant, *map(Fraction, hold)) for beat, quadrant, *hold in tones)
    return Chart("test", "hard", tuple(made), x2)


def stream(notes):
    return chart(*((Fraction(at, 4), at % 4) for at in range(notes)))


def test_figures():
    windows = (X2Window(Fraction(0), Fraction(3), 0), X2Window(Fraction(2), Fraction(4), 1))
    found = figures(chart((0, 0), (0, 3), (1, 0, 2), (4, 1), (10, 2), x2=windows), ONE_A_SECOND)
    assert (found.notes, found.rows, found.length_s) == (5, 4, 10)
    assert (found.mean_notes_per_s, found.peak_notes_per_s) == (0.5, 0.75)
    assert (found.chord_share, found.hold_share, found.left_share) == (0.25, 0.2, 0.6)
    assert found.lane_shares == (0.4, 0.2, 0.2, 0.2)
    assert found.lane_repeat_share == pytest.approx(1 / 3)
    assert (found.x2_windows, found.x2_coverage) == (2, 0.4)


@pytest.mark.parametrize("tones", [(), ((3, 1),)])
def test_a_chart_with_next_to_nothing(tones):
    found = figures(chart(*tones), ONE_A_SECOND)
    assert (found.level, found.notes, found.x2_coverage) == (1, len(tones), 0)


def test_a_stream_rates_as_on_a_dance_machine():
    assert 12 <= level(stream(800), TempoMap.steady(130)) <= 14


@given(st.integers(40, 300), st.integers(200, 400))
def test_faster_is_harder(bpm, notes):
    assert level(stream(notes), TempoMap.steady(2 * bpm)) > level(
        stream(notes), TempoMap.steady(bpm)
    )
