"""Runs the shipped network over a song. docs/model.md describes it."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from chartkit.analysis.features import network_input
from chartkit.analysis.grid import Likelihoods
from chartkit.analysis.spectra import Spectra

MODEL = Path(__file__).with_name("network.onnx")
STRIDE_FRAMES = 32  # the coarsest layer's step: an input is a multiple of it
CHUNK_FRAMES = 160 * STRIDE_FRAMES
CONTEXT_FRAMES = 8 * STRIDE_FRAMES  # heard on either side of a chunk


@cache
def session(model: Path = MODEL) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One thread: songs run side by side, and the sums come out the same on every run.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.read_bytes(), options, ["CPUExecutionProvider"])


def likelihoods(spectra: Spectra, model: Path = MODEL) -> Likelihoods:
    features = network_input(spectra)
    frames = len(features)
    runner = session() if model == MODEL else session(model)
    events, tempos = [], []
    for start in range(0, frames, CHUNK_FRAMES):
        first = max(start - CONTEXT_FRAMES, 0)
        chunk = features[first : start + CHUNK_FRAMES + CONTEXT_FRAMES]
        chunk = np.pad(chunk, ((0, -len(chunk) % STRIDE_FRAMES), (0, 0)))
        event, tempo = runner.run(None, {"features": chunk[None]})
        skip = start - first
        events.append(event[0, :, skip : skip + CHUNK_FRAMES])
        tempos.append(tempo[0, :, skip // STRIDE_FRAMES : (skip + CHUNK_FRAMES) // STRIDE_FRAMES])
    event = np.concatenate(events, axis=1)[:, :frames]
    tempo = np.concatenate(tempos, axis=1)
    return Likelihoods(beat=event[0], bar=event[1], notes=event[2:], tempo=tempo)
