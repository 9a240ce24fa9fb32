"""How well a beat at a given time would fit the sound."""

from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles, attack_at, attack_strength, moving_mean
from chartkit.analysis.grid import Likelihoods
from chartkit.analysis.spectra import MEL_FPS, Floats, Spectra

SOUND_DB = -50.0
FLOOR = 0.02  # the network is never as sure of "no beat" as it says
ATTACK_WEIGHT = 0.2


class Evidence(NamedTuple):
    beat: Floats  # the network's beat likelihood, 0 in silence
    log_odds: Floats  # for a beat on a mel frame, against one anywhere near; 0 in a break
    attacks: Floats
    start_s: float  # of the sound
    end_s: float
    duration_s: float

    def odds_at(self, times_s: Doubles) -> Doubles:
        return at_times(self.log_odds, times_s)

    def fit_at(self, times_s: Doubles) -> Doubles:
        """The network's odds, sharpened by the fine envelope."""
        attack = np.minimum(attack_at(self.attacks, times_s), 4)
        return self.odds_at(times_s) + ATTACK_WEIGHT * attack


def evidence_of(spectra: Spectra, likelihoods: Likelihoods) -> Evidence:
    sounding = spectra.level_db > SOUND_DB
    beat = likelihoods.beat * (moving_mean(sounding.astype(np.float32), 5) > 0.01)
    log_odds = np.log((beat + FLOOR) / (moving_mean(beat, 2 * MEL_FPS) + FLOOR))
    start, end = np.argmax(sounding), len(sounding) - np.argmax(sounding[::-1])
    return Evidence(
        beat,
        log_odds,
        attack_strength(spectra),
        float(start / MEL_FPS),
        float(end / MEL_FPS),
        spectra.duration_s,
    )


def at_times(frames: Floats, times_s: Doubles) -> Doubles:
    """Values for mel frames, read between them; 0 from a frame beyond either end."""
    position = times_s * MEL_FPS
    whole = np.floor(position).astype(np.intp)
    below, above = frames.take(whole, mode="clip"), frames.take(whole + 1, mode="clip")
    inside = (whole >= -1) & (whole < len(frames))
    return np.where(inside, below + (above - below) * (position - whole), 0.0)
