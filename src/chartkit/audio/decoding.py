"""A song as samples: mono for analysis, or stereo for listening."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from chartkit.audio import RATE_HZ, sha256_of
from chartkit.audio.container import Header, read_header
from chartkit.audio.reading import read
from chartkit.audio.repair import Block
from chartkit.errors import ChartkitError

SILENCE_DBFS = -80
MIN_SOUND_S = 5

_SILENCE = 10 ** (SILENCE_DBFS / 20)
_WINDOW_S = 0.02
_AUDIBLE = 1e-3  # of the loudest window
_MAX_REST_S = 2.0  # the silence between the clicks of a slow metronome is part of its sound


@dataclass(frozen=True)
class Audio:
    samples: NDArray[np.float32]  # mono, at RATE_HZ
    title: str  # empty where the file has no such tag
    artist: str
    sha256: str  # of the file
    warnings: tuple[str, ...]

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE_HZ


class Stereo(NamedTuple):
    samples: NDArray[np.float32]  # (frames, 2)
    rate_hz: int


class _Mix(NamedTuple):
    samples: NDArray[np.float32]  # the mean of the channels
    opposed: frozenset[int]  # the channels that cancel the first in it
    silent: bool  # every channel is


def decode(path: Path) -> Audio:
    """Refuses a file with too little sound to have a tempo."""
    return finish_decoding(path, read_header(path), None)


def finish_decoding(path: Path, header: Header, started: Iterator[av.AudioFrame] | None) -> Audio:
    mix, warnings = read(path, header, RATE_HZ, _mix, started)
    if mix.silent:
        raise ChartkitError(f"is silent: its peak is under {SILENCE_DBFS} dBFS", path)
    if mix.opposed:
        mix, warnings = read(path, header, RATE_HZ, partial(_mix, inverted=mix.opposed))
    if (sound_s := _sound_s(mix.samples)) < MIN_SOUND_S:
        cause = f"is too short: it has {sound_s:g} s of sound, and a tempo takes {MIN_SOUND_S} s"
        raise ChartkitError(cause, path)
    return Audio(mix.samples, header.title, header.artist, sha256_of(path), warnings)


def decode_stereo(path: Path) -> Stereo:
    """At full quality, on the same timeline as `decode`."""
    header = read_header(path)
    rate_hz = playback_rate_hz(header)
    blocks, _ = read(path, header, rate_hz, lambda blocks: _joined(map(as_stereo, blocks)))
    return Stereo(blocks.reshape(-1, 2), rate_hz)


def playback_rate_hz(header: Header) -> int:
    """One of the two rates that every game and browser plays."""
    return 48_000 if header.rate_hz % 48_000 == 0 else 44_100


def as_stereo(block: Block) -> Block:
    channels = block.shape[1]
    if channels <= 2:
        return np.repeat(block, 2 // channels, axis=1)
    mix: Block = block[:, :2] + block[:, 2:].sum(axis=1, keepdims=True) / 2
    mix /= (channels / 2) ** 0.5
    return mix


def _joined(blocks: Iterator[Block]) -> NDArray[np.float32]:
    # A bytearray grows in place, where joining a list would hold the song twice.
    data = bytearray()
    for block in blocks:
        data += np.ascontiguousarray(block).data.cast("B")
    return np.frombuffer(data, np.float32)


def _mix(blocks: Iterator[Block], inverted: frozenset[int] = frozenset()) -> _Mix:
    silent = True
    products: dict[int, float] = {}  # each channel's with the first, over the whole song

    def mono(block: Block) -> Block:
        nonlocal silent
        # A constant offset is no sound.
        silent = silent and all(abs(one - one.mean()).max() < _SILENCE for one in block.T)
        channels = block.shape[1]
        sparse = block[::31]  # plenty to tell the phase from
        for channel, product in enumerate((sparse[:, 0] @ sparse).tolist()):
            products[channel] = products.get(channel, 0.0) + product
        mix = block[:, 0]
        for channel in range(1, channels):
            mix = mix - block[:, channel] if channel in inverted else mix + block[:, channel]
        return mix * np.float32(1 / channels)

    samples = _joined(mono(block) for block in blocks if len(block))
    opposed = frozenset(c for c, product in products.items() if product < -products[0] / 2)
    return _Mix(samples, opposed, silent)


def _sound_s(samples: NDArray[np.float32]) -> float:
    size = round(_WINDOW_S * RATE_HZ)
    starts = np.arange(0, len(samples), size)
    swings = np.maximum.reduceat(samples, starts) - np.minimum.reduceat(samples, starts)
    steps_s = np.diff(np.flatnonzero(swings > swings.max() * _AUDIBLE)) * _WINDOW_S
    return round(_WINDOW_S + float(steps_s[steps_s <= _MAX_REST_S].sum()), 2)
