"""Generated pieces of TV frames and pages, with the box of every line in them."""

import random

import cv2
import numpy as np
from newsspot.core.arrays import Floats, Grey
from newsspot.core.records.samples import Box
from newsspot.detect.spines import CELL_HEIGHT, CELL_WIDTH

from .scenery import Scenery
from .scripts import Script
from .typeset import Typesetter

ROWS, COLUMNS = 192, 320
_STOCK = 4000


class FrameSampler:
    def __init__(self, scripts: list[Script], scenery: Scenery) -> None:
        self.scripts, self.scenery = scripts, scenery
        self.rng: random.Random = scenery.rng
        self._stock = [self._new_ink() for _ in range(_STOCK // 4)]

    def _new_ink(self) -> Grey:
        rng = self.rng
        shares = [script.share for script in self.scripts]
        typesetter = Typesetter(rng.choices(self.scripts, shares)[0], self.scripts[0], rng)
        line = typesetter.line(34, 34 * rng.choice((0, 2, 5, 10, 16, 24, 30)))
        return line.ink if min(line.ink.shape) > 14 else self._new_ink()

    def _ink(self, height: int) -> Grey:
        """A line from the stock, which is renewed slowly because setting one costs more than painting it."""
        if self.rng.random() < 0.1:
            self._stock = [*self._stock[-_STOCK:], self._new_ink()]
        ink = self.rng.choice(self._stock)
        width = max(3, round(ink.shape[1] * height / len(ink) * self.rng.triangular(0.6, 1.3, 1)))
        return np.asarray(cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA))

    def sample(self) -> tuple[Grey, list[Box]]:
        rng = self.rng
        frame = self.scenery.background(ROWS, COLUMNS)
        boxes: list[Box] = []
        for _ in range(rng.randint(0, 4)):
            self._furniture(frame)
        y = rng.randint(-6, 40) if rng.random() < 0.92 else ROWS
        while y < ROWS - 8:
            height = round(np.exp(rng.triangular(np.log(5.5), np.log(120), np.log(15))))
            y = self._block(frame, boxes, y, height) + rng.choice((0, 0, 1, 3, 10, 30, 70))
        if rng.random() < 0.15:
            scale = rng.uniform(0.55, 0.9)
            small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            frame = np.asarray(cv2.resize(small, (COLUMNS, ROWS)))
        return self.scenery.spoilt(frame, 0.5), boxes

    def _furniture(self, frame: Floats) -> None:
        """Plates, rules and frames that hold no text."""
        rng = self.rng
        x, y = rng.randint(-100, COLUMNS), rng.randrange(ROWS)
        corner = x + rng.randint(8, 400), y + rng.choice((1, 2, rng.randint(4, 60)))
        cv2.rectangle(frame, (x, y), corner, rng.randrange(256), rng.choice((-1, -1, 1, 2)))

    def _block(self, frame: Floats, boxes: list[Box], top: int, height: int) -> int:
        """Paint a row of paragraphs or single lines, and return where it ends."""
        rng, scenery = self.rng, self.scenery
        x, bottom = rng.choice((rng.randint(-150, 0), rng.randint(0, 60), rng.randint(0, 200))), top
        while x < COLUMNS - height:
            count = rng.choice((1, 1, 1, 2, 3, 6)) if height < 40 else 1
            pitch, pad = round(height * rng.triangular(1.0, 1.9, 1.2)), round(height * rng.triangular(0.05, 0.6, 0.15))
            inks = [self._ink(max(5, round(height * rng.uniform(0.8, 1)))) for _ in range(count)]
            side = round(height * rng.triangular(0.2, 2.5, 0.4))
            width = max(ink.shape[1] for ink in inks) + 2 * side
            layer = np.zeros((pitch * (count - 1) + height + 2 * pad, width), np.uint8)
            centred = rng.random() < 0.4
            for number, ink in enumerate(inks):
                left, y = (width - ink.shape[1]) // 2 if centred else side, pad + number * pitch
                layer[y : y + len(ink), left : left + ink.shape[1]] = ink
                boxes.append(Box(x + left, top + y, x + left + ink.shape[1], top + y + len(ink)))
            area = frame[max(top, 0) : max(top + len(layer), 0), max(x, 0) : max(x + width, 0)]
            bare = rng.random() < (0.5 if height > 35 else 0.27)
            if area.size:
                plate, tone = scenery.tones()
                if bare:
                    tone = rng.uniform(170, 255) if rng.random() < 0.8 else rng.uniform(0, 90)
                else:
                    wide = frame[max(top, 0) : top + len(layer), max(x, 0) : x + width + rng.choice((0, 0, 400))]
                    scenery.plate(wide, plate)
                shown = layer[max(-top, 0) :, max(-x, 0) :][: len(area), : area.shape[1]]
                edged = (bare and abs(tone - area.mean()) < 110) or rng.random() < (0.6 if bare else 0.08)
                scenery.paint(area, np.ascontiguousarray(shown), tone, height, edged)
            x += width + (rng.choice((1, 2)) * height if bare else 0) + rng.choice((0, height * 2, 100, 400))
            bottom = max(bottom, top + len(layer))
            if rng.random() < 0.25:  # a logo's line and a caption beside it need not share a row
                top += rng.randint(0, height)
            height = max(6, round(height * rng.choice((1, rng.uniform(0.4, 1.5)))))
        return max(bottom, top + 4)


def targets(boxes: list[Box]) -> Floats:
    """For each cell: whether it lies on a line's spine, its weight, and its distances to that line's top and bottom."""
    maps = np.zeros((4, ROWS // CELL_HEIGHT, COLUMNS // CELL_WIDTH), np.float32)
    maps[1] = 1
    y = (np.arange(maps.shape[1]) + 0.5) * CELL_HEIGHT
    for left, top, right, bottom in boxes:
        height = bottom - top
        columns = slice(max(round(left / CELL_WIDTH), 0), max(round(right / CELL_WIDTH), 0))
        off_centre = np.abs(y - (top + bottom) / 2)
        spine = off_centre <= max(0.2 * height, CELL_HEIGHT / 2)
        maps[1, off_centre < 0.3 * height, columns] = 0
        maps[0, spine, columns] = 1
        cut = top < -0.2 * height or bottom > ROWS + 0.2 * height
        maps[1, spine, columns] = 0 if cut else np.clip(22 / height, 0.4, 2)
        maps[2, spine, columns] = (y[spine] - top)[:, None]
        maps[3, spine, columns] = (bottom - y[spine])[:, None]
    return maps
