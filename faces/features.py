"""Describe a portrait by its local edges and textures, and project descriptions on their eigenfaces."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Grey
from .tracks import DESCRIPTION_LENGTH

_SIDE, _GRID = 64, 10
_WAVELENGTHS, _WAVE_DIRECTIONS, _EDGE_DIRECTIONS = (2.8, 4.7, 8.0), 8, 12
_TILTS = range(-18, 19, 3)  # degrees


class _Maps(NamedTuple):
    responses: Floats
    """Shaped (filters, rows, columns)."""
    mirrored: list[int]
    """The filter that each one becomes in a mirror."""


def description(portraits: Sequence[Grey]) -> Floats:
    """A unit vector, with a number for each filter in each cell. The product of two is their likeness, up to 1."""
    return _unit(np.sum([_describe(one) for one in portraits], axis=0))


def to_bytes(described: Floats) -> bytes:
    return np.round(described * 127 / max(float(np.abs(described).max()), 1e-9)).astype(np.int8).tobytes()


def from_bytes(stored: Sequence[bytes]) -> Floats:
    """Shaped (faces, DESCRIPTION_LENGTH)."""
    return _unit(np.frombuffer(b"".join(stored), np.int8).reshape(-1, DESCRIPTION_LENGTH).astype(np.float32))


def eigenfaces(described: Floats, most: int = 100) -> Floats:
    """Each face's direction from the mean face, along the set's principal components."""
    centred = described - described.mean(axis=0)
    variances, weights = np.linalg.eigh(centred @ centred.T)  # Turk and Pentland's way, for few faces
    return _unit(weights[:, -most:] * np.sqrt(np.maximum(variances[-most:], 0)))


def _describe(portrait: Grey) -> Floats:
    small = cv2.resize(portrait, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    face = _upright(np.sqrt(small.astype(np.float32) + 4))  # the root lifts shadows and dark skin
    return _unit(np.concatenate([_pooled(_textures(face)), _pooled(_edges(face))]))


def _upright(face: Floats) -> Floats:
    """Turned and shifted to where it is most like its mirror image. Eye cascades fail on small faces and glasses."""
    detail = _blurred(face, 0.7) - _blurred(face, 2.7)
    detail = np.tanh(detail / (detail[16:48, 16:48].std() + 1e-6))
    middle = (_SIDE - 1) / 2
    fits = []
    for tilt in _TILTS:
        turn = cv2.getRotationMatrix2D((middle, middle), tilt, 1)
        band = cv2.warpAffine(detail, turn, (_SIDE, _SIDE))[16:51]
        symmetry = cv2.matchTemplate(band[:, 9:55], np.fliplr(band[:, 17:47]).copy(), cv2.TM_CCOEFF_NORMED)[0]
        turn[0, 2] -= (symmetry.argmax() - len(symmetry) // 2) / 2
        fits.append((symmetry.max() - 0.002 * abs(tilt), turn))
    _, turn = max(fits, key=lambda fit: fit[0])
    return np.asarray(cv2.warpAffine(face, turn, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE), np.float32)


def _textures(face: Floats) -> _Maps:
    """Gabor energies, by wavelength and direction."""
    energies = np.abs(np.fft.ifft2(np.fft.fft2(face - face.mean()) * _gabor_bank())).astype(np.float32)
    mirrored = [
        wave * _WAVE_DIRECTIONS + -direction % _WAVE_DIRECTIONS
        for wave in range(len(_WAVELENGTHS))
        for direction in range(_WAVE_DIRECTIONS)
    ]
    return _Maps(energies / (_blurred(energies.mean(axis=0), 4) + 0.005), mirrored)


def _edges(face: Floats) -> _Maps:
    """Gradients by direction. Each pixel is shared between the two directions nearest to its own."""
    down, across = np.gradient(_blurred(face, 0.6))
    strength, half = np.hypot(down, across), _EDGE_DIRECTIONS // 2
    apart = np.arctan2(down, across) * (half / np.pi) - np.arange(_EDGE_DIRECTIONS, dtype=np.float32)[:, None, None]
    shares = np.maximum(1 - np.minimum(np.abs(apart), np.abs(apart + _EDGE_DIRECTIONS)), 0)
    mirrored = [(half - n) % _EDGE_DIRECTIONS for n in range(_EDGE_DIRECTIONS)]
    return _Maps(shares * (strength / (_blurred(strength, 4) + 0.015)), mirrored)


def _pooled(maps: _Maps) -> Floats:
    """Folding one half of the face on the other evens out a turned head and light from one side."""
    pooling, weights = _cells()
    cells = np.sqrt(pooling @ maps.responses @ pooling.T)
    folded = (cells + cells[maps.mirrored, :, ::-1])[:, :, : _GRID // 2]
    folded -= (folded * weights**2).sum(axis=(1, 2), keepdims=True) / (weights**2).sum()
    return _unit((folded * weights).ravel())


@cache
def _cells() -> tuple[Floats, Floats]:
    """How pixels pool into a row of cells, and each cell's weight, which falls off towards the background."""
    middles = np.linspace(-1, 1, _GRID)
    pooling = np.exp(-0.5 * ((np.linspace(-1, 1, _SIDE) - 0.8 * middles[:, None]) * _GRID / 0.8) ** 2)
    weights = np.exp(-1.7 * middles[: _GRID // 2] ** 2 - 0.8 * middles[:, None] ** 2)
    return (pooling / pooling.sum(axis=1, keepdims=True)).astype(np.float32), weights.astype(np.float32)


@cache
def _gabor_bank() -> Floats:
    """In the frequency domain."""
    across, down = np.meshgrid(np.fft.fftfreq(_SIDE), np.fft.fftfreq(_SIDE))
    angles = np.arange(_WAVE_DIRECTIONS) * np.pi / _WAVE_DIRECTIONS
    misses = [
        (across * wave - np.cos(a)) ** 2 + (down * wave - np.sin(a)) ** 2 for wave in _WAVELENGTHS for a in angles
    ]
    return np.asarray(np.exp(-(np.pi**2) / 2 * np.array(misses)), np.float32)


def _blurred(picture: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), sigma), np.float32)


def _unit(vectors: NDArray[np.floating]) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)
