"""The encoder: lines become columns, and rendered glyphs become vectors that those columns are compared with."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

DIMENSIONS = 96
_WIDTH = 192


def as_batch(pictures: Tensor) -> Tensor:
    """From (n, rows, columns) to the layout that the convolutions are quickest with."""
    return pictures[:, None].contiguous(memory_format=torch.channels_last)


class Unit(nn.Sequential):
    """A convolution with batch normalisation."""

    def forward(self, x: Tensor) -> Tensor:
        convolution, norm = cast("nn.Conv2d", self[0]), self[1]
        if norm.training or not self.training:
            return norm(convolution(x))
        # Fixed statistics fold into the weights, which saves two passes over the activations.
        scale = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
        weight = convolution.weight * scale.view(-1, 1, 1, 1)
        bias = norm.bias - norm.running_mean * scale
        if convolution.in_channels == 1:
            bias = bias.detach()  # on a CPU, this one's gradient takes five times as long as the convolution
        return functional.conv2d(x, weight, bias, convolution.stride, convolution.padding, convolution.dilation)


def unit(rows: int, columns: int, inputs: int, outputs: int, stride: tuple[int, int] = (1, 1), gap: int = 1) -> Unit:
    padding = (rows - 1) // 2, gap * ((columns - 1) // 2)
    convolution = nn.Conv2d(inputs, outputs, (rows, columns), stride, padding, (1, gap), bias=False)
    return Unit(convolution, nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(x + self.layers(x))


def _trunk() -> nn.Sequential:
    """(n, 1, 32, width) to (n, 192, 1, width / 4)."""
    return nn.Sequential(
        unit(4, 4, 1, 24, (2, 2)), nn.ReLU(True),
        unit(4, 4, 24, 64, (2, 2)), nn.ReLU(True),
        Residual(unit(3, 3, 64, 64)),
        unit(3, 3, 64, 96, (2, 1)), nn.ReLU(True),
        nn.Conv2d(96, _WIDTH, (4, 1), bias=False), nn.BatchNorm2d(_WIDTH), nn.ReLU(True),
    )  # fmt: skip


class LineEncoder(nn.Module):
    """(n, 1, 32, width) to one unit vector for every 2 pixels, shaped (n, width / 2, 96)."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = _trunk()
        self.context = nn.Sequential(
            Residual(unit(1, 3, _WIDTH, _WIDTH), nn.ReLU(True), unit(1, 3, _WIDTH, _WIDTH)),
            Residual(unit(1, 3, _WIDTH, _WIDTH, gap=2), nn.ReLU(True), unit(1, 3, _WIDTH, _WIDTH)),
            # Case, and I against l, can only be told from letters further off.
            Residual(unit(1, 3, _WIDTH, _WIDTH, gap=5), nn.ReLU(True), unit(1, 3, _WIDTH, _WIDTH, gap=2)),
            Residual(unit(1, 3, _WIDTH, 2 * _WIDTH), nn.ReLU(True), unit(1, 1, 2 * _WIDTH, _WIDTH)),
        )
        self.head = nn.Conv2d(_WIDTH, 2 * DIMENSIONS, 1)

    def forward(self, lines: Tensor) -> Tensor:
        columns = self.head(self.context(self.trunk(lines))).permute(0, 2, 3, 1).flatten(1)
        return functional.normalize(columns.unflatten(1, (-1, DIMENSIONS)).float(), dim=2)


class GlyphEncoder(nn.Module):
    """(n, 1, 32, 32) to unit vectors, shaped (2 + n, 96): the blank, the gap between words, then the glyphs."""

    def __init__(self, lines: LineEncoder) -> None:
        super().__init__()
        self.trunk = _trunk()
        # The same filters look at both, so that shapes never trained on still look alike.
        for mine, theirs in zip(self.trunk.modules(), lines.trunk.modules(), strict=True):
            if isinstance(mine, nn.Conv2d):
                mine.weight = theirs.weight
        self.body = nn.Sequential(nn.Conv2d(_WIDTH, 256, (1, 8), bias=False), nn.BatchNorm2d(256), nn.ReLU(True))
        self.head = nn.Conv2d(256, DIMENSIONS, 1)
        self.spaces = nn.Parameter(torch.randn(2, DIMENSIONS) * 0.1)

    def forward(self, tiles: Tensor) -> Tensor:
        glyphs = self.head(self.body(self.trunk(tiles))).flatten(1).float()
        return functional.normalize(torch.cat([self.spaces, glyphs]), dim=1)
