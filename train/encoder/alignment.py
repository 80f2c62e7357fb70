"""The encoder's loss: how unlikely a row of glyphs is, summed over all its warpings onto a line's columns."""

import torch
from torch import Tensor
from torch.nn import functional

MOST_LOOSE = 12
"""The labels at each end of a row that may be missing from the line."""

_NEVER = -1e4  # a log chance; minus infinity would spoil the gradient


def alignment_losses(
    log_chances: Tensor, labels: Tensor, lengths: list[int], loose_starts: Tensor, loose_ends: Tensor
) -> Tensor:
    """The loss of each line.

    `labels` are shaped (lines, labels), and `log_chances` (lines, columns, 1 + labels): the blank's, then each label's.
    """
    places = torch.arange(1, labels.shape[1] + 1, device=labels.device)
    # A doubled glyph keeps one place, so that a blank must stand between the two.
    is_new = functional.pad(labels[:, 1:] != labels[:, :-1], (1, 0), value=True)
    targets = (places * is_new).cummax(1).values

    steps = torch.arange(MOST_LOOSE, device=labels.device)
    last_places = (labels > 0).sum(1, keepdim=True) - MOST_LOOSE + steps
    first_targets = targets[:, :MOST_LOOSE] * (steps < loose_starts[:, None])
    last_targets = targets.gather(1, last_places.clamp(min=0)) * (steps >= MOST_LOOSE - loose_ends[:, None])
    before, after = (_columns_outside(own, log_chances.shape[2]) for own in (first_targets, last_targets))
    columns = torch.cat([before, log_chances, after], 1).transpose(0, 1)
    losses = functional.ctc_loss(columns, targets, [len(columns)] * len(lengths), lengths, reduction="none")
    # PyTorch adds the chances to the gradient, as it expects those of all classes. This takes them off again.
    total = log_chances.exp().sum((1, 2))
    return losses - (total - total.detach())


def _columns_outside(targets: Tensor, classes: int) -> Tensor:
    """Columns beyond a line's end, in which each of these labels may stand at no cost, with a blank on either side."""
    columns = torch.full((len(targets), 2 * MOST_LOOSE + 1, classes), _NEVER, device=targets.device)
    columns[:, :, 0] = 0
    columns[:, 1::2].scatter_(2, targets[:, :, None], 0)
    return columns
