"""A training run that is limited by time, resumes from its checkpoint, and exports ONNX."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from .stock import Stock

HAS_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if HAS_GPU else "cpu")
_HAS_HALVES = HAS_GPU or torch.cpu._is_avx512_bf16_supported()  # other processors imitate them, slowly
_CHECKPOINT_SECONDS = 30 if HAS_GPU else 120
_WARM_UP_STEPS = 200

type Step = Callable[[float], list[tuple[str, float]]]
"""Given the fraction of the run that is done, leave a batch's gradients in the model and return named losses."""


@dataclass(frozen=True)
class Plan:
    work: Path
    minutes: float
    generators: int = 1
    from_shipped: bool = False


def in_half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_HAS_HALVES)


def on_device(values: np.ndarray) -> Tensor:
    return torch.from_numpy(values).to(DEVICE)


class Muon:
    """Momentum made orthogonal. Unlike PyTorch's, it takes convolution kernels."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        self._momenta = {weight: torch.zeros_like(weight) for weight in weights}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in self._momenta.items():
            momentum.lerp_(weight.grad, 0.07)
            x = weight.grad.lerp(momentum, 0.93).flatten(1).to(torch.bfloat16 if _HAS_HALVES else torch.float32)
            tall = x.shape[0] > x.shape[1]
            x = (x.T if tall else x) / (x.norm() + 1e-7)
            for _ in range(4):  # Newton-Schulz steps, which bring the singular values near to 1
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            weight.mul_(1 - rate * 0.05)
            weight.sub_((x.T if tall else x).reshape(weight.shape), alpha=rate * 0.2 * max(x.shape) ** 0.5)


def train(model: nn.Module, step: Step, stock: Stock, checkpoint: Path, minutes: float, rate: float) -> None:
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    seconds, steps = 0.0, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(saved["model"])
        seconds = saved["seconds"]
    model.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    names = {weight: name for name, weight in model.named_parameters()}
    kernels = [w for w, name in names.items() if w.ndim == 4 and w.shape[1] > 1 and "head" not in name]
    muon = Muon(kernels)
    adam = torch.optim.Adam([w for w in names if all(w is not k for k in kernels)], betas=(0.9, 0.99))
    began = time.monotonic() - seconds

    while seconds < minutes * 60:
        losses = defaultdict(list)
        until = min(seconds + _CHECKPOINT_SECONDS, minutes * 60)
        while seconds < until:
            done = seconds / (minutes * 60)
            model.zero_grad()
            for name, loss in step(done):
                losses[name].append(loss)
            nn.utils.clip_grad_norm_(names, 2.0)
            steps += 1
            present_rate = rate * min(steps / _WARM_UP_STEPS, 1) * (0.003 + (1 - done) ** 1.3)
            adam.param_groups[0]["lr"] = present_rate
            muon.step(present_rate)
            adam.step()
            seconds = time.monotonic() - began
        torch.save({"model": model.state_dict(), "seconds": seconds}, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        means = " ".join(f"{name} {fmean(values):.3f}" for name, values in sorted(losses.items()))
        print(f"{seconds / 60:.1f} min, {steps} steps, {stock.made} samples: {means}", flush=True)


def export(model: nn.Module, example: Tensor, free_inputs: list[int], free_outputs: list[int], path: Path) -> None:
    """Weights keep their names and stay unfused, so that training can go on from the file."""
    torch.onnx.export(
        model.eval(),
        (example,),
        path,
        input_names=["input"],
        output_names=["output"],
        dynamic_axes={"input": free_inputs, "output": free_outputs},
        do_constant_folding=False,
        dynamo=False,
    )


def load_exported(model: nn.Module, path: Path) -> None:
    graph = onnx.load(path).graph
    weights = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in graph.initializer}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:  # the exporter keeps equal tensors only once
            weights[node.output[0]] = weights[node.input[0]]
    counters = {name: value for name, value in model.state_dict().items() if name.endswith("num_batches_tracked")}
    model.load_state_dict(counters | weights)
