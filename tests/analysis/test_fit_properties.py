"""The fitter alone, on made-up likelihoods."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chartkit.analysis.attacks import ATTACK_LAG_S
from chartkit.analysis.fit import fit_grid
from chartkit.analysis.grid import TEMPO_CLASSES_BPM, Likelihoods
from chartkit.analysis.spectra import FLUX_FPS, MEL_BANDS, MEL_FPS, Spectra
from chartkit.hints import Hints
from chartkit.timing import ZERO, Metre, Tempo, TempoMap


def peaks(times_s, duration_s, fps, sigma_s):
    frames_s = np.arange(int(duration_s * fps) + 1) / fps
    away_s = abs(frames_s[:, None] - np.asarray(times_s)).min(axis=1)
    return (0.9 * np.exp(-0.5 * (away_s / sigma_s) ** 2)).astype(np.float32)


def fit(beat, bar, flux, **hints):
    frames = len(beat)
    mel, level_db = np.ones((frames, MEL_BANDS), np.float32), np.zeros(frames, np.float32)
    tempo = np.full((len(TEMPO_CLASSES_BPM), 4), 1 / len(TEMPO_CLASSES_BPM), np.float32)
    spectra = Spectra(mel, level_db, flux, None, (frames - 1) / MEL_FPS)
    return fit_grid(spectra, Likelihoods(beat, bar, None, tempo), Hints(**hints))


def heard(timing, duration_s, off_beat_s=(0, 0)):
    """What a perfect network would give, except that in `off_beat_s` it hears the off-beat."""
    beats = timing.pulses(0, duration_s)
    fooled = [
        beat + 0.5 * (off_beat_s[0] <= timing.seconds(beat) < off_beat_s[1]) for beat in beats
    ]
    return fit(
        peaks(timing.seconds_of(fooled), duration_s, MEL_FPS, 0.02),
        peaks(timing.seconds_of(timing.bar_lines(0, duration_s)), duration_s, MEL_FPS, 0.02),
        peaks(np.add(timing.seconds_of(fooled), ATTACK_LAG_S), duration_s, FLUX_FPS, 0.004),
    ).timing


def assert_same_beats(found, truth, duration_s):
    true_s = np.array(truth.seconds_of(truth.pulses(0.5, duration_s - 0.5)))
    found_s = found.seconds_of(found.pulses(true_s[0] - 0.05, true_s[-1] + 0.05))
    assert found_s == pytest.approx(true_s, abs=0.003)


@settings(max_examples=25)
@given(st.floats(50, 300), st.floats(0.01, 0.19), st.sampled_from([3, 4, 5, 7]))
def test_any_steady_tempo_and_metre_is_one_segment(bpm, offset_s, numerator):
    truth = TempoMap(offset_s, (Tempo(ZERO, bpm),), (Metre(ZERO, numerator, 4),))
    found = heard(truth, 40)
    assert (len(found.tempos), found.metres) == (1, truth.metres)
    assert found.offset_s == pytest.approx(offset_s, abs=0.003)
    assert_same_beats(found, truth, 40)


@settings(max_examples=25)
@given(
    st.integers(90, 170),
    st.integers(-25, 40).filter(lambda step: abs(step) > 2),
    st.integers(32, 64),
)
def test_one_change_is_found_on_its_beat(bpm, step_bpm, beat):
    truth = TempoMap(0.1, (Tempo(ZERO, bpm), Tempo(Fraction(beat), bpm + step_bpm)))
    assert heard(truth, 70).tempos == truth.tempos


@pytest.mark.parametrize("later_bpm", [130, 145])
def test_a_passage_heard_on_the_off_beat_does_not_move_the_grid(later_bpm):
    truth = TempoMap(0.1, (Tempo(ZERO, 130), Tempo(Fraction(160), later_bpm)))
    assert_same_beats(heard(truth, 120, off_beat_s=(25, 45)), truth, 120)


def test_a_passage_of_dotted_notes_is_no_new_tempo():
    dotted = (Tempo(ZERO, 142), Tempo(Fraction(96), 106.5), Tempo(Fraction(132), 142))
    assert heard(TempoMap(0.1, dotted), 110).tempos == dotted[:1]


hints = st.fixed_dictionaries(
    {},
    optional={
        "offset_s": st.floats(-100, 100),
        "metre": st.tuples(st.integers(1, 24), st.sampled_from([2, 4, 8])),
    },
)
tempo_hints = st.dictionaries(st.sampled_from(["bpm", "near_bpm"]), st.floats(20, 600), max_size=1)


@given(st.integers(0, 99), st.integers(250, 1500), st.sampled_from([1, 8, 200]), hints, tempo_hints)
def test_any_likelihoods_and_hints_give_a_usable_map(seed, frames, sparseness, hints, tempo):
    rng = np.random.default_rng(seed)
    beat, bar, flux = (rng.random(n * frames, np.float32) ** sparseness for n in (1, 1, 5))
    grid = fit(beat, bar * beat, flux, **hints, **tempo)
    assert list(grid.timing.faults()) == []
    assert 0 <= grid.confidence <= 1
    assert grid.timing.offset_s == hints.get("offset_s", grid.timing.offset_s)
