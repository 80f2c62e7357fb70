"""Follow a head by template matching, as the cascades miss a face that turns or is partly covered."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records.samples import Box
from .detection import CLEAR_VOTES, cut_out, face_near

_SPAN = 1.6  # of a template, in face widths
_SIDE = 24  # of a template, in pixels
_LONGEST_MOVE = 2.0  # between two samples, in face widths
_LEAST_FIT = 0.6
_PLAY = 4  # pixels by which the features may shift within a head


@dataclass
class _Steadiness:
    """How well a head usually matches its last picture."""

    sure_fit: float
    """A match this good is never a sudden change."""
    tolerance: float
    """How many times the usual misfit is a sudden change."""
    misfit: float = 0.2
    steps: int = 0

    def is_sudden(self, fit: float) -> bool:
        return fit < min(self.sure_fit, 1 - self.tolerance * self.misfit)

    def add(self, fit: float) -> None:
        self.steps += 1
        self.misfit += (1 - fit - self.misfit) / min(self.steps + 1, 3)


class Head:
    def __init__(self, picture: Grey, box: Box) -> None:
        self._outline = _Steadiness(sure_fit=0.8, tolerance=4)
        self._features = _Steadiness(sure_fit=0.5, tolerance=2)
        self._is_replaced = False
        self.place(picture, box)

    def place(self, picture: Grey, box: Box) -> None:
        """The template of a true detection is kept, which stops the box from drifting off the face."""
        self._picture, self.box = picture, box
        self._detected = cut_out(picture, box, _SPAN, _SIDE)

    def follow(self, picture: Grey) -> bool:
        """A head that was steady and is suddenly less like itself is someone else, seen by another camera."""
        fit, box = self._best_place(picture)
        if self._is_replaced or fit < _LEAST_FIT:
            return False
        # Two guests may share a backdrop and an outline. Features also change as a head turns, but not while the
        # face looks at the camera both before and after.
        before = _features(self._picture, self.box)[_PLAY:-_PLAY, _PLAY:-_PLAY]
        detail = float(cv2.matchTemplate(_features(picture, box), before, cv2.TM_CCOEFF_NORMED).max())
        if self._features.is_sudden(detail) and _is_clear(self._picture, self.box):
            self._is_replaced = any(_is_clear(picture, place) for place in (box, self.box))
        if self._is_replaced or self._outline.is_sudden(fit):
            return False
        self._outline.add(fit)
        self._features.add(detail)
        self._picture, self.box = picture, box
        return True

    def _best_place(self, picture: Grey) -> tuple[float, Box]:
        span, box = _SPAN + 2 * _LONGEST_MOVE, self.box
        around = cut_out(picture, box, span, round(_SIDE * span / _SPAN))
        latest = cut_out(self._picture, box, _SPAN, _SIDE)
        fits = cv2.max(
            cv2.matchTemplate(around, self._detected, cv2.TM_CCOEFF_NORMED),
            cv2.matchTemplate(around, latest, cv2.TM_CCOEFF_NORMED),
        )
        _, fit, _, corner = cv2.minMaxLoc(fits)
        across, down = (round((edge - (len(fits) - 1) / 2) * box.width * _SPAN / _SIDE) for edge in corner)
        return fit, Box(box.left + across, box.top + down, box.right + across, box.bottom + down)


def _features(picture: Grey, box: Box) -> Floats:
    """Eyes, nose and mouth, without the shading that all faces share."""
    face = cut_out(picture, box, 0.9, 32).astype(np.float32)
    return np.asarray(face - cv2.GaussianBlur(face, (0, 0), 2), np.float32)


def _is_clear(picture: Grey, box: Box) -> bool:
    face = face_near(picture, box)
    return face is not None and face.is_frontal and face.votes >= CLEAR_VOTES
