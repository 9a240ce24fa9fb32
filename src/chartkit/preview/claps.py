"""The song with a clap on each row of notes: the way to hear whether a chart is in sync."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from chartkit.audio import Stereo
from chartkit.preview.view import WHOLE, Part, within

# Together they leave room for a lossy encoder's overshoot.
_SONG_PEAK = 0.42
_CLAP_PEAK = 0.48
_CLAP_S = 0.06


def with_claps(song: Stereo, times_s: Iterable[float], part: Part = WHOLE) -> Stereo:
    """`part` of the song, with a clap starting on the sample of each distinct time."""
    rate_hz = song.rate_hz
    first, last = (round(s * rate_hz) for s in within(part, Part(0, len(song.samples) / rate_hz)))
    peak = max(float(song.samples.max()), -float(song.samples.min()), 1e-4)
    mix = song.samples[first:last] * np.float32(_SONG_PEAK / peak)
    clap = _clap(rate_hz)[:, None]
    starts = sorted({round(time_s * rate_hz) - first for time_s in times_s})
    for start, following in zip(starts, [*starts[1:], len(mix)], strict=False):
        if start >= 0:
            room = mix[start:following][: len(clap)]  # cut by the next, so that none add up
            room += clap[: len(room)]
    return Stereo(mix, rate_hz)


def _clap(rate_hz: int) -> NDArray[np.float32]:
    """A burst of noise around 2 kHz that is loudest at once, so the ear takes its very start."""
    size = round(_CLAP_S * rate_hz)
    octaves = np.log2(np.fft.rfftfreq(size, 1 / rate_hz).clip(1) / 2000)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(octaves)))
    noise = np.fft.irfft(np.exp(-(octaves**2) / 2) * phases, size)
    wave = np.tanh(noise / noise.std()) * np.exp(-np.arange(size) / (0.012 * rate_hz))
    return np.asarray(wave * _CLAP_PEAK, np.float32)
