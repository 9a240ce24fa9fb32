from random import Random

import numpy as np
import pytest

from tools.render.band import band_score, swung
from tools.render.fluid import SOUNDFONTS, Synth
from tools.render.perform import perform
from tools.render.score import DRUMS, Note, steady_score


@pytest.mark.parametrize("seed", range(20))
def test_the_truth_follows_the_notes_through_tempo_changes(seed):
    clicks = [Note(beat, 0.1, DRUMS, 37, 100) for beat in range(84)]
    played = perform(Random(seed), steady_score("clicks", clicks, 120, 28, (3, 4)))
    gaps_s = [np.abs(played.beats_s - note.start).min() for note in played.notes]
    assert np.median(gaps_s) < 0.012
    assert played.bars_s.tolist() == played.beats_s[::3].tolist()
    assert (played.bpm is None) == (np.ptp(np.diff(played.beats_s)) > 1e-6)


def test_a_score_depends_on_its_seed_alone():
    assert band_score(Random(1)) == band_score(Random(1)) != band_score(Random(2))


def test_swing_moves_only_the_off_beats():
    notes = swung([Note(beat, 0.5, 0, 60, 90) for beat in (1, 1.5)], 1, 0.7)
    assert [note[:2] for note in notes] == [pytest.approx((1, 0.7)), pytest.approx((1.7, 0.3))]


@pytest.mark.skipif(not SOUNDFONTS["tim"].exists(), reason="needs fluidsynth and TimGM6mb")
def test_a_drum_sounds_at_its_time():
    samples = Synth(SOUNDFONTS["tim"], 24_000).play([Note(0.5, 0.1, DRUMS, 38, 110)], 1.0)[0]
    start_s = np.argmax(np.abs(samples) > 0.2 * np.abs(samples).max()) / 24_000
    assert start_s == pytest.approx(0.5, abs=0.003)
