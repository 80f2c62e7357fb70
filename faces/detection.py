"""Find faces with OpenCV's stock Haar cascades: a coarse scan of the frame, then a close look at each place."""

import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Grey
from ..core.records.samples import Box
from .tracks import PORTRAIT_SIDE, centre

SCAN_ROWS = 144
"""A frame is scanned at this height, where the cascade's 20 pixels are a seventh of it."""

_PORTRAIT_SPAN = 1.5  # in face widths: the hair and the jaw tell people apart too
# A close look scales a face to this width, at which a cascade tries every position and not every other one.
_CLOSE_FACE = 60
_CLOSE_SPAN = 1.8  # in face widths
_CLOSE_SIZES = round(_CLOSE_FACE * 0.75), round(_CLOSE_FACE * 1.4)
_ANY_SIZE = 0, 0
_SCAN_VOTES, _EXPECTED_VOTES, _SURE_VOTES = 2, 2, 4
CLEAR_VOTES = 8
_ASTRAY = _CLOSE_FACE / 4  # a faint face this far from where one is expected is a hat or a collar
_MOST_FACES = 8


class Face(NamedTuple):
    box: Box
    votes: int
    """How many of the cascade's windows agreed."""
    is_frontal: bool


class _Square(NamedTuple):
    """Where a group of a cascade's windows found a face."""

    left: int
    top: int
    side: int
    votes: int

    @property
    def middle(self) -> tuple[float, float]:
        return self.left + self.side / 2, self.top + self.side / 2


class _Cascades(threading.local):
    """Each thread has its own, as a cascade keeps the picture that it is working on."""

    def __init__(self) -> None:
        folder = Path(cv2.__file__).parent / "data"
        self.frontal = cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))
        self.profile = cv2.CascadeClassifier(str(folder / "haarcascade_profileface.xml"))


_cascades = _Cascades()


def shrunk(picture: Grey, rows: int) -> Grey:
    """About `rows` high in a landscape frame, and with as many pixels in a frame of any other shape."""
    scale = min(rows * (16 / 9 / picture.size) ** 0.5, 1)
    size = max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def places_of_faces(small: Grey, scale: float, in_profile: bool = False) -> list[Box]:
    """Where a close look is worth its cost, largest first. `scale` is frame pixels to one of `small`."""
    if in_profile:
        squares = _profiles(small, 1.25, _SCAN_VOTES, _ANY_SIZE)
    else:
        squares = _detect(_cascades.frontal, small, 1.2, _SCAN_VOTES, _ANY_SIZE)
    boxes = [_box(one.middle[0] * scale, one.middle[1] * scale, one.side * scale) for one in squares]
    return sorted(boxes, key=lambda box: -box.width)[:_MOST_FACES]


def face_near(picture: Grey, place: Box, is_expected: bool = False) -> Face | None:
    """The face of about this size and place, seen from the front or else from either side."""
    side = round(_CLOSE_FACE * _CLOSE_SPAN)
    close = cut_out(picture, place, _CLOSE_SPAN, side)
    fewest_votes = _EXPECTED_VOTES if is_expected else _SURE_VOTES
    frontal = _detect(_cascades.frontal, close, 1.08, fewest_votes, _CLOSE_SIZES)
    squares = frontal or _profiles(close, 1.1, fewest_votes, _CLOSE_SIZES)
    if not squares:
        return None
    best = max(squares, key=lambda square: square.votes)
    moved_across, moved_down = best.middle[0] - side / 2, best.middle[1] - side / 2
    if is_expected and best.votes < CLEAR_VOTES and max(abs(moved_across), abs(moved_down)) > _ASTRAY:
        return None
    scale = place.width * _CLOSE_SPAN / side
    across, down = centre(place)
    box = _box(across + moved_across * scale, down + moved_down * scale, best.side * scale)
    return Face(box, best.votes, is_frontal=bool(frontal))


def faces_in_still(picture: Grey) -> list[Face]:
    """A still has no later frame to make up for a miss, so it gets a finer scan."""
    small = shrunk(picture, 2 * SCAN_ROWS)
    faces: list[Face] = []
    for place in places_of_faces(small, len(picture) / len(small)):
        face = face_near(picture, place)
        if face and not any(overlap(face.box, other.box) for other in faces):
            faces.append(face)
    return faces


def portrait(picture: Grey, box: Box) -> Grey:
    return cut_out(picture, box, _PORTRAIT_SPAN, PORTRAIT_SIDE)


def cut_out(picture: Grey, box: Box, span: float, side: int) -> Grey:
    """A square of `span` times the box's width round its centre. The frame's edge is drawn out where need be."""
    reach = max(box.width * span, 2)
    # Every so many pixels are enough, or a close-up would cost far more than a small face.
    step = max(int(reach / side / 2), 1)
    count = round(reach / step)
    left, top = np.array(centre(box)) - step * (count - 1) / 2 - 0.5
    to_picture = np.array([[step, 0, left], [0, step, top]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    square = cv2.warpAffine(picture, to_picture, (count, count), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    interpolation = cv2.INTER_AREA if count > side else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(square, (side, side), interpolation=interpolation), np.uint8)


def overlap(one: Box, other: Box) -> bool:
    """Whether two boxes are too close to be two faces."""
    return bool(np.abs(np.subtract(centre(one), centre(other))).max() < 0.6 * max(one.width, other.width))


def _box(across: float, down: float, side: float) -> Box:
    """The square with this centre."""
    left, top = round(across - side / 2), round(down - side / 2)
    return Box(left, top, left + round(side), top + round(side))


def _profiles(picture: Grey, growth: float, fewest_votes: int, sizes: tuple[int, int]) -> list[_Square]:
    """The cascade knows faces that are turned one way only, so it is also shown the mirror image."""
    mirrored = _detect(_cascades.profile, np.fliplr(picture).copy(), growth, fewest_votes, sizes)
    turned_back = [one._replace(left=picture.shape[1] - one.left - one.side) for one in mirrored]
    return _detect(_cascades.profile, picture, growth, fewest_votes, sizes) + turned_back


def _detect(
    cascade: cv2.CascadeClassifier, picture: Grey, growth: float, fewest_votes: int, sizes: tuple[int, int]
) -> list[_Square]:
    """`growth` is the ratio of each size of window to the last. Sorted, as OpenCV's threads give any order."""
    least, most = sizes
    rectangles, votes = cascade.detectMultiScale2(
        picture, scaleFactor=growth, minNeighbors=fewest_votes - 1, minSize=(least, least), maxSize=(most, most)
    )
    found = zip(rectangles, votes, strict=True)
    return sorted(_Square(int(left), int(top), int(side), int(count)) for (left, top, side, _), count in found)
