"""What the timing analysis hands on: the network's likelihoods, and the grid fitted to them."""

from typing import NamedTuple

import numpy as np

from chartkit.analysis.spectra import Floats
from chartkit.timing import TempoMap

TEMPO_CLASSES_BPM = 40 * 2 ** (np.arange(38) / 12)


class Likelihoods(NamedTuple):
    """Probabilities for each mel frame. A peak is about three frames wide."""

    beat: Floats  # (frames,)
    bar: Floats  # (frames,)
    notes: Floats  # (tiers, frames): that a person would put a row of notes here
    tempo: Floats  # (tempo classes, steps): the felt pulse rate, at a step of 32 frames


class Alternative(NamedTuple):
    """Another plausible reading of the song."""

    name: str  # "half", "double", "off-beat", ...
    option: str  # the command-line option that picks it


class Grid(NamedTuple):
    timing: TempoMap
    swing: float = 0.5  # where the off-beat falls in the beat: 0.5 is straight, 0.67 a shuffle
    confidence: float = 1.0  # 0 to 1
    alternatives: tuple[Alternative, ...] = ()
    unsure_s: tuple[tuple[float, float], ...] = ()

    @property
    def doubtful(self) -> bool:
        """Whether a person should listen to this one."""
        return self.confidence < 0.5
