"""Reads a corpus folder: songs, each beside an `<id>.truth.json`."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chartkit.analysis.spectra import Spectra, compute_spectra
from chartkit.audio import AUDIO_SUFFIXES, decode

HELD_OUT_ONE_IN = 5


class Song(NamedTuple):
    audio: Path
    truth: dict[str, Any]

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.truth["id"].encode()) % HELD_OUT_ONE_IN == 0

    def spectra(self, cache: Path) -> Spectra:
        """Its spectra, decoded once and then kept in the folder `cache`."""
        kept = cache / f"{self.truth['id']}.npz"
        if not kept.exists():
            cache.mkdir(parents=True, exist_ok=True)
            np.savez(kept, **compute_spectra(decode(self.audio).samples)._asdict())
        with np.load(kept) as arrays:
            return Spectra(**{**arrays, "duration_s": float(arrays["duration_s"])})


def songs_in(folder: Path) -> Iterator[Song]:
    for audio in sorted(folder.iterdir()):
        truth = audio.with_suffix(".truth.json")
        if audio.suffix in AUDIO_SUFFIXES and truth.exists():
            yield Song(audio, json.loads(truth.read_bytes()))
