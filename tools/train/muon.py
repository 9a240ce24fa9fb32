"""The Muon optimiser (Keller Jordan and others, 2024): momentum, made orthogonal.

torch's own takes no convolutions, and computes in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Iterable

import torch

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weights in group["params"]:
                velocity = self.state[weights].setdefault("velocity", torch.zeros_like(weights))
                velocity.lerp_(weights.grad, 1 - MOMENTUM)
                update = _orthogonal(weights.grad.lerp(velocity, MOMENTUM).flatten(1))
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                # Scaled to the size of an AdamW step, so that both take one learning rate.
                scale = 0.2 * max(update.shape) ** 0.5
                weights.sub_(update.view(weights.shape), alpha=group["lr"] * scale)


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
