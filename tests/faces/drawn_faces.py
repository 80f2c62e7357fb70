"""Faces are drawn, so that no photograph of a real person is in the repository."""

import cv2
import numpy as np


def drawn_head(person, take):
    """A head on 200 by 200 pixels, and its mask. Another `take` has another tilt, size, light and mouth."""
    own, chance = np.random.default_rng(person), np.random.default_rng([person, take])
    head, mask = np.zeros((2, 200, 200), np.uint8)

    def vary(middle, spread):
        return int(middle + own.uniform(-spread, spread))

    def oval(x, y, across, down, tone, tilt=0, line=-1):
        for layer, ink in ((head, tone), (mask, 255)):
            cv2.ellipse(layer, (x, y), (across, down), tilt, 0, 360, int(ink), line, cv2.LINE_AA)

    skin, width, eyes, apart, mouth = vary(150, 70), vary(50, 7), vary(90, 4), vary(22, 3), vary(138, 6)
    oval(100, vary(90, 10), width + vary(8, 8), vary(66, 10), vary(90, 80))
    oval(100, 106, width, vary(62, 8), skin)
    oval(vary(100, 20), vary(46, 8), vary(35, 12), vary(14, 8), vary(60, 50), vary(0, 30))
    brow, slant, thick, socket, has_glasses = vary(13, 4), vary(0, 16), vary(4, 2), vary(8, 2), own.random() < 0.3
    for side in (-1, 1):
        oval(100 + side * apart, eyes, 15, socket, skin * 0.6)
        oval(100 + side * apart, eyes, 7, 4, skin * 0.15)
        oval(100 + side * apart, eyes - brow, 14, thick, skin * 0.35, side * slant)
        if has_glasses:
            oval(100 + side * apart, eyes, 18, 13, 30, line=2)
    oval(100, mouth - vary(19, 3), vary(10, 4), 4, skin * 0.6)
    oval(100, mouth, vary(19, 6), int(chance.integers(3, 6)), skin * 0.45)
    folds = cv2.GaussianBlur(own.normal(size=(200, 200)), (0, 0), 3.5)
    light = 1 + chance.uniform(-0.2, 0.2) * np.linspace(-1, 1, 200)
    head = cv2.GaussianBlur(head * light * (1 + 0.6 * (folds + folds[:, ::-1])), (0, 0), 1.5)
    turn = cv2.getRotationMatrix2D((100, 100), chance.uniform(-5, 5), chance.uniform(0.92, 1.05))
    return cv2.warpAffine(head, turn, (200, 200)).clip(0, 255), cv2.warpAffine(mask, turn, (200, 200)) / 255


def scene(cast, take, backdrop):
    tones = np.random.default_rng(backdrop).integers(20, 220, (5, 8), np.uint8)
    picture = cv2.resize(tones, (640, 360), interpolation=cv2.INTER_CUBIC)
    for place, person in enumerate(cast, 1):
        head, mask = drawn_head(person, take)
        area = picture[30:230, 640 * place // (len(cast) + 1) - 100 + take % 3 * 4 :][:, :200]
        area[:] = head * mask + area * (1 - mask)
    return picture
