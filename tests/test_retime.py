from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit import retime
from chartkit.chart import Chart, ChartSet, Section, Tone, X2Window
from chartkit.errors import ChartkitError
from chartkit.timing import ZERO, Metre, Pause, Tempo, TempoMap, Warp

beats = st.integers(-16, 160).map(lambda n: Fraction(n, 4))


def items(kind, values, min_size=0):
    return st.dictionaries(beats, values, min_size=min_size, max_size=3).map(
        lambda found: tuple(kind(*item) for item in sorted(found.items()))
    )


maps = st.builds(
    TempoMap,
    st.floats(-2, 2),
    items(Tempo, st.floats(40, 300), 1),
    stops=items(Pause, st.floats(0, 1)),
    delays=items(Pause, st.floats(0, 1)),
    warps=items(Warp, beats.map(abs)),
)
charts = st.builds(
    Chart,
    st.just("hard"),
    st.just("hard"),
    st.lists(st.builds(Tone, beats, st.just(0), beats.map(abs)), max_size=5).map(tuple),
    st.tuples(st.builds(X2Window, beats, beats)),
    timing=st.none() | maps,
)
songs = st.builds(
    ChartSet, maps, st.tuples(charts), sections=st.tuples(st.builds(Section, beats, st.just("A")))
)


def all_times_s(song):
    (chart,) = song.charts
    ends = [beat for tone in chart.tones for beat in (tone.beat, tone.beat + tone.hold_beats)]
    ends += [chart.x2[0].start_beat, chart.x2[0].end_beat]
    return [song.timing.seconds(song.sections[0].beat), *song.timing_of(chart).seconds_of(ends)]


def bars_s(song, end_s):
    return song.timing.seconds_of(song.timing.bar_lines(0, end_s))


STEADY = ChartSet(TempoMap.steady(120, 0.5), (Chart("hard", "hard", (Tone(Fraction(8), 0),)),))


@given(songs, st.floats(-1, 1))
def test_a_shift_moves_everything_alike(song, shift_s):
    expected = [time_s + shift_s for time_s in all_times_s(song)]
    assert all_times_s(retime.shifted(song, shift_s)) == pytest.approx(expected, abs=1e-6)


@given(songs, st.sampled_from([Fraction(1, 2), Fraction(2), Fraction(2, 3)]))
def test_scaling_keeps_every_time(song, factor):
    scaled = retime.scaled(song, factor)
    assert all_times_s(scaled) == pytest.approx(all_times_s(song), abs=1e-6)
    assert scaled.timing.tempos[0].bpm == pytest.approx(song.timing.tempos[0].bpm * factor)


@given(songs, beats)
def test_moving_the_bar_lines_keeps_every_time(song, by_beats):
    moved = retime.with_bar_lines_moved(song, by_beats)
    assert all_times_s(moved) == pytest.approx(all_times_s(song), abs=1e-6)
    assert moved.timing.seconds(4) == pytest.approx(song.timing.seconds(4 + by_beats), abs=1e-6)


def test_opposite_changes_undo_each_other():
    assert retime.scaled(retime.scaled(STEADY, Fraction(2)), Fraction(1, 2)) == STEADY
    later = retime.with_bar_lines_moved(STEADY, Fraction(1))
    assert later.timing == TempoMap.steady(120, 1.0)
    assert retime.with_bar_lines_moved(later, Fraction(-1)) == STEADY


@pytest.mark.parametrize(
    ("by_beats", "expected_s"), [(1, [0.5, 2.5, 4.5, 5, 7]), (-1, [0.5, 2.5, 4, 6])]
)
def test_bar_lines_moved_from_a_bar_leave_one_short_bar(by_beats, expected_s):
    moved = retime.with_bar_lines_moved(STEADY, Fraction(by_beats), from_bar=3)
    assert bars_s(moved, 7.5) == expected_s
    assert moved.charts == STEADY.charts


def test_a_bar_cannot_be_moved_before_the_first():
    with pytest.raises(ChartkitError, match="bar 2 cannot start"):
        retime.with_bar_lines_moved(STEADY, Fraction(-4), from_bar=2)


def test_a_bpm_keeps_the_beats_and_never_flattens_a_map():
    assert retime.note_moves_s(STEADY, retime.with_bpm(STEADY, 60)) == [4.0]
    changing = retime.with_bpm(STEADY, 60, from_bar=2)
    assert changing.timing.tempos == (Tempo(ZERO, 120), Tempo(Fraction(4), 60))
    assert retime.with_bpm(changing, 120, from_bar=2) == STEADY
    with pytest.raises(ChartkitError, match="has 2 tempos"):
        retime.with_bpm(changing, 100)


def test_one_bpm_is_refused_for_charts_at_different_rates():
    faster = Chart("x1.2", "hard", timing=TempoMap.steady(144))
    with pytest.raises(ChartkitError, match="different tempos"):
        retime.with_bpm(ChartSet(STEADY.timing, (*STEADY.charts, faster)), 121)


def test_a_metre_for_the_song_or_from_a_bar():
    assert bars_s(retime.with_metre(STEADY, (3, 4)), 4) == [0.5, 2, 3.5]
    changing = retime.with_metre(STEADY, (6, 8), from_bar=2)
    assert changing.timing.metres == (Metre(ZERO, 4, 4), Metre(Fraction(4), 6, 8))
    with pytest.raises(ChartkitError, match="has 2 metres"):
        retime.with_metre(changing, (3, 4))
