"""Find faces with OpenCV's stock Haar cascades: a coarse scan of the frame, then a close look at each place."""

import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Grey
from ..core.records import Box

PORTRAIT_SIDE = 96
SCAN_ROWS = 144
"""A frame is scanned at this height, where the cascade's 20 pixels are a seventh of it."""

_FRONT, _PROFILE = "frontalface_alt2", "profileface"
_PORTRAIT_SPAN = 1.5  # in face widths: the hair and the jaw tell people apart too
_CLOSE_FACE, _CLOSE_SPAN = 60, 1.8  # from twice its own size up, a cascade tries every position and not every other
_SURE_VOTES, _EXPECTED_VOTES = 4, 2
_ASTRAY = _CLOSE_FACE / 4  # a faint face this far from where one is expected is a hat or a collar
_MOST_FACES = 8
_cascades = threading.local()  # a cascade keeps its picture between steps


class Face(NamedTuple):
    box: Box
    votes: int
    """How many of the cascade's windows agreed."""
    is_frontal: bool


def shrunk(picture: Grey, rows: int) -> Grey:
    """About `rows` high in a landscape frame, and with as many pixels in a frame of any other shape."""
    scale = min(rows * (16 / 9 / picture.size) ** 0.5, 1)
    size = max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def places_of_faces(small: Grey, scale: float, in_profile: bool = False) -> list[Box]:
    """Where a close look is worth its cost, largest first. `scale` is frame pixels to one of `small`."""
    windows = _windows(_FRONT, small, 1.2, 1) if not in_profile else _profiles(small, 1.25, 1)
    boxes = [_box(x + side / 2, y + side / 2, side, scale) for x, y, side, _ in windows]
    return sorted(boxes, key=lambda box: -box.width)[:_MOST_FACES]


def face_near(picture: Grey, place: Box, is_expected: bool = False) -> Face | None:
    """The face of about this size and place, seen from the front or else from either side."""
    side = round(_CLOSE_FACE * _CLOSE_SPAN)
    close = cut_out(picture, place, _CLOSE_SPAN, side)
    sizes = round(_CLOSE_FACE * 0.75), round(_CLOSE_FACE * 1.4)
    doubters = (_EXPECTED_VOTES if is_expected else _SURE_VOTES) - 1
    windows, is_frontal = _windows(_FRONT, close, 1.08, doubters, *sizes), True
    if not windows:
        windows, is_frontal = _profiles(close, 1.1, doubters, *sizes), False
    if not windows:
        return None
    x, y, width, votes = max(windows, key=lambda window: window[3])
    if votes < 2 * _SURE_VOTES and is_expected and max(abs(edge + (width - side) / 2) for edge in (x, y)) > _ASTRAY:
        return None
    scale = place.width * _CLOSE_SPAN / side
    across, down = (
        middle + (edge + (width - side) / 2) * scale for middle, edge in zip(centre(place), (x, y), strict=True)
    )
    return Face(_box(across, down, width * scale), votes, is_frontal)


def faces_in_still(picture: Grey) -> list[Face]:
    """A still has no later frame to make up for a miss, so it gets a finer scan."""
    small = shrunk(picture, 2 * SCAN_ROWS)
    faces: list[Face] = []
    for place in places_of_faces(small, len(picture) / len(small)):
        if (face := face_near(picture, place)) and not any(overlap(face.box, other.box) for other in faces):
            faces.append(face)
    return faces


def portrait(picture: Grey, box: Box) -> Grey:
    return cut_out(picture, box, _PORTRAIT_SPAN, PORTRAIT_SIDE)


def cut_out(picture: Grey, box: Box, span: float, side: int) -> Grey:
    """A square of `span` times the box's width round its centre. The frame's edge is drawn out where need be."""
    reach, (across, down) = max(box.width * span, 2), centre(box)
    # Every so many pixels are enough, or a close-up would cost far more than a small face.
    step = max(int(reach / side / 2), 1)
    count = round(reach / step)
    first = np.array([across, down]) - step * (count - 1) / 2 - 0.5
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    square = cv2.warpAffine(picture, np.c_[np.eye(2) * step, first], (count, count), None, flags, cv2.BORDER_REPLICATE)
    interpolation = cv2.INTER_AREA if count > side else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(square, (side, side), interpolation=interpolation), np.uint8)


def centre(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def overlap(one: Box, other: Box) -> bool:
    """Whether two boxes are too close to be two faces."""
    return bool(np.abs(np.subtract(centre(one), centre(other))).max() < 0.6 * max(one.width, other.width))


def _box(across: float, down: float, side: float, scale: float = 1) -> Box:
    left, top, width = (round(value * scale) for value in (across - side / 2, down - side / 2, side))
    return Box(left, top, left + width, top + width)


def _profiles(picture: Grey, step: float, doubters: int, least: int = 0, most: int = 0) -> list[tuple[int, ...]]:
    """The cascade knows one side only."""
    mirrored = _windows(_PROFILE, np.fliplr(picture).copy(), step, doubters, least, most)
    others = [(picture.shape[1] - x - side, y, side, votes) for x, y, side, votes in mirrored]
    return _windows(_PROFILE, picture, step, doubters, least, most) + others


def _windows(
    kind: str, picture: Grey, step: float, doubters: int, least: int = 0, most: int = 0
) -> list[tuple[int, ...]]:
    """The left, top, side and votes of each group of more than `doubters` windows."""
    if kind not in vars(_cascades):
        file = Path(cv2.__file__).parent / "data" / f"haarcascade_{kind}.xml"
        setattr(_cascades, kind, cv2.CascadeClassifier(str(file)))
    found, votes = getattr(_cascades, kind).detectMultiScale2(picture, step, doubters, 0, (least, least), (most, most))
    return sorted((int(x), int(y), int(side), int(count)) for (x, y, side, _), count in zip(found, votes, strict=True))
