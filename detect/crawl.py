"""Follow a line that scrolls sideways, and stitch it into stretches in which each word is whole."""

import cv2
import numpy as np

from ..core.arrays import Floats, Grey
from ..core.records import Box, Caption, Sample
from .strips import LINE_HEIGHT, cut, power, slid, strokes

_LEAST_LIKENESS = 0.55
_LEAST_SHIFT = 4
_LEAST_OVERLAP = 3 * LINE_HEIGHT
_STRETCH = 20 * LINE_HEIGHT, 40 * LINE_HEIGHT
_STRETCH_OVERLAP = 4 * LINE_HEIGHT, 9 * LINE_HEIGHT
_LONGEST_WAIT = 30.0
_SAME_INK = 0.6


def best_shift(before: Floats, after: Floats, expected: float | None = None) -> float | None:
    """How far left `before` has moved to give `after`, or None if it has not moved as one piece."""
    width = before.shape[1]
    reach = min(width - _LEAST_OVERLAP, int(0.75 * width))
    if reach <= _LEAST_SHIFT:
        return None
    size = cv2.getOptimalDFTSize(2 * width)
    spectra = [np.fft.rfft(detail[::2], size) for detail in (before, after)]
    shifts = np.arange(-reach, reach + 1)
    products = np.fft.irfft((spectra[0] * spectra[1].conj()).sum(0), size)[shifts]
    old, new = (np.r_[0, np.square(detail[::2]).sum(0).cumsum()] for detail in (before, after))
    ahead, behind = np.maximum(shifts, 0), np.maximum(-shifts, 0)
    energy = (old[width - behind] - old[ahead]) * (new[width - ahead] - new[behind])
    likeness = products / np.sqrt(np.maximum(energy, 0.04 * old[-1] * new[-1]) + 1e-6)
    allowed = likeness if expected is None else likeness * (np.abs(shifts - expected) <= 0.25 * abs(expected) + 2)
    best = int(allowed[1:-1].argmax()) + 1
    if allowed[best] <= _LEAST_LIKENESS or abs(shifts[best]) < _LEAST_SHIFT:
        return None
    less, peak, more = likeness[best - 1 : best + 2]
    return float(shifts[best] + np.clip(0.5 * (more - less) / max(2 * peak - less - more, 1e-6), -0.5, 0.5))


class Crawl:
    """Works in strip pixels across the whole frame, mirrored where need be so that the text always moves left."""

    def __init__(self, key: str, first: Sample, band: Box) -> None:
        self.key, self.window = key, band
        self.steps = 0
        self._frame_row = Box(0, band.top, first.picture.shape[1], band.bottom)
        self._strip = cut(first, self._frame_row)
        self._scale = self._frame_row.width / self._strip.shape[1]
        self._mirrored = False
        self._born = self._time = self._last_cut = first.time
        self._speed = 0.0
        self._tape = self._strip[:, :0]
        self._tape_left = 0  # the strip column at which the tape now starts, far off screen for the most part
        self._overshoot = 0.0  # the part of a column by which `_tape_left` is rounded
        self._fused = np.ones(0, np.float32)  # how many samples each of the tape's columns is the mean of
        self._stretches = 0

    def advance(self, sample: Sample, reach: Box) -> bool:
        """Take in the next sample, where lines are seen across `reach`. False if the crawl does not go on in it."""
        strip = cut(sample, self._frame_row)[:, :: -1 if self._mirrored else 1]
        left, right = self._columns(self.window.union(reach))
        before, after = strokes(self._strip[:, left:right]), strokes(strip[:, left:right])
        moving = np.flatnonzero(power(before - after) > 0.15)
        elapsed = sample.time - self._time
        if not len(moving) or elapsed <= 0:
            return False
        part = slice(moving[0], moving[-1] + 1)
        shift = best_shift(before[:, part], after[:, part], self._speed * elapsed if self.steps else None)
        if shift is None:
            return False
        # Keep blank plate beyond the moving ink, which shows that the first and last words are whole.
        inked = np.minimum(power(before, 3), power(after, 3)) > 0.1
        left, right = left + _past_blank(inked, moving[0], -1), left + _past_blank(inked, moving[-1], 1) + 1
        width = strip.shape[1]
        if shift < 0:
            self._mirrored, self._strip, strip = True, self._strip[:, ::-1], strip[:, ::-1]
            left, right, shift = width - right, width - left, -shift
        if not self.steps:
            self._tape, self._tape_left = self._strip[:, left:right], left
            self._fused = np.ones(right - left, np.float32)
        step = round(shift + self._overshoot)
        self._tape_left, self._overshoot = self._tape_left - step, shift + self._overshoot - step
        # Join in the middle of what both samples show, away from fades and labels at the window's ends.
        seam = min(max((left + right - step) // 2, self._tape_left), self._tape_left + self._tape.shape[1])
        if seam < 0:
            return False
        self._splice(strip, left, seam, right)
        self.steps += 1
        self._speed += (shift / elapsed - self._speed) / min(self.steps, 8)
        self._strip, self._time = strip, sample.time
        left, right = (width - right, width - left) if self._mirrored else (left, right)
        self.window = self.window._replace(left=round(left * self._scale), right=round(right * self._scale))
        return True

    def _splice(self, strip: Grey, left: int, seam: int, right: int) -> None:
        """Where the two agree they are averaged, so that noise fades. Elsewhere the strip takes over at the seam."""
        strip = slid(strip, self._overshoot)
        tape = np.hstack([self._tape[:, : seam - self._tape_left], strip[:, seam:right]])
        fused = np.r_[self._fused[: seam - self._tape_left], np.ones(max(right - seam, 0), np.float32)]
        first = max(left + LINE_HEIGHT - self._tape_left, 0)
        both = slice(first, max(min(tape.shape[1], self._tape.shape[1], right - self._tape_left) - LINE_HEIGHT, first))
        if both.stop > first:
            old, new = self._tape[:, both], strip[:, first + self._tape_left : both.stop + self._tape_left]
            agree = power(strokes(old) - strokes(new), LINE_HEIGHT + 1) < _SAME_INK
            counts = self._fused[both] + 1
            mean = old + (new - old.astype(np.float32)) / counts + 0.5
            tape[:, both], fused[both] = np.where(agree, mean, tape[:, both]), np.where(agree, counts, fused[both])
        self._tape, self._fused = tape, fused

    def finished_stretches(self) -> list[Caption]:
        """Cut off what has scrolled out of sight, between items if possible, or else with a few words' overlap."""
        gone = min(self._columns(self.window)[0] - self._tape_left, self._tape.shape[1])
        overdue = self._time - self._last_cut > _LONGEST_WAIT and gone > 2 * _STRETCH_OVERLAP[1]
        if gone < _STRETCH[1] and not overdue:
            return []
        detail, least = strokes(self._tape[:, :gone]), min(_STRETCH[0], gone // 2)
        end, emptiness = _emptiest(detail, least, gone - LINE_HEIGHT // 2, LINE_HEIGHT + 1)
        restart = end
        if emptiness > 0.03:
            end, _ = _emptiest(detail, least, gone - LINE_HEIGHT // 2, 7)
            restart, _ = _emptiest(detail, end - _STRETCH_OVERLAP[1], end - _STRETCH_OVERLAP[0], 7)
        # Half a letter more at each cut shows the gap, and so that the word before it is whole.
        stretch, restart = self._caption(end + 10), max(restart - 10, 0)
        self._tape, self._tape_left = self._tape[:, restart:], self._tape_left + restart
        self._fused = self._fused[restart:]
        self._stretches, self._last_cut = self._stretches + 1, self._time
        return [stretch]

    def open_stretch(self) -> Caption:
        return self._caption(self._tape.shape[1])

    def _caption(self, width: int) -> Caption:
        left, right = self._columns(self.window)
        start = max(self._born, self._time - (right - self._tape_left) / self._speed)
        end = min(self._time, self._time - (left - self._tape_left - width) / self._speed)
        origin, picture = self._tape_left + self._speed * (self._time - start), self._tape[:, :width]
        if self._mirrored:
            origin, picture = self._strip.shape[1] - origin - width, picture[:, ::-1]
        return Caption(
            key=f"{self.key}+{self._stretches}",
            revision=2 * self.steps - (width < self._tape.shape[1]),
            start=start,
            end=max(start, end),
            box=self.window,
            picture=np.ascontiguousarray(picture),
            origin=origin * self._scale,
            scale=self._scale,
            speed=self._speed * self._scale * (1 if self._mirrored else -1),
        )

    def _columns(self, box: Box) -> tuple[int, int]:
        left, right = round(box.left / self._scale), round(box.right / self._scale)
        width = self._strip.shape[1]
        return (width - right, width - left) if self._mirrored else (left, right)


def _past_blank(inked: np.ndarray, column: int, step: int) -> int:
    for _ in range(LINE_HEIGHT // 2):
        if not 0 <= column + step < len(inked) or inked[column + step]:
            break
        column += step
    return int(column)


def _emptiest(detail: Floats, first: int, last: int, window: int) -> tuple[int, float]:
    edges = power(np.diff(detail, axis=1), window)
    column = max(first, 0) + int(edges[max(first, 0) : max(last, 1)].argmin())
    return column, float(edges[column] / (np.median(edges) + 1e-6))
