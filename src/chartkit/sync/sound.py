"""What is kept of a song to hold charts against."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chartkit.analysis.attacks import attack_strength, moving_mean
from chartkit.analysis.network import likelihoods
from chartkit.analysis.spectra import MEL_FPS, Floats, Spectra, compute_spectra
from chartkit.audio import decode
from chartkit.difficulty import LOUD_DB, SILENCE_DB

_LOUD_WINDOW_S = 0.6


class Sound(NamedTuple):
    attacks: Floats  # at FLUX_FPS; the rest are at MEL_FPS
    beat: Floats
    bar: Floats
    note: Floats
    level_db: Floats
    duration_s: float

    @classmethod
    def of(cls, spectra: Spectra) -> "Sound":
        heard = likelihoods(spectra)
        events = heard.beat, heard.bar, heard.notes.mean(axis=0)
        return cls(attack_strength(spectra), *events, spectra.level_db, spectra.duration_s)

    def silent(self, times_s: Sequence[float], reach_s: float) -> list[int]:
        """The positions of the times in the song with no sound within `reach_s` of them."""
        at_s = np.array(times_s)
        sounding = self._frames_between(self.level_db >= SILENCE_DB, at_s - reach_s, at_s + reach_s)
        inside = (at_s >= 0) & (at_s <= self.duration_s)
        return list(map(int, np.flatnonzero(inside & (sounding == 0))))

    def loud_s(self, start_s: float, end_s: float) -> float:
        """How much of the time between two moments is loud."""
        ends_s = np.array([start_s]), np.array([end_s])
        return float(self._frames_between(loud_frames(self.level_db), *ends_s)[0]) / MEL_FPS

    @staticmethod
    def _frames_between(marked: np.ndarray, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        times_s = np.flatnonzero(marked) / MEL_FPS
        return np.searchsorted(times_s, ends_s, "right") - np.searchsorted(times_s, starts_s)


def loud_frames(level_db: Floats) -> NDArray[np.bool_]:
    """Frames near a loud one: drums alone are loud music, though most of their frames are not."""
    loud = (level_db >= LOUD_DB).astype(np.float32)
    return moving_mean(loud, round(_LOUD_WINDOW_S * MEL_FPS)) > 0


def listen(audio: Path) -> Sound:
    return Sound.of(compute_spectra(decode(audio).samples))
