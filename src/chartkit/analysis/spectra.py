"""The three spectra that all analysis reads, each computed once.

Frame n of each is centred on n / its rate, in seconds. The song's level is divided out first, so a
quiet copy gives the same spectra as a loud one.
"""

from collections.abc import Iterator
from functools import cache
from operator import call
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chartkit.analysis.threads import mapped
from chartkit.audio import RATE_HZ as RATE_HZ

Floats = NDArray[np.float32]

MEL_FPS = 50
MEL_FFT = 1024
MEL_BANDS = 80
FLUX_FPS = 250
FLUX_FFT = 256
FLUX_BANDS = 12
PITCH_FPS = 25
PITCH_FFT = 1024
PITCH_DECIMATION = 4
LOWEST_MIDI = 36  # C2, so that bin n has the pitch class n % 12
SEMITONES = 60
LOG_GAIN = 30  # puts the knee of log(1 + x) 30 dB under the song's level

FILTERBANKS = Path(__file__).with_name("filterbanks.npz")
_BANDS_AT_ONCE = 20
_BLOCK_SAMPLES = 1 << 17  # what one FFT call takes, to stay in the processor's cache


class Spectra(NamedTuple):
    mel: Floats  # (frames, MEL_BANDS) log magnitude at MEL_FPS; 0 is silence
    level_db: Floats  # (frames,) at MEL_FPS; 0 is the RMS of the song's loud passages
    flux: Floats  # (frames,) rise of the log spectrum at FLUX_FPS
    semitones: Floats  # (frames, SEMITONES) linear magnitude at PITCH_FPS, from LOWEST_MIDI
    duration_s: float


def compute_spectra(samples: Floats) -> Spectra:
    """`samples` is mono at RATE_HZ."""
    hop = RATE_HZ // MEL_FPS
    power = np.concatenate([np.einsum("ij,ij->i", f, f) / hop for f in _frames(samples, hop, hop)])
    loud_power = max(float(np.mean(power[power >= np.mean(power) / 4])), 1e-20)
    gain = loud_power**-0.5
    banks = _filterbanks()

    def mel() -> Floats:
        bands = _banded(samples, MEL_FFT, hop, banks["mel"] * (gain * LOG_GAIN))
        return np.log1p(bands, out=bands)

    def flux() -> Floats:
        bands = _banded(samples, FLUX_FFT, RATE_HZ // FLUX_FPS, banks["flux"] * (gain * LOG_GAIN))
        rises = np.diff(np.log1p(bands, out=bands), axis=0, prepend=np.zeros_like(bands[:1]))
        mean = np.maximum(rises, 0, out=rises) @ np.full(FLUX_BANDS, 1 / FLUX_BANDS, np.float32)
        # A song may open on a beat, but one that is cut in mid-sound must not drown its others.
        mean[0] = min(mean[0], mean[1:].max(initial=0))
        return mean

    def semitones() -> Floats:
        low_hop = RATE_HZ // PITCH_DECIMATION // PITCH_FPS
        return _banded(_decimated(samples), PITCH_FFT, low_hop, banks["semitones"] * gain)

    mels, fluxes, pitches = mapped(call, (mel, flux, semitones), threads=3)
    level_db = 10 * np.log10(power / loud_power + 1e-12)
    return Spectra(mels, level_db, fluxes, pitches, len(samples) / RATE_HZ)


@cache
def _filterbanks() -> dict[str, Floats]:
    with np.load(FILTERBANKS) as banks:
        return dict(banks)


def _frames(samples: Floats, size: int, hop: int) -> Iterator[Floats]:
    """Blocks of centred frames, as views; only the blocks at the two ends are padded copies."""
    count, per_block = len(samples) // hop + 1, _BLOCK_SAMPLES // size
    for first in range(0, count, per_block):
        start = first * hop - size // 2
        end = start + (min(per_block, count - first) - 1) * hop + size
        block = samples[max(start, 0) : end]
        if len(block) < end - start:
            block = np.pad(block, (max(-start, 0), max(end - len(samples), 0)))
        yield sliding_window_view(block, size)[::hop]


def _banded(samples: Floats, size: int, hop: int, bank: Floats) -> Floats:
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    bands = np.empty((len(samples) // hop + 1, bank.shape[1]), np.float32)
    # A filterbank is mostly zeros, so each few bands are multiplied by their own bins alone.
    parts = []
    for first in range(0, bank.shape[1], _BANDS_AT_ONCE):
        columns = slice(first, first + _BANDS_AT_ONCE)
        used = np.flatnonzero(bank[:, columns].any(axis=1))
        parts.append((slice(used[0], used[-1] + 1), columns))
    done = 0
    for frames in _frames(samples, size, hop):
        # With any other norm, numpy computes in double precision.
        magnitude = np.abs(np.fft.rfft(frames * window, norm="ortho"))
        for bins, columns in parts:
            bands[done : done + len(frames), columns] = magnitude[:, bins] @ bank[bins, columns]
        done += len(frames)
    return bands


def _decimated(samples: Floats) -> Floats:
    """Low-pass and decimate, as one matrix product for each stretch of input."""
    stride, reach = 64, 16
    lag = np.arange(-reach, stride + reach)[:, None] - np.arange(0, stride, PITCH_DECIMATION)
    taps = np.sinc(lag / PITCH_DECIMATION) * np.cos(np.pi * lag / (2 * reach)) ** 2
    matrix = (taps * (abs(lag) < reach) / PITCH_DECIMATION).astype(np.float32)
    # Frames are centred; skipping half a stride makes them start `reach` before their stretch.
    frames = _frames(samples[stride // 2 :], stride + 2 * reach, stride)
    return np.concatenate([(np.ascontiguousarray(block) @ matrix).ravel() for block in frames])
