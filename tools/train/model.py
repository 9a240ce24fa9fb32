"""The network: a U-Net over time, whose slow middle layers hear several bars at little cost.

Tensors are (batch, channels, 1, frames), since two-dimensional convolutions are the ones that
torch and onnxruntime run fastest on a CPU.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from chartkit.analysis.features import FEATURES
from chartkit.analysis.grid import TEMPO_CLASSES_BPM
from chartkit.analysis.network import STRIDE_FRAMES
from chartkit.analysis.spectra import MEL_BANDS
from chartkit.difficulty import TIERS

EVENTS = 2 + len(TIERS)  # beat, bar line, a note for each tier
PHASES = 4  # cosine and sine of the place in the beat and in the bar; for training only
FAST, MIDDLE, SLOW = 48, 72, 80  # channels at 50, 25 and 12.5 frames a second
PATCH_FILTERS, PATCH_BANDS, PATCH_STEP = 16, 8, 4
PATCHES = (MEL_BANDS - PATCH_BANDS) // PATCH_STEP + 1


class Block(nn.Module):
    def __init__(self, channels: int, width: int, dilation: int) -> None:
        super().__init__()
        padding = (0, dilation * (width // 2))
        self.layers = nn.Sequential(
            nn.Conv2d(channels, channels, (1, width), 1, padding, (1, dilation), bias=False),
            nn.BatchNorm2d(channels),
            nn.ReLU(inplace=True),
            nn.Dropout2d(0.1),
            nn.Conv2d(channels, channels, 1, bias=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


def blocks(channels: int, width: int, *dilations: int) -> nn.Sequential:
    return nn.Sequential(*(Block(channels, width, dilation) for dilation in dilations))


def halve(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, (1, 2), (1, 2)), nn.BatchNorm2d(outputs))


def double(inputs: int, outputs: int) -> nn.Module:
    return nn.ConvTranspose2d(inputs, outputs, (1, 2), (1, 2))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # The same filters for every register, so that an attack is learnt once.
        self.patches = nn.Sequential(
            nn.Conv2d(2, PATCH_FILTERS, (3, PATCH_BANDS), (1, PATCH_STEP), (1, 0), bias=False),
            nn.BatchNorm2d(PATCH_FILTERS),
            nn.ReLU(inplace=True),
        )
        self.embed = nn.Linear(PATCHES * PATCH_FILTERS, FAST)
        self.embed_change = nn.Linear(FEATURES - MEL_BANDS, FAST)
        self.fast_in = blocks(FAST, 3, 1, 2)
        self.middle_in = nn.Sequential(halve(FAST, MIDDLE), blocks(MIDDLE, 5, 1, 2, 4, 8))
        self.slow_in = nn.Sequential(halve(MIDDLE, SLOW), blocks(SLOW, 5, 1, 3, 7))
        self.context = nn.Sequential(
            nn.Conv2d(SLOW, 2 * SLOW, 1),
            nn.ReLU(inplace=True),
            nn.AvgPool2d((1, STRIDE_FRAMES // 4)),
            nn.AvgPool2d((1, 13), 1, (0, 6), count_include_pad=False),
            nn.Conv2d(2 * SLOW, SLOW, 1),
            nn.ReLU(inplace=True),
        )
        self.tempo = nn.Conv2d(SLOW, len(TEMPO_CLASSES_BPM), 1)
        self.recall = nn.Conv2d(SLOW, SLOW, 1)
        self.slow_out = nn.Sequential(blocks(SLOW, 5, 2, 5, 11, 1), double(SLOW, MIDDLE))
        self.middle_out = nn.Sequential(blocks(MIDDLE, 5, 6, 3, 1), double(MIDDLE, FAST))
        self.fast_out = nn.Sequential(
            blocks(FAST, 3, 2, 1), nn.BatchNorm2d(FAST), nn.ReLU(inplace=True)
        )
        self.events = nn.Conv2d(FAST, EVENTS + PHASES, 1)
        with torch.no_grad():
            self.events.bias[:EVENTS] = -2.5  # events are rare

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From (batch, frames, FEATURES) to event logits with phases, and tempo logits."""
        mel, change = features[:, :, :MEL_BANDS], features[:, :, MEL_BANDS:]
        rise = functional.pad(mel[:, 1:] - mel[:, :-1], (0, 0, 1, 0)).relu()
        image = torch.stack([(mel - 1.5) * 0.5, rise * 3], dim=3).permute(0, 3, 1, 2)
        patches = self.patches(image).permute(0, 2, 3, 1).flatten(2)
        embedded = self.embed(patches) + self.embed_change((change - 0.4) * 4)
        fast = self.fast_in(embedded.unsqueeze(1).permute(0, 3, 1, 2))
        middle = self.middle_in(fast)
        slow = self.slow_in(middle)
        context = self.context(slow)
        steps = (1.0, STRIDE_FRAMES / 4)
        slow = slow + functional.interpolate(self.recall(context), scale_factor=steps)
        fast = fast + self.middle_out(middle + self.slow_out(slow))
        return self.events(self.fast_out(fast))[:, :, 0], self.tempo(context)[:, :, 0]


class Probabilities(nn.Module):
    """The network as it ships."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        events, tempo = self.network(features)
        return events[:, :EVENTS].sigmoid(), tempo.softmax(dim=1)


def export_onnx(network: Network, path: Path) -> None:
    torch.onnx.export(
        Probabilities(network).eval(),
        (torch.zeros(1, 8 * STRIDE_FRAMES, FEATURES),),
        path,
        input_names=["features"],
        output_names=["events", "tempo"],
        dynamic_axes={"features": {1: "frames"}, "events": {2: "frames"}, "tempo": {2: "steps"}},
        opset_version=17,
        dynamo=False,
    )
