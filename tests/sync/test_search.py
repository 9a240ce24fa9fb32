"""Known faults, put into a chart of a synthetic song whose every sound has a known time."""

from functools import cache

import numpy as np
import pytest

from chartkit.analysis.spectra import MEL_FPS, compute_spectra
from chartkit.sync import Sound, Sync, measure
from chartkit.timing import Pause, TempoMap
from tests import synth

BPM, OFFSET_S, BEATS = 137.0, 1.213, np.arange(80)


@cache
def sound(*parts, bpm=BPM):
    song = synth.song(TempoMap.steady(bpm, OFFSET_S), 40.0, parts=parts)
    return Sound.of(compute_spectra(song.samples))


def measured(late_ms=0.0, *, bpm=BPM, beats=BEATS, heard=None):
    timing = TempoMap.steady(bpm, OFFSET_S + late_ms / 1000)
    return measure([timing.seconds_of(beats)], timing, heard or sound("drums", "bass"))


@pytest.mark.parametrize("late_ms", [-100, -37.5, -9, 0, 3, 61, 100])
@pytest.mark.parametrize("beats", [BEATS, np.arange(0, 80, 0.5), BEATS[::4]], ids=len)
def test_a_shift_is_recovered(late_ms, beats):
    sync = measured(late_ms, beats=beats)
    assert sync.late_ms == pytest.approx(late_ms, abs=2)
    assert abs(sync.drift_ms) <= 4
    assert sync.confident


@pytest.mark.parametrize("late_ms", [0, 60, -200, 219, 240])
def test_loud_off_beats_never_win_with_confidence(late_ms):
    sync = measured(late_ms, beats=np.arange(0, 80, 0.5), heard=sound("drums", "bass", "skank"))
    assert not sync.confident or sync.late_ms == pytest.approx(late_ms, abs=3)


@pytest.mark.parametrize("bpm", [136.8, 137.3, 138.5])
def test_a_wrong_tempo_is_a_drift_and_the_right_one_is_named(bpm):
    sync = measured(bpm=bpm)
    assert sync.drift_ms == pytest.approx(BEATS[-1] * 60_000 * (1 / bpm - 1 / BPM), abs=6)
    assert sync.bpm == pytest.approx(BPM, abs=0.03)


@pytest.mark.parametrize("late_ms", [0, 200])
def test_a_beat_heard_on_the_off_beat_is_not_trusted(late_ms):
    heard = sound("drums", "bass")
    misheard = heard._replace(beat=np.roll(heard.beat, round(30 / BPM * MEL_FPS)))
    sync = measured(late_ms, heard=misheard)
    assert not sync.confident
    assert late_ms or sync.late_ms == pytest.approx(0, abs=2)


def test_a_jump_near_the_end_is_a_drift_that_no_tempo_fits():
    timing = TempoMap.steady(BPM, OFFSET_S)
    stopped = TempoMap(OFFSET_S, timing.tempos, delays=(Pause(56, 0.1),))
    sync = measure([stopped.seconds_of(BEATS)], stopped, sound("drums", "bass"))
    assert sync.drift_ms == pytest.approx(100, abs=15)
    assert sync.bpm is None


def test_another_songs_audio_gives_no_confidence():
    sync = measured(heard=sound("drums", "bass", bpm=117.0))
    assert (sync.confident, sync.fits_nowhere) == (False, True)


def test_an_absurd_tempo_measures_nothing():
    assert measured(bpm=1e6, beats=BEATS * 7000) == Sync(0.0, 0.0, 0.0)


@pytest.mark.parametrize("beats", [[], [4, 5, 6], BEATS + 1000])
def test_too_few_notes_in_the_song_measure_nothing(beats):
    assert measured(beats=beats) == Sync(0.0, 0.0, 0.0)


def test_a_small_lateness_is_not_trusted_where_attacks_are_soft():
    sharp = sound("drums", "bass")
    soft = sharp._replace(attacks=sharp.attacks / 10)
    assert not measured(15, heard=soft).confident
    assert measured(60, heard=soft).confident
