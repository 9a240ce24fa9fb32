"""The fine onset envelope: where sounds start, to about a millisecond."""

import numpy as np
from numpy.typing import NDArray

from chartkit.analysis.spectra import FLUX_FPS, Floats, Spectra

Doubles = NDArray[np.float64]

# Frame n of the envelope peaks for a sound that starts at n / FLUX_FPS - ATTACK_LAG_S.
ATTACK_LAG_S = -0.001


def attack_strength(spectra: Spectra) -> Floats:
    """At FLUX_FPS: about 0 between sounds, and 2 to 6 on a clear one, loud passage or soft."""
    flux = np.convolve(spectra.flux, np.array([0.25, 0.5, 0.25], np.float32), "same")
    excess = flux - moving_mean(flux, FLUX_FPS // 4)
    spread = np.sqrt(np.maximum(moving_mean(excess**2, 3 * FLUX_FPS), 0))
    strength: Floats = excess / (spread + 0.3 * spread.mean() + 1e-6)
    return strength


def attack_at(attacks: Floats, times_s: Doubles) -> Doubles:
    """The envelope at any times. Cubic, as a straight line would put every peak on a frame."""
    frames = np.clip((times_s + ATTACK_LAG_S) * FLUX_FPS, -3, len(attacks) + 2)
    whole = np.floor(frames).astype(np.intp)
    part = frames - whole
    a, b, c, d = (attacks.take(whole + step, mode="clip") for step in (-1, 0, 1, 2))
    curve = b + part / 2 * (
        c - a + part * (2 * a - 5 * b + 4 * c - d + part * (3 * (b - c) + d - a))
    )
    return np.where((whole >= 0) & (whole < len(attacks)), curve, 0.0)


def peak_frames(values: Floats | Doubles, frames: NDArray[np.intp]) -> Doubles:
    """Peaks placed between frames, by a parabola through each and its two neighbours."""
    left, top, right = values[frames - 1], values[frames], values[frames + 1]
    exact: Doubles = frames + (right - left) / (2 * np.maximum(2 * top - left - right, 1e-12))
    return exact


def moving_mean(values: Floats | Doubles, width: int) -> Floats:
    """Centred, over `width` values (made odd), with the end values repeated."""
    reach = width // 2
    totals = np.cumsum(np.pad(values, (reach + 1, reach), mode="edge"), dtype=np.float64)
    return ((totals[2 * reach + 1 :] - totals[: len(values)]) / (2 * reach + 1)).astype(np.float32)
