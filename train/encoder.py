"""Train the encoder to put a line's columns next to the vectors of the glyphs that they show."""

import gc
import random
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from newsspot.detect.strips import LINE_HEIGHT, normalised
from newsspot.match.learned.lattice import SHARPNESS
from newsspot.match.render.glyphs import BLANK, GAP, TILE
from torch import Tensor, nn

from .alignment import subtract_alignment
from .data.line_samples import WINDOW, LineSampler, Sample
from .data.scenery import Scenery
from .data.scripts import Script, load_scripts, rare_scripts, reference_stack
from .encoder_network import GlyphEncoder, LineEncoder, as_batch
from .glyph_bank import GlyphBank
from .loop import Plan, export, load_exported, train
from .places import GLYPH_ENCODER, WEIGHTS

_SCRIPTS_PER_BATCH, _LINES_PER_SCRIPT = 3, 32
_FROZEN_STATISTICS_FROM = 0.8
_SHAPE_STEP = 32  # glyphs come in multiples of this, so that compiled kernels are reused
_REPEATED = 8  # of a script's lines, which come again in its next batch
_PAST_READING = 1.0  # nats for each label


class Encoders(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lines = LineEncoder()
        self.glyphs = GlyphEncoder(self.lines)


class _Group(NamedTuple):
    """A batch's lines of one script, and the numbers of the glyphs that they choose among."""

    samples: list[Sample]
    numbers: list[int]


def _backward(model: Encoders, bank: GlyphBank, groups: list[_Group]) -> list[list[float]]:
    """Leave the gradients of a batch in the model, and return each sample's loss."""
    samples = [sample for group in groups for sample in group.samples]
    numbers = np.unique(np.concatenate([group.numbers for group in groups]))
    padded = np.pad(numbers, (0, -len(numbers) % _SHAPE_STEP), "edge")
    with torch.autocast("cpu", torch.bfloat16):
        columns = model.lines(as_batch(np.stack([normalised(sample.picture) for sample in samples])))
        glyphs = SHARPNESS * model.glyphs(bank.batch_of(padded))
        all_logits = [
            own_columns @ glyphs[np.r_[BLANK, GAP, 2 + np.searchsorted(numbers, group.numbers)]].T
            for group, own_columns in zip(groups, columns.split(_LINES_PER_SCRIPT), strict=True)
        ]
    bank.vectors[padded] = glyphs[2:].detach() / SHARPNESS
    label_count = sum(len(sample.labels) for sample in samples)
    gradients, losses = [], []
    for group, logits in zip(groups, all_logits, strict=True):
        gradient, own_losses = _gradient(bank, group, logits.detach())
        gradients.append(gradient.div_(label_count).bfloat16())
        losses.append(own_losses)
    torch.autograd.backward(all_logits, gradients)
    return losses


def _gradient(bank: GlyphBank, group: _Group, logits: Tensor) -> tuple[Tensor, list[float]]:
    gradient = logits.softmax(2, torch.float32)
    classes = np.arange(len(bank.tiles), dtype=np.int32)
    classes[group.numbers] = np.arange(2, len(group.numbers) + 2)
    labels = [classes[sample.labels] for sample in group.samples]
    losses = [
        subtract_alignment(chances, own_labels, sample.loose_start, sample.loose_end)
        for chances, own_labels, sample in zip(gradient.numpy(), labels, group.samples, strict=True)
    ]
    shown = np.bincount(np.concatenate(labels), minlength=len(group.numbers) + 2)[2:]
    missed = -np.minimum(gradient.numpy(), 0).sum((0, 1))[2:]
    bank.difficulty.note(group.numbers, missed * (shown > 0), shown)
    # Some generated lines are past reading. They must not drown out the rest of their script.
    weights = 1 / (1 + 1.5 * np.array(losses) / [len(own_labels) for own_labels in labels])
    return gradient.mul_(torch.from_numpy(weights / weights.mean()).float().view(-1, 1, 1)), losses


def _with_strangers(numbers: set[int], pool: set[int], rng: random.Random) -> list[int]:
    """Add glyphs of the batch's other scripts, so that scripts are told apart too."""
    own = numbers - {BLANK, GAP}
    strangers = sorted(pool - numbers - {BLANK, GAP})
    wanted = _SHAPE_STEP + -(len(own) + 2) % _SHAPE_STEP
    return sorted(own.union(rng.sample(strangers, min(wanted, len(strangers)))))


def _shown_again(sample: Sample, rng: random.Random) -> Sample:
    """A sample moved by a pixel or so, so that its noise is not learnt by heart."""
    height_scale = rng.uniform(0.94, 1.04)
    shift = rng.uniform(-1.5, 1.5), (1 - height_scale) * LINE_HEIGHT / 2 + rng.uniform(-0.7, 0.7)
    matrix = np.array([[1, 0, shift[0]], [0, height_scale, shift[1]]])
    size = WINDOW, LINE_HEIGHT
    picture = cv2.warpAffine(sample.picture, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return sample._replace(picture=picture)


def _worth_repeating(samples: list[Sample], losses: list[float]) -> list[Sample]:
    """Those that were read worst, but for any that are past reading."""
    readable = [at for at, sample in enumerate(samples) if losses[at] < _PAST_READING * len(sample.labels)]
    readable.sort(key=lambda at: -losses[at])
    return [samples[at] for at in readable[:_REPEATED]]


def train_encoder(plan: Plan) -> None:
    rng, rare = random.Random(), rare_scripts(plan.work)
    scripts = load_scripts(plan.work) + rare
    bank = GlyphBank(reference_stack(rare), scripts)
    sampler = LineSampler(scripts[0], Scenery(rng), bank.labels_of, bank.difficulty.of)
    model = Encoders().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if plan.from_shipped:
        load_exported(model.lines, WEIGHTS / "line_encoder.onnx")
        load_exported(model.glyphs, GLYPH_ENCODER)
        for numbers in torch.cat(list(bank.alphabets.values())).unique().split(256):
            bank.refresh(numbers, model.glyphs.eval())
    to_repeat: dict[Script, list[Sample]] = {}

    def step(done: float) -> dict[str, float]:
        chosen = rng.choices(scripts, [script.share for script in scripts], k=_SCRIPTS_PER_BATCH)
        model.train()
        for module in model.modules():
            if isinstance(module, nn.BatchNorm2d):
                # A batch holds few scripts, so the run ends on the fixed statistics that the product will use.
                module.train(done < _FROZEN_STATISTICS_FROM and not plan.from_shipped)
                module.momentum = 0.01
        hardness = 0.8 if plan.from_shipped else min(0.8, 0.3 + done * 6)
        lines, glyphs, fresh_counts = [], [], []
        for script in chosen:
            bank.refresh_some(script, model.glyphs)
            repeated = [_shown_again(sample, rng) for sample in to_repeat.pop(script, [])]
            fresh = [sampler.sample(script, hardness) for _ in range(_LINES_PER_SCRIPT - len(repeated))]
            shown = {label for sample in fresh + repeated for label in sample.labels}
            lines.append(fresh + repeated)
            glyphs.append(shown | bank.rivals(script, shown, rng))
            fresh_counts.append(len(fresh))
        pool = set[int]().union(*glyphs)
        groups = [_Group(own, _with_strangers(numbers, pool, rng)) for own, numbers in zip(lines, glyphs, strict=True)]
        all_losses = _backward(model, bank, groups)
        figures = {}
        for script, samples, losses, count in zip(chosen, lines, all_losses, fresh_counts, strict=True):
            to_repeat[script] = _worth_repeating(samples[:count], losses)
            label_count = sum(len(sample.labels) for sample in samples[:count])
            figures["rare" if script in rare else script.name] = sum(losses[:count]) / label_count
        return figures

    gc.freeze()  # the collector would otherwise walk the word lists again and again
    train(model, step, rng, plan.work / "encoder.pt", plan, rate=8e-4 if plan.from_shipped else 2e-3)


def export_encoder(work: Path) -> None:
    model = Encoders()
    model.load_state_dict(torch.load(work / "encoder.pt")["average"])
    export(model.lines, torch.zeros(1, 1, LINE_HEIGHT, WINDOW), [3], [1], WEIGHTS / "line_encoder.onnx")
    export(model.glyphs, torch.zeros(2, 1, TILE, TILE), [0], [0], GLYPH_ENCODER)
