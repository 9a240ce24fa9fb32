"""The seed's say. Luck is tied to places in the song, so a change in one bar moves no other's."""

from hashlib import blake2b

import numpy as np
from numpy.typing import ArrayLike

from chartkit.analysis.attacks import Doubles


def chance(seed: int, purpose: str, places: ArrayLike) -> Doubles:
    """A number between 0 and 1 for each integer in `places`, by SplitMix64."""
    salt = int.from_bytes(blake2b(f"{seed:x} {purpose}".encode(), digest_size=8).digest())
    bits = np.asarray(places, np.int64).view(np.uint64) * 0x9E3779B97F4A7C15 + salt
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> shift) * factor
    return ((bits >> 32).astype(np.float64) + 0.5) / 2**32
