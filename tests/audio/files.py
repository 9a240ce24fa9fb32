"""Audio files made for tests, whose clicks lie at known times."""

import io
from functools import cache

import av
import numpy as np
import soundfile

CLICKS_S = np.array([0.5, 1.2, 2.1, 3.4, 4.3, 5.6, 6.7, 7.4])
DURATION_S = 8
_CODECS = {
    "mp3": ("mp3", "libmp3lame"),
    "m4a": ("ipod", "aac"),
    "opus": ("ogg", "libopus"),
    "aac": ("adts", "aac"),
}


def clicks(rate_hz=44_100, channels=2):
    """Bursts of 2 kHz, over a hiss that keeps every stretch about the same size when encoded."""
    time_s = np.arange(DURATION_S * rate_hz) / rate_hz
    wave = np.random.default_rng(0).normal(0, 0.01, len(time_s))
    for click_s in CLICKS_S:
        near = abs(time_s - click_s) < 0.01
        since_s = time_s[near] - click_s
        wave[near] += 0.8 * np.exp(-((since_s / 0.0006) ** 2)) * np.cos(4000 * np.pi * since_s)
    return np.repeat(wave[:, None], channels, axis=1).astype(np.float32)


def click_errors_ms(samples, rate_hz, clicks_s=CLICKS_S):
    mono = samples if samples.ndim == 1 else samples[:, 0]
    starts = [round((click_s - 0.3) * rate_hz) for click_s in clicks_s]
    found = [start + np.argmax(mono[start : start + round(0.6 * rate_hz)]) for start in starts]
    return (np.array(found) / rate_hz - clicks_s) * 1000


@cache
def clicks_file(kind, rate_hz=48_000, channels=2, **options):
    return encoded(clicks(rate_hz, channels), rate_hz, kind, **options)


def encoded(samples, rate_hz, kind, *, tags=(), header=True, variable=False, subtype=None):
    buffer = io.BytesIO()
    channels = samples.shape[1]
    if kind not in _CODECS:
        with soundfile.SoundFile(buffer, "w", rate_hz, channels, subtype, format=kind) as file:
            for name, text in tags:
                setattr(file, name, text)
            file.write(samples)
        return buffer.getvalue()

    muxer, codec = _CODECS[kind]
    layout = "mono" if channels == 1 else "stereo"
    with av.open(buffer, "w", muxer, {} if header else {"write_xing": "0"}) as container:
        container.metadata.update(tags)
        options = {"flags": "+qscale", "global_quality": "500"} if variable else {}
        stream = container.add_stream(codec, rate_hz, options | _FAST[codec], layout=layout)
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", layout)
        frame.sample_rate, frame.pts = rate_hz, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()


_FAST = {
    "libmp3lame": {"compression_level": "9"},
    "libopus": {"compression_level": "0"},
    "aac": {"aac_coder": "fast"},
}
