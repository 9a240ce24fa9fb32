"""The tempo map of synthetic songs, from samples through the shipped network."""

from fractions import Fraction

import numpy as np
import pytest

from chartkit.analysis.fit import fit_grid
from chartkit.analysis.network import likelihoods
from chartkit.analysis.spectra import RATE_HZ, compute_spectra
from chartkit.audio import decode
from chartkit.hints import Hints
from chartkit.timing import ZERO, Metre, Tempo, TempoMap
from tests.synth import BAND, song
from tools.sample_songs.scores import PIECES

TOLERANCE_S = 0.003


def grid_of(samples, **hints):
    spectra = compute_spectra(samples)
    return fit_grid(spectra, likelihoods(spectra), Hints(**hints))


def changing(offset_s, *changes):
    return TempoMap(offset_s, tuple(Tempo(Fraction(beat), bpm) for beat, bpm in changes))


def in_metre(bpm, offset_s, numerator, denominator):
    return TempoMap(offset_s, (Tempo(ZERO, bpm),), (Metre(ZERO, numerator, denominator),))


def assert_on_the_beat(found, truth, start_s, end_s, tolerance_s=TOLERANCE_S):
    span_s = (start_s - 0.05, end_s + 0.05)
    for lines in (TempoMap.pulses, TempoMap.bar_lines):
        found_s, true_s = (timing.seconds_of(lines(timing, *span_s)) for timing in (found, truth))
        assert found_s == pytest.approx(true_s, abs=tolerance_s)


def check(timing, duration_s=30, start_s=0, **playing):
    played = song(timing, duration_s, rests_s=[(0, start_s)], **playing)
    grid = grid_of(played.samples)
    assert_on_the_beat(
        grid.timing, timing, min(played.beats_s[played.beats_s >= start_s]), played.beats_s[-1]
    )
    return grid


@pytest.mark.parametrize("parts", [("click",), ("drums",), BAND])
@pytest.mark.parametrize("bpm", [52, 60, 72, 85, 100, 128, 150, 174])
def test_steady_song_gets_its_own_tempo_and_is_not_late(bpm, parts):
    grid = check(TempoMap.steady(bpm, 0.137), parts=parts)
    assert grid.timing.tempos == (Tempo(ZERO, bpm),)
    assert grid.swing == 0.5
    assert not grid.doubtful


@pytest.mark.parametrize("bpm", [240, 298])
def test_very_fast_song_is_read_at_its_tempo_or_offers_it(bpm):
    grid = grid_of(song(TempoMap.steady(bpm, 0.1), parts=BAND).samples)
    assert grid.timing.tempos[0].bpm == bpm or dict(grid.alternatives)["double"] == f"--bpm {bpm}"


@pytest.mark.parametrize("bpm", [93.5, 127.93, 140.06])
def test_decimal_tempo_is_not_rounded(bpm):
    (tempo,) = check(TempoMap.steady(bpm, 0.2), 60).timing.tempos
    assert tempo.bpm == pytest.approx(bpm, abs=0.01)


@pytest.mark.parametrize("bpms", [(120, 150), (140, 100), (128, 132), (100, 150), (90, 120)])
def test_two_tempos_change_on_the_right_beat(bpms):
    timing = changing(0.25, (0, bpms[0]), (48, bpms[1]))
    assert check(timing, 50, parts=BAND).timing.tempos == timing.tempos


def test_tempo_that_leaves_and_returns_in_phase():
    timing = changing(0.25, (0, 120), (40, 160), (72, 120))
    assert check(timing, 55).timing.tempos == timing.tempos


@pytest.mark.parametrize("gain_bpm", [0.05, 0.3])
def test_speeding_up(gain_bpm):
    check(changing(0.25, *((beat, 105 + gain_bpm * beat) for beat in range(120))), 45)


def test_live_band_is_followed_but_not_its_jitter():
    timing = changing(0.25, *((beat, 118 + 4 * np.sin(beat / 13)) for beat in range(130)))
    played = song(timing, 60, parts=BAND, jitter_s=0.008)
    found = grid_of(played.samples).timing
    assert_on_the_beat(found, timing, 1, played.beats_s[-2], tolerance_s=0.025)
    assert 3 <= len(found.tempos) <= len(played.beats_s) / 6


def test_loose_passage_of_a_tight_song_is_not_followed_hit_by_hit():
    timing = changing(0.25, (0, 120), *((120 + beat, 120 + 0.4 * beat) for beat in range(60)))
    tight, loose = (song(timing, 85, jitter_s=jitter_s).samples for jitter_s in (0, 0.006))
    found = grid_of(np.r_[tight[: 60 * RATE_HZ], loose[60 * RATE_HZ :]]).timing
    assert_on_the_beat(found, timing, 0.25, 84, tolerance_s=0.02)
    assert len(found.tempos) < 18


@pytest.mark.parametrize(("bpm", "metre"), [(90, (3, 4)), (150, (3, 4)), (108, (6, 8))])
def test_metre(bpm, metre):
    timing = in_metre(bpm, 0.15, *metre)
    found = check(timing, parts=BAND).timing
    assert (found.tempos, found.metres) == (timing.tempos, timing.metres)


def test_pickup_has_negative_beats():
    assert check(TempoMap.steady(120, 1.2), parts=BAND).timing.offset_s == pytest.approx(
        1.2, abs=TOLERANCE_S
    )


def test_long_silent_start():
    grid = check(TempoMap.steady(110, 21.3), 45, start_s=21, parts=BAND)
    assert grid.timing.offset_s == pytest.approx(21.3, abs=TOLERANCE_S)
    assert not grid.doubtful


def test_beat_on_the_first_sample_is_kept():
    assert grid_of(song(TempoMap.steady(120), parts=BAND).samples).timing.offset_s == 0


def test_last_beat_before_silence_is_kept():
    check(TempoMap.steady(124, 0.3), tail_s=10)


def test_one_tempo_through_a_break():
    played = song(TempoMap.steady(132, 0.3), 60, parts=BAND, rests_s=[(20, 33)])
    grid = grid_of(played.samples)
    assert_on_the_beat(grid.timing, played.timing, 0.3, played.beats_s[-1])
    assert len(grid.timing.tempos) == len(grid.timing.metres) == 1


def test_bar_lines_move_where_the_music_drops_two_beats():
    metres = (Metre(ZERO, 4, 4), Metre(Fraction(64), 2, 4), Metre(Fraction(66), 4, 4))
    truth = TempoMap(0.25, (Tempo(ZERO, 130),), metres)
    found = grid_of(song(truth, 60, parts=BAND).samples).timing
    assert [metre.numerator for metre in found.metres] == [4, 2, 4]
    # Which bar is the short one is a matter of a bar either way.
    assert_on_the_beat(found, truth, 0.25, truth.seconds(60))
    assert_on_the_beat(found, truth, truth.seconds(70), 59)


@pytest.mark.parametrize("bpm", [96, 140])
def test_loud_off_beat_chords_do_not_take_the_grid(bpm):
    check(TempoMap.steady(bpm, 0.2), parts=("drums", "bass", "skank"))


def test_swing():
    grid = check(TempoMap.steady(126, 0.2), parts=BAND, swing=2 / 3)
    assert grid.swing == pytest.approx(2 / 3)
    assert grid.timing.metres[0][1:] == (4, 4)


@pytest.mark.parametrize("piece", PIECES, ids=lambda piece: piece.title)
def test_sample_songs_match_their_scores(piece, pytestconfig):
    found = grid_of(decode(pytestconfig.rootpath / "sample_songs" / piece.file_name).samples).timing
    assert (found.tempos, found.metres) == (piece.timing.tempos, piece.timing.metres)
    # Sampled instruments take a few milliseconds to speak.
    assert found.offset_s == pytest.approx(piece.timing.offset_s, abs=0.005)


def test_quiet_copy_gets_the_same_map():
    samples = song(parts=BAND).samples
    assert grid_of(samples * np.float32(0.001)).timing == grid_of(samples).timing


@pytest.mark.parametrize("kind", ["noise", "drone", "rain"])
def test_sound_with_no_pulse_is_doubted(kind):
    rng, times_s = np.random.default_rng(1), np.arange(30 * RATE_HZ) / RATE_HZ
    drops = np.convolve(rng.random(len(times_s)) < 4 / RATE_HZ, np.exp(-np.arange(600) / 150))
    noise = rng.normal(0, 0.1, len(times_s))
    samples = {
        "noise": noise,
        "drone": 0.3 * np.sin(2 * np.pi * 220 * times_s),
        "rain": noise * drops[: len(noise)],
    }[kind]
    assert grid_of(samples.astype(np.float32)).doubtful


def test_stretch_with_no_pulse_is_named():
    samples = song(duration_s=60, parts=BAND).samples
    samples[20 * RATE_HZ : 40 * RATE_HZ] = np.random.default_rng(0).normal(0, 0.1, 20 * RATE_HZ)
    unsure_s = grid_of(samples).unsure_s
    assert all(start_s > 18 and end_s < 42 for start_s, end_s in unsure_s)
    assert sum(end_s - start_s for start_s, end_s in unsure_s) > 10


class TestHints:
    samples = song(TempoMap.steady(120, 0.25), parts=BAND).samples

    def test_bpm_leaves_the_offset_to_be_found(self):
        timing = grid_of(self.samples, bpm=240).timing
        assert timing.tempos == (Tempo(ZERO, 240),)
        assert timing.offset_s == pytest.approx(0.25, abs=TOLERANCE_S)

    @pytest.mark.parametrize("offset_s", [0.5, -7.75, 90.25])
    def test_offset_leaves_the_tempo_to_be_found(self, offset_s):
        assert grid_of(self.samples, offset_s=offset_s).timing == TempoMap.steady(120, offset_s)

    def test_metre_leaves_the_tempo_to_be_found(self):
        timing = grid_of(self.samples, metre=(3, 4)).timing
        assert (timing.tempos, timing.metres) == ((Tempo(ZERO, 120),), (Metre(ZERO, 3, 4),))

    def test_bpm_counts_quarter_notes_in_six_eight(self):
        truth = in_metre(108, 0.15, 6, 8)
        timing = grid_of(song(truth, parts=BAND).samples, bpm=108).timing
        assert_on_the_beat(timing, truth, 0.15, 19)

    def test_near_bpm_doubles_a_map_and_keeps_its_change(self):
        played = song(changing(0.25, (0, 100), (32, 110)), 40, parts=BAND)
        tempos = grid_of(played.samples, near_bpm=210).timing.tempos
        assert [tempo.bpm for tempo in tempos] == [200, 220]

    def test_alternatives_name_the_option_that_picks_each(self):
        options = dict(grid_of(self.samples).alternatives)
        assert (options["half"], options["double"]) == ("--bpm 60", "--bpm 240")
        assert float(options["off-beat"].removeprefix("--offset ")) == pytest.approx(
            0.5, abs=TOLERANCE_S
        )
