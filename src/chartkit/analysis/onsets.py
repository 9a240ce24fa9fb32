"""Where sounds start, and what each is like."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chartkit.analysis.attacks import Doubles, peak_frames
from chartkit.analysis.barlines import Bars, Ints
from chartkit.analysis.evidence import at_times
from chartkit.analysis.pitch import Partials, melody_at, roots_at
from chartkit.analysis.spectra import MEL_BANDS, MEL_FPS, Floats

NO_PITCH = -1
_FLOOR = 1e-4  # 80 dB under the loudest band
_BLOCK_FRAMES = 256


class Onsets(NamedTuple):
    """Arrays with an entry for each onset."""

    time_s: Doubles
    strength: Doubles  # 1 is a strong attack for this song
    pitch: Ints  # a pitch class, C = 0; a drum hit takes the harmony's root; NO_PITCH with no key
    sustain_s: Doubles
    melody_midi: Ints  # NO_PITCH where no note stands out


def attack_envelope(mel: Floats) -> Floats:
    """The rise of the spectrum across each mel frame, where 1 is a strong attack for this song."""
    rise = np.zeros(len(mel), np.float32)
    rise[1:-1] = _rises(mel, 2, lambda block: block)
    return rise / max(float(np.percentile(rise, 98)), float(rise.max()) / 8, 1e-6)


def busyness(mel: Floats) -> Floats:
    """The rise of each mel frame in decibels, which counts a soft onset as much as a loud one."""
    floor = np.exp(mel.max()) * _FLOOR
    rise = np.zeros(len(mel), np.float32)
    rise[1:] = _rises(mel, 1, lambda block: np.log(np.maximum(np.exp(block) - 1, floor)))
    return rise


def _rises(mel: Floats, lag: int, scaled: Callable[[Floats], Floats]) -> Floats:
    """The rise of all bands over `lag` frames, in blocks that stay in the processor's cache."""
    rises = []
    for start in range(0, len(mel) - lag, _BLOCK_FRAMES):
        block = scaled(mel[start : start + _BLOCK_FRAMES + lag])
        rises.append(np.maximum(block[lag:] - block[:-lag], 0) @ np.ones(MEL_BANDS, np.float32))
    return np.concatenate(rises)


def find_onsets_s(attack: Floats) -> Doubles:
    """The peaks of the envelope that stand out from the quarter second around them."""
    around = sliding_window_view(np.pad(attack, 6), 13)
    is_peak = (around[:, 4:9].argmax(axis=1) == 2) & (attack > around.mean(axis=1) + 0.05)
    return (peak_frames(np.pad(attack, 1), np.flatnonzero(is_peak) + 1) - 1) / MEL_FPS


def describe_onsets(
    times_s: Doubles, attack: Floats, partials: Partials, bars: Bars, *, is_tonal: bool
) -> Onsets:
    melody = melody_at(partials, times_s)
    midi = np.where(melody.is_clear & is_tonal, melody.midi, NO_PITCH)
    harmony = roots_at(partials, bars, times_s) if is_tonal else NO_PITCH
    pitch = np.where(midi == NO_PITCH, harmony, midi % 12)
    return Onsets(times_s, at_times(attack, times_s), pitch, melody.sustain_s, midi)
