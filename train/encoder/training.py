"""Train the encoder to put a line's columns next to the vectors of the glyphs that they show."""

import gc
import itertools
import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from newsspot.core.arrays import Ints
from newsspot.detect.strips import LINE_HEIGHT, normalised
from newsspot.match.learned.lattices.lattice import SHARPNESS
from newsspot.match.render.glyphs import TILE
from torch import Tensor, nn
from torch.nn import functional

from ..data.line_samples import WINDOW, LineSampler
from ..data.scenery import Scenery
from ..data.scripts import Script, load_scripts, rare_scripts, reference_stack
from ..loop import DEVICE, HAS_GPU, Plan, export, in_half_precision, load_exported, on_device, train
from ..places import GLYPH_ENCODER, WEIGHTS
from ..stock import Stock
from .alignment import MOST_LOOSE, alignment_losses
from .difficulty import Difficulty
from .glyph_bank import UNKNOWN, GlyphBank
from .network import GlyphEncoder, LineEncoder, as_batch
from .rivals import Rivals

_GROUPS, _STOCK = (48, 1_500_000) if HAS_GPU else (3, 30_000)
_LINES_IN_A_GROUP, _MOST_LABELS = 32, 72
_FROZEN_STATISTICS_FROM = 0.9
_LOOK_ALIKE_STEPS = 300
_UNTRIED, _PAST_READING = 0.3, 1.2  # nats for each label
_IMPOSSIBLE = 5000.0  # nats: the line has more labels than its columns can hold
_LEVELS = 25  # of a normalised strip's byte, for each standard deviation
_LINE = np.dtype([
    ("strip", np.int8, (LINE_HEIGHT, WINDOW)), ("labels", np.int32, _MOST_LABELS), ("length", np.int32),
    ("loose_start", np.int32), ("loose_end", np.int32), ("worth", np.float32),
])  # fmt: skip


class Encoders(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lines = LineEncoder()
        self.glyphs = GlyphEncoder(self.lines)


def _new_line(sampler: LineSampler, script: Script) -> tuple[Any, ...]:
    while True:
        sample = sampler.sample(script)
        fits = len(sample.labels) <= _MOST_LABELS and max(sample.loose_start, sample.loose_end) <= MOST_LOOSE
        if fits and sample.labels and UNKNOWN not in sample.labels:
            strip = np.rint(normalised(sample.picture) * _LEVELS).clip(-127, 127)
            labels = sample.labels + [0] * (_MOST_LABELS - len(sample.labels))
            return strip, labels, len(sample.labels), sample.loose_start, sample.loose_end, _UNTRIED


def _varied(strips: Tensor) -> Tensor:
    """Most strips are moved, bent and speckled a little, so that one that is shown again is not learnt by heart."""

    def noise(channels: int, rows: int, columns: int) -> Tensor:
        return torch.randn(len(strips), channels, rows, columns, device=DEVICE)

    size = LINE_HEIGHT, WINDOW
    rows, columns = (torch.linspace(-1, 1, side, device=DEVICE) for side in size)
    bend = functional.interpolate(noise(2, 3, 24), size, mode="bilinear") * 0.45 * noise(1, 1, 1).abs()
    shift = (bend + 0.7 * noise(2, 1, 1) + 0.5 * noise(2, 1, 1) * rows[:, None]) * (noise(1, 1, 1) > -0.8)
    grid = torch.stack([columns + shift[:, 0] * 2 / WINDOW, rows[:, None] + shift[:, 1] * 2 / LINE_HEIGHT], 3)
    moved = functional.grid_sample(strips[:, None] / _LEVELS, grid, "bicubic", "border", align_corners=True)
    speckle = functional.interpolate(noise(1, 20, 160), size, mode="bilinear") * 0.06 * noise(1, 1, 1).abs()
    return (moved * (1 + 0.07 * noise(1, 1, 1)) + speckle)[:, 0]


class _Trainer:
    def __init__(self, model: Encoders, stock: Stock, rivals: Rivals, difficulty: Difficulty) -> None:
        self._model, self._stock, self._rivals, self._difficulty = model, stock, rivals, difficulty
        self._noise = np.random.default_rng()
        self._last: tuple[Ints, Ints, Tensor, Tensor] | None = None

    def step(self) -> list[tuple[int, float]]:
        """Leave a batch's gradients in the model. Returns each group's script and loss, for the batch before."""
        scripts = self._noise.choice(len(self._stock.shares), _GROUPS, p=self._stock.shares)
        samples = self._stock.samples
        one, other = (self._stock.rows(scripts, _LINES_IN_A_GROUP, self._noise).ravel() for _ in range(2))
        rows = np.where(samples["worth"][one] > samples["worth"][other], one, other)
        lines = {name: samples[name][rows] for name in _LINE.names or ()}
        marks = self._noted() if self._last else []  # only now, so that the GPU worked while this batch was gathered
        self._last = scripts, rows, *self._backward(scripts, lines)
        return marks

    def _backward(self, scripts: Ints, lines: dict[str, np.ndarray]) -> tuple[Tensor, Tensor]:
        """Returns each line's loss for a label, and by how much each label was missed."""
        strips, labels, lengths, loose_starts, loose_ends, _ = map(on_device, lines.values())
        choice = self._rivals.chosen(on_device(scripts), labels.long().view(_GROUPS, _LINES_IN_A_GROUP, -1))
        with in_half_precision():
            columns = self._model.lines(as_batch(_varied(strips)))
            glyphs = self._model.glyphs(self._rivals.tiles_of(choice.numbers))
        logits = columns.view(_GROUPS, -1, columns.shape[2]) @ (SHARPNESS * glyphs)[choice.classes].mT
        log_chances = logits.log_softmax(2).view(*columns.shape[:2], -1)
        own = log_chances.gather(2, choice.labels[:, None].expand(-1, columns.shape[1], -1))
        losses = alignment_losses(own, labels, lines["length"].tolist(), loose_starts, loose_ends)
        is_possible = losses.detach() < _IMPOSSIBLE
        label_losses = losses.detach().clamp(min=0) * is_possible / lengths
        # Some generated lines are past reading. They must not drown out the rest of their script.
        weights = (is_possible / (1 + 1.5 * label_losses)).view(_GROUPS, -1)
        weights = (weights / (weights.mean(1, keepdim=True) + 1e-6)).flatten()
        ((losses * weights).sum() / lengths.sum()).backward()
        return label_losses, 1 - own.detach()[:, :, 1:].amax(1).exp()

    def _noted(self) -> list[tuple[int, float]]:
        assert self._last
        scripts, rows, losses, misses = self._last
        label_losses, samples = losses.cpu().numpy(), self._stock.samples
        samples["worth"][rows] = label_losses * (label_losses < _PAST_READING)
        places = np.arange(_MOST_LABELS)
        ends = samples["length"][rows] - samples["loose_end"][rows]
        is_shown = (places >= samples["loose_start"][rows, None]) & (places < ends[:, None])
        self._difficulty.note(samples["labels"][rows][is_shown], misses.cpu().numpy()[is_shown])
        return list(zip(scripts.tolist(), label_losses.reshape(_GROUPS, -1).mean(1).tolist(), strict=True))


def train_encoder(plan: Plan) -> None:
    rng, rare = random.Random(), rare_scripts(plan.work)
    scripts = load_scripts(plan.work) + rare
    names = ["rare" if script in rare else script.name for script in scripts]
    bank = GlyphBank(reference_stack(rare), scripts)
    difficulty = Difficulty(bank.labels_of, len(bank.tiles))
    sampler = LineSampler(scripts[0], Scenery(rng, 300), bank.labels_of, difficulty.of)
    stock = Stock(_LINE, [script.share for script in scripts], _STOCK)
    gc.freeze()  # the collector would otherwise walk the word lists again and again
    stock.keep_filled(lambda kind: _new_line(sampler, scripts[kind]), rng, plan.generators)

    model = Encoders()
    if plan.from_shipped:
        load_exported(model.lines, WEIGHTS / "line_encoder.onnx")
        load_exported(model.glyphs, GLYPH_ENCODER)
    rivals = Rivals(bank)
    trainer, steps = _Trainer(model, stock, rivals, difficulty), itertools.count()
    norms = [module for module in model.modules() if isinstance(module, nn.BatchNorm2d)]

    def step(done: float) -> list[tuple[str, float]]:
        if next(steps) % _LOOK_ALIKE_STEPS == 0:
            rivals.find_look_alikes(model.glyphs.eval())
            model.train()
            for norm in norms:
                # A batch holds only some scripts, so the run ends on the fixed statistics that the product will use.
                norm.train(done < _FROZEN_STATISTICS_FROM and not plan.from_shipped)
                norm.momentum = 0.02
        return [(names[script], loss) for script, loss in trainer.step()]

    rate = 2e-3 * (_GROUPS / 48) ** 0.5 * (0.5 if plan.from_shipped else 1)
    train(model, step, stock, plan.work / "encoder.pt", plan.minutes, rate)


def export_encoder(work: Path) -> None:
    model = Encoders()
    model.load_state_dict(torch.load(work / "encoder.pt", map_location="cpu")["model"])
    export(model.lines, torch.zeros(1, 1, LINE_HEIGHT, WINDOW), [3], [1], WEIGHTS / "line_encoder.onnx")
    export(model.glyphs, torch.zeros(2, 1, TILE, TILE), [0], [0], GLYPH_ENCODER)
