"""Design the filterbanks with librosa and store them, so that `generate` need not import it.

Run: python -m tools.filterbanks
"""

import librosa
import numpy as np

from chartkit.analysis import spectra


def design() -> dict[str, np.ndarray]:
    """Each bank is (FFT bins, bands)."""
    rate = spectra.RATE_HZ
    mel = librosa.filters.mel(
        sr=rate, n_fft=spectra.MEL_FFT, n_mels=spectra.MEL_BANDS, fmin=20, fmax=11_000, norm=1
    )
    flux = librosa.filters.mel(
        sr=rate, n_fft=spectra.FLUX_FFT, n_mels=spectra.FLUX_BANDS, fmin=0, fmax=11_000, norm=1
    )
    bins_hz = librosa.fft_frequencies(sr=rate / spectra.PITCH_DECIMATION, n_fft=spectra.PITCH_FFT)
    centres_hz = librosa.midi_to_hz(spectra.LOWEST_MIDI + np.arange(spectra.SEMITONES))[:, None]
    # A triangle for each semitone, no narrower than a bin so that no low note falls between two.
    widths_hz = np.maximum(centres_hz * (2 ** (0.75 / 12) - 1), bins_hz[1])
    semitones = np.maximum(1 - abs(bins_hz - centres_hz) / widths_hz, 0)
    banks = {"mel": mel, "flux": flux, "semitones": semitones}
    return {name: np.ascontiguousarray(bank.T, np.float32) for name, bank in banks.items()}


if __name__ == "__main__":
    np.savez_compressed(spectra.FILTERBANKS, **design())
