"""A song as the samples that analysis reads."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

RATE_HZ = 24_000


@dataclass(frozen=True)
class Audio:
    samples: NDArray[np.float32]
    title: str
    artist: str
    sha256: str
    warnings: tuple[str, ...]

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE_HZ


def decode(path: Path) -> Audio:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        file.seek(0)
        with av.open(file, metadata_errors="ignore") as container:
            stream = container.streams.audio[0]
            tags = {k.lower(): v for k, v in (container.metadata | stream.metadata).items()}
            resampler = av.AudioResampler("fltp", None, RATE_HZ, frame_size=1 << 15)
            blocks = []
            for frame in container.decode(stream):
                blocks += [out.to_ndarray().mean(axis=0) for out in resampler.resample(frame)]
            blocks += [out.to_ndarray().mean(axis=0) for out in resampler.resample(None)]
    return Audio(np.concatenate(blocks), tags.get("title", ""), tags.get("artist", ""), sha256, ())
