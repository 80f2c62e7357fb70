"""Train the encoder to put a line's columns next to the vectors of the glyphs that they show."""

import random
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from newsspot.core.text import fold, scripts_in
from newsspot.detect.strips import LINE_HEIGHT, normalised
from newsspot.match.learned.lattice import SHARPNESS
from newsspot.match.render.fonts import FontStack
from newsspot.match.render.glyphs import TILE, Glyph, alphabet, glyph_tile, shape_id, spell
from torch import Tensor, nn

from .alignment import subtract_alignment
from .difficulty import Difficulty
from .encoder_network import DIMENSIONS, GlyphEncoder, LineEncoder
from .line_samples import WINDOW, LineSampler, Sample
from .loop import Plan, export, load_exported, train
from .places import GLYPH_ENCODER, WEIGHTS
from .scenery import Scenery
from .scripts import Script, load_scripts, rare_scripts, reference_stack

_SCRIPTS_PER_BATCH, _LINES_PER_SCRIPT = 3, 32
_FROZEN_STATISTICS_FROM = 0.8
_LARGE_ALPHABET, _REFRESHED = 600, 128


class GlyphBank:
    """Numbers the glyphs from 2, and remembers each one's last vector in order to find its look-alikes."""

    def __init__(self, fonts: FontStack, scripts: list[Script]) -> None:
        self.fonts = fonts
        self.numbers: dict[int, int] = {}
        self.tiles = np.zeros((40_000, TILE, TILE), np.uint8)
        self.vectors = torch.zeros(len(self.tiles), DIMENSIONS)
        self.alphabets = {s.code: torch.tensor([*map(self._number, alphabet(s.code, fonts))]) for s in scripts}
        self.labels_of = lru_cache(1_000_000)(self._labels_of)
        self.difficulty = Difficulty(self.labels_of, len(self.tiles))

    def _number(self, glyph: Glyph) -> int:
        shape = shape_id(glyph)
        if shape not in self.numbers:
            self.numbers[shape] = len(self.numbers) + 2
            self.tiles[self.numbers[shape]] = glyph_tile(glyph)
        return self.numbers[shape]

    def _labels_of(self, word: str) -> list[int]:
        """A non-joiner keeps a conjunct's letters apart, which folding alone would not."""
        parts = [word] if "Arab" in scripts_in(word) else word.split("\u200c")
        return [self._number(glyph) for part in parts for glyph in spell(fold(part), self.fonts) if glyph]

    @torch.no_grad()
    def refresh(self, script: Script, encoder: GlyphEncoder) -> None:
        """Most glyphs of a large alphabet are seldom shown, and their vectors would go stale."""
        everything = self.alphabets[script.code]
        if len(everything) > _LARGE_ALPHABET:
            self.alphabets[script.code] = everything.roll(_REFRESHED)
            numbers = everything[:_REFRESHED]
            with torch.autocast("cpu", torch.bfloat16):
                self.vectors[numbers] = encoder.eval()(_tensor(self.tiles[numbers] * np.float32(1 / 255)))[2:]

    def rivals(self, script: Script, shown: set[int], rng: random.Random) -> set[int]:
        """Glyphs that are not shown: a few at random, and the likest to some that are."""
        everything = self.alphabets[script.code]
        large = len(everything) > _LARGE_ALPHABET
        rivals = {int(everything[rng.randrange(len(everything))]) for _ in range(6)}
        absent = everything[~torch.isin(everything, torch.tensor(sorted(shown)))]
        if len(absent) > 2:
            anchors = rng.sample(sorted(shown), min(len(shown), 90 if large else 10))
            likest = (self.vectors[anchors] @ self.vectors[absent].T).topk(2).indices
            rivals |= {int(absent[rng.choice(pair)]) for pair in likest.tolist()}
        return rivals


class Encoders(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lines = LineEncoder()
        self.glyphs = GlyphEncoder(self.lines)


def _tensor(pictures: np.ndarray) -> Tensor:
    return torch.from_numpy(pictures)[:, None].contiguous(memory_format=torch.channels_last)


def _backward(model: Encoders, bank: GlyphBank, samples: list[Sample], numbers: list[int]) -> list[float]:
    """Leave the gradients of a batch in the model, and return each sample's loss."""
    with torch.autocast("cpu", torch.bfloat16):
        columns = model.lines(_tensor(np.stack([normalised(sample.picture) for sample in samples])))
        glyphs = model.glyphs(_tensor(bank.tiles[numbers] * np.float32(1 / 255)))
        logits = columns @ (SHARPNESS * glyphs).T
    bank.vectors[numbers] = glyphs[2:].detach()
    gradient = logits.detach().softmax(2, torch.float32)
    classes = np.arange(len(bank.tiles), dtype=np.int32)
    classes[numbers] = np.arange(2, len(numbers) + 2)
    losses = [
        subtract_alignment(chances, classes[sample.labels], sample.loose_start, sample.loose_end)
        for chances, sample in zip(gradient.numpy(), samples, strict=True)
    ]
    shown = np.bincount(np.concatenate([classes[sample.labels] for sample in samples]), minlength=len(numbers) + 2)
    bank.difficulty.note(numbers, -gradient.clamp(max=0).sum((0, 1))[2:].numpy() * (shown[2:] > 0), shown[2:])
    # Some generated lines are past reading. They must not drown out the rest of their script.
    lengths = np.array([len(sample.labels) for sample in samples])
    weights = (1 / (1 + 1.5 * np.array(losses) / lengths)).reshape(-1, _LINES_PER_SCRIPT)
    weights /= weights.mean(1, keepdims=True) * lengths.sum()
    logits.backward(gradient.mul_(torch.from_numpy(weights).float().view(-1, 1, 1)).bfloat16())
    return losses


def train_encoder(plan: Plan) -> None:
    rng, rare = random.Random(), rare_scripts(plan.work)
    scripts = load_scripts(plan.work) + rare
    bank = GlyphBank(reference_stack(rare), scripts)
    sampler = LineSampler(scripts[0], Scenery(rng), bank.labels_of, bank.difficulty.of)
    model = Encoders().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if plan.from_shipped:
        load_exported(model.lines, WEIGHTS / "line_encoder.onnx")
        load_exported(model.glyphs, GLYPH_ENCODER)

    def step(done: float) -> dict[str, float]:
        chosen = rng.choices(scripts, [script.share for script in scripts], k=_SCRIPTS_PER_BATCH)
        for script in chosen:
            bank.refresh(script, model.glyphs)
        for module in model.modules():
            if isinstance(module, nn.BatchNorm2d):
                # A batch holds few scripts, so the run ends on the fixed statistics that the product will use.
                module.train(done < _FROZEN_STATISTICS_FROM and not plan.from_shipped)
                module.momentum = 0.01
        samples, numbers = [], set()
        for script in chosen:
            batch = [
                sampler.sample(script, 0.8 if plan.from_shipped else min(0.8, 0.3 + done * 6))
                for _ in range(_LINES_PER_SCRIPT)
            ]
            shown = {label for sample in batch for label in sample.labels}
            numbers |= shown | bank.rivals(script, shown, rng)
            samples += batch
        numbers -= {0, 1}
        while len(numbers) % 32:  # few distinct shapes, so that compiled kernels are reused
            numbers.add(rng.choice(bank.alphabets[rng.choice(scripts[: -len(rare)]).code]).item())
        losses = np.reshape(_backward(model, bank, samples, sorted(numbers)), (len(chosen), -1)).sum(1)
        counts = np.reshape([len(sample.labels) for sample in samples], (len(chosen), -1)).sum(1)
        return {"rare" if s in rare else s.name: loss for s, loss in zip(chosen, losses / counts, strict=True)}

    train(model, step, rng, plan.work / "encoder.pt", plan, rate=1.3e-3 if plan.from_shipped else 2e-3)


def export_encoder(work: Path) -> None:
    model = Encoders()
    model.load_state_dict(torch.load(work / "encoder.pt")["model"])
    export(model.lines, torch.zeros(1, 1, LINE_HEIGHT, WINDOW), [3], [1], WEIGHTS / "line_encoder.onnx")
    export(model.glyphs, torch.zeros(2, 1, TILE, TILE), [0], [0], GLYPH_ENCODER)
