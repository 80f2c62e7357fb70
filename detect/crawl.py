"""Follow a line that scrolls sideways, and stitch it into stretches in which each word is whole."""

import numpy as np

from ..core.arrays import Floats, Grey
from ..core.kernels import kernel
from ..core.records import Box, Caption, Sample
from .sliding import best_shift, slid
from .strips import LINE_HEIGHT, cut
from .strokes import power, strokes

_STRETCH = 20 * LINE_HEIGHT, 40 * LINE_HEIGHT
_STRETCH_OVERLAP = 4 * LINE_HEIGHT, 9 * LINE_HEIGHT
_LONGEST_WAIT = 30.0
_SAME_INK = 0.6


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
        moving = np.flatnonzero(power(before, less=after) > 0.15)
        elapsed = sample.time - self._time
        if not len(moving) or elapsed <= 0:
            return False
        part = slice(int(moving[0]), int(moving[-1]) + 1)
        shift = best_shift(before, after, part, self._speed * elapsed if self.steps else None)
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
        tape = np.ascontiguousarray(np.hstack([self._tape[:, : seam - self._tape_left], strip[:, seam:right]]))
        fused = np.append(self._fused[: seam - self._tape_left], np.ones(max(right - seam, 0), np.float32))
        first = max(left + LINE_HEIGHT - self._tape_left, 0)
        both = slice(first, max(min(tape.shape[1], self._tape.shape[1], right - self._tape_left) - LINE_HEIGHT, first))
        if both.stop > first:
            old, new = (
                self._tape[:, both].copy(),
                strip[:, first + self._tape_left : both.stop + self._tape_left].copy(),
            )
            agree = power(strokes(old), LINE_HEIGHT + 1, less=strokes(new)) < _SAME_INK
            counts = self._fused[both] + 1
            _average(old, new, counts, agree, tape, first)
            np.copyto(fused[both], counts, where=agree)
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


@kernel
def _average(old: Grey, new: Grey, counts: Floats, agree: np.ndarray, tape: Grey, first: int) -> int:
    for row in range(len(tape)):
        means, olds, news = tape[row, first:], old[row], new[row]
        for x in range(len(counts)):
            mean = np.float32(olds[x]) + (np.float32(news[x]) - np.float32(olds[x])) / counts[x] + np.float32(0.5)
            means[x] = np.int32(mean) if agree[x] else means[x]
    return 0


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
