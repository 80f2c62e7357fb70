"""Cut a strip into word images by the gaps in its ink."""

import cv2
import numpy as np

from ..core.arrays import Floats, Grey


def ink_of(strip: Grey) -> Floats:
    """From 0 for the ground to 1 for ink, whichever is darker, without rules or the edges of other lines."""
    level, bright = cv2.threshold(strip[2:-2], 0, 1, cv2.THRESH_OTSU)
    if bright.all() or not bright.any():
        return np.zeros(strip.shape, np.float32)
    dark_tone, bright_tone = (strip[2:-2][bright == side].mean() for side in (0, 1))
    ground, ink = (dark_tone, bright_tone) if bright.mean() < 0.5 else (bright_tone, dark_tone)
    cover = np.clip((strip - np.float32(level)) * np.float32(1.5 / (ink - ground)) + 0.5, 0, 1).astype(np.float32)
    cover[(cover > 0.5).mean(1) > 0.92] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats((cover > 0.5).view(np.uint8))
    top, bottom = stats[:, cv2.CC_STAT_TOP], stats[:, cv2.CC_STAT_TOP] + stats[:, cv2.CC_STAT_HEIGHT]
    stray = ((top == 0) & (bottom < 5)) | ((bottom == len(strip)) & (top > len(strip) - 5))
    cover[stray[labels]] = 0
    return cover


def word_spans(ink: Floats) -> list[tuple[int, int]]:
    """The columns of each word. A space is a gap clearly wider than those between letters."""
    edges = np.flatnonzero(np.diff(np.r_[False, ink.max(0) > 0.5, False]))
    if not len(edges):
        return []
    lefts, rights = edges[::2], edges[1::2]
    gaps = np.minimum(lefts[1:] - rights[:-1], len(ink) // 3).astype(np.uint8)
    between_letters = cv2.threshold(gaps, 0, 1, cv2.THRESH_OTSU)[0] if len(gaps) else 0
    spaces = gaps > np.clip(between_letters, len(ink) / 12, len(ink) / 4)
    return list(zip(lefts[np.r_[True, spaces]].tolist(), rights[np.r_[spaces, True]].tolist(), strict=True))
