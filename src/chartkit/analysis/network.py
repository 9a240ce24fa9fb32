"""Runs the shipped network over a song. docs/model.md describes it."""

import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from chartkit.analysis.features import network_input
from chartkit.analysis.grid import Likelihoods
from chartkit.analysis.spectra import Floats, Spectra

MODEL = Path(__file__).with_name("network.onnx")
OUTPUTS = ["events", "tempo"]
STRIDE_FRAMES = 32  # the coarsest layer's step: an input is a multiple of it
CHUNK_FRAMES = 160 * STRIDE_FRAMES
CONTEXT_FRAMES = 8 * STRIDE_FRAMES  # heard on either side of a chunk


# From (1, frames, features) to the events and the tempo.
Runner = Callable[[Floats], Sequence[Floats]]

if sys.version_info < (3, 15):
    import onnxruntime

    def _load(model: bytes) -> Runner:
        options = onnxruntime.SessionOptions()
        # One thread: songs run side by side, and the sums come out the same on every run.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        loaded = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda features: list(loaded.run(OUTPUTS, {"features": features}))

else:  # onnxruntime has no build for these Pythons
    import cv2

    def _load(model: bytes) -> Runner:
        cv2.setNumThreads(1)
        loaded, lock = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8)), threading.Lock()

        def run(features: Floats) -> Sequence[Floats]:
            with lock:
                loaded.setInput(features)
                return [np.array(output, np.float32) for output in loaded.forward(OUTPUTS)]

        return run


@cache
def session(model: Path = MODEL) -> Runner:
    return _load(model.read_bytes())


def likelihoods(spectra: Spectra, runner: Runner | None = None) -> Likelihoods:
    features = network_input(spectra)
    frames = len(features)
    runner = runner or session()
    events, tempos = [], []
    for start in range(0, frames, CHUNK_FRAMES):
        first = max(start - CONTEXT_FRAMES, 0)
        chunk = features[first : start + CHUNK_FRAMES + CONTEXT_FRAMES]
        chunk = np.pad(chunk, ((0, -len(chunk) % STRIDE_FRAMES), (0, 0)))
        event, tempo = runner(chunk[None])
        skip = start - first
        events.append(event[0, :, skip : skip + CHUNK_FRAMES])
        tempos.append(tempo[0, :, skip // STRIDE_FRAMES : (skip + CHUNK_FRAMES) // STRIDE_FRAMES])
    event = np.concatenate(events, axis=1)[:, :frames]
    tempo = np.concatenate(tempos, axis=1)
    return Likelihoods(beat=event[0], bar=event[1], notes=event[2:], tempo=tempo)
