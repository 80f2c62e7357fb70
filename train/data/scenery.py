"""Generated pictures without text, and the ways that text is painted on them and then spoilt."""

import random

import cv2
import numpy as np
from newsspot.core.arrays import Floats, Grey

_SIZE = 768


def _clouds(noise: np.random.Generator, slope: float) -> Floats:
    """Noise with the power spectrum of a photograph."""
    total = np.zeros((_SIZE, _SIZE), np.float32)
    for cells in (3, 6, 12, 24, 48, 96, 192, 384):
        octave = noise.standard_normal((cells, cells), np.float32)
        total += cv2.resize(octave, (_SIZE, _SIZE), interpolation=cv2.INTER_CUBIC) / cells**slope
    return np.asarray(total / total.std())


def _pattern(rng: random.Random, noise: np.random.Generator) -> Grey:
    """A texture of the kind that passes for text: stripes, windows, bricks, crowds, leaves."""
    kind, pitch = rng.randrange(5), rng.randint(4, 40)
    if kind == 0:
        cell = noise.integers(0, 256, (rng.randint(1, 4), rng.randint(1, 4)), np.uint8)
        cell = np.asarray(cv2.resize(cell, (pitch, rng.randint(4, 40)), interpolation=cv2.INTER_NEAREST))
        picture = np.tile(cell, (_SIZE // 4, _SIZE // 4))[:_SIZE, :_SIZE].copy()
    elif kind == 1:
        picture = np.clip(128 + 50 * _clouds(noise, rng.uniform(-0.4, 0.4)), 0, 255).astype(np.uint8)
    else:
        picture = np.full((_SIZE, _SIZE), rng.randrange(256), np.uint8)
        for _ in range(2500):
            x, y, tone = rng.randrange(_SIZE), rng.randrange(_SIZE), rng.randrange(256)
            if kind == 2:
                cv2.line(
                    picture, (x, y), (x + rng.randint(-pitch, pitch), y + rng.randint(-40, 40)), tone, rng.randint(1, 3)
                )
            elif kind == 3:
                cv2.circle(picture, (x, y), rng.randint(2, 3 + pitch // 2), tone, -1, cv2.LINE_AA)
            else:
                x, y = x // pitch * pitch, y // (pitch + 5) * (pitch + 5)
                cv2.rectangle(picture, (x, y), (x + pitch - rng.randint(2, 4), y + pitch), tone, -1)
    turn = cv2.getRotationMatrix2D((_SIZE / 2, _SIZE / 2), rng.choice((0, 0, rng.uniform(-90, 90))), 1)
    return np.asarray(cv2.warpAffine(picture, turn, (_SIZE, _SIZE), borderMode=cv2.BORDER_REFLECT))


def _scene(rng: random.Random, noise: np.random.Generator, patterns: list[Grey]) -> Grey:
    """Shapes of all sizes that hide one another, as objects do, some of them textured."""
    picture = np.full((_SIZE, _SIZE), rng.randrange(256), np.uint8)
    count = rng.choice((30, 100, 300, 1000))
    for number in range(count):
        size = int(400 / (1 + number) ** rng.uniform(0.3, 0.7)) + 2
        x, y, tone = rng.randrange(_SIZE), rng.randrange(_SIZE), rng.randrange(256)
        shape, stroke = rng.randrange(5), rng.choice((-1, -1, -1, 1, 2, 4))
        if shape == 0:
            cv2.rectangle(picture, (x, y), (x + rng.randint(2, 2 * size), y + rng.randint(2, size)), tone, stroke)
        elif shape == 1:
            corners = noise.integers(-size, size, (rng.randint(3, 6), 2)) + np.array([x, y])
            cv2.fillPoly(picture, [corners], tone, cv2.LINE_AA)
        elif shape == 2 and number < 30:
            picture[y : y + 2 * size, x : x + 2 * size] = rng.choice(patterns)[y : y + 2 * size, x : x + 2 * size]
        else:
            axes = size, rng.randint(1, size)
            cv2.ellipse(picture, (x, y), axes, rng.uniform(0, 180), 0, 360, tone, stroke, cv2.LINE_AA)
    bend = rng.choice((0, 0, 3, 10))
    columns, rows = np.meshgrid(*[np.arange(_SIZE, dtype=np.float32)] * 2)
    shade = _clouds(noise, rng.uniform(0.4, 1.2))
    bent = cv2.remap(picture, columns + bend * shade, rows + bend * shade.T, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    soft = cv2.GaussianBlur(bent, (0, 0), rng.choice((0.4, 0.7, 1, 2, 4)))
    return np.asarray(np.clip(soft + rng.uniform(3, 35) * shade, 0, 255).astype(np.uint8))


class Scenery:
    def __init__(self, rng: random.Random, count: int = 160) -> None:
        self.rng, noise = rng, np.random.default_rng(rng.getrandbits(32))
        patterns = [_pattern(rng, noise) for _ in range(count // 4)]
        self._scenes = patterns + [_scene(rng, noise, patterns) for _ in range(count - len(patterns))]
        self._grain = noise.standard_normal((1200, 1400), np.float32)

    def background(self, rows: int, columns: int) -> Floats:
        rng = self.rng
        zoom = max(2 ** rng.uniform(-1.2, 1.3), rows / _SIZE, columns / _SIZE)
        height, width = max(1, int(rows / zoom)), max(1, int(columns / zoom))
        y, x = rng.randint(0, _SIZE - height), rng.randint(0, _SIZE - width)
        part = cv2.resize(rng.choice(self._scenes)[y : y + height, x : x + width], (columns, rows))
        contrast = rng.triangular(0.25, 1, 0.9)
        return np.asarray(part * np.float32(contrast) + np.float32(rng.uniform(0, 255 * (1 - contrast))))

    def grain(self, rows: int, columns: int) -> Floats:
        y, x = self.rng.randint(0, 1200 - rows), self.rng.randint(0, 1400 - columns)
        return self._grain[y : y + rows, x : x + columns]

    def tones(self) -> tuple[float, float]:
        """A plate's brightness and its ink's."""
        contrast = self.rng.triangular(75, 255, 235)
        dark = self.rng.uniform(0, 255 - contrast)
        return (dark, dark + contrast) if self.rng.random() < 0.55 else (dark + contrast, dark)

    def plate(self, area: Floats, tone: float) -> None:
        """Cover an area with a plate, which may be translucent or shaded."""
        rng = self.rng
        opacity = rng.choice((1, 1, 1, rng.uniform(0.55, 0.9)))
        area *= 1 - opacity
        area += tone * opacity
        if rng.random() < 0.3:
            area += np.linspace(-1, 1, len(area), dtype=np.float32)[:, None] * rng.uniform(-30, 30)
        if rng.random() < 0.12 and area.size:  # gloss
            area += cv2.resize(self.grain(5, 1), (1, len(area))) * rng.uniform(8, 28)

    def paint(self, area: Floats, ink: Grey, tone: float, height: float, edged: bool) -> None:
        """Paint ink whose line is `height` pixels high, with an outline or a shadow if `edged`."""
        rng = self.rng
        if edged:
            edge_tone = rng.uniform(0, tone * 0.3) if tone > 128 else rng.uniform(200, 255)
            reach = max(1, round(height * rng.uniform(0.03, 0.09)))
            edge = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
            style = rng.random()
            if style < 0.16:
                edge = np.roll(edge if style < 0.11 else ink, (reach, reach), (0, 1))
            elif style < 0.22:  # letters that stand out as blocks
                for step in range(1, 2 * reach + 1):
                    edge = cv2.max(edge, np.roll(ink, (2 * step, step), (0, 1)))
            elif style < 0.35:
                edge = cv2.GaussianBlur(edge, (0, 0), reach)
            elif style < 0.39:
                area += (tone - area) * (cv2.dilate(edge, np.ones((reach + 2,) * 2, np.uint8)) * np.float32(1 / 255))
            area += (edge_tone - area) * (edge * np.float32(1 / 255))
        shade = np.linspace(-1, 1, len(area), dtype=np.float32)[:, None] * rng.choice((0, 0, 0, rng.uniform(-40, 40)))
        if rng.random() < 0.08:  # some words in another colour
            first = rng.randrange(area.shape[1])
            shade = np.repeat(shade, area.shape[1], 1)
            shade[:, first : first + rng.randint(30, 200)] += (128 - tone) * rng.uniform(0.2, 0.6)
        area += (tone + shade - area) * (ink * np.float32(1 / 255))

    def spoilt(self, picture: Floats, strength: float = 1.0) -> Grey:
        """Blur, sharpening, noise and compression."""
        rng = self.rng
        if rng.random() < 0.35:
            picture = np.asarray(cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.3, 0.3 + 0.7 * strength)))
        if rng.random() < 0.12:
            picture = np.asarray(cv2.addWeighted(picture, 1.8, cv2.blur(picture, (3, 3)), -0.8, 0))
        noisy = np.clip(picture + self.grain(*picture.shape) * rng.uniform(0, 2.6) ** 2, 0, 255).astype(np.uint8)
        if rng.random() < 0.3:
            return noisy
        quality = round(rng.uniform(55 - 40 * strength, 90))
        return np.asarray(cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0))
