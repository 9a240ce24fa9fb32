import numpy as np
import pytest

from chartkit.analysis import network, spectra
from chartkit.analysis.attacks import attack_at, attack_strength
from chartkit.analysis.spectra import RATE_HZ, compute_spectra
from tests.synth import BAND, Sound, mix, song
from tools.filterbanks import design


def test_stored_filterbanks_are_the_ones_that_librosa_designs():
    with np.load(spectra.FILTERBANKS) as stored:
        for name, bank in design().items():
            np.testing.assert_allclose(stored[name], bank, atol=1e-6)


@pytest.mark.parametrize("midi", [40, 57, 69, 90])
def test_a_tone_lands_on_its_semitone_at_its_time(midi):
    times_s = np.arange(4 * RATE_HZ) / RATE_HZ
    tone = np.sin(2 * np.pi * 440 * 2 ** ((midi - 69) / 12) * times_s) * np.exp(
        -((times_s - 2) ** 2) * 20
    )
    semitones = compute_spectra(tone.astype(np.float32)).semitones
    frame, semitone = np.unravel_index(semitones.argmax(), semitones.shape)
    assert (frame / spectra.PITCH_FPS, semitone + spectra.LOWEST_MIDI) == (2, midi)


@pytest.mark.parametrize("voice", ["kick", "snare", "click"])
def test_the_fine_envelope_peaks_where_a_sound_starts(voice):
    starts_s = 0.5 + 0.4013 * np.arange(12)
    attacks = attack_strength(
        compute_spectra(mix([Sound(t, voice, pitch=84) for t in starts_s], 6))
    )
    lags_s = np.arange(-20, 21) / 2000
    profile = attack_at(attacks, starts_s[:, None] + lags_s).sum(axis=0)
    assert lags_s[profile.argmax()] == pytest.approx(0, abs=0.002)


def test_chunks_leave_no_seams_in_the_network_output(monkeypatch):
    heard = compute_spectra(song(duration_s=45, parts=BAND).samples)
    whole = network.likelihoods(heard)
    monkeypatch.setattr(network, "CHUNK_FRAMES", 20 * network.STRIDE_FRAMES)
    for chunked, expected in zip(network.likelihoods(heard), whole, strict=True):
        np.testing.assert_allclose(chunked, expected, atol=0.15)


def test_the_model_is_under_three_megabytes():
    assert network.MODEL.stat().st_size < 3_000_000
