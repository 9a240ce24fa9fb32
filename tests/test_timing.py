from fractions import Fraction as F
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartkit.errors import ChartkitError
from chartkit.timing import Metre, Pause, Tempo, TempoMap, Warp, clock

beats = st.integers(-16 * 12, 200 * 12).map(lambda twelfths: F(twelfths, 12))


def on_beats(make, values, min_size=0):
    found = st.dictionaries(beats, values, min_size=min_size, max_size=5)
    return found.map(lambda by_beat: tuple(make(*item) for item in sorted(by_beat.items())))


tempos = on_beats(Tempo, st.floats(30, 400), min_size=1)
pauses = on_beats(Pause, st.floats(0.01, 3))
signatures = st.tuples(st.integers(1, 12), st.sampled_from([2, 4, 8]))
metres = on_beats(lambda beat, signature: Metre(beat, *signature), signatures, min_size=1)
warps = on_beats(Warp, st.integers(1, 8).map(F))
unwarped = st.builds(TempoMap, st.floats(-5, 5), tempos, metres, pauses, pauses, st.just(()))
maps = st.builds(TempoMap, st.floats(-5, 5), tempos, metres, pauses, pauses, warps)


@given(unwarped, beats)
def test_a_beat_comes_back_from_its_time(timing, beat):
    assert timing.beat_at(timing.seconds(beat)) == pytest.approx(float(beat), abs=1e-6)


@given(maps, st.lists(beats, min_size=2))
def test_time_never_runs_backwards(timing, some):
    assert all(b >= a - 1e-9 for a, b in pairwise(timing.seconds_of(sorted(some))))


@given(st.floats(-5, 5), tempos)
def test_the_offset_is_the_time_of_beat_zero(offset_s, tempos):
    assert TempoMap(offset_s, tempos).seconds(0) == pytest.approx(offset_s, abs=1e-9)


@given(unwarped, beats)
def test_a_beat_lies_in_its_bar(timing, beat):
    bar = timing.bar_at(beat)
    assert timing.bar_start(bar) <= beat < timing.bar_start(bar + 1)
    assert timing.bar_at(0) == 1


@given(unwarped)
def test_bar_lines_open_consecutive_bars_and_are_pulses(timing):
    lines = timing.bar_lines(0, 60)
    first = timing.bar_at(lines[0])
    assert lines == [timing.bar_start(first + n) for n in range(len(lines))]
    assert set(lines) <= set(timing.pulses(0, 60))


def test_a_note_comes_before_a_stop_and_after_a_delay():
    timing = TempoMap(0, (Tempo(F(0), 60),), stops=(Pause(F(1), 2),), delays=(Pause(F(2), 3),))
    assert timing.seconds_of([0, 1, 2, 3]) == [0, 1, 7, 8]
    assert [timing.beat_at(time_s) for time_s in (2, 3.5, 5)] == [1, 1.5, 2]


def test_a_warp_takes_no_time():
    timing = TempoMap(0, (Tempo(F(0), 60),), warps=(Warp(F(2), F(4)),))
    assert timing.seconds_of([2, 4, 6, 7]) == [2, 2, 2, 3]
    assert timing.beat_at(2) == 6


def test_six_eight_has_two_pulses_in_three_beats():
    timing = TempoMap(1, (Tempo(F(0), 90),), (Metre(F(0), 6, 8),))
    assert timing.pulses(0, 3) == [F(-3, 2), 0, F(3, 2), 3]
    assert timing.bar_lines(0, 3) == [0, 3]


@pytest.mark.parametrize(
    ("timing", "place"),
    [
        (TempoMap.steady(0), ("tempos", 0)),
        (TempoMap.steady(1e308), ("tempos", 0)),
        (TempoMap.steady(120, float("nan")), ("offset_s",)),
        (TempoMap(0, ()), ("tempos",)),
        (TempoMap(0, (Tempo(F(4), 90), Tempo(F(4), 80))), ("tempos", 1)),
        (TempoMap(0, (Tempo(F(0), 90),), (Metre(F(0), 4, 3),)), ("metres", 0)),
        (TempoMap(0, (Tempo(F(0), 90),), stops=(Pause(F(1), -1),)), ("stops", 0)),
    ],
)
def test_a_faulty_map_is_held_but_not_used(timing, place):
    assert [fault.place for fault in timing.faults()] == [place]
    with pytest.raises(ChartkitError, match="bad tempo map"):
        timing.seconds(1)


def test_an_absurd_grid_is_refused():
    with pytest.raises(ChartkitError, match="1,000,000 beats"):
        TempoMap.steady(1e7).pulses(0, 3600)


def test_clock_carries_into_the_minute():
    assert [clock(59.96), clock(-1.5), clock(65.2, 0)] == ["1:00.0", "-0:01.5", "1:05"]


def test_the_main_tempo_is_the_one_that_most_of_the_audio_has():
    timing = TempoMap(0, (Tempo(F(0), 60), Tempo(F(10), 180), Tempo(F(1000), 90)))
    assert (timing.main_bpm(15), timing.main_bpm(30)) == (60, 180)
