"""A training run that is limited by time, resumes from its checkpoint, and exports ONNX."""

import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

_CHECKPOINT_SECONDS = 120
_WARM_UP_STEPS = 100


class Muon(torch.optim.Optimizer):
    """Momentum made orthogonal. Unlike PyTorch's, it takes convolution kernels."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        super().__init__(weights, {"lr": 0.0})

    @torch.no_grad()
    def update(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.07)
                x = weight.grad.lerp(momentum, 0.93).flatten(1).bfloat16()
                tall = x.shape[0] > x.shape[1]
                x = (x.T if tall else x) / (x.norm() + 1e-7)
                for _ in range(4):
                    gram = x @ x.T
                    x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
                weight.mul_(1 - group["lr"] * 0.05)
                weight.sub_((x.T if tall else x).reshape(weight.shape), alpha=group["lr"] * 0.2 * max(x.shape) ** 0.5)


def train(model: nn.Module, step: Callable[[float], dict[str, float]], checkpoint: Path, minutes: float, rate: float) -> None:
    """Call `step` with the fraction done, until the run has taken `minutes` of CPU. It leaves gradients in `model`."""
    names = {weight: name for name, weight in model.named_parameters()}
    kernels = [w for w, name in names.items() if w.ndim == 4 and w.shape[1] > 1 and "head" not in name]
    muon = Muon(kernels)
    adam = torch.optim.AdamW([w for w in names if all(w is not k for k in kernels)], betas=(0.9, 0.99), weight_decay=0)
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {"model": model, "muon": muon, "adam": adam}
    spent, steps = 0.0, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        spent, steps = saved["spent"], saved["steps"]
    while spent < minutes * 60:
        began, figures = time.process_time(), []
        while (now := spent + time.process_time() - began) < min(spent + _CHECKPOINT_SECONDS, minutes * 60):
            done, steps = now / (minutes * 60), steps + 1
            for group in (*muon.param_groups, *adam.param_groups):
                group["lr"] = rate * min(steps / _WARM_UP_STEPS, 1, 0.01 + (1 - done) / 0.65)
            model.zero_grad()
            figures.append(step(done))
            nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            muon.update()
            adam.step()
        spent = now
        state = {name: part.state_dict() for name, part in parts.items()}
        torch.save(state | {"spent": spent, "steps": steps}, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        keys = sorted({key for one in figures for key in one})
        means = (f"{key} {torch.tensor([f[key] for f in figures if key in f]).mean():.3f}" for key in keys)
        print(f"{spent / 60:.0f} min, {steps} steps:", *means, flush=True)


def export(model: nn.Module, example: Tensor, free_inputs: list[int], free_outputs: list[int], path: Path) -> None:
    axes = {"input": free_inputs, "output": free_outputs}
    names = {"input_names": ["input"], "output_names": ["output"]}
    torch.onnx.export(model.eval(), (example,), path, dynamic_axes=axes, dynamo=False, **names)
