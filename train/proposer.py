"""Train the small network that proposes the regions of a frame in which the detector is run."""

import random
from pathlib import Path

import numpy as np
import torch
from newsspot.core.arrays import Floats, Grey
from newsspot.core.records.samples import Box
from newsspot.detect.detector import in_blocks
from newsspot.detect.regions.proposer import CELL
from torch import Tensor, nn
from torch.nn import functional

from .data.frame_samples import COLUMNS, ROWS, FrameSampler
from .data.scenery import Scenery
from .data.scripts import load_scripts
from .encoder.network import Residual, unit
from .loop import Plan, export, load_exported, on_device, train
from .places import WEIGHTS
from .stock import Stock

_BATCH, _STOCK = 16, 6000
_BLOCKS = ROWS // 4, COLUMNS // 4, 16
_CELLS = ROWS // CELL, COLUMNS // CELL
_FRAME = np.dtype([("blocks", np.uint8, _BLOCKS), ("targets", np.float16, (2, *_CELLS))])
_LEAST_CONTRAST = 0.5


class RegionProposer(nn.Module):
    """From frames `in_blocks` to (n, 1, rows / 16, columns / 16): the logit that each cell holds text."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            unit(1, 1, 16, 16), nn.ReLU(True),
            unit(2, 2, 16, 16, (2, 2)), nn.ReLU(True),
            unit(3, 3, 16, 32, (2, 2)), nn.ReLU(True),
            Residual(unit(3, 3, 32, 32, gap=2)),
        )  # fmt: skip
        self.head = nn.Conv2d(32, 1, 1)

    def forward(self, blocks: Tensor) -> Tensor:
        return self.head(self.trunk(blocks.permute(0, 3, 1, 2) / 64 - 2))  # type: ignore[no-any-return]


def _targets(boxes: list[Box]) -> Floats:
    """For each cell, whether it holds text, and its weight. A cell that only touches a line may go either way."""
    is_text, weights = np.zeros(_CELLS, np.float32), np.ones(_CELLS, np.float32)
    for box in boxes:
        weights[_cells_of(box, 0)] = 0
    for box in boxes:
        cells = _cells_of(box, min(box.height / 3, CELL / 2))
        is_text[cells] = 1
        weights[cells] = max(1, 64 / box.width)  # a short word has few chances to be seen
    return np.stack([is_text, weights])


def _cells_of(box: Box, inset: float) -> tuple[slice, slice]:
    left, top = (max(int((edge + inset) // CELL), 0) for edge in (box.left, box.top))
    right, bottom = (max(int((edge - inset) // CELL) + 1, 0) for edge in (box.right, box.bottom))
    return slice(top, bottom), slice(left, right)


def train_proposer(plan: Plan) -> None:
    sampler = FrameSampler(load_scripts(plan.work), Scenery(random.Random(), 400))

    def new_frame(_: int) -> tuple[Grey, Floats]:
        picture, boxes = sampler.sample()
        return in_blocks(picture), _targets(boxes)

    stock, noise = Stock(_FRAME, [1], _STOCK), np.random.default_rng()
    stock.keep_filled(new_frame, sampler.rng, plan.generators)
    model = RegionProposer()
    if plan.from_shipped:
        load_exported(model, WEIGHTS / "proposer.onnx")

    def step(_: float) -> list[tuple[str, float]]:
        rows = stock.rows(np.zeros(1, np.int32), _BATCH, noise)[0]
        is_text, weights = on_device(stock.samples["targets"][rows]).float().unbind(1)
        # It must see fainter text than the detector was shown, or it would hide what the detector can still find.
        contrasts = noise.uniform(_LEAST_CONTRAST, 1.3, (_BATCH, 1, 1, 1)).clip(max=1).astype(np.float32)
        brightness = (1 - contrasts) * noise.uniform(0, 255, contrasts.shape).astype(np.float32)
        found = model(on_device(stock.samples["blocks"][rows] * contrasts + brightness))
        loss = functional.binary_cross_entropy_with_logits(found[:, 0], is_text, weights)
        loss.backward()  # type: ignore[no-untyped-call]
        return [("proposing", loss.item())]

    train(model, step, stock, plan.work / "proposer.pt", plan.minutes, rate=8e-3)


def export_proposer(work: Path) -> None:
    model = RegionProposer()
    model.load_state_dict(torch.load(work / "proposer.pt", map_location="cpu")["model"])
    export(model, torch.zeros(1, *_BLOCKS), [1, 2], [2, 3], WEIGHTS / "proposer.onnx")
