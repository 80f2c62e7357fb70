"""Choose the glyphs that each group of lines must tell its own from. All of them would cost more than the lines do."""

from typing import NamedTuple

import torch
from newsspot.match.render.glyphs import BLANK, GAP
from torch import Tensor

from ..loop import DEVICE, HAS_GPU, in_half_precision
from .glyph_bank import GlyphBank
from .network import GlyphEncoder, as_batch

_CLASSES, _GLYPHS_FOR_A_GROUP = (768, 128) if HAS_GPU else (384, 48)
_LARGE_ALPHABET = 700
_LOOK_ALIKES, _LOOK_ALIKES_TAKEN = 8, 3
_AT_ONCE = 2048  # glyphs


class Choice(NamedTuple):
    """`numbers` are the glyphs to encode, after the blank and the gap. A group's `classes` are places among those."""

    numbers: Tensor
    classes: Tensor
    labels: Tensor
    """Each line's labels as places among its group's classes, after that of the blank."""


class Rivals:
    def __init__(self, bank: GlyphBank) -> None:
        self._tiles = torch.from_numpy(bank.tiles).to(DEVICE)
        self._alphabets = torch.from_numpy(bank.alphabets).to(DEVICE)
        self._is_small = self._alphabets.sum(1, keepdim=True) < _LARGE_ALPHABET
        self._look_alikes = torch.zeros(len(bank.tiles), _LOOK_ALIKES, dtype=torch.int64, device=DEVICE)

    def tiles_of(self, numbers: Tensor) -> Tensor:
        return as_batch(self._tiles[numbers] / 255)

    @torch.no_grad()
    def find_look_alikes(self, encoder: GlyphEncoder) -> None:
        parts = torch.arange(len(self._tiles), device=DEVICE).split(_AT_ONCE)
        with in_half_precision():
            vectors = torch.cat([encoder(self.tiles_of(part))[GAP + 1 :] for part in parts])
        for part in parts:
            self._look_alikes[part] = (vectors[part] @ vectors.T).topk(_LOOK_ALIKES + 1).indices[:, 1:]

    def chosen(self, scripts: Tensor, labels: Tensor) -> Choice:
        """`labels` are shaped (groups, lines, labels), and each group is of one script."""
        shown = labels.flatten(1)
        taken = torch.randperm(_LOOK_ALIKES, device=DEVICE)[:_LOOK_ALIKES_TAKEN]
        is_shown = torch.zeros_like(self._alphabets[scripts]).scatter_(1, shown, True)
        is_alike = torch.zeros_like(is_shown).scatter_(1, self._look_alikes[:, taken][shown].flatten(1), True)
        # What is shown comes first, then its likely rivals, then the rest of its script, then other scripts.
        rank = 8 * is_shown + self._alphabets[scripts] * (2 + 2 * (is_alike | self._is_small[scripts]))
        rank = rank + torch.rand(rank.shape, device=DEVICE)
        rank[:, BLANK], rank[:, GAP] = 101, 100
        numbers = rank.amax(0).topk(GAP + 1 + _CLASSES + _GLYPHS_FOR_A_GROUP * len(scripts)).indices
        classes = rank[:, numbers].topk(_CLASSES).indices
        places = torch.arange(_CLASSES, device=DEVICE).expand_as(classes)
        place_of = torch.zeros_like(rank, dtype=torch.int64).scatter_(1, numbers[classes], places)
        own_labels = place_of.gather(1, shown).view_as(labels).flatten(0, 1)
        return Choice(numbers[GAP + 1 :], classes, torch.nn.functional.pad(own_labels, (1, 0)))
