"""Runs the shipped network over a song. docs/model.md describes it."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from chartkit.analysis.features import network_input
from chartkit.analysis.grid import Likelihoods
from chartkit.analysis.spectra import Floats, Spectra
from chartkit.analysis.threads import mapped

MODEL = Path(__file__).with_name("network.onnx")
OUTPUTS = ["events", "tempo"]
THREADS = 2
STRIDE_FRAMES = 32  # the coarsest layer's step: an input is a multiple of it
CHUNK_FRAMES = 160 * STRIDE_FRAMES
CONTEXT_FRAMES = 8 * STRIDE_FRAMES  # heard on either side of a chunk
SURE_BEAT = 0.585  # the likelihood's mean, weighted by itself: 0.71 for perfect peaks
OTHER_SPEEDS = (0.89, 1.12)


# From (1, frames, features) to the events and the tempo.
Runner = Callable[[Floats], Sequence[Floats]]

if sys.version_info < (3, 15):
    # Read at import. Without it, onnxruntime keeps a device id and usage events to upload.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    def _load(model: bytes) -> Runner:
        options = onnxruntime.SessionOptions()
        # One thread for each chunk, so that the sums come out the same on every run.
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
    run, features = runner or session(), network_input(spectra)
    events, tempo = _hear(features, run)
    beat, bar = events[:2]
    if beat @ beat < SURE_BEAT * beat.sum():
        # Where the network hesitates, its mistakes at other speeds are other mistakes.
        frames = np.arange(len(features))
        for speed in OTHER_SPEEDS:
            at = np.arange(0, len(features) - 1.001, speed)
            below, share = at.astype(np.intp), (at % 1).astype(np.float32)[:, None]
            again, _ = _hear(features[below] * (1 - share) + features[below + 1] * share, run)
            beat += np.interp(frames, at, again[0])
            bar += np.interp(frames, at, again[1])
        events[:2] /= 1 + len(OTHER_SPEEDS)
    return Likelihoods(beat, bar, notes=events[2:], tempo=tempo)


def _hear(features: Floats, run: Runner) -> tuple[Floats, Floats]:
    frames = len(features)
    # Chunks are equal, and as many for each thread, so that neither waits for the other.
    count = 1 if frames < CHUNK_FRAMES / 2 else THREADS * -(-frames // (THREADS * CHUNK_FRAMES))
    length = -(-frames // (count * STRIDE_FRAMES)) * STRIDE_FRAMES

    def hear_chunk(start: int) -> tuple[Floats, Floats]:
        skip = min(start, CONTEXT_FRAMES)
        chunk = features[start - skip : start + length + CONTEXT_FRAMES]
        events, tempo = run(np.pad(chunk, ((0, -len(chunk) % STRIDE_FRAMES), (0, 0)))[None])
        steps = slice(skip // STRIDE_FRAMES, (skip + length) // STRIDE_FRAMES)
        return events[0, :, skip : skip + length], tempo[0, :, steps]

    chunks = mapped(hear_chunk, range(0, frames, length), THREADS)
    events, tempo = (np.concatenate(parts, axis=1) for parts in zip(*chunks, strict=True))
    return events[:, :frames], tempo
