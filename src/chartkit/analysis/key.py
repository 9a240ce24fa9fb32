"""The song's key, by matching its pitch classes against a profile of each key."""

import numpy as np

from chartkit.analysis.pitch import Partials
from chartkit.colour import Key

# How much each degree sounds, overtones included, from the tonic up.
_MAJOR = (1.0, 0.1, 0.55, 0.12, 0.7, 0.5, 0.15, 0.95, 0.12, 0.55, 0.14, 0.45)
_MINOR = (1.0, 0.12, 0.55, 0.65, 0.15, 0.55, 0.12, 0.95, 0.45, 0.18, 0.5, 0.25)
_BASS_WEIGHT = 0.5
MIN_TONAL_SHARE = 0.015


def find_key(partials: Partials) -> Key | None:
    """None for a song of drums or noise alone."""
    if partials.tonal_share < MIN_TONAL_SHARE:
        return None
    heard = partials.chroma.sum(axis=0) + _BASS_WEIGHT * partials.bass.sum(axis=0)
    profiles = np.array([np.roll(mode, tonic) for mode in (_MAJOR, _MINOR) for tonic in range(12)])
    profiles -= profiles.mean(axis=1, keepdims=True)
    is_minor, tonic = divmod(
        int(np.argmax(profiles @ heard / np.linalg.norm(profiles, axis=1))), 12
    )
    return Key(tonic, "minor" if is_minor else "major")
