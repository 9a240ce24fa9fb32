import numpy as np

from chartkit.audio import Stereo
from chartkit.preview.claps import with_claps
from chartkit.preview.view import Part

RATE_HZ = 44_100
SILENCE = Stereo(np.zeros((4 * RATE_HZ, 2), np.float32), RATE_HZ)


def starts(stereo):
    sounding = np.flatnonzero(stereo.samples[:, 0])
    return sounding[np.diff(sounding, prepend=-1000) > 100].tolist()


def test_a_clap_starts_on_the_sample_of_each_row():
    mix = with_claps(SILENCE, [2.5, 1.0, 1.0, -1.0, 3.999, 9.0])
    assert starts(mix) == [RATE_HZ, round(2.5 * RATE_HZ), round(3.999 * RATE_HZ)]
    assert mix.samples.shape == SILENCE.samples.shape


def test_a_part_starts_at_its_own_start():
    mix = with_claps(SILENCE, [1.0, 2.5], Part(2.0, 3.0))
    assert starts(mix) == [RATE_HZ // 2]
    assert len(mix.samples) == RATE_HZ


def test_a_loud_song_under_a_roll_of_claps_does_not_clip_and_a_quiet_one_is_raised():
    loud = np.random.default_rng(0).choice(np.float32([-1, 1]), (RATE_HZ, 2))
    mix = with_claps(Stereo(loud, RATE_HZ), np.arange(0, 0.5, 0.002)).samples
    assert 0.8 < np.abs(mix).max() < 1
    quiet = with_claps(Stereo(loud / 100, RATE_HZ), []).samples
    np.testing.assert_allclose(quiet[-100:], mix[-100:], rtol=1e-5)
