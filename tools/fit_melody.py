"""Fit the weights that pick the melody's note out of the semitone spectrum, by softmax regression.

Run: python -m tools.fit_melody

Prints the tables to put in `chartkit.analysis.pitch`. It renders seed 0 of `tools.measure_pitch`.
"""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from chartkit.analysis import pitch
from chartkit.analysis.spectra import LOWEST_MIDI, SEMITONES, compute_spectra
from tools.measure_pitch import pieces

PIECES = 135
DECAY = 3e-4


def tables(values: np.ndarray) -> tuple[dict[int, tuple[float, ...]], dict[int, float]]:
    intervals, register = np.split(values, [3 * len(pitch.INTERVAL_WEIGHTS)])
    return (
        dict(
            zip(pitch.INTERVAL_WEIGHTS, map(tuple, intervals.reshape(-1, 3).tolist()), strict=True)
        ),
        dict(zip(pitch.REGISTER_WEIGHTS, register.tolist(), strict=True)),
    )


def fit(songs: Iterable[tuple[np.ndarray, dict[float, int]]]) -> np.ndarray:
    """Each song is its semitone spectrum, and the melody's MIDI note at each of its onsets."""
    heard, played = [], []
    for semitones, melody in songs:
        around = pitch.peaks_around(pitch.Partials.of(semitones), np.array(list(melody)))
        heard.append(pitch.melody_evidence(*around))
        played += melody.values()
    truth = np.array(played)[:, None] == LOWEST_MIDI + np.arange(SEMITONES)
    in_range = truth.any(axis=1)
    evidence, truth = np.vstack(heard)[in_range], truth[in_range]
    # The model is linear in its values, so each has a matrix and a bias of its own.
    count = 3 * len(pitch.INTERVAL_WEIGHTS) + len(pitch.REGISTER_WEIGHTS)
    models = [pitch.salience_model(*tables(unit)) for unit in np.eye(count)]
    matrices, biases = map(np.array, zip(*models, strict=True))

    def surprise(values: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(evidence @ np.tensordot(values, matrices, 1) + values @ biases, axis=1)
        miss = (chances - truth) / len(truth)
        slope = np.tensordot(matrices, evidence.T @ miss) + biases @ miss.sum(axis=0)
        return DECAY * values @ values - np.log(chances[truth]).mean(), slope + 2 * DECAY * values

    return minimize(surprise, np.zeros(count), jac=True, method="L-BFGS-B").x


def main() -> None:
    songs = ((compute_spectra(p.samples).semitones, p.melody) for p in pieces(PIECES, 0))
    print(*tables(fit(songs).round(1)), sep="\n")


if __name__ == "__main__":
    main()
