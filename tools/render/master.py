"""From dry synthesiser output to something like a record: room, tone, loudness and noise."""

import numpy as np
import scipy.fft


def room(noise: np.random.Generator, rate: int, decay_s: float, wet: float) -> np.ndarray:
    """An impulse response: the direct sound, then a tail that falls 60 dB in `decay_s`."""
    times_s = np.arange(int(decay_s * rate)) / rate
    tail = np.convolve(noise.standard_normal(len(times_s)), np.hanning(5), "same")
    tail *= 1000 ** (-times_s / decay_s) * (times_s > 0.012)
    response = wet * tail / np.linalg.norm(tail)
    response[0] = 1
    return response.astype(np.float32)


def filtered(samples: np.ndarray, response: np.ndarray, tone_db: np.ndarray) -> np.ndarray:
    """Convolve with `response` and equalise, `tone_db` being spread over the top eight octaves."""
    size = scipy.fft.next_fast_len(len(samples) + len(response), real=True)
    spectrum = scipy.fft.rfft(samples, size) * scipy.fft.rfft(response, size)
    knots = np.geomspace(1 / 256, 1, len(tone_db)) * len(spectrum)
    spectrum *= np.interp(np.arange(len(spectrum)), knots, 10 ** (tone_db / 20)).astype(np.float32)
    return scipy.fft.irfft(spectrum, size)[: len(samples)]


def mastered(noise: np.random.Generator, samples: np.ndarray, rate: int, hall: bool) -> np.ndarray:
    decay_s = noise.uniform(1, 2.8) if hall else noise.uniform(0.2, 1.8)
    wet = noise.uniform(0.3, 1.1) if hall else noise.uniform(0, 0.75) ** 2 * 1.3
    tone_db = noise.normal(0, 3.5, 9) + np.linspace(-1, 1, 9) * noise.normal(1, 4)
    if noise.random() < 0.15:  # an old recording
        tone_db += [-18, -9, 0, 0, 0, 0, 0, -9, -30]
    samples = filtered(samples, room(noise, rate, decay_s, wet), tone_db)
    if not hall and noise.random() < 0.6:
        samples = _compressed(samples, rate, noise.uniform(0.2, 0.7))
        samples = np.tanh(samples / samples.std() * noise.uniform(0.15, 0.8))
    hiss = noise.standard_normal(len(samples), np.float32) * 10 ** noise.uniform(-4, -1.4)
    samples = samples / samples.std() + hiss
    return samples / np.abs(samples).max() * noise.uniform(0.15 if hall else 0.4, 0.98)


def _compressed(samples: np.ndarray, rate: int, amount: float) -> np.ndarray:
    hop = rate // 100
    power = (samples[: len(samples) // hop * hop].reshape(-1, hop) ** 2).mean(axis=1)
    level = np.sqrt(np.convolve(power, 0.1 * 0.9 ** np.arange(40))[: len(power)])
    gain = np.maximum(level / samples.std(), 0.5) ** -amount
    return samples * np.interp(np.arange(len(samples)), (np.arange(len(gain)) + 1) * hop, gain)
