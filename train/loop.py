"""A training run that is limited by time, resumes from its checkpoint, and exports ONNX."""

import itertools
import multiprocessing
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import onnx
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

_CHECKPOINT_SECONDS = 120
_WARM_UP_SECONDS = 20
_AVERAGE_DECAY = 0.996

Step = Callable[[float], dict[str, float]]
"""Given the fraction of the run that is done, leave a batch's gradients in the model and return its losses."""


@dataclass(frozen=True)
class Plan:
    work: Path
    minutes: float
    cores: int = 1
    from_shipped: bool = False


class Muon:
    """Momentum made orthogonal. Unlike PyTorch's, it takes convolution kernels."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        self._momenta = {weight: torch.zeros_like(weight).share_memory_() for weight in weights}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in self._momenta.items():
            momentum.lerp_(weight.grad, 0.07)
            x = weight.grad.lerp(momentum, 0.93).flatten(1).bfloat16()
            tall = x.shape[0] > x.shape[1]
            x = (x.T if tall else x) / (x.norm() + 1e-7)
            for _ in range(4):  # Newton-Schulz steps, which bring the singular values near to 1
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            weight.mul_(1 - rate * 0.05)
            weight.sub_((x.T if tall else x).reshape(weight.shape), alpha=rate * 0.2 * max(x.shape) ** 0.5)


def train(model: nn.Module, step: Step, rng: random.Random, checkpoint: Path, plan: Plan, rate: float) -> None:
    """Each core updates the same weights without waiting for the others. All but the first give way to other work."""
    spent = 0.0
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(_AVERAGE_DECAY))
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        spent = saved["spent"]
    names = {weight: name for name, weight in model.share_memory().named_parameters()}
    kernels = [w for w, name in names.items() if w.ndim == 4 and w.shape[1] > 1 and "head" not in name]
    muon = Muon(kernels)
    adam = torch.optim.Adam([w for w in names if all(w is not k for k in kernels)], betas=(0.9, 0.99))
    began, steps = time.monotonic(), torch.zeros(plan.cores, dtype=torch.int64).share_memory_()

    def done() -> float:
        return (spent + time.monotonic() - began) / (plan.minutes * 60)

    def advance(core: int) -> dict[str, float]:
        model.zero_grad()
        figures = step(done())
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        warmed_up = min((time.monotonic() - began) / _WARM_UP_SECONDS, 1)
        # A batch holds few scripts, so steps are noisy, and the run gains most from a long time at low rates.
        cooled = 0.01 + max(1 - done(), 0) ** 1.5
        adam.param_groups[0]["lr"] = rate * warmed_up * cooled
        muon.step(rate * warmed_up * cooled)
        adam.step()
        steps[core] += 1
        return figures

    def help_out(core: int, parent: int) -> None:
        os.nice(19)
        rng.seed()
        while done() < 1 and os.getppid() == parent:
            advance(core)

    for core in range(1, plan.cores):
        multiprocessing.get_context("fork").Process(target=help_out, args=(core, os.getpid()), daemon=True).start()
    for period in itertools.count(1):
        figures = []
        while done() < 1 and time.monotonic() < began + period * _CHECKPOINT_SECONDS:
            figures.append(advance(0))
            average.update_parameters(model)
        if not figures:
            return
        saved = {
            "model": model.state_dict(),
            "average": average.module.state_dict(),
            "spent": done() * plan.minutes * 60,
        }
        torch.save(saved, checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        print(f"{done() * plan.minutes:.0f} min, {int(steps.sum())} steps: {_means(figures)}", flush=True)


def _means(figures: list[dict[str, float]]) -> str:
    by_name = defaultdict(list)
    for one in figures:
        for name, value in one.items():
            by_name[name].append(value)
    return " ".join(f"{name} {fmean(values):.3f}" for name, values in sorted(by_name.items()))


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
