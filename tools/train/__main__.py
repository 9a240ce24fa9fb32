"""Train the network on corpus folders, and write it as ONNX."""

import time
from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from chartkit.analysis.network import MODEL
from tools.corpus import songs_in
from tools.train.examples import (
    CROP_FRAMES,
    Example,
    Recording,
    example_of,
    random_example,
    recording_of,
)
from tools.train.model import EVENTS, Network, export_onnx
from tools.train.muon import Muon

BATCH = 8
RENDERED_SHARE = 0.44
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1
WARM_UP_STEPS = 100
DECAY_SHARE = 0.6
REPORTS = 15
LOSS_WEIGHTS = {"beat": 1.0, "bar": 2.0, "notes": 0.6, "phases": 0.15, "tempo": 0.04}


def losses(network: torch.nn.Module, examples: Iterable[Example]) -> dict[str, Tensor]:
    features, targets, known, tempo = (
        torch.from_numpy(np.stack(parts)) for parts in zip(*examples, strict=True)
    )
    outputs, tempo_logits = network(features)
    events = functional.binary_cross_entropy_with_logits(
        outputs[:, :EVENTS], targets[:, :EVENTS], known[:, :EVENTS], reduction="none"
    )
    return {
        "beat": events[:, 0].mean(),
        "bar": events[:, 1].mean(),
        "notes": events[:, 2:].sum(dim=1).mean(),
        "phases": ((outputs - targets) ** 2 * known)[:, EVENTS:].mean(),
        "tempo": functional.cross_entropy(tempo_logits, tempo),
    }


def held_out_losses(network: torch.nn.Module, recordings: list[Recording]) -> str:
    examples = [
        example_of(recording, start + np.arange(CROP_FRAMES))
        for recording in recordings
        for start in np.linspace(recording.beats[0], recording.beats[-1], 4, endpoint=False)
    ]
    with torch.no_grad():
        return " ".join(f"{k} {loss:.4f}" for k, loss in losses(network.eval(), examples).items())


def chances(recordings: list[Recording], with_held_out: bool) -> np.ndarray:
    """How often each recording is drawn: by the root of its length, within its kind's share."""
    weights = np.array(
        [len(r.features) ** 0.5 * (with_held_out or not r.held_out) for r in recordings]
    )
    rendered = np.array([recording.rendered for recording in recordings])
    for kind, share in ((rendered, RENDERED_SHARE), (~rendered, 1 - RENDERED_SHARE)):
        weights[kind] *= share / max(weights[kind].sum(), 1)
    return weights / weights.sum()


def optimisers_of(network: Network) -> list[torch.optim.Optimizer]:
    ends = ("patches", "embed_change", "events", "tempo")
    hidden, others = [], []
    for name, weights in network.named_parameters():
        (hidden if weights.ndim > 1 and not name.startswith(ends) else others).append(weights)
    return [
        Muon(hidden, LEARNING_RATE, WEIGHT_DECAY),
        torch.optim.AdamW(others, LEARNING_RATE, weight_decay=0.0, foreach=True),
    ]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=Path, default=MODEL, help="The ONNX file; by default the shipped one.")
@click.option("--cache", type=Path, default="build/spectra", help="Where spectra are kept.")
@click.option("--snapshots", type=Path, default="build/snapshots", help="For models on the way.")
@click.option("--steps", default=15_000)
@click.option("--hold-out-until", default=0.67, help="The share of steps without held-out songs.")
@click.option("--seed", default=0)
@click.option("--threads", default=1)
def main(
    folders: tuple[Path, ...],
    out: Path,
    cache: Path,
    snapshots: Path,
    steps: int,
    hold_out_until: float,
    seed: int,
    threads: int,
) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    snapshots.mkdir(parents=True, exist_ok=True)
    recordings = [recording_of(song, cache) for folder in folders for song in songs_in(folder)]
    held_out = [r for r in recordings if r.held_out and not r.rendered] or recordings[:1]
    network = Network().to(memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True)
    optimisers = optimisers_of(network)
    odds = [chances(recordings, with_held_out) for with_held_out in (False, True)]
    started_s = time.monotonic()
    for step in range(1, steps + 1):
        drawn = rng.choice(len(recordings), (BATCH, 6), p=odds[step > hold_out_until * steps])
        batch = [
            random_example(recordings[first], [recordings[at] for at in others], rng)
            for first, *others in drawn
        ]
        sum(LOSS_WEIGHTS[name] * loss for name, loss in losses(network, batch).items()).backward()
        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1, (1.01 - step / steps) / DECAY_SHARE)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
        if step % max(steps // 3000, 1) == 0:
            average.update_parameters(network)
        if step % max(steps // REPORTS, 1) == 0:
            figures = held_out_losses(average, held_out)
            print(f"step {step}, {time.monotonic() - started_s:.0f} s: {figures}", flush=True)
            export_onnx(average.module, snapshots / f"{step:06}.onnx")
            torch.save(average.module.state_dict(), snapshots / f"{step:06}.pt")
    export_onnx(average.module, out)


if __name__ == "__main__":
    main()
