"""Train the detector to mark the spine of each text line, and how far the line reaches above and below it."""

import random
from pathlib import Path

import numpy as np
import torch
from newsspot.core.arrays import Floats, Grey
from torch import Tensor, nn
from torch.nn import functional

from .data.frame_samples import COLUMNS, ROWS, FrameSampler, targets
from .data.scenery import Scenery
from .data.scripts import load_scripts
from .encoder.network import Residual, as_batch, unit
from .loop import HAS_GPU, Plan, export, in_half_precision, load_exported, on_device, train
from .places import WEIGHTS
from .stock import Stock

_BATCH, _STOCK = (64, 100_000) if HAS_GPU else (12, 2000)
_FRAME = np.dtype([("picture", np.uint8, (ROWS, COLUMNS)), ("targets", np.float16, targets([]).shape)])


def _stage(inputs: int, outputs: int, depth: int) -> nn.Sequential:
    blocks = (Residual(unit(3, 3, outputs, outputs)) for _ in range(depth))
    return nn.Sequential(unit(3, 3, inputs, outputs, (2, 2)), nn.ReLU(True), *blocks)


class Detector(nn.Module):
    """(n, 1, rows, columns) of grey levels to (n, 3, rows / 2, columns / 4): spine logit, log reach up and down."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(unit(6, 6, 1, 16, (4, 4)), nn.ReLU(True), unit(3, 3, 16, 16), nn.ReLU(True))
        self.down = nn.ModuleList([_stage(16, 32, 1), _stage(32, 48, 1), _stage(48, 64, 2)])
        self.narrow = nn.ModuleList([unit(1, 1, 32, 16), unit(1, 1, 48, 32), unit(1, 1, 64, 48)])
        self.merge = nn.ModuleList([unit(3, 1, 16, 16), unit(3, 3, 32, 32), unit(3, 3, 48, 48)])
        self.head = nn.Conv2d(16, 6, 1)

    def forward(self, frames: Tensor) -> Tensor:
        levels = [self.fine(frames / 64 - 2)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        x = levels.pop()
        for narrow, merge in zip(self.narrow[::-1], self.merge[::-1], strict=True):
            x = torch.relu_(merge(torch.relu_(levels.pop() + functional.interpolate(narrow(x), scale_factor=2.0))))
        return self.head(x).float().unflatten(1, (3, 2)).transpose(2, 3).flatten(2, 3)  # type: ignore[no-any-return]


def train_detector(plan: Plan) -> None:
    sampler = FrameSampler(load_scripts(plan.work), Scenery(random.Random(), 400))

    def new_frame(_: int) -> tuple[Grey, Floats]:
        picture, boxes = sampler.sample()
        return picture, targets(boxes)

    stock, noise = Stock(_FRAME, [1], _STOCK), np.random.default_rng()
    stock.keep_filled(new_frame, sampler.rng, plan.generators)
    model = Detector()
    if plan.from_shipped:
        load_exported(model, WEIGHTS / "detector.onnx")

    def step(_: float) -> list[tuple[str, float]]:
        rows = stock.rows(np.zeros(1, np.int32), _BATCH, noise)[0]
        spine, weight, up, down = on_device(stock.samples["targets"][rows]).float().unbind(1)
        frames = as_batch(on_device(stock.samples["picture"][rows]).float())
        with in_half_precision():
            found = model(frames)
        finding = functional.binary_cross_entropy_with_logits(found[:, 0], spine, weight) * 8
        on = spine * weight > 0
        reach, true = found[:, 1:].permute(0, 2, 3, 1)[on].clamp(max=4).exp() * 8, torch.stack([up[on], down[on]], 1)
        misfit = torch.log(torch.maximum(reach, true).sum(1) / torch.minimum(reach, true).sum(1))
        fitting = (misfit * weight[on]).sum() / (weight[on].sum() + 1)
        (finding + 2 * fitting).backward()
        return [("finding", finding.item()), ("fitting", fitting.item())]

    train(model, step, stock, plan.work / "detector.pt", plan.minutes, rate=4e-3)


def export_detector(work: Path) -> None:
    model = Detector()
    model.load_state_dict(torch.load(work / "detector.pt", map_location="cpu")["model"])
    export(model, torch.zeros(1, 1, ROWS, COLUMNS), [2, 3], [2, 3], WEIGHTS / "detector.onnx")
