"""Which notes sound: the melody's pitch at a moment, how long it lasts, and the harmony's root."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chartkit.analysis.attacks import Doubles
from chartkit.analysis.barlines import Bars, Flags, Ints
from chartkit.analysis.spectra import LOWEST_MIDI, PITCH_FPS, SEMITONES, Floats

MAX_SUSTAIN_S = 4.0

_BINS = np.arange(SEMITONES)
_STEPS = _BINS[:, None] - _BINS  # [heard, candidate]: semitones from the candidate up
_NEIGHBOURS = (abs(_STEPS) <= 4) & (_STEPS != 0)
_FLOOR = (_NEIGHBOURS / _NEIGHBOURS.sum(axis=0)).astype(np.float32)
_FOLD = (_BINS[:, None] % 12 == np.arange(12)).astype(np.float32)
_BASS = np.interp(_BINS + LOWEST_MIDI, (48, 60), (1, 0)).astype(np.float32)

# What a peak so many semitones above a note says for that note being the melody: just after the
# onset, a little later, and by its rise. `python -m tools.fit_melody` fits both tables.
INTERVAL_WEIGHTS = {
    -19: (0.0, -0.5, 0.5),
    -12: (0.0, -0.2, 0.5),
    -1: (1.0, -1.0, 0.5),
    0: (0.7, 2.9, 3.1),
    1: (0.6, 0.2, 0.2),
    7: (-0.3, -0.6, -0.1),
    12: (-1.0, 2.4, 2.4),
    19: (0.2, 2.1, 1.9),
    24: (0.2, 0.6, 2.0),
    28: (0.1, 1.4, 1.8),
    31: (-0.2, 0.7, 1.1),
}
REGISTER_WEIGHTS = {36: -3.4, 48: -0.8, 60: 0.4, 72: 1.5, 84: 2.9, 95: -0.6}  # by MIDI note

_COMB = np.isin(_STEPS, (0, 12, 19, 24)).astype(np.float32)
_MIN_LEVEL = 0.25  # of a note, against a song's loud RMS of 1
_MIN_RISE = 0.1  # of its level; less is a note that was already sounding under a drum hit
_FADED = 0.35  # of a note's first level
_STRUCK_AGAIN = 2.2  # times the lowest level since


class Partials(NamedTuple):
    """The semitone spectrum less its noise floor, at PITCH_FPS."""

    peaks: Floats  # (frames, SEMITONES)
    chroma: Floats  # (frames, 12)
    bass: Floats  # (frames, 12)
    tonal_share: float  # of the spectrum that stands in lasting peaks

    @classmethod
    def of(cls, semitones: Floats) -> "Partials":
        peaks = np.maximum(semitones - 1.25 * (semitones @ _FLOOR), 0)
        # A drum's resonances come and go; a note is still there a tenth of a second later.
        lasting = np.minimum(peaks, np.roll(peaks, 3, axis=0))
        share = float(lasting.sum() / max(float(semitones.sum()), 1e-9))
        lasting = np.roll(np.sqrt(lasting), -1, axis=0)
        return cls(peaks, lasting @ _FOLD, lasting @ (_FOLD * _BASS[:, None]), share)


class Melody(NamedTuple):
    midi: Ints  # the most salient note that starts at each time
    is_clear: Flags  # whether one does start: not so for a drum hit
    sustain_s: Doubles


def melody_at(partials: Partials, times_s: Doubles) -> Melody:
    before, early, late = around = peaks_around(partials, times_s)
    weights, register = salience_model(INTERVAL_WEIGHTS, REGISTER_WEIGHTS)
    bins = np.argmax(melody_evidence(*around) @ weights + register, axis=1)
    # A drum has died away by the later frame; a note has not.
    lasting = np.minimum(1.5 * early, late)
    level, rise = (
        np.einsum("ij,ji->i", peaks, _COMB[:, bins])
        for peaks in (
            lasting,
            np.maximum(np.minimum(np.maximum(early, late), 2 * late) - before, 0),
        )
    )
    is_clear = (level > _MIN_LEVEL) & (rise > _MIN_RISE * level)
    return Melody(bins + LOWEST_MIDI, is_clear, _sustain_s(partials.peaks, times_s, bins))


def peaks_around(partials: Partials, times_s: Doubles) -> list[Floats]:
    """The peaks before each time, just after it and a little later."""
    return [_at(partials.peaks, times_s + lag_s) for lag_s in (-0.06, 0.05, 0.11)]


def melody_evidence(before: Floats, early: Floats, late: Floats) -> Floats:
    """(times, 3 * SEMITONES), each against the highest peak of its time."""
    rise = np.maximum((early + late) / 2 - before, 0)
    top = np.maximum(early, late).max(axis=1, keepdims=True) + 1e-3
    evidence: Floats = np.sqrt(np.hstack([early, late, rise]) / top)
    return evidence


def salience_model(
    intervals: Mapping[int, Sequence[float]], register: Mapping[int, float]
) -> tuple[Floats, Floats]:
    """The matrix and the bias that take evidence to a score for each semitone."""
    places = np.array([up == _STEPS for up in intervals], np.float32)
    weights = np.tensordot(np.array(list(intervals.values()), np.float32).T, places, 1)
    bias = np.interp(_BINS + LOWEST_MIDI, list(register), list(register.values()))
    return weights.reshape(-1, SEMITONES), bias.astype(np.float32)


def roots_at(partials: Partials, bars: Bars, times_s: Doubles) -> Ints:
    """The root of the triad that best fits each moment and its bar."""
    degree = (np.arange(12)[:, None] - np.arange(12)) % 12
    frame = 1.0 * (degree == 0) + 0.8 * (degree == 7)
    triads = np.hstack([frame + 0.8 * (degree == third) for third in (4, 3)])
    bar = bars.index_at(times_s)
    chroma, bass = (
        bars.means(frames, PITCH_FPS)[bar] + _at(frames, times_s + 0.12)
        for frames in (partials.chroma, partials.bass)
    )
    roots: Ints = np.argmax(chroma @ triads + np.tile(bass, 2), axis=1) % 12
    return roots


def _at(frames: Floats, times_s: Doubles) -> Floats:
    place = np.clip(times_s * PITCH_FPS, 0, len(frames) - 1)
    low = place.astype(np.int64)
    part = (place - low).astype(np.float32)[:, None]
    between: Floats = frames[low] * (1 - part) + frames[np.minimum(low + 1, len(frames) - 1)] * part
    return between


def _sustain_s(peaks: Floats, times_s: Doubles, bins: Ints) -> Doubles:
    """How long each note lasts, until it fades or is struck again."""
    first = np.round(np.maximum(times_s, 0) * PITCH_FPS).astype(np.int64) + 3
    frames = first[:, None] + np.arange(round(MAX_SUSTAIN_S * PITCH_FPS))
    # A voice wanders into the next semitone, and a mix flickers from frame to frame.
    wide = peaks.copy()
    np.maximum(wide[:, 1:], peaks[:, :-1], out=wide[:, 1:])
    np.maximum(wide[:, :-1], peaks[:, 1:], out=wide[:, :-1])
    steady = wide + np.roll(wide, 1, axis=0) + np.roll(wide, -1, axis=0)
    level = steady[np.minimum(frames, len(peaks) - 1), bins[:, None]]
    start = level[:, :3].max(axis=1, keepdims=True)
    ended = (level <= _FADED * start) | (frames >= len(peaks))
    ended[:, 2:] |= level[:, 2:] > _STRUCK_AGAIN * np.minimum.accumulate(level[:, 2:], axis=1)
    ended[:, -1] = True
    sustain_s: Doubles = (ended.argmax(axis=1) + 1.5) / PITCH_FPS
    return sustain_s
