"""Which notes sound: the melody's pitch at a moment, how long it lasts, and the harmony's root."""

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

# What a partial so many semitones above a note says for that note.
_PARTIALS = {0: 1.0, 12: 0.5, 19: 0.3, 24: 0.2, 28: 0.1}
_REGISTER = np.interp(_BINS + LOWEST_MIDI, (36, 55, 67, 84, 95), (0.25, 0.6, 1, 1.1, 0.9))
_SALIENCE = (sum(w * (up == _STEPS) for up, w in _PARTIALS.items()) * _REGISTER).astype(np.float32)

# A note must rise by this much, against a song's loud RMS of 1, to be more than a drum's ring.
_MIN_RISE = 0.25
_FADED = 0.35  # of a note's first level
_STRUCK_AGAIN = 1.7  # times the lowest level since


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
    peaks = partials.peaks
    before, early, late = (_at(peaks, times_s + lag_s) for lag_s in (-0.06, 0.06, 0.11))
    after = (early + late) / 2
    rise = np.maximum(after - before, 0)
    bins = np.argmax((rise + 0.5 * after) @ _SALIENCE, axis=1)
    each = np.arange(len(bins))
    is_clear = ((np.minimum(early, late) - 0.6 * before) @ _SALIENCE)[each, bins] > _MIN_RISE
    return Melody(bins + LOWEST_MIDI, is_clear, _sustain_s(peaks, times_s, bins))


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
    first = np.round(np.maximum(times_s, 0) * PITCH_FPS).astype(np.int64) + 2
    frames = first[:, None] + np.arange(round(MAX_SUSTAIN_S * PITCH_FPS))
    level = peaks[np.minimum(frames, len(peaks) - 1), bins[:, None]]
    start = level[:, :3].max(axis=1, keepdims=True)
    ended = (level <= _FADED * start) | (frames >= len(peaks))
    ended[:, 2:] |= level[:, 2:] > _STRUCK_AGAIN * np.minimum.accumulate(level[:, 2:], axis=1)
    ended[:, -1] = True
    sustain_s: Doubles = (ended.argmax(axis=1) + 1) / PITCH_FPS
    return sustain_s
