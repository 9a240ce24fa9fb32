"""What the network hears: the mel spectrum, and how much the harmony changes at each frame."""

import numpy as np

from chartkit.analysis.spectra import MEL_BANDS, MEL_FPS, PITCH_FPS, Floats, Spectra

CHANGE_SPANS_FRAMES = (3, 6, 12, 24, 48)  # of the pitch spectrum: an eighth note up to a bar
BASS_SEMITONES = 24
FEATURES = MEL_BANDS + 3 * len(CHANGE_SPANS_FRAMES)


def network_input(spectra: Spectra) -> Floats:
    """(frames, FEATURES), at the mel spectrum's rate."""
    change = np.repeat(harmonic_change(spectra.semitones), MEL_FPS // PITCH_FPS, axis=0)
    features = np.zeros((len(spectra.mel), FEATURES), np.float32)
    features[:, :MEL_BANDS] = spectra.mel
    features[: len(change), MEL_BANDS:] = change[: len(features)]
    return features


def harmonic_change(semitones: Floats) -> Floats:
    """The distance between the pitches before and after each frame, over several spans.

    Chords change on bar lines in any key, so the network is given the change and not the pitches.
    """
    tones = np.sqrt(semitones)
    # What stands above its neighbours is a pitch; a drum lifts them all.
    tones[:, 1:-1] -= 0.45 * (tones[:, :-2] + tones[:, 2:])
    tones[:, [0, -1]] *= 0.1
    np.maximum(tones, 0, out=tones)
    reach, frames = max(CHANGE_SPANS_FRAMES), len(tones)
    totals = np.cumsum(np.pad(tones.T, ((0, 0), (reach + 1, reach))), axis=1, dtype=np.float64)
    columns = []
    for span in CHANGE_SPANS_FRAMES:
        means = (totals[:, span:] - totals[:, :-span]).astype(np.float32) / span
        means = means[:, reach - span : reach + frames]
        octaves, bass = means.reshape(-1, 12, means.shape[1]), BASS_SEMITONES // 12
        for view in (means, octaves[:bass].sum(axis=0), octaves[bass:].sum(axis=0)):
            unit = view / np.sqrt(np.einsum("pt,pt->t", view, view) + 1e-3)
            step = unit[:, span:] - unit[:, :-span]
            columns.append(np.sqrt(np.einsum("pt,pt->t", step, step)))
    return np.stack(columns, axis=1)
