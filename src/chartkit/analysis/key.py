"""The song's key, by matching its pitch classes against a profile of each key."""

import numpy as np

from chartkit.analysis.pitch import Partials
from chartkit.colour import Key

# What each degree, from the tonic up, says for the key. They are tuned on rendered pieces, and so
# allow for overtones, which make every note sound a little like the fifth above it.
_MAJOR = (4.8, -1.8, 0.7, -2.3, 2.9, 0.6, -3.4, 4.5, -2.8, -0.1, -4.3, 1.2)
_MINOR = (4.8, -4.4, 0.7, 3.5, -3.4, -0.5, -2.2, 4.7, -1.0, -2.6, 0.1, 0.3)
_PROFILES = np.array([np.roll(mode, tonic) for mode in (_MAJOR, _MINOR) for tonic in range(12)])
_MIN_TONAL_SHARE = 0.015


def find_key(partials: Partials) -> Key | None:
    """None for a song of drums or noise alone."""
    if partials.tonal_share < _MIN_TONAL_SHARE:
        return None
    is_minor, tonic = divmod(int(np.argmax(_PROFILES @ partials.chroma.sum(axis=0))), 12)
    return Key(tonic, "minor" if is_minor else "major")
